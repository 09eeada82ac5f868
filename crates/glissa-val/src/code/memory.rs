//! Loads, stores and copies, and their memory operands.

use glissa_spirv::enumerants::{Capability, Decoration, MemoryAccess, StorageClass as Storage};
use glissa_spirv::{Id, Op};

use super::patterns::{self, INT};
use super::{is_only_for_storage, scopes};
use crate::check::{Check, Outcome};
use crate::module::{Contents, Scalar, Stages, Type};
use crate::options::Relaxation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// The one set of operands of a copy is for both its sides.
    Both,
}

/// The type of an operand that must be a pointer.
#[inline]
pub fn pointer<'a>(c: &Check<'a>, index: usize) -> Outcome<&'a Type> {
    let ty = c.operand_type(index);
    require!(c, ty.is_pointer(), "%{} is no pointer", c.operand(index));
    Ok(ty)
}

pub fn load(c: &Check) -> Outcome {
    let pointer = pointer(c, 0)?;
    let ty = c.result_type();
    let fits = if pointer.op == Op::TypePointer { pointer.element == ty.id } else { ty.is_data() };
    require!(c, fits, "the result must have the type that the pointer points to");
    if ty.scalar == Scalar::None {
        let is_sized = !ty.contains(Contents::RUNTIME_ARRAY) || c.relaxes(Relaxation::BeforeHlslLegalization);
        require!(c, is_sized, "a run-time array cannot be loaded");
        require!(
            c,
            !is_only_for_storage(c, ty),
            "without Int8, Int16 or Float16, such numbers cannot be loaded in a composite"
        );
    }
    operands(c, 1, Access::Read, pointer, ty).map(drop)
}

pub fn store(c: &Check) -> Outcome {
    let pointer = pointer(c, 0)?;
    let ty = c.operand_type(1);
    require!(c, ty.is_data(), "%{} is no value", c.operand(1));
    if pointer.op == Op::TypePointer && pointer.element != ty.id {
        let is_alike = c.relaxes(Relaxation::StructStore) && c.match_logically(c.element(pointer), ty);
        require!(c, is_alike, "the object must have the type that the pointer points to");
    }
    check_writable(c, c.operand(0))?;
    if ty.scalar == Scalar::None {
        require!(
            c,
            !is_only_for_storage(c, ty),
            "without Int8, Int16 or Float16, such numbers cannot be stored in a composite"
        );
        let may_be_handle = c.relaxes(Relaxation::BeforeHlslLegalization) || c.has(Capability::BindlessTextureNV);
        vulkan!(c, "OpTypeImage-06924", may_be_handle || !c.innermost(ty).is_handle(), "a handle cannot be stored");
    }
    operands(c, 2, Access::Write, pointer, ty).map(drop)
}

#[inline]
fn check_writable(c: &Check, pointer: Id) -> Outcome {
    match c.type_of(pointer).storage {
        storage @ (Storage::UniformConstant
        | Storage::Input
        | Storage::PushConstant
        | Storage::ShaderRecordBufferKHR) => c.fail(format_args!("{storage:?} storage cannot be written")),
        Storage::HitAttributeKHR => {
            c.only_in(Stages::INTERSECTION, "HitAttributeKHR-04703", "a write to a hit's attributes")
        }
        Storage::Uniform => {
            let variable = root(c, pointer);
            let is_uniform =
                c.is_variable(variable) && c.decorations.has(c.data_type(variable).innermost, Decoration::Block);
            vulkan!(c, "Uniform-06925", !is_uniform, "a uniform block cannot be written");
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Compilers chain a few pointers. The bound keeps a module of nothing but chains from taking quadratic time.
const MOST_LINKS: usize = 256;

/// What a pointer is derived from.
pub fn root(c: &Check, mut pointer: Id) -> Id {
    for _ in 0..MOST_LINKS {
        pointer = match c.op(pointer) {
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::CopyObject => c.operand_of(pointer, 0),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => c.operand_of(pointer, 1),
            _ => break,
        };
    }
    pointer
}

pub fn copy(c: &Check) -> Outcome {
    let target = pointer(c, 0)?;
    let source = pointer(c, 1)?;
    // The index of the memory operands.
    let mut next = 2;
    let ty = c.element(if target.op == Op::TypePointer { target } else { source });
    if c.inst.op == Op::CopyMemorySized {
        patterns::operand(c, 2, &INT)?;
        require!(c, c.integer(c.operand(2)).is_none_or(|size| size > 0), "the size must be positive");
        next += 1;
    } else {
        require!(c, ty.is_data(), "one of the pointers must point to a type of data");
        require!(
            c,
            target.op != source.op || target.element == source.element,
            "both pointers must point to the same type"
        );
        require!(c, !is_only_for_storage(c, ty), "without Int8, Int16 or Float16, such numbers cannot be copied");
    }
    // A second mask may follow the values of the first. The first is then the target's, and the second the source's.
    let takes_value = MemoryAccess::Aligned | MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible;
    let second = next + 1 + (c.operand(next) & takes_value.0).count_ones() as usize;
    if !c.has_operand(second) {
        operands(c, next, Access::Both, target, ty)?;
        return operands(c, next, Access::Both, source, ty).map(drop);
    }
    require!(c, c.is_at_least_spirv(1, 4), "two sets of memory operands need SPIR-V 1.4");
    operands(c, next, Access::Write, target, ty)?;
    operands(c, second, Access::Read, source, ty).map(drop)
}

/// Checks the memory operands that may start at `index`, and gives the index after them. `data` is what is moved.
#[inline]
pub fn operands(c: &Check, index: usize, access: Access, pointer: &Type, data: &Type) -> Outcome<usize> {
    let mask = MemoryAccess(c.operand(index));
    let is_physical = pointer.storage == Storage::PhysicalStorageBuffer;
    let mut next = index + 1;
    if mask.0 == 0 && !is_physical {
        return Ok(next);
    }
    if mask.intersects(MemoryAccess::Aligned) {
        let alignment = c.operand(next);
        next += 1;
        require!(c, alignment.is_power_of_two(), "an alignment is a power of two");
        let least = data.widest / 8;
        let is_enough = !is_physical || alignment >= least;
        vulkan!(
            c,
            "PhysicalStorageBuffer64-06314",
            is_enough,
            "the alignment must be at least {least}, as the widest scalar's"
        );
    } else {
        let rule = "PhysicalStorageBuffer64-04708";
        require!(c, vuid rule, !is_physical, "an access through a physical pointer needs Aligned");
    }
    let is_non_private = mask.intersects(MemoryAccess::NonPrivatePointer);
    for (bit, wrong) in
        [(MemoryAccess::MakePointerAvailable, Access::Read), (MemoryAccess::MakePointerVisible, Access::Write)]
    {
        if mask.intersects(bit) {
            require!(c, access != wrong, "{bit:?} is for an access in the other direction");
            require!(c, is_non_private, "{bit:?} needs NonPrivatePointer");
            scopes::memory_scope(c, next)?;
            next += 1;
        }
    }
    let is_shared = is_physical
        || matches!(pointer.storage, Storage::Uniform | Storage::Workgroup | Storage::Image | Storage::StorageBuffer)
        || pointer.storage == Storage::TaskPayloadWorkgroupEXT;
    require!(c, is_shared || !is_non_private, "NonPrivatePointer is not for {:?} storage", pointer.storage);
    Ok(next)
}
