//! Ways in which shaders get a uniform value from operands that vary.

use glissa_ir::{BinaryOp, Constness, ExprId, ExprKind, Loop, UnaryOp};
use glissa_language::Builtin;
use glissa_source::Span;

use super::sources::Scope;
use super::{Slot, Value, Walk};
use crate::places::{unconverted, variable_of};

impl Walk<'_> {
    /// Whether an operator is `gl_GlobalInvocationID.x / 64` for a workgroup of 64, or takes the local id from the
    /// global. The index may have passed through variables, so this goes by the value's source alone.
    pub(super) fn numbers_the_workgroup(&self, op: BinaryOp, left: ExprId, right: ExprId, value: Value) -> bool {
        let ir = self.ir;
        let builtin_of = |expr| variable_of(ir, expr).and_then(|variable| ir[variable].qualifiers.builtin);
        let is_global_id = |expr| builtin_of(expr) == Some(Builtin::GlobalInvocationID);
        if !value.cause.is_some_and(|cause| cause.branch.is_none() && is_global_id(cause.source)) {
            return false;
        }
        let sizes = self.program.shader.unit.layout.local_size;
        let is_multiple = |number: i64| {
            sizes.iter().flatten().any(|&size| size > 1 && number >= size.into() && number % i64::from(size) == 0)
        };
        let divisor = ir.constant_integer(right);
        match op {
            BinaryOp::Divide => divisor.is_some_and(is_multiple) || ir[right].constness == Constness::Specialization,
            BinaryOp::ShiftRight => divisor.is_some_and(|count| (0..32).contains(&count) && is_multiple(1 << count)),
            BinaryOp::Subtract => is_global_id(left) && builtin_of(right) == Some(Builtin::LocalInvocationID),
            _ => false,
        }
    }

    /// Whether `expr` is the test of a loop in which each invocation takes as many steps. Two kinds are known:
    /// `for (i = id; i < 1024; i += 64)`, and `for (i = first + id; i < last + id; …)`.
    pub(super) fn runs_equally_often(&self, expr: ExprId, [counter, end]: [Value; 2]) -> bool {
        let ir = self.ir;
        let (Some((test, step)), ExprKind::Binary(BinaryOp::Less, _, limit)) = (self.frame.header, ir[expr].kind)
        else {
            return false;
        };
        if test != expr || self.scope != Scope::Workgroup {
            return false;
        }
        if counter.varies != 0 && end.varies != 0 {
            return counter.cause == end.cause && !counter.is_nonlinear && !end.is_nonlinear;
        }
        let ExprKind::Assign(Some(BinaryOp::Add), _, stride) = ir[step].kind else { return false };
        match (ir.constant_integer(limit), ir.constant_integer(stride)) {
            (Some(limit), Some(stride)) => {
                // The starts of a counter that is the id itself lie further apart than a short stride.
                let width = self.program.shader.unit.layout.local_size.iter().flatten().filter(|&&it| it > 1).min();
                let is_short = !counter.is_nonlinear && width.is_some_and(|&width| stride < width.into());
                stride > 1 && limit % stride == 0 && !is_short
            }
            _ => ir[limit].constness != Constness::Runtime && ir[stride].constness != Constness::Runtime,
        }
    }

    /// Whether a loop goes through the subgroups, as the last step of a reduction over the workgroup does.
    pub(super) fn counts_subgroups(&self, repeated: &Loop) -> bool {
        let ir = self.ir;
        let Some(ExprKind::Binary(BinaryOp::Less, _, limit)) = repeated.test.map(|test| ir[test].kind) else {
            return false;
        };
        variable_of(ir, unconverted(ir, limit))
            .is_some_and(|it| ir[it].qualifiers.builtin == Some(Builtin::NumSubgroups))
    }

    /// Takes what such a loop assigns to be uniform after it.
    pub(super) fn finish_reduction(&mut self, span: Span) {
        let ir = self.ir;
        let level = self.level();
        for &action in self.program.effects.actions_in(ir, span) {
            self.spend(1);
            let Some(index) = ir.assigned(action).and_then(|target| self.index(variable_of(ir, target)?)) else {
                continue;
            };
            for exit in &mut self.frame.constructs[level].arrivals {
                exit.slots.set(index, Slot { value: Value::default(), ..exit.slots.get(index) });
            }
        }
    }

    /// The value of a condition that is a constant, or that the constant flags of the present call decide.
    pub(super) fn outcome_of(&self, condition: ExprId) -> Option<bool> {
        /// Only so many operands of a chain of `&&` or `||` are looked at.
        const MOST_OPERANDS: usize = 8;
        let ir = self.ir;
        let flag = |expr: ExprId| match ir[expr].kind {
            ExprKind::Variable(variable) => {
                self.frame.flags.iter().find(|&&(flag, _)| flag == variable).map(|&(_, value)| value)
            }
            _ => ir.constant_integer(expr).map(|value| value != 0),
        };
        let operand = |expr: ExprId| match ir[expr].kind {
            ExprKind::Unary(UnaryOp::Not, negated) => flag(negated).map(|value| !value),
            _ => flag(expr),
        };
        let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) = ir[condition].kind else {
            return operand(condition);
        };
        let deciding = Some(op == BinaryOp::Or);
        let mut rest = condition;
        for _ in 0..MOST_OPERANDS {
            match ir[rest].kind {
                ExprKind::Binary(inner, _, right) if inner == op && operand(right) == deciding => return deciding,
                ExprKind::Binary(inner, left, _) if inner == op => rest = left,
                _ => break,
            }
        }
        if operand(rest) == deciding { deciding } else { None }
    }
}
