//! The signatures of ray tracing, ray queries and hit objects.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, RayFlags, StorageClass as Storage};

use super::patterns::Pattern::{Array, Constant, Declared, Either, Matrix, PointerTo, VariableIn};
use super::patterns::*;
use crate::check::{Check, Outcome};

const VEC3: Pattern = F32.vector(3);
const TRANSFORM: Pattern = Matrix(4, &VEC3);
const SCENE: Pattern = Declared(Op::TypeAccelerationStructureKHR);
const PAYLOAD: Pattern = VariableIn(&[Storage::RayPayloadKHR, Storage::IncomingRayPayloadKHR]);
const QUERY: Pattern = PointerTo(Op::TypeRayQueryKHR);
/// Whether a query is asked about its candidate or its committed intersection.
const WHICH: Pattern = Constant(&I32);
const HIT_NV: Pattern = PointerTo(Op::TypeHitObjectNV);
const HIT_EXT: Pattern = PointerTo(Op::TypeHitObjectEXT);
const HIT: Pattern = Either(&HIT_NV, &HIT_EXT);
const ATTRIBUTES: Pattern = VariableIn(&[Storage::HitObjectAttributeNV, Storage::HitObjectAttributeEXT]);

pub fn of(op: Op) -> Option<Signature> {
    of_pipelines(op).or_else(|| of_queries(op)).or_else(|| of_hit_objects(op))
}

/// Some of a ray's flags have a capability.
pub fn flags(c: &Check) -> Outcome {
    // They follow the acceleration structure. A query has one operand before that.
    let index = if c.inst.op == Op::RayQueryInitializeKHR { 2 } else { 1 };
    let flags = c.integer(c.operand(index)).unwrap_or(0) as u32;
    if flags & RayFlags::ForceOpacityMicromap2StateKHR.0 != 0 {
        c.needs(Capability::RayTracingOpacityMicromapKHR, "the flag ForceOpacityMicromap2StateKHR")?;
    }
    Ok(())
}

/// A ray is its origin, least distance, direction and greatest distance: `VEC3, F32, VEC3, F32`.
fn of_pipelines(op: Op) -> Option<Signature> {
    Some(match op {
        Op::TraceRayKHR => signature![NOTHING; SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD],
        Op::TraceRayMotionNV => signature![NOTHING; SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, PAYLOAD],
        Op::TraceNV => signature![NOTHING; SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, I32],
        Op::TraceMotionNV => signature![NOTHING; SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, I32],
        Op::ExecuteCallableKHR => {
            signature![NOTHING; U32, VariableIn(&[Storage::CallableDataKHR, Storage::IncomingCallableDataKHR])]
        }
        Op::ExecuteCallableNV => signature![NOTHING; I32, I32],
        Op::ReportIntersectionKHR => signature![BOOL; F32, U32],
        Op::ConvertUToAccelerationStructureKHR => signature![SCENE; Either(&UINT.bits(64), &U32.vector(2))],
        Op::FetchMicroTriangleVertexPositionNV => signature![VEC3; SCENE, I32, I32, I32, I32.vector(2)],
        Op::FetchMicroTriangleVertexBarycentricNV => signature![F32.vector(2); SCENE, I32, I32, I32, I32.vector(2)],
        _ => return None,
    })
}

fn of_queries(op: Op) -> Option<Signature> {
    Some(match op {
        Op::RayQueryInitializeKHR => signature![NOTHING; QUERY, SCENE, I32, I32, VEC3, F32, VEC3, F32],
        Op::RayQueryTerminateKHR | Op::RayQueryConfirmIntersectionKHR => signature![NOTHING; QUERY],
        Op::RayQueryGenerateIntersectionKHR => signature![NOTHING; QUERY, F32],
        Op::RayQueryProceedKHR
        | Op::RayQueryGetIntersectionFrontFaceKHR
        | Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | Op::RayQueryIsSphereHitNV
        | Op::RayQueryIsLSSHitNV => signature![BOOL; QUERY, WHICH],
        Op::RayQueryGetRayTMinKHR
        | Op::RayQueryGetIntersectionTKHR
        | Op::RayQueryGetIntersectionSphereRadiusNV
        | Op::RayQueryGetIntersectionLSSHitValueNV => signature![F32; QUERY, WHICH],
        Op::RayQueryGetRayFlagsKHR
        | Op::RayQueryGetIntersectionTypeKHR
        | Op::RayQueryGetIntersectionInstanceCustomIndexKHR
        | Op::RayQueryGetIntersectionInstanceIdKHR
        | Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | Op::RayQueryGetIntersectionGeometryIndexKHR
        | Op::RayQueryGetIntersectionPrimitiveIndexKHR
        | Op::RayQueryGetIntersectionClusterIdNV => signature![I32; QUERY, WHICH],
        Op::RayQueryGetIntersectionBarycentricsKHR => signature![F32.vector(2); QUERY, WHICH],
        Op::RayQueryGetIntersectionObjectRayDirectionKHR
        | Op::RayQueryGetIntersectionObjectRayOriginKHR
        | Op::RayQueryGetWorldRayDirectionKHR
        | Op::RayQueryGetWorldRayOriginKHR
        | Op::RayQueryGetIntersectionSpherePositionNV => signature![VEC3; QUERY, WHICH],
        Op::RayQueryGetIntersectionObjectToWorldKHR | Op::RayQueryGetIntersectionWorldToObjectKHR => {
            signature![TRANSFORM; QUERY, WHICH]
        }
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => signature![Array(3, &VEC3); QUERY, WHICH],
        Op::RayQueryGetIntersectionLSSPositionsNV => signature![Array(2, &VEC3); QUERY, WHICH],
        Op::RayQueryGetIntersectionLSSRadiiNV => signature![Array(2, &F32); QUERY, WHICH],
        _ => return None,
    })
}

