//! The walk over expressions: places, constructors, conversions and chains of operators.

use glissa_ir::{Expr, ExprFlags, ExprId, ExprKind, Type, UnaryOp};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};
use smallvec::SmallVec;

use super::assignments;
use crate::code::places::Place;
use crate::code::{Evaluation, places};
use crate::debug::positions;
use crate::interface::variables;
use crate::module::Module;
use crate::module::marks::Marks;
use crate::module::shapes::BOOL;
use crate::types::folded;
use crate::values::{composites, conversions, operators};
use crate::walk::{Walk, conditionals, functions, order, selections};
use crate::{calls, quirks};

impl Walk<'_> {
    /// The value of the place that `expr` stands for.
    #[inline]
    pub fn load(&mut self, place: &mut Place, expr: &Expr) -> Id {
        let read = self.code.read(place, expr);
        booleans_from_storage(self, read, expr)
    }

    /// Runs `lower`. If `expr` is a specialization constant, the operations become `OpSpecConstantOp`.
    pub(super) fn within<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluated_as(Evaluation::of(expr), lower)
    }

    /// Evaluates an expression and gives its value.
    pub fn value(&mut self, id: ExprId) -> Id {
        let expr = &self.input.ir[id];
        match expr.kind {
            ExprKind::Constant(values) => folded::value(self, expr.ty, values),
            ExprKind::Binary(..) => chain(self, id),
            ExprKind::String(text) => self.code.module.string(self.input.names.text(text)),
            ExprKind::Function(function) => match self.functions.get(function) {
                Some(declared) => declared.id,
                None => self.code.module.unsupported(expr.span, "a function without a body, as an argument,"),
            },
            // A fast path for the most common expression: an ordinary variable needs no `Place`.
            ExprKind::Variable(variable)
                if let Some(pointer) = variables::plain_pointer(&self.code.module, &self.variables, variable, expr) =>
            {
                self.code.module.at(expr.at);
                let value = self.code.load_pointer(pointer, expr.precision);
                booleans_from_storage(self, value, expr)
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
                let Some(value) = self.within(expr, |walk| operation(walk, expr)) else {
                    return no_value(&mut self.code.module, expr);
                };
                booleans_from_storage(self, value, expr)
            }
        }
    }

    /// [`Self::evaluate`] for an expression that has a value.
    #[inline]
    pub fn place(&mut self, id: ExprId) -> Place {
        self.evaluate(id).unwrap_or_else(|| {
            let stand_in = no_value(&mut self.code.module, &self.input.ir[id]);
            places::value_place(&self.code.module, stand_in)
        })
    }

    /// Evaluates an expression, but does not yet load the variable that it names. The result is `None` for a string,
    /// and for most `void` expressions.
    pub fn evaluate(&mut self, id: ExprId) -> Option<Place> {
        let ir = self.input.ir;
        let expr = &ir[id];
        let value = match expr.kind {
            ExprKind::Constant(_) | ExprKind::Binary(..) | ExprKind::Function(_) => self.value(id),
            ExprKind::String(_) => {
                self.value(id);
                return None;
            }
            ExprKind::Variable(variable) => {
                if expr.flags.contains(ExprFlags::COPY_OUT) {
                    order::fix_output(self, variable);
                }
                self.code.module.at(expr.at);
                let is_new = self.variables.id(variable).is_none();
                let place = variables::variable_place(self, variable);
                if is_new && let Some(made) = self.variables.id(variable) {
                    quirks::take_precision_of_first_use(&mut self.code.module, made, &ir[variable], expr);
                }
                return Some(place);
            }
            ExprKind::Index(base, index) => {
                return Some(self.within(expr, |walk| selections::element_of(walk, expr, base, index)));
            }
            ExprKind::Member(base, index) => return Some(selections::member_of(self, expr, base, index)),
            ExprKind::Swizzle(base, swizzle) => {
                self.code.module.at(expr.at);
                let mut place = self.place(base);
                quirks::make_unused_type(self, ir[base].ty);
                places::push_lanes(&self.code.module, &mut place, swizzle.lanes().iter().map(|&lane| lane.into()));
                return Some(place);
            }
            ExprKind::Comma(..) => return sequence(self, id),
            ExprKind::Select(condition, yes, no) => return conditionals::conditional(self, expr, condition, [yes, no]),
            _ => self.within(expr, |walk| operation(walk, expr))?,
        };
        Some(places::value_place(&self.code.module, value))
    }

    /// Runs `lower` under `evaluation`, or under the current one if that is stricter.
    #[inline]
    pub fn evaluated_as<T>(&mut self, evaluation: Evaluation, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.code.raise_evaluation(evaluation);
        let result = lower(self);
        self.code.restore_evaluation(outer);
        result
    }

    /// Runs `lower` where the result must be a constant of the module, such as the size of an array.
    pub fn outside_functions<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluated_as(Evaluation::Constants, lower)
    }
}

