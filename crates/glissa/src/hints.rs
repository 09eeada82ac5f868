//! This library's words for the options that would cure a message.

use crate::Hint;

/// Says how a front end's user follows a hint, as in "compile with `-V`". It gives `None` where there is no way to.
pub type HintWording = fn(Hint) -> Option<String>;

pub(crate) fn for_rust(hint: Hint) -> Option<String> {
    Some(match hint {
        Hint::Vulkan => "compile for `Target::Vulkan`".into(),
        Hint::Spirv => "compile for `Target::Vulkan` or `Target::OpenGl`".into(),
        Hint::VulkanVersion { minor } => format!("compile for `Target::Vulkan(VulkanVersion::V1_{minor})`"),
        Hint::SpirvVersion { minor } => format!("call `spirv_version(SpirvVersion::V1_{minor})`"),
        Hint::AutoLocations => "enable `Switch::AutoLocations`".into(),
        Hint::AutoBindings => "enable `Switch::AutoBindings`".into(),
        Hint::DefaultUniformBlock => "call `default_uniform_block`".into(),
        Hint::RelaxedErrors => "enable `Switch::RelaxedErrors`, which makes this a warning".into(),
        _ => return None,
    })
}
