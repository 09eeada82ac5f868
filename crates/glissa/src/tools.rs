//! Runs the optimiser of SPIRV-Tools, for those who ask for it.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use crate::{Compiler, Module, Optimization, OptimizerOptions};

pub const OPTIMIZER_VARIABLE: &str = "GLISSA_SPIRV_OPT";

/// Why the optimiser or the validator gave no result. Each variant holds the whole message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolError {
    /// `GLISSA_SPIRV_OPT` names a program that is not there.
    Missing(String),
    /// It could not be run.
    Broken(String),
    /// It ran, and found fault with the module.
    Rejected(String),
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (ToolError::Missing(message) | ToolError::Broken(message) | ToolError::Rejected(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for ToolError {}

impl Compiler {
    pub(crate) fn run_spirv_opt(
        &self,
        program: OsString,
        module: &Module,
        options: &OptimizerOptions,
    ) -> Result<Module, ToolError> {
        // glslc refuses a module that is invalid in any way but these.
        let checks: &[&str] = if self.is_shaderc {
            &["--skip-block-layout", "--relax-logical-pointer", "--before-hlsl-legalization"]
        } else {
            &["--skip-validation"]
        };
        let passes = [
            (options.strip_debug, "--strip-debug"),
            (options.preserve_bindings, "--preserve-bindings"),
            (options.preserve_interface, "--preserve-interface"),
            (options.goal == Some(Optimization::Speed), "-O"),
            (options.goal == Some(Optimization::Size), "-Os"),
        ];
        let environment = format!("--target-env={}", self.environment_name());
        let passes: Vec<&str> = passes.into_iter().filter_map(|(is_wanted, flag)| is_wanted.then_some(flag)).collect();
        let flags = [&[environment.as_str()], checks, &passes, &["-", "-o", "-"]].concat();
        let bytes = pipe(program, &flags, module)?;
        let optimized = Module::from_bytes(&bytes);
        let optimized = optimized.map_err(|error| ToolError::Broken(format!("spirv-opt gave no module: {error}")))?;
        Ok(Module { stage: module.stage, ..optimized })
    }
}

/// Gives what spirv-opt prints when it reads `module`.
fn pipe(program: OsString, flags: &[&str], module: &Module) -> Result<Vec<u8>, ToolError> {
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => ToolError::Missing(
            "spirv-opt was not found; correct GLISSA_SPIRV_OPT, or unset it to use glissa's own optimiser".into(),
        ),
        _ => ToolError::Broken(format!("cannot run spirv-opt: {error}")),
    };
    // We hold the reading end too, so that a tool that stops reading raises no SIGPIPE in the host.
    let (mut unread, mut stdin) = io::pipe().map_err(failure)?;
    let mut command = Command::new(program);
    command.args(flags).stdin(unread.try_clone().map_err(failure)?).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failure)?;
    let stdout = child.stdout.take();
    let stderr = child.stderr.take();
    let bytes = module.to_bytes();
    let (output, complaint) = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(&bytes));
        let complaint = scope.spawn(|| read_all(stderr));
        let streams = (read_all(stdout), complaint.join().unwrap_or_default());
        // The writer ends only once all that it wrote has been read.
        read_all(Some(&mut unread));
        streams
    });
    // A host that ignores SIGCHLD gets no status.
    if !child.wait().map_or(complaint.is_empty(), |status| status.success()) {
        let complaint = String::from_utf8_lossy(&complaint);
        return Err(ToolError::Rejected(format!("spirv-opt rejects the module: {}", complaint.trim_end())));
    }
    Ok(output)
}

fn read_all(stream: Option<impl io::Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut stream) = stream {
        let _ = stream.read_to_end(&mut bytes);
    }
    bytes
}
