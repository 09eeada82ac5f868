//! The result of analysing one build of a shader: every name in it, and what that name refers to.

use std::path::Path;
use std::rc::Rc;

use glissa::steps::Recording;
use glissa_ir::{FunctionId, Ir, StructId, VariableId};
use glissa_language::Environment;
use glissa_preprocess::{MacroDefinition, PREAMBLE_NAME, Record};
use glissa_sema::Entity;
use glissa_source::{FileId, Name, Region, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::path_named;

/// A range of bytes in a file. A [`Region`] names its file by an id within one build; this names it by its path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub path: Rc<Path>,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Entity(Entity),
    /// By its index in the preprocessor's record.
    Macro(usize),
    File(FileId),
}

#[derive(Clone, Copy)]
pub struct Occurrence {
    /// `None` for a name that `##` made.
    pub region: Option<Region>,
    pub symbol: Symbol,
    pub is_declaration: bool,
}

pub struct Analysis {
    pub recording: Recording,
    pub record: Record,
    pub occurrences: Vec<Occurrence>,
    pub parameters: FxHashSet<VariableId>,
    /// The path of each file, by its id. The text that holds the command line's macros has none.
    paths: Vec<Option<Rc<Path>>>,
    declarations: FxHashMap<Symbol, Region>,
}

impl Analysis {
    pub fn new(mut recording: Recording) -> Analysis {
        let record = *recording.input.record.take().unwrap_or_default();
        let names = recording.session.sources().files().map(|(_, file)| &file.name);
        let paths = names.map(|name| (name != PREAMBLE_NAME).then(|| path_named(name).into())).collect();
        let functions = recording.session.ir().functions.as_slice().iter();
        let parameters = functions.flat_map(|function| function.parameters.iter().copied()).collect();
        let occurrences = Vec::new();
        let declarations = FxHashMap::default();
        let mut analysis = Analysis { recording, record, occurrences, parameters, paths, declarations };
        analysis.occurrences = analysis.of_entities();
        analysis.occurrences.extend(analysis.of_preprocessor());
        for occurrence in analysis.occurrences.iter().filter(|occurrence| occurrence.is_declaration) {
            analysis.declarations.extend(occurrence.region.map(|region| (occurrence.symbol, region)));
        }
        analysis
    }

    /// The occurrences of variables, functions, structures and members, in source order.
    fn of_entities(&self) -> Vec<Occurrence> {
        let ir = self.ir();
        let names = &self.recording.names;
        let mut found: Vec<_> = names.uses.iter().map(|&(span, entity)| (span, entity, false)).collect();
        found.extend(self.parameters.iter().map(|&id| (ir[id].span, Entity::Variable(id), true)));
        for (id, definition) in self.structs() {
            found.push((definition.span, Entity::Struct(id), true));
            found.extend((0..).zip(&definition.members).map(|(index, it)| (it.span, Entity::Member(id, index), true)));
        }
        found.extend(names.declarations.iter().map(|&(span, entity)| (span, entity, true)));

        // Keep only those whose token really spells the name. The compiler also makes up entities, and gives them the
        // position of some nearby token.
        let tokens = &self.recording.input.tokens;
        let is_named = |span: Span, entity| {
            let token = tokens.binary_search_by_key(&span.position(), |token| token.span().position());
            token.is_ok_and(|at| self.name(Symbol::Entity(entity)).is_none_or(|name| tokens[at].name() == name))
        };
        found.retain(|&(span, entity, _)| !span.is_none() && is_named(span, entity));
        // A token can be recorded more than once, and the last record wins. The sort is stable, so reversing first
        // makes `dedup` keep that one.
        found.reverse();
        found.sort_by_cached_key(|found| found.0.position());
        found.dedup_by_key(|found| found.0.position());
        let place = |(span, entity, is_declaration)| Occurrence {
            region: self.spelling(span),
            symbol: Symbol::Entity(entity),
            is_declaration,
        };
        found.into_iter().map(place).collect()
    }

