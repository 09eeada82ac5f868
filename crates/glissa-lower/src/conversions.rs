//! Conversions between component types, and between references and addresses.

use glissa_ir::{Expr, ExprFlags, ExprId, Type};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Id, Op};

use crate::Lowerer;
use crate::emit::Marks;

/// The integer type of a width that has the signedness of `like`.
pub fn integer(bits: u32, like: Scalar) -> Scalar {
    Scalar::all()
        .find(|scalar| scalar.is_integer() && scalar.bits() == bits && scalar.is_signed() == like.is_signed())
        .unwrap_or(like)
}

impl Lowerer<'_> {
    pub fn conversion(&mut self, expr: &Expr, operand: ExprId) -> Id {
        let (types, marks) = (&self.ir.types, Marks::of(expr).without_contraction());
        let from = self.ir[operand].ty;
        let (value, ty) = (self.value(operand), self.result_type(expr));
        let op = match (types[from], types[expr.ty]) {
            (Type::Reference(_), Type::Scalar(_)) => Op::ConvertPtrToU,
            (Type::Scalar(_), Type::Reference(_)) => Op::ConvertUToPtr,
            (Type::Reference(_), _) | (_, Type::Reference(_)) => Op::Bitcast,
            (_, Type::Opaque(_)) => Op::ConvertUToAccelerationStructureKHR,
            (Type::CoopMatrix(_), Type::CoopMatrix(_)) => return self.convert_cooperative_matrix(value, ty, marks),
            _ if expr.flags.contains(ExprFlags::ELIDED) => return value,
            _ => match (self.source_scalar(operand, value), self.scalar_of(ty)) {
                (Some(from), Some(to)) => return self.convert(value, from, to, ty, marks),
                _ => return self.unsupported(expr.span, "this conversion"),
            },
        };
        let id = self.op(op, ty, &[value]);
        self.mark(id, marks)
    }

    /// The component type that a conversion starts from.
    fn source_scalar(&self, operand: ExprId, value: Id) -> Option<Scalar> {
        let operand = &self.ir[operand];
        if operand.flags.contains(ExprFlags::ELIDED) {
            self.ir.types.scalar_of(operand.ty)
        } else {
            self.scalar_of(self.type_of(value))
        }
    }

    /// Converts the components, and the use as well if the types differ in that.
    pub fn convert_cooperative_matrix(&mut self, value: Id, ty: Id, marks: Marks) -> Id {
        let source = self.type_of(value);
        let changes_use = self.module.find_operand(source, 4) != self.module.find_operand(ty, 4);
        if changes_use {
            if self.unit.extensions.contains(glissa_language::Extension::EXT_cooperative_matrix_maintenance1) {
                self.require(Capability::CooperativeMatrixConversionsEXT, "SPV_EXT_cooperative_matrix_maintenance1");
            } else {
                self.require(Capability::CooperativeMatrixConversionsNV, "SPV_NV_cooperative_matrix2");
            }
        }
        match (self.scalar_of(source), self.scalar_of(ty)) {
            (Some(from), Some(to)) if from != to => self.convert(value, from, to, ty, marks),
            _ if changes_use => self.op(Op::CooperativeMatrixConvertUseEXT, ty, &[value]),
            _ => value,
        }
    }

    /// `value` with its components turned from one type to another; `ty` is the result's type.
    pub fn convert(&mut self, mut value: Id, from: Scalar, to: Scalar, ty: Id, marks: Marks) -> Id {
        if from == to {
            return value;
        }
        if self.module.op(ty) == Op::TypeArray {
            let (element, count) = (self.contained(ty, 0), self.constituents(ty));
            let convert = |index| {
                let part = self.constituent(value, index);
                self.convert(part, from, to, element, marks)
            };
            let elements: glissa_spirv::Words = (0..count).map(convert).collect();
            return self.composite(ty, &elements);
        }
        let op = match (from.is_float(), to.is_float()) {
            _ if from == Scalar::Bool => {
                let numbers = [0, 1].map(|number| self.number(to, number));
                let [zero, one] = numbers.map(|number| self.splat_constant(number, ty));
                let id = self.compute(Op::Select, ty, &[value, one, zero]);
                return self.mark(id, marks);
            }
            (true, _) if to == Scalar::Bool => return self.with_zero(Op::FUnordNotEqual, value, from, ty, marks),
            _ if to == Scalar::Bool => {
                return self.with_zero(Op::INotEqual, value, integer(from.bits(), Scalar::U32), ty, marks);
            }
            (true, true) => Op::FConvert,
            (true, false) if to.is_signed() => Op::ConvertFToS,
            (true, false) => Op::ConvertFToU,
            (false, true) if from.is_signed() => Op::ConvertSToF,
            (false, true) => Op::ConvertUToF,
            (false, false) => {
                let resize = if from.is_signed() { Op::SConvert } else { Op::UConvert };
                if from.is_signed() == to.is_signed() {
                    resize
                } else {
                    if from.bits() != to.bits() {
                        let component = self.scalar_type(integer(to.bits(), from));
                        let resized = self.reshaped(ty, component);
                        value = self.compute(resize, resized, &[value]);
                    }
                    if self.is_specializing() {
                        // Shaders have no bit cast among the operations on specialization constants.
                        return self.with_zero(Op::IAdd, value, integer(to.bits(), Scalar::U32), ty, Marks::default());
                    }
                    Op::Bitcast
                }
            }
        };
        self.componentwise_unary(op, ty, value, marks)
    }

    fn with_zero(&mut self, op: Op, value: Id, scalar: Scalar, ty: Id, marks: Marks) -> Id {
        let zero = self.number(scalar, 0);
        let zero = self.splat_constant(zero, ty);
        let id = self.compute(op, ty, &[value, zero]);
        self.mark(id, marks)
    }
}
