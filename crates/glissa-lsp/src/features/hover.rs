//! Hover in the protocol's terms.

use glissa_ide::hover::{self, Hover};
use lsp_types::TextDocumentPositionParams;
use serde_json::{Value, json};

use crate::workspace::Workspace;

pub fn hover(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Value> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let analysis = workspace.analysis_at(&path, offset)?;
    let Hover { region, markdown } = hover::hover(&analysis, &path, offset)?;
    let contents = workspace.client.markup("/textDocument/hover/contentFormat", &markdown);
    Some(json!({ "contents": contents, "range": workspace.lines(&text).range(region.start, region.end) }))
}
