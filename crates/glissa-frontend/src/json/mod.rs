//! The JSON forms, which the programs and the npm package both give.

mod finding;
mod message;
mod reflection;
mod sarif;
mod webgpu;

pub use finding::finding;
pub use message::{message, remark};
pub use reflection::reflection;
pub use sarif::Sarif;
pub use webgpu::webgpu;
