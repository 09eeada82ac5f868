//! Whether a space stands between two tokens of one line.

use glissa_preprocess::TokenKind::*;
use glissa_preprocess::raw;

use crate::pieces::Piece;
use crate::structure::{Structure, Usage};

/// `next` is the piece after the token.
pub fn has_space(structure: &Structure, token: &Piece, next: &Piece) -> bool {
    let Some(previous) = &structure.previous else { return false };
    let had_space = !token.gap.is_empty();
    let follows_operand = structure.usage == Usage::OperandEnd;
    let wants_space = match (previous.kind, token.kind) {
        // A suffix that this version lacks, as in `1.0h`, is a token of its own.
        _ if previous.is_word() && token.is_word() => had_space,
        (Colon, Colon) | (Dot, Dot) | (LeftBrace, RightBrace) => had_space,
        // Both `{1, 2}` and `{ 1, 2 }` are common.
        (LeftBrace, _) | (_, RightBrace) if structure.is_in_list() => had_space,
        (_, Comma | Semicolon | RightParen | RightBracket) => false,
        (_, Colon) => structure.awaits_colon(),
        _ if matches!(structure.usage, Usage::Opener | Usage::Prefix) || structure.is_angle_bracket(token) => false,
        // An attribute: `[[unroll]]`
        (_, LeftBracket) if next.kind == LeftBracket => true,
        (_, LeftParen | LeftBracket | Dot | Increment | Decrement) => !follows_operand,
        _ => true,
    };
    wants_space || had_space && would_join(previous, token)
}

/// As `-` and `-x` would.
fn would_join(first: &Piece, second: &Piece) -> bool {
    let joined = [first.text, second.text].concat();
    raw::tokens(&joined).next().is_none_or(|token| token.text != first.text)
}
