//! The definitions of functions, and calls.

use glissa_spirv::enumerants::{Capability, Decoration, FunctionControl, LinkageType, StorageClass};
use glissa_spirv::{Id, Op};

use super::is_only_for_storage;
use crate::check::{Check, Outcome};
use crate::module::{Module, Type};
use crate::options::Relaxation;

/// The result type and the types of the parameters, if the id is a function.
pub fn signature<'a>(module: &Module<'a>, function: Id) -> Option<(Id, &'a [Id])> {
    let ty = module.definition(module.operand_of(function, 1));
    let (&result, parameters) = ty.operands.split_first()?;
    (module.op(function) == Op::Function && ty.op == Op::TypeFunction).then_some((result, parameters))
}

pub fn definition(c: &Check, index: usize) -> Outcome {
    let function = &c.view.functions()[index];
    let Some((result, types)) = signature(c, c.inst.id) else {
        return c.fail(format_args!("%{} is no function type", c.operand(1)));
    };
    require!(c, result == c.inst.ty, "the result type must be that of the function type");
    let both = FunctionControl::Inline | FunctionControl::DontInline;
    advise!(c, c.operand(0) & both.0 != both.0, "a function cannot have both Inline and DontInline");

    let parameters = c.view.instructions_in(function.parameters.clone()).filter(|it| it.op == Op::FunctionParameter);
    let mut count = 0;
    for parameter in parameters {
        let at = c.at(parameter);
        require!(at, count < types.len(), "the function's type has only {} parameters", types.len());
        require!(
            at,
            parameter.ty == types[count],
            "the function's type gives this parameter the type %{}",
            types[count]
        );
        count += 1;
    }
    require!(c, count == types.len(), "the function has fewer parameters than its type");

    let linkage = c.decorations.own(c.inst.id).iter().find(|it| it.kind == Decoration::LinkageAttributes);
    let linkage = linkage.and_then(|it| c.view.at(it.offset as usize).operands.last());
    let is_imported = linkage == Some(&LinkageType::Import.0);
    let has_body = !c.view.blocks(function).is_empty();
    require!(c, has_body != is_imported, "a function has a body unless it is imported");
    let follows_body = index.checked_sub(1).is_some_and(|index| !c.view.blocks(&c.view.functions()[index]).is_empty());
    require!(c, has_body || !follows_body, "imported functions come before those with a body");
    Ok(())
}

pub fn call(c: &Check) -> Outcome {
    let Some((result, parameters)) = signature(c, c.operand(0)) else {
        return c.fail(format_args!("%{} is no function", c.operand(0)));
    };
    require!(c, result == c.inst.ty, "the result type must be that of the function");
    let arguments = c.operands_from(1);
    require!(c, arguments.len() == parameters.len(), "the function takes {} arguments", parameters.len());
    let is_before_legalization = c.relaxes(Relaxation::BeforeHlslLegalization);
    for (&argument, &parameter) in arguments.iter().zip(parameters) {
        let given = c.type_of(argument);
        let wanted = c.ty(parameter);
        let will_match = || {
            let are_pointers = given.op == Op::TypePointer && wanted.op == Op::TypePointer;
            is_before_legalization && are_pointers && c.match_logically(c.element(given), c.element(wanted))
        };
        require!(c, given == wanted || will_match(), "the argument %{argument} must have the type %{parameter}");
        if c.is_logical_pointer(wanted) && !c.relaxes(Relaxation::LogicalPointer) {
            pointer_argument(c, argument, wanted)?;
        }
    }
    Ok(())
}

fn pointer_argument(c: &Check, argument: Id, ty: &Type) -> Outcome {
    use StorageClass as S;
    let may_point_inside = match ty.storage {
        S::UniformConstant => true,
        S::Workgroup => c.has(Capability::VariablePointers),
        S::Function | S::Private | S::AtomicCounter | S::TileImageEXT => false,
        S::StorageBuffer => {
            c.needs(Capability::VariablePointersStorageBuffer, "an argument that points into a storage buffer")?;
            true
        }
        storage => return c.fail(format_args!("an argument cannot point into {storage:?} storage")),
    };
    let is_whole = c.is_variable(argument) || c.op(argument) == Op::FunctionParameter;
    require!(c, is_whole || may_point_inside, "the pointer %{argument} must be a variable or a parameter");
    Ok(())
}

pub fn return_value(c: &Check, returned: &Type) -> Outcome {
    let ty = c.operand_type(0);
    require!(c, ty.is_data(), "%{} is no value", c.operand(0));
    require!(c, ty == returned, "the value must have the type that the function returns");
    require!(c, !is_only_for_storage(c, ty), "the value's type is only for storage");
    let may_be_pointer = c.has(Capability::VariablePointersStorageBuffer) || c.relaxes(Relaxation::LogicalPointer);
    require!(
        c,
        may_be_pointer || !c.is_logical_pointer(ty),
        "a function can return no logical pointer but a variable pointer"
    );
    Ok(())
}
