//! Which operands each operator takes, and the type that it gives.

use glissa_ir::BinaryOp::*;
use glissa_ir::{BinaryOp, CoopMatrix, Type, TypeId, Types};
use glissa_language::Scalar;

pub(super) fn symbol(op: BinaryOp) -> &'static str {
    match op {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        Remainder => "%",
        ShiftLeft => "<<",
        ShiftRight => ">>",
        BitAnd => "&",
        BitOr => "|",
        BitXor => "^",
        Less => "<",
        Greater => ">",
        LessEqual => "<=",
        GreaterEqual => ">=",
        Equal => "==",
        NotEqual => "!=",
        And => "&&",
        Or => "||",
        Xor => "^^",
    }
}

/// The result of `left op right` for numeric or boolean operands that have been converted.
pub(super) fn result(types: &Types, op: BinaryOp, left: TypeId, right: TypeId) -> Option<TypeId> {
    let scalar = types.scalar_of(left)?;
    let other = types.scalar_of(right)?;
    let is_scalar = |ty| matches!(types[ty], Type::Scalar(_));
    let is_number = scalar != Scalar::Bool && !scalar.is_storage_float();
    // First the component types, then the shapes. `==` and `!=` take any type, and are checked by the caller.
    let fits = match op {
        And | Or | Xor => return (left == TypeId::BOOL && right == left).then_some(left),
        Less | Greater | LessEqual | GreaterEqual => {
            return (is_number && is_scalar(left) && left == right).then_some(TypeId::BOOL);
        }
        Equal | NotEqual => false,
        ShiftLeft | ShiftRight => scalar.is_integer() && other.is_integer() && (!is_scalar(left) || is_scalar(right)),
        Remainder | BitAnd | BitOr | BitXor => scalar.is_integer() && scalar == other,
        Add | Subtract | Multiply | Divide => is_number && scalar == other,
    };
    if !fits {
        return None;
    }
    let same_length = |size: u8, length| types.count_of(length) == Some(size.into());
    match (types[left], types[right]) {
        (Type::CoopMatrix(a), Type::CoopMatrix(_)) => {
            let CoopMatrix { usage, .. } = types.coop_matrices[a];
            (left == right && (matches!(op, Add | Subtract | Divide) || op == Multiply && usage.is_some()))
                .then_some(left)
        }
        (Type::CoopMatrix(_) | Type::CoopVector(..), Type::Scalar(_)) => (op == Multiply).then_some(left),
        (Type::Scalar(_), Type::CoopMatrix(_) | Type::CoopVector(..)) => (op == Multiply).then_some(right),
        (_, Type::Scalar(_)) => Some(left),
        (Type::Scalar(_), _) => Some(right),
        (Type::Matrix(_, inner, rows), Type::Matrix(_, columns, size)) if op == Multiply => {
            (inner == size).then(|| TypeId::matrix(scalar, columns, rows))
        }
        (Type::Matrix(_, columns, rows), Type::Vector(_, size)) if op == Multiply => {
            (columns == size).then(|| TypeId::vector(scalar, rows))
        }
        (Type::Vector(_, size), Type::Matrix(_, columns, rows)) if op == Multiply => {
            (rows == size).then(|| TypeId::vector(scalar, columns))
        }
        (Type::Matrix(_, columns, rows), Type::LongVector(_, length)) if op == Multiply => {
            same_length(columns, length).then(|| TypeId::vector(scalar, rows))
        }
        (Type::LongVector(_, length), Type::Matrix(_, columns, rows)) if op == Multiply => {
            same_length(rows, length).then(|| TypeId::vector(scalar, columns))
        }
        (Type::Vector(_, a), Type::Vector(_, b)) => (a == b).then_some(left),
        (Type::LongVector(_, a), Type::LongVector(_, b)) | (Type::CoopVector(_, a), Type::CoopVector(_, b)) => {
            (a == b).then_some(left)
        }
        (Type::Vector(_, size), Type::LongVector(_, length)) | (Type::LongVector(_, length), Type::Vector(_, size)) => {
            same_length(size, length).then_some(left)
        }
        _ => (left == right).then_some(left),
    }
}
