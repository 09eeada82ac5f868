//! What each type keyword names.

use std::fmt;

/// The type of one component.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    BF16,
    E5M2,
    E4M3,
    E2M1,
    E2M3,
    E3M2,
    UE8M0,
    MxInt8,
}

/// One way to spell a [`Scalar`].
struct ScalarRow {
    scalar: Scalar,
    keyword: &'static str,
    /// That of its vectors and matrices.
    prefix: &'static str,
    bits: u32,
}

const fn row(scalar: Scalar, keyword: &'static str, prefix: &'static str, bits: u32) -> ScalarRow {
    ScalarRow { scalar, keyword, prefix, bits }
}

/// In the order of [`Scalar`].
const SCALARS: [ScalarRow; 20] = [
    row(Scalar::Bool, "bool", "b", 32),
    row(Scalar::I8, "int8_t", "i8", 8),
    row(Scalar::U8, "uint8_t", "u8", 8),
    row(Scalar::I16, "int16_t", "i16", 16),
    row(Scalar::U16, "uint16_t", "u16", 16),
    row(Scalar::I32, "int", "i", 32),
    row(Scalar::U32, "uint", "u", 32),
    row(Scalar::I64, "int64_t", "i64", 64),
    row(Scalar::U64, "uint64_t", "u64", 64),
    row(Scalar::F16, "float16_t", "f16", 16),
    row(Scalar::F32, "float", "", 32),
    row(Scalar::F64, "double", "d", 64),
    row(Scalar::BF16, "bfloat16_t", "bf16", 16),
    row(Scalar::E5M2, "floate5m2_t", "fe5m2", 8),
    row(Scalar::E4M3, "floate4m3_t", "fe4m3", 8),
    row(Scalar::E2M1, "floate2m1_t", "fe2m1", 4),
    row(Scalar::E2M3, "floate2m3_t", "fe2m3", 6),
    row(Scalar::E3M2, "floate3m2_t", "fe3m2", 6),
    row(Scalar::UE8M0, "floatue8m0_t", "fue8m0", 8),
    row(Scalar::MxInt8, "floatmxint8_t", "fmxint8", 8),
];

/// Second spellings that state the width.
const SIZED_SCALARS: [ScalarRow; 4] = [
    row(Scalar::I32, "int32_t", "i32", 32),
    row(Scalar::U32, "uint32_t", "u32", 32),
    row(Scalar::F32, "float32_t", "f32", 32),
    row(Scalar::F64, "float64_t", "f64", 64),
];

impl Scalar {
    pub const COUNT: usize = SCALARS.len();

    pub fn all() -> impl Iterator<Item = Scalar> {
        SCALARS.iter().map(|row| row.scalar)
    }

    /// The one whose number is `index`.
    pub const fn nth(index: usize) -> Scalar {
        SCALARS[index].scalar
    }

    pub fn name(self) -> &'static str {
        SCALARS[self as usize].keyword
    }

    /// What stands before `vec`, `mat` and `sampler`.
    pub fn prefix(self) -> &'static str {
        SCALARS[self as usize].prefix
    }

    /// The width; `bool` counts as 32 bits, as in a block.
    pub fn bits(self) -> u32 {
        SCALARS[self as usize].bits
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn is_integer(self) -> bool {
        (Self::I8..=Self::U64).contains(&self)
    }

    pub fn is_float(self) -> bool {
        self >= Self::F16
    }

    /// The floats that can be stored and converted but have no arithmetic.
    pub fn is_storage_float(self) -> bool {
        self >= Self::BF16
    }

    pub fn from_name(name: &str) -> Option<Scalar> {
        // Most names are no type, and this spares them the search.
        if !matches!(name, "bool" | "int" | "uint" | "float" | "double") && !name.ends_with("_t") {
            return None;
        }
        SCALARS.iter().chain(&SIZED_SCALARS).find(|row| row.keyword == name).map(|row| row.scalar)
    }

    fn from_prefix(prefix: &str) -> Option<Scalar> {
        if prefix.is_empty() {
            return Some(Scalar::F32);
        }
        SCALARS.iter().chain(&SIZED_SCALARS).find(|row| row.prefix == prefix).map(|row| row.scalar)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum SamplerKind {
    /// `sampler2D`
    Combined,
    /// `texture2D`
    Texture,
    /// `image2D`
    Image,
    /// `sampler` and `samplerShadow`
    Sampler,
    /// `subpassInput`
    Subpass,
    /// `attachmentEXT`
    Attachment,
    /// `samplerExternalOES`
    External,
    /// `__samplerExternal2DY2YEXT`
    Yuv,
}

/// Kinds without a dimension in their name count as two-dimensional.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dim {
    D1,
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
}

/// `2DRect` stands before `2D` so that the longer spelling matches first.
const DIMS: [(Dim, &str); 6] = [
    (Dim::Rect, "2DRect"),
    (Dim::D1, "1D"),
    (Dim::D2, "2D"),
    (Dim::D3, "3D"),
    (Dim::Cube, "Cube"),
    (Dim::Buffer, "Buffer"),
];

const SAMPLER_STEMS: [(SamplerKind, &str); 5] = [
    (SamplerKind::Combined, "sampler"),
    (SamplerKind::Texture, "texture"),
    (SamplerKind::Image, "image"),
    (SamplerKind::Subpass, "subpassInput"),
    (SamplerKind::Attachment, "attachmentEXT"),
];

/// The shape of a sampler, texture, image, subpass input or attachment.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Sampler {
    pub kind: SamplerKind,
    pub scalar: Scalar,
    pub dim: Dim,
    pub arrayed: bool,
    pub shadow: bool,
    pub multisample: bool,
}

