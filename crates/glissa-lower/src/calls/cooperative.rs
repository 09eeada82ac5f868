//! The functions on cooperative matrices, cooperative vectors and tensors.

use glissa_builtins::Passing;
use glissa_ir::Precision;
use glissa_spirv::{
    Capability, CooperativeMatrixOperands as Signed, Decoration, Id, Op, TensorAddressingOperands, Words, joined,
};

use crate::calls::{Call, arguments};
use crate::code::memory::{Access, COHERENT};
use crate::code::places::Place;
use crate::code::{Code, memory, places};
use crate::module::Module;
use crate::quirks;
use crate::walk::Walk;

/// The bits that say which of the values hold signed integers.
fn signedness(module: &Module, values: &[(Id, u32)]) -> u32 {
    let signed = values.iter().filter(|value| module.scalar_of(value.0).is_some_and(|scalar| scalar.is_signed()));
    signed.fold(0, |mask, value| mask | value.1)
}

/// The operands, and the memory access operands for the buffer among them.
fn cooperative_operands(walk: &mut Walk, call: Call) -> (Words, Words) {
    let ir = walk.input.ir;
    let op = call.op();
    let is_vector = matches!(
        op,
        Op::CooperativeVectorLoadNV
            | Op::CooperativeVectorStoreNV
            | Op::CooperativeVectorMatrixMulNV
            | Op::CooperativeVectorMatrixMulAddNV
            | Op::CooperativeVectorOuterProductAccumulateNV
            | Op::CooperativeVectorReduceSumAccumulateNV
    );
    let reads = glissa_builtins::passing(call.builtin, 0) == Passing::Pointer;
    let mut ids = Words::new();
    let mut memory = Words::new();
    let mut arguments = call.arguments.iter().copied().enumerate();
    while let Some((index, argument)) = arguments.next() {
        let is_buffer = ir.types.is_array(ir[argument].ty) && op != Op::CooperativeMatrixPerElementOpEXT;
        if !is_buffer && glissa_builtins::passing(call.builtin, index) != Passing::Pointer {
            ids.push(arguments::evaluate_argument(walk, call, argument));
            continue;
        }
        let mut place: Place = walk.place(argument);
        // A matrix's instructions take a pointer to the first element, a vector's the array and an offset.
        let element = (is_buffer && !is_vector).then(|| arguments.next()).flatten().map(|(_, element)| element);
        if let Some(element) = element {
            let element = walk.value(element);
            places::push_index(&walk.code.module, &mut place, element);
        }
        if is_buffer && walk.input.uses_vulkan_memory_model() && place.flags.intersects(COHERENT) {
            memory::coherence_scope(&mut walk.code.module, place.flags);
        }
        let pointer = walk.code.pointer(&mut place);
        ids.push(walk.code.module.mark_nonuniform(pointer, place.nonuniform));
        if is_buffer {
            let access = if reads { Access::Read } else { Access::Write };
            memory = memory::access_operands(&mut walk.code.module, pointer, place.flags, access, 16);
        }
        element.into_iter().for_each(|element| quirks::evaluate_element_again(walk, element));
    }
    walk.code.module.at(call.expr.span.end());
    (ids, memory)
}

pub(super) fn call(walk: &mut Walk, call: Call) -> Option<Id> {
    let op = call.op();
    if matches!(op, Op::CreateTensorLayoutNV | Op::CreateTensorViewNV) {
        arguments::evaluate_arguments(walk, call);
        let ty = walk.result_type(call.expr);
        return Some(walk.code.op(op, ty, &[]));
    }
    let (ids, memory) = cooperative_operands(walk, call);
    cooperative_instruction(&mut walk.code, call, &ids, &memory)
}

