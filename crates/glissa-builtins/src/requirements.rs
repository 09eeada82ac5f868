//! The extensions that a call needs because of its operands' types.

use glissa_ir::{Type, TypeId, Types};
use glissa_language::Extension::{self, *};
use glissa_language::Scalar;
use glissa_spirv::Op;
use smallvec::SmallVec;

use crate::{Form, Lowering, Overload, Traits};

/// Lists of extensions beyond [`Overload::requires`]. A call needs one of each list.
pub fn further_requirements(overload: &Overload, types: &Types) -> SmallVec<[&'static [Extension]; 2]> {
    let lowering = crate::lowering(overload.id);
    let scope: &[Extension] = if has_scope(overload, lowering, types) { &[KHR_memory_scope_semantics] } else { &[] };
    let lists = [of_form(overload, lowering), of_component_type(overload, lowering, types), scope];
    lists.into_iter().filter(|list| !list.is_empty()).collect()
}

fn of_form(overload: &Overload, lowering: &Lowering) -> &'static [Extension] {
    let has_wide_offset = || overload.params.iter().any(|parameter| parameter.ty == TypeId::scalar(Scalar::U64));
    match (lowering.form, lowering.op(Scalar::F32)) {
        (Form::ScopedBarrier, Op::ControlBarrier | Op::MemoryBarrier) if !overload.params.is_empty() => {
            &[KHR_memory_scope_semantics]
        }
        (Form::Subgroup, Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR) => &[EXT_shader_quad_control],
        (Form::Cooperative, op) if op != Op::CooperativeMatrixPerElementOpEXT && has_wide_offset() => {
            &[EXT_shader_64bit_indexing]
        }
        (Form::Sample, _) if lowering.traits.contains(Traits::SPARSE | Traits::GATHER | Traits::LOD) => {
            &[ARB_sparse_texture2]
        }
        _ => &[],
    }
}

fn of_component_type(overload: &Overload, lowering: &Lowering, types: &Types) -> &'static [Extension] {
    let first = overload.params.first().map_or(TypeId::VOID, |parameter| parameter.ty);
    let Some(scalar) = types.scalar_of(first).or(types.sampler_of(first).map(|sampler| sampler.scalar)) else {
        return &[];
    };
    match (lowering.form, scalar) {
        (Form::Subgroup, Scalar::I8 | Scalar::U8) => &[EXT_shader_subgroup_extended_types_int8],
        (Form::Subgroup, Scalar::I16 | Scalar::U16) => &[EXT_shader_subgroup_extended_types_int16],
        (Form::Subgroup, Scalar::I64 | Scalar::U64) => &[EXT_shader_subgroup_extended_types_int64],
        (Form::Subgroup, Scalar::F16) => &[EXT_shader_subgroup_extended_types_float16],
        (Form::Atomic, Scalar::I64 | Scalar::U64) if !has_scope(overload, lowering, types) => {
            &[NV_shader_atomic_int64, EXT_shader_atomic_int64]
        }
        (Form::Atomic | Form::ImageAtomic, _) if matches!(types[overload.result], Type::Vector(..)) => {
            &[NV_shader_atomic_fp16_vector]
        }
        (Form::Atomic | Form::ImageAtomic, Scalar::F16 | Scalar::F32 | Scalar::F64) => match lowering.op(scalar) {
            _ if scalar == Scalar::F16 => &[EXT_shader_atomic_float2],
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => &[EXT_shader_atomic_float2],
            Op::AtomicExchange if lowering.form == Form::ImageAtomic => &[],
            _ => &[EXT_shader_atomic_float],
        },
        _ => &[],
    }
}

/// The atomic functions with a scope and semantics are the ones with more than three operands.
fn has_scope(overload: &Overload, lowering: &Lowering, types: &Types) -> bool {
    let operands = match (lowering.form, overload.params.first().and_then(|first| types.sampler_of(first.ty))) {
        (Form::Atomic, _) => overload.params.len(),
        (Form::ImageAtomic, Some(image)) => overload.params.len() - 1 - usize::from(image.multisample),
        _ => 0,
    };
    operands > 3
}
