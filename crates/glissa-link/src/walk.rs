//! Visits the expressions of statements, and finds the variables that an entry point can reach.

use glissa_ir::{ExprId, ExprKind, Ir, Stmt, StmtKind, Unit, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branches {
    All,
    /// Those that no constant condition rules out.
    Live,
}

/// Calls `visit` on each whole expression, in source order but for the test of a loop, which comes before its body.
pub fn each_root(ir: &Ir, statements: &[Stmt], which: Branches, visit: &mut impl FnMut(ExprId)) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Expr(expr) | StmtKind::Declare(_, Some(expr)) | StmtKind::Return(Some(expr)) => visit(*expr),
            StmtKind::Block(body) => each_root(ir, body, which, visit),
            StmtKind::If(branches, otherwise) => {
                let decided = branches.iter().any(|branch| {
                    let known = ir.constant_integer(branch.condition).filter(|_| which == Branches::Live);
                    visit(branch.condition);
                    if known != Some(0) {
                        each_root(ir, &branch.body, which, visit);
                    }
                    known.is_some_and(|value| value != 0)
                });
                if let (Some(body), false) = (otherwise, decided) {
                    each_root(ir, body, which, visit);
                }
            }
            StmtKind::Switch(switch) => {
                visit(switch.selector);
                each_root(
                    ir,
                    if which == Branches::Live { live_cases(ir, switch) } else { &switch.body },
                    which,
                    visit,
                );
            }
            StmtKind::Loop(repeat) => {
                repeat.test.into_iter().for_each(&mut *visit);
                each_root(ir, &repeat.body, which, visit);
                repeat.step.into_iter().for_each(&mut *visit);
            }
            StmtKind::Declare(_, None) | StmtKind::Return(None) | StmtKind::Label(_) | StmtKind::Jump(_) => {}
        }
    }
}

/// With a constant selector, only the statements from its label to the next `break` run.
fn live_cases<'s>(ir: &Ir, switch: &'s glissa_ir::Switch) -> &'s [Stmt] {
    let Some(selected) = ir.constant_integer(switch.selector) else { return &switch.body };
    let label = |wanted: Option<i64>| {
        let is_wanted = |value: Option<ExprId>| value.and_then(|value| ir.constant_integer(value)) == wanted;
        switch.body.iter().position(|statement| matches!(statement.kind, StmtKind::Label(value) if is_wanted(value)))
    };
    let rest = &switch.body[label(Some(selected)).or_else(|| label(None)).unwrap_or(switch.body.len())..];
    let end = rest.iter().position(|statement| matches!(statement.kind, StmtKind::Jump(glissa_ir::Jump::Break)));
    &rest[..end.unwrap_or(rest.len())]
}

/// The variables that the entry point names, itself or through calls and the initializers of globals.
pub fn live_variables(ir: &Ir, unit: &Unit) -> FxHashSet<VariableId> {
    let initializers: FxHashMap<VariableId, ExprId> = (unit.initializers.iter())
        .filter_map(|statement| match statement.kind {
            StmtKind::Declare(variable, Some(value)) => Some((variable, value)),
            _ => None,
        })
        .collect();
    let (mut live, mut called, mut pending) = (FxHashSet::default(), FxHashSet::default(), Vec::with_capacity(256));
    live.reserve(ir.variables.len());
    let mut enter = |function: glissa_ir::FunctionId, pending: &mut Vec<ExprId>| {
        if let (true, Some(body)) = (called.insert(function), &ir.functions[function].body) {
            each_root(ir, body, Branches::Live, &mut |root| pending.push(root));
        }
    };
    unit.entry_point.into_iter().for_each(|entry| enter(entry, &mut pending));
    while let Some(expr) = pending.pop() {
        match ir[expr].kind {
            ExprKind::Variable(variable) if live.insert(variable) => pending.extend(initializers.get(&variable)),
            ExprKind::Call(function, _) | ExprKind::Function(function) => enter(function, &mut pending),
            _ => {}
        }
        ir.operands(expr).for_each(|operand| pending.push(operand));
    }
    live
}

/// Calls `visit` on `statements` and on each list within them, the inner ones first.
pub fn each_list(statements: &mut Vec<Stmt>, visit: &mut impl FnMut(&mut Vec<Stmt>)) {
    statements.iter_mut().flat_map(Stmt::bodies_mut).for_each(|body| each_list(body, visit));
    visit(statements);
}
