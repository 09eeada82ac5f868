//! Formats a file, or some of its lines.

use glissa::format::{Indentation, respacings};
use lsp_types::{DocumentFormattingParams, DocumentRangeFormattingParams, FormattingOptions, Range, TextEdit, Url};

use crate::workspace::Workspace;

pub fn of_document(workspace: &mut Workspace, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    edits(workspace, &params.text_document.uri, &params.options)
}

/// The whole file decides the indentation. An edit is kept if the token after it is on one of the lines.
pub fn of_range(workspace: &mut Workspace, params: DocumentRangeFormattingParams) -> Option<Vec<TextEdit>> {
    let Range { start, end } = params.range;
    let last = if end.character == 0 && end.line > start.line { end.line - 1 } else { end.line };
    let mut edits = edits(workspace, &params.text_document.uri, &params.options)?;
    edits.retain(|edit| (start.line..=last).contains(&edit.range.end.line));
    // The space before the first token reaches up to the lines above, which stay as they are.
    if let Some(first) = edits.first_mut().filter(|edit| edit.range.start.line < start.line) {
        first.range.start = lsp_types::Position::new(first.range.end.line, 0);
        first.new_text = first.new_text.rsplit(['\n', '\r']).next().unwrap_or_default().into();
    }
    Some(edits)
}

fn edits(workspace: &Workspace, uri: &Url, options: &FormattingOptions) -> Option<Vec<TextEdit>> {
    let (_, text) = workspace.document(uri)?;
    let lines = workspace.lines(&text);
    let indentation =
        if options.insert_spaces { Indentation::Spaces(options.tab_size.clamp(1, 16) as u8) } else { Indentation::Tab };
    let all = respacings(&text, indentation).into_iter();
    Some(all.map(|it| TextEdit::new(lines.range(it.bytes.start as u32, it.bytes.end as u32), it.replacement)).collect())
}
