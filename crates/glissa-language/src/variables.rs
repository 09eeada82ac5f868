//! The built-in variables, constants and structures, read from their tables one row at a time, on demand.
//!
//! A row is `name | declaration | stages | versions | extensions`:
//!
//! - The declaration is qualifiers, a type with dimensions, and `= values` for a constant. A number may be the name of
//!   a [`crate::Limit`]. `block B` takes its members from `[B]` in `members.txt`, where `in` or `out` keeps a member to
//!   that side. A block whose row bears its own name has no instance name.
//! - The versions are any of `core`, `compat`, `gl` (both) and `es`, each with an optional `:from-to` and `/target`.
//!   Versions before profiles count as `core`.
//! - One of the extensions, if there are any, must be on.
//!
//! `variables.txt` is sorted by name and searched in place, so start-up costs nothing.

use crate::{Environment, Extension, Profile};

const VARIABLES: &str = include_str!("../data/variables.txt");
const MEMBERS: &str = include_str!("../data/members.txt");

const ROWS: usize = row_starts::<0>().1;
/// Where each row of `VARIABLES` starts, and where the last one ends.
static ROW_STARTS: [u16; ROWS + 1] = row_starts().0;

/// The first `N` starts, and the number of rows.
const fn row_starts<const N: usize>() -> ([u16; N], usize) {
    assert!(VARIABLES.len() <= u16::MAX as usize);
    let (mut starts, mut rows, mut at) = ([0; N], 0, 0);
    while at < VARIABLES.len() {
        at += 1;
        if VARIABLES.as_bytes()[at - 1] == b'\n' {
            rows += 1;
            if rows < N {
                starts[rows] = at as u16;
            }
        }
    }
    (starts, rows)
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltinVariable {
    pub name: &'static str,
    pub declaration: &'static str,
    extensions: &'static str,
}

impl BuiltinVariable {
    pub fn find(name: &str, env: &Environment) -> Option<BuiltinVariable> {
        rows_named(name).find_map(|row| Self::visible(row, env))
    }

    /// Whether some version or stage has a variable of this name.
    pub fn exists_anywhere(name: &str) -> bool {
        rows_named(name).next().is_some()
    }

    pub fn all(env: &Environment) -> impl Iterator<Item = BuiltinVariable> {
        VARIABLES.lines().filter_map(|row| Self::visible(row, env))
    }

    /// The members of a built-in block, in order.
    pub fn members(block: &str, env: &Environment) -> impl Iterator<Item = BuiltinVariable> {
        let heads = |part: &&str| part.strip_prefix(block).is_some_and(|rest| rest.starts_with("]\n"));
        let section = MEMBERS.match_indices('[').map(|(at, _)| &MEMBERS[at + 1..]).find(heads).unwrap_or("");
        let rows = section.lines().skip(1);
        rows.take_while(|row| !row.starts_with('[')).filter_map(|row| Self::visible(row, env))
    }

    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        self.extensions.split_whitespace().filter_map(|name| Extension::from_name(&["GL_", name].concat()))
    }

    fn visible(row: &'static str, env: &Environment) -> Option<BuiltinVariable> {
        let mut columns = parts(row, b'|').map(str::trim_ascii);
        let (name, declaration, stages) = (columns.next()?, columns.next()?, columns.next()?);
        let suffix = env.stage.suffix();
        let is_stage = |word| word == "*" || word == suffix || word == "ray" && env.stage.is_ray_tracing();
        let visible =
            parts(stages, b' ').any(is_stage) && parts(columns.next()?, b' ').any(|clause| holds(clause, env));
        visible.then(|| BuiltinVariable { name, declaration, extensions: columns.next().unwrap_or("") })
    }
}

/// The text before and after the first `separator`. On so few bytes, this is several times faster than `split_once`.
fn cut(text: &str, separator: u8) -> (&str, &str) {
    text.bytes().position(|byte| byte == separator).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

fn parts(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (part, rest) = cut(Some(text).filter(|text| !text.is_empty())?, separator);
        text = rest;
        Some(part)
    })
}

fn rows_named(name: &str) -> impl Iterator<Item = &'static str> {
    let name_of = |row: &'static str| cut(row, b' ').0;
    let name_at = |start: u16| VARIABLES.as_bytes()[start.into()..].iter().take_while(|&&byte| byte != b' ');
    // All names begin with `gl_`.
    let first = ROW_STARTS[..ROWS].partition_point(|&start| name_at(start + 3).lt(name.as_bytes().iter().skip(3)));
    let rows = ROW_STARTS[first..].windows(2).map(|bounds| &VARIABLES[bounds[0].into()..usize::from(bounds[1]) - 1]);
    rows.take_while(move |&row| name_of(row) == name)
}

fn holds(clause: &str, env: &Environment) -> bool {
    let (clause, target) = cut(clause, b'/');
    let (profile, range) = cut(clause, b':');
    let (from, to) = cut(range, b'-');
    let profile_fits = match env.profile {
        Profile::Es => profile == "es",
        Profile::Compatibility => profile == "compat" || profile == "gl",
        Profile::Core | Profile::None => profile == "core" || profile == "gl",
    };
    let target_fits = match target.trim_start_matches('!') {
        "vulkan" => env.is_vulkan(),
        "opengl" => env.is_opengl(),
        "spirv" => env.is_spirv(),
        _ => true,
    };
    profile_fits
        && target_fits != target.starts_with('!')
        && (from.parse().unwrap_or(0)..=to.parse().unwrap_or(u16::MAX)).contains(&env.version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_names_known_extensions() {
        for row in VARIABLES.lines() {
            assert!(rows_named(row.split(' ').next().unwrap()).any(|found| found == row), "{row}");
        }
        for row in VARIABLES.lines().chain(MEMBERS.lines()) {
            for name in row.split('|').nth(4).unwrap_or("").split_whitespace() {
                assert!(Extension::from_name(&format!("GL_{name}")).is_some(), "{row}");
            }
        }
    }
}
