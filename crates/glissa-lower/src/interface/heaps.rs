//! Descriptor heaps: all resources lie in one untyped variable, and all samplers in another.
//!
//! The size of a descriptor is known only to the driver, so offsets and strides are specialization constants.

use glissa_ir::{
    Flags, Length, MatrixOrder, Member, Packing, Qualifiers, Slot, Storage, StructId, Type, TypeId, Variable,
    VariableId, layout,
};
use glissa_language::{SamplerKind, Scalar};
use glissa_spirv::{BuiltIn, Capability, Decoration, Id, Op, StorageClass, Words, joined};
use rustc_hash::FxHashMap;

use crate::code::heap_paths::Path;
use crate::code::places::Place;
use crate::code::{Code, places};
use crate::debug::descriptions;
use crate::input::Input;
use crate::interface::decorations;
use crate::module::Module;
use crate::module::marks::Target;
use crate::types;
use crate::types::{Context, structs};
use crate::walk::Walk;

#[derive(Default)]
pub struct Heaps {
    /// The resource heap and the sampler heap, in the order in which they were made.
    variables: Vec<(u32, Id)>,
    /// The type through which each declaration sees its heap.
    views: FxHashMap<VariableId, Id>,
    structs: FxHashMap<StructId, Id>,
    /// For each structure that holds descriptors, the offset of its last member.
    last_offsets: FxHashMap<StructId, Id>,
    alignments: FxHashMap<(Id, Id), Id>,
}

impl Heaps {
    /// The heaps that have been made.
    pub fn variables(&self) -> impl Iterator<Item = Id> {
        self.variables.iter().map(|heap| heap.1)
    }
}

pub fn is_in_heap(qualifiers: &Qualifiers) -> bool {
    qualifiers.has(Flags::DESCRIPTOR_HEAP) || qualifiers.storage.is_heap()
}

fn untyped_pointer_type(module: &mut Module, class: u32) -> Id {
    module.shared_type(Op::TypeUntypedPointerKHR, &[class])
}

/// The heap that a declaration lies in.
pub(super) fn heap_variable(module: &mut Module, heaps: &mut Heaps, variable: &Variable) -> Id {
    let is_sampler =
        module.input.ir.types.sampler_of(variable.ty).is_some_and(|sampler| sampler.kind == SamplerKind::Sampler);
    let (builtin, name) = match is_sampler || variable.qualifiers.storage == Storage::SamplerHeap {
        true => (BuiltIn::SamplerHeapEXT, "sampler_heap"),
        false => (BuiltIn::ResourceHeapEXT, "resource_heap"),
    };
    if let Some(&(_, id)) = heaps.variables.iter().find(|heap| heap.0 == builtin) {
        return id;
    }
    module.require(Capability::DescriptorHeapEXT, "SPV_EXT_descriptor_heap");
    module.require(Capability::UntypedPointersKHR, "SPV_KHR_untyped_pointers");
    let ty = untyped_pointer_type(module, StorageClass::UniformConstant);
    let id = module.global(Op::UntypedVariableKHR, ty, &[StorageClass::UniformConstant]);
    module.name(id, name);
    module.decorate(id, &[Decoration::BuiltIn, builtin]);
    heaps.variables.push((builtin, id));
    id
}

pub(super) fn heap_place(walk: &mut Walk, id: VariableId) -> Place {
    let ir = walk.input.ir;
    let variable = &ir[id];
    let heap = walk.variable_id(id);
    // Only a member can say that an image is read-only or write-only, so such an array gets a structure.
    let access = variable.qualifiers.flags & Flags::MEMORY;
    let is_wrapped = !access.is_empty() && ir.types.sampler_of(variable.ty).is_some();
    let view = walk.heaps.views.get(&id).copied().unwrap_or_else(|| {
        let view = heap_type(walk, variable.ty, &variable.qualifiers);
        if !is_wrapped {
            return view;
        }
        let zero = walk.code.module.uint(0);
        let wrapper = walk.code.module.struct_type(&[view], &format!("{}_heap", walk.input.names.text(variable.name)));
        walk.code.module.name_member(wrapper, 0, walk.input.names.text(variable.name));
        walk.code.module.decorate(wrapper, &[Decoration::Block]);
        walk.code.module.add_decoration(Op::MemberDecorateIdEXT, wrapper, &[0, Decoration::OffsetIdEXT, zero]);
        decorations::decorate_memory(&mut walk.code.module, Target::Member(wrapper, 0), access);
        wrapper
    });
    walk.heaps.views.insert(id, view);
    let offset = variable.qualifiers.heap_offset.filter(|&offset| ir.constant_integer(offset) != Some(0));
    let offset = offset.map(|offset| match ir.constant_integer(offset) {
        Some(number) => walk.code.module.uint(number as u32),
        None => walk.value(offset),
    });
    let mut place = places::pointer_place(&walk.code.module, heap);
    place.ty = view;
    place.flags = access;
    place.heap = Some(Box::new(Path { variable: id, view, offset, buffer: None }));
    if is_wrapped {
        let zero = walk.code.module.int(0);
        places::push_index(&walk.code.module, &mut place, zero);
    }
    place
}

