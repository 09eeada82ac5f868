//! Structures, blocks and references to blocks, with the decorations of their members.

use glissa_ir::layout::{Placer, Start};
use glissa_ir::{Flags, Member, Modes, Packing, Qualifiers, Slot, Storage, Struct, StructId, Type, layout};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_spirv::{Decoration, Gives, Id, Op, Section, StorageClass, Words};

use crate::Lowerer;
use crate::builtin_variables::Mention;
use crate::decorations::Target;
use crate::shapes::Spacing;
use crate::types::Context;

/// What a member takes from the variable or member that holds its structure.
const INHERITED: Flags = Flags::INTERPOLATION
    .union(Flags::AUXILIARY)
    .union(Flags::PER_PRIMITIVE)
    .union(Flags::PER_VIEW)
    .union(Flags::PER_TASK)
    .union(Flags::MEMORY)
    .union(Flags::INVARIANT);

impl<'a> Lowerer<'a> {
    /// Whether a member is left out of the SPIR-V structure.
    pub fn is_omitted(&self, member: &Member) -> bool {
        let lacks = |extension| !self.unit.extensions.contains(extension);
        let is_mesh = self.unit.env.stage == Stage::Mesh;
        member.hidden
            || match member.qualifiers.builtin {
                Some(Builtin::SecondaryViewportMaskNV | Builtin::SecondaryPositionNV) => {
                    lacks(Extension::NV_stereo_view_rendering)
                }
                Some(Builtin::PrimitiveShadingRateEXT) => is_mesh && lacks(Extension::EXT_fragment_shading_rate),
                Some(Builtin::ViewportMask) => !is_mesh && lacks(Extension::NV_viewport_array2),
                Some(Builtin::PositionPerViewNV | Builtin::ViewportMaskPerViewNV) => {
                    !is_mesh && lacks(Extension::NVX_multiview_per_view_attributes)
                }
                _ => false,
            }
    }

    /// A member's place in the SPIR-V structure.
    pub fn member_number(&self, definition: &Struct, index: u32) -> u32 {
        // Only built-in blocks have gaps, and counting through a long structure at each use would be quadratic.
        if definition.members[index as usize].qualifiers.builtin.is_none() {
            return index;
        }
        definition.members[..index as usize].iter().filter(|member| !self.is_omitted(member)).count() as u32
    }

    /// A structure has one type for each explicit layout, and one more for each invariant use.
    pub fn structure(&mut self, id: StructId, context: Context) -> Id {
        let definition = &self.ir.types[id];
        let key = (id, context.variant(&self.ir.types, definition));
        let is_shared = !context.flags.contains(Flags::INVARIANT);
        if let Some(&known) = self.types.structs.get(&key).filter(|_| is_shared) {
            return known;
        }
        if !self.has_ids_for(1) {
            return self.void_type();
        }
        let members: Vec<&Member> = definition.members.iter().filter(|member| !self.is_omitted(member)).collect();
        let (mut member_types, mut described, mut declared) = (Words::new(), Words::new(), Vec::new());
        for (index, member) in members.iter().enumerate() {
            let inner = Context {
                flags: member.qualifiers.flags | context.flags & INHERITED,
                order: member.qualifiers.order.or(context.order),
                format: member.qualifiers.format,
                ends_buffer: index + 1 == members.len()
                    && (context.storage == Storage::Buffer || context.storage.is_heap()),
                forward: true,
                written: Some(member.span),
                ..context
            };
            if let Type::Reference(block) = self.ir.types[self.ir.types.innermost(member.ty)]
                && !self.types.references.contains_key(&block)
            {
                declared.push((member.ty, inner));
            }
            let held = self.type_in(member.ty, inner);
            member_types.push(held);
            described.push(self.described_member(member.ty, held));
        }
        let ty = self.struct_type(&member_types, self.names.text(definition.name));
        self.note_members(ty, &member_types);
        self.debug_struct(ty, definition, &members, &described);
        if is_shared {
            self.types.structs.insert(key, ty);
        }
        self.decorate_members(ty, definition, &members, context);
        if let Some(block) = &definition.block {
            self.decorate_block(ty, block, context);
        }
        // The references that were only declared are completed now.
        for (member, context) in declared {
            self.type_in(member, Context { forward: false, ..context });
        }
        ty
    }

