//! Rebuilds the instructions that are not control flow.

use glissa_spirv::{DebugInfo, ImageOperands, Op};

use super::Walk;
use super::locals::{self, Place};
use super::survey::Home;
use crate::ir::annotations::Annotations;
use crate::ir::{Effect, Inst, Marks, Note, Operands, Value, effects, flow};

/// Nearly every instruction has at most this many operands.
const FEW: usize = 6;

impl Walk<'_, '_> {
    #[inline]
    pub(super) fn instruction(&mut self, position: usize) {
        let (inst, old) = self.old.get(position);
        self.state.map[position] = match inst.op {
            Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject
                if let Some(variable) = self.state.survey.root(old[0]) =>
            {
                self.access(variable, position)
            }
            flow::DECLARE => return old.iter().for_each(|&variable| self.declare(variable)),
            flow::DESCRIBE => return self.describe(position),
            Op::Nop => return,
            _ if old.len() <= FEW => {
                let mut operands = [Value::NONE; FEW];
                for (index, (new, &old)) in operands.iter_mut().zip(old).enumerate() {
                    *new = if old.is_local() && !inst.is_literal(index) { self.mapped(old) } else { old };
                }
                self.build(inst, &mut operands[..old.len()])
            }
            _ => self.build(inst, &mut self.mapped_operands(inst, old)),
        };
    }

    fn mapped_operands(&self, inst: Inst, old: &[Value]) -> Operands {
        old.iter().enumerate().map(|(index, &it)| if inst.is_literal(index) { it } else { self.mapped(it) }).collect()
    }

    #[inline]
    pub(super) fn build(&mut self, mut inst: Inst, operands: &mut [Value]) -> Value {
        let effect = effects::effect(inst.op);
        let (b, clocks) = (&mut self.b, &mut self.state.clocks);
        match (inst.op, effect) {
            (Op::Load, _) => return clocks.load(b, &self.state.survey, inst, operands),
            (Op::Store, _) => {
                clocks.store(b, &self.state.survey, inst, operands);
                return Value::NONE;
            }
            (Op::ImageRead | Op::ImageSparseRead, _) => {
                let shared = ImageOperands::VolatileTexel | ImageOperands::MakeTexelVisible;
                let is_shared = operands.get(2).is_some_and(|mask| mask.0 & shared != 0);
                if is_shared || b.module.features.has_volatile || b.module.features.has_coherent_image {
                    inst.marks = inst.marks.with(Marks::PINNED);
                }
            }
            (_, Effect::Cheap | Effect::Pure) => return b.make(inst, operands),
            (_, Effect::Samples) => return b.emit(inst, operands, clocks.images()),
            (_, Effect::Derivative) => return b.emit(inst, operands, clocks.images().max(clocks.block())),
            (Op::Return | Op::ReturnValue, _) | (_, Effect::Ends) => self.is_reachable = false,
            (_, Effect::Anything) => clocks.write_anywhere(),
            (_, Effect::Observes) => {}
        }
        b.code.push(inst, operands)
    }

    /// A load, a store or a chain, within a variable that the function has to itself.
    #[inline]
    fn access(&mut self, index: usize, position: usize) -> Value {
        let (inst, old) = self.old.get(position);
        match (self.state.survey.variables[index].home, inst.op) {
            (Home::Slots { .. }, Op::Load | Op::Store) => self.access_slots(index, position),
            (Home::Slots { .. }, _) => Value::NONE,
            _ => self.access_array(index, inst, old, &mut self.mapped_operands(inst, old)),
        }
    }

