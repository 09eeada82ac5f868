//! A language server that runs the compiler itself, with the flags of the project's build.
//!
//! `transport` and `server` speak the protocol. `workspace` knows the open files, and from `project` how each is
//! built. `analysis` is what the compiler recorded of one build, and `features` answers from that.

mod analysis;
mod describe;
mod features;
mod layouts;
mod links;
mod project;
mod server;
mod text;
mod transport;
mod workspace;

pub use transport::serve;
