//! `missing-return` and `unwritten-parameter`: what must be written when a function ends.

use glissa_ir::{BinaryOp, Direction, Storage, Type, TypeId, VariableId};
use glissa_language::{Scalar, Stage};
use glissa_source::{Code, Diagnostic, Span};

use super::holes::{Hole, Holes};
use super::logic::Formula;
use super::reads::Subject;
use super::summary::{GlobalWrite, Leftover, Signal};
use super::terms::Term;
use super::{State, Value, Walk};
use crate::arguments::direction;
use crate::flow::{Analysis, State as _};
use crate::parts::Mask;
use crate::places::is_local;

/// A `return`, or the end of the body.
pub struct Exit {
    pub span: Span,
    pub result: Value,
    pub state: State,
}

impl Walk<'_, '_> {
    pub(super) fn fall_off_the_end(&mut self, state: State) {
        let function = &self.ir[self.function];
        if !state.is_reached() || !self.has_time() {
            return;
        }
        if function.result == TypeId::VOID {
            return self.exits.push(Exit { span: function.end, result: Value::default(), state });
        }
        let shader = self.program.shader;
        let message = format!("`{}` may end without returning a value", shader.names.text(function.name));
        let result = format!("its result is `{}`", self.ir.types.spell(function.result, shader.names));
        self.shared.findings.push(
            Diagnostic::new(Code::MissingReturn, function.end, message)
                .label(function.end, "a path gets here")
                .label(function.span, result),
        );
    }

    /// Checks the exits, and completes the summary from them.
    pub(super) fn check_exits(&mut self) {
        let mut exits = std::mem::take(&mut self.exits);
        exits.retain(|exit| exit.state.is_reached());
        self.summary.never_returns = exits.is_empty() && self.ir[self.function].result == TypeId::VOID;
        if self.is_entry_point() {
            // The outputs of a geometry shader are checked at each `EmitVertex()`.
            if self.program.shader.unit.env.stage != Stage::Geometry {
                for exit in &exits {
                    self.check_outputs(exit.span, &exit.state);
                }
            }
            return;
        }
        for &parameter in &self.ir[self.function].parameters {
            match direction(self.ir, parameter) {
                Direction::In => {}
                Direction::Out => self.check_parameter(parameter, &exits),
                Direction::InOut => {
                    let index = self.index(parameter);
                    self.summary.parameter_writes.insert(parameter, self.locals[index].written);
                }
            }
        }
        self.summarize_globals(&exits);
        self.summarize_result(&exits);
    }

    /// The holes of a variable that some path to `state` really has.
    pub(super) fn open_holes(&mut self, variable: VariableId, state: &State) -> Holes {
        self.terms.logic.spend(1);
        let holes = self.value_of(variable, state).holes;
        let mut holes = self.holes.get(holes);
        let index = self.index(variable);
        let indexed = self.locals[index].indexed;
        holes.retain(|hole| {
            let is_on_all_paths = hole.when == Formula::TRUE;
            hole.mask &= !indexed;
            hole.when = self.terms.logic.and(hole.when, state.path);
            hole.mask != 0 && (is_on_all_paths || self.is_likely(hole.when)) && self.has_time()
        });
        holes
    }

    fn summarize_globals(&mut self, exits: &[Exit]) {
        for index in 0..self.locals.len() {
            let variable = self.locals[index].variable;
            let may = self.locals[index].written;
            if may == 0 || is_local(self.ir, variable) {
                continue;
            }
            let storage = self.ir[variable].qualifiers.storage;
            let mut must = may;
            if storage == Storage::Out && self.program.shader.unit.env.stage != Stage::Geometry && self.has_time() {
                for exit in exits {
                    must = self.open_holes(variable, &exit.state).iter().fold(must, |must, hole| must & !hole.mask);
                }
            }
            self.summary.global_writes.push(GlobalWrite { variable, may, must });
        }
    }

    fn summarize_result(&mut self, exits: &[Exit]) {
        let Some(first) = exits.first() else { return };
        for hole in self.holes.get(first.result.holes) {
            let mask = exits.iter().fold(hole.mask, |mask, exit| mask & self.sure_holes(exit.result, &exit.state));
            self.summary.result_holes.push(Hole { mask, when: Formula::TRUE, ..hole });
        }
    }

