//! The walk over expressions: places, assignments and chains of operators.

use glissa_ir::{BinaryOp, Constness, Expr, ExprId, ExprKind, Precision, UnaryOp};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op};
use smallvec::SmallVec;

use crate::access::Place;
use crate::emit::Marks;
use crate::{Lowerer, conversions};

impl Lowerer<'_> {
    /// Runs `lower` with operations turned into specialization constants, if `expr` is one.
    pub fn within<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        if expr.constness == Constness::Specialization { self.specialize(lower) } else { lower(self) }
    }

    pub fn value(&mut self, id: ExprId) -> Id {
        let expr = &self.ir[id];
        match expr.kind {
            ExprKind::Constant(values) => self.folded(expr.ty, values),
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::String(text) => self.string(self.names.text(text)),
            ExprKind::Function(function) => self.functions.get(&function).map_or(0, |declared| declared.id),
            ExprKind::Variable(variable) if let Some(pointer) = self.plain_pointer(variable, expr) => {
                self.at(expr.at);
                let value = self.load_pointer(pointer, expr.precision);
                self.unstored(value, self.module.type_of(value), expr)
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
                let value = self.within(expr, |this| this.operation(expr));
                self.unstored(value, self.module.type_of(value), expr)
            }
        }
    }

    /// The value of one of a list of arguments. A variable that repeats the argument before it is not read again.
    pub fn next_argument(&mut self, arguments: &[ExprId], earlier: &[Id]) -> Id {
        let index = earlier.len();
        match (index.checked_sub(1).map(|before| self.ir[arguments[before]].kind), self.ir[arguments[index]].kind) {
            (Some(ExprKind::Variable(before)), ExprKind::Variable(this))
                if before == this && self.module.op(earlier[index - 1]) != Op::Variable =>
            {
                earlier[index - 1]
            }
            _ => self.value(arguments[index]),
        }
    }

    /// Evaluates an expression whose value nothing needs.
    pub fn discard(&mut self, id: ExprId) {
        match &self.ir[id] {
            expr @ Expr { kind: ExprKind::Assign(..), .. } => _ = self.within(expr, |this| this.operation(expr)),
            _ => drop(self.place(id)),
        }
    }

    /// Evaluates an expression, short of reading the variable that it may end in.
    pub fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.ir[id];
        let value = match expr.kind {
            ExprKind::Constant(_) | ExprKind::Binary(..) | ExprKind::String(_) | ExprKind::Function(_) => {
                self.value(id)
            }
            ExprKind::Variable(variable) => {
                self.at(expr.at);
                // A built-in has no precision of its own in desktop GLSL, and takes that of its first use.
                let is_new = self.variables.ids[variable.index()] == 0;
                let place = self.variable_place(variable);

                if is_new && self.ir[variable].qualifiers.precision == Precision::None {
                    self.relax(self.variables.ids[variable.index()], expr.precision);
                }
                return place;
            }
            ExprKind::Index(base, index) => return self.within(expr, |this| this.index(expr, base, index)),
            ExprKind::Member(base, index) => return self.member(expr, base, index),
            ExprKind::Swizzle(base, swizzle) => {
                self.at(expr.at);
                let mut place = self.place(base);
                // The vector's own type is made, although in a block or under a swizzle no value may have it.
                self.ty(self.ir[base].ty);
                self.push_lanes(&mut place, swizzle.lanes().iter().map(|&lane| lane.into()));
                return place;
            }
            ExprKind::Comma(..) => return self.sequence(id),
            ExprKind::Select(condition, yes, no) => return self.select(expr, condition, [yes, no]),
            _ => self.within(expr, |this| this.operation(expr)),
        };
        self.value_place(value)
    }

    fn operation(&mut self, expr: &Expr) -> Id {
        if self.debug.is_tracking && !self.is_placed_late(expr) {
            self.at(self.expression_place(expr));
        }
        match expr.kind {
            ExprKind::Assign(op, target, source) => self.assign(expr, op, target, source),
            ExprKind::Unary(op, operand) => self.unary(expr, op, operand),
            ExprKind::Convert(operand) => self.conversion(expr, operand),
            ExprKind::Construct(arguments) => self.constructor(expr, &self.ir.arguments[arguments]),
            ExprKind::Call(function, arguments) => self.call(expr, function, &self.ir.arguments[arguments]),
            ExprKind::Builtin(builtin, arguments) => self.builtin_call(expr, builtin, &self.ir.arguments[arguments]),
            ExprKind::Length(array) => self.length(expr, array),
            ExprKind::CopyObject(operand) => {
                let operand = self.value(operand);
                let copy = self.op(Op::CopyObject, self.module.type_of(operand), &[operand]);
                self.mark(copy, Marks::of(expr).without_contraction())
            }
            _ => self.unsupported(expr.span, "this expression"),
        }
    }

    fn sequence(&mut self, mut id: ExprId) -> Place {
        let mut rights = SmallVec::<[ExprId; 4]>::new();
        while let ExprKind::Comma(left, right) = self.ir[id].kind {
            rights.push(right);
            id = left;
        }
        let first = self.place(id);
        rights.into_iter().rev().fold(first, |_, right| self.place(right))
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
        let scalar = self.ir.types.scalar_of(expr.ty).unwrap_or(Scalar::I32);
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
        // Unsigned integers step by a signed 1.
        let one = self
            .number(if scalar.is_unsigned() { conversions::integer(scalar.bits(), Scalar::I32) } else { scalar }, 1);
        let new = self.binary(step, expr, expr.ty, old, one);
        place.is_piece = true;
        self.store(&mut place, expr.ty, new);
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
    }

    /// `a + b + c + …` leans to the left, and is walked without recursion however long it is.
    fn chain(&mut self, mut id: ExprId) -> Id {
        let mut links = SmallVec::<[(&Expr, bool, bool); 8]>::new();
        while let expr @ &Expr { kind: ExprKind::Binary(op, left, right), .. } = &self.ir[id] {
            let branches = self.short_circuits(op, right);
            links.push((expr, self.specializing, branches));
            self.specializing |= expr.constness == Constness::Specialization;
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
            self.specializing = outer;
        }
        value
    }
}
