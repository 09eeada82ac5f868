//! `division-by-zero`, `shift-overflow`, `math-domain` and `reversed-bounds`: constants that make a result undefined.

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{BinaryOp, BuiltinId, ExprId, ExprKind, Type, Value};
use glissa_source::{Code, Diagnostic, Edit, Span};

use crate::Program;
use crate::findings::Findings;
use crate::places::is_same_place;

/// The test for the first arguments that a function is undefined for, and the words for those.
type Undefined = (fn(f64) -> bool, &'static str);

fn undefined_for(function: F) -> Option<Undefined> {
    Some(match function {
        F::Sqrt | F::Pow => (|x| x < 0.0, "a negative number"),
        F::Inversesqrt | F::Log | F::Log2 => (|x| x <= 0.0, "zero or a negative number"),
        F::Asin | F::Acos => (|x| x.abs() > 1.0, "a number outside -1 to 1"),
        F::Acosh => (|x| x < 1.0, "a number below 1"),
        F::Atanh => (|x| x.abs() >= 1.0, "a number that is not strictly between -1 and 1"),
        _ => return None,
    })
}

/// Whether `expr` is a constant, or a variable that keeps one, with a component that passes a test.
fn any_component(program: &Program, expr: ExprId, test: impl Fn(f64) -> bool) -> bool {
    program.ir.constant(program.origin(expr)).is_some_and(|values| values.iter().any(|value| test(value.as_f64())))
}

/// Whether any components of two constants pass a test. A scalar stands for each component.
fn any_pair(program: &Program, [a, b]: [ExprId; 2], test: fn(f64, f64) -> bool) -> bool {
    let [a, b] = [a, b].map(|expr| program.ir.constant(program.origin(expr)));
    let (Some(a @ [_, ..]), Some(b @ [_, ..])) = (a, b) else { return false };
    let lane = |values: &[Value], index: usize| values[index % values.len()].as_f64();
    (0..a.len().max(b.len())).any(|index| test(lane(a, index), lane(b, index)))
}

/// Whether two bounds pass a test. They are constants, or differ by one, as `radius + 0.1` and `radius` do.
fn bounds_are(program: &Program, bounds: [ExprId; 2], test: fn(f64, f64) -> bool) -> bool {
    let ir = program.ir;
    let split = |expr: ExprId| match ir[expr].kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), base, amount)
            if let Some([amount]) = ir.constant(amount) =>
        {
            (base, if op == BinaryOp::Add { amount.as_f64() } else { -amount.as_f64() })
        }
        _ => (expr, 0.0),
    };
    let [(low_base, low), (high_base, high)] = bounds.map(split);
    let is_float = ir.types.scalar_of(ir[low_base].ty).is_some_and(|scalar| scalar.is_float());
    any_pair(program, bounds, test) || is_float && is_same_place(ir, low_base, high_base) && test(low, high)
}

pub fn check_operator(program: &Program, expr: ExprId, op: BinaryOp, operands: [ExprId; 2], findings: &mut Findings) {
    let ir = program.ir;
    let [left, right] = operands;
    let Some(scalar) = ir.types.scalar_of(ir[left].ty) else { return };
    match op {
        BinaryOp::Divide | BinaryOp::Remainder if any_component(program, right, |x| x == 0.0) => {
            // `1.0 / 0.0` and `0.0 / 0.0` are how GLSL spells infinity and NaN.
            let is_infinity = operands.iter().all(|&it| program.shader.is_literal(it))
                && any_component(program, left, |x| x.abs() == 1.0);
            let is_nan = any_component(program, left, |x| x == 0.0);
            if !(scalar.is_float() && (is_infinity || is_nan)) {
                findings.push(by_zero(program, ir[expr].at, right));
            }
        }
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            let width = scalar.bits();
            let mut counts = ir.constant(right).unwrap_or_default().iter().map(|count| count.as_i64());
            if let Some(count) = counts.find(|count| !(0..i64::from(width)).contains(count)) {
                let message = format!("a shift by {count} is undefined for a value of {width} bits");
                let finding = Diagnostic::new(Code::ShiftOverflow, ir[expr].at, message);
                findings.push(finding.label(ir[right].span, format!("this must be from 0 to {}", width - 1)));
            }
        }
        _ => {}
    }
}

