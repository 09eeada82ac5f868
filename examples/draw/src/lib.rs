//! The least Vulkan that runs a compiled program. Its layouts come from glissa's reflection.

mod device;
mod images;
mod pipelines;

pub use device::{Buffer, Gpu};
pub use images::{Shape, Texture};
pub use pipelines::Descriptor;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
