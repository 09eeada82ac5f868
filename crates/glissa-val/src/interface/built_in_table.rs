//! Vulkan's built-in variables: their types, and the stages that read and write them.

use glissa_spirv::enumerants::BuiltIn as B;

use crate::code::patterns::Pattern::{Array, Matrix};
use crate::code::patterns::{ANY_LENGTH, BOOL, F32, I32, INT, Pattern};
use crate::module::Stages as S;

/// Each number is that of a VUID, such as the 4210 of `VUID-FragCoord-FragCoord-04210`.
#[derive(Clone, Copy)]
pub struct Row {
    pub ty: Pattern,
    pub inputs: S,
    pub outputs: S,
    pub wrong_stage: u16,
    pub wrong_input: u16,
    pub wrong_output: u16,
    pub wrong_type: u16,
}

/// Most have three rules with consecutive numbers: for the stage, the storage class and the type.
const fn input(inputs: S, ty: Pattern, first: u16) -> Row {
    let storage = first + 1;
    Row {
        ty,
        inputs,
        outputs: S::NONE,
        wrong_stage: first,
        wrong_input: storage,
        wrong_output: storage,
        wrong_type: first + 2,
    }
}

const fn output(outputs: S, ty: Pattern, first: u16) -> Row {
    Row { outputs, ..input(S::NONE, ty, first) }
}

/// An input of every stage has no rule for the stage, so its first number is that for the storage class.
const fn everywhere(ty: Pattern, first: u16) -> Row {
    input(S::ALL, ty, first - 1)
}

const fn both(
    inputs: S,
    outputs: S,
    ty: Pattern,
    [wrong_stage, wrong_input, wrong_output, wrong_type]: [u16; 4],
) -> Row {
    Row { ty, inputs, outputs, wrong_stage, wrong_input, wrong_output, wrong_type }
}

const VEC2: Pattern = F32.vector(2);
const VEC3: Pattern = F32.vector(3);
const VEC4: Pattern = F32.vector(4);
const IVEC2: Pattern = I32.vector(2);
const IVEC3: Pattern = I32.vector(3);
const FLOAT_ARRAY: Pattern = Array(ANY_LENGTH, &F32);
const INT_ARRAY: Pattern = Array(ANY_LENGTH, &I32);

const TAKES_VERTICES: S = S::TESSELLATION.or(S::GEOMETRY);
const GIVES_VERTICES: S = TAKES_VERTICES.or(S::VERTEX).or(S::MESH);
const BEFORE_RASTER: S = GIVES_VERTICES.without(S::CONTROL);
const IN_INSTANCE: S = S::HIT.or(S::INTERSECTION);
const ON_RAY: S = IN_INSTANCE.or(S::MISS);
const TILED: S = S::FRAGMENT.or(S::COMPUTE);

/// Whether `spirv-val` enforces the row of a built-in variable.
pub fn is_enforced(built_in: B) -> bool {
    !matches!(
        built_in,
        B::CurrentRayTimeNV | B::ClusterIDNV | B::HitIsSphereNV | B::HitIsLSSNV | B::HitSpherePositionNV
    ) && !matches!(built_in, B::HitSphereRadiusNV | B::HitLSSPositionsNV | B::HitLSSRadiiNV)
}

