//! Finds the macros that a build would have to define, and puts one message in place of the errors that they cause.

use std::collections::HashSet;

use glissa::Message;
use lsp_types::DiagnosticSeverity;

use super::{Finding, undeclared_name};
use crate::project::{CONFIG, Recipe};
use crate::workspace::Workspace;

/// A macro stands for a number or a type. Its uses show which fits.
const VALUES: [&str; 4] = ["1", "float", "1.0", "vec4"];
const MOST_MACROS: usize = 8;

/// The first name in capitals that an error lacks. One that is like a known name is more likely a typo.
fn suspect<'a>(errors: &'a [Message], tried: &HashSet<String>) -> Option<(&'a Message, String)> {
    let is_like_macro = |name: &String| {
        name.len() > 1 && name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
    };
    let named = errors.iter().filter_map(|error| Some((error, undeclared_name(error).filter(is_like_macro)?)));
    named.filter(|(_, name)| !tried.contains(name)).min_by_key(|(error, _)| !error.edits().is_empty())
}

fn identity(message: &Message) -> (&'static str, Option<(String, usize)>) {
    (message.code(), message.location().map(|at| (at.file, at.bytes.start)))
}

pub fn blame(workspace: &Workspace, recipe: &Recipe, findings: &mut Vec<Finding>) {
    let mut errors: Vec<Message> = findings.iter().filter(|it| it.is_error()).map(|it| it.message.clone()).collect();
    let mut defined = recipe.clone();
    let mut tried = HashSet::new();
    while tried.len() < MOST_MACROS
        && let Some((first, name)) = suspect(&errors, &tried)
    {
        let first = identity(first);
        tried.insert(name.clone());
        let trials = VALUES.iter().map(|value| (value, workspace.texts.job(&defined.define(&name, value)).errors()));
        // An error that stays at the name's own place shows that the value is of the wrong kind.
        let is_cured = |left: &Vec<Message>| left.iter().all(|error| identity(error).1 != first.1);
        let Some((value, left)) = trials.filter(|it| is_cured(&it.1)).min_by_key(|it| it.1.len()) else { continue };

        let remaining: HashSet<_> = left.iter().map(identity).collect();
        let cured: HashSet<_> = errors.iter().map(identity).filter(|it| !remaining.contains(it)).collect();
        let Some(finding) = findings.iter_mut().find(|it| identity(&it.message) == first) else { continue };
        finding.definitions = vec![format!("{name}={value}")];
        let is_typo = !finding.message.edits().is_empty();
        if cured.len() > 1 || !is_typo && recipe.origin.is_none() {
            let consequence =
                if cured.len() > 1 { format!(", which causes {} errors", cured.len()) } else { String::new() };
            finding.text = Some(format!("`{name}` is not defined{consequence}"));
            finding.note = Some(format!("if your build defines it, say so in {CONFIG}"));
            if recipe.origin.is_none() {
                finding.severity = DiagnosticSeverity::WARNING;
            }
            findings.retain(|it| identity(&it.message) == first || !cured.contains(&identity(&it.message)));
        }
        defined = defined.define(&name, value);
        errors = left;
    }
}
