//! Negates the `y` of the position that a stage puts out.

use glissa_builtins::BuiltinFunction;
use glissa_ir::walk::each_list;
use glissa_ir::{
    BinaryOp, ExprFlags, ExprId, ExprKind, Ir, Qualifiers, Stmt, StmtKind, Storage, Type, TypeId, UnaryOp, Unit, Value,
    VariableId,
};
use glissa_language::{Builtin, Stage};
use glissa_source::Name;

use crate::edit::{expr_like, mention, new_variable};

/// Only the last stage before rasterization is changed, or two negations would cancel.
pub fn invert_y(ir: &mut Ir, stages: &[Unit]) {
    let has_position = |unit: &&Unit| matches!(unit.env.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
    let Some(unit) = stages.iter().rfind(has_position) else { return };
    let mentions: Vec<ExprId> = unit.exprs.clone().map(ExprId::new).filter(|&id| is_position(ir, unit, id)).collect();
    let Some(&position) = mentions.first() else { return };
    let mut assignments = 0;
    each_list_of(ir, unit, |ir, _, list| {
        assignments += list.iter().filter(|statement| assigned_position(ir, unit, statement).is_some()).count();
    });
    let indifferent = unit.exprs.clone().map(ExprId::new).filter(|&id| ignores_the_sign(ir, unit, id)).count();
    if assignments + indifferent == mentions.len() {
        negate_each_assignment(ir, unit);
    } else {
        negate_on_leaving(ir, unit, position);
    }
}

/// Whether any code of the unit names the `gl_Position` that it puts out.
pub fn names_position(ir: &Ir, unit: &Unit) -> bool {
    unit.exprs.clone().map(ExprId::new).any(|id| is_position(ir, unit, id))
}

fn each_list_of(ir: &mut Ir, unit: &Unit, mut visit: impl FnMut(&mut Ir, glissa_ir::FunctionId, &mut Vec<Stmt>)) {
    for &function in &unit.functions {
        let mut body = ir[function].body.take();
        body.iter_mut().for_each(|body| each_list(body, &mut |list| visit(ir, function, list)));
        ir[function].body = body;
    }
}

fn is_position(ir: &Ir, unit: &Unit, expr: ExprId) -> bool {
    let (variable, qualifiers) = match ir[expr].kind {
        ExprKind::Variable(id) => (Some(id), Some(&ir[id].qualifiers)),
        ExprKind::Member(base, index) => {
            let member = ir.types.struct_of(ir[base].ty).and_then(|block| block.members.get(index as usize));
            (ir.base_variable(base), member.map(|member| &member.qualifiers))
        }
        _ => return false,
    };
    qualifiers.is_some_and(|it| it.builtin == Some(Builtin::Position) && it.storage == Storage::Out)
        && variable.is_some_and(|id| unit.builtins.contains(&id) || unit.globals.contains(&id))
}

/// Whether `expr` uses the position in a way that an early negation leaves right, as `.z` and `*= 2.0` do.
fn ignores_the_sign(ir: &Ir, unit: &Unit, expr: ExprId) -> bool {
    let (operand, is_indifferent) = match ir[expr].kind {
        ExprKind::Index(base, lane) => (base, ir.constant_integer(lane).is_some_and(|lane| lane != 1)),
        ExprKind::Swizzle(base, swizzle) => (base, !swizzle.lanes().contains(&1)),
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
    let one = ExprKind::Constant(ir.values.extend([Value::Int(1)]));
    let one = expr_like(ir, vector, one, TypeId::INT);
    ir[one].constness = glissa_ir::Constness::Constant;
    let y = expr_like(ir, vector, ExprKind::Index(vector, one), TypeId::FLOAT);
    let negated = expr_like(ir, vector, ExprKind::Unary(UnaryOp::Negate, y), TypeId::FLOAT);
    expr_like(ir, vector, ExprKind::Assign(None, y, negated), TypeId::FLOAT)
}

/// glslang's way: `gl_Position = e;` becomes `t = e; t.y = -t.y; gl_Position = t;`.
fn negate_each_assignment(ir: &mut Ir, unit: &Unit) {
    let mut temporaries: rustc_hash::FxHashMap<_, VariableId> = Default::default();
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

/// For a shader that reads its `y` back or writes it apart, which glslang's way would get wrong.
fn negate_on_leaving(ir: &mut Ir, unit: &Unit, position: ExprId) {
    let negation = negation(ir, position);
    if unit.env.stage == Stage::Geometry {
        for id in unit.exprs.clone().map(ExprId::new) {
            if let ExprKind::Builtin(builtin, _) = ir[id].kind
                && matches!(
                    BuiltinFunction::of(builtin),
                    BuiltinFunction::EmitVertex | BuiltinFunction::EmitStreamVertex
                )
            {
                // Drivers keep the outputs after emitting, and shaders rely on it, so the value is put back.
                let emit = ir.exprs.push(ir[id]);
                let emitted = expr_like(ir, id, ExprKind::Comma(negation, emit), TypeId::VOID);
                ir[id].kind = ExprKind::Comma(emitted, negation);
            }
        }
        return;
    }
    let Some(entry) = unit.entry_point else { return };
    let step = |span| Stmt { kind: StmtKind::Expr(negation), span };
    let end = step(ir[entry].end);
    let Some(body) = &mut ir[entry].body else { return };
    each_list(body, &mut |list| {
        for statement in std::mem::take(list) {
            list.extend(matches!(statement.kind, StmtKind::Return(_)).then(|| step(statement.span)));
            list.push(statement);
        }
    });
    body.push(end);
}
