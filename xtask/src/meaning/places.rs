//! Variables and the parts of values: members, indices and swizzles.

use super::expressions::Value;
use super::program::{Generator, Kind};
use super::types::{Base, Type};
use crate::dice::Dice;

pub struct Place {
    pub text: String,
    pub variable: usize,
    /// Indices among the scalars of the variable.
    pub cells: Vec<usize>,
}

impl Generator {
    /// A part of a variable whose kind is `least` or a later one.
    pub fn place(&mut self, ty: &Type, least: Kind, depth: usize) -> Option<Place> {
        let visible = (0..self.globals).chain(self.frame..self.variables.len());
        let fits = |&index: &usize| {
            let variable = &self.variables[index];
            (least..=self.allowed).contains(&variable.kind) && variable.ty.holds(ty)
        };
        // Mostly the same few, so that side effects meet.
        let fitting: Vec<usize> = visible.filter(fits).collect();
        let variable = self.random.choice(&fitting).max(self.random.choice(&fitting)).copied()?;
        let name = self.variables[variable].name.clone();
        let whole = self.variables[variable].ty.clone();
        let (path, cells) = self.path(&whole, ty, depth);
        Some(Place { text: name + &path, variable, cells })
    }

    pub fn read(&self, place: &Place) -> Vec<i128> {
        place.cells.iter().map(|&cell| self.variables[place.variable].scalars[cell]).collect()
    }

    pub fn write(&mut self, place: &Place, scalars: &[i128]) {
        for (&cell, &number) in place.cells.iter().zip(scalars) {
            self.variables[place.variable].scalars[cell] = number;
        }
    }

    /// What selects `wanted` from `whole`, and the scalars that it selects.
    pub fn path(&mut self, whole: &Type, wanted: &Type, depth: usize) -> (String, Vec<usize>) {
        let parts = whole.parts();
        let (step, part, cells): (String, Type, Vec<usize>) = match (whole, wanted) {
            _ if whole == wanted && (!matches!(whole, Type::Vector(..)) || self.below(4) > 0) => {
                return (String::new(), (0..whole.size()).collect());
            }
            (&Type::Vector(base, size), &Type::Vector(_, least)) if least > 1 || size == 1 || self.below(2) == 0 => {
                let mut cells: Vec<usize> = (0..size).collect();
                self.random.shuffle(&mut cells);
                cells.truncate(self.random.usize(least..=size));
                let letters: String = cells.iter().map(|&cell| &"xyzw"[cell..=cell]).collect();
                (format!(".{letters}"), Type::Vector(base, cells.len()), cells)
            }
            _ => {
                let (step, index) = if let Type::Struct(..) = whole {
                    let holders: Vec<usize> = (0..parts.len()).filter(|&index| parts[index].holds(wanted)).collect();
                    let index = self.pick(&holders);
                    (format!(".m{index}"), index)
                } else {
                    let index = self.index(parts.len(), depth);
                    (format!("[{}]", index.text), index.scalars[0] as usize)
                };
                let first = parts[..index].iter().map(Type::size).sum();
                (step, parts[index].clone(), (first..first + parts[index].size()).collect())
            }
        };
        let (rest, inner) = self.path(&part, wanted, depth);
        (step + &rest, inner.into_iter().map(|index| cells[index]).collect())
    }

    fn index(&mut self, count: usize, depth: usize) -> Value {
        if depth == 0 {
            let index = self.below(count);
            return Value { text: index.to_string(), scalars: vec![index as i128] };
        }
        let Value { text, scalars } = self.expression(&Type::Vector(Base::Int, 1), depth - 1);
        Value { text: format!("uint({text}) % {count}u"), scalars: vec![(scalars[0] as u32 % count as u32).into()] }
    }
}
