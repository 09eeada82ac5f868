//! The error for a mistake that has been mended.

use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit, Expansion, Span};

use super::{Change, Mender};
use crate::parser::Fault;

pub fn brace(mender: &Mender, change: Change, brace: Span) -> Diagnostic {
    let before = mender.tokens[change.index().saturating_sub(1)].span();
    match change {
        Change::Insert(_, TokenKind::RightBrace) => {
            let error = Diagnostic::new(Code::Syntax, brace, "this `{` is never closed");
            // The end of a long block is where the reader must go.
            let is_long = mender.sources.line(before).abs_diff(mender.sources.line(brace)) > 1;
            let error = if is_long { error.reported_at(before) } else { error };
            error
                .label(before, "by the indentation, `}` belongs after this")
                .edit(Edit::InsertAfter(before, " }".into()))
        }
        Change::Insert(..) => Diagnostic::new(Code::Syntax, before, "`{` is missing after this")
            .label(brace, "by the indentation, this closes it")
            .edit(Edit::InsertAfter(before, " {".into())),
        _ => Diagnostic::new(Code::Syntax, brace, "by the indentation, this `}` closes nothing")
            .help("leave it out")
            .edit(Edit::Replace(brace, String::new())),
    }
}

/// The first line stays that of the token where parsing failed, which is the line that glslang names.
pub fn change(mender: &Mender, fault: &Fault, change: Change, is_certain: bool) -> Diagnostic {
    let span = |index: usize| mender.tokens[index].span();
    let at = span(change.index());
    let before = change.index().saturating_sub(1);
    let error = Diagnostic { labels: Vec::new(), edits: Vec::new(), ..fault.error.clone() };
    match change {
        Change::Insert(_, TokenKind::Semicolon) if mender.tokens[before].kind == TokenKind::RightBrace => {
            let message = format!("`;` is missing after the `}}` on line {}", mender.line(before));
            Diagnostic::new(Code::Syntax, span(before), message)
                .reported_at(span(fault.at))
                .help("a structure, a block or a list of values ends in `};`")
                .edit(Edit::InsertAfter(span(before), ";".into()))
        }
        _ if !is_certain => error,
        Change::Insert(_, TokenKind::Identifier) | Change::Replace(..) => error,
        Change::Insert(_, kind) => {
            let text = kind.spelling();
            error
                .label(span(before), format!("`{text}` belongs after this"))
                .edit(Edit::InsertAfter(span(before), text.into()))
        }
        Change::Delete(_) => error.label(at, "this is one too many").edit(Edit::Replace(at, String::new())),
        Change::Swap(index) => error.label(at.to(span(index + 1)), "these two may be the wrong way round"),
    }
}

/// For an error at the `;` of `#define COUNT 8;`.
pub fn macro_semicolon(mender: &Mender, fault: &Fault) -> Option<Diagnostic> {
    let token = mender.tokens[fault.at];
    let next = mender.tokens.get(fault.at + 1)?;
    let is_last =
        token.kind == TokenKind::Semicolon && mender.sources.region(next.span()) != mender.sources.region(token.span());
    let Expansion { name, semicolon, .. } =
        mender.sources.expansion(token.span()).filter(|it| is_last && !it.semicolon.is_none())?;
    let message = format!("the macro `{}` ends in a `;`, which does not fit here", mender.names.text(name));
    let error = Diagnostic::new(Code::Syntax, semicolon, message)
        .reported_at(token.span())
        .label(token.span(), "it is used here");
    Some(error.help("a `#define` needs no `;`: leave it out").edit(Edit::Replace(semicolon, String::new())))
}
