//! A random program, with the options that its seed chooses for it.

use glissa::{Compiler, DebugInfo, Module, Source, Target, VulkanVersion};

use crate::Result;
use crate::programs::{Program, Runner, foreign, program};

pub struct RandomProgram {
    pub seed: u64,
    pub program: Program,
    pub compiler: Compiler,
    version: VulkanVersion,
    debug_info: DebugInfo,
}

impl RandomProgram {
    pub fn new(seed: u64) -> RandomProgram {
        let program = program(seed, Runner::Interpreter);
        let versions = [VulkanVersion::V1_0, VulkanVersion::V1_2, VulkanVersion::V1_3];
        let least = if program.has_subgroups { VulkanVersion::V1_1 } else { VulkanVersion::V1_0 };
        let version = versions[seed as usize % versions.len()].max(least);
        let debug_info = match seed % 8 {
            0 => DebugInfo::Lines,
            1 => DebugInfo::NonSemantic,
            _ => DebugInfo::Names,
        };
        let compiler = Compiler::new().target(Target::Vulkan(version)).debug_info(debug_info);
        RandomProgram { seed, program, compiler, version, debug_info }
    }

    /// Some modules also get what only other compilers write.
    pub fn compile(&self, text: &str) -> Result<Module> {
        let stage = self.program.stage;
        let output = self.compiler.compile(&Source::new(format!("{}.{}", self.seed, stage.suffix()), stage, text))?;
        let module = &output.modules()[0];
        if self.version < VulkanVersion::V1_3 || self.debug_info != DebugInfo::Names {
            return Ok(module.clone());
        }
        Ok(self.compiler.assemble("edited", foreign::edit(&module.assembly()?, self.seed))?)
    }

    pub fn command_line(&self) -> String {
        let flag = match self.debug_info {
            DebugInfo::Lines => " -g",
            DebugInfo::NonSemantic => " -gV",
            _ => "",
        };
        format!("glissa -V --target-env vulkan1.{}{flag}", self.version as u8)
    }
}
