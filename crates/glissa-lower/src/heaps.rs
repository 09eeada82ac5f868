//! Descriptor heaps: all resources lie in one untyped variable, and all samplers in another.
//!
//! The size of a descriptor is known only to the driver, so offsets and strides are specialization constants.

use glissa_ir::{
    Flags, Length, MatrixOrder, Member, Packing, Qualifiers, Slot, Storage, StructId, Type, TypeId, Variable,
    VariableId, layout,
};
use glissa_language::{SamplerKind, Scalar};
use glissa_spirv::{BlockId, BuiltIn, Capability, Decoration, Gives, Id, Op, Section, StorageClass, Words, joined};
use rustc_hash::FxHashMap;

use crate::Lowerer;
use crate::access::Place;
use crate::decorations::Target;
use crate::types::Context;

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

/// Where the declarations with a `heap_offset` start.
#[derive(Default)]
pub struct HeapStarts {
    /// The type through which a heap is stepped.
    bytes: Option<Id>,
    by_block: FxHashMap<(VariableId, BlockId), Id>,
}

/// The part of a place that lies in a heap.
#[derive(Clone)]
pub struct Path {
    variable: VariableId,
    view: Id,
    /// The declaration's `heap_offset`.
    offset: Option<Id>,
    /// Where a buffer's descriptor is followed: the number of indices before that, the buffer's class and type.
    buffer: Option<(usize, u32, Id)>,
}

pub fn is_in_heap(qualifiers: &Qualifiers) -> bool {
    qualifiers.has(Flags::DESCRIPTOR_HEAP) || qualifiers.storage.is_heap()
}