fn buffer_class(input: &Input, block: StructId) -> u32 {
    let is_uniform = input.ir.types[block].block.is_some_and(|block| block.storage == Storage::Uniform);
    if is_uniform { StorageClass::Uniform } else { StorageClass::StorageBuffer }
}

/// Whether the type is a block that a heap holds a descriptor of.
pub fn is_heap_buffer(input: &Input, ty: TypeId) -> bool {
    input.ir.types.struct_of(ty).and_then(|definition| definition.block).is_some_and(|block| !block.storage.is_heap())
}

fn holds_descriptors(input: &Input, ty: TypeId) -> bool {
    let types = &input.ir.types;
    is_heap_buffer(input, ty)
        || types.is_opaque(ty)
        || types
            .struct_of(ty)
            .is_some_and(|definition| definition.members.iter().any(|member| holds_descriptors(input, member.ty)))
}

/// A type as it lies in a heap.
fn heap_type(walk: &mut Walk, ty: TypeId, qualifiers: &Qualifiers) -> Id {
    let types = &walk.input.ir.types;
    let context = Context {
        packing: Some(Packing::Scalar),
        order: qualifiers.order,
        forward: true,
        ends_buffer: true,
        ..Context::of(qualifiers)
    };
    match types[ty] {
        _ if !holds_descriptors(walk.input, ty) => types::type_in(walk, ty, context),
        Type::Array(element, length) => {
            let element_type = heap_type(walk, element, qualifiers);
            let stride = match qualifiers.layout.get(Slot::DescriptorStride) {
                Some(stride) => walk.code.module.uint(stride),
                None => heap_size(walk, element, qualifiers),
            };
            let array = if matches!(length, Length::Implicit(_)) {
                walk.code.module.new_type(Op::TypeRuntimeArray, &[element_type])
            } else {
                let size = types::size_constant(walk, length, None);
                walk.code.module.new_type(Op::TypeArray, &[element_type, size])
            };
            descriptions::describe_type(&mut walk.code.module, array);
            walk.code.module.add_decoration(Op::DecorateId, array, &[Decoration::ArrayStrideIdEXT, stride]);
            array
        }
        Type::Struct(block) if is_heap_buffer(walk.input, ty) => {
            walk.code.module.shared_type(Op::TypeBufferEXT, &[buffer_class(walk.input, block)])
        }
        Type::Struct(id) => heap_struct(walk, id),
        _ => types::type_in(walk, ty, context),
    }
}

fn heap_struct(walk: &mut Walk, id: StructId) -> Id {
    if let Some(&known) = walk.heaps.structs.get(&id) {
        return known;
    }
    let types = &walk.input.ir.types;
    let definition = &types[id];
    let members: Words =
        definition.members.iter().map(|member| heap_type(walk, member.ty, &member.qualifiers)).collect();
    let offsets = heap_offsets(walk, &definition.members);
    let ty = walk.code.module.struct_type(&members, walk.input.names.text(definition.name));
    for ((index, member), &offset) in (0..).zip(&definition.members).zip(&offsets) {
        walk.code.module.add_decoration(Op::MemberDecorateIdEXT, ty, &[index, Decoration::OffsetIdEXT, offset]);
        let target = Target::Member(ty, index);
        let order = member.qualifiers.order;
        match types[types.innermost(member.ty)] {
            Type::Matrix(..) => {
                let stride = layout::extent(types, types.innermost(member.ty), Packing::Std430, order).stride;
                decorations::decorate_order(&mut walk.code.module, target, order.unwrap_or(MatrixOrder::ColumnMajor));
                walk.code.module.annotate(target, &[Decoration::MatrixStride, stride]);
            }
            Type::Sampler(_) => decorations::decorate_memory(&mut walk.code.module, target, member.qualifiers.flags),
            Type::Reference(block) => _ = structs::reference_type(walk, block),
            _ => {}
        }
    }
    if definition.members.last().is_some_and(|last| matches!(types[last.ty], Type::Array(_, Length::Implicit(_)))) {
        walk.code.module.decorate(ty, &[Decoration::Block]);
    }
    walk.heaps.structs.insert(id, ty);
    walk.heaps.last_offsets.extend(offsets.last().map(|&last| (id, last)));
    ty
}

/// The offsets of the members, as constants. One without a stated offset follows the member before it.
fn heap_offsets(walk: &mut Walk, members: &[Member]) -> Words {
    let mut offsets = Words::new();
    for (index, member) in members.iter().enumerate() {
        let explicit = member.qualifiers.stated_offset();
        offsets.push(match (explicit, offsets.last()) {
            (None, Some(&previous)) => {
                let before = &members[index - 1];
                let size = heap_size(walk, before.ty, &before.qualifiers);
                let end = offset_arithmetic(&mut walk.code.module, Op::IAdd, previous, size);
                aligned(walk, end, member.ty, &member.qualifiers)
            }
            _ => walk.code.module.uint(explicit.unwrap_or(0)),
        });
    }
    offsets
}

