//! Operators and constructors. A form gives `None` where its result is undefined or inexact, and another is tried.
//!
//! GLSL leaves one order open, which is taken from glslang: the left operand of an operator is evaluated first.

use super::program::{Generator, Kind};
use super::types::{Base, Type};
use crate::dice::Dice;
use crate::generate::Dialect;

const BOOL: Type = Type::Vector(Base::Bool, 1);

pub struct Value {
    pub text: String,
    pub scalars: Vec<i128>,
}

type Form = fn(&mut Generator, &Type, usize) -> Option<Value>;

/// The first two serve for types with a specialized length too.
const FORMS: [Form; 14] = [
    Generator::variable,
    Generator::call,
    Generator::builtin,
    Generator::assignment,
    Generator::assignment,
    Generator::step,
    Generator::binary,
    Generator::binary,
    Generator::unary,
    Generator::comparison,
    Generator::conditional,
    Generator::conversion,
    Generator::construction,
    Generator::selection,
];

pub fn convert(scalars: &[i128], from: &Type, to: &Type) -> Option<Vec<i128>> {
    let Some((from, to)) = from.base().zip(to.base()) else { return Some(scalars.into()) };
    scalars.iter().map(|&number| to.converted(from, number)).collect()
}

/// By components, where a scalar stands for all.
fn operate(operator: &str, base: Base, left: &[i128], right: &[i128]) -> Option<Vec<i128>> {
    let component = |(&a, &b): (&i128, &i128)| {
        base.fit(match operator {
            _ if base == Base::Bool => return None,
            "+" => a + b,
            "-" => a - b,
            // A zero could have a sign.
            "*" if base.is_float() && (a == 0 || b == 0) => return None,
            "*" => a.wrapping_mul(b),
            _ if base.is_float() => return None,
            "/" => a.checked_div(b).filter(|&quotient| base.fit(quotient) == Some(quotient))?,
            "%" if a >= 0 && b > 0 => a % b,
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            "<<" | ">>" if !(0..8 * base.bytes() as i128).contains(&b) => return None,
            "<<" => a << b,
            ">>" => a >> b,
            _ => return None,
        })
    };
    left.iter().cycle().zip(right.iter().cycle()).take(left.len().max(right.len())).map(component).collect()
}

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> Value {
        for _ in 0..8 {
            let form = match depth {
                0 if self.below(4) == 0 => break,
                0 => self.pick(&[Generator::variable, Generator::variable, Generator::step]),
                _ => self.pick(&FORMS[..if ty.is_specialized() { 2 } else { FORMS.len() }]),
            };
            if let Some(value) = self.attempt(|it| form(it, ty, depth.saturating_sub(1))) {
                return value;
            }
        }
        if ty.is_specialized()
            && let Some(value) = self.variable(ty, 0)
        {
            return value;
        }
        self.literal(ty)
    }

    /// Undoes what was done, if nothing comes of it.
    fn attempt(&mut self, form: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        let variables = self.variables.clone();
        let length = self.declarations.len();
        let value = form(self);
        if value.is_none() {
            self.variables = variables;
            self.declarations.truncate(length);
        }
        value
    }

    /// An operand that is evaluated only if `is_reached`.
    fn guarded(&mut self, ty: &Type, depth: usize, is_reached: bool) -> Value {
        let variables = self.variables.clone();
        let value = self.expression(ty, depth);
        if !is_reached {
            self.variables = variables;
        }
        value
    }

    /// `ty`, or at times a type that becomes it implicitly.
    pub fn source(&mut self, ty: &Type) -> Type {
        let base = ty.base().and_then(|base| self.random.choice(base.sources(Dialect::Extended)));
        match base {
            Some(&base) if self.below(3) == 0 => ty.with(base).unwrap_or_else(|| ty.clone()),
            _ => ty.clone(),
        }
    }

    pub fn convertible(&mut self, ty: &Type, depth: usize) -> Value {
        let converted = self.attempt(|it| {
            let source = it.source(ty);
            let value = it.expression(&source, depth);
            Some(Value { scalars: convert(&value.scalars, &source, ty)?, ..value })
        });
        converted.unwrap_or_else(|| self.expression(ty, depth))
    }

    fn literal(&mut self, ty: &Type) -> Value {
        if let Type::Vector(base, 1) = *ty {
            let number = self.number(base);
            return Value { text: base.literal(number), scalars: vec![number] };
        }
        constructed(ty, ty.parts().iter().map(|part| self.literal(part)).collect())
    }

    fn variable(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let place = self.place(ty, Kind::Constant, depth)?;
        Some(Value { scalars: self.read(&place), text: place.text })
    }

    /// An operator, and the type of a right operand for it. `*` on two matrices is not by components.
    fn operator(&mut self, ty: &Type) -> Option<(&'static str, Type)> {
        let operator = self.word(if ty.base()?.is_float() { "+ - *" } else { "+ - * / % & | ^ << >>" });
        let is_scalar = self.below(3) == 0 || operator == "*" && matches!(ty, Type::Matrix(..));
        Some((operator, if is_scalar { Type::Vector(ty.base()?, 1) } else { ty.clone() }))
    }

    /// A shift converts neither operand.
    fn operand(&mut self, operator: &str, ty: &Type, depth: usize) -> Option<Value> {
        if !matches!(operator, "<<" | ">>") {
            return Some(self.convertible(ty, depth));
        }
        let base = self.base();
        if !base.is_integer() {
            return None;
        }
        Some(self.expression(&ty.with(base)?, depth))
    }

    fn assignment(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let place = self.place(ty, Kind::Writable, depth)?;
        let (operator, right) = match self.operator(ty) {
            Some(compound) if self.below(2) == 0 => compound,
            _ => ("", ty.clone()),
        };
        // `a += b` means `a = a + b`, so `a` is read before `b` can change it.
        let left = (!operator.is_empty()).then(|| self.read(&place));
        let Value { text, mut scalars } = self.operand(operator, &right, depth)?;
        if let Some(left) = left {
            scalars = operate(operator, ty.base()?, &left, &scalars)?;
        }
        self.write(&place, &scalars);
        Some(Value { text: format!("({} {operator}= {text})", place.text), scalars })
    }

    fn step(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let place = self.place(ty, Kind::Writable, depth)?;
        let sign = self.pick(&["+", "-"]);
        let old = self.read(&place);
        let new = operate(sign, ty.base()?, &old, &[1])?;
        self.write(&place, &new);
        Some(if self.random.bool() {
            Value { text: format!("({}{sign}{sign})", place.text), scalars: old }
        } else {
            Value { text: format!("({sign}{sign}{})", place.text), scalars: new }
        })
    }

    fn binary(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        if *ty == BOOL {
            return Some(self.logical(depth));
        }
        let (operator, other) = self.operator(ty)?;
        let (left, right) = if self.random.bool() && !matches!(operator, "<<" | ">>") {
            (self.convertible(&other, depth), self.expression(ty, depth))
        } else {
            (self.expression(ty, depth), self.operand(operator, &other, depth)?)
        };
        let scalars = operate(operator, ty.base()?, &left.scalars, &right.scalars)?;
        Some(Value { text: format!("({} {operator} {})", left.text, right.text), scalars })
    }

    fn logical(&mut self, depth: usize) -> Value {
        let left = self.expression(&BOOL, depth);
        let operator = self.pick(&["&&", "||", "^^"]);
        let is_reached = operator == "^^" || (left.scalars[0] == 1) == (operator == "&&");
        let right = self.guarded(&BOOL, depth, is_reached);
        let a = left.scalars[0];
        let b = right.scalars[0];
        let result = if operator == "^^" {
            a ^ b
        } else if is_reached {
            b
        } else {
            a
        };
        Value { text: format!("({} {operator} {})", left.text, right.text), scalars: vec![result] }
    }

    fn unary(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let base = ty.base()?;
        let operand = self.expression(ty, depth);
        let (operator, scalars) = match *ty {
            Type::Vector(Base::Bool, size) => {
                (if size == 1 { "!" } else { "not" }, operand.scalars.iter().map(|bit| bit ^ 1).collect())
            }
            _ if self.random.bool() => ("~", operate("^", base, &operand.scalars, &[-1])?),
            _ => ("-", operate("*", base, &operand.scalars, &[-1])?),
        };
        Some(Value { text: format!("({operator}({}))", operand.text), scalars })
    }

    fn comparison(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let Type::Vector(Base::Bool, size) = *ty else { return None };
        let is_whole = size == 1 && self.random.bool();
        let compared = if is_whole { self.plain_type() } else { Type::Vector(self.base(), size) };
        if !is_whole && compared.base() == Some(Base::Bool) {
            return None;
        }
        let left = self.expression(&compared, depth);
        let right = self.expression(&compared, depth);
        let a = left.text;
        let b = right.text;
        if is_whole {
            let (operator, is_equal) = self.pick(&[("==", true), ("!=", false)]);
            let scalars = vec![((left.scalars == right.scalars) == is_equal).into()];
            return Some(Value { text: format!("({a} {operator} {b})"), scalars });
        }
        let scalars = left.scalars.iter().zip(&right.scalars).map(|(a, b)| (a < b).into()).collect();
        Some(Value { text: if size == 1 { format!("({a} < {b})") } else { format!("lessThan({a}, {b})") }, scalars })
    }

    fn conditional(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let condition = self.expression(&BOOL, depth);
        if self.allowed == Kind::Writable && self.below(3) == 0 {
            let last = self.expression(ty, depth);
            return Some(Value { text: format!("({}, {})", condition.text, last.text), ..last });
        }
        let holds = condition.scalars[0] == 1;
        let yes = self.guarded(ty, depth, holds);
        let no = self.guarded(ty, depth, !holds);
        let text = format!("({} ? {} : {})", condition.text, yes.text, no.text);
        Some(Value { text, ..if holds { yes } else { no } })
    }

    /// From another base, with the rules that fill and cut vectors and matrices.
    fn conversion(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let any = self.plain_type();
        let alike = ty.with(self.base());
        let from = if any.base().is_some() { any } else { alike? };
        let value = self.expression(&from, depth);
        let given = convert(&value.scalars, &from, ty)?;
        let scalar = |at: usize| match (ty, &from) {
            (Type::Matrix(_, _, rows), Type::Vector(_, 1)) => Some(if at / rows == at % rows { given[0] } else { 0 }),
            (Type::Matrix(_, _, rows), &Type::Matrix(_, width, height)) => Some(match (at / rows, at % rows) {
                (column, row) if column < width && row < height => given[column * height + row],
                (column, row) => (column == row).into(),
            }),
            _ => ty.base().and(given.get(if given.len() == 1 { 0 } else { at }).copied()),
        };
        Some(Value {
            text: format!("{ty}({})", value.text),
            scalars: (0..ty.size()).map(scalar).collect::<Option<_>>()?,
        })
    }

    fn construction(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let parts: Vec<Value> = ty.parts().iter().map(|part| self.convertible(part, depth)).collect();
        (!parts.is_empty()).then(|| constructed(ty, parts))
    }

    /// A part of what is no variable.
    fn selection(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let whole = (0..8).map(|_| self.plain_type()).find(|whole| whole.holds(ty))?;
        let value = self.expression(&whole, depth);
        let before: Vec<Vec<i128>> = self.variables.iter().map(|variable| variable.scalars.clone()).collect();
        let (path, cells) = self.path(&whole, ty, depth);
        // It may be a variable after all, which is read when its indices are known.
        let is_unchanged = self.variables.iter().map(|variable| &variable.scalars).eq(&before);
        let scalars = cells.into_iter().map(|cell| value.scalars[cell]).collect();
        is_unchanged.then(|| Value { text: format!("({}){path}", value.text), scalars })
    }
}

fn constructed(ty: &Type, parts: Vec<Value>) -> Value {
    let arguments: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
    Value {
        text: format!("{ty}({})", arguments.join(", ")),
        scalars: parts.into_iter().flat_map(|it| it.scalars).collect(),
    }
}
