//! What may be typed at the cursor.
//!
//! The compiler reads the file up to there, followed by a name that nothing declares, and records what it had in
//! scope, or the type before the `.`, when it met that name. What comes after the cursor cannot disturb this.

use std::collections::HashSet;
use std::path::Path;

use glissa::steps::PROBE;
use glissa_ir::{StructId, Type, TypeId};
use glissa_language::{BuiltinType, Extension};
use glissa_sema::Entity;
use lsp_types::{CompletionItem, CompletionItemKind as Kind, TextDocumentPositionParams};

use super::vocabulary;
use crate::analysis::{Analysis, Symbol};
use crate::project::files::may_be_glsl;
use crate::reference;
use crate::text::{open_call, split_last_word};
use crate::workspace::Workspace;

fn items<T: Into<String>>(kind: Kind, words: impl IntoIterator<Item = T>) -> impl Iterator<Item = CompletionItem> {
    words.into_iter().map(move |word| CompletionItem {
        label: word.into(),
        kind: Some(kind),
        ..CompletionItem::default()
    })
}

pub fn complete(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Option<Vec<CompletionItem>> {
    let (path, text, offset) = workspace.cursor(&at)?;
    let (before, word) = split_last_word(&text[..offset]);
    let line = String::from_utf8_lossy(&before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..]);
    let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
    let mut all: Vec<_> =
        match directive.map(|text| text.split_at(text.find(|it: char| !it.is_alphabetic()).unwrap_or(text.len()))) {
            Some(("", _)) => items(Kind::KEYWORD, vocabulary::DIRECTIVES.split(' ')).collect(),
            Some(("include", rest)) => include_paths(workspace, &path, rest.trim_start().strip_prefix(['"', '<'])?)?,
            Some(("extension", rest)) if rest.contains(':') => {
                items(Kind::KEYWORD, vocabulary::BEHAVIORS.split(' ')).collect()
            }
            Some(("extension", _)) => items(Kind::MODULE, Extension::ALL.iter().map(|it| it.name())).collect(),
            Some(("version", _)) => items(Kind::KEYWORD, ["core", "es", "compatibility"]).collect(),
            _ if word.first().is_some_and(u8::is_ascii_digit) || is_in_comment(before, &line) => return None,
            // These characters trigger completion only for an `#include`.
            _ if word.is_empty() && line.ends_with(['"', '<', '/']) => return None,
            _ => {
                let mut texts = workspace.texts.clone();
                texts.set(&path, Some([before, PROBE.as_bytes()].concat().into()));
                let builds = workspace.builds(&path)?;
                let recipe =
                    if builds.len() > 1 { workspace.build_at(&path, before.len())?.0 } else { builds.first()?.clone() };
                in_code(&texts.job(&recipe).analyze(Some(&path)), before)?
            }
        };
    // Of two items with one label, the first is kept. The editor sorts by `sort_text`, which keeps this order.
    let mut seen = HashSet::new();
    all.retain(|item| item.label != PROBE && !item.label.is_empty() && seen.insert(item.label.clone()));
    for (rank, item) in all.iter_mut().enumerate() {
        item.kind = item.kind.map(|kind| workspace.client.item_kind(kind));
        item.sort_text = Some(format!("{rank:05}"));
    }
    Some(all)
}

/// Adds the text for a built-in, when the editor shows the item.
pub fn resolve(workspace: &mut Workspace, mut item: CompletionItem) -> CompletionItem {
    let text = match item.kind {
        Some(Kind::FUNCTION) if item.detail.is_none() => reference::function(&item.label).text,
        Some(Kind::VARIABLE) if item.label.starts_with("gl_") => reference::variable(&item.label).text,
        _ => return item,
    };
    let markup = workspace.client.markup("/textDocument/completion/completionItem/documentationFormat", &text);
    item.documentation = serde_json::from_value(markup).ok();
    item
}

fn is_in_comment(before: &[u8], line: &str) -> bool {
    let last = |mark: &[u8]| memchr::memmem::rfind(before, mark);
    // A `/*` after a `/` on its line is taken to be inside a `//` comment.
    let is_itself_commented =
        |at: usize| before[..at].rsplit(|&byte| byte == b'\n').next().is_some_and(|it| it.contains(&b'/'));
    line.contains("//") || last(b"/*").filter(|&at| !is_itself_commented(at)) > last(b"*/")
}

