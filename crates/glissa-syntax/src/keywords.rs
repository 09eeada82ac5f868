//! Which words are keywords, and which are reserved, in each version and with each extension.

use glissa_language::Extension::{self, *};
use glissa_language::{
    BasicType, Behavior, Dim, Environment, Generic, Opaque, QualifierWord, Sampler, SamplerKind, Scalar,
};
use glissa_preprocess::{ExtensionState, Gate};
use glissa_source::{Code, Diagnostic, Hint, Span};

use crate::tree::{Jump, Precision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Type(BasicType),
    Qualifier(QualifierWord),
    PrecisionQualifier(Precision),
    Jump(Jump),
    Bool(bool),
    Precision,
    Layout,
    Subroutine,
    Struct,
    If,
    Else,
    Switch,
    Case,
    Default,
    While,
    Do,
    For,
    Return,
    SpirvInstruction,
    SpirvExecutionMode { by_id: bool },
    SpirvDecorate,
    SpirvDecorateId,
    SpirvDecorateString,
    SpirvStorageClass,
    SpirvType,
}

/// When a word is a keyword. Pairs are a desktop and an ES version, with 0 for never.
#[derive(Clone, Copy)]
pub struct Rule {
    keyword: (u16, u16),
    /// From here until it is a keyword, the word may not be used at all.
    reserved: (u16, u16),
    extensions: &'static [Extension],
    /// The first versions in which `extensions` count.
    extensions_from: (u16, u16),
    in_vulkan: bool,
    /// The first versions in which the keyword can be used, whatever made it one.
    usable: (u16, u16),
}

/// What a word is, under some version and extensions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordStatus {
    Keyword,
    /// It can be used neither as a keyword nor as a name.
    Reserved,
    Name,
}

const ANY: (u16, u16) = (110, 100);
const ALWAYS: Rule = since(110, 100);
const VULKAN: Rule = Rule { in_vulkan: true, ..since(0, 0) };

const fn since(desktop: u16, es: u16) -> Rule {
    Rule {
        keyword: (desktop, es),
        reserved: (0, 0),
        extensions: &[],
        extensions_from: ANY,
        in_vulkan: false,
        usable: ANY,
    }
}

const fn with(extensions: &'static [Extension]) -> Rule {
    since(0, 0).or(extensions)
}

impl Rule {
    const fn reserved(self, desktop: u16, es: u16) -> Rule {
        Rule { reserved: (desktop, es), ..self }
    }

    const fn or(self, extensions: &'static [Extension]) -> Rule {
        Rule { extensions, ..self }
    }

    const fn from(self, desktop: u16, es: u16) -> Rule {
        Rule { extensions_from: (desktop, es), ..self }
    }

    const fn usable(self, desktop: u16, es: u16) -> Rule {
        Rule { usable: (desktop, es), ..self }
    }

    /// Whether the word is a keyword throughout the shader.
    pub fn is_unconditional(&self, environment: &Environment) -> bool {
        environment.at_least(self.keyword.0, self.keyword.1) || self.in_vulkan && environment.is_vulkan()
    }

    pub fn status(&self, environment: &Environment, state: &ExtensionState) -> WordStatus {
        let reaches = |(desktop, es)| environment.at_least(desktop, es);
        // An ARB extension does nothing for the words of ESSL.
        let counts =
            |each: &Extension| state.on.contains(*each) && !(environment.is_es() && each.name().starts_with("GL_ARB"));
        if self.is_unconditional(environment) || reaches(self.extensions_from) && self.extensions.iter().any(counts) {
            // GL_NV_gpu_shader5 brings its types to every version that has it.
            let is_early = self.extensions.contains(&NV_gpu_shader5) && state.on.contains(NV_gpu_shader5);
            if reaches(self.usable) || is_early { WordStatus::Keyword } else { WordStatus::Reserved }
        } else if reaches(self.reserved) {
            WordStatus::Reserved
        } else {
            WordStatus::Name
        }
    }

    /// For a keyword that only an extension set to `warn` brings.
    pub fn warning(
        &self,
        environment: &Environment,
        state: &ExtensionState,
        span: Span,
        word: &str,
    ) -> Option<Diagnostic> {
        let warns = self.extensions.iter().any(|&each| state.behavior(each) == Behavior::Warn);
        let gate = Gate::new(self.keyword.0, self.keyword.1, self.extensions);
        warns.then(|| gate.check(environment, state, span, &format!("`{word}`")))?
    }

