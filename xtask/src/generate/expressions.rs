//! Random expressions of a wanted type.

use super::{BOOL, Base, FLOAT, Generator, INT, Type, Variable};

impl Generator {
    fn list(&mut self, types: &[Type], mut each: impl FnMut(&mut Self, &Type) -> String) -> String {
        types.iter().map(|ty| each(self, ty)).collect::<Vec<_>>().join(", ")
    }

    fn call(&mut self, name: impl std::fmt::Display, types: &[Type], depth: usize) -> String {
        format!("{name}({})", self.list(types, |this, ty| this.expression(ty, depth)))
    }

    fn constituents(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Vector(base, size) => vec![Type::Vector(*base, 1); *size],
            Type::Matrix(columns, rows) => vec![Type::Vector(Base::Float, *rows); *columns],
            Type::Struct(index) => self.structs[*index].iter().map(|member| member.ty.clone()).collect(),
            Type::Array(element, length) => vec![(**element).clone(); *length],
        }
    }

    pub fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Vector(Base::Bool, 1) => self.word("true false").into(),
            Type::Vector(Base::Int, 1) => self.word("0 1 2 3 7 100 (-1) (-5)").into(),
            Type::Vector(Base::Uint, 1) => self.word("0u 1u 2u 3u 9u 255u").into(),
            Type::Vector(Base::Float, 1) => self.word("0.0 1.0 0.5 2.0 0.1 3.25 1e3 (-1.5)").into(),
            Type::Vector(Base::Double, 1) => self.word("0.0lf 1.0lf 0.3lf 2.5lf").into(),
            _ => format!("{ty}({})", self.list(&self.constituents(ty), Self::literal)),
        }
    }

    /// A variable of the type, or such a part of one.
    fn place(&mut self, ty: &Type, must_write: bool, depth: usize) -> Option<String> {
        (0..24).find_map(|_| {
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
                    _ if depth > 0 && self.below(4) == 0 => {
                        name = format!("{name}[{} + int(gl_FragCoord.x)]", self.expression(&INT, depth - 1))
                    }
                    _ => name = format!("{name}[{part}]"),
                }
                held = parts[part].clone();
            }
            (is_writable || !must_write).then_some(name)
        })
    }

    pub fn assignment(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let place = self.place(ty, true, depth)?;
        let operator = match ty {
            Type::Vector(Base::Int | Base::Uint, _) => self.word("= = += *= /= %= &= ^= >>= ++ --"),
            Type::Vector(Base::Float | Base::Double, _) => self.word("= = += -= *= /= ++"),
            Type::Matrix(..) => self.word("= += -= /= --"),
            _ => "=",
        };
        Some(match operator {
            "++" => format!("{place}++"),
            "--" => format!("--{place}"),
            _ => format!("{place} {operator} {}", self.converted(ty, depth)),
        })
    }

    /// An expression of the type, or of one that becomes it implicitly.
    pub fn converted(&mut self, ty: &Type, depth: usize) -> String {
        match *ty {
            Type::Vector(Base::Uint | Base::Float | Base::Double, size) if !self.is_es && self.below(6) == 0 => {
                self.expression(&Type::Vector(Base::Int, size), depth)
            }
            _ => self.expression(ty, depth),
        }
    }

    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.below(5) != 0) else {
            return self.place(ty, false, depth).filter(|_| self.below(5) != 0).unwrap_or_else(|| self.literal(ty));
        };
        let special = match self.below(14) {
            0 => Some(format!(
                "({} ? {} : {})",
                self.expression(&BOOL, depth),
                self.expression(ty, depth),
                self.expression(ty, depth)
            )),
            1 => self.assignment(ty, depth).map(|assignment| format!("({assignment})")),
            2 | 3 => self.own_call(ty, depth),
            4 => Some(self.call(ty, &self.constituents(ty), depth)),
            5 if !self.is_es => Some(format!("({}, {})", self.expression(&INT, 0), self.expression(ty, depth))),
            _ => None,
        };
        special.unwrap_or_else(|| match *ty {
            Type::Vector(base, size) if self.below(5) == 0 => {
                let sizes = [1, size, size, 4];
                let from = Type::Vector(if self.random.bool() { base } else { self.base() }, self.pick(&sizes));
                self.call(ty, &[from], depth)
            }
            Type::Vector(Base::Bool, size) => self.logic(size, depth),
            Type::Vector(base, size) => self.arithmetic(base, size, depth),
            Type::Matrix(columns, rows) => self.matrix(columns, rows, depth),
            _ => self.expression(ty, 0),
        })
    }

    fn own_call(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let (function, parameters) = self.functions.iter().find(|function| function.0.ty == *ty)?.clone();
        let mut argument = |parameter: &Variable| match parameter.is_writable {
            true => self.place(&parameter.ty, true, depth),
            false => Some(self.converted(&parameter.ty, depth)),
        };
        Some(format!(
            "{}({})",
            function.name,
            parameters.iter().map(&mut argument).collect::<Option<Vec<_>>>()?.join(", ")
        ))
    }

    fn infix(&mut self, left: &Type, operators: &'static str, right: &Type, depth: usize) -> String {
        format!("({} {} {})", self.expression(left, depth), self.word(operators), self.expression(right, depth))
    }

    fn builtin(&mut self, names: &'static str, types: &[&Type], depth: usize) -> String {
        let name = self.word(names);
        self.call(name, &types.iter().copied().cloned().collect::<Vec<_>>(), depth)
    }

    fn logic(&mut self, size: usize, depth: usize) -> String {
        let (numbers, any) = (Type::Vector(self.pick(&[Base::Int, Base::Uint, Base::Float]), size), self.ty());
        match (size, self.below(6)) {
            (1, 0) => format!("!{}", self.expression(&BOOL, depth)),
            (1, 1) => self.infix(&any, "== !=", &any, depth),
            (1, 2) => self.builtin("any all", &[&Type::Vector(Base::Bool, 3)], depth),
            (1, 3) => self.infix(&BOOL, "&& && || || ^^", &BOOL, depth),
            (1, _) => self.infix(&numbers, "< > <= >= ==", &numbers, depth),
            (_, 0) => self.builtin("not", &[&Type::Vector(Base::Bool, size)], depth),
            (_, 1) => self.builtin("isnan isinf", &[&Type::Vector(Base::Float, size)], depth),
            _ => self.builtin("lessThan greaterThanEqual equal notEqual", &[&numbers, &numbers], depth),
        }
    }

    fn arithmetic(&mut self, base: Base, size: usize, depth: usize) -> String {
        let (ty, scalar) = (&Type::Vector(base, size), &Type::Vector(base, 1));
        let other = &self.pick(&[ty, ty, scalar]).clone();
        let (inner, is_real) = (2 + self.below(3), matches!(base, Base::Float | Base::Double));
        let vector = &Type::Vector(base, inner);
        match self.below(14) {
            0 => format!("(- {})", self.expression(ty, depth)),
            1 => self.infix(other, "+ - * /", ty, depth),
            2 => self.builtin("min max", &[ty, other], depth),
            3 => self.builtin("clamp", &[ty, other, other], depth),
            4 => self.builtin("mix", &[ty, ty, &Type::Vector(Base::Bool, size)], depth),
            5 => format!("{}.{}", self.expression(&Type::Vector(base, 4), depth), &"wxzx"[..size]),
            6 if is_real => self.builtin("abs floor fract sqrt normalize sign", &[ty], depth),
            7 if is_real => self.builtin("mix smoothstep", &[ty, ty, ty], depth),
            8 if is_real && size == 1 => self.builtin("dot distance", &[vector, vector], depth),
            8 if base == Base::Float => self.infix(&Type::Matrix(inner, size), "*", vector, depth),
            9 if base == Base::Float => self.builtin("sin cos exp2 dFdx", &[ty], depth),
            10 if base == Base::Float => {
                format!("texture(image, {}).{}", self.expression(&Type::Vector(base, 2), depth), &"rgba"[..size])
            }
            6 if !is_real => format!("(~{})", self.expression(ty, depth)),
            7 if base == Base::Int => self.builtin("findMSB bitCount abs", &[ty], depth),
            8 if base == Base::Uint => self.builtin("floatBitsToUint", &[&Type::Vector(Base::Float, size)], depth),
            9 | 10 if !is_real => self.infix(ty, "& | ^", other, depth),
            11 if !is_real => format!(
                "({} {} 3{})",
                self.expression(ty, depth),
                self.word("<< >> %"),
                if base == Base::Uint { "u" } else { "" }
            ),
            _ => format!("({} {} {})", self.expression(ty, depth), self.word("+ - * /"), self.converted(other, depth)),
        }
    }

    fn matrix(&mut self, columns: usize, rows: usize, depth: usize) -> String {
        let (ty, inner) = (&Type::Matrix(columns, rows), 2 + self.below(3));
        match self.below(8) {
            0 => self.call(ty, &[FLOAT], depth),
            1 => self.call(ty, &[Type::Matrix(inner, 3)], depth),
            2 => self.builtin("transpose", &[&Type::Matrix(rows, columns)], depth),
            3 => self.infix(&Type::Matrix(inner, rows), "*", &Type::Matrix(columns, inner), depth),
            4 => self.infix(ty, "+ * /", &FLOAT, depth),
            5 => self.infix(&FLOAT, "- * /", ty, depth),
            6 => self.builtin("matrixCompMult", &[ty, ty], depth),
            _ => self.infix(ty, "+ - /", ty, depth),
        }
    }
}
