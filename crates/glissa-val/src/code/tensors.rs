//! The tensors of SPV_ARM_tensors, and the layouts and views of SPV_NV_tensor_addressing.

use glissa_spirv::enumerants::TensorOperands;
use glissa_spirv::{Op, bits};

use super::patterns::{self, I32, INT, Pattern, SAME};
use super::scopes;
use crate::check::{Check, Outcome};

pub fn access(c: &Check) -> Outcome {
    let op = c.inst.op;
    let tensor = c.operand_type(0);
    let rank = c.operand_of(tensor.id, 1);
    require!(c, tensor.op == Op::TypeTensorARM && rank != 0, "%{} is no tensor with a rank", c.operand(0));
    let rank = c.integer(rank);
    if op == Op::TensorQuerySizeARM {
        patterns::check(c, signature![INT; Pattern::Unchecked, Pattern::Constant(&INT)])?;
        let exists = c.integer(c.operand(1)).zip(rank).is_none_or(|(dimension, rank)| (0..rank).contains(&dimension));
        require!(c, exists, "the tensor has no such dimension");
        return Ok(());
    }
    patterns::operand(c, 1, &Pattern::Array(rank.unwrap_or(0) as u32, &INT))?;
    let is_read = op == Op::TensorReadARM;
    let data = if is_read { c.result_type() } else { c.operand_type(2) };
    let fits = (data.is_scalar() || data.op == Op::TypeArray) && data.element == tensor.element;
    require!(c, fits, "the value must have the tensor's element type, or be an array of it");

    // The mask follows the tensor, the coordinates and what is written. The values of its bits follow it.
    let mut next = if is_read { 2 } else { 3 };
    let mask = c.operand(next);
    for bit in bits(mask).map(TensorOperands) {
        if matches!(bit, TensorOperands::NontemporalARM | TensorOperands::NonPrivateElementARM) {
            continue;
        }
        next += 1;
        require!(c, is_read != (bit == TensorOperands::MakeElementAvailableARM), "this instruction takes no {bit:?}");
        if bit == TensorOperands::OutOfBoundsValueARM {
            require!(c, c.operand_type(next).id == tensor.element, "{bit:?} must have the tensor's element type");
        } else {
            require!(c, mask & TensorOperands::NonPrivateElementARM.0 != 0, "{bit:?} needs NonPrivateElementARM");
            scopes::memory_scope(c, next)?;
        }
    }
    Ok(())
}

/// How many numbers an instruction sets.
enum Numbers {
    Exactly(usize),
    ForEachDimension(usize),
}

pub fn addressing(c: &Check) -> Outcome {
    use Numbers::{Exactly, ForEachDimension};
    let (declared, numbers) = match c.inst.op {
        Op::CreateTensorLayoutNV => (Op::TypeTensorLayoutNV, Exactly(0)),
        Op::TensorLayoutSetClampValueNV => (Op::TypeTensorLayoutNV, Exactly(1)),
        Op::TensorLayoutSetDimensionNV | Op::TensorLayoutSetStrideNV | Op::TensorLayoutSetBlockSizeNV => {
            (Op::TypeTensorLayoutNV, ForEachDimension(1))
        }
        Op::TensorLayoutSliceNV => (Op::TypeTensorLayoutNV, ForEachDimension(2)),
        Op::CreateTensorViewNV => (Op::TypeTensorViewNV, Exactly(0)),
        Op::TensorViewSetClipNV => (Op::TypeTensorViewNV, Exactly(4)),
        Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV => (Op::TypeTensorViewNV, ForEachDimension(1)),
        _ => return Ok(()),
    };
    require!(c, c.result_type().op == declared, "the result must be {}", Pattern::Declared(declared));
    if !c.has_operand(0) {
        return Ok(());
    }
    patterns::operand(c, 0, &SAME)?;
    let count = match numbers {
        Exactly(count) => Some(count),
        ForEachDimension(each) => {
            c.integer(c.operand_of(c.inst.ty, 0)).map(|count| each.saturating_mul(count as usize))
        }
    };
    let given = c.inst.operands.len() - 1;
    require!(c, count.is_none_or(|count| count == given), "the instruction takes {} numbers", count.unwrap_or(0));
    (1..=given).try_for_each(|index| patterns::operand(c, index, &I32))
}
