//! The options that would cure a diagnostic, as values. Each front end has its own words for them.

/// What the caller could ask for, so that the shader compiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Hint {
    /// Any version of Vulkan as the target.
    Vulkan,
    /// Any target that takes SPIR-V.
    Spirv,
    /// Vulkan 1.`minor` or later.
    VulkanVersion {
        /// The minor version.
        minor: u8,
    },
    /// SPIR-V 1.`minor` or later.
    SpirvVersion {
        /// The minor version.
        minor: u8,
    },
    /// Locations for what states none.
    AutoLocations,
    /// Bindings for what states none.
    AutoBindings,
    /// A set and a binding for the block that holds the loose uniforms.
    DefaultUniformBlock,
    /// Warnings in the place of the errors that many drivers overlook.
    RelaxedErrors,
}
