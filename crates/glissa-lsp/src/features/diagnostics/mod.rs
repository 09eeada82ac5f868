//! The messages of a file's builds, and their edits as quick fixes.

mod macros;
mod stages;

use std::collections::HashSet;
use std::path::Path;

use glissa::{CheckGroup, Message, Severity};
use lsp_types::{
    CodeActionParams, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location,
    NumberOrString, PublishDiagnosticsParams, Range,
};
use serde_json::{Value, json};

use crate::analysis::Place;
use crate::edits::Change;
use crate::jobs::{Extent, messages, path_named};
use crate::project::facts::Mention;
use crate::project::{CONFIG, Recipe};
use crate::text::Lines;
use crate::workspace::{Workspace, path_of};

const MOST_MESSAGES: usize = 200;

/// A message of the compiler, as the server shows it.
struct Finding {
    message: Message,
    severity: DiagnosticSeverity,
    /// In place of the message's own text, notes and helps.
    text: Option<String>,
    /// Goes below the text.
    note: Option<String>,
    /// The macros that would cure it, each as `NAME=VALUE`.
    definitions: Vec<String>,
}

impl Finding {
    fn new(message: &Message) -> Finding {
        let severity =
            if message.severity() == Severity::Error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
        Finding { message: message.clone(), severity, text: None, note: None, definitions: Vec::new() }
    }

    fn is_error(&self) -> bool {
        self.severity == DiagnosticSeverity::ERROR
    }

    fn soften(&mut self, severity: DiagnosticSeverity, note: &str) {
        self.severity = severity;
        self.note = Some(note.into());
    }
}

/// The name that a message says is not declared.
fn undeclared_name(message: &Message) -> Option<String> {
    let name = message.text().split('`').nth(1)?;
    (message.code() == "undeclared-name").then(|| name.into())
}

pub fn publish(workspace: &mut Workspace, path: &Path, extent: Extent) -> Option<PublishDiagnosticsParams> {
    let diagnostics = of_file(workspace, path, extent)?.into_iter().map(|(diagnostic, _)| diagnostic).collect();
    let buffer = workspace.buffers.get(path)?;
    let version = workspace.client.has("/textDocument/publishDiagnostics/versionSupport").then_some(buffer.version);
    Some(PublishDiagnosticsParams::new(buffer.uri.clone(), diagnostics, version))
}

fn of_file(workspace: &mut Workspace, path: &Path, extent: Extent) -> Option<Vec<(Diagnostic, Finding)>> {
    let builds = workspace.builds(path)?;
    let is_root = builds.first()?.build.path == path;
    let mut by_build: Vec<Vec<Finding>> =
        builds.iter().map(|recipe| of_build(workspace, path, recipe, extent)).collect();
    if builds.len() > 1 {
        stages::keep_what_no_stage_uses(workspace, path, &mut by_build);
    }
    let mut findings: Vec<Finding> = by_build.into_iter().flatten().collect();
    if workspace.documents.get(path)?.is_unreached || builds[0].is_stray_header {
        // What a header lacks when it is alone causes any number of errors. The first is the likeliest to be real.
        findings.retain(Finding::is_error);
        findings.truncate(1);
        let note = "no build includes this file with its present macros, so it is read alone";
        findings.iter_mut().for_each(|finding| finding.soften(DiagnosticSeverity::INFORMATION, note));
    } else if !findings.iter().any(Finding::is_error) {
        findings.extend(stages::mismatches(workspace, path, &builds));
    }
    if findings.is_empty() {
        return Some(Vec::new());
    }
    let text = workspace.texts.read(path)?;
    let lines = workspace.lines(&text);
    let mut seen = HashSet::new();
    let shown = findings.into_iter().filter_map(|it| Some((diagnostic(workspace, path, is_root, &lines, &it)?, it)));
    let distinct =
        shown.filter(|(it, _)| seen.insert((it.range.start.line, it.range.start.character, it.message.clone())));
    Some(distinct.take(MOST_MESSAGES).collect())
}

