//! Every extension that `#extension` accepts, sorted by name.

use crate::SpirvVersion;
use crate::name_table::NameTable;

macro_rules! extensions {
    (
        $first:ident: 0 0;
        $($variant:ident: $desktop:literal $es:literal $(spirv $spirv:ident)? $(implies [$($implied:ident)*])?;)*
    ) => {
        /// An extension, spelt as its name without `GL_`.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Extension {
            /// `GL_3DL_array_objects`, whose name is no identifier.
            $first,
            $($variant),*
        }

        impl Extension {
            pub const ALL: &[Extension] = &[Extension::$first, $(Extension::$variant),*];

            /// The first desktop and ES versions that define its macro, or 0.
            pub fn macro_versions(self) -> (u16, u16) {
                [(0, 0), $(($desktop, $es)),*][self as usize]
            }

            /// The first version of SPIR-V that it can be compiled to, if not any.
            pub fn oldest_spirv(self) -> Option<SpirvVersion> {
                match self {
                    $($(Extension::$variant => Some(SpirvVersion::$spirv),)?)*
                    _ => None,
                }
            }

            /// The extensions whose behaviour changes along with its own.
            pub fn implied(self) -> &'static [Extension] {
                match self {
                    $($(Extension::$variant => &[$(Extension::$implied),*],)?)*
                    _ => &[],
                }
            }
        }

        pub(crate) static NAMES: NameTable<{ Extension::ALL.len() }> =
            NameTable::new(concat!("GL_3DL_array_objects ", $("GL_", stringify!($variant), " "),*));
    };
}