fn by_zero(program: &Program, at: Span, divisor: ExprId) -> Diagnostic {
    let is_scalar = matches!(program.ir.types[program.ir[divisor].ty], Type::Scalar(_));
    Diagnostic::new(Code::DivisionByZero, at, "this divides by zero")
        .label(program.ir[divisor].span, if is_scalar { "this is zero" } else { "a component of this is zero" })
}

pub fn check_call(program: &Program, call: ExprId, id: BuiltinId, arguments: &[ExprId], findings: &mut Findings) {
    let ir = program.ir;
    let function = F::of(id);
    let span = ir[call].span;
    let outside = |what: &str| Diagnostic::new(Code::MathDomain, span, format!("`{function}` is undefined for {what}"));
    let finding = match (function, arguments) {
        (F::Mod, &[_, divisor]) if any_component(program, divisor, |x| x == 0.0) => by_zero(program, span, divisor),
        (F::Pow, &[x, y]) if any_pair(program, [x, y], |x, y| x == 0.0 && y <= 0.0) => {
            outside("zero, unless the exponent is positive")
        }
        (F::Atan, &[y, x]) if any_pair(program, [y, x], |y, x| y == 0.0 && x == 0.0) => outside("two zeros"),
        (F::Normalize, &[x]) if ir.constant(x).is_some() && !any_component(program, x, |x| x != 0.0) => {
            outside("a vector of zeros")
        }
        (F::Smoothstep, &[low, high, _]) if bounds_are(program, [low, high], |low, high| low >= high) => {
            reversed_edges(program, span, [low, high])
        }
        (F::Clamp, &[_, low, high]) if bounds_are(program, [low, high], |low, high| low > high) => {
            let message = "`clamp` is undefined if its lower bound is above the upper";
            let finding = Diagnostic::new(Code::ReversedBounds, span, message);
            // If only some components are reversed, a swap is no cure.
            if any_pair(program, [low, high], |low, high| low < high) {
                finding
            } else {
                swap(program, finding, 1, "swap the bounds")
            }
        }
        (F::Clamp, &[x, low, high])
            if ir.constant(high).is_none()
                && any_pair(program, [x, low], |x, low| x < low)
                && program.shader.is_literal(x) =>
        {
            Diagnostic::new(Code::ReversedBounds, span, "`clamp` takes the value first, and then its bounds")
                .label(ir[high].span, "this is taken as the upper bound")
        }
        (_, &[x, ..])
            if let Some((test, what)) = undefined_for(function)
                && any_component(program, x, test) =>
        {
            outside(what)
        }
        _ => return,
    };
    findings.push(finding);
}

fn reversed_edges(program: &Program, call: Span, edges: [ExprId; 2]) -> Diagnostic {
    let message = "`smoothstep` is undefined unless its first edge is below the second";
    let finding = Diagnostic::new(Code::ReversedBounds, call, message);
    if bounds_are(program, edges, |low, high| low <= high) {
        return finding;
    }
    // This is the falling curve that most GPUs give.
    let finding = swap(program, finding, 0, "swap the edges, and subtract the result from 1");
    if finding.edits.is_empty() {
        return finding;
    }
    finding.edit(Edit::InsertBefore(call.start(), "(1.0 - ".into())).edit(Edit::InsertAfter(call.end(), ")".into()))
}

/// Offers to swap the argument at `index` with the next.
fn swap(program: &Program, finding: Diagnostic, index: usize, help: &str) -> Diagnostic {
    let shader = program.shader;
    let call = finding.span;
    let finding = finding.help(help);
    let arguments = shader.parenthesized(call.start()).map(|(arguments, _)| arguments).unwrap_or_default();
    if let Some(&[a, b]) = arguments.get(index..index + 2)
        && shader.is_written(call)
        && let (Some(first), Some(second)) = (shader.quote(a), shader.quote(b))
    {
        return finding.edit(Edit::Replace(a, second.into())).edit(Edit::Replace(b, first.into()));
    }
    finding
}
