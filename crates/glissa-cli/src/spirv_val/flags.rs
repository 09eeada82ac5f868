//! The flags that set the validator's options. spirv-opt has some of them too.

use glissa::validation::{Descriptor, DescriptorLayout, Limit, Relaxation};
use glissa_frontend::arguments::number;

use crate::Failure;

pub fn relaxation(flag: &str) -> Option<Relaxation> {
    Relaxation::named(flag.strip_prefix("--")?)
}

pub fn limit(flag: &str) -> Option<Limit> {
    Some(match flag {
        "--max-struct-members" => Limit::StructMembers,
        "--max-struct-depth" => Limit::StructDepth,
        "--max-local-variables" => Limit::LocalVariables,
        "--max-global-variables" => Limit::GlobalVariables,
        "--max-switch-branches" => Limit::SwitchBranches,
        "--max-function-args" => Limit::FunctionArguments,
        "--max-control-flow-nesting-depth" => Limit::ControlFlowNesting,
        "--max-access-chain-indexes" => Limit::AccessChainIndexes,
        "--max-id-bound" => Limit::IdBound,
        _ => return None,
    })
}

pub fn descriptor(flag: &str) -> Option<Descriptor> {
    Some(match flag {
        "--buffer-descriptor-layout" => Descriptor::Buffer,
        "--image-descriptor-layout" => Descriptor::Image,
        "--sampler-descriptor-layout" => Descriptor::Sampler,
        "--tensor-descriptor-layout" => Descriptor::Tensor,
        _ => return None,
    })
}

pub fn count(flag: &str, text: &str) -> Result<u32, Failure> {
    number(text).ok_or_else(|| format!("`{flag}` needs a number, not `{text}`").into())
}

pub fn descriptor_layout(flag: &str, text: &str) -> Result<DescriptorLayout, Failure> {
    match text.split_once(':').map(|(size, alignment)| (number(size), number(alignment))) {
        Some((Some(size), Some(alignment))) if alignment.is_power_of_two() => Ok(DescriptorLayout { size, alignment }),
        _ => Err(format!("`{flag}` needs a size and a power of two, as in `32:16`, not `{text}`").into()),
    }
}
