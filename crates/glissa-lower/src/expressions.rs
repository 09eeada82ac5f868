//! The walk over expressions: places, assignments and chains of operators.

use glissa_ir::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op};
use smallvec::SmallVec;

use crate::access::Place;
use crate::emit::{Evaluation, Marks};
use crate::{Lowerer, quirks};

impl Lowerer<'_> {
    /// Runs `lower` with operations turned into specialization constants, if `expr` is one.
    pub fn within<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluated_as(Evaluation::of(expr), lower)
    }

    pub fn value(&mut self, id: ExprId) -> Id {
        let expr = &self.ir[id];
        match expr.kind {
            ExprKind::Constant(values) => self.folded(expr.ty, values),
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::String(text) => self.string(self.names.text(text)),
            ExprKind::Function(function) => match self.functions.get(function) {
                Some(declared) => declared.id,
                None => self.unsupported(expr.span, "a function without a body, as an argument,"),
            },
            ExprKind::Variable(variable) if let Some(pointer) = self.plain_pointer(variable, expr) => {
                self.at(expr.at);
                let value = self.load_pointer(pointer, expr.precision);
                self.unstored(value, self.type_of(value), expr)
            }
            ExprKind::Variable(_)
            | ExprKind::Index(..)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Comma(..)
            | ExprKind::Select(..) => {
                let mut place = self.place(id);
                self.load(&mut place, expr)
            }
            _ => {
                let Some(value) = self.within(expr, |this| this.operation(expr)) else { return self.no_value(expr) };
                self.unstored(value, self.type_of(value), expr)
            }
        }
    }

    /// Evaluates an expression whose value nothing needs.
    pub fn discard(&mut self, id: ExprId) {
        match &self.ir[id] {
            expr @ Expr { kind: ExprKind::Assign(..), .. } => _ = self.within(expr, |this| this.operation(expr)),
            _ => drop(self.evaluate(id)),
        }
    }

    /// [`Self::evaluate`] for an expression that has a value.
    #[inline]
    pub fn place(&mut self, id: ExprId) -> Place {
        self.evaluate(id).unwrap_or_else(|| {
            let stand_in = self.no_value(&self.ir[id]);
            self.value_place(stand_in)
        })
    }

    #[cold]
    fn no_value(&mut self, expr: &Expr) -> Id {
        self.unsupported(expr.span, &format!("a value of type `{}`", self.ir.types.spell(expr.ty, self.names)))
    }

    /// Evaluates an expression, short of reading the variable that it may end in. A string has no place, and neither
    /// has most of what is `void`.
    pub fn evaluate(&mut self, id: ExprId) -> Option<Place> {
        let expr = &self.ir[id];
        let value = match expr.kind {
            ExprKind::Constant(_) | ExprKind::Binary(..) | ExprKind::Function(_) => self.value(id),
            ExprKind::String(_) => {
                self.value(id);
                return None;
            }
            ExprKind::Variable(variable) => {
                self.at(expr.at);
                let is_new = self.variables.id(variable).is_none();
                let place = self.variable_place(variable);
                if let Some(made) = self.variables.id(variable).filter(|_| is_new) {
                    self.take_precision_of_first_use(made, &self.ir[variable], expr);
                }
                return Some(place);
            }
            ExprKind::Index(base, index) => return Some(self.within(expr, |this| this.index(expr, base, index))),
            ExprKind::Member(base, index) => return Some(self.member(expr, base, index)),
            ExprKind::Swizzle(base, swizzle) => {
                self.at(expr.at);
                let mut place = self.place(base);
                self.make_unused_type(self.ir[base].ty);
                self.push_lanes(&mut place, swizzle.lanes().iter().map(|&lane| lane.into()));
                return Some(place);
            }
            ExprKind::Comma(..) => return self.sequence(id),
            ExprKind::Select(condition, yes, no) => return self.select(expr, condition, [yes, no]),
            _ => self.within(expr, |this| this.operation(expr))?,
        };
        Some(self.value_place(value))
    }

    fn operation(&mut self, expr: &Expr) -> Option<Id> {
        if self.debug.is_tracking() && !self.is_placed_late(expr) {
            self.at(self.expression_place(expr));
        }
        Some(match expr.kind {
            ExprKind::Assign(op, target, source) => self.assign(expr, op, target, source),
            ExprKind::Unary(op, operand) => self.unary(expr, op, operand),
            ExprKind::Convert(operand) => self.conversion(expr, operand),
            ExprKind::Construct(arguments) => self.constructor(expr, &self.ir.arguments[arguments]),
            ExprKind::Call(function, arguments) => self.call(expr, function, &self.ir.arguments[arguments])?,
            ExprKind::Builtin(builtin, arguments) => self.builtin_call(expr, builtin, &self.ir.arguments[arguments])?,
            ExprKind::Length(array) => self.length(expr, array),
            ExprKind::CopyObject(operand) => {
                let operand = self.value(operand);
                let copy = self.op(Op::CopyObject, self.type_of(operand), &[operand]);
                self.mark(copy, Marks::of(expr).without_contraction())
            }
            _ => self.unsupported(expr.span, "this expression"),
        })
    }

    fn sequence(&mut self, mut id: ExprId) -> Option<Place> {
        let mut rights = SmallVec::<[ExprId; 4]>::new();
        while let ExprKind::Comma(left, right) = self.ir[id].kind {
            rights.push(right);
            id = left;
        }
        let first = self.evaluate(id);
        rights.into_iter().rev().fold(first, |_, right| self.evaluate(right))
    }

    fn assign(&mut self, expr: &Expr, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Id {
        let mut place = self.place(target);
        let mut value = self.value(source);
        let target = &self.ir[target];
        self.at(expr.at);
        if let Some(op) = op {
            // The chain that the load makes is not kept for the store.
            let old = self.load(&mut place.clone(), target);
            value = self.binary(op, expr, target.ty, old, value);
        }
        self.store(&mut place, target.ty, value);
        value
    }

    fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: ExprId) -> Id {
        let scalar = self.sure_or(self.ir.types.scalar_of(expr.ty), Scalar::I32);
        let step = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => BinaryOp::Add,
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => BinaryOp::Subtract,
            UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement => {
                let (operand, ty) = (self.value(operand), self.result_type(expr));
                let op = match op {
                    UnaryOp::Negate if scalar.is_float() => Op::FNegate,
                    UnaryOp::Negate => Op::SNegate,
                    UnaryOp::Not => Op::LogicalNot,
                    _ => Op::Not,
                };
                return self.componentwise_unary(op, ty, operand, Marks::of(expr));
            }
        };
        let mut place = self.place(operand);
        let old = self.load(&mut place, &self.ir[operand]);
        let one = self.number(quirks::type_of_step(scalar), 1);
        let new = self.binary(step, expr, expr.ty, old, one);
        place.is_piece = true;
        self.store(&mut place, expr.ty, new);
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
    }

    /// `a + b + c + …` leans to the left, and is walked without recursion however long it is.
    fn chain(&mut self, mut id: ExprId) -> Id {
        let mut links = SmallVec::<[(&Expr, Evaluation, bool); 8]>::new();
        while let expr @ &Expr { kind: ExprKind::Binary(op, left, right), .. } = &self.ir[id] {
            let branches = self.short_circuits(op, right);
            links.push((expr, self.raise_evaluation(Evaluation::of(expr)), branches));
            self.at(expr.at);
            if branches {
                self.bool_type();
            }
            id = left;
        }
        let mut value = self.value(id);
        for (expr, outer, branches) in links.into_iter().rev() {
            let ExprKind::Binary(op, left, right) = expr.kind else { continue };
            value = if branches {
                self.short_circuit(op, value, right)
            } else {
                let right = self.value(right);
                self.binary(op, expr, self.ir[left].ty, value, right)
            };
            self.restore_evaluation(outer);
        }
        value
    }
}
