//! What an editor shows about one build of a shader. The language server and the npm package both call it.
//!
//! It knows no protocol and reads no file: positions are byte offsets, and a path is only a file's name. An
//! [`Analysis`] is what the compiler recorded. [`completion`], [`hover`] and [`signatures`] answer from it.

mod analysis;
pub mod completion;
mod describe;
pub mod hover;
pub mod layouts;
mod overloads;
pub mod paths;
mod reference;
pub mod signatures;
pub mod text;
mod vocabulary;

pub use analysis::{Analysis, Occurrence, Place, Symbol};
pub use describe::Signature;
pub use reference::documentation;
