//! Scopes, memory semantics and barriers.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, MemoryModel, MemorySemantics as Semantics, Scope};

use super::atomics;
use super::patterns::{self, I32};
use crate::check::{Check, Outcome};
use crate::module::Stages;

const ACQUIRES: Semantics = Semantics(Semantics::Acquire.0 | Semantics::AcquireRelease.0);
const RELEASES: Semantics = Semantics(Semantics::Release.0 | Semantics::AcquireRelease.0);
const ORDERS: Semantics = Semantics(ACQUIRES.0 | RELEASES.0 | Semantics::SequentiallyConsistent.0);
/// Those that Vulkan has.
const STORAGES: Semantics = Semantics(
    Semantics::UniformMemory.0 | Semantics::WorkgroupMemory.0 | Semantics::ImageMemory.0 | Semantics::OutputMemory.0,
);

/// The value of a scope or of semantics, unless it can be specialized.
fn value(c: &Check, index: usize, what: &str) -> Outcome<Option<u32>> {
    patterns::operand(c, index, &I32)?;
    let id = c.operand(index);
    let value = c.integer(id);
    let may_be_specialized = c.has(Capability::CooperativeMatrixNV) || c.has(Capability::CooperativeMatrixKHR);
    require!(c, value.is_some() || may_be_specialized && c.is_constant(id), "{what} must be an OpConstant");
    Ok(value.map(|value| value as u32))
}

fn scope(c: &Check, index: usize) -> Outcome<Option<Scope>> {
    let scope = value(c, index, "a scope")?.map(Scope);
    require!(c, scope <= Some(Scope::ShaderCallKHR), "%{} is no scope", c.operand(index));
    Ok(scope)
}

pub fn execution_scope(c: &Check, index: usize) -> Outcome<Option<Scope>> {
    let scope = scope(c, index)?;
    let is_allowed = matches!(scope, None | Some(Scope::Workgroup | Scope::Subgroup));
    vulkan!(c, "None-04636", is_allowed, "the scope of execution is Workgroup or Subgroup");
    if c.is_vulkan() && scope == Some(Scope::Workgroup) {
        c.only_in(Stages::WITH_WORKGROUPS.or(Stages::CONTROL), "None-04637", "the scope Workgroup")?;
    }
    Ok(scope)
}

pub fn memory_scope(c: &Check, index: usize) -> Outcome<Option<Scope>> {
    let Some(scope) = scope(c, index)? else { return Ok(None) };
    match scope {
        Scope::QueueFamily => c.needs(Capability::VulkanMemoryModel, "the scope QueueFamily")?,
        Scope::Device if c.has(Capability::VulkanMemoryModel) => {
            c.needs(Capability::VulkanMemoryModelDeviceScope, "the scope Device")?;
        }
        _ if !c.is_vulkan() => {}
        Scope::CrossDevice => {
            vulkan!(c, "None-04638", false, "Vulkan has no scope CrossDevice");
        }
        Scope::Subgroup if c.options.environment.vulkan() == Some(0) => {
            let has_subgroups = c.has(Capability::SubgroupVoteKHR) || c.has(Capability::SubgroupBallotKHR);
            vulkan!(c, "SubgroupVoteKHR-07951", has_subgroups, "the scope Subgroup needs a capability for subgroups");
        }
        Scope::ShaderCallKHR => c.only_in(Stages::RAY, "None-04640", "the scope ShaderCallKHR")?,
        Scope::Workgroup => {
            c.only_in(Stages::WITH_WORKGROUPS.or(Stages::CONTROL), "None-07321", "the scope Workgroup")?;
            if c.memory_model == MemoryModel::GLSL450 {
                c.only_in(Stages::WITH_WORKGROUPS, "ExecutionModel-07320", "under GLSL450, the scope Workgroup")?;
            }
        }
        _ => {}
    }
    Ok(Some(scope))
}

/// A memory scope, and the semantics that go with it.
pub fn memory_order(c: &Check, scope_index: usize, semantics_index: usize) -> Outcome {
    let scope = memory_scope(c, scope_index)?;
    let Some(semantics) = value(c, semantics_index, "memory semantics")?.map(Semantics) else { return Ok(()) };
    semantics_of_instruction(c, semantics)?;
    semantics_of_model(c, semantics, scope)
}

