//! Writes one module to standard output, through whichever library `SHADERC_LIB_DIR` named.

use std::io::Write;

use shaderc::{CompileOptions, Compiler, EnvVersion, Error, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

const SHADER: &str = "#version 450
#include \"gain.glsl\"
layout(local_size_x = SIZE) in;
buffer Samples { float samples[]; };
void main() { samples[gl_GlobalInvocationID.x] *= gain(); }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiler = Compiler::new()?;
    let mut options = CompileOptions::new()?;
    options.add_macro_definition("SIZE", Some("64"));
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_auto_bind_uniforms(true);
    options.set_optimization_level(OptimizationLevel::Performance);
    options.set_include_callback(|name, _, _, _| {
        Ok(ResolvedInclude { resolved_name: name.into(), content: "float gain() { return 0.5; }\n".into() })
    });
    let compile = |text| compiler.compile_into_spirv(text, ShaderKind::Compute, "gain.comp", "main", Some(&options));
    let failure = compile("#version 450\nvoid main() { x; }").err();
    assert!(matches!(failure, Some(Error::CompilationError(_, text)) if text.contains("gain.comp:2: error:")));
    Ok(std::io::stdout().write_all(compile(SHADER)?.as_binary_u8())?)
}
