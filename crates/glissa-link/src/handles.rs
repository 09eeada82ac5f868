//! Finds the parameters that take an acceleration structure as a value.
//!
//! A handle is passed as a pointer to its variable. One that is made from an address has no variable, and none can
//! hold it.

use glissa_ir::{ExprKind, Flags, Ir, Storage, Type, VariableId};
use glissa_language::Opaque;
use rustc_hash::FxHashMap;

pub fn pass_by_value(ir: &mut Ir) {
    let is_structure = |ty| ir.types[ty] == Type::Opaque(Opaque::AccelerationStructure);
    let mut pending = Vec::new();
    let mut passed_on = FxHashMap::<VariableId, Vec<VariableId>>::default();
    for expr in ir.exprs.as_slice() {
        let ExprKind::Call(function, arguments) = expr.kind else { continue };
        let pairs = ir.arguments[arguments].iter().zip(&ir[function].parameters);
        for (&argument, &parameter) in pairs.filter(|pair| is_structure(ir[*pair.1].ty)) {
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
        pending.extend(passed_on.remove(&parameter).into_iter().flatten());
    }
}
