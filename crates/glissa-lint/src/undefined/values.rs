//! Evaluates expressions: their terms, and the holes that loads and copies move.

use glissa_ir::{BinaryOp, ExprId, ExprKind, Type, TypeId, UnaryOp};
use glissa_language::Scalar;

use super::holes::{Holes, Origin};
use super::terms::{Operator, Term};
use super::{State, Value, Walk};
use crate::flow::Analysis;

fn constructor(ty: TypeId) -> Operator {
    Operator::Construct(ty.index() as u32)
}

impl Walk<'_, '_> {
    /// Evaluates an expression whose value is needed, and so must have no holes.
    pub(super) fn compute(&mut self, expr: ExprId, state: &mut State) -> Term {
        let ir = self.ir;
        match ir[expr].kind {
            ExprKind::Constant(values) => match ir.values[values] {
                [value] => self.terms.number(value.as_f64()),
                // Two tests against equal vectors must agree.
                ref values @ [_, _, ..] if self.is_testing && values.len() <= 4 => {
                    values.iter().fold(Term::default(), |all, value| {
                        let number = self.terms.number(value.as_f64());
                        self.terms.apply(constructor(ir[expr].ty), all, number)
                    })
                }
                _ => self.terms.unknown(),
            },
            ExprKind::Variable(_)
            | ExprKind::Index(..)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Call(..) => {
                let value = self.load(expr, state);
                self.require(expr, value, state);
                value.term
            }
            ExprKind::Length(array) => {
                let array = self.load(array, state).term;
                self.terms.apply(Operator::Length, array, array)
            }
            ExprKind::Assign(None, target, value) => {
                let value = if self.is_private(target) { self.copy(value, state) } else { self.evaluate(value, state) };
                self.store(target, value, state);
                value.term
            }
            ExprKind::Assign(Some(op), target, value) => {
                let operand = self.evaluate(value, state).term;
                let old = self.read_for_update(expr, target, state);
                let new = self.binary_term(expr, op, old, operand);
                self.write(target, new.into(), state);
                new
            }
            ExprKind::Unary(op, target) if op.writes() => {
                let old = self.read_for_update(expr, target, state);
                let is_up = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
                let new = self.terms.offset(old, if is_up { 1.0 } else { -1.0 });
                self.write(target, new.into(), state);
                if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let operand = self.evaluate(operand, state).term;
                self.negated(operand)
            }
            ExprKind::Unary(op, operand) => self.function_of(expr, Operator::Unary(op as u8), &[operand], state),
            ExprKind::CopyObject(operand) => self.evaluate(operand, state).term,
            ExprKind::Construct(list) => self.construct(expr, &ir.arguments[list], state),
            ExprKind::Builtin(id, list) => self.call_builtin(expr, id, &ir.arguments[list], state),
            _ => self.terms.unknown(),
        }
    }

    fn negated(&mut self, term: Term) -> Term {
        let truth = self.terms.truth(term);
        let negated = self.terms.logic.not(truth);
        self.terms.of_truth(negated)
    }

    /// Whether a later test may gain from knowing how the result was made.
    pub(super) fn is_worth_a_term(&self, expr: ExprId) -> bool {
        self.is_testing || matches!(self.ir[expr].ty, TypeId::BOOL | TypeId::INT | TypeId::UINT)
    }

    /// Evaluates an operation whose result depends on its operands alone.
    pub(super) fn function_of(&mut self, expr: ExprId, op: Operator, operands: &[ExprId], state: &mut State) -> Term {
        let is_worth = self.is_worth_a_term(expr);
        let mut term = Term::default();
        for &operand in operands {
            let operand = self.evaluate(operand, state).term;
            if is_worth {
                term = self.terms.apply(op, term, operand);
            }
        }
        if term == Term::default() { self.terms.unknown() } else { term }
    }

    fn construct(&mut self, expr: ExprId, arguments: &[ExprId], state: &mut State) -> Term {
        let ty = self.ir[expr].ty;
        // `vec3(v)` and `mat3(m)` leave out some components of their argument.
        if let &[argument] = arguments
            && self.ir.types.scalar_of(ty).is_some()
            && self.program.parts.width(self.ir[argument].ty) > self.program.parts.width(ty)
        {
            let value = self.load(argument, state);
            let is_vector = matches!(self.ir.types[self.ir[argument].ty], Type::Vector(..));
            let used = self.program.parts.all(if is_vector { ty } else { TypeId::FLOAT });
            let holes = self.holes.map_masks(value.holes, |mask| mask & used);
            self.require(argument, Value { holes, ..value }, state);
            return self.terms.apply(constructor(ty), value.term, value.term);
        }
        self.function_of(expr, constructor(ty), arguments, state)
    }

    pub(super) fn binary_term(&mut self, expr: ExprId, op: BinaryOp, left: Term, right: Term) -> Term {
        use BinaryOp::*;
        if !self.is_worth_a_term(expr) {
            return self.terms.unknown();
        }
        let (ExprKind::Binary(_, operand, other) | ExprKind::Assign(_, operand, other)) = self.ir[expr].kind else {
            return self.terms.unknown();
        };
        let (Type::Scalar(scalar), Type::Scalar(_)) =
            (self.ir.types[self.ir[operand].ty], self.ir.types[self.ir[expr].ty])
        else {
            // Of vectors and other composites, it is only known that `a != b` is `!(a == b)`.
            let positive = if op == NotEqual { Equal } else { op };
            let term = self.terms.apply(Operator::Binary(positive as u8), left, right);
            return if op == NotEqual { self.negated(term) } else { term };
        };
        let constant = if scalar.is_integer() { self.terms.as_number(right) } else { None };
        let formula = match (op, constant) {
            (And | Or, _) => {
                let [a, b] = [left, right].map(|term| self.terms.truth(term));
                if op == And { self.terms.logic.and(a, b) } else { self.terms.logic.or(a, b) }
            }
            (Less | Greater | LessEqual | GreaterEqual, _) => {
                self.note_search([operand, other], [left, right]);
                self.terms.compare(op, left, right, scalar)
            }
            (Equal, _) if self.is_case(other) => {
                let holds = self.terms.compare(op, left, right, scalar);
                self.note_case(operand, left, holds);
                holds
            }
            (Equal | NotEqual | Xor, _) => self.terms.compare(op, left, right, scalar),
            (Add, Some(amount)) => return self.terms.offset(left, amount),
            (Subtract, Some(amount)) => return self.terms.offset(left, -amount),
            _ => return self.arithmetic(op, left, right, scalar),
        };
        self.terms.of_truth(formula)
    }