    /// The occurrences of macros and included files.
    fn of_preprocessor(&self) -> Vec<Occurrence> {
        let Record { macros, macro_uses, undefined_uses, includes, .. } = &self.record;
        let used = |region, symbol| Occurrence { region, symbol, is_declaration: false };
        let defined = |(index, it): (usize, &MacroDefinition)| {
            let region = Region { end: it.region.start + self.text(it.name).len() as u32, ..it.region };
            Occurrence { region: Some(region), symbol: Symbol::Macro(index), is_declaration: true }
        };
        // A macro can be named before it is defined, as in the `#ifndef` of an include guard. That refers to its first
        // definition.
        let by_name: FxHashMap<_, _> = macros.iter().enumerate().rev().map(|(index, it)| (it.name, index)).collect();
        let early = undefined_uses.iter().filter_map(|(region, name)| Some((Some(*region), *by_name.get(name)?)));
        let uses = macro_uses.iter().copied().chain(early).map(|(region, index)| used(region, Symbol::Macro(index)));
        let files = includes.iter().map(|&(span, file)| used(self.sources().region(span), Symbol::File(file)));
        macros.iter().enumerate().map(defined).chain(uses).chain(files).collect()
    }

    pub fn ir(&self) -> &Ir {
        self.recording.session.ir()
    }

    pub fn sources(&self) -> &Sources {
        self.recording.session.sources()
    }

    pub fn environment(&self) -> &Environment {
        &self.recording.input.directives.environment
    }

    pub fn text(&self, name: Name) -> &str {
        self.recording.session.names().text(name)
    }

    pub fn structs(&self) -> impl Iterator<Item = (StructId, &glissa_ir::Struct)> {
        self.ir().types.structs().iter().enumerate().map(|(index, it)| (StructId::new(index), it))
    }

    pub fn functions_named(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        (0..self.ir().functions.len()).map(FunctionId::new).filter(move |&id| self.text(self.ir()[id].name) == name)
    }

    /// Each function with a body in one file, from its name to its closing brace.
    pub fn function_extents(&self) -> impl Iterator<Item = (FunctionId, Region)> {
        (0..self.ir().functions.len()).map(FunctionId::new).filter_map(|id| {
            let name = self.sources().region(self.ir()[id].span)?;
            let end = self.sources().region(self.ir()[id].end).filter(|end| end.file == name.file)?;
            Some((id, Region { end: end.end, ..name }))
        })
    }

    /// Whether an occurrence declares something outside any function: a macro, a function, a type, a member or a global.
    pub fn is_outer_declaration(&self, occurrence: &Occurrence) -> bool {
        occurrence.is_declaration
            && match occurrence.symbol {
                Symbol::Macro(_) | Symbol::Entity(Entity::Function(_) | Entity::Struct(_) | Entity::Member(..)) => true,
                Symbol::Entity(Entity::Variable(id)) => self.recording.globals.contains(&id),
                Symbol::Entity(Entity::Overloads(_) | Entity::Swizzle(_)) | Symbol::File(_) => false,
            }
    }

