//! Constants that make an instruction undefined, such as an index out of bounds. Unrolling and inlining bring them to
//! light behind a test that keeps them from running. Validators and translators refuse them even there, so the writer
//! loads them from a variable.

use glissa_spirv::{Id, Op};

use crate::ir::{Code, Inst, Module, Value, effects};

/// The place of each such operand, and room for the id of its load.
pub fn undefined_operands(module: &Module, code: &Code, inst: Inst, operands: &[Value]) -> Vec<(usize, Id)> {
    let mut found = Vec::new();
    let Some(&last) = operands.last() else { return found };
    let has_lane = |is_bad: &dyn Fn(u64) -> bool| {
        (0..module.lanes(inst.ty)).any(|lane| module.lane_bits(last, lane).is_some_and(is_bad))
    };
    let is_last_undefined = match inst.op {
        op if effects::has_indices(op) => {
            let is_typed = effects::is_access_chain(op);
            let mut ty = if is_typed { module.pointee(module.type_of(code, operands[0])) } else { Value::NONE };
            for (place, &index) in operands.iter().enumerate().skip(1) {
                if is_out_of_bounds(module, ty, index) {
                    found.push((place, 0));
                }
                ty = match module.global(ty) {
                    (Inst { op: Op::TypeStruct, .. }, _) => {
                        module.index(index).and_then(|it| module.member_type(ty, it))
                    }
                    (_, operands) => operands.first().copied(),
                }
                .unwrap_or_default();
            }
            false
        }
        _ if last.is_local() => false,
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
            is_out_of_bounds(module, module.type_of(code, operands[0]), last)
        }
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => has_lane(&|bits| bits == 0),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            has_lane(&|bits| bits >= module.scalar(inst.ty).width.into())
        }
        _ => false,
    };
    if is_last_undefined {
        found.push((operands.len() - 1, 0));
    }
    found
}

fn is_out_of_bounds(module: &Module, ty: Value, index: Value) -> bool {
    if module.splat(index).is_none() {
        return false;
    }
    let count = match module.global(ty) {
        // A translator takes a specialization constant at its default.
        (Inst { op: Op::TypeArray, .. }, &[_, length])
            if let (Inst { op: Op::SpecConstant, .. }, &[default]) = module.global(length) =>
        {
            Some(default.0)
        }
        _ => module.member_count(ty),
    };
    module.index(index).is_none_or(|index| count.is_some_and(|count| index >= count))
}
