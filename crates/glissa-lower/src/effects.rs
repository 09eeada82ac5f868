//! Whether evaluating an expression a second time would change anything.

use glissa_ir::{Direction, ExprId, ExprKind, FunctionId, Ir, Stmt, StmtKind, Storage, TypeId, UnaryOp};
use rustc_hash::FxHashSet;

pub fn has_effect(ir: &Ir, root: ExprId) -> bool {
    // Each expression comes with whether it is within a callee, whose locals do not outlast the call.
    let mut expressions = vec![(root, false)];
    let mut statements: Vec<&Stmt> = Vec::new();
    let mut entered = FxHashSet::<FunctionId>::default();
    loop {
        while let Some(statement) = statements.pop() {
            let (tests, bodies) = parts(statement);
            expressions.extend(tests.into_iter().map(|test| (test, true)));
            statements.extend(bodies.into_iter().flatten());
        }
        let Some((expr, is_within)) = expressions.pop() else { return false };
        let is_local = |target| {
            let storage = ir.base_variable(target).map(|variable| ir[variable].qualifiers.storage);
            is_within
                && matches!(storage, Some(Storage::Temporary | Storage::ReadOnly | Storage::Parameter(Direction::In)))
        };
        match ir[expr].kind {
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement, _) => {}
            ExprKind::Assign(_, target, _) | ExprKind::Unary(_, target) if !is_local(target) => return true,
            ExprKind::Builtin(builtin, _)
                if ir[expr].ty == TypeId::VOID || glissa_builtins::name(builtin).contains("tomic") =>
            {
                return true;
            }
            ExprKind::Call(function, _) if entered.insert(function) => {
                statements.extend(ir[function].body.iter().flatten())
            }
            _ => {}
        }
        expressions.extend(ir.operands(expr).map(|operand| (operand, is_within)));
    }
}

/// A statement's own expressions, and the statements within it.
fn parts(statement: &Stmt) -> (Vec<ExprId>, Vec<&[Stmt]>) {
    match &statement.kind {
        &StmtKind::Expr(expr) => (vec![expr], Vec::new()),
        StmtKind::Declare(_, expr) | StmtKind::Return(expr) => (expr.iter().copied().collect(), Vec::new()),
        StmtKind::Block(body) => (Vec::new(), vec![body]),
        StmtKind::If(branches, otherwise) => {
            let bodies = branches.iter().map(|branch| &branch.body).chain(otherwise);
            (branches.iter().map(|branch| branch.condition).collect(), bodies.map(Vec::as_slice).collect())
        }
        StmtKind::Switch(switch) => (vec![switch.selector], vec![&switch.body]),
        StmtKind::Loop(repeated) => (repeated.test.into_iter().chain(repeated.step).collect(), vec![&repeated.body]),
        StmtKind::Label(_) | StmtKind::Jump(_) => (Vec::new(), Vec::new()),
    }
}
