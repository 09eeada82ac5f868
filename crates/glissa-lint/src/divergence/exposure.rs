//! Tells from the shape of the code whether a walk can find anything. Most samples stand outside all branches.

use glissa_ir::walk::statements;
use glissa_ir::{BinaryOp, ExprKind, StmtKind};
use glissa_source::Span;

use crate::Program;
use crate::spans::{Spans, whole_span};

/// The code that only some invocations of a call may run.
pub fn conditional_code(program: &Program) -> Spans {
    let ir = program.ir;
    let forks = |kind| matches!(kind, ExprKind::Select(..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..));
    let expressions = program.shader.expressions().filter(|&expr| forks(ir[expr].kind));
    let mut spans: Vec<Span> = expressions.map(|expr| ir[expr].span).collect();
    for function in program.shader.unit.functions.iter().map(|&id| &ir[id]) {
        for statement in function.statements() {
            if matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Return(_)) {
                continue;
            }
            // After a statement that may return, all the rest is conditional.
            let mut inner = statements(std::slice::from_ref(statement));
            if inner.any(|it| matches!(it.kind, StmtKind::Return(_))) {
                spans.push(statement.span.to(function.end));
                break;
            }
            spans.push(statement.span);
        }
    }
    Spans::new(spans)
}

/// Whether any of the places is in conditional code, or a call that leads to one is.
pub fn is_exposed(program: &Program, conditional: &Spans, places: Vec<Span>) -> bool {
    let ir = program.ir;
    if places.iter().any(|&place| conditional.contain(place)) {
        return true;
    }
    let places = Spans::new(places);
    let mut leads_there = vec![false; ir.functions.len()];
    for &id in &program.effects.callees_first {
        let body = whole_span(&ir[id]);
        leads_there[id.index()] = places.any_within(body);
        for &action in program.effects.actions_in(ir, body) {
            if matches!(ir[action].kind, ExprKind::Call(callee, _) if leads_there[callee.index()]) {
                if conditional.contain(ir[action].span) {
                    return true;
                }
                leads_there[id.index()] = true;
            }
        }
    }
    // The initializer of a global may call under a condition too.
    program.shader.unit.initializer_calls.iter().any(|(callee, _)| leads_there[callee.index()])
}
