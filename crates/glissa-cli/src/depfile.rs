//! Rules of dependencies, in the syntax that Make and Ninja share.

use std::collections::HashSet;

use crate::Failure;

/// `target` must be escaped already. What `-MT` gives is written as it is. Each prerequisite is listed once, though
/// one file can give several stages.
pub fn rule<'a>(target: &str, prerequisites: impl IntoIterator<Item = &'a str>) -> Result<String, Failure> {
    let mut rule = format!("{target}:");
    let mut seen = HashSet::new();
    for path in prerequisites.into_iter().filter(|&path| seen.insert(path)) {
        rule = rule + " " + &escape(path)?;
    }
    Ok(rule + "\n")
}

pub fn escape(path: &str) -> Result<String, Failure> {
    if path.contains(['\n', '\r']) {
        return Err(format!("a dependency file cannot hold the path {path:?}").into());
    }
    let mut escaped = String::new();
    for (at, character) in path.char_indices() {
        match character {
            // That of a drive, as in `C:`.
            ':' if at == 1 && cfg!(windows) => {}
            ' ' | '\t' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
