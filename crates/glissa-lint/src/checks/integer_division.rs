//! `integer-division`: a quotient of integers that has lost its fraction, and is then made a float.

use std::cell::OnceCell;

use glissa_builtins::BuiltinFunction;
use glissa_ir::{BinaryOp, ExprId, ExprKind, Ir, Type};
use glissa_preprocess::{Token, TokenKind};
use glissa_sema::Conversion;
use glissa_source::{Code, Diagnostic, Edit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Program;
use crate::findings::Findings;
use crate::places::{is_same_place, unconverted};

pub fn check(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    let record = program.shader.record;
    let is_quotient = |(_, kind): &(ExprId, ExprKind)| matches!(kind, ExprKind::Binary(BinaryOp::Divide, ..));
    let folded: FxHashMap<ExprId, ExprKind> = record.folded.iter().copied().filter(is_quotient).collect();
    let remainders = OnceCell::new();
    for &(expr, conversion) in &record.made_floats {
        let kind = folded.get(&expr).unwrap_or(&ir[expr].kind);
        if let &ExprKind::Binary(BinaryOp::Divide, dividend, divisor) = kind
            && is_slip(program, [dividend, divisor], conversion)
            && !is_rounded(program, expr)
            && !remainders.get_or_init(|| remainders_of(program)).contains(&spelling_of(program, [dividend, divisor]))
        {
            findings.push(describe(program, expr, [dividend, divisor]));
        }
    }
}

type Spelling<'a> = [&'a [u8]; 2];

fn spelling_of<'a>(program: &Program<'a>, operands: [ExprId; 2]) -> Spelling<'a> {
    operands.map(|operand| program.shader.bytes(program.ir[operand].span))
}

/// The operands of each `%` and `mod`. Who takes the remainder of a division wants its whole quotient.
fn remainders_of<'a>(program: &Program<'a>) -> FxHashSet<Spelling<'a>> {
    let ir = program.ir;
    let operands = |expr: ExprId| match ir[expr].kind {
        ExprKind::Binary(BinaryOp::Remainder, left, right) => Some([left, right]),
        ExprKind::Builtin(id, list) if BuiltinFunction::of(id) == BuiltinFunction::Mod => {
            ir.arguments[list].try_into().ok()
        }
        _ => None,
    };
    // Leaving out the long operands keeps a chain of `%` from taking quadratic time.
    const LONGEST: usize = 200;
    let is_short = |[left, right]: &Spelling| left.len() + right.len() < LONGEST;
    program.shader.expressions().filter_map(operands).map(|it| spelling_of(program, it)).filter(is_short).collect()
}

/// Whole quotients are often meant, as in `float(SIZE / 2)` or `vec2(i % width, i / width)`.
fn is_slip(program: &Program, [dividend, divisor]: [ExprId; 2], conversion: Conversion) -> bool {
    let ir = program.ir;
    let is_number = |operand: ExprId| program.shader.is_literal(operand) && program.shader.is_written(ir[operand].span);
    match (ir.constant_integer(dividend), ir.constant_integer(divisor)) {
        // In a loop that counts up to 8, `i / 8` is meant to go from 0 to 1.
        (None, Some(b)) if program.parts.counts_up_to(unconverted(ir, dividend)).is_some_and(|last| last <= b) => true,
        (None, None) if is_size_of_image(program, divisor) && !is_size_of_image(program, dividend) => true,
        (None, None) if is_aspect_ratio(program, [dividend, divisor]) => true,
        // Nothing is lost. A division by zero has its own check.
        (Some(a), Some(b)) if a.checked_rem(b).is_none_or(|rest| rest == 0) => false,
        // `1 / 3`
        (Some(_), Some(_)) if is_number(dividend) => true,
        // Half of an odd size is its radius.
        (Some(_), Some(2)) => false,
        (Some(a), Some(b)) => a / b == 0 || conversion == Conversion::Implicit,
        // `1 / n`
        (Some(a), None) => a == 1 && is_number(dividend),
        (_, Some(2)) => false,
        _ => conversion == Conversion::Implicit,
    }
}

/// The vector that an expression takes components of.
fn vector_of(ir: &Ir, part: ExprId) -> Option<ExprId> {
    let (ExprKind::Swizzle(base, _) | ExprKind::Index(base, _)) = ir[part].kind else { return None };
    matches!(ir.types[ir[base].ty], Type::Vector(..)).then_some(base)
}

/// Whether an expression is the size of a texture or an image, or a component of that.
fn is_size_of_image(program: &Program, expr: ExprId) -> bool {
    let ir = program.ir;
    let expr = unconverted(ir, expr);
    let whole = vector_of(ir, expr).unwrap_or(expr);
    let ExprKind::Builtin(id, _) = ir[unconverted(ir, program.origin(whole))].kind else { return false };
    matches!(BuiltinFunction::of(id), BuiltinFunction::TextureSize | BuiltinFunction::ImageSize)
}

/// Whether a quotient is `size.x / size.y`, or `width / height`.
fn is_aspect_ratio(program: &Program, operands: [ExprId; 2]) -> bool {
    let ir = program.ir;
    if let [Some(a), Some(b)] = operands.map(|it| vector_of(ir, it)) {
        return is_same_place(ir, a, b);
    }
    let [Some(dividend), Some(divisor)] = operands.map(|it| program.shader.quote(ir[it].span)) else { return false };
    let [dividend, divisor] = [dividend, divisor].map(str::to_ascii_lowercase);
    dividend != divisor && dividend.replace("width", "height") == divisor
}

/// Whether a quotient is the first argument of `floor` or `mod`, which says that whole steps are wanted.
fn is_rounded(program: &Program, quotient: ExprId) -> bool {
    let shader = program.shader;
    let [.., name, Token { kind: TokenKind::LeftParen, .. }] = shader.tokens_before(program.ir[quotient].span) else {
        return false;
    };
    program.ir.constant(quotient).is_none() && matches!(shader.bytes(name.span()), b"floor" | b"mod" | b"trunc")
}

fn describe(program: &Program, quotient: ExprId, [dividend, divisor]: [ExprId; 2]) -> Diagnostic {
    let shader = program.shader;
    let ir = program.ir;
    let message = match ir.constant(quotient) {
        Some([value]) => format!("this divides integers, so the float that it gives is {}.0", value.as_i64()),
        _ => "this divides integers, so the float that it gives has no fraction".into(),
    };
    let finding = Diagnostic::new(Code::IntegerDivision, ir[quotient].span, message);
    let decimal = |operand: ExprId| {
        let text = shader.quote(ir[operand].span)?;
        (text.bytes().all(|byte| byte.is_ascii_digit()) && !text.starts_with('0')).then_some((ir[operand].span, text))
    };
    let numbers: Vec<_> = [dividend, divisor].into_iter().filter_map(decimal).collect();
    // ESSL does not convert the other operand.
    let needed = if shader.unit.env.is_es() { 2 } else { 1 };
    if numbers.len() < needed {
        return finding.help("convert both operands to floats before the division");
    }
    let mut finding = finding.help("write the numbers as floats");
    for (span, text) in numbers {
        finding = finding.edit(Edit::Replace(span, format!("{text}.0")));
    }
    finding
}
