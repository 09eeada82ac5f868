//! The parser's state, and its cursor over the tokens.

use glissa_language::{Extension, Stage};
use glissa_preprocess::{Gate, Preprocessed, Token, TokenKind};
use glissa_source::{Code, Diagnostic, Diagnostics, Id, List, Name, Names, Severity, Span};
use rustc_hash::FxHashSet;

use crate::classify::Keywords;
use crate::keywords::Keyword;
use crate::tree::{Ident, Store, Tree};

/// An error that has been reported, and that unwinds to the nearest place that can recover.
pub struct Reported;

pub type Parse<T> = Result<T, Reported>;

/// An item, a statement or a member, by its first token.
#[derive(Clone, Copy, Default)]
pub struct Unit {
    pub start: usize,
    pub kind: UnitKind,
}

/// The unit that is being parsed, and the one before it in the same list.
#[derive(Clone, Copy, Default)]
pub struct Units {
    pub current: Unit,
    pub previous: Unit,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum UnitKind {
    #[default]
    Item,
    Statement,
    Member,
}

/// A syntax error, with what is needed to parse its surroundings again.
pub struct Fault {
    pub at: usize,
    pub error: Diagnostic,
    /// The only token that could have come there, if there is one.
    pub wanted: Option<TokenKind>,
    /// The innermost unit around it, and the one before that in the same list, or else the same.
    pub unit: Unit,
    pub previous: Unit,
    /// The first token of its item, or of the one before that.
    pub item: usize,
}

pub struct Parser<'a> {
    pub input: &'a Preprocessed,
    pub tokens: &'a [Token],
    pub keywords: &'a Keywords,
    pub type_names: &'a FxHashSet<Name>,
    pub names: &'a Names,
    pub diagnostics: &'a mut Diagnostics,
    pub tree: &'a mut Tree,
    pub at: usize,
    pub depth: u32,
    pub deepest: u32,
    pub too_deep: bool,
    /// The token of the last syntax error.
    pub last_error: Option<usize>,
    pub faults: Vec<Fault>,
    pub units: Units,
    /// The first token of the item before the current one.
    pub earlier_item: usize,
    /// It only tries a repair, and ends at the first error.
    pub is_trial: bool,
}

