//! What a linked program shows to the application, in two forms: OpenGL's active resources, and a pipeline layout.

mod active;
mod gl_types;
mod interface;
mod placement;

pub use active::{Declaration, ListingOption, Subject, Table, active_resources};
pub use interface::*;
