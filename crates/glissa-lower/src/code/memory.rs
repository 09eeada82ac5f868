//! The operands that say how memory is accessed: coherence under the Vulkan memory model, and alignment.

use glissa_ir::{Flags, TypeId};
use glissa_language::{Extension, Scalar, SpirvVersion, Stage};
use glissa_source::Span;
use glissa_spirv::{Capability, Id, ImageOperands, MemoryAccess, Op, Scope, StorageClass, Words};

use crate::code::places::Place;
use crate::module::Module;
use crate::module::shapes::Spacing;
use crate::quirks;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// What one access chain adds to an address.
#[derive(Default)]
struct ChainOffset {
    /// The bitwise or of all offsets and strides on the way. Its lowest bit is their common alignment.
    spacings: u32,
    /// The sum of the offsets that are known at compile time.
    offset: u32,
    /// The bitwise or of the strides that have a run-time index.
    strides: u32,
}

pub const COHERENT: Flags = Flags::ANY_COHERENT.union(Flags::VOLATILE);

/// The constant for the scope within which accesses are coherent.
pub fn coherence_scope(module: &mut Module, flags: Flags) -> Id {
    let scopes = [
        (Flags::VOLATILE | Flags::COHERENT, module.input.default_scope()),
        (Flags::DEVICE_COHERENT, Scope::Device),
        (Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
        (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
        (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
    ];
    let scope = scopes.iter().find(|scope| flags.intersects(scope.0)).map_or(Scope::ShaderCallKHR, |scope| scope.1);
    if scope == Scope::Device {
        module.capability(Capability::VulkanMemoryModelDeviceScope);
    }
    module.uint(scope)
}

/// Only the mesh shaders of GL_NV_mesh_shader may read their outputs.
#[inline]
pub fn check_readable(module: &mut Module, pointer: Id) {
    let unit = module.input.unit;
    if unit.env.stage == Stage::Mesh
        && unit.extensions.contains(Extension::EXT_mesh_shader)
        && module.storage_class_of(pointer) == StorageClass::Output
    {
        module.warn(Span::NONE, "a mesh shader cannot read its outputs");
    }
}

/// The optional operands of a load or a store of the GLSL type `ty`.
pub(super) fn memory_operands(module: &mut Module, pointer: Id, place: &Place, access: Access, ty: TypeId) -> Words {
    if place.is_plain() || module.input.ir.types.sampler_of(ty).is_some() {
        return Words::new();
    }
    let alignment = if place.alignment == 0 { 0 } else { stated_alignment(module, pointer, place) };
    let operands = access_operands(module, pointer, place.flags, access, alignment);
    if operands[0] == 0 { Words::new() } else { operands }
}

/// A memory access mask, and its parameters.
pub fn access_operands(module: &mut Module, pointer: Id, flags: Flags, access: Access, alignment: u32) -> Words {
    let class = module.storage_class_of(pointer);
    let mut operands = Words::from_slice(&[0]);
    if class == StorageClass::PhysicalStorageBuffer {
        operands[0] |= MemoryAccess::Aligned;
        operands.push(alignment);
    }
    if !module.input.uses_vulkan_memory_model() {
        return operands;
    }
    if flags.contains(Flags::NONTEMPORAL) {
        operands[0] |= MemoryAccess::Nontemporal;
    }
    if flags.contains(Flags::VOLATILE) {
        operands[0] |= MemoryAccess::Volatile;
    }
    // The availability and visibility operands are only for memory that other invocations can see.
    let is_shared = matches!(
        class,
        StorageClass::Uniform
            | StorageClass::Workgroup
            | StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
    );
    if is_shared && flags.intersects(COHERENT | Flags::NONPRIVATE) {
        operands[0] |= MemoryAccess::NonPrivatePointer;
    }
    if is_shared && flags.intersects(COHERENT) {
        operands[0] |=
            if access == Access::Read { MemoryAccess::MakePointerVisible } else { MemoryAccess::MakePointerAvailable };
        operands.push(coherence_scope(module, flags));
    }
    operands
}

/// The alignment to state for an access through a buffer reference.
fn stated_alignment(module: &mut Module, pointer: Id, place: &Place) -> u32 {
    // The lowest set bit of several numbers, or-ed, is the greatest power of two that divides them all.
    let lowest = |bits: u32| bits & bits.wrapping_neg();
    let pointee = module.pointee_of(pointer);
    if module.op(pointee) == Op::TypePointer {
        // A reference is a 64-bit address.
        return 8;
    }
    // Vulkan demands at least the size of the largest scalar that is accessed.
    let scalars = module.scalars_in(pointee);
    let least = Scalar::all()
        .filter(|&scalar| scalars >> scalar as u32 & 1 != 0)
        .map(|scalar| scalar.bits() / 8)
        .max()
        .unwrap_or(1);
    if place.alignment != 0 && lowest(place.alignment) < least {
        module.warn(Span::NONE, "`buffer_reference_align` is less than the size of a scalar that is accessed here");
    }
    let last = offset_of_chain(module, pointer);
    if !place.is_piece {
        return lowest(place.alignment | last.spacings).max(least);
    }
    // A piece is reached through several chains. Add them up to find what the address really has.
    let mut offset = 0u32;
    let mut strides = place.alignment;
    let mut chain = pointer;
    while module.op(chain) == Op::AccessChain {
        let step = offset_of_chain(module, chain);
        offset = offset.wrapping_add(step.offset);
        strides |= step.strides;
        chain = module.operand(chain, 0);
    }
    quirks::alignment_of_piece(lowest(last.spacings), lowest(offset | strides)).max(least)
}

fn offset_of_chain(module: &Module, pointer: Id) -> ChainOffset {
    let mut step = ChainOffset::default();
    let (Op::AccessChain, [base, indices @ ..]) = (module.op(pointer), module.operands(pointer)) else {
        return step;
    };
    let mut ty = module.pointee_of(*base);
    for &index in indices {
        let is_struct = module.op(ty) == Op::TypeStruct;
        let member = if is_struct { module.operand(index, 0) } else { 0 };
        let Spacing { offset, stride } = module.spacing(ty, member);
        step.spacings |= offset | stride;
        match module.op(index) {
            _ if is_struct => step.offset = step.offset.wrapping_add(offset),
            Op::Constant => step.offset = step.offset.wrapping_add(stride.wrapping_mul(module.operand(index, 0))),
            _ => step.strides |= stride,
        }
        ty = module.contained(ty, member);
    }
    step
}

/// The image operands for an image's memory qualifiers, and the scope that goes with them.
pub fn texel_operands(module: &mut Module, flags: Flags, access: Option<Access>) -> (u32, Option<Id>) {
    let mut mask = 0;
    let mut scope = None;
    if !module.input.uses_vulkan_memory_model() {
        return (mask, scope);
    }
    if flags.contains(Flags::NONTEMPORAL) && module.input.version >= SpirvVersion::V1_6 {
        mask |= ImageOperands::Nontemporal;
    }
    if flags.intersects(COHERENT)
        && let Some(access) = access
    {
        mask |= ImageOperands::NonPrivateTexel;
        mask |=
            if access == Access::Read { ImageOperands::MakeTexelVisible } else { ImageOperands::MakeTexelAvailable };
        scope = Some(coherence_scope(module, flags));
    }
    if flags.contains(Flags::NONPRIVATE) {
        mask |= ImageOperands::NonPrivateTexel;
    }
    if flags.contains(Flags::VOLATILE) {
        mask |= ImageOperands::VolatileTexel;
    }
    (mask, scope)
}
