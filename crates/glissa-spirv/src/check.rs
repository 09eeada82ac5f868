//! Checks the structure of a finished module: its ids and its blocks. It knows nothing of what types allow.

use crate::reader::Operand;
use crate::view::{FlawKind, View};
use crate::{Instruction, Op, ReadError};

/// Finds the first flaw in a module's form, or else the first instruction that names an id which nothing defines, or
/// has a result type that is no type.
pub fn check(words: &[u32]) -> Result<(), ReadError> {
    let view = View::new(words)?;
    if let Some(&flaw) = view.flaws().iter().find(|flaw| flaw.kind != FlawKind::UnknownOpcode) {
        return Err(flaw.into());
    }
    for instruction in view.instructions() {
        let fault = |problem| Err(ReadError { offset: instruction.offset, problem });
        if has_result_type(instruction.op) && !view.definition(instruction.ty).is_some_and(is_type) {
            return fault("a result type is no type");
        }
        let case_width = if instruction.op == Op::Switch { view.case_width(&instruction) } else { 1 };
        let is_stray = |operand: &Operand| matches!(*operand, Operand::Id(id) if view.definition(id).is_none());
        if instruction.decode(case_width).iter().any(is_stray) {
            return fault("an operand is an id that nothing defines");
        }
    }
    Ok(())
}

fn has_result_type(op: Op) -> bool {
    op.shape().is_some_and(|shape| shape.has_type)
}

fn is_type(definition: Instruction) -> bool {
    !has_result_type(definition.op) && definition.op != Op::Label
}
