//! Places a finding in the open file, and puts it in the protocol's terms.

use std::path::Path;

use glissa::{Location, Message};
use glissa_ide::paths::path_named;
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticTag, NumberOrString};

use super::{Finding, is_about_unused, place};
use crate::text::Lines;
use crate::workspace::Workspace;

/// `is_root` says whether the file is the shader of its build, and not a header.
pub fn diagnostic(
    workspace: &Workspace,
    path: &Path,
    is_root: bool,
    lines: &Lines,
    finding: &Finding,
) -> Option<Diagnostic> {
    let message = &finding.message;
    let own = message.location();
    let is_here = |at: &Location| path_named(&at.file) == path;
    let range_of = |at: &Location| lines.range(at.bytes.start as u32, at.bytes.end as u32);
    // The message's place, if it is shown at another.
    let mut origin = None;
    let range = match own {
        Some(own) if is_here(&own) => Some(range_of(&own)),
        // What is wrong in an included file is shown at the `#include`.
        Some(own) => {
            origin = Some(own);
            message.include_chain().into_iter().find(is_here).as_ref().map(range_of)
        }
        // A message of linking may have only labels.
        None => message.labels().iter().map(|label| &label.location).find(|at| is_here(at)).map(range_of),
    };
    // A message without a place in this file goes on the first line of the shader, and is not shown in a header.
    let range = match range {
        Some(range) => range,
        None if is_root => lines.range(0, lines.line(0).end as u32),
        None => return None,
    };

    let client = &workspace.client;
    // Editors fade what is unused.
    let is_faded = is_about_unused(message) && client.lists("/textDocument/publishDiagnostics/tagSupport/valueSet", 1);
    let takes_related = client.has("/textDocument/publishDiagnostics/relatedInformation");
    Some(Diagnostic {
        range,
        severity: Some(finding.severity),
        code: Some(NumberOrString::String(message.code().into())),
        source: Some("glissa".into()),
        message: text(finding, origin.as_ref()),
        tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
        related_information: takes_related.then(|| related(workspace, message, origin)),
        ..Diagnostic::default()
    })
}

fn text(finding: &Finding, origin: Option<&Location>) -> String {
    let message = &finding.message;
    let mut text = String::new();
    if let Some(at) = origin {
        text += &format!("in {}, line {}: ", Path::new(&at.file).file_name().unwrap_or_default().display(), at.line);
    }
    if let Some(own) = &finding.text {
        text += own;
    } else {
        text += message.text();
        text.extend(message.notes().iter().map(|note| format!("\nnote: {note}")));
        text.extend(message.helps().iter().map(|help| format!("\nhelp: {help}")));
    }
    if let Some(note) = &finding.note {
        text += &format!("\nnote: {note}");
    }
    text
}

fn related(workspace: &Workspace, message: &Message, origin: Option<Location>) -> Vec<DiagnosticRelatedInformation> {
    let origin = origin.map(|at| (at, message.text().to_owned()));
    let labels = message.labels().into_iter().map(|label| (label.location, label.text));
    let information = |(at, message): (Location, String)| {
        let location = workspace.locations(&[place(&at.file, at.bytes)]).pop()?;
        Some(DiagnosticRelatedInformation { location, message })
    };
    origin.into_iter().chain(labels).filter(|(_, text)| !text.is_empty()).filter_map(information).collect()
}
