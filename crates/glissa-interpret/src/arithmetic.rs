//! Operations on each component by itself. What IEEE 754 does not define exactly is some function of the operands.

use glissa_spirv::{Decoration, Glsl, Id, Instruction, Op};

use crate::floats::{decode, encode, flush, power_of_two};
use crate::inputs::{hash, mix};
use crate::machine::{Machine, Step};
use crate::program::Set;
use crate::scalar::{Format, Scalar, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Core(Op),
    Glsl(u32),
    /// A conversion with a rounding mode.
    Rounded,
}

enum Outcome {
    Bits(u64),
    Float(f64),
    Undefined,
    NotModelled,
}

use Outcome::{Bits, Float, NotModelled, Undefined};

fn truth(is_true: bool) -> Outcome {
    Bits(is_true.into())
}

/// `bits`, if any of the operands is that. Such an operand decides the result, even if the other is undefined.
fn absorbing(operands: &[Option<u64>], bits: u64) -> Option<u64> {
    operands.contains(&Some(bits)).then_some(bits)
}

fn is_componentwise(op: Op) -> bool {
    let ranges = [
        Op::ConvertFToU..=Op::QuantizeToF16,
        Op::SNegate..=Op::MatrixTimesScalar,
        Op::IsNan..=Op::LogicalNot,
        Op::IEqual..=Op::BitCount,
    ];
    ranges.iter().any(|range| range.contains(&op))
}

fn is_componentwise_in_glsl(number: u32) -> bool {
    matches!(
        number,
        Glsl::Round..=Glsl::InverseSqrt
            | Glsl::FMin..=Glsl::Fma
            | Glsl::Ldexp
            | Glsl::FindILsb..=Glsl::FindUMsb
            | Glsl::NMin..=Glsl::NClamp
    )
}

