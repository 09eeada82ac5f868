//! The qualifiers that are a single keyword, apart from precisions.

macro_rules! qualifier_words {
    ($($variant:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum QualifierWord {
            $($variant),*
        }

        impl QualifierWord {
            pub const ALL: &[QualifierWord] = &[$(QualifierWord::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(QualifierWord::$variant => $text),*
                }
            }

            pub fn from_name(name: &str) -> Option<QualifierWord> {
                match name {
                    $($text => Some(QualifierWord::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

qualifier_words! {
    Const "const",
    In "in",
    Out "out",
    InOut "inout",
    Uniform "uniform",
    Buffer "buffer",
    Shared "shared",
    Attribute "attribute",
    Varying "varying",
    Centroid "centroid",
    Sample "sample",
    Patch "patch",
    Flat "flat",
    Smooth "smooth",
    NoPerspective "noperspective",
    ExplicitInterpAMD "__explicitInterpAMD",
    PerVertexNV "pervertexNV",
    PerVertexEXT "pervertexEXT",
    PerPrimitiveNV "perprimitiveNV",
    PerPrimitiveEXT "perprimitiveEXT",
    PerViewNV "perviewNV",
    TaskNV "taskNV",
    TaskPayloadSharedEXT "taskPayloadSharedEXT",
    Invariant "invariant",
    Precise "precise",
    Coherent "coherent",
    DeviceCoherent "devicecoherent",
    QueueFamilyCoherent "queuefamilycoherent",
    WorkgroupCoherent "workgroupcoherent",
    SubgroupCoherent "subgroupcoherent",
    ShaderCallCoherent "shadercallcoherent",
    NonPrivate "nonprivate",
    Volatile "volatile",
    Restrict "restrict",
    ReadOnly "readonly",
    WriteOnly "writeonly",
    NonTemporal "nontemporal",
    NonUniformEXT "nonuniformEXT",
    RayPayloadNV "rayPayloadNV",
    RayPayloadEXT "rayPayloadEXT",
    RayPayloadInNV "rayPayloadInNV",
    RayPayloadInEXT "rayPayloadInEXT",
    HitAttributeNV "hitAttributeNV",
    HitAttributeEXT "hitAttributeEXT",
    CallableDataNV "callableDataNV",
    CallableDataEXT "callableDataEXT",
    CallableDataInNV "callableDataInNV",
    CallableDataInEXT "callableDataInEXT",
    HitObjectAttributeNV "hitObjectAttributeNV",
    HitObjectAttributeEXT "hitObjectAttributeEXT",
    TileImageEXT "tileImageEXT",
    ResourceHeap "resourceheap",
    SamplerHeap "samplerheap",
    SpirvByReference "spirv_by_reference",
    SpirvLiteral "spirv_literal",
}
