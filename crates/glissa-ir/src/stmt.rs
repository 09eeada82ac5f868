//! Typed statements.

use glissa_source::Span;

use crate::{ExprId, VariableId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(ExprId),
    /// A variable comes into scope. The expression is the whole `Assign` of its initializer.
    Declare(VariableId, Option<ExprId>),
    /// A scope: braces, or a `for` with its first clause.
    Block(Vec<Stmt>),
    /// `if`, each `else if`, and the last `else`. An `else` with an empty statement or empty braces is `None`.
    If(Vec<Branch>, Option<Vec<Stmt>>),
    Switch(Box<Switch>),
    /// A `case` with its constant, or `default`. It stands only directly in the body of a switch.
    Label(Option<ExprId>),
    Loop(Box<Loop>),
    Return(Option<ExprId>),
    Jump(Jump),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Jump {
    Break,
    Continue,
    Discard,
    Demote,
    TerminateInvocation,
    TerminateRay,
    IgnoreIntersection,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum SelectionControl {
    #[default]
    None,
    Flatten,
    DontFlatten,
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// The `if` keyword.
    pub span: Span,
    pub condition: ExprId,
    pub body: Vec<Stmt>,
    pub control: SelectionControl,
}

#[derive(Clone, Debug)]
pub struct Switch {
    pub selector: ExprId,
    pub body: Vec<Stmt>,
    pub control: SelectionControl,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LoopKind {
    For,
    While,
    DoWhile,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    /// For `while (bool b = …)`, the `Assign`. Without a test, only a jump ends the loop.
    pub test: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: Vec<Stmt>,
    pub control: LoopControl,
}

/// The attributes of a loop.
#[derive(Clone, Copy, Default, Debug)]
pub struct LoopControl {
    pub unroll: bool,
    pub dont_unroll: bool,
    pub dependency_infinite: bool,
    pub dependency_length: Option<u32>,
    pub min_iterations: Option<u32>,
    pub max_iterations: Option<u32>,
    pub iteration_multiple: Option<u32>,
    pub peel_count: Option<u32>,
    pub partial_count: Option<u32>,
    pub multiple_wait_queues: Option<u32>,
}

impl Stmt {
    /// Whether it does no more than declare variables, as `{ int unused; }` does.
    pub fn only_declares(&self) -> bool {
        match &self.kind {
            StmtKind::Declare(_, initializer) => initializer.is_none(),
            StmtKind::Block(body) => body.iter().all(Stmt::only_declares),
            _ => false,
        }
    }
}
