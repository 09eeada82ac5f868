//! Arithmetic, comparisons, conversions and the other core instructions that only compute.

use glissa_spirv::Op;
use glissa_ssa::Value;

use super::composites::condition_of_select;
use super::{Body, Operation, resigned};
use crate::helpers::Helper;
use crate::interface::Stage;
use crate::syntax::{Expr, Stmt};
use crate::types::{Numeric, Scalar};
use crate::{Result, lacks, sound};

/// The sign that an operation gives its integer operands.
#[derive(Clone, Copy)]
pub enum Sign {
    /// That of the first.
    Either,
    Signed,
    Unsigned,
}

impl Sign {
    pub fn apply(self, own: Scalar) -> Scalar {
        match self {
            Sign::Either => own,
            Sign::Signed => Scalar::I32,
            Sign::Unsigned => Scalar::U32,
        }
    }
}

pub fn binary_operator(op: Op) -> Option<(&'static str, Sign)> {
    use Sign::*;
    Some(match op {
        Op::IAdd | Op::FAdd => ("+", Either),
        Op::ISub | Op::FSub => ("-", Either),
        Op::IMul | Op::FMul => ("*", Either),
        Op::FDiv => ("/", Either),
        Op::SDiv => ("/", Signed),
        Op::UDiv => ("/", Unsigned),
        Op::FRem => ("%", Either),
        Op::SRem => ("%", Signed),
        Op::UMod => ("%", Unsigned),
        Op::BitwiseAnd | Op::LogicalAnd => ("&", Either),
        Op::BitwiseOr | Op::LogicalOr => ("|", Either),
        Op::BitwiseXor => ("^", Either),
        Op::ShiftLeftLogical => ("<<", Either),
        Op::ShiftRightArithmetic => (">>", Signed),
        Op::ShiftRightLogical => (">>", Unsigned),
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => ("==", Either),
        Op::INotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => ("!=", Either),
        Op::FOrdLessThan => ("<", Either),
        Op::SLessThan => ("<", Signed),
        Op::ULessThan => ("<", Unsigned),
        Op::FOrdLessThanEqual => ("<=", Either),
        Op::SLessThanEqual => ("<=", Signed),
        Op::ULessThanEqual => ("<=", Unsigned),
        Op::FOrdGreaterThan => (">", Either),
        Op::SGreaterThan => (">", Signed),
        Op::UGreaterThan => (">", Unsigned),
        Op::FOrdGreaterThanEqual => (">=", Either),
        Op::SGreaterThanEqual => (">=", Signed),
        Op::UGreaterThanEqual => (">=", Unsigned),
        _ => return None,
    })
}

/// The comparison that holds exactly when one that is true for NaN does not.
fn opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordEqual => Op::FOrdNotEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

fn derivative(op: Op) -> Option<&'static str> {
    const NAMES: [&str; 9] =
        ["dpdx", "dpdy", "fwidth", "dpdxFine", "dpdyFine", "fwidthFine", "dpdxCoarse", "dpdyCoarse", "fwidthCoarse"];
    NAMES.get(usize::from(op.0.checked_sub(Op::DPdx.0)?)).copied()
}

