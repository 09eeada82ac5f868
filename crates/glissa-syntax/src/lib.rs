//! Turns tokens into a syntax tree, by recursive descent with recovery. Nothing here knows of types or scopes.

mod arena;
pub mod tree;

pub use arena::{Id, List};
pub use glissa_preprocess::{Directives, ExtensionState, Extensions, Pragma, PragmaKind};
