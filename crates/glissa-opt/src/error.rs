//! Why a module was not optimised.

use std::fmt;

use glissa_spirv::ReadError;
use glissa_val::Finding;

/// Why the optimiser gave no module. An offset counts words from the start of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The validator refuses the module, for these errors.
    Invalid(Vec<Finding>),
    /// The validator refuses the result of a valid module, so the optimiser is at fault.
    Spoiled(Box<Finding>),
    /// The module cannot be read.
    Damaged {
        /// That of the instruction, or of its function.
        offset: usize,
        /// The rule, in words.
        problem: &'static str,
    },
    /// A pass has broken a function. Only a debug build tells this before the result is validated.
    Inconsistent {
        /// That of the function.
        offset: usize,
        /// The rule that the optimised function breaks.
        problem: &'static str,
        /// Some lines of the optimised function, with that place marked.
        excerpt: String,
    },
    /// A default value does not suit its specialization constant.
    DefaultValue {
        /// The constant's `SpecId`.
        id: u32,
        /// The value as it was given.
        text: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Invalid(findings) => {
                let findings: Vec<String> = findings.iter().map(Finding::to_string).collect();
                write!(f, "invalid SPIR-V: {}", findings.join("\n"))
            }
            Error::Spoiled(finding) => write!(f, "the result is invalid, which is a bug in glissa: {finding}"),
            Error::Damaged { offset, problem } => write!(f, "{problem} (word {offset})"),
            Error::Inconsistent { offset, problem, excerpt } => write!(
                f,
                "once the function at word {offset} is optimised, {problem}; this is a bug in glissa\n{}",
                excerpt.trim_end()
            ),
            Error::DefaultValue { id, text } => {
                write!(f, "`{text}` is not a value of the type of specialization constant {id}")
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<ReadError> for Error {
    fn from(ReadError { offset, problem }: ReadError) -> Error {
        Error::Damaged { offset, problem }
    }
}

/// Ends the work on a module.
#[derive(Debug)]
pub enum Stop {
    Failed(Error),
    /// The module may be right, but we cannot be sure to keep its meaning. The text follows the words "the module".
    Unsupported(&'static str),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl From<glissa_ssa::Error> for Stop {
    fn from(error: glissa_ssa::Error) -> Stop {
        match error {
            glissa_ssa::Error::Damaged { offset, problem } => Stop::Failed(Error::Damaged { offset, problem }),
            glissa_ssa::Error::Unsupported(reason) => Stop::Unsupported(reason),
        }
    }
}

pub type Result<T> = std::result::Result<T, Stop>;
