//! Turns the bytes of a shader into tokens: lexing, macros, conditionals, includes, `#version` and `#extension`.

mod directives;

pub use directives::{Directives, ExtensionState, Extensions, Pragma, PragmaKind};