impl Body<'_, '_> {
    pub(super) fn operator(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        if let Some((operator, sign)) = binary_operator(op) {
            return self.binary(operator, sign, operation);
        }
        if let Some(opposite) = opposite(op) {
            return Ok(self.operator(opposite, operation)?.unary("!"));
        }
        if let Some(name) = derivative(op) {
            self.allow_derivatives()?;
            return self.in_f32(name, operation);
        }
        Ok(match op {
            _ if (Op::VectorTimesScalar..=Op::MatrixTimesMatrix).contains(&op) => {
                let [left, right] = self.values(operation)?;
                self.infix(left, "*", &right)
            }
            Op::SNegate | Op::FNegate | Op::Not | Op::LogicalNot => self.negation(op, operation)?,
            _ if (Op::ConvertFToU..=Op::FConvert).contains(&op) => self.conversion(op, operation)?,
            Op::Bitcast => self.bitcast(operation)?,
            Op::Select => self.select(operation)?,
            Op::FOrdNotEqual => {
                let [a, b] = self.values(operation)?.map(|it| self.atom(it));
                self.infix(a.clone(), "<", &b).binary("|", &self.infix(a, ">", &b))
            }
            Op::FMod | Op::SMod => {
                let ty = self.writer.numeric(operation.ty)?;
                let (helper, own) = if op == Op::FMod {
                    (Helper::FloatModulo, ty)
                } else {
                    (Helper::IntegerModulo, ty.of(Scalar::I32))
                };
                resigned(self.call_helper(helper, own, operation.operands)?, own, ty.scalar)
            }
            Op::IsNan | Op::IsInf => {
                let [value] = self.values(operation)?;
                let own = self.numeric_of(operation.operand(0)?)?;
                let wide = own.of(Scalar::F32);
                let value = if own == wide { value } else { Expr::call(wide.name(), &[value]) };
                Expr::call_own(
                    &self.writer.helper(if op == Op::IsNan { Helper::IsNan } else { Helper::IsInfinite }, wide),
                    &[value],
                )
            }
            _ if (Op::IAddCarry..=Op::SMulExtended).contains(&op) => self.extended(op, operation)?,
            Op::OuterProduct => {
                let [column, row] = self.values(operation)?.map(|it| self.atom(it));
                let lanes = ["x", "y", "z", "w"].into_iter().take(self.writer.part_count(operation.ty)? as usize);
                let columns: Vec<Expr> =
                    lanes.map(|lane| self.infix(column.clone(), "*", &row.clone().member(lane))).collect();
                Expr::call(&self.writer.type_name(operation.ty)?, &columns)
            }
            Op::Transpose => {
                let [matrix] = self.values(operation)?;
                Expr::call("transpose", &[matrix])
            }
            Op::Dot => self.function("dot", Sign::Either, operation)?,
            Op::Any => self.function("any", Sign::Either, operation)?,
            Op::All => self.function("all", Sign::Either, operation)?,
            Op::BitReverse => self.function("reverseBits", Sign::Either, operation)?,
            Op::BitCount => self.function("countOneBits", Sign::Either, operation)?,
            Op::QuantizeToF16 => self.function("quantizeToF16", Sign::Either, operation)?,
            Op::BitFieldInsert => self.bit_field("insertBits", Sign::Either, operation)?,
            Op::BitFieldSExtract => self.bit_field("extractBits", Sign::Signed, operation)?,
            Op::BitFieldUExtract => self.bit_field("extractBits", Sign::Unsigned, operation)?,
            _ => {
                // A type that WGSL lacks names the cause better than the instruction does.
                for &operand in operation.operands {
                    self.item(operand)?;
                }
                return lacks(format_args!("instruction like `{}`", crate::name_of(op)));
            }
        })
    }

    /// Drivers take derivatives in any flow, and so does WGSL when it is told to.
    pub(super) fn allow_derivatives(&mut self) -> Result<()> {
        self.writer.add_directive("diagnostic(off, derivative_uniformity)");
        if self.writer.stage == Stage::Fragment { Ok(()) } else { lacks("derivatives outside fragment shaders") }
    }

