//! What shaderc adds to glslang's reading of a shader: `#include` without an `#extension`, and `#pragma shader_stage`.

use glissa_preprocess::Preprocessed;
use glissa_source::{Code, Diagnostic, Diagnostics, Name, Names, Sources, Span};

use crate::Stage;

/// In the order of [`Stage::ALL`].
const STAGE_NAMES: &str =
    "vertex tesscontrol tesseval geometry fragment compute raygen intersect anyhit closest miss callable task mesh";

/// The text as `glslc -E` prints it. Where its `#line`s name files, it needs the extension, which follows `#version`.
pub fn text(input: &Preprocessed, sources: &Sources) -> String {
    let preamble = input.text.preamble().trim_start();
    let [above, version, below] = input.text.around_version();
    let root = input.directives.file;
    if sources.files().all(|(id, file)| id <= root || file.name == glissa_preprocess::PREAMBLE_NAME) {
        return if preamble.is_empty() { [above, version, below].concat() } else { input.text.to_glsl() };
    }
    let first_line =
        u8::from(input.directives.environment.desktop_at_least(330) || input.directives.environment.es_at_least(100));
    let name = &sources.file(root).name;
    let heading = format!("{version}\n#extension GL_GOOGLE_include_directive : enable\n{preamble}");
    format!("{}#line {first_line} \"{name}\"\n{above}{below}", heading.trim_start())
}

pub fn declared_stage(pragmas: &[(Name, Span)], names: &Names, diagnostics: &mut Diagnostics) -> Option<Stage> {
    let mut declared: Option<(Stage, Span)> = None;
    for &(name, span) in pragmas {
        let word = names.text(name);
        let error = |message: &str| Diagnostic::new(Code::ShaderStage, span, message);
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