impl Lowerer<'_> {
    fn untyped_pointer_type(&mut self, class: u32) -> Id {
        self.shared_type(Op::TypeUntypedPointerKHR, &[class])
    }

    /// The heap that a declaration lies in.
    pub fn heap_variable(&mut self, variable: &Variable) -> Id {
        let is_sampler =
            self.ir.types.sampler_of(variable.ty).is_some_and(|sampler| sampler.kind == SamplerKind::Sampler);
        let (builtin, name) = match is_sampler || variable.qualifiers.storage == Storage::SamplerHeap {
            true => (BuiltIn::SamplerHeapEXT, "sampler_heap"),
            false => (BuiltIn::ResourceHeapEXT, "resource_heap"),
        };
        if let Some(&(_, id)) = self.heaps.variables.iter().find(|heap| heap.0 == builtin) {
            return id;
        }
        self.require(Capability::DescriptorHeapEXT, "SPV_EXT_descriptor_heap");
        self.require(Capability::UntypedPointersKHR, "SPV_KHR_untyped_pointers");
        let ty = self.untyped_pointer_type(StorageClass::UniformConstant);
        let id = self.module.global(Op::UntypedVariableKHR, ty, &[StorageClass::UniformConstant]);
        self.name(id, name);
        self.decorate(id, &[Decoration::BuiltIn, builtin]);
        self.heaps.variables.push((builtin, id));
        id
    }

    pub fn heap_place(&mut self, id: VariableId) -> Place {
        let variable = &self.ir[id];
        let heap = self.variable_id(id);
        // Only a member can say that an image is read-only or write-only, so such an array gets a structure.
        let access = variable.qualifiers.flags & Flags::MEMORY;
        let is_wrapped = !access.is_empty() && self.ir.types.sampler_of(variable.ty).is_some();
        let view = self.heaps.views.get(&id).copied().unwrap_or_else(|| {
            let view = self.heap_type(variable.ty, &variable.qualifiers);
            if !is_wrapped {
                return view;
            }
            let zero = self.uint(0);
            let wrapper = self.struct_type(&[view], &format!("{}_heap", self.names.text(variable.name)));
            self.module.add_text(
                Section::Names,
                Op::MemberName,
                Gives::Nothing,
                &[wrapper, 0],
                self.names.text(variable.name),
            );
            self.decorate(wrapper, &[Decoration::Block]);
            self.module.add_decoration(Op::MemberDecorateIdEXT, wrapper, &[0, Decoration::OffsetIdEXT, zero]);
            self.decorate_memory(Target::Member(wrapper, 0), access);
            wrapper
        });
        self.heaps.views.insert(id, view);
        let offset = variable.qualifiers.heap_offset.map(|offset| match self.ir.constant_integer(offset) {
            Some(number) => self.uint(number as u32),
            None => self.value(offset),
        });
        let mut place = self.pointer_place(heap);
        (place.ty, place.flags) = (view, access);
        place.heap = Some(Box::new(Path { variable: id, view, offset, buffer: None }));
        if is_wrapped {
            let zero = self.int(0);
            self.push_index(&mut place, zero);
        }
        place
    }

    fn buffer_class(&self, block: StructId) -> u32 {
        let is_uniform = self.ir.types[block].block.is_some_and(|block| block.storage == Storage::Uniform);
        if is_uniform { StorageClass::Uniform } else { StorageClass::StorageBuffer }
    }

    /// Whether the type is a block that a heap holds a descriptor of.
    pub fn is_heap_buffer(&self, ty: TypeId) -> bool {
        self.ir
            .types
            .struct_of(ty)
            .and_then(|definition| definition.block)
            .is_some_and(|block| !block.storage.is_heap())
    }

    fn holds_descriptors(&self, ty: TypeId) -> bool {
        let types = &self.ir.types;
        self.is_heap_buffer(ty)
            || types.is_opaque(ty)
            || types
                .struct_of(ty)
                .is_some_and(|definition| definition.members.iter().any(|member| self.holds_descriptors(member.ty)))
    }

    /// A type as it lies in a heap.
    fn heap_type(&mut self, ty: TypeId, qualifiers: &Qualifiers) -> Id {
        let types = &self.ir.types;
        let context = Context {
            packing: Some(Packing::Scalar),
            order: qualifiers.order,
            forward: true,
            ends_buffer: true,
            ..Context::of(qualifiers)
        };
        match types[ty] {
            _ if !self.holds_descriptors(ty) => self.type_in(ty, context),
            Type::Array(element, length) => {
                let element_type = self.heap_type(element, qualifiers);
                let stride = match qualifiers.layout.get(Slot::DescriptorStride) {
                    Some(stride) => self.uint(stride),
                    None => self.heap_size(element, qualifiers),
                };
                let array = if matches!(length, Length::Implicit(_)) {
                    self.module.new_type(Op::TypeRuntimeArray, &[element_type])
                } else {
                    let size = self.size(length, None);
                    self.module.new_type(Op::TypeArray, &[element_type, size])
                };
                self.debug_type(array);
                self.module.add_decoration(Op::DecorateId, array, &[Decoration::ArrayStrideIdEXT, stride]);
                array
            }
            Type::Struct(block) if self.is_heap_buffer(ty) => {
                self.shared_type(Op::TypeBufferEXT, &[self.buffer_class(block)])
            }
            Type::Struct(id) => self.heap_struct(id),
            _ => self.type_in(ty, context),
        }
    }

    fn heap_struct(&mut self, id: StructId) -> Id {
        if let Some(&known) = self.heaps.structs.get(&id) {
            return known;
        }
        let types = &self.ir.types;
        let definition = &types[id];
        let members: Words =
            definition.members.iter().map(|member| self.heap_type(member.ty, &member.qualifiers)).collect();
        let offsets = self.heap_offsets(&definition.members);
        let ty = self.struct_type(&members, self.names.text(definition.name));
        for ((index, member), &offset) in (0..).zip(&definition.members).zip(&offsets) {
            self.module.add_decoration(Op::MemberDecorateIdEXT, ty, &[index, Decoration::OffsetIdEXT, offset]);
            let (target, order) = (Target::Member(ty, index), member.qualifiers.order);
            match types[types.innermost(member.ty)] {
                Type::Matrix(..) => {
                    let stride = layout::extent(types, types.innermost(member.ty), Packing::Std430, order).stride;
                    self.decorate_order(target, order.unwrap_or(MatrixOrder::ColumnMajor));
                    self.annotate(target, &[Decoration::MatrixStride, stride]);
                }
                Type::Sampler(_) => self.decorate_memory(target, member.qualifiers.flags),
                Type::Reference(block) => drop(self.reference_type(block, false)),
                _ => {}
            }
        }
        if definition.members.last().is_some_and(|last| matches!(types[last.ty], Type::Array(_, Length::Implicit(_)))) {
            self.decorate(ty, &[Decoration::Block]);
        }
        self.heaps.structs.insert(id, ty);
        self.heaps.last_offsets.extend(offsets.last().map(|&last| (id, last)));
        ty
    }

    fn heap_offsets(&mut self, members: &[Member]) -> Words {
        let mut offsets = Words::new();
        for (index, member) in members.iter().enumerate() {
            let explicit = member.qualifiers.stated_offset();
            offsets.push(match (explicit, offsets.last()) {
                (None, Some(&previous)) => {
                    let before = &members[index - 1];
                    let size = self.heap_size(before.ty, &before.qualifiers);
                    let end = self.offset_arithmetic(Op::IAdd, previous, size);
                    self.aligned(end, member.ty, &member.qualifiers)
                }
                _ => self.uint(explicit.unwrap_or(0)),
            });
        }
        offsets
    }

    fn offset_arithmetic(&mut self, op: Op, left: Id, right: Id) -> Id {
        let ty = self.scalar_type(if op == Op::UGreaterThan { Scalar::Bool } else { Scalar::U32 });
        self.module.global(Op::SpecConstantOp, ty, &[op.0.into(), left, right])
    }

    /// `offset`, rounded up to the alignment of a type.
    fn aligned(&mut self, offset: Id, ty: TypeId, qualifiers: &Qualifiers) -> Id {
        let alignment = self.heap_alignment(ty, qualifiers);
        let excess = self.offset_arithmetic(Op::UMod, offset, alignment);
        let missing = self.offset_arithmetic(Op::ISub, alignment, excess);
        let padding = self.offset_arithmetic(Op::UMod, missing, alignment);
        self.offset_arithmetic(Op::IAdd, offset, padding)
    }

    fn heap_size(&mut self, ty: TypeId, qualifiers: &Qualifiers) -> Id {
        let types = &self.ir.types;
        match types[ty] {
            _ if !self.holds_descriptors(ty) => {
                self.uint(layout::extent(types, ty, Packing::Scalar, qualifiers.order).size)
            }
            Type::Array(element, length) => {
                let (stride, count) = (self.heap_size(element, qualifiers), self.size(length, None));
                self.offset_arithmetic(Op::IMul, stride, count)
            }
            Type::Struct(id)
                if let (Some(&offset), Some(last)) = (self.heaps.last_offsets.get(&id), types[id].members.last()) =>
            {
                let size = self.heap_size(last.ty, &last.qualifiers);
                let end = self.offset_arithmetic(Op::IAdd, offset, size);
                self.aligned(end, ty, qualifiers)
            }
            _ if let Some(size) = qualifiers.layout.get(Slot::DescriptorSize) => self.uint(size),
            _ => {
                let (descriptor, uint) = (self.heap_type(ty, qualifiers), self.scalar_type(Scalar::U32));
                self.module.intern(Op::ConstantSizeOfEXT, uint, &[descriptor])
            }
        }
    }

    /// A descriptor is aligned to its size, and a structure to its most demanding member.
    fn heap_alignment(&mut self, ty: TypeId, qualifiers: &Qualifiers) -> Id {
        let types = &self.ir.types;
        let ty = types.innermost(ty);
        match types[ty] {
            _ if !self.holds_descriptors(ty) => {
                self.uint(layout::extent(types, ty, Packing::Scalar, qualifiers.order).alignment)
            }
            Type::Struct(id) if !self.is_heap_buffer(ty) => {
                let largest = types[id].members.iter().fold(None, |largest, member| {
                    let alignment = self.heap_alignment(member.ty, &member.qualifiers);
                    Some(largest.map_or(alignment, |largest| self.larger(largest, alignment)))
                });
                self.sure(largest)
            }
            _ => self.heap_size(ty, qualifiers),
        }
    }

    fn larger(&mut self, left: Id, right: Id) -> Id {
        if left == right {
            return right;
        }
        if let Some(&known) = self.heaps.alignments.get(&(left, right)) {
            return known;
        }
        let is_left = self.offset_arithmetic(Op::UGreaterThan, left, right);
        let larger =
            self.module.global(Op::SpecConstantOp, self.type_of(left), &[Op::Select.0.into(), is_left, left, right]);
        self.heaps.alignments.insert((left, right), larger);
        larger
    }

    pub fn heap_buffer_type(&mut self, block: StructId) -> Id {
        self.structure(block, Context::of_block(&self.sure(self.ir.types[block].block)))
    }

    /// Goes from a buffer's descriptor to its contents.
    pub fn enter_heap_buffer(&mut self, place: &mut Place, block: StructId) {
        let depth = place.depth();
        if let Some(path) = place.heap.as_mut().filter(|_| self.module.op(place.ty) == Op::TypeBufferEXT) {
            place.ty = self.heap_buffer_type(block);
            path.buffer = Some((depth, self.buffer_class(block), place.ty));
            place.flags |= self.ir.types[block].block.map_or(Flags::empty(), |block| block.flags & Flags::MEMORY);
        }
    }

    /// Follows a path as far as the heap goes. Gives the pointer, and the number of indices that it took.
    pub fn follow_heap(&mut self, path: &Path, heap: Id, indices: &[Id], flags: Flags) -> (Id, usize) {
        let ty = self.type_of(heap);
        let start = match (path.offset, self.heap_starts.by_block.get(&(path.variable, self.block()))) {
            (None, _) => heap,
            (_, Some(&start)) => start,
            (Some(offset), None) => {
                let start = self.module.new_id();
                let bytes = self.heap_starts.bytes.unwrap_or_else(|| self.byte_array_type());
                self.heap_starts.bytes = Some(bytes);
                self.append(Op::UntypedAccessChainKHR, Gives::Value { ty, id: start }, &[bytes, heap, offset]);
                self.heap_starts.by_block.insert((path.variable, self.block()), start);
                start
            }
        };
        let depth = path.buffer.map_or(indices.len(), |buffer| buffer.0);
        let descriptor = self.op(Op::UntypedAccessChainKHR, ty, &joined(&[path.view, start], &indices[..depth]));
        let Some((_, class, block)) = path.buffer else { return (descriptor, depth) };
        let ty = self.pointer_type(class, block);
        let buffer = self.op(Op::BufferPointerEXT, ty, &[descriptor]);
        self.decorate_memory(Target::Id(buffer), flags & (Flags::READONLY | Flags::WRITEONLY));
        (buffer, depth)
    }

    fn byte_array_type(&mut self) -> Id {
        let byte = self.scalar_type(Scalar::U8);
        let bytes = self.module.new_type(Op::TypeRuntimeArray, &[byte]);
        self.decorate(bytes, &[Decoration::ArrayStride, 1]);
        self.module.capability(Capability::Int8);
        bytes
    }

    /// The pointer to a texel of an image in a heap.
    pub fn heap_texel_pointer(&mut self, image_type: Id, operands: &[Id]) -> Id {
        let ty = self.untyped_pointer_type(StorageClass::Image);
        self.op(Op::UntypedImageTexelPointerEXT, ty, &joined(&[image_type], operands))
    }
}
