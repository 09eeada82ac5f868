//! Resource limits, and the text form that `.conf` files have.

use std::fmt;

use glissa_language::Limit;

/// Where glslc's defaults are lower than glslang's.
const SHADERC: &str = "MaxLights 8 MaxTextureUnits 2 MaxTextureCoords 8 MaxVertexAttribs 16 MaxVaryingFloats 60 \
    MaxVertexTextureImageUnits 16 MaxTextureImageUnits 16 MaxFragmentUniformComponents 1024 MaxDrawBuffers 8 \
    MaxVertexUniformVectors 256 MaxVaryingVectors 15 MaxFragmentUniformVectors 256 MaxComputeUniformComponents 512 \
    MaxGeometryUniformComponents 512 MaxGeometryVaryingComponents 60 MaxFragmentAtomicCounterBuffers 0 \
    MaxAtomicCounterBufferSize 32";

/// The values of `gl_MaxDrawBuffers` and its kin. They print as a `.conf` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits(pub(crate) glissa_language::Limits);

impl Limits {
    /// The defaults of glslc and libshaderc. [`Limits::default`] gives those of glslang.
    pub fn shaderc() -> Limits {
        let mut limits = Limits::default();
        let applied = limits.apply(SHADERC);
        debug_assert_eq!(applied, Ok(()));
        limits
    }

    /// Reads a `.conf` file as glslang does: a limit that it leaves out is 0.
    pub fn from_conf(text: &str) -> Result<Limits, String> {
        let mut limits = Limits::default();
        Limit::ALL.iter().for_each(|&limit| limits.0.set(limit, 0));
        limits.apply(text).map(|()| limits)
    }

    /// Sets limits from pairs of a name and a number, such as `MaxDrawBuffers 8`. The error says what is wrong.
    pub fn apply(&mut self, text: &str) -> Result<(), String> {
        let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
        while let Some(name) = words.next() {
            let limit = Limit::from_name(name).ok_or_else(|| format!("there is no limit `{name}`"))?;
            let value = words.next().and_then(|value| value.parse().ok());
            self.0.set(limit, value.ok_or_else(|| format!("the limit `{name}` needs a whole number after it"))?);
        }
        Ok(())
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Limit::ALL.iter().try_for_each(|&limit| writeln!(f, "{} {}", limit.name(), self.0.get(limit)))
    }
}
