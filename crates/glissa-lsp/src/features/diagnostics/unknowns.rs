//! Softens the errors that may come only from what a guessed build cannot know.

use std::path::Path;

use lsp_types::DiagnosticSeverity;

use super::{Finding, MOST_MESSAGES, undeclared_name};
use crate::project::facts::Mention;
use crate::project::{CONFIG, Recipe};
use crate::workspace::Workspace;

/// A guess sees one file with no macros. A program may define some, and may paste or link several files together.
pub fn allow_for(workspace: &mut Workspace, path: &Path, recipe: &Recipe, findings: &mut [Finding]) {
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
        // A file without `#version` may be pasted together with others.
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
