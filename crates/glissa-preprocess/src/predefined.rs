//! The macros that a version, stage and target define.

use glissa_language::Extension::{self, *};
use glissa_language::{Environment, Profile, Stage};

/// The first desktop and ES versions that define an extension's macro, or 0.
fn first_versions(extension: Extension) -> (u16, u16) {
    match extension {
        _3DL_array_objects
        | AMD_shader_early_and_late_fragment_tests
        | ARB_shader_atomic_counter_ops
        | ARB_shader_clock
        | ARB_shader_viewport_layer_array
        | ARB_shading_language_include
        | ARM_shader_core_builtins
        | EXT_draw_instanced
        | EXT_expect_assume
        | EXT_long_vector
        | EXT_opacity_micromap
        | EXT_opacity_micromap_ray_query_mode
        | EXT_shader_tile_image
        | EXT_texture_shadow_lod
        | KHR_memory_scope_semantics
        | KHR_shader_subgroup_rotate
        | NVX_multiview_per_view_attributes
        | NV_cluster_acceleration_structure
        | NV_cooperative_vector
        | NV_displacement_micromap
        | NV_linear_swept_spheres
        | NV_push_constant_bank
        | NV_shader_atomic_fp16_vector
        | NV_stereo_view_rendering => (0, 0),
        ANDROID_extension_pack_es31a
        | EXT_YUV_target
        | EXT_blend_func_extended
        | EXT_conservative_depth
        | EXT_frag_depth
        | EXT_geometry_point_size
        | EXT_geometry_shader
        | EXT_gpu_shader5
        | EXT_primitive_bounding_box
        | EXT_shader_implicit_conversions
        | EXT_shader_io_blocks
        | EXT_shader_texture_lod
        | EXT_shadow_samplers
        | EXT_tessellation_point_size
        | EXT_tessellation_shader
        | EXT_texture_buffer
        | EXT_texture_cube_map_array
        | OES_EGL_image_external
        | OES_EGL_image_external_essl3
        | OES_geometry_point_size
        | OES_geometry_shader
        | OES_gpu_shader5
        | OES_primitive_bounding_box
        | OES_sample_variables
        | OES_shader_image_atomic
        | OES_shader_io_blocks
        | OES_shader_multisample_interpolation
        | OES_standard_derivatives
        | OES_tessellation_point_size
        | OES_tessellation_shader
        | OES_texture_3D
        | OES_texture_buffer
        | OES_texture_cube_map_array
        | OES_texture_storage_multisample_2d_array => (0, 100),
        NV_shader_noperspective_interpolation => (0, 300),
        EXT_descriptor_heap
        | EXT_fragment_shading_rate
        | EXT_shader_integer_mix
        | EXT_shader_non_constant_global_initializers
        | EXT_split_barrier
        | EXT_structured_descriptor_heap
        | EXT_terminate_invocation
        | GOOGLE_cpp_style_line_directive
        | GOOGLE_include_directive
        | KHR_blend_equation_advanced
        | QCOM_cooperative_matrix_conversion
        | QCOM_image_processing
        | QCOM_image_processing2
        | QCOM_image_processing3
        | QCOM_multiple_wait_queues
        | QCOM_tile_shading => (110, 100),
        EXT_texture_offset_non_const => (130, 300),
        EXT_optional_input_attachment_index => (140, 300),
        EXT_device_group
        | EXT_maximal_reconvergence
        | EXT_multiview
        | EXT_null_initializer
        | EXT_subgroup_uniform_control_flow
        | NV_shader_sm_builtins => (140, 310),
        OVR_multiview | OVR_multiview2 => (330, 300),
        ARM_tensors | ARM_tensors_bfloat16 | ARM_tensors_float_e4m3 | ARM_tensors_float_e5m2 => (460, 0),
        EXT_nontemporal_keyword => (460, 320),
        _ => (110, 0),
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

pub fn value(name: &str, environment: &Environment) -> Option<&'static str> {
    let is_defined = match name {
        "VULKAN" => return environment.is_vulkan().then_some("100"),
        _ if !name.starts_with("GL_") => false,
        "GL_SPIRV" => return environment.is_opengl().then_some("100"),
        "GL_ES" => environment.is_es(),
        "GL_FRAGMENT_PRECISION_HIGH" => environment.at_least(130, 100),
        "GL_core_profile" => environment.at_least(150, 0),
        "GL_compatibility_profile" => environment.profile == Profile::Compatibility,
        "GL_ARB_bindless_texture" if environment.is_spirv() => false,
        _ => match Extension::from_name(name).map(first_versions) {
            Some((desktop, es)) => environment.at_least(desktop, es),
            None => !environment.is_es() && name == stage_macro(environment.stage),
        },
    };
    is_defined.then_some("1")
}
