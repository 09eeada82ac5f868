//! What GLSL calls the things that people bring from HLSL and from old GLSL.

const HLSL_FUNCTIONS: [(&str, &str); 22] = [
    ("lerp", "mix"),
    ("frac", "fract"),
    ("rsqrt", "inversesqrt"),
    ("atan2", "atan"),
    ("fmod", "mod"),
    ("mad", "fma"),
    ("ddx", "dFdx"),
    ("ddy", "dFdy"),
    ("ddx_fine", "dFdxFine"),
    ("ddy_fine", "dFdyFine"),
    ("ddx_coarse", "dFdxCoarse"),
    ("ddy_coarse", "dFdyCoarse"),
    ("asfloat", "uintBitsToFloat"),
    ("asuint", "floatBitsToUint"),
    ("asint", "floatBitsToInt"),
    ("countbits", "bitCount"),
    ("reversebits", "bitfieldReverse"),
    ("firstbitlow", "findLSB"),
    ("firstbithigh", "findMSB"),
    ("tex2D", "texture"),
    ("InterlockedAdd", "atomicAdd"),
    ("GroupMemoryBarrierWithGroupSync", "barrier"),
];

/// Those that no one name stands for.
const HLSL_IDIOMS: [(&str, &str); 4] =
    [("saturate", "clamp(x, 0.0, 1.0)"), ("mul", "a * b"), ("rcp", "1.0 / x"), ("clip", "if (x < 0.0) discard;")];

/// GLSL's name for a type or a function.
pub fn translated(name: &str) -> Option<String> {
    let function = HLSL_FUNCTIONS.iter().find(|row| row.0 == name).map(|row| row.1.into());
    function.or_else(|| hlsl_type(name)).or_else(|| old_lookup(name))
}

pub fn idiom(name: &str) -> Option<&'static str> {
    HLSL_IDIOMS.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// `float3`, `uint2`, `float4x4`
fn hlsl_type(name: &str) -> Option<String> {
    let prefixes = [("float", ""), ("half", ""), ("double", "d"), ("int", "i"), ("uint", "u"), ("bool", "b")];
    let (size, prefix) = prefixes.iter().find_map(|row| Some((name.strip_prefix(row.0)?, row.1)))?;
    match *size.as_bytes() {
        [b'2'..=b'4'] => Some(format!("{prefix}vec{size}")),
        [rows @ b'2'..=b'4', b'x', columns] if rows == columns => Some(format!("{prefix}mat{}", rows as char)),
        [b'2'..=b'4', b'x', b'2'..=b'4'] => Some(format!("{prefix}mat{size}")),
        _ => None,
    }
}

/// `texture2D`, `textureCubeLod`, `shadow2DProj`
fn old_lookup(name: &str) -> Option<String> {
    let rest = name.strip_prefix("texture").or_else(|| name.strip_prefix("shadow"))?;
    let form = ["2DRect", "2DArray", "1D", "2D", "3D", "Cube"].iter().find_map(|shape| rest.strip_prefix(shape))?;
    let form = form.trim_end_matches("EXT").trim_end_matches("ARB");
    ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"].contains(&form).then(|| format!("texture{form}"))
}
