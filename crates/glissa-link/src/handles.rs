//! Finds the parameters that take an acceleration structure as a value.
//!
//! A handle is passed as a pointer to its variable. One that is made from an address has no variable, and none can
//! hold it.

use glissa_ir::{ExprKind, Flags, Ir, Storage, Type, VariableId};
use glissa_language::Opaque;
use rustc_hash::FxHashMap;

/// Marks each parameter that is given such a handle, directly or through other parameters.
pub fn pass_by_value(ir: &mut Ir) {
    let mut pending = Vec::new();
    // For each variable, the parameters that it is an argument for.
    let mut passed_on = FxHashMap::<VariableId, Vec<VariableId>>::default();
    for expr in ir.exprs.as_slice() {
        let ExprKind::Call(function, arguments) = expr.kind else { continue };
        for (&argument, &parameter) in ir.arguments[arguments].iter().zip(&ir[function].parameters) {
            if ir.types[ir[parameter].ty] != Type::Opaque(Opaque::AccelerationStructure) {
                continue;
            }
            match ir.base_variable(argument) {
                Some(variable) => passed_on.entry(variable).or_default().push(parameter),
                None => pending.push(parameter),
            }
        }
    }
    while let Some(parameter) = pending.pop() {
        let qualifiers = &mut ir[parameter].qualifiers;
        qualifiers.storage = Storage::ReadOnly;
        qualifiers.flags |= Flags::BY_VALUE;
        pending.extend(passed_on.remove(&parameter).unwrap_or_default());
    }
}
