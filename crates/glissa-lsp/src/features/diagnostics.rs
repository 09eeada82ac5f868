//! The messages of the build, and their edits as quick fixes.

use std::collections::HashMap;
use std::path::Path;

use glissa::{CheckGroup, Message, Severity};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    DiagnosticTag, Location, NumberOrString, PublishDiagnosticsParams, Range, TextEdit, WorkspaceEdit,
};

use crate::analysis::Place;
use crate::text::Lines;
use crate::workspace::{Workspace, path_named, path_of};

const MOST_MESSAGES: usize = 200;

pub fn publish(workspace: &mut Workspace, path: &Path) -> Option<PublishDiagnosticsParams> {
    let diagnostics = of_file(workspace, path)?.into_iter().map(|(diagnostic, _)| diagnostic).collect();
    let document = &workspace.documents[path];
    Some(PublishDiagnosticsParams::new(document.uri.clone(), diagnostics, Some(document.version)))
}

fn of_file(workspace: &mut Workspace, path: &Path) -> Option<Vec<(Diagnostic, Message)>> {
    let document = workspace.documents.get_mut(path)?;
    let job = workspace.texts.job(&document.recipe);
    let is_root = document.recipe.build.path == path;
    let result = job.check();
    document.needs = job.asked();
    let messages = result.as_ref().map_or_else(|error| error.messages(), |output| output.warnings());
    if messages.is_empty() {
        return Some(Vec::new());
    }
    let text = workspace.texts.read(path)?;
    let lines = Lines::new(&text, workspace.encoding);
    let convert = |message: &Message| {
        // What is wrong in an included file is shown at the `#include`.
        let own = message.location();
        let mut chain = own.iter().cloned().chain(message.include_chain()).enumerate();
        let (depth, range) = match chain.find(|(_, at)| path_named(&at.file) == path) {
            Some((depth, at)) => (depth, lines.range(at.bytes.start as u32, at.bytes.end as u32)),
            // A message without a place in this file goes on the first line of the shader, and is not shown in a
            // header.
            None if is_root => (usize::from(own.is_some()), lines.range(0, lines.line(0).end as u32)),
            None => return None,
        };
        let own = if depth > 0 { own } else { None };
        let origin = own.iter().map(|at| {
            format!("in {}, line {}: ", Path::new(&at.file).file_name().unwrap_or_default().display(), at.line)
        });
        let mut text: String = origin.chain([message.text().into()]).collect();
        text.extend(message.notes().iter().map(|note| format!("\nnote: {note}")));
        text.extend(message.helps().iter().map(|help| format!("\nhelp: {help}")));
        let labels = message.labels().into_iter().map(|label| (label.location, label.text));
        let related =
            own.map(|at| (at, message.text().into())).into_iter().chain(labels).filter(|(_, text)| !text.is_empty());
        let related = related.filter_map(|(at, message)| {
            Some(DiagnosticRelatedInformation { location: locate(workspace, &at.file, at.bytes)?, message })
        });
        let diagnostic = Diagnostic {
            range,
            severity: Some(if message.severity() == Severity::Error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(message.code().into())),
            source: Some("glissa".into()),
            message: text,
            // Editors fade what is unused.
            tags: message
                .check()
                .filter(|it| it.group() == CheckGroup::Unused)
                .map(|_| vec![DiagnosticTag::UNNECESSARY]),
            related_information: Some(related.collect()),
            ..Diagnostic::default()
        };
        Some((diagnostic, message.clone()))
    };
    Some(messages.iter().filter_map(convert).take(MOST_MESSAGES).collect())
}

fn locate(workspace: &Workspace, file: &str, bytes: std::ops::Range<usize>) -> Option<Location> {
    workspace
        .locations(&[Place { path: path_named(file).into(), start: bytes.start as u32, end: bytes.end as u32 }])
        .pop()
}

pub fn fixes(workspace: &mut Workspace, params: CodeActionParams) -> Option<Vec<CodeAction>> {
    let all = of_file(workspace, &path_of(&params.text_document.uri))?;
    let is_near = |range: Range| range.start.line <= params.range.end.line && params.range.start.line <= range.end.line;
    let fix = |(diagnostic, message): (Diagnostic, Message)| {
        let edits = message.edits();
        let mut changes = HashMap::<_, Vec<_>>::new();
        let title = match (message.helps().last(), edits.first()?) {
            (Some(help), _) => help.clone(),
            (_, edit) if edit.replacement.is_empty() => "remove this".into(),
            (_, edit) => format!("write `{}`", edit.replacement.trim()),
        };
        for edit in edits {
            let Location { uri, range } = locate(workspace, &edit.file, edit.bytes)?;
            changes.entry(uri).or_default().push(TextEdit::new(range, edit.replacement));
        }
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic]),
            edit: Some(WorkspaceEdit::new(changes)),
            is_preferred: Some(true),
            ..CodeAction::default()
        })
    };
    Some(all.into_iter().filter(|(diagnostic, _)| is_near(diagnostic.range)).filter_map(fix).collect())
}