/// A block stores booleans as unsigned integers. If `read` is such an integer, this converts it to the type of `expr`.
#[inline(always)]
fn booleans_from_storage(walk: &mut Walk, read: Id, expr: &Expr) -> Id {
    let types = &walk.input.ir.types;
    let module = &walk.code.module;
    if types.scalar_of(types.innermost(expr.ty)) == Some(Scalar::Bool)
        && module.scalars_in(module.type_of(read)) != BOOL
    {
        let ty = walk.result_type(expr);
        return walk.code.stored_to_bool(read, ty);
    }
    read
}

fn constructor(walk: &mut Walk, expr: &Expr, arguments: &[ExprId]) -> Id {
    let ir = walk.input.ir;
    let mut values = Words::new();
    if let (Type::Sampler(_), &[texture, sampler]) = (ir.types[expr.ty], arguments)
        && ir.types.sampler_of(ir[sampler].ty).is_some_and(|sampler| sampler.shadow)
    {
        quirks::declare_depth_texture(walk, texture);
    }
    // The arguments take their ids before the result type does.
    while values.len() < arguments.len() {
        values.push(quirks::next_argument(walk, arguments, &values));
    }
    let ty = walk.result_type(expr);
    let marks = Marks::of(expr);
    if walk.code.module.debug.is_tracking() {
        walk.code.module.at(positions::expression_place(walk.input, expr));
    }
    let Some(&first) = values.first() else { return walk.code.module.intern(Op::ConstantNull, ty, &[]) };
    let id = match ir.types[expr.ty] {
        Type::Struct(_) | Type::Array(..) => composites::aggregate(&mut walk.code, ty, values),
        Type::Matrix(scalar, ..) => composites::matrix(&mut walk.code, ty, scalar, &values, marks.precision),
        // From SPIR-V 1.6 on, a `samplerBuffer` is a plain image, so there is nothing to combine.
        Type::Sampler(_) if walk.code.module.op(ty) == Op::TypeImage => first,
        Type::Sampler(_) if values.len() == 2 => walk.code.op(Op::SampledImage, ty, &values),
        Type::Sampler(_) => walk.code.module.unsupported(expr.span, "a bindless handle"),
        Type::Reference(_) => walk.code.op(Op::Bitcast, ty, &[first]),
        Type::CoopMatrix(_) if walk.code.module.is_scalar(first) => composites::composite(&mut walk.code, ty, &[first]),
        Type::CoopMatrix(_) => conversions::convert_cooperative_matrix(&mut walk.code, first, ty, Marks::default()),
        _ => composites::vector(&mut walk.code, ty, &values, marks.precision),
    };
    walk.code.module.mark_nonuniform(id, marks.nonuniform)
}

fn conversion(walk: &mut Walk, expr: &Expr, operand: ExprId) -> Id {
    let ir = walk.input.ir;
    let types = &ir.types;
    let marks = Marks::of(expr).without_contraction();
    let from = ir[operand].ty;
    let is_repeated = ir[operand].flags.contains(ExprFlags::REPEATS_TARGET);
    // The operand takes its ids before the result type does.
    let value = if is_repeated && let Some(mut place) = walk.order.take_fixed(operand) {
        walk.load(&mut place, &ir[operand])
    } else {
        walk.value(operand)
    };
    let ty = walk.result_type(expr);
    let op = match (types[from], types[expr.ty]) {
        (Type::Reference(_), Type::Scalar(_)) => Op::ConvertPtrToU,
        (Type::Scalar(_), Type::Reference(_)) => Op::ConvertUToPtr,
        (Type::Reference(_), _) | (_, Type::Reference(_)) => Op::Bitcast,
        (_, Type::Opaque(_)) => Op::ConvertUToAccelerationStructureKHR,
        (Type::CoopMatrix(_), Type::CoopMatrix(_)) => {
            return conversions::convert_cooperative_matrix(&mut walk.code, value, ty, marks);
        }
        _ if expr.flags.contains(ExprFlags::ELIDED) => return value,
        _ => match (source_scalar(&walk.code.module, operand, value), walk.code.module.scalar_of(ty)) {
            (Some(from), Some(to)) => return conversions::convert(&mut walk.code, value, from, to, ty, marks),
            _ => return walk.code.module.unsupported(expr.span, "this conversion"),
        },
    };
    let id = walk.code.op(op, ty, &[value]);
    walk.code.module.mark(id, marks)
}

/// The component type that a conversion starts from.
fn source_scalar(module: &Module, operand: ExprId, value: Id) -> Option<Scalar> {
    let ir = module.input.ir;
    let operand = &ir[operand];
    if operand.flags.contains(ExprFlags::ELIDED) {
        ir.types.scalar_of(operand.ty)
    } else {
        module.scalar_of(module.type_of(value))
    }
}

