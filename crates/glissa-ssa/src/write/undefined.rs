//! Finds the constants that make an instruction undefined, such as an index out of bounds. Unrolling and inlining bring
//! them to light behind a test that keeps them from running. Validators and translators refuse them even there, so the
//! writer loads them from a variable.

use glissa_spirv::Op;

use crate::{Code, InstId, Module, Opcode, Shape, TypeId, Value};

/// A quick test that rules out most of the instructions that `undefined_operands` finds nothing in.
#[inline]
pub fn may_be_undefined(op: Opcode) -> bool {
    let Opcode::Core(op) = op else { return false };
    (Op::AccessChain..=Op::VectorInsertDynamic).contains(&op)
        || (Op::UDiv..=Op::SMod).contains(&op)
        || (Op::ShiftRightLogical..=Op::ShiftLeftLogical).contains(&op)
        || matches!(op, Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR)
}

/// The places of such operands among the values of an instruction.
pub fn undefined_operands(module: &Module, code: &Code, at: InstId) -> Vec<usize> {
    let inst = &code[at];
    let operands = code.operands(at);
    let (Opcode::Core(op), Some(&last)) = (inst.op, operands.last()) else { return Vec::new() };
    let has_component = |is_undefined: &dyn Fn(u64) -> bool| {
        (0..module.components(inst.ty))
            .any(|component| module.component_bits(last, component).is_some_and(is_undefined))
    };
    let is_last_undefined = match op {
        Op::AccessChain | Op::InBoundsAccessChain => {
            return indices_out_of_bounds(module, module.pointee(module.type_of(code, operands[0])), operands);
        }
        // The types of these are not followed. A negative index is out of bounds in any.
        Op::PtrAccessChain | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => {
            return indices_out_of_bounds(module, None, operands);
        }
        _ if last.is_inst() => false,
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
            is_out_of_bounds(module, Some(module.type_of(code, operands[0])), last)
        }
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => has_component(&|divisor| divisor == 0),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            has_component(&|shift| shift >= module[inst.ty].width.into())
        }
        _ => false,
    };
    if is_last_undefined { vec![operands.len() - 1] } else { Vec::new() }
}

/// `indexed` is the type that the first index goes into. The first operand is no index.
fn indices_out_of_bounds(module: &Module, mut indexed: Option<TypeId>, operands: &[Value]) -> Vec<usize> {
    let mut places = Vec::new();
    for (place, &index) in operands.iter().enumerate().skip(1) {
        if is_out_of_bounds(module, indexed, index) {
            places.push(place);
        }
        indexed = indexed.and_then(|ty| module.indexed_type(ty, index));
    }
    places
}

fn is_out_of_bounds(module: &Module, indexed: Option<TypeId>, index: Value) -> bool {
    if module.splat(index).is_none() {
        return false;
    }
    let Some(index) = module.index(index) else { return true };
    indexed.and_then(|ty| length_by_default(module, ty)).is_some_and(|length| index >= length)
}

/// A translator takes a specialization constant at its default.
fn length_by_default(module: &Module, ty: TypeId) -> Option<u32> {
    match module[ty].shape {
        Shape::Array { length, .. } if module.declared(length).op == Op::SpecConstant => {
            match *module.literals_of(length) {
                [default] => Some(default),
                _ => None,
            }
        }
        _ => module.member_count(ty),
    }
}
