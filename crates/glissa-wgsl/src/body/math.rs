//! The functions of `GLSL.std.450`.

use glissa_spirv::enumerants::Glsl;

use super::operators::Sign;
use super::{Body, Operation, resigned};
use crate::helpers::Helper;
use crate::syntax::Expr;
use crate::types::Scalar;
use crate::{Result, lacks};

/// The functions that WGSL has with the same operands.
fn counterpart(function: Glsl) -> Option<(&'static str, Sign)> {
    let name = match function {
        Glsl::SAbs => return Some(("abs", Sign::Signed)),
        Glsl::SSign => return Some(("sign", Sign::Signed)),
        Glsl::SMin => return Some(("min", Sign::Signed)),
        Glsl::SMax => return Some(("max", Sign::Signed)),
        Glsl::UMin => return Some(("min", Sign::Unsigned)),
        Glsl::UMax => return Some(("max", Sign::Unsigned)),
        Glsl::FindSMsb => return Some(("firstLeadingBit", Sign::Signed)),
        Glsl::FindUMsb => return Some(("firstLeadingBit", Sign::Unsigned)),
        Glsl::UnpackSnorm4x8 => return Some(("unpack4x8snorm", Sign::Unsigned)),
        Glsl::UnpackUnorm4x8 => return Some(("unpack4x8unorm", Sign::Unsigned)),
        Glsl::UnpackSnorm2x16 => return Some(("unpack2x16snorm", Sign::Unsigned)),
        Glsl::UnpackUnorm2x16 => return Some(("unpack2x16unorm", Sign::Unsigned)),
        Glsl::UnpackHalf2x16 => return Some(("unpack2x16float", Sign::Unsigned)),
        Glsl::FindILsb => "firstTrailingBit",
        Glsl::Round | Glsl::RoundEven => "round",
        Glsl::Trunc => "trunc",
        Glsl::FAbs => "abs",
        Glsl::FSign => "sign",
        Glsl::Floor => "floor",
        Glsl::Ceil => "ceil",
        Glsl::Fract => "fract",
        Glsl::Radians => "radians",
        Glsl::Degrees => "degrees",
        Glsl::Sin => "sin",
        Glsl::Cos => "cos",
        Glsl::Tan => "tan",
        Glsl::Asin => "asin",
        Glsl::Acos => "acos",
        Glsl::Atan => "atan",
        Glsl::Sinh => "sinh",
        Glsl::Cosh => "cosh",
        Glsl::Tanh => "tanh",
        Glsl::Asinh => "asinh",
        Glsl::Acosh => "acosh",
        Glsl::Atanh => "atanh",
        Glsl::Atan2 => "atan2",
        Glsl::Pow => "pow",
        Glsl::Exp => "exp",
        Glsl::Log => "log",
        Glsl::Exp2 => "exp2",
        Glsl::Log2 => "log2",
        Glsl::Sqrt => "sqrt",
        Glsl::InverseSqrt => "inverseSqrt",
        Glsl::FMin | Glsl::NMin => "min",
        Glsl::FMax | Glsl::NMax => "max",
        Glsl::FMix => "mix",
        Glsl::Step => "step",
        Glsl::Fma => "fma",
        Glsl::Length => "length",
        Glsl::Distance => "distance",
        Glsl::Cross => "cross",
        _ => return None,
    };
    Some((name, Sign::Either))
}

