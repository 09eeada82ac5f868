//! Types, and the numbers that they hold. A value is the flat list of its scalars, and a float is a small whole number.

use std::fmt;
use std::rc::Rc;

pub use crate::generate::types::Base;
use Base::*;

pub const BASES: [Base; 12] = [Bool, Int, Uint, Float, Double, Half, Int8, Uint8, Int16, Uint16, Int64, Uint64];

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar has the size 1.
    Vector(Base, usize),
    /// With its columns and rows.
    Matrix(Base, usize, usize),
    Struct(usize, Rc<[Type]>),
    Array(Rc<Type>, Length),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Length {
    /// What the layout has room for. If it is more than `actual`, the length is the specialization constant `N`.
    pub default: usize,
    pub actual: usize,
}

impl Base {
    pub fn is_unsigned(self) -> bool {
        matches!(self, Uint8 | Uint16 | Uint | Uint64)
    }

    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    /// Integers wrap. A float is refused where one of 16 bits might have to round.
    pub fn fit(self, number: i128) -> Option<i128> {
        let unused = 128 - 8 * self.bytes();
        match self {
            Bool => Some((number != 0).into()),
            _ if self.is_float() => (number.abs() <= 2048).then_some(number),
            _ if self.is_unsigned() => Some(((number as u128) << unused >> unused) as i128),
            _ => Some(number << unused >> unused),
        }
    }

    /// `None` if a float does not fit, for which the result is undefined.
    pub fn converted(self, from: Base, number: i128) -> Option<i128> {
        self.fit(number).filter(|&fitted| fitted == number || !from.is_float() || self == Bool)
    }

    pub fn bits(self, number: i128) -> u64 {
        let single = u64::from((number as f32).to_bits());
        match self {
            Double => (number as f64).to_bits(),
            Float => single,
            // The number is exact in 16 bits, so it takes only a shorter fraction and an exponent with 112 less bias.
            Half if number != 0 => (single >> 31 << 15) | (((single & 0x7fff_ffff) >> 13) - (112 << 10)),
            _ => number as u64 & u64::MAX >> (64 - 8 * self.bytes()),
        }
    }

    pub fn literal(self, number: i128) -> String {
        match self {
            Bool => (number != 0).to_string(),
            Int if number > i32::MIN.into() => format!("({number})"),
            Uint => format!("{number}u"),
            Float => format!("({number}.0)"),
            Double | Half => format!("{}({number}.0)", self.names().0),
            _ => format!("{}({:#x}ul)", self.names().0, number as u64),
        }
    }
}

impl Type {
    /// The members, elements, columns or components. A scalar has none.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Vector(_, 1) => Vec::new(),
            &Type::Vector(base, size) => vec![Type::Vector(base, 1); size],
            &Type::Matrix(base, columns, rows) => vec![Type::Vector(base, rows); columns],
            Type::Struct(_, members) => members.to_vec(),
            Type::Array(element, length) => vec![(**element).clone(); length.actual],
        }
    }

    /// Each scalar, as it is selected from `name`.
    pub fn leaves(&self, name: &str) -> Vec<(String, Base)> {
        let of_part = |(index, part): (usize, &Type)| match self {
            Type::Struct(..) => part.leaves(&format!("{name}.m{index}")),
            _ => part.leaves(&format!("{name}[{index}]")),
        };
        match *self {
            Type::Vector(base, 1) => vec![(name.into(), base)],
            _ => self.parts().iter().enumerate().flat_map(of_part).collect(),
        }
    }

    pub fn size(&self) -> usize {
        if let Type::Vector(_, size) = *self { size } else { self.parts().iter().map(Type::size).sum() }
    }

    /// Of a scalar, vector or matrix.
    pub fn base(&self) -> Option<Base> {
        if let Type::Vector(base, _) | Type::Matrix(base, ..) = *self { Some(base) } else { None }
    }

    /// The same shape with other scalars, if there is such a type.
    pub fn with(&self, base: Base) -> Option<Type> {
        match *self {
            Type::Vector(_, size) => Some(Type::Vector(base, size)),
            Type::Matrix(_, columns, rows) if base.is_float() => Some(Type::Matrix(base, columns, rows)),
            _ => None,
        }
    }

    /// Such a type can be passed and returned, but not constructed, assigned or compared.
    pub fn is_specialized(&self) -> bool {
        matches!(self, Type::Array(_, length) if length.default != length.actual)
            || self.base().is_none() && self.parts().iter().any(Type::is_specialized)
    }

    /// Whether indices, members and swizzles can lead to `wanted`.
    pub fn holds(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Type::Vector(base, size), Type::Vector(other, fewer)) => base == other && size >= fewer,
            _ => self == wanted || self.parts().iter().any(|part| part.holds(wanted)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Vector(base, 1) => f.write_str(base.names().0),
            Type::Vector(base, size) => write!(f, "{}vec{size}", base.names().1),
            Type::Matrix(base, columns, rows) => write!(f, "{}mat{columns}x{rows}", base.names().1),
            Type::Struct(index, _) => write!(f, "S{index}"),
            Type::Array(element, Length { default, actual }) => {
                let element = element.to_string();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{name}[{}]{inner}", if default == actual { actual.to_string() } else { "N".into() })
            }
        }
    }
}