    /// Ends the sentence "it is a keyword …", for a word that older shaders use as a name.
    pub fn why_keyword(&self, keyword: Keyword, environment: &Environment) -> Option<String> {
        let since = if environment.is_es() { self.keyword.1 } else { self.keyword.0 };
        if self.in_vulkan && environment.is_vulkan() {
            Some("only under Vulkan".into())
        } else if self.keyword == ANY || !matches!(keyword, Keyword::Qualifier(_)) {
            None
        } else if self.is_unconditional(environment) {
            Some(format!("from version {since} on"))
        } else {
            Some("of an extension that is on".into())
        }
    }

    /// Says what is missing for `word` to be used.
    pub fn refusal(&self, environment: &Environment, span: Span, word: &str) -> Diagnostic {
        let what = format!("`{word}`");
        if self.in_vulkan {
            return Diagnostic::new(Code::Unavailable, span, format!("{what} exists only in GLSL for Vulkan"))
                .hint(Hint::Vulkan);
        }
        let too_old =
            [self.usable, self.extensions_from].into_iter().find(|&(desktop, es)| !environment.at_least(desktop, es));
        let gate = match too_old {
            Some((desktop, es)) if self.keyword == (0, 0) => Gate::new(desktop, es, &[]),
            Some(_) => Gate::new(self.keyword.0, self.keyword.1, &[]),
            None => Gate::new(self.keyword.0, self.keyword.1, self.extensions),
        };
        gate.refusal(environment, span, &what)
    }
}

/// For an undeclared name that another version or an extension makes a keyword, the error that says which.
pub fn unavailable_keyword(word: &str, environment: &Environment, span: Span) -> Option<Diagnostic> {
    keyword(word, environment).map(|(_, rule)| rule.refusal(environment, span, word))
}

pub fn word_status(word: &str, environment: &Environment, state: &ExtensionState) -> WordStatus {
    match keyword(word, environment) {
        Some((_, rule)) => rule.status(environment, state),
        None if is_reserved(word, environment) => WordStatus::Reserved,
        None => WordStatus::Name,
    }
}

pub fn keyword(word: &str, environment: &Environment) -> Option<(Keyword, Rule)> {
    use Keyword::*;
    let precisions = since(130, 100);
    let intrinsics = with(&[EXT_spirv_intrinsics]);
    Some(match word {
        "if" => (If, ALWAYS),
        "else" => (Else, ALWAYS),
        "for" => (For, ALWAYS),
        "while" => (While, ALWAYS),
        "do" => (Do, ALWAYS),
        "case" => (Case, ALWAYS),
        "return" => (Return, ALWAYS),
        "struct" => (Struct, ALWAYS),
        "true" => (Bool(true), ALWAYS),
        "false" => (Bool(false), ALWAYS),
        "break" => (Jump(self::Jump::Break), ALWAYS),
        "continue" => (Jump(self::Jump::Continue), ALWAYS),
        "discard" => (Jump(self::Jump::Discard), ALWAYS),
        "demote" => (Jump(self::Jump::Demote), with(&[EXT_demote_to_helper_invocation])),
        "terminateInvocation" => (Jump(self::Jump::TerminateInvocation), with(&[EXT_terminate_invocation])),
        "terminateRayEXT" => (Jump(self::Jump::TerminateRay), with(&[EXT_ray_tracing])),
        "ignoreIntersectionEXT" => (Jump(self::Jump::IgnoreIntersection), with(&[EXT_ray_tracing])),
        "switch" => (Switch, since(130, 300).reserved(110, 100)),
        "default" => (Default, since(130, 300).reserved(110, 100)),
        "layout" => (Layout, since(140, 300).or(&[ARB_explicit_attrib_location, ARB_shading_language_420pack])),
        "subroutine" => (Subroutine, since(400, 0).reserved(0, 300)),
        "precision" => (Precision, precisions),
        "lowp" => (PrecisionQualifier(self::Precision::Low), precisions),
        "mediump" => (PrecisionQualifier(self::Precision::Medium), precisions),
        "highp" => (PrecisionQualifier(self::Precision::High), precisions),
        "spirv_instruction" => (SpirvInstruction, intrinsics),
        "spirv_execution_mode" => (SpirvExecutionMode { by_id: false }, intrinsics),
        "spirv_execution_mode_id" => (SpirvExecutionMode { by_id: true }, intrinsics),
        "spirv_decorate" => (SpirvDecorate, intrinsics),
        "spirv_decorate_id" => (SpirvDecorateId, intrinsics),
        "spirv_decorate_string" => (SpirvDecorateString, intrinsics),
        "spirv_storage_class" => (SpirvStorageClass, intrinsics),
        "spirv_type" => (SpirvType, intrinsics),
        _ => match QualifierWord::from_name(word) {
            Some(qualifier) => (Qualifier(qualifier), qualifier_rule(qualifier)),
            None => BasicType::from_name(word).map(|ty| (Type(ty), type_rule(ty, word, environment)))?,
        },
    })
}

