//! What the two command lines have in common: hosts, bug checks, and the flags that only print something.

use std::collections::BTreeMap;

use glissa::{Check, Compiler, Host, Source, Switch};

use crate::Failure;
use crate::arguments::Arguments;
use crate::input::read_text;
use crate::stamp::{Stamp, stamp};

pub(crate) const HOST: &str = "--host";
pub(crate) const EXPLAIN: &str = "--explain";

/// Something to print in place of compiling.
#[derive(Clone, Copy)]
pub enum Query {
    Help,
    Version,
    /// Only the number. glslc has no flag for it.
    BareVersion,
    Limits,
    /// The page of a bug check.
    Explanation(Check),
}

/// The files of limits and of hosts that a command line has read, each with the stamp that it had then.
#[derive(Clone, Default)]
pub struct SettingsFiles(BTreeMap<String, Stamp>);

impl SettingsFiles {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn stamps(&self) -> &BTreeMap<String, Stamp> {
        &self.0
    }

    pub(crate) fn read(&mut self, name: &str) -> Result<String, Failure> {
        // The stamp comes first, so that no change is missed.
        self.0.entry(name.into()).or_insert_with(|| stamp(&Source::path_of(name)));
        read_text(name)
    }
}

/// The host that `--host` chooses. It names one that glissa knows, or else a file that adds to the `earlier` one.
pub(crate) fn host(
    word: &str,
    arguments: &mut Arguments,
    earlier: Option<&Host>,
    files: &mut SettingsFiles,
) -> Result<Host, Failure> {
    let name = arguments.long_value(word, HOST)?;
    if let Some(host) = Host::named(&name) {
        return match earlier {
            Some(it) => Err(format!("`--host {name}` cannot follow `--host {}`; only a file can", it.name()).into()),
            None => Ok(host),
        };
    }
    if !name.contains(['.', '/', '\\']) {
        let known = Host::names().collect::<Vec<_>>().join(", ");
        return Err(format!("there is no host `{name}`; give one of {known}, or the path of a file").into());
    }
    let text = files.read(&arguments.file(name.clone()))?;
    let host = match earlier {
        Some(earlier) => earlier.extended(&name, &text),
        None => Host::parse(&name, &text),
    };
    host.map_err(|error| format!("{name}: {error}").into())
}

/// Applies `-W…`.
pub(crate) fn with_warning(compiler: Compiler, flag: &str) -> Result<Compiler, Failure> {
    Ok(match &flag["-W".len()..] {
        "error" => compiler.enable(Switch::WarningsAreErrors),
        "no-error" => compiler.set(Switch::WarningsAreErrors, false),
        switch => {
            let checks = compiler.chosen_checks().with(switch).map_err(|error| format!("`{flag}`: {error}"))?;
            compiler.checks(checks)
        }
    })
}

/// What `--explain NAME` asks for. The name may start with `-W`, as it does in a message.
pub(crate) fn explanation(word: &str, arguments: &mut Arguments) -> Result<Query, Failure> {
    let name = arguments.long_value(word, EXPLAIN)?.to_ascii_lowercase();
    let check = Check::named(name.strip_prefix("-w").unwrap_or(&name)).map_err(|error| error.to_string())?;
    Ok(Query::Explanation(check))
}

/// The name and the value of `NAME[=VALUE]`.
pub(crate) fn split_definition(definition: &str) -> (&str, &str) {
    definition.split_once('=').unwrap_or((definition, ""))
}

pub(crate) fn unknown_option(flag: &str) -> Failure {
    format!("there is no option `{flag}`; `--help` lists them").into()
}

pub(crate) fn hlsl_option(flag: &str) -> Failure {
    format!("`{flag}` is for HLSL, and glissa compiles only GLSL").into()
}

/// Fails with the words of the first conflict whose condition holds.
pub(crate) fn refuse_conflicts(conflicts: &[(bool, &str)]) -> Result<(), Failure> {
    match conflicts.iter().find(|&&(holds, _)| holds) {
        Some(&(_, words)) => Err(words.into()),
        None => Ok(()),
    }
}
