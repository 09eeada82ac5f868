//! Built-in functions on constants. Exactly those that the reference folds are here: the others make instructions.

use std::cmp::Ordering;
use std::f64::consts::PI;

use glissa_ir::{BinaryOp, Value};
use glissa_language::Scalar;

use super::operators::compare;
use super::{Values, binary, convert};

/// The result of `name(arguments)`, which has `size` components of type `scalar`.
pub(crate) fn call(name: &str, arguments: &[&[Value]], scalar: Scalar, size: usize) -> Option<Values> {
    if arguments.iter().any(|argument| argument.is_empty()) {
        return None;
    }
    let lane =
        |index: usize| -> Values { arguments.iter().map(|argument| argument[index.min(argument.len() - 1)]).collect() };
    let each = (0..size).map(|index| componentwise(name, &lane(index), scalar)).collect::<Option<Values>>();
    each.or_else(|| match (name, arguments) {
        ("any", [v]) => Some([Value::Bool(v.iter().any(|lane| lane.as_bool()))].into_iter().collect()),
        ("all", [v]) => Some([Value::Bool(v.iter().all(|lane| lane.as_bool()))].into_iter().collect()),
        _ if scalar.is_float() => {
            let vectors: Vec<Vec<f64>> =
                arguments.iter().map(|v| v.iter().map(|lane| lane.as_f64()).collect()).collect();
            Some(geometric(name, &vectors)?.into_iter().map(Value::Float).collect())
        }
        _ => None,
    })
}

fn componentwise(name: &str, lane: &[Value], scalar: Scalar) -> Option<Value> {
    let less = |a, b| compare(a, b) == Some(Ordering::Less);
    let min = |a, b| if less(b, a) { b } else { a };
    let max = |a, b| if less(a, b) { b } else { a };
    let relation = |op| Some(binary(op, *lane.first()?, *lane.get(1)?, scalar));
    Some(match (name, lane) {
        ("min", &[a, b]) => min(a, b),
        ("max", &[a, b]) => max(a, b),
        ("clamp", &[x, low, high]) => min(max(x, low), high),
        ("mix", &[a @ Value::Float(_), b, Value::Bool(second)]) => [a, b][usize::from(second)],
        ("abs", &[Value::Int(x)]) => convert(Value::Int(x.wrapping_abs()), scalar),
        ("sign", &[Value::Int(x)]) => Value::Int(x.signum()),
        ("floatBitsToInt" | "floatBitsToUint", &[x]) => {
            convert(Value::Uint((x.as_f64() as f32).to_bits().into()), scalar)
        }
        ("doubleBitsToInt64" | "doubleBitsToUint64", &[x]) => convert(Value::Uint(x.as_f64().to_bits()), scalar),
        ("intBitsToFloat" | "uintBitsToFloat", &[x]) => Value::Float(f32::from_bits(x.as_i64() as u32).into()),
        ("int64BitsToDouble" | "uint64BitsToDouble", &[x]) => Value::Float(f64::from_bits(x.as_i64() as u64)),
        ("not", &[x]) => Value::Bool(!x.as_bool()),
        ("isnan", &[x]) => Value::Bool(x.as_f64().is_nan()),
        ("isinf", &[x]) => Value::Bool(x.as_f64().is_infinite()),
        ("lessThan", _) => relation(BinaryOp::Less)?,
        ("greaterThan", _) => relation(BinaryOp::Greater)?,
        ("lessThanEqual", _) => relation(BinaryOp::LessEqual)?,
        ("greaterThanEqual", _) => relation(BinaryOp::GreaterEqual)?,
        ("equal", _) => relation(BinaryOp::Equal)?,
        ("notEqual", _) => relation(BinaryOp::NotEqual)?,
        (_, &[Value::Float(x)]) => Value::Float(of_one(name, x)?),
        (_, &[Value::Float(x), Value::Float(y)]) => Value::Float(of_two(name, x, y)?),
        ("mix", &[Value::Float(x), Value::Float(y), Value::Float(a)]) => Value::Float(x * (1.0 - a) + y * a),
        ("smoothstep", &[Value::Float(low), Value::Float(high), Value::Float(x)]) => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            Value::Float(t * t * (3.0 - 2.0 * t))
        }
        _ => return None,
    })
}

fn of_one(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "radians" => x * PI / 180.0,
        "degrees" => x * 180.0 / PI,
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "exp" => x.exp(),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" => x.tanh(),
        "asinh" => x.asinh(),
        "acosh" if x < 1.0 => -f64::NAN,
        "acosh" => x.acosh(),
        "atanh" if x.abs() > 1.0 => -f64::NAN,
        "atanh" => x.atanh(),
        "log" | "log2" if x < 0.0 => f64::NAN,
        "log" => x.ln(),
        "exp2" => x.exp2(),
        "log2" => x.log2(),
        "sqrt" => x.sqrt(),
        "inversesqrt" => 1.0 / x.sqrt(),
        "abs" => x.abs(),
        "sign" if x == 0.0 => 0.0,
        "sign" => [1.0, -1.0][usize::from(x < 0.0)],
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "round" => (x + 0.5).floor(),
        // Small positive numbers become a negative zero.
        "roundEven" if x.floor() % 2.0 == 0.0 => (x - 0.5).ceil(),
        "roundEven" => (x + 0.5).floor(),
        "fract" => x - x.floor(),
        "dFdx" | "dFdy" | "fwidth" | "dFdxFine" | "dFdyFine" | "fwidthFine" | "dFdxCoarse" | "dFdyCoarse"
        | "fwidthCoarse" => 0.0,
        _ => return None,
    })
}

fn of_two(name: &str, x: f64, y: f64) -> Option<f64> {
    Some(match name {
        "atan" => x.atan2(y),
        "pow" => x.powf(y),
        "mod" => x - y * (x / y).floor(),
        "step" => {
            if y < x {
                0.0
            } else {
                1.0
            }
        }
        "matrixCompMult" => x * y,
        _ => return None,
    })
}

fn geometric(name: &str, arguments: &[Vec<f64>]) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b);
    let length = |v: &[f64]| dot(v, v).sqrt();
    let blend = |a: &[f64], p: f64, b: &[f64], q: f64| a.iter().zip(b).map(|(a, b)| p * a - q * b).collect::<Vec<_>>();
    Some(match (name, arguments) {
        ("length", [v]) => vec![length(v)],
        ("normalize", [v]) => v.iter().map(|lane| lane / length(v)).collect(),
        ("distance", [a, b]) => vec![length(&blend(a, 1.0, b, 1.0))],
        ("dot", [a, b]) => vec![dot(a, b)],
        ("cross", [a, b]) if a.len() == 3 && b.len() == 3 => {
            (1..4).map(|i| a[i % 3] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i % 3]).collect()
        }
        ("faceforward", [n, i, reference]) => {
            n.iter().map(|&lane| if dot(i, reference) < 0.0 { lane } else { -lane }).collect()
        }
        ("reflect", [i, n]) => blend(i, 1.0, n, 2.0 * dot(i, n)),
        ("refract", [i, n, eta]) => {
            let (eta, cosine) = (eta[0], dot(i, n));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { vec![0.0; i.len()] } else { blend(i, eta, n, eta * cosine + k.sqrt()) }
        }
        ("outerProduct", [column, row]) => row.iter().flat_map(|r| column.iter().map(move |c| c * r)).collect(),
        _ => return None,
    })
}