    /// The components that are holes on every path.
    fn sure_holes(&mut self, value: Value, state: &State) -> Mask {
        let holes = self.holes.get(value.holes);
        holes.iter().filter(|hole| self.terms.logic.implies(state.path, hole.when)).fold(0, |all, hole| all | hole.mask)
    }

    /// A function may leave a parameter unwritten if its result says so, as `bool intersect(Ray ray, out float t)` does.
    /// It may also fill only some of a structure or an array. Those are faults only where a caller reads the rest.
    fn check_parameter(&mut self, parameter: VariableId, exits: &[Exit]) {
        let ty = self.ir[parameter].ty;
        let index = self.index(parameter);
        let written = self.locals[index].written;
        let is_aggregate = self.ir.types.scalar_of(ty).is_none();
        for exit in exits {
            if !self.has_time() {
                return;
            }
            for hole in self.open_holes(parameter, &exit.state) {
                let signal = if hole.mask & written != 0 { self.signal(exit, hole.when, exits) } else { None };
                let is_partial = is_aggregate && hole.mask != self.program.parts.all(ty);
                if signal.is_some() || is_partial && hole.mask & written == 0 {
                    self.summary.leftovers.push(Leftover { parameter, mask: hole.mask, exit: exit.span, signal });
                } else if !(is_partial && self.has_flag(ty))
                    && self.has_time()
                    && self.shared.reported.insert(parameter)
                {
                    let finding = self.unwritten_parameter(parameter, hole.mask, exit.span);
                    self.shared.findings.push(finding);
                }
            }
        }
    }

    /// Whether a structure has a member that may tell which of the others are written.
    fn has_flag(&self, ty: TypeId) -> bool {
        self.ir.types.struct_of(ty).is_some_and(|it| it.members.iter().any(|member| member.ty == TypeId::BOOL))
    }

    /// The value that the function gives on the paths `when` to `exit`, and not on all others.
    fn signal(&mut self, exit: &Exit, when: Formula, exits: &[Exit]) -> Option<Signal> {
        let ir = self.ir;
        let function = &ir[self.function];
        let is_flag = |&it: &VariableId| direction(ir, it) == Direction::Out && ir[it].ty == TypeId::BOOL;
        let flags = function.parameters.iter().copied().filter(is_flag);
        // The result is tried first, and then each `out bool`.
        for parameter in std::iter::once(None).chain(flags.map(Some)) {
            let Type::Scalar(scalar) = ir.types[parameter.map_or(function.result, |it| ir[it].ty)] else { continue };
            let own = self.given(parameter, exit);
            // If it is no constant, the conditions may still pin it to one of the usual codes.
            for value in self.terms.as_number(own).into_iter().chain([0.0, 1.0, -1.0]) {
                let signal = Signal { parameter, value };
                if self.always_gives(signal, scalar, exit, when)
                    && !exits.iter().all(|it| self.always_gives(signal, scalar, it, it.state.path))
                {
                    return Some(signal);
                }
            }
        }
        None
    }

    /// The value of a parameter at an exit, or else the result.
    fn given(&mut self, parameter: Option<VariableId>, exit: &Exit) -> Term {
        parameter.map_or(exit.result, |parameter| self.value_of(parameter, &exit.state)).term
    }

    fn always_gives(&mut self, signal: Signal, scalar: Scalar, exit: &Exit, paths: Formula) -> bool {
        self.terms.logic.spend(1);
        let given = self.given(signal.parameter, exit);
        let value = self.terms.number(signal.value);
        let is_equal = self.terms.compare(BinaryOp::Equal, given, value, scalar);
        self.terms.logic.implies(paths, is_equal) && self.has_time()
    }

    pub(super) fn unwritten_parameter(&self, parameter: VariableId, mask: Mask, exit: Span) -> Diagnostic {
        let name = self.spell(Subject::Variable(parameter), mask);
        Diagnostic::new(Code::UnwrittenParameter, exit, format!("the function may end here without writing {name}"))
            .label(self.ir[parameter].span, "this parameter is `out`")
            .note("the caller's variable then becomes undefined, even if it had a value")
            .help("write it on every path, or make it `inout`")
    }
}
