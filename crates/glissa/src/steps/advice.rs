//! Fits messages to the whole situation, which the rule that made them does not know.

use glissa_preprocess::Directives;
use glissa_source::{Code, Diagnostic, Diagnostics, Edit, Severity, Sources, Span};

use crate::HintWording;

/// Adds a help for each hint that the front end has words for.
pub fn word_hints(diagnostic: &mut Diagnostic, wording: HintWording) {
    for cure in diagnostic.hints.iter().filter_map(|&hint| wording(hint)) {
        let is_first = diagnostic.helps.is_empty();
        diagnostic.helps.push(if is_first { cure } else { format!("or {cure}") });
    }
}

/// A shader for SPIR-V that has errors and no usable `#version` gets one error for that, since nearly all the others
/// follow from it. The messages from `first` on are the shader's.
pub fn blame_missing_version(diagnostics: &mut Diagnostics, first: usize, directives: &Directives, sources: &Sources) {
    let own = &diagnostics.since(first)[..];
    let is_error = |it: &&Diagnostic| it.severity == Severity::Error;
    let needs_version = own.iter().filter(is_error).any(|it| matches!(it.code, Code::Unavailable | Code::Version));
    if !needs_version || !directives.version_span.is_none() || !directives.environment.is_spirv() {
        return;
    }
    let earliest = own.iter().filter(is_error).filter(|it| !it.span.is_none()).min_by_key(|it| it.span);
    let error = match earliest {
        Some(error) if may_be_about_version(error, sources) => error.clone(),
        _ => missing_version(earliest, directives.environment.version),
    };
    diagnostics.truncate(first);
    diagnostics.push(error);
}

/// Whether an error may come from a `#version` that is misspelt or out of place. It then says more than we could.
fn may_be_about_version(error: &Diagnostic, sources: &Sources) -> bool {
    if error.code == Code::UnknownDirective {
        return true;
    }
    let Some(region) = sources.region(error.span) else { return false };
    let file = sources.file(region.file);
    let line = &file.text[file.line_range(file.line_of(region.start))];
    line.windows(b"version".len()).any(|word| word == b"version")
}

/// It stands at the earliest error that follows from it, with that error's words as a label.
fn missing_version(earliest: Option<&Diagnostic>, assumed_version: u16) -> Diagnostic {
    let span = earliest.map_or(Span::NONE, |error| error.span);
    let mut error = Diagnostic::new(Code::Version, span, "`#version` is missing")
        .note(format!("without it, the shader is read as version {assumed_version}"));
    if let Some(earliest) = earliest {
        error = error.label(span, earliest.message.clone());
    }
    error.help("begin the file with `#version 450`").edit(Edit::AddDirective("#version 450".into()))
}
