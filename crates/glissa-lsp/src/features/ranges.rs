//! Folding and selection ranges. They come from the raw tokens, so they hold in any line of any file.

use std::ops::Range;

use glissa_preprocess::TokenKind::*;
use glissa_preprocess::raw::{self, RawToken, Role};
use lsp_types::{FoldingRange, FoldingRangeKind, FoldingRangeParams, SelectionRange, SelectionRangeParams};

use crate::workspace::Workspace;

/// The JSON of a selection nests as deep as its brackets.
const MOST_SELECTIONS: usize = 64;

/// The indices of each two brackets that match, the inner before the outer.
fn bracket_pairs(tokens: &[RawToken]) -> Vec<(usize, usize)> {
    let mut open: Vec<usize> = Vec::new();
    let mut pairs = Vec::new();
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.role == Role::Code) {
        let opener = match token.kind {
            LeftParen | LeftBracket | LeftBrace => {
                open.push(index);
                continue;
            }
            RightParen => LeftParen,
            RightBracket => LeftBracket,
            RightBrace => LeftBrace,
            _ => continue,
        };
        // A `}` also ends the parentheses that were left open.
        while opener == LeftBrace && open.pop_if(|last| tokens[*last].kind != LeftBrace).is_some() {}
        pairs.extend(open.pop_if(|last| tokens[*last].kind == opener).map(|start| (start, index)));
    }
    pairs
}

pub fn folds(workspace: &mut Workspace, params: FoldingRangeParams) -> Option<Vec<FoldingRange>> {
    let (_, text) = workspace.document(&params.text_document.uri)?;
    let lines = workspace.lines(&text);
    let line = |offset: usize| lines.position(offset).line;
    let tokens: Vec<RawToken> = raw::tokens(&text).collect();
    let mut folds = Vec::new();
    let mut fold = |start_line: u32, end_line: u32, kind: Option<FoldingRangeKind>| {
        if start_line < end_line {
            folds.push(FoldingRange { start_line, end_line, kind, ..FoldingRange::default() });
        }
    };
    // The line that closes a bracket or a group stays in sight.
    for (start, end) in bracket_pairs(&tokens) {
        fold(line(tokens[start].start), line(tokens[end].start).saturating_sub(1), None);
    }
    let mut groups = Vec::new();
    for run in raw::runs(&tokens) {
        let (Some(name), [first, .., last]) = (raw::directive_name(run), run) else { continue };
        if matches!(name, b"elif" | b"else" | b"endif")
            && let Some(start) = groups.pop()
        {
            fold(start, line(first.start).saturating_sub(1), Some(FoldingRangeKind::Region));
        }
        match name {
            b"if" | b"ifdef" | b"ifndef" | b"elif" | b"else" => groups.push(line(first.start)),
            _ => fold(line(first.start), line(last.end()), None),
        }
    }
    let starts_line = |token: &RawToken| text[lines.line(line(token.start)).start..token.start].trim_ascii().is_empty();
    let is_one_comment = |a: &RawToken, b: &RawToken| {
        a.kind == LineComment && b.kind == LineComment && line(b.start) == line(a.start) + 1 && starts_line(a)
    };
    for comment in tokens.chunk_by(is_one_comment).filter(|run| run[0].is_comment()) {
        fold(line(comment[0].start), line(comment[comment.len() - 1].end()), Some(FoldingRangeKind::Comment));
    }
    // An editor has one fold for a line.
    folds.sort_by_key(|fold| (fold.start_line, std::cmp::Reverse(fold.end_line)));
    folds.dedup_by_key(|fold| fold.start_line);
    Some(folds)
}

pub fn selections(workspace: &mut Workspace, params: SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    let (_, text) = workspace.document(&params.text_document.uri)?;
    let lines = workspace.lines(&text);
    let tokens: Vec<RawToken> = raw::words(&text).collect();
    let pairs = bracket_pairs(&tokens);
    let selection = |&position| {
        let mut ranges = around(&tokens, &pairs, lines.offset(position));
        ranges.truncate(MOST_SELECTIONS);
        ranges.dedup();
        let whole = SelectionRange { range: lines.range(0, text.len() as u32), parent: None };
        ranges.iter().rfold(whole, |parent, bytes| SelectionRange {
            range: lines.range(bytes.start as u32, bytes.end as u32),
            parent: Some(parent.into()),
        })
    };
    Some(params.positions.iter().map(selection).collect())
}

/// From the token outwards: its argument or statement, all that is in its brackets, those with a name before them, and
/// so on.
fn around(tokens: &[RawToken], pairs: &[(usize, usize)], offset: usize) -> Vec<Range<usize>> {
    let index = tokens.partition_point(|token| token.start <= offset).saturating_sub(1);
    if tokens.get(index).is_none_or(|token| token.start > offset) {
        return Vec::new();
    }
    let mut partners: Vec<usize> = (0..tokens.len()).collect();
    for &(start, end) in pairs {
        partners.swap(start, end);
    }
    let mut current = (index.min(partners[index]), index.max(partners[index]));
    let mut spans = vec![current];
    for &(open, close) in pairs.iter().filter(|pair| pair.0 < index && index < pair.1).take(MOST_SELECTIONS) {
        spans.extend([item(tokens, &partners, current, open + 1..close), (open + 1, close - 1)]);
        let is_called = tokens[open].kind != LeftBrace && open > 0 && tokens[open - 1].kind == Identifier;
        current = (open - usize::from(is_called), close);
        spans.push(current);
    }
    spans.push(item(tokens, &partners, current, 0..tokens.len()));
    let bytes = spans.into_iter().map(|(first, last)| tokens[first].start..tokens[last].end());
    bytes.filter(|bytes| bytes.end >= offset).collect()
}

/// Widens a run of tokens to the argument or statement that holds it, within some brackets.
fn item(
    tokens: &[RawToken],
    partners: &[usize],
    (mut first, mut last): (usize, usize),
    within: Range<usize>,
) -> (usize, usize) {
    let is_list = within.start > 0 && tokens[within.start - 1].kind != LeftBrace;
    let ends = |index: usize| {
        let token = &tokens[index];
        token.role != Role::Code || matches!(token.kind, Semicolon | RightBrace) || is_list && token.kind == Comma
    };
    while first > within.start && !ends(first - 1) {
        first = partners[first - 1].min(first - 1);
    }
    while last + 1 < within.end && !ends(last) && !(is_list && ends(last + 1)) {
        last = partners[last + 1].max(last + 1);
    }
    (first, last)
}
