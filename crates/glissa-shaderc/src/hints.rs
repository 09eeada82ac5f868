//! The calls of libshaderc that follow a message's hint.

use glissa::Hint;

pub fn word(hint: Hint) -> Option<String> {
    let (setter, value) = match hint {
        Hint::Vulkan | Hint::Spirv => ("target_env", "shaderc_target_env_vulkan".into()),
        Hint::VulkanVersion { minor } => ("target_env", format!("shaderc_env_version_vulkan_1_{minor}")),
        Hint::SpirvVersion { minor } => ("target_spirv", format!("shaderc_spirv_version_1_{minor}")),
        Hint::AutoLocations => ("auto_map_locations", "true".into()),
        Hint::AutoBindings => ("auto_bind_uniforms", "true".into()),
        _ => return None,
    };
    Some(format!("call `shaderc_compile_options_set_{setter}` with `{value}`"))
}
