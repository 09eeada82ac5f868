//! Computes with constants. Nothing is computed whose result is undefined, or is left to the device.

use glissa_spirv::{Glsl, Op};

use crate::ir::{Inst, Kind, Module, Operands, Scalar, Value, flow};

/// The constant that an instruction gives for constant operands.
pub fn fold(module: &mut Module, inst: Inst, operands: &[Value]) -> Option<Value> {
    let first = module.global(*operands.first()?).0.ty;
    let (lanes, from) = (module.lanes(inst.ty), module.scalar(first));
    if module.scalar(inst.ty).kind == Kind::Other || from.kind == Kind::Other {
        return None;
    }
    if matches!(inst.op, Op::Any | Op::All) {
        let set = (0..module.lanes(first)).map(|lane| module.lane_bits(operands[0], lane)).sum::<Option<u64>>()?;
        let needed = if inst.op == Op::All { module.lanes(first) as u64 } else { 1 };
        return Some(module.constant(inst.ty, (set >= needed).into()));
    }
    if operands.len() > 3 || module.lanes(first) != lanes {
        return None;
    }
    let mut results = [0; 4];
    for (lane, result) in results[..lanes].iter_mut().enumerate() {
        let mut bits = [0; 3];
        for (bits, &operand) in bits.iter_mut().zip(operands) {
            *bits = module.lane_bits(operand, lane)?;
        }
        *result = evaluate(module, inst, from, &bits[..operands.len()])?;
    }
    let component = module.component_type(inst.ty);
    let members: Operands = results[..lanes].iter().map(|&bits| module.constant(component, bits)).collect();
    Some(if let [scalar] = members[..] { scalar } else { module.composite(inst.ty, &members) })
}

/// The same for an `OpSpecConstantOp`, whose operands may have been frozen.
pub fn fold_specialized(module: &mut Module, inst: Inst, operands: &[Value]) -> Option<Value> {
    let (op, operands) = operands.split_first()?;
    match (Op(op.0 as u16), operands) {
        (Op::CompositeExtract, &[composite, ref path @ ..]) if module.is_constant(composite) => {
            path.iter().try_fold(composite, |composite, index| module.member(composite, index.0))
        }
        (Op::CompositeInsert | Op::VectorShuffle | Op::CompositeExtract, _) => None,
        (op, _) if operands.iter().all(|&operand| module.is_constant(operand)) => {
            fold(module, inst.becomes(op), operands)
        }
        _ => None,
    }
}

/// One component of an instruction's result. `from` is the type of its first operand.
pub fn evaluate(module: &Module, inst: Inst, from: Scalar, operands: &[u64]) -> Option<u64> {
    let to = module.scalar(inst.ty);
    let bits = match (inst.op, operands) {
        _ if from.kind == Kind::Other || to.kind == Kind::Other => return None,
        // Translators have no literal for an infinity or a NaN.
        (Op::Bitcast, &[bits]) if to.kind == Kind::Float && decode(bits, to).is_none() => return None,
        (Op::Bitcast | Op::CopyObject, &[bits]) if from.width == to.width => bits,
        (Op::Select, &[condition, yes, no]) => [no, yes][usize::from(condition != 0)],
        _ if module.features.has_float_modes && (from.kind == Kind::Float || to.kind == Kind::Float) => return None,
        _ if from.kind == Kind::Float => float(inst.op, from, to, operands)?,
        (Op::ConvertSToF, &[a]) => from_integer(from.signed(a).into(), to)?,
        (Op::ConvertUToF, &[a]) => from_integer(a.into(), to)?,
        _ => integer(inst.op, from, operands)?,
    };
    Some(bits & to.mask())
}

