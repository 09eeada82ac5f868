//! The five words that start a module.

use std::fmt;

use crate::{Id, ReadError};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;

/// A version of SPIR-V, as the header holds it. A later version compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32);

impl Version {
    pub const fn new(major: u8, minor: u8) -> Version {
        Version(u32::from_be_bytes([0, major, minor, 0]))
    }

    pub fn major(self) -> u8 {
        (self.0 >> 16) as u8
    }

    pub fn minor(self) -> u8 {
        (self.0 >> 8) as u8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.minor())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    /// The registered number of the tool that wrote the module, in the high half, and that tool's version.
    pub generator: u32,
    /// Every id of the module is less than this.
    pub bound: Id,
    /// Reserved, and zero.
    pub schema: u32,
}

impl Header {
    /// Its length in words. The first instruction starts there.
    pub const WORDS: usize = 5;
    /// Where `version` and `bound` lie, for messages about them.
    pub const VERSION_OFFSET: usize = 1;
    pub const BOUND_OFFSET: usize = 3;
    /// The greatest bound that every consumer must accept.
    pub const GREATEST_BOUND: Id = 0x3f_ffff;

    /// Reads the header at the start of a module.
    pub fn of(words: &[u32]) -> Result<Header, ReadError> {
        match *words {
            [MAGIC, version, generator, bound, schema, ..] => {
                Ok(Header { version: Version(version), generator, bound, schema })
            }
            [MAGIC, ..] => Err(ReadError { offset: words.len(), problem: "the file ends inside the header" }),
            _ => Err(ReadError { offset: 0, problem: "the SPIR-V magic number is missing" }),
        }
    }

    pub fn words(self) -> [u32; Header::WORDS] {
        [MAGIC, self.version.0, self.generator, self.bound, self.schema]
    }
}