impl<'a> Parser<'a> {
    pub fn new(
        input: &'a Preprocessed,
        tokens: &'a [Token],
        keywords: &'a Keywords,
        type_names: &'a FxHashSet<Name>,
        names: &'a Names,
        diagnostics: &'a mut Diagnostics,
        tree: &'a mut Tree,
    ) -> Parser<'a> {
        Parser {
            input,
            tokens,
            keywords,
            type_names,
            names,
            diagnostics,
            tree,
            at: 0,
            depth: 0,
            deepest: 0,
            too_deep: false,
            last_error: None,
            faults: Vec::new(),
            units: Units::default(),
            earlier_item: 0,
            is_trial: false,
        }
    }

    /// Notes that a unit starts here. `last` is the start of the one before it in its list.
    #[inline]
    pub fn begin_unit(&mut self, kind: UnitKind, last: &mut usize) {
        self.units = Units { current: Unit { start: self.at, kind }, previous: Unit { start: *last, kind } };
        *last = self.at;
    }

    /// Parses units up to the end of their list, and gives the token of the first error.
    pub fn try_units(&mut self, kind: UnitKind) -> Option<usize> {
        while self.last_error.is_none()
            && self.kind() != TokenKind::End
            && (kind == UnitKind::Item || self.kind() != TokenKind::RightBrace)
        {
            let _ = match kind {
                UnitKind::Item => self.item().map(drop),
                UnitKind::Statement => self.statement().map(drop),
                UnitKind::Member => self.member().map(drop),
            };
        }
        self.last_error
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.token().kind
    }

    pub fn kind_at(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    #[inline]
    pub fn keyword(&self) -> Option<Keyword> {
        self.keywords.of(self.token())
    }

    pub fn keyword_at(&self, index: usize) -> Option<Keyword> {
        self.keywords.of(*self.tokens.get(index)?)
    }

    pub fn is_name_at(&self, index: usize) -> bool {
        self.kind_at(index) == TokenKind::Identifier && self.keyword_at(index).is_none()
    }

    #[inline]
    pub fn span(&self) -> Span {
        self.token().span()
    }

    /// From `start` to the last token taken.
    #[inline]
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span())
    }

    /// Takes the current token, which is not the end.
    #[inline]
    pub fn bump(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> Option<Span> {
        (self.kind() == kind).then(|| self.bump())
    }

    pub fn eat_keyword(&mut self, keyword: Keyword) -> Option<Span> {
        (self.keyword() == Some(keyword)).then(|| self.bump())
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Parse<Span> {
        self.eat(kind).map_or_else(|| self.missing(kind), Ok)
    }

    /// Takes a `;`. If what follows could be the next statement, a missing one is reported and parsing goes on.
    pub fn semicolon(&mut self) -> Parse<()> {
        match self.expect(TokenKind::Semicolon) {
            Err(Reported) if !matches!(self.kind(), TokenKind::Identifier | TokenKind::RightBrace) => Err(Reported),
            // The `c;` of `float b c;` is a stray word, and no statement to find more faults in.
            Err(Reported) if self.is_name_at(self.at) && self.kind_at(self.at + 1) == TokenKind::Semicolon => {
                self.at += 2;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn eat_name(&mut self) -> Option<Ident> {
        self.is_name_at(self.at).then(|| Ident { name: self.token().name(), span: self.bump() })
    }

    pub fn name(&mut self, wanted: &str) -> Parse<Ident> {
        match self.eat_name() {
            Some(name) => Ok(name),
            None if self.is_at_open_end() => Ok(Ident { name: Name::EMPTY, span: self.span() }),
            None => Err(self.unexpected(wanted)),
        }
    }

    /// `item , item …`
    pub fn comma_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<List<T>>
    where
        T: Copy,
        Tree: Store<T>,
    {
        let mut items = smallvec::SmallVec::<[T; 4]>::new();
        loop {
            let next = item(self)?;
            let is_last = self.eat(TokenKind::Comma).is_none();
            if is_last && items.is_empty() {
                return Ok(self.list(&[next]));
            }
            items.push(next);
            if is_last {
                return Ok(self.list(&items));
            }
        }
    }

    #[inline]
    pub fn add<T>(&mut self, node: T) -> Id<T>
    where
        Tree: Store<T>,
    {
        self.tree.nodes().push(node)
    }

    #[inline]
    pub fn list<T: Copy>(&mut self, items: &[T]) -> List<T>
    where
        Tree: Store<T>,
    {
        self.tree.nodes().extend(items.iter().copied())
    }

    /// Parses something one level further in.
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| inner(self));
        self.depth = depth;
        result
    }

    #[inline]
    pub fn deepen(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth > self.deepest { Err(self.give_up()) } else { Ok(()) }
    }

    #[cold]
    fn give_up(&mut self) -> Reported {
        let message = format!("this nests more than {} deep", self.deepest);
        self.syntax_error(Diagnostic::new(Code::LimitExceeded, self.span(), message));
        self.too_deep = true;
        self.at = self.tokens.len() - 1;
        Reported
    }

    pub fn require(&mut self, gate: Gate, span: Span, what: &str) {
        let directives = &self.input.directives;
        if let Some(mut problem) = gate.check(&directives.environment, directives.extensions.at(span), span, what) {
            if self.input.relaxed_errors {
                problem.severity = Severity::Warning;
            }
            self.diagnostics.push(problem);
        }
    }

    /// Only at the end is it known whether the shader has asked for the extension that brings its stage.
    pub fn require_stage(&mut self) {
        use Extension::*;
        let stage = self.input.directives.environment.stage;
        let gate = match stage {
            Stage::Geometry => Gate::new(150, 320, &[EXT_geometry_shader, OES_geometry_shader]),
            Stage::TessControl | Stage::TessEvaluation => {
                Gate::new(400, 320, &[ARB_tessellation_shader, EXT_tessellation_shader, OES_tessellation_shader])
            }
            Stage::Compute => Gate::new(430, 310, &[ARB_compute_shader]),
            Stage::Task | Stage::Mesh => Gate::extensions(&[EXT_mesh_shader, NV_mesh_shader]),
            _ => return,
        };
        let is_core = self.input.directives.environment.at_least(gate.desktop, gate.es);
        if !is_core && self.last_error.is_none() && !self.input.truncated {
            self.require(gate, self.input.directives.end, &format!("a {} shader", stage.name()));
        }
    }

    /// Whether the user is typing here. Whatever is needed is then taken to follow, so that what is half written is a node.
    pub fn is_at_open_end(&self) -> bool {
        self.input.is_open_ended && !self.is_trial && self.kind() == TokenKind::End
    }

    /// The index of the first token after any `[…]` that start at `index`.
    pub fn skip_brackets(&self, mut index: usize) -> usize {
        let mut open = 0usize;
        loop {
            match self.kind_at(index) {
                TokenKind::LeftBracket => open += 1,
                TokenKind::End | TokenKind::Semicolon => return index,
                _ if open == 0 => return index,
                TokenKind::RightBracket => open -= 1,
                _ => {}
            }
            index += 1;
        }
    }
}
