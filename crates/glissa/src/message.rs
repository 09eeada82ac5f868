//! Errors and warnings, with their places resolved to files and lines.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glissa_source::{Diagnostic, FileId, Names, Region, Sources, Span};

use crate::{Check, Hint, Severity, Stage, Style};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What is needed to say where a span is.
#[derive(Clone)]
pub(crate) struct Context {
    pub sources: Sources,
    pub names: Names,
    /// In reading order.
    pub roots: Vec<Root>,
    /// The later names of each file with `#pragma once`, which `sources` lacks.
    pub skipped_includes: Vec<String>,
}

/// The file that a shader starts in. The files after it, up to the next root, are those that it includes.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub stage: Stage,
    pub file: FileId,
}

impl Context {
    pub fn new(sources: Sources, names: Names) -> Context {
        Context { sources, names, roots: Vec::new(), skipped_includes: Vec::new() }
    }

    /// That of the shader which a file was read for.
    pub fn root_of(&self, file: FileId) -> Option<&Root> {
        self.roots.iter().rfind(|root| root.file <= file)
    }
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file that was read.
    pub file: String,
    /// The bytes of that file.
    pub bytes: Range<usize>,
    /// What the shader calls the file, as changed by `#line`: a name, or a source string number.
    pub source: String,
    /// From 1, as changed by `#line`.
    pub line: i32,
    /// From 1, in bytes.
    pub column: u32,
}

/// A remark on one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The text that is marked.
    pub location: Location,
    /// What is said about it. It may be empty.
    pub text: String,
}

/// A change that would cure a problem: these bytes of the file become `replacement`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The name of the file to change.
    pub file: String,
    /// The bytes to replace. An empty range inserts.
    pub bytes: Range<usize>,
    /// The new text. An empty one deletes.
    pub replacement: String,
}

/// One error or warning. It prints with the source lines that it concerns.
#[derive(Clone)]
pub struct Message {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) context: Arc<Context>,
}

impl Message {
    pub(crate) fn new(diagnostic: Diagnostic, context: Arc<Context>) -> Message {
        Message { diagnostic, context }
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.diagnostic.severity
    }

    /// A stable name for this kind of problem, such as `syntax`.
    pub fn code(&self) -> &'static str {
        self.diagnostic.code.name()
    }

    /// The bug check that found it, if one did.
    pub fn check(&self) -> Option<Check> {
        Check::of(self.diagnostic.code)
    }

    /// The problem, in one line.
    pub fn text(&self) -> &str {
        &self.diagnostic.message
    }

    /// The `#include` directives that lead to it, innermost first.
    pub fn include_chain(&self) -> Vec<Location> {
        let chain = self.context.sources.include_chain(self.diagnostic.span);
        chain.filter_map(|span| self.locate(span)).collect()
    }

    /// Where the problem is. A problem of a whole shader or program has no location, but may have labels.
    pub fn location(&self) -> Option<Location> {
        let marked = self.locate(self.diagnostic.span)?;
        // The bytes are those that are marked, but the line is the one that the message is reported at.
        Some(match self.locate(self.diagnostic.reported_at).filter(|other| other.line != marked.line) {
            Some(Location { source, line, column, .. }) => Location { source, line, column, ..marked },
            None => marked,
        })
    }

    /// The places in the source that the message marks.
    pub fn labels(&self) -> Vec<Label> {
        let resolve =
            |label: &glissa_source::Label| Some(Label { location: self.locate(label.span)?, text: label.text.clone() });
        self.diagnostic.labels.iter().filter_map(resolve).collect()
    }

    /// Further explanations of the problem.
    pub fn notes(&self) -> &[String] {
        &self.diagnostic.notes
    }

    /// What to do about it.
    pub fn helps(&self) -> &[String] {
        &self.diagnostic.helps
    }

    /// The options that would cure it. [`Message::helps`] has them in words.
    pub fn hints(&self) -> &[Hint] {
        &self.diagnostic.hints
    }

    /// The changes to the source that would fix the problem, if any are known.
    pub fn edits(&self) -> Vec<Edit> {
        self.diagnostic.edits.iter().filter_map(|edit| self.resolve_edit(edit)).collect()
    }

    /// The name of the shader that was being compiled.
    pub fn shader_name(&self) -> Option<&str> {
        Some(&self.context.sources.file(self.root()?).name)
    }

    /// Where a byte of one of the compile's files is, as an editor counts: the line whatever `#line` says, and the
    /// column in UTF-16 code units. Both count from 1.
    pub fn line_and_column(&self, file: &str, offset: usize) -> Option<(u32, u32)> {
        let (_, file) = self.context.sources.files().find(|(_, known)| known.name == file)?;
        let line = file.line_of(offset as u32);
        let before = file.text.get(file.line_range(line).start..offset)?;
        let before = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before);
        let units =
            if before.is_ascii() { before.len() } else { String::from_utf8_lossy(before).encode_utf16().count() };
        Some((line, units as u32 + 1))
    }

    pub(crate) fn locate(&self, span: Span) -> Option<Location> {
        let Context { sources, names, .. } = &*self.context;
        let place = sources.locate(span)?;
        let region = sources.region(span)?;
        Some(Location {
            file: sources.file(region.file).name.clone(),
            bytes: region.start as usize..region.end as usize,
            source: place.name.map_or_else(|| place.string.to_string(), |name| names.text(name).into()),
            line: place.line,
            column: place.column,
        })
    }

    fn resolve_edit(&self, edit: &glissa_source::Edit) -> Option<Edit> {
        use glissa_source::Edit::*;
        let sources = &self.context.sources;
        // The bytes of a token from a macro are those of the macro's whole use.
        let written = |span: &Span| if sources.expansion(*span).is_none() { sources.region(*span) } else { None };
        let (region, replacement) = match edit {
            Replace(span, text) => (written(span)?, text.clone()),
            InsertBefore(span, text) => (sources.region(*span).map(|at| Region { end: at.start, ..at })?, text.clone()),
            InsertAfter(span, text) => (sources.region(*span).map(|at| Region { start: at.end, ..at })?, text.clone()),
            AddDirective(line) => {
                let file = self.root()?;
                let text = &sources.file(file).text;
                let at = below_version(text);
                let is_mid_line = at > BYTE_ORDER_MARK.len() && !b"\n\r".contains(&text[at - 1]);
                let region = Region { file, start: at as u32, end: at as u32 };
                (region, format!("{}{line}\n", if is_mid_line { "\n" } else { "" }))
            }
        };
        Some(Edit {
            file: sources.file(region.file).name.clone(),
            bytes: region.start as usize..region.end as usize,
            replacement,
        })
    }

    /// The root file that the message is in, or else the first.
    pub(crate) fn root(&self) -> Option<FileId> {
        let context = &*self.context;
        let own = context.sources.region(self.diagnostic.span).and_then(|region| context.root_of(region.file));
        own.or(context.roots.first()).map(|root| root.file)
    }
}