impl Machine<'_> {
    pub fn arithmetic(&mut self, instruction: &Instruction) -> Step<Option<Value>> {
        let (operation, operands) = match (instruction.op, instruction.operands) {
            (Op::FConvert, ids) if self.program.rounds_specially(instruction.id) => (Operation::Rounded, ids),
            (op, ids @ [_, ..]) if is_componentwise(op) => (Operation::Core(op), ids),
            (Op::ExtInst, [set, number, ids @ ..])
                if self.program.set(*set) == Set::Glsl && is_componentwise_in_glsl(*number) && !ids.is_empty() =>
            {
                (Operation::Glsl(*number), ids)
            }
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, &[left, right]) => {
                return self.extended(instruction.op, left, right).map(Some);
            }
            _ => return Ok(None),
        };
        let from = self.format_of(operands[0]);
        let to = self.types[instruction.ty].format;
        let mut result = Value::new();
        for component in 0..self.size(instruction.ty)? {
            let mut arguments = [Some(0); 4];
            for (argument, &id) in arguments.iter_mut().zip(operands) {
                let value = self.value(id)?;
                *argument = value.get(component).or(value.first()).and_then(|scalar| scalar.bits());
            }
            if self.breaks_promise(instruction, arguments, from) {
                self.trace.fault.get_or_insert("overflows where it promised not to");
            }
            let bits = self.component(operation, arguments.map(|bits| self.flushed(bits, from)), from, to);
            result.push(self.flushed(bits, to).into());
        }
        Ok(Some(result))
    }

    fn flushed(&self, bits: Option<u64>, format: Format) -> Option<u64> {
        match format {
            Format::Float(width) if self.setting.entry.flushed_widths.contains(&width) => Some(flush(bits?, width)),
            _ => bits,
        }
    }

    /// Whether an instruction with `NoSignedWrap` or `NoUnsignedWrap` wraps, or may since an operand is undefined.
    fn breaks_promise(&self, instruction: &Instruction, [left, right, ..]: [Option<u64>; 4], format: Format) -> bool {
        let exact: fn(i128, i128) -> Option<i128> = match instruction.op {
            Op::IAdd => i128::checked_add,
            Op::ISub => i128::checked_sub,
            Op::IMul => i128::checked_mul,
            Op::SNegate => |value, _| value.checked_neg(),
            _ => return false,
        };
        let fits = |read: &dyn Fn(u64) -> i128| {
            let result = left.zip(right).and_then(|(left, right)| exact(read(left), read(right)));
            result.is_some_and(|result| read(format.fit(result as u64)) == result)
        };
        self.program.has(instruction.id, Decoration::NoSignedWrap) && !fits(&|bits| format.signed(bits).into())
            || self.program.has(instruction.id, Decoration::NoUnsignedWrap) && !fits(&i128::from)
    }

    fn component(
        &mut self,
        operation: Operation,
        arguments: [Option<u64>; 4],
        from: Format,
        to: Format,
    ) -> Option<u64> {
        let divides = matches!(operation, Operation::Core(Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod));
        if divides && arguments[1].is_none_or(|divisor| divisor == 0) {
            self.trace.fault.get_or_insert("divides by zero");
            return None;
        }
        let [Some(a), Some(b), Some(c), Some(d)] = arguments else {
            return match operation {
                Operation::Core(Op::LogicalAnd | Op::BitwiseAnd | Op::IMul) => absorbing(&arguments[..2], 0),
                Operation::Core(Op::LogicalOr | Op::BitwiseOr) => absorbing(&arguments[..2], to.fit(u64::MAX)),
                _ => None,
            };
        };
        let floats = || [a, b, c].map(|bits| decode(bits, from.width()));
        // The key tells apart the operations that are not modelled.
        let (key, outcome) = match (operation, from, to) {
            (Operation::Rounded, ..) => (0, NotModelled),
            (Operation::Core(op), Format::Encoded(_), _) | (Operation::Core(op), _, Format::Encoded(_)) => {
                (op.0.into(), NotModelled)
            }
            (Operation::Core(op), Format::Float(_), _) => (op.0.into(), float(op, floats(), to)),
            (Operation::Core(op), ..) => (op.0.into(), integer(op, [a, b, c, d], from, to)),
            (Operation::Glsl(number), Format::Float(_), _) => (!number, glsl_float(number, floats(), from)),
            (Operation::Glsl(number), ..) => (!number, glsl_integer(number, [a, b, c], from)),
        };
        match outcome {
            Bits(bits) => Some(to.fit(bits)),
            Float(value) => Some(encode(value, to.width())),
            Undefined => None,
            NotModelled => Some(self.setting.inputs.value(mix(key.into(), hash([a, b, c, d])), to)),
        }
    }

    /// The low halves of the results, and then the high halves.
    fn extended(&self, op: Op, left: Id, right: Id) -> Step<Value> {
        let format = self.format_of(left);
        let wide = |(a, b): (&Scalar, &Scalar)| {
            let a = a.bits()?;
            let b = b.bits()?;
            Some(match op {
                Op::IAddCarry => u128::from(a) + u128::from(b),
                Op::ISubBorrow => u128::from(format.fit(a.wrapping_sub(b))) | u128::from(a < b) << format.width(),
                Op::UMulExtended => u128::from(a) * u128::from(b),
                _ => (i128::from(format.signed(a)) * i128::from(format.signed(b))) as u128,
            })
        };
        let results = self.value(left)?.iter().zip(self.value(right)?).map(wide);
        let half =
            |shift: u32| results.clone().map(move |wide| wide.map(|wide| format.fit((wide >> shift) as u64)).into());
        Ok(half(0).chain(half(format.width())).collect())
    }
}

