//! Typical work for the programs, on the shaders of `benches/shaders`. The benchmark of instructions counts it, and the
//! release archives are tuned for it.

use std::fs;
use std::path::Path;

use crate::Result;

/// A command line, to be run in the folder that [`prepare`] has filled.
pub struct Workload {
    pub name: &'static str,
    pub program: &'static str,
    pub arguments: Vec<String>,
}

const SHADERS: [&str; 3] = ["skin.vert", "lit.frag", "multiply.comp"];
const COPIES: usize = 20;
const LAYERS: usize = 500;

/// A name, a program and its flags. `*` stands for all the copies of the shaders.
const LINES: [(&str, &str, &str); 11] = [
    ("one small shader", "glissa", "-V --quiet skin.vert"),
    ("many shaders", "glissac", "--target-env=vulkan1.3 -c *"),
    ("many shaders, optimised", "glissac", "--target-env=vulkan1.3 -O -c *"),
    ("many shaders, with debug information", "glissac", "--target-env=vulkan1.3 -gVS -c *"),
    ("many shaders, with bug checks", "glissac", "--target-env=vulkan1.3 -Wall -c *"),
    ("a large shader, with bug checks", "glissa", "-V --quiet -Wall large.frag -o large.spv"),
    ("a large shader", "glissa", "-V --quiet large.frag -o large.spv"),
    ("the optimiser on a large module", "glissa-opt", "-O large.spv -o out.spv"),
    ("the validator on a large module", "glissa-val", "--target-env vulkan1.3 large.spv"),
    ("the optimiser for size", "glissa-opt", "-Os large.spv -o out.spv"),
    ("reflection", "glissa", "-V --quiet -q lit.frag"),
];

/// Writes the inputs. The workloads are to be run in their order.
pub fn prepare(folder: &Path) -> Result<Vec<Workload>> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/shaders");
    for name in SHADERS.into_iter().chain(["frame.glsl"]) {
        fs::copy(sources.join(name), folder.join(name))?;
    }
    let mut copies = Vec::new();
    for (number, name) in (0..COPIES).flat_map(|number| SHADERS.map(|name| (number, name))) {
        let copy = format!("{number}.{name}");
        fs::copy(sources.join(name), folder.join(&copy))?;
        copies.push(copy);
    }
    fs::write(folder.join("large.frag"), large_shader())?;
    let expand = |word: &str| if word == "*" { copies.clone() } else { vec![word.into()] };
    let arguments = |flags: &str| flags.split(' ').flat_map(expand).collect();
    Ok(LINES.map(|(name, program, flags)| Workload { name, program, arguments: arguments(flags) }).into())
}

/// As a material editor writes it: a function for each layer.
fn large_shader() -> String {
    let layer = |n: usize| {
        format!(
            "vec3 layer{n}(vec3 below, vec2 uv) {{
                vec4 paint = texture(paints[{}], uv * {n}.25 + frame.eye.xz);
                float cover = smoothstep(0.{n}, 1.0, SATURATE(paint.a * frame.exposure));
                for (uint i = 0u; i < frame.lightCount && cover > 0.0; i++) {{
                    paint.rgb += frame.lights[i].color * max(dot(frame.lights[i].position.xyz, below), 0.0);
                }}
                if (cover == 1.0) return paint.rgb;
                return mix(below, paint.bgr, cover < 0.5 ? cover * cover : sqrt(cover));
            }}\n",
            n % 4
        )
    };
    format!(
        "#version 450
        #extension GL_GOOGLE_include_directive : require
        #include \"frame.glsl\"
        layout(set = 1, binding = 0) uniform sampler2D paints[4];
        layout(location = 0) in vec2 at;
        layout(location = 0) out vec3 color;
        {} void main() {{ vec3 sum = vec3(0); {} color = sum; }}",
        (0..LAYERS).map(layer).collect::<String>(),
        (0..LAYERS).map(|n| format!("sum = layer{n}(sum, at);\n")).collect::<String>(),
    )
}
