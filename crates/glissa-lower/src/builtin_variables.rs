//! The built-in variables: their `BuiltIn` decorations, and what a module must declare to use them.

use glissa_ir::{Modes, Qualifiers, Storage, TypeId, Variable, VariableId};
use glissa_language::{Builtin, BuiltinTraits, Scalar, SpirvVersion, Stage};
use glissa_spirv::{BuiltIn, Capability, Decoration, Id, Op};

use crate::access::Place;
use crate::decorations::Target;
use crate::{Lowerer, memory_model};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mention {
    Variable,
    /// As a member of a block's type, which the shader may never touch.
    Member,
}

impl Lowerer<'_> {
    pub fn decorate_builtin(&mut self, target: Target, qualifiers: &Qualifiers, mention: Mention) {
        let Some((builtin, decoration)) = qualifiers.builtin.and_then(|builtin| Some((builtin, builtin.decoration()?)))
        else {
            return;
        };
        if decoration == BuiltIn::WorkgroupSize && self.version >= SpirvVersion::V1_6 {
            return;
        }
        self.annotate(target, &[Decoration::BuiltIn, decoration]);

        if mention == Mention::Variable || !builtin.has(BuiltinTraits::DECLARED_ON_USE) {
            self.declare_builtin(builtin);
        }
        if memory_model::is_volatile(builtin, &self.unit.env) && !self.uses_vulkan_memory_model() {
            self.annotate(target, &[Decoration::Volatile]);
        }
        if decoration == BuiltIn::SampleMask
            && qualifiers.storage == Storage::Out
            && self.has_mode(Modes::OVERRIDE_COVERAGE)
        {
            self.require(Capability::SampleMaskOverrideCoverageNV, "SPV_NV_sample_mask_override_coverage");
            self.annotate(target, &[Decoration::OverrideCoverageNV]);
        }
    }

    /// Declares what the use of a built-in needs.
    pub fn declare_builtin(&mut self, builtin: Builtin) {
        use Stage::*;
        let Some(decoration) = builtin.decoration() else { return };
        builtin.capability().into_iter().for_each(|capability| self.module.capability(capability));
        match (builtin.capability(), builtin.extension()) {
            (Some(Capability::DrawParameters | Capability::DeviceGroup | Capability::MultiView), Some(extension)) => {
                self.extension_until(SpirvVersion::V1_3, extension);
            }
            (_, Some(extension)) => self.module.extension(extension),
            (_, None) => {}
        }
        if builtin.capability() == Some(Capability::GroupNonUniformBallot) {
            self.module.capability(Capability::GroupNonUniform);
        }
        let by_stage = match (decoration, self.unit.env.stage) {
            (BuiltIn::PointSize, Geometry) => Capability::GeometryPointSize,
            (BuiltIn::PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
            (BuiltIn::PrimitiveId, Fragment) | (BuiltIn::Layer, Geometry | Fragment) => Capability::Geometry,
            (BuiltIn::ViewportIndex, Geometry | Fragment) => Capability::MultiViewport,
            (BuiltIn::Layer | BuiltIn::ViewportIndex, Vertex | TessControl | TessEvaluation) => match decoration {
                _ if self.version < SpirvVersion::V1_5 => {
                    self.module.extension("SPV_EXT_shader_viewport_index_layer");
                    Capability::ShaderViewportIndexLayerEXT
                }
                BuiltIn::Layer => Capability::ShaderLayer,
                _ => Capability::ShaderViewportIndex,
            },
            _ => return,
        };
        self.module.capability(by_stage);
    }

    /// The type of a built-in whose SPIR-V type is not that of GLSL.
    pub fn builtin_type(&mut self, variable: &Variable) -> Option<Id> {
        let ty = match variable.qualifiers.builtin? {
            builtin if builtin.has(BuiltinTraits::WIDE_MASK) => self.vector_of(Scalar::U32, 4),
            builtin if builtin.has(BuiltinTraits::TRANSPOSED) => self.ty(TypeId::matrix(Scalar::F32, 4, 3)),
            _ => return None,
        };
        self.make_unused_type(variable.ty);
        Some(ty)
    }

    /// The variable that was already made for the same built-in under another name.
    pub fn builtin_twin(&mut self, id: VariableId) -> Option<Id> {
        let decoration =
            self.ir[id].qualifiers.builtin.filter(|it| it.has(BuiltinTraits::SHARES_VARIABLE))?.decoration()?;
        self.variables.twin(decoration, id)
    }

    /// Reads such a built-in as its GLSL type.
    pub fn adapt_builtin(&mut self, variable: &Variable, place: Place) -> Place {
        let is_adapted = |builtin: &Builtin| builtin.has(BuiltinTraits::WIDE_MASK | BuiltinTraits::TRANSPOSED);
        let Some(builtin) = variable.qualifiers.builtin.filter(is_adapted) else { return place };
        let ty = self.ty(variable.ty);
        let loaded = self.op(Op::Load, place.ty, &[place.base]);
        let value = if builtin.has(BuiltinTraits::WIDE_MASK) {
            self.low_64_bits(loaded, ty)
        } else {
            self.op(Op::Transpose, ty, &[loaded])
        };
        self.value_place(value)
    }
}
