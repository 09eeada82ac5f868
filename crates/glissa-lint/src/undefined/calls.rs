//! Calls of the shader's own functions. Each applies the summary of its callee.

use glissa_ir::{BinaryOp, Direction, ExprId, Flags, FunctionId, Storage, Type, TypeId, VariableId};
use glissa_language::Scalar;
use glissa_source::Span;
use smallvec::SmallVec;

use super::holes::{Hole, Holes, Origin};
use super::logic::Formula;
use super::reads::{Subject, Use};
use super::summary::{GlobalWrite, Read, Signal, Summary};
use super::terms::{Operator, Term};
use super::{State, Value, Walk};
use crate::arguments::direction;
use crate::flow::{Analysis, State as _};
use crate::parts::Mask;
use crate::places::variable_of;

/// An `out` or `inout` argument.
struct Output {
    parameter: VariableId,
    argument: ExprId,
    /// Its value after the call.
    term: Term,
}

impl Walk<'_, '_> {
    /// Notes a read of what the caller left.
    pub(super) fn note_read(&mut self, need: Use, hole: Hole, state: &State) {
        let Some((variable, mask)) = self.located(need.subject, hole) else { return };
        let is_unconditional = state.path == Formula::TRUE
            && hole.when == Formula::TRUE
            && need.within_call.is_none_or(|read| read.is_unconditional);
        let known = self.summary.reads.get(&variable).map_or(&[][..], |reads| reads);
        // A read is news if no earlier one that is as sure covers it.
        let covering = known.iter().filter(|read| read.is_unconditional || !is_unconditional);
        if !state.is_reached() || mask & !covering.fold(0, |all, read| all | read.mask) == 0 {
            return;
        }
        let is_first = known.is_empty();
        let is_parameter = matches!(self.ir[variable].qualifiers.storage, Storage::Parameter(_) | Storage::ReadOnly);
        let index = self.index(variable);
        if self.locals[index].written & mask != 0 || !is_parameter && self.summary.has_unknown_effects {
            return;
        }
        if is_first && !is_parameter {
            self.summary.read_globals.push(variable);
        }
        let span = need.within_call.map_or(need.span, |read| read.span);
        self.summary.reads.entry(variable).or_default().push(Read { mask, span, is_unconditional });
    }

    /// Checks what a callee reads of a value.
    fn pass(&mut self, reads: impl Iterator<Item = Read>, subject: Subject, span: Span, value: Value, state: &State) {
        if value.holes.is_empty() {
            return;
        }
        let ty = self.type_of(subject);
        let has_array =
            self.ir.types.scalar_of(ty).is_none() && self.ir.types.contains(ty, |part| matches!(part, Type::Array(..)));
        for read in reads {
            // A function that takes an array mostly reads only the elements that are in use.
            let kept = |mask: Mask| if has_array && read.mask & !mask != 0 { 0 } else { mask & read.mask };
            let holes = self.holes.map_masks(value.holes, kept);
            let need = Use { span, subject, within_call: Some(read), is_sum: false };
            self.check_use(need, Value { holes, ..value }, state);
        }
    }

    pub(super) fn call(&mut self, expr: ExprId, callee: FunctionId, arguments: &[ExprId], state: &mut State) -> Value {
        let ir = self.ir;
        let Some(summary) = self.shared.summaries.get(&callee).cloned() else {
            return self.call_unknown(callee, arguments, state);
        };
        // A constant flag may turn off the very branch that has a read.
        let has_flag = arguments.iter().any(|&it| ir[it].ty == TypeId::BOOL && ir.constant(it).is_some());
        let reads_of = |variable| {
            let reads = summary.reads.get(&variable).into_iter().flatten().copied();
            reads.filter(move |read| read.is_unconditional || !has_flag)
        };

        // Two calls of a pure function with equal arguments are taken to agree.
        let has_term = self.program.effects.is_pure(callee) && self.is_worth_a_term(expr);
        let operator = Operator::Call(callee.index() as u32);
        let mut term =
            if has_term { self.terms.apply(operator, Term::default(), Term::default()) } else { self.terms.unknown() };
        for (&parameter, &argument) in ir[callee].parameters.iter().zip(arguments) {
            let is_needed_whole = !self.has_parts(ir[parameter].ty) && ir[parameter].used;
            let value = match direction(ir, parameter) {
                Direction::Out => continue,
                Direction::In if is_needed_whole => self.evaluate(argument, state),
                _ => self.load(argument, state),
            };
            self.pass(reads_of(parameter), Subject::Expr(argument), ir[argument].span, value, state);
            if has_term {
                term = self.terms.apply(operator, term, value.term);
            }
        }
        self.terms.logic.spend(summary.read_globals.len() + summary.global_writes.len() + summary.leftovers.len());
        if !self.has_time() {
            return term.into();
        }
        for &global in &summary.read_globals {
            let value = self.value_of(global, state);
            self.pass(reads_of(global), Subject::Variable(global), ir[expr].at, value, state);
        }

        self.summary.has_unknown_effects |= summary.has_unknown_effects;
        for write in &summary.global_writes {
            self.apply_write(write, state);
        }
        self.copy_out(&summary, callee, arguments, term, state);
        if summary.never_returns {
            *state = State::default();
        }
        Value { term, holes: self.holes.add(&summary.result_holes) }
    }

