//! The calls of glslang's library that follow a message's hint, in C++ and in C.

use glissa::Hint;

pub fn word(hint: Hint) -> Option<String> {
    let (in_cpp, in_c): (String, String) = match hint {
        Hint::Vulkan | Hint::Spirv => ("EShClientVulkan".into(), "GLSLANG_CLIENT_VULKAN".into()),
        Hint::VulkanVersion { minor } => {
            (format!("EShTargetVulkan_1_{minor}"), format!("GLSLANG_TARGET_VULKAN_1_{minor}"))
        }
        Hint::SpirvVersion { minor } => (format!("EShTargetSpv_1_{minor}"), format!("GLSLANG_TARGET_SPV_1_{minor}")),
        Hint::AutoLocations => ("setAutoMapLocations".into(), "GLSLANG_SHADER_AUTO_MAP_LOCATIONS".into()),
        Hint::AutoBindings => ("setAutoMapBindings".into(), "GLSLANG_SHADER_AUTO_MAP_BINDINGS".into()),
        Hint::DefaultUniformBlock => {
            ("setGlobalUniformBinding".into(), "glslang_shader_set_default_uniform_block_set_and_binding".into())
        }
        Hint::RelaxedErrors => ("EShMsgRelaxedErrors".into(), "GLSLANG_MSG_RELAXED_ERRORS_BIT".into()),
        _ => return None,
    };
    Some(format!("use `{in_cpp}`, which in C is `{in_c}`"))
}
