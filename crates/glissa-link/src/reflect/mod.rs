//! What a linked program shows to the application, in two forms: OpenGL's active resources, and a pipeline layout.

mod active;
mod describe;
mod description;
mod gl_types;
mod placement;

pub use active::{Declaration, ListingOption, ListingTooLong, Subject, Table, active_resources};
pub use describe::reflect;
pub use description::*;
