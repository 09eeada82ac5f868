//! Finds the brace that is missing, or that is one too many, from the indentation.

use glissa_preprocess::TokenKind;
use glissa_source::Span;

use super::{Change, LONGEST, Mender};
use crate::keywords::Keyword;
use crate::parser::Fault;

const TAB: usize = 4;
/// How many of the places where the indentation breaks are considered.
const MOST_SUSPECTS: usize = 16;

pub fn opens(kind: Option<TokenKind>) -> isize {
    isize::from(kind == Some(TokenKind::LeftBrace)) - isize::from(kind == Some(TokenKind::RightBrace))
}

/// A token, and the line that it is on.
#[derive(Clone, Copy)]
struct Placed {
    index: usize,
    kind: TokenKind,
    starts_line: bool,
    indent: usize,
    /// It is `case` or `default`, which may stand as far out as its braces.
    is_label: bool,
}

/// A token that starts a line where the braces say that it should not, and the `{` that is open there.
#[derive(Clone, Copy)]
struct Break {
    at: usize,
    open: Option<usize>,
    is_too_deep: bool,
}

/// The change, and the brace that it is about. `surplus` is how many more braces open than close.
pub fn by_indentation(mender: &Mender, fault: &Fault, surplus: isize) -> Option<(Change, Span)> {
    if surplus == 0 || fault.at - fault.item > LONGEST {
        return None;
    }
    let placed = place(mender, fault.item..fault.at + 1);
    let suspects = breaks(&placed).into_iter().filter(|it| it.is_too_deep == (surplus < 0)).take(MOST_SUSPECTS);
    let cure = |suspect: Break| {
        let mut mended = placed.clone();
        let token = placed[suspect.at];
        let (change, brace) = if surplus > 0 {
            mended.insert(suspect.at, Placed { kind: TokenKind::RightBrace, starts_line: false, ..token });
            (Change::Insert(token.index, TokenKind::RightBrace), placed[suspect.open?].index)
        } else if let Some(first) = unopened_block(&placed, suspect) {
            mended.insert(first, Placed { kind: TokenKind::LeftBrace, starts_line: false, ..placed[first - 1] });
            (Change::Insert(placed[first].index, TokenKind::LeftBrace), token.index)
        } else {
            mended.remove(suspect.at);
            (Change::Delete(token.index), token.index)
        };
        Some((breaks(&mended).len(), change, mender.tokens[brace].span()))
    };
    suspects.filter_map(cure).min_by_key(|row| row.0).map(|row| (row.1, row.2))
}

fn place(mender: &Mender, range: std::ops::Range<usize>) -> Vec<Placed> {
    let mut last = None;
    let placed = |index: usize| {
        let token = mender.tokens[index];
        let line =
            mender.sources.region(token.span()).map(|at| (at.file, mender.sources.file(at.file).line_of(at.start)));
        let text = line
            .map(|(file, line)| (mender.sources.file(file), line))
            .map_or(&[][..], |(file, line)| &file.text[file.line_range(line)]);
        let width = |width: usize, byte: &u8| if *byte == b'\t' { (width / TAB + 1) * TAB } else { width + 1 };
        let is_end = token.kind == TokenKind::End;
        let indent = if is_end { 0 } else { text.iter().take_while(|byte| b" \t".contains(byte)).fold(0, width) };
        let is_label = matches!(mender.keywords.of(token), Some(Keyword::Case | Keyword::Default));
        Placed {
            index,
            kind: token.kind,
            starts_line: std::mem::replace(&mut last, line) != line || is_end,
            indent,
            is_label,
        }
    };
    range.map(placed).collect()
}

fn breaks(placed: &[Placed]) -> Vec<Break> {
    // Each open brace, with the indentation of its statement.
    let (mut open, mut breaks): (Vec<(usize, usize)>, _) = (Vec::new(), Vec::new());
    let mut statement = None;
    let mut parentheses = 0usize;
    for (at, token) in placed.iter().enumerate() {
        let closes = token.kind == TokenKind::RightBrace;
        let depth = open.last().map(|row| row.1);
        let is_too_shallow = token.starts_line
            && (statement.is_none() || closes)
            && depth.is_some_and(|depth| token.indent < depth || token.indent == depth && !closes && !token.is_label);
        // A `}` after other text closes what opened on its line.
        let opened_here =
            open.last().is_some_and(|row| placed[row.0 + 1..=at].iter().rev().take(200).all(|it| !it.starts_line));
        let is_too_deep =
            closes && depth.is_none_or(|depth| token.indent > depth && (token.starts_line || !opened_here));
        if is_too_shallow || is_too_deep {
            breaks.push(Break { at, open: open.last().map(|row| row.0), is_too_deep });
        }
        let indent = *statement.get_or_insert(token.indent);
        match token.kind {
            TokenKind::LeftParen => parentheses += 1,
            TokenKind::RightParen => parentheses = parentheses.saturating_sub(1),
            TokenKind::LeftBrace => open.push((at, if token.starts_line { token.indent } else { indent })),
            TokenKind::RightBrace => _ = open.pop(),
            _ => {}
        }
        if opens(Some(token.kind)) != 0
            || matches!(token.kind, TokenKind::Semicolon | TokenKind::Colon) && parentheses == 0
        {
            statement = None;
        }
    }
    breaks
}

/// The first token of the indented lines that a `}` ends, if there are any.
fn unopened_block(placed: &[Placed], close: Break) -> Option<usize> {
    let brace = placed[close.at];
    let first = close.open.map_or(0, |open| open + 1);
    let lines = (first..close.at).rev().filter(|&at| placed[at].starts_line);
    let start = lines.take_while(|&at| placed[at].indent > brace.indent).last()?;
    (brace.starts_line
        && start > first
        && matches!(placed[start - 1].kind, TokenKind::RightParen | TokenKind::Identifier))
    .then_some(start)
}
