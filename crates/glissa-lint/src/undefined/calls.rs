//! What a caller needs to know of a function, and how a call applies it.

use glissa_builtins::{BuiltinFunction, Effects, Form};
use glissa_ir::{BinaryOp, BuiltinId, Direction, ExprId, Flags, FunctionId, Storage, TypeId, VariableId};
use glissa_language::Scalar;
use glissa_source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::holes::{Hole, Holes, Origin};
use super::logic::Formula;
use super::reads::{Subject, Use};
use super::terms::{Operator, Term};
use super::{State, Value, Walk};
use crate::effects::{builtin_direction, changes_something, direction, variable_of};
use crate::flow::{Analysis, State as _};
use crate::parts::Mask;

#[derive(Default)]
pub struct Summary {
    /// What it reads of the values that the caller left in its parameters and in globals.
    reads: FxHashMap<VariableId, SmallVec<[Read; 1]>>,
    /// The globals among those, in the order of their first read.
    read_globals: Vec<VariableId>,
    pub global_writes: Vec<GlobalWrite>,
    /// The components of each `inout` parameter that it may write.
    pub parameter_writes: FxHashMap<VariableId, Mask>,
    pub leftovers: Vec<Leftover>,
    /// The holes that its result has on every path.
    pub result_holes: Holes,
    pub never_returns: bool,
    /// Whether it calls a function that has no summary, and so may write any global.
    pub has_unknown_effects: bool,
}

#[derive(Clone, Copy)]
pub struct Read {
    mask: Mask,
    pub span: Span,
    /// Whether every call makes this read.
    pub is_unconditional: bool,
}

pub struct GlobalWrite {
    pub variable: VariableId,
    pub may: Mask,
    pub must: Mask,
}

/// Components of an `out` parameter that a function leaves unwritten, and that a careful caller does not read.
pub struct Leftover {
    pub parameter: VariableId,
    pub mask: Mask,
    pub exit: Span,
    /// How the caller can tell. If it cannot, the components are never written.
    pub signal: Option<Signal>,
}

/// A value that a function gives whenever it has failed.
#[derive(Clone, Copy)]
pub struct Signal {
    /// The `out` parameter that has it, or else the result does.
    pub parameter: Option<VariableId>,
    pub value: f64,
}

impl Walk<'_, '_> {
    /// Notes a read of what the caller left.
    pub(super) fn note_read(&mut self, need: Use, hole: Hole, state: &State) {
        let Some((variable, mask)) = self.located(need.subject, hole) else { return };
        let is_unconditional = state.path == Formula::TRUE
            && hole.when == Formula::TRUE
            && need.within_call.is_none_or(|read| read.is_unconditional);
        let known = self.summary.reads.get(&variable).map_or(&[][..], |reads| reads);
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
        let has_array = self.ir.types.scalar_of(ty).is_none()
            && self.ir.types.contains(ty, |part| matches!(part, glissa_ir::Type::Array(..)));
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
        let pairs = ir[callee].parameters.iter().copied().zip(arguments.iter().copied());
        let outputs: SmallVec<[_; 4]> = pairs
            .filter(|&(parameter, _)| direction(ir, parameter) != Direction::In)
            .map(|(parameter, argument)| (parameter, argument, self.terms.unknown()))
            .collect();
        for &(parameter, argument, term) in &outputs {
            if let Some(&written) = summary.parameter_writes.get(&parameter) {
                self.write_components(argument, written, state);
                continue;
            }
            let mut holes = Holes::new();
            for leftover in summary.leftovers.iter().filter(|it| it.parameter == parameter) {
                let when = leftover.signal.map_or(Formula::TRUE, |signal| {
                    let given = outputs.iter().find(|output| Some(output.0) == signal.parameter);
                    let (given, ty) = given.map_or((result, ir[callee].result), |it| (it.2, ir[it.0].ty));
                    let failure = self.terms.number(signal.value);
                    self.terms.compare(BinaryOp::Equal, given, failure, ir.types.scalar_of(ty).unwrap_or(Scalar::F32))
                });
                holes.push(Hole { mask: leftover.mask, when, origin: Origin::Left { parameter, exit: leftover.exit } });
            }
            let holes = self.holes.add(&holes);
            self.store(argument, Value { term, holes }, state);
        }
    }

    fn write_components(&mut self, place: ExprId, written: Mask, state: &mut State) {
        let Some(variable) = variable_of(self.ir, place) else { return };
        let mask = self.program.parts.within_variable(place, written).0;
        self.apply_write(&GlobalWrite { variable, may: mask, must: mask }, state);
    }

    pub(super) fn call_builtin(
        &mut self,
        expr: ExprId,
        id: BuiltinId,
        arguments: &[ExprId],
        state: &mut State,
    ) -> Term {
        if !changes_something(id) {
            return self.call_pure_builtin(expr, id, arguments, state);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let direction = builtin_direction(self.ir, id, arguments, index);
            if direction != Direction::Out {
                self.evaluate(argument, state);
            }
            if direction != Direction::In {
                let value = self.terms.unknown().into();
                self.store(argument, value, state);
            }
        }
        match BuiltinFunction::of(id) {
            BuiltinFunction::EmitVertex if state.is_reached() => self.emit_vertex(self.ir[expr].span, state),
            BuiltinFunction::EmitMeshTasksEXT | BuiltinFunction::AbortEXT => *state = State::default(),
            _ => {}
        }
        self.terms.unknown()
    }

    fn call_pure_builtin(&mut self, expr: ExprId, id: BuiltinId, arguments: &[ExprId], state: &mut State) -> Term {
        use BuiltinFunction::*;
        let ir = self.ir;
        let function = BuiltinFunction::of(id);
        let lowering = glissa_builtins::lowering(id);
        // What is not selected is not needed, and a value may be wanted only from the invocation that has written it.
        let is_selection = lowering.form == Form::Select;
        let is_exchange =
            matches!(function, SubgroupBroadcast | SubgroupBroadcastFirst | SubgroupQuadBroadcast | SubgroupShuffle);
        if is_selection || is_exchange {
            for &argument in arguments {
                self.load(argument, state);
            }
            return self.terms.unknown();
        }
        let term = self.function_of(expr, Operator::Builtin(id.0), arguments, state);
        let constant = |index: usize| i32::try_from(ir.constant_integer(*arguments.get(index)?)?).ok();
        match (function, ir[expr].ty, constant(1), constant(2)) {
            (Clamp, TypeId::INT | TypeId::UINT, Some(least), Some(most)) => {
                return self.terms.bounded(term, least, most);
            }
            (Min, TypeId::UINT, Some(most), _) => return self.terms.bounded(term, 0, most),
            (BitfieldExtract, TypeId::UINT, _, Some(bits @ 0..31)) => {
                return self.terms.bounded(term, 0, (1 << bits) - 1);
            }
            _ => {}
        }
        let reads_state = lowering.effects.contains(Effects::READS) && !glissa_builtins::is_texturing(id);
        if reads_state { self.terms.unknown() } else { term }
    }
}
