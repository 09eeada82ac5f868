//! `empty-body`: a `;` that ends an `if`, an `else` or a loop before its body.

use glissa_ir::{LoopKind, Stmt, StmtKind};
use glissa_preprocess::{Token, TokenKind};
use glissa_source::{Code, Diagnostic, Edit, Span};

use crate::Program;
use crate::findings::Findings;

pub fn check(program: &Program, statement: &Stmt, findings: &mut Findings) {
    let shader = program.shader;
    let (keyword, name) = match &statement.kind {
        StmtKind::If(branches, None) if let Some(last) = branches.last().filter(|it| it.body.is_empty()) => {
            (last.span, "`if`")
        }
        StmtKind::If(_, otherwise) if otherwise.as_deref().is_none_or(<[Stmt]>::is_empty) => {
            return check_else(program, statement, findings);
        }
        StmtKind::Loop(repeated) if repeated.body.is_empty() && repeated.kind != LoopKind::DoWhile => {
            (statement.span, "loop")
        }
        _ => return,
    };
    let Some((_, [closing, semicolon, next, ..])) = shader.parenthesized(keyword.start()) else { return };
    // A loop may do all its work in its head.
    let is_loop = matches!(statement.kind, StmtKind::Loop(_));
    if is_stray(program, closing, semicolon) && (!is_loop || looks_like_body(program, keyword, next)) {
        report(name, semicolon, next, findings);
    }
}

fn check_else(program: &Program, statement: &Stmt, findings: &mut Findings) {
    let shader = program.shader;
    let end = statement.span.end();
    if let ([.., keyword], [semicolon, next, ..]) = (shader.tokens_before(end), shader.tokens_from(end))
        && shader.bytes(keyword.span()) == b"else"
        && is_stray(program, keyword, semicolon)
        && looks_like_body(program, keyword.span(), next)
    {
        report("`else`", semicolon, next, findings);
    }
}

/// A `;` on a line of its own is meant, and so is one after a macro that gives nothing.
fn is_stray(program: &Program, before: &Token, semicolon: &Token) -> bool {
    let shader = program.shader;
    let both = shader.bytes(before.span().to(semicolon.span()));
    let between = both.get(shader.bytes(before.span()).len()..).unwrap_or_default();
    semicolon.kind == TokenKind::Semicolon
        && shader.is_written(semicolon.span())
        && between.iter().all(|byte| b" \t;".contains(byte))
}

/// Whether what follows is a block, or is indented below the keyword.
fn looks_like_body(program: &Program, keyword: Span, next: &Token) -> bool {
    let [own, following] = [keyword, next.span()].map(|span| program.shader.sources.locate(span).unwrap_or_default());
    next.kind == TokenKind::LeftBrace || following.line > own.line && following.column > own.column
}

fn report(name: &str, semicolon: &Token, next: &Token, findings: &mut Findings) {
    let finding =
        Diagnostic::new(Code::EmptyBody, semicolon.span(), format!("this `;` is the whole body of the {name}"));
    findings.push(match next.kind {
        TokenKind::RightBrace => finding,
        _ => finding.help("remove the `;`").edit(Edit::Replace(semicolon.span(), String::new())),
    });
}
