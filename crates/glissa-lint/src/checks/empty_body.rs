//! `empty-body`: a `;` that ends an `if` or a loop before its body.

use glissa_ir::{LoopKind, Stmt, StmtKind};
use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit};

use crate::Program;
use crate::findings::Findings;

pub fn check(program: &Program, statement: &Stmt, findings: &mut Findings) {
    let shader = program.shader;
    let (keyword, name) = match &statement.kind {
        StmtKind::If(branches, None) => match branches.last() {
            Some(last) if last.body.is_empty() => (last.span, "`if`"),
            _ => return,
        },
        StmtKind::Loop(repeated) if repeated.body.is_empty() && repeated.kind != LoopKind::DoWhile => {
            (statement.span, "loop")
        }
        _ => return,
    };
    let Some((_, [closing, semicolon, next, ..])) = shader.parenthesized(keyword.start()) else { return };
    // A `;` on a line of its own is meant, and so is one after a macro that gives nothing.
    let between = shader.bytes(closing.span().to(semicolon.span()));
    let is_stray = semicolon.kind == TokenKind::Semicolon
        && shader.is_written(semicolon.span())
        && between.iter().all(|byte| b") \t;".contains(byte));
    if !is_stray {
        return;
    }
    // A loop may do all its work in its head. Then no block follows, and nothing is indented below it.
    if let StmtKind::Loop(_) = statement.kind {
        let [own, following] = [keyword, next.span()].map(|span| shader.sources.locate(span).unwrap_or_default());
        let is_indented = following.line > own.line && following.column > own.column;
        if next.kind != TokenKind::LeftBrace && !is_indented {
            return;
        }
    }
    let finding =
        Diagnostic::new(Code::EmptyBody, semicolon.span(), format!("this `;` is the whole body of the {name}"));
    findings.push(match next.kind {
        TokenKind::RightBrace => finding,
        _ => finding.help("remove the `;`").edit(Edit::Replace(semicolon.span(), String::new())),
    });
}
