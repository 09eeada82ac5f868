//! Constant folding. Nothing is computed whose result is undefined, or is left to the device.
//!
//! A number is its bits, in the low end of a `u64`.

use glissa_spirv::Op;
use glissa_spirv::enumerants::Glsl;
use glissa_ssa::{Module, Opcode, Scalar, TypeId, Value, Values};

use super::float_bits::{decode, encode};

/// No instruction that is folded has more operands, and no vector more components.
pub const MOST_OPERANDS: usize = 3;
const MOST_COMPONENTS: usize = 4;

/// The constant of type `ty` that an instruction gives for constant operands.
pub fn fold(module: &mut Module, op: Opcode, ty: TypeId, operands: &[Value]) -> Option<Value> {
    let first_type = module.declared(*operands.first()?).ty;
    let from = module[first_type].scalar?;
    let to = module[ty].scalar?;
    let components = module.components(first_type);
    if op == Op::Any || op == Op::All {
        let true_count = (0..components).map(|index| module.component_bits(operands[0], index)).sum::<Option<u64>>()?;
        let needed = if op == Op::All { components as u64 } else { 1 };
        return Some(module.constant(ty, (true_count >= needed).into()));
    }
    // The rest work on each component by itself.
    if operands.len() > MOST_OPERANDS || module.components(ty) != components {
        return None;
    }
    let mut results = [0; MOST_COMPONENTS];
    for (index, result) in results[..components].iter_mut().enumerate() {
        let mut arguments = [0; MOST_OPERANDS];
        for (argument, &operand) in arguments.iter_mut().zip(operands) {
            *argument = module.component_bits(operand, index)?;
        }
        *result = evaluate(module, op, from, to, &arguments[..operands.len()])?;
    }
    let component_type = module.component_type(ty);
    let members: Values = results[..components].iter().map(|&bits| module.constant(component_type, bits)).collect();
    Some(if let [scalar] = members[..] { scalar } else { module.composite(ty, &members) })
}

/// The same for an `OpSpecConstantOp`, whose operands are constants once they have been frozen.
pub fn fold_specialized(
    module: &mut Module,
    ty: TypeId,
    op: Op,
    operands: &[Value],
    literals: &[u32],
) -> Option<Value> {
    match (op, operands) {
        _ if !operands.iter().all(|&operand| module.is_constant(operand)) => None,
        (Op::CompositeExtract, &[whole]) => {
            literals.iter().try_fold(whole, |composite, &index| module.member(composite, index))
        }
        _ if literals.is_empty() => fold(module, op.into(), ty, operands),
        _ => None,
    }
}

/// One component of an instruction's result. `from` is the type of its first operand, and `to` that of the result.
pub fn evaluate(module: &Module, op: Opcode, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    let bits = match (op, operands) {
        // Translators have no literal for an infinity or a NaN.
        (Opcode::Core(Op::Bitcast), &[bits]) if to.is_float() && decode(bits, to).is_none() => return None,
        // These only move bits, so no mode of floats matters.
        (Opcode::Core(Op::Bitcast | Op::CopyObject), &[bits]) if from.width == to.width => bits,
        (Opcode::Core(Op::Select), &[condition, yes, _]) if condition != 0 => yes,
        (Opcode::Core(Op::Select), &[_, _, no]) => no,
        _ if module.features.has_float_modes && (from.is_float() || to.is_float()) => return None,
        _ if from.is_float() => {
            // An operand that the instruction lacks is zero.
            let number = |place: usize| operands.get(place).map_or(Some(0.0), |&bits| decode(bits, from));
            let numbers = [number(0)?, number(1)?, number(2)?];
            match op {
                Opcode::Core(op) => float(op, to, numbers)?,
                _ => encode(glsl_float(op.glsl()?, numbers)?, to)?,
            }
        }
        (Opcode::Core(Op::ConvertSToF), &[bits]) => from_integer(from.sign_extend(bits).into(), to)?,
        (Opcode::Core(Op::ConvertUToF), &[bits]) => from_integer(bits.into(), to)?,
        _ => {
            let numbers = std::array::from_fn(|place| operands.get(place).copied().unwrap_or(0));
            match op {
                Opcode::Core(op) => integer(op, from, numbers)?,
                _ => glsl_integer(op.glsl()?, from, numbers)?,
            }
        }
    };
    Some(bits & to.mask())
}

