//! Structures, blocks and references to blocks, with the decorations of their members.

use glissa_ir::layout::{Offsets, Rules};
use glissa_ir::{Flags, Member, Packing, Qualifiers, Slot, Storage, Struct, StructId, Type, layout};
use glissa_language::{Builtin, Extension, Stage};
use glissa_spirv::{Decoration, Gives, Id, Op, Section, StorageClass, Words};

use crate::debug::descriptions;
use crate::input::Input;
use crate::interface::builtin_variables::Mention;
use crate::interface::{builtin_variables, decorations};
use crate::module::Module;
use crate::module::marks::Target;
use crate::module::shapes::Spacing;
use crate::types;
use crate::types::Context;
use crate::walk::Walk;

/// What a member takes from the variable or member that holds its structure.
const INHERITED: Flags = Flags::INTERPOLATION
    .union(Flags::AUXILIARY)
    .union(Flags::PER_PRIMITIVE)
    .union(Flags::PER_VIEW)
    .union(Flags::PER_TASK)
    .union(Flags::MEMORY)
    .union(Flags::HLSL_OFFSETS)
    .union(Flags::INVARIANT);

/// Whether a member is left out of the SPIR-V structure.
fn is_omitted(input: &Input, member: &Member) -> bool {
    let lacks = |extension| !input.unit.extensions.contains(extension);
    let is_mesh = input.unit.env.stage == Stage::Mesh;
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
pub fn member_number(input: &Input, definition: &Struct, index: u32) -> u32 {
    // Only built-in blocks have gaps, and counting through a long structure at each use would be quadratic.
    if definition.members[index as usize].qualifiers.builtin.is_none() {
        return index;
    }
    definition.members[..index as usize].iter().filter(|member| !is_omitted(input, member)).count() as u32
}

/// A structure has one type for each explicit layout, and one more for each invariant use.
pub fn structure(walk: &mut Walk, id: StructId, context: Context) -> Id {
    let ir = walk.input.ir;
    let definition = &ir.types[id];
    let key = (id, context.variant(&ir.types, definition));
    let is_shared = !context.flags.contains(Flags::INVARIANT);
    if is_shared && let Some(&known) = walk.type_cache.structs.get(&key) {
        return known;
    }
    if !walk.code.module.has_ids_for(1) {
        return walk.code.module.void_type();
    }
    let members: Vec<&Member> = definition.members.iter().filter(|member| !is_omitted(walk.input, member)).collect();
    let mut member_types = Words::new();
    let mut described = Words::new();
    let mut declared = Vec::new();
    // The members' types come first. A reference among them is only declared, since its block may hold this structure.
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
        if let Type::Reference(block) = ir.types[ir.types.innermost(member.ty)]
            && !walk.type_cache.references.contains_key(&block)
        {
            declared.push((member.ty, inner));
        }
        let held = types::type_in(walk, member.ty, inner);
        member_types.push(held);
        described.push(descriptions::described_member(walk, member.ty, held));
    }
    let ty = walk.code.module.struct_type(&member_types, walk.input.names.text(definition.name));
    walk.code.module.note_members(ty, &member_types);
    descriptions::describe_struct(&mut walk.code.module, ty, definition, &members, &described);
    if is_shared {
        walk.type_cache.structs.insert(key, ty);
    }
    decorate_members(walk, ty, definition, &members, context);
    if let Some(block) = &definition.block {
        decorate_block(&mut walk.code.module, ty, block, context);
    }
    // The references that were only declared are completed now.
    for (member, context) in declared {
        types::type_in(walk, member, Context { forward: false, ..context });
    }
    ty
}

/// The id of a reference, which is declared ahead of its block. The block may hold references to itself.
pub fn declared_reference(walk: &mut Walk, id: StructId) -> Id {
    *walk.type_cache.references.entry(id).or_insert_with(|| walk.code.module.forward_pointer())
}

