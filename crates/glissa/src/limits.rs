//! Resource limits, and the text form that `.conf` files have.

use std::fmt;

use glissa_language::Limit;

/// Where glslc's defaults are lower than glslang's.
const SHADERC: [(Limit, i32); 17] = [
    (Limit::MaxLights, 8),
    (Limit::MaxTextureUnits, 2),
    (Limit::MaxTextureCoords, 8),
    (Limit::MaxVertexAttribs, 16),
    (Limit::MaxVaryingFloats, 60),
    (Limit::MaxVertexTextureImageUnits, 16),
    (Limit::MaxTextureImageUnits, 16),
    (Limit::MaxFragmentUniformComponents, 1024),
    (Limit::MaxDrawBuffers, 8),
    (Limit::MaxVertexUniformVectors, 256),
    (Limit::MaxVaryingVectors, 15),
    (Limit::MaxFragmentUniformVectors, 256),
    (Limit::MaxComputeUniformComponents, 512),
    (Limit::MaxGeometryUniformComponents, 512),
    (Limit::MaxGeometryVaryingComponents, 60),
    (Limit::MaxFragmentAtomicCounterBuffers, 0),
    (Limit::MaxAtomicCounterBufferSize, 32),
];

/// The values of `gl_MaxDrawBuffers` and its kin. They print as a `.conf` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits(pub(crate) glissa_language::Limits);

impl Limits {
    /// The defaults of glslc and libshaderc. [`Limits::default`] gives those of glslang.
    pub fn shaderc() -> Limits {
        let mut limits = Limits::default();
        for (limit, value) in SHADERC {
            limits.0.set(limit, value);
        }
        limits
    }

    /// Reads a `.conf` file as glslang does: a limit that it leaves out is 0.
    pub fn from_conf(text: &str) -> Result<Limits, String> {
        let mut limits = Limits::from_values(std::iter::repeat(0));
        limits.apply(text)?;
        Ok(limits)
    }

    /// Sets limits from pairs of a name and a number, such as `MaxDrawBuffers 8`. The error says what is wrong.
    pub fn apply(&mut self, text: &str) -> Result<(), String> {
        let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
        while let Some(name) = words.next() {
            let limit = named(name)?;
            let value = words.next().and_then(|value| value.parse().ok());
            self.0.set(limit, value.ok_or_else(|| format!("the limit `{name}` needs a whole number after it"))?);
        }
        Ok(())
    }

    /// Allows all loops and all indexing again. glslc reads the settings for those, and ignores them.
    pub fn without_language_settings(mut self) -> Limits {
        for &limit in Limit::ALL.iter().filter(|limit| limit.is_language_setting()) {
            self.0.set(limit, 1);
        }
        self
    }

    /// Each name and value, in the order of a `.conf` file.
    pub fn iter(&self) -> impl Iterator<Item = (String, i32)> {
        Limit::ALL.iter().map(|&limit| (limit.name(), self.0.get(limit)))
    }

    /// Sets one limit. The error says that there is none of this name.
    pub fn set(&mut self, name: &str, value: i32) -> Result<(), String> {
        self.0.set(named(name)?, value);
        Ok(())
    }

    /// The limits with these values, in the order of [`Limits::iter`]. Any that are left keep their defaults.
    pub fn from_values(values: impl IntoIterator<Item = i32>) -> Limits {
        let mut limits = Limits::default();
        for (&limit, value) in Limit::ALL.iter().zip(values) {
            limits.0.set(limit, value);
        }
        limits
    }
}

fn named(name: &str) -> Result<Limit, String> {
    Limit::from_name(name).ok_or_else(|| format!("there is no limit `{name}`"))
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|(name, value)| writeln!(f, "{name} {value}"))
    }
}