/// `a`, `b` and `c` are the operands as unsigned numbers, and `x`, `y` and `z` are the same as signed ones.
fn glsl_integer(instruction: Glsl, ty: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(|bits| ty.sign_extend(bits));
    Some(match instruction {
        Glsl::SAbs => x.unsigned_abs(),
        Glsl::SSign => x.signum() as u64,
        Glsl::UMin => a.min(b),
        Glsl::UMax => a.max(b),
        Glsl::SMin => x.min(y) as u64,
        Glsl::SMax => x.max(y) as u64,
        Glsl::UClamp if b <= c => a.clamp(b, c),
        Glsl::SClamp if y <= z => x.clamp(y, z) as u64,
        Glsl::FindILsb if a != 0 => a.trailing_zeros().into(),
        Glsl::FindUMsb if a != 0 => a.ilog2().into(),
        _ => return None,
    })
}

/// Booleans are integers of one bit here. The operands are named as in `glsl_integer`.
fn integer(op: Op, ty: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    // Wide enough that nothing overflows.
    let [x, y] = [a, b].map(|bits| i128::from(ty.sign_extend(bits)));
    let most_negative = (ty.mask() >> 1) + 1;
    // Otherwise the result is undefined.
    let divides = y != 0 && !(y == -1 && a == most_negative);
    let shifts = b < ty.width.into();
    Some(match op {
        Op::UConvert => a,
        Op::SConvert => x as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv if divides => (x / y) as u64,
        // Vulkan leaves remainders of negative numbers undefined.
        Op::SRem | Op::SMod if x >= 0 && y > 0 => (x % y) as u64,
        Op::ShiftRightLogical if shifts => a >> b,
        Op::ShiftRightArithmetic if shifts => (x >> b) as u64,
        Op::ShiftLeftLogical if shifts => a << b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::Not | Op::LogicalNot => !a,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - ty.width),
        Op::BitFieldUExtract if b < 64 && c < 64 && b + c <= ty.width.into() => a >> b & ((1 << c) - 1),
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        Op::ULessThan => (a < b).into(),
        Op::SLessThan => (x < y).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::SLessThanEqual => (x <= y).into(),
        _ => return None,
    })
}

/// The result is still to be rounded to its type. A double has more than twice a single's digits, so rounding twice
/// gives the same as rounding once.
fn glsl_float(instruction: Glsl, [a, b, c]: [f64; 3]) -> Option<f64> {
    // Of two zeros, either may be taken for the smaller.
    let are_ordered = |x: f64, y: f64| x != y || x.to_bits() == y.to_bits();
    Some(match instruction {
        Glsl::FAbs => a.abs(),
        Glsl::Floor => a.floor(),
        Glsl::Ceil => a.ceil(),
        Glsl::Trunc => a.trunc(),
        Glsl::RoundEven => a.round_ties_even(),
        Glsl::Sqrt => a.sqrt(),
        Glsl::FMin | Glsl::NMin if are_ordered(a, b) => a.min(b),
        Glsl::FMax | Glsl::NMax if are_ordered(a, b) => a.max(b),
        Glsl::FClamp | Glsl::NClamp if b < c && are_ordered(a, b) && are_ordered(a, c) => a.clamp(b, c),
        Glsl::Step => f64::from(u8::from(b >= a)),
        _ => return None,
    })
}

/// The operands are neither infinite nor NaN, so ordered and unordered comparisons are the same.
fn float(op: Op, to: Scalar, [a, b, _]: [f64; 3]) -> Option<u64> {
    let truth = |holds: bool| Some(holds.into());
    // How many values an integer result has.
    let range = 2f64.powi(to.width.into());
    match op {
        Op::FNegate => encode(-a, to),
        Op::FAdd => encode(a + b, to),
        Op::FSub => encode(a - b, to),
        Op::FMul | Op::VectorTimesScalar => encode(a * b, to),
        Op::FDiv => encode(a / b, to),
        // Devices differ in how they narrow, so it must be exact.
        Op::FConvert => encode(a, to).filter(|&bits| decode(bits, to) == Some(a)),
        Op::ConvertFToU if a > -1.0 && a < range => Some(a as u64),
        Op::ConvertFToS if a >= -range / 2.0 && a < range / 2.0 => Some(a as i64 as u64),
        Op::IsNan | Op::IsInf => truth(false),
        Op::FOrdEqual | Op::FUnordEqual => truth(a == b),
        Op::FOrdNotEqual | Op::FUnordNotEqual => truth(a != b),
        Op::FOrdLessThan | Op::FUnordLessThan => truth(a < b),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => truth(a > b),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => truth(a <= b),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => truth(a >= b),
        _ => None,
    }
}

/// A 64-bit integer is rounded to a single in one step, since two steps may give another result.
fn from_integer(value: i128, to: Scalar) -> Option<u64> {
    encode(if to.width == 32 { (value as f32).into() } else { value as f64 }, to)
}
