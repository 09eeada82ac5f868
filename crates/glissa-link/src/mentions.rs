//! Finds the expressions of a stage that name a built-in variable.

use glissa_ir::{ExprId, ExprKind, Ir, Qualifiers, Unit};
use glissa_language::Builtin;

/// The qualifiers of the variable or the member that `expr` is.
pub fn named_qualifiers(ir: &Ir, expr: ExprId) -> Option<&Qualifiers> {
    match ir[expr].kind {
        ExprKind::Variable(id) => Some(&ir[id].qualifiers),
        ExprKind::Member(base, index) => {
            Some(&ir.types.struct_of(ir[base].ty)?.members.get(index as usize)?.qualifiers)
        }
        _ => None,
    }
}

/// Whether `expr` is a global of `unit`, or a part of one. The `exprs` of a stage that was joined from several units
/// also cover the units of other stages that were read between them.
pub fn is_global_of(ir: &Ir, unit: &Unit, expr: ExprId) -> bool {
    ir.base_variable(expr).is_some_and(|id| unit.builtins.contains(&id) || unit.globals.contains(&id))
}

/// Whether an expression of `unit` names a built-in variable, or that member of a block. `gl_in[0].gl_ClipVertex`,
/// which is the member of an element, does not count.
pub fn names_builtin(ir: &Ir, unit: &Unit, builtin: Builtin) -> bool {
    let is_in_array = |expr: ExprId| match ir[expr].kind {
        ExprKind::Member(base, _) => !matches!(ir[base].kind, ExprKind::Variable(_)),
        _ => false,
    };
    unit.exprs.clone().map(ExprId::new).any(|expr| {
        named_qualifiers(ir, expr).is_some_and(|it| it.builtin == Some(builtin))
            && !is_in_array(expr)
            && is_global_of(ir, unit, expr)
    })
}
