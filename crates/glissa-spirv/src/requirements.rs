//! The versions, capabilities and extensions that an instruction or an enumerant needs.

use crate::Version;
use crate::enumerants::Capability;
use crate::grammar::Entry;

// ROWS: the first and the last minor version, and where a row's CAPABILITIES and EXTENSIONS start; they end where the
// next row's start. An extension is an index into EXTENSION_STARTS, whose names are in order.
include!("generated/requirements.rs");

/// What a module needs to use an entry of the grammar.
#[derive(Clone, Copy)]
pub struct Requirements(usize);

impl Entry {
    pub fn requirements(self) -> Requirements {
        Requirements(ROW_OF_ENTRY[self.0].into())
    }
}

/// `u8::MAX` stands for no version.
fn version(minor: u8) -> Option<Version> {
    (minor != u8::MAX).then_some(Version::new(1, minor))
}

impl Requirements {
    /// The first version that has it without an extension.
    pub fn since(self) -> Option<Version> {
        version(ROWS[self.0].0)
    }

    /// The last version that has it, if it was removed.
    pub fn until(self) -> Option<Version> {
        version(ROWS[self.0].1)
    }

    /// Any one of them is enough. For a capability, these are the ones that it implies.
    pub fn capabilities(self) -> impl ExactSizeIterator<Item = Capability> {
        let numbers = &CAPABILITIES[ROWS[self.0].2.into()..ROWS[self.0 + 1].2.into()];
        numbers.iter().map(|&number| Capability(number.into()))
    }

    /// Any one of them stands in for the version.
    pub fn extensions(self) -> impl ExactSizeIterator<Item = Extension> {
        EXTENSIONS[ROWS[self.0].3.into()..ROWS[self.0 + 1].3.into()].iter().map(|&index| Extension(index))
    }
}

/// An extension that the grammar names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension(u8);

impl Extension {
    pub fn named(name: &str) -> Option<Extension> {
        (0..EXTENSION_STARTS.len() - 1).map(|index| Extension(index as u8)).find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        let index = usize::from(self.0);
        &EXTENSION_NAMES[EXTENSION_STARTS[index].into()..EXTENSION_STARTS[index + 1].into()]
    }
}