    #[inline]
    fn access_slots(&mut self, index: usize, position: usize) -> Value {
        let (mut inst, old) = self.old.get(position);
        let variable = &self.state.survey.variables[index];
        // The common case: all of a variable that has one slot.
        if let Home::Slots { first, is_split: false } = variable.home
            && !old[0].is_local()
            && !(self.b.module.features.has_lines || inst.marks.with(variable.marks).has(Marks::NON_UNIFORM))
        {
            if inst.op == Op::Load {
                return locals::current(&mut self.b, &self.state.slots, first as usize);
            }
            self.state.slots.set(first as usize, self.mapped(old[1]));
            return Value::NONE;
        }
        let indices = locals::indices(self.old, old[0]);
        let Some(place) = Place::of(self.b.module, variable, &indices) else { return Value::NONE };
        let component = place.component.map_or(Value::NONE, |old| self.mapped(old));
        let declared = self.b.module.global(variable.global).0;
        inst.marks = inst.marks.with(declared.marks.of_copy());
        if inst.op == Op::Load {
            let value = place.load(&mut self.b, &self.state.slots, inst, component);
            return self.b.keep_non_uniform(inst, value);
        }
        let value = self.mapped(old[1]);
        if position < variable.life.end {
            place.store(&mut self.b, &mut self.state.slots, inst, value, component);
        }
        if self.b.module.features.has_lines && !component.is_some() {
            if indices.is_empty() {
                self.name(value, declared);
            }
            self.describe_value(index, value, &indices);
        }
        Value::NONE
    }

    fn declare(&mut self, global: Value) {
        let variable = self.state.survey.root(global).map(|index| &self.state.survey.variables[index]);
        if let Some(place) = variable.and_then(|variable| Place::of(self.b.module, variable, &[])) {
            for slot in place.slots(self.b.module) {
                if self.state.slots.list[slot].value.is_some() {
                    self.state.slots.set(slot, Value::NONE);
                }
            }
        }
    }

    /// A value takes the name of the first variable that it is stored in.
    fn name(&mut self, value: Value, variable: Inst) {
        let names = self.b.module.note(variable.note).names;
        let note = self.b.module.note(self.b.definition(value).0.note);
        if value.is_local() && names != Annotations::NONE && note.names == Annotations::NONE {
            self.b.code.insts[value.index()].note = self.b.module.add_note(Note { names, ..note });
        }
    }

    /// A `DebugDeclare` of a variable that becomes values turns into a `DebugValue` for each of them.
    fn describe(&mut self, position: usize) {
        let (inst, old) = self.old.get(position);
        let mut operands = self.mapped_operands(inst, old);
        let described = operands[flow::DESCRIBED];
        let Some(index) = self.state.survey.root(old[flow::DESCRIBED]) else {
            // What was a parameter may now be any value or pointer.
            if !matches!(self.b.definition(described).0.op, Op::Variable | Op::FunctionParameter) {
                operands[1] = Value(DebugInfo::DebugValue);
            }
            if operands[1].0 == DebugInfo::DebugDeclare || self.can_be_described(described) {
                self.b.code.push(inst, &operands);
            }
            return;
        };
        let variable = &self.state.survey.variables[index];
        match Place::of(self.b.module, variable, &[]) {
            _ if old[flow::DESCRIBED].is_local() || old[1].0 == DebugInfo::DebugValue => {}
            Some(place) => {
                self.state.extras[index].description = Some(position);
                if variable.life.contains(&position) {
                    let value = place.load(&mut self.b, &self.state.slots, inst, Value::NONE);
                    self.describe_value(index, value, &[]);
                }
            }
            None => {
                if let Home::Table(constant) = variable.home {
                    operands[flow::DESCRIBED] = self.b.module.table(constant);
                }
                self.b.code.push(inst, &operands);
            }
        }
    }

    fn can_be_described(&self, value: Value) -> bool {
        self.b.module.facts(self.b.type_of(value)).layout.is_joinable && !self.b.module.is_undefined(value)
    }

    fn describe_value(&mut self, variable: usize, value: Value, indices: &[Value]) {
        let Some(position) = self.state.extras[variable].description else { return };
        let (inst, old) = self.old.get(position);
        if self.can_be_described(value) && !old[2..].iter().any(|operand| operand.is_local()) {
            let mut operands: Operands = old.iter().chain(indices).copied().collect();
            (operands[1], operands[flow::DESCRIBED]) = (Value(DebugInfo::DebugValue), value);
            self.b.code.push(inst, &operands);
        }
    }
}