fn integer(op: Op, ty: Scalar, operands: &[u64]) -> Option<u64> {
    let operand = |index: usize| operands.get(index).copied().unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(operand);
    // Wide enough that nothing overflows.
    let [x, y, z] = [a, b, c].map(|bits| i128::from(ty.signed(bits)));
    let divides = y != 0 && (y != -1 || a != (ty.mask() >> 1) + 1);
    let shifts = b < ty.width.into();
    if let Some(number) = flow::as_glsl(op) {
        return Some(match (number, operands.len()) {
            (Glsl::SAbs, 1) => x.unsigned_abs() as u64,
            (Glsl::SSign, 1) => x.signum() as u64,
            (Glsl::UMin, 2) => a.min(b),
            (Glsl::UMax, 2) => a.max(b),
            (Glsl::SMin, 2) => x.min(y) as u64,
            (Glsl::SMax, 2) => x.max(y) as u64,
            (Glsl::UClamp, 3) if b <= c => a.clamp(b, c),
            (Glsl::SClamp, 3) if y <= z => x.clamp(y, z) as u64,
            (Glsl::FindILsb, 1) if a != 0 => a.trailing_zeros().into(),
            (Glsl::FindUMsb, 1) if a != 0 => a.ilog2().into(),
            _ => return None,
        });
    }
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

/// A double has more than twice a single's digits, so one operation in it, rounded again, is rounded right.
fn float(op: Op, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    let operand = |index: usize| operands.get(index).map_or(Some(0.0), |&bits| decode(bits, from));
    let (a, b, c) = (operand(0)?, operand(1)?, operand(2)?);
    let as_bits = |holds: bool| Some(holds.into());
    // Either zero may be the smaller.
    let are_ordered = |x: f64, y: f64| x != y || x.to_bits() == y.to_bits();
    let limit = 2f64.powi(to.width.into());
    let result = match flow::as_glsl(op) {
        Some(Glsl::FAbs) => a.abs(),
        Some(Glsl::Floor) => a.floor(),
        Some(Glsl::Ceil) => a.ceil(),
        Some(Glsl::Trunc) => a.trunc(),
        Some(Glsl::RoundEven) => a.round_ties_even(),
        Some(Glsl::Sqrt) => a.sqrt(),
        Some(Glsl::FMin | Glsl::NMin) if are_ordered(a, b) => a.min(b),
        Some(Glsl::FMax | Glsl::NMax) if are_ordered(a, b) => a.max(b),
        Some(Glsl::FClamp | Glsl::NClamp) if b < c && are_ordered(a, b) && are_ordered(a, c) => a.clamp(b, c),
        Some(Glsl::Step) => f64::from(u8::from(b >= a)),
        Some(_) => return None,
        None => match op {
            Op::FNegate => -a,
            Op::FAdd => a + b,
            Op::FSub => a - b,
            Op::FMul | Op::VectorTimesScalar => a * b,
            Op::FDiv => a / b,
            // Devices differ in how they narrow.
            Op::FConvert => return encode(a, to).filter(|&bits| decode(bits, to) == Some(a)),
            Op::ConvertFToU if a > -1.0 && a < limit => return Some(a as u64),
            Op::ConvertFToS if a >= -limit / 2.0 && a < limit / 2.0 => return Some(a as i64 as u64),
            Op::IsNan | Op::IsInf => return as_bits(false),
            Op::FOrdEqual | Op::FUnordEqual => return as_bits(a == b),
            Op::FOrdNotEqual | Op::FUnordNotEqual => return as_bits(a != b),
            Op::FOrdLessThan | Op::FUnordLessThan => return as_bits(a < b),
            Op::FOrdGreaterThan | Op::FUnordGreaterThan => return as_bits(a > b),
            Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => return as_bits(a <= b),
            Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => return as_bits(a >= b),
            _ => return None,
        },
    };
    encode(result, to)
}

fn from_integer(value: i128, to: Scalar) -> Option<u64> {
    encode(if to.width == 32 { (value as f32).into() } else { value as f64 }, to)
}

/// Only zero and normal numbers: a device may flush the others, or assume that they never occur.
pub fn decode(bits: u64, ty: Scalar) -> Option<f64> {
    let value = match ty.width {
        16 => match (bits >> 10 & 0x1f, bits & 0x3ff) {
            (0, 0) => f64::from_bits(bits >> 15 << 63),
            (0 | 0x1f, _) => return None,
            (exponent, fraction) => f64::from_bits(bits >> 15 << 63 | (exponent + 1008) << 52 | fraction << 42),
        },
        32 => Some(f32::from_bits(bits as u32)).filter(|value| !value.is_subnormal())?.into(),
        _ => f64::from_bits(bits),
    };
    (value.is_normal() || value == 0.0).then_some(value)
}

/// A half must be exact, as devices often compute halves in single precision.
pub fn encode(value: f64, ty: Scalar) -> Option<u64> {
    let wide = value.to_bits();
    let bits = match ty.width {
        _ if ty.kind != Kind::Float => return None,
        16 if value == 0.0 => wide >> 48,
        16 => wide >> 63 << 15 | ((wide >> 52 & 0x7ff).wrapping_sub(1008) & 0x1f) << 10 | wide >> 42 & 0x3ff,
        32 => (value as f32).to_bits().into(),
        _ => wide,
    };
    decode(bits, ty).filter(|&rounded| ty.width != 16 || rounded == value).map(|_| bits)
}