fn of_hit_objects(op: Op) -> Option<Signature> {
    Some(match op {
        Op::HitObjectTraceRayNV | Op::HitObjectTraceRayEXT | Op::HitObjectTraceReorderExecuteEXT => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD, I32, I32]
        }
        Op::HitObjectTraceRayMotionNV | Op::HitObjectTraceRayMotionEXT | Op::HitObjectTraceMotionReorderExecuteEXT => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, PAYLOAD, I32, I32]
        }
        Op::HitObjectRecordHitNV => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, U32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES]
        }
        Op::HitObjectRecordHitMotionNV => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, U32, U32, U32, VEC3, F32, VEC3, F32, F32, ATTRIBUTES]
        }
        Op::HitObjectRecordHitWithIndexNV => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES]
        }
        Op::HitObjectRecordHitWithIndexMotionNV => {
            signature![NOTHING; HIT, SCENE, I32, I32, I32, U32, U32, VEC3, F32, VEC3, F32, F32, ATTRIBUTES]
        }
        Op::HitObjectRecordMissNV | Op::HitObjectRecordMissMotionNV => {
            signature![NOTHING; HIT, U32, VEC3, F32, VEC3, F32, F32]
        }
        Op::HitObjectRecordMissEXT | Op::HitObjectRecordMissMotionEXT => {
            signature![NOTHING; HIT, I32, U32, VEC3, F32, VEC3, F32, F32]
        }
        Op::HitObjectRecordFromQueryEXT => signature![NOTHING; HIT, QUERY, I32, ATTRIBUTES, I32],
        Op::HitObjectRecordEmptyNV | Op::HitObjectRecordEmptyEXT => signature![NOTHING; HIT],
        Op::HitObjectExecuteShaderNV | Op::HitObjectExecuteShaderEXT | Op::HitObjectReorderExecuteShaderEXT => {
            signature![NOTHING; HIT, PAYLOAD, I32, I32]
        }
        Op::HitObjectGetAttributesNV | Op::HitObjectGetAttributesEXT => signature![NOTHING; HIT, ATTRIBUTES],
        Op::HitObjectSetShaderBindingTableRecordIndexEXT => signature![NOTHING; HIT, I32],
        Op::ReorderThreadWithHitObjectNV | Op::ReorderThreadWithHitObjectEXT => signature![NOTHING; HIT, I32, I32],
        Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHintEXT => signature![NOTHING; I32, I32],

        Op::HitObjectIsEmptyNV | Op::HitObjectIsHitNV | Op::HitObjectIsMissNV => signature![BOOL; HIT],
        Op::HitObjectIsEmptyEXT | Op::HitObjectIsHitEXT | Op::HitObjectIsMissEXT => signature![BOOL; HIT],
        Op::HitObjectIsSphereHitNV | Op::HitObjectIsLSSHitNV => signature![BOOL; HIT],
        _ if (Op::HitObjectGetHitKindNV..=Op::HitObjectGetInstanceCustomIndexNV).contains(&op) => signature![I32; HIT],
        _ if (Op::HitObjectGetHitKindEXT..=Op::HitObjectGetInstanceCustomIndexEXT).contains(&op) => {
            signature![I32; HIT]
        }
        Op::HitObjectGetShaderBindingTableRecordIndexNV
        | Op::HitObjectGetShaderBindingTableRecordIndexEXT
        | Op::HitObjectGetRayFlagsEXT
        | Op::HitObjectGetClusterIdNV => signature![I32; HIT],
        Op::HitObjectGetCurrentTimeNV | Op::HitObjectGetRayTMaxNV | Op::HitObjectGetRayTMinNV => signature![F32; HIT],
        Op::HitObjectGetCurrentTimeEXT | Op::HitObjectGetRayTMaxEXT | Op::HitObjectGetRayTMinEXT => {
            signature![F32; HIT]
        }
        Op::HitObjectGetSphereRadiusNV => signature![F32; HIT],
        Op::HitObjectGetObjectRayDirectionNV
        | Op::HitObjectGetObjectRayOriginNV
        | Op::HitObjectGetWorldRayDirectionNV
        | Op::HitObjectGetWorldRayOriginNV
        | Op::HitObjectGetSpherePositionNV => signature![VEC3; HIT],
        _ if (Op::HitObjectGetObjectRayOriginEXT..=Op::HitObjectGetWorldRayOriginEXT).contains(&op) => {
            signature![VEC3; HIT]
        }
        Op::HitObjectGetWorldToObjectNV | Op::HitObjectGetObjectToWorldNV => signature![TRANSFORM; HIT],
        Op::HitObjectGetWorldToObjectEXT | Op::HitObjectGetObjectToWorldEXT => signature![TRANSFORM; HIT],
        Op::HitObjectGetShaderRecordBufferHandleNV | Op::HitObjectGetShaderRecordBufferHandleEXT => {
            signature![I32.vector(2); HIT]
        }
        Op::HitObjectGetIntersectionTriangleVertexPositionsEXT => signature![Array(3, &VEC3); HIT],
        Op::HitObjectGetLSSPositionsNV => signature![Array(2, &VEC3); HIT],
        Op::HitObjectGetLSSRadiiNV => signature![Array(2, &F32); HIT],
        _ => return None,
    })
}
