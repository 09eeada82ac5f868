//! Products, whose sizes depend on each other.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, FPEncoding};

use super::patterns::{self, FLOATS, INT, INTS, Pattern, SAME, UINTS};
use crate::check::{Check, Outcome};
use crate::module::{Scalar, Type};

pub fn with_matrices(c: &Check) -> Outcome {
    const MATRIX: Pattern = FLOATS.matrix();
    const VECTOR: Pattern = FLOATS.any_vector();
    let result = c.result_type();
    let left = c.operand_type(0);
    let right = c.operand_type(1);
    let rows = |matrix: &Type| c.element(matrix).count;
    let (signature, sizes_agree): (patterns::Signature, bool) = match c.inst.op {
        Op::Transpose => (signature![MATRIX; MATRIX], result.count == rows(left) && rows(result) == left.count),
        Op::MatrixTimesVector => {
            (signature![VECTOR; MATRIX, VECTOR], result.id == left.element && right.count == left.count)
        }
        Op::VectorTimesMatrix => {
            (signature![VECTOR; VECTOR, MATRIX], result.count == right.count && left.count == rows(right))
        }
        Op::OuterProduct => {
            (signature![MATRIX; VECTOR, VECTOR], result.element == left.id && result.count == right.count)
        }
        _ => (
            signature![MATRIX; MATRIX, MATRIX],
            result.element == left.element && result.count == right.count && left.count == rows(right),
        ),
    };
    patterns::check(c, signature)?;
    let are_alike = c.inst.operands.iter().all(|&id| c.component(c.type_of(id)) == c.component(result));
    require!(c, are_alike, "the operands must have the result's component type");
    require!(c, sizes_agree, "the numbers of rows and columns do not agree");
    Ok(())
}

pub fn dot(c: &Check) -> Outcome {
    match c.result_type().encoding {
        None => Ok(()),
        Some(FPEncoding::BFloat16KHR) => c.needs(Capability::BFloat16DotProductKHR, "a dot product of this type"),
        Some(encoding) => c.fail(format_args!("{encoding:?} has no dot product")),
    }
}

pub fn integer_dot(c: &Check) -> Outcome {
    let op = c.inst.op;
    let result = c.result_type();
    let left = c.operand_type(0);
    let right = c.operand_type(1);
    patterns::check(c, signature![INT; INTS, INTS.shaped_as(patterns::FIRST)])?;
    let accumulates = op >= Op::SDotAccSat;
    if accumulates {
        patterns::operand(c, 2, &SAME)?;
    }
    let is_unsigned = matches!(op, Op::UDot | Op::UDotAccSat);
    require!(c, !is_unsigned || result.scalar == Scalar::Unsigned, "the result must be unsigned");
    let has_format = c.has_operand(2 + usize::from(accumulates));
    if left.is_scalar() {
        require!(c, left.width == 32 && has_format, "a scalar operand has 32 bits, and needs a packed format");
        return c.needs(Capability::DotProductInput4x8BitPacked, "a packed operand");
    }
    require!(c, result.width >= left.width, "the result must be as wide as the components");
    require!(c, !is_unsigned || left.scalar == Scalar::Unsigned, "the first vector must be unsigned");
    let is_signed = matches!(op, Op::SDot | Op::SDotAccSat);
    require!(c, is_signed || right.scalar == Scalar::Unsigned, "the second vector must be unsigned");
    let is_bytes = left.width == 8 && left.count == 4 && c.has(Capability::DotProductInput4x8Bit);
    if is_bytes { Ok(()) } else { c.needs(Capability::DotProductInputAll, "a dot product of these vectors") }
}

/// The instructions that give a carry or a high half beside their result.
pub fn wide_result(c: &Check) -> Outcome {
    let pattern = if c.inst.op == Op::SMulExtended { INTS } else { UINTS };
    let &[low, high] = c.members(c.result_type()) else {
        return c.fail(format_args!("the result must be a structure of two members"));
    };
    require!(c, low == high && pattern.fits(c, c.ty(low)), "both members must be the same type, {pattern}");
    let fit = c.inst.operands.iter().all(|&id| c.type_of(id).id == low);
    require!(c, fit, "the operands must have the type of the result's members");
    Ok(())
}
