//! Negates the `y` of the position that a stage puts out.

use glissa_builtins::BuiltinFunction;
use glissa_ir::walk::each_list;
use glissa_ir::{
    BinaryOp, Constness, ExprFlags, ExprId, ExprKind, FunctionId, Ir, Qualifiers, Stmt, StmtKind, Storage, Type,
    TypeId, UnaryOp, Unit, Value, VariableId,
};
use glissa_language::{Builtin, Stage};
use glissa_source::Name;
use rustc_hash::FxHashMap;

use crate::edit::{expr_like, mention, new_variable};
use crate::mentions::{is_global_of, named_qualifiers};

/// The index of `y` in a vector.
const Y: u8 = 1;

/// Only the last stage before rasterization is changed, or two negations would cancel.
pub fn invert_y(ir: &mut Ir, stages: &[Unit]) {
    let has_position = |unit: &&Unit| matches!(unit.env.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
    let Some(unit) = stages.iter().rfind(has_position) else { return };
    let mentions: Vec<ExprId> = unit.exprs.clone().map(ExprId::new).filter(|&id| is_position(ir, unit, id)).collect();
    let Some(&position) = mentions.first() else { return };

    // glslang negates each value that is assigned. That is right only if no other use sees the `y`.
    let mut assignments = 0;
    each_list_of(ir, unit, |ir, _, list| {
        assignments += list.iter().filter(|statement| assigned_position(ir, unit, statement).is_some()).count();
    });
    let indifferent = unit.exprs.clone().map(ExprId::new).filter(|&id| ignores_the_sign(ir, unit, id)).count();
    if assignments + indifferent == mentions.len() {
        negate_each_assignment(ir, unit);
    } else if unit.env.stage == Stage::Geometry {
        negate_around_emits(ir, unit, position);
    } else {
        negate_on_leaving(ir, unit, position);
    }
}

/// Whether any code of the unit names the `gl_Position` that it puts out.
pub fn names_position(ir: &Ir, unit: &Unit) -> bool {
    unit.exprs.clone().map(ExprId::new).any(|id| is_position(ir, unit, id))
}

/// Visits each list of statements in the functions of `unit`.
fn each_list_of(ir: &mut Ir, unit: &Unit, mut visit: impl FnMut(&mut Ir, FunctionId, &mut Vec<Stmt>)) {
    for &function in &unit.functions {
        // The body is taken out for the time, so that `visit` can change the rest of `ir`.
        if let Some(mut body) = ir[function].body.take() {
            each_list(&mut body, &mut |list| visit(ir, function, list));
            ir[function].body = Some(body);
        }
    }
}

fn is_position(ir: &Ir, unit: &Unit, expr: ExprId) -> bool {
    let is_output = |it: &Qualifiers| it.builtin == Some(Builtin::Position) && it.storage == Storage::Out;
    named_qualifiers(ir, expr).is_some_and(is_output) && is_global_of(ir, unit, expr)
}

/// Whether `expr` uses the position in a way that an early negation leaves right, as `.z` and `*= 2.0` do.
fn ignores_the_sign(ir: &Ir, unit: &Unit, expr: ExprId) -> bool {
    let (operand, is_indifferent) = match ir[expr].kind {
        ExprKind::Index(base, lane) => (base, ir.constant_integer(lane).is_some_and(|lane| lane != Y.into())),
        ExprKind::Swizzle(base, swizzle) => (base, !swizzle.lanes().contains(&Y)),
        ExprKind::Assign(Some(BinaryOp::Multiply | BinaryOp::Divide), target, factor) => {
            (target, !matches!(ir.types[ir[factor].ty], Type::Matrix(..)))
        }
        _ => return false,
    };
    is_indifferent && is_position(ir, unit, operand)
}

/// The assignment, target and value of `gl_Position = value;`.
fn assigned_position(ir: &Ir, unit: &Unit, statement: &Stmt) -> Option<[ExprId; 3]> {
    let StmtKind::Expr(assignment) = statement.kind else { return None };
    let ExprKind::Assign(None, target, value) = ir[assignment].kind else { return None };
    is_position(ir, unit, target).then_some([assignment, target, value])
}

/// `vector.y = -vector.y`
fn negation(ir: &mut Ir, vector: ExprId) -> ExprId {
    let index = ExprKind::Constant(ir.values.extend([Value::Int(Y.into())]));
    let index = expr_like(ir, vector, index, TypeId::INT);
    ir[index].constness = Constness::Constant;
    let y = expr_like(ir, vector, ExprKind::Index(vector, index), TypeId::FLOAT);
    let negated = expr_like(ir, vector, ExprKind::Unary(UnaryOp::Negate, y), TypeId::FLOAT);
    expr_like(ir, vector, ExprKind::Assign(None, y, negated), TypeId::FLOAT)
}

/// glslang's way: `gl_Position = e;` becomes `t = e; t.y = -t.y; gl_Position = t;`.
fn negate_each_assignment(ir: &mut Ir, unit: &Unit) {
    let mut temporaries: FxHashMap<FunctionId, VariableId> = FxHashMap::default();
    each_list_of(ir, unit, |ir, function, list| {
        for statement in std::mem::take(list) {
            if let Some([assignment, target, value]) = assigned_position(ir, unit, &statement) {
                let qualifiers = Qualifiers { precision: ir[value].precision, ..Qualifiers::default() };
                let temporary = *temporaries
                    .entry(function)
                    .or_insert_with(|| new_variable(ir, Name::EMPTY, statement.span, ir[value].ty, qualifiers));
                let temporary = mention(ir, assignment, temporary);
                let is_precise = ir[value].flags & ExprFlags::NO_CONTRACTION;
                ir[temporary].flags |= is_precise;
                let copy = expr_like(ir, temporary, ExprKind::Assign(None, temporary, value), ir[value].ty);
                let steps = [copy, negation(ir, temporary)];
                list.extend(steps.map(|step| Stmt { kind: StmtKind::Expr(step), span: statement.span }));
                ir[assignment].kind = ExprKind::Assign(None, target, temporary);
            }
            list.push(statement);
        }
    });
}

/// Negates the position just before each vertex is emitted, and again after it. Drivers keep the outputs after
/// emitting, and shaders rely on that.
fn negate_around_emits(ir: &mut Ir, unit: &Unit, position: ExprId) {
    let negation = negation(ir, position);
    for id in unit.exprs.clone().map(ExprId::new) {
        if let ExprKind::Builtin(builtin, _) = ir[id].kind
            && matches!(BuiltinFunction::of(builtin), BuiltinFunction::EmitVertex | BuiltinFunction::EmitStreamVertex)
        {
            let emit = ir.exprs.push(ir[id]);
            let emitted = expr_like(ir, id, ExprKind::Comma(negation, emit), TypeId::VOID);
            ir[id].kind = ExprKind::Comma(emitted, negation);
        }
    }
}

/// Negates the position wherever the entry point ends.
fn negate_on_leaving(ir: &mut Ir, unit: &Unit, position: ExprId) {
    let negation = negation(ir, position);
    let Some(entry) = unit.entry_point else { return };
    let step = |span| Stmt { kind: StmtKind::Expr(negation), span };
    let end = step(ir[entry].end);
    let Some(body) = &mut ir[entry].body else { return };
    each_list(body, &mut |list| {
        for statement in std::mem::take(list) {
            if matches!(statement.kind, StmtKind::Return(_)) {
                list.push(step(statement.span));
            }
            list.push(statement);
        }
    });
    body.push(end);
}
