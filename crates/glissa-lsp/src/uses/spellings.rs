//! The tokens that spell a name where it could be meant. It goes by the raw text, so it sees the lines that no build does.

use std::ops::Range;

use glissa_ide::{Analysis, Symbol};
use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken, Role};
use glissa_sema::Entity;
use rustc_hash::FxHashMap;

use super::Spot;
use crate::jobs::Texts;
use crate::project::facts::{included_name, macro_parameters};
use crate::project::graph::{FileId, Graph};

/// Where a kind of name can be meant.
pub(super) enum Reach {
    /// In these bytes of one file, and in the body of any macro.
    Local(FileId, Range<usize>),
    /// Anywhere but after a `.`.
    Global,
    /// After a `.`, and where it is declared.
    Member,
    /// A macro, or the member of a block, which may have no instance.
    Anywhere,
}

/// The tokens that spell one name, where it could be meant.
pub(super) struct Spellings<'a> {
    graph: &'a Graph,
    texts: &'a Texts,
    name: &'a str,
    pub reach: Reach,
    /// Whether a `(` can follow it.
    may_be_called: bool,
    known: FxHashMap<FileId, Vec<Spot>>,
}

/// The function that declares a local variable, with what an `#if` offers in place of its head or its end.
fn function_around(graph: &Graph, texts: &Texts, analysis: &Analysis, symbol: Symbol) -> Option<Reach> {
    let declared = analysis.declaration(symbol)?;
    let path = analysis.path(declared.file)?;
    let extent = analysis
        .function_extents()
        .map(|it| it.1)
        .find(|it| it.file == declared.file && (it.start..it.end).contains(&declared.start))?;
    let text = texts.read(path)?;
    let tokens: Vec<RawToken> = raw::words(&text).collect();
    let (before, rest) = tokens.split_at(tokens.partition_point(|it| it.start < extent.start as usize));
    let (within, after) = rest.split_at(rest.partition_point(|it| it.start < extent.end as usize));
    if within.iter().any(|it| it.role == Role::InDirective && it.text == b"include") {
        return None;
    }
    let is_code = |token: &&RawToken| token.role == Role::Code;
    let start = before.iter().filter(is_code).rfind(|it| it.text == b"}").map_or(0, RawToken::end);
    let tail = after.iter().filter(is_code).take_while(|it| it.text != b"{").filter(|it| it.text == b"}");
    Some(Reach::Local(graph.id(path)?, start..tail.last().map_or(extent.end as usize, RawToken::end)))
}

/// Whether a name between these tokens may declare a member, or be a macro's argument that becomes one.
fn may_declare(previous: Option<TokenKind>, next: Option<TokenKind>) -> bool {
    use TokenKind::*;
    matches!(previous, None | Some(Identifier | Comma | RightBracket | LeftParen))
        && matches!(next, None | Some(Semicolon | Comma | LeftBracket | RightParen))
}

impl<'a> Spellings<'a> {
    pub fn new(graph: &'a Graph, texts: &'a Texts, analysis: &'a Analysis, symbol: Symbol) -> Spellings<'a> {
        let reach = match symbol {
            Symbol::Entity(Entity::Member(id, _)) if analysis.ir().types[id].block.is_none() => Reach::Member,
            Symbol::Macro(_) | Symbol::Entity(Entity::Member(..)) => Reach::Anywhere,
            Symbol::Entity(Entity::Variable(id)) if !analysis.recording.globals.contains(&id) => {
                function_around(graph, texts, analysis, symbol).unwrap_or(Reach::Global)
            }
            _ => Reach::Global,
        };
        let name = analysis.name(symbol).map_or("", |name| analysis.text(name));
        let may_be_called = !matches!(symbol, Symbol::Entity(Entity::Variable(_) | Entity::Member(..)));
        Spellings { graph, texts, name, reach, may_be_called, known: FxHashMap::default() }
    }

    pub fn of(&mut self, file: FileId) -> &[Spot] {
        if !self.known.contains_key(&file) {
            let text = self.graph[file].facts.mention(self.name).and_then(|_| self.texts.read(&self.graph[file].path));
            let spots = text.map(|text| self.find(file, &text)).unwrap_or_default();
            self.known.insert(file, spots);
        }
        &self.known[&file]
    }

    fn find(&self, file: FileId, text: &[u8]) -> Vec<Spot> {
        let tokens: Vec<RawToken> = raw::words(text).collect();
        let mut spots = Vec::new();
        for run in raw::runs(&tokens) {
            let directive = raw::directive_name(run);
            let is_parameter = macro_parameters(run).iter().any(|it| it.text == self.name.as_bytes());
            let is_include = directive.is_some() && included_name(text, run).is_some();
            if is_parameter || is_include || directive == Some(b"error") {
                continue;
            }
            let mut is_in_layout = false;
            // A directive starts with its `#` and its name.
            for (index, token) in run.iter().enumerate().skip(if directive.is_some() { 2 } else { 0 }) {
                let previous = index.checked_sub(1).map(|index| run[index].kind);
                let next = run.get(index + 1).map(|token| token.kind);
                is_in_layout = token.text == b"layout" || is_in_layout && token.kind != TokenKind::RightParen;
                let is_qualifier = is_in_layout && matches!(previous, Some(TokenKind::LeftParen | TokenKind::Comma));
                let is_free = previous != Some(TokenKind::Dot) && !is_qualifier;
                let is_in_reach = match &self.reach {
                    Reach::Local(own, bytes) => {
                        is_free && (directive == Some(b"define") || *own == file && bytes.contains(&token.start))
                    }
                    Reach::Global => is_free,
                    Reach::Member => {
                        directive.is_some() || previous == Some(TokenKind::Dot) || may_declare(previous, next)
                    }
                    Reach::Anywhere => true,
                };
                if token.text == self.name.as_bytes()
                    && is_in_reach
                    && (self.may_be_called || next != Some(TokenKind::LeftParen))
                {
                    spots.push(Spot { file, start: token.start as u32 });
                }
            }
        }
        spots
    }
}
