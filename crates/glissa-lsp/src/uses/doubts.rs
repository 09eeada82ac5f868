//! The places that spell a name, and that no build explains: in other groups of an `#if`, in macros that nothing
//! expands, and in shaders that do not compile.

use std::collections::BTreeSet;
use std::ops::Range;

use glissa_ide::{Analysis, Symbol};
use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken, Role};
use glissa_sema::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Group, Search, Spot};
use crate::jobs::Texts;
use crate::project::facts::{Mention, included_name, macro_parameters};
use crate::project::graph::{FileId, Graph};
use crate::transport::Cancelled;

/// Where a kind of name can be meant.
enum Reach {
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
    reach: Reach,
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
            if is_parameter || directive.is_some() && included_name(text, run).is_some() || directive == Some(b"error")
            {
                continue;
            }
            let mut is_in_layout = false;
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

impl Search<'_> {
    /// The doubtful spots, with all that must be renamed if they are. The group may share spots with `certain`.
    pub(super) fn doubtful(&mut self, certain: &Group) -> Result<Group, Cancelled> {
        let mut unsure = Group::default();
        let mut seeds = self.borrowed_ports(certain)?;
        loop {
            self.grow(&mut unsure, seeds)?;
            let shaders: Vec<FileId> = certain.shaders.union(&unsure.shaders).copied().collect();
            seeds = self.unexplained(certain, &shaders).into_iter().collect();
            // A macro's body may name a local variable, but that leads to no other shader's.
            if matches!(self.spellings.reach, Reach::Local(..)) {
                unsure.spots.extend(seeds);
                return Ok(unsure);
            }
            let is_renamed = |spot: &Spot| certain.spots.contains(spot) || unsure.spots.contains(spot);
            seeds.extend(shaders.iter().flat_map(|&shader| self.rivals(shader, is_renamed)));
            seeds.retain(|spot| !is_renamed(spot));
            if seeds.is_empty() {
                return Ok(unsure);
            }
        }
    }

    /// If a shader has a spot that is renamed and that it does not compile: its declarations that this could mean.
    fn rivals(&mut self, shader: FileId, is_renamed: impl Fn(&Spot) -> bool) -> Vec<Spot> {
        let Some(reading) = self.readings.get(&shader) else { return Vec::new() };
        let mut is_unread =
            |file| self.spellings.of(file).iter().any(|it| is_renamed(it) && !reading.spots.contains(it));
        let has_unread = self.project.graph.with_includes([shader]).into_iter().any(&mut is_unread);
        if has_unread { reading.outermost.clone() } else { Vec::new() }
    }

    fn unexplained(&mut self, group: &Group, shaders: &[FileId]) -> BTreeSet<Spot> {
        let mut files = self.project.graph.with_includes(shaders.iter().chain(&group.files).copied());
        files.extend(self.files_in_need(group));
        let mut spots = BTreeSet::new();
        for file in files {
            spots.extend(
                self.spellings.of(file).iter().filter(|it| !self.links.contains_key(it) && !group.spots.contains(it)),
            );
        }
        spots
    }

    /// A program may paste a library before its shaders. So if a library declares the name, these are the files that use
    /// it, and that get it from nowhere.
    fn files_in_need(&self, group: &Group) -> Vec<FileId> {
        let graph = &self.project.graph;
        let mention = |id: FileId| graph[id].facts.mention(self.name);
        let is_library = |id: FileId| graph[id].facts.mention("main") != Some(Mention::Definition);
        let is_offered = group.files.iter().any(|&id| is_library(id) && mention(id) >= Some(Mention::Declaration));
        if !is_offered || matches!(self.spellings.reach, Reach::Local(..) | Reach::Member) {
            return Vec::new();
        }
        let declaring = graph.ids().filter(|&id| mention(id) >= Some(Mention::Declaration));
        let supplied: FxHashSet<FileId> = graph.with_includers(declaring).into_iter().collect();
        // A header is supplied by any shader that includes it together with a declaration.
        let served: FxHashSet<FileId> = graph.with_includes(supplied).into_iter().collect();
        graph.ids().filter(|id| mention(*id) == Some(Mention::Use) && !served.contains(id)).collect()
    }
}