/// The offset after the line of `#version` and any comment that starts in it, or else that of the text's start.
fn below_version(text: &[u8]) -> usize {
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    // The first directive, without its spaces and comments.
    let mut directive = Vec::new();
    let mut at = start;
    let mut is_in_line_comment = false;
    while at < text.len() {
        let rest = &text[at..];
        match rest {
            // The line goes on.
            [b'\\', b'\r' | b'\n', ..] => at += 1 + line_end_length(&rest[1..]),
            [b'\r' | b'\n', ..] => {
                at += line_end_length(rest);
                is_in_line_comment = false;
                if !directive.is_empty() {
                    break;
                }
            }
            _ if is_in_line_comment => at += 1,
            [b'/', b'/', ..] => is_in_line_comment = true,
            [b'/', b'*', inside @ ..] => {
                let length = inside.windows(2).position(|pair| pair == b"*/");
                at += length.map_or(rest.len(), |length| length + "/**/".len());
            }
            _ => {
                if !rest[0].is_ascii_whitespace() {
                    directive.push(rest[0]);
                }
                at += 1;
            }
        }
    }
    if directive.starts_with(b"#version") { at } else { start }
}

fn line_end_length(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"\r\n") { 2 } else { 1 }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(Style::default()))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where a compile failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Within one shader.
    Compile,
    /// In what only a whole stage or program shows.
    Link,
}

/// A failed compile. It prints all its messages.
#[derive(Clone)]
pub struct Error {
    pub(crate) phase: Phase,
    pub(crate) messages: Vec<Message>,
}

impl Error {
    /// The phase that failed.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// At least one error, and the warnings, in reading order.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Style::default().render_all(&self.messages).trim_end())
    }
}

/// `unwrap` and a `main` that returns an error both print this form, so it is the readable one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    #[test]
    fn a_directive_goes_below_the_real_version() {
        for marked in [
            "#version 450\n|x",
            "\u{feff}|void main() {}",
            "// #version 100\n # version 450 // /* \r\n|x",
            "/* #version 100\n*/\n#version 450 /* goes\non */\r|x",
            "#version 450 // goes \\\r\non\n|x",
            "|// #version 100\nvoid main() {}",
            "#version 450|",
        ] {
            assert_eq!(Some(super::below_version(marked.replace('|', "").as_bytes())), marked.find('|'), "{marked}");
        }
    }
}
