//! The checks that need no flow analysis. Each looks at one expression, statement or declaration at a time.

mod arithmetic;
mod binding_conflict;
mod discarded;
mod empty_body;
mod integer_division;
mod jumps;
mod padding;
mod shadow;
mod unsigned_comparison;
mod unused;

use glissa_ir::walk::statements;
use glissa_ir::{BinaryOp, ExprId, ExprKind, Stmt, StmtKind};
use glissa_source::Span;

use crate::Program;
use crate::findings::Findings;

pub fn run(program: &Program, findings: &mut Findings) {
    let shader = program.shader;
    let ir = program.ir;
    // The code that a constant turns off, as `N > 0` does in `N > 0 ? x / N : 0`.
    let mut disabled = Vec::new();
    let operations = shader.expressions().map(|expr| (expr, ir[expr].kind));
    for (expr, kind) in operations.chain(shader.record.folded.iter().copied()) {
        operation(program, expr, kind, &mut disabled, findings);
    }
    integer_division::check(program, findings);
    for &function in &shader.unit.functions {
        let body = ir[function].statements();
        disabled.extend(jumps::disabled_tail(ir, body));
        for statement in statements(body) {
            disable_branches(program, statement, &mut disabled);
        }
    }
    findings.drop_within(disabled);

    // These mistakes are the same whether or not the code runs.
    for &function in &shader.unit.functions {
        jumps::check(program, ir[function].statements(), findings);
        for statement in statements(ir[function].statements()) {
            discarded::check_statement(program, statement, findings);
            empty_body::check(program, statement, findings);
            unused::check_local(program, function, statement, findings);
        }
    }
    unused::check_unread(program, findings);
    unused::check_declarations(program, findings);
    binding_conflict::check(program, findings);
    shadow::check(program, findings);
    padding::check(program, findings);
}

/// `kind` is what the expression was before it was folded.
fn operation(program: &Program, expr: ExprId, kind: ExprKind, disabled: &mut Vec<Span>, findings: &mut Findings) {
    let ir = program.ir;
    match kind {
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
            let is_decided = ir.constant_integer(left) == Some((op == BinaryOp::Or).into());
            if is_decided {
                disabled.push(ir[right].span);
            }
        }
        ExprKind::Select(condition, then, otherwise) => match ir.constant_integer(condition) {
            Some(0) => disabled.push(ir[then].span),
            Some(_) => disabled.push(ir[otherwise].span),
            None => {}
        },
        ExprKind::Binary(op, left, right) | ExprKind::Assign(Some(op), left, right) => {
            arithmetic::check_operator(program, expr, op, [left, right], findings);
            unsigned_comparison::check(program, expr, op, [left, right], findings);
        }
        ExprKind::Builtin(id, list) => {
            arithmetic::check_call(program, expr, id, &ir.arguments[list], findings);
            unsigned_comparison::check_call(program, expr, id, &ir.arguments[list], findings);
        }
        ExprKind::Comma(left, right) => discarded::check_comma(program, expr, [left, right], findings),
        _ => {}
    }
}

fn span_of(body: &[Stmt]) -> Option<Span> {
    Some(body.first()?.span.to(body.last()?.span))
}

fn disable_branches(program: &Program, statement: &Stmt, disabled: &mut Vec<Span>) {
    let ir = program.ir;
    match &statement.kind {
        StmtKind::If(branches, _) => {
            for branch in branches {
                match ir.constant_integer(branch.condition) {
                    Some(0) => disabled.extend(span_of(&branch.body)),
                    Some(_) => {
                        // All that follows a branch which is always taken.
                        let taken = span_of(&branch.body).unwrap_or(ir[branch.condition].span).end();
                        if taken < statement.span.end() {
                            disabled.push(Span::at(taken.position() + 1).to(statement.span.end()));
                        }
                    }
                    None => {}
                }
            }
        }
        StmtKind::Block(body) => disabled.extend(jumps::disabled_tail(ir, body)),
        _ => {}
    }
}
