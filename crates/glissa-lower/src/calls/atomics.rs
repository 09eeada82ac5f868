//! Atomic operations and barriers.

use glissa_builtins::{Memory, Traits};
use glissa_ir::{ExprFlags, ExprId, Flags};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Id, MemorySemantics, Op, Scope, Words};

use crate::calls::{Call, arguments};
use crate::code::Code;
use crate::input::Input;
use crate::memory_model::VULKAN_SEMANTICS;
use crate::module::Module;
use crate::walk::Walk;

pub(super) fn atomic_call(walk: &mut Walk, call: Call) -> Option<Id> {
    let mut place = walk.place(call.arguments[0]);
    let pointer = walk.code.pointer(&mut place);
    // glslang never marks this pointer. Vulkan demands it where the index chooses among descriptors.
    walk.code.module.mark_nonuniform(pointer, chooses_buffer_nonuniformly(walk.input, call.arguments[0]));
    let rest: Words =
        call.arguments[1..].iter().map(|&argument| arguments::evaluate_argument(walk, call, argument)).collect();
    walk.code.module.at(call.expr.span.end());
    // The instruction uses the type of the memory, but glslang makes the result type at this point.
    walk.result_type(call.expr);
    atomic(&mut walk.code, call, pointer, place.ty, &rest, place.flags)
}

fn chooses_buffer_nonuniformly(input: &Input, place: ExprId) -> bool {
    let ir = input.ir;
    let mut path = std::iter::successors(Some(place), |&part| ir.operands(part).next());
    path.any(|part| ir.types.is_block(ir[part].ty) && ir[part].flags.contains(ExprFlags::NONUNIFORM))
}

/// Writes an atomic instruction. `rest` holds the arguments after the memory: the values, and optionally a scope and
/// pairs of storage classes and semantics.
pub(super) fn atomic(code: &mut Code, call: Call, pointer: Id, ty: Id, rest: &[Id], flags: Flags) -> Option<Id> {
    let scalar = code.module.sure_or(code.module.scalar_of(ty), Scalar::U32);
    let op = call.lowering.op(scalar);
    declare_atomic(&mut code.module, op, ty, scalar);
    let is_volatile = flags.contains(Flags::VOLATILE) && code.input.uses_vulkan_memory_model();
    // glslang makes both defaults even where the call gives its own.
    let default_scope = code.module.uint(code.input.default_scope());
    let default_semantics = code.module.uint(if is_volatile { MemorySemantics::Volatile } else { 0 });
    let (value_count, orderings) = match op {
        Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => (0, 1),
        Op::AtomicCompareExchange => (2, 2),
        _ => (1, 1),
    };
    let (values, ordering) = rest.split_at(value_count.min(rest.len()));
    let mut operands = Words::from_slice(&[pointer, ordering.first().copied().unwrap_or(default_scope)]);
    declare_scope(&mut code.module, operands[1]);
    for index in 0..orderings {
        let first = 1 + 2 * index;
        operands.push(match ordering.get(first..first + 2) {
            Some(pair) => joined_semantics(&mut code.module, pair),
            None => default_semantics,
        });
    }
    // `atomicCompSwap` takes the comparator before the new value. SPIR-V takes them the other way round.
    operands.extend(values.iter().rev().copied());
    if op == Op::AtomicStore {
        code.effect(op, &operands);
        return None;
    }
    let old = code.op(op, ty, &operands);
    if op != Op::AtomicIDecrement {
        return Some(old);
    }
    // atomicCounterDecrement gives the new value.
    let one = code.module.int(1);
    Some(code.op(Op::ISub, ty, &[old, one]))
}

fn declare_atomic(module: &mut Module, op: Op, ty: Id, scalar: Scalar) {
    const MIN_MAX: &str = "SPV_EXT_shader_atomic_float_min_max";
    let is_min_max = matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
    match scalar {
        _ if module.op(ty) == Op::TypeVector => {
            module.require(Capability::AtomicFloat16VectorNV, "SPV_NV_shader_atomic_fp16_vector")
        }
        Scalar::I64 | Scalar::U64 => module.capability(Capability::Int64Atomics),
        Scalar::F16 if is_min_max => module.require(Capability::AtomicFloat16MinMaxEXT, MIN_MAX),
        Scalar::F32 if is_min_max => module.require(Capability::AtomicFloat32MinMaxEXT, MIN_MAX),
        Scalar::F64 if is_min_max => module.require(Capability::AtomicFloat64MinMaxEXT, MIN_MAX),
        _ if op != Op::AtomicFAddEXT => {}
        Scalar::F16 => module.require(Capability::AtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add"),
        Scalar::F32 => module.capability(Capability::AtomicFloat32AddEXT),
        _ => module.capability(Capability::AtomicFloat64AddEXT),
    }
    if op == Op::AtomicFAddEXT && module.op(ty) != Op::TypeVector {
        module.extension("SPV_EXT_shader_atomic_float_add");
    }
}

fn declare_scope(module: &mut Module, scope: Id) {
    match module.known_value(scope) {
        Scope::QueueFamily => module.capability(Capability::VulkanMemoryModel),
        Scope::Device if module.input.uses_vulkan_memory_model() => {
            module.capability(Capability::VulkanMemoryModelDeviceScope)
        }
        _ => {}
    }
}

/// GLSL passes storage classes and semantics as two constants. SPIR-V takes one mask with the bits of both.
fn joined_semantics(module: &mut Module, constants: &[Id]) -> Id {
    let semantics = constants.iter().fold(0, |bits, &id| bits | module.known_value(id));

    if semantics & VULKAN_SEMANTICS != 0 {
        module.capability(Capability::VulkanMemoryModel);
    }
    module.uint(semantics)
}

pub(super) fn barrier(code: &mut Code, call: Call) {
    let [scope, memory, ..] = call.lowering.codes;
    let scope =
        if scope == Scope::Device && code.input.uses_vulkan_memory_model() { Scope::QueueFamily } else { scope };

    let semantics = memory | MemorySemantics::AcquireRelease;
    // Without the Vulkan model, the outputs of a tessellation control shader need no semantics.
    let (op, operands): (Op, &[u32]) = if memory == Memory::OUTPUT && !code.input.uses_vulkan_memory_model() {
        (Op::ControlBarrier, &[scope, Scope::Invocation, 0])
    } else if call.has(Traits::CONTROL) {
        (Op::ControlBarrier, &[scope, scope, semantics])
    } else {
        (Op::MemoryBarrier, &[scope, semantics])
    };
    let operands: Words = operands.iter().map(|&operand| code.module.uint(operand)).collect();
    code.effect(op, &operands);
}

/// A barrier with explicit scopes. `ids` holds one or two scopes, the storage classes and the semantics. It is empty
/// for a split barrier without arguments.
pub(super) fn scoped_barrier(code: &mut Code, op: Op, ids: &[Id]) {
    let (scopes, semantics) = ids.split_at(ids.len().saturating_sub(2));
    let mut operands: Words = scopes.iter().map(|&scope| code.module.uint(code.module.known_value(scope))).collect();
    for &scope in &operands {
        declare_scope(&mut code.module, scope);
    }
    if ids.is_empty() {
        let order = if op == Op::ControlBarrierArriveEXT { MemorySemantics::Release } else { MemorySemantics::Acquire };
        operands.extend(
            [Scope::Workgroup, Scope::Workgroup, Memory::SHARED | order].map(|operand| code.module.uint(operand)),
        );
    } else {
        operands.push(joined_semantics(&mut code.module, semantics));
    }
    code.effect(op, &operands);
}
