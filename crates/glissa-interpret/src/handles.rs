//! The rule of SPIR-V's section 2.16.1 that `spirv-val` checks only in part: an image or a sampler is loaded, or
//! combined, in the block that uses it.

use glissa_spirv::{Id, Op};

use crate::program::Program;

/// The first handle that is used outside its block.
pub fn parted_handle(program: &Program) -> Option<Id> {
    let is_handle = |ty| matches!(ty, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage);
    let mut block = 0;
    for (index, user) in program.instructions.iter().enumerate().skip(program.globals) {
        match user.op {
            Op::Label => block = index,
            // Its literals may be taken for ids.
            Op::Switch => continue,
            _ => {}
        }
        for id in user.id_places().into_iter().map(|place| user.operands[place]) {
            if let Some(source) = program.definition(id)
                && matches!(source.op, Op::Load | Op::SampledImage)
                && program.definition(source.ty).is_some_and(|ty| is_handle(ty.op))
                && program.index_of(id) < Some(block)
            {
                return Some(id);
            }
        }
    }
    None
}