    /// The first reading of the file at `path`.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.sources().files().map(|(id, _)| id).find(|&id| self.path(id).is_some_and(|own| **own == *path))
    }

    /// Whether anything of this name is declared in the lines that are compiled.
    pub fn declares(&self, name: &str) -> bool {
        let name = self.recording.session.names().get(name);
        self.occurrences.iter().any(|it| it.is_declaration && name.is_some() && self.name(it.symbol) == name)
    }

    /// Whether this build compiles a place in a file whose text is `text`. A host blanks the sections of other stages.
    pub fn compiles(&self, path: &Path, text: &[u8], offset: usize) -> bool {
        let Some(id) = self.file_at(path) else { return false };
        let file = self.sources().file(id);
        // An empty line goes with the next that is not, or else with the last.
        let is_written = |at: &usize| !text[*at].is_ascii_whitespace();
        let near = (offset..text.len()).find(is_written).or_else(|| (0..offset.min(text.len())).rfind(is_written));
        let is_inactive =
            self.record.inactive.iter().any(|it| it.file == id && (it.start..it.end).contains(&(offset as u32)));
        !is_inactive && near.is_none_or(|at| file.text.get(at) == text.get(at))
    }

    pub fn name(&self, symbol: Symbol) -> Option<Name> {
        let ir = self.ir();
        Some(match symbol {
            Symbol::Entity(Entity::Variable(id)) => ir[id].name,
            Symbol::Entity(Entity::Struct(id)) => ir.types[id].name,
            Symbol::Entity(Entity::Member(id, index)) => ir.types[id].members.get(index as usize)?.name,
            Symbol::Entity(Entity::Function(id)) => ir[id].name,
            Symbol::Entity(Entity::Overloads(name)) => name,
            Symbol::Macro(index) => self.record.macros[index].name,
            Symbol::Entity(Entity::Swizzle(_)) | Symbol::File(_) => return None,
        })
    }

    /// Where the symbol is declared. For a function, that is its definition if it has one.
    pub fn declaration(&self, symbol: Symbol) -> Option<Region> {
        match symbol {
            Symbol::File(file) => Some(Region { file, start: 0, end: 0 }),
            // A call that fits no overload leads to the first function of its name.
            Symbol::Entity(Entity::Overloads(name))
                if glissa_builtins::find(self.text(name), self.environment()).is_none() =>
            {
                self.declaration(Symbol::Entity(Entity::Function(self.functions_named(self.text(name)).next()?)))
            }
            // A structure is copied for each layout that it is used in.
            Symbol::Entity(Entity::Member(id, index)) if !self.declarations.contains_key(&symbol) => {
                self.spelling(self.ir().types[id].members.get(index as usize)?.span)
            }
            Symbol::Entity(Entity::Struct(id)) if !self.declarations.contains_key(&symbol) => {
                self.spelling(self.ir().types[id].span)
            }
            _ => self.declarations.get(&symbol).copied(),
        }
    }

    /// Where the first token of `span` is written. For a token from a macro, that is in the macro's definition.
    pub fn spelling(&self, span: Span) -> Option<Region> {
        let spellings = &self.record.spellings;
        let spelled = spellings.binary_search_by_key(&span.position(), |spelling| spelling.0.position());
        spelled.map_or_else(|_| self.sources().region(span.start()), |at| spellings[at].1)
    }

    pub fn path(&self, file: FileId) -> Option<&Rc<Path>> {
        self.paths[file.index()].as_ref()
    }

    pub fn place(&self, region: Region) -> Option<Place> {
        Some(Place { path: self.path(region.file)?.clone(), start: region.start, end: region.end })
    }

    /// A test for whether a region lies in the file at `path`.
    pub fn is_in(&self, path: &Path) -> impl Fn(&Region) -> bool + use<> {
        let is_it: Vec<_> = self.paths.iter().map(|own| own.as_deref() == Some(path)).collect();
        move |region| is_it[region.file.index()]
    }

    pub fn occurrences_in(&self, path: &Path) -> impl Iterator<Item = (Region, &Occurrence)> + use<'_> {
        let is_here = self.is_in(path);
        self.occurrences.iter().filter_map(move |it| Some((it.region.filter(&is_here)?, it)))
    }

    /// The symbols of the name under or just before the cursor. There can be several, if the name is in a macro that is
    /// used twice or in a header that is included twice.
    pub fn at(&self, path: &Path, offset: usize) -> impl Iterator<Item = (Region, Symbol)> + use<'_> {
        let all =
            self.occurrences_in(path).filter(move |(region, _)| (region.start..=region.end).contains(&(offset as u32)));
        all.map(|(region, occurrence)| (region, occurrence.symbol))
    }
}
