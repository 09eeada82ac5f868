//! The stage that a file's name suggests. Outside Vulkan's tools, there are many habits.

use glissa_language::Stage;

/// Beside the suffix that glslang has for each stage.
const WORDS: [(Stage, &str); 6] = [
    (Stage::Vertex, "vs vsh vertex glslv vshader"),
    (Stage::TessControl, "tcs tsc"),
    (Stage::TessEvaluation, "tes tse"),
    (Stage::Geometry, "gs gsh geometry glslg"),
    (Stage::Fragment, "fs fsh fragment glslf fshader"),
    (Stage::Compute, "cs csh compute"),
];

/// The stage that a suffix stands for.
pub fn stage_of_suffix(word: &str) -> Option<Stage> {
    let row = WORDS.iter().find(|row| row.1.split(' ').any(|known| known == word));
    row.map(|row| row.0).or_else(|| Stage::from_suffix(word))
}

/// The words of a file's name, as in `water`, `Vertex`, `Shader` and `glsl`, each with its offset.
fn words_of_name(name: &str) -> Vec<(usize, &str)> {
    let bytes = name.as_bytes();
    let mut words = Vec::new();
    let file = name.rfind(['/', '\\']).map_or(0, |at| at + 1);
    let mut start = file;
    for at in file..=name.len() {
        let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        let is_hump = is_letter && at > start && bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase();
        if !is_letter || is_hump {
            if start < at {
                words.push((start, &name[start..at]));
            }
            start = if is_hump { at } else { at + 1 };
        }
    }
    words
}

/// The last word of a name that stands for a stage, with its offset. `mesh` and `task` count only as suffixes.
pub fn stage_word(name: &str) -> Option<(usize, &str, Stage)> {
    words_of_name(name).into_iter().rev().find_map(|(at, word)| {
        let stage = stage_of_suffix(&word.to_ascii_lowercase())?;
        let is_ordinary_word = matches!(stage, Stage::Mesh | Stage::Task) && !name[..at].ends_with('.');
        (!is_ordinary_word).then_some((at, word, stage))
    })
}

pub fn stage_suggested_by(name: &str) -> Option<Stage> {
    stage_word(name).map(|found| found.2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_for_a_stage_counts() {
        let names = ["vertex_color.fs", "a/waterVertexShader.glsl", "é.comp.glsl", "vertex/mesh.glsl", "overt.glsl"];
        assert_eq!(
            names.map(stage_suggested_by),
            [Some(Stage::Fragment), Some(Stage::Vertex), Some(Stage::Compute), None, None]
        );
    }
}
