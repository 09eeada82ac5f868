//! Constants that have a name, specialization constants among them.

use glissa_ir::{ExprId, ExprKind, Flags, Type, Value, Variable};
use glissa_language::{Builtin, Scalar};
use glissa_spirv::{Decoration, Id};

use crate::code::Evaluation;
use crate::debug::scopes;
use crate::input::Input;
use crate::module::Module;
use crate::types::folded;
use crate::walk::Walk;

pub(super) fn named_constant(walk: &mut Walk, variable: &Variable) -> Id {
    let ir = walk.input.ir;
    let qualifiers = &variable.qualifiers;
    if qualifiers.builtin == Some(Builtin::WorkGroupSize) && walk.input.unit.layout.local_size_ids != [None; 3] {
        let sizes = local_size_constants(&mut walk.code.module);
        let ty = walk.code.module.vector_of(Scalar::U32, 3);
        let id = walk.code.module.composite_constant(ty, &sizes);
        scopes::describe_variable(&mut walk.code, id, variable);
        return id;
    }
    let Some(value) = variable.value else {
        return walk.code.module.unsupported(variable.span, "a constant without a value");
    };
    if !qualifiers.has(Flags::SPECIALIZATION) {
        let id = folded::constant(walk, variable.ty, &mut walk.code.module.sure(ir.constant(value)));
        scopes::describe_variable(&mut walk.code, id, variable);
        return id;
    }
    // A scalar with a plain default is an `OpSpecConstant`. Anything else is computed from other constants.
    let id = match (ir.constant(value), ir.types[variable.ty]) {
        (Some(&[default]), Type::Scalar(scalar)) => walk.code.module.specialization_constant(scalar, default),
        _ => walk.evaluated_as(Evaluation::Specialization, |walk| walk.value(value)),
    };
    walk.code.module.declare_arithmetic_on(walk.code.module.type_of(id));
    scopes::describe_variable(&mut walk.code, id, variable);
    if variable.used || qualifiers.builtin != Some(Builtin::EnableOpacityMicromapEXT) {
        walk.code.module.name(id, walk.input.names.text(variable.name));
    }
    id
}

pub(super) fn local_size_constants(module: &mut Module) -> [Id; 3] {
    let layout = &module.input.unit.layout;
    [0, 1, 2].map(|axis| {
        let size = layout.local_size[axis].unwrap_or(1);
        let Some(number) = layout.local_size_ids[axis] else { return module.uint(size) };
        let id = module.specialization_constant(Scalar::U32, Value::Uint(size.into()));
        module.decorate(id, &[Decoration::SpecId, number]);
        id
    })
}

/// Whether only instructions in a function can give a constant's value.
pub fn is_computed(input: &Input, variable: &Variable) -> bool {
    let value = if variable.qualifiers.has(Flags::SPECIALIZATION) { variable.value } else { None };
    let is_lookup =
        |expr: ExprId| matches!(input.ir[expr].kind, ExprKind::Index(_, index) if input.ir.constant(index).is_none());
    value.is_some_and(|value| input.ir.subexpressions(value).any(is_lookup))
}
