//! Sessions of an editor with the server.

mod features;
mod guessing;
mod protocol;
mod renaming;
mod support;