impl Sampler {
    pub const fn plain(kind: SamplerKind) -> Sampler {
        Sampler { kind, scalar: Scalar::F32, dim: Dim::D2, arrayed: false, shadow: false, multisample: false }
    }

    /// Whether it holds both an image and a sampler.
    pub fn is_combined(self) -> bool {
        matches!(self.kind, SamplerKind::Combined | SamplerKind::External | SamplerKind::Yuv)
    }

    /// Whether the language has a keyword for this shape.
    pub fn exists(self) -> bool {
        let Sampler { kind, scalar, dim, arrayed, shadow, multisample } = self;
        let scalar_fits = match scalar {
            Scalar::F32 | Scalar::I32 | Scalar::U32 => true,
            Scalar::F16 => kind != SamplerKind::Attachment,
            Scalar::I64 | Scalar::U64 => kind == SamplerKind::Image,
            _ => false,
        };
        let flat = dim == Dim::D2 && !arrayed;
        let shape_fits = match kind {
            SamplerKind::Combined | SamplerKind::Texture | SamplerKind::Image => {
                let compares = kind == SamplerKind::Combined && scalar.is_float() && !multisample;
                (!arrayed || matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube))
                    && (!multisample || dim == Dim::D2)
                    && (!shadow || compares && !matches!(dim, Dim::D3 | Dim::Buffer))
            }
            SamplerKind::Subpass => flat && !shadow,
            SamplerKind::Attachment => flat && !shadow && !multisample,
            SamplerKind::Sampler => flat && !multisample && scalar == Scalar::F32,
            SamplerKind::External | SamplerKind::Yuv => self == Sampler::plain(kind),
        };
        scalar_fits && shape_fits
    }

    fn from_name(name: &str) -> Option<Sampler> {
        match name {
            "sampler" => return Some(Sampler::plain(SamplerKind::Sampler)),
            "samplerShadow" => return Some(Sampler { shadow: true, ..Sampler::plain(SamplerKind::Sampler) }),
            "samplerExternalOES" => return Some(Sampler::plain(SamplerKind::External)),
            "__samplerExternal2DY2YEXT" => return Some(Sampler::plain(SamplerKind::Yuv)),
            _ => {}
        }
        let scalar = match name.as_bytes() {
            [b'f', b'1', b'6', ..] => Scalar::F16,
            [b'i', b'6', b'4', ..] => Scalar::I64,
            [b'u', b'6', b'4', ..] => Scalar::U64,
            // The `i` of `image` is no prefix.
            [b'i', b'm', ..] => Scalar::F32,
            [b'i', ..] => Scalar::I32,
            [b'u', ..] => Scalar::U32,
            _ => Scalar::F32,
        };
        let rest = &name[scalar.prefix().len()..];
        // Comparing the first letters alone is quicker, and rules out most stems.
        let mut likely = SAMPLER_STEMS.iter().filter(|(_, stem)| stem.as_bytes().first() == rest.as_bytes().first());
        let (kind, mut rest) = likely.find_map(|&(kind, stem)| Some((kind, rest.strip_prefix(stem)?)))?;
        let mut take = |word: &str| {
            let Some(after) = rest.strip_prefix(word) else { return false };
            rest = after;
            true
        };
        let dim = match kind {
            SamplerKind::Subpass | SamplerKind::Attachment => Dim::D2,
            _ => DIMS.into_iter().find_map(|(dim, word)| take(word).then_some(dim))?,
        };
        let sampler =
            Sampler { kind, scalar, dim, multisample: take("MS"), arrayed: take("Array"), shadow: take("Shadow") };
        (rest.is_empty() && sampler.exists()).then_some(sampler)
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let stem = match self.kind {
            SamplerKind::Sampler => "sampler",
            SamplerKind::External => "samplerExternalOES",
            SamplerKind::Yuv => "__samplerExternal2DY2YEXT",
            kind => SAMPLER_STEMS.iter().find(|row| row.0 == kind).map_or("", |row| row.1),
        };
        let has_dim = matches!(self.kind, SamplerKind::Combined | SamplerKind::Texture | SamplerKind::Image);
        let dim = DIMS.iter().find(|row| has_dim && row.0 == self.dim).map_or("", |row| row.1);
        write!(f, "{}{stem}{dim}", self.scalar.prefix())?;
        for (is_present, suffix) in [(self.multisample, "MS"), (self.arrayed, "Array"), (self.shadow, "Shadow")] {
            if is_present {
                f.write_str(suffix)?;
            }
        }
        Ok(())
    }
}

