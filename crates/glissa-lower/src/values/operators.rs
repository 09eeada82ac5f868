//! The instructions for arithmetic and comparison.

use glissa_ir::{BinaryOp, Expr, Precision, Type, TypeId};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};

use crate::code::Code;
use crate::module::marks::Marks;
use crate::module::shapes::BOOL;
use crate::values::composites;

/// The instruction for an operator on components of one type.
fn instruction(op: BinaryOp, scalar: Scalar) -> Op {
    let [float, signed, unsigned] = match op {
        BinaryOp::Equal if scalar == Scalar::Bool => [Op::LogicalEqual; 3],
        BinaryOp::NotEqual if scalar == Scalar::Bool => [Op::LogicalNotEqual; 3],
        BinaryOp::Add => [Op::FAdd, Op::IAdd, Op::IAdd],
        BinaryOp::Subtract => [Op::FSub, Op::ISub, Op::ISub],
        BinaryOp::Multiply => [Op::FMul, Op::IMul, Op::IMul],
        BinaryOp::Divide => [Op::FDiv, Op::SDiv, Op::UDiv],
        BinaryOp::Remainder => [Op::FMod, Op::SMod, Op::UMod],
        BinaryOp::ShiftLeft => [Op::ShiftLeftLogical; 3],
        BinaryOp::ShiftRight => [Op::ShiftRightArithmetic, Op::ShiftRightArithmetic, Op::ShiftRightLogical],
        BinaryOp::BitAnd => [Op::BitwiseAnd; 3],
        BinaryOp::BitOr => [Op::BitwiseOr; 3],
        BinaryOp::BitXor => [Op::BitwiseXor; 3],
        BinaryOp::Less => [Op::FOrdLessThan, Op::SLessThan, Op::ULessThan],
        BinaryOp::Greater => [Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan],
        BinaryOp::LessEqual => [Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual],
        BinaryOp::GreaterEqual => [Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual],
        BinaryOp::Equal => [Op::FOrdEqual, Op::IEqual, Op::IEqual],
        BinaryOp::NotEqual => [Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual],
        BinaryOp::And => [Op::LogicalAnd; 3],
        BinaryOp::Or => [Op::LogicalOr; 3],
        BinaryOp::Xor => [Op::LogicalNotEqual; 3],
    };
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_unsigned() => unsigned,
        _ => signed,
    }
}

/// The operation of `expr` on two values, of which the left has the type `left_type`. `ty` is that of the result.
pub fn binary(code: &mut Code, op: BinaryOp, expr: &Expr, ty: Id, left_type: TypeId, [left, right]: [Id; 2]) -> Id {
    let ir = code.input.ir;
    let marks = Marks::of(expr);
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && !code.module.is_scalar(left) {
        let id = compare(code, op, left, right, marks.precision);
        return code.module.mark_nonuniform(id, marks.nonuniform);
    }
    // A buffer reference has no component type, and counts as an address.
    let scalar = ir.types.scalar_of(left_type).unwrap_or(Scalar::U64);
    let classes = [left, right].map(|value| code.module.class_of(value));
    let [left_matrix, right_matrix] = classes
        .map(|class| matches!(class, Op::TypeMatrix | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV));
    let [left_scalar, right_scalar] = classes.map(|class| matches!(class, Op::TypeBool | Op::TypeInt | Op::TypeFloat));
    let is_long_vector = matches!(ir.types[expr.ty], Type::LongVector(..));
    let is_cooperative_vector = matches!(ir.types[expr.ty], Type::CoopVector(..));
    let (product, operands) = match op {
        BinaryOp::Multiply if left_matrix && right_scalar => (Op::MatrixTimesScalar, [left, right]),
        BinaryOp::Multiply if left_scalar && right_matrix => (Op::MatrixTimesScalar, [right, left]),
        _ if code.module.is_cooperative_matrix(ty) => (instruction(op, scalar), [left, right]),
        BinaryOp::Multiply if left_matrix && right_matrix => (Op::MatrixTimesMatrix, [left, right]),
        BinaryOp::Multiply if left_matrix => (Op::MatrixTimesVector, [left, right]),
        BinaryOp::Multiply if right_matrix => (Op::VectorTimesMatrix, [left, right]),
        BinaryOp::Multiply if is_cooperative_vector && left_scalar && !scalar.is_float() => {
            return componentwise(code, Op::IMul, ty, [right, left], marks);
        }
        BinaryOp::Multiply if scalar.is_float() && left_scalar != right_scalar && !is_long_vector => {
            (Op::VectorTimesScalar, if left_scalar { [right, left] } else { [left, right] })
        }
        BinaryOp::Divide if left_matrix && right_scalar => {
            // `m / s` is `m * (1 / s)`, as in glslang.
            let one = code.module.number(scalar, 1);
            (Op::MatrixTimesScalar, [left, code.compute(Op::FDiv, code.module.type_of(right), &[one, right])])
        }
        _ => return componentwise(code, instruction(op, scalar), ty, [left, right], marks),
    };
    let id = code.compute(product, ty, &operands);
    code.module.mark(id, marks)
}

