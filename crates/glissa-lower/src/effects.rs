//! Whether evaluating an expression a second time would change anything.

use glissa_builtins::{Effects, Passing};
use glissa_ir::{Direction, ExprId, ExprKind, Flags, FunctionId, Ir, Storage, TypeId};
use rustc_hash::FxHashSet;

pub fn has_effect(ir: &Ir, root: ExprId) -> bool {
    let mut callees = Vec::new();
    if ir.subexpressions(root).any(|expr| changes(ir, expr, |_| true, &mut callees)) {
        return true;
    }
    // The locals of a callee do not outlast the call.
    let outlasts = |target| {
        let storage = ir.base_variable(target).map(|variable| ir[variable].qualifiers.storage);
        !matches!(storage, Some(Storage::Temporary | Storage::ReadOnly | Storage::Parameter(Direction::In)))
    };
    let mut entered = FxHashSet::default();
    while let Some(callee) = callees.pop() {
        if entered.insert(callee)
            && ir.expressions_in(ir[callee].statements()).any(|expr| changes(ir, expr, outlasts, &mut callees))
        {
            return true;
        }
    }
    false
}

/// Whether the operation of `expr` itself changes something that `counts`. What it calls is added to `callees`.
fn changes(ir: &Ir, expr: ExprId, counts: impl Fn(ExprId) -> bool, callees: &mut Vec<FunctionId>) -> bool {
    match ir[expr].kind {
        ExprKind::Builtin(builtin, arguments) => {
            let effects = glissa_builtins::lowering(builtin).effects;
            // The signatures of texture functions are not in their rows.
            let is_output = |index| {
                glissa_builtins::is_texturing(builtin) || glissa_builtins::passing(builtin, index) == Passing::Pointer
            };
            let mut outputs = ir.arguments[arguments].iter().enumerate().filter(|&(index, _)| is_output(index));
            effects.intersects(Effects::WRITES | Effects::ORDERS)
                || effects.contains(Effects::OUTPUTS) && outputs.any(|(_, &argument)| counts(argument))
        }
        // An instruction that is given by number is taken for pure if it only turns values into a value.
        ExprKind::Call(function, _) if ir[function].instruction.is_some() => {
            let mut parameters = ir[function].parameters.iter();
            ir[expr].ty == TypeId::VOID || parameters.any(|&it| ir[it].qualifiers.has(Flags::SPIRV_BY_REFERENCE))
        }
        ExprKind::Call(function, _) => {
            callees.push(function);
            false
        }
        _ => ir.assigned(expr).is_some_and(counts),
    }
}
