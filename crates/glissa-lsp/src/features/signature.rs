//! Signature help in the protocol's terms.

use glissa_ide::{Signature, signatures};
use lsp_types::TextDocumentPositionParams;
use serde_json::{Value, json};

use crate::workspace::Workspace;

const INFORMATION: &str = "/textDocument/signatureHelp/signatureInformation";

pub fn help(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Value> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let help = signatures::help(&path, &text[..offset], || workspace.analysis_at(&path, offset))?;
    let client = &workspace.client;
    let has_offsets = client.has(&format!("{INFORMATION}/parameterInformation/labelOffsetSupport"));
    let mut all: Vec<_> = help.signatures.iter().map(|signature| information(signature, has_offsets)).collect();
    let documentation = client.markup(&format!("{INFORMATION}/documentationFormat"), &help.documentation);
    for built_in in &mut all[help.own_count..] {
        built_in["documentation"] = documentation.clone();
    }
    Some(
        json!({ "signatures": all, "activeSignature": help.active_signature, "activeParameter": help.active_parameter }),
    )
}

fn information(signature: &Signature, has_offsets: bool) -> Value {
    // The offsets are into `Signature::label`, which has `(` after the head and `, ` between parameters.
    let mut start = signature.head.len() + 1;
    let parameter = |text: &String| {
        let label = if has_offsets { json!([start, start + text.len()]) } else { json!(text) };
        start += text.len() + 2;
        json!({ "label": label })
    };
    json!({ "label": signature.label(), "parameters": signature.parameters.iter().map(parameter).collect::<Value>() })
}