/// `a` to `d` are the operands, and `x` and `y` are the first two as signed numbers. A divisor is not zero.
fn integer(op: Op, [a, b, c, d]: [u64; 4], from: Format, to: Format) -> Outcome {
    let x = from.signed(a);
    let y = from.signed(b);
    let width = u64::from(from.width());
    let ones = |count: u64| !u64::MAX.unbounded_shl(count as u32);
    let converted = |value: i128| Float(if to.width() == 32 { (value as f32).into() } else { value as f64 });
    match op {
        Op::ConvertSToF => converted(x.into()),
        Op::ConvertUToF => converted(a.into()),
        Op::UConvert => Bits(a),
        Op::SConvert => Bits(x as u64),
        Op::SNegate => Bits(a.wrapping_neg()),
        Op::IAdd => Bits(a.wrapping_add(b)),
        Op::ISub => Bits(a.wrapping_sub(b)),
        Op::IMul | Op::MatrixTimesScalar | Op::VectorTimesScalar => Bits(a.wrapping_mul(b)),
        Op::UDiv => Bits(a / b),
        Op::UMod => Bits(a % b),
        Op::SDiv | Op::SRem | Op::SMod if y == -1 && a == 1 << (width - 1) => Undefined,
        Op::SDiv => Bits((x / y) as u64),
        Op::SMod if x % y != 0 && (x < 0) != (y < 0) => Bits((x % y + y) as u64),
        Op::SRem | Op::SMod => Bits((x % y) as u64),
        Op::IEqual | Op::LogicalEqual => truth(a == b),
        Op::INotEqual | Op::LogicalNotEqual => truth(a != b),
        Op::UGreaterThan => truth(a > b),
        Op::UGreaterThanEqual => truth(a >= b),
        Op::ULessThan => truth(a < b),
        Op::ULessThanEqual => truth(a <= b),
        Op::SGreaterThan => truth(x > y),
        Op::SGreaterThanEqual => truth(x >= y),
        Op::SLessThan => truth(x < y),
        Op::SLessThanEqual => truth(x <= y),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical if b >= width => Undefined,
        Op::ShiftRightLogical => Bits(a >> b),
        Op::ShiftRightArithmetic => Bits((x >> b) as u64),
        Op::ShiftLeftLogical => Bits(a << b),
        Op::BitwiseOr | Op::LogicalOr => Bits(a | b),
        Op::BitwiseAnd | Op::LogicalAnd => Bits(a & b),
        Op::BitwiseXor => Bits(a ^ b),
        Op::Not | Op::LogicalNot => Bits(!a),
        Op::BitFieldInsert if c.saturating_add(d) > width => Undefined,
        Op::BitFieldInsert => {
            let field = ones(d).unbounded_shl(c as u32);
            Bits(a & !field | b.unbounded_shl(c as u32) & field)
        }
        Op::BitFieldSExtract | Op::BitFieldUExtract if b.saturating_add(c) > width => Undefined,
        Op::BitFieldSExtract | Op::BitFieldUExtract if c == 0 => Bits(0),
        Op::BitFieldSExtract => Bits(Format::Signed(c as u32).signed(a >> b) as u64),
        Op::BitFieldUExtract => Bits(a >> b & ones(c)),
        Op::BitReverse => Bits(a.reverse_bits() >> (64 - width)),
        Op::BitCount => Bits(a.count_ones().into()),
        _ => NotModelled,
    }
}

