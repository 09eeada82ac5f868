//! Runs the optimiser and the validator of SPIRV-Tools, where they are installed.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use glissa::{Module, SpirvVersion, Target, VulkanVersion};

use crate::Failure;

const HOW_TO_GET: &str = "install SPIRV-Tools, which the Vulkan SDK has too";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimization {
    Speed,
    Size,
}

/// The tools' name for a target.
pub fn environment(target: Target, spirv: Option<SpirvVersion>) -> String {
    match (target, spirv) {
        (Target::Vulkan(VulkanVersion::V1_1), Some(SpirvVersion::V1_4)) => "vulkan1.1spv1.4".into(),
        (Target::Vulkan(vulkan), _) if spirv <= Some(vulkan.spirv()) => format!("vulkan1.{}", vulkan as u8),
        (_, Some(spirv)) if spirv > SpirvVersion::V1_0 => format!("spv1.{}", spirv as u8),
        _ => "opengl4.5".into(),
    }
}

/// Gives the tool's output, or what it said on failing.
fn pipe(variable: &str, tool: &str, flags: &[&str], module: &Module) -> io::Result<Result<Vec<u8>, String>> {
    let program = std::env::var_os(variable).unwrap_or_else(|| OsString::from(tool));
    let mut child = Command::new(program)
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdin, bytes) = (child.stdin.take(), module.to_bytes());
    let output = std::thread::scope(|scope| {
        // A tool that stops reading says why on its standard error.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(&bytes)));
        child.wait_with_output()
    })?;
    Ok(if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim_end().into())
    })
}

/// The warning for when [`optimize`] gives nothing.
pub fn missing_optimizer() -> String {
    format!("spirv-opt was not found, so nothing is optimised; {HOW_TO_GET}, or set GLISSA_SPIRV_OPT")
}

/// Gives nothing if there is no `spirv-opt`.
pub fn optimize(
    module: &Module,
    goal: Optimization,
    environment: &str,
    first_passes: &[&str],
) -> Result<Option<Module>, Failure> {
    let environment = format!("--target-env={environment}");
    let recipe = if goal == Optimization::Size { "-Os" } else { "-O" };
    let flags = [&[environment.as_str()], first_passes, &[recipe, "-", "-o", "-"]].concat();
    match pipe("GLISSA_SPIRV_OPT", "spirv-opt", &flags, module) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("cannot run spirv-opt: {error}").into()),
        Ok(Err(complaint)) => Err(format!("spirv-opt failed: {complaint}").into()),
        Ok(Ok(bytes)) => {
            Ok(Some(Module::from_bytes(&bytes).map_err(|error| format!("spirv-opt gave no module: {error}"))?))
        }
    }
}

/// Gives what `spirv-val` finds wrong.
pub fn validate(module: &Module, environment: &str) -> Result<Option<String>, Failure> {
    let flags = ["--target-env", environment, "--scalar-block-layout", "-"];
    let verdict = pipe("GLISSA_SPIRV_VAL", "spirv-val", &flags, module);
    Ok(verdict.map_err(|error| format!("cannot run spirv-val: {error}; {HOW_TO_GET}, or set GLISSA_SPIRV_VAL"))?.err())
}
