//! The instructions of SPV_NV_cooperative_vector.

use glissa_spirv::Op;
use glissa_spirv::enumerants::ComponentType;
use glissa_spirv::grammar::Kind;

use super::cooperative_matrices::shared_pointer;
use super::memory::{self, Access};
use super::patterns::Pattern::{Constant, Declared, Unchecked};
use super::patterns::{self, BOOL, I32, INT, NOTHING, Pattern};
use crate::check::{Check, Outcome};
use crate::module::Type;

const VECTOR: Pattern = Declared(Op::TypeVectorIdEXT);
const CONSTANT: Pattern = Constant(&I32);

// The places of the pointers among the operands of a product.
const MATRIX: usize = 2;
const BIAS: usize = 5;

pub fn instruction(c: &Check) -> Outcome {
    match c.inst.op {
        Op::CooperativeVectorLoadNV => {
            patterns::check(c, signature![VECTOR; Unchecked, INT])?;
            transfer(c, 2, Access::Read)
        }
        Op::CooperativeVectorStoreNV => {
            patterns::check(c, signature![NOTHING; Unchecked, INT, VECTOR])?;
            transfer(c, 3, Access::Write)
        }
        Op::CooperativeVectorReduceSumAccumulateNV => {
            patterns::check(c, signature![NOTHING; Unchecked, INT, VECTOR])?;
            array_pointer(c, 0)
        }
        Op::CooperativeVectorOuterProductAccumulateNV => {
            patterns::check(c, signature![NOTHING; Unchecked, INT, VECTOR, VECTOR, CONSTANT, CONSTANT, INT])?;
            require!(
                c,
                c.operand_type(2).element == c.operand_type(3).element,
                "both vectors must have the same component type"
            );
            array_pointer(c, 0)
        }
        Op::CooperativeVectorMatrixMulNV => {
            patterns::check(
                c,
                signature![VECTOR; VECTOR, CONSTANT, Unchecked, INT, CONSTANT, CONSTANT, CONSTANT, CONSTANT, Constant(&BOOL), INT],
            )?;
            multiply(c, &[MATRIX], 5)
        }
        Op::CooperativeVectorMatrixMulAddNV => {
            patterns::check(
                c,
                signature![
                    VECTOR; VECTOR, CONSTANT, Unchecked, INT, CONSTANT, Unchecked, INT, CONSTANT, CONSTANT, CONSTANT,
                    CONSTANT, Constant(&BOOL), INT
                ],
            )?;
            multiply(c, &[MATRIX, BIAS], 8)
        }
        _ => Ok(()),
    }
}

fn array_pointer(c: &Check, index: usize) -> Outcome {
    let pointer = memory::pointer(c, index)?;
    let array = c.element(pointer);
    let fits = pointer.op == Op::TypeUntypedPointerKHR || array.is_array() && c.element(array).is_numeric();
    require!(c, fits, "%{} must point to an array of scalars or vectors", c.operand(index));
    Ok(())
}

fn transfer(c: &Check, memory_operands: usize, access: Access) -> Outcome {
    let pointer = shared_pointer(c)?;
    array_pointer(c, 0)?;
    if c.has_operand(memory_operands) {
        memory::operands(c, memory_operands, access, pointer, &Type::NONE)?;
    }
    Ok(())
}

/// Each of `pointers` is followed by an offset and an interpretation. `sizes` is the index of M, which K follows.
fn multiply(c: &Check, pointers: &[usize], sizes: usize) -> Outcome {
    const INPUT_INTERPRETATION: usize = 1;
    let value = |index| c.integer(c.operand(index)).map(|value| value as u32);
    for &index in pointers {
        array_pointer(c, index)?;
    }
    for index in pointers.iter().map(|index| index + 2).chain([INPUT_INTERPRETATION]) {
        let is_known = value(index).is_none_or(|value| Kind::ComponentType.entry(value).is_some());
        require!(c, is_known, "%{} is no ComponentType", c.operand(index));
    }
    let result = c.result_type();
    let is_allowed = result.width == 32 || result.width == 16 && !result.has_integers();
    require!(c, is_allowed, "the result's components are 32-bit numbers or 16-bit floats");
    require!(c, result.may_have(value(sizes).unwrap_or(0)), "the result must have M components");
    let packed = [ComponentType::SignedInt8PackedNV.0, ComponentType::UnsignedInt8PackedNV.0];
    if value(INPUT_INTERPRETATION).is_some_and(|interpretation| !packed.contains(&interpretation)) {
        require!(c, c.operand_type(0).may_have(value(sizes + 1).unwrap_or(0)), "the input must have K components");
    }
    Ok(())
}
