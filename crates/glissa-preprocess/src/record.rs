//! What an editor needs to know of preprocessing. A plain compile keeps none of it.

use glissa_source::{FileId, Name, Region, Span};
use rustc_hash::FxHashMap;

use crate::define::Meaning;
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;

#[derive(Debug, Default)]
pub struct Record {
    /// Where each identifier that came out of a macro is written, in order. One that was pasted is written nowhere.
    pub spellings: Vec<(Span, Option<Region>)>,
    pub macros: Vec<MacroDefinition>,
    /// Each name of a macro outside its definition, with its index in `macros`.
    pub macro_uses: Vec<(Option<Region>, usize)>,
    /// Each name that a directive asks about while it is no macro.
    pub undefined_uses: Vec<(Region, Name)>,
    /// The lines that `#if` leaves out.
    pub inactive: Vec<Region>,
    /// Each name in an `#include`, and the file that it led to.
    pub includes: Vec<(Span, FileId)>,
    /// The file of each identifier in a macro's body, by its offset. A lexeme has no room for that.
    bodies: FxHashMap<(u32, Name), FileId>,
    /// The index in `macros` of each of the preprocessor's.
    indices: FxHashMap<u32, usize>,
}

#[derive(Debug)]
pub struct MacroDefinition {
    pub name: Name,
    /// From its name to the end of its line.
    pub region: Region,
    pub parameters: Option<Vec<Name>>,
}

impl Preprocessor<'_> {
    fn spelled_at(&self, lexeme: Lexeme) -> Option<Region> {
        let name = self.names.bytes(lexeme.name);
        let start = lexeme.start;
        let is_here = lexeme.origin.is_written()
            || (self.expander.site.0..self.reader.at as u32).contains(&start)
                && self.reader.text[start as usize..].starts_with(name);
        let file = if is_here {
            self.reader.segment.file
        } else {
            *self.record.as_ref()?.bodies.get(&(start, lexeme.name))?
        };
        Some(Region { file, start, end: start + name.len() as u32 })
    }

    #[cold]
    pub(crate) fn record_spelling(&mut self, lexeme: Lexeme, span: Span) {
        let region = self.spelled_at(lexeme);
        if let Some(record) = &mut self.record {
            record.spellings.push((span, region));
        }
    }

    #[cold]
    pub(crate) fn record_definition(&mut self, span: Span, index: u32) {
        let (Some(record), Some(name)) = (&mut self.record, self.sources.region(span)) else { return };
        let definition = &self.macros.all[index as usize];
        record.bodies.extend(definition.body.iter().map(|lexeme| ((lexeme.start, lexeme.name), name.file)));
        record.indices.insert(index, record.macros.len());
        let region = Region { end: self.reader.at as u32, ..name };
        record.macros.push(MacroDefinition {
            name: definition.name,
            region,
            parameters: definition.parameters.clone(),
        });
    }

    #[inline]
    pub(crate) fn record_macro_use(&mut self, lexeme: Lexeme) {
        if self.record.is_none() {
            return;
        }
        let meaning = self.meaning(lexeme.name);
        let region = self.spelled_at(lexeme);
        match (&mut self.record, meaning) {
            (Some(record), Meaning::Macro(index)) => {
                record.macro_uses.extend(record.indices.get(&index).map(|&index| (region, index)));
            }
            (Some(record), _) => record.undefined_uses.extend(region.map(|region| (region, lexeme.name))),
            _ => {}
        }
    }

    /// From `start` to the `#` that the reader has just passed.
    pub(crate) fn record_inactive(&mut self, start: usize) {
        let file = self.reader.segment.file;
        let end = self.reader.at.saturating_sub(1) as u32;
        if let Some(record) = &mut self.record {
            record.inactive.push(Region { file, start: start as u32, end });
        }
    }
}
