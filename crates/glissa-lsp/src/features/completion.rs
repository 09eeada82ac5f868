//! Completion in the protocol's terms, and the paths of includes.

use std::collections::HashSet;
use std::path::Path;

use glissa_ide::completion::{self, Completion, Kind};
use lsp_types::{CompletionItem, CompletionItemKind as ItemKind, TextDocumentPositionParams};

use crate::project::files::may_be_glsl;
use crate::workspace::Workspace;

pub fn complete(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<CompletionItem>> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let analyze = |probed: Vec<u8>| {
        let builds = workspace.builds(&path)?;
        // Choosing among stages takes an analysis of each.
        let recipe = if builds.len() > 1 { workspace.build_at(&path, offset)?.0 } else { builds.first()?.clone() };
        let mut texts = workspace.texts.clone();
        texts.set(&path, Some(probed.into()));
        Some(texts.job(&recipe).analyze(Some(&path)))
    };
    let found = match completion::complete(&text[..offset], analyze)? {
        Completion::Items(items) => items.into_iter().map(|it| (it.label, item_kind(it.kind), it.detail)).collect(),
        Completion::Include(typed) => include_paths(workspace, &path, &typed)?,
    };
    let item = |(rank, (label, kind, detail))| CompletionItem {
        label,
        kind: Some(workspace.client.item_kind(kind)),
        detail,
        // The editor sorts by this, which keeps the order.
        sort_text: Some(format!("{rank:05}")),
        ..CompletionItem::default()
    };
    Some(found.into_iter().enumerate().map(item).collect())
}

fn item_kind(kind: Kind) -> ItemKind {
    match kind {
        Kind::Keyword => ItemKind::KEYWORD,
        Kind::Extension => ItemKind::MODULE,
        Kind::Macro => ItemKind::CONSTANT,
        Kind::Variable => ItemKind::VARIABLE,
        Kind::Function => ItemKind::FUNCTION,
        Kind::Struct => ItemKind::STRUCT,
        Kind::Member => ItemKind::FIELD,
        Kind::Swizzle => ItemKind::PROPERTY,
        Kind::Method => ItemKind::METHOD,
    }
}

/// Adds the text for a built-in, when the editor shows the item.
pub fn resolve(workspace: &mut Workspace, mut item: CompletionItem) -> CompletionItem {
    let is_built_in = match item.kind {
        Some(ItemKind::FUNCTION) => item.detail.is_none(),
        Some(ItemKind::VARIABLE) => item.label.starts_with("gl_"),
        _ => false,
    };
    if is_built_in {
        let text = glissa_ide::documentation(&item.label);
        let markup = workspace.client.markup("/textDocument/completion/completionItem/documentationFormat", &text);
        item.documentation = serde_json::from_value(markup).ok();
    }
    item
}

/// The label, the kind and the detail of an item.
type Found = (String, ItemKind, Option<String>);

/// The files and folders in the folder that `typed` names.
fn include_paths(workspace: &Workspace, path: &Path, typed: &str) -> Option<Vec<Found>> {
    let compiler = &workspace.documents.get(path)?.builds.first()?.build.compiler;
    let within = typed.rsplit_once('/').map_or("", |(folder, _)| folder);
    let folders = path.parent().into_iter().chain(compiler.include_directories().iter().map(|it| &**it));
    let entries = folders.flat_map(|folder| folder.join(within).read_dir().into_iter().flatten().flatten());
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|it| it != path && (it.is_dir() || may_be_glsl(it))).collect();
    paths.sort();

    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for path in &paths {
        if let Some(name) = path.file_name().and_then(|name| name.to_str())
            && !name.starts_with('.')
            && seen.insert(name)
        {
            found.push((name.into(), if path.is_dir() { ItemKind::FOLDER } else { ItemKind::FILE }, None));
        }
    }
    Some(found)
}