fn offset_arithmetic(module: &mut Module, op: Op, left: Id, right: Id) -> Id {
    let ty = module.scalar_type(if op == Op::UGreaterThan { Scalar::Bool } else { Scalar::U32 });
    module.global(Op::SpecConstantOp, ty, &[op.0.into(), left, right])
}

/// `offset`, rounded up to the alignment of a type.
fn aligned(walk: &mut Walk, offset: Id, ty: TypeId, qualifiers: &Qualifiers) -> Id {
    let alignment = heap_alignment(walk, ty, qualifiers);
    // offset + (alignment - offset % alignment) % alignment
    let excess = offset_arithmetic(&mut walk.code.module, Op::UMod, offset, alignment);
    let missing = offset_arithmetic(&mut walk.code.module, Op::ISub, alignment, excess);
    let padding = offset_arithmetic(&mut walk.code.module, Op::UMod, missing, alignment);
    offset_arithmetic(&mut walk.code.module, Op::IAdd, offset, padding)
}

fn heap_size(walk: &mut Walk, ty: TypeId, qualifiers: &Qualifiers) -> Id {
    let types = &walk.input.ir.types;
    match types[ty] {
        _ if !holds_descriptors(walk.input, ty) => {
            walk.code.module.uint(layout::extent(types, ty, Packing::Scalar, qualifiers.order).size)
        }
        Type::Array(element, length) => {
            let stride = heap_size(walk, element, qualifiers);
            let count = types::size_constant(walk, length, None);
            offset_arithmetic(&mut walk.code.module, Op::IMul, stride, count)
        }
        Type::Struct(id)
            // A structure ends after its last member, rounded up to its alignment.
            if let (Some(&offset), Some(last)) = (walk.heaps.last_offsets.get(&id), types[id].members.last()) =>
        {
            let size = heap_size(walk, last.ty, &last.qualifiers);
            let end = offset_arithmetic(&mut walk.code.module, Op::IAdd, offset, size);
            aligned(walk, end, ty, qualifiers)
        }
        _ if let Some(size) = qualifiers.layout.get(Slot::DescriptorSize) => walk.code.module.uint(size),
        _ => {
            let descriptor = heap_type(walk, ty, qualifiers);
            let uint = walk.code.module.scalar_type(Scalar::U32);
            walk.code.module.intern(Op::ConstantSizeOfEXT, uint, &[descriptor])
        }
    }
}

/// A descriptor is aligned to its size, and a structure to its most demanding member.
fn heap_alignment(walk: &mut Walk, ty: TypeId, qualifiers: &Qualifiers) -> Id {
    let types = &walk.input.ir.types;
    let ty = types.innermost(ty);
    match types[ty] {
        _ if !holds_descriptors(walk.input, ty) => {
            walk.code.module.uint(layout::extent(types, ty, Packing::Scalar, qualifiers.order).alignment)
        }
        Type::Struct(id) if !is_heap_buffer(walk.input, ty) => {
            let largest =
                types[id].members.iter().fold(None, |largest, member| {
                    let alignment = heap_alignment(walk, member.ty, &member.qualifiers);
                    Some(largest.map_or(alignment, |largest| {
                        larger_of(&mut walk.code.module, &mut walk.heaps, largest, alignment)
                    }))
                });
            walk.code.module.sure(largest)
        }
        _ => heap_size(walk, ty, qualifiers),
    }
}

/// The maximum of two alignments, as a specialization constant.
fn larger_of(module: &mut Module, heaps: &mut Heaps, left: Id, right: Id) -> Id {
    if left == right {
        return right;
    }
    if let Some(&known) = heaps.alignments.get(&(left, right)) {
        return known;
    }
    let is_left = offset_arithmetic(module, Op::UGreaterThan, left, right);
    let ty = module.type_of(left);
    let larger = module.global(Op::SpecConstantOp, ty, &[Op::Select.0.into(), is_left, left, right]);
    heaps.alignments.insert((left, right), larger);
    larger
}

pub fn heap_buffer_type(walk: &mut Walk, block: StructId) -> Id {
    structs::structure(walk, block, Context::of_block(&walk.code.module.sure(walk.input.ir.types[block].block)))
}

/// Goes from a buffer's descriptor to its contents.
pub fn enter_heap_buffer(walk: &mut Walk, place: &mut Place, block: StructId) {
    let depth = place.depth();
    if let Some(path) = &mut place.heap
        && walk.code.module.op(place.ty) == Op::TypeBufferEXT
    {
        place.ty = heap_buffer_type(walk, block);
        path.buffer = Some((depth, buffer_class(walk.input, block), place.ty));
        place.flags |= walk.input.ir.types[block].block.map_or(Flags::empty(), |block| block.flags & Flags::MEMORY);
    }
}

/// The pointer to a texel of an image in a heap.
pub fn heap_texel_pointer(code: &mut Code, image_type: Id, operands: &[Id]) -> Id {
    let ty = untyped_pointer_type(&mut code.module, StorageClass::Image);
    code.op(Op::UntypedImageTexelPointerEXT, ty, &joined(&[image_type], operands))
}
