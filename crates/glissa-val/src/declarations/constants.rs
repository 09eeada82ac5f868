//! The declarations of constants.

use glissa_spirv::{Instruction, Op};

use crate::check::{Check, Outcome};
use crate::code;
use crate::module::Contents;

pub fn constant(c: &Check) -> Outcome {
    let ty = c.result_type();
    if !ty.is_pointer() && !matches!(c.inst.op, Op::ConstantDataKHR | Op::SpecConstantDataKHR) {
        require!(c, !code::is_only_for_storage(c, ty), "a constant cannot have a type that is only for storage");
    }
    match c.inst.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            require!(c, ty.op == Op::TypeBool, "the type must be a Boolean");
        }
        Op::ConstantNull => {
            require!(c, !ty.contains(Contents::NO_NULL), "this type has no null value");
        }
        Op::ConstantComposite | Op::ConstantCompositeReplicateEXT => {
            let is_fixed = |&id: &u32| !c.op(id).declares_specialization_constant();
            require!(c, c.inst.operands.iter().all(is_fixed), "a part that can be specialized needs OpSpecConstant…");
            composite(c)?;
        }
        Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT => composite(c)?,
        Op::SpecConstantOp => operation(c)?,
        Op::ConstantSizeOfEXT => {
            require!(c, ty.op == Op::TypeInt && ty.width >= 32, "a size is an integer of 32 or 64 bits");
            let measured = c.ty(c.operand(0));
            require!(c, measured.is_handle() || measured.op == Op::TypeBufferEXT, "the operand is a descriptor's type");
        }
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => {
            let element = c.element(ty);
            require!(c, ty.op == Op::TypeArray && element.op == Op::TypeInt, "data is an array of integers");
            let words = (u64::from(ty.count) * u64::from(element.width)).div_ceil(32);
            require!(c, ty.count == 0 || words == c.inst.operands.len() as u64, "the array takes {words} words");
        }
        _ => {}
    }
    Ok(())
}

fn composite(c: &Check) -> Outcome {
    let is_constant = |&id: &u32| c.is_constant(id) || matches!(c.op(id), Op::Undef | Op::PoisonKHR);
    require!(c, c.inst.operands.iter().all(is_constant), "each part must be a constant, or undefined");
    match c.inst.op {
        _ if c.result_type().op == Op::TypeTensorARM => Ok(()),
        Op::ConstantComposite | Op::SpecConstantComposite => code::one_value_for_each_part(c),
        _ => code::one_value_for_all_parts(c),
    }
}

fn operation(c: &Check) -> Outcome {
    let op = Op(c.operand(0) as u16);
    if op == Op::UConvert {
        let is_allowed = c.is_at_least_spirv(1, 4) || c.features.has_extension("SPV_AMD_gpu_shader_int16");
        require!(c, is_allowed, "UConvert makes a specialization constant only from SPIR-V 1.4 on");
    }
    let inner = Instruction { op, operands: c.operands_from(1), ..c.inst };
    let is_known = |&id: &u32| c.is_constant(id) || c.op(id) == Op::Undef || c.ty(id).exists();
    let ids = match op {
        Op::CompositeExtract => 1,
        Op::CompositeInsert | Op::VectorShuffle => 2,
        _ => inner.operands.len(),
    };
    advise!(c, inner.operands.iter().take(ids).all(is_known), "each operand must be a constant, or undefined");
    code::instruction(&c.at(inner))
}
