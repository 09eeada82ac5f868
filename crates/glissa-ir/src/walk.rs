//! The children of statements and expressions, and the walks over them.

use std::slice;

use crate::{Branch, ExprId, ExprKind, Ir, Stmt, StmtKind, Unit};

/// What stands directly within a statement.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Expr(ExprId),
    Body(&'a [Stmt]),
}

impl Stmt {
    /// Its expressions and bodies in source order, but that the test of a loop always comes before the body, and the
    /// step after it.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = Part<'_>> {
        let (first, branches, body, last): (_, &[Branch], _, _) = match &self.kind {
            &StmtKind::Expr(expr) => (Some(expr), &[], None, None),
            &(StmtKind::Declare(_, expr) | StmtKind::Return(expr)) => (expr, &[], None, None),
            StmtKind::Block(body) => (None, &[], Some(body), None),
            StmtKind::If(branches, otherwise) => (None, branches, otherwise.as_ref(), None),
            StmtKind::Switch(switch) => (Some(switch.selector), &[], Some(&switch.body), None),
            StmtKind::Loop(repeated) => (repeated.test, &[], Some(&repeated.body), repeated.step),
            StmtKind::Label(_) | StmtKind::Jump(_) => (None, &[], None, None),
        };
        let branches = branches.iter().flat_map(|branch| [Part::Expr(branch.condition), Part::Body(&branch.body)]);
        let body = body.map(|body| Part::Body(body));
        first.map(Part::Expr).into_iter().chain(branches).chain(body).chain(last.map(Part::Expr))
    }

    /// The expressions that stand in the statement itself, and not in a statement within it.
    pub fn expressions(&self) -> impl Iterator<Item = ExprId> {
        self.parts().filter_map(|part| if let Part::Expr(expr) = part { Some(expr) } else { None })
    }

    /// The lists of statements directly within it, in source order.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &[Stmt]> {
        self.parts().filter_map(|part| if let Part::Body(body) = part { Some(body) } else { None })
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
            // Most statements have no body, and asking them for one is most of the walk's time.
            if !matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Declare(..)) {
                open.extend(statement.bodies().rev().map(<[Stmt]>::iter));
            }
            return Some(statement);
        }
    })
}

/// Every expression of `body` that is not within another, in the order of [`Stmt::parts`].
pub fn whole_expressions(body: &[Stmt]) -> impl Iterator<Item = ExprId> {
    let mut pending = vec![Part::Body(body)];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Part::Expr(expr) => return Some(expr),
                Part::Body([]) => {}
                Part::Body([first, rest @ ..]) => {
                    pending.push(Part::Body(rest));
                    pending.extend(first.parts().rev());
                }
            }
        }
    })
}

/// Calls `visit` on `body` and on each list of statements within it, the inner ones first.
pub fn each_list(body: &mut Vec<Stmt>, visit: &mut impl FnMut(&mut Vec<Stmt>)) {
    for inner in body.iter_mut().flat_map(Stmt::bodies_mut) {
        each_list(inner, visit);
    }
    visit(body);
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

    /// Every expression in the functions of a unit and in the initializers of its globals.
    pub fn expressions_of<'a>(&'a self, unit: &'a Unit) -> impl Iterator<Item = ExprId> {
        let bodies = unit.functions.iter().map(|&function| self[function].statements());
        bodies.chain([&unit.initializers[..]]).flat_map(|body| self.expressions_in(body))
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
