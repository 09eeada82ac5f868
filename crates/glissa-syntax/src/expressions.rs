//! Expressions. The functions that end in `_from` go on from an operand that is already parsed.

use glissa_language::{Extension, QualifierWord};
use glissa_preprocess::{Gate, TokenKind};
use glissa_source::{Edit, Severity, Span};

use crate::List;
use crate::keywords::Keyword;
use crate::parser::{Parse, Parser};
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Ident, Literal, TypeId, UnaryOp};

const CASTS: Gate = Gate::extensions(&[Extension::NV_explicit_typecast]);

/// The operator that a token spells, and its precedence. A higher number binds more strongly.
#[inline]
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match kind {
        TokenKind::OrOr => (Or, 1),
        TokenKind::XorXor => (Xor, 2),
        TokenKind::AndAnd => (And, 3),
        TokenKind::Bar => (BitOr, 4),
        TokenKind::Caret => (BitXor, 5),
        TokenKind::Ampersand => (BitAnd, 6),
        TokenKind::EqualEqual => (Equal, 7),
        TokenKind::NotEqual => (NotEqual, 7),
        TokenKind::Less => (Less, 8),
        TokenKind::Greater => (Greater, 8),
        TokenKind::LessEqual => (LessEqual, 8),
        TokenKind::GreaterEqual => (GreaterEqual, 8),
        TokenKind::ShiftLeft => (ShiftLeft, 9),
        TokenKind::ShiftRight => (ShiftRight, 9),
        TokenKind::Plus => (Add, 10),
        TokenKind::Minus => (Subtract, 10),
        TokenKind::Star => (Multiply, 11),
        TokenKind::Slash => (Divide, 11),
        TokenKind::Percent => (Remainder, 11),
        _ => return None,
    })
}

/// `Some(None)` for `=`, `Some(Some(Add))` for `+=`, and `None` for a token that is no assignment.
#[inline]
fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOp>> {
    use BinaryOp::*;
    Some(Some(match kind {
        TokenKind::Equal => return Some(None),
        TokenKind::PlusEqual => Add,
        TokenKind::MinusEqual => Subtract,
        TokenKind::StarEqual => Multiply,
        TokenKind::SlashEqual => Divide,
        TokenKind::PercentEqual => Remainder,
        TokenKind::ShiftLeftEqual => ShiftLeft,
        TokenKind::ShiftRightEqual => ShiftRight,
        TokenKind::AmpersandEqual => BitAnd,
        TokenKind::CaretEqual => BitXor,
        TokenKind::BarEqual => BitOr,
        _ => return None,
    }))
}

