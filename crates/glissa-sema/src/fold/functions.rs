//! Built-in functions on constants. Exactly those that the reference folds are here: the others make instructions.

use std::cmp::Ordering;
use std::f64::consts::PI;

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{BinaryOp, Value};
use glissa_language::Scalar;

use super::operators::compare;
use super::{Values, binary, convert};
use crate::quirks;

/// The result of `function(arguments)`, which has `size` components of type `scalar`.
pub(crate) fn call(function: F, arguments: &[&[Value]], scalar: Scalar, size: usize) -> Option<Values> {
    if arguments.iter().any(|argument| argument.is_empty()) {
        return None;
    }
    // A scalar argument is repeated for each component, as in `min(v, 0.0)`.
    let lane =
        |index: usize| -> Values { arguments.iter().map(|argument| argument[index.min(argument.len() - 1)]).collect() };
    let each = (0..size).map(|index| componentwise(function, &lane(index), scalar)).collect::<Option<Values>>();
    each.or_else(|| match (function, arguments) {
        (F::Any, [v]) => Some([Value::Bool(v.iter().any(|lane| lane.as_bool()))].into_iter().collect()),
        (F::All, [v]) => Some([Value::Bool(v.iter().all(|lane| lane.as_bool()))].into_iter().collect()),
        _ if scalar.is_float() => {
            let vectors: Vec<Vec<f64>> =
                arguments.iter().map(|v| v.iter().map(|lane| lane.as_f64()).collect()).collect();
            Some(geometric(function, &vectors)?.into_iter().map(Value::Float).collect())
        }
        _ => None,
    })
}

fn componentwise(function: F, lane: &[Value], scalar: Scalar) -> Option<Value> {
    let less = |a, b| compare(a, b) == Some(Ordering::Less);
    let min = |a, b| if less(b, a) { b } else { a };
    let max = |a, b| if less(a, b) { b } else { a };
    let relation = |op| Some(binary(op, *lane.first()?, *lane.get(1)?, scalar));
    Some(match (function, lane) {
        (F::Min, &[a, b]) => min(a, b),
        (F::Max, &[a, b]) => max(a, b),
        (F::Clamp, &[x, low, high]) => min(max(x, low), high),
        (F::Mix, &[a @ Value::Float(_), b, Value::Bool(second)]) => {
            if second {
                b
            } else {
                a
            }
        }
        (F::Abs, &[Value::Int(x)]) => convert(Value::Int(x.wrapping_abs()), scalar),
        (F::Sign, &[Value::Int(x)]) => Value::Int(x.signum()),
        (F::FloatBitsToInt | F::FloatBitsToUint, &[x]) => {
            convert(Value::Uint((x.as_f64() as f32).to_bits().into()), scalar)
        }
        (F::DoubleBitsToInt64 | F::DoubleBitsToUint64, &[x]) => convert(Value::Uint(x.as_f64().to_bits()), scalar),
        (F::IntBitsToFloat | F::UintBitsToFloat, &[x]) => Value::Float(f32::from_bits(x.as_i64() as u32).into()),
        (F::Int64BitsToDouble | F::Uint64BitsToDouble, &[x]) => Value::Float(f64::from_bits(x.as_i64() as u64)),
        (F::Not, &[x]) => Value::Bool(!x.as_bool()),
        (F::Isnan, &[x]) => Value::Bool(x.as_f64().is_nan()),
        (F::Isinf, &[x]) => Value::Bool(x.as_f64().is_infinite()),
        (F::LessThan, _) => relation(BinaryOp::Less)?,
        (F::GreaterThan, _) => relation(BinaryOp::Greater)?,
        (F::LessThanEqual, _) => relation(BinaryOp::LessEqual)?,
        (F::GreaterThanEqual, _) => relation(BinaryOp::GreaterEqual)?,
        (F::Equal, _) => relation(BinaryOp::Equal)?,
        (F::NotEqual, _) => relation(BinaryOp::NotEqual)?,
        (_, &[Value::Float(x)]) => Value::Float(of_one(function, x)?),
        (_, &[Value::Float(x), Value::Float(y)]) => Value::Float(of_two(function, x, y)?),
        (F::Mix, &[Value::Float(x), Value::Float(y), Value::Float(a)]) => Value::Float(x * (1.0 - a) + y * a),
        (F::Smoothstep, &[Value::Float(low), Value::Float(high), Value::Float(x)]) => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            Value::Float(t * t * (3.0 - 2.0 * t))
        }
        _ => return None,
    })
}

