//! Keeps debug information true when variables become values.
//!
//! A `DebugDeclare` says at which pointer a variable of the source lives. Once there is no pointer, each store gets a
//! `DebugValue`, which says what value the variable has from there on.

use glissa_spirv::Op;
use glissa_ssa::{DebugInfo, Description, Inst, InstId, Opcode, Value};

use super::Rebuilder;
use super::locals::Place;
use super::usage::Placement;

impl Rebuilder<'_> {
    /// `at` is the old position of a `DebugDeclare` or a `DebugValue`.
    pub(super) fn rebuild_description(&mut self, at: InstId) {
        let inst = self.old[at];
        let Some(old) = self.old.description(at) else { return };
        let Some(index) = self.state.usage.local_of(old.subject) else {
            let subject = self.new_value(old.subject);
            // What was a parameter may now be any value or pointer.
            let is_storage =
                matches!(self.b.definition(subject).op, Opcode::Core(Op::Variable | Op::FunctionParameter));
            let op = if is_storage { inst.op } else { Opcode::DebugValue };
            if op == Opcode::DebugDeclare || self.can_be_described(subject) {
                self.push_description(inst.becomes(op), old, subject);
            }
            return;
        };
        // A pointer to a part, or a pointer that is itself the value, cannot be followed.
        if old.subject.is_inst() || inst.op == Opcode::DebugValue {
            return;
        }
        let local = &self.state.usage.locals[index];
        match (Place::of(self.b.module, local, &[]), local.placement) {
            (Some(place), _) => {
                self.state.facts[index].description = Some(at);
                // A parameter has been stored to before it is declared.
                if local.life.contains(&at) {
                    let value = place.load(&mut self.b, &self.state.slots, &inst, None);
                    self.describe_value(index, value, &[]);
                }
            }
            (None, Placement::Table(constant)) => {
                let table = self.b.module.table(constant);
                self.push_description(inst, old, table);
            }
            (None, _) => self.push_description(inst, old, old.subject),
        }
    }

    /// Adds a description of the old body to the new one, with a subject of the new body.
    fn push_description(&mut self, inst: Inst, old: Description, subject: Value) {
        let indices = self.new_values(old.indices);
        let variable = self.new_value(old.variable);
        let expression = self.new_value(old.expression);
        let new = Description { set: old.set, variable, subject, expression, indices: &indices };
        self.b.code.push(inst, &new.operands());
    }

    /// Records that a value has been stored to a local, or to the part of it at some constant indices.
    pub(super) fn describe_store(&mut self, local: usize, value: Value, indices: &[Value]) {
        if indices.is_empty() {
            self.name_after(local, value);
        }
        self.describe_value(local, value, indices);
    }

    /// A value takes the name of the first variable that it is stored in.
    fn name_after(&mut self, local: usize, value: Value) {
        let Some(at) = value.as_inst() else { return };
        let module = &mut *self.b.module;
        let names = module.debug_info(module.declared(self.state.usage.locals[local].variable).debug).names;
        let own = module.debug_info(self.b.code[at].debug);
        if names.is_some() && own.names.is_none() {
            self.b.code[at].debug = module.add_debug_info(DebugInfo { names, ..own });
        }
    }

    fn describe_value(&mut self, local: usize, value: Value, indices: &[Value]) {
        let Some(declaration) = self.state.facts[local].description else { return };
        let Some(declared) = self.old.description(declaration) else { return };
        // An operand of the old body would not be sure to dominate here.
        let has_only_globals = !self.old.operands(declaration).iter().any(|operand| operand.is_inst());
        if has_only_globals && self.can_be_described(value) {
            let mut operands = Description { subject: value, ..declared }.operands();
            operands.extend_from_slice(indices);
            self.b.code.push(self.old[declaration].becomes(Opcode::DebugValue), &operands);
        }
    }

    /// A `DebugValue` is a use like any other, which a handle or a storage-only number may not have.
    fn can_be_described(&self, value: Value) -> bool {
        self.b.module[self.b.type_of(value)].contents.allows_phi && !self.b.module.is_undefined(value)
    }
}
