//! Mends the tokens at a syntax error, so that one mistake gives one error and all around it is still checked.
//!
//! Each change of one token near the error is tried, and the one after which parsing gets furthest is taken (Burke and
//! Fisher, 1987). Braces are found by their indentation instead, as their errors show late. Where nothing helps, the
//! parser skips to the next statement.

mod braces;
mod consequences;
mod explain;

use std::ops::Range;

use glissa_preprocess::{Preprocessed, Token, TokenKind};
use glissa_source::{Diagnostic, Diagnostics, Name, Names, Sources};
use rustc_hash::FxHashSet;

pub use self::consequences::Damage;
use crate::classify::Keywords;
use crate::keywords::Keyword;
use crate::parser::{Fault, Parser, Unit, UnitKind};
use crate::tree::Tree;

/// How far before an error a change is tried, and how far past it parsing is followed.
const BACK: usize = 4;
const AHEAD: usize = 40;
/// A statement or declaration that is longer than this before its error is left to the parser's own recovery.
const LONGEST: usize = 20_000;

/// How many tokens around an error that is not mended count as spoilt, at most.
const SKIPPED: usize = 200;

/// What is most often missing comes first.
const INSERTIONS: [TokenKind; 12] = {
    use TokenKind::*;
    [
        Semicolon,
        RightParen,
        RightBracket,
        Comma,
        LeftParen,
        Equal,
        Dot,
        LeftBracket,
        Colon,
        Identifier,
        RightBrace,
        LeftBrace,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Before the token. A name that is put in is empty.
    Insert(usize, TokenKind),
    Delete(usize),
    Replace(usize, TokenKind),
    /// With the next token.
    Swap(usize),
}

impl Change {
    fn index(self) -> usize {
        let (Change::Insert(index, _) | Change::Delete(index) | Change::Replace(index, _) | Change::Swap(index)) = self;
        index
    }

    /// `tokens` are those from the index `first` on.
    pub fn apply(self, tokens: &mut Vec<Token>, first: usize) {
        let at = self.index() - first;
        match self {
            Change::Insert(_, kind) => tokens.insert(at, tokens[at.saturating_sub(1)].stand_in(kind)),
            Change::Delete(_) => _ = tokens.remove(at),
            Change::Replace(_, kind) => tokens[at] = tokens[at].stand_in(kind),
            Change::Swap(_) => tokens.swap(at, at + 1),
        }
    }

    /// The kinds of token that it takes away and puts in.
    fn exchange(self, tokens: &[Token]) -> (Option<TokenKind>, Option<TokenKind>) {
        match self {
            Change::Insert(_, kind) => (None, Some(kind)),
            Change::Delete(index) => (Some(tokens[index].kind), None),
            Change::Replace(index, kind) => (Some(tokens[index].kind), Some(kind)),
            Change::Swap(_) => (None, None),
        }
    }
}

pub struct Repair {
    pub change: Change,
    pub error: Diagnostic,
    pub damage: Damage,
}

/// What a repair reads.
pub struct Mender<'a> {
    pub input: &'a Preprocessed,
    pub tokens: &'a [Token],
    pub keywords: &'a Keywords,
    pub type_names: &'a FxHashSet<Name>,
    pub names: &'a Names,
    pub sources: &'a Sources,
    /// What was reported before parsing.
    pub earlier: &'a [Diagnostic],
    pub deepest: u32,
}

/// Orders the candidate changes: first by how far parsing gets after each, then by cost. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    shortfall: usize,
    cost: usize,
}

