//! The children of statements and expressions, and the walks over them.

use std::slice;

use crate::{Branch, ExprId, ExprKind, Ir, Stmt, StmtKind};

impl Stmt {
    /// The expressions that stand in the statement itself, and not in a statement within it.
    pub fn expressions(&self) -> impl Iterator<Item = ExprId> {
        let (few, branches): ([Option<ExprId>; 2], &[Branch]) = match &self.kind {
            &StmtKind::Expr(expr) => ([Some(expr), None], &[]),
            &(StmtKind::Declare(_, expr) | StmtKind::Return(expr)) => ([expr, None], &[]),
            StmtKind::If(branches, _) => ([None; 2], branches),
            StmtKind::Switch(switch) => ([Some(switch.selector), None], &[]),
            StmtKind::Loop(repeated) => ([repeated.test, repeated.step], &[]),
            StmtKind::Block(_) | StmtKind::Label(_) | StmtKind::Jump(_) => ([None; 2], &[]),
        };
        few.into_iter().flatten().chain(branches.iter().map(|branch| branch.condition))
    }

    /// The lists of statements directly within it, in source order.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &[Stmt]> {
        let (branches, last): (&[Branch], _) = match &self.kind {
            StmtKind::Block(body) => (&[], Some(body)),
            StmtKind::If(branches, otherwise) => (branches, otherwise.as_ref()),
            StmtKind::Switch(switch) => (&[], Some(&switch.body)),
            StmtKind::Loop(repeated) => (&[], Some(&repeated.body)),
            _ => (&[], None),
        };
        branches.iter().map(|branch| &branch.body).chain(last).map(Vec::as_slice)
    }

    /// [`Self::bodies`], to be changed.
    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        let (branches, last): (&mut [Branch], _) = match &mut self.kind {
            StmtKind::Block(body) => (&mut [], Some(body)),
            StmtKind::If(branches, otherwise) => (branches, otherwise.as_mut()),
            StmtKind::Switch(switch) => (&mut [], Some(&mut switch.body)),
            StmtKind::Loop(repeated) => (&mut [], Some(&mut repeated.body)),
            _ => (&mut [], None),
        };
        branches.iter_mut().map(|branch| &mut branch.body).chain(last)
    }
}

/// Every statement of `body` and within them, in source order.
pub fn statements(body: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut open: Vec<slice::Iter<Stmt>> = vec![body.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(statement) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            open.extend(statement.bodies().rev().map(<[Stmt]>::iter));
            return Some(statement);
        }
    })
}

impl Ir {
    /// The direct operands of `expr`, left to right.
    pub fn operands(&self, expr: ExprId) -> impl DoubleEndedIterator<Item = ExprId> {
        use ExprKind::*;
        let (few, many): ([Option<ExprId>; 3], &[ExprId]) = match self[expr].kind {
            Error | Constant(_) | String(_) | Variable(_) | Function(_) => ([None; 3], &[]),
            Member(a, _) | Swizzle(a, _) | Length(a) | Unary(_, a) | Convert(a) | CopyObject(a) => {
                ([Some(a), None, None], &[])
            }
            Index(a, b) | Binary(_, a, b) | Assign(_, a, b) | Comma(a, b) => ([Some(a), Some(b), None], &[]),
            Select(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Construct(list) | Call(_, list) | Builtin(_, list) => ([None; 3], &self.arguments[list]),
        };
        few.into_iter().flatten().chain(many.iter().copied())
    }

    /// `root` and every expression within it, each before its operands.
    pub fn subexpressions(&self, root: ExprId) -> impl Iterator<Item = ExprId> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            pending.extend(self.operands(expr).rev());
            Some(expr)
        })
    }

    /// Every expression in `body`, at any depth.
    pub fn expressions_in(&self, body: &[Stmt]) -> impl Iterator<Item = ExprId> {
        statements(body).flat_map(Stmt::expressions).flat_map(|root| self.subexpressions(root))
    }

    /// The target of an assignment, `++` or `--`.
    pub fn assigned(&self, expr: ExprId) -> Option<ExprId> {
        match self[expr].kind {
            ExprKind::Assign(_, target, _) => Some(target),
            ExprKind::Unary(op, target) if op.writes() => Some(target),
            _ => None,
        }
    }
}
