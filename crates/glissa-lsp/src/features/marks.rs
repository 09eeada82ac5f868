//! Semantic tokens: the colours of names, and dimmed inactive lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glissa_ide::{Analysis, Symbol};
use glissa_ir::Storage;
use glissa_sema::Entity;
use lsp_types::{SemanticToken, SemanticTokens, SemanticTokensParams};

use crate::text::Lines;
use crate::workspace::Workspace;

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

/// The end, the kind and the modifiers of each token, by its start.
type Marks = BTreeMap<u32, (u32, Kind, u32)>;

fn mark_names(analysis: &Analysis, path: &Path, marks: &mut Marks) {
    for (region, occurrence) in analysis.occurrences_in(path) {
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
}

fn inactive_lines(analysis: &Analysis, path: &Path, lines: &Lines) -> BTreeSet<u32> {
    // A line is inactive only if it is left out each time that its file is included. Otherwise an include guard would
    // dim a whole header.
    let is_here = analysis.is_in(path);
    let inactive = analysis.record.inactive.iter().filter(|region| is_here(region) && region.start < region.end);
    let reads =
        analysis.record.includes.iter().filter(|it| analysis.path(it.1).is_some_and(|own| **own == *path)).count();
    let mut counts = BTreeMap::<u32, usize>::new();
    for range in inactive.map(|region| lines.range(region.start, region.end)) {
        let first = range.start.line + u32::from(range.start.character > 0);
        for line in first..range.end.line {
            *counts.entry(line).or_default() += 1;
        }
    }
    counts.into_iter().filter(|it| it.1 >= reads).map(|it| it.0).collect()
}

pub fn tokens(workspace: &mut Workspace, params: SemanticTokensParams) -> Option<SemanticTokens> {
    let (path, text) = workspace.document(&params.text_document.uri)?;
    let analyses = workspace.analyses(&path)?;
    let lines = workspace.lines(&text);
    let mut marks = Marks::new();
    for analysis in &analyses {
        mark_names(analysis, &path, &mut marks);
    }
    let inactive: BTreeSet<u32> =
        analyses.iter().flat_map(|analysis| inactive_lines(analysis, &path, &lines)).collect();
    for line in inactive.into_iter().map(|line| lines.line(line)).filter(|line| !line.is_empty()) {
        // Another stage of the file may compile it.
        if analyses.len() == 1 || !analyses.iter().any(|analysis| analysis.compiles(&path, &text, line.start)) {
            marks.insert(line.start as u32, (line.end as u32, Kind::Inactive, 0));
        }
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