    /// The first operands, as they are.
    pub(super) fn values<const N: usize>(&mut self, operation: Operation) -> Result<[Expr; N]> {
        let mut values = std::array::from_fn(|_| Expr::name(String::new()));
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.value(operation.operand(index)?)?;
        }
        Ok(values)
    }

    /// A binary operation that WGSL does not evaluate.
    fn infix(&mut self, left: Expr, operator: &'static str, right: &Expr) -> Expr {
        let left = if right.is_constant { self.at_run_time(left) } else { left };
        left.binary(operator, right)
    }

    /// Gives an integer result the sign of the instruction's type.
    pub(super) fn as_result(&mut self, value: Expr, scalar: Scalar, operation: Operation) -> Result<Expr> {
        let ty = self.writer.numeric(operation.ty)?;
        Ok(if ty.scalar.is_integer() && scalar.is_integer() {
            resigned(value, ty.of(scalar), ty.scalar)
        } else {
            value
        })
    }

    fn binary(&mut self, mut operator: &'static str, sign: Sign, operation: Operation) -> Result<Expr> {
        let (first, second) = (operation.operand(0)?, operation.operand(1)?);
        let own = self.numeric_of(first)?;
        let scalar = sign.apply(own.scalar);
        let is_shift = matches!(operator, "<<" | ">>");
        let left = self.value_as(first, scalar)?;
        let mut right = self.value_as(second, if is_shift { Scalar::U32 } else { scalar })?;
        let is_safe = match operator {
            _ if is_shift => self.is_known(second, |count| count < 32),
            "/" | "%" if scalar.is_integer() => self.is_known(second, |divisor| divisor != 0),
            _ => true,
        };
        if !is_safe {
            right = self.at_run_time(right);
        }
        // A call may take a derivative, and so must run on both sides.
        if own == Scalar::Bool.times(1) && !right.text.contains('(') {
            operator = match operator {
                "&" => "&&",
                "|" => "||",
                other => other,
            };
        }
        let value = self.infix(left, operator, &right);
        self.as_result(value, scalar, operation)
    }

    /// A built-in function whose operands all have one kind of component.
    pub(super) fn function(&mut self, name: &str, sign: Sign, operation: Operation) -> Result<Expr> {
        let scalar = sign.apply(self.numeric_of(operation.operand(0)?)?.scalar);
        let arguments = operation.operands.iter().map(|&it| self.value_as(it, scalar)).collect::<Result<_>>()?;
        let value = self.builtin(name, arguments);
        self.as_result(value, scalar, operation)
    }

    /// A function that WGSL has only for 32 bits.
    fn in_f32(&mut self, name: &str, operation: Operation) -> Result<Expr> {
        let [value] = self.values(operation)?;
        let own = self.writer.numeric(operation.ty)?;
        Ok(match own.scalar {
            Scalar::F32 => Expr::call_own(name, &[value]),
            _ => Expr::call(own.name(), &[Expr::call_own(name, &[Expr::call(own.of(Scalar::F32).name(), &[value])])]),
        })
    }

    fn call_helper(&mut self, helper: Helper, ty: Numeric, operands: &[Value]) -> Result<Expr> {
        let arguments = operands.iter().map(|&it| self.value_as(it, ty.scalar)).collect::<Result<Vec<_>>>()?;
        Ok(Expr::call_own(&self.writer.helper(helper, ty), &arguments))
    }

    fn negation(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        let operand = operation.operand(0)?;
        let scalar = if op == Op::SNegate { Scalar::I32 } else { self.numeric_of(operand)?.scalar };
        let value = self.value_as(operand, scalar)?;
        let operator = match op {
            Op::Not => "~",
            Op::LogicalNot => "!",
            _ => "-",
        };
        let value = self.at_run_time(value).unary(operator);
        self.as_result(value, scalar, operation)
    }

    fn conversion(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        let operand = operation.operand(0)?;
        let own = self.numeric_of(operand)?.scalar;
        let ty = self.writer.numeric(operation.ty)?;
        let (from, to) = match op {
            Op::ConvertFToU => (own, Scalar::U32),
            Op::ConvertFToS => (own, Scalar::I32),
            Op::ConvertUToF => (Scalar::U32, ty.scalar),
            Op::ConvertSToF => (Scalar::I32, ty.scalar),
            _ => (own, ty.scalar),
        };
        let value = self.value_as(operand, from)?;
        let value = self.builtin(ty.of(to).name(), vec![value]);
        self.as_result(value, to, operation)
    }

    fn bitcast(&mut self, operation: Operation) -> Result<Expr> {
        let operand = operation.operand(0)?;
        let ty = self.writer.numeric(operation.ty)?;
        if self.numeric_of(operand)?.scalar.is_integer() && ty.scalar.is_integer() {
            return self.value_as(operand, ty.scalar);
        }
        let value = self.value(operand)?;
        Ok(self.builtin(&format!("bitcast<{ty}>"), vec![value]))
    }

    fn select(&mut self, operation: Operation) -> Result<Expr> {
        let condition = self.value(condition_of_select(self.module, self.code, operation.operand(0)?))?;
        let then = self.value(operation.operand(1)?)?;
        let otherwise = self.value(operation.operand(2)?)?;
        if self.module.components(operation.ty) > 0 {
            // Constants without a suffix stay without a width while the whole call is constant.
            let condition = self.at_run_time(condition);
            return Ok(Expr::call("select", &[otherwise, then, condition]));
        }
        let then = self.atom(then);
        let name = self.writer.names.local("t");
        let chosen = self.declare("var", name, otherwise);
        self.block.push(Stmt::guard(condition, vec![Stmt::Assign(chosen.clone(), then)]));
        Ok(chosen)
    }

    /// The last two operands are the offset and the count.
    fn bit_field(&mut self, name: &str, sign: Sign, operation: Operation) -> Result<Expr> {
        let (values, &[offset, count]) = sound(operation.operands.split_last_chunk())?;
        let scalar = sign.apply(self.writer.numeric(operation.ty)?.scalar);
        let mut arguments = values.iter().map(|&it| self.value_as(it, scalar)).collect::<Result<Vec<_>>>()?;
        let end = self.module.index(offset).zip(self.module.index(count)).map(|(offset, count)| offset + count);
        for operand in [offset, count] {
            let value = self.value_as(operand, Scalar::U32)?;
            arguments.push(if end.is_some_and(|end| end <= 32) { value } else { self.at_run_time(value) });
        }
        let value = self.builtin(name, arguments);
        self.as_result(value, scalar, operation)
    }

    /// The operations whose result is a structure of a low and a high part.
    fn extended(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        let (first, second) = (operation.operand(0)?, operation.operand(1)?);
        let own = self.numeric_of(first)?;
        let ty = own.of(if op == Op::SMulExtended { Scalar::I32 } else { Scalar::U32 });
        let [a, b] = [self.value_as(first, ty.scalar)?, self.value_as(second, ty.scalar)?].map(|it| self.bind(it));
        let as_number = |truth: Expr| Expr::call(ty.name(), &[truth]);
        let parts = match op {
            Op::IAddCarry => [a.clone().binary("+", &b), as_number(a.clone().binary("+", &b).binary("<", &a))],
            Op::ISubBorrow => [a.clone().binary("-", &b), as_number(a.binary("<", &b))],
            _ => {
                let helper =
                    if op == Op::SMulExtended { Helper::SignedHighProduct } else { Helper::UnsignedHighProduct };
                [a.clone().binary("*", &b), Expr::call_own(&self.writer.helper(helper, ty), &[a, b])]
            }
        };
        Ok(Expr::call(&self.writer.type_name(operation.ty)?, &parts.map(|part| resigned(part, ty, own.scalar))))
    }
}
