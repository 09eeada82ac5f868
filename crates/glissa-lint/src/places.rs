//! Expressions that are a variable or a part of one.

use glissa_ir::{ExprId, ExprKind, Ir, Storage, Type, VariableId};

/// The variable that `place` is a part of. What lies behind a buffer reference is part of none.
pub fn variable_of(ir: &Ir, mut place: ExprId) -> Option<VariableId> {
    loop {
        place = match ir[place].kind {
            ExprKind::Variable(variable) => return Some(variable),
            ExprKind::Member(base, _) if matches!(ir.types[ir[base].ty], Type::Reference(_)) => return None,
            ExprKind::Index(base, _) | ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => base,
            _ => return None,
        };
    }
}

/// Whether two expressions spell the same variable, or the same part of one.
pub fn is_same_place(ir: &Ir, a: ExprId, b: ExprId) -> bool {
    use ExprKind::*;
    match (ir[a].kind, ir[b].kind) {
        (Variable(a), Variable(b)) => a == b,
        (Constant(_), Constant(_)) => ir.constant(a) == ir.constant(b),
        (Member(a, i), Member(b, j)) => i == j && is_same_place(ir, a, b),
        (Swizzle(a, i), Swizzle(b, j)) => i == j && is_same_place(ir, a, b),
        (Index(a, i), Index(b, j)) => is_same_place(ir, a, b) && is_same_place(ir, i, j),
        _ => false,
    }
}

/// Whether a variable belongs to one call of a function: it is a local variable or a parameter.
pub fn is_local(ir: &Ir, variable: VariableId) -> bool {
    matches!(ir[variable].qualifiers.storage, Storage::Temporary | Storage::ReadOnly | Storage::Parameter(_))
}

/// An operand as it is written, without the conversion that analysis has put around it.
pub fn unconverted(ir: &Ir, expr: ExprId) -> ExprId {
    if let ExprKind::Convert(operand) = ir[expr].kind { operand } else { expr }
}
