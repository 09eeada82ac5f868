//! The instructions that make and compare pointers.

use glissa_spirv::enumerants::{BuiltIn, Capability, Decoration, StorageClass as Storage};
use glissa_spirv::{Id, Op};

use super::memory::{pointer, root};
use super::patterns::{self, I32, INT, Pattern, UINT};
use crate::check::{Check, Outcome};
use crate::module::{Contents, Scalar, Type};
use crate::options::{Limit, Relaxation};

/// A logical pointer has no address, so few instructions can make one.
#[inline]
pub fn result(c: &Check) -> Outcome {
    let ty = c.result_type();
    let is_variable_pointer = match c.inst.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::ImageTexelPointer | Op::Undef => return Ok(()),
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR | Op::UntypedImageTexelPointerEXT => {
            return Ok(());
        }
        Op::RawAccessChainNV | Op::BufferPointerEXT | Op::AllocateNodePayloadsAMDX => return Ok(()),
        Op::Select | Op::Phi | Op::FunctionCall | Op::Load | Op::ConstantNull => true,
        Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => true,
        _ => false,
    };
    if !c.is_logical_pointer(ty) || c.relaxes(Relaxation::LogicalPointer) {
        return Ok(());
    }
    require!(c, is_variable_pointer, "this instruction cannot make a logical pointer");
    variable_pointer(c, ty)
}

fn variable_pointer(c: &Check, ty: &Type) -> Outcome {
    match ty.storage {
        Storage::StorageBuffer => c.needs(Capability::VariablePointersStorageBuffer, "a variable pointer"),
        Storage::Workgroup => c.needs(Capability::VariablePointers, "a variable pointer into Workgroup storage"),
        storage => c.fail(format_args!("a variable pointer cannot point into {storage:?} storage")),
    }
}

pub fn chain(c: &Check) -> Outcome {
    let op = c.inst.op;
    let is_untyped = op >= Op::UntypedAccessChainKHR;
    let has_element =
        matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) || op >= Op::UntypedPtrAccessChainKHR;
    let result = c.result_type();
    c.result_is(if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer })?;
    // An untyped chain has the base's type before the base.
    let mut next = usize::from(is_untyped);
    let base = pointer(c, next)?;
    next += 1;
    require!(c, is_untyped || base.op == Op::TypePointer, "the base must be a typed pointer");
    require!(c, base.storage == result.storage, "the result must have the storage class of the base");
    let mut ty = if is_untyped { c.ty(c.operand(0)) } else { c.element(base) };
    require!(
        c,
        !is_untyped || ty.is_data() && !ty.is_pointer(),
        "the base type must be a type of data, and no pointer"
    );
    if has_element {
        element(c, next, base, ty)?;
        next += 1;
    }

    let indices = c.operands_from(next);
    let most = c.options.limit(Limit::AccessChainIndexes);
    require!(c, indices.len() <= most, "a chain has at most {most} indices");
    for &index in indices {
        ty = indexed(c, ty, index)?;
    }
    require!(c, is_untyped || result.element == ty.id, "the result must point to the part's type, which is %{}", ty.id);
    Ok(())
}

/// The type that one index of a chain leads to.
#[inline]
fn indexed<'a>(c: &Check<'a>, ty: &Type, index: Id) -> Outcome<&'a Type> {
    require!(c, c.type_of(index).op == Op::TypeInt, "the index %{index} must be an integer");
    let value = c.integer(index);
    if ty.op == Op::TypeStruct {
        return match value.and_then(|value| c.members(ty).get(usize::try_from(value).ok()?)) {
            Some(&member) => Ok(c.module.ty(member)),
            None => c.fail(format_args!("the index %{index} must be a constant that names a member of %{}", ty.id)),
        };
    }
    let has_parts = ty.is_vector()
        || ty.is_array()
        || ty.is_cooperative_matrix()
        || matches!(ty.op, Op::TypeMatrix | Op::TypeNodePayloadArrayAMDX);
    require!(c, has_parts, "an index is left, and the type %{} has no parts", ty.id);
    let is_negative = value.is_some_and(|value| value < 0) && c.type_of(index).scalar == Scalar::Signed;
    require!(c, !is_negative || !c.is_logical_pointer(c.result_type()), "an index cannot be negative");
    Ok(c.module.element(ty))
}

