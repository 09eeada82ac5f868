//! Why a module was not optimised.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The module breaks a rule of SPIR-V. The offset is in words from its start.
    Damaged { offset: usize, problem: &'static str },
    /// A function that starts at the offset has damage which only optimising brought out, or the optimiser is at fault.
    Inconsistent { offset: usize, problem: &'static str },
    /// A default value does not suit its specialization constant.
    DefaultValue { id: u32, text: String },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Damaged { offset, problem } => write!(f, "{problem} (word {offset})"),
            Error::Inconsistent { offset, problem } => write!(
                f,
                "once the function at word {offset} is optimised, {problem}; if spirv-val accepts the module, this is a bug in glissa"
            ),
            Error::DefaultValue { id, text } => {
                write!(f, "`{text}` is not a value of the type of specialization constant {id}")
            }
        }
    }
}

impl std::error::Error for Error {}

/// Ends the work on a module.
#[derive(Debug)]
pub enum Stop {
    Damaged(usize, &'static str),
    /// A function passed the verifier, and fails it after some step.
    Inconsistent(usize, &'static str),
    /// It may be right, but we cannot be sure to keep its meaning. The text follows "the module".
    Beyond(&'static str),
}

pub type Result<T> = std::result::Result<T, Stop>;
