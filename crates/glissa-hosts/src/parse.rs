//! Reads a host's file: GLSL, with lines of the form `//@ key: value`.

use std::fmt;

use glissa_language::{Profile, Stage};

use crate::{Addition, Host, Rules};

/// A line of a host's file that is not understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    /// The line's text.
    pub text: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: `{}` is no setting of a host", self.line, self.text)
    }
}

impl std::error::Error for ParseError {}

impl Host {
    /// A text without settings is a host that puts that text before each shader.
    pub fn parse(name: &str, text: &str) -> Result<Host, ParseError> {
        Host::default().extended(name, text)
    }

    /// This host, with the settings and the text of a file added.
    pub fn extended(&self, name: &str, text: &str) -> Result<Host, ParseError> {
        let mut host = Host { name: name.into(), ..self.clone() };
        host.before.push(Addition::default());
        let mut is_after = false;
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let refusal = || ParseError { line: index + 1, text: line.into() };
            // A program's own preamble often starts so.
            if let Some(written) = line.trim().strip_prefix("#version ") {
                host.version = Some(version(written.trim()).ok_or_else(refusal)?);
                continue;
            }
            let Some(setting) = line.strip_prefix("//@") else {
                let additions = if is_after { &mut host.after } else { &mut host.before };
                if let Some(addition) = additions.last_mut() {
                    addition.text.extend([line, "\n"]);
                }
                continue;
            };
            let (key, value) = setting.split_once(':').unwrap_or((setting, ""));
            let key = key.trim();
            host.set(key, value.trim()).ok_or_else(refusal)?;
            is_after = key == "after" || is_after && key != "before";
        }
        Ok(host)
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        let words = value.split_whitespace().map(String::from);
        match key {
            "before" => self.before.push(addition(value)),
            "after" => self.after.push(addition(value)),
            _ if value.is_empty() => return None,
            "rules" if value == "driver" => self.rules = Rules::Driver,
            "rules" if value == "vulkan" => self.rules = Rules::Vulkan,
            "redefinition" if value == "warning" => self.allows_redefinition = true,
            "version" => self.version = Some(version(value)?),
            "least version" => self.least_version = Some(version(value)?),
            "stages" => self.stages = words.map(|word| Stage::from_suffix(&word)).collect::<Option<_>>()?,
            "marker none" => self.markers.push((value.into(), None)),
            "ignored line" => self.ignored_lines.push(value.into()),
            // It is overwritten with `#include`.
            "optional include" if value.len() >= "#include".len() => self.optional_include = Some(value.into()),
            "include root" => self.include_root = Some(value.into()),
            "bare includes" => self.bare_includes = Some(value.into()),
            "empty includes" => self.empty_includes.extend(words),
            "shared file" => self.shared_files.extend(words),
            "choices for" => self.choices_for.extend(words),
            "choices" => self.choices.extend(words),
            "known by suffix" => self.signs.suffixes.extend(words),
            "known by defining" => self.signs.defined.extend(words),
            "known by lacking" => self.signs.lacking.extend(words),
            "known by root file" => self.signs.root_files.extend(words),
            _ => self.markers.push((value.into(), Some(Stage::from_suffix(key.strip_prefix("marker ")?)?))),
        }
        Some(())
    }
}

fn addition(conditions: &str) -> Addition {
    let stages = conditions.split_whitespace().filter_map(Stage::from_suffix).collect();
    let others = conditions.split_whitespace().filter(|word| Stage::from_suffix(word).is_none());
    Addition { stages, conditions: others.map(String::from).collect(), text: String::new() }
}

/// `120`, `300 es`, `460 compatibility`
fn version(text: &str) -> Option<(u16, Profile)> {
    let (number, name) = text.split_once(' ').unwrap_or((text, ""));
    let profiles = [Profile::None, Profile::Core, Profile::Compatibility, Profile::Es];
    Some((number.parse().ok()?, profiles.into_iter().find(|profile| profile.name() == name.trim())?))
}
