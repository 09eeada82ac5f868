//! `unsigned-comparison`: a test of whether an unsigned value is negative.

use glissa_ir::{BinaryOp, ExprId, ExprKind};
use glissa_preprocess::{Token, TokenKind};
use glissa_source::{Code, Diagnostic};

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
    let message = format!("this is always {outcome}, since an unsigned value is never negative");
    let operand = if let ExprKind::Convert(inner) = ir[value].kind { inner } else { value };
    let label = match operand == value {
        true => format!("this is `{}`", ir.types.spell(ir[value].ty, shader.names)),
        false => "the unsigned zero makes this unsigned".into(),
    };
    let finding = Diagnostic::new(Code::UnsignedComparison, ir[expr].at, message).label(ir[value].span, label);
    findings.push(finding.note("below zero, it wraps around to a large number"));
}

/// Whether the condition also compares the value with a limit, as `i >= 0 && i < size` does. What has wrapped around
/// then fails that test, and all is well.
fn has_upper_bound(program: &Program, comparison: ExprId, value: ExprId) -> bool {
    use TokenKind::*;
    let shader = program.shader;
    let [whole, own] = [comparison, value].map(|expr| program.ir[expr].span);
    let length = (own.end().position() - own.position()) as usize + 1;
    let spelling = shader.bytes(own);
    let is_inside = |token: &&Token| !matches!(token.kind, Semicolon | LeftBrace | RightBrace | Question);
    let before = shader.tokens_before(whole);
    let start = before.len() - before.iter().rev().take(REACH).take_while(is_inside).count();
    let after = &shader.tokens_from(whole.end())[1..];
    let end = after.iter().take(REACH).take_while(is_inside).count();
    [&before[start..], &after[..end]].into_iter().flat_map(|tokens| tokens.windows(length + 1)).any(|window| {
        let is_comparison = |token: &Token| matches!(token.kind, Less | LessEqual | Greater | GreaterEqual);
        let is_value = |tokens: &[Token]| shader.bytes(tokens[0].span().to(tokens[length - 1].span())) == spelling;
        is_comparison(&window[length]) && is_value(window) || is_comparison(&window[0]) && is_value(&window[1..])
    })
}
