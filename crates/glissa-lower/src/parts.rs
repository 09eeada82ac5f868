//! Parts of values: elements, members and lengths.

use glissa_ir::{Expr, ExprFlags, ExprId, ExprKind, Flags, Length, Modes, Storage, Type, TypeId};
use glissa_language::{Dim, SamplerKind, Scalar, SpirvVersion};
use glissa_spirv::{Capability, Id, Op};

use crate::Lowerer;
use crate::access::Place;
use crate::emit::Marks;

impl Lowerer<'_> {
    pub fn index(&mut self, expr: &Expr, base: ExprId, index: ExprId) -> Place {
        self.at(expr.at);
        let mut place = self.place(base);

        let (base, types) = (&self.ir[base], &self.ir.types);
        let is_vector = matches!(types[base.ty], Type::Vector(..));
        place.nonuniform |= self.ir[index].flags.contains(ExprFlags::NONUNIFORM);
        match self.ir.constant_integer(index) {
            Some(lane) if is_vector => {
                self.make_unused_type(base.ty);
                self.push_lanes(&mut place, [lane as u32].into_iter());
            }
            Some(number) => {
                let is_wide = number > i32::MAX.into()
                    || types.scalar_of(self.ir[index].ty).is_some_and(|scalar| scalar.bits() == 64);
                let index = self.number(if is_wide { Scalar::I64 } else { Scalar::I32 }, number);
                self.push_index(&mut place, index);
            }
            None => {
                let value = self.index_value(index);
                self.declare_indexing(base, &self.ir[index]);
                if is_vector {
                    self.make_unused_type(base.ty);
                    self.push_component(&mut place, value);
                } else {
                    self.push_index(&mut place, value);
                }
            }
        }
        place
    }

    /// An index counts as signed, so an unsigned one that may have its top bit set is widened.
    fn index_value(&mut self, index: ExprId) -> Id {
        let value = self.value(index);
        let wide = match self.ir.types.scalar_of(self.ir[index].ty) {
            Some(Scalar::U8 | Scalar::U16) => self.scalar_type(Scalar::U32),
            Some(Scalar::U32) if self.has_mode(Modes::PROMOTE_UINT32_INDICES) => {
                self.make_unused_type(TypeId::scalar(Scalar::I64));
                self.scalar_type(Scalar::U64)
            }
            _ => return value,
        };
        self.op(Op::UConvert, wide, &[value])
    }

    /// Declares what it takes to choose a descriptor at run time.
    fn declare_indexing(&mut self, array: &Expr, index: &Expr) {
        use Capability as C;
        let types = &self.ir.types;
        let (nonuniform, dynamic) = match types[types.innermost(array.ty)] {
            Type::Sampler(sampler) => match (sampler.kind, sampler.dim) {
                (SamplerKind::Subpass, _) => {
                    (C::InputAttachmentArrayNonUniformIndexing, Some(C::InputAttachmentArrayDynamicIndexing))
                }
                (SamplerKind::Image, Dim::Buffer) => {
                    (C::StorageTexelBufferArrayNonUniformIndexing, Some(C::StorageTexelBufferArrayDynamicIndexing))
                }
                (_, Dim::Buffer) => {
                    (C::UniformTexelBufferArrayNonUniformIndexing, Some(C::UniformTexelBufferArrayDynamicIndexing))
                }
                (SamplerKind::Image, _) => (C::StorageImageArrayNonUniformIndexing, None),
                (SamplerKind::Sampler | SamplerKind::Attachment, _) => return,
                _ => (C::SampledImageArrayNonUniformIndexing, None),
            },
            Type::Struct(id) => match types[id].block.map(|block| block.storage) {
                Some(Storage::Buffer) => (C::StorageBufferArrayNonUniformIndexing, None),
                Some(Storage::Uniform) => (C::UniformBufferArrayNonUniformIndexing, None),
                _ => return,
            },
            _ => return,
        };
        if let Some(capability) = if index.flags.contains(ExprFlags::NONUNIFORM) { Some(nonuniform) } else { dynamic } {
            self.require_until(SpirvVersion::V1_5, capability, "SPV_EXT_descriptor_indexing");
        }
    }

    /// The place of a structure, or of the block that a reference points at.
    fn structure_place(&mut self, id: ExprId) -> Place {
        let (mut place, expr) = (self.place(id), &self.ir[id]);
        if let Type::Reference(block) = self.ir.types[expr.ty] {
            let (pointer, flags) = (self.load(&mut place, expr), place.flags);
            place = self.pointer_place(pointer);
            (place.flags, place.alignment) = (flags, self.reference_alignment(block));
        }
        if let (Type::Struct(block), Some(_)) = (self.ir.types[expr.ty], &place.heap) {
            self.enter_heap_buffer(&mut place, block);
        }

        place
    }

    pub fn member(&mut self, expr: &Expr, base: ExprId, index: u32) -> Place {
        self.at(expr.at);
        let mut place = self.structure_place(base);
        let (Type::Struct(id) | Type::Reference(id)) = self.ir.types[self.ir[base].ty] else { return place };
        let definition = &self.ir.types[id];
        let qualifiers = &definition.members[index as usize].qualifiers;
        let number = self.int(self.member_number(definition, index) as i32);
        self.push_index(&mut place, number);
        place.flags |= qualifiers.flags & Flags::MEMORY;
        if let Some(block) =
            self.ir.types.struct_id(expr.ty).filter(|_| place.heap.is_some() && self.is_heap_buffer(expr.ty))
        {
            self.heap_buffer_type(block);
        }
        if let Some(name) = qualifiers.builtin {
            self.declare_builtin(name);
        }
        place
    }

    pub fn length(&mut self, expr: &Expr, operand: ExprId) -> Id {
        let types = &self.ir.types;
        let (operand_type, result) = (self.ir[operand].ty, self.sure_or(types.scalar_of(expr.ty), Scalar::I32));
        let unsigned = if result.bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        let length = match (types[operand_type], self.ir[operand].kind) {
            (Type::CoopMatrix(matrix), _) => {
                let ty = self.result_type(&self.ir[operand]);
                let uint = self.scalar_type(Scalar::U32);
                if types.coop_matrices[matrix].usage.is_none() {
                    let length =
                        self.module.global(Op::SpecConstantOp, uint, &[Op::CooperativeMatrixLengthNV.0.into(), ty]);
                    let (int, zero) = (self.result_type(expr), self.int(0));
                    return self.module.global(Op::SpecConstantOp, int, &[Op::IAdd.0.into(), length, zero]);
                }
                self.compute(Op::CooperativeMatrixLengthKHR, uint, &[ty])
            }
            (Type::Array(..), ExprKind::Member(block, index)) if types.is_unsized(operand_type) => {
                let mut place = self.structure_place(block);
                let (pointer, uint) = (self.pointer(&mut place), self.scalar_type(unsigned));
                self.op(Op::ArrayLength, uint, &[pointer, index])
            }
            (Type::LongVector(_, length), _) => {
                self.make_unused_type(operand_type);
                let length = match length {
                    Length::Fixed(count) => self.int(count as i32),
                    _ => self.size(length, None),
                };
                let ty = self.result_type(expr);
                return self.op(Op::Bitcast, ty, &[length]);
            }
            (Type::CoopVector(..), _) => {
                let ty = self.ty(operand_type);
                self.operand_of(ty, 1)
            }
            (Type::Array(_, length), _) => match types.length(length) {
                Length::Fixed(count) => return self.number(result, count.into()),
                Length::Implicit(_) => {
                    return self.unsupported(expr.span, "the length of an array of descriptors");
                }
                length => self.size(length, None),
            },
            _ => return self.unsupported(expr.span, "this length"),
        };
        let from = self.sure_or(self.scalar_of(self.type_of(length)), unsigned);
        let ty = self.result_type(expr);
        self.convert(length, from, result, ty, Marks::default())
    }
}
