//! What expressions and functions change, and the order in which functions call each other.

use glissa_ir::walk::statements;
use glissa_ir::{Direction, ExprId, ExprKind, FunctionId, Ir, Jump, StmtKind, Storage};
use glissa_source::Span;

use crate::Shader;
use crate::arguments::{changes_something, direction};
use crate::places::variable_of;
use crate::spans::whole_span;

pub struct Effects {
    /// The functions with a body. Each comes after those that it calls, unless they call it too, which linking refuses.
    pub callees_first: Vec<FunctionId>,
    /// Whether the shader has `main`, and the body of each function that it calls. If not, other shaders belong to it.
    pub is_whole_stage: bool,
    /// The assignments, increments and calls that may change something, in the order in which they end.
    actions: Vec<ExprId>,
    /// By function.
    is_pure: Vec<bool>,
}

impl Effects {
    pub fn of(shader: &Shader) -> Effects {
        let ir = shader.ir;
        let is_action = |&expr: &ExprId| match ir[expr].kind {
            ExprKind::Assign(..) | ExprKind::Call(..) => true,
            ExprKind::Unary(op, _) => op.writes(),
            ExprKind::Builtin(id, _) => changes_something(id),
            _ => false,
        };
        let mut actions: Vec<ExprId> = shader.expressions().filter(is_action).collect();
        actions.sort_by_cached_key(|&action| ir[action].span.end().position());
        let mut calls = shader.unit.functions.iter().flat_map(|&id| &ir[id].calls);
        let mut effects = Effects {
            callees_first: callees_first(shader),
            is_whole_stage: shader.unit.entry_point.is_some()
                && !shader.is_library
                && calls.all(|&(callee, _)| ir[callee].body.is_some()),
            actions,
            is_pure: vec![false; ir.functions.len()],
        };
        for index in 0..effects.callees_first.len() {
            let function = effects.callees_first[index];
            effects.is_pure[function.index()] = effects.only_computes(ir, function);
        }
        effects
    }

    /// Whether a call of the function does nothing but give its result.
    pub fn is_pure(&self, function: FunctionId) -> bool {
        self.is_pure[function.index()]
    }

    /// The assignments, increments and calls that end within a span.
    pub fn actions_in(&self, ir: &Ir, span: Span) -> &[ExprId] {
        let first = self.actions.partition_point(|&action| ir[action].span.end() < span.start());
        let end = self.actions.partition_point(|&action| ir[action].span.end() <= span.end());
        &self.actions[first..end.max(first)]
    }

    /// Whether evaluating `expr` changes anything.
    pub fn has_any(&self, ir: &Ir, expr: ExprId) -> bool {
        let span = ir[expr].span;
        let is_pure_call =
            |action: ExprId| matches!(ir[action].kind, ExprKind::Call(callee, _) if self.is_pure(callee));
        // An assignment around `expr` may end where it does.
        self.actions_in(ir, span).iter().any(|&it| ir[it].span.start() >= span.start() && !is_pure_call(it))
    }

    fn only_computes(&self, ir: &Ir, id: FunctionId) -> bool {
        let function = &ir[id];
        let is_own = |place| {
            variable_of(ir, place).is_some_and(|variable| {
                use Storage::*;
                matches!(ir[variable].qualifiers.storage, Temporary | ReadOnly | Parameter(Direction::In))
            })
        };
        let stays_inside = |&action: &ExprId| match ir[action].kind {
            ExprKind::Call(callee, _) => self.is_pure(callee),
            _ => ir.assigned(action).is_some_and(is_own),
        };
        let ends_invocation = |kind: &StmtKind| match kind {
            StmtKind::Jump(jump) => !matches!(jump, Jump::Break | Jump::Continue),
            _ => false,
        };
        function.parameters.iter().all(|&parameter| direction(ir, parameter) == Direction::In)
            && self.actions_in(ir, whole_span(function)).iter().all(stays_inside)
            && !statements(function.statements()).any(|statement| ends_invocation(&statement.kind))
    }
}

fn callees_first(shader: &Shader) -> Vec<FunctionId> {
    let ir = shader.ir;
    let mut order = Vec::with_capacity(shader.unit.functions.len());
    let mut is_seen = vec![false; ir.functions.len()];
    let mut open = Vec::new();
    for &root in &shader.unit.functions {
        if !std::mem::replace(&mut is_seen[root.index()], true) {
            open.push((root, ir[root].calls.iter()));
        }
        while let Some((function, calls)) = open.last_mut() {
            let Some(&(callee, _)) = calls.next() else {
                order.push(*function);
                open.pop();
                continue;
            };
            if ir[callee].body.is_some() && !std::mem::replace(&mut is_seen[callee.index()], true) {
                open.push((callee, ir[callee].calls.iter()));
            }
        }
    }
    order
}
