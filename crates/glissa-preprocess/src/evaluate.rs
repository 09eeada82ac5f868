//! The integer expressions of `#if`, `#elif` and `#line`.

use glissa_source::{Code, Diagnostic, Span};
use smallvec::SmallVec;

use crate::define::Meaning;
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;
use crate::{Literal, TokenKind, literal};

const DEEPEST: usize = 256;

fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        OrOr => 1,
        AndAnd => 2,
        Bar => 3,
        Caret => 4,
        Ampersand => 5,
        EqualEqual | NotEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

fn apply(kind: TokenKind, left: i32, right: i32) -> i32 {
    use TokenKind::*;
    match kind {
        OrOr => (left != 0 || right != 0).into(),
        AndAnd => (left != 0 && right != 0).into(),
        Bar => left | right,
        Caret => left ^ right,
        Ampersand => left & right,
        EqualEqual => (left == right).into(),
        NotEqual => (left != right).into(),
        Less => (left < right).into(),
        Greater => (left > right).into(),
        LessEqual => (left <= right).into(),
        GreaterEqual => (left >= right).into(),
        ShiftLeft => left.wrapping_shl(right as u32),
        ShiftRight => left.wrapping_shr(right as u32),
        Plus => left.wrapping_add(right),
        Minus => left.wrapping_sub(right),
        Star => left.wrapping_mul(right),
        Slash => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}

fn apply_prefix(kind: TokenKind, value: i32) -> i32 {
    match kind {
        TokenKind::Minus => value.wrapping_neg(),
        TokenKind::Tilde => !value,
        TokenKind::Bang => (value == 0).into(),
        _ => value,
    }
}

/// An operator or a parenthesis that has been read, and whose last operand has not.
#[derive(Clone, Copy)]
enum Waiting {
    Parenthesis,
    Prefix(TokenKind),
    Binary { left: i32, kind: TokenKind, division: Option<Span>, mattered: bool },
}

struct Evaluator<'p, 'a> {
    input: &'p mut Preprocessor<'a>,
    current: Lexeme,
    depth: usize,
}

impl Preprocessor<'_> {
    /// Evaluates the expression that begins with `first`. Gives its value, unless an error was reported, and the
    /// token after it.
    pub(crate) fn evaluate(&mut self, first: Lexeme) -> (Option<i32>, Lexeme) {
        let mut evaluator = Evaluator { input: self, current: first, depth: 0 };
        evaluator.expand_current();
        (evaluator.expression(), evaluator.current)
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) {
        self.current = self.input.next_raw();
        self.expand_current();
    }

    fn expand_current(&mut self) {
        while self.current.kind == TokenKind::Identifier && self.input.word(self.current) != "defined" {
            match self.input.expand(self.current) {
                Some(lexeme) => return self.current = lexeme,
                None => self.current = self.input.next_raw(),
            }
        }
    }

    fn fail(&mut self, wanted: &str) -> Option<i32> {
        self.input.expected(wanted, self.current);
        None
    }

    /// Parses and evaluates by operator precedence. Pending operators are on a list, so nesting takes no call stack.
    fn expression(&mut self) -> Option<i32> {
        let mut waiting = SmallVec::<[Waiting; 8]>::new();
        // `matters` is false in an operand that `&&` or `||` skips. ESSL allows undefined names there.
        let mut matters = true;
        let mut value = self.operand(&mut waiting, matters)?;
        loop {
            let operator = self.current;
            let strength = precedence(self.current.kind);
            match waiting.last().copied() {
                Some(Waiting::Prefix(kind)) => {
                    value = apply_prefix(kind, value);
                    self.depth -= 1;
                    waiting.pop();
                }
                Some(Waiting::Binary { left, kind, division, mattered }) if precedence(kind) >= strength => {
                    if let (Some(span), 0) = (division, value) {
                        self.input.error(span, Code::DirectiveExpression, "division by zero");
                        value = 1;
                    }
                    value = apply(kind, left, value);
                    matters = mattered;
                    waiting.pop();
                }
                _ if strength.is_some() => {
                    let kind = operator.kind;
                    let divides = matches!(kind, TokenKind::Slash | TokenKind::Percent);
                    let division = divides.then(|| self.input.mark_last(operator));
                    waiting.push(Waiting::Binary { left: value, kind, division, mattered: matters });
                    matters &= !matches!((kind, value != 0), (TokenKind::OrOr, true) | (TokenKind::AndAnd, false));
                    self.advance();
                    value = self.operand(&mut waiting, matters)?;
                }
                Some(_) if operator.kind == TokenKind::RightParen => {
                    waiting.pop();
                    self.depth -= 1;
                    self.advance();
                }
                Some(_) => return self.fail("`)`"),
                None => return Some(value),
            }
        }
    }

    /// Reads the prefix operators and parentheses before an operand, and then the operand.
    fn operand(&mut self, waiting: &mut SmallVec<[Waiting; 8]>, matters: bool) -> Option<i32> {
        use TokenKind::{Bang, LeftParen, Minus, Plus, Tilde};
        while let kind @ (LeftParen | Plus | Minus | Tilde | Bang) = self.current.kind {
            if self.depth == DEEPEST {
                let span = self.input.mark_last(self.current);
                self.input.error(span, Code::LimitExceeded, format!("this expression nests more than {DEEPEST} deep"));
                return None;
            }
            self.depth += 1;
            waiting.push(if kind == LeftParen { Waiting::Parenthesis } else { Waiting::Prefix(kind) });
            self.advance();
        }
        let first = self.current;
        let value = match first.kind {
            TokenKind::Number => match literal::number(self.input.names.text(first.name)) {
                Ok(Literal::Int(value)) => value,
                _ => return self.fail("a plain integer"),
            },
            TokenKind::Identifier if self.input.word(first) == "defined" => self.defined()?,
            TokenKind::Identifier => self.unexpanded(matters)?,
            _ => return self.fail("an integer expression"),
        };
        self.advance();
        Some(value)
    }

    /// `defined name` and `defined ( name )`
    fn defined(&mut self) -> Option<i32> {
        if !self.current.origin.is_written() {
            let span = self.input.mark_last(self.current);
            let error = Diagnostic::new(Code::DirectiveExpression, span, "`defined` cannot come from a macro");
            self.input.push_relaxable(error);
        }
        self.current = self.input.next_raw();
        let parenthesised = self.current.kind == TokenKind::LeftParen;
        if parenthesised {
            self.current = self.input.next_raw();
        }
        if self.current.kind != TokenKind::Identifier {
            return self.fail("a macro name");
        }
        self.input.record_macro_use(self.current);
        let value = self.input.is_defined(self.current.name);
        if parenthesised {
            self.current = self.input.next_raw();
            if self.current.kind != TokenKind::RightParen {
                return self.fail("`)`");
            }
        }
        Some(value.into())
    }

    /// A name that is left after expansion counts as 0.
    fn unexpanded(&mut self, matters: bool) -> Option<i32> {
        let is_macro = matches!(self.input.meaning(self.current.name), Meaning::Macro(_));
        if is_macro || matters && self.input.environment.is_es() {
            let span = self.input.mark_last(self.current);
            let name = self.input.word(self.current);
            if is_macro {
                let message = format!("the macro `{name}` gives no number here");
                self.input.error(span, Code::DirectiveExpression, message);
                return None;
            }
            let error = Diagnostic::new(Code::DirectiveExpression, span, format!("`{name}` is not a macro"))
                .note("in ESSL, an undefined name does not count as 0")
                .help(format!("test it with `defined({name})`"));
            self.input.push_relaxable(error);
        }
        Some(0)
    }
}
