//! `glissa.toml`

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glissa::{Host, Source};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use serde_json::json;

use super::{Recipe, commands};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub compile_commands: Option<PathBuf>,
    /// The folder of a Ninja build.
    pub ninja: Option<PathBuf>,
    #[serde(default)]
    shaders: Vec<Rule>,
    /// The folders that the commands search.
    #[serde(skip)]
    pub include_folders: BTreeSet<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    files: Vec<String>,
    command: Option<String>,
    host: Option<String>,
    preamble: Option<String>,
    #[serde(default)]
    defines: Vec<String>,
    #[serde(skip)]
    globs: GlobSet,
    #[serde(skip)]
    words: Vec<String>,
    #[serde(skip)]
    preamble_text: String,
}

/// What `glissa.toml` adds to each build of a file, be that stated or guessed.
#[derive(Default)]
pub struct Settings {
    pub host: Option<String>,
    /// Its name and its text.
    pub preamble: Option<(String, String)>,
    /// Each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl Config {
    /// Reads the configuration. A missing file gives the default. `read` gets the other files that it names.
    pub fn read(path: &Path, read: &mut Vec<PathBuf>) -> Result<Config, Box<dyn Error>> {
        if !path.is_file() {
            return Ok(Config::default());
        }
        let mut config: Config = toml::from_str(&std::fs::read_to_string(path)?)?;
        let folder = path.parent().unwrap_or(path);
        for rule in &mut config.shaders {
            let mut globs = GlobSetBuilder::new();
            for pattern in &rule.files {
                globs.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
            }
            rule.globs = globs.build()?;
            if let Some(command) = &rule.command {
                rule.words = shlex::split(command).unwrap_or_default();
                // Try the command on a made-up file, so that a wrong flag is reported now.
                let trial = [&rule.words[..], &["any.frag".into()]].concat();
                let unknown = || Err(format!("`{command}` does not start with glslc, glslang, glissac or glissa"));
                let recipe = commands::of_words(&trial, folder, None).pop().unwrap_or_else(unknown)?;
                config.include_folders.extend(recipe.build.compiler.include_directories().iter().cloned());
                read.extend(recipe.build.settings.keys().map(|name| Source::path_of(name).into()));
            }
            if let Some(name) = &mut rule.host {
                let known = || Host::names().collect::<Vec<_>>().join(", ");
                *name = Host::named(name)
                    .ok_or_else(|| format!("there is no host `{name}`; give one of {}", known()))?
                    .name()
                    .into();
            }
            if let Some(name) = &rule.preamble {
                read.push(folder.join(name));
                let bytes = std::fs::read(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
                rule.preamble_text = Source::text_of(&bytes).map_err(|problem| format!("{name}: {problem}"))?.into();
                Host::parse(name, &rule.preamble_text).map_err(|error| format!("{name}: {error}"))?;
            }
        }
        Ok(config)
    }

    /// `file` is given from the root of the project, here and below.
    fn rules(&self, file: &Path) -> impl Iterator<Item = &Rule> {
        self.shaders.iter().filter(move |rule| rule.globs.is_match(file))
    }

    /// The words of each command for a file.
    pub fn commands(&self, file: &Path) -> impl Iterator<Item = &[String]> {
        self.rules(file).filter(|rule| rule.command.is_some()).map(|rule| &rule.words[..])
    }

    pub fn names(&self, file: &Path) -> bool {
        self.rules(file).next().is_some()
    }

    /// Of several hosts or preambles, the last counts.
    pub fn settings(&self, file: &Path) -> Settings {
        let mut settings = Settings::default();
        for rule in self.rules(file) {
            settings.host = rule.host.clone().or(settings.host);
            settings.preamble =
                rule.preamble.clone().map(|name| (name, rule.preamble_text.clone())).or(settings.preamble);
            settings.defines.extend_from_slice(&rule.defines);
        }
        settings
    }
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.host.is_none() && self.preamble.is_none() && self.defines.is_empty()
    }

    pub fn apply(&self, mut recipe: Recipe) -> Recipe {
        let mut compiler = std::mem::take(&mut recipe.build.compiler);
        if compiler.chosen_host().is_none()
            && let Some(host) = self.host.as_deref().and_then(Host::named)
        {
            recipe.command += &format!(" --host {}", host.name());
            compiler = compiler.host(host);
        }
        if let Some((name, text)) = &self.preamble {
            let host = compiler.chosen_host().map_or_else(|| Host::parse(name, text), |host| host.extended(name, text));
            recipe.command += &format!(" --host {name}");
            // `Config::read` has refused a preamble that does not parse.
            if let Ok(host) = host {
                compiler = compiler.host(host);
            }
        }
        for definition in &self.defines {
            let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
            recipe.command += &format!(" -D{definition}");
            compiler = compiler.define(name, value);
        }
        recipe.build.compiler = compiler;
        recipe
    }
}

/// Appends a rule that defines macros for one shader. It keeps the file's text and its kind of line end.
pub fn append_definitions(config: &Path, shader: &Path, definitions: &[String]) -> io::Result<()> {
    let old = std::fs::read(config).unwrap_or_default();
    let gap = match old.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    let parts: Vec<_> = shader.iter().map(|part| globset::escape(&part.to_string_lossy())).collect();
    // A list of strings is the same in JSON and in TOML.
    let mut rule =
        format!("{gap}[[shaders]]\nfiles = {}\ndefines = {}\n", json!([parts.join("/")]), json!(definitions));
    if old.windows(2).any(|pair| pair == b"\r\n") {
        rule = rule.replace('\n', "\r\n");
    }
    if toml::from_str::<Config>(&(String::from_utf8_lossy(&old) + &*rule)).is_err() {
        return Err(io::Error::other("it would not be valid with one more `[[shaders]]`"));
    }
    std::fs::OpenOptions::new().create(true).append(true).open(config)?.write_all(rule.as_bytes())
}