/// Evaluates an expression whose value nothing needs.
pub(super) fn discard(walk: &mut Walk, id: ExprId) {
    match &walk.input.ir[id] {
        // An assignment is lowered directly, to save building a `Place` that nothing reads.
        expr @ Expr { kind: ExprKind::Assign(..), .. } => _ = walk.within(expr, |walk| operation(walk, expr)),
        _ => drop(walk.evaluate(id)),
    }
}

#[cold]
fn no_value(module: &mut Module, expr: &Expr) -> Id {
    module.unsupported(
        expr.span,
        &format!("a value of type `{}`", module.input.ir.types.spell(expr.ty, module.input.names)),
    )
}

fn operation(walk: &mut Walk, expr: &Expr) -> Option<Id> {
    let ir = walk.input.ir;
    if walk.code.module.debug.is_tracking() && !positions::is_placed_late(expr) {
        walk.code.module.at(positions::expression_place(walk.input, expr));
    }
    Some(match expr.kind {
        ExprKind::Assign(op, target, source) => assignments::assign(walk, expr, op, target, source),
        ExprKind::Unary(op, operand) if op.writes() => assignments::increment_or_decrement(walk, expr, op, operand),
        ExprKind::Unary(op, operand) => unary(walk, expr, op, operand),
        ExprKind::Convert(operand) => conversion(walk, expr, operand),
        ExprKind::Construct(arguments) => constructor(walk, expr, &ir.arguments[arguments]),
        ExprKind::Call(function, arguments) => {
            functions::call_function(walk, expr, function, &ir.arguments[arguments])?
        }
        ExprKind::Builtin(builtin, arguments) => calls::builtin_call(walk, expr, builtin, &ir.arguments[arguments])?,
        ExprKind::Length(array) => selections::length_of(walk, expr, array),
        ExprKind::CopyObject(operand) => {
            let operand = walk.value(operand);
            let copy = walk.code.op(Op::CopyObject, walk.code.module.type_of(operand), &[operand]);
            walk.code.module.mark(copy, Marks::of(expr).without_contraction())
        }
        _ => walk.code.module.unsupported(expr.span, "this expression"),
    })
}

/// Lowers `a, b, c`. The tree leans to the left, and is flattened first so that a long list does not recurse.
fn sequence(walk: &mut Walk, mut id: ExprId) -> Option<Place> {
    let mut rights = SmallVec::<[ExprId; 4]>::new();
    while let ExprKind::Comma(left, right) = walk.input.ir[id].kind {
        rights.push(right);
        id = left;
    }
    // Sema rewrites a call with converted `out` arguments as `call, copy, copy`, so such a call arrives here.
    walk.order.plan_outputs(walk.input.ir, id, &rights);
    let first = walk.evaluate(id);
    rights.into_iter().rev().fold(first, |_, right| walk.evaluate(right))
}

/// `-x`, `!x` and `~x`
fn unary(walk: &mut Walk, expr: &Expr, op: UnaryOp, operand: ExprId) -> Id {
    let is_float = walk.input.ir.types.scalar_of(expr.ty).is_some_and(Scalar::is_float);
    let operand = walk.value(operand);
    let ty = walk.result_type(expr);
    let op = match op {
        UnaryOp::Negate if is_float => Op::FNegate,
        UnaryOp::Negate => Op::SNegate,
        UnaryOp::Not => Op::LogicalNot,
        _ => Op::Not,
    };
    operators::componentwise_unary(&mut walk.code, op, ty, operand, Marks::of(expr))
}

/// `a + b + c + …` leans to the left, and is walked without recursion however long it is.
fn chain(walk: &mut Walk, mut id: ExprId) -> Id {
    let ir = walk.input.ir;
    let mut links = SmallVec::<[(&Expr, Evaluation, bool); 8]>::new();
    // Go down the left side, and note each operator with the evaluation to restore after it.
    while let expr @ &Expr { kind: ExprKind::Binary(op, left, right), .. } = &ir[id] {
        let branches = conditionals::short_circuits(&walk.code, op, right);
        links.push((expr, walk.code.raise_evaluation(Evaluation::of(expr)), branches));
        walk.code.module.at(expr.at);
        if branches {
            // For an operator that branches, glslang makes the type `bool` before it evaluates the left operand.
            walk.code.module.bool_type();
        }
        id = left;
    }
    // Go back up from the leftmost operand. Each right operand takes its ids before the result type does.
    let mut value = walk.value(id);
    for (expr, outer, branches) in links.into_iter().rev() {
        let ExprKind::Binary(op, left, right) = expr.kind else { continue };
        value = if branches {
            conditionals::short_circuit(walk, op, value, right)
        } else {
            let right = walk.value(right);
            let ty = walk.result_type(expr);
            operators::binary(&mut walk.code, op, expr, ty, ir[left].ty, [value, right])
        };
        walk.code.restore_evaluation(outer);
    }
    value
}
