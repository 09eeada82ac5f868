//! Unary, binary, conditional, comma and assignment operators.

use glissa_ir::{BinaryOp, Constness, ExprId, ExprKind, Precision, Type, TypeId, UnaryOp, Value};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;
use glissa_syntax::tree;

use super::operands::{self, is_shift, symbol};
use crate::checker::Checker;
use crate::{features, fold};

/// What can be done with a whole structure or array.
#[derive(Clone, Copy, PartialEq)]
enum WholeUse {
    Assignment,
    Comparison,
}

impl Checker<'_> {
    pub(super) fn unary_expression(&mut self, op: tree::UnaryOp, operand: ExprId, at: Span, span: Span) -> ExprId {
        let (op, text) = match op {
            tree::UnaryOp::Plus => (None, "+"),
            tree::UnaryOp::Negate => (Some(UnaryOp::Negate), "-"),
            tree::UnaryOp::Not => (Some(UnaryOp::Not), "!"),
            tree::UnaryOp::Complement => (Some(UnaryOp::Complement), "~"),
            tree::UnaryOp::PreIncrement => (Some(UnaryOp::PreIncrement), "++"),
            tree::UnaryOp::PreDecrement => (Some(UnaryOp::PreDecrement), "--"),
            tree::UnaryOp::PostIncrement => (Some(UnaryOp::PostIncrement), "++"),
            tree::UnaryOp::PostDecrement => (Some(UnaryOp::PostDecrement), "--"),
        };
        let ty = self.type_of(operand);
        let Some(op) = op.filter(|_| ty != TypeId::ERROR) else { return operand };
        let writes = op.writes();
        if op == UnaryOp::Complement {
            self.require(&features::INTEGER_OPERATORS, at);
        }
        let is_writable = !writes || self.check_writable(operand, at);
        self.check_readable(operand, at);
        self.require_arithmetic(ty, "arithmetic", at);
        let fits = |scalar: &Scalar| match op {
            UnaryOp::Not => ty == TypeId::BOOL,
            UnaryOp::Complement => scalar.is_integer(),
            _ => *scalar != Scalar::Bool && !scalar.is_storage_float(),
        };
        let Some(scalar) = self.scalar(ty).filter(fits) else {
            let problem = problem!(BadOperands, at, "`{text}` does not apply to `{}`", self.spell(ty));
            let is_bvec = op == UnaryOp::Not && self.scalar(ty) == Some(Scalar::Bool);
            self.report(if is_bvec { problem.help("`not(…)` inverts each component") } else { problem });
            return self.invalid(span);
        };
        let node = match self.ir.constant(operand) {
            _ if !is_writable => return operand,
            Some(values) => {
                let values: fold::Values = values.iter().map(|&value| fold::unary(op, value, scalar)).collect();
                self.constant(ty, &values, span)
            }
            None => self.node(ExprKind::Unary(op, operand), ty, span),
        };
        (self.ir[node].precision, self.ir[node].at) = (self.ir[operand].precision, at);
        if self.ir[operand].constness == Constness::Specialization && !scalar.is_float() {
            self.ir[node].constness = Constness::Specialization;
        }
        self.inherit_nonuniform(node, operand);
        node
    }

    pub(super) fn binary_expression(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> ExprId {
        self.require_integer_operator(op, at);
        let span = self.span_of(left).to(self.span_of(right));
        if self.is_error(left) || self.is_error(right) {
            return self.invalid(span);
        }
        for operand in [left, right] {
            self.check_readable(operand, at);
            self.require_arithmetic(self.type_of(operand), "arithmetic", at);
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && !self.check_whole_value(left, WholeUse::Comparison, at)
        {
            return self.invalid(span);
        }
        self.binary(op, left, right, at).unwrap_or_else(|| {
            self.report_operands(symbol(op), left, right, at);
            self.invalid(span)
        })
    }

    fn report_operands(&mut self, operator: &str, left: ExprId, right: ExprId, at: Span) {
        let [a, b] = [left, right].map(|operand| self.spell(self.type_of(operand)));
        let mut problem = problem!(BadOperands, at, "`{operator}` does not apply to `{a}` and `{b}`");
        problem = problem.label(self.span_of(left), a).label(self.span_of(right), b);
        if matches!(operator, "<" | ">" | "<=" | ">=") && matches!(self.shape(self.type_of(left)), Type::Vector(..)) {
            problem = problem.help("vectors are compared with `lessThan`, `greaterThan` and their like");
        } else if operator == "%" && self.scalar(self.type_of(left)).is_some_and(Scalar::is_float) {
            problem = problem.help("the remainder of floats is `mod(…)`");
        }
        self.report(problem);
    }

    /// Whether `expr` can be assigned or compared as a whole.
    fn check_whole_value(&mut self, expr: ExprId, whole: WholeUse, at: Span) -> bool {
        let ty = self.type_of(expr);
        if self.scalar(ty).is_some() {
            return true;
        }
        let (types, errors) = (&self.ir.types, self.error_count());
        let verb = if whole == WholeUse::Comparison { "compared" } else { "assigned" };
        let has_array = types.contains(ty, |part| matches!(part, Type::Array(..)));
        let has_handle = types.contains_opaque(ty) && !self.is_on(Extension::ARB_bindless_texture, at);
        let is_specialized =
            types.contains(ty, |part| matches!(part, Type::Array(_, glissa_ir::Length::Specialized { .. })));
        if has_array {
            self.require(&features::ARRAY_OBJECTS, at);
        }
        rules!(self, BadOperands, at;
            has_handle => "`{}` is or holds an opaque type, and cannot be {verb}", self.spell(ty);
            is_specialized => "an array whose size is a specialization constant cannot be {verb} as a whole";
            whole == WholeUse::Comparison && matches!(self.shape(ty), Type::Reference(_))
                => "buffer references cannot be compared";
        );
        self.error_count() == errors
    }

    /// Gives both operands one component type.
    fn balance(&mut self, left: ExprId, right: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
        match (self.scalar(self.type_of(left)), self.scalar(self.type_of(right))) {
            (Some(a), Some(b)) if a != b => {
                if [left, right].iter().any(|&operand| matches!(self.shape(self.type_of(operand)), Type::CoopMatrix(_)))
                {
                    return None;
                }
                let common = self.common_scalar(a, b, at).filter(|_| self.storage_converts(a, b, at))?;
                Some((self.convert(left, common), self.convert(right, common)))
            }
            _ => Some((left, right)),
        }
    }

    /// `left op right`, if the operator applies.
    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> Option<ExprId> {
        if [left, right].iter().any(|&operand| matches!(self.shape(self.type_of(operand)), Type::Reference(_))) {
            return self.reference_arithmetic(op, left, right, at);
        }
        if [left, right].iter().any(|&it| self.scalar(self.type_of(it)).is_some_and(Scalar::is_storage_float)) {
            return None;
        }
        let (left, right) = if is_shift(op) { (left, right) } else { self.balance(left, right, at)? };
        let (a, b) = (self.type_of(left), self.type_of(right));
        let ty = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => self.is_comparable(a, b).then_some(TypeId::BOOL)?,
            _ => operands::result(&self.ir.types, op, a, b)?,
        };
        let node = self.node(ExprKind::Binary(op, left, right), ty, self.span_of(left).to(self.span_of(right)));
        self.ir[node].at = at;
        self.binary_precision(node, Some(op), left, right);
        match self.constness(&[left, right]) {
            Constness::Constant => self.fold_binary(node, op, left, right),
            Constness::Specialization if !self.innermost_scalar(a).is_some_and(Scalar::is_float) => {
                self.ir[node].constness = Constness::Specialization;
            }
            _ => {}
        }
        self.inherit_nonuniform(node, left);
        self.inherit_nonuniform(node, right);
        Some(node)
    }

    /// `vec3` and `vector<float, 3>` can be assigned to each other, but not compared or chosen between.
    fn is_one_type(&self, a: TypeId, b: TypeId) -> bool {
        let is_long = |ty| matches!(self.shape(ty), Type::LongVector(..));
        self.same_type(a, b) && is_long(a) == is_long(b)
    }

    fn is_comparable(&self, a: TypeId, b: TypeId) -> bool {
        let is_special = matches!(
            self.shape(a),
            Type::Void | Type::String | Type::Function | Type::CoopMatrix(_) | Type::CoopVector(..)
        );
        self.is_one_type(a, b) && !is_special && !self.ir.types.is_block(a) && !self.ir.types.is_unsized(a)
    }

    fn binary_precision(&mut self, node: ExprId, op: Option<BinaryOp>, left: ExprId, right: ExprId) {
        match op {
            Some(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => self.ir[node].precision = self.ir[left].precision,
            _ => self.join_precision(node, &[left, right]),
        }
    }

    fn fold_binary(&mut self, node: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
        let (Some(a), Some(b)) = (self.ir.constant(left), self.ir.constant(right)) else { return };
        let scalar = self.scalar(self.type_of(left)).unwrap_or(Scalar::Bool);
        // The result is a copy of the left operand, precision included, unless its type is made anew.
        let mut precision = self.ir[left].precision;
        let values: fold::Values = match (op, self.shape(self.type_of(left)), self.shape(self.type_of(right))) {
            _ if a.is_empty() || b.is_empty() => return,
            (BinaryOp::Equal | BinaryOp::NotEqual, ..) => {
                [Value::Bool((a == b) == (op == BinaryOp::Equal))].into_iter().collect()
            }
            (
                BinaryOp::Multiply,
                Type::Matrix(_, inner, _),
                Type::Matrix(..) | Type::Vector(..) | Type::LongVector(..),
            )
            | (BinaryOp::Multiply, Type::Vector(..) | Type::LongVector(..), Type::Matrix(_, _, inner)) => {
                precision = Precision::None;
                fold::matrix_product(a, b, inner.into())
            }
            _ => (0..a.len().max(b.len()))
                .map(|lane| fold::binary(op, a[lane % a.len()], b[lane % b.len()], scalar))
                .collect(),
        };
        let kind = ExprKind::Constant(self.ir.values.extend(values));
        if self.type_of(node) == TypeId::BOOL {
            precision = Precision::None;
        }
        let expr = &mut self.ir[node];
        (expr.kind, expr.constness, expr.precision) = (kind, Constness::Constant, precision);
    }

    pub(super) fn assignment_expression(
        &mut self,
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
        at: Span,
    ) -> ExprId {
        if let Some(op) = op {
            self.require_integer_operator(op, at);
        }
        let ty = self.type_of(target);
        if self.scalar(ty).is_none() {
            self.require_arithmetic(ty, "assigning a whole structure or array", at);
        }
        let is_sound = self.check_whole_value(target, WholeUse::Assignment, at) && self.check_writable(target, at);
        self.check_readable(value, at);
        if !is_sound || self.is_error(target) || self.is_error(value) {
            return target;
        }
        self.assign(op, target, value, at).unwrap_or_else(|| {
            match op {
                Some(op) => self.report_operands(&format!("{}=", symbol(op)), target, value, at),
                None if self.same_type(ty, self.type_of(value)) => {
                    error!(self, BadOperands, at, "`{}` cannot be assigned as a whole", self.spell(ty))
                }
                None => self.report_mismatch(value, ty, "in this assignment", at),
            }
            target
        })
    }

    /// `target op= value`, if the types allow it.
    pub(crate) fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, value: ExprId, at: Span) -> Option<ExprId> {
        let ty = self.type_of(target);
        let (op, value) = match op {
            None if self.ir.types.is_block(ty) || self.ir.types.is_unsized(ty) => return None,
            None => (None, self.coerce(value, ty)?),
            Some(op) if matches!(self.shape(ty), Type::Reference(_)) => {
                let current = self.ir.exprs.push(self.ir[target]);
                (None, self.reference_arithmetic(op, current, value, at).filter(|&moved| self.type_of(moved) == ty)?)
            }
            Some(op) => {
                let (have, want) = (self.scalar(self.type_of(value))?, self.scalar(ty)?);
                if have != want && matches!(self.shape(self.type_of(value)), Type::CoopMatrix(_)) {
                    return None;
                }
                let value = if is_shift(op) {
                    value
                } else {
                    self.scalar_converts(have, want, at).then(|| self.convert(value, want))?
                };
                operands::result(&self.ir.types, op, ty, self.type_of(value)).filter(|&result| result == ty)?;
                (Some(op), value)
            }
        };
        let node = self.node(ExprKind::Assign(op, target, value), ty, self.span_of(target).to(self.span_of(value)));
        self.ir[node].at = at;
        self.binary_precision(node, None, target, value);
        if op.is_some() {
            self.inherit_nonuniform(node, target);
            self.inherit_nonuniform(node, value);
        }
        Some(node)
    }

    pub(super) fn conditional(&mut self, [condition, then, otherwise]: [ExprId; 3], at: Span) -> ExprId {
        let span = self.span_of(condition).to(self.span_of(otherwise));
        self.check_condition(condition);
        [condition, then, otherwise].into_iter().for_each(|operand| self.check_readable(operand, at));
        if self.type_of(condition) != TypeId::BOOL || self.is_error(then) || self.is_error(otherwise) {
            return self.invalid(span);
        }
        let is_handle = self.ir.types.is_opaque(self.type_of(then)) && !self.is_on(Extension::ARB_bindless_texture, at);
        let balanced = self
            .balance(then, otherwise, at)
            .filter(|&(a, b)| !is_handle && self.is_one_type(self.type_of(a), self.type_of(b)));
        let Some((then, otherwise)) = balanced else {
            self.report_operands("?:", then, otherwise, at);
            return self.invalid(span);
        };
        let constness = self.constness(&[condition, then, otherwise]);
        if constness == Constness::Constant {
            return if self.ir.constant_integer(condition) == Some(0) { otherwise } else { then };
        }
        let node = self.node(ExprKind::Select(condition, then, otherwise), self.type_of(then), span);
        let precision = self.ir[then].precision.max(self.ir[otherwise].precision);
        let expr = &mut self.ir[node];
        (expr.precision, expr.constness, expr.at) = (precision, constness, at);
        node
    }

    pub(super) fn comma(&mut self, left: ExprId, right: ExprId, at: Span) -> ExprId {
        self.check_sampler_constructor_place(right);
        let node =
            self.node(ExprKind::Comma(left, right), self.type_of(right), self.span_of(left).to(self.span_of(right)));
        (self.ir[node].precision, self.ir[node].at) = (self.ir[right].precision, at);
        node
    }
}
