//! Small changes to the typed tree, for the options that rewrite a stage.

use glissa_ir::layout::{Offsets, Rules, lay_out};
use glissa_ir::{
    Constness, Expr, ExprId, ExprKind, Ir, Packing, Qualifiers, Slot, StructId, TypeId, Types, Variable, VariableId,
};
use glissa_source::{Name, Span};

/// A run-time expression with the place and precision of `model`.
pub fn expr_like(ir: &mut Ir, model: ExprId, kind: ExprKind, ty: TypeId) -> ExprId {
    ir.exprs.push(Expr { kind, ty, constness: Constness::Runtime, ..ir[model] })
}

/// A use of `variable` at the place of `model`.
pub fn mention(ir: &mut Ir, model: ExprId, variable: VariableId) -> ExprId {
    let id = expr_like(ir, model, ExprKind::Variable(variable), ir[variable].ty);
    ir[id].precision = ir[variable].qualifiers.precision;
    id
}

pub fn new_variable(ir: &mut Ir, name: Name, span: Span, ty: TypeId, qualifiers: Qualifiers) -> VariableId {
    ir.variables.push(Variable { name, span, ty, qualifiers, value: None, used: false })
}

/// Gives a block new qualifiers, and its members the storage, packing and offsets that follow from them.
pub fn requalify_block(types: &mut Types, block: StructId, qualifiers: Qualifiers) {
    types[block].block = Some(qualifiers);
    let rules = Rules { packing: qualifiers.packing.unwrap_or(Packing::Std140), order: None, flags: qualifiers.flags };
    let layouts = lay_out(types, &types[block].members, rules, Offsets::Stated);
    for (member, layout) in types[block].members.iter_mut().zip(layouts) {
        member.qualifiers.storage = qualifiers.storage;
        member.qualifiers.packing = qualifiers.packing;
        member.qualifiers.layout.set(Slot::Offset, layout.offset);
    }
}
