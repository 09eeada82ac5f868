//! `unsigned-comparison`: a test of whether an unsigned value is negative.

use glissa_builtins::BuiltinFunction;
use glissa_ir::{BinaryOp, BuiltinId, ExprId, ExprKind};
use glissa_preprocess::{Token, TokenKind};
use glissa_source::{Code, Diagnostic, Span};

use crate::Program;
use crate::findings::Findings;

/// How many tokens on each side are searched for the other half of a range test.
const REACH: usize = 48;

pub fn check(program: &Program, expr: ExprId, op: BinaryOp, [left, right]: [ExprId; 2], findings: &mut Findings) {
    let ir = program.ir;
    let shader = program.shader;
    let (value, zero, outcome) = match op {
        BinaryOp::GreaterEqual => (left, right, true),
        BinaryOp::Less => (left, right, false),
        BinaryOp::LessEqual => (right, left, true),
        BinaryOp::Greater => (right, left, false),
        _ => return,
    };
    let is_unsigned = ir.types.scalar_of(ir[value].ty).is_some_and(|scalar| scalar.is_unsigned());
    if !is_unsigned || ir.constant_integer(zero) != Some(0) || ir.constant(value).is_some() {
        return;
    }
    // A zero that has a name may be another number in another build.
    if !shader.is_literal(zero) || !shader.is_written(ir[zero].span) || has_upper_bound(program, expr, value) {
        return;
    }
    let label = match ir[value].kind {
        ExprKind::Convert(_) => "the unsigned zero makes this unsigned".into(),
        _ => format!("this is `{}`", ir.types.spell(ir[value].ty, shader.names)),
    };
    findings.push(always(outcome, ir[expr].at).label(ir[value].span, label));
}

fn always(outcome: bool, at: Span) -> Diagnostic {
    let message = format!("this is always {outcome}, since an unsigned value is never negative");
    Diagnostic::new(Code::UnsignedComparison, at, message).note("below zero, it wraps around to a large number")
}

/// The same for the functions that compare vectors.
pub fn check_call(program: &Program, call: ExprId, id: BuiltinId, arguments: &[ExprId], findings: &mut Findings) {
    let ir = program.ir;
    let (value, zero, outcome) = match (BuiltinFunction::of(id), arguments) {
        (BuiltinFunction::GreaterThanEqual, &[value, zero]) => (value, zero, true),
        (BuiltinFunction::LessThan, &[value, zero]) => (value, zero, false),
        _ => return,
    };
    let is_unsigned = ir.types.scalar_of(ir[value].ty).is_some_and(|scalar| scalar.is_unsigned());
    let is_zero = ir.constant(zero).is_some_and(|values| values.iter().all(|it| it.as_f64() == 0.0));
    if !is_unsigned || !is_zero || ir.constant(value).is_some() {
        return;
    }
    // As for scalars, a test against an upper bound beside it catches what has wrapped around.
    let shader = program.shader;
    let is_comparison =
        |token: &Token| [&b"lessThan"[..], b"greaterThan"].iter().any(|it| shader.bytes(token.span()).starts_with(it));
    if !neighbours(program, call).into_iter().flatten().any(is_comparison) {
        findings.push(always(outcome, ir[call].at));
    }
}

/// The tokens of the same condition, before and after a comparison.
fn neighbours<'a>(program: &Program<'a>, comparison: ExprId) -> [&'a [Token]; 2] {
    use TokenKind::*;
    let whole = program.ir[comparison].span;
    let is_inside = |token: &&Token| !matches!(token.kind, Semicolon | LeftBrace | RightBrace | Question);
    let before = program.shader.tokens_before(whole);
    let start = before.len() - before.iter().rev().take(REACH).take_while(is_inside).count();
    let after = &program.shader.tokens_from(whole.end())[1..];
    let end = after.iter().take(REACH).take_while(is_inside).count();
    [&before[start..], &after[..end]]
}

/// Whether the condition also compares the value with a limit, as `i >= 0 && i < size` does. What has wrapped around
/// then fails that test, and all is well.
fn has_upper_bound(program: &Program, comparison: ExprId, value: ExprId) -> bool {
    use TokenKind::*;
    let shader = program.shader;
    let own = program.ir[value].span;
    let length = (own.end().position() - own.position()) as usize + 1;
    let spelling = shader.bytes(own);
    // Each window has room for the value and an operator, in either order.
    neighbours(program, comparison).into_iter().flat_map(|tokens| tokens.windows(length + 1)).any(|window| {
        let is_comparison = |token: &Token| matches!(token.kind, Less | LessEqual | Greater | GreaterEqual);
        let is_value = |tokens: &[Token]| shader.bytes(tokens[0].span().to(tokens[length - 1].span())) == spelling;
        is_comparison(&window[length]) && is_value(window) || is_comparison(&window[0]) && is_value(&window[1..])
    })
}
