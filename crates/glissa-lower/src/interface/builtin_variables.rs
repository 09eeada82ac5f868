//! The built-in variables: their `BuiltIn` decorations, and what a module must declare to use them.

use glissa_ir::{Modes, Qualifiers, Storage, TypeId, Variable, VariableId};
use glissa_language::{Builtin, BuiltinTraits, Scalar, SpirvVersion, Stage};
use glissa_spirv::{BuiltIn, Capability, Decoration, Id, Op};

use crate::calls::subgroups;
use crate::code::places;
use crate::code::places::Place;
use crate::input::Input;
use crate::interface::variables::Variables;
use crate::module::Module;
use crate::module::marks::Target;
use crate::walk::Walk;
use crate::{memory_model, quirks};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mention {
    Variable,
    /// As a member of a block's type, which the shader may never touch.
    Member,
}

pub fn decorate_builtin(module: &mut Module, target: Target, qualifiers: &Qualifiers, mention: Mention) {
    let Some((builtin, decoration)) = qualifiers.builtin.and_then(|builtin| Some((builtin, builtin.decoration()?)))
    else {
        return;
    };
    // SPIR-V 1.6 deprecates this decoration in favour of the `LocalSizeId` mode.
    if decoration == BuiltIn::WorkgroupSize && module.input.version >= SpirvVersion::V1_6 {
        return;
    }
    module.annotate(target, &[Decoration::BuiltIn, decoration]);

    if mention == Mention::Variable || !builtin.has(BuiltinTraits::DECLARED_ON_USE) {
        declare_builtin(module, builtin);
    }
    if memory_model::is_volatile(builtin, &module.input.unit.env) && !module.input.uses_vulkan_memory_model() {
        module.annotate(target, &[Decoration::Volatile]);
    }
    if decoration == BuiltIn::SampleMask
        && qualifiers.storage == Storage::Out
        && module.input.has_mode(Modes::OVERRIDE_COVERAGE)
    {
        module.require(Capability::SampleMaskOverrideCoverageNV, "SPV_NV_sample_mask_override_coverage");
        module.annotate(target, &[Decoration::OverrideCoverageNV]);
    }
}

/// Declares what the use of a built-in needs.
pub fn declare_builtin(module: &mut Module, builtin: Builtin) {
    use Stage::*;
    let Some(decoration) = builtin.decoration() else { return };
    if let Some(capability) = builtin.capability() {
        module.capability(capability);
    }
    match (builtin.capability(), builtin.extension()) {
        (Some(Capability::DrawParameters | Capability::DeviceGroup | Capability::MultiView), Some(extension)) => {
            module.extension_until(SpirvVersion::V1_3, extension);
        }
        (_, Some(extension)) => module.extension(extension),
        (_, None) => {}
    }
    if builtin.capability() == Some(Capability::GroupNonUniformBallot) {
        module.capability(Capability::GroupNonUniform);
    }
    // A few built-ins need a capability that depends on the stage.
    let by_stage = match (decoration, module.input.unit.env.stage) {
        (BuiltIn::PointSize, Geometry) => Capability::GeometryPointSize,
        (BuiltIn::PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
        (BuiltIn::PrimitiveId, Fragment) | (BuiltIn::Layer, Geometry | Fragment) => Capability::Geometry,
        (BuiltIn::ViewportIndex, Geometry | Fragment) => Capability::MultiViewport,
        (BuiltIn::Layer | BuiltIn::ViewportIndex, Vertex | TessControl | TessEvaluation) => match decoration {
            _ if module.input.version < SpirvVersion::V1_5 => {
                module.extension("SPV_EXT_shader_viewport_index_layer");
                Capability::ShaderViewportIndexLayerEXT
            }
            BuiltIn::Layer => Capability::ShaderLayer,
            _ => Capability::ShaderViewportIndex,
        },
        _ => return,
    };
    module.capability(by_stage);
}

/// The type of a built-in whose SPIR-V type is not that of GLSL.
pub(super) fn builtin_type(walk: &mut Walk, variable: &Variable) -> Option<Id> {
    let ty = match variable.qualifiers.builtin? {
        builtin if builtin.has(BuiltinTraits::WIDE_MASK) => walk.code.module.vector_of(Scalar::U32, 4),
        builtin if builtin.has(BuiltinTraits::TRANSPOSED) => walk.ty(TypeId::matrix(Scalar::F32, 4, 3)),
        _ => return None,
    };
    quirks::make_unused_type(walk, variable.ty);
    Some(ty)
}

/// The variable that was already made for the same built-in under another name.
pub(super) fn builtin_twin(input: &Input, variables: &mut Variables, id: VariableId) -> Option<Id> {
    let decoration =
        input.ir[id].qualifiers.builtin.filter(|it| it.has(BuiltinTraits::SHARES_VARIABLE))?.decoration()?;
    variables.twin(decoration, id)
}

/// Converts a built-in whose SPIR-V type differs from its GLSL type. Any other place is given back as it is.
pub(super) fn adapt_builtin(walk: &mut Walk, variable: &Variable, place: Place) -> Place {
    let is_adapted = |builtin: &Builtin| builtin.has(BuiltinTraits::WIDE_MASK | BuiltinTraits::TRANSPOSED);
    let Some(builtin) = variable.qualifiers.builtin.filter(is_adapted) else { return place };
    let ty = walk.ty(variable.ty);
    let loaded = walk.code.op(Op::Load, place.ty, &[place.base]);
    let value = if builtin.has(BuiltinTraits::WIDE_MASK) {
        subgroups::low_64_bits(&mut walk.code, loaded, ty)
    } else {
        walk.code.op(Op::Transpose, ty, &[loaded])
    };
    places::value_place(&walk.code.module, value)
}