fn cooperative_instruction(code: &mut Code, call: Call, ids: &[Id], memory: &[u32]) -> Option<Id> {
    let op = call.op();
    let type_of = |index: usize| code.module.type_of(ids[index]);
    let operands = match op {
        Op::CooperativeMatrixMulAddNV => return Some(code.op(op, type_of(2), ids)),
        Op::CooperativeMatrixMulAddKHR => return Some(multiply_add(code, ids)),
        Op::CooperativeMatrixLoadKHR => joined(&[ids[1], matrix_layout(&mut code.module, ids[3]), ids[2]], memory),
        Op::CooperativeMatrixStoreKHR => {
            joined(&[ids[1], ids[0], matrix_layout(&mut code.module, ids[3]), ids[2]], memory)
        }
        Op::CooperativeMatrixLoadNV | Op::CooperativeVectorLoadNV => joined(&ids[1..], memory),
        Op::CooperativeMatrixStoreNV => joined(&[ids[1], ids[0], ids[2], ids[3]], memory),
        Op::CooperativeVectorStoreNV => joined(&[ids[1], ids[2], ids[0]], memory),
        Op::CooperativeMatrixLoadTensorNV => {
            let old = code.load_pointer(ids[0], Precision::None);
            joined(&joined(&[ids[1], old, ids[2]], memory), &tensor_addressing(&mut code.module, &ids[3..]))
        }
        Op::CooperativeMatrixStoreTensorNV => {
            joined(&joined(&[ids[1], ids[0], ids[2]], memory), &tensor_addressing(&mut code.module, &ids[3..]))
        }
        Op::CooperativeMatrixReduceEXT => Words::from_slice(&[ids[1], code.module.known_value(ids[2]), ids[3]]),
        Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => {
            let signed = [
                (type_of(1), Signed::MatrixBSignedComponentsKHR),
                (code.module.pointee_of(ids[0]), Signed::MatrixResultSignedComponentsKHR),
            ];
            let mask = [signedness(&code.module, &signed)];
            joined(&ids[1..], if mask == [0] { &[] } else { &mask })
        }
        Op::CooperativeVectorOuterProductAccumulateNV => {
            Words::from_slice(&[ids[2], ids[3], ids[0], ids[1], ids[5], ids[6], ids[4]])
        }
        Op::CooperativeVectorReduceSumAccumulateNV => Words::from_slice(&[ids[1], ids[2], ids[0]]),
        _ => Words::from_slice(&ids[1..]),
    };
    if glissa_builtins::passing(call.builtin, 0) == Passing::Pointer {
        let result = code.op(op, code.module.pointee_of(ids[0]), &operands);
        if op == Op::CooperativeMatrixConvertUseEXT {
            code.module.decorate(result, &[Decoration::CooperativeMatrixTransposeEXT]);
        }
        code.effect(Op::Store, &[ids[0], result]);
    } else {
        code.effect(op, &operands);
    }
    None
}

/// `ids` is three matrices, and perhaps a mask of operands.
fn multiply_add(code: &mut Code, ids: &[Id]) -> Id {
    let [a, b, c] = [0, 1, 2].map(|index| code.module.type_of(ids[index]));
    let given = ids.get(3).map_or(0, |&mask| code.module.known_value(mask));
    let signed = signedness(
        &code.module,
        &[
            (a, Signed::MatrixASignedComponentsKHR),
            (b, Signed::MatrixBSignedComponentsKHR),
            (c, Signed::MatrixCSignedComponentsKHR | Signed::MatrixResultSignedComponentsKHR),
        ],
    );
    let mask = [given | signed];
    code.op(Op::CooperativeMatrixMulAddKHR, c, &joined(&ids[..3], if mask == [0] { &[] } else { &mask }))
}

fn matrix_layout(module: &mut Module, layout: Id) -> Id {
    use glissa_spirv::CooperativeMatrixLayout as Layout;
    if module.is_constant(layout)
        && matches!(module.known_value(layout), Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM)
    {
        module.require(Capability::CooperativeMatrixLayoutsARM, "SPV_ARM_cooperative_matrix_layouts");
    }
    layout
}

/// The mask and operands for an optional view and up to two decoding functions.
fn tensor_addressing(module: &mut Module, ids: &[Id]) -> Words {
    let functions = ids.iter().filter(|&&id| module.op(id) == Op::Function).count();
    let mut mask = if ids.len() > functions { TensorAddressingOperands::TensorView } else { 0 };
    if functions > 0 {
        module.capability(Capability::CooperativeMatrixBlockLoadsNV);
        mask |= TensorAddressingOperands::DecodeFunc;
    }
    if functions > 1 {
        module.require(Capability::CooperativeMatrixDecodeVectorNV, "SPV_NV_cooperative_matrix_decode_vector");
        mask |= TensorAddressingOperands::DecodeVectorFunc;
    }
    joined(&[mask], ids)
}

pub(super) fn tensor_access(walk: &mut Walk, call: Call) {
    let reads = call.op() == Op::TensorReadARM;
    let mut operands = Words::new();
    let mut target = None;
    for (index, &argument) in call.arguments.iter().enumerate() {
        match index {
            2 if reads => target = Some((walk.place(argument), walk.input.ir[argument].ty)),
            3 => {
                let mask = walk.value(argument);
                operands.extend(Some(walk.code.module.known_value(mask)).filter(|&mask| mask != 0));
            }
            _ => operands.push(arguments::evaluate_argument(walk, call, argument)),
        }
    }
    if reads && call.arguments.len() == 3 {
        quirks::make_absent_tensor_operands(&mut walk.code.module);
    }
    walk.code.module.at(call.expr.span.end());
    if let Some((mut place, ty)) = target {
        let result_type = walk.ty(ty);
        let value = walk.code.op(call.op(), result_type, &operands);
        walk.code.store(&mut place, ty, value);
    } else {
        walk.code.effect(call.op(), &operands);
    }
}