    /// A reference is declared ahead of its block, which may hold references to itself.
    pub fn reference_type(&mut self, id: StructId, forward: bool) -> Id {
        let pointer = self.types.references.get(&id).copied().unwrap_or_else(|| {
            let pointer = self.forward_pointer();
            self.types.references.insert(id, pointer);
            pointer
        });
        if !forward && self.module.op(pointer) != Op::TypePointer {
            let context = Context::of_block(&self.sure(self.ir.types[id].block));
            let block = self.structure(id, Context { referent: Some(id), ..context });
            if self.module.op(pointer) != Op::TypePointer {
                let operands = [StorageClass::PhysicalStorageBuffer, block];
                self.module.add(Section::Globals, Op::TypePointer, Gives::Id(pointer), &operands);
                self.module.remember_type(Op::TypePointer, &operands, pointer);
                self.debug_complete_pointer(pointer, block);
            }
        }
        pointer
    }

    pub fn uses_storage_buffers(&self) -> bool {
        self.version >= SpirvVersion::V1_3
            || self.has_mode(Modes::USE_STORAGE_BUFFER)
            || self.unit.extensions.contains(Extension::ARM_tensors)
    }

    fn decorate_block(&mut self, ty: Id, block: &Qualifiers, context: Context) {
        if matches!(context.storage, Storage::Uniform | Storage::Buffer | Storage::Shared) {
            match block.packing {
                Some(Packing::Shared) => self.decorate(ty, &[Decoration::GLSLShared]),
                Some(Packing::Packed) => self.decorate(ty, &[Decoration::GLSLPacked]),
                _ => {}
            }
        }
        self.decorate_slots(Target::Id(ty), block, &[(Slot::Bank, Decoration::BankNV)]);
        let is_old_buffer = context.storage == Storage::Buffer && !self.uses_storage_buffers();
        self.decorate(ty, &[if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block }]);
    }

    fn decorate_members(&mut self, ty: Id, definition: &Struct, members: &[&'a Member], context: Context) {
        let types = &self.ir.types;
        let is_block = definition.block.is_some();
        let mut layout = context.packing.map(|packing| (packing, Placer::new(packing, context.order)));
        for (index, member) in (0..).zip(members) {
            let target = Target::Member(ty, index);
            let qualifiers =
                Qualifiers { flags: member.qualifiers.flags | context.flags & INHERITED, ..member.qualifiers };
            self.module.add_text(
                Section::Names,
                Op::MemberName,
                Gives::Nothing,
                &[ty, index],
                self.names.text(member.name),
            );
            let innermost = types.innermost(member.ty);
            let (is_matrix, order) = (matches!(types[innermost], Type::Matrix(..)), qualifiers.order.or(context.order));
            if let Some(order) =
                order.filter(|_| is_matrix && (is_block || context.packing.is_some() || context.shows_order))
            {
                self.decorate_order(target, order);
            }
            self.decorate_common(target, &qualifiers);
            if is_block && context.storage.is_interface() {
                self.decorate_interpolation(target, &qualifiers);
            }
            if is_block && context.storage == Storage::Buffer && !context.flags.contains(Flags::BUFFER_TYPE) {
                self.decorate_memory(target, qualifiers.flags);
            }
            self.decorate_slots(
                target,
                &qualifiers,
                &[(Slot::Location, Decoration::Location), (Slot::Component, Decoration::Component)],
            );
            if let Some(offset) = qualifiers.layout.get(Slot::XfbOffset) {
                self.annotate(target, &[Decoration::Offset, offset]);
            } else if let Some((packing, placer)) = &mut layout {
                // An array before the member may have grown since the block was laid out: `float a[]; float b;`
                let earlier = qualifiers.layout.get(Slot::Offset).map_or(Start::Next, Start::AtLeast);
                let offset = placer.member(types, member, qualifiers.stated_offset().map_or(earlier, Start::At)).offset;
                let stride = is_matrix.then(|| layout::extent(types, innermost, *packing, order).stride);
                self.decorate_offset((ty, index), offset, stride);
            }
            self.decorate_builtin(target, &qualifiers, Mention::Member);
        }
    }

    fn decorate_offset(&mut self, (ty, index): (Id, u32), offset: u32, matrix_stride: Option<u32>) {
        self.annotate(Target::Member(ty, index), &[Decoration::Offset, offset]);
        if let Some(stride) = matrix_stride {
            self.annotate(Target::Member(ty, index), &[Decoration::MatrixStride, stride]);
        }
        self.note_spacing(ty, index, Spacing { offset, stride: matrix_stride.unwrap_or(0) });
    }
}
