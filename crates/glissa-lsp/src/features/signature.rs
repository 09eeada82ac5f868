//! The parameters of the call that is being written.

use glissa_sema::Entity;
use lsp_types::{
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation, TextDocumentPositionParams,
};

use crate::analysis::Symbol;
use crate::describe::Signature;
use crate::text::open_call;
use crate::workspace::Workspace;

pub fn help(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let (name, commas) = open_call(&text[..offset])?;
    let name = str::from_utf8(name).ok()?;
    let analysis = workspace.analysis(&path)?;
    let macros = analysis.record.macros.iter().filter(|it| analysis.text(it.name) == name).filter_map(|it| {
        let parameters = it.parameters.as_ref()?.iter().map(|&name| analysis.text(name).into());
        Some(Signature { head: name.into(), parameters: parameters.collect() })
    });
    let constructor = analysis.structs().find(|(_, it)| analysis.text(it.name) == name).map(|(id, it)| {
        let member = |index| analysis.summary(Symbol::Entity(Entity::Member(id, index)));
        Signature { head: name.into(), parameters: (0..it.members.len() as u32).map(member).collect() }
    });
    let own = analysis.functions_named(name).map(|id| analysis.signature(id));
    let built_in = analysis.overloads(name).into_iter().map(|(signature, _)| signature);
    let all: Vec<_> = macros.chain(constructor).chain(own).chain(built_in).collect();
    // The active signature is the first with enough parameters for the commas typed so far.
    let active = all.iter().position(|signature| signature.parameters.len() > commas as usize).unwrap_or(0);
    let signatures: Vec<_> = all.iter().map(information).collect();
    let help = SignatureHelp { signatures, active_signature: Some(active as u32), active_parameter: Some(commas) };
    (!all.is_empty()).then_some(help)
}

fn information(signature: &Signature) -> SignatureInformation {
    // The offsets are into `Signature::label`, which has `(` after the head and `, ` between parameters.
    let mut start = signature.head.len() as u32 + 1;
    let parameter = |text: &String| {
        let label = ParameterLabel::LabelOffsets([start, start + text.len() as u32]);
        start += text.len() as u32 + 2;
        ParameterInformation { label, documentation: None }
    };
    let parameters = Some(signature.parameters.iter().map(parameter).collect());
    SignatureInformation { label: signature.label(), documentation: None, parameters, active_parameter: None }
}
