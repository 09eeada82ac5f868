//! Specialization constants that are built on others: their defaults, and how deep they nest.

use glissa_ir::{BinaryOp, ExprId, ExprKind, Ir, TypeId, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::fold;
use crate::fold::Values;

/// Operators within one another, counted through the specialization constants that they name.
const MAX_SPECIALIZATION_DEPTH: u32 = 255;

/// What is kept about specialization constants.
#[derive(Default)]
pub(crate) struct Specializations {
    /// The one expression that stands for each in types.
    in_types: FxHashMap<VariableId, ExprId>,
    /// How deep the value of each derived one nests.
    depths: FxHashMap<VariableId, u32>,
    /// The default of each derived scalar or vector.
    defaults: FxHashMap<VariableId, Values>,
    /// The derived ones that have a quotient in them.
    quotients: FxHashSet<VariableId>,
}

impl Specializations {
    /// The first `mention` of a constant in a type stands for all, so that such types are equal.
    pub fn in_types(&mut self, constant: VariableId, mention: ExprId) -> ExprId {
        *self.in_types.entry(constant).or_insert(mention)
    }

    /// The integer that `expr` is when nothing is specialized.
    pub fn default_of(&self, ir: &Ir, expr: ExprId) -> Option<i64> {
        Some(fold::default_value(ir, &self.defaults, expr)?.first()?.as_i64())
    }

    /// Whether `expr` has a quotient in it, also by way of the constants that it names.
    pub fn divides(&self, ir: &Ir, expr: ExprId) -> bool {
        ir.subexpressions(expr).any(|part| match ir[part].kind {
            ExprKind::Binary(op, ..) => matches!(op, BinaryOp::Divide | BinaryOp::ShiftRight),
            ExprKind::Variable(id) => self.quotients.contains(&id),
            _ => false,
        })
    }

    pub fn deepest(&self) -> u32 {
        self.depths.values().copied().max().unwrap_or(0)
    }

    /// Finds and keeps how deep the `value` of a constant nests. A chain of operators counts once.
    pub fn measure(&mut self, ir: &Ir, constant: VariableId, value: ExprId) -> u32 {
        let mut deepest = 0;
        let mut pending = vec![(value, 1)];
        while let Some((expr, depth)) = pending.pop() {
            let (below, chained) = match ir[expr].kind {
                ExprKind::Variable(other) => (self.depths.get(&other).copied().unwrap_or(0), None),
                ExprKind::Binary(_, left, _) if matches!(ir[left].kind, ExprKind::Binary(..)) => (0, Some(left)),
                _ => (0, None),
            };
            deepest = deepest.max(depth + below);
            pending.extend(ir.operands(expr).map(|next| (next, depth + u32::from(Some(next) != chained))));
        }
        self.depths.insert(constant, deepest);
        deepest
    }
}

/// Records a constant that is computed from others. Its depth is limited, because lowering recurses through them.
pub(super) fn note_derived(cx: &mut Context, constants: &mut Specializations, id: VariableId, value: ExprId) {
    if cx.scalar(cx.type_of(value)).is_some() {
        let default = fold::default_value(cx.ir, &constants.defaults, value);
        constants.defaults.extend(default.map(|default| (id, default)));
    }
    if constants.divides(cx.ir, value) {
        constants.quotients.insert(id);
    }
    if constants.measure(cx.ir, id, value) > MAX_SPECIALIZATION_DEPTH {
        error!(
            cx,
            LimitExceeded, cx.ir[id].span, "specialization constants nest at most {MAX_SPECIALIZATION_DEPTH} deep"
        );
        cx.ir[id].ty = TypeId::ERROR;
    }
}
