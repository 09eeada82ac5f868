//! Rewrites of single instructions, by subject. Each gives the same bits as the instruction that it replaces, wherever
//! those are defined.

mod composites;
mod evaluate;
mod floats;
mod integers;
mod logic;
mod vectors;

use glissa_spirv::{Glsl, Op};

pub use self::evaluate::{evaluate, fold_specialized};
use crate::builder::Builder;
use crate::ir::{Inst, Marks, Value, flow};

/// A simpler way to the result of a pure instruction, if there is one.
#[inline]
pub fn simplify(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    // A decoration that has no bit of its own may change the result, and may not suit another opcode.
    if inst.marks.has_others() {
        return None;
    }
    match inst.op {
        Op::AccessChain | Op::InBoundsAccessChain => return composites::access_chain(b, inst, operands),
        Op::CompositeExtract => return composites::extract(b, inst, operands),
        Op::CompositeInsert => return composites::insert(b, inst, operands),
        Op::CompositeConstruct => return composites::construct(b, inst, operands),
        Op::VectorShuffle => return vectors::shuffle(b, inst, operands),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => return vectors::dynamic(b, inst, operands),
        Op::CopyObject | Op::CopyLogical => return composites::copy(b, inst, operands),
        _ => {}
    }
    if operands.iter().all(|&operand| b.module.is_constant(operand))
        && let Some(constant) = evaluate::fold(b.module, inst, operands)
    {
        return Some(constant);
    }
    let swapped;
    let operands = match *operands {
        [left, right] if !left.is_local() && commutes(inst.op) && b.module.is_constant(left) => {
            swapped = [right, left];
            &swapped
        }
        _ => operands,
    };
    match inst.op {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::FConvert => {
            floats::simplify(b, inst, operands)
        }
        op if (Op::LogicalEqual..=Op::Select).contains(&op) => logic::simplify(b, inst, operands),
        op if (Op::UConvert..=Op::Not).contains(&op) => integers::simplify(b, inst, operands),
        op => match (flow::as_glsl(op)?, operands) {
            // Under a mode that flushes subnormal numbers, `max(x, x)` flushes `x`.
            (Glsl::FMin | Glsl::FMax, _) if b.module.features.has_float_modes => None,
            (Glsl::FMin..=Glsl::SMax, &[x, y]) if x == y => same(b, inst, x),
            _ => None,
        },
    }
}

pub fn commutes(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::FAdd | Op::IMul | Op::FMul | Op::IEqual | Op::INotEqual)
        || (Op::LogicalEqual..=Op::LogicalAnd).contains(&op)
        || (Op::BitwiseOr..=Op::BitwiseAnd).contains(&op)
}

/// Another instruction for the same result. What was promised of the first need not hold for it.
fn rewrite(b: &mut Builder, inst: Inst, op: Op, operands: &[Value]) -> Option<Value> {
    Some(b.make(inst.becomes(op).with_marks(inst.marks.without(Marks::NO_WRAP)), operands))
}

/// `inst`, to be used for the work of `inner` too. That must not lose precision: `(x >> 16) >> 1` needs all of `x`.
fn absorbing(b: &Builder, inst: Inst, inner: Value) -> Inst {
    match b.definition(inner).0.marks.has(Marks::RELAXED) {
        true => inst,
        false => inst.with_marks(inst.marks.without(Marks::RELAXED)),
    }
}

/// `value` as the result. Integer instructions take operands of either sign.
fn same(b: &mut Builder, inst: Inst, value: Value) -> Option<Value> {
    if b.type_of(value) == inst.ty { Some(value) } else { rewrite(b, inst, Op::Bitcast, &[value]) }
}

/// The result with these bits in each component.
fn constant(b: &mut Builder, inst: Inst, bits: u64) -> Option<Value> {
    (b.module.scalar(inst.ty).kind != crate::ir::Kind::Other).then(|| b.module.constant(inst.ty, bits))
}
