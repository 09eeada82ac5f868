//! Gives each thing a name that WGSL allows and nothing else has.

use std::borrow::Cow;

use glissa_ssa::Text;
use rustc_hash::FxHashMap;

use crate::reserved::is_reserved;

/// A set of names, of which each remembers the last number that was tried after it.
#[derive(Default)]
pub struct Scope(FxHashMap<String, u32>);

pub struct Names {
    globals: Scope,
    locals: Scope,
}

/// The same as `to_string`, which takes several times as long.
pub fn string_of(text: &Text) -> String {
    let mut bytes = Vec::with_capacity(size_of_val(text.words()));
    for word in text.words() {
        bytes.extend_from_slice(&word.to_le_bytes());
    }
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

impl Names {
    pub fn new() -> Names {
        Names { globals: Scope::with_capacity(32), locals: Scope::with_capacity(16) }
    }

    /// It also differs from the locals so far, since the function that is being written is about to use it.
    pub fn global(&mut self, wanted: &str) -> String {
        self.globals.claim(&allowed(wanted), &self.locals)
    }

    pub fn local(&mut self, wanted: &str) -> String {
        self.locals.claim(&allowed(wanted), &self.globals)
    }

    pub fn start_function(&mut self) {
        self.locals.0.clear();
    }
}

fn allowed(wanted: &str) -> Cow<'_, str> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let mut name = Cow::Borrowed(wanted);
    if !wanted.bytes().map(char::from).all(is_allowed) {
        // The name of a function has its signature after it.
        let stem = wanted.split('(').next().unwrap_or_default();
        name = stem.replace(|it| !is_allowed(it), "_").into();
    }
    if matches!(name.as_bytes(), [] | [b'_'] | [b'_', b'_', ..] | [b'0'..=b'9', ..]) {
        name = format!("v{name}").into();
    }
    if is_reserved(&name) { format!("{name}_").into() } else { name }
}

impl Scope {
    pub fn with_capacity(names: usize) -> Scope {
        Scope(FxHashMap::with_capacity_and_hasher(names, Default::default()))
    }

    /// A name within a structure.
    pub fn member(&mut self, wanted: &str) -> String {
        self.claim(&allowed(wanted), &Scope::default())
    }

    fn claim(&mut self, wanted: &str, other: &Scope) -> String {
        let last_number = self.0.get(wanted).copied();
        let name = if last_number.is_none() && !other.0.contains_key(wanted) {
            wanted.to_owned()
        } else {
            self.numbered(wanted, last_number.unwrap_or(0), other)
        };
        self.0.insert(name.clone(), 0);
        name
    }

    fn numbered(&mut self, wanted: &str, mut number: u32, other: &Scope) -> String {
        loop {
            number += 1;
            let name = format!("{}_{number}", wanted.strip_suffix('_').unwrap_or(wanted));
            if !self.0.contains_key(&name) && !other.0.contains_key(&name) {
                if let Some(last) = self.0.get_mut(wanted) {
                    *last = number;
                }
                return name;
            }
        }
    }
}
