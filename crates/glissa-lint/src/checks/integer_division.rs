//! `integer-division`: a quotient of integers that has lost its fraction, and is then made a float.

use glissa_ir::{BinaryOp, ExprId, ExprKind};
use glissa_sema::Conversion;
use glissa_source::{Code, Diagnostic, Edit};
use rustc_hash::FxHashMap;

use crate::Program;
use crate::findings::Findings;

pub fn check(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    let record = program.shader.record;
    let is_quotient = |(_, kind): &(ExprId, ExprKind)| matches!(kind, ExprKind::Binary(BinaryOp::Divide, ..));
    let folded: FxHashMap<ExprId, ExprKind> = record.folded.iter().copied().filter(is_quotient).collect();
    for &(expr, conversion) in &record.made_floats {
        let kind = folded.get(&expr).unwrap_or(&ir[expr].kind);
        if let &ExprKind::Binary(BinaryOp::Divide, dividend, divisor) = kind
            && is_slip(program, [dividend, divisor], conversion)
        {
            findings.push(describe(program, expr, [dividend, divisor]));
        }
    }
}

/// Whole quotients are often meant, as in `float(SIZE / 2)` or `vec2(i % width, i / width)`.
fn is_slip(program: &Program, [dividend, divisor]: [ExprId; 2], conversion: Conversion) -> bool {
    let ir = program.ir;
    let is_number = |operand: ExprId| program.shader.is_literal(operand) && program.shader.is_written(ir[operand].span);
    match (ir.constant_integer(dividend), ir.constant_integer(divisor)) {
        (Some(a), Some(b)) if a.checked_rem(b).is_none_or(|rest| rest == 0) => false,
        (Some(_), Some(_)) if is_number(dividend) => true,
        // Half of an odd size is its radius.
        (Some(_), Some(2)) => false,
        (Some(a), Some(b)) => a / b == 0 || conversion == Conversion::Implicit,
        (Some(a), None) => a == 1 && is_number(dividend),
        (_, Some(2)) => false,
        _ => conversion == Conversion::Implicit,
    }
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
    if numbers.len() < if shader.unit.env.is_es() { 2 } else { 1 } {
        return finding.help("convert both operands to floats before the division");
    }
    let finding = finding.help("write the numbers as floats");
    numbers.into_iter().fold(finding, |finding, (span, text)| finding.edit(Edit::Replace(span, format!("{text}.0"))))
}
