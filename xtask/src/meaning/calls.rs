//! Calls. Arguments are evaluated once, from left to right; the place of an output is fixed then, and written on return.

use std::fmt::Write;

use super::expressions::{Value, convert};
use super::places::Place;
use super::program::{Generator, Kind, Variable};
use super::types::{Base, Type};
use crate::dice::Dice;

impl Generator {
    pub fn call(&mut self, result: &Type, depth: usize) -> Option<Value> {
        if self.allowed < Kind::Writable {
            return None;
        }
        let mut arguments = Vec::new();
        let mut heads = Vec::new();
        let mut parameters = Vec::new();
        let mut outputs: Vec<(usize, Place, Type)> = Vec::new();
        for index in 0..1 + self.below(3) {
            let name = self.name("p");
            let mut ty = self.ty();
            let direction = self.pick(&["in", "const", "out", "inout"]);
            let value = if direction.ends_with("out") {
                let place = self.place(&ty, Kind::Writable, depth)?;
                // The order in which outputs are written is undefined.
                if outputs.iter().any(|(_, other, _)| other.variable == place.variable) {
                    return None;
                }
                let scalars = if direction == "out" { Vec::new() } else { self.read(&place) };
                let value = Value { text: place.text.clone(), scalars };
                outputs.push((index, place, ty.clone()));
                ty = if direction == "out" { self.source(&ty) } else { ty };
                value
            } else {
                self.convertible(&ty, depth)
            };
            arguments.push(value.text);
            heads.push(format!("{direction} {ty} {name}"));
            let kind = if direction == "const" { Kind::ReadOnly } else { Kind::Writable };
            parameters.push(Variable { name, ty, scalars: value.scalars, kind });
        }
        let caller = std::mem::replace(&mut self.frame, self.variables.len());
        self.variables.extend(parameters);
        let mut body: String = (self.frame..self.variables.len()).map(|index| self.fill(index)).collect();
        for _ in 0..self.below(3) {
            body += &self.local(depth.max(1));
        }
        let name = self.name("f");
        let value = self.convertible(result, depth);
        let heads = heads.join(", ");
        let body = body.trim_start();
        _ = writeln!(self.declarations, "{result} {name}({heads}) {{\n{body}return {};\n}}", value.text);
        let locals = self.variables.split_off(std::mem::replace(&mut self.frame, caller));
        for (index, place, ty) in outputs {
            self.write(&place, &convert(&locals[index].scalars, &locals[index].ty, &ty)?);
        }
        Some(Value { text: format!("{name}({})", arguments.join(", ")), ..value })
    }

    pub fn builtin(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let Type::Vector(base, _) = *ty else { return None };
        let name = self.pick(&["min", "max", "clamp", "mix", "abs", "uaddCarry", "usubBorrow"]);
        let a = self.expression(ty, depth);
        let b = self.expression(ty, depth);
        let pairs = || a.scalars.iter().copied().zip(b.scalars.iter().copied());
        let (third, scalars): (String, Vec<i128>) = match name {
            "mix" => {
                let c = self.expression(&ty.with(Base::Bool)?, depth);
                (c.text, pairs().zip(c.scalars).map(|((a, b), c)| if c == 0 { a } else { b }).collect())
            }
            _ if base == Base::Bool => return None,
            "min" | "max" => {
                (String::new(), pairs().map(|(a, b)| if name == "min" { a.min(b) } else { a.max(b) }).collect())
            }
            "clamp" => {
                let c = self.expression(ty, depth);
                (
                    c.text,
                    pairs().zip(c.scalars).map(|((a, b), c)| (b <= c).then(|| a.clamp(b, c))).collect::<Option<_>>()?,
                )
            }
            "abs" if !base.is_unsigned() => {
                let scalars = pairs().map(|(a, b)| base.fit(base.fit(a - b)?.abs())).collect::<Option<_>>()?;
                return Some(Value { text: format!("abs({} - {})", a.text, b.text), scalars });
            }
            "uaddCarry" | "usubBorrow" if base == Base::Uint => {
                let place = self.place(ty, Kind::Writable, depth)?;
                let exact: Vec<i128> = pairs().map(|(a, b)| if name == "uaddCarry" { a + b } else { a - b }).collect();
                self.write(&place, &exact.iter().map(|exact| exact >> 32 & 1).collect::<Vec<_>>());
                (place.text, exact.into_iter().map(|exact| base.fit(exact)).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        let comma = if third.is_empty() { "" } else { ", " };
        Some(Value { text: format!("{name}({}, {}{comma}{third})", a.text, b.text), scalars })
    }
}