/// The operand of a chain that steps from the base to its neighbours.
fn element(c: &Check, index: usize, base: &Type, pointee: &Type) -> Outcome {
    patterns::operand(c, index, &INT)?;
    let is_allowed =
        matches!(base.storage, Storage::Workgroup | Storage::StorageBuffer | Storage::PhysicalStorageBuffer);
    vulkan!(c, "Base-07650", is_allowed, "the base cannot be in {:?} storage", base.storage);
    let is_laid_out = match base.storage {
        Storage::Workgroup => c.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        Storage::Uniform | Storage::StorageBuffer | Storage::PhysicalStorageBuffer | Storage::PushConstant => true,
        _ => false,
    };
    let has_stride = c.decorations.has(base.id, Decoration::ArrayStride);
    require!(c, has_stride || !is_laid_out, "the base's type needs ArrayStride");
    let stays = c.integer(c.operand(index)) == Some(0);
    require!(
        c,
        stays || !pointee.contains(Contents::BLOCK) || !c.is_logical_pointer(base),
        "a block has no neighbours to step to"
    );
    Ok(())
}

pub fn raw_chain(c: &Check) -> Outcome {
    patterns::check(
        c,
        signature![Pattern::Declared(Op::TypePointer); Pattern::Declared(Op::TypePointer), Pattern::Constant(&INT), I32, I32],
    )?;
    let result = c.result_type();
    let is_buffer =
        matches!(result.storage, Storage::StorageBuffer | Storage::PhysicalStorageBuffer | Storage::Uniform);
    require!(c, is_buffer, "the result must point into a buffer");
    let is_aggregate = matches!(c.element(result).op, Op::TypeArray | Op::TypeMatrix | Op::TypeStruct);
    require!(c, !is_aggregate, "the result cannot point to an array, a matrix or a structure");
    require!(c, c.operand(4).count_ones() <= 1, "the chain can have only one kind of robustness");
    Ok(())
}

pub fn array_length(c: &Check) -> Outcome {
    patterns::check(c, signature![UINT.bits(32 | 64)])?;
    let is_untyped = c.inst.op == Op::UntypedArrayLengthKHR;
    let first = usize::from(is_untyped);
    let base = pointer(c, first)?;
    require!(c, is_untyped == (base.op == Op::TypeUntypedPointerKHR), "the pointer is of the wrong kind");
    let structure = if is_untyped { c.ty(c.operand(0)) } else { c.element(base) };
    let members = c.members(structure);
    let ends_open = members.last().is_some_and(|&last| c.op(last) == Op::TypeRuntimeArray);
    require!(c, ends_open, "the pointer must point to a structure that ends in a run-time array");
    require!(c, c.operand(first + 1) as usize == members.len() - 1, "the member must be the structure's last");
    let is_uniform = base.storage == Storage::Uniform && c.decorations.has(structure.id, Decoration::Block);
    vulkan!(c, "OpArrayLength-11805", !is_uniform, "an array in a uniform block has no length");
    Ok(())
}

pub fn comparison(c: &Check) -> Outcome {
    let left = pointer(c, 0)?;
    let right = pointer(c, 1)?;
    let one_is_untyped = c.inst.op != Op::PtrDiff && [left.op, right.op].contains(&Op::TypeUntypedPointerKHR);
    require!(
        c,
        left == right || one_is_untyped && left.storage == right.storage,
        "both pointers must have the same type"
    );
    require!(c, left.storage != Storage::PhysicalStorageBuffer, "physical pointers are compared by their addresses");
    if c.has_logical_addressing() { variable_pointer(c, left) } else { Ok(()) }
}

/// `OpBufferPointerEXT`.
pub fn into_heap_buffer(c: &Check) -> Outcome {
    let is_buffer = matches!(c.result_type().storage, Storage::Uniform | Storage::StorageBuffer);
    require!(c, is_buffer, "the result must point into Uniform or StorageBuffer storage");
    let is_in_heap =
        c.decorations.value(root(c, c.operand(0)), Decoration::BuiltIn) == Some(BuiltIn::ResourceHeapEXT.0);
    let is_untyped = c.operand_type(0).op == Op::TypeUntypedPointerKHR;
    require!(c, is_untyped && is_in_heap, "the buffer must be an untyped pointer into the heap of resources");
    Ok(())
}
