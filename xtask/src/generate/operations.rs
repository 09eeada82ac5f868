//! Operators and built-in functions that give a wanted type.

use super::Generator;
use super::types::{BOOL, Base, FLOAT, Type};
use crate::dice::Dice;

impl Generator {
    fn infix(&mut self, left: &Type, operators: &'static str, right: &Type, depth: usize) -> String {
        format!("({} {} {})", self.expression(left, depth), self.word(operators), self.expression(right, depth))
    }

    fn builtin(&mut self, names: &'static str, types: &[&Type], depth: usize) -> String {
        let name = self.word(names);
        self.call(name, &types.iter().copied().cloned().collect::<Vec<_>>(), depth)
    }

    pub(super) fn logic(&mut self, size: usize, depth: usize) -> String {
        let base = self.base().as_number();
        let numbers = Type::Vector(base, size);
        let any = self.ty();
        match (size, self.below(6)) {
            (1, 0) => format!("!{}", self.expression(&BOOL, depth)),
            // glslang folds `(v == v) == true` to false.
            (1, 1) if any != BOOL => self.infix(&any, "== !=", &any, depth),
            (1, 2) => self.builtin("any all", &[&Type::Vector(Base::Bool, 3)], depth),
            (1, 3) => self.infix(&BOOL, "&& && || || ^^", &BOOL, depth),
            (1, _) => self.infix(&numbers, "< > <= >= ==", &numbers, depth),
            (_, 0) => self.builtin("not", &[&Type::Vector(Base::Bool, size)], depth),
            (_, 1) => self.builtin("isnan isinf", &[&Type::Vector(Base::Float, size)], depth),
            _ => self.builtin("lessThan greaterThanEqual equal notEqual", &[&numbers, &numbers], depth),
        }
    }

    pub(super) fn arithmetic(&mut self, base: Base, size: usize, depth: usize) -> String {
        let ty = &Type::Vector(base, size);
        let scalar = &Type::Vector(base, 1);
        let other = self.pick(&[ty, ty, scalar]);
        match self.below(14) {
            0 => format!("(- {})", self.expression(ty, depth)),
            1 => self.infix(other, "+ - * /", ty, depth),
            2 => self.builtin("min max", &[ty, other], depth),
            3 => self.builtin("clamp", &[ty, other, other], depth),
            4 => self.builtin("mix", &[ty, ty, &Type::Vector(Base::Bool, size)], depth),
            // glslang does not follow `precise` into a value that is swizzled.
            5 if !self.is_precise => format!("{}.{}", self.expression(&Type::Vector(base, 4), depth), &"wxzx"[..size]),
            6..11 if base.is_float() => self.of_floats(base, size, depth),
            6..11 => self.of_integers(base, size, depth),
            _ => format!("({} {} {})", self.expression(ty, depth), self.word("+ - * /"), self.converted(other, depth)),
        }
    }

    fn of_floats(&mut self, base: Base, size: usize, depth: usize) -> String {
        let ty = &Type::Vector(base, size);
        let inner = 2 + self.below(3);
        let vector = &Type::Vector(base, inner);
        match (self.below(7), base) {
            (0, _) => self.builtin("mix smoothstep faceforward", &[ty, ty, ty], depth),
            (1, _) => self.builtin("mod step reflect", &[ty, ty], depth),
            (2, _) if size == 1 => self.builtin("dot distance", &[vector, vector], depth),
            (2, Base::Float) => self.infix(&Type::Matrix(inner, size), "*", vector, depth),
            (3, Base::Float) => self.builtin("sin cos exp2 atan radians dFdx", &[ty], depth),
            (4, Base::Float) if !self.is_precise => {
                format!("texture(image, {}).{}", self.expression(&Type::Vector(base, 2), depth), &"rgba"[..size])
            }
            (5, Base::Float) if size.is_multiple_of(2) => {
                let names = if size == 2 { "unpackHalf2x16 unpackUnorm2x16" } else { "unpackSnorm4x8" };
                self.builtin(names, &[&Type::Vector(Base::Uint, 1)], depth)
            }
            _ => self.builtin("abs floor fract round sqrt normalize sign", &[ty], depth),
        }
    }

    fn of_integers(&mut self, base: Base, size: usize, depth: usize) -> String {
        let ty = &Type::Vector(base, size);
        let scalar = &Type::Vector(base, 1);
        match (self.below(6), base) {
            (0, _) => format!("(~{})", self.expression(ty, depth)),
            (1, Base::Int) => self.builtin("findMSB bitCount abs", &[ty], depth),
            (1, Base::Uint) => self.builtin("floatBitsToUint", &[&Type::Vector(Base::Float, size)], depth),
            (2, _) => format!("({} {} {scalar}(3))", self.expression(ty, depth), self.word("<< >> %")),
            (3, _) => self.infix(ty, "& | ^", scalar, depth),
            _ => self.infix(ty, "& | ^", ty, depth),
        }
    }

    pub(super) fn matrix(&mut self, columns: usize, rows: usize, depth: usize) -> String {
        let ty = &Type::Matrix(columns, rows);
        let inner = 2 + self.below(3);
        match self.below(9) {
            0 => self.call(ty, &[FLOAT], depth),
            1 => self.call(ty, &[Type::Matrix(inner, 3)], depth),
            2 => self.builtin("transpose", &[&Type::Matrix(rows, columns)], depth),
            3 => self.infix(&Type::Matrix(inner, rows), "*", &Type::Matrix(columns, inner), depth),
            4 => self.infix(ty, "+ * /", &FLOAT, depth),
            5 => self.infix(&FLOAT, "- * /", ty, depth),
            6 => self.builtin("matrixCompMult", &[ty, ty], depth),
            7 => self.builtin(
                "outerProduct",
                &[rows, columns].map(|size| Type::Vector(Base::Float, size)).each_ref(),
                depth,
            ),
            _ => self.infix(ty, "+ - /", ty, depth),
        }
    }
}
