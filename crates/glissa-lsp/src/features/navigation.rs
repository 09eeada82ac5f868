//! Definitions, references, highlights, and the links on includes.

use std::collections::{BTreeMap, BTreeSet};

use glissa_ide::{Place, Symbol};
use lsp_types::{
    DocumentHighlight, DocumentLink, DocumentLinkParams, Location, ReferenceParams, TextDocumentPositionParams,
};

use super::Failure;
use crate::workspace::Workspace;

pub fn definition(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
    let (path, _, offset) = workspace.cursor(&at)?;
    let analysis = workspace.analysis_at(&path, offset)?;
    let found = analysis.at(&path, offset).filter_map(|(_, symbol)| analysis.place(analysis.declaration(symbol)?));
    let mut places: Vec<Place> = found.collect();
    places.sort();
    places.dedup();
    Some(workspace.locations(&places))
}

pub fn references(workspace: &mut Workspace, params: ReferenceParams) -> Result<Option<Vec<Location>>, Failure> {
    let target = workspace.cursor(&params.text_document_position).and_then(|(path, _, offset)| {
        let analysis = workspace.analysis_at(&path, offset)?;
        let (region, symbol) = analysis.at(&path, offset).next()?;
        Some((analysis.place(region)?, symbol, analysis))
    });
    let Some((start, symbol, analysis)) = target else { return Ok(None) };
    let declaration = analysis.declaration(symbol).and_then(|region| analysis.place(region));
    // A built-in has no declaration to follow into other shaders, so only this build is searched.
    let mut places = match declaration {
        Some(_) if analysis.name(symbol).is_some() => workspace.uses(&start, symbol, &analysis)?.certain,
        _ => analysis
            .occurrences
            .iter()
            .filter(|it| it.symbol == symbol)
            .filter_map(|it| analysis.place(it.region?))
            .collect(),
    };
    places.retain(|place| params.context.include_declaration || Some(place) != declaration.as_ref());
    places.sort();
    places.dedup();
    Ok(Some(workspace.locations(&places)))
}

pub fn links(workspace: &mut Workspace, params: DocumentLinkParams) -> Option<Vec<DocumentLink>> {
    let (path, text) = workspace.document(&params.text_document.uri)?;
    let mut targets = BTreeMap::new();
    for analysis in workspace.analyses(&path)? {
        for (region, occurrence) in analysis.occurrences_in(&path) {
            if let Symbol::File(file) = occurrence.symbol
                && let Some(uri) = analysis.path(file).and_then(|path| workspace.uri(path))
            {
                targets.insert((region.start, region.end), uri);
            }
        }
    }
    let lines = workspace.lines(&text);
    let link = |((start, end), uri)| DocumentLink {
        range: lines.range(start, end),
        target: Some(uri),
        tooltip: None,
        data: None,
    };
    Some(targets.into_iter().map(link).collect())
}

pub fn highlights(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let analysis = workspace.analysis_at(&path, offset)?;
    let (_, symbol) = analysis.at(&path, offset).next()?;
    let name = analysis.name(symbol)?;
    let declaration = analysis.declaration(symbol);
    let is_same = |other| analysis.name(other) == Some(name) && analysis.declaration(other) == declaration;
    let found = analysis.occurrences_in(&path).filter(|(_, it)| is_same(it.symbol));
    let found: BTreeSet<_> = found.map(|(region, _)| (region.start, region.end)).collect();
    let lines = workspace.lines(&text);
    Some(
        found
            .into_iter()
            .map(|(start, end)| DocumentHighlight { range: lines.range(start, end), kind: None })
            .collect(),
    )
}
