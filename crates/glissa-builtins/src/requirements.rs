//! The extensions that a call needs because of its operands' types.

use crate::{Form, Overload, Traits};
use glissa_ir::{Type, TypeId, Types};
use glissa_language::Extension::{self, *};
use glissa_language::Scalar;
use glissa_spirv::Op;
use smallvec::SmallVec;

/// Lists of extensions beyond [`Overload::requires`]. A call needs one of each list.
pub fn further_requirements(overload: &Overload, types: &Types) -> SmallVec<[&'static [Extension]; 2]> {
    let lowering = crate::lowering(overload.id);
    let mut lists = SmallVec::<[&[Extension]; 2]>::new();
    match (lowering.form, lowering.op(Scalar::F32)) {
        (Form::ScopedBarrier, Op::ControlBarrier | Op::MemoryBarrier) if !overload.params.is_empty() => {
            lists.push(&[KHR_memory_scope_semantics])
        }
        (Form::Subgroup, Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR) => {
            lists.push(&[EXT_shader_quad_control])
        }
        (Form::Cooperative, _)
            if overload.params.iter().any(|parameter| parameter.ty == TypeId::scalar(Scalar::U64))
                && lowering.op(Scalar::F32) != Op::CooperativeMatrixPerElementOpEXT =>
        {
            lists.push(&[EXT_shader_64bit_indexing])
        }
        (Form::Sample, _) if lowering.traits.contains(Traits::SPARSE | Traits::GATHER | Traits::LOD) => {
            lists.push(&[ARB_sparse_texture2])
        }
        _ => {}
    }
    let Some(first) = overload.params.first().map(|parameter| parameter.ty) else { return lists };
    let Some(scalar) = types.scalar_of(first).or(types.sampler_of(first).map(|sampler| sampler.scalar)) else {
        return lists;
    };
    let list: &'static [Extension] = match (lowering.form, scalar) {
        (Form::Subgroup, Scalar::I8 | Scalar::U8) => &[EXT_shader_subgroup_extended_types_int8],
        (Form::Subgroup, Scalar::I16 | Scalar::U16) => &[EXT_shader_subgroup_extended_types_int16],
        (Form::Subgroup, Scalar::I64 | Scalar::U64) => &[EXT_shader_subgroup_extended_types_int64],
        (Form::Subgroup, Scalar::F16) => &[EXT_shader_subgroup_extended_types_float16],
        (Form::Atomic, Scalar::I64 | Scalar::U64) if overload.params.len() <= 3 => {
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
    };
    if !list.is_empty() {
        lists.push(list);
    }
    // The forms with a scope and semantics are the ones with more than three operands.
    let operands = match (lowering.form, types.sampler_of(first)) {
        (Form::Atomic, _) => overload.params.len(),
        (Form::ImageAtomic, Some(image)) => overload.params.len() - 1 - usize::from(image.multisample),
        _ => 0,
    };
    if operands > 3 {
        lists.push(&[KHR_memory_scope_semantics]);
    }
    lists
}
