//! Tells the modules that need no validator from those that do.

use glissa_language::Extension;
use glissa_spirv::Capability as C;

use crate::module::Module;

/// The capabilities for which sema and lowering report all that a shader can do wrong.
fn is_covered(capability: u32) -> bool {
    matches!(
        capability,
        C::Matrix..=C::Tessellation
            | C::Float16..=C::Int64Atomics
            | C::Int16..=C::SampleRateShading
            | C::Int8..=C::MultiViewport
            | C::GroupNonUniform..=C::ShaderViewportIndex
            | C::DrawParameters
            | C::StorageBuffer16BitAccess..=C::MultiView
            | C::StorageBuffer8BitAccess..=C::StoragePushConstant8
            | C::ShaderNonUniform..=C::StorageTexelBufferArrayNonUniformIndexing
            | C::DemoteToHelperInvocation
            | C::DotProductInputAll..=C::DotProduct
    )
}

impl Module<'_> {
    /// Whether the module is valid, unless a warning has said otherwise.
    pub(super) fn is_ordinary(&self) -> bool {
        // These take operands of any type, and need no capability.
        let unchecked = [Extension::EXT_spirv_intrinsics, Extension::EXT_debug_printf];
        !unchecked.into_iter().any(|extension| self.input.unit.extensions.contains(extension))
            && !self.is_near_limits()
            && self.capabilities().iter().all(|&capability| is_covered(capability))
    }
}
