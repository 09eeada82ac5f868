//! Swatches for the constructors that spell out a colour.

use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken};
use lsp_types::{Color, ColorInformation, ColorPresentation, ColorPresentationParams, DocumentColorParams};

use crate::workspace::Workspace;

/// `vec3(0, 1, 0)` is more often a direction, so a name in the statement must have one of these in it.
const COLOUR_WORDS: [&str; 12] =
    ["col", "rgb", "tint", "albedo", "diffuse", "ambient", "emissi", "background", "red", "green", "blue", "palette"];

/// The colour that `tokens` start with, and the index of its `)`.
fn colour(tokens: &[RawToken]) -> Option<(Color, usize)> {
    let count = match tokens.first()?.text {
        b"vec3" => 3,
        b"vec4" => 4,
        _ => return None,
    };
    let mut parts = [1.0; 4];
    for (index, pair) in tokens.get(1..=2 * count)?.chunks(2).enumerate() {
        let separator = if index == 0 { TokenKind::LeftParen } else { TokenKind::Comma };
        if pair[0].kind != separator || pair[1].kind != TokenKind::Number {
            return None;
        }
        let number = str::from_utf8(pair[1].text).ok()?;
        parts[index] = number.trim_end_matches(['f', 'F']).parse().ok().filter(|it| (0.0..=1.0).contains(it))?;
    }
    let [red, green, blue, alpha] = parts;
    let end = 2 * count + 1;
    (tokens.get(end)?.kind == TokenKind::RightParen).then_some((Color { red, green, blue, alpha }, end))
}

pub fn colours(workspace: &mut Workspace, params: DocumentColorParams) -> Option<Vec<ColorInformation>> {
    let (_, text) = workspace.document(&params.text_document.uri)?;
    let lines = workspace.lines(&text);
    let tokens: Vec<RawToken> = raw::words(&text).collect();
    let names_colour = |token: &RawToken| {
        let word = String::from_utf8_lossy(token.text).to_ascii_lowercase();
        token.kind == TokenKind::Identifier && COLOUR_WORDS.iter().any(|known| word.contains(known))
    };
    let mut found = Vec::new();
    for statement in raw::runs(&tokens).flat_map(|run| run.split(|token| matches!(token.text, b";" | b"{" | b"}"))) {
        if statement.iter().any(names_colour) {
            for start in 0..statement.len() {
                found.extend(colour(&statement[start..]).map(|(color, end)| ColorInformation {
                    range: lines.range(statement[start].start as u32, statement[start + end].end() as u32),
                    color,
                }));
            }
        }
    }
    Some(found)
}

/// The constructor keeps its type.
pub fn presentations(workspace: &mut Workspace, params: ColorPresentationParams) -> Option<[ColorPresentation; 1]> {
    let (_, text) = workspace.document(&params.text_document.uri)?;
    let count = if text[workspace.offset(&text, params.range.start)..].starts_with(b"vec4") { 4 } else { 3 };
    let Color { red, green, blue, alpha } = params.color;
    let parts = [red, green, blue, alpha].map(|part| format!("{:?}", (part * 1000.0).round() / 1000.0));
    Some([ColorPresentation { label: format!("vec{count}({})", parts[..count].join(", ")), ..Default::default() }])
}
