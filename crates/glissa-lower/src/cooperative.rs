//! The functions on cooperative matrices, cooperative vectors and tensors.

use glissa_builtins::Passing;
use glissa_ir::Precision;
use glissa_spirv::{
    Capability, CooperativeMatrixOperands as Signed, Decoration, Id, Op, TensorAddressingOperands, Words, joined,
};

use crate::Lowerer;
use crate::access::Place;
use crate::builtin_calls::Call;
use crate::memory::{Access, COHERENT};

impl Lowerer<'_> {
    /// The bits that say which of the values hold signed integers.
    fn signedness(&self, values: &[(Id, u32)]) -> u32 {
        let signed = values.iter().filter(|value| self.scalar_of(value.0).is_some_and(|scalar| scalar.is_signed()));
        signed.fold(0, |mask, value| mask | value.1)
    }

    /// The operands, and the memory access operands for the buffer among them.
    fn cooperative_operands(&mut self, call: Call) -> (Words, Words) {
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
        let (mut ids, mut memory) = (Words::new(), Words::new());
        let mut arguments = call.arguments.iter().copied().enumerate();
        while let Some((index, argument)) = arguments.next() {
            let is_buffer = self.ir.types.is_array(self.ir[argument].ty) && op != Op::CooperativeMatrixPerElementOpEXT;
            if !is_buffer && glissa_builtins::passing(call.builtin, index) != Passing::Pointer {
                ids.push(self.operand(call, argument));
                continue;
            }
            let mut place: Place = self.place(argument);
            // A matrix's instructions take a pointer to the first element, a vector's the array and an offset.
            let element = (is_buffer && !is_vector).then(|| arguments.next()).flatten().map(|(_, element)| element);
            if let Some(element) = element {
                let element = self.value(element);
                self.push_index(&mut place, element);
            }
            if is_buffer && self.uses_vulkan_memory_model() && place.flags.intersects(COHERENT) {
                self.coherence_scope(place.flags);
            }
            let pointer = self.pointer(&mut place);
            ids.push(self.mark_nonuniform(pointer, place.nonuniform));
            if is_buffer {
                memory =
                    self.access_operands(pointer, place.flags, if reads { Access::Read } else { Access::Write }, 16);
            }
            element.into_iter().for_each(|element| self.evaluate_element_again(element));
        }
        self.at(call.expr.span.end());
        (ids, memory)
    }

    pub fn cooperative(&mut self, call: Call) -> Option<Id> {
        let op = call.op();
        if matches!(op, Op::CreateTensorLayoutNV | Op::CreateTensorViewNV) {
            self.operands(call);
            let ty = self.result_type(call.expr);
            return Some(self.op(op, ty, &[]));
        }
        let (ids, memory) = self.cooperative_operands(call);
        self.cooperative_instruction(call, &ids, &memory)
    }

    fn cooperative_instruction(&mut self, call: Call, ids: &[Id], memory: &[u32]) -> Option<Id> {
        let op = call.op();
        let type_of = |index: usize| self.type_of(ids[index]);
        let operands = match op {
            Op::CooperativeMatrixMulAddNV => return Some(self.op(op, type_of(2), ids)),
            Op::CooperativeMatrixMulAddKHR => return Some(self.multiply_add(ids)),
            Op::CooperativeMatrixLoadKHR => joined(&[ids[1], self.matrix_layout(ids[3]), ids[2]], memory),
            Op::CooperativeMatrixStoreKHR => joined(&[ids[1], ids[0], self.matrix_layout(ids[3]), ids[2]], memory),
            Op::CooperativeMatrixLoadNV | Op::CooperativeVectorLoadNV => joined(&ids[1..], memory),
            Op::CooperativeMatrixStoreNV => joined(&[ids[1], ids[0], ids[2], ids[3]], memory),
            Op::CooperativeVectorStoreNV => joined(&[ids[1], ids[2], ids[0]], memory),
            Op::CooperativeMatrixLoadTensorNV => {
                let old = self.load_pointer(ids[0], Precision::None);
                joined(&joined(&[ids[1], old, ids[2]], memory), &self.tensor_addressing(&ids[3..]))
            }
            Op::CooperativeMatrixStoreTensorNV => {
                joined(&joined(&[ids[1], ids[0], ids[2]], memory), &self.tensor_addressing(&ids[3..]))
            }
            Op::CooperativeMatrixReduceEXT => Words::from_slice(&[ids[1], self.known_value(ids[2]), ids[3]]),
            Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => {
                let signed = [
                    (type_of(1), Signed::MatrixBSignedComponentsKHR),
                    (self.pointee_of(ids[0]), Signed::MatrixResultSignedComponentsKHR),
                ];
                let mask = [self.signedness(&signed)];
                joined(&ids[1..], if mask == [0] { &[] } else { &mask })
            }
            Op::CooperativeVectorOuterProductAccumulateNV => {
                Words::from_slice(&[ids[2], ids[3], ids[0], ids[1], ids[5], ids[6], ids[4]])
            }
            Op::CooperativeVectorReduceSumAccumulateNV => Words::from_slice(&[ids[1], ids[2], ids[0]]),
            _ => Words::from_slice(&ids[1..]),
        };
        if glissa_builtins::passing(call.builtin, 0) == Passing::Pointer {
            let result = self.op(op, self.pointee_of(ids[0]), &operands);
            if op == Op::CooperativeMatrixConvertUseEXT {
                self.decorate(result, &[Decoration::CooperativeMatrixTransposeEXT]);
            }
            self.effect(Op::Store, &[ids[0], result]);
        } else {
            self.effect(op, &operands);
        }
        None
    }

    /// `ids` is three matrices, and perhaps a mask of operands.
    fn multiply_add(&mut self, ids: &[Id]) -> Id {
        let [a, b, c] = [0, 1, 2].map(|index| self.type_of(ids[index]));
        let given = ids.get(3).map_or(0, |&mask| self.known_value(mask));
        let signed = self.signedness(&[
            (a, Signed::MatrixASignedComponentsKHR),
            (b, Signed::MatrixBSignedComponentsKHR),
            (c, Signed::MatrixCSignedComponentsKHR | Signed::MatrixResultSignedComponentsKHR),
        ]);
        let mask = [given | signed];
        self.op(Op::CooperativeMatrixMulAddKHR, c, &joined(&ids[..3], if mask == [0] { &[] } else { &mask }))
    }

    fn matrix_layout(&mut self, layout: Id) -> Id {
        use glissa_spirv::CooperativeMatrixLayout as Layout;
        if self.is_constant(layout)
            && matches!(
                self.known_value(layout),
                Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM
            )
        {
            self.require(Capability::CooperativeMatrixLayoutsARM, "SPV_ARM_cooperative_matrix_layouts");
        }
        layout
    }

    /// The mask and operands for an optional view and up to two decoding functions.
    fn tensor_addressing(&mut self, ids: &[Id]) -> Words {
        let functions = ids.iter().filter(|&&id| self.module.op(id) == Op::Function).count();
        let mut mask = if ids.len() > functions { TensorAddressingOperands::TensorView } else { 0 };
        if functions > 0 {
            self.module.capability(Capability::CooperativeMatrixBlockLoadsNV);
            mask |= TensorAddressingOperands::DecodeFunc;
        }
        if functions > 1 {
            self.require(Capability::CooperativeMatrixDecodeVectorNV, "SPV_NV_cooperative_matrix_decode_vector");
            mask |= TensorAddressingOperands::DecodeVectorFunc;
        }
        joined(&[mask], ids)
    }

    pub fn tensor_access(&mut self, call: Call) {
        let reads = call.op() == Op::TensorReadARM;
        let (mut operands, mut target) = (Words::new(), None);
        for (index, &argument) in call.arguments.iter().enumerate() {
            match index {
                2 if reads => target = Some((self.place(argument), self.ir[argument].ty)),
                3 => {
                    let mask = self.value(argument);
                    operands.extend(Some(self.known_value(mask)).filter(|&mask| mask != 0));
                }
                _ => operands.push(self.operand(call, argument)),
            }
        }
        if reads && call.arguments.len() == 3 {
            self.make_absent_tensor_operands();
        }
        self.at(call.expr.span.end());
        if let Some((mut place, ty)) = target {
            let result_type = self.ty(ty);
            let value = self.op(call.op(), result_type, &operands);
            self.store(&mut place, ty, value);
        } else {
            self.effect(call.op(), &operands);
        }
    }
}
