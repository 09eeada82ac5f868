//! Expressions: the walk over their syntax.

mod access;
mod arguments;
pub(crate) mod assignments;
mod builtin_calls;
mod builtin_rules;
mod call_errors;
mod calls;
pub(crate) mod constructor_rules;
pub(crate) mod constructors;
pub(crate) mod conversions;
mod cooperative_rules;
mod indexing;
mod literals;
pub(crate) mod lvalues;
mod memory_rules;
mod methods;
pub(crate) mod names;
pub(crate) mod narrow_types;
mod operands;
pub(crate) mod operators;
mod overloads;
mod references;
mod stand_ins;
mod texture_rules;

use glissa_ir::{BinaryOp, Constness, ExprId, ExprKind, TypeId};
use glissa_source::Diagnostic;
use glissa_syntax::tree;
use smallvec::SmallVec;

use crate::body::Construct;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::types;
use crate::quirks;

pub(crate) type Arguments = SmallVec<[ExprId; 4]>;

fn binary_op(op: tree::BinaryOp) -> BinaryOp {
    macro_rules! same {
        ($($name:ident)*) => { match op { $(tree::BinaryOp::$name => BinaryOp::$name),* } };
    }
    same!(Multiply Divide Remainder Add Subtract ShiftLeft ShiftRight Less Greater LessEqual GreaterEqual Equal NotEqual
        BitAnd BitXor BitOr And Xor Or)
}

pub(crate) fn expression(checker: &mut Checker, id: tree::ExprId) -> ExprId {
    use tree::ExprKind as Syntax;
    let tree::Expr { kind, span } = checker.tree[id];
    match kind {
        Syntax::Literal(literal) => literals::literal(&mut checker.cx, literal, span),
        Syntax::Name(name) => names::resolve(checker, name, span),
        Syntax::Unary { op, at, operand } => {
            let operand = expression(checker, operand);
            operators::unary_expression(&mut checker.cx, &mut checker.unit, op, operand, at, span)
        }
        Syntax::Binary { .. } | Syntax::Comma { .. } => chain(checker, id),
        Syntax::Assign { op, at, target, value } => {
            let target = expression(checker, target);
            let value = expression(checker, value);
            assignments::assignment_expression(&mut checker.cx, &mut checker.unit, op.map(binary_op), target, value, at)
        }
        Syntax::Conditional { at, condition, then, otherwise } => {
            let condition = expression(checker, condition);
            checker.current.enter(Construct::Selection);
            let operands = [condition, expression(checker, then), expression(checker, otherwise)];
            checker.current.leave(Construct::Selection);
            operators::conditional(&mut checker.cx, operands, at)
        }
        Syntax::Index { at, base, index } => {
            let base = expression(checker, base);
            let index = expression(checker, index);
            indexing::index(&mut checker.cx, &mut checker.interface, &mut checker.current, base, index, at, span)
        }
        Syntax::Field { base, field } => {
            let base = expression(checker, base);
            checker.interface.workgroup_reads.narrow(base, || access::swizzled_lanes(checker.cx.text(field.name)));
            access::field(
                &mut checker.cx,
                &checker.builtins,
                &mut checker.unit,
                &mut checker.structs,
                base,
                field,
                span,
            )
        }
        Syntax::Method { base, method, arguments } => {
            let base = expression(checker, base);
            methods::method(&mut checker.cx, base, method, arguments.len(), span)
        }
        Syntax::Call { callee, arguments } => {
            let arguments = argument_values(checker, arguments);
            let count = checker.cx.report_count();
            let call = calls::call(checker, callee, arguments, span);
            quirks::report_call_at_its_end(&checker.cx, span, count);
            call
        }
        Syntax::Construct { ty, arguments } => {
            let ty = types::type_specifier(checker, ty);
            let arguments = argument_values(checker, arguments);
            let count = checker.cx.report_count();
            let value = constructor_rules::constructor_call(&mut checker.cx, ty, &arguments, span);
            quirks::report_call_at_its_end(&checker.cx, span, count);
            value
        }
        Syntax::Cast { ty, operand } => {
            let ty = types::type_specifier(checker, ty);
            let operand = expression(checker, operand);
            constructor_rules::cast(&mut checker.cx, ty, operand, span)
        }
        Syntax::InitializerList(_) | Syntax::Error => checker.cx.invalid(span),
    }
}

/// Checks `a + b + c + …`. Such a chain can be as long as the source, so it is walked without recursion.
fn chain(checker: &mut Checker, mut id: tree::ExprId) -> ExprId {
    let mut links: SmallVec<[_; 8]> = SmallVec::new();
    loop {
        let (op, at, left, right) = match checker.tree[id].kind {
            tree::ExprKind::Binary { op, at, left, right } => (Some(op), at, left, right),
            tree::ExprKind::Comma { at, left, right } => (None, at, left, right),
            _ => break,
        };
        links.push((op, at, right));
        id = left;
    }
    let mut left = expression(checker, id);
    while let Some((op, at, right)) = links.pop() {
        let right = expression(checker, right);
        left = match op {
            Some(op) => operators::binary_expression(&mut checker.cx, binary_op(op), left, right, at),
            None => operators::comma(&mut checker.cx, left, right, at),
        };
    }
    left
}

fn argument_values(checker: &mut Checker, list: glissa_syntax::List<tree::ExprId>) -> Arguments {
    let mut arguments = Arguments::new();
    for argument in list.ids() {
        arguments.push(expression(checker, checker.tree[argument]));
    }
    arguments
}

/// Reports a condition that is not one `bool`.
pub(crate) fn check_condition(cx: &Context, expr: ExprId) {
    let ty = cx.type_of(expr);
    if ty != TypeId::BOOL && ty != TypeId::ERROR {
        error!(cx, TypeMismatch, cx.span_of(expr), "a condition must be a `bool`, not `{}`", cx.spell(ty));
    }
}

/// The value of an integer known at compile time. `what` names its purpose in an error.
pub(crate) fn constant_integer(cx: &Context, expr: ExprId, what: &str) -> Option<i64> {
    let ty = cx.type_of(expr);
    let is_integer = matches!(cx.shape(ty), glissa_ir::Type::Scalar(s) if s.is_integer() && s.bits() <= 32);
    let value = if is_integer { cx.ir.constant_integer(expr) } else { None };
    if value.is_none() && ty != TypeId::ERROR {
        cx.report(not_constant(cx, expr, what));
    }
    value
}

/// The error for an expression that [`constant_integer`] refuses.
pub(crate) fn not_constant(cx: &Context, expr: ExprId, what: &str) -> Diagnostic {
    let span = cx.span_of(expr);
    if cx.ir[expr].constness != Constness::Specialization {
        return problem!(NotConstant, span, "{what} must be an integer that is known at compile time");
    }
    let mut named = cx.ir.subexpressions(expr).filter_map(|part| match cx.ir[part].kind {
        ExprKind::Variable(id) => Some(&cx.ir[id]),
        _ => None,
    });
    let problem = match named.next() {
        Some(constant) => {
            let name = cx.text(constant.name);
            problem!(
                NotConstant,
                span,
                "{what} must be known at compile time, and `{name}` is a specialization constant"
            )
            .label(constant.span, "declared here")
        }
        None => problem!(NotConstant, span, "{what} cannot depend on a specialization constant"),
    };
    problem.note("a specialization constant gets its value only when a pipeline is made")
}