pub fn row(built_in: B) -> Option<Row> {
    Some(match built_in {
        B::Position => both(TAKES_VERTICES, GIVES_VERTICES, VEC4, [4318, 4319, 4320, 4321]),
        B::PointSize => both(TAKES_VERTICES, GIVES_VERTICES, F32, [4314, 4315, 4316, 4317]),
        B::ClipDistance => both(TAKES_VERTICES.or(S::FRAGMENT), GIVES_VERTICES, FLOAT_ARRAY, [4187, 4188, 4189, 4191]),
        B::CullDistance => both(TAKES_VERTICES.or(S::FRAGMENT), GIVES_VERTICES, FLOAT_ARRAY, [4196, 4197, 4198, 4200]),
        B::Layer => both(S::FRAGMENT, BEFORE_RASTER, I32, [4272, 4274, 4275, 4276]),
        B::ViewportIndex => both(S::FRAGMENT, BEFORE_RASTER, I32, [4404, 4406, 4407, 4408]),
        B::PrimitiveId => {
            both(TAKES_VERTICES.or(S::FRAGMENT).or(IN_INSTANCE), S::GEOMETRY.or(S::MESH), I32, [4330, 4336, 4334, 4337])
        }
        B::PrimitiveShadingRateKHR => output(BEFORE_RASTER.without(S::EVALUATION), I32, 4484),
        B::ViewIndex => input(S::ALL.without(S::COMPUTE), I32, 4401),

        B::BaseInstance => input(S::VERTEX, I32, 4181),
        B::BaseVertex => input(S::VERTEX, I32, 4184),
        B::InstanceIndex => input(S::VERTEX, I32, 4263),
        B::VertexIndex => input(S::VERTEX, I32, 4398),
        B::DrawIndex => input(S::VERTEX.or(S::MESH).or(S::TASK), I32, 4207),
        B::InvocationId => input(S::CONTROL.or(S::GEOMETRY), I32, 4257),
        B::PatchVertices => input(S::TESSELLATION, I32, 4308),
        B::TessCoord => input(S::EVALUATION, VEC3, 4387),
        B::TessLevelOuter => both(S::EVALUATION, S::CONTROL, Array(4, &F32), [4390, 4391, 4392, 4393]),
        B::TessLevelInner => both(S::EVALUATION, S::CONTROL, Array(2, &F32), [4394, 4395, 4396, 4397]),

        B::BaryCoordKHR => input(S::FRAGMENT, VEC3, 4154),
        B::BaryCoordNoPerspKHR => input(S::FRAGMENT, VEC3, 4160),
        B::FragCoord => input(S::FRAGMENT, VEC4, 4210),
        B::FragDepth => output(S::FRAGMENT, F32, 4213),
        B::FragInvocationCountEXT => input(S::FRAGMENT, I32, 4217),
        B::FragSizeEXT => input(S::FRAGMENT, IVEC2, 4220),
        B::FragStencilRefEXT => output(S::FRAGMENT, INT, 4223),
        B::FrontFacing => input(S::FRAGMENT, BOOL, 4229),
        B::FullyCoveredEXT => input(S::FRAGMENT, BOOL, 4232),
        B::HelperInvocation => input(S::FRAGMENT, BOOL, 4239),
        B::PointCoord => input(S::FRAGMENT, VEC2, 4311),
        B::SampleId => input(S::FRAGMENT, I32, 4354),
        B::SampleMask => both(S::FRAGMENT, S::FRAGMENT, INT_ARRAY, [4357, 4358, 4358, 4359]),
        B::SamplePosition => input(S::FRAGMENT, VEC2, 4360),
        B::ShadingRateKHR => input(S::FRAGMENT, I32, 4490),
        B::TileOffsetQCOM => input(TILED, IVEC2, 10626),
        B::TileDimensionQCOM => input(TILED, IVEC3, 10629),
        B::TileApronSizeQCOM => input(TILED, IVEC2, 10632),

        B::GlobalInvocationId => input(S::WITH_WORKGROUPS, IVEC3, 4236),
        B::LocalInvocationId => input(S::WITH_WORKGROUPS, IVEC3, 4281),
        B::LocalInvocationIndex => input(S::WITH_WORKGROUPS, I32, 4284),
        B::NumSubgroups => input(S::WITH_WORKGROUPS, I32, 4293),
        B::NumWorkgroups => input(S::WITH_WORKGROUPS, IVEC3, 4296),
        B::SubgroupId => input(S::WITH_WORKGROUPS, I32, 4367),
        B::WorkgroupId => input(S::WITH_WORKGROUPS, IVEC3, 4422),
        B::WorkgroupSize => input(S::WITH_WORKGROUPS, IVEC3, 4425),

        B::DeviceIndex => everywhere(I32, 4205),
        B::SubgroupEqMask => everywhere(I32.vector(4), 4370),
        B::SubgroupGeMask => everywhere(I32.vector(4), 4372),
        B::SubgroupGtMask => everywhere(I32.vector(4), 4374),
        B::SubgroupLeMask => everywhere(I32.vector(4), 4376),
        B::SubgroupLtMask => everywhere(I32.vector(4), 4378),
        B::SubgroupLocalInvocationId => everywhere(I32, 4380),
        B::SubgroupSize => everywhere(I32, 4382),
        B::SMCountNV => everywhere(I32, 4363),
        B::SMIDNV => everywhere(I32, 4365),
        B::WarpsPerSMNV => everywhere(I32, 4418),
        B::WarpIDNV => everywhere(I32, 4420),
        B::CoreCountARM => everywhere(I32, 7595),
        B::CoreMaxIDARM => everywhere(I32, 7597),
        B::CoreIDARM => everywhere(I32, 7599),
        B::WarpMaxIDARM => everywhere(I32, 7601),
        B::WarpIDARM => everywhere(I32, 7603),

        B::CullPrimitiveEXT => output(S::MESH_EXT, BOOL, 7034),
        B::PrimitivePointIndicesEXT => both(S::NONE, S::MESH_EXT, INT_ARRAY, [7041, 7043, 7043, 7044]),
        B::PrimitiveLineIndicesEXT => both(S::NONE, S::MESH_EXT, Array(ANY_LENGTH, &IVEC2), [7047, 7049, 7049, 7050]),
        B::PrimitiveTriangleIndicesEXT => {
            both(S::NONE, S::MESH_EXT, Array(ANY_LENGTH, &IVEC3), [7053, 7055, 7055, 7056])
        }

        B::LaunchIdKHR => input(S::RAY, IVEC3, 4266),
        B::LaunchSizeKHR => input(S::RAY, IVEC3, 4269),
        B::CullMaskKHR => input(ON_RAY, I32, 6735),
        B::CurrentRayTimeNV => input(ON_RAY, F32, 4942),
        B::IncomingRayFlagsKHR => input(ON_RAY, I32, 4248),
        B::RayTmaxKHR => input(ON_RAY, F32, 4348),
        B::RayTminKHR => input(ON_RAY, F32, 4351),
        B::WorldRayDirectionKHR => input(ON_RAY, VEC3, 4428),
        B::WorldRayOriginKHR => input(ON_RAY, VEC3, 4431),
        B::InstanceCustomIndexKHR => input(IN_INSTANCE, I32, 4251),
        B::InstanceId => input(IN_INSTANCE, I32, 4254),
        B::ObjectRayDirectionKHR => input(IN_INSTANCE, VEC3, 4299),
        B::ObjectRayOriginKHR => input(IN_INSTANCE, VEC3, 4302),
        B::ObjectToWorldKHR => input(IN_INSTANCE, Matrix(4, &VEC3), 4305),
        B::RayGeometryIndexKHR => input(IN_INSTANCE, I32, 4345),
        B::WorldToObjectKHR => input(IN_INSTANCE, Matrix(4, &VEC3), 4434),
        B::HitKindKHR => input(S::HIT, I32, 4242),
        B::HitTNV => input(S::HIT, F32, 4245),
        B::HitTriangleVertexPositionsKHR => input(S::HIT, Array(3, &VEC3), 8747),
        B::HitIsSphereNV => input(S::HIT, BOOL, 10513),
        B::HitIsLSSNV => input(S::HIT, BOOL, 10516),
        B::HitSpherePositionNV => input(S::HIT, VEC3, 10519),
        B::HitSphereRadiusNV => input(S::HIT, F32, 10522),
        B::HitLSSPositionsNV => input(S::HIT, Array(2, &VEC3), 10525),
        B::HitLSSRadiiNV => input(S::HIT, Array(2, &F32), 10528),
        B::ClusterIDNV => input(S::HIT, I32, 10531),
        _ => return None,
    })
}