fn of_build(workspace: &mut Workspace, path: &Path, recipe: &Recipe, extent: Extent) -> Vec<Finding> {
    let job = workspace.texts.job(recipe);
    let mut findings: Vec<Finding> = messages(&job.check(extent)).iter().map(Finding::new).collect();
    workspace.add_needs(path, job.asked());
    findings.retain(|finding| recipe.needs_entry_point || finding.message.code() != "missing-entry-point");
    if findings.iter().any(Finding::is_error) {
        macros::blame(workspace, recipe, &mut findings);
        if recipe.origin.is_none() {
            allow_for_unknowns(workspace, path, recipe, &mut findings);
        }
    }
    findings
}

/// A guess sees one file with no macros. A program may define some, and may paste or link several files together.
fn allow_for_unknowns(workspace: &mut Workspace, path: &Path, recipe: &Recipe, findings: &mut [Finding]) {
    let analyses = workspace.analyses(path).unwrap_or_default();
    let is_compiled = |name: &str| analyses.iter().any(|analysis| analysis.declares(name));
    let root = workspace.root_of(path);
    let graph = &workspace.projects[&root].graph;
    let Some(shader) = graph.id(&recipe.build.path) else { return };
    let own = graph.with_includes([shader]);
    for finding in findings.iter_mut().filter(|finding| finding.is_error()).take(MOST_MESSAGES) {
        let advice = format!("if your build defines macros, say so in {CONFIG}");
        match finding.message.code() {
            "missing-body" => {
                finding.soften(DiagnosticSeverity::INFORMATION, "the program may link a shader that has the body")
            }
            "error-directive" => finding.soften(DiagnosticSeverity::WARNING, &advice),
            _ => {}
        }
        // A typo is declared nowhere, and so stays an error.
        let Some(name) = undeclared_name(&finding.message) else { continue };
        if graph.mention(&own, &name) == Some(Mention::Definition) && !is_compiled(&name) {
            let note = format!("it is declared under an `#if`; {advice}");
            finding.soften(DiagnosticSeverity::WARNING, &note);
        }
        if graph[shader].facts.version.is_some() {
            continue;
        }
        let is_library = |id| graph[id].facts.mention("main") != Some(Mention::Definition);
        let offers = |&id: &usize| {
            graph[id].facts.mention(&name) == Some(Mention::Definition) && (is_library(id) || is_library(shader))
        };
        if let Some(other) = graph.ids().filter(offers).find(|id| !own.contains(id)) {
            let other = graph[other].path.strip_prefix(&root).unwrap_or(&graph[other].path).display();
            finding.soften(
                DiagnosticSeverity::WARNING,
                &format!("{other} declares it; include that, unless your program does"),
            );
        }
    }
}

