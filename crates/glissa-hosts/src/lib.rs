//! Hosts: programs that add declarations, a `main` or markers for stages to GLSL. Each is a file of data in `hosts/`.
//!
//! `parse` reads such a file. `recognise` tells a shader's host, and `sections` takes one stage out of a file.

mod names;
mod parse;
mod recognise;
mod sections;

use glissa_language::{Profile, Stage};
pub use names::{stage_of_suffix, stage_suggested_by, stage_word};
pub use parse::ParseError;
pub use recognise::Evidence;
pub use sections::Selection;

macro_rules! built_in {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../hosts/", $name, ".glsl")))),*] };
}

/// In the order in which they are recognised.
const BUILT_IN: [(&str, &str); 7] = built_in!["libretro" "godot" "iris" "gl-transitions" "shadertoy" "three" "opengl"];

/// Whose rules a host's shaders follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    /// Those of whatever they are compiled for.
    #[default]
    Target,
    /// Those of an OpenGL or WebGL driver, even when they are compiled to SPIR-V.
    Driver,
    /// Vulkan's, even when they are only checked.
    Vulkan,
}

/// Text that a host adds, to all shaders or to some.
#[derive(Clone, Debug, Default)]
struct Addition {
    /// The stages that it is for. With none, it is for all.
    stages: Vec<Stage>,
    /// A shader must also have one of these as a word in its text, or, up to a `*`, at the start of its file's name.
    conditions: Vec<String>,
    text: String,
}

/// The manual's page on hosts says what each key of a host's file means.
#[derive(Clone, Debug, Default)]
pub struct Host {
    pub name: String,
    pub rules: Rules,
    pub version: Option<(u16, Profile)>,
    pub least_version: Option<(u16, Profile)>,
    pub allows_redefinition: bool,
    pub include_root: Option<String>,
    /// If an `#include` needs no quotes: the suffix that its name may lack.
    pub bare_includes: Option<String>,
    pub empty_includes: Vec<String>,
    pub shared_files: Vec<String>,
    /// Macros that stand for settings of the host, and the values that they may have beside their defaults.
    pub choices_for: Vec<String>,
    pub choices: Vec<String>,
    stages: Vec<Stage>,
    /// Each line that starts a section, with its stage.
    markers: Vec<(String, Option<Stage>)>,
    ignored_lines: Vec<String>,
    optional_include: Option<String>,
    before: Vec<Addition>,
    after: Vec<Addition>,
    signs: recognise::Signs,
}

impl Host {
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|row| row.0)
    }

    pub fn named(name: &str) -> Option<Host> {
        let name = if name == "optifine" { "iris" } else { name };
        Host::parse(name, BUILT_IN.iter().find(|row| row.0 == name)?.1).ok()
    }

    /// The stages that a file holds, in pipeline order. There are none if the host leaves that to the file's name.
    pub fn stages(&self, text: &[u8]) -> Vec<Stage> {
        if !self.stages.is_empty() {
            return self.stages.clone();
        }
        let marked: Vec<Stage> = sections::lines(text).filter_map(|line| self.marker(&text[line])?).collect();
        Stage::ALL.into_iter().filter(|stage| marked.contains(stage)).collect()
    }

    /// The functions that the host's `main` may call. A shader has one of them in place of a `main` of its own.
    pub fn entry_points(&self) -> impl Iterator<Item = &str> {
        self.after.iter().flat_map(|it| &it.conditions).map(String::as_str)
    }

    /// What is read before a shader.
    pub fn before(&self, stage: Stage, name: &str, text: &[u8]) -> String {
        self.before.iter().filter(|it| it.is_for(stage, name, text)).map(|it| it.text.as_str()).collect()
    }

    /// What is read after a shader: the first text that is for it, or else the very first.
    pub fn after(&self, stage: Stage, name: &str, text: &[u8]) -> &str {
        let chosen = self.after.iter().find(|it| it.is_for(stage, name, text));
        chosen.or(self.after.first()).map_or("", |it| &it.text)
    }
}

impl Addition {
    fn is_for(&self, stage: Stage, name: &str, text: &[u8]) -> bool {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let holds = |condition: &String| match condition.strip_suffix('*') {
            Some(start) => file.starts_with(start),
            None => glissa_preprocess::raw::words(text).any(|token| token.text == condition.as_bytes()),
        };
        (self.stages.is_empty() || self.stages.contains(&stage))
            && (self.conditions.is_empty() || self.conditions.iter().any(holds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_host_can_be_read() {
        for (name, text) in BUILT_IN {
            assert_eq!(Host::parse(name, text).map(|host| host.name), Ok(name.into()));
        }
    }
}
