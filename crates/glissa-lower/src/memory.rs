//! The operands that say how memory is accessed: coherence under the Vulkan memory model, and alignment.

use crate::Lowerer;
use crate::access::Place;
use glissa_ir::{Flags, Modes, Slot, StructId, TypeId};
use glissa_language::SpirvVersion;
use glissa_spirv::{Capability, Id, ImageOperands, MemoryAccess, Op, Scope, StorageClass, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub const COHERENT: Flags = Flags::ANY_COHERENT.union(Flags::VOLATILE);

impl Lowerer<'_> {
    pub fn uses_vulkan_memory_model(&self) -> bool {
        self.has_mode(Modes::USE_VULKAN_MEMORY_MODEL)
    }

    /// The scope that stands for "the whole device" when the source names none.
    pub fn default_scope(&self) -> u32 {
        if self.uses_vulkan_memory_model() { Scope::QueueFamily } else { Scope::Device }
    }

    /// The constant for the scope within which accesses are coherent.
    pub fn coherence_scope(&mut self, flags: Flags) -> Id {
        let scopes = [
            (Flags::VOLATILE | Flags::COHERENT, self.default_scope()),
            (Flags::DEVICE_COHERENT, Scope::Device),
            (Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
            (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
            (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
        ];
        let scope = scopes.iter().find(|scope| flags.intersects(scope.0)).map_or(Scope::ShaderCallKHR, |scope| scope.1);
        if scope == Scope::Device {
            self.module.capability(Capability::VulkanMemoryModelDeviceScope);
        }
        self.uint(scope)
    }

    /// The alignment that a reference to this block promises.
    pub fn reference_alignment(&self, block: StructId) -> u32 {
        self.ir.types[block].block.and_then(|block| block.layout.get(Slot::BufferReferenceAlign)).unwrap_or(16)
    }

    /// The optional operands of a load or a store of the GLSL type `ty`.
    pub fn memory_operands(&mut self, pointer: Id, place: &Place, access: Access, ty: TypeId) -> Words {
        if place.flags.is_empty() && place.alignment == 0 || self.ir.types.sampler_of(ty).is_some() {
            return Words::new();
        }
        let is_reference = matches!(self.ir.types[ty], glissa_ir::Type::Reference(_));
        let alignment = if is_reference { 8 } else { place.alignment | self.misalignment(pointer) };
        let operands = self.access_operands(pointer, place.flags, access, alignment);
        if operands[0] == 0 { Words::new() } else { operands }
    }

    /// A memory access mask, and its parameters.
    pub fn access_operands(&mut self, pointer: Id, flags: Flags, access: Access, alignment: u32) -> Words {
        let class = self.storage_class_of(pointer);
        let mut operands = Words::from_slice(&[0]);
        if class == StorageClass::PhysicalStorageBuffer {
            operands[0] |= MemoryAccess::Aligned;
            operands.push(alignment & alignment.wrapping_neg());
        }
        if flags.contains(Flags::NONTEMPORAL) {
            operands[0] |= MemoryAccess::Nontemporal;
        }
        if !self.uses_vulkan_memory_model() {
            return operands;
        }
        if flags.contains(Flags::VOLATILE) {
            operands[0] |= MemoryAccess::Volatile;
        }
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
            operands[0] |= if access == Access::Read {
                MemoryAccess::MakePointerVisible
            } else {
                MemoryAccess::MakePointerAvailable
            };
            operands.push(self.coherence_scope(flags));
        }
        operands
    }

    /// The offsets and strides along an access chain, or-ed: its lowest bit bounds the pointer's alignment.
    fn misalignment(&self, pointer: Id) -> u32 {
        let (Op::AccessChain, [base, indices @ ..]) = (self.module.op(pointer), self.module.operands(pointer)) else {
            return 0;
        };
        let (mut ty, mut bits) = (self.pointee_of(*base), self.misalignment(*base));
        for &index in indices {
            let member = if self.module.op(ty) == Op::TypeStruct { self.module.operand(index, 0) } else { 0 };
            bits |= match self.module.op(ty) {
                Op::TypeVector | Op::TypeVectorIdEXT => self.scalar_of(ty).map_or(0, |scalar| scalar.bits() / 8),
                _ => self.types.spacings.get(&(ty, member)).copied().unwrap_or(0),
            };
            ty = self.contained(ty, member);
        }
        bits
    }

    /// The image operands for an image's memory qualifiers, and the scope that goes with them.
    pub fn texel_operands(&mut self, flags: Flags, access: Option<Access>) -> (u32, Option<Id>) {
        let (mut mask, mut scope) = (0, None);
        if flags.contains(Flags::NONTEMPORAL) && self.version >= SpirvVersion::V1_6 {
            mask |= ImageOperands::Nontemporal;
        }
        if !self.uses_vulkan_memory_model() {
            return (mask, scope);
        }
        if let Some(access) = access.filter(|_| flags.intersects(COHERENT)) {
            mask |= ImageOperands::NonPrivateTexel;
            mask |= if access == Access::Read {
                ImageOperands::MakeTexelVisible
            } else {
                ImageOperands::MakeTexelAvailable
            };
            scope = Some(self.coherence_scope(flags));
        }
        if flags.contains(Flags::NONPRIVATE) {
            mask |= ImageOperands::NonPrivateTexel;
        }
        if flags.contains(Flags::VOLATILE) {
            mask |= ImageOperands::VolatileTexel;
        }
        (mask, scope)
    }
}