/// The type of a reference, with its block.
pub fn reference_type(walk: &mut Walk, id: StructId) -> Id {
    let pointer = declared_reference(walk, id);
    if walk.code.module.op(pointer) != Op::TypePointer {
        let context = Context::of_block(&walk.code.module.sure(walk.input.ir.types[id].block));
        let block = structure(walk, id, Context { referent: Some(id), ..context });
        // Making the block may have completed this very pointer, if the block refers to itself.
        if walk.code.module.op(pointer) != Op::TypePointer {
            let operands = [StorageClass::PhysicalStorageBuffer, block];
            walk.code.module.add(Section::Globals, Op::TypePointer, Gives::Id(pointer), &operands);
            walk.code.module.remember_type(Op::TypePointer, &operands, pointer);
            descriptions::complete_pointer(&mut walk.code.module, pointer, block);
        }
    }
    pointer
}

fn decorate_block(module: &mut Module, ty: Id, block: &Qualifiers, context: Context) {
    if matches!(context.storage, Storage::Uniform | Storage::Buffer | Storage::Shared) {
        match block.packing {
            Some(Packing::Shared) => module.decorate(ty, &[Decoration::GLSLShared]),
            Some(Packing::Packed) => module.decorate(ty, &[Decoration::GLSLPacked]),
            _ => {}
        }
    }
    decorations::decorate_slots(module, Target::Id(ty), block, &[(Slot::Bank, Decoration::BankNV)]);
    let is_old_buffer = context.storage == Storage::Buffer && !module.input.uses_storage_buffers();
    module.decorate(ty, &[if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block }]);
}

fn decorate_members<'a>(walk: &mut Walk<'a>, ty: Id, definition: &Struct, members: &[&'a Member], context: Context) {
    let types = &walk.input.ir.types;
    let is_block = definition.block.is_some();
    let rules = context.packing.map(|packing| Rules { packing, order: context.order, flags: context.flags });
    // A member that transform feedback captures has that offset instead.
    let in_memory = members.iter().copied().filter(|member| !member.qualifiers.layout.has(Slot::XfbOffset));
    let mut layouts =
        rules.map_or(Vec::new(), |rules| layout::lay_out(types, in_memory, rules, Offsets::Final)).into_iter();
    for (index, member) in (0..).zip(members) {
        let target = Target::Member(ty, index);
        let qualifiers = Qualifiers { flags: member.qualifiers.flags | context.flags & INHERITED, ..member.qualifiers };
        walk.code.module.name_member(ty, index, walk.input.names.text(member.name));
        let innermost = types.innermost(member.ty);
        let is_matrix = matches!(types[innermost], Type::Matrix(..));
        let order = qualifiers.order.or(context.order);
        let needs_order = is_matrix && (is_block || context.packing.is_some() || context.shows_order);
        if needs_order && let Some(order) = order {
            decorations::decorate_order(&mut walk.code.module, target, order);
        }
        decorations::decorate_common(walk, target, &qualifiers);
        if is_block && context.storage.is_interface() {
            decorations::decorate_interpolation(&mut walk.code.module, target, &qualifiers);
        }
        if is_block && context.storage == Storage::Buffer && !context.flags.contains(Flags::BUFFER_TYPE) {
            decorations::decorate_memory(&mut walk.code.module, target, qualifiers.flags);
        }
        decorations::decorate_slots(
            &mut walk.code.module,
            target,
            &qualifiers,
            &[(Slot::Location, Decoration::Location), (Slot::Component, Decoration::Component)],
        );
        if let Some(offset) = qualifiers.layout.get(Slot::XfbOffset) {
            walk.code.module.annotate(target, &[Decoration::Offset, offset]);
        } else if let Some((rules, placed)) = rules.zip(layouts.next()) {
            let stride = is_matrix.then(|| layout::extent(types, innermost, rules.packing, order).stride);
            decorate_offset(&mut walk.code.module, (ty, index), placed.offset, stride);
        }
        builtin_variables::decorate_builtin(&mut walk.code.module, target, &qualifiers, Mention::Member);
    }
}

fn decorate_offset(module: &mut Module, (ty, index): (Id, u32), offset: u32, matrix_stride: Option<u32>) {
    module.annotate(Target::Member(ty, index), &[Decoration::Offset, offset]);
    if let Some(stride) = matrix_stride {
        module.annotate(Target::Member(ty, index), &[Decoration::MatrixStride, stride]);
    }
    module.note_spacing(ty, index, Spacing { offset, stride: matrix_stride.unwrap_or(0) });
}
