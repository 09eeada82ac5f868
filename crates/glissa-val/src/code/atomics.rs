//! Atomic instructions.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, StorageClass as Storage};

use super::patterns::{FLOAT, INT, Pattern};
use super::{memory, scopes};
use crate::check::{Check, Outcome};
use crate::module::{Scalar, Type};

// The places of the operands. A comparison has second semantics, and so has its values one place later.
const POINTER: usize = 0;
const SCOPE: usize = 1;
const SEMANTICS: usize = 2;
const UNEQUAL_SEMANTICS: usize = 3;
const VALUE: usize = 3;

#[inline]
pub fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

pub fn atomic(c: &Check) -> Outcome {
    let op = c.inst.op;
    let pointer = memory::pointer(c, POINTER)?;
    let ty = if op == Op::AtomicStore { c.operand_type(VALUE) } else { c.result_type() };
    let is_half_vector = ty.is_vector() && ty.scalar == Scalar::Float && ty.width == 16 && matches!(ty.count, 2 | 4);
    let is_allowed_vector = is_half_vector && c.has(Capability::AtomicFloat16VectorNV);
    let (pattern, takes_vectors) = match op {
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => (FLOAT, true),
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange => {
            (Pattern::Either(&INT, &FLOAT), op == Op::AtomicExchange)
        }
        _ => (INT, false),
    };
    require!(c, pattern.fits(c, ty) || takes_vectors && is_allowed_vector, "the value must be {pattern}");
    let is_pointee = pointer.op == Op::TypeUntypedPointerKHR || pointer.element == ty.id;
    require!(c, is_pointee, "the pointer must point to the type of the value");
    if ty.is_scalar() {
        width(c, ty)?;
    }

    let storage = pointer.storage;
    let is_shared = matches!(storage, Storage::Uniform | Storage::Workgroup | Storage::Image | Storage::StorageBuffer)
        || matches!(storage, Storage::PhysicalStorageBuffer | Storage::TaskPayloadWorkgroupEXT);
    vulkan!(c, "None-04686", is_shared, "{storage:?} storage has no atomic operations");
    require!(c, is_shared || storage == Storage::AtomicCounter, "{storage:?} storage has no atomic operations");

    scopes::memory_order(c, SCOPE, SEMANTICS)?;
    let compares = matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    if compares {
        scopes::memory_order(c, SCOPE, UNEQUAL_SEMANTICS)?;
        scopes::unequal_semantics(c, SEMANTICS, UNEQUAL_SEMANTICS)?;
    }
    let values = c.operands_from(if compares { VALUE + 1 } else { VALUE });
    require!(c, values.iter().all(|&id| c.type_of(id) == ty), "the values must have the result's type");
    Ok(())
}

fn width(c: &Check, ty: &Type) -> Outcome {
    let capability = match (c.inst.op, ty.width) {
        (Op::AtomicFAddEXT, 16) => Capability::AtomicFloat16AddEXT,
        (Op::AtomicFAddEXT, 32) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, _) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 16) => Capability::AtomicFloat16MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 32) => Capability::AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, _) => Capability::AtomicFloat64MinMaxEXT,
        (_, 64) if ty.has_integers() => Capability::Int64Atomics,
        _ => return Ok(()),
    };
    c.needs(capability, "an atomic operation of this width")
}