/// Applies an instruction lane by lane: a scalar is widened, and a matrix is taken column by column.
pub fn componentwise(code: &mut Code, op: Op, ty: Id, mut operands: [Id; 2], marks: Marks) -> Id {
    let is_matrix = code.module.op(ty) == Op::TypeMatrix;
    let lanes = if is_matrix { code.module.contained(ty, 0) } else { ty };
    for operand in &mut operands {
        *operand = composites::widen(code, *operand, lanes, marks.precision);
    }
    if !is_matrix {
        let id = code.compute(op, ty, &operands);
        return code.module.mark(id, marks);
    }
    by_columns(code, ty, marks, |code, column| {
        let columns = operands
            .map(|operand| if code.module.is_vector(operand) { operand } else { code.constituent(operand, column) });
        code.compute(op, lanes, &columns)
    })
}

pub fn componentwise_unary(code: &mut Code, op: Op, ty: Id, operand: Id, marks: Marks) -> Id {
    if code.module.op(ty) != Op::TypeMatrix {
        let id = code.compute(op, ty, &[operand]);
        return code.module.mark(id, marks);
    }
    by_columns(code, ty, marks, |code, column| {
        let column = code.constituent(operand, column);
        code.compute(op, code.module.contained(ty, 0), &[column])
    })
}

fn by_columns(code: &mut Code, ty: Id, marks: Marks, mut column: impl FnMut(&mut Code, u32) -> Id) -> Id {
    let columns: Words = (0..code.module.constituents(ty))
        .map(|index| {
            let id = column(code, index);
            code.module.mark(id, marks)
        })
        .collect();
    let matrix = composites::composite(code, ty, &columns);
    code.module.mark(matrix, marks.without_contraction())
}

/// `==` or `!=` over whole composites.
fn compare(code: &mut Code, op: BinaryOp, left: Id, right: Id, mut precision: Precision) -> Id {
    let ty = code.module.type_of(left);
    let boolean = code.module.bool_type();
    let (all, both) = if op == BinaryOp::Equal { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
    if code.module.op(ty) == Op::TypePointer {
        // Buffer references are compared as addresses.
        let address = code.module.scalar_type(Scalar::U64);
        let addresses = [left, right].map(|pointer| code.op(Op::ConvertPtrToU, address, &[pointer]));
        return code.op(instruction(op, Scalar::U64), boolean, &addresses);
    }
    // Specialization constants have no `OpAll`, so their vectors go lane by lane.
    if code.module.is_scalar(left) || code.module.is_vector(left) && !code.is_specializing() {
        // One side may be a boolean that a block holds as an integer.
        let (left, right) = if code.module.scalars_in(ty) == BOOL {
            (left, code.relayout(right, ty))
        } else {
            (code.relayout(left, code.module.type_of(right)), right)
        };
        let scalar = code.module.scalar_of(code.module.type_of(left)).unwrap_or(Scalar::I32);
        if scalar == Scalar::Bool {
            precision = Precision::None;
        }
        let lanes = code.module.reshaped(ty, boolean);
        let mut id = code.compute(instruction(op, scalar), lanes, &[left, right]);
        if lanes != boolean {
            code.module.relax(id, precision);
            id = code.compute(all, boolean, &[id]);
        }
        return code.module.relax(id, precision);
    }
    // Anything else is compared constituent by constituent.
    let mut result = None;
    for index in 0..code.module.constituents(ty) {
        let left = code.constituent(left, index);
        let right = code.constituent(right, index);
        let mut id = compare(code, op, left, right, precision);
        if let Some(earlier) = result {
            id = code.compute(both, boolean, &[earlier, id]);
            code.module.relax(id, precision);
        }
        result = Some(id);
    }
    result.unwrap_or_else(|| code.module.boolean(op == BinaryOp::Equal))
}
