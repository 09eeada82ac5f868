//! The hierarchy of calls.
//!
//! An item's `data` is the URI of the open file that the hierarchy was started in, since its function may lie in a
//! closed one.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use glissa_ide::{Analysis, Place, Symbol};
use glissa_ir::FunctionId;
use glissa_sema::Entity;
use lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyIncomingCallsParams, CallHierarchyItem, CallHierarchyOutgoingCall,
    CallHierarchyOutgoingCallsParams, CallHierarchyPrepareParams, Range, SymbolKind, Url,
};
use serde_json::Value;

use super::Failure;
use crate::workspace::{Workspace, path_of};

fn name_of(analysis: &Analysis, id: FunctionId) -> Option<Place> {
    analysis.place(analysis.declaration(Symbol::Entity(Entity::Function(id)))?)
}

fn item(workspace: &Workspace, analysis: &Analysis, id: FunctionId, data: &Value) -> Option<CallHierarchyItem> {
    let name = name_of(analysis, id)?;
    let body = analysis.function_extents().find(|it| it.0 == id).and_then(|it| analysis.place(it.1));
    let whole =
        body.filter(|it| it.path == name.path && it.start <= name.start && name.end <= it.end).unwrap_or(name.clone());
    let [name, whole] = workspace.locations(&[name, whole]).try_into().ok()?;
    Some(CallHierarchyItem {
        name: analysis.text(analysis.ir()[id].name).into(),
        kind: SymbolKind::FUNCTION,
        tags: None,
        detail: Some(analysis.signature(id).label()),
        uri: name.uri,
        range: whole.range,
        selection_range: name.range,
        data: Some(data.clone()),
    })
}

pub fn prepare(workspace: &mut Workspace, params: CallHierarchyPrepareParams) -> Option<[CallHierarchyItem; 1]> {
    let at = &params.text_document_position_params;
    let (path, _, offset) = workspace.cursor(at)?;
    let analysis = workspace.analysis_at(&path, offset)?;
    let Symbol::Entity(Entity::Function(id)) = analysis.at(&path, offset).next()?.1 else { return None };
    Some([item(workspace, &analysis, id, &at.text_document.uri.as_str().into())?])
}

/// Each call of a function in a build: the caller, the callee, and the place.
fn calls(analysis: &Analysis) -> impl Iterator<Item = (FunctionId, FunctionId, Place)> {
    (0..analysis.ir().functions.len()).map(FunctionId::new).flat_map(move |caller| {
        let all = analysis.ir()[caller].calls.iter();
        all.filter_map(move |&(callee, span)| {
            Some((caller, callee, analysis.place(analysis.sources().region(span.start())?)?))
        })
    })
}

/// Where an item's function is named, and the analyses of the shaders that may hold it, made as they are asked for.
fn builds_with<'a>(
    workspace: &'a mut Workspace,
    item: &CallHierarchyItem,
) -> Option<(&'a Workspace, Place, impl Iterator<Item = Analysis> + use<'a>)> {
    let origin = item.data.as_ref().and_then(Value::as_str).and_then(|uri| Url::parse(uri).ok());
    let root = workspace.root_of(&path_of(origin.as_ref().unwrap_or(&item.uri)));
    let workspace = &*workspace;
    let project = &workspace.projects[&root];
    let path: Rc<Path> = path_of(&item.uri).into();
    let start = workspace.offset(&workspace.texts.read(&path)?, item.selection_range.start) as u32;
    let shaders = project.graph.shaders_with(project.graph.id(&path)?);
    let recipes = shaders.into_iter().flat_map(|shader| project.recipes(&workspace.texts, shader));
    let analyses = recipes.map(|recipe| workspace.texts.job(&recipe).analyze(None));
    Some((workspace, Place { path, start, end: start + item.name.len() as u32 }, analyses))
}

/// The items at the other ends of calls, by their places, each with the places of those calls.
#[derive(Default)]
struct Ends(BTreeMap<Place, (CallHierarchyItem, Vec<Place>)>);

impl Ends {
    fn add(
        &mut self,
        workspace: &Workspace,
        analysis: &Analysis,
        end: FunctionId,
        call: Place,
        data: &Option<Value>,
    ) -> Option<()> {
        let name = name_of(analysis, end)?;
        if !self.0.contains_key(&name) {
            self.0.insert(
                name.clone(),
                (item(workspace, analysis, end, data.as_ref().unwrap_or(&Value::Null))?, Vec::new()),
            );
        }
        self.0.get_mut(&name).map(|end| end.1.push(call))
    }

    fn finish(self, workspace: &Workspace) -> impl Iterator<Item = (CallHierarchyItem, Vec<Range>)> {
        self.0.into_values().map(|(item, mut places)| {
            places.sort();
            places.dedup();
            (item, workspace.locations(&places).into_iter().map(|location| location.range).collect())
        })
    }
}

pub fn incoming(
    workspace: &mut Workspace,
    params: CallHierarchyIncomingCallsParams,
) -> Result<Vec<CallHierarchyIncomingCall>, Failure> {
    let Some((workspace, name, analyses)) = builds_with(workspace, &params.item) else { return Ok(Vec::new()) };
    let mut callers = Ends::default();
    for analysis in analyses {
        workspace.cancellation.check()?;
        for (caller, _, call) in calls(&analysis).filter(|it| name_of(&analysis, it.1).as_ref() == Some(&name)) {
            callers.add(workspace, &analysis, caller, call, &params.item.data);
        }
    }
    Ok(callers.finish(workspace).map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect())
}

/// In the first build that has the function.
pub fn outgoing(
    workspace: &mut Workspace,
    params: CallHierarchyOutgoingCallsParams,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let (workspace, name, mut analyses) = builds_with(workspace, &params.item)?;
    let (id, analysis) = analyses.find_map(|analysis| {
        let id = analysis.functions_named(&params.item.name).find(|&id| name_of(&analysis, id).as_ref() == Some(&name));
        Some((id?, analysis))
    })?;
    let mut callees = Ends::default();
    for (_, callee, call) in calls(&analysis).filter(|it| it.0 == id) {
        callees.add(workspace, &analysis, callee, call, &params.item.data);
    }
    Some(callees.finish(workspace).map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect())
}
