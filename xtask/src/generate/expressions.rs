//! Expressions of a wanted type: literals, places, assignments, constructors and calls.

use super::types::{BOOL, Base, INT, Type};
use super::{Generator, Variable};
use crate::dice::Dice;

fn is_referenced(place: &str) -> bool {
    place.starts_with("r.")
}

impl Generator {
    fn list(&mut self, types: &[Type], mut each: impl FnMut(&mut Self, &Type) -> String) -> String {
        types.iter().map(|ty| each(self, ty)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn call(&mut self, name: impl std::fmt::Display, types: &[Type], depth: usize) -> String {
        format!("{name}({})", self.list(types, |this, ty| this.expression(ty, depth)))
    }

    pub(super) fn literal(&mut self, ty: &Type) -> String {
        let &Type::Vector(base, 1) = ty else {
            return format!("{ty}({})", self.list(&self.constituents(ty), Self::literal));
        };
        let text = self.word(match base {
            Base::Bool => "true false",
            Base::Int => "0 1 2 3 7 100 (-1) (-5)",
            Base::Uint => "0u 1u 2u 3u 9u 255u",
            Base::Float => "0.0 1.0 0.5 2.0 0.1 3.25 1e3 (-1.5)",
            Base::Double => "0.0lf 1.0lf 0.3lf 2.5lf",
            Base::Half => "0.0hf 1.0hf 0.1hf (-2.5hf)",
            Base::Int8 => "int8_t(1) int8_t(-3) int8_t(100)",
            Base::Uint8 => "uint8_t(0) uint8_t(2) uint8_t(200)",
            Base::Int16 => "1s 300s (-2s)",
            Base::Uint16 => "0us 3us 40000us",
            Base::Int64 => "1l 5000000000l (-7l)",
            Base::Uint64 => "0ul 3ul 5000000000ul",
        });
        text.into()
    }

    /// A variable of the type, or such a part of one.
    fn place(&mut self, ty: &Type, depth: usize) -> Option<Variable> {
        let index = self.below(self.variables.len());
        let Variable { mut name, ty: mut held, is_writable } = self.variables[index].clone();
        while held != *ty {
            let parts = self.constituents(&held);
            let part = self.below(parts.len());
            match (&held, ty) {
                (Type::Vector(base, size @ 2..), Type::Vector(wanted, count @ 2..))
                    if base == wanted && count <= size =>
                {
                    let mut lanes: Vec<char> = "xyzw".chars().take(*size).collect();
                    self.random.shuffle(&mut lanes);
                    name = format!("{name}.{}", String::from_iter(&lanes[..*count]));
                    break;
                }
                (Type::Vector(_, 1), _) => return None,
                (Type::Struct(index), _) => name = format!("{name}.{}", self.structs[*index][part].name),
                // The variable keeps the index from being a constant, which would have to be in range.
                _ if depth > 0 && self.one_in(4) => {
                    name = format!("{name}[{} + int(gl_FragCoord.x)]", self.expression(&INT, depth - 1))
                }
                _ => name = format!("{name}[{part}]"),
            }
            held = parts[part].clone();
        }
        Some(Variable { name, ty: ty.clone(), is_writable })
    }

    fn find_place(&mut self, ty: &Type, depth: usize, fits: fn(&Variable) -> bool) -> Option<String> {
        (0..24).find_map(|_| self.place(ty, depth).filter(fits)).map(|place| place.name)
    }

    fn target(&mut self, ty: &Type, depth: usize) -> Option<String> {
        // Through a reference, glslang overstates the alignment of an aggregate's parts, and of what `++` writes.
        let is_aggregate = matches!(ty, Type::Struct(_) | Type::Array(..));
        self.find_place(ty, depth, |place| place.is_writable).filter(|name| !(is_aggregate && is_referenced(name)))
    }

    pub(super) fn assignment(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let target = self.target(ty, depth)?;
        let operator = match ty {
            Type::Vector(Base::Bool, _) | Type::Struct(_) | Type::Array(..) => "=",
            Type::Vector(base, _) if base.is_float() => self.word("= = += -= *= /= ++"),
            Type::Vector(..) => self.word("= = += *= /= %= &= ^= >>= ++ --"),
            Type::Matrix(..) => self.word("= += -= /= --"),
        };
        Some(match operator {
            "++" | "--" if is_referenced(&target) => return None,
            "++" => format!("{target}++"),
            "--" => format!("--{target}"),
            "=" => format!("{target} = {}", self.converted(ty, depth)),
            _ => format!("{target} {operator} {}", self.leaving_unchanged(&target, ty, depth)),
        })
    }

    /// An expression that does not write `target`. glslang reads the target of `+=` after the right side.
    fn leaving_unchanged(&mut self, target: &str, ty: &Type, depth: usize) -> String {
        let variables = self.variables.clone();
        let functions = self.functions.clone();
        let (globals, locals) = self.variables.split_at_mut(self.global_count.unwrap_or(variables.len()));
        let root = target.split(['.', '[']).next();
        if let Some(local) = locals.iter_mut().find(|local| root == Some(&local.name)) {
            local.is_writable = false;
        } else {
            // Buffers can overlap, and any function may write a global.
            for global in globals.iter_mut() {
                global.is_writable = false;
            }
            self.functions.clear();
        }
        let expression = self.converted(ty, depth);
        self.variables = variables;
        self.functions = functions;
        expression
    }

    /// An expression of the type, or of one that becomes it implicitly.
    pub(super) fn converted(&mut self, ty: &Type, depth: usize) -> String {
        match *ty {
            Type::Vector(base, size) if !base.sources(self.dialect).is_empty() && self.one_in(5) => {
                let source = self.pick(base.sources(self.dialect));
                self.expression(&Type::Vector(source, size), depth)
            }
            _ => self.expression(ty, depth),
        }
    }

    pub(super) fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.one_in(5) {
            return match self.find_place(ty, depth, |_| true) {
                Some(place) if !self.one_in(5) => place,
                _ => self.literal(ty),
            };
        }
        let depth = depth - 1;
        let of_any_type = match self.below(14) {
            // glslang's `OpSelect` of arrays is invalid before SPIR-V 1.4.
            0 if !matches!(ty, Type::Array(..)) => {
                let [condition, yes, no] = [&BOOL, ty, ty].map(|ty| self.expression(ty, depth));
                Some(format!("({condition} ? {yes} : {no})"))
            }
            // glslang does not follow `precise` into an assignment within an index or a `return`.
            1 if !self.is_precise => self.assignment(ty, depth).map(|assignment| format!("({assignment})")),
            2 | 3 => self.own_call(ty, depth),
            4 => Some(self.call(ty, &self.constituents(ty), depth)),
            5 if !self.is_es() => Some(format!("({}, {})", self.expression(&INT, 0), self.expression(ty, depth))),
            _ => None,
        };
        of_any_type.unwrap_or_else(|| match *ty {
            Type::Vector(base, size) if self.one_in(5) => self.vector_constructor(base, size, depth),
            Type::Vector(Base::Bool, size) => self.logic(size, depth),
            Type::Vector(base, size) => self.arithmetic(base, size, depth),
            Type::Matrix(columns, rows) => self.matrix(columns, rows, depth),
            _ => self.expression(ty, 0),
        })
    }

    /// A constructor that converts, widens, shortens or joins.
    fn vector_constructor(&mut self, base: Base, size: usize, depth: usize) -> String {
        let sizes = if size > 2 && self.one_in(3) { vec![size - 1, 1] } else { vec![self.pick(&[1, size, size, 4])] };
        let mut argument = |size| Type::Vector(if self.one_in(2) { base } else { self.base() }, size);
        let arguments: Vec<Type> = sizes.into_iter().map(&mut argument).collect();
        self.call(Type::Vector(base, size), &arguments, depth)
    }

    fn own_call(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let function = self.functions.iter().find(|function| function.result == *ty)?.clone();
        let argument = |parameter: &Variable| {
            if parameter.is_writable {
                self.target(&parameter.ty, depth)
            } else {
                Some(self.converted(&parameter.ty, depth))
            }
        };
        let arguments: Vec<String> = function.parameters.iter().map(argument).collect::<Option<_>>()?;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }
}
