//! The validator.

use std::ffi::c_char;

use glissa::validation::{self, Environment, Limit, Relaxation};

use crate::sink::{Position, Remark, Sink};
use crate::{module, slice, string};

/// In the order of `glissa_spv_relaxation_t`.
const RELAXATIONS: [Relaxation; 11] = [
    Relaxation::LogicalPointer,
    Relaxation::BlockLayout,
    Relaxation::UniformBufferStandardLayout,
    Relaxation::ScalarBlockLayout,
    Relaxation::WorkgroupScalarBlockLayout,
    Relaxation::SkipBlockLayout,
    Relaxation::StructStore,
    Relaxation::LocalSizeId,
    Relaxation::OffsetTextureOperand,
    Relaxation::BitwiseOfAnyWidth,
    Relaxation::BeforeHlslLegalization,
];

/// In the order of `spv_validator_limit`.
const LIMITS: [Limit; 9] = [
    Limit::StructMembers,
    Limit::StructDepth,
    Limit::LocalVariables,
    Limit::GlobalVariables,
    Limit::SwitchBranches,
    Limit::FunctionArguments,
    Limit::ControlFlowNesting,
    Limit::AccessChainIndexes,
    Limit::IdBound,
];

/// `glissa_spv_validator_options_t`
#[repr(C)]
pub struct Options {
    relaxes: [bool; RELAXATIONS.len()],
    has_limit: [bool; LIMITS.len()],
    limits: [u32; LIMITS.len()],
}

impl Options {
    fn for_environment(&self, environment: Environment) -> validation::Options {
        let mut options = validation::Options::new(environment);
        for (index, relaxation) in RELAXATIONS.into_iter().enumerate() {
            if self.relaxes[index] {
                options.relax(relaxation);
            }
        }
        for (index, limit) in LIMITS.into_iter().enumerate() {
            if self.has_limit[index] {
                options.set_limit(limit, self.limits[index]);
            }
        }
        options
    }
}

/// As in SPIRV-Tools, only the first error is told.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_validate(
    words: *const u32,
    count: usize,
    environment: *const c_char,
    options: &Options,
    sink: &Sink,
) -> bool {
    // SAFETY: the caller gives `count` words.
    let words = unsafe { slice(words, count) };
    // SAFETY: the caller gives a zero-terminated string.
    let environment = unsafe { string(environment) };
    sink.run(|| {
        let environment =
            Environment::named(&environment).ok_or("only modules for Vulkan, OpenGL or plain SPIR-V can be judged")?;
        for finding in module(words).validate(&options.for_environment(environment)) {
            let remark = Remark {
                position: Position { index: finding.offset, ..Position::default() },
                text: finding.to_string(),
            };
            if finding.is_fatal() {
                return Err(remark);
            }
            sink.warn(remark);
        }
        Ok(())
    })
}
