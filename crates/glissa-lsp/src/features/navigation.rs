//! Definitions, references and highlights.

use lsp_types::{DocumentHighlight, Location, ReferenceParams, TextDocumentPositionParams};

use crate::analysis::Place;
use crate::text::Lines;
use crate::workspace::Workspace;

pub fn definition(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
    let (path, _, offset) = workspace.cursor(&at)?;
    let analysis = workspace.analysis(&path)?;
    let found = analysis.at(&path, offset).filter_map(|(_, symbol)| analysis.place(analysis.declaration(symbol)?));
    let mut places: Vec<Place> = found.collect();
    places.sort();
    places.dedup();
    Some(workspace.locations(&places))
}

pub fn references(workspace: &mut Workspace, params: ReferenceParams) -> Option<Vec<Location>> {
    let (path, _, offset) = workspace.cursor(&params.text_document_position)?;
    let analysis = workspace.analysis(&path)?;
    let (region, symbol) = analysis.at(&path, offset).next()?;
    let declaration = analysis.declaration(symbol).and_then(|region| analysis.place(region));
    // A built-in has no declaration to follow into other shaders, so only this build is searched.
    let mut places = match declaration {
        Some(_) => workspace.rename_set(analysis.place(region)?).places,
        None => analysis
            .occurrences
            .iter()
            .filter(|it| it.symbol == symbol)
            .filter_map(|it| analysis.place(it.region?))
            .collect(),
    };
    places.retain(|place| params.context.include_declaration || Some(place) != declaration.as_ref());
    places.sort();
    places.dedup();
    Some(workspace.locations(&places))
}

pub fn highlights(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let analysis = workspace.analysis(&path)?;
    let (_, symbol) = analysis.at(&path, offset).next()?;
    let name = analysis.name(symbol)?;
    let declaration = analysis.declaration(symbol);
    let is_same = |other| analysis.name(other) == Some(name) && analysis.declaration(other) == declaration;
    let found = analysis.occurrences_in(&path).filter(|(_, it)| is_same(it.symbol));
    let found: std::collections::BTreeSet<_> = found.map(|(region, _)| (region.start, region.end)).collect();
    let lines = Lines::new(&text, workspace.encoding);
    Some(
        found
            .into_iter()
            .map(|(start, end)| DocumentHighlight { range: lines.range(start, end), kind: None })
            .collect(),
    )
}