impl Mender<'_> {
    /// The change that most likely undoes the mistake behind `fault`, with the error to report for it.
    pub fn mend(&self, fault: &Fault) -> Option<Repair> {
        if fault.at - fault.item > LONGEST && fault.at - fault.unit.start > LONGEST {
            return None;
        }
        if let Some(error) = explain::macro_semicolon(self, fault) {
            let change = Change::Delete(fault.at);
            return Some(Repair { change, error, damage: self.damage(change, fault.at..fault.at) });
        }
        // `surplus` is how many more `{` than `}` the rest of the file has. Where the indentation shows which brace is
        // missing or extra, that change is taken without trying others.
        let surplus: isize = self.tokens[fault.item..].iter().map(|token| braces::opens(Some(token.kind))).sum();
        let item = Unit { start: fault.item, kind: UnitKind::Item };
        let by_indentation = braces::by_indentation(self, fault, surplus);
        if let Some((change, brace)) = by_indentation.filter(|it| self.shortfall(it.0, item, fault.at).is_some()) {
            let error = explain::brace(self, change, brace);
            return Some(Repair { change, error, damage: self.damage(change, change.index()..change.index()) });
        }
        // Otherwise each candidate is tried by parsing the tokens again with that change made.
        let mut ranked: Vec<(Rank, Change)> = Vec::new();
        for change in self.candidates(fault) {
            let (removed, added) = change.exchange(self.tokens);
            let shift = braces::opens(added) - braces::opens(removed);
            let moves_brace = matches!(change, Change::Swap(at) if self.tokens[at..at + 2].iter().any(|it| braces::opens(Some(it.kind)) != 0));
            // A change may add or remove a brace only if that brings the braces nearer to balance. A change to braces
            // alters the nesting, so its trial starts at the declaration at file scope and not at the statement.
            let unit = match (shift, change.index() < fault.unit.start) {
                _ if shift != 0 && (surplus + shift).abs() >= surplus.abs() => continue,
                _ if shift != 0 || moves_brace => item,
                (_, true) => fault.previous,
                (_, false) => fault.unit,
            };
            // While the braces do not balance, a change that leaves them so is the less likely one.
            let cost = self.cost(change, fault) + if shift == 0 && surplus != 0 { 100 } else { 0 };
            ranked.extend(self.shortfall(change, unit, fault.at).map(|shortfall| (Rank { shortfall, cost }, change)));
        }
        let &(best, change) = ranked.iter().min_by_key(|row| row.0)?;
        // The best change is certain only if no other parses as far at nearly the same cost.
        let is_certain =
            ranked.iter().filter(|row| row.0.shortfall == best.shortfall && row.0.cost <= best.cost + 2).count() == 1;
        let error = explain::change(
            self,
            fault,
            change,
            is_certain && !matches!(change, Change::Delete(at) if self.is_keyword(at)),
        );
        let start = if change.index() < fault.unit.start { fault.previous.start } else { fault.unit.start };
        Some(Repair { change, error, damage: self.damage(change, start.min(change.index())..fault.at) })
    }

    /// What an error that cannot be mended spoils: its unit, up to the `;` or the body that ends that.
    pub fn skipped(&self, fault: &Fault) -> Damage {
        let mut open = 0;
        let ends = |token: &Token| {
            open += braces::opens(Some(token.kind));
            open <= 0 && token.kind == TokenKind::Semicolon
        };
        let length = self.tokens[fault.at..].iter().take(SKIPPED).position(ends).unwrap_or(0);
        let start = fault.unit.start.clamp(fault.at.saturating_sub(SKIPPED), fault.at);
        Damage::new(self.tokens, start..=fault.at + length, self.keywords, true)
    }

    fn candidates(&self, fault: &Fault) -> Vec<Change> {
        let last = self.tokens.len() - 1;
        let mut changes = Vec::new();
        for at in fault.at.saturating_sub(BACK).max(fault.previous.start).max(fault.item)..=fault.at {
            changes.extend(INSERTIONS.map(|kind| Change::Insert(at, kind)));
            if at < last {
                changes.push(Change::Delete(at));
                changes.extend(
                    INSERTIONS
                        .iter()
                        .filter(|&&kind| kind != self.tokens[at].kind)
                        .map(|&kind| Change::Replace(at, kind)),
                );
                changes.extend(self.is_keyword(at).then_some(Change::Replace(at, TokenKind::Identifier)));
            }
            changes.extend((at + 1 < last).then_some(Change::Swap(at)));
        }
        changes
    }

    fn is_keyword(&self, index: usize) -> bool {
        self.keywords.of(self.tokens[index]).is_some()
    }

    /// How unlikely it is that a change undoes the mistake.
    fn cost(&self, change: Change, fault: &Fault) -> usize {
        let order = |kind| INSERTIONS.iter().position(|&listed| listed == kind).unwrap_or(0);
        let at = change.index();
        let token = self.tokens[change.index()];
        let starts_line = at > 0 && self.line(at - 1) != self.line(at);
        let ends_statement =
            |at: usize| self.tokens[at].kind == TokenKind::Semicolon && self.line(at + 1) != self.line(at);
        // The cheapest changes are to delete a token that was already reported, and to add a `;` at the end of a line.
        // The dearest is to replace a token.
        let own = match change {
            Change::Delete(_) if self.earlier.iter().any(|it| it.span == token.span()) => return 0,
            Change::Insert(_, TokenKind::Semicolon) if starts_line || token.kind == TokenKind::RightBrace => return 1,
            Change::Insert(_, TokenKind::Semicolon) => 22,
            Change::Insert(_, kind) if at == fault.at && Some(kind) == fault.wanted && kind != TokenKind::Semicolon => {
                4
            }
            Change::Delete(_) if ends_statement(at) => 23,
            Change::Swap(_) if ends_statement(at) || ends_statement(at + 1) && self.line(at) == self.line(at + 1) => 23,
            Change::Swap(_) => 8 + 2 * usize::from(braces::opens(Some(self.tokens[at + 1].kind)) != 0),
            Change::Delete(_) if token.kind != TokenKind::Identifier => 10,
            Change::Delete(_) => 12,
            Change::Insert(_, kind) => 11 + order(kind),
            Change::Replace(_, kind) => 24 + order(kind),
        };
        // Each token between the change and the error makes the change a little less likely.
        own + (fault.at - at)
    }

    fn line(&self, index: usize) -> i32 {
        self.sources.line(self.tokens[index].span())
    }

    /// How far short of `AHEAD` parsing stops after a change. `None` if it does not finish the unit with the error.
    fn shortfall(&self, change: Change, unit: Unit, fault: usize) -> Option<usize> {
        // The trial parses a copy of the tokens from the start of the unit to `AHEAD` past the error, into a tree and
        // diagnostics that are thrown away.
        let end = (fault.max(change.index()) + AHEAD).min(self.tokens.len() - 1);
        let mut tokens =
            self.tokens.get(unit.start..=end).filter(|it| it.len() < LONGEST && unit.start <= change.index())?.to_vec();
        let is_cut = end + 1 < self.tokens.len();
        tokens[end - unit.start] = self.tokens[end].stand_in(TokenKind::End);
        change.apply(&mut tokens, unit.start);
        let mut tree = Tree::default();
        let mut diagnostics = Diagnostics::new();
        let mut parser =
            Parser::new(self.input, &tokens, self.keywords, self.type_names, self.names, &mut diagnostics, &mut tree);
        parser.deepest = self.deepest;
        parser.is_trial = true;
        let Some(stop) = parser.try_units(unit.kind) else { return Some(0) };
        // An error at the end of the copy comes from cutting it short. An earlier error is taken for a second mistake
        // only if the parser first passed a `;` or `{` and more than three tokens.
        let left = tokens.len() - 1 - stop;
        let passed = tokens.get((fault - unit.start).min(stop)..stop).unwrap_or_default();
        let has_ended = passed.iter().any(|token| matches!(token.kind, TokenKind::Semicolon | TokenKind::LeftBrace));
        (left == 0 && is_cut || left > 0 && has_ended && passed.len() > 3).then_some(left)
    }

    /// `near` is widened to the end of its statement.
    fn damage(&self, change: Change, near: Range<usize>) -> Damage {
        let ends = |token: &Token| matches!(token.kind, TokenKind::Semicolon | TokenKind::LeftBrace | TokenKind::End);
        let from = near.end.min(self.tokens.len() - 1);
        let end = from + self.tokens[from..].iter().take(AHEAD).position(ends).unwrap_or(0);
        // Where a type or a block is followed by no name.
        let wants_name = |at: usize| {
            let word = self.tokens[at];
            let next = self.tokens[at + 1];
            let is_type =
                matches!(self.keywords.of(word), Some(Keyword::Type(_))) || word.kind == TokenKind::RightBrace;
            let is_named = next.kind == TokenKind::Identifier && !self.is_keyword(at + 1);
            is_type && !is_named && (next.kind != TokenKind::LeftParen || at == near.start || at + 1 == from)
        };
        let follows_word = self.tokens[change.index().saturating_sub(1)].kind == TokenKind::Identifier;
        let may_lose_name = follows_word && change.exchange(self.tokens).1 == Some(TokenKind::Identifier)
            || !near.is_empty() && (from.saturating_sub(2)..from).any(wants_name);
        Damage::new(self.tokens, near.start.min(end)..=end, self.keywords, may_lose_name)
    }
}
