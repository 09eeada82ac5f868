//! `--emit=wgsl` for modules that were not compiled here.

use glissa::Module;
use glissa_frontend::glslc::{Flags, Input, Product};
use glissa_frontend::json;

use super::{Outcome, add_dependencies, add_module, check_files, optimize};
use crate::{Failure, files};

/// Writes the WGSL of a `.spv` file.
pub fn convert(flags: &Flags, input: &Input, outcome: &mut Outcome) -> Result<(), Failure> {
    let module = Module::from_bytes(&files::read(&input.path)?).map_err(|error| format!("{}: {error}", input.path))?;
    if flags.product != Product::Dependencies {
        let module = optimize(flags, input, &module)?;
        add_foreign(flags, input, &module, outcome)?;
    }
    add_dependencies(flags, input, std::iter::once(input.path.as_str()), outcome)?;
    check_files(flags, input, std::iter::empty(), outcome)
}

/// Adds the WGSL of a module that has no GLSL to reflect, or to show a refusal in.
pub fn add_foreign(flags: &Flags, input: &Input, module: &Module, outcome: &mut Outcome) -> Result<(), Failure> {
    let wgsl = module.to_wgsl().map_err(|error| format!("{}: {error}", input.path))?;
    if flags.reflects {
        outcome.printed.extend(format!("{{\"webgpu\": {:#}}}\n", json::webgpu(&wgsl)).bytes());
    }
    outcome.wgsl = Some(wgsl);
    add_module(flags, input, module, outcome)
}
