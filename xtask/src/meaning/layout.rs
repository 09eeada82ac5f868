//! Where the scalars of a block lie, by OpenGL's standard layouts and GL_EXT_scalar_block_layout.

use super::types::{Length, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub packing: Packing,
    pub is_row_major: bool,
}

#[derive(Default)]
pub struct Layout {
    pub alignment: usize,
    pub size: usize,
    /// Of each scalar.
    pub offsets: Vec<usize>,
}

impl Layout {
    pub fn add(&mut self, part: &Layout, offset: usize) {
        self.offsets.extend(part.offsets.iter().map(|inner| offset + inner));
        self.alignment = self.alignment.max(part.alignment);
        self.size = offset + part.size;
    }
}

impl Rules {
    pub fn layout(self, ty: &Type) -> Layout {
        let mut whole = Layout { alignment: if self.packing == Packing::Std140 { 16 } else { 1 }, ..Layout::default() };
        match *ty {
            Type::Vector(base, count) => {
                let aligned = if self.packing == Packing::Scalar { 1 } else { count.next_power_of_two() };
                let offsets = (0..count).map(|index| index * base.bytes()).collect();
                return Layout { alignment: aligned * base.bytes(), size: count * base.bytes(), offsets };
            }
            Type::Matrix(base, columns, rows) => {
                let (count, size) = if self.is_row_major { (rows, columns) } else { (columns, rows) };
                let length = Length { default: count, actual: count };
                whole = self.layout(&Type::Array(Type::Vector(base, size).into(), length));
                // The scalars of a value are listed column by column, however they are stored.
                if self.is_row_major {
                    whole.offsets =
                        (0..columns * rows).map(|at| whole.offsets[at % rows * columns + at / rows]).collect();
                }
            }
            Type::Struct(_, ref members) => {
                for member in members.iter().map(|member| self.layout(member)) {
                    whole.add(&member, whole.size.next_multiple_of(member.alignment));
                }
            }
            Type::Array(ref element, length) => {
                let element = self.layout(element);
                let stride = element.size.next_multiple_of(element.alignment.max(whole.alignment));
                for index in 0..length.actual {
                    whole.add(&element, index * stride);
                }
                whole.size += (length.default - length.actual) * stride;
            }
        }
        if self.packing != Packing::Scalar {
            whole.size = whole.size.next_multiple_of(whole.alignment);
        }
        whole
    }
}
