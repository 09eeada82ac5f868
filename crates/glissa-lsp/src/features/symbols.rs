//! The outline of a file, and the search for a name in all of them.

use glissa_ir::Storage;
use glissa_sema::Entity;
use lsp_types::{DocumentSymbol, DocumentSymbolParams, OneOf, SymbolKind, WorkspaceSymbol, WorkspaceSymbolParams};

use crate::analysis::{Analysis, Occurrence, Place, Symbol};
use crate::text::Lines;
use crate::workspace::{Workspace, path_of};

const MOST_FOUND: usize = 500;

/// The kind of a declaration for an outline. `None` for a use, a local variable or a parameter.
pub fn kind(analysis: &Analysis, occurrence: &Occurrence) -> Option<SymbolKind> {
    let ir = analysis.ir();
    Some(match occurrence.symbol {
        _ if !occurrence.is_declaration => return None,
        Symbol::Macro(_) => SymbolKind::CONSTANT,
        Symbol::Entity(Entity::Function(_)) => SymbolKind::FUNCTION,
        Symbol::Entity(Entity::Struct(id)) if ir.types[id].block.is_some() => SymbolKind::INTERFACE,
        Symbol::Entity(Entity::Struct(_)) => SymbolKind::STRUCT,
        Symbol::Entity(Entity::Member(..)) => SymbolKind::FIELD,
        Symbol::Entity(Entity::Variable(id)) if !analysis.recording.globals.contains(&id) => return None,
        Symbol::Entity(Entity::Variable(id)) if ir[id].qualifiers.storage == Storage::Const => SymbolKind::CONSTANT,
        Symbol::Entity(Entity::Variable(_)) => SymbolKind::VARIABLE,
        _ => return None,
    })
}

pub fn outermost(analysis: &Analysis) -> impl Iterator<Item = (Place, SymbolKind)> {
    let kinds = analysis.occurrences.iter().filter_map(|it| Some((kind(analysis, it)?, it.region?)));
    kinds.filter_map(|(kind, region)| Some((analysis.place(region)?, kind)))
}

pub fn of_document(workspace: &mut Workspace, params: DocumentSymbolParams) -> Option<Vec<DocumentSymbol>> {
    let path = path_of(&params.text_document.uri);
    let analysis = workspace.analysis(&path)?;
    let text = workspace.texts.read(&path)?;
    let lines = Lines::new(&text, workspace.encoding);
    let mut outline = Vec::<DocumentSymbol>::new();
    for (region, occurrence) in analysis.occurrences_in(&path) {
        let (Some(kind), Some(name)) = (kind(&analysis, occurrence), analysis.name(occurrence.symbol)) else {
            continue;
        };
        let end = match occurrence.symbol {
            Symbol::Entity(Entity::Function(id)) if analysis.declaration(occurrence.symbol) == Some(region) => {
                analysis.sources().region(analysis.ir()[id].end).filter(|end| end.file == region.file)
            }
            _ => None,
        };
        #[expect(deprecated, reason = "the structure has no default")]
        let symbol = DocumentSymbol {
            name: analysis.text(name).into(),
            detail: Some(analysis.summary(occurrence.symbol)),
            kind,
            tags: None,
            deprecated: None,
            range: lines.range(region.start, end.map_or(region.end, |end| end.end.max(region.end))),
            selection_range: lines.range(region.start, region.end),
            children: None,
        };
        // A member is nested under the structure or block just before it.
        let is_parent = |it: &&mut DocumentSymbol| matches!(it.kind, SymbolKind::STRUCT | SymbolKind::INTERFACE);
        match outline
            .last_mut()
            .filter(is_parent)
            .filter(|it| kind == SymbolKind::FIELD && it.range.end <= symbol.range.start)
        {
            Some(parent) => {
                parent.range.end = symbol.range.end;
                parent.children.get_or_insert_default().push(symbol);
            }
            None => outline.push(symbol),
        }
    }
    outline.sort_by_key(|symbol| symbol.range.start);
    outline.dedup_by_key(|symbol| symbol.range.start);
    Some(outline)
}

pub fn of_workspace(workspace: &mut Workspace, params: WorkspaceSymbolParams) -> Vec<WorkspaceSymbol> {
    for folder in workspace.folders.clone() {
        // This loads the project of each folder. The file's name does not matter.
        workspace.root_of(&folder.join("any"));
    }
    let roots: Vec<_> = workspace.projects.keys().cloned().collect();
    let shaders: Vec<_> = roots.iter().flat_map(|root| workspace.links(root, None)).collect();
    let all: std::collections::BTreeMap<_, _> = shaders.iter().flat_map(|links| &links.declarations).collect();
    let all: Vec<_> = all.into_iter().collect();
    let mut found = Vec::new();
    for of_file in all.chunk_by(|a, b| a.0.path == b.0.path) {
        let text = workspace.texts.read(&of_file[0].0.path).unwrap_or_default();
        for &(place, &kind) in of_file {
            let name = text.get(place.start as usize..place.end as usize).unwrap_or_default();
            // A name matches if it has the query's letters in order, with any gaps.
            let mut letters = name.iter();
            if found.len() < MOST_FOUND
                && params.query.bytes().all(|wanted| letters.any(|it| it.eq_ignore_ascii_case(&wanted)))
            {
                found.extend(workspace.locations(std::slice::from_ref(place)).pop().map(|location| WorkspaceSymbol {
                    name: String::from_utf8_lossy(name).into(),
                    kind,
                    tags: None,
                    container_name: None,
                    location: OneOf::Left(location),
                    data: None,
                }));
            }
        }
    }
    found
}