    /// For a function without a summary: it has no body here, or was too intricate.
    fn call_unknown(&mut self, callee: FunctionId, arguments: &[ExprId], state: &mut State) -> Value {
        let ir = self.ir;
        self.summary.has_unknown_effects |= ir[callee].instruction.is_none();
        for (&parameter, &argument) in ir[callee].parameters.iter().zip(arguments) {
            if direction(ir, parameter) != Direction::In || ir[parameter].qualifiers.has(Flags::SPIRV_BY_REFERENCE) {
                let value = self.terms.unknown().into();
                self.store(argument, value, state);
            } else {
                self.copy(argument, state);
            }
        }
        self.terms.unknown().into()
    }

    /// A global that the callee writes on only some paths counts as written, since its later readers may well test the
    /// same condition. An output does not: it is needed on all.
    fn apply_write(&mut self, write: &GlobalWrite, state: &mut State) {
        let old = self.value_of(write.variable, state).holes;
        let mut holes = Holes::new();
        for hole in self.holes.get(old) {
            holes.push(Hole { mask: hole.mask & !write.may, ..hole });
            let skipped = hole.mask & write.may & !write.must;
            if skipped != 0 {
                let is_skipped = self.terms.logic.unknown();
                holes.push(Hole { mask: skipped, when: self.terms.logic.and(is_skipped, hole.when), ..hole });
            }
        }
        let value = Value { term: self.terms.unknown(), holes: self.holes.add(&holes) };
        self.note_written(write.variable, write.may, state);
        self.set(write.variable, value, state);
    }

    /// Writes the `out` and `inout` arguments.
    fn copy_out(
        &mut self,
        summary: &Summary,
        callee: FunctionId,
        arguments: &[ExprId],
        result: Term,
        state: &mut State,
    ) {
        let ir = self.ir;
        let mut outputs: SmallVec<[Output; 4]> = SmallVec::new();
        for (&parameter, &argument) in ir[callee].parameters.iter().zip(arguments) {
            if direction(ir, parameter) != Direction::In {
                outputs.push(Output { parameter, argument, term: self.terms.unknown() });
            }
        }
        for &Output { parameter, argument, term } in &outputs {
            if let Some(&written) = summary.parameter_writes.get(&parameter) {
                self.write_components(argument, written, state);
                continue;
            }
            let mut holes = Holes::new();
            for leftover in summary.leftovers.iter().filter(|it| it.parameter == parameter) {
                let when = leftover.signal.map_or(Formula::TRUE, |it| self.has_failed(it, callee, result, &outputs));
                holes.push(Hole { mask: leftover.mask, when, origin: Origin::Left { parameter, exit: leftover.exit } });
            }
            let holes = self.holes.add(&holes);
            self.store(argument, Value { term, holes }, state);
        }
    }

    /// When a call has given the value that signals its failure.
    fn has_failed(&mut self, signal: Signal, callee: FunctionId, result: Term, outputs: &[Output]) -> Formula {
        let (given, ty) = match outputs.iter().find(|output| Some(output.parameter) == signal.parameter) {
            Some(output) => (output.term, self.ir[output.parameter].ty),
            None => (result, self.ir[callee].result),
        };
        let failure = self.terms.number(signal.value);
        self.terms.compare(BinaryOp::Equal, given, failure, self.ir.types.scalar_of(ty).unwrap_or(Scalar::F32))
    }

    fn write_components(&mut self, place: ExprId, written: Mask, state: &mut State) {
        let Some(variable) = variable_of(self.ir, place) else { return };
        let mask = self.program.parts.within_variable(place, written).mask;
        self.apply_write(&GlobalWrite { variable, may: mask, must: mask }, state);
    }
}