/// Handles that have no shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Opaque {
    AtomicUint,
    AccelerationStructure,
    RayQuery,
    HitObjectNV,
    HitObjectEXT,
}

/// Keywords that take type parameters, as in `vector<float, 8>`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Generic {
    CoopMatrix,
    /// `fcoopmatNV`, `icoopmatNV` and `ucoopmatNV`, by their 32-bit component type.
    CoopMatrixNV(Scalar),
    CoopVector,
    LongVector,
    Tensor,
    TensorLayout,
    TensorView,
}

/// The type that one keyword names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BasicType {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// Columns, then rows.
    Matrix(Scalar, u8, u8),
    Sampler(Sampler),
    Opaque(Opaque),
    Generic(Generic),
}

const NAMED_TYPES: [(&str, BasicType); 16] = [
    ("void", BasicType::Void),
    ("atomic_uint", BasicType::Opaque(Opaque::AtomicUint)),
    ("accelerationStructureEXT", BasicType::Opaque(Opaque::AccelerationStructure)),
    ("accelerationStructureNV", BasicType::Opaque(Opaque::AccelerationStructure)),
    ("rayQueryEXT", BasicType::Opaque(Opaque::RayQuery)),
    ("hitObjectNV", BasicType::Opaque(Opaque::HitObjectNV)),
    ("hitObjectEXT", BasicType::Opaque(Opaque::HitObjectEXT)),
    ("coopmat", BasicType::Generic(Generic::CoopMatrix)),
    ("fcoopmatNV", BasicType::Generic(Generic::CoopMatrixNV(Scalar::F32))),
    ("icoopmatNV", BasicType::Generic(Generic::CoopMatrixNV(Scalar::I32))),
    ("ucoopmatNV", BasicType::Generic(Generic::CoopMatrixNV(Scalar::U32))),
    ("coopvecNV", BasicType::Generic(Generic::CoopVector)),
    ("vector", BasicType::Generic(Generic::LongVector)),
    ("tensorARM", BasicType::Generic(Generic::Tensor)),
    ("tensorLayoutNV", BasicType::Generic(Generic::TensorLayout)),
    ("tensorViewNV", BasicType::Generic(Generic::TensorView)),
];

impl BasicType {
    /// The type that `name` spells in some version or extension.
    pub fn from_name(name: &str) -> Option<BasicType> {
        Self::shaped(name)
            .or_else(|| Scalar::from_name(name).map(BasicType::Scalar))
            .or_else(|| NAMED_TYPES.iter().find(|row| row.0 == name).map(|row| row.1))
            .or_else(|| Sampler::from_name(name).map(BasicType::Sampler))
    }

    /// A vector or a matrix.
    fn shaped(name: &str) -> Option<BasicType> {
        let scalar = |prefix: &[u8]| Scalar::from_prefix(&name[..prefix.len()]);
        let real = |prefix: &[u8]| scalar(prefix).filter(|s| s.is_float() && !s.is_storage_float());
        Some(match *name.as_bytes() {
            [ref prefix @ .., b'v', b'e', b'c', n @ b'2'..=b'4'] => BasicType::Vector(scalar(prefix)?, n - b'0'),
            [ref prefix @ .., b'm', b'a', b't', n @ b'2'..=b'4'] => {
                BasicType::Matrix(real(prefix)?, n - b'0', n - b'0')
            }
            [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                BasicType::Matrix(real(prefix)?, columns - b'0', rows - b'0')
            }
            _ => return None,
        })
    }
}

impl fmt::Display for BasicType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            BasicType::Scalar(scalar) => f.write_str(scalar.name()),
            BasicType::Vector(scalar, size) => write!(f, "{}vec{size}", scalar.prefix()),
            BasicType::Matrix(scalar, columns, rows) if columns == rows => write!(f, "{}mat{rows}", scalar.prefix()),
            BasicType::Matrix(scalar, columns, rows) => write!(f, "{}mat{columns}x{rows}", scalar.prefix()),
            BasicType::Sampler(sampler) => sampler.fmt(f),
            named => f.write_str(NAMED_TYPES.iter().find(|row| row.1 == named).map_or("", |row| row.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BasicType;

    #[test]
    fn keywords_print_as_they_are_spelt() {
        for name in
            ["vec3", "dmat2x4", "u8vec2", "image2D", "iimageCubeArray", "f16sampler2DRectShadow", "usubpassInputMS"]
        {
            assert_eq!(BasicType::from_name(name).map(|ty| ty.to_string()).as_deref(), Some(name));
        }
    }

    #[test]
    fn shapes_without_a_keyword_are_names() {
        for name in ["vec5", "imat2", "sampler3DArray", "isampler2DShadow", "i64sampler2D", "texture", "image"] {
            assert_eq!(BasicType::from_name(name), None, "{name}");
        }
    }
}
