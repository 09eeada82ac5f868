//! Fits messages to the whole situation, which the rule that made them does not know.

use glissa_preprocess::Directives;
use glissa_source::{Code, Diagnostic, Diagnostics, Edit, Severity, Sources};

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
    let placed = own.iter().filter(is_error).filter(|it| !it.span.is_none()).min_by_key(|it| it.span);
    let is_on_version_line = |it: &&Diagnostic| {
        let line = sources.region(it.span).map(|at| (sources.file(at.file), sources.file(at.file).line_of(at.start)));
        let text = line.map_or(&[][..], |(file, line)| &file.text[file.line_range(line)]);
        it.code == Code::UnknownDirective || text.windows(7).any(|word| word == b"version")
    };
    let error = placed.filter(is_on_version_line).cloned().unwrap_or_else(|| {
        let error =
            Diagnostic::new(Code::Version, placed.map(|it| it.span).unwrap_or_default(), "`#version` is missing");
        let error = error.note(format!("without it, the shader is read as version {}", directives.environment.version));
        let error = placed.into_iter().fold(error, |error, it| error.label(it.span, it.message.clone()));
        error.help("begin the file with `#version 450`").edit(Edit::AddDirective("#version 450".into()))
    });
    diagnostics.truncate(first);
    diagnostics.push(error);
}
