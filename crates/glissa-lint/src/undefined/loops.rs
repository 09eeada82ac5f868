//! Walks a loop once, or twice if its first iteration decides whether something is written.

use glissa_ir::{BinaryOp, Constness, ExprKind, Loop, LoopKind, Storage, TypeId, UnaryOp, VariableId};
use glissa_source::Span;

use super::holes::Origin;
use super::writes::Write;
use super::{State, Value, Walk};
use crate::flow::{Analysis, State as _, Test};
use crate::parts::Mask;
use crate::places::unconverted;

impl<'a> Walk<'a, '_> {
    pub(super) fn walk_loop(&mut self, repeated: &'a Loop, span: Span, state: &mut State) {
        // The span of a `for` has its first clause too, which has already run.
        let span = match repeated.test {
            Some(test) if repeated.kind == LoopKind::For => self.ir[test].span.to(span.end()),
            _ => span,
        };
        let mut writes = self.writes_in(span);
        // What the body declares starts anew in each iteration.
        let body = repeated.body.first().map_or(Span::NONE, |first| first.span.start().to(span.end()));
        writes.retain(|write| body.is_none() || !(body.start()..=body.end()).contains(&self.ir[write.variable].span));
        for write in writes.iter().filter(|write| !write.is_exact && !write.is_update) {
            self.note_indexed(write.variable, write.mask);
        }
        if writes.iter().any(|write| write.is_exact && !write.is_update && self.has_own_holes(write.variable, state)) {
            return self.walk_two_iterations(repeated, &writes, state);
        }
        // One iteration with unknown values stands for them all.
        let counter = self.counter(repeated, &writes, state);
        for write in &writes {
            let value = Value { term: self.terms.unknown(), ..self.value_of(write.variable, state) };
            self.set(write.variable, value, state);
        }
        self.count_from(counter, state);
        self.iterate(repeated, state);
        *state = State::default();
    }

    /// The first iteration has the true values, so `i < 4` lets it run and `i > 0` is false in it. The second stands for
    /// all later ones. It has unknown counters, but keeps the flags that tell whether a search has found something.
    fn walk_two_iterations(&mut self, repeated: &'a Loop, writes: &[Write], state: &mut State) {
        // `written` is cleared for the time, to learn what the first iteration alone writes.
        let earlier: Vec<Mask> = writes.iter().map(|write| self.take_written(write.variable)).collect();
        self.assume_one_iteration(repeated, state);
        let assigned = writes.iter().map(|write| write.variable).collect();
        let outer = std::mem::replace(&mut self.first_iteration_writes, assigned);
        self.iterate(repeated, state);
        self.first_iteration_writes = outer;
        let counter = self.counter(repeated, writes, state);
        for write in writes {
            let index = self.index(write.variable);
            // A write that the first iteration cannot reach is for a later one, as under `if (i == 3)`.
            let unreached = if write.is_update { 0 } else { write.mask & !self.locals[index].written };
            let Value { mut term, holes } = self.value_of(write.variable, state);
            if self.ir[write.variable].ty != TypeId::BOOL && self.terms.as_number(term).is_some() {
                term = self.terms.unknown();
            }
            let holes = self.holes.map_masks(holes, |mask| mask & !unreached);
            self.set(write.variable, Value { term, holes }, state);
        }
        self.count_from(counter, state);
        for (write, written) in writes.iter().zip(earlier) {
            let index = self.index(write.variable);
            self.locals[index].written |= written;
        }
        if state.is_reached() {
            self.iterate(repeated, state);
        }
        if repeated.kind != LoopKind::DoWhile {
            self.test_loop(repeated, state);
        }
        *state = State::default();
    }

    /// A loop that counts to a specialization constant, or to the length of a cooperative matrix, is taken to run.
    fn assume_one_iteration(&mut self, repeated: &Loop, state: &mut State) {
        let Some(test) = repeated.test else { return };
        let ExprKind::Binary(BinaryOp::Less | BinaryOp::LessEqual, _, limit) = self.ir[test].kind else { return };
        let limit = unconverted(self.ir, limit);
        let is_fixed_length = match self.ir[limit].kind {
            ExprKind::Length(array) => !self.ir.types.is_unsized(self.ir[array].ty),
            _ => false,
        };
        if (self.ir[limit].constness == Constness::Specialization || is_fixed_length)
            && repeated.kind != LoopKind::DoWhile
            && !self.program.effects.has_any(self.ir, test)
        {
            let value = self.condition(test, state);
            *state = self.fork(test, value, Test::IsTrue, state);
        }
    }

    /// The variable that only the loop's `++` changes, and its present value.
    fn counter(&mut self, repeated: &Loop, writes: &[Write], state: &State) -> Option<(VariableId, i32)> {
        let ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, target) = self.ir[repeated.step?].kind
        else {
            return None;
        };
        let ExprKind::Variable(variable) = self.ir[target].kind else { return None };
        let is_alone = writes.iter().filter(|write| write.variable == variable).count() == 1;
        let start = self.value_of(variable, state).term;
        let start = self.terms.as_number(start)?;
        (is_alone && matches!(self.ir[target].ty, TypeId::INT | TypeId::UINT)).then_some((variable, start as i32))
    }

    /// Gives a counter an unknown value that is no less than its start.
    fn count_from(&mut self, counter: Option<(VariableId, i32)>, state: &mut State) {
        if let Some((variable, start)) = counter {
            let unknown = self.terms.unknown();
            let term = self.terms.bounded(unknown, start, i32::MAX);
            self.set(variable, term.into(), state);
        }
    }

    /// Whether a variable has holes that are this function's to fill.
    fn has_own_holes(&mut self, variable: VariableId, state: &State) -> bool {
        let holes = self.value_of(variable, state).holes;
        match self.ir[variable].qualifiers.storage {
            Storage::Shared => false,
            Storage::Out => !holes.is_empty(),
            _ => self.holes.get(holes).iter().any(|hole| !matches!(hole.origin, Origin::Caller(_))),
        }
    }

    fn take_written(&mut self, variable: VariableId) -> Mask {
        let index = self.index(variable);
        std::mem::take(&mut self.locals[index].written)
    }
}
