//! Expressions: the walk over the syntax, and the makers of typed nodes.

mod access;
mod arguments;
mod builtin_calls;
mod builtin_rules;
mod call_errors;
mod calls;
mod constructor_rules;
mod constructors;
mod conversions;
mod cooperative_rules;
mod indexing;
mod lvalues;
mod memory_rules;
mod methods;
mod names;
mod narrow_types;
mod operands;
mod operators;
mod overloads;
mod references;
mod stand_ins;
mod texture_rules;

use glissa_ir::{BinaryOp, Constness, Expr, ExprFlags, ExprId, ExprKind, List, Precision, TypeId, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::{self, Literal};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::features;
use crate::statements::Construct;

pub(crate) type Arguments = SmallVec<[ExprId; 4]>;

impl Checker<'_> {
    pub(crate) fn expression(&mut self, id: tree::ExprId) -> ExprId {
        use tree::ExprKind as Syntax;
        let tree::Expr { kind, span } = self.tree[id];
        match kind {
            Syntax::Literal(literal) => self.literal(literal, span),
            Syntax::Name(name) => self.name(name, span),
            Syntax::Unary { op, at, operand } => {
                let operand = self.expression(operand);
                self.unary_expression(op, operand, at, span)
            }
            Syntax::Binary { .. } | Syntax::Comma { .. } => self.chain(id),
            Syntax::Assign { op, at, target, value } => {
                let (target, value) = (self.expression(target), self.expression(value));
                self.assignment_expression(op.map(binary_op), target, value, at)
            }
            Syntax::Conditional { at, condition, then, otherwise } => {
                let condition = self.expression(condition);
                self.body.enter(Construct::Selection);
                let operands = [condition, self.expression(then), self.expression(otherwise)];
                self.body.leave(Construct::Selection);
                self.conditional(operands, at)
            }
            Syntax::Index { at, base, index } => {
                let (base, index) = (self.expression(base), self.expression(index));
                self.index_expression(base, index, at, span)
            }
            Syntax::Field { base, field } => {
                let base = self.expression(base);
                self.field(base, field, span)
            }
            Syntax::Method { base, method, arguments } => {
                let base = self.expression(base);
                self.method(base, method, arguments.len(), span)
            }
            Syntax::Call { callee, arguments } => {
                let arguments = self.arguments(arguments);
                let count = self.report_count();
                let call = self.call(callee, arguments, span);
                self.report_call_at_its_end(span, count);
                call
            }
            Syntax::Construct { ty, arguments } => {
                let (ty, arguments) = (self.type_specifier(ty), self.arguments(arguments));
                let count = self.report_count();
                let value = self.constructor_call(ty, &arguments, span);
                self.report_call_at_its_end(span, count);
                value
            }
            Syntax::Cast { ty, operand } => {
                let (ty, operand) = (self.type_specifier(ty), self.expression(operand));
                self.cast(ty, operand, span)
            }
            Syntax::InitializerList(_) | Syntax::Error => self.invalid(span),
        }
    }

    /// Chains that lean left are as long as the source, so they are walked without recursion.
    fn chain(&mut self, mut id: tree::ExprId) -> ExprId {
        let mut links: SmallVec<[_; 8]> = SmallVec::new();
        loop {
            let (op, at, left, right) = match self.tree[id].kind {
                tree::ExprKind::Binary { op, at, left, right } => (Some(op), at, left, right),
                tree::ExprKind::Comma { at, left, right } => (None, at, left, right),
                _ => break,
            };
            links.push((op, at, right));
            id = left;
        }
        let mut left = self.expression(id);
        while let Some((op, at, right)) = links.pop() {
            let right = self.expression(right);
            left = match op {
                Some(op) => self.binary_expression(binary_op(op), left, right, at),
                None => self.comma(left, right, at),
            };
        }
        left
    }

    fn arguments(&mut self, list: glissa_syntax::List<tree::ExprId>) -> Arguments {
        let mut arguments = Arguments::new();
        list.ids().for_each(|argument| arguments.push(self.expression(self.tree[argument])));
        arguments
    }

    fn literal(&mut self, literal: Literal, span: Span) -> ExprId {
        let (scalar, value) = match literal {
            Literal::Bool(value) => (Scalar::Bool, Value::Bool(value)),
            Literal::Int(value) => (Scalar::I32, Value::Int(value.into())),
            Literal::Uint(value) => (Scalar::U32, Value::Uint(value.into())),
            Literal::Int16(value) => (Scalar::I16, Value::Int(value.into())),
            Literal::Uint16(value) => (Scalar::U16, Value::Uint(value.into())),
            Literal::Int64(value) => (Scalar::I64, Value::Int(value)),
            Literal::Uint64(value) => (Scalar::U64, Value::Uint(value)),
            Literal::Float(value) => (Scalar::F32, self.real_literal(value, 127)),
            Literal::Float16(value) => (Scalar::F16, self.real_literal(value, 15)),
            Literal::Double(value) => (Scalar::F64, Value::Float(value)),
            Literal::Narrow(scalar, value) => (scalar, Value::Float(value)),
            Literal::String(text) => {
                let node = self.node(ExprKind::String(text), TypeId::STRING, span);
                self.ir[node].constness = Constness::Constant;
                return node;
            }
        };
        let node = self.constant(TypeId::scalar(scalar), &[value], span);
        self.ir[node].flags = ExprFlags::LITERAL;
        node
    }

    /// ESSL flushes a literal that is out of range to infinity or zero.
    fn real_literal(&self, value: f64, largest_exponent: i32) -> Value {
        Value::Float(match value {
            _ if !self.env.is_es() => value,
            _ if value >= 2f64.powi(largest_exponent) => f64::INFINITY,
            _ if value < 2f64.powi(-largest_exponent) => 0.0,
            _ => value,
        })
    }

    #[inline]
    pub(crate) fn node(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        let constness = if matches!(kind, ExprKind::Constant(_)) { Constness::Constant } else { Constness::Runtime };
        let (precision, flags) = (Precision::None, ExprFlags::empty());
        self.ir.exprs.push(Expr {
            kind,
            ty,
            span,
            at: span,
            precision,
            operation_precision: precision,
            constness,
            flags,
        })
    }

    /// Stands for what has been reported.
    pub(crate) fn invalid(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Error, TypeId::ERROR, span)
    }

    pub(crate) fn constant(&mut self, ty: TypeId, values: &[Value], span: Span) -> ExprId {
        let values = self.ir.values.extend(values.iter().copied());
        self.node(ExprKind::Constant(values), ty, span)
    }

    fn argument_list(&mut self, arguments: &[ExprId]) -> List<ExprId> {
        self.ir.arguments.extend(arguments.iter().copied())
    }

    /// The least constant of the operands.
    fn constness(&self, operands: &[ExprId]) -> Constness {
        operands.iter().map(|&operand| self.ir[operand].constness).max().unwrap_or(Constness::Constant)
    }

    fn inherit_nonuniform(&mut self, expr: ExprId, operand: ExprId) {
        let flag = self.ir[operand].flags & ExprFlags::NONUNIFORM;
        self.ir[expr].flags |= flag;
    }

    /// Reports a condition that is not one `bool`.
    pub(crate) fn check_condition(&mut self, expr: ExprId) {
        let ty = self.type_of(expr);
        if ty != TypeId::BOOL && ty != TypeId::ERROR {
            error!(self, TypeMismatch, self.span_of(expr), "a condition must be a `bool`, not `{}`", self.spell(ty));
        }
    }

    /// The value of an integer known at compile time. `what` names its purpose in an error.
    pub(crate) fn constant_integer(&mut self, expr: ExprId, what: &str) -> Option<i64> {
        let (ty, span) = (self.type_of(expr), self.span_of(expr));
        let is_integer = matches!(self.shape(ty), glissa_ir::Type::Scalar(s) if s.is_integer() && s.bits() <= 32);
        let value = self.ir.constant_integer(expr).filter(|_| is_integer);
        if value.is_none() && ty != TypeId::ERROR {
            error!(self, NotConstant, span, "{what} must be an integer that is known at compile time");
        }
        value
    }

    fn require_integer_operator(&mut self, op: BinaryOp, at: Span) {
        use BinaryOp::*;
        if matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) {
            self.require(&features::INTEGER_OPERATORS, at);
        }
    }
}

fn binary_op(op: tree::BinaryOp) -> BinaryOp {
    macro_rules! same {
        ($($name:ident)*) => { match op { $(tree::BinaryOp::$name => BinaryOp::$name),* } };
    }
    same!(Multiply Divide Remainder Add Subtract ShiftLeft ShiftRight Less Greater LessEqual GreaterEqual Equal NotEqual
        BitAnd BitXor BitOr And Xor Or)
}
