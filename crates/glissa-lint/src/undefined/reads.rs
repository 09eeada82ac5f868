//! `uninitialized` and `maybe-uninitialized`: the read of a value that has holes.

use glissa_ir::{BinaryOp, Direction, ExprId, ExprKind, Storage, Type, TypeId, UnaryOp, Variable, VariableId};
use glissa_source::{Code, Diagnostic, Edit, Span};

use super::holes::{Hole, Origin};
use super::logic::Formula;
use super::summary::Read;
use super::terms::Term;
use super::{State, Value, Walk};
use crate::flow::{Analysis, State as _};
use crate::parts::{Footprint, Mask};
use crate::places::variable_of;

/// A need for a value.
#[derive(Clone, Copy)]
pub struct Use {
    pub span: Span,
    pub subject: Subject,
    /// The read within a function, if the use is a call of that.
    pub within_call: Option<Read>,
    /// Whether the use adds to the value, so that it should start at zero.
    pub is_sum: bool,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Expr(ExprId),
    Variable(VariableId),
}

impl Walk<'_, '_> {
    /// Reports the holes in the value of `expr`.
    #[inline]
    pub(super) fn require(&mut self, expr: ExprId, value: Value, state: &State) {
        if !value.holes.is_empty() {
            let span = self.ir[expr].span;
            self.check_use(Use { span, subject: Subject::Expr(expr), within_call: None, is_sum: false }, value, state);
        }
    }

