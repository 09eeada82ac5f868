//! Variables and their parts: members, elements, columns and swizzles.

use super::{Access, Generator, Variable};
use crate::dice::Dice;
use crate::generate::types::{Base, INT, Type};

impl Generator {
    pub(super) fn parts(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Vector(_, 1) => Vec::new(),
            Type::Vector(base, size) => vec![Type::Vector(*base, 1); *size],
            Type::Matrix(columns, rows) => vec![Type::Vector(Base::Float, *rows); *columns],
            Type::Struct(index) => self.structs[*index].clone(),
            Type::Array(element, length) => vec![(**element).clone(); *length],
        }
    }

    pub(super) fn scalars(&self, ty: &Type) -> usize {
        self.parts(ty).iter().map(|part| self.scalars(part)).sum::<usize>().max(1)
    }

    fn holds(&self, whole: &Type, wanted: &Type) -> bool {
        match (whole, wanted) {
            _ if whole == wanted => true,
            (Type::Vector(base, size), Type::Vector(other, fewer)) => base == other && fewer < size,
            (Type::Vector(..), _) => false,
            (Type::Matrix(_, rows), _) => self.holds(&Type::Vector(Base::Float, *rows), wanted),
            (Type::Array(element, _), _) => self.holds(element, wanted),
            (Type::Struct(index), _) => self.structs[*index].iter().any(|member| self.holds(member, wanted)),
        }
    }

    /// The later that a variable was declared, the likelier it is.
    fn among(&mut self, fits: impl Fn(&Generator, &Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<usize> =
            (0..self.variables.len()).filter(|&index| fits(self, &self.variables[index])).collect();
        let index = (!fitting.is_empty()).then(|| self.below(fitting.len()).max(self.below(fitting.len())))?;
        Some(self.variables[fitting[index]].clone())
    }

    pub(super) fn readable(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let variable = self.among(|generator, variable| generator.holds(&variable.ty, ty))?;
        Some(variable.name + &self.path(&variable.ty, ty, depth))
    }

    pub(super) fn writable(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let variable = self.among(|generator, it| it.access != Access::Read && generator.holds(&it.ty, ty))?;
        Some(variable.name + &self.path(&variable.ty, ty, depth))
    }

    /// A variable or a part of one that can be assigned to.
    pub(super) fn target(&mut self) -> (String, Type) {
        let variable = self.assignable(5);
        self.part_of_any_depth(&variable)
    }

    /// One in `outer_odds` is memory that others can see.
    pub(super) fn assignable(&mut self, outer_odds: usize) -> Variable {
        let access = if self.one_in(outer_odds) { Access::Outer } else { Access::Own };
        let variable = self.among(|_, variable| variable.access == access);
        variable.unwrap_or(Variable { name: "a.n[0]".into(), ty: INT, access: Access::Outer })
    }

    pub(super) fn part_of_any_depth(&mut self, Variable { name, ty: whole, .. }: &Variable) -> (String, Type) {
        let mut ty = whole.clone();
        while !self.one_in(3) {
            ty = match (&ty, self.parts(&ty)) {
                (Type::Vector(base, size @ 2..), _) => Type::Vector(*base, 1 + self.below(size - 1)),
                (_, parts) if parts.is_empty() => break,
                (_, parts) => self.pick(&parts),
            };
        }
        (format!("{name}{}", self.path(whole, &ty, 2)), ty)
    }

    pub(super) fn path(&mut self, whole: &Type, wanted: &Type, depth: usize) -> String {
        match (whole, wanted) {
            (Type::Vector(_, size @ 2..), Type::Vector(_, 1)) if self.one_in(4) => self.index(*size, depth),
            (Type::Vector(_, size @ 2..), Type::Vector(_, count)) if count < size || self.one_in(4) => {
                let mut letters: Vec<char> = "xyzw".chars().take(*size).collect();
                let swizzle = (0..*count).map(|taken| letters.remove(self.below(size - taken)));
                format!(".{}", swizzle.collect::<String>())
            }
            _ if whole == wanted => String::new(),
            _ => {
                let parts = self.parts(whole);
                let fitting: Vec<usize> = (0..parts.len()).filter(|&index| self.holds(&parts[index], wanted)).collect();
                let index = self.pick(&fitting);
                let step = match whole {
                    Type::Struct(_) => format!(".m{index}"),
                    _ => self.index(parts.len(), depth),
                };
                step + &self.path(&parts[index], wanted, depth)
            }
        }
    }

    fn index(&mut self, length: usize, depth: usize) -> String {
        if depth > 0 && self.one_in(3) {
            format!("[uint({}) % {length}u]", self.expression(&INT, depth - 1))
        } else {
            format!("[{}]", self.below(length))
        }
    }

    /// The paths of all the scalars in a value.
    pub(super) fn leaves(&self, name: &str, ty: &Type) -> Vec<(String, Base)> {
        if let Type::Vector(base, 1) = ty {
            return vec![(name.into(), *base)];
        }
        let parts = self.parts(ty).into_iter().enumerate();
        parts.flat_map(|(index, part)| self.leaves(&part_of(name, ty, index), &part)).collect()
    }
}

pub(super) fn part_of(name: &str, ty: &Type, index: usize) -> String {
    if let Type::Struct(_) = ty { format!("{name}.m{index}") } else { format!("{name}[{index}]") }
}
