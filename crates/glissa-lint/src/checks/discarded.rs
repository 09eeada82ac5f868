//! `unused-result`, `unused-comparison` and `missing-constructor`: a value that is computed and thrown away.

use glissa_builtins::BuiltinFunction;
use glissa_ir::{BinaryOp, ExprFlags, ExprId, ExprKind, Stmt, StmtKind, Storage, TypeId};
use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit};

use crate::Program;
use crate::arguments::changes_something;
use crate::findings::Findings;
use crate::places::variable_of;

pub fn check_statement(program: &Program, statement: &Stmt, findings: &mut Findings) {
    let ir = program.ir;
    let mut expr = match &statement.kind {
        // A `switch` without cases leaves its selector as a statement.
        &StmtKind::Expr(expr) if ir[expr].span.position() <= statement.span.position() + 1 => expr,
        StmtKind::Loop(repeated) => match repeated.step {
            Some(step) => step,
            None => return,
        },
        _ => return,
    };
    if let ExprKind::Comma(_, last) = ir[expr].kind {
        expr = last;
    }
    let shader = program.shader;
    let what = match ir[expr].kind {
        _ if ir[expr].ty == TypeId::VOID => return,
        ExprKind::Call(callee, _) if program.effects.is_pure(callee) => {
            format!("`{}`", shader.names.text(ir[callee].name))
        }
        ExprKind::Builtin(id, _) if !changes_something(id) => format!("`{}`", BuiltinFunction::of(id)),
        ExprKind::Unary(op, _) if op.writes() => return,
        // `x;` is how a shader says that it does not need `x`.
        ExprKind::Assign(..) | ExprKind::Call(..) | ExprKind::Builtin(..) | ExprKind::Variable(_) => return,
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) | ExprKind::Select(..)
            if program.effects.has_any(ir, expr) =>
        {
            return;
        }
        ExprKind::Binary(op, left, _) if op.is_comparison() => {
            return findings.push(comparison(program, expr, op, left));
        }
        _ => "this expression".into(),
    };
    // A macro that is turned off often leaves its argument, or a 0.
    if shader.sources.expansion(statement.span).is_none() {
        let finding = Diagnostic::new(Code::UnusedResult, ir[expr].span, format!("the result of {what} is not used"));
        let is_call = matches!(ir[expr].kind, ExprKind::Call(..) | ExprKind::Builtin(..));
        findings.push(if is_call { finding.note("it changes nothing, not even its arguments") } else { finding });
    }
}

fn comparison(program: &Program, expr: ExprId, op: BinaryOp, left: ExprId) -> Diagnostic {
    let ir = program.ir;
    let finding = Diagnostic::new(Code::UnusedComparison, ir[expr].at, "the result of this comparison is not used");
    let is_writable = variable_of(ir, left).is_some_and(|variable| {
        use Storage::*;
        matches!(ir[variable].qualifiers.storage, Temporary | Global | Parameter(_) | Out | Buffer | Shared)
    });
    if op == BinaryOp::Equal && is_writable {
        finding.help("assign with `=`").edit(Edit::Replace(ir[expr].at, "=".into()))
    } else {
        finding
    }
}

pub fn check_comma(program: &Program, expr: ExprId, [left, right]: [ExprId; 2], findings: &mut Findings) {
    let ir = program.ir;
    let shader = program.shader;
    // Of `(a, b, c)`, only the first comma is reported. Analysis makes commas of its own around `out` arguments.
    let is_first = !matches!(ir[left].kind, ExprKind::Comma(..));
    let is_written = shader.tokens_from(ir[expr].at).first().is_some_and(|token| token.kind == TokenKind::Comma);
    if !is_first || !is_written || ir[right].flags.contains(ExprFlags::COPY_OUT) || program.effects.has_any(ir, left) {
        return;
    }
    let is_parenthesized = shader.tokens_before(ir[left].span).last().is_some_and(|it| it.kind == TokenKind::LeftParen);
    let finding = if is_parenthesized && !program.effects.has_any(ir, right) {
        Diagnostic::new(Code::MissingConstructor, ir[left].span, "these parentheses give only the last of their values")
            .label(ir[expr].at, "this is the comma operator")
            .help("put a constructor, such as `vec2`, or the name of a function before them")
    } else if ir[left].ty != TypeId::VOID && !matches!(ir[left].kind, ExprKind::Variable(_)) {
        Diagnostic::new(Code::UnusedResult, ir[left].span, "the comma operator throws this value away")
    } else {
        return;
    };
    findings.push(finding);
}