fn of_one(function: F, x: f64) -> Option<f64> {
    Some(match function {
        F::Radians => x * PI / 180.0,
        F::Degrees => x * 180.0 / PI,
        F::Sin => x.sin(),
        F::Cos => x.cos(),
        F::Tan => x.tan(),
        F::Asin => x.asin(),
        F::Acos => x.acos(),
        F::Atan => x.atan(),
        F::Exp => x.exp(),
        F::Sinh => x.sinh(),
        F::Cosh => x.cosh(),
        F::Tanh => x.tanh(),
        F::Asinh => x.asinh(),
        // The sign of a NaN shows in the module's bytes, so it is fixed here and not left to the platform.
        F::Acosh if x < 1.0 => -f64::NAN,
        F::Acosh => x.acosh(),
        F::Atanh if x.abs() > 1.0 => -f64::NAN,
        F::Atanh => x.atanh(),
        F::Log | F::Log2 if x < 0.0 => f64::NAN,
        F::Log => x.ln(),
        F::Exp2 => x.exp2(),
        F::Log2 => x.log2(),
        F::Sqrt => x.sqrt(),
        F::Inversesqrt => 1.0 / x.sqrt(),
        F::Abs => x.abs(),
        F::Sign if x == 0.0 => 0.0,
        F::Sign if x < 0.0 => -1.0,
        F::Sign => 1.0,
        F::Floor => x.floor(),
        F::Ceil => x.ceil(),
        F::Trunc => x.trunc(),
        F::Round => (x + 0.5).floor(),
        F::RoundEven => quirks::round_even(x),
        F::Fract => x - x.floor(),
        F::DFdx
        | F::DFdy
        | F::Fwidth
        | F::DFdxFine
        | F::DFdyFine
        | F::FwidthFine
        | F::DFdxCoarse
        | F::DFdyCoarse
        | F::FwidthCoarse => 0.0,
        _ => return None,
    })
}

fn of_two(function: F, x: f64, y: f64) -> Option<f64> {
    Some(match function {
        F::Atan => x.atan2(y),
        F::Pow => x.powf(y),
        F::Mod => x - y * (x / y).floor(),
        F::Step => {
            if y < x {
                0.0
            } else {
                1.0
            }
        }
        F::MatrixCompMult => x * y,
        _ => return None,
    })
}

fn geometric(function: F, arguments: &[Vec<f64>]) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b);
    let length = |v: &[f64]| dot(v, v).sqrt();
    // p·a - q·b
    let blend = |a: &[f64], p: f64, b: &[f64], q: f64| a.iter().zip(b).map(|(a, b)| p * a - q * b).collect::<Vec<_>>();
    Some(match (function, arguments) {
        (F::Length, [v]) => vec![length(v)],
        (F::Normalize, [v]) => v.iter().map(|lane| lane / length(v)).collect(),
        (F::Distance, [a, b]) => vec![length(&blend(a, 1.0, b, 1.0))],
        (F::Dot, [a, b]) => vec![dot(a, b)],
        (F::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => {
            (1..4).map(|i| a[i % 3] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i % 3]).collect()
        }
        (F::Faceforward, [n, i, reference]) => {
            n.iter().map(|&lane| if dot(i, reference) < 0.0 { lane } else { -lane }).collect()
        }
        (F::Reflect, [i, n]) => blend(i, 1.0, n, 2.0 * dot(i, n)),
        (F::Refract, [i, n, eta]) => {
            let eta = eta[0];
            let cosine = dot(i, n);
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { vec![0.0; i.len()] } else { blend(i, eta, n, eta * cosine + k.sqrt()) }
        }
        (F::OuterProduct, [column, row]) => row.iter().flat_map(|r| column.iter().map(move |c| c * r)).collect(),
        _ => return None,
    })
}
