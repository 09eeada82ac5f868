//! A language server that runs the compiler itself, with the flags of the project's build.
//!
//! `transport` and `server` speak the protocol. `workspace` knows the open files, and from `project` how each is
//! built. `glissa_ide` analyses one build, `uses` joins the analyses of many, and `features` answers from them.

mod client;
mod edits;
mod features;
mod jobs;
mod project;
mod server;
mod text;
mod transport;
mod uses;
mod workspace;

pub use transport::{serve, serve_process};
