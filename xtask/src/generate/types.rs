//! The types that generated shaders use, and the choice of one.

use std::fmt;

use super::{Dialect, Generator};
use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Half,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int64,
    Uint64,
}

use Base::*;

impl Base {
    /// The scalar's name, and the prefix of its vectors.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Bool => ("bool", "b"),
            Int => ("int", "i"),
            Uint => ("uint", "u"),
            Float => ("float", ""),
            Double => ("double", "d"),
            Half => ("float16_t", "f16"),
            Int8 => ("int8_t", "i8"),
            Uint8 => ("uint8_t", "u8"),
            Int16 => ("int16_t", "i16"),
            Uint16 => ("uint16_t", "u16"),
            Int64 => ("int64_t", "i64"),
            Uint64 => ("uint64_t", "u64"),
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Int8 | Uint8 => 1,
            Half | Int16 | Uint16 => 2,
            Bool | Int | Uint | Float => 4,
            Double | Int64 | Uint64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Half | Float | Double)
    }

    /// `int` in place of `bool`.
    pub fn as_number(self) -> Base {
        if self == Bool { Int } else { self }
    }

    /// Some of the types that become this one implicitly.
    pub fn sources(self, dialect: Dialect) -> &'static [Base] {
        match (dialect, self) {
            (Dialect::Desktop, Uint) => &[Int],
            (Dialect::Desktop, Float) => &[Int, Uint],
            (Dialect::Desktop, Double) => &[Int, Uint, Float],
            (Dialect::Extended, Int) => &[Int8, Uint8, Int16, Uint16],
            (Dialect::Extended, Uint) => &[Int, Uint8, Uint16],
            (Dialect::Extended, Float) => &[Int, Uint, Half, Int16, Uint8],
            (Dialect::Extended, Double) => &[Int, Float, Half, Uint64],
            (Dialect::Extended, Half) => &[Int8, Uint16],
            (Dialect::Extended, Int16 | Uint8) => &[Int8],
            (Dialect::Extended, Uint16) => &[Uint8, Int16],
            (Dialect::Extended, Int64) => &[Int, Uint, Int16],
            (Dialect::Extended, Uint64) => &[Int, Uint, Int64, Uint8],
            _ => &[],
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// A scalar has the size 1.
    Vector(Base, usize),
    Matrix(usize, usize),
    Struct(usize),
    Array(Box<Type>, usize),
}

pub const BOOL: Type = Type::Vector(Bool, 1);
pub const INT: Type = Type::Vector(Int, 1);
pub const FLOAT: Type = Type::Vector(Float, 1);

impl Type {
    fn innermost(&self) -> &Type {
        if let Type::Array(element, _) = self { element.innermost() } else { self }
    }

    pub fn takes_precision(&self) -> bool {
        matches!(self.innermost(), Type::Vector(Int | Uint | Float, _) | Type::Matrix(..))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.innermost() {
            Type::Vector(base, 1) => f.write_str(base.names().0),
            Type::Vector(base, size) => write!(f, "{}vec{size}", base.names().1),
            Type::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Type::Struct(index) => write!(f, "S{index}"),
            Type::Array(..) => Ok(()),
        }?;
        let mut ty = self;
        while let Type::Array(element, length) = ty {
            write!(f, "[{length}]")?;
            ty = element;
        }
        Ok(())
    }
}

impl Generator {
    pub(super) fn base(&mut self) -> Base {
        match (self.dialect, self.below(16)) {
            (Dialect::Extended, 8..) => self.pick(&[Half, Half, Int8, Uint8, Int16, Uint16, Int64, Uint64]),
            (Dialect::Desktop | Dialect::Extended, 0 | 1) => Double,
            _ => self.pick(&[Bool, Int, Int, Uint, Float, Float, Float]),
        }
    }

    pub(super) fn ty(&mut self) -> Type {
        match self.below(12) {
            0 => Type::Matrix(2 + self.below(3), 2 + self.below(3)),
            1 if !self.structs.is_empty() => Type::Struct(self.below(self.structs.len())),
            2 => match self.ty() {
                // glslang loses the value of a constant such as `T[1][3](T[3](…))`.
                inner @ Type::Array(..) => Type::Array(Box::new(inner), 2),
                element => Type::Array(Box::new(element), 1 + self.below(3)),
            },
            3..7 => Type::Vector(self.base(), 1),
            _ => Type::Vector(self.base(), 2 + self.below(3)),
        }
    }

    /// The types of the arguments that construct a type part by part.
    pub(super) fn constituents(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Vector(base, size) => vec![Type::Vector(*base, 1); *size],
            Type::Matrix(columns, rows) => vec![Type::Vector(Float, *rows); *columns],
            Type::Struct(index) => self.structs[*index].iter().map(|member| member.ty.clone()).collect(),
            Type::Array(element, length) => vec![(**element).clone(); *length],
        }
    }
}
