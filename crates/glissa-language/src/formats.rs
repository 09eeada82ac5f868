//! The format qualifiers of images.

use crate::Scalar;
use crate::name_table::NameTable;

struct Row {
    format: Format,
    component: Scalar,
    is_in_essl: bool,
}

macro_rules! formats {
    ($($name:ident: $component:ident, $in_essl:literal;)*) => {
        /// An image format, spelt as in GLSL.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {
            $($name),*
        }

        const ROWS: &[Row] = &[$(Row { format: Format::$name, component: Scalar::$component, is_in_essl: $in_essl }),*];
        static NAMES: NameTable<{ ROWS.len() }> = NameTable::new(concat!($(stringify!($name), " "),*));
    };
}

// In the order of SPIR-V's `ImageFormat`: the type that a shader reads, and whether ESSL has the format.
formats! {
    rgba32f: F32, true;
    rgba16f: F32, true;
    r32f: F32, true;
    rgba8: F32, true;
    rgba8_snorm: F32, true;
    rg32f: F32, false;
    rg16f: F32, false;
    r11f_g11f_b10f: F32, false;
    r16f: F32, false;
    rgba16: F32, false;
    rgb10_a2: F32, false;
    rg16: F32, false;
    rg8: F32, false;
    r16: F32, false;
    r8: F32, false;
    rgba16_snorm: F32, false;
    rg16_snorm: F32, false;
    rg8_snorm: F32, false;
    r16_snorm: F32, false;
    r8_snorm: F32, false;
    rgba32i: I32, true;
    rgba16i: I32, true;
    rgba8i: I32, true;
    r32i: I32, true;
    rg32i: I32, false;
    rg16i: I32, false;
    rg8i: I32, false;
    r16i: I32, false;
    r8i: I32, false;
    rgba32ui: U32, true;
    rgba16ui: U32, true;
    rgba8ui: U32, true;
    r32ui: U32, true;
    rgb10_a2ui: U32, false;
    rg32ui: U32, false;
    rg16ui: U32, false;
    rg8ui: U32, false;
    r16ui: U32, false;
    r8ui: U32, false;
    r64ui: U64, false;
    r64i: I64, false;
}

impl Format {
    pub fn all() -> impl Iterator<Item = Format> {
        ROWS.iter().map(|row| row.format)
    }

    pub fn from_name(name: &str) -> Option<Format> {
        Format::all().find(|format| format.name() == name)
    }

    pub fn name(self) -> &'static str {
        NAMES.get(self as usize)
    }

    /// Its `ImageFormat` in SPIR-V.
    pub fn number(self) -> u32 {
        self as u32 + 1
    }

    /// The type of the components that a shader reads.
    pub fn component(self) -> Scalar {
        ROWS[self as usize].component
    }

    pub fn is_in_essl(self) -> bool {
        ROWS[self as usize].is_in_essl
    }

    /// Whether a texel is one channel of 32 or 64 bits.
    pub fn is_one_word(self) -> bool {
        matches!(self, Format::r32f | Format::r32i | Format::r32ui | Format::r64i | Format::r64ui)
    }
}
