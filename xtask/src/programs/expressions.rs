//! Expressions: chooses a form for the wanted type, and fills it in.

use glissa::Stage;

use super::forms::*;
use super::{Function, Generator, Runner};
use crate::dice::Dice;
use crate::generate::types::{BOOL, Base, FLOAT, INT, Type};

/// About how many statements one call may add to a run.
const DEAREST_CALL: usize = 1500;

impl Generator {
    pub(super) fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.one_in(6) {
            return self.operand(ty, depth);
        }
        let repeats: Vec<usize> = (0..self.earlier.len()).filter(|&index| self.earlier[index].0 == *ty).collect();
        if !repeats.is_empty() && self.one_in(8) {
            let index = self.pick(&repeats);
            return self.earlier[index].1.clone();
        }
        if !self.is_pure && self.one_in(4) {
            return self.effect(ty, depth - 1).unwrap_or_else(|| self.operation(ty, depth - 1));
        }
        let cost = self.cost;
        let text = self.operation(ty, depth - 1);
        if cost == self.cost {
            self.earlier.push((ty.clone(), text.clone()));
        }
        text
    }

    pub(super) fn condition(&mut self) -> String {
        let depth = 1 + self.below(2);
        if self.one_in(2) { self.form(EVEN_ODDS, &INT, depth - 1) } else { self.expression(&BOOL, depth) }
    }

    pub(super) fn operand(&mut self, ty: &Type, depth: usize) -> String {
        if self.one_in(self.literal_odds * if *ty == BOOL { 3 } else { 1 }) {
            return self.literal(ty);
        }
        self.readable(ty, depth).unwrap_or_else(|| match *ty {
            Type::Vector(Base::Bool, 1) => self.form("(i[$n & 3] > j[$n & 3]); (u[$n & 3] < 3u)", ty, 0),
            Type::Vector(..) => self.form("$T(i[$n & 3] & 15)", ty, 0),
            _ => self.constructed(ty, 0),
        })
    }

    pub(super) fn literal(&mut self, ty: &Type) -> String {
        let number = match *ty {
            Type::Vector(Base::Bool, 1) => return self.word("true false").into(),
            Type::Vector(base, 1) if base.is_float() && self.runner == Runner::Interpreter => {
                self.word("0.0 1.0 1.0 2.0 -1.0 0.5 3.0 0.1 -2.5 -0.0 1000.0 0.001")
            }
            Type::Vector(base, 1) if base.is_float() || !self.one_in(6) => self.word("0 0 1 1 2 2 3 4 5 7 -1 -3"),
            Type::Vector(_, 1) => self.word("8 16 31 127 128 255 65535 0x7fffffff 0x80000000 0xfffffff0"),
            Type::Vector(base, _) if self.one_in(2) => {
                return format!("{ty}({})", self.literal(&Type::Vector(base, 1)));
            }
            _ => {
                let parts: Vec<String> = self.parts(ty).iter().map(|part| self.literal(part)).collect();
                return format!("{ty}({})", parts.join(", "));
            }
        };
        if *ty == INT && !number.starts_with('-') { number.into() } else { format!("{ty}({number})") }
    }

    fn constructed(&mut self, ty: &Type, depth: usize) -> String {
        let mut parts = self.parts(ty);
        if let Type::Vector(base, size @ 3..) = *ty
            && self.one_in(2)
        {
            let first = 1 + self.below(size - 1);
            parts = vec![Type::Vector(base, first), Type::Vector(base, size - first)];
        }
        let parts: Vec<String> = parts.iter().map(|part| self.expression(part, depth / 2)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    fn operation(&mut self, ty: &Type, depth: usize) -> String {
        let is_interpreted = self.runner == Runner::Interpreter;
        let forms = match (ty, self.below(16)) {
            (_, 0) => ANY,
            (Type::Matrix(..), 1..=5) if is_interpreted => MATRICES,
            (&Type::Vector(Base::Float, rows @ 2..), 1) if is_interpreted => {
                let [matrix, vector] = [Type::Matrix(2, rows), Type::Vector(Base::Float, 2)];
                return format!("({} * {})", self.expression(&matrix, depth), self.expression(&vector, depth));
            }
            (Type::Matrix(..) | Type::Struct(_) | Type::Array(..), 1..4) => ANY,
            (Type::Matrix(..) | Type::Struct(_) | Type::Array(..), _) | (Type::Vector(_, 2..), 1..=3) => {
                return self.constructed(ty, depth);
            }
            (&Type::Vector(base, size @ ..4), 4) => {
                let whole = Type::Vector(base, size + 1 + self.below(4 - size));
                return self.expression(&whole, depth) + &self.path(&whole, ty, depth);
            }
            (&Type::Vector(Base::Bool, 1), 5) => {
                let compared = self.ty();
                let vector = Type::Vector(Base::Bool, 2 + self.below(3));
                return if self.one_in(2) {
                    self.form("($e == $e); ($e != $k)", &compared, depth)
                } else {
                    self.form("any($e); all($e)", &vector, depth)
                };
            }
            (&Type::Vector(Base::Bool, size), 1..=10) => {
                let compared = Type::Vector(self.base().as_number(), size);
                return self.form(if size == 1 { COMPARISONS } else { VECTOR_COMPARISONS }, &compared, depth);
            }
            (Type::Vector(Base::Bool, 1), _) => BOOLS,
            (Type::Vector(Base::Bool, _), _) => BOOL_VECTORS,
            (&Type::Vector(base, size), 5) => return self.converted(base, size, depth),
            (Type::Vector(Base::Int, 1), 1) if self.has_effects => INT_NEIGHBOURS,
            (Type::Vector(Base::Float, 1), 1) if self.has_effects => FLOAT_NEIGHBOURS,
            (Type::Vector(Base::Float, _), 6) if self.stage == Stage::Fragment => DERIVATIVES,
            (Type::Vector(base, _), 12..=13) if !base.is_float() || is_interpreted => NEAR_IDENTITIES,
            (Type::Vector(base, _), _) if base.is_float() && is_interpreted => FLOATS,
            (Type::Vector(base, _), _) if base.is_float() => EXACT_FLOATS,
            (Type::Vector(Base::Int | Base::Uint, 1), 2) => GUARDED,
            (Type::Vector(_, 1), 3) if self.has_widths => NARROWED,
            (Type::Vector(Base::Int, _), 6) if is_interpreted && self.one_in(2) => REMAINDERS,
            (Type::Vector(Base::Int | Base::Uint, _), 6) => WORDS,
            (Type::Vector(Base::Int | Base::Int8 | Base::Int16 | Base::Int64, _), 7) => SIGNED,
            (_, 7) => UNSIGNED,
            (_, 8..=10) => INTEGER_IDENTITIES,
            _ => INTEGERS,
        };
        self.form(forms, ty, depth)
    }

    fn converted(&mut self, base: Base, size: usize, depth: usize) -> String {
        let from = self.base();
        let ty = Type::Vector(base, size);
        let forms = match (from.is_float(), base.is_float()) {
            (true, false) => "clamp($e, $S(0), $S(99))",
            (false, true) if self.runner == Runner::Driver && from != Base::Bool => "$e & $T(63)",
            _ => "$e",
        };
        if forms == "$e" && from.is_float() == base.is_float() && self.one_in(2) {
            return format!("{ty}({}({}))", Type::Vector(from, size), self.expression(&ty, depth));
        }
        format!("{ty}({})", self.form(forms, &Type::Vector(from, size), depth))
    }

    /// An expression that changes something. It is not repeated, as it has a cost.
    fn effect(&mut self, ty: &Type, depth: usize) -> Option<String> {
        self.cost += 1;
        let callable = |function: &&Function| function.result.as_ref() == Some(ty);
        let functions: Vec<Function> = self.functions.iter().filter(callable).cloned().collect();
        if !functions.is_empty() && !self.one_in(4) {
            let function = self.pick(&functions);
            return self.call(&function, depth);
        }
        let forms = match (ty, self.below(8)) {
            (Type::Vector(Base::Int, 1), 0) => return Some(self.form(INT_EFFECTS, ty, depth)),
            (Type::Vector(Base::Int | Base::Uint, _), 1..3) => "(@++); (--@); (@ += $e)",
            (Type::Vector(Base::Uint, _), 4) => "uaddCarry($e, $e, @); usubBorrow($e, $k, @)",
            (Type::Vector(Base::Float, _), 4) if self.runner == Runner::Interpreter => "modf($e, @)",
            (_, 3) => "(@ = $e)",
            _ => return None,
        };
        let place = self.writable(ty, depth)?;
        Some(self.form(forms, ty, depth).replace('@', &place))
    }

    /// `None` if it would take too long, or there is nothing to pass for an `out` parameter.
    pub(super) fn call(&mut self, function: &Function, depth: usize) -> Option<String> {
        let cost = function.cost * self.position.rounds;
        if cost >= DEAREST_CALL {
            return None;
        }
        self.cost += cost;
        let argument = |(qualifier, ty): &(&str, Type)| {
            if qualifier.ends_with("out") { self.writable(ty, depth) } else { Some(self.expression(ty, depth)) }
        };
        let arguments: Vec<String> = function.parameters.iter().map(argument).collect::<Option<_>>()?;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    /// One of the forms, filled in.
    pub(super) fn form(&mut self, forms: &str, ty: &Type, depth: usize) -> String {
        let form = self.pick(&forms.split("; ").collect::<Vec<_>>());
        self.fill(form, ty, depth)
    }

    pub(super) fn fill(&mut self, form: &str, ty: &Type, depth: usize) -> String {
        let mut pieces = form.split('$');
        let (base, size) = if let Type::Vector(base, size) = *ty { (base, size) } else { (Base::Float, 1) };
        let bits = 8 * base.bytes();
        let mut repeated = [None, None];
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (sign, rest) = piece.split_at(1);
            text += &match sign {
                "T" => ty.to_string(),
                "S" => Type::Vector(base, 1).to_string(),
                "w" => bits.to_string(),
                "n" => self.below(bits).min(self.below(2 * bits)).to_string(),
                "o" => self.word(if base.is_float() { "+ - * /" } else { "+ + - - * & | ^" }).into(),
                "k" => self.literal(ty),
                "x" | "y" => repeated[usize::from(sign == "y")].get_or_insert_with(|| self.pure(ty, depth)).clone(),
                "s" => self.expression(&Type::Vector(base, 1), depth),
                "b" => self.expression(&BOOL, depth),
                "B" => self.expression(&Type::Vector(Base::Bool, size), depth),
                "i" => self.expression(&INT, depth),
                "f" => self.expression(&FLOAT, depth),
                _ => self.expression(ty, depth),
            };
            text += rest;
        }
        text
    }

    /// It reads a variable, so the compiler cannot fold it and find an index or a divisor wrong.
    fn pure(&mut self, ty: &Type, depth: usize) -> String {
        let was_pure = std::mem::replace(&mut self.is_pure, true);
        let text = self.readable(ty, depth).unwrap_or_else(|| self.operand(ty, 0));
        self.is_pure = was_pure;
        text
    }
}
