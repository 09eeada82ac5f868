//! A language server that runs the compiler itself, with the flags of the project's build.
//!
//! `transport` and `server` speak the protocol. `workspace` knows the open files, and from `project` how each is
//! built. `analysis` is what the compiler recorded of one build, `uses` joins those of many, and `features` answers
//! from them.

mod analysis;
mod client;
mod describe;
mod edits;
mod features;
mod jobs;
mod layouts;
mod project;
mod reference;
mod server;
mod text;
mod transport;
mod uses;
mod workspace;

pub use transport::{serve, serve_process};
