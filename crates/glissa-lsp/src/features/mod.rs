//! The answers to the editor's requests.

pub mod commands;
pub mod completion;
pub mod diagnostics;
pub mod hover;
pub mod marks;
pub mod navigation;
pub mod rename;
pub mod signature;
pub mod symbols;
mod vocabulary;
