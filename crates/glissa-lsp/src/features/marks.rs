//! Semantic tokens and inlay hints: the colours of names, dimmed inactive lines, and the offsets of members.

use std::collections::BTreeMap;

use glissa_ir::Storage;
use glissa_sema::Entity;
use lsp_types::{InlayHint, InlayHintLabel, InlayHintParams, SemanticToken, SemanticTokens, SemanticTokensParams};

use crate::analysis::Symbol;
use crate::layouts::member_layouts;
use crate::text::Lines;
use crate::workspace::{Workspace, path_of};

/// In the order of [`Kind`].
pub const TYPES: [&str; 7] = ["variable", "parameter", "property", "function", "struct", "macro", "comment"];
pub const MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

enum Kind {
    Variable,
    Parameter,
    Property,
    Function,
    Struct,
    Macro,
    Inactive,
}

pub fn tokens(workspace: &mut Workspace, params: SemanticTokensParams) -> Option<SemanticTokens> {
    let path = path_of(&params.text_document.uri);
    let analysis = workspace.analysis(&path)?;
    let text = workspace.texts.read(&path)?;
    let lines = Lines::new(&text, workspace.encoding);
    let mut marks = BTreeMap::new();
    for (region, occurrence) in analysis.occurrences_in(&path) {
        let (kind, is_readonly) = match occurrence.symbol {
            Symbol::Entity(Entity::Variable(id)) if analysis.parameters.contains(&id) => (Kind::Parameter, false),
            Symbol::Entity(Entity::Variable(id)) => {
                (Kind::Variable, matches!(analysis.ir()[id].qualifiers.storage, Storage::Const | Storage::Uniform))
            }
            Symbol::Entity(Entity::Member(..) | Entity::Swizzle(_)) => (Kind::Property, false),
            Symbol::Entity(Entity::Function(_) | Entity::Overloads(_)) => (Kind::Function, false),
            Symbol::Entity(Entity::Struct(_)) => (Kind::Struct, false),
            Symbol::Macro(_) => (Kind::Macro, false),
            Symbol::File(_) => continue,
        };
        let is_built_in = analysis.declaration(occurrence.symbol).is_none();
        // The bits are in the order of `MODIFIERS`.
        let modifiers =
            u32::from(occurrence.is_declaration) | u32::from(is_readonly) << 1 | u32::from(is_built_in) << 2;
        marks.insert(region.start, (region.end, kind, modifiers));
    }
    // A line is inactive only if it is left out each time that its file is included. Otherwise an include guard would
    // dim a whole header.
    let is_here = analysis.is_in(&path);
    let inactive = analysis.record.inactive.iter().filter(|region| is_here(region) && region.start < region.end);
    let reads =
        analysis.record.includes.iter().filter(|it| analysis.path(it.1).is_some_and(|own| **own == path)).count();
    let mut counts = BTreeMap::<u32, usize>::new();
    for range in inactive.map(|region| lines.range(region.start, region.end)) {
        let first = range.start.line + u32::from(range.start.character > 0);
        for line in first..range.end.line {
            *counts.entry(line).or_default() += 1;
        }
    }
    for line in counts.into_iter().filter(|it| it.1 >= reads).map(|it| lines.line(it.0)).filter(|line| !line.is_empty())
    {
        marks.insert(line.start as u32, (line.end as u32, Kind::Inactive, 0));
    }

    // The protocol wants each token relative to the one before, with no overlaps and none across lines.
    let mut data = Vec::new();
    let mut previous = lsp_types::Position::default();
    let mut free = 0;
    for (start, (end, kind, modifiers)) in marks {
        let range = lines.range(start, end);
        if start < free || range.start.line != range.end.line {
            continue;
        }
        let delta_line = range.start.line - previous.line;
        data.push(SemanticToken {
            delta_line,
            delta_start: range.start.character - if delta_line == 0 { previous.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type: kind as u32,
            token_modifiers_bitset: modifiers,
        });
        previous = range.start;
        free = end;
    }
    Some(SemanticTokens { result_id: None, data })
}

pub fn offsets(workspace: &mut Workspace, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let path = path_of(&params.text_document.uri);
    let analysis = workspace.analysis(&path)?;
    let text = workspace.texts.read(&path)?;
    let lines = Lines::new(&text, workspace.encoding);
    let is_here = analysis.is_in(&path);
    let mut labels = BTreeMap::<usize, Vec<String>>::new();
    for layout in member_layouts(&analysis) {
        let Some(name) = analysis.sources().region(layout.name).filter(&is_here).map(|region| region.end as usize)
        else {
            continue;
        };
        // The hint goes after the `;` or `,` that ends the member, if that is on the same line.
        let end = memchr::memchr3(b';', b',', b'\n', &text[name..]).filter(|at| text[name + at] != b'\n');
        let padding = if layout.padding == 0 { String::new() } else { format!(", then {} of padding", layout.padding) };
        let known = labels.entry(end.map_or(name, |at| name + at + 1)).or_default();
        let label = format!("offset {}{padding}", layout.offset);
        if !known.contains(&label) {
            known.push(label);
        }
    }
    let hints = labels.into_iter().map(|(at, labels)| InlayHint {
        position: lines.position(at),
        label: InlayHintLabel::String(labels.join(" or ")),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    });
    Some(hints.filter(|hint| (params.range.start..=params.range.end).contains(&hint.position)).collect())
}
