//! The parameters of the call that is being written.

use glissa_sema::Entity;
use glissa_source::Region;
use lsp_types::TextDocumentPositionParams;
use serde_json::{Value, json};

use crate::analysis::Symbol;
use crate::describe::Signature;
use crate::reference;
use crate::text::open_call;
use crate::workspace::Workspace;

const INFORMATION: &str = "/textDocument/signatureHelp/signatureInformation";

pub fn help(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Value> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let (name, commas) = open_call(&text[..offset])?;
    let name = str::from_utf8(name).ok()?;
    let analysis = workspace.analysis_at(&path, offset)?;
    let macros = analysis.record.macros.iter().filter(|it| analysis.text(it.name) == name).filter_map(|it| {
        let parameters = it.parameters.as_ref()?.iter().map(|&name| analysis.text(name).into());
        Some(Signature { head: name.into(), parameters: parameters.collect() })
    });
    let constructor = analysis.structs().find(|(_, it)| analysis.text(it.name) == name).map(|(id, it)| {
        let member = |index| analysis.summary(Symbol::Entity(Entity::Member(id, index)));
        Signature { head: name.into(), parameters: (0..it.members.len() as u32).map(member).collect() }
    });
    // The name is a part of the text.
    let start = (name.as_ptr().addr() - text.as_ptr().addr()) as u32;
    let call = analysis.occurrences_in(&path).find(|(region, _)| region.start == start);
    let mut own: Vec<_> = analysis.functions_named(name).collect();
    own.sort_by_key(|&id| call.is_none_or(|(_, it)| it.symbol != Symbol::Entity(Entity::Function(id))));
    let mut all: Vec<_> = macros.chain(constructor).chain(own.into_iter().map(|id| analysis.signature(id))).collect();
    let file = analysis.sources().files().map(|it| it.0).find(|&id| analysis.path(id).is_some_and(|it| **it == path));
    let own_count = all.len();
    all.extend(
        analysis
            .overloads(name, file.map(|file| Region { file, start, end: start + name.len() as u32 }))
            .into_iter()
            .map(|(signature, _)| signature),
    );

    // The active signature is the first with enough parameters for the commas typed so far.
    let active = all.iter().position(|signature| signature.parameters.len() > commas as usize).unwrap_or(0);
    let client = &workspace.client;
    let has_offsets = client.has(&format!("{INFORMATION}/parameterInformation/labelOffsetSupport"));
    let mut signatures: Vec<_> = all.iter().map(|signature| information(signature, has_offsets)).collect();
    let documentation = client.markup(&format!("{INFORMATION}/documentationFormat"), &reference::function(name).text);
    signatures[own_count..].iter_mut().for_each(|signature| signature["documentation"] = documentation.clone());
    (!all.is_empty()).then(|| json!({ "signatures": signatures, "activeSignature": active, "activeParameter": commas }))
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
