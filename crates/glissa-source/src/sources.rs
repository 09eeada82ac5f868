//! The text of every file read, and where each token came from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Name, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub text: Arc<[u8]>,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let text = &self.text;
            let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The physical line, from 1, that holds the byte at `offset`.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a physical line, with its line end.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start = |line: u32| self.line_starts().get(line as usize).map_or(self.text.len(), |&at| at as usize);
        start(line.saturating_sub(1))..start(line)
    }
}

/// A stretch of one file that no `#include` or `#line` interrupts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    pub file: FileId,
    /// The `#include` that brought the file in.
    pub included_at: Span,
    /// What `#line` adds to physical line numbers.
    pub line_shift: i32,
    /// The source string number, as set by `#line`.
    pub string: i32,
    /// The offset of the source string. Columns count from it, if it starts within a line.
    pub string_start: u32,
    /// The file's name, as changed by `#line`.
    pub name: Option<Name>,
}

/// Bytes of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// The use of a macro in a file.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    pub name: Name,
    /// The name in the `#define`. It points nowhere for a predefined macro.
    pub definition: Span,
    /// The `;` that the macro ends in, which is often a mistake.
    pub semicolon: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExpansionId(u32);

impl ExpansionId {
    /// For a token that is written out in its file.
    pub const NONE: ExpansionId = ExpansionId(0);
}

/// Where a token is said to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: FileId,
    /// The file's name, as changed by `#line`. Without one, the file goes by its string number.
    pub name: Option<Name>,
    /// The source string number, as set by `#line`.
    pub string: i32,
    /// From 1, as changed by `#line`.
    pub line: i32,
    /// From 1, in bytes.
    pub column: u32,
    pub included_at: Span,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    start: u32,
    end: u32,
    expansion: ExpansionId,
}

#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<File>,
    /// Indexed by token position. Position 0 is nowhere.
    places: Vec<Place>,
    /// Each with the position of its first token.
    segments: Vec<(u32, Segment)>,
    expansions: Vec<Expansion>,
}

impl Default for Sources {
    fn default() -> Sources {
        Sources { files: vec![], places: vec![Place::default()], segments: vec![], expansions: vec![] }
    }
}

impl Sources {
    pub fn new() -> Sources {
        Sources::default()
    }

    pub fn add_file(&mut self, name: impl Into<String>, text: Arc<[u8]>) -> FileId {
        self.files.push(File { name: name.into(), text, line_starts: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    /// Every file, in the order in which it was first read.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &File)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// Makes room for this many more tokens.
    pub fn reserve(&mut self, tokens: usize) {
        self.places.reserve(tokens);
    }

    /// Tokens marked from now on lie in `segment`.
    pub fn begin_segment(&mut self, segment: Segment) {
        self.segments.push((self.places.len() as u32, segment));
    }

    pub fn add_expansion(&mut self, expansion: Expansion) -> ExpansionId {
        self.expansions.push(expansion);
        ExpansionId(self.expansions.len() as u32)
    }

    /// Gives the next token position to these bytes of the current segment. A token that a macro produced has the
    /// bytes of the macro's use.
    #[inline]
    pub fn mark(&mut self, start: u32, end: u32, expansion: ExpansionId) -> Span {
        self.places.push(Place { start, end, expansion });
        Span::at(self.places.len() as u32 - 1)
    }

    /// How many positions have been given out.
    pub fn mark_count(&self) -> usize {
        self.places.len()
    }

    /// Takes back the positions after the first `count`. They lie in the current segment, and nothing refers to them.
    pub fn forget_marks(&mut self, count: usize) {
        self.places.truncate(count);
    }

    fn place(&self, span: Span) -> Option<(Place, Segment)> {
        let after = self.segments.partition_point(|&(first, _)| first <= span.position());
        Some((*self.places.get(span.position() as usize)?, self.segments[after.checked_sub(1)?].1))
    }

    /// The location of the first token. Tokens from a macro lie where its use ends.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let (place, segment) = self.place(span)?;
        let offset = if place.expansion == ExpansionId::NONE { place.start } else { place.end.saturating_sub(1) };
        let file = self.file(segment.file);
        let line = file.line_of(offset);
        let line_start = (file.line_range(line).start as u32).max(segment.string_start);
        Some(Location {
            file: segment.file,
            name: segment.name,
            string: segment.string,
            line: (line as i32).wrapping_add(segment.line_shift),
            column: offset.saturating_sub(line_start) + 1,
            included_at: segment.included_at,
        })
    }

    /// The tokens of a line, by the name and the number that `#line` gives it. It looks at every token.
    pub fn span_of_line(&self, line: i32, is_named: impl Fn(Location) -> bool) -> Span {
        let is_there = |span: &Span| self.locate(*span).is_some_and(|at| at.line == line && is_named(at));
        let tokens = (1..self.places.len() as u32).map(Span::at);
        tokens.skip_while(|it| !is_there(it)).take_while(is_there).fold(Span::NONE, Span::to)
    }

    /// The line of the first token as changed by `#line`, or 0 for a span that points nowhere.
    pub fn line(&self, span: Span) -> i32 {
        self.locate(span).map_or(0, |location| location.line)
    }

    /// The bytes that a span covers. One that ends in another file is cut to its first token.
    pub fn region(&self, span: Span) -> Option<Region> {
        let (first, segment) = self.place(span)?;
        let last = self.place(span.end()).filter(|(_, last)| last.file == segment.file);
        let end = last.map_or(first.end, |(last, _)| last.end.max(first.end));
        Some(Region { file: segment.file, start: first.start, end })
    }

    /// The macro that produced the first token.
    pub fn expansion(&self, span: Span) -> Option<Expansion> {
        let number = self.places.get(span.position() as usize)?.expansion.0;
        Some(self.expansions[number.checked_sub(1)? as usize])
    }

    /// The `#include` directives that lead to a span, innermost first.
    pub fn include_chain(&self, span: Span) -> impl Iterator<Item = Span> {
        let parent = |span: &Span| Some(self.place(*span)?.1.included_at).filter(|span| !span.is_none());
        std::iter::successors(parent(&span), parent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let mut sources = Sources::new();
        let file = sources.add_file("a", b"a\r\nb\rc\n d".as_slice().into());
        sources.begin_segment(Segment { file, line_shift: 10, ..Segment::default() });
        let span = sources.mark(8, 9, ExpansionId::NONE);
        assert_eq!(sources.locate(span).map(|at| (at.line, at.column)), Some((14, 2)));
        assert_eq!(sources.locate(Span::NONE), None);
    }
}