/// Whether a word that is never a keyword is kept from use. GL_EXT_function_control_attributes frees two.
pub fn is_reserved(word: &str, environment: &Environment) -> bool {
    match word {
        "active" | "asm" | "cast" | "class" | "common" | "enum" | "extern" | "external" | "filter" | "fixed"
        | "fvec2" | "fvec3" | "fvec4" | "goto" | "half" | "hvec2" | "hvec3" | "hvec4" | "inline" | "input"
        | "interface" | "long" | "namespace" | "noinline" | "output" | "partition" | "public" | "sampler3DRect"
        | "short" | "sizeof" | "static" | "template" | "this" | "typedef" | "union" | "unsigned" | "using" => true,
        "superp" => environment.desktop_at_least(130) || environment.es_at_least(100),
        "resource" => environment.desktop_at_least(420) || environment.es_at_least(300),
        "packed" => !(environment.desktop_at_least(140) || environment.es_at_least(300)),
        _ => false,
    }
}

fn qualifier_rule(word: QualifierWord) -> Rule {
    use QualifierWord::*;
    let memory = since(420, 310).reserved(0, 300).or(&[ARB_shader_image_load_store]);
    match word {
        Const | In | Out | InOut | Uniform | Attribute | Varying | TileImageEXT => ALWAYS,
        Invariant => since(120, 100),
        Centroid => since(120, 300),
        Smooth => since(130, 300),
        Flat => since(130, 300).reserved(0, 100),
        NoPerspective => since(130, 0).reserved(0, 300).or(&[NV_shader_noperspective_interpolation]),
        Shared => since(140, 300),
        Buffer => since(430, 310).or(&[ARB_shader_storage_buffer_object]),
        Sample => since(400, 320).reserved(0, 300).or(&[
            ARB_gpu_shader5,
            OES_shader_multisample_interpolation,
            NV_gpu_shader5,
        ]),
        Patch => since(400, 320).reserved(0, 300).or(&[
            ARB_tessellation_shader,
            EXT_tessellation_shader,
            OES_tessellation_shader,
        ]),
        Precise => {
            since(400, 320).reserved(0, 310).or(&[ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5, NV_gpu_shader5])
        }
        Coherent | DeviceCoherent | QueueFamilyCoherent | WorkgroupCoherent | SubgroupCoherent | ShaderCallCoherent
        | NonPrivate | Restrict | ReadOnly | WriteOnly => memory.from(130, 0),
        Volatile => memory.reserved(110, 100),
        NonTemporal => with(&[EXT_nontemporal_keyword]),
        NonUniformEXT => with(&[EXT_nonuniform_qualifier]),
        ExplicitInterpAMD => with(&[AMD_shader_explicit_vertex_parameter]),
        PerVertexNV => since(450, 0).or(&[NV_fragment_shader_barycentric]),
        PerVertexEXT => since(450, 0).or(&[EXT_fragment_shader_barycentric]),
        PerPrimitiveNV | PerViewNV | TaskNV => with(&[NV_mesh_shader]),
        PerPrimitiveEXT | TaskPayloadSharedEXT => with(&[EXT_mesh_shader]),
        RayPayloadNV | RayPayloadInNV | HitAttributeNV | CallableDataNV | CallableDataInNV => with(&[NV_ray_tracing]),
        RayPayloadEXT | RayPayloadInEXT | HitAttributeEXT | CallableDataEXT | CallableDataInEXT => {
            with(&[EXT_ray_tracing, EXT_ray_query])
        }
        HitObjectAttributeNV => with(&[NV_shader_invocation_reorder]).from(460, 0),
        HitObjectAttributeEXT => with(&[EXT_shader_invocation_reorder]).from(460, 0),
        ResourceHeap | SamplerHeap => with(&[EXT_structured_descriptor_heap]),
        SpirvByReference | SpirvLiteral => with(&[EXT_spirv_intrinsics]),
    }
}

