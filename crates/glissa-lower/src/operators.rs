//! The instructions for arithmetic and comparison.

use glissa_ir::{BinaryOp, Expr, Precision, Type, TypeId};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};

use crate::Lowerer;
use crate::emit::Marks;
use crate::shapes::BOOL;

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

impl Lowerer<'_> {
    /// The operation of `expr` on two values, of which the left has the type `left_type`.
    pub fn binary(&mut self, op: BinaryOp, expr: &Expr, left_type: TypeId, left: Id, right: Id) -> Id {
        let (ty, marks) = (self.result_type(expr), Marks::of(expr));
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && !self.is_scalar(left) {
            let id = self.compare(op, left, right, marks.precision);
            return self.mark_nonuniform(id, marks.nonuniform);
        }
        let scalar = self.ir.types.scalar_of(left_type).unwrap_or(Scalar::U64);
        let is_matrix = |this: &Self, value| {
            this.class_of(value) == Op::TypeMatrix || this.is_cooperative_matrix(this.type_of(value))
        };
        let (left_matrix, right_matrix) = (is_matrix(self, left), is_matrix(self, right));
        let (left_scalar, right_scalar) = (self.is_scalar(left), self.is_scalar(right));
        let is_long_vector = matches!(self.ir.types[expr.ty], Type::LongVector(..));
        let is_cooperative_vector = matches!(self.ir.types[expr.ty], Type::CoopVector(..));
        let (product, operands) = match op {
            BinaryOp::Multiply if left_matrix && right_scalar => (Op::MatrixTimesScalar, [left, right]),
            BinaryOp::Multiply if left_scalar && right_matrix => (Op::MatrixTimesScalar, [right, left]),
            _ if self.is_cooperative_matrix(ty) => (instruction(op, scalar), [left, right]),
            BinaryOp::Multiply if left_matrix && right_matrix => (Op::MatrixTimesMatrix, [left, right]),
            BinaryOp::Multiply if left_matrix => (Op::MatrixTimesVector, [left, right]),
            BinaryOp::Multiply if right_matrix => (Op::VectorTimesMatrix, [left, right]),
            BinaryOp::Multiply if is_cooperative_vector && left_scalar && !scalar.is_float() => {
                return self.componentwise(Op::IMul, ty, [right, left], marks);
            }
            BinaryOp::Multiply if scalar.is_float() && left_scalar != right_scalar && !is_long_vector => {
                (Op::VectorTimesScalar, if left_scalar { [right, left] } else { [left, right] })
            }
            BinaryOp::Divide if left_matrix && right_scalar => {
                let one = self.number(scalar, 1);
                (Op::MatrixTimesScalar, [left, self.compute(Op::FDiv, self.type_of(right), &[one, right])])
            }
            _ => return self.componentwise(instruction(op, scalar), ty, [left, right], marks),
        };
        let id = self.compute(product, ty, &operands);
        self.mark(id, marks)
    }

    /// Applies an instruction lane by lane: a scalar is widened, and a matrix is taken column by column.
    pub fn componentwise(&mut self, op: Op, ty: Id, mut operands: [Id; 2], marks: Marks) -> Id {
        let is_matrix = self.module.op(ty) == Op::TypeMatrix;
        let lanes = if is_matrix { self.contained(ty, 0) } else { ty };
        for operand in &mut operands {
            *operand = self.widen(*operand, lanes, marks.precision);
        }
        if !is_matrix {
            let id = self.compute(op, ty, &operands);
            return self.mark(id, marks);
        }
        self.by_columns(ty, marks, |this, column| {
            let columns = operands
                .map(|operand| if this.is_vector(operand) { operand } else { this.constituent(operand, column) });
            this.compute(op, lanes, &columns)
        })
    }

    pub fn componentwise_unary(&mut self, op: Op, ty: Id, operand: Id, marks: Marks) -> Id {
        if self.module.op(ty) != Op::TypeMatrix {
            let id = self.compute(op, ty, &[operand]);
            return self.mark(id, marks);
        }
        self.by_columns(ty, marks, |this, column| {
            let column = this.constituent(operand, column);
            this.compute(op, this.contained(ty, 0), &[column])
        })
    }

    fn by_columns(&mut self, ty: Id, marks: Marks, mut column: impl FnMut(&mut Self, u32) -> Id) -> Id {
        let columns: Words = (0..self.constituents(ty))
            .map(|index| {
                let id = column(self, index);
                self.mark(id, marks)
            })
            .collect();
        let matrix = self.composite(ty, &columns);
        self.mark(matrix, marks.without_contraction())
    }

    /// `==` or `!=` over whole composites.
    fn compare(&mut self, op: BinaryOp, left: Id, right: Id, mut precision: Precision) -> Id {
        let (ty, boolean) = (self.type_of(left), self.bool_type());
        let (all, both) = if op == BinaryOp::Equal { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        if self.module.op(ty) == Op::TypePointer {
            let address = self.scalar_type(Scalar::U64);
            let addresses = [left, right].map(|pointer| self.op(Op::ConvertPtrToU, address, &[pointer]));
            return self.op(instruction(op, Scalar::U64), boolean, &addresses);
        }
        // Specialization constants have no `OpAll`, so their vectors go lane by lane.
        if self.is_scalar(left) || self.is_vector(left) && !self.is_specializing() {
            // One side may be a boolean that a block holds as an integer.
            let (left, right) = if self.scalars_in(ty) == BOOL {
                (left, self.relayout(right, ty))
            } else {
                (self.relayout(left, self.type_of(right)), right)
            };
            let scalar = self.scalar_of(self.type_of(left)).unwrap_or(Scalar::I32);
            if scalar == Scalar::Bool {
                precision = Precision::None;
            }
            let lanes = self.reshaped(ty, boolean);
            let mut id = self.compute(instruction(op, scalar), lanes, &[left, right]);
            if lanes != boolean {
                self.relax(id, precision);
                id = self.compute(all, boolean, &[id]);
            }
            return self.relax(id, precision);
        }
        let mut result = None;
        for index in 0..self.constituents(ty) {
            let (left, right) = (self.constituent(left, index), self.constituent(right, index));
            let mut id = self.compare(op, left, right, precision);
            if let Some(earlier) = result {
                id = self.compute(both, boolean, &[earlier, id]);
                self.relax(id, precision);
            }
            result = Some(id);
        }
        result.unwrap_or_else(|| self.boolean(op == BinaryOp::Equal))
    }
}
