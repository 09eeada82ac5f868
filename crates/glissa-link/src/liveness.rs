//! Finds the variables that an entry point can reach.

use glissa_ir::walk::Part;
use glissa_ir::{ExprId, ExprKind, Ir, Jump, Stmt, StmtKind, Switch, Unit, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The variables that the entry point names, itself or through calls and the initializers of globals. Code that a
/// constant condition rules out does not count.
pub fn live_variables(ir: &Ir, unit: &Unit) -> FxHashSet<VariableId> {
    let mut initializers = FxHashMap::default();
    for statement in &unit.initializers {
        if let StmtKind::Declare(variable, Some(value)) = statement.kind {
            initializers.insert(variable, value);
        }
    }
    let mut live = FxHashSet::default();
    live.reserve(ir.variables.len());
    let mut called = FxHashSet::default();
    let mut pending = Vec::with_capacity(256);
    if let Some(entry) = unit.entry_point {
        called.insert(entry);
        pending.extend(ir[entry].body.as_deref().map(Part::Body));
    }
    while let Some(part) = pending.pop() {
        match part {
            Part::Body(body) => {
                for statement in body {
                    push_live_parts(ir, statement, &mut pending);
                }
            }
            Part::Expr(expr) => {
                match ir[expr].kind {
                    ExprKind::Variable(variable) if live.insert(variable) => {
                        pending.extend(initializers.get(&variable).copied().map(Part::Expr));
                    }
                    ExprKind::Call(function, _) | ExprKind::Function(function) if called.insert(function) => {
                        pending.extend(ir[function].body.as_deref().map(Part::Body));
                    }
                    _ => {}
                }
                ir.operands(expr).for_each(|operand| pending.push(Part::Expr(operand)));
            }
        }
    }
    live
}

fn push_live_parts<'a>(ir: &Ir, statement: &'a Stmt, pending: &mut Vec<Part<'a>>) {
    match &statement.kind {
        StmtKind::If(branches, otherwise) => {
            for branch in branches {
                pending.push(Part::Expr(branch.condition));
                match ir.constant_integer(branch.condition) {
                    Some(0) => {}
                    // No later branch can be taken.
                    Some(_) => return pending.push(Part::Body(&branch.body)),
                    None => pending.push(Part::Body(&branch.body)),
                }
            }
            pending.extend(otherwise.as_deref().map(Part::Body));
        }
        StmtKind::Switch(switch) => pending.extend([Part::Expr(switch.selector), Part::Body(live_cases(ir, switch))]),
        _ => statement.parts().for_each(|part| pending.push(part)),
    }
}

/// With a constant selector, only the statements from its label to the next `break` run.
fn live_cases<'s>(ir: &Ir, switch: &'s Switch) -> &'s [Stmt] {
    let Some(selected) = ir.constant_integer(switch.selector) else { return &switch.body };
    let label = |wanted: Option<i64>| {
        let is_wanted = |value: Option<ExprId>| value.and_then(|value| ir.constant_integer(value)) == wanted;
        switch.body.iter().position(|statement| matches!(statement.kind, StmtKind::Label(value) if is_wanted(value)))
    };
    // `default` is the label without a value.
    let Some(start) = label(Some(selected)).or_else(|| label(None)) else { return &[] };
    let rest = &switch.body[start..];
    let end = rest.iter().position(|statement| matches!(statement.kind, StmtKind::Jump(Jump::Break)));
    &rest[..end.unwrap_or(rest.len())]
}