fn type_rule(ty: BasicType, word: &str, environment: &Environment) -> Rule {
    const ALL_WIDTHS: Extension = EXT_shader_explicit_arithmetic_types;
    let states_width = word.contains("32") || word.contains("64");
    match ty {
        BasicType::Void => ALWAYS,
        BasicType::Matrix(Scalar::F16, ..) => {
            with(&[EXT_shader_explicit_arithmetic_types_float16, ALL_WIDTHS, AMD_gpu_shader_half_float])
        }
        BasicType::Matrix(Scalar::F32, ..) if states_width => {
            with(&[EXT_shader_explicit_arithmetic_types_float32, ALL_WIDTHS])
        }
        BasicType::Matrix(Scalar::F32, ..) if word.contains('x') => since(120, 300),
        BasicType::Matrix(Scalar::F64, ..) if !states_width => {
            since(400, 0).reserved(0, 300).or(&[ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit]).from(150, 0)
        }
        BasicType::Scalar(scalar) | BasicType::Vector(scalar, _) | BasicType::Matrix(scalar, ..) => match scalar {
            Scalar::I32 | Scalar::U32 if states_width => {
                with(&[EXT_shader_explicit_arithmetic_types_int32, ALL_WIDTHS, NV_gpu_shader5])
            }
            Scalar::F32 if states_width => {
                with(&[EXT_shader_explicit_arithmetic_types_float32, ALL_WIDTHS, NV_gpu_shader5])
            }
            Scalar::F64 if states_width => {
                with(&[EXT_shader_explicit_arithmetic_types_float64, ALL_WIDTHS, NV_gpu_shader5]).usable(400, 0)
            }
            Scalar::Bool | Scalar::I32 | Scalar::F32 => ALWAYS,
            Scalar::U32 => since(130, 300),
            Scalar::F64 => {
                since(400, 0).reserved(110, 100).or(&[ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit]).from(150, 0)
            }
            Scalar::I8 | Scalar::U8 => {
                with(&[EXT_shader_explicit_arithmetic_types_int8, ALL_WIDTHS, EXT_shader_8bit_storage, NV_gpu_shader5])
            }
            Scalar::I16 | Scalar::U16 => with(&[
                EXT_shader_explicit_arithmetic_types_int16,
                ALL_WIDTHS,
                EXT_shader_16bit_storage,
                AMD_gpu_shader_int16,
                NV_gpu_shader5,
            ]),
            Scalar::I64 | Scalar::U64 => {
                with(&[EXT_shader_explicit_arithmetic_types_int64, ALL_WIDTHS, ARB_gpu_shader_int64, NV_gpu_shader5])
                    .usable(400, 0)
            }
            Scalar::F16 => with(&[
                EXT_shader_explicit_arithmetic_types_float16,
                ALL_WIDTHS,
                EXT_shader_16bit_storage,
                AMD_gpu_shader_half_float,
                NV_gpu_shader5,
            ]),
            Scalar::BF16 => with(&[EXT_bfloat16]),
            Scalar::E5M2 => with(&[EXT_float_e5m2]),
            Scalar::E4M3 => with(&[EXT_float_e4m3]),
            Scalar::E2M1 => with(&[EXT_float_e2m1]),
            Scalar::E2M3 => with(&[EXT_float_e2m3]),
            Scalar::E3M2 => with(&[EXT_float_e3m2]),
            Scalar::UE8M0 => with(&[EXT_float_ue8m0]),
            Scalar::MxInt8 => with(&[EXT_float_mxint8]),
        },
        BasicType::Sampler(Sampler { kind: SamplerKind::External, .. }) if environment.version < 300 => {
            with(&[OES_EGL_image_external])
        }
        BasicType::Sampler(sampler) => sampler_rule(sampler),
        BasicType::Opaque(Opaque::AtomicUint) => since(420, 310).reserved(0, 300).or(&[ARB_shader_atomic_counters]),
        BasicType::Opaque(Opaque::AccelerationStructure) if word.ends_with("NV") => with(&[NV_ray_tracing]),
        BasicType::Opaque(Opaque::AccelerationStructure) => {
            with(&[EXT_ray_tracing, EXT_ray_query, NV_displacement_micromap])
        }
        BasicType::Opaque(Opaque::RayQuery) => with(&[EXT_ray_query]).from(460, 0),
        BasicType::Opaque(Opaque::HitObjectNV) => with(&[NV_shader_invocation_reorder]).from(460, 0),
        BasicType::Opaque(Opaque::HitObjectEXT) => with(&[EXT_shader_invocation_reorder]).from(460, 0),
        BasicType::Generic(Generic::CoopMatrix) => with(&[KHR_cooperative_matrix]),
        BasicType::Generic(Generic::CoopMatrixNV(Scalar::F32)) => with(&[NV_cooperative_matrix]),
        BasicType::Generic(Generic::CoopMatrixNV(_)) => with(&[NV_integer_cooperative_matrix]),
        BasicType::Generic(Generic::CoopVector) => with(&[NV_cooperative_vector]),
        BasicType::Generic(Generic::LongVector) => with(&[EXT_long_vector]),
        BasicType::Generic(Generic::Tensor) => with(&[ARM_tensors]),
        BasicType::Generic(Generic::TensorLayout | Generic::TensorView) => with(&[NV_cooperative_matrix2]),
    }
}

