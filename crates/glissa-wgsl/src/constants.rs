//! Constants and literals.

use std::fmt::Write;

use glissa_spirv::Op;
use glissa_ssa::{Opcode, Shape, TypeId, Value};

use crate::helpers::Helper;
use crate::syntax::Expr;
use crate::types::{Numeric, Scalar};
use crate::writer::Writer;
use crate::{Result, lacks, sound};

impl Writer<'_> {
    /// A constant that no instruction computes. The members of a composite must be such constants too.
    pub fn constant(&mut self, constant: Value) -> Result<Expr> {
        if let Some(known) = self.constants.get(&constant) {
            return Ok(known.clone());
        }
        let inst = self.module.declared(constant);
        let is_scalar = self.module.components(inst.ty) == 1;
        let expr = match inst.op {
            Opcode::Core(Op::ConstantComposite) => self.nested(|this| this.composite(constant, inst.ty))?,
            Opcode::Core(Op::Undef | Op::ConstantNull) if !is_scalar => self.zero(inst.ty)?,
            _ => self.scalar_constant(constant)?,
        };
        self.constants.insert(constant, expr.clone());
        Ok(expr)
    }

    pub fn zero(&mut self, ty: TypeId) -> Result<Expr> {
        Ok(Expr::constant(self.type_name(ty)? + "()"))
    }

    pub fn scalar_constant(&mut self, constant: Value) -> Result<Expr> {
        let inst = self.module.declared(constant);
        let scalar = self.numeric(inst.ty)?.scalar;
        let bits = match inst.op {
            Opcode::Core(Op::Constant | Op::SpecConstant) => *sound(self.module.literals_of(constant).first())?,
            Opcode::Core(Op::ConstantTrue | Op::SpecConstantTrue) => 1,
            Opcode::Core(Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef) => 0,
            Opcode::Core(op) => return lacks(format_args!("constant like `{}` in this place", crate::name_of(op))),
            _ => return sound(None),
        };
        Ok(self.literal(scalar, bits))
    }

    /// A scalar, or a vector with these bits in each component.
    pub fn splat(&mut self, ty: Numeric, bits: u32) -> Expr {
        let scalar = self.literal(ty.scalar, bits);
        if ty.count == 1 { scalar } else { Expr::call(ty.name(), &[scalar]) }
    }

    pub fn literal(&mut self, scalar: Scalar, bits: u32) -> Expr {
        // Masks and hashes read better in hexadecimal.
        const MOST_DECIMAL: u32 = 0xffff;
        let float = if scalar == Scalar::F16 { widen_half(bits) } else { f32::from_bits(bits) };
        Expr::constant(match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::I32 => (bits as i32).to_string(),
            Scalar::U32 if bits > MOST_DECIMAL && !bits.is_multiple_of(100) => format!("{bits:#x}u"),
            Scalar::U32 => format!("{bits}u"),
            // No constant expression may be infinite or NaN, so a function makes it at run time.
            _ if !float.is_finite() => {
                let helper = self.helper(Helper::FromBits, Scalar::F32.times(1));
                let value = Expr::call_own(&helper, &[Expr::constant(format!("{:#x}u", float.to_bits()))]);
                return if scalar == Scalar::F16 { Expr::call("f16", &[value]) } else { value };
            }
            Scalar::F16 => format!("{float:?}h"),
            Scalar::F32 => {
                // WGSL reads the digits as a 64-bit float first, and refuses that if it is above the greatest `f32`.
                let short = format!("{float:?}");
                let is_safe = |wide: f64| wide as f32 == float && wide.abs() <= f32::MAX.into();
                if short.parse().is_ok_and(is_safe) { short } else { format!("{:?}", f64::from(float)) }
            }
        })
    }

    fn composite(&mut self, constant: Value, ty: TypeId) -> Result<Expr> {
        /// WGSL promises no more for the constructor of an array.
        const MOST_ELEMENTS: usize = 2047;
        let mut operands = self.module.operands_of(constant);
        if operands.len() > MOST_ELEMENTS {
            return lacks(format_args!("constant arrays of more than {MOST_ELEMENTS} elements"));
        }
        let is_vector = matches!(self.module[ty].shape, Shape::Vector { .. });
        if is_vector && operands.iter().all(|&it| it == operands[0]) {
            operands = &operands[..operands.len().min(1)];
        }
        let members = operands.iter().map(|&member| self.constant(member)).collect::<Result<Vec<_>>>()?;
        let type_name = self.type_name(ty)?;
        let value = Expr::call(&type_name, &members);
        if is_vector {
            return Ok(value);
        }
        let name = self.names.global(&self.own_name(constant).unwrap_or("CONSTANT".into()));
        if value.is_constant {
            _ = writeln!(self.text.constants, "const {name} = {value};");
            return Ok(Expr::constant(name));
        }
        _ = writeln!(self.text.helpers, "fn {name}() -> {type_name} {{\n    return {value};\n}}\n");
        Ok(Expr::call_own(&name, &[]))
    }
}

fn widen_half(bits: u32) -> f32 {
    let fraction = (bits & 0x3ff) as f32;
    let magnitude = match bits >> 10 & 0x1f {
        0 => fraction * 2f32.powi(-24),
        0x1f if fraction == 0.0 => f32::INFINITY,
        0x1f => f32::NAN,
        exponent => (1024.0 + fraction) * 2f32.powi(exponent as i32 - 25),
    };
    if bits & 0x8000 != 0 { -magnitude } else { magnitude }
}
