//! Constants, and specialization constants.

use std::fmt::Write;

use glissa_spirv::Op;
use glissa_spirv::enumerants::Decoration;
use glissa_ssa::{Opcode, Shape, TypeId, Value};

use crate::helpers::Helper;
use crate::syntax::Expr;
use crate::types::{Numeric, Scalar};
use crate::writer::Writer;
use crate::{Result, lacks, refuse, sound};

const MOST_ID: u32 = 65535;

impl Writer<'_> {
    /// Declares each specialization constant, used or not, since a pipeline may set only those that exist.
    pub fn declare_overrides(&mut self) -> Result<()> {
        let module = self.module;
        let lengths = module.globals().iter().filter_map(|global| match module[global.as_type()?].shape {
            Shape::Array { length, .. } => Some(length),
            _ => None,
        });
        let mut open: Vec<Value> = lengths.collect();
        while let Some(constant) = open.pop() {
            if !module.is_constant(constant) && self.frozen.insert(constant.key()) {
                open.extend(
                    self.extracted(constant).as_ref().map_or(module.operands_of(constant), std::slice::from_ref),
                );
            }
        }
        for &global in module.globals() {
            let Some(id) = self.decoration(global, None, Decoration::SpecId) else { continue };
            // One that WGSL cannot declare is refused where it is used.
            let Ok(value) = self.scalar_constant(global) else { continue };
            let name = self.global_name(global);
            let ty = self.type_name(module.declared(global).ty)?;
            if self.frozen.contains(&global.key()) {
                _ = writeln!(self.text.constants, "const {name}: {ty} = {value}; // It gives an array its size.");
            } else if id <= MOST_ID && value.is_constant {
                _ = writeln!(self.text.constants, "@id({id}) override {name}: {ty} = {value};");
            } else {
                return lacks(format_args!(
                    "`override` like `{name}`, with an id above {MOST_ID} or an infinite default"
                ));
            }
            self.constants.insert(global.key(), Expr::constant(name));
        }
        Ok(())
    }

    /// The member that a specialization constant takes from a composite, such as `gl_WorkGroupSize.x`.
    fn extracted(&self, constant: Value) -> Option<Value> {
        let module = self.module;
        match (module.declared(constant).op, module.literals_of(constant), module.operands_of(constant)) {
            (Opcode::Core(Op::SpecConstantOp), &[op, index], &[whole])
                if op == Op::CompositeExtract.0.into() && module.declared(whole).op == Op::SpecConstantComposite =>
            {
                module.operands_of(whole).get(index as usize).copied()
            }
            _ => None,
        }
    }

    /// The bits of an integer or a boolean while no specialization constant is set.
    pub fn default_value(&mut self, constant: Value) -> Result<u32> {
        /// Operands can be shared, so the depth alone does not bound the work.
        const MOST_STEPS: usize = 1000;
        self.evaluate(constant, &mut { MOST_STEPS })
    }

    fn evaluate(&mut self, constant: Value, steps: &mut usize) -> Result<u32> {
        let module = self.module;
        let unknown =
            || refuse("the size of an array comes from specialization constants in a way that WGSL cannot follow");
        *steps = steps.checked_sub(1).map_or_else(|| unknown().map(|_: u32| 0), Ok)?;
        if let Some(member) = self.extracted(constant) {
            return self.nested(|this| this.evaluate(member, steps));
        }
        let op = match (module.declared(constant).op, module.literals_of(constant)) {
            (Opcode::Core(Op::Constant | Op::SpecConstant), &[bits] | &[bits, 0]) => return Ok(bits),
            (Opcode::Core(Op::ConstantTrue | Op::SpecConstantTrue), _) => return Ok(1),
            (Opcode::Core(Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull), _) => return Ok(0),
            (Opcode::Core(Op::SpecConstantOp), &[op]) => Op(op as u16),
            _ => return unknown(),
        };
        let mut operands = Vec::new();
        for &operand in module.operands_of(constant) {
            operands.push(self.nested(|this| this.evaluate(operand, steps))?);
        }
        // Sizes are not negative, so the signed operations agree with the unsigned. Anything else is left unknown.
        let result = match (op, &operands[..]) {
            _ if operands.iter().any(|&it| it > i32::MAX as u32) => None,
            (Op::IAdd, &[a, b]) => a.checked_add(b),
            (Op::ISub, &[a, b]) => a.checked_sub(b),
            (Op::IMul, &[a, b]) => a.checked_mul(b),
            (Op::UDiv | Op::SDiv, &[a, b]) => a.checked_div(b),
            (Op::UMod | Op::SMod | Op::SRem, &[a, b]) => a.checked_rem(b),
            (Op::ShiftLeftLogical, &[a, b]) => a.checked_shl(b),
            (Op::ShiftRightLogical | Op::ShiftRightArithmetic, &[a, b]) => a.checked_shr(b),
            (Op::BitwiseAnd | Op::LogicalAnd, &[a, b]) => Some(a & b),
            (Op::BitwiseOr | Op::LogicalOr, &[a, b]) => Some(a | b),
            (Op::LogicalNot, &[a]) => Some(a ^ 1),
            (Op::IEqual, &[a, b]) => Some((a == b).into()),
            (Op::INotEqual, &[a, b]) => Some((a != b).into()),
            (Op::ULessThan | Op::SLessThan, &[a, b]) => Some((a < b).into()),
            (Op::ULessThanEqual | Op::SLessThanEqual, &[a, b]) => Some((a <= b).into()),
            (Op::UGreaterThan | Op::SGreaterThan, &[a, b]) => Some((a > b).into()),
            (Op::UGreaterThanEqual | Op::SGreaterThanEqual, &[a, b]) => Some((a >= b).into()),
            (Op::Select, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
            _ => None,
        };
        result.map_or_else(unknown, Ok)
    }

    /// A constant that no instruction computes. The members of a composite must be such constants too.
    pub fn constant(&mut self, constant: Value) -> Result<Expr> {
        if let Some(known) = self.constants.get(&constant.key()) {
            return Ok(known.clone());
        }
        let inst = self.module.declared(constant);
        let is_scalar = self.module.components(inst.ty) == 1;
        let expr = match inst.op {
            Opcode::Core(Op::ConstantComposite) => self.nested(|this| this.composite(constant, inst.ty))?,
            Opcode::Core(Op::Undef | Op::ConstantNull) if !is_scalar => self.zero(inst.ty)?,
            _ => self.scalar_constant(constant)?,
        };
        self.constants.insert(constant.key(), expr.clone());
        Ok(expr)
    }

    pub fn zero(&mut self, ty: TypeId) -> Result<Expr> {
        Ok(Expr::constant(self.type_name(ty)? + "()"))
    }

    fn scalar_constant(&mut self, constant: Value) -> Result<Expr> {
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
        if ty.count == 1 { scalar } else { Expr::call(&ty.to_string(), &[scalar]) }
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