fn sampler_rule(sampler: Sampler) -> Rule {
    let Sampler { kind, scalar, dim, arrayed, shadow, multisample } = sampler;
    match (kind, scalar) {
        (_, Scalar::F16) => return with(&[AMD_gpu_shader_half_float_fetch]).usable(400, 0),
        (_, Scalar::I64 | Scalar::U64) => return with(&[EXT_shader_image_int64]).usable(420, 310),
        (SamplerKind::External, _) => return with(&[OES_EGL_image_external_essl3]),
        (SamplerKind::Yuv, _) => return with(&[EXT_YUV_target]),
        (SamplerKind::Image, _) => return image_rule(sampler),
        (SamplerKind::Combined, _) => {}
        _ => return VULKAN,
    }
    let is_float = scalar == Scalar::F32;
    match dim {
        _ if multisample && arrayed => {
            since(150, 320).reserved(0, 300).or(&[ARB_texture_multisample, OES_texture_storage_multisample_2d_array])
        }
        _ if multisample => since(150, 310).reserved(0, 300).or(&[ARB_texture_multisample]).from(140, 0),
        Dim::Cube if arrayed => since(400, 320).reserved(110, 100).or(&[
            ARB_texture_cube_map_array,
            EXT_texture_cube_map_array,
            OES_texture_cube_map_array,
            ARB_gpu_shader5,
            NV_gpu_shader5,
        ]),
        Dim::Buffer => {
            since(if is_float { 130 } else { 140 }, 320).reserved(0, 300).or(&[EXT_texture_buffer, OES_texture_buffer])
        }
        Dim::Rect if is_float => since(140, 0).reserved(110, 100).or(&[ARB_texture_rectangle]),
        Dim::Rect => since(140, 0).reserved(0, 300),
        Dim::D1 if !is_float => since(130, 0).reserved(0, 300),
        _ if !is_float => since(130, 300),
        Dim::D1 if arrayed => {
            since(130, if shadow { 0 } else { 310 }).reserved(0, 300).or(&[EXT_texture_array]).from(110, 0)
        }
        Dim::D1 => since(110, 0).reserved(0, 100),
        Dim::D2 if arrayed => since(130, 300).or(&[EXT_texture_array]).from(110, 0),
        Dim::D2 if shadow => since(110, 300).reserved(0, 100).or(&[EXT_shadow_samplers]),
        Dim::D3 => since(110, 300).reserved(0, 100).or(&[OES_texture_3D]),
        Dim::Cube if shadow => since(130, 300),
        Dim::D2 | Dim::Cube => ALWAYS,
    }
}

fn image_rule(image: Sampler) -> Rule {
    const LOAD_STORE: Extension = ARB_shader_image_load_store;
    match image.dim {
        _ if image.multisample => since(420, 0).reserved(0, 310).or(&[LOAD_STORE]),
        Dim::Cube if image.arrayed => {
            since(420, 320).reserved(0, 310).or(&[LOAD_STORE, EXT_texture_cube_map_array, OES_texture_cube_map_array])
        }
        Dim::Buffer => since(420, 320).reserved(130, 300).or(&[LOAD_STORE, EXT_texture_buffer, OES_texture_buffer]),
        Dim::D1 | Dim::Rect => since(420, 0).reserved(130, 300).or(&[LOAD_STORE]),
        Dim::D2 | Dim::D3 | Dim::Cube => since(420, 310).reserved(130, 300).or(&[LOAD_STORE]),
    }
}
