//! Gives the arrays that were declared with `[]` their final size.

use glissa_ir::{Ir, Length, Storage, Type};

/// An array gets the size that its constant indices need. It stays a run-time array if it is indexed by a variable,
/// or ends a buffer block.
pub fn settle(ir: &mut Ir) {
    let types = &mut ir.types;
    if types.implicit.is_empty() {
        return;
    }
    let mut ends_buffer = vec![false; types.implicit.len()];
    for definition in types.structs.as_slice() {
        if definition.block.is_some_and(|block| block.storage == Storage::Buffer)
            && let Some(Type::Array(_, Length::Implicit(id))) = definition.members.last().map(|member| types[member.ty])
        {
            ends_buffer[id.index()] = true;
        }
    }
    for (length, ends_buffer) in types.implicit.as_mut_slice().iter_mut().zip(ends_buffer) {
        if length.settled.is_none() && !length.variably_indexed && !ends_buffer {
            length.settled = Some(Length::Fixed(length.used.max(1)));
        }
    }
}
