//! Ranges of tokens.

/// A run of tokens, numbered in the order in which the preprocessor produced them.
///
/// Spans therefore compare in reading order, across includes and macro expansions. [`crate::Sources`] turns one
/// into a file, a line and a column. The default span points nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    first: u32,
    last: u32,
}

impl Span {
    pub const NONE: Span = Span { first: 0, last: 0 };

    /// The single token at a position that [`crate::Sources::mark`] handed out.
    pub const fn at(position: u32) -> Span {
        Span { first: position, last: position }
    }

    /// The position of the first token.
    pub const fn position(self) -> u32 {
        self.first
    }

    pub const fn is_none(self) -> bool {
        self.first == 0
    }

    /// The first token alone.
    pub const fn start(self) -> Span {
        Span::at(self.first)
    }

    /// The last token alone.
    pub const fn end(self) -> Span {
        Span::at(self.last)
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        match (self.is_none(), other.is_none()) {
            (true, _) => other,
            (_, true) => self,
            _ => Span { first: self.first.min(other.first), last: self.last.max(other.last) },
        }
    }
}
