//! Goes through the elements of an array value. Where a specialization constant gives their number, that takes a loop.

use glissa_ir::Precision;
use glissa_language::{Scalar, SpirvVersion};
use glissa_spirv::{Id, LoopControl, Op, Words};

use crate::code::{Code, flow};
use crate::values::composites;

/// Applies `change` to each element of `array`, and gives the results as an array of the type `ty`.
pub fn map(code: &mut Code, array: Id, ty: Id, change: &mut dyn FnMut(&mut Code, Id) -> Id) -> Id {
    if !code.module.has_specialized_length(ty) {
        let count = code.module.constituents(ty);
        let changed = |index| {
            let element = code.constituent(array, index);
            change(code, element)
        };
        let elements: Words = (0..count).map(changed).collect();
        return composites::composite(code, ty, &elements);
    }
    let result = code.temporary(ty, None, Precision::None);
    for_each(code, array, |code, index, element| {
        let changed = change(code, element);
        let target = element_pointer(code, result, index);
        code.effect(Op::Store, &[target, changed]);
    });
    code.load_pointer(result, Precision::None)
}

/// A loop over an array. `body` gets the index and the element.
pub fn for_each(code: &mut Code, array: Id, body: impl FnOnce(&mut Code, Id, Id)) {
    let length = code.module.length_id(code.module.type_of(array));
    let array = spill(code, array);
    let uint = code.module.scalar_type(Scalar::U32);
    let boolean = code.module.bool_type();
    let counter = code.temporary(uint, None, Precision::None);
    let zero = code.module.uint(0);
    let one = code.module.uint(1);
    code.effect(Op::Store, &[counter, zero]);

    let [head, inside, next, merge] = [(); 4].map(|()| code.module.new_block());
    code.branch(head);
    code.enter(head);
    let index = code.load_pointer(counter, Precision::None);
    let is_inside = code.op(Op::ULessThan, boolean, &[index, length]);
    code.effect(Op::LoopMerge, &[code.module.label(merge), code.module.label(next), LoopControl::None]);
    code.module.set_merge(head, merge, Some(next));
    flow::branch_on(code, is_inside, inside, merge);

    code.enter(inside);
    let pointer = element_pointer(code, array, index);
    let element = code.load_pointer(pointer, Precision::None);
    body(code, index, element);
    code.branch(next);

    code.enter(next);
    let following = code.op(Op::IAdd, uint, &[index, one]);
    code.effect(Op::Store, &[counter, following]);
    code.branch(head);
    code.enter(merge);
}

fn element_pointer(code: &mut Code, array: Id, index: Id) -> Id {
    let element = code.module.contained(code.module.pointee_of(array), 0);
    let ty = code.module.pointer_type(code.module.storage_class_of(array), element);
    code.op(Op::AccessChain, ty, &[array, index])
}

/// Copies a value to a local variable, since only memory can be indexed at run time.
fn spill(code: &mut Code, mut value: Id) -> Id {
    let mut ty = code.module.type_of(value);
    // From SPIR-V 1.4 on, a local variable may not have an explicit layout.
    if code.input.version >= SpirvVersion::V1_4 && code.module.is_laid_out(ty) {
        ty = code.module.without_layout(ty);
        value = code.op(Op::CopyLogical, ty, &[value]);
    }
    let variable = code.temporary(ty, None, Precision::None);
    code.effect(Op::Store, &[variable, value]);
    variable
}