impl Body<'_, '_> {
    pub(super) fn math(&mut self, function: Glsl, operation: Operation) -> Result<Expr> {
        if let Some((name, sign)) = counterpart(function) {
            return self.function(name, sign, operation);
        }
        match function {
            Glsl::FClamp | Glsl::NClamp => self.bounded("clamp", Sign::Either, 1, operation),
            Glsl::SClamp => self.bounded("clamp", Sign::Signed, 1, operation),
            Glsl::UClamp => self.bounded("clamp", Sign::Unsigned, 1, operation),
            Glsl::SmoothStep => self.bounded("smoothstep", Sign::Either, 0, operation),
            Glsl::Normalize => self.geometric("normalize", operation),
            Glsl::FaceForward => self.geometric("faceForward", operation),
            Glsl::Reflect => self.geometric("reflect", operation),
            Glsl::Refract => self.geometric("refract", operation),
            Glsl::PackSnorm4x8 => self.pack("pack4x8snorm", operation),
            Glsl::PackUnorm4x8 => self.pack("pack4x8unorm", operation),
            Glsl::PackSnorm2x16 => self.pack("pack2x16snorm", operation),
            Glsl::PackUnorm2x16 => self.pack("pack2x16unorm", operation),
            Glsl::PackHalf2x16 => self.pack("pack2x16float", operation),
            Glsl::Modf | Glsl::ModfStruct => self.split("modf", "whole", operation),
            Glsl::Frexp | Glsl::FrexpStruct => self.split("frexp", "exp", operation),
            Glsl::Determinant => {
                let [matrix] = self.values(operation)?;
                Ok(self.builtin("determinant", vec![matrix]))
            }
            Glsl::MatrixInverse => {
                let [matrix] = self.values(operation)?;
                let column = self.writer.numeric(self.writer.part_type(operation.ty, 0)?)?;
                Ok(Expr::call_own(&self.writer.helper(Helper::Inverse, column), &[matrix]))
            }
            Glsl::Ldexp => {
                let [fraction] = self.values(operation)?;
                let exponent = self.value_as(operation.operand(1)?, Scalar::I32)?;
                Ok(Expr::call("ldexp", &[self.at_run_time(fraction), self.at_run_time(exponent)]))
            }
            _ => lacks(format_args!("function like `{function:?}`")),
        }
    }

    /// A function whose operand at `low` and the next are bounds. WGSL refuses constant ones in the wrong order.
    fn bounded(&mut self, name: &str, sign: Sign, low: usize, operation: Operation) -> Result<Expr> {
        let ty = self.writer.numeric(operation.ty)?;
        let scalar = sign.apply(ty.scalar);
        let bounds = [operation.operand(low)?, operation.operand(low + 1)?];
        let is_rising =
            |lane: usize| match (bounds.map(|it| Some(self.module.component_bits(it, lane)? as u32)), scalar) {
                ([Some(low), Some(high)], Scalar::F32) => f32::from_bits(low) < f32::from_bits(high),
                ([Some(low), Some(high)], Scalar::I32) => (low as i32) < high as i32,
                ([Some(low), Some(high)], Scalar::U32) => low < high,
                _ => false,
            };
        let are_in_order = (0..ty.count as usize).all(is_rising);
        let mut arguments =
            operation.operands.iter().map(|&it| self.value_as(it, scalar)).collect::<Result<Vec<_>>>()?;
        if !are_in_order && arguments[low + 1].is_constant {
            arguments[low] = self.at_run_time(arguments[low].clone());
        }
        let value = self.builtin(name, arguments);
        self.as_result(value, scalar, operation)
    }

    /// WGSL has these only for vectors. A scalar is one that lies along the first axis.
    fn geometric(&mut self, name: &str, operation: Operation) -> Result<Expr> {
        let ty = self.writer.numeric(operation.ty)?;
        if ty.count > 1 {
            return self.function(name, Sign::Either, operation);
        }
        let mut arguments = Vec::new();
        for (index, &operand) in operation.operands.iter().enumerate() {
            let value = self.value(operand)?;
            let is_ratio = name == "refract" && index == 2;
            arguments.push(if is_ratio {
                value
            } else {
                Expr::call(ty.scalar.times(2).name(), &[value, Expr::constant("0")])
            });
        }
        Ok(self.builtin(name, arguments).member("x"))
    }

    fn pack(&mut self, name: &str, operation: Operation) -> Result<Expr> {
        let [vector] = self.values(operation)?;
        let value = self.builtin(name, vec![vector]);
        self.as_result(value, Scalar::U32, operation)
    }

    /// A function with two results. SPIR-V gives them in a structure, or the second through a pointer.
    fn split(&mut self, name: &str, second: &str, operation: Operation) -> Result<Expr> {
        let [value] = self.values(operation)?;
        let both = self.builtin(name, vec![value]);
        let both = self.bind(both);
        let place = operation.operands.get(1).map(|&pointer| self.place(pointer)).transpose()?;
        let second_type =
            place.as_ref().map_or_else(|| self.writer.part_type(operation.ty, 1), |place| Ok(place.ty))?;
        let ty = self.writer.numeric(second_type)?;
        let second = both.clone().member(second);
        let second = if ty.scalar.is_integer() { resigned(second, ty.of(Scalar::I32), ty.scalar) } else { second };
        let first = both.member("fract");
        match place {
            Some(place) => self.store(&place, second).map(|()| first),
            None => Ok(Expr::call(&self.writer.type_name(operation.ty)?, &[first, second])),
        }
    }
}
