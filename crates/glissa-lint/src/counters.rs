//! The loop counters whose values are known, as in `for (int i = 0; i < 4; i++)`.

use std::ops::Range;

use glissa_ir::walk::statements;
use glissa_ir::{BinaryOp, ExprId, ExprKind, Ir, Stmt, StmtKind, UnaryOp, VariableId};
use rustc_hash::FxHashMap;

use crate::Shader;

pub type Counters = FxHashMap<VariableId, Range<u32>>;

pub fn of(shader: &Shader) -> Counters {
    let ir = shader.ir;
    let all = shader.unit.functions.iter().flat_map(|&function| statements(ir[function].statements()));
    let mut counters = Counters::default();
    let mut own_writes = FxHashMap::default();
    for (variable, values, writes) in all.filter_map(|statement| counter(ir, statement)) {
        counters.insert(variable, values);
        own_writes.insert(variable, writes);
    }
    if counters.is_empty() {
        return counters;
    }
    // The body must leave the counter alone.
    for expr in shader.expressions() {
        if let Some(ExprKind::Variable(variable)) = ir.assigned(expr).map(|target| ir[target].kind)
            && own_writes.get(&variable).is_some_and(|writes| !writes.contains(&expr))
        {
            counters.remove(&variable);
        }
    }
    counters
}

/// The counter of a `for`, its values, and the loop's two writes to it.
fn counter(ir: &Ir, statement: &Stmt) -> Option<(VariableId, Range<u32>, [ExprId; 2])> {
    let StmtKind::Block(parts) = &statement.kind else { return None };
    let [Stmt { kind: StmtKind::Declare(variable, Some(start)), .. }, Stmt { kind: StmtKind::Loop(repeated), .. }] =
        &parts[..]
    else {
        return None;
    };
    let step = repeated.step?;
    let is_counter = |expr: ExprId| matches!(ir[expr].kind, ExprKind::Variable(id) if id == *variable);
    let number = |expr| u32::try_from(ir.constant_integer(expr)?).ok();
    match (ir[*start].kind, ir[repeated.test?].kind, ir[step].kind) {
        (
            ExprKind::Assign(None, _, first),
            ExprKind::Binary(op @ (BinaryOp::Less | BinaryOp::LessEqual), tested, limit),
            ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, stepped),
        ) if is_counter(tested) && is_counter(stepped) => {
            let end = number(limit)?.checked_add((op == BinaryOp::LessEqual).into())?;
            Some((*variable, number(first)?..end, [*start, step]))
        }
        _ => None,
    }
}
