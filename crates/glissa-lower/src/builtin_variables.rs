//! The built-in variables: their `BuiltIn` decorations, and what a module must declare to use them.

use glissa_ir::{Modes, Qualifiers, Storage, TypeId, Variable, VariableId};
use glissa_language::{Scalar, SpirvVersion, Stage};
use glissa_spirv::{BuiltIn, Capability, Decoration, Id, Op};

use crate::Lowerer;
use crate::access::Place;
use crate::decorations::Target;
use crate::emit::NONE;

macro_rules! builtins {
    ($($capability:expr, $extension:literal { $($($name:literal)|+ => $builtin:ident,)* })*) => {
        /// A variable's number, capability and extension.
        fn lookup(name: &str) -> Option<(u32, u32, &'static str)> {
            match name {
                $($($($name)|+ => Some((BuiltIn::$builtin, $capability, $extension)),)*)*
                _ => None,
            }
        }
    };
}

builtins! {
    NONE, "" {
        "gl_Position" => Position,
        "gl_VertexID" => VertexId,
        "gl_InstanceID" => InstanceId,
        "gl_VertexIndex" => VertexIndex,
        "gl_InstanceIndex" => InstanceIndex,
        "gl_InvocationID" => InvocationId,
        "gl_TessLevelInner" => TessLevelInner,
        "gl_TessLevelOuter" => TessLevelOuter,
        "gl_TessCoord" => TessCoord,
        "gl_PatchVerticesIn" => PatchVertices,
        "gl_FragCoord" => FragCoord,
        "gl_PointCoord" => PointCoord,
        "gl_FrontFacing" => FrontFacing,
        "gl_FragDepth" | "gl_FragDepthEXT" => FragDepth,
        "gl_HelperInvocation" => HelperInvocation,
        "gl_SampleMask" | "gl_SampleMaskIn" => SampleMask,
        "gl_NumWorkGroups" => NumWorkgroups,
        "gl_WorkGroupSize" => WorkgroupSize,
        "gl_WorkGroupID" => WorkgroupId,
        "gl_LocalInvocationID" => LocalInvocationId,
        "gl_LocalInvocationIndex" => LocalInvocationIndex,
        "gl_GlobalInvocationID" => GlobalInvocationId,
        "gl_PointSize" => PointSize,
        "gl_PrimitiveID" | "gl_PrimitiveIDIn" => PrimitiveId,
        "gl_Layer" => Layer,
        "gl_ViewportIndex" => ViewportIndex,
    }
    Capability::ClipDistance, "" {
        "gl_ClipDistance" => ClipDistance,
    }
    Capability::CullDistance, "" {
        "gl_CullDistance" => CullDistance,
    }
    Capability::SampleRateShading, "" {
        "gl_SampleID" => SampleId,
        "gl_SamplePosition" => SamplePosition,
    }
    Capability::DrawParameters, "SPV_KHR_shader_draw_parameters" {
        "gl_BaseVertex" | "gl_BaseVertexARB" => BaseVertex,
        "gl_BaseInstance" | "gl_BaseInstanceARB" => BaseInstance,
        "gl_DrawID" | "gl_DrawIDARB" => DrawIndex,
    }
    Capability::DeviceGroup, "SPV_KHR_device_group" {
        "gl_DeviceIndex" => DeviceIndex,
    }
    Capability::MultiView, "SPV_KHR_multiview" {
        "gl_ViewIndex" | "gl_ViewID_OVR" => ViewIndex,
    }
    Capability::StencilExportEXT, "SPV_EXT_shader_stencil_export" {
        "gl_FragStencilRefARB" => FragStencilRefEXT,
    }
    Capability::FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate" {
        "gl_ShadingRateEXT" => ShadingRateKHR,
        "gl_PrimitiveShadingRateEXT" => PrimitiveShadingRateKHR,
    }
    Capability::SubgroupBallotKHR, "SPV_KHR_shader_ballot" {
        "gl_SubGroupSizeARB" | "gl_SIMDGroupSizeAMD" => SubgroupSize,
        "gl_SubGroupInvocationARB" => SubgroupLocalInvocationId,
        "gl_SubGroupEqMaskARB" => SubgroupEqMask,
        "gl_SubGroupGeMaskARB" => SubgroupGeMask,
        "gl_SubGroupGtMaskARB" => SubgroupGtMask,
        "gl_SubGroupLeMaskARB" => SubgroupLeMask,
        "gl_SubGroupLtMaskARB" => SubgroupLtMask,
    }
    Capability::GroupNonUniform, "" {
        "gl_NumSubgroups" => NumSubgroups,
        "gl_SubgroupID" => SubgroupId,
        "gl_SubgroupSize" => SubgroupSize,
        "gl_SubgroupInvocationID" => SubgroupLocalInvocationId,
    }
    Capability::GroupNonUniformBallot, "" {
        "gl_SubgroupEqMask" => SubgroupEqMask,
        "gl_SubgroupGeMask" => SubgroupGeMask,
        "gl_SubgroupGtMask" => SubgroupGtMask,
        "gl_SubgroupLeMask" => SubgroupLeMask,
        "gl_SubgroupLtMask" => SubgroupLtMask,
    }
    NONE, "SPV_AMD_shader_explicit_vertex_parameter" {
        "gl_BaryCoordNoPerspAMD" => BaryCoordNoPerspAMD,
        "gl_BaryCoordNoPerspCentroidAMD" => BaryCoordNoPerspCentroidAMD,
        "gl_BaryCoordNoPerspSampleAMD" => BaryCoordNoPerspSampleAMD,
        "gl_BaryCoordSmoothAMD" => BaryCoordSmoothAMD,
        "gl_BaryCoordSmoothCentroidAMD" => BaryCoordSmoothCentroidAMD,
        "gl_BaryCoordSmoothSampleAMD" => BaryCoordSmoothSampleAMD,
        "gl_BaryCoordPullModelAMD" => BaryCoordPullModelAMD,
    }
    Capability::FragmentBarycentricKHR, "SPV_NV_fragment_shader_barycentric" {
        "gl_BaryCoordNV" => BaryCoordKHR,
        "gl_BaryCoordNoPerspNV" => BaryCoordNoPerspKHR,
    }
    Capability::FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric" {
        "gl_BaryCoordEXT" => BaryCoordKHR,
        "gl_BaryCoordNoPerspEXT" => BaryCoordNoPerspKHR,
    }
    Capability::FragmentDensityEXT, "SPV_EXT_fragment_invocation_density" {
        "gl_FragSizeEXT" => FragSizeEXT,
        "gl_FragInvocationCountEXT" => FragInvocationCountEXT,
    }
    Capability::FragmentDensityEXT, "SPV_NV_shading_rate" {
        "gl_FragmentSizeNV" => FragSizeEXT,
        "gl_InvocationsPerPixelNV" => FragInvocationCountEXT,
    }
    Capability::FragmentFullyCoveredEXT, "SPV_EXT_fragment_fully_covered" {
        "gl_FragFullyCoveredNV" => FullyCoveredEXT,
    }
    Capability::ShaderViewportMaskNV, "SPV_NV_viewport_array2" {
        "gl_ViewportMask" => ViewportMaskNV,
    }
    Capability::ShaderStereoViewNV, "SPV_NV_stereo_view_rendering" {
        "gl_SecondaryPositionNV" => SecondaryPositionNV,
        "gl_SecondaryViewportMaskNV" => SecondaryViewportMaskNV,
    }
    Capability::PerViewAttributesNV, "SPV_NVX_multiview_per_view_attributes" {
        "gl_PositionPerViewNV" => PositionPerViewNV,
        "gl_ViewportMaskPerViewNV" => ViewportMaskPerViewNV,
    }
    NONE, "" {
        "gl_TaskCountNV" => TaskCountNV,
        "gl_PrimitiveCountNV" => PrimitiveCountNV,
        "gl_PrimitiveIndicesNV" => PrimitiveIndicesNV,
        "gl_ClipDistancePerViewNV" => ClipDistancePerViewNV,
        "gl_CullDistancePerViewNV" => CullDistancePerViewNV,
        "gl_LayerPerViewNV" => LayerPerViewNV,
        "gl_MeshViewCountNV" => MeshViewCountNV,
        "gl_MeshViewIndicesNV" => MeshViewIndicesNV,
        "gl_PrimitivePointIndicesEXT" => PrimitivePointIndicesEXT,
        "gl_PrimitiveLineIndicesEXT" => PrimitiveLineIndicesEXT,
        "gl_PrimitiveTriangleIndicesEXT" => PrimitiveTriangleIndicesEXT,
        "gl_CullPrimitiveEXT" => CullPrimitiveEXT,
        "gl_LaunchIDEXT" | "gl_LaunchIDNV" => LaunchIdKHR,
        "gl_LaunchSizeEXT" | "gl_LaunchSizeNV" => LaunchSizeKHR,
        "gl_WorldRayOriginEXT" | "gl_WorldRayOriginNV" => WorldRayOriginKHR,
        "gl_WorldRayDirectionEXT" | "gl_WorldRayDirectionNV" => WorldRayDirectionKHR,
        "gl_ObjectRayOriginEXT" | "gl_ObjectRayOriginNV" => ObjectRayOriginKHR,
        "gl_ObjectRayDirectionEXT" | "gl_ObjectRayDirectionNV" => ObjectRayDirectionKHR,
        "gl_RayTminEXT" | "gl_RayTminNV" => RayTminKHR,
        "gl_RayTmaxEXT" | "gl_RayTmaxNV"  => RayTmaxKHR,
        "gl_InstanceCustomIndexEXT" | "gl_InstanceCustomIndexNV" => InstanceCustomIndexKHR,
        "gl_HitKindEXT" | "gl_HitKindNV" => HitKindKHR,
        "gl_ObjectToWorldEXT" | "gl_ObjectToWorldNV" | "gl_ObjectToWorld3x4EXT" => ObjectToWorldKHR,
        "gl_WorldToObjectEXT" | "gl_WorldToObjectNV" | "gl_WorldToObject3x4EXT" => WorldToObjectKHR,
        "gl_IncomingRayFlagsEXT" | "gl_IncomingRayFlagsNV" => IncomingRayFlagsKHR,
        "gl_GeometryIndexEXT" => RayGeometryIndexKHR,
    }
    Capability::RayCullMaskKHR, "SPV_KHR_ray_cull_mask" {
        "gl_CullMaskEXT" => CullMaskKHR,
    }
    Capability::RayTracingMotionBlurNV, "SPV_NV_ray_tracing_motion_blur" {
        "gl_CurrentRayTimeNV" => CurrentRayTimeNV,
    }
    Capability::RayTracingPositionFetchKHR, "SPV_KHR_ray_tracing_position_fetch" {
        "gl_HitTriangleVertexPositionsEXT" => HitTriangleVertexPositionsKHR,
    }
    Capability::RayTracingDisplacementMicromapNV, "SPV_NV_displacement_micromap" {
        "gl_HitMicroTriangleVertexPositionsNV" => HitMicroTriangleVertexPositionsNV,
        "gl_HitMicroTriangleVertexBarycentricsNV" => HitMicroTriangleVertexBarycentricsNV,
        "gl_HitKindFrontFacingMicroTriangleNV" => HitKindFrontFacingMicroTriangleNV,
        "gl_HitKindBackFacingMicroTriangleNV" => HitKindBackFacingMicroTriangleNV,
    }
    Capability::RayTracingClusterAccelerationStructureNV, "SPV_NV_cluster_acceleration_structure" {
        "gl_ClusterIDNV" => ClusterIDNV,
    }
    Capability::RayTracingSpheresGeometryNV, "SPV_NV_linear_swept_spheres" {
        "gl_HitIsSphereNV" => HitIsSphereNV,
        "gl_HitSpherePositionNV" => HitSpherePositionNV,
        "gl_HitSphereRadiusNV" => HitSphereRadiusNV,
    }
    Capability::RayTracingLinearSweptSpheresGeometryNV, "SPV_NV_linear_swept_spheres" {
        "gl_HitIsLSSNV" => HitIsLSSNV,
        "gl_HitLSSPositionsNV" => HitLSSPositionsNV,
        "gl_HitLSSRadiiNV" => HitLSSRadiiNV,
    }
    Capability::ShaderSMBuiltinsNV, "SPV_NV_shader_sm_builtins" {
        "gl_WarpsPerSMNV" => WarpsPerSMNV,
        "gl_SMCountNV" => SMCountNV,
        "gl_WarpIDNV" => WarpIDNV,
        "gl_SMIDNV" => SMIDNV,
    }
    Capability::CoreBuiltinsARM, "SPV_ARM_core_builtins" {
        "gl_CoreCountARM" => CoreCountARM,
        "gl_CoreIDARM" => CoreIDARM,
        "gl_CoreMaxIDARM" => CoreMaxIDARM,
        "gl_WarpIDARM" => WarpIDARM,
        "gl_WarpMaxIDARM" => WarpMaxIDARM,
    }
    Capability::TileShadingQCOM, "SPV_QCOM_tile_shading" {
        "gl_TileOffsetQCOM" => TileOffsetQCOM,
        "gl_TileDimensionQCOM" => TileDimensionQCOM,
        "gl_TileApronSizeQCOM" => TileApronSizeQCOM,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mention {
    Variable,
    /// As a member of a block's type, which the shader may never touch.
    Member,
}

fn is_wide_mask(name: &str) -> bool {
    name.starts_with("gl_SubGroup") && name.ends_with("MaskARB")
}

impl Lowerer<'_> {
    pub fn decorate_builtin(&mut self, target: Target, qualifiers: &Qualifiers, mention: Mention) {
        let Some((name, (builtin, ..))) = qualifiers.builtin.and_then(|name| Some((name, lookup(name)?))) else {
            return;
        };
        if builtin == BuiltIn::WorkgroupSize && self.version >= SpirvVersion::V1_6 {
            return;
        }
        self.annotate(target, &[Decoration::BuiltIn, builtin]);
        let waits_for_use = matches!(
            builtin,
            BuiltIn::PointSize
                | BuiltIn::ClipDistance
                | BuiltIn::CullDistance
                | BuiltIn::ViewportMaskNV
                | BuiltIn::SecondaryPositionNV
                | BuiltIn::SecondaryViewportMaskNV
                | BuiltIn::PositionPerViewNV
                | BuiltIn::ViewportMaskPerViewNV
        );
        if mention == Mention::Variable || !waits_for_use {
            self.declare_builtin(name);
        }
        if self.is_volatile_builtin(name) && self.relies_on_glsl_model() {
            self.annotate(target, &[Decoration::Volatile]);
        }
        if builtin == BuiltIn::SampleMask
            && qualifiers.storage == Storage::Out
            && self.has_mode(Modes::OVERRIDE_COVERAGE)
        {
            self.require(Capability::SampleMaskOverrideCoverageNV, "SPV_NV_sample_mask_override_coverage");
            self.annotate(target, &[Decoration::OverrideCoverageNV]);
        }
    }

    /// Whether the value can change while an invocation runs.
    pub fn is_volatile_builtin(&self, name: &str) -> bool {
        let stage = self.unit.env.stage;
        match lookup(name).map(|found| found.0) {
            Some(BuiltIn::HelperInvocation) => self.version >= SpirvVersion::V1_6,
            Some(BuiltIn::RayTmaxKHR) => stage == Stage::Intersect && name.ends_with("EXT"),
            Some(
                BuiltIn::SubgroupSize
                | BuiltIn::SubgroupLocalInvocationId
                | BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask
                | BuiltIn::WarpIDNV
                | BuiltIn::SMIDNV,
            ) => stage.is_ray_tracing() && stage != Stage::AnyHit && !name.ends_with("AMD"),
            _ => false,
        }
    }

    /// Declares what the use of a built-in needs.
    pub fn declare_builtin(&mut self, name: &str) {
        use Stage::*;
        let Some((builtin, capability, extension)) = lookup(name) else { return };
        match capability {
            Capability::DrawParameters | Capability::DeviceGroup | Capability::MultiView => {
                self.require_until(SpirvVersion::V1_3, capability, extension);
            }
            _ => self.require(capability, extension),
        }
        if capability == Capability::GroupNonUniformBallot {
            self.module.capability(Capability::GroupNonUniform);
        }
        let by_stage = match (builtin, self.unit.env.stage) {
            (BuiltIn::PointSize, Geometry) => Capability::GeometryPointSize,
            (BuiltIn::PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
            (BuiltIn::PrimitiveId, Fragment) | (BuiltIn::Layer, Geometry | Fragment) => Capability::Geometry,
            (BuiltIn::ViewportIndex, Geometry | Fragment) => Capability::MultiViewport,
            (BuiltIn::Layer | BuiltIn::ViewportIndex, Vertex | TessControl | TessEvaluation) => match builtin {
                _ if self.version < SpirvVersion::V1_5 => {
                    self.module.extension("SPV_EXT_shader_viewport_index_layer");
                    Capability::ShaderViewportIndexLayerEXT
                }
                BuiltIn::Layer => Capability::ShaderLayer,
                _ => Capability::ShaderViewportIndex,
            },
            _ => NONE,
        };
        self.require(by_stage, "");
    }

    /// The type of a built-in whose SPIR-V type is not that of GLSL.
    pub fn builtin_type(&mut self, variable: &Variable) -> Option<Id> {
        let ty = match variable.qualifiers.builtin? {
            name if is_wide_mask(name) => self.vector_of(Scalar::U32, 4),
            name if name.ends_with("3x4EXT") => self.ty(TypeId::matrix(Scalar::F32, 4, 3)),
            _ => return None,
        };
        self.ty(variable.ty);
        Some(ty)
    }

    /// The variable that was already made for the same built-in under another name.
    pub fn builtin_twin(&mut self, id: VariableId) -> Option<Id> {
        let is_ray_builtin = |name: &&str| self.unit.env.stage.is_ray_tracing() && name.ends_with("EXT");
        let (builtin, ..) = lookup(self.ir[id].qualifiers.builtin.filter(is_ray_builtin)?)?;
        let first = *self.variables.ray_builtins.entry(builtin).or_insert(id);
        (first != id).then(|| self.variables.ids[first.index()])
    }

    /// Reads such a built-in as its GLSL type.
    pub fn adapt_builtin(&mut self, variable: &Variable, place: Place) -> Place {
        let name = variable.qualifiers.builtin.unwrap_or_default();
        if !is_wide_mask(name) && !name.ends_with("3x4EXT") {
            return place;
        }
        let ty = self.ty(variable.ty);
        let loaded = self.op(Op::Load, place.ty, &[place.base]);
        let value =
            if is_wide_mask(name) { self.low_64_bits(loaded, ty) } else { self.op(Op::Transpose, ty, &[loaded]) };
        self.value_place(value)
    }
}
