//! Rebuilds the instructions that are not control flow.

use glissa_spirv::Op;
use glissa_spirv::enumerants::ImageOperands;
use glissa_ssa::{Decorations, Effect, Inst, InstId, Opcode, Value, Values};

use super::Rebuilder;
use super::locals::{self, Place};
use super::usage::Placement;

/// Nearly every instruction has at most this many values. An array of them is quicker to fill than a list.
const FEW_OPERANDS: usize = 4;

impl Rebuilder<'_> {
    /// `at` is a position of the old body.
    #[inline]
    pub(super) fn rebuild_instruction(&mut self, at: InstId) {
        let old = self.old;
        let operands = old.operands(at);
        let new = match old[at].op {
            Opcode::Core(Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
                if let Some(local) = self.state.usage.local_of(operands[0]) =>
            {
                self.access_local(local, at)
            }
            Opcode::Declare => {
                for &variable in operands {
                    self.undefine(variable);
                }
                return;
            }
            Opcode::DebugDeclare | Opcode::DebugValue => return self.rebuild_description(at),
            Opcode::Erased => return,
            _ if operands.len() <= FEW_OPERANDS => {
                // Any value will do to fill it.
                let mut buffer = [at.into(); FEW_OPERANDS];
                for (new, &operand) in buffer.iter_mut().zip(operands) {
                    *new = self.new_value(operand);
                }
                self.build(old[at], &buffer[..operands.len()], old.literals(at))
            }
            _ => {
                let operands = self.new_values(operands);
                self.build(old[at], &operands, old.literals(at))
            }
        };
        self.state.new_values[at] = new;
    }

    pub(super) fn new_values(&mut self, old: &[Value]) -> Values {
        old.iter().map(|&operand| self.new_value(operand)).collect()
    }

    /// Adds an instruction to the new body, or finds its result there, as far as its effect allows.
    #[inline(always)]
    pub(super) fn build(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Option<Value> {
        match inst.op.effect() {
            Effect::Cheap | Effect::Pure => Some(self.b.make_with(inst, operands, literals)),
            effect => self.build_impure(inst, effect, operands, literals),
        }
    }

    fn build_impure(&mut self, mut inst: Inst, effect: Effect, operands: &[Value], literals: &[u32]) -> Option<Value> {
        let b = &mut self.b;
        let memory = &mut self.state.memory;
        match (inst.op, effect) {
            (Opcode::Core(Op::Load), _) => return Some(memory.load(b, &self.state.usage, inst, operands, literals)),
            (Opcode::Core(Op::Store), _) => {
                memory.store(b, &self.state.usage, inst, operands, literals);
                return None;
            }
            (_, Effect::Samples) => return Some(b.emit_in(memory.of_images(), inst, operands, literals)),
            // In another block, other invocations may take part.
            (_, Effect::Derivative) => {
                return Some(b.emit_in(memory.of_images().max(memory.of_block()), inst, operands, literals));
            }
            (Opcode::Core(Op::ImageRead | Op::ImageSparseRead), _) => {
                // Which image it reads is not traced, so any that is coherent or volatile counts.
                let shared = ImageOperands::VolatileTexel | ImageOperands::MakeTexelVisible;
                let is_shared = literals.first().is_some_and(|&mask| ImageOperands(mask).intersects(shared));
                if is_shared || b.module.features.has_volatile || b.module.features.has_coherent_image {
                    inst.decorations = inst.decorations.with(Decorations::VOLATILE);
                }
            }
            (_, Effect::Cheap | Effect::Pure | Effect::Observes) => {}
            (Opcode::Core(Op::Return | Op::ReturnValue), _) | (_, Effect::Ends) => self.is_reachable = false,
            (_, Effect::Anything) => memory.write_anywhere(),
        }
        Some(b.code.push_with(inst, operands.iter().copied(), literals).into())
    }

    /// A load, a store or an access chain, within a variable that the function has to itself.
    #[inline]
    fn access_local(&mut self, local: usize, at: InstId) -> Option<Value> {
        match (self.state.usage.locals[local].placement, self.old[at].op) {
            (Placement::Slots { .. }, Opcode::Core(Op::Load | Op::Store)) => self.access_slots(local, at),
            // The loads and stores look through the old chain.
            (Placement::Slots { .. }, _) => None,
            _ => self.access_array(local, at),
        }
    }

    #[inline]
    fn access_slots(&mut self, index: usize, at: InstId) -> Option<Value> {
        let old = self.old;
        let mut inst = old[at];
        let operands = old.operands(at);
        let pointer = operands[0];
        let local = &self.state.usage.locals[index];
        // A variable's precision and its `NonUniform` hold for what is loaded from it.
        inst.decorations = inst.decorations.with(local.decorations.of_copy());
        let has_lines = self.b.module.features.has_lines;

        // The common case: all of a variable that has one slot, with nothing to record.
        if let Placement::Slots { first, is_split: false } = local.placement
            && !pointer.is_inst()
            && !has_lines
            && !inst.decorations.has(Decorations::NON_UNIFORM)
        {
            if inst.op == Op::Load {
                return Some(locals::current(&mut self.b, &self.state.slots, first as usize));
            }
            let value = self.new_value(operands[1]);
            self.state.slots.set(first as usize, Some(value));
            return None;
        }

        let indices = locals::indices(old, pointer);
        let place = Place::of(self.b.module, local, &indices)?;
        let life_end = local.life.end;
        let dynamic_index = place.dynamic_index.map(|index| self.new_value(index));
        if inst.op == Op::Load {
            let value = place.load(&mut self.b, &self.state.slots, &inst, dynamic_index);
            return Some(self.b.keep_non_uniform(&inst, value));
        }
        let value = self.new_value(operands[1]);
        // After the last load, a store matters only to debug information.
        if at < life_end {
            place.store(&mut self.b, &mut self.state.slots, &inst, value, dynamic_index);
        }
        if has_lines && dynamic_index.is_none() {
            self.describe_store(index, value, &indices);
        }
        None
    }

    /// A `Declare` ends what a variable held before, as in the last turn of a loop.
    fn undefine(&mut self, variable: Value) {
        let Some(index) = self.state.usage.local_of(variable) else { return };
        let Some(place) = Place::of(self.b.module, &self.state.usage.locals[index], &[]) else { return };
        for slot in place.slots(self.b.module) {
            // Setting it in any case would log a change, and so make a phi.
            if self.state.slots[slot].value.is_some() {
                self.state.slots.set(slot, None);
            }
        }
    }
}
