//! The words of glslang's command line that each stand for one value of an enum.

use glissa::reflect::ListingOption;
use glissa::{Backing, ResourceKind, Stage, Switch};

use super::STAGES;
use crate::Failure;

pub fn switch(flag: &str) -> Option<Switch> {
    Some(match flag {
        "-R" => Switch::RelaxedVulkan,
        "-r" | "--relaxed-errors" => Switch::RelaxedErrors,
        "-w" | "--suppress-warnings" => Switch::NoWarnings,
        "--amb" | "--auto-map-binding" | "--auto-map-bindings" => Switch::AutoBindings,
        "--aml" | "--auto-map-locations" => Switch::AutoLocations,
        "--auto-sampled-textures" => Switch::AutoSampledTextures,
        "--bindings-per-resource-type" => Switch::BindingsPerKind,
        "--discard-is-terminate" => Switch::DiscardIsTerminate,
        "--iy" | "--invert-y" => Switch::InvertY,
        "--ku" | "--keep-uncalled" => Switch::KeepUncalled,
        "--legacy" => Switch::Legacy,
        "--lto" => Switch::OptimizeIo,
        "--hlsl-offsets" => Switch::HlslOffsets,
        "--nan-clamp" => Switch::NanClamp,
        "--no-link" => Switch::NoLink,
        "--nsf" | "--no-storage-format" => Switch::NoStorageFormat,
        "--relax-set-binding-limits" => Switch::RelaxedBindingLimits,
        "--validate-io" => Switch::ValidateIo,
        _ => return None,
    })
}

pub fn stage_named(word: &str) -> Result<Stage, Failure> {
    Stage::from_suffix(word).ok_or_else(|| format!("there is no stage `{word}`; {STAGES}").into())
}

/// `--ssb`, `--shift-sampler-binding` and `--shift-sampler-bindings` are one flag.
pub fn shifted_kind(flag: &str) -> Option<ResourceKind> {
    let long = flag.strip_prefix("--shift-").and_then(|rest| rest.trim_end_matches('s').strip_suffix("-binding"));
    Some(match long.unwrap_or(flag) {
        "--ssb" | "sampler" => ResourceKind::Sampler,
        "--stb" | "texture" => ResourceKind::Texture,
        "--sib" | "image" => ResourceKind::Image,
        "--sub" | "--scb" | "ubo" | "cbuffer" => ResourceKind::UniformBuffer,
        "--sbb" | "ssbo" => ResourceKind::StorageBuffer,
        "--suavb" | "uav" => ResourceKind::UnorderedAccess,
        "--scsb" | "combined-sampler" => ResourceKind::CombinedSampler,
        "--sab" | "as" => ResourceKind::AccelerationStructure,
        _ => return None,
    })
}

pub fn listing_option(flag: &str) -> Option<ListingOption> {
    Some(match flag.strip_prefix("--reflect-")? {
        "strict-array-suffix" => ListingOption::StrictArraySuffix,
        "basic-array-suffix" => ListingOption::BasicArraySuffix,
        "intermediate-io" => ListingOption::IntermediateIo,
        "separate-buffers" => ListingOption::SeparateBuffers,
        "all-block-variables" => ListingOption::AllBlockVariables,
        "unwrap-io-blocks" => ListingOption::UnwrapIoBlocks,
        "all-io-variables" => ListingOption::AllIoVariables,
        "shared-std140-ubo" => ListingOption::SharedStd140Uniforms,
        "shared-std140-ssbo" => ListingOption::SharedStd140Buffers,
        _ => return None,
    })
}

pub fn backing_named(flag: &str, word: &str) -> Result<Backing, Failure> {
    match word {
        "uniform" => Ok(Backing::Uniform),
        "buffer" => Ok(Backing::Buffer),
        "push_constant" => Ok(Backing::PushConstant),
        _ => Err(format!("`{flag}` takes `uniform`, `buffer` or `push_constant`, not `{word}`").into()),
    }
}
