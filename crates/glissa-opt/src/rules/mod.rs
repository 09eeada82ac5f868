//! Peephole rewrites of single instructions, by subject. Each gives the same bits as the instruction that it replaces,
//! wherever those are defined.
//!
//! A rule gets an instruction that is about to be made, and gives a value to use in its place, or `None`. No rule can
//! lose a decoration:
//!
//! - An instruction with any decoration that is not a flag of [`Decorations`] never gets to the rules.
//! - [`rewrite`] passes the flags on, and the builder sees to `NonUniform`.
//! - [`Builder::parts`] and [`Builder::made_by`] do not look through a decorated operand.

mod composites;
mod evaluate;
mod float_bits;
mod floats;
mod integers;
mod logic;
#[cfg(test)]
mod tests;
mod vectors;

use glissa_spirv::Op;
use glissa_spirv::enumerants::Glsl;
use glissa_ssa::{Decorations, Inst, Opcode, Value};

pub use self::evaluate::{MOST_OPERANDS, evaluate, fold_specialized};
use crate::builder::Builder;

/// A simpler way to the result of a pure instruction, if there is one.
#[inline]
pub fn simplify(b: &mut Builder, inst: Inst, operands: &[Value], literals: &[u32]) -> Option<Value> {
    // Such a decoration may change the result, and may not suit another opcode.
    if inst.decorations.has_others() {
        return None;
    }
    // An instruction of GLSL.std.450 matches none of the opcodes below, and so goes on as arithmetic.
    let op = if let Opcode::Core(op) = inst.op { op } else { Op::ExtInst };
    match (op, operands) {
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            composites::access_chain(b, inst, base, indices)
        }
        (Op::CompositeExtract, &[composite]) => composites::extract(b, inst, composite, literals),
        (Op::CompositeInsert, &[part, composite]) => composites::insert(b, inst, part, composite, literals),
        (Op::CompositeConstruct, parts) => composites::construct(b, inst, parts),
        (Op::CopyObject | Op::CopyLogical, &[source]) => composites::copy(b, inst, source),
        (Op::VectorShuffle, &[first, second]) => vectors::shuffle(b, inst, first, second, literals),
        (Op::VectorExtractDynamic, &[vector, index]) => {
            let index = vectors::constant_index(b, vector, index)?;
            Some(b.extract(inst, vector, &[index]))
        }
        (Op::VectorInsertDynamic, &[vector, scalar, index]) => {
            let index = vectors::constant_index(b, vector, index)?;
            Some(b.insert(inst, scalar, vector, &[index]))
        }
        _ if literals.is_empty() => simplify_arithmetic(b, inst, operands),
        _ => None,
    }
}

#[inline(always)]
fn simplify_arithmetic(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    if operands.iter().all(|&operand| b.module.is_constant(operand))
        && let Some(constant) = evaluate::fold(b.module, inst.op, inst.ty, operands)
    {
        return Some(constant);
    }
    // The rules look for a constant only on the right.
    let swapped;
    let operands = match *operands {
        [left, right] if b.module.is_constant(left) && commutes(inst.op) => {
            swapped = [right, left];
            &swapped
        }
        _ => operands,
    };
    let Opcode::Core(op) = inst.op else { return simplify_glsl(b, inst, operands) };
    match op {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::FConvert => {
            floats::simplify(b, inst, op, operands)
        }
        Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot | Op::Select => {
            logic::simplify(b, inst, op, operands)
        }
        // Conversions, arithmetic, comparisons and bits. The rules test the types themselves.
        _ if (Op::UConvert..=Op::Not).contains(&op) => integers::simplify(b, inst, op, operands),
        _ => None,
    }
}

/// `min(x, x)` and `max(x, x)`.
fn simplify_glsl(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    match (inst.op.glsl()?, operands) {
        // Under a mode that flushes subnormal numbers, these flush `x`.
        (Glsl::FMin | Glsl::FMax, _) if b.module.features.has_float_modes => None,
        (Glsl::FMin | Glsl::UMin | Glsl::SMin | Glsl::FMax | Glsl::UMax | Glsl::SMax, &[x, y]) if x == y => {
            same(b, inst, x)
        }
        _ => None,
    }
}

#[inline]
pub fn commutes(op: Opcode) -> bool {
    let Opcode::Core(op) = op else { return false };
    matches!(op, Op::IAdd | Op::FAdd | Op::IMul | Op::FMul | Op::IEqual | Op::INotEqual)
        || matches!(op, Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd)
        || matches!(op, Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd)
}

/// Another instruction for the same result. It keeps the decorations, but for the promises not to overflow, which were
/// about other operands.
fn rewrite(b: &mut Builder, inst: Inst, op: Op, operands: &[Value]) -> Option<Value> {
    Some(b.make(inst.becomes(op).with_decorations(inst.decorations.without(Decorations::NO_WRAP)), operands))
}

/// `inst`, for when it takes over the work of `inner` too. It stays `RelaxedPrecision` only if both were:
/// `(x >> 16) >> 1` needs all of `x`, even if its result is `mediump`.
fn absorbing(b: &Builder, inst: Inst, inner: Value) -> Inst {
    if b.definition(inner).decorations.has(Decorations::RELAXED) {
        return inst;
    }
    inst.with_decorations(inst.decorations.without(Decorations::RELAXED))
}

/// `value` as the result. Integer instructions take operands of either sign, so it may need a cast.
fn same(b: &mut Builder, inst: Inst, value: Value) -> Option<Value> {
    if b.type_of(value) == inst.ty { Some(value) } else { rewrite(b, inst, Op::Bitcast, &[value]) }
}

/// The result with these bits in each component, if its type has such constants.
fn constant(b: &mut Builder, inst: Inst, bits: u64) -> Option<Value> {
    b.module[inst.ty].scalar?;
    Some(b.module.constant(inst.ty, bits))
}
