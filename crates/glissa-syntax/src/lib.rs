//! Turns tokens into a syntax tree, by recursive descent with recovery. Nothing here knows of types or scopes.

mod classify;
mod declarations;
mod errors;
mod expressions;
mod keywords;
mod parser;
mod qualifiers;
mod reader;
mod repair;
mod spirv;
mod statements;
#[cfg(test)]
mod tests;
pub mod tree;
mod types;

pub use glissa_preprocess::{Directives, ExtensionState, Extensions, Gate, Pragma, PragmaKind};
pub use glissa_source::{Id, List};
pub use keywords::{WordStatus, unavailable_keyword, word_status};
pub use reader::Reader;
