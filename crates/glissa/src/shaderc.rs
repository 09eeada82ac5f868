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
    let has_includes = sources.files().any(|(id, file)| id > root && file.name != glissa_preprocess::PREAMBLE_NAME);
    if !has_includes {
        return if preamble.is_empty() { [above, version, below].concat() } else { input.text.to_glsl() };
    }
    // Before GLSL 3.30, `#line` numbers its own line and not the next.
    let env = &input.directives.environment;
    let first_line = if env.desktop_at_least(330) || env.es_at_least(100) { 1 } else { 0 };
    let name = &sources.file(root).name;
    let heading = format!("{version}\n#extension GL_GOOGLE_include_directive : enable\n{preamble}");
    format!("{}#line {first_line} \"{name}\"\n{above}{below}", heading.trim_start())
}

/// `pragmas` has the word in each `#pragma shader_stage(…)`.
pub fn declared_stage(pragmas: &[(Name, Span)], names: &Names, diagnostics: &mut Diagnostics) -> Option<Stage> {
    let mut declared: Option<(Stage, Span)> = None;
    for &(name, span) in pragmas {
        let word = names.text(name);
        let error = |message: &str| Diagnostic::new(Code::ShaderStage, span, message);
        let Some(index) = STAGE_NAMES.split(' ').position(|known| known == word) else {
            diagnostics.push(error(&format!("there is no shader stage `{word}`")));
            continue;
        };
        match declared {
            Some((earlier, at)) if earlier != Stage::ALL[index] => {
                diagnostics.push(error("a shader can have only one stage").label(at, "another is named here"));
            }
            _ => declared = Some((Stage::ALL[index], span)),
        }
    }
    declared.map(|(stage, _)| stage)
}
