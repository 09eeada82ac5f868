//! Takes back the errors that only follow from a syntax error.

use std::ops::RangeInclusive;

use glissa_preprocess::{Token, TokenKind};
use glissa_source::{Code, Diagnostic, Name, Sources, Span};

use crate::classify::Keywords;

/// How many of the names that an error marks are looked at.
const MOST_NAMES: usize = 16;

/// A statement or declaration that did not parse as it was written, so that what it means is a guess.
pub struct Damage {
    span: Span,
    /// It may have been meant to declare any of these.
    names: Vec<Name>,
    /// Those of them that stand nowhere before it, whose types are then a guess too.
    new: Vec<Name>,
    /// It may also have been meant to declare a name that it does not hold. That is taken to be the next unknown one.
    has_lost_name: bool,
}

fn names(tokens: &[Token]) -> impl Iterator<Item = Name> {
    tokens.iter().filter(|token| token.kind == TokenKind::Identifier).map(|token| token.name())
}

impl Damage {
    pub fn new(tokens: &[Token], range: RangeInclusive<usize>, keywords: &Keywords, has_lost_name: bool) -> Damage {
        let first = *range.start();
        let own: Vec<Token> =
            tokens[range.clone()].iter().filter(|&&token| keywords.of(token).is_none()).copied().collect();
        let span = tokens[range].iter().fold(Span::NONE, |span, token| span.to(token.span()));
        let mut new: Vec<Name> = names(&own).collect();
        new.retain(|&name| !names(&tokens[..first]).any(|earlier| earlier == name));
        Damage { span, names: names(&own).collect(), new, has_lost_name }
    }

    /// Whether some tokens overlap it, or start on one of its lines.
    pub fn touches(&self, span: Span, sources: &Sources) -> bool {
        let place = |span| sources.locate(span).map(|at| (at.file, at.line));
        !span.is_none()
            && (span.start() <= self.span.end() && self.span.start() <= span.end()
                || [self.span.start(), self.span.end()].into_iter().any(|end| place(end) == place(span)))
    }

    /// Whether an error follows from it. `tokens` are all of the shader's.
    pub fn explains(&mut self, error: &Diagnostic, tokens: &[Token], sources: &Sources) -> bool {
        if self.touches(error.span, sources) {
            return true;
        }
        let index = |span: Span| tokens.partition_point(|token| token.span() < span);
        let tokens_of = |span: Span| &tokens[index(span.start())..tokens.len().min(index(span.end()) + 1)];
        // The empty name is one that a repair has put in. An error that points to it means nothing to the user.
        let is_made_up = |span: Span| names(tokens_of(span)).take(MOST_NAMES).any(|name| name == Name::EMPTY);
        if error.labels.iter().any(|label| is_made_up(label.span)) {
            return true;
        }
        let marked = tokens_of(error.span);
        if error.span < self.span {
            return false;
        }
        if matches!(error.code, Code::Undeclared | Code::NoSuchMember | Code::NoOverload) {
            let is_call = tokens.get(index(error.span.end()) + 1).is_some_and(|next| next.kind == TokenKind::LeftParen);
            let is_plain_name = error.code == Code::Undeclared && !is_call;
            let unknown = names(marked).next().filter(|name| !self.names.contains(name));
            if is_plain_name && unknown.is_some() && std::mem::take(&mut self.has_lost_name) {
                self.names.extend(unknown);
                return true;
            }
            if unknown.is_none() && names(marked).next().is_some() {
                return true;
            }
        }
        names(marked).take(MOST_NAMES).any(|name| self.new.contains(&name))
    }
}
