//! Inlay hints: the offsets of members, and the names of parameters.

use std::collections::BTreeMap;
use std::path::Path;

use glissa_ide::layouts::member_layouts;
use glissa_ide::{Analysis, Symbol};
use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken};
use glissa_sema::Entity;
use lsp_types::{InlayHint, InlayHintKind, InlayHintLabel, InlayHintParams};
use rustc_hash::FxHashMap;

use crate::workspace::Workspace;

/// The labels at each offset. A struct may have several layouts, and a macro may call several functions.
type Labels = BTreeMap<usize, Vec<String>>;

fn add(labels: &mut Labels, offset: usize, label: String) {
    let known = labels.entry(offset).or_default();
    if !known.contains(&label) {
        known.push(label);
    }
}

pub fn hints(workspace: &mut Workspace, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let (path, text) = workspace.document(&params.text_document.uri)?;
    let mut offsets = Labels::new();
    let mut parameters = Labels::new();
    for analysis in workspace.analyses(&path)? {
        add_offsets(&analysis, &path, &text, &mut offsets);
        add_parameters(&analysis, &path, &text, &mut parameters);
    }
    let lines = workspace.lines(&text);
    let hint = |(at, labels): (usize, Vec<String>), kind: Option<InlayHintKind>| InlayHint {
        position: lines.position(at),
        label: InlayHintLabel::String(labels.join(" or ")),
        kind,
        text_edits: None,
        tooltip: None,
        padding_left: kind.is_none().then_some(true),
        padding_right: kind.is_some().then_some(true),
        data: None,
    };
    let all = offsets.into_iter().map(|it| hint(it, None));
    let all = all.chain(parameters.into_iter().map(|it| hint(it, Some(InlayHintKind::PARAMETER))));
    Some(all.filter(|hint| (params.range.start..=params.range.end).contains(&hint.position)).collect())
}

fn add_offsets(analysis: &Analysis, path: &Path, text: &[u8], labels: &mut Labels) {
    let is_here = analysis.is_in(path);
    for layout in member_layouts(analysis) {
        let Some(name) = analysis.sources().region(layout.name).filter(&is_here).map(|region| region.end as usize)
        else {
            continue;
        };
        // The hint goes after the `;` or `,` that ends the member, if that is on the same line.
        let end = memchr::memchr3(b';', b',', b'\n', &text[name..]).filter(|at| text[name + at] != b'\n');
        let padding = if layout.padding == 0 { String::new() } else { format!(", then {} of padding", layout.padding) };
        add(labels, end.map_or(name, |at| name + at + 1), format!("offset {}{padding}", layout.offset));
    }
}

/// For the shader's own functions. An argument that starts with its parameter's name gets none.
fn add_parameters(analysis: &Analysis, path: &Path, text: &[u8], labels: &mut Labels) {
    let ir = analysis.ir();
    let callees = analysis.occurrences_in(path).filter_map(|(region, occurrence)| match occurrence.symbol {
        Symbol::Entity(Entity::Function(id)) if !occurrence.is_declaration => Some((region.start as usize, id)),
        _ => None,
    });
    let callees: FxHashMap<_, _> = callees.collect();
    let tokens: Vec<RawToken> = raw::words(text).collect();
    // For each open bracket, the parameters that are still to come.
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match token.kind {
            TokenKind::LeftParen | TokenKind::LeftBracket | TokenKind::LeftBrace => {
                open.push(callees.get(&tokens[index - 1].start).map_or(&[][..], |&id| &ir[id].parameters).iter());
            }
            TokenKind::RightParen | TokenKind::RightBracket | TokenKind::RightBrace => {
                open.pop();
                continue;
            }
            TokenKind::Comma => {}
            _ => continue,
        }
        if let Some((&parameter, argument)) = open.last_mut().and_then(Iterator::next).zip(tokens.get(index + 1)) {
            let name = analysis.text(ir[parameter].name);
            if !name.is_empty() && !name.as_bytes().eq_ignore_ascii_case(argument.text) {
                add(labels, argument.start, format!("{name}:"));
            }
        }
    }
}