fn diagnostic(
    workspace: &Workspace,
    path: &Path,
    is_root: bool,
    lines: &Lines,
    finding: &Finding,
) -> Option<Diagnostic> {
    let message = &finding.message;
    // What is wrong in an included file is shown at the `#include`. A message of linking may have only labels.
    let own = message.location();
    let labels = message.labels();
    let mut chain = own.iter().cloned().chain(message.include_chain()).enumerate();
    let labelled = || {
        labels
            .iter()
            .map(|label| (0, label.location.clone()))
            .find(|(_, at)| own.is_none() && path_named(&at.file) == path)
    };
    let (depth, range) = match chain.find(|(_, at)| path_named(&at.file) == path).or_else(labelled) {
        Some((depth, at)) => (depth, lines.range(at.bytes.start as u32, at.bytes.end as u32)),
        // A message without a place in this file goes on the first line of the shader, and is not shown in a header.
        None if is_root => (usize::from(own.is_some()), lines.range(0, lines.line(0).end as u32)),
        None => return None,
    };
    let own = if depth > 0 { own } else { None };
    let origin = own
        .iter()
        .map(|at| format!("in {}, line {}: ", Path::new(&at.file).file_name().unwrap_or_default().display(), at.line));
    let mut text: String = origin.chain([finding.text.as_deref().unwrap_or(message.text()).into()]).collect();
    if finding.text.is_none() {
        text.extend(message.notes().iter().map(|note| format!("\nnote: {note}")));
        text.extend(message.helps().iter().map(|help| format!("\nhelp: {help}")));
    }
    text.extend(finding.note.iter().map(|note| format!("\nnote: {note}")));
    let labels = labels.iter().map(|label| (label.location.clone(), label.text.clone()));
    let related =
        own.map(|at| (at, message.text().into())).into_iter().chain(labels).filter(|(_, text)| !text.is_empty());
    let related = related.filter_map(|(at, message)| {
        Some(DiagnosticRelatedInformation { location: locate(workspace, &at.file, at.bytes)?, message })
    });
    let client = &workspace.client;
    // Editors fade what is unused.
    let is_faded = is_about_unused(message) && client.lists("/textDocument/publishDiagnostics/tagSupport/valueSet", 1);
    Some(Diagnostic {
        range,
        severity: Some(finding.severity),
        code: Some(NumberOrString::String(message.code().into())),
        source: Some("glissa".into()),
        message: text,
        tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
        related_information: client
            .has("/textDocument/publishDiagnostics/relatedInformation")
            .then(|| related.collect()),
        ..Diagnostic::default()
    })
}

fn is_about_unused(message: &Message) -> bool {
    message.check().is_some_and(|check| check.group() == CheckGroup::Unused)
}

fn place(file: &str, bytes: std::ops::Range<usize>) -> Place {
    Place { path: path_named(file).into(), start: bytes.start as u32, end: bytes.end as u32 }
}

fn locate(workspace: &Workspace, file: &str, bytes: std::ops::Range<usize>) -> Option<Location> {
    workspace.locations(&[place(file, bytes)]).pop()
}

pub fn fixes(workspace: &mut Workspace, params: CodeActionParams) -> Option<Vec<Value>> {
    let uri = &params.text_document.uri;
    let is_near = |range: Range| range.start.line <= params.range.end.line && params.range.start.line <= range.end.line;
    let is_wanted =
        params.context.only.is_none_or(|kinds| kinds.iter().any(|kind| matches!(kind.as_str(), "" | "quickfix")));
    if !is_wanted || !workspace.client.has("/textDocument/codeAction/codeActionLiteralSupport") {
        return None;
    }
    let mut actions = Vec::new();
    for (diagnostic, finding) in
        of_file(workspace, &path_of(uri), Extent::Module)?.into_iter().filter(|it| is_near(it.0.range))
    {
        let action = |title: &str| json!({ "title": title, "kind": "quickfix", "diagnostics": [diagnostic] });
        if let Some((title, edit)) = own_fix(workspace, &finding) {
            let mut action = action(&title);
            action["edit"] = edit;
            if workspace.client.has("/textDocument/codeAction/isPreferredSupport") {
                action["isPreferred"] = true.into();
            }
            actions.push(action);
        }
        if !finding.definitions.is_empty() {
            let title = format!("define `{}` in {CONFIG}", finding.definitions.join("`, `"));
            let mut action = action(&title);
            action["command"] =
                json!({ "title": title, "command": "glissa.define", "arguments": [uri, finding.definitions] });
            actions.push(action);
        }
    }
    Some(actions)
}

/// The title and the edit of the compiler's own cure.
fn own_fix(workspace: &Workspace, finding: &Finding) -> Option<(String, Value)> {
    let edits = finding.message.edits();
    let title = match (finding.message.helps().last(), edits.first()?) {
        (Some(help), _) => help.clone(),
        (_, edit) if edit.replacement.is_empty() => "remove this".into(),
        (_, edit) => format!("write `{}`", edit.replacement.trim()),
    };
    let change = |edit: glissa::Edit| Change {
        place: place(&edit.file, edit.bytes),
        text: edit.replacement,
        is_doubtful: false,
    };
    Some((title, workspace.edit(edits.into_iter().map(change).collect()).ok()?))
}
