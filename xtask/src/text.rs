//! Rough readings of GLSL text, for the chores that change or probe real shaders.

use std::ops::Range;

const OPERATORS: [&str; 21] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

pub fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The line of an offset, from 1.
pub fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// The bytes of each token outside comments.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_inside = |next: char| is_word(next) || first.is_ascii_digit() && next == '.';
        let (length, is_token) = match first {
            _ if rest.starts_with("//") => (rest.find('\n'), false),
            _ if rest.starts_with("/*") => (rest.find("*/").map(|end| end + 2), false),
            _ if is_inside(first) => (rest.find(|next| !is_inside(next)), true),
            _ => {
                let operator = OPERATORS.iter().find(|&operator| rest.starts_with(operator));
                (Some(operator.map_or(first.len_utf8(), |operator| operator.len())), first.is_ascii_graphic())
            }
        };
        let end = length.map_or(text.len(), |length| at + length);
        if is_token {
            tokens.push(at..end);
        }
        at = end;
    }
    tokens
}

/// The identifiers outside comments, strings and directives, with their offsets.
pub fn words(text: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            '/' if rest.starts_with("//") => line_end(rest),
            '#' => line_end(rest),
            '"' => rest[1..].find('"').map(|end| end + 2),
            '0'..='9' => rest.find(|it| !is_word(it) && it != '.'),
            _ if is_word(first) => {
                let length = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
                found.push((at, &rest[..length]));
                Some(length)
            }
            _ => Some(first.len_utf8()),
        };
        at += length.unwrap_or(rest.len());
    }
    found
}

/// The first line break that no backslash continues.
fn line_end(text: &str) -> Option<usize> {
    text.match_indices('\n').map(|(end, _)| end).find(|&end| !text[..end].trim_end().ends_with('\\'))
}
