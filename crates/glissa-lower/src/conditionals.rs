//! The operators that may branch: `&&`, `||` and `?:`.

use glissa_builtins::BuiltinFunction;
use glissa_ir::{
    BinaryOp, Constness, Direction, Expr, ExprId, ExprKind, Precision, SelectionControl, Storage, Type, TypeId, UnaryOp,
};
use glissa_language::SpirvVersion;
use glissa_spirv::{Id, Op};

use crate::Lowerer;
use crate::access::Place;

impl Lowerer<'_> {
    /// Whether `&&` or `||` branches. It does not around a right operand that is cheap and has no effect. It does
    /// even among specialization constants: `const bool X = A && (B || C);` is computed where `X` is first used.
    pub fn short_circuits(&self, op: BinaryOp, right: ExprId) -> bool {
        use BinaryOp::*;
        if !matches!(op, And | Or) || self.needs_constant() {
            return false;
        }
        let is_leaf = |id: ExprId| match self.ir[id].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => matches!(
                self.ir[variable].qualifiers.storage,
                Storage::Temporary
                    | Storage::Global
                    | Storage::Const
                    | Storage::ReadOnly
                    | Storage::Uniform
                    | Storage::Parameter(Direction::In | Direction::InOut)
            ),
            _ => false,
        };
        let is_cheap = match self.ir[right].kind {
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Convert(_) | ExprKind::Member(..) => true,
            ExprKind::Binary(op, ..) => {
                matches!(op, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual | Xor)
            }
            ExprKind::Index(_, index) => self.ir.constant(index).is_some(),
            ExprKind::Builtin(builtin, _) => {
                matches!(BuiltinFunction::of(builtin), BuiltinFunction::Any | BuiltinFunction::All)
            }
            _ => return !is_leaf(right),
        };
        !(is_cheap && self.ir.operands(right).all(is_leaf))
    }

    pub fn short_circuit(&mut self, op: BinaryOp, left: Id, right: ExprId) -> Id {
        let (ty, left_block) = (self.bool_type(), self.label());
        let condition = if op == BinaryOp::Or { self.compute(Op::LogicalNot, ty, &[left]) } else { left };
        let selection = self.begin_if(condition, SelectionControl::None);
        let (right, right_block) = (self.value(right), self.label());
        self.end_if(selection);
        self.op(Op::Phi, ty, &[left, left_block, right, right_block])
    }

    pub fn select(&mut self, expr: &Expr, condition: ExprId, sides: [ExprId; 2]) -> Option<Place> {
        let condition = self.value(condition);
        let is_selectable = match self.ir.types[expr.ty] {
            Type::Void | Type::CoopMatrix(_) => false,
            Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) => true,
            _ => self.version >= SpirvVersion::V1_4,
        };
        let is_free = |side: &ExprId| {
            matches!(self.ir[*side].kind, ExprKind::Variable(_)) || self.ir[*side].constness != Constness::Runtime
        };
        if is_selectable && sides.iter().all(is_free) {
            let value = self.within(expr, |this| this.select_without_branch(expr, condition, sides));
            return Some(self.value_place(value));
        }
        let result = (expr.ty != TypeId::VOID).then(|| {
            let ty = self.selected_type(expr, sides[0]);
            self.temporary(ty, None, expr.precision)
        });
        let mut selection = self.begin_if(condition, SelectionControl::None);
        for (index, side) in sides.into_iter().enumerate() {
            if index == 1 {
                self.begin_else(&mut selection);
            }
            if let (Some(mut place), Some(result)) = (self.evaluate(side), result) {
                let value = self.load(&mut place, &self.ir[side]);
                self.store(&mut self.pointer_place(result), expr.ty, value);
            }
        }
        self.end_if(selection);
        result.map(|result| self.pointer_place(result))
    }

    fn select_without_branch(&mut self, expr: &Expr, mut condition: Id, sides: [ExprId; 2]) -> Id {
        let ty = self.result_type(expr);
        let values = sides.map(|side| self.value(side));
        self.at(expr.at);
        if self.version < SpirvVersion::V1_4 && self.is_vector(values[0]) {
            condition = self.widen(condition, ty, Precision::None);
        }
        let [yes, no] = values.map(|value| self.relayout(value, ty));
        self.compute(Op::Select, ty, &[condition, yes, no])
    }
}