/// The bits must suit each other and the instruction.
fn semantics_of_instruction(c: &Check, semantics: Semantics) -> Outcome {
    let op = c.inst.op;
    let needs_vulkan_model =
        Semantics::MakeAvailable | Semantics::MakeVisible | Semantics::OutputMemory | Semantics::Volatile;
    if semantics.intersects(needs_vulkan_model) {
        c.needs(Capability::VulkanMemoryModel, "a bit of these semantics")?;
    }
    let is_barrier = !atomics::is_atomic(op);
    let has = |bits| semantics.intersects(bits);
    let has_one_order = (semantics.0 & ORDERS.0).count_ones() <= 1;
    require!(c, vuid "MemorySemantics-10865", has_one_order, "the semantics have more than one memory order");
    require!(c, vuid "MemorySemantics-10867", op != Op::AtomicStore || !has(ACQUIRES), "a store cannot acquire");
    require!(c, vuid "MemorySemantics-10868", op != Op::AtomicLoad || !has(RELEASES), "a load cannot release");
    if has(Semantics::MakeAvailable) {
        require!(c, vuid "MemorySemantics-10872", has(RELEASES), "MakeAvailable needs Release or AcquireRelease");
    }
    if has(Semantics::MakeVisible) {
        require!(c, vuid "MemorySemantics-10873", has(ACQUIRES), "MakeVisible needs Acquire or AcquireRelease");
    }
    let at_most = |order| !has(ORDERS.without(order));
    if op == Op::ControlBarrierArriveEXT {
        require!(c, vuid "MemorySemantics-13556", at_most(Semantics::Release), "an arrival can only release");
    }
    if op == Op::ControlBarrierWaitEXT {
        require!(c, vuid "MemorySemantics-13557", at_most(Semantics::Acquire), "a wait can only acquire");
    }
    require!(c, vuid "MemorySemantics-13551", !is_barrier || !has(Semantics::Volatile), "a barrier cannot be Volatile");
    Ok(())
}

/// What Vulkan and its memory model add to that.
fn semantics_of_model(c: &Check, semantics: Semantics, scope: Option<Scope>) -> Outcome {
    let op = c.inst.op;
    let has = |bits| semantics.intersects(bits);
    let is_ordered = has(ORDERS);
    let is_sequential = has(Semantics::SequentiallyConsistent);
    vulkan!(c, "MemorySemantics-10866", !is_sequential, "Vulkan has no SequentiallyConsistent order");
    require!(
        c,
        !is_sequential || c.memory_model != MemoryModel::Vulkan,
        "the Vulkan model has no SequentiallyConsistent order"
    );
    vulkan!(c, "MemorySemantics-10869", op != Op::MemoryBarrier || is_ordered, "a memory barrier needs a memory order");
    vulkan!(
        c,
        "MemorySemantics-10870",
        !is_ordered || has(STORAGES),
        "a memory order needs a class of storage to order"
    );
    vulkan!(c, "MemorySemantics-10871", is_ordered || !has(STORAGES), "a class of storage needs a memory order");
    vulkan!(
        c,
        "None-04641",
        scope != Some(Scope::Invocation) || !is_ordered,
        "the scope Invocation has no memory order"
    );
    Ok(())
}

/// The semantics of a comparison that fails, beside those of one that succeeds.
pub fn unequal_semantics(c: &Check, equal_index: usize, unequal_index: usize) -> Outcome {
    let read = |index| c.integer(c.operand(index)).map(|value| Semantics(value as u32));
    let (Some(equal), Some(unequal)) = (read(equal_index), read(unequal_index)) else { return Ok(()) };
    let gains = |bits: Semantics| unequal.without(equal).intersects(bits);
    let is_stronger = unequal.intersects(ACQUIRES) && !equal.intersects(ACQUIRES | Semantics::SequentiallyConsistent)
        || gains(Semantics::SequentiallyConsistent);
    let is_alike_volatile = equal.intersects(Semantics::Volatile) == unequal.intersects(Semantics::Volatile);
    let rules = [
        ("UnequalMemorySemantics-10875", !unequal.intersects(RELEASES), "cannot release"),
        ("UnequalMemorySemantics-10876", !is_stronger, "cannot have a stronger order"),
        ("UnequalMemorySemantics-10877", !gains(STORAGES), "cannot order more storage"),
        ("UnequalMemorySemantics-10878", !gains(Semantics::MakeVisible), "cannot be alone in having MakeVisible"),
        ("UnequalMemorySemantics-10879", is_alike_volatile, "must be Volatile just if one that succeeds is"),
    ];
    for (rule, holds, message) in rules {
        require!(c, vuid rule, holds, "a comparison that fails {message}");
    }
    Ok(())
}

/// `execution-scope memory-scope semantics`
pub fn control_barrier(c: &Check) -> Outcome {
    execution_scope(c, 0)?;
    memory_order(c, 1, 2)
}

/// `memory-scope semantics`
pub fn memory_barrier(c: &Check) -> Outcome {
    memory_order(c, 0, 1)
}

pub fn clock(c: &Check) -> Outcome {
    let is_allowed = matches!(scope(c, 0)?, None | Some(Scope::Subgroup | Scope::Device));
    vulkan!(c, "OpReadClockKHR-04652", is_allowed, "a clock has the scope Subgroup or Device");
    Ok(())
}
