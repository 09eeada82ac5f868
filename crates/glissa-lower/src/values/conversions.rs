//! Conversions between component types.

use glissa_language::{Scalar, SpirvVersion};
use glissa_spirv::{Capability, Id, Op};

use crate::code::{Code, elements};
use crate::module::marks::Marks;
use crate::values::operators;

/// The integer type of a width that has the signedness of `like`.
pub fn integer(bits: u32, like: Scalar) -> Scalar {
    Scalar::all()
        .find(|scalar| scalar.is_integer() && scalar.bits() == bits && scalar.is_signed() == like.is_signed())
        .unwrap_or(like)
}

/// Converts the components, and the use as well if the types differ in that.
pub fn convert_cooperative_matrix(code: &mut Code, value: Id, ty: Id, marks: Marks) -> Id {
    let source = code.module.type_of(value);
    // The position of the use among the operands of `OpTypeCooperativeMatrixKHR`. The NV type has none.
    const USE: usize = 4;
    let changes_use = code.module.find_operand(source, USE) != code.module.find_operand(ty, USE);
    if changes_use {
        if code.input.unit.extensions.contains(glissa_language::Extension::EXT_cooperative_matrix_maintenance1) {
            code.module.require(Capability::CooperativeMatrixConversionsEXT, "SPV_EXT_cooperative_matrix_maintenance1");
        } else {
            code.module.require(Capability::CooperativeMatrixConversionsNV, "SPV_NV_cooperative_matrix2");
        }
    }
    match (code.module.scalar_of(source), code.module.scalar_of(ty)) {
        (Some(from), Some(to)) if from != to => convert(code, value, from, to, ty, marks),
        _ if changes_use => code.op(Op::CooperativeMatrixConvertUseEXT, ty, &[value]),
        _ => value,
    }
}

/// `value` with its components turned from one type to another; `ty` is the result's type.
pub fn convert(code: &mut Code, mut value: Id, from: Scalar, to: Scalar, ty: Id, marks: Marks) -> Id {
    if from == to {
        return value;
    }
    if code.module.op(ty) == Op::TypeArray {
        let element = code.module.contained(ty, 0);
        return elements::map(code, value, ty, &mut |code, part| convert(code, part, from, to, element, marks));
    }
    let op = match (from.is_float(), to.is_float()) {
        _ if from == Scalar::Bool => {
            // Both scalars take their ids before either vector does.
            let numbers = [0, 1].map(|number| code.module.number(to, number));
            let [zero, one] = numbers.map(|number| code.module.splat_constant(number, ty));
            let id = code.compute(Op::Select, ty, &[value, one, zero]);
            return code.module.mark(id, marks);
        }
        (true, _) if to == Scalar::Bool => return with_zero(code, Op::FUnordNotEqual, value, from, ty, marks),
        _ if to == Scalar::Bool => {
            // glslang compares with an unsigned zero, even for a signed value.
            return with_zero(code, Op::INotEqual, value, integer(from.bits(), Scalar::U32), ty, marks);
        }
        (true, true) => Op::FConvert,
        (true, false) if to.is_signed() => Op::ConvertFToS,
        (true, false) => Op::ConvertFToU,
        (false, true) if from.is_signed() => Op::ConvertSToF,
        (false, true) => Op::ConvertUToF,
        (false, false) => {
            let resize = if from.is_signed() { Op::SConvert } else { Op::UConvert };
            if from.is_signed() == to.is_signed() {
                if lacks_unsigned_resize(code, resize, value) {
                    return resize_unsigned_constant(code, value, from, to, ty);
                }
                resize
            } else {
                // Change the width first, so that the extension follows the source's signedness. Then change the sign.
                if from.bits() != to.bits() {
                    let component = code.module.scalar_type(integer(to.bits(), from));
                    let resized = code.module.reshaped(ty, component);
                    value = match lacks_unsigned_resize(code, resize, value) {
                        true => resize_unsigned_constant(code, value, from, integer(to.bits(), from), resized),
                        false => code.compute(resize, resized, &[value]),
                    };
                }
                if code.is_specializing() {
                    // Shaders have no bit cast among the operations on specialization constants.
                    return with_zero(code, Op::IAdd, value, integer(to.bits(), Scalar::U32), ty, Marks::default());
                }
                Op::Bitcast
            }
        }
    };
    operators::componentwise_unary(code, op, ty, value, marks)
}

/// `OpUConvert` is an operation on specialization constants only from SPIR-V 1.4 on, or with an extension.
fn lacks_unsigned_resize(code: &Code, resize: Op, value: Id) -> bool {
    resize == Op::UConvert
        && code.input.version < SpirvVersion::V1_4
        && code.is_specializing()
        && !code.module.has_extension("SPV_AMD_gpu_shader_int16")
        && code.module.is_global(value)
}

/// Resizes as if the value were signed, and clears the bits that its sign has filled.
fn resize_unsigned_constant(code: &mut Code, value: Id, from: Scalar, to: Scalar, ty: Id) -> Id {
    let resized = code.compute(Op::SConvert, ty, &[value]);
    if to.bits() < from.bits() {
        return resized;
    }
    let mask = code.module.number(to, (1 << from.bits()) - 1);
    let mask = code.module.splat_constant(mask, ty);
    code.compute(Op::BitwiseAnd, ty, &[resized, mask])
}

fn with_zero(code: &mut Code, op: Op, value: Id, scalar: Scalar, ty: Id, marks: Marks) -> Id {
    let zero = code.module.number(scalar, 0);
    let zero = code.module.splat_constant(zero, ty);
    let id = code.compute(op, ty, &[value, zero]);
    code.module.mark(id, marks)
}
