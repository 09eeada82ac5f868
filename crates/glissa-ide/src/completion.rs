//! What may be typed at the cursor.
//!
//! The compiler reads the file up to there, followed by a name that nothing declares, and records what it had in
//! scope, or the type before the `.`, when it met that name. What comes after the cursor cannot disturb this.

use glissa::steps::PROBE;
use glissa_ir::{StructId, Type, TypeId};
use glissa_language::{BuiltinType, BuiltinVariable, Extension};
use glissa_sema::Entity;
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Symbol};
use crate::text::{ends_in_comment, open_call, split_last_word};
use crate::vocabulary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Extension,
    Macro,
    Variable,
    Function,
    Struct,
    Member,
    Swizzle,
    Method,
}

pub struct Item {
    pub label: String,
    pub kind: Kind,
    /// Its declaration, or the type of a built-in variable.
    pub detail: Option<String>,
    /// Whether it is a function or a variable that [`documentation`](crate::documentation) describes.
    pub is_built_in: bool,
}

pub enum Completion {
    /// The nearest first. They are not filtered by the word that has been begun.
    Items(Vec<Item>),
    /// The cursor is in the name of an `#include`, of which this much is typed. Only the caller knows the files.
    Include(String),
}

/// `typed` is the file up to the cursor. `analyze` must analyse the build, with the text that it gets in place of that
/// file's, and with that file as the `typed_in` of [`Recording::of`](glissa::steps::Recording::of).
pub fn complete(typed: &[u8], analyze: impl FnOnce(Vec<u8>) -> Option<Analysis>) -> Option<Completion> {
    if ends_in_comment(typed) {
        return None;
    }
    let (before, word) = split_last_word(typed);
    let line = String::from_utf8_lossy(&before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..]);
    let mut all = match directive(&line) {
        Some(("", _)) => items(Kind::Keyword, vocabulary::DIRECTIVES.split(' ')).collect(),
        Some(("include", rest)) => {
            let name = rest.trim_start().strip_prefix(['"', '<'])?;
            let is_closed = name.contains(['"', '>']);
            return (!is_closed).then(|| Completion::Include(name.into()));
        }
        Some(("extension", rest)) if rest.contains(':') => {
            items(Kind::Keyword, vocabulary::BEHAVIORS.split(' ')).collect()
        }
        Some(("extension", _)) => items(Kind::Extension, Extension::ALL.iter().map(|it| it.name())).collect(),
        Some(("version", _)) => items(Kind::Keyword, ["core", "es", "compatibility"]).collect(),
        _ if word.first().is_some_and(u8::is_ascii_digit) => return None,
        // These characters trigger completion only for an `#include`.
        _ if word.is_empty() && line.ends_with(['"', '<', '/']) => return None,
        _ => in_code(&analyze([before, PROBE.as_bytes()].concat())?, before)?,
    };
    // Of two items with one label, the first is kept.
    let mut seen = FxHashSet::default();
    all.retain(|item| item.label != PROBE && !item.label.is_empty() && seen.insert(item.label.clone()));
    Some(Completion::Items(all))
}

/// The name of the directive on a line, and the rest of that line.
fn directive(line: &str) -> Option<(&str, &str)> {
    let text = line.trim_start().strip_prefix('#')?.trim_start();
    Some(text.split_at(text.find(|it: char| !it.is_alphabetic()).unwrap_or(text.len())))
}

fn items<T: Into<String>>(kind: Kind, words: impl IntoIterator<Item = T>) -> impl Iterator<Item = Item> {
    words.into_iter().map(move |word| Item { label: word.into(), kind, detail: None, is_built_in: false })
}

fn in_code(analysis: &Analysis, before: &[u8]) -> Option<Vec<Item>> {
    let before = before.trim_ascii_end();
    let names = &analysis.recording.names;
    if let Some(base) = before.strip_suffix(b".") {
        // The `.` of `1.` belongs to the number.
        let is_number = split_last_word(base).1.first().is_some_and(u8::is_ascii_digit);
        return (!is_number).then(|| selections(analysis, names.selected_from.unwrap_or(TypeId::ERROR)));
    }
    if open_call(before).is_some_and(|call| call.name == b"layout") && matches!(before.last(), Some(b'(' | b',')) {
        return Some(items(Kind::Keyword, vocabulary::layout_names(analysis)).collect());
    }
    let macros = (0..analysis.record.macros.len()).rev().map(Symbol::Macro);
    let own = in_scope(analysis).into_iter().chain(macros);
    let mut all: Vec<_> = own.filter_map(|symbol| item(analysis, symbol)).collect();
    all.extend(items(Kind::Keyword, vocabulary::keywords(analysis)));
    all.extend(items(Kind::Function, vocabulary::functions(analysis)).map(|item| Item { is_built_in: true, ..item }));
    all.extend(vocabulary::variables(analysis).map(built_in_variable));
    Some(all)
}

fn in_scope(analysis: &Analysis) -> Vec<Symbol> {
    if let Some(all) = &analysis.recording.names.in_scope {
        return all.iter().map(|&(_, entity)| Symbol::Entity(entity)).collect();
    }
    // In a directive, or in lines that `#if` leaves out, the compiler never meets the probe. Offer the globals there.
    let declared = analysis.occurrences.iter().filter(|it| analysis.is_outer_declaration(it));
    declared.map(|it| it.symbol).filter(|it| !matches!(it, Symbol::Entity(Entity::Member(..)))).collect()
}

fn built_in_variable(row: &BuiltinVariable) -> Item {
    let detail = match row.ty() {
        BuiltinType::Basic(ty) => Some(ty.to_string() + &"[]".repeat(row.dimensions().len())),
        _ => None,
    };
    Item { label: row.name().into(), kind: Kind::Variable, detail, is_built_in: true }
}

fn item(analysis: &Analysis, symbol: Symbol) -> Option<Item> {
    let kind = match symbol {
        Symbol::Entity(Entity::Variable(_)) => Kind::Variable,
        Symbol::Entity(Entity::Struct(_)) => Kind::Struct,
        Symbol::Entity(Entity::Member(..)) => Kind::Member,
        Symbol::Entity(_) => Kind::Function,
        _ => Kind::Macro,
    };
    let label = analysis.text(analysis.name(symbol)?).into();
    let detail = Some(analysis.summary(symbol));
    Some(Item { label, kind, detail, is_built_in: false })
}

/// What may follow a `.`. If the type before it is not known, as in the body of a macro, anything may.
fn selections(analysis: &Analysis, ty: TypeId) -> Vec<Item> {
    let types = &analysis.ir().types;
    let members = |id: StructId| {
        let shown = (0..).zip(&types[id].members).filter(|(_, member)| !member.hidden);
        shown.filter_map(move |(index, _)| item(analysis, Symbol::Entity(Entity::Member(id, index))))
    };
    let swizzles = |size: u8| items(Kind::Swizzle, vocabulary::swizzles(size.into()));
    let length = items(Kind::Method, ["length"]);
    match types[ty] {
        Type::Struct(id) | Type::Reference(id) => members(id).collect(),
        Type::Scalar(_) => swizzles(1).collect(),
        Type::Vector(_, size) => swizzles(size).chain(length).collect(),
        Type::Error => analysis.structs().flat_map(|(id, _)| members(id)).chain(swizzles(4)).chain(length).collect(),
        _ if types.element(ty).is_some() => length.collect(),
        _ => Vec::new(),
    }
}
