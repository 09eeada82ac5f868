//! The loops and indices that appendix A of ESSL 1.00 lets a device refuse. The resource limits turn these rules on.

use glissa_ir::{BinaryOp, ExprId, ExprKind, Loop, LoopKind, Stmt, StmtKind, Storage, Type, TypeId, VariableId};
use glissa_language::{Limit, Stage};
use glissa_source::Span;
use rustc_hash::FxHashSet;

use crate::body::CurrentFunction;
use crate::context::Context;

#[derive(Default)]
pub(crate) struct Restrictions {
    counters: FxHashSet<VariableId>,
    /// Indices that may be made of loop counters and constants only.
    indices: Vec<ExprId>,
}

fn forbids(cx: &Context, limit: Limit) -> bool {
    cx.limit(limit) == 0
}

pub(super) fn restrict_loop(
    cx: &Context,
    current: &mut CurrentFunction,
    prelude: &[Stmt],
    repeated: &Loop,
    span: Span,
) {
    match repeated.kind {
        LoopKind::While if forbids(cx, Limit::WhileLoops) => {
            error!(cx, RestrictedLoop, span, "the resource limits rule out `while` loops")
        }
        LoopKind::DoWhile if forbids(cx, Limit::DoWhileLoops) => {
            error!(cx, RestrictedLoop, span, "the resource limits rule out `do` loops")
        }
        LoopKind::For if forbids(cx, Limit::NonInductiveForLoops) => {
            if let Err(form) = check_counted(cx, current, prelude, repeated) {
                error!(cx, RestrictedLoop, span, "under the resource limits, a `for` loop must {form}");
            }
        }
        _ => {}
    }
}

fn check_counted(
    cx: &Context,
    current: &mut CurrentFunction,
    prelude: &[Stmt],
    repeated: &Loop,
) -> Result<(), &'static str> {
    let start = "start by declaring one `int` or `float` with a constant value";
    let &[Stmt { kind: StmtKind::Declare(counter, Some(first)), .. }] = prelude else { return Err(start) };
    let is_constant = |expr| cx.ir.constant(expr).is_some();
    if ![TypeId::INT, TypeId::FLOAT].contains(&cx.ir[counter].ty) || !cx.ir.operands(first).skip(1).all(is_constant) {
        return Err(start);
    }
    current.restrictions.counters.insert(counter);
    let is_counter = |expr: ExprId| matches!(cx.ir[expr].kind, ExprKind::Variable(id) if id == counter);

    match repeated.test.map(|test| cx.ir[test].kind) {
        Some(ExprKind::Binary(op, left, right)) if op.is_comparison() && is_counter(left) && is_constant(right) => {}
        _ => return Err("compare its counter with a constant"),
    }
    let step = repeated.step.filter(|&step| match cx.ir[step].kind {
        ExprKind::Unary(op, target) => is_counter(target) && op.writes(),
        ExprKind::Assign(Some(BinaryOp::Add | BinaryOp::Subtract), target, by) => is_counter(target) && is_constant(by),
        _ => false,
    });
    // Nodes are made in source order, so the body's expressions are all those after the step.
    let body = step.ok_or("step its counter by a constant")?.index() + 1..cx.ir.exprs.len();
    let is_output = |&parameter: &VariableId| cx.ir[parameter].qualifiers.storage.is_output_parameter();
    let writes = |expr: &ExprId| match cx.ir[*expr].kind {
        ExprKind::Call(function, arguments) => {
            let mut pairs = cx.ir[function].parameters.iter().zip(&cx.ir.arguments[arguments]);
            pairs.any(|(parameter, &argument)| is_counter(argument) && is_output(parameter))
        }
        _ => cx.ir.assigned(*expr).is_some_and(is_counter),
    };
    if let Some(write) = body.map(ExprId::new).rfind(writes) {
        error!(
            cx,
            RestrictedLoop,
            cx.span_of(write),
            "under the resource limits, the body of a loop cannot change its counter"
        );
    }
    Ok(())
}

pub(crate) fn restrict_index(cx: &Context, current: &mut CurrentFunction, base: ExprId, index: ExprId) {
    let ty = cx.type_of(base);
    let is_vertex = cx.env.stage == Stage::Vertex;
    let storage = cx.ir.base_variable(base).map(|id| cx.ir[id].qualifiers.storage).unwrap_or_default();
    let is_constant = cx.ir.constant(base).is_some();
    let applies = [
        (Limit::GeneralSamplerIndexing, cx.ir.types.sampler_of(ty).is_some()),
        (Limit::GeneralUniformIndexing, storage.is_uniform_or_buffer() && !is_vertex),
        (
            Limit::GeneralAttributeMatrixVectorIndexing,
            storage == Storage::In && is_vertex && !matches!(cx.shape(ty), Type::Array(..)),
        ),
        (Limit::GeneralConstantMatrixVectorIndexing, is_constant),
        (Limit::GeneralVariableIndexing, !storage.is_uniform_or_buffer() && !storage.is_interface() && !is_constant),
        (Limit::GeneralVaryingIndexing, storage.is_interface()),
    ];
    if applies.into_iter().any(|(limit, applies)| applies && forbids(cx, limit)) {
        current.restrictions.indices.push(index);
    }
}

pub(crate) fn check_restricted_indices(cx: &Context, current: &mut CurrentFunction) {
    for index in std::mem::take(&mut current.restrictions.indices) {
        let is_general = cx.ir.subexpressions(index).any(|expr| match cx.ir[expr].kind {
            ExprKind::Variable(id) => !current.restrictions.counters.contains(&id),
            kind => matches!(kind, ExprKind::Call(..)),
        });
        rules!(cx, RestrictedLoop, cx.span_of(index);
            is_general => "under the resource limits, this index must be made of constants and loop counters";
        );
    }
}
