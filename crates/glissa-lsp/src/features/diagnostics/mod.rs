//! The messages of a file's builds, and their edits as quick fixes.

mod fixes;
mod macros;
mod protocol;
mod stages;
mod unknowns;

use std::collections::HashSet;
use std::path::Path;

use glissa::{CheckGroup, Message, Severity};
use glissa_ide::Place;
use glissa_ide::paths::path_named;
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams};

pub use self::fixes::fixes;
use self::protocol::diagnostic;
use crate::jobs::{Extent, messages};
use crate::project::Recipe;
use crate::workspace::Workspace;

const MOST_MESSAGES: usize = 200;

pub struct Publication {
    pub params: PublishDiagnosticsParams,
    /// Whether a module was left out that could be made, and so may add a message.
    pub is_provisional: bool,
}

/// What compiling one build gives, or all those of a file.
struct Checked {
    findings: Vec<Finding>,
    /// Whether any of the builds links its shader, and has no errors.
    can_make_module: bool,
}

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

pub fn publish(workspace: &mut Workspace, path: &Path, extent: Extent) -> Option<Publication> {
    let Checked { findings, can_make_module } = of_file(workspace, path, extent)?;
    let diagnostics = shown(workspace, path, findings)?.into_iter().map(|(diagnostic, _)| diagnostic).collect();
    let buffer = workspace.buffers.get(path)?;
    let version = workspace.client.has("/textDocument/publishDiagnostics/versionSupport").then_some(buffer.version);
    let params = PublishDiagnosticsParams::new(buffer.uri.clone(), diagnostics, version);
    Some(Publication { params, is_provisional: extent == Extent::Source && can_make_module })
}

fn of_file(workspace: &mut Workspace, path: &Path, extent: Extent) -> Option<Checked> {
    let builds = workspace.builds(path)?;
    let is_stray_header = builds.first()?.is_stray_header;
    let checked: Vec<Checked> = builds.iter().map(|recipe| of_build(workspace, path, recipe, extent)).collect();
    let can_make_module = checked.iter().any(|build| build.can_make_module);
    let mut by_build: Vec<Vec<Finding>> = checked.into_iter().map(|build| build.findings).collect();
    if builds.len() > 1 {
        stages::keep_what_no_stage_uses(workspace, path, &mut by_build);
    }
    let mut findings: Vec<Finding> = by_build.into_iter().flatten().collect();
    if workspace.documents.get(path)?.is_unreached || is_stray_header {
        // What a header lacks when it is alone causes any number of errors. The first is the likeliest to be real.
        findings.retain(Finding::is_error);
        findings.truncate(1);
        let note = "no build includes this file with its present macros, so it is read alone";
        if let Some(first) = findings.first_mut() {
            first.soften(DiagnosticSeverity::INFORMATION, note);
        }
    } else if !findings.iter().any(Finding::is_error) {
        findings.extend(stages::mismatches(workspace, path, &builds));
    }
    Some(Checked { findings, can_make_module })
}

/// The findings that the editor gets, each with its form in the protocol.
fn shown(workspace: &mut Workspace, path: &Path, findings: Vec<Finding>) -> Option<Vec<(Diagnostic, Finding)>> {
    if findings.is_empty() {
        return Some(Vec::new());
    }
    let is_root = workspace.documents.get(path)?.builds.first()?.build.path == path;
    let text = workspace.texts.read(path)?;
    let lines = workspace.lines(&text);
    let mut seen = HashSet::new();
    let shown = findings.into_iter().filter_map(|it| Some((diagnostic(workspace, path, is_root, &lines, &it)?, it)));
    let distinct =
        shown.filter(|(it, _)| seen.insert((it.range.start.line, it.range.start.character, it.message.clone())));
    Some(distinct.take(MOST_MESSAGES).collect())
}

fn of_build(workspace: &mut Workspace, path: &Path, recipe: &Recipe, extent: Extent) -> Checked {
    let job = workspace.texts.job(recipe);
    let result = job.check(extent);
    let can_make_module = recipe.build.is_linked && result.is_ok();
    let mut findings: Vec<Finding> = messages(&result).iter().map(Finding::new).collect();
    workspace.add_needs(path, job.asked());
    findings.retain(|finding| recipe.needs_entry_point || finding.message.code() != "missing-entry-point");
    if findings.iter().any(Finding::is_error) {
        macros::blame(workspace, recipe, &mut findings);
        if recipe.origin.is_none() {
            unknowns::allow_for(workspace, path, recipe, &mut findings);
        }
    }
    Checked { findings, can_make_module }
}

fn is_about_unused(message: &Message) -> bool {
    message.check().is_some_and(|check| check.group() == CheckGroup::Unused)
}

fn place(file: &str, bytes: std::ops::Range<usize>) -> Place {
    Place { path: path_named(file).into(), start: bytes.start as u32, end: bytes.end as u32 }
}