fn in_code(analysis: &Analysis, before: &[u8]) -> Option<Vec<CompletionItem>> {
    let before = before.trim_ascii_end();
    let names = &analysis.recording.names;
    if let Some(base) = before.strip_suffix(b".") {
        // The `.` of `1.` belongs to the number.
        let is_number = split_last_word(base).1.first().is_some_and(u8::is_ascii_digit);
        return (!is_number).then(|| selections(analysis, names.selected_from.unwrap_or(TypeId::ERROR)));
    }
    if matches!(open_call(before), Some((b"layout", _))) && matches!(before.last(), Some(b'(' | b',')) {
        return Some(items(Kind::KEYWORD, vocabulary::layout_names(analysis)).collect());
    }
    // In a directive, or in lines that `#if` leaves out, the compiler never meets the probe. Offer the globals there.
    let outermost = || {
        let declared = analysis.occurrences.iter().filter(|it| super::symbols::kind(analysis, it).is_some());
        declared.map(|it| it.symbol).filter(|it| !matches!(it, Symbol::Entity(Entity::Member(..)))).collect()
    };
    let in_scope = names.in_scope.as_ref().map(|all| all.iter().map(|&(_, entity)| Symbol::Entity(entity)).collect());
    let own: Vec<_> = in_scope.unwrap_or_else(outermost);
    let own = own.into_iter().chain((0..analysis.record.macros.len()).rev().map(Symbol::Macro));
    let variables = vocabulary::variables(analysis).map(|row| CompletionItem {
        label: row.name().into(),
        kind: Some(Kind::VARIABLE),
        detail: if let BuiltinType::Basic(ty) = row.ty() {
            Some(ty.to_string() + &"[]".repeat(row.dimensions().len()))
        } else {
            None
        },
        ..CompletionItem::default()
    });
    let given = items(Kind::KEYWORD, vocabulary::keywords(analysis))
        .chain(items(Kind::FUNCTION, vocabulary::functions(analysis)));
    Some(own.filter_map(|symbol| item(analysis, symbol)).chain(given).chain(variables).collect())
}

fn item(analysis: &Analysis, symbol: Symbol) -> Option<CompletionItem> {
    let kind = match symbol {
        Symbol::Entity(Entity::Variable(_)) => Kind::VARIABLE,
        Symbol::Entity(Entity::Struct(_)) => Kind::STRUCT,
        Symbol::Entity(Entity::Member(..)) => Kind::FIELD,
        Symbol::Entity(_) => Kind::FUNCTION,
        _ => Kind::CONSTANT,
    };
    let label = analysis.text(analysis.name(symbol)?).into();
    let detail = Some(analysis.summary(symbol));
    Some(CompletionItem { label, kind: Some(kind), detail, ..CompletionItem::default() })
}

/// What may follow a `.`. If the type before it is not known, as in the body of a macro, anything may.
fn selections(analysis: &Analysis, ty: TypeId) -> Vec<CompletionItem> {
    let types = &analysis.ir().types;
    let members = |id: StructId| {
        let shown = (0..).zip(&types[id].members).filter(|(_, member)| !member.hidden);
        shown.filter_map(move |(index, _)| item(analysis, Symbol::Entity(Entity::Member(id, index))))
    };
    let swizzles = |size: u8| items(Kind::PROPERTY, vocabulary::swizzles(size.into()));
    let length = items(Kind::METHOD, ["length"]);
    match types[ty] {
        Type::Struct(id) | Type::Reference(id) => members(id).collect(),
        Type::Scalar(_) => swizzles(1).collect(),
        Type::Vector(_, size) => swizzles(size).chain(length).collect(),
        Type::Error => analysis.structs().flat_map(|(id, _)| members(id)).chain(swizzles(4)).chain(length).collect(),
        _ if types.element(ty).is_some() => length.collect(),
        _ => Vec::new(),
    }
}

/// The files and folders in the folder that `typed` names.
fn include_paths(workspace: &Workspace, path: &Path, typed: &str) -> Option<Vec<CompletionItem>> {
    let compiler = &workspace.documents.get(path)?.builds.first()?.build.compiler;
    let within = typed.rsplit_once('/').map_or("", |(folder, _)| folder);
    let folders = path.parent().into_iter().chain(compiler.include_directories().iter().map(|it| &**it));
    let entries = folders.flat_map(|folder| folder.join(within).read_dir().into_iter().flatten().flatten());
    let mut found: Vec<_> =
        entries.map(|entry| entry.path()).filter(|it| it != path && (it.is_dir() || may_be_glsl(it))).collect();
    found.sort();
    let name = |path: &Path| path.file_name()?.to_str().filter(|name| !name.starts_with('.')).map(String::from);
    let named = found.iter().flat_map(|path| items(if path.is_dir() { Kind::FOLDER } else { Kind::FILE }, name(path)));
    (!typed.contains(['"', '>'])).then(|| named.collect())
}