    /// The result of an operator on scalars, with its range if a constant on the right limits that.
    fn arithmetic(&mut self, op: BinaryOp, left: Term, right: Term, scalar: Scalar) -> Term {
        let term = self.terms.apply(Operator::Binary(op as u8), left, right);
        let is_positive_integer = |value: &f64| scalar.is_integer() && (1.0..f64::from(i32::MAX)).contains(value);
        match (op, self.terms.as_number(right).filter(is_positive_integer)) {
            (BinaryOp::BitAnd, Some(mask)) => self.terms.bounded(term, 0, mask as i32),
            // The remainder of a negative number is undefined.
            (BinaryOp::Remainder, Some(divisor)) => self.terms.bounded(term, 0, divisor as i32 - 1),
            (BinaryOp::ShiftRight, Some(count)) if count < 32.0 => match self.terms.range(left) {
                Some((least, most)) => self.terms.bounded(term, least >> count as u32, most >> count as u32),
                None if scalar == Scalar::U32 => self.terms.bounded(term, 0, (u32::MAX >> count as u32) as i32),
                None => term,
            },
            _ => term,
        }
    }

    pub(super) fn converted(&mut self, expr: ExprId, operand: Term) -> Term {
        let ty = self.ir[expr].ty;
        let ExprKind::Convert(from) = self.ir[expr].kind else { return operand };
        match (self.ir[from].ty, ty) {
            // This takes the value to fit both types, which can only hide a path.
            (TypeId::INT | TypeId::UINT, TypeId::INT | TypeId::UINT) => operand,
            (TypeId::BOOL, TypeId::INT | TypeId::UINT | TypeId::FLOAT) => {
                let truth = self.terms.truth(operand);
                let [one, zero] = [1.0, 0.0].map(|number| self.terms.number(number));
                self.terms.choice(truth, one, zero)
            }
            _ if self.is_worth_a_term(expr) => self.terms.apply(constructor(ty), operand, operand),
            _ => self.terms.unknown(),
        }
    }

    /// Evaluates an expression, and keeps the holes of its value.
    pub(super) fn load(&mut self, expr: ExprId, state: &mut State) -> Value {
        let ir = self.ir;
        let (whole, term) = match ir[expr].kind {
            ExprKind::Variable(variable) => return self.value_of(variable, state),
            ExprKind::Call(callee, list) => return self.call(expr, callee, &ir.arguments[list], state),
            ExprKind::Member(base, index) => {
                let is_reference = matches!(ir.types[ir[base].ty], Type::Reference(_));
                let whole = if is_reference { self.evaluate(base, state) } else { self.load(base, state) };
                (whole, self.terms.part(whole.term, index))
            }
            ExprKind::Index(base, index) => {
                let whole = self.load(base, state);
                let term = match ir.constant_integer(index) {
                    Some(index) => self.terms.part(whole.term, index as u32),
                    None => {
                        let index = self.evaluate(index, state).term;
                        self.terms.apply(Operator::Index, whole.term, index)
                    }
                };
                (whole, term)
            }
            ExprKind::Swizzle(base, swizzle) => {
                let is_by_component = matches!(ir[base].kind, ExprKind::Binary(..))
                    && ir.operands(base).all(|operand| !matches!(ir.types[ir[operand].ty], Type::Matrix(..)));
                let was_narrowing = std::mem::replace(&mut self.is_narrowing, is_by_component);
                let whole = self.load(base, state);
                self.is_narrowing = was_narrowing;
                let operator = Operator::Swizzle(swizzle.lanes);
                let term = if self.is_testing {
                    self.terms.apply(operator, whole.term, whole.term)
                } else {
                    self.terms.unknown()
                };
                (whole, term)
            }
            _ => return self.evaluate(expr, state),
        };
        if whole.holes.is_empty() {
            return term.into();
        }
        let Some((_, step)) = self.program.parts.step(expr) else { return term.into() };
        Value { term, holes: self.holes.map_masks(whole.holes, |mask| step.narrow_surely(mask)) }
    }

    /// Evaluates what is assigned or returned. It is no fault to copy a structure or an array of which only some is
    /// written, so that keeps its holes.
    pub(super) fn copy(&mut self, expr: ExprId, state: &mut State) -> Value {
        let ty = self.ir[expr].ty;
        if self.ir.types.scalar_of(ty).is_some() {
            return self.evaluate(expr, state);
        }
        let value = self.load(expr, state);
        // A hole that covers the whole value is reported here. The others go with the copy.
        let all = self.program.parts.all(ty);
        let own = self.holes.get(value.holes).into_iter().filter(|hole| !matches!(hole.origin, Origin::Caller(_)));
        let (whole, partial): (Holes, Holes) = own.partition(|hole| hole.mask == all);
        let holes = self.holes.add(&whole);
        self.require(expr, Value { holes, ..value }, state);
        Value { holes: self.holes.add(&partial), ..value }
    }
}
