//! Which versions and extensions allow each feature, and the one check that asks.

use glissa_language::Extension;
use glissa_language::Extension::*;
use glissa_source::Span;

use crate::context::Context;

/// The first desktop and ES versions that have a feature (0 for none), and the extensions that bring it earlier.
pub(crate) struct Feature {
    pub name: &'static str,
    desktop: (u16, &'static [Extension]),
    /// The first desktop version in which the extensions count.
    extensions_from: u16,
    es: (u16, &'static [Extension]),
}

macro_rules! features {
    ($(
        $feature:ident $name:literal:
        $desktop:literal [$($gl:ident)*] $(from $from:literal)?, $es:literal [$($gles:ident)*];
    )*) => {
        $(pub(crate) const $feature: Feature = Feature {
            name: $name,
            desktop: ($desktop, &[$($gl),*]),
            extensions_from: 0 $(+ $from)?,
            es: ($es, &[$($gles),*]),
        };)*
    };
}

features! {
    ARRAY_OBJECTS "using an array as a value": 120 [_3DL_array_objects], 300 [];
    ARRAYS_OF_ARRAYS "an array of arrays": 430 [], 310 [];
    INTEGER_OPERATORS "this integer operator": 130 [], 300 [];
    SCALAR_SWIZZLE "swizzling a scalar": 420 [ARB_shading_language_420pack], 0 [];
    VECTOR_LENGTH "`length()` of a vector or matrix": 420 [ARB_shading_language_420pack], 0 [];
    INITIALIZER_LIST "an initializer in braces": 420 [ARB_shading_language_420pack], 0 [];
    NULL_INITIALIZER "an empty initializer": 0 [EXT_null_initializer], 0 [EXT_null_initializer];
    RUNTIME_CONST "a `const` with a run-time value": 420 [ARB_shading_language_420pack], 0 [];
    RUNTIME_GLOBAL "a global with a run-time initializer": 110 [], 0 [EXT_shader_non_constant_global_initializers];
    UNIFORM_INITIALIZER "an initializer on a uniform": 120 [], 0 [];
    MATRIX_FROM_MATRIX "making a matrix from a matrix": 120 [], 100 [];
    SWITCH "`switch`": 130 [], 300 [];
    EMPTY_DECLARATION "a stray `;`": 460 [], 0 [];
    PRECISION_STATEMENT "a precision qualifier": 130 [], 100 [];
    LOCAL_PROTOTYPE "a prototype inside a function": 110 [], 0 [];
    REPEATED_PROTOTYPE "a second prototype of one function": 110 [], 300 [];
    STAGE_IN_OUT "`in` or `out` at file scope": 130 [], 300 [];
    INTERPOLATION "an interpolation qualifier": 130 [], 300 [];
    NOPERSPECTIVE "`noperspective`": 130 [], 0 [NV_shader_noperspective_interpolation];
    CENTROID "`centroid`": 120 [], 300 [];
    INVARIANT "`invariant`": 120 [], 100 [];
    PRECISE "`precise`": 400 [ARB_gpu_shader5 NV_gpu_shader5], 320 [EXT_gpu_shader5 OES_gpu_shader5];
    SHARED "`shared`": 430 [ARB_compute_shader], 310 [];
    BARYCENTRIC_NV "`pervertexNV`": 0 [NV_fragment_shader_barycentric], 0 [NV_fragment_shader_barycentric];
    BARYCENTRIC "`pervertexEXT`": 0 [EXT_fragment_shader_barycentric], 0 [EXT_fragment_shader_barycentric];
    INTEGER_INTERFACE "an input or output that is not `float`": 130 [], 300 [];
    VERTEX_INPUT_ARRAY "an array as a vertex input": 150 [], 0 [];
    DOUBLE_VERTEX_INPUT "a `double` vertex input": 410 [ARB_vertex_attrib_64bit NV_gpu_shader5], 0 [];
    STRUCT_INTERFACE "a structure as an input or output": 150 [], 300 [];
    UNIFORM_BLOCK "a uniform block": 140 [ARB_uniform_buffer_object], 300 [];
    BUFFER_BLOCK "a buffer block": 430 [ARB_shader_storage_buffer_object], 310 [];
    IO_BLOCK "an input or output block": 150 [ARB_separate_shader_objects], 100 [];
    ES_IO_BLOCK "an input or output block": 110 [], 320 [EXT_shader_io_blocks OES_shader_io_blocks];
    BUILTIN_BLOCK "redeclaring a built-in block": 410 [ARB_separate_shader_objects], 320 [EXT_shader_io_blocks OES_shader_io_blocks];
    SHARED_BLOCK "a `shared` block": 0 [EXT_shared_memory_block], 0 [EXT_shared_memory_block];
    MEMBER_LOCATION "`location` on a block member": 440 [ARB_enhanced_layouts], 320 [EXT_shader_io_blocks OES_shader_io_blocks];
    ENHANCED_LAYOUTS "this layout qualifier": 440 [ARB_enhanced_layouts] from 150, 0 [];
    OFFSET "`offset`": 420 [ARB_enhanced_layouts ARB_shader_atomic_counters] from 150, 310 [];
    MEMBER_OFFSET "`offset` on a block member": 440 [ARB_enhanced_layouts], 300 [];
    LAYOUT_EXPRESSION "an expression as a layout value": 440 [ARB_enhanced_layouts] from 150, 0 [];
    LOCATION "`location`": 330 [ARB_separate_shader_objects ARB_explicit_attrib_location], 300 [];
    STAGE_LOCATION "`location` between stages": 410 [ARB_separate_shader_objects], 310 [];
    UNIFORM_LOCATION_BASE "`location` on a uniform": 330 [ARB_explicit_attrib_location], 100 [];
    BLOCK_LOCATION "`location` on a block": 440 [ARB_enhanced_layouts], 100 [];
    UNIFORM_LOCATION "`location` on a uniform": 430 [ARB_explicit_uniform_location], 310 [];
    BINDING "`binding`": 420 [ARB_shading_language_420pack], 310 [];
    STD430 "`std430`": 430 [ARB_shader_storage_buffer_object EXT_scalar_block_layout] from 150, 310 [];
    FORMAT "an image format": 420 [ARB_shader_image_load_store], 310 [];
    DESKTOP_FORMAT "this image format": 110 [], 0 [];
    OUTPUT_INDEX "`index`": 330 [ARB_separate_shader_objects ARB_explicit_attrib_location], 310 [EXT_blend_func_extended];
    INVOCATIONS "`invocations`": 400 [ARB_gpu_shader5 NV_gpu_shader5], 100 [];
    STREAM "`stream`": 110 [], 0 [];
    LOCAL_SIZE "a workgroup size": 430 [ARB_compute_shader], 310 [];
    COORD_CONVENTIONS "this layout of `gl_FragCoord`": 150 [ARB_fragment_coord_conventions], 0 [];
    EARLY_TESTS "`early_fragment_tests`": 420 [ARB_shader_image_load_store], 310 [];
    CONSERVATIVE_DEPTH "a depth layout": 420 [ARB_conservative_depth], 0 [EXT_conservative_depth];
    BLEND_EQUATIONS "a blend equation": 0 [KHR_blend_equation_advanced], 320 [KHR_blend_equation_advanced];
    INTERLOCK "an interlock ordering": 0 [ARB_fragment_shader_interlock], 0 [];
    UNFORMATTED_IMAGE "a readable image without a format": 0 [EXT_shader_image_load_formatted], 0 [];
    VARIABLE_BLOCK_INDEX "a run-time index into an array of blocks": 400 [ARB_gpu_shader5 NV_gpu_shader5], 320 [EXT_gpu_shader5 OES_gpu_shader5];
    VARIABLE_SAMPLER_INDEX "a run-time index into an array of samplers": 400 [ARB_gpu_shader5 NV_gpu_shader5], 320 [EXT_gpu_shader5 OES_gpu_shader5];
    VARIABLE_OUTPUT_INDEX "a run-time index into a fragment output": 110 [], 0 [];
    SAMPLE_COUNT "asking for the number of samples": 450 [ARB_shader_texture_image_samples], 0 [];
    FLOAT_PARTS "`fma`, `frexp` or `ldexp`": 400 [ARB_gpu_shader5 NV_gpu_shader5], 100 [];
    GATHER "`textureGather`": 400 [ARB_texture_gather ARB_gpu_shader5 NV_gpu_shader5], 310 [];
    FULL_GATHER "this form of `textureGather`": 400 [ARB_gpu_shader5 NV_gpu_shader5], 310 [];
    VARIABLE_GATHER_OFFSET "a run-time gather offset": 110 [], 320 [EXT_gpu_shader5 OES_gpu_shader5];
}

pub(crate) const EXPLICIT_TYPES: &[Extension] = &[
    EXT_shader_explicit_arithmetic_types,
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
    NV_gpu_shader5,
];

impl Context<'_> {
    pub(crate) fn require(&self, feature: &Feature, span: Span) {
        self.require_as(feature, || feature.name.into(), span);
    }

    /// For what OpenGL drivers or WebGL take in every version, so that old shaders have it.
    pub(crate) fn require_unless_legacy(&self, feature: &Feature, span: Span) {
        if !self.options.legacy {
            self.require(feature, span);
        }
    }

    /// Like `require`, with a more exact name for what needs the feature.
    pub(crate) fn require_as(&self, feature: &Feature, what: impl FnOnce() -> String, span: Span) {
        let (version, extensions) = if self.env.is_es() { feature.es } else { feature.desktop };
        if version == 0 || self.env.version < version {
            let is_too_old = !self.env.is_es() && self.env.version < feature.extensions_from;
            self.require_extension_or(version, if is_too_old { &[] } else { extensions }, &what(), span);
        }
    }
}
