//! `abortEXT`, which hands the host a format string and values in one structure.

use glissa_ir::layout::{Extent, Placer};
use glissa_ir::{ExprKind, Packing, layout};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Decoration, Op, Words, joined, string_words};

use crate::Lowerer;
use crate::builtin_calls::Call;
use crate::decorations::Target;

impl Lowerer<'_> {
    pub fn abort(&mut self, call: Call) {
        self.require(Capability::ConstantDataKHR, "SPV_KHR_constant_data");
        self.module.capability(Capability::Int8);
        let (format, arguments) = match call.arguments.split_first().map(|(&first, rest)| (self.ir[first].kind, rest)) {
            Some((ExprKind::String(text), rest)) => (self.names.text(text), rest),
            _ => ("", call.arguments),
        };
        let mut text = Words::new();
        string_words(&mut text, format);
        let size = 4 * text.len() as u32;
        let operands = [self.scalar_type(Scalar::I8), self.uint(size)];
        let (plain, strided) =
            (self.shared_type(Op::TypeArray, &operands), self.module.new_type(Op::TypeArray, &operands));
        self.decorate(plain, &[Decoration::UTFEncodedKHR]);
        self.decorate(strided, &[Decoration::UTFEncodedKHR]);
        self.decorate(strided, &[Decoration::ArrayStride, 1]);
        let mut values = Words::from_slice(&[self.module.global(Op::ConstantDataKHR, plain, &text)]);
        values.extend(arguments.iter().map(|&argument| self.value(argument)));
        let types: Words = values.iter().map(|&value| self.type_of(value)).collect();
        let value_type = self.struct_type(&types, "abortMessageValueType");
        let laid_out = self.struct_type(&joined(&[strided], &types[1..]), "abortMessageLoadType");
        let extents = arguments.iter().map(|&it| layout::extent(&self.ir.types, self.ir[it].ty, Packing::Scalar, None));
        let mut placer = Placer::new(Packing::Scalar, None);
        for (index, extent) in (0..).zip([Extent { size, alignment: 1, stride: 1 }].into_iter().chain(extents)) {
            self.annotate(Target::Member(laid_out, index), &[Decoration::Offset, placer.next(extent).offset]);
        }
        let message = self.op(Op::CompositeConstruct, value_type, &values);
        self.terminate(Op::AbortKHR, &[laid_out, message]);
    }
}
