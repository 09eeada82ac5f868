//! The macros that a version, stage and target define.

use glissa_language::{Environment, Extension, Profile, Stage};

/// The values of `VULKAN` and `GL_SPIRV`, where they are defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[warn(missing_docs)]
pub struct ClientMacros {
    /// The value of the macro `VULKAN`.
    pub vulkan: Option<u32>,
    /// The value of the macro `GL_SPIRV`.
    pub gl_spirv: Option<u32>,
}

impl ClientMacros {
    /// The version of both GL_KHR_vulkan_glsl and GL_ARB_gl_spirv.
    pub const USUAL_VALUE: u32 = 100;

    pub(crate) fn of(environment: &Environment) -> ClientMacros {
        ClientMacros {
            vulkan: environment.is_vulkan().then_some(Self::USUAL_VALUE),
            gl_spirv: environment.is_opengl().then_some(Self::USUAL_VALUE),
        }
    }
}

fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::RayGen => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersect => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
    }
}

pub fn value(name: &str, environment: &Environment, client: ClientMacros) -> Option<u32> {
    let is_defined = match name {
        "VULKAN" => return client.vulkan,
        _ if !name.starts_with("GL_") => false,
        "GL_SPIRV" => return client.gl_spirv,
        "GL_ES" => environment.is_es(),
        "GL_FRAGMENT_PRECISION_HIGH" => environment.desktop_at_least(130) || environment.es_at_least(100),
        "GL_core_profile" => environment.desktop_at_least(150),
        "GL_compatibility_profile" => environment.profile == Profile::Compatibility,
        "GL_ARB_bindless_texture" if environment.is_spirv() => false,
        _ => match Extension::from_name(name).map(Extension::macro_versions) {
            Some((desktop, es)) => environment.at_least(desktop, es),
            None => !environment.is_es() && name == stage_macro(environment.stage),
        },
    };
    is_defined.then_some(1)
}
