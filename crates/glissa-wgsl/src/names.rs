//! Gives each thing a name that WGSL allows and nothing else has.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

/// WGSL's keywords and reserved words, and the types and functions that it predeclares, which a name would hide.
const RESERVED: &str = include_str!("reserved.txt");

/// A set of names, of which each remembers the last number that was tried after it.
#[derive(Default)]
pub struct Scope(FxHashMap<String, u32>);

pub struct Names {
    reserved: FxHashSet<&'static str>,
    globals: Scope,
    locals: Scope,
}

impl Default for Names {
    fn default() -> Names {
        Names {
            reserved: RESERVED.split_ascii_whitespace().collect(),
            globals: Scope::default(),
            locals: Scope::default(),
        }
    }
}

impl Names {
    /// It also differs from the locals so far, since the function that is being written is about to use it.
    pub fn global(&mut self, wanted: &str) -> String {
        let wanted = self.allowed(wanted);
        self.globals.claim(&wanted, &self.locals)
    }

    pub fn local(&mut self, wanted: &str) -> String {
        let wanted = self.allowed(wanted);
        self.locals.claim(&wanted, &self.globals)
    }

    pub fn member(&self, members: &mut Scope, wanted: &str) -> String {
        members.claim(&self.allowed(wanted), &Scope::default())
    }

    pub fn start_function(&mut self) {
        self.locals.0.clear();
    }

    fn allowed<'a>(&self, wanted: &'a str) -> Cow<'a, str> {
        // The name of a function has its signature after it.
        let wanted = wanted.split('(').next().unwrap_or_default();
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let mut name = Cow::Borrowed(wanted);
        if !name.chars().all(is_allowed) {
            name = name.replace(|it| !is_allowed(it), "_").into();
        }
        if matches!(name.as_bytes(), [] | [b'_'] | [b'_', b'_', ..] | [b'0'..=b'9', ..]) {
            name = format!("v{name}").into();
        }
        if self.reserved.contains(&*name) { format!("{name}_").into() } else { name }
    }
}

impl Scope {
    fn claim(&mut self, wanted: &str, other: &Scope) -> String {
        let mut number = self.0.get(wanted).copied().unwrap_or(0);
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) || other.0.contains_key(&name) {
            number += 1;
            name = format!("{}_{number}", wanted.strip_suffix('_').unwrap_or(wanted));
        }
        if let Some(last) = self.0.get_mut(wanted) {
            *last = number;
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
