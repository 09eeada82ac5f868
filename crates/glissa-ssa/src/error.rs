//! Why a module cannot be read or written.

use glissa_spirv::ReadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The module breaks a rule of SPIR-V. The offset is in words from its start.
    Damaged { offset: usize, problem: &'static str },
    /// The module may be right, but this form cannot hold it. The text follows the words "the module".
    Unsupported(&'static str),
}

impl From<ReadError> for Error {
    fn from(ReadError { offset, problem }: ReadError) -> Error {
        Error::Damaged { offset, problem }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
