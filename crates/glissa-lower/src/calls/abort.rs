//! `abortEXT`, which hands the host a format string and values in one structure.

use glissa_ir::layout::Extent;
use glissa_ir::{ExprKind, Packing, layout};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Decoration, Op, Words, joined, string_words};

use crate::calls::Call;
use crate::module::marks::Target;
use crate::walk::Walk;

pub(super) fn call(walk: &mut Walk, call: Call) {
    let ir = walk.input.ir;
    walk.code.module.require(Capability::ConstantDataKHR, "SPV_KHR_constant_data");
    walk.code.module.capability(Capability::Int8);
    let (format, arguments) = match call.arguments.split_first().map(|(&first, rest)| (ir[first].kind, rest)) {
        Some((ExprKind::String(text), rest)) => (walk.input.names.text(text), rest),
        _ => ("", call.arguments),
    };
    let mut text = Words::new();
    string_words(&mut text, format);
    let size = 4 * text.len() as u32;
    // The text needs two array types: a plain one for the constant, and one with a stride for the host's layout.
    let operands = [walk.code.module.scalar_type(Scalar::I8), walk.code.module.uint(size)];
    let plain = walk.code.module.shared_type(Op::TypeArray, &operands);
    let strided = walk.code.module.new_type(Op::TypeArray, &operands);
    walk.code.module.decorate(plain, &[Decoration::UTFEncodedKHR]);
    walk.code.module.decorate(strided, &[Decoration::UTFEncodedKHR]);
    walk.code.module.decorate(strided, &[Decoration::ArrayStride, 1]);
    let mut values = Words::from_slice(&[walk.code.module.global(Op::ConstantDataKHR, plain, &text)]);
    values.extend(arguments.iter().map(|&argument| walk.value(argument)));
    // The message likewise has a type for its value, and one with offsets under the scalar layout.
    let types: Words = values.iter().map(|&value| walk.code.module.type_of(value)).collect();
    let value_type = walk.code.module.struct_type(&types, "abortMessageValueType");
    let laid_out = walk.code.module.struct_type(&joined(&[strided], &types[1..]), "abortMessageLoadType");
    let extents = arguments.iter().map(|&it| layout::extent(&ir.types, ir[it].ty, Packing::Scalar, None));
    let text_extent = Extent { size, alignment: 1, stride: 1 };
    for (index, member) in (0..).zip(layout::in_sequence(std::iter::once(text_extent).chain(extents))) {
        walk.code.module.annotate(Target::Member(laid_out, index), &[Decoration::Offset, member.offset]);
    }
    let message = walk.code.op(Op::CompositeConstruct, value_type, &values);
    walk.code.terminate(Op::AbortKHR, &[laid_out, message]);
}
