//! Writes: what they do to the state, and where in the source they are.

use glissa_builtins::BuiltinFunction;
use glissa_ir::{BinaryOp, Direction, ExprId, ExprKind, Storage, Type, VariableId};
use glissa_source::Span;

use super::holes::Hole;
use super::summary::GlobalWrite;
use super::{State, Value, Walk};
use crate::arguments::{builtin_direction, direction};
use crate::flow::{Analysis, State as _};
use crate::parts::{Footprint, Mask};
use crate::places::{is_local, is_same_place, variable_of};

/// A place in the source that may write a variable.
pub struct Write {
    pub variable: VariableId,
    pub mask: Mask,
    pub span: Span,
    /// Whether the new value is made from the old, as by `+=`, so that it cannot be the first.
    pub is_update: bool,
    /// Whether all indices of the place are constant.
    pub is_exact: bool,
}

impl Walk<'_, '_> {
    /// Whether only this invocation's code reads a place, so that holes can be followed into it.
    pub(super) fn is_private(&self, place: ExprId) -> bool {
        variable_of(self.ir, place).is_some_and(|variable| {
            is_local(self.ir, variable) || self.ir[variable].qualifiers.storage == Storage::Global
        })
    }

    /// Evaluates the indices of a place, and writes it.
    pub(super) fn store(&mut self, place: ExprId, value: Value, state: &mut State) {
        let mut part = place;
        loop {
            part = match self.ir[part].kind {
                ExprKind::Index(base, index) => {
                    self.evaluate(index, state);
                    base
                }
                ExprKind::Member(base, _) if matches!(self.ir.types[self.ir[base].ty], Type::Reference(_)) => {
                    self.evaluate(base, state);
                    break;
                }
                ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => base,
                _ => break,
            };
        }
        self.write(place, value, state);
    }

    /// A write to an element whose index is not constant is taken to fill all elements, as it does in a loop.
    pub(super) fn write(&mut self, place: ExprId, value: Value, state: &mut State) {
        let Some(variable) = variable_of(self.ir, place) else { return };
        let parts = &self.program.parts;
        let Footprint { mask, is_exact } = parts.footprint(place);
        self.note_written(variable, mask, state);
        if matches!(self.ir[place].kind, ExprKind::Variable(_)) {
            return self.set(variable, value, state);
        }
        if !is_exact {
            self.note_indexed(variable, mask);
        }
        let old = self.value_of(variable, state);
        let mut holes = self.holes.get(old.holes);
        for hole in &mut holes {
            hole.mask &= !mask;
        }
        if is_exact {
            let moved = |hole: Hole| Hole { mask: parts.within_variable(place, hole.mask).mask, ..hole };
            holes.extend(self.holes.get(value.holes).into_iter().map(moved));
        }
        // A member of the variable itself may be a flag that tells whether the others are written.
        let term = match self.ir[place].kind {
            ExprKind::Member(base, index) if matches!(self.ir[base].kind, ExprKind::Variable(_)) => {
                self.terms.with_part(old.term, index, value.term)
            }
            _ => self.terms.unknown(),
        };
        let holes = self.holes.add(&holes);
        self.set(variable, Value { term, holes }, state);
    }

    pub(super) fn note_written(&mut self, variable: VariableId, mask: Mask, state: &State) {
        if state.is_reached() {
            let index = self.index(variable);
            self.locals[index].written |= mask;
        }
    }

    pub(super) fn note_indexed(&mut self, variable: VariableId, mask: Mask) {
        let index = self.index(variable);
        self.locals[index].indexed |= mask;
    }

    /// The first write that may run before a use: one that stands before it, or in a loop with it.
    pub(super) fn earlier_write(&mut self, variable: VariableId, mask: Mask, at: Span) -> Option<Span> {
        let start = self.ir[self.function].span.max(self.ir[variable].span);
        let end = Span::at(at.end().position().saturating_sub(1)).max(self.outer_loop.end()).max(start);
        let mut writes = self.writes_in(start.to(end));
        // The entry point also runs the initializers of globals.
        if self.is_entry_point() && self.ir[variable].qualifiers.storage != Storage::Temporary {
            for initializer in self.program.shader.unit.initializers.iter().flat_map(|it| it.expressions()) {
                writes.append(&mut self.writes_in(self.ir[initializer].span));
            }
        }
        let is_it = |write: &&Write| write.variable == variable && write.mask & mask != 0 && !write.is_update;
        writes.iter().find(is_it).map(|write| write.span)
    }

    /// The writes in a stretch of the source, whether or not they can be reached.
    pub(super) fn writes_in(&mut self, span: Span) -> Vec<Write> {
        let ir = self.ir;
        let parts = &self.program.parts;
        let actions = self.program.effects.actions_in(ir, span);
        let mut writes = Vec::new();
        for &action in actions {
            if !self.has_time() {
                break;
            }
            let count = writes.len();
            let mut add = |place: ExprId, is_update| {
                if let Some(variable) = variable_of(ir, place) {
                    let Footprint { mask, is_exact } = parts.footprint(place);
                    writes.push(Write { variable, mask, span: ir[place].span, is_update, is_exact });
                }
            };
            match ir[action].kind {
                ExprKind::Assign(op, target, value) => add(target, op.is_some() || self.is_made_from(value, target)),
                ExprKind::Unary(_, target) => add(target, true),
                ExprKind::Builtin(id, list) => {
                    let arguments = &ir.arguments[list];
                    for (index, &argument) in arguments.iter().enumerate() {
                        match builtin_direction(ir, id, arguments, index) {
                            Direction::In => {}
                            direction => add(argument, direction == Direction::InOut),
                        }
                    }
                }
                ExprKind::Call(callee, list) => {
                    for (&parameter, &argument) in ir[callee].parameters.iter().zip(&ir.arguments[list]) {
                        if direction(ir, parameter) != Direction::In {
                            add(argument, false);
                        }
                    }
                    for global in self.shared.summaries.get(&callee).into_iter().flat_map(|it| &it.global_writes) {
                        let GlobalWrite { variable, may: mask, .. } = *global;
                        writes.push(Write { variable, mask, span: ir[action].at, is_update: false, is_exact: true });
                    }
                }
                _ => {}
            }
            self.terms.logic.spend((writes.len() - count).max(1));
        }
        writes
    }

    /// Whether an assignment is `x = x + y` or `x = max(x, y)`.
    fn is_made_from(&self, value: ExprId, target: ExprId) -> bool {
        let ir = self.ir;
        let reads_all_operands = match ir[value].kind {
            ExprKind::Binary(op, ..) => !matches!(op, BinaryOp::And | BinaryOp::Or),
            ExprKind::Builtin(id, _) => matches!(BuiltinFunction::of(id), BuiltinFunction::Min | BuiltinFunction::Max),
            _ => false,
        };
        reads_all_operands && ir.operands(value).any(|operand| is_same_place(ir, operand, target))
    }
}
