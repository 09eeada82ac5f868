//! What shaderc adds to glslang's reading of a shader: `#include` without an `#extension`, and `#pragma shader_stage`.

use glissa_preprocess::Preprocessed;
use glissa_source::{Diagnostic, Diagnostics, Name, Names, Sources, Span};

use crate::Stage;

pub const PREAMBLE: &str = "#extension GL_GOOGLE_include_directive : enable\n";

/// In the order of [`Stage::ALL`].
const STAGE_NAMES: &str =
    "vertex tesscontrol tesseval geometry fragment compute raygen intersect anyhit closest miss callable task mesh";

/// The preamble would stand before `#version`. It goes, or moves below if `#line` names files.
pub fn text(input: Preprocessed, sources: &Sources) -> String {
    let Some((before, text)) = input.text.split_once(PREAMBLE) else { return input.text };
    let before = before.trim_start();
    let has_includes = sources.files().count() > 2;
    if !has_includes {
        return [before, text].concat();
    }
    let version = text.lines().find(|line| line.starts_with("#version")).unwrap_or("");
    let first_line = u8::from(input.directives.environment.at_least(330, 100));
    let name = &sources.file(input.directives.file).name;
    let heading = format!("{version}\n{PREAMBLE}{before}#line {first_line} \"{name}\"\n");
    heading.trim_start().to_owned() + &text.replacen(version, "", 1)
}

pub fn declared_stage(pragmas: &[(Name, Span)], names: &Names, diagnostics: &mut Diagnostics) -> Option<Stage> {
    let mut declared: Option<(Stage, Span)> = None;
    for &(name, span) in pragmas {
        let word = names.text(name);
        let error = |message: &str| Diagnostic::error("shader-stage", span, message);
        match (STAGE_NAMES.split(' ').zip(Stage::ALL).find(|row| row.0 == word), declared) {
            (None, _) => diagnostics.push(error(&format!("there is no shader stage `{word}`"))),
            (Some((_, stage)), Some((first, at))) if stage != first => {
                diagnostics.push(error("a shader can have only one stage").label(at, "another is named here"));
            }
            (Some((_, stage)), _) => declared = Some((stage, span)),
        }
    }
    declared.map(|(stage, _)| stage)
}