impl Parser<'_> {
    /// An expression from `start` to the last token taken.
    #[inline]
    pub(crate) fn node(&mut self, kind: ExprKind, start: Span) -> ExprId {
        self.add(Expr { kind, span: self.since(start) })
    }

    /// `assignment , assignment …`
    pub(crate) fn expression(&mut self) -> Parse<ExprId> {
        let first = self.unary()?;
        self.expression_from(first)
    }

    pub(crate) fn expression_from(&mut self, first: ExprId) -> Parse<ExprId> {
        let mut left = self.assignment_from(first)?;
        while let Some(at) = self.eat(TokenKind::Comma) {
            let right = self.assignment()?;
            left = self.node(ExprKind::Comma { at, left, right }, self.tree[left].span);
        }
        Ok(left)
    }

    /// `conditional`, or `unary = assignment`
    pub(crate) fn assignment(&mut self) -> Parse<ExprId> {
        let first = self.unary()?;
        self.assignment_from(first)
    }

    #[inline(always)]
    fn assignment_from(&mut self, first: ExprId) -> Parse<ExprId> {
        use TokenKind::*;
        // An argument or an index is often a lone operand, which need not pass through the levels of operators.
        if matches!(self.kind(), Comma | RightParen | RightBracket | Semicolon) {
            return Ok(first);
        }
        self.operators_from(first)
    }

    fn operators_from(&mut self, first: ExprId) -> Parse<ExprId> {
        let target = self.conditional_from(first)?;
        let Some(op) = assignment_operator(self.kind()) else { return Ok(target) };
        let at = self.bump();
        let value = self.nested(Self::assignment)?;
        Ok(self.node(ExprKind::Assign { op, at, target, value }, self.tree[target].span))
    }

    /// `binary`, or `binary ? expression : assignment`
    pub(crate) fn conditional(&mut self) -> Parse<ExprId> {
        let first = self.unary()?;
        self.conditional_from(first)
    }

    #[inline(always)]
    fn conditional_from(&mut self, first: ExprId) -> Parse<ExprId> {
        let condition = self.binary_from(first, 0)?;
        let Some(at) = self.eat(TokenKind::Question) else { return Ok(condition) };
        let then = self.nested(Self::expression)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::assignment)?;
        Ok(self.node(ExprKind::Conditional { at, condition, then, otherwise }, self.tree[condition].span))
    }

    /// Takes every operator that binds more strongly than `weaker`.
    #[inline(always)]
    fn binary_from(&mut self, left: ExprId, weaker: u8) -> Parse<ExprId> {
        match binary_operator(self.kind()) {
            Some((_, strength)) if strength > weaker => self.binary_chain(left, weaker),
            _ => Ok(left),
        }
    }

    fn binary_chain(&mut self, mut left: ExprId, weaker: u8) -> Parse<ExprId> {
        while let Some((op, strength)) = binary_operator(self.kind()).filter(|operator| operator.1 > weaker) {
            let at = self.bump();
            let right = self.nested(|this| this.unary().and_then(|first| this.binary_from(first, strength)))?;
            left = self.node(ExprKind::Binary { op, at, left, right }, self.tree[left].span);
        }
        Ok(left)
    }

    /// `postfix`, or an operator and `unary`
    pub(crate) fn unary(&mut self) -> Parse<ExprId> {
        let op = match self.kind() {
            TokenKind::Plus => UnaryOp::Plus,
            TokenKind::Minus => UnaryOp::Negate,
            TokenKind::Bang => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::Increment => UnaryOp::PreIncrement,
            TokenKind::Decrement => UnaryOp::PreDecrement,
            _ => {
                let primary = self.primary()?;
                return self.postfix_from(primary);
            }
        };
        let at = self.bump();
        let operand = self.nested(Self::unary)?;
        Ok(self.node(ExprKind::Unary { op, at, operand }, at))
    }

    /// Any run of `[index]`, `.field`, `.method()`, `++` and `--`
    #[inline]
    fn postfix_from(&mut self, base: ExprId) -> Parse<ExprId> {
        use TokenKind::*;
        let follows = |this: &Self| matches!(this.kind(), LeftBracket | Dot | Increment | Decrement);
        if !follows(self) {
            return Ok(base);
        }
        self.nested(|this| {
            // The parser loops here, but each suffix makes the tree one level deeper for the phases that recurse on it.
            // So each counts towards the limit on nesting.
            let mut base = this.postfix(base)?;
            while follows(this) {
                this.deepen()?;
                base = this.postfix(base)?;
            }
            Ok(base)
        })
    }

    fn postfix(&mut self, base: ExprId) -> Parse<ExprId> {
        let operator = self.kind();
        let at = self.bump();
        let kind = match operator {
            TokenKind::LeftBracket => {
                let index = self.expression()?;
                self.expect(TokenKind::RightBracket)?;
                ExprKind::Index { at, base, index }
            }
            TokenKind::Dot => match self.name("the name of a member")? {
                method if self.kind() == TokenKind::LeftParen => {
                    ExprKind::Method { base, method, arguments: self.arguments()? }
                }
                field => ExprKind::Field { base, field },
            },
            TokenKind::Increment => ExprKind::Unary { op: UnaryOp::PostIncrement, at, operand: base },
            _ => ExprKind::Unary { op: UnaryOp::PostDecrement, at, operand: base },
        };
        Ok(self.node(kind, self.tree[base].span))
    }

    fn primary(&mut self) -> Parse<ExprId> {
        let token = self.token();
        let is_call = self.kind_at(self.at + 1) == TokenKind::LeftParen;
        let kind = match (token.kind, self.keyword()) {
            (TokenKind::Literal, _) => ExprKind::Literal(self.input.literals[token.literal()]),
            (TokenKind::LeftParen, _) => return self.nested(Self::parenthesised),
            // `nonuniformEXT` is a qualifier, but `nonuniformEXT(i)` is written as a call.
            (TokenKind::Identifier, None | Some(Keyword::Qualifier(QualifierWord::NonUniformEXT))) if is_call => {
                let callee = Ident { name: token.name(), span: self.bump() };
                let arguments = self.arguments()?;
                return Ok(self.node(ExprKind::Call { callee, arguments }, callee.span));
            }
            (TokenKind::Identifier, None) if !self.at_array_constructor() => ExprKind::Name(token.name()),
            (_, Some(Keyword::Bool(value))) => ExprKind::Literal(Literal::Bool(value)),
            (TokenKind::Identifier, None | Some(Keyword::Type(_) | Keyword::SpirvType)) => {
                let ty = self.type_specifier()?;
                return self.constructor(ty);
            }
            _ if self.is_at_open_end() => ExprKind::Error,
            _ => return Err(self.unexpected("an expression")),
        };
        let span = self.bump();
        Ok(self.add(Expr { kind, span }))
    }

    /// Whether this is `Light[2](…)`. Up to its `(`, that looks like an index into a variable.
    fn at_array_constructor(&self) -> bool {
        self.kind_at(self.at + 1) == TokenKind::LeftBracket
            && self.type_names.contains(&self.token().name())
            && self.kind_at(self.skip_brackets(self.at + 1)) == TokenKind::LeftParen
    }

    fn constructor(&mut self, ty: TypeId) -> Parse<ExprId> {
        let arguments = self.arguments()?;
        Ok(self.node(ExprKind::Construct { ty, arguments }, self.tree[ty].span))
    }

    /// The expression that begins with a constructor of `ty`, which is already parsed.
    pub(crate) fn expression_from_type(&mut self, ty: TypeId) -> Parse<ExprId> {
        let constructor = self.constructor(ty)?;
        let first = self.postfix_from(constructor)?;
        self.expression_from(first)
    }

    /// `( expression )` and `( type ) unary`
    fn parenthesised(&mut self) -> Parse<ExprId> {
        let open = self.bump();
        // `(Name) - x` is a cast only if `Name` is a type and casts are enabled. Otherwise it is a subtraction.
        let casts_to_name = self.kind_at(self.at + 1) == TokenKind::RightParen
            && self.is_name_at(self.at)
            && self.input.directives.extensions.any_on(CASTS.extensions, open)
            && self.type_names.contains(&self.token().name());
        let inner = if casts_to_name || matches!(self.keyword(), Some(Keyword::Type(_))) {
            let ty = self.type_specifier()?;
            if self.eat(TokenKind::RightParen).is_some() {
                let cast = self.since(open);
                let operand = self.unary()?;
                self.require_cast(cast, self.tree[ty].span, self.since(cast));
                return Ok(self.node(ExprKind::Cast { ty, operand }, open));
            }
            // The type was the start of a constructor, as in `(vec2(x) + y)`.
            self.expression_from_type(ty)?
        } else {
            self.expression()?
        };
        self.expect(TokenKind::RightParen)?;
        Ok(inner)
    }

    /// Reports a cast whose extension is off. The help proposes `float(x)` for `(float)x`, since the author nearly
    /// always wants that and not the extension.
    #[cold]
    fn require_cast(&mut self, cast: Span, ty: Span, whole: Span) {
        let reported = self.diagnostics.iter().len();
        self.require(CASTS, cast, "a cast in parentheses");
        let first = self.tokens[..self.at].iter().rfind(|token| token.span() == ty.start());
        let name = first.map_or("float", |token| self.names.text(token.name()));
        for problem in self.diagnostics.since(reported).iter_mut().filter(|it| it.severity == Severity::Error) {
            problem.helps = vec![format!("write it as a constructor: `{name}(…)`")];
            problem.edits = vec![
                Edit::Replace(cast.start(), String::new()),
                Edit::Replace(cast.end(), "(".into()),
                Edit::InsertAfter(whole.end(), ")".into()),
            ];
        }
    }

    /// `( )`, `( void )` and `( assignment , … )`
    pub(crate) fn arguments(&mut self) -> Parse<List<ExprId>> {
        self.expect(TokenKind::LeftParen)?;
        if self.kind_at(self.at + 1) == TokenKind::RightParen {
            self.eat_keyword(Keyword::Type(glissa_language::BasicType::Void));
        }
        let arguments = match self.kind() {
            TokenKind::RightParen => List::EMPTY,
            _ => self.nested(|this| this.comma_separated(Self::assignment))?,
        };
        self.expect(TokenKind::RightParen)?;
        Ok(arguments)
    }

    /// `assignment`, or `{ initializer , … }` with an optional last comma
    pub(crate) fn initializer_value(&mut self) -> Parse<ExprId> {
        let Some(open) = self.eat(TokenKind::LeftBrace) else { return self.assignment() };
        let mut items = Vec::new();
        while self.kind() != TokenKind::RightBrace {
            items.push(self.nested(Self::initializer_value)?);
            if self.eat(TokenKind::Comma).is_none() {
                break;
            }
        }
        self.expect(TokenKind::RightBrace)?;
        let items = self.list(&items);
        Ok(self.node(ExprKind::InitializerList(items), open))
    }
}