// A row gives `macro_versions`, then any `oldest_spirv` and `implied`.
extensions! {
    _3DL_array_objects: 0 0;
    AMD_gcn_shader: 110 0;
    AMD_gpu_shader_half_float: 110 0;
    AMD_gpu_shader_half_float_fetch: 110 0;
    AMD_gpu_shader_int16: 110 0;
    AMD_shader_ballot: 110 0;
    AMD_shader_early_and_late_fragment_tests: 0 0;
    AMD_shader_explicit_vertex_parameter: 110 0;
    AMD_shader_fragment_mask: 110 0;
    AMD_shader_image_load_store_lod: 110 0;
    AMD_shader_trinary_minmax: 110 0;
    AMD_texture_gather_bias_lod: 110 0;
    ANDROID_extension_pack_es31a: 0 100 implies [
        EXT_geometry_shader
        EXT_gpu_shader5
        EXT_primitive_bounding_box
        EXT_tessellation_shader
        EXT_texture_buffer
        EXT_texture_cube_map_array
        KHR_blend_equation_advanced
        OES_sample_variables
        OES_shader_image_atomic
        OES_shader_multisample_interpolation
        OES_texture_storage_multisample_2d_array
    ];
    ARB_bindless_texture: 110 0;
    ARB_compute_shader: 110 0;
    ARB_conservative_depth: 110 0;
    ARB_derivative_control: 110 0;
    ARB_draw_instanced: 110 0;
    ARB_enhanced_layouts: 110 0;
    ARB_explicit_attrib_location: 110 0;
    ARB_explicit_uniform_location: 110 0;
    ARB_fragment_coord_conventions: 110 0;
    ARB_fragment_shader_interlock: 110 0;
    ARB_gpu_shader5: 110 0;
    ARB_gpu_shader_fp64: 110 0;
    ARB_gpu_shader_int64: 110 0;
    ARB_post_depth_coverage: 110 0;
    ARB_sample_shading: 110 0;
    ARB_separate_shader_objects: 110 0;
    ARB_shader_atomic_counter_ops: 0 0;
    ARB_shader_atomic_counters: 110 0;
    ARB_shader_ballot: 110 0;
    ARB_shader_bit_encoding: 110 0;
    ARB_shader_clock: 0 0;
    ARB_shader_draw_parameters: 110 0;
    ARB_shader_group_vote: 110 0;
    ARB_shader_image_load_store: 110 0;
    ARB_shader_image_size: 110 0;
    ARB_shader_stencil_export: 110 0;
    ARB_shader_storage_buffer_object: 110 0;
    ARB_shader_texture_image_samples: 110 0;
    ARB_shader_texture_lod: 110 0;
    ARB_shader_viewport_layer_array: 0 0;
    ARB_shading_language_420pack: 110 0;
    ARB_shading_language_include: 0 0 implies [GOOGLE_cpp_style_line_directive];
    ARB_shading_language_packing: 110 0;
    ARB_sparse_texture2: 110 0;
    ARB_sparse_texture_clamp: 110 0;
    ARB_tessellation_shader: 110 0;
    ARB_texture_cube_map_array: 110 0;
    ARB_texture_gather: 110 0;
    ARB_texture_multisample: 110 0;
    ARB_texture_query_lod: 110 0;
    ARB_texture_rectangle: 110 0;
    ARB_uniform_buffer_object: 110 0;
    ARB_vertex_attrib_64bit: 110 0;
    ARB_viewport_array: 110 0;
    ARM_shader_core_builtins: 0 0;
    ARM_tensors: 460 0;
    ARM_tensors_bfloat16: 460 0;
    ARM_tensors_float_e4m3: 460 0;
    ARM_tensors_float_e5m2: 460 0;
    EXT_YUV_target: 0 100;
    EXT_abort: 110 0;
    EXT_bfloat16: 110 0;
    EXT_blend_func_extended: 0 100;
    EXT_buffer_reference: 110 0;
    EXT_buffer_reference2: 110 0 implies [EXT_buffer_reference];
    EXT_buffer_reference_uvec2: 110 0 implies [EXT_buffer_reference];
    EXT_conservative_depth: 0 100;
    EXT_control_flow_attributes: 110 0;
    EXT_control_flow_attributes2: 110 0;
    EXT_cooperative_matrix_maintenance1: 110 0 spirv V1_3;
    EXT_debug_printf: 110 0;
    EXT_demote_to_helper_invocation: 110 0;
    EXT_descriptor_heap: 110 100;
    EXT_device_group: 140 310;
    EXT_draw_instanced: 0 0;
    EXT_expect_assume: 0 0;
    EXT_float_e2m1: 110 0;
    EXT_float_e2m3: 110 0;
    EXT_float_e3m2: 110 0;
    EXT_float_e4m3: 110 0;
    EXT_float_e5m2: 110 0;
    EXT_float_mxint8: 110 0;
    EXT_float_ue8m0: 110 0;
    EXT_frag_depth: 0 100;
    EXT_fragment_invocation_density: 110 0;
    EXT_fragment_shader_barycentric: 110 0;
    EXT_fragment_shading_rate: 110 100;
    EXT_function_control_attributes: 110 0;
    EXT_geometry_point_size: 0 100;
    EXT_geometry_shader: 0 100 implies [EXT_shader_io_blocks];
    EXT_gpu_shader5: 0 100;
    EXT_integer_dot_product: 110 0;
    EXT_long_vector: 0 0;
    EXT_maximal_reconvergence: 140 310;
    EXT_mesh_shader: 110 0 spirv V1_4;
    EXT_multiview: 140 310;
    EXT_nontemporal_keyword: 460 320;
    EXT_nonuniform_qualifier: 110 0;
    EXT_null_initializer: 140 310;
    EXT_opacity_micromap: 0 0;
    EXT_opacity_micromap_ray_query_mode: 0 0;
    EXT_optional_input_attachment_index: 140 300;
    EXT_post_depth_coverage: 110 0;
    EXT_primitive_bounding_box: 0 100;
    EXT_ray_cull_mask: 110 0;
    EXT_ray_flags_primitive_culling: 110 0;
    EXT_ray_query: 110 0;
    EXT_ray_tracing: 110 0 spirv V1_4;
    EXT_ray_tracing_position_fetch: 110 0;
    EXT_samplerless_texture_functions: 110 0;
    EXT_scalar_block_layout: 110 0;
    EXT_shader_16bit_storage: 110 0;
    EXT_shader_64bit_indexing: 110 0;
    EXT_shader_8bit_storage: 110 0;
    EXT_shader_atomic_float: 110 0;
    EXT_shader_atomic_float2: 110 0;
    EXT_shader_atomic_int64: 110 0;
    EXT_shader_explicit_arithmetic_types: 110 0;
    EXT_shader_explicit_arithmetic_types_float16: 110 0;
    EXT_shader_explicit_arithmetic_types_float32: 110 0;
    EXT_shader_explicit_arithmetic_types_float64: 110 0;
    EXT_shader_explicit_arithmetic_types_int16: 110 0;
    EXT_shader_explicit_arithmetic_types_int32: 110 0;
    EXT_shader_explicit_arithmetic_types_int64: 110 0;
    EXT_shader_explicit_arithmetic_types_int8: 110 0;
    EXT_shader_image_int64: 110 0;
    EXT_shader_image_load_formatted: 110 0;
    EXT_shader_implicit_conversions: 0 100;
    EXT_shader_integer_mix: 110 100;
    EXT_shader_invocation_reorder: 110 0;
    EXT_shader_io_blocks: 0 100;
    EXT_shader_non_constant_global_initializers: 110 100;
    EXT_shader_quad_control: 110 0;
    EXT_shader_realtime_clock: 110 0;
    EXT_shader_subgroup_extended_types_float16: 110 0 implies [EXT_shader_explicit_arithmetic_types_float16];
    EXT_shader_subgroup_extended_types_int16: 110 0 implies [EXT_shader_explicit_arithmetic_types_int16];
    EXT_shader_subgroup_extended_types_int64: 110 0 implies [EXT_shader_explicit_arithmetic_types_int64];
    EXT_shader_subgroup_extended_types_int8: 110 0 implies [EXT_shader_explicit_arithmetic_types_int8];
    EXT_shader_texture_lod: 0 100;
    EXT_shader_tile_image: 0 0;
    EXT_shadow_samplers: 0 100;
    EXT_shared_memory_block: 110 0;
    EXT_spec_constant_composites: 110 0;
    EXT_spirv_intrinsics: 110 0;
    EXT_split_barrier: 110 100;
    EXT_structured_descriptor_heap: 110 100;
    EXT_subgroup_uniform_control_flow: 140 310;
    EXT_terminate_invocation: 110 100;
    EXT_tessellation_point_size: 0 100;
    EXT_tessellation_shader: 0 100 implies [EXT_shader_io_blocks];
    EXT_texture_array: 110 0;
    EXT_texture_buffer: 0 100;
    EXT_texture_cube_map_array: 0 100;
    EXT_texture_offset_non_const: 130 300;
    EXT_texture_shadow_lod: 0 0;
    EXT_uniform_buffer_unsized_array: 110 0;
    GOOGLE_cpp_style_line_directive: 110 100;
    GOOGLE_include_directive: 110 100 implies [GOOGLE_cpp_style_line_directive];
    INTEL_shader_integer_functions2: 110 0;
    KHR_blend_equation_advanced: 110 100;
    KHR_compute_shader_derivatives: 110 0;
    KHR_cooperative_matrix: 110 0;
    KHR_memory_scope_semantics: 0 0;
    KHR_shader_subgroup_arithmetic: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_ballot: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_basic: 110 0;
    KHR_shader_subgroup_clustered: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_quad: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_rotate: 0 0;
    KHR_shader_subgroup_shuffle: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_shuffle_relative: 110 0 implies [KHR_shader_subgroup_basic];
    KHR_shader_subgroup_vote: 110 0 implies [KHR_shader_subgroup_basic];
    NVX_multiview_per_view_attributes: 0 0;
    NV_cluster_acceleration_structure: 0 0;
    NV_compute_shader_derivatives: 110 0;
    NV_conservative_raster_underestimation: 110 0;
    NV_cooperative_matrix: 110 0;
    NV_cooperative_matrix2: 110 0 spirv V1_6 implies [KHR_cooperative_matrix];
    NV_cooperative_matrix_decode_vector: 110 0 spirv V1_6;
    NV_cooperative_vector: 0 0;
    NV_displacement_micromap: 0 0;
    NV_explicit_typecast: 110 0;
    NV_fragment_shader_barycentric: 110 0;
    NV_geometry_shader_passthrough: 110 0;
    NV_gpu_shader5: 110 0;
    NV_integer_cooperative_matrix: 110 0 implies [NV_cooperative_matrix];
    NV_linear_swept_spheres: 0 0;
    NV_mesh_shader: 110 0;
    NV_push_constant_bank: 0 0;
    NV_ray_tracing: 110 0;
    NV_ray_tracing_motion_blur: 110 0 spirv V1_4;
    NV_sample_mask_override_coverage: 110 0;
    NV_shader_atomic_fp16_vector: 0 0;
    NV_shader_atomic_int64: 110 0;
    NV_shader_invocation_reorder: 110 0;
    NV_shader_noperspective_interpolation: 0 300;
    NV_shader_sm_builtins: 140 310;
    NV_shader_subgroup_partitioned: 110 0 implies [KHR_shader_subgroup_basic];
    NV_shader_texture_footprint: 110 0;
    NV_shading_rate_image: 110 0;
    NV_stereo_view_rendering: 0 0;
    NV_viewport_array2: 110 0;
    OES_EGL_image_external: 0 100;
    OES_EGL_image_external_essl3: 0 100;
    OES_geometry_point_size: 0 100;
    OES_geometry_shader: 0 100 implies [OES_shader_io_blocks];
    OES_gpu_shader5: 0 100;
    OES_primitive_bounding_box: 0 100;
    OES_sample_variables: 0 100;
    OES_shader_image_atomic: 0 100;
    OES_shader_io_blocks: 0 100;
    OES_shader_multisample_interpolation: 0 100;
    OES_standard_derivatives: 0 100;
    OES_tessellation_point_size: 0 100;
    OES_tessellation_shader: 0 100 implies [OES_shader_io_blocks];
    OES_texture_3D: 0 100;
    OES_texture_buffer: 0 100;
    OES_texture_cube_map_array: 0 100;
    OES_texture_storage_multisample_2d_array: 0 100;
    OVR_multiview: 330 300;
    OVR_multiview2: 330 300;
    QCOM_cooperative_matrix_conversion: 110 100;
    QCOM_image_processing: 110 100;
    QCOM_image_processing2: 110 100;
    QCOM_image_processing3: 110 100;
    QCOM_multiple_wait_queues: 110 100;
    QCOM_tile_shading: 110 100;
}