fn float(op: Op, [x, y, _]: [f64; 3], to: Format) -> Outcome {
    let is_unordered = x.is_nan() || y.is_nan();
    let range = power_of_two(to.width() as i32);
    match op {
        Op::ConvertFToU if (0.0..range).contains(&x.trunc()) => Bits(x as u64),
        Op::ConvertFToS if (-range / 2.0..range / 2.0).contains(&x.trunc()) => Bits(x as i64 as u64),
        Op::ConvertFToU | Op::ConvertFToS => Undefined,
        Op::FConvert => Float(x),
        Op::FNegate => Float(-x),
        Op::FAdd => Float(x + y),
        Op::FSub => Float(x - y),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => Float(x * y),
        Op::FDiv => Float(x / y),
        Op::IsNan => truth(x.is_nan()),
        Op::IsInf => truth(x.is_infinite()),
        Op::FOrdEqual => truth(x == y),
        Op::FUnordEqual => truth(is_unordered || x == y),
        Op::FOrdNotEqual => truth(!is_unordered && x != y),
        Op::FUnordNotEqual => truth(x != y),
        Op::FOrdLessThan => truth(x < y),
        Op::FUnordLessThan => truth(is_unordered || x < y),
        Op::FOrdGreaterThan => truth(x > y),
        Op::FUnordGreaterThan => truth(is_unordered || x > y),
        Op::FOrdLessThanEqual => truth(x <= y),
        Op::FUnordLessThanEqual => truth(is_unordered || x <= y),
        Op::FOrdGreaterThanEqual => truth(x >= y),
        Op::FUnordGreaterThanEqual => truth(is_unordered || x >= y),
        _ => NotModelled,
    }
}

fn glsl_integer(number: u32, [a, b, c]: [u64; 3], format: Format) -> Outcome {
    let [x, y, z] = [a, b, c].map(|bits| format.signed(bits));
    let highest = |bits: u64| Bits(bits.checked_ilog2().map_or(u64::MAX, u64::from));
    match number {
        Glsl::SAbs => Bits(x.unsigned_abs()),
        Glsl::SSign => Bits(x.signum() as u64),
        Glsl::UMin => Bits(a.min(b)),
        Glsl::UMax => Bits(a.max(b)),
        Glsl::SMin => Bits(x.min(y) as u64),
        Glsl::SMax => Bits(x.max(y) as u64),
        Glsl::UClamp if b <= c => Bits(a.clamp(b, c)),
        Glsl::SClamp if y <= z => Bits(x.clamp(y, z) as u64),
        Glsl::UClamp | Glsl::SClamp => Undefined,
        Glsl::FindILsb => {
            if a == 0 {
                Bits(u64::MAX)
            } else {
                Bits(a.trailing_zeros().into())
            }
        }
        Glsl::FindSMsb => highest(if x < 0 { !x } else { x } as u64),
        Glsl::FindUMsb => highest(a),
        _ => NotModelled,
    }
}

/// Of two zeros, the negative one is taken as the lesser.
fn glsl_float(number: u32, [x, y, z]: [f64; 3], format: Format) -> Outcome {
    let least = |x: f64, y: f64| if x.is_nan() || y.total_cmp(&x).is_lt() && !y.is_nan() { y } else { x };
    let most = |x: f64, y: f64| -least(-x, -y);
    match number {
        Glsl::Round if x.fract().abs() == 0.5 => NotModelled,
        Glsl::Round | Glsl::RoundEven => Float(x.round_ties_even()),
        Glsl::Trunc => Float(x.trunc()),
        Glsl::FAbs => Float(x.abs()),
        Glsl::FSign if x.is_nan() => Undefined,
        Glsl::FSign => Float(if x == 0.0 { 0.0 } else { x.signum() }),
        Glsl::Floor => Float(x.floor()),
        Glsl::Ceil => Float(x.ceil()),
        Glsl::Fract => Float(x - x.floor()),
        Glsl::Sqrt => Float(x.sqrt()),
        Glsl::FMin | Glsl::FMax | Glsl::FClamp if x.is_nan() || y.is_nan() || z.is_nan() => Undefined,
        Glsl::FMin | Glsl::NMin => Float(least(x, y)),
        Glsl::FMax | Glsl::NMax => Float(most(x, y)),
        Glsl::FClamp | Glsl::NClamp if y > z => Undefined,
        Glsl::FClamp | Glsl::NClamp => Float(least(most(x, y), z)),
        Glsl::Step => Float(if y < x { 0.0 } else { 1.0 }),
        Glsl::Fma if format.width() == 32 => Float((x as f32).mul_add(y as f32, z as f32).into()),
        Glsl::Fma => Float(x.mul_add(y, z)),
        _ => NotModelled,
    }
}
