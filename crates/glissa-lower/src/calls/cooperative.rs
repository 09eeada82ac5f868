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
        let element = if is_buffer && !is_vector { arguments.next().map(|(_, element)| element) } else { None };
        if let Some(element) = element {
            let element = walk.value(element);
            places::push_index(&walk.code.module, &mut place, element);
        }
        if is_buffer && walk.input.uses_vulkan_memory_model() && place.flags.intersects(COHERENT) {
            // The scope constant takes its id before the access chain does.
            memory::coherence_scope(&mut walk.code.module, place.flags);
        }
        let pointer = walk.code.pointer(&mut place);
        ids.push(walk.code.module.mark_nonuniform(pointer, place.nonuniform));
        if is_buffer {
            let access = if reads { Access::Read } else { Access::Write };
            memory = memory::access_operands(&mut walk.code.module, pointer, place.flags, access, 16);
        }
        if let Some(element) = element {
            quirks::evaluate_element_again(walk, element);
        }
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
    // GLSL's functions and SPIR-V's instructions order their operands differently.
    let operands = match (op, ids) {
        (Op::CooperativeMatrixMulAddNV, &[_, _, c, ..]) => return Some(code.op(op, code.module.type_of(c), ids)),
        (Op::CooperativeMatrixMulAddKHR, _) => return Some(multiply_add(code, ids)),
        (Op::CooperativeMatrixLoadKHR, &[_, pointer, stride, layout, ..]) => {
            joined(&[pointer, matrix_layout(&mut code.module, layout), stride], memory)
        }
        (Op::CooperativeMatrixStoreKHR, &[matrix, pointer, stride, layout, ..]) => {
            joined(&[pointer, matrix, matrix_layout(&mut code.module, layout), stride], memory)
        }
        (Op::CooperativeMatrixLoadNV | Op::CooperativeVectorLoadNV, [_, rest @ ..]) => joined(rest, memory),
        (Op::CooperativeMatrixStoreNV, &[matrix, pointer, stride, column_major, ..]) => {
            joined(&[pointer, matrix, stride, column_major], memory)
        }
        (Op::CooperativeVectorStoreNV, &[vector, buffer, offset, ..]) => joined(&[buffer, offset, vector], memory),
        (Op::CooperativeMatrixLoadTensorNV, &[target, pointer, layout, ref addressing @ ..]) => {
            // Elements that the view clips keep the old value of the matrix.
            let old = code.load_pointer(target, Precision::None);
            joined(&joined(&[pointer, old, layout], memory), &tensor_addressing(&mut code.module, addressing))
        }
        (Op::CooperativeMatrixStoreTensorNV, &[matrix, pointer, layout, ref addressing @ ..]) => {
            joined(&joined(&[pointer, matrix, layout], memory), &tensor_addressing(&mut code.module, addressing))
        }
        (Op::CooperativeMatrixReduceEXT, &[_, matrix, mask, combine, ..]) => {
            Words::from_slice(&[matrix, code.module.known_value(mask), combine])
        }
        (Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV, &[target, input, ..]) => {
            let signed = [
                (code.module.type_of(input), Signed::MatrixBSignedComponentsKHR),
                (code.module.pointee_of(target), Signed::MatrixResultSignedComponentsKHR),
            ];
            let mask = [signedness(&code.module, &signed)];
            joined(&ids[1..], if mask == [0] { &[] } else { &mask })
        }
        (
            Op::CooperativeVectorOuterProductAccumulateNV,
            &[a, b, buffer, offset, stride, layout, interpretation, ..],
        ) => Words::from_slice(&[buffer, offset, a, b, layout, interpretation, stride]),
        (Op::CooperativeVectorReduceSumAccumulateNV, &[vector, buffer, offset, ..]) => {
            Words::from_slice(&[buffer, offset, vector])
        }
        _ => Words::from_slice(&ids[1..]),
    };
    // Where GLSL has an `out` first argument, the instruction has a result, which is stored there.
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
    // The arguments are the tensor, the coordinates, the data, and optionally a mask with its operands.
    const DATA: usize = 2;
    const MASK: usize = 3;
    let reads = call.op() == Op::TensorReadARM;
    let mut operands = Words::new();
    let mut target = None;
    for (index, &argument) in call.arguments.iter().enumerate() {
        match index {
            DATA if reads => target = Some((walk.place(argument), walk.input.ir[argument].ty)),
            MASK => {
                let constant = walk.value(argument);
                let mask = walk.code.module.known_value(constant);
                if mask != 0 {
                    operands.push(mask);
                }
            }
            _ => operands.push(arguments::evaluate_argument(walk, call, argument)),
        }
    }
    if reads && call.arguments.len() == MASK {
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
