//! Which of their arguments calls read, and which they write.

use glissa_builtins::{BuiltinFunction, Effects, Form, Passing, Traits};
use glissa_ir::{BuiltinId, Direction, ExprId, Ir, Storage, VariableId};

use crate::places::variable_of;

/// Whether a built-in function does more than give its result.
pub fn changes_something(builtin: BuiltinId) -> bool {
    let lowering = glissa_builtins::lowering(builtin);
    lowering.effects.intersects(Effects::WRITES | Effects::ORDERS | Effects::OUTPUTS)
        || lowering.has(Traits::STORES | Traits::SPARSE)
}

pub fn direction(ir: &Ir, parameter: VariableId) -> Direction {
    if let Storage::Parameter(direction) = ir[parameter].qualifiers.storage { direction } else { Direction::In }
}

/// How a built-in function takes one of its arguments.
pub fn builtin_direction(ir: &Ir, builtin: BuiltinId, arguments: &[ExprId], index: usize) -> Direction {
    let lowering = glissa_builtins::lowering(builtin);
    if !changes_something(builtin) {
        return Direction::In;
    }
    if lowering.has(Traits::SPARSE) {
        // The texel's position depends on the sampler. Taking other variables for outputs too can only hide a fault.
        let is_output = index > 1 && variable_of(ir, arguments[index]).is_some();
        return if is_output { Direction::Out } else { Direction::In };
    }
    if glissa_builtins::is_texturing(builtin) {
        return Direction::In;
    }
    // `coopMatStore` and its like write to an array that they seem to take by value.
    let is_stored_to = ir.types.is_array(ir[arguments[index]].ty) && lowering.effects.contains(Effects::WRITES);
    let replaces =
        matches!(BuiltinFunction::of(builtin), BuiltinFunction::AtomicExchange | BuiltinFunction::AtomicStore);
    match glissa_builtins::passing(builtin, index) {
        Passing::Pointer if lowering.form == Form::Atomic && !replaces => Direction::InOut,
        Passing::Pointer => Direction::Out,
        _ if is_stored_to => Direction::Out,
        _ => Direction::In,
    }
}
