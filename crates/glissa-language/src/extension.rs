//! Extensions by name, sets of them, and what `#extension` can do to one.

use crate::Extension;
use crate::extension_list::NAMES;

impl Extension {
    /// The full name, with `GL_`.
    pub fn name(self) -> &'static str {
        NAMES.get(self as usize)
    }

    /// Looks up a full name, with `GL_`.
    pub fn from_name(name: &str) -> Option<Extension> {
        NAMES.find(name).map(|index| Extension::ALL[index])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Behavior {
    #[default]
    Disable,
    Warn,
    Enable,
    Require,
}

/// Bit `n` stands for `Extension::ALL[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExtensionSet(pub [u64; Extension::ALL.len().div_ceil(64)]);

impl ExtensionSet {
    pub const EMPTY: ExtensionSet = ExtensionSet([0; _]);
    pub const ALL: ExtensionSet = ExtensionSet::of(Extension::ALL);

    pub const fn of(mut extensions: &[Extension]) -> ExtensionSet {
        let mut set = ExtensionSet::EMPTY;
        while let [first, rest @ ..] = extensions {
            set.insert(*first);
            extensions = rest;
        }
        set
    }

    pub const fn insert(&mut self, extension: Extension) {
        self.0[extension as usize / 64] |= 1 << (extension as usize % 64);
    }

    pub const fn remove(&mut self, extension: Extension) {
        self.0[extension as usize / 64] &= !(1 << (extension as usize % 64));
    }

    pub const fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] >> (extension as usize % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        *self == ExtensionSet::EMPTY
    }

    pub fn intersects(&self, other: &ExtensionSet) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    pub fn union(&self, other: &ExtensionSet) -> ExtensionSet {
        ExtensionSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(&self, other: &ExtensionSet) -> ExtensionSet {
        ExtensionSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// The members, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = Extension> + use<> {
        let mut rest = *self;
        std::iter::from_fn(move || {
            let word = rest.0.iter().position(|&word| word != 0)?;
            let first = Extension::ALL[64 * word + rest.0[word].trailing_zeros() as usize];
            rest.remove(first);
            Some(first)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_extension_is_found_by_its_name() {
        for &extension in Extension::ALL {
            assert_eq!(Extension::from_name(extension.name()), Some(extension));
        }
        assert_eq!(Extension::EXT_ray_query.name(), "GL_EXT_ray_query");
    }
}
