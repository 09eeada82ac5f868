//! The names of the built-in variables as an enum, and what holds for each in every version and stage.

use std::fmt;

use crate::variables::Run;

macro_rules! builtins {
    ($($variant:ident,)*) => {
        /// A built-in variable, constant, block, member or structure, spelt as its name without `gl_`.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $($variant),*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct BuiltinTraits: u16 {
        /// GLSL 1.30 and ESSL 3.20 let a shader declare it again.
        const REDECLARABLE = 1;
        /// It cannot be declared again after it was used.
        const BEFORE_USE = 1 << 1;
        /// A redeclaration may say how it is interpolated.
        const COLOR = 1 << 2;
        /// An input or output of the fixed-function pipeline, which SPIR-V lacks.
        const FIXED_FUNCTION = 1 << 3;
        /// As a member of a block, it needs its capability only once it is used.
        const DECLARED_ON_USE = 1 << 4;
        /// A `uint64_t` that SPIR-V holds in a `uvec4`.
        const WIDE_MASK = 1 << 5;
        /// SPIR-V holds its transpose.
        const TRANSPOSED = 1 << 6;
        /// It is one variable with the others of this trait that have its `BuiltIn`.
        const SHARES_VARIABLE = 1 << 7;
        /// It can change when ray tracing moves the invocation to another subgroup.
        const REPACKED = 1 << 8;
    }
}

/// A row of `FACTS`, which is sorted by name.
struct Facts {
    builtin: Builtin,
    name: Run,
    rows: Run,
    decoration: Option<u32>,
    capability: Option<u32>,
    extension: Run,
    traits: BuiltinTraits,
}

impl Builtin {
    /// Looks up a full name, with `gl_`.
    pub fn from_name(name: &str) -> Option<Builtin> {
        FACTS.binary_search_by(|facts| facts.name.text().cmp(name)).ok().map(|index| FACTS[index].builtin)
    }

    fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    pub(crate) fn rows(self) -> Run {
        self.facts().rows
    }

    pub fn name(self) -> &'static str {
        self.facts().name.text()
    }

    /// Whether it has any of the traits.
    pub fn has(self, traits: BuiltinTraits) -> bool {
        self.facts().traits.intersects(traits)
    }

    /// Its `BuiltIn` in SPIR-V.
    pub fn decoration(self) -> Option<u32> {
        self.facts().decoration
    }

    /// The capability that a module needs for it in every stage.
    pub fn capability(self) -> Option<u32> {
        self.facts().capability
    }

    /// The SPIR-V extension that brought it.
    pub fn extension(self) -> Option<&'static str> {
        let name = self.facts().extension.text();
        if name.is_empty() { None } else { Some(name) }
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_is_found_by_its_name() {
        for facts in &FACTS {
            assert_eq!(Builtin::from_name(facts.builtin.name()), Some(facts.builtin));
        }
        assert_eq!(Builtin::ViewID_OVR.name(), "gl_ViewID_OVR");
    }
}
