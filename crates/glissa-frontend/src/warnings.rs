//! The flags for bug checks, which both command lines share.

use glissa::{Check, Compiler, Switch};

use crate::Failure;
use crate::arguments::Arguments;

/// Applies `-W…`.
pub(crate) fn apply(compiler: Compiler, flag: &str) -> Result<Compiler, Failure> {
    Ok(match &flag["-W".len()..] {
        "error" => compiler.enable(Switch::WarningsAreErrors),
        "no-error" => compiler.set(Switch::WarningsAreErrors, false),
        switch => {
            let checks = compiler.chosen_checks().with(switch).map_err(|error| format!("`{flag}`: {error}"))?;
            compiler.checks(checks)
        }
    })
}

/// The check that `--explain NAME` or `--explain=NAME` asks about. The name may be given as a message prints it.
pub(crate) fn explained(flag: &str, arguments: &mut Arguments) -> Result<Check, Failure> {
    let name = arguments.joined_value(flag, "--explain")?.to_ascii_lowercase();
    let name = name.trim_start_matches('=');
    Check::named(name.strip_prefix("-w").unwrap_or(name)).map_err(|error| error.to_string().into())
}

pub(crate) fn is_explain(flag: &str) -> bool {
    flag == "--explain" || flag.starts_with("--explain=")
}
