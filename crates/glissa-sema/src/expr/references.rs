//! Arithmetic on buffer references (GL_EXT_buffer_reference2), rewritten as arithmetic on addresses.

use glissa_ir::{BinaryOp, ExprId, Packing, Slot, Type, TypeId, Value, layout};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;

use crate::checker::Checker;
use crate::fold;

const DEFAULT_ALIGNMENT: u32 = 16;

impl Checker<'_> {
    pub(super) fn index_reference(&mut self, base: ExprId, index: ExprId, at: Span, span: Span) -> ExprId {
        self.reference_arithmetic(BinaryOp::Add, base, index, at).unwrap_or_else(|| {
            error!(self, BadIndex, at, "a reference to a block that ends in a run-time array cannot be indexed");
            self.invalid(span)
        })
    }

    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Span,
    ) -> Option<ExprId> {
        let (a, b) = (self.type_of(left), self.type_of(right));
        let is_integer = |shape| matches!(shape, Type::Scalar(scalar) if Scalar::is_integer(scalar));
        let result = match (op, self.shape(a), self.shape(b)) {
            (BinaryOp::Subtract, Type::Reference(_), Type::Reference(_)) => {
                let stride = self.stride(a, Scalar::I64, at)?;
                let [left, right] = [left, right].map(|reference| self.address(reference));
                let [left, right] = [left, right].map(|address| self.convert(address, Scalar::I64));
                let distance = self.binary(op, left, right, at)?;
                self.binary(BinaryOp::Divide, distance, stride, at)?
            }
            (BinaryOp::Add | BinaryOp::Subtract, Type::Reference(_), other) if is_integer(other) => {
                let (address, offset) = (self.address(left), self.offset(a, right, at)?);
                let moved = self.binary(op, address, offset, at)?;
                self.construct(a, &[moved], self.span_of(moved))
            }
            (BinaryOp::Add, other, Type::Reference(_)) if is_integer(other) => {
                let (address, offset) = (self.address(right), self.offset(b, left, at)?);
                let moved = self.binary(op, offset, address, at)?;
                self.construct(b, &[moved], self.span_of(moved))
            }
            _ => return None,
        };
        self.require_extension(&[Extension::EXT_buffer_reference2], "arithmetic on a buffer reference", at);
        Some(result)
    }

    fn address(&mut self, reference: ExprId) -> ExprId {
        self.construct(TypeId::scalar(Scalar::U64), &[reference], self.span_of(reference))
    }

    fn offset(&mut self, reference: TypeId, count: ExprId, at: Span) -> Option<ExprId> {
        let stride = self.stride(reference, Scalar::U64, at)?;
        let signed = self.convert(count, Scalar::I64);
        let count = self.convert(signed, Scalar::U64);
        self.binary(BinaryOp::Multiply, count, stride, at)
    }

    /// The size of the block, rounded up to its alignment. One that ends in a run-time array has none.
    fn stride(&mut self, reference: TypeId, scalar: Scalar, at: Span) -> Option<ExprId> {
        let Type::Reference(id) = self.shape(reference) else { return None };
        let block = &self.ir.types[id];
        let (qualifiers, last) = (block.block?, block.members.last().filter(|last| !self.contains_unsized(last.ty))?);
        let extent = layout::member_extent(
            &self.ir.types,
            last,
            qualifiers.packing.unwrap_or(Packing::Std430),
            qualifiers.order,
        );
        let size = self.sure_or(last.qualifiers.layout.get(Slot::Offset), 0, at).saturating_add(extent.size);
        let stride =
            layout::round_up(size, qualifiers.layout.get(Slot::BufferReferenceAlign).unwrap_or(DEFAULT_ALIGNMENT));
        Some(self.constant(TypeId::scalar(scalar), &[fold::convert(Value::Uint(stride.into()), scalar)], at))
    }
}
