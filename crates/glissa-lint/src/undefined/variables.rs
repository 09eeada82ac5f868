//! The variables of a function: their places in a state, and the values that they start with.

use glissa_ir::{Direction, Flags, Storage, Type, TypeId, VariableId};
use glissa_source::Span;

use super::holes::{Hole, Origin};
use super::logic::Formula;
use super::{Local, State, Value, Walk, outputs};
use crate::parts::Mask;

impl Walk<'_, '_> {
    /// The index of a variable in `locals` and in each state.
    #[inline]
    pub(super) fn index(&mut self, variable: VariableId) -> usize {
        let known = self.shared.indices[variable.index()] as usize;
        if self.locals.get(known).is_some_and(|local| local.variable == variable) { known } else { self.add(variable) }
    }

    fn add(&mut self, variable: VariableId) -> usize {
        let initial = self.initial_value(variable);
        self.shared.indices[variable.index()] = self.locals.len() as u32;
        self.locals.push(Local { variable, initial, written: 0, indexed: 0 });
        self.locals.len() - 1
    }

    fn initial_value(&mut self, variable: VariableId) -> Value {
        let ty = self.ir[variable].ty;
        let global = if self.is_entry_point() { Origin::Declared(variable) } else { Origin::Caller(variable) };
        // `const` parameters and local constants have the same storage, so their places tell them apart.
        let is_parameter = || self.ir[variable].span.start() < self.body_start();
        let origin = match self.ir[variable].qualifiers.storage {
            Storage::Temporary => return Value::default(),
            Storage::ReadOnly if !is_parameter() => return Value::default(),
            Storage::Parameter(Direction::Out) => Some(Origin::Declared(variable)),
            Storage::Parameter(Direction::InOut) => Some(Origin::Caller(variable)),
            Storage::Parameter(_) | Storage::ReadOnly if self.has_parts(ty) => Some(Origin::Caller(variable)),
            // Another shader of the stage may have the initializer.
            Storage::Global if self.program.effects.is_whole_stage => Some(global),
            // Shared blocks are views of the same memory.
            Storage::Shared if !self.ir.types.is_block(ty) => Some(global),
            Storage::Out if outputs::are_private(self.program) => Some(global),
            _ => None,
        };
        match origin {
            Some(origin) => self.unwritten(origin),
            None => self.terms.unknown().into(),
        }
    }

    fn body_start(&self) -> Span {
        let function = &self.ir[self.function];
        function.statements().first().map_or(function.end, |first| first.span.start())
    }

    pub(super) fn has_parts(&self, ty: TypeId) -> bool {
        self.program.parts.width(ty) > 1
    }

    /// The value of a variable that nothing has written.
    pub(super) fn unwritten(&mut self, origin: Origin) -> Value {
        let variable = &self.ir[origin.variable()];
        let term = self.terms.unknown();
        // Ray queries and their like get their state from built-in functions that take them by value.
        let is_special = self.ir.types.scalar_of(variable.ty).is_none()
            && self.ir.types.contains(variable.ty, |it| matches!(it, Type::Opaque(_) | Type::Spirv(_)));
        if is_special || variable.qualifiers.has(Flags::NULL_INITIALIZED) {
            return term.into();
        }
        let hole = Hole {
            mask: self.program.parts.all(variable.ty) & !self.padding(variable.ty),
            when: Formula::TRUE,
            origin,
        };
        Value { term, holes: self.holes.add(&[hole]) }
    }

    /// The members of a structure whose names say that they only fill a gap. Nobody writes those.
    fn padding(&self, ty: TypeId) -> Mask {
        let is_padding = |name: &str| {
            let stem = name.trim_matches(|it: char| it == '_' || it.is_ascii_digit());
            matches!(stem, "pad" | "padding" | "unused" | "reserved" | "dummy")
        };
        let members = self.program.parts.members(ty);
        let padding = members.filter(|(member, _)| is_padding(self.program.shader.names.text(member.name)));
        padding.fold(0, |all, (_, mask)| all | mask)
    }

    pub(super) fn value_of(&mut self, variable: VariableId, state: &State) -> Value {
        let index = self.index(variable);
        let value = state.values.get(index);
        if value != Value::default() {
            return value;
        }
        // A declaration that a `case` jumps over leaves its variable without a term.
        let initial = self.locals[index].initial;
        if initial == Value::default() { self.terms.unknown().into() } else { initial }
    }

    pub(super) fn set(&mut self, variable: VariableId, value: Value, state: &mut State) {
        state.values.set(self.index(variable), value);
    }
}
