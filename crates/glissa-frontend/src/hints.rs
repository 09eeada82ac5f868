//! The flags that follow a message's hint, for each command line.

use glissa::Hint;

pub fn for_glslang(hint: Hint) -> Option<String> {
    let flags = match hint {
        Hint::Vulkan => "`-V`".into(),
        Hint::Spirv => "`-V` or `-G`".into(),
        Hint::VulkanVersion { minor } => format!("`--target-env vulkan1.{minor}`"),
        Hint::SpirvVersion { minor } => format!("`--target-env spirv1.{minor}`"),
        Hint::AutoLocations => "`--auto-map-locations`".into(),
        Hint::AutoBindings => "`--auto-map-bindings`".into(),
        Hint::DefaultUniformBlock => "`--set-default-uniform-block`".into(),
        Hint::RelaxedErrors => "`-r`, which makes this a warning".into(),
        _ => return None,
    };
    Some(format!("compile with {flags}"))
}

pub fn for_glslc(hint: Hint) -> Option<String> {
    let flag = match hint {
        Hint::Vulkan | Hint::Spirv => "--target-env=vulkan".into(),
        Hint::VulkanVersion { minor } => format!("--target-env=vulkan1.{minor}"),
        Hint::SpirvVersion { minor } => format!("--target-spv=spv1.{minor}"),
        Hint::AutoLocations => "-fauto-map-locations".into(),
        Hint::AutoBindings => "-fauto-bind-uniforms".into(),
        _ => return None,
    };
    Some(format!("compile with `{flag}`"))
}
