//! A build, with where it comes from.

use glissa::Source;
use glissa_frontend::builds::Build;

/// One way to build one shader.
#[derive(Clone)]
pub struct Recipe {
    pub build: Build,
    /// The command, without its files.
    pub command: String,
    /// The file that the command is from, unless it is a guess.
    pub origin: Option<&'static str>,
    /// Whether it is an error to lack one. A guess cannot tell a library from a shader whose `main` is switched off.
    pub needs_entry_point: bool,
    /// Whether the file lacks the `#version` that its host asks of a shader, and so is a header that nothing includes.
    pub is_stray_header: bool,
}

impl Recipe {
    /// Whether two builds are stages of one file in one command.
    pub fn is_beside(&self, other: &Recipe) -> bool {
        self.build.path == other.build.path && self.command == other.command
    }

    pub fn define(&self, name: &str, value: &str) -> Recipe {
        let mut recipe = self.clone();
        recipe.build.compiler = recipe.build.compiler.define(name, value);
        recipe
    }

    /// A command with a host may leave it to the host to find the stages in a file's text.
    pub fn for_each_stage(self, text: &[u8]) -> Vec<Recipe> {
        let stages = match self.build.compiler.chosen_host() {
            Some(host) if self.build.stage.is_none() => host.stages(&Source::name_of(&self.build.path), text),
            _ => Vec::new(),
        };
        if stages.is_empty() {
            return vec![self];
        }
        let of_stage = |stage| Recipe { build: Build { stage: Some(stage), ..self.build.clone() }, ..self.clone() };
        stages.into_iter().map(of_stage).collect()
    }
}
