//! Atomic operations and barriers.

use glissa_builtins::{Memory, Traits};
use glissa_ir::{ExprFlags, ExprId, Flags};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Id, MemorySemantics, Op, Scope, Words};

use crate::Lowerer;
use crate::builtin_calls::Call;
use crate::memory_model::VULKAN_SEMANTICS;

impl Lowerer<'_> {
    pub fn atomic_call(&mut self, call: Call) -> Option<Id> {
        let mut place = self.place(call.arguments[0]);
        let pointer = self.pointer(&mut place);
        // glslang never marks this pointer. Vulkan demands it where the index chooses among descriptors.
        self.mark_nonuniform(pointer, self.chooses_buffer_nonuniformly(call.arguments[0]));
        let rest: Words = call.arguments[1..].iter().map(|&argument| self.operand(call, argument)).collect();
        self.at(call.expr.span.end());
        self.result_type(call.expr);
        self.atomic(call, pointer, place.ty, &rest, place.flags)
    }

    fn chooses_buffer_nonuniformly(&self, place: ExprId) -> bool {
        let ir = self.ir;
        let mut path = std::iter::successors(Some(place), |&part| ir.operands(part).next());
        path.any(|part| ir.types.is_block(ir[part].ty) && ir[part].flags.contains(ExprFlags::NONUNIFORM))
    }

    /// `rest` is the values, then perhaps a scope and pairs of storage classes and semantics.
    pub fn atomic(&mut self, call: Call, pointer: Id, ty: Id, rest: &[Id], flags: Flags) -> Option<Id> {
        let scalar = self.sure_or(self.scalar_of(ty), Scalar::U32);
        let op = call.lowering.op(scalar);
        self.declare_atomic(op, ty, scalar);
        let is_volatile = flags.contains(Flags::VOLATILE) && self.uses_vulkan_memory_model();
        let default_scope = self.uint(self.default_scope());
        let default_semantics = self.uint(if is_volatile { MemorySemantics::Volatile } else { 0 });
        let (value_count, orderings) = match op {
            Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => (0, 1),
            Op::AtomicCompareExchange => (2, 2),
            _ => (1, 1),
        };
        let (values, ordering) = rest.split_at(value_count.min(rest.len()));
        let mut operands = Words::from_slice(&[pointer, ordering.first().copied().unwrap_or(default_scope)]);
        self.declare_scope(operands[1]);
        for index in 0..orderings {
            operands.push(
                ordering.get(1 + 2 * index..3 + 2 * index).map_or(default_semantics, |pair| self.semantics(pair)),
            );
        }
        operands.extend(values.iter().rev().copied());
        if op == Op::AtomicStore {
            self.effect(op, &operands);
            return None;
        }
        let old = self.op(op, ty, &operands);
        if op != Op::AtomicIDecrement {
            return Some(old);
        }
        // atomicCounterDecrement gives the new value.
        let one = self.int(1);
        Some(self.op(Op::ISub, ty, &[old, one]))
    }

    fn declare_atomic(&mut self, op: Op, ty: Id, scalar: Scalar) {
        const MIN_MAX: &str = "SPV_EXT_shader_atomic_float_min_max";
        let is_min_max = matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
        match scalar {
            _ if self.module.op(ty) == Op::TypeVector => {
                self.require(Capability::AtomicFloat16VectorNV, "SPV_NV_shader_atomic_fp16_vector")
            }
            Scalar::I64 | Scalar::U64 => self.module.capability(Capability::Int64Atomics),
            Scalar::F16 if is_min_max => self.require(Capability::AtomicFloat16MinMaxEXT, MIN_MAX),
            Scalar::F32 if is_min_max => self.require(Capability::AtomicFloat32MinMaxEXT, MIN_MAX),
            Scalar::F64 if is_min_max => self.require(Capability::AtomicFloat64MinMaxEXT, MIN_MAX),
            _ if op != Op::AtomicFAddEXT => {}
            Scalar::F16 => self.require(Capability::AtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add"),
            Scalar::F32 => self.module.capability(Capability::AtomicFloat32AddEXT),
            _ => self.module.capability(Capability::AtomicFloat64AddEXT),
        }
        if op == Op::AtomicFAddEXT && self.module.op(ty) != Op::TypeVector {
            self.module.extension("SPV_EXT_shader_atomic_float_add");
        }
    }

    fn declare_scope(&mut self, scope: Id) {
        match self.known_value(scope) {
            Scope::QueueFamily => self.module.capability(Capability::VulkanMemoryModel),
            Scope::Device if self.uses_vulkan_memory_model() => {
                self.module.capability(Capability::VulkanMemoryModelDeviceScope)
            }
            _ => {}
        }
    }

    /// The one operand for the constants that GLSL gives apart: storage classes and semantics.
    fn semantics(&mut self, constants: &[Id]) -> Id {
        let semantics = constants.iter().fold(0, |bits, &id| bits | self.known_value(id));

        if semantics & VULKAN_SEMANTICS != 0 {
            self.module.capability(Capability::VulkanMemoryModel);
        }
        self.uint(semantics)
    }

    pub fn barrier(&mut self, call: Call) {
        let [scope, memory, ..] = call.lowering.codes;
        let scope = if scope == Scope::Device && self.uses_vulkan_memory_model() { Scope::QueueFamily } else { scope };

        let (op, operands): (Op, &[u32]) = match () {
            // Without the Vulkan model, the outputs of a tessellation control shader need no semantics.
            _ if memory == Memory::OUTPUT && !self.uses_vulkan_memory_model() => {
                (Op::ControlBarrier, &[scope, Scope::Invocation, 0])
            }
            _ if call.has(Traits::CONTROL) => {
                (Op::ControlBarrier, &[scope, scope, memory | MemorySemantics::AcquireRelease])
            }
            _ => (Op::MemoryBarrier, &[scope, memory | MemorySemantics::AcquireRelease]),
        };
        let operands: Words = operands.iter().map(|&operand| self.uint(operand)).collect();
        self.effect(op, &operands);
    }

    /// `ids` is one or two scopes, storage classes and semantics; or nothing, for the halves of a plain `barrier()`.
    pub fn scoped_barrier(&mut self, op: Op, ids: &[Id]) {
        let (scopes, semantics) = ids.split_at(ids.len().saturating_sub(2));
        let mut operands: Words = scopes.iter().map(|&scope| self.uint(self.known_value(scope))).collect();
        operands.iter().for_each(|&scope| self.declare_scope(scope));
        if ids.is_empty() {
            let order =
                if op == Op::ControlBarrierArriveEXT { MemorySemantics::Release } else { MemorySemantics::Acquire };
            operands
                .extend([Scope::Workgroup, Scope::Workgroup, Memory::SHARED | order].map(|operand| self.uint(operand)));
        } else {
            operands.push(self.semantics(semantics));
        }
        self.effect(op, &operands);
    }
}
