//! Finds the functions that need no walk. Most only compute a result from values that are sure to be written.

use glissa_ir::walk::statements;
use glissa_ir::{Direction, ExprId, ExprKind, FunctionId, Stmt, StmtKind, Storage, VariableId};

use crate::Program;
use crate::arguments::direction;
use crate::places::variable_of;
use crate::spans::{Spans, whole_span};

/// By function: whether it may have an unwritten value of its own, or be given one.
pub fn of_functions(program: &Program) -> Vec<bool> {
    let ir = program.ir;
    let is_global = |&expr: &ExprId| match ir[expr].kind {
        ExprKind::Variable(it) => matches!(ir[it].qualifiers.storage, Storage::Global | Storage::Shared | Storage::Out),
        _ => false,
    };
    let globals = Spans::new(program.shader.expressions().filter(is_global).map(|expr| ir[expr].span).collect());
    let order = &program.effects.callees_first;

    let mut is_relevant = vec![false; ir.functions.len()];
    let mut has_own_holes = vec![false; ir.functions.len()];
    for &id in order {
        let function = &ir[id];
        let has_outputs = |it: FunctionId| ir[it].parameters.iter().any(|&it| direction(ir, it) != Direction::In);
        let is_unset = |it: &Stmt| matches!(it.kind, StmtKind::Declare(variable, None) if ir[variable].value.is_none());
        has_own_holes[id.index()] = has_outputs(id)
            || statements(function.statements()).any(is_unset)
            || function.calls.iter().any(|&(callee, _)| has_outputs(callee));
        is_relevant[id.index()] = has_own_holes[id.index()]
            || !program.effects.is_pure(id)
            || !matches!(function.statements().last(), Some(Stmt { kind: StmtKind::Return(Some(_)), .. }))
            || globals.any_within(whole_span(function))
            || function.calls.iter().any(|&(callee, _)| is_relevant[callee.index()]);
    }

    // Holes get into a call from the caller's own, from a global, or in a structure or an array that was copied.
    let may_have_holes = |&argument: &ExprId| {
        let is_aggregate = |ty| ir.types.scalar_of(ty).is_none() && ir.types.sampler_of(ty).is_none();
        let is_temporary =
            |it: VariableId| matches!(ir[it].qualifiers.storage, Storage::Temporary | Storage::Uniform | Storage::In);
        is_aggregate(ir[argument].ty)
            || variable_of(ir, argument).is_some_and(|it| is_aggregate(ir[it].ty) || !is_temporary(it))
    };
    for &id in order.iter().rev() {
        let function = &ir[id];
        if !is_relevant[id.index()] {
            continue;
        }
        for &action in program.effects.actions_in(ir, whole_span(function)) {
            if let ExprKind::Call(callee, list) = ir[action].kind {
                is_relevant[callee.index()] |=
                    has_own_holes[id.index()] || ir.arguments[list].iter().any(may_have_holes);
            }
        }
    }
    is_relevant
}
