//! The outline of a file, and the search for a name in all of them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glissa_ide::{Analysis, Occurrence, Place, Symbol};
use glissa_ir::Storage;
use glissa_sema::Entity;
use lsp_types::{DocumentSymbol, DocumentSymbolParams, OneOf, SymbolKind, WorkspaceSymbol, WorkspaceSymbolParams};
use serde_json::{Value, json};

use super::Failure;
use crate::project::facts::Facts;
use crate::text::Lines;
use crate::workspace::Workspace;

const MOST_FOUND: usize = 500;

/// The kind of a declaration for an outline. `None` for a use, a local variable or a parameter.
fn kind(analysis: &Analysis, occurrence: &Occurrence) -> Option<SymbolKind> {
    let ir = analysis.ir();
    Some(match occurrence.symbol {
        _ if !analysis.is_outer_declaration(occurrence) => return None,
        Symbol::Macro(_) => SymbolKind::CONSTANT,
        Symbol::Entity(Entity::Function(_)) => SymbolKind::FUNCTION,
        Symbol::Entity(Entity::Struct(id)) if ir.types[id].block.is_some() => SymbolKind::INTERFACE,
        Symbol::Entity(Entity::Struct(_)) => SymbolKind::STRUCT,
        Symbol::Entity(Entity::Member(..)) => SymbolKind::FIELD,
        Symbol::Entity(Entity::Variable(id)) if ir[id].qualifiers.storage == Storage::Const => SymbolKind::CONSTANT,
        Symbol::Entity(Entity::Variable(_)) => SymbolKind::VARIABLE,
        _ => return None,
    })
}

fn outermost(analysis: &Analysis) -> impl Iterator<Item = (Place, SymbolKind)> {
    let kinds = analysis.occurrences.iter().filter_map(|it| Some((kind(analysis, it)?, it.region?)));
    kinds.filter_map(|(kind, region)| Some((analysis.place(region)?, kind)))
}

pub fn of_document(workspace: &mut Workspace, params: DocumentSymbolParams) -> Option<Value> {
    let uri = &params.text_document.uri;
    let (path, text) = workspace.document(uri)?;
    let lines = workspace.lines(&text);
    let mut all: Vec<_> = workspace.analyses(&path)?.iter().flat_map(|it| outline(it, &path, &lines)).collect();
    all.sort_by_key(|symbol| symbol.range.start);
    all.dedup_by_key(|symbol| symbol.range.start);
    for symbol in &mut all {
        symbol.kind = workspace.client.symbol_kind("/textDocument/documentSymbol", symbol.kind);
    }
    if workspace.client.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Some(json!(all));
    }
    let mut flat = Vec::new();
    for parent in &all {
        let entry = |it: &DocumentSymbol| json!({ "name": it.name, "kind": it.kind, "location": { "uri": uri, "range": it.range } });
        flat.push(entry(parent));
        for mut member in parent.children.iter().flatten().map(entry) {
            member["containerName"] = parent.name.as_str().into();
            flat.push(member);
        }
    }
    Some(flat.into())
}

fn outline(analysis: &Analysis, path: &Path, lines: &Lines) -> Vec<DocumentSymbol> {
    let mut outline = Vec::<DocumentSymbol>::new();
    for (region, occurrence) in analysis.occurrences_in(path) {
        let (Some(kind), Some(name)) = (kind(analysis, occurrence), analysis.name(occurrence.symbol)) else {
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
    outline
}

/// The outermost declarations of each shader. They hold while the facts of its files are the same.
#[derive(Default)]
pub struct SymbolCache(HashMap<PathBuf, Declared>);

#[derive(Default)]
struct Declared {
    facts: Vec<Rc<Facts>>,
    symbols: Vec<(Place, SymbolKind)>,
}

fn declarations(workspace: &mut Workspace) -> Result<BTreeMap<Place, SymbolKind>, Failure> {
    for folder in workspace.folders.clone() {
        // This loads the project of each folder. The file's name does not matter.
        workspace.root_of(&folder.join("any"));
    }
    let mut all = BTreeMap::new();
    for project in workspace.projects.values() {
        let graph = &project.graph;
        for shader in graph.ids().filter(|&id| graph.is_shader(id)) {
            workspace.cancellation.check()?;
            let facts: Vec<_> = graph.with_includes([shader]).into_iter().map(|id| graph[id].facts.clone()).collect();
            let known = workspace.symbols.0.entry(graph[shader].path.to_path_buf()).or_default();
            if !known.facts.iter().map(Rc::as_ptr).eq(facts.iter().map(Rc::as_ptr)) {
                let mut found = BTreeMap::new();
                for recipe in project.recipes(&workspace.texts, shader) {
                    found.extend(outermost(&workspace.texts.job(&recipe).analyze(None)));
                }
                *known = Declared { facts, symbols: found.into_iter().collect() };
            }
            all.extend(known.symbols.iter().cloned());
        }
    }
    Ok(all)
}

pub fn of_workspace(workspace: &mut Workspace, params: WorkspaceSymbolParams) -> Result<Vec<WorkspaceSymbol>, Failure> {
    let all = declarations(workspace)?;
    let all: Vec<_> = all.iter().collect();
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
                    kind: workspace.client.symbol_kind("/workspace/symbol", kind),
                    tags: None,
                    container_name: None,
                    location: OneOf::Left(location),
                    data: None,
                }));
            }
        }
    }
    Ok(found)
}
