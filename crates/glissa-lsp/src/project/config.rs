//! `glissa.toml`

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use super::commands;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub compile_commands: Option<PathBuf>,
    /// The folder of a Ninja build.
    pub ninja: Option<PathBuf>,
    #[serde(default)]
    shaders: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    files: Vec<String>,
    command: String,
    #[serde(skip)]
    globs: GlobSet,
    #[serde(skip)]
    words: Vec<String>,
}

impl Config {
    /// Reads the configuration. A missing file gives the default.
    pub fn read(path: &Path) -> Result<Config, Box<dyn std::error::Error>> {
        if !path.is_file() {
            return Ok(Config::default());
        }
        let mut config: Config = toml::from_str(&std::fs::read_to_string(path)?)?;
        for rule in &mut config.shaders {
            let mut globs = GlobSetBuilder::new();
            for pattern in &rule.files {
                globs.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
            }
            rule.globs = globs.build()?;
            rule.words = shlex::split(&rule.command).unwrap_or_default();
            // Try the command on a made-up file, so that a wrong flag is reported now.
            let trial = [&rule.words[..], &["any.frag".into()]].concat();
            let unknown = || Err(format!("`{}` does not start with glslc, glslang, glissac or glissa", rule.command));
            commands::of_words(&trial, path.parent().unwrap_or(path), None).pop().unwrap_or_else(unknown)?;
        }
        Ok(config)
    }

    /// The words of each command for a file, given from the root of the project.
    pub fn commands(&self, file: &Path) -> impl Iterator<Item = &[String]> {
        self.shaders.iter().filter(move |rule| rule.globs.is_match(file)).map(|rule| &rule.words[..])
    }
}