    /// Reads the target of `+=`, `++` or the like.
    pub(super) fn read_for_update(&mut self, operation: ExprId, target: ExprId, state: &mut State) -> Term {
        let value = self.load(target, state);
        let is_sum = matches!(
            self.ir[operation].kind,
            ExprKind::Assign(Some(BinaryOp::Add | BinaryOp::BitOr), ..)
                | ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, _)
        );
        let span = self.ir[target].span;
        self.check_use(Use { span, subject: Subject::Expr(target), within_call: None, is_sum }, value, state);
        value.term
    }

    pub(super) fn check_use(&mut self, need: Use, value: Value, state: &State) {
        for hole in self.holes.get(value.holes) {
            let variable = hole.origin.variable();
            if let Origin::Caller(_) = hole.origin {
                self.note_read(need, hole, state);
            } else if !self.shared.reported.contains(&variable) && self.is_fault(need, hole, state) {
                let finding = self.describe(need, hole);
                self.shared.reported.insert(variable);
                if let Some(finding) = finding
                    && self.is_news(&finding, hole)
                    && self.has_time()
                {
                    self.shared.findings.push(finding);
                }
            }
        }
    }

    /// Whether no earlier warning has blamed the same paths.
    fn is_news(&mut self, finding: &Diagnostic, hole: Hole) -> bool {
        finding.code != Code::MaybeUninitialized || hole.when == Formula::TRUE || self.blamed.insert(hole.when)
    }

    fn is_fault(&mut self, need: Use, hole: Hole, state: &State) -> bool {
        let storage = self.ir[hole.origin.variable()].qualifiers.storage;
        let is_global = matches!(storage, Storage::Global | Storage::Shared | Storage::Out);
        if !state.is_reached() || is_global && self.summary.has_unknown_effects {
            return false;
        }
        if let Some((variable, mask)) = self.located(need.subject, hole) {
            let index = self.index(variable);
            if mask & !self.locals[index].indexed == 0 {
                return false;
            }
        }
        if self.is_narrowing && hole.mask != self.program.parts.all(self.type_of(need.subject)) {
            return false;
        }
        match need.within_call {
            // The callee's condition may be the very one under which the caller has written it.
            Some(read) if !read.is_unconditional => self.terms.logic.implies(state.path, hole.when),
            _ if hole.when == Formula::TRUE => true,
            _ => {
                let paths = self.terms.logic.and(state.path, hole.when);
                self.is_likely(paths)
            }
        }
    }

    pub(super) fn type_of(&self, subject: Subject) -> TypeId {
        match subject {
            Subject::Expr(expr) => self.ir[expr].ty,
            Subject::Variable(variable) => self.ir[variable].ty,
        }
    }

    /// The variable that a use reads, and the components of it that are the hole.
    pub(super) fn located(&self, subject: Subject, hole: Hole) -> Option<(VariableId, Mask)> {
        match subject {
            Subject::Variable(variable) => Some((variable, hole.mask)),
            Subject::Expr(expr) => {
                Some((variable_of(self.ir, expr)?, self.program.parts.within_variable(expr, hole.mask).mask))
            }
        }
    }

    /// Gives nothing for shared memory that another invocation may have written.
    #[cold]
    fn describe(&mut self, need: Use, hole: Hole) -> Option<Diagnostic> {
        let origin = hole.origin.variable();
        let name = self.spell(need.subject, hole.mask);
        if let Origin::Left { parameter, exit } = hole.origin {
            let finding = self.unwritten_parameter(parameter, self.program.parts.all(self.ir[parameter].ty), exit);
            return Some(finding.label(need.span, format!("the caller then reads {name}")));
        }
        let own = self.located(need.subject, hole).filter(|&(variable, _)| variable == origin);
        let earlier = own.and_then(|(variable, mask)| self.earlier_write(variable, mask, need.span));
        let storage = self.ir[origin].qualifiers.storage;
        if storage == Storage::Shared && (earlier.is_some() || own.is_none()) {
            return None;
        }
        // The formulas simplify loops, so "is read" does not rest on them. It needs that no write can come first.
        let is_certain = own.is_some() && earlier.is_none() && need.within_call.is_none_or(|it| it.is_unconditional);
        let (code, verb) = if is_certain { (Code::Uninitialized, "is") } else { (Code::MaybeUninitialized, "may be") };
        let mut finding = Diagnostic::new(code, need.span, format!("{name} {verb} read before it is written"))
            .label(self.ir[origin].span, "declared here without a value");
        if let Some(write) = earlier {
            finding = finding.label(write, "written here, but not on every path");
        }
        if let Some(read) = need.within_call {
            finding = finding.label(read.span, "the call reads it here");
        }
        Some(match storage {
            Storage::Parameter(Direction::Out) => {
                finding.help("an `out` parameter does not get the caller's value; `inout` does")
            }
            Storage::Shared => finding.help("have one invocation write it, and then call `barrier()`"),
            Storage::Temporary | Storage::Global if need.is_sum && is_certain => self.start_at_zero(finding, origin),
            _ => finding,
        })
    }

    fn start_at_zero(&self, finding: Diagnostic, variable: VariableId) -> Diagnostic {
        let shader = self.program.shader;
        let Variable { ty, span, .. } = self.ir[variable];
        let zero = match self.ir.types[ty] {
            _ if !shader.is_written(span) => return finding,
            _ if ty == TypeId::FLOAT => "0.0".into(),
            _ if ty == TypeId::INT => "0".into(),
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) => {
                format!("{}(0)", self.ir.types.spell(ty, shader.names))
            }
            _ => return finding,
        };
        finding.help(format!("start it at `{zero}`")).edit(Edit::InsertAfter(span, format!(" = {zero}")))
    }

    /// Names some components of a value, in backticks.
    pub(super) fn spell(&self, subject: Subject, mask: Mask) -> String {
        let shader = self.program.shader;
        let parts = &self.program.parts;
        let (variable, mask) = match subject {
            Subject::Variable(variable) => (variable, mask),
            Subject::Expr(expr) => {
                let ty = self.ir[expr].ty;
                let Footprint { mask: within, is_exact } = parts.within_variable(expr, mask);
                let quoted = if mask == parts.all(ty) || !is_exact { shader.quote(self.ir[expr].span) } else { None };
                match (quoted, variable_of(self.ir, expr)) {
                    (Some(text), _) => return format!("`{text}{}`", parts.suffix(shader.names, ty, mask)),
                    (None, Some(variable)) => (variable, within),
                    (None, None) => return "a part of this value".into(),
                }
            }
        };
        let name = shader.name_of(variable).to_owned() + &parts.suffix(shader.names, self.ir[variable].ty, mask);
        // A block without an instance name has nothing before the dot.
        format!("`{}`", name.trim_start_matches('.'))
    }
}
