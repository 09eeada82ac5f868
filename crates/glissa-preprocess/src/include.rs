//! `#include`

use glissa_language::Extension;
use glissa_source::{Code, Diagnostic, Segment, Span};

use crate::lexer::Reader;
use crate::preprocessor::{LARGEST_FILE, Preprocessor};
use crate::{Gate, IncludeRequest, Included, TokenKind, scan};

const INCLUDES: Gate =
    Gate::extensions(&[Extension::GOOGLE_include_directive, Extension::ARB_shading_language_include]);
const DEEPEST: usize = 200;
/// Each include counts this many bytes beyond its size against the input limit, so that even empty files reach it.
const OVERHEAD: usize = 1024;

impl Preprocessor<'_> {
    /// `# include "name"` and `# include <name>`
    pub(crate) fn include(&mut self, directive: Span) {
        self.require(&INCLUDES, directive, "`#include`");
        let Some((name, system, span)) = self.header_name() else { return };
        let next = self.next_raw();
        if !next.ends_line() {
            return self.expected("the end of the line", next);
        }
        let readers = self.suspended.iter().chain([&self.reader]);
        let includers: Vec<&str> = readers.map(|reader| self.sources.file(reader.segment.file).name.as_str()).collect();
        if let Some(error) = exhaustion(&includers, self.included_bytes, span) {
            return self.exceed_limit(error);
        }
        match self.includer.find(IncludeRequest { name: &name, system, includers: &includers }) {
            Ok(included) if self.has_read_once(&included) => {
                self.skipped_includes.push(included.name);
                self.includer.release();
            }
            Ok(included) => self.enter_include(included, span),
            // Every name that the file would have declared would be one more error.
            Err(reason) => {
                self.abort(Diagnostic::new(Code::IncludeFailed, span, format!("cannot include `{name}`: {reason}")))
            }
        }
    }

    /// `# pragma once`
    pub(crate) fn mark_read_once(&mut self) {
        let file = self.reader.segment.file;
        let identity = self.includer.identity(&self.sources.file(file).name);
        self.read_once.insert(identity, file);
    }

    /// The text is compared too, since an includer may give one name to the files of several folders.
    fn has_read_once(&mut self, included: &Included) -> bool {
        if self.read_once.is_empty() {
            return false;
        }
        let earlier = self.read_once.get(&self.includer.identity(&included.name));
        earlier.is_some_and(|&file| self.sources.file(file).text == included.text)
    }

    /// Reads the file name of an `#include`, and whether it is in angle brackets. A backslash in it is no escape, so
    /// `"lib\noise.glsl"` is a path.
    fn header_name(&mut self) -> Option<(String, bool, Span)> {
        let text = self.reader.text.clone();
        let start = scan::next_token(&text, self.reader.at, false);
        let bare = text[start..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let is_path = |word: &[u8]| word.contains(&b'.') || word.contains(&b'/');
        let closing = match text.get(start) {
            Some(b'"') => b'"',
            Some(b'<') => b'>',
            _ if self.options.bare_includes && is_path(bare) => {
                self.reader.at = start + bare.len();
                let name = bare.strip_suffix(b";").unwrap_or(bare);
                return Some((String::from_utf8_lossy(name).into(), false, self.mark(start, start + name.len())));
            }
            _ => {
                // The name may also come from a macro that expands to a string.
                let first = self.lex();
                let found = if first.kind == TokenKind::Identifier { self.expand(first) } else { Some(first) };
                let found = found.unwrap_or_else(|| self.next_expanded());
                if found.kind == TokenKind::String {
                    return Some((self.spelling(found).into(), false, self.mark_last(found)));
                }
                self.expected("a file name in quotes or angle brackets", found);
                return None;
            }
        };
        let line = &text[start + 1..scan::line_end(&text, start)];
        let Some(length) = line.iter().position(|&byte| byte == closing) else {
            self.reader.at = start + 1 + line.len();
            self.error_from(
                start,
                Code::DirectiveSyntax,
                format!("this file name has no closing `{}`", closing as char),
            );
            return None;
        };
        self.reader.at = start + length + 2;
        Some((String::from_utf8_lossy(&line[..length]).into_owned(), closing == b'>', self.mark(start, self.reader.at)))
    }

    fn enter_include(&mut self, Included { name, text }: Included, included_at: Span) {
        self.included_bytes += text.len() + OVERHEAD;
        let label = Some(self.names.intern(&name));
        // A file that is included again keeps its id, unless the includer gave it another text.
        let file = match self.included.get(&name) {
            Some(&file) if self.sources.file(file).text == text => file,
            _ => self.sources.add_file(name.clone(), text.clone()),
        };
        self.included.insert(name, file);
        if let Some(record) = &mut self.record {
            record.includes.push((included_at, file));
        }
        // As in glslang, an empty file leaves no `#line` in the text.
        if text.is_empty() {
            return self.includer.release();
        }
        self.write_directive(included_at, "");
        let reader = Reader::new(text, Segment { file, included_at, name: label, ..Segment::default() });
        self.suspended.push(std::mem::replace(&mut self.reader, reader));
        self.sources.begin_segment(self.reader.segment);
        self.in_directive = false;
        self.write_file_change(1);
        self.check_encoding();
    }

    pub(crate) fn leave_include(&mut self) {
        let Some(outer) = self.suspended.pop() else { return };
        self.includer.release();
        self.write_end_of_file();
        self.reader = outer;
        self.sources.begin_segment(self.reader.segment);
        if self.text.is_some() {
            self.write_file_change(self.line_at(self.reader.at).wrapping_add(1));
        }
    }
}

/// The error for includes that are too deep or too large. A file may include itself a few times on purpose, so a cycle
/// is reported only once it reaches the limit.
fn exhaustion(includers: &[&str], bytes: usize, span: Span) -> Option<Diagnostic> {
    let error = |message: String| Diagnostic::new(Code::LimitExceeded, span, message);
    if includers.len() <= DEEPEST {
        return (bytes > LARGEST_FILE)
            .then(|| error(format!("the includes bring in more than {} MiB of text", LARGEST_FILE >> 20)));
    }
    // Compare only the last part of each path, because `a/../a/b.h` grows with each turn of a cycle.
    let names: Vec<&str> = includers.iter().filter_map(|path| path.rsplit(['/', '\\']).next()).collect();
    Some(
        match (1..=DEEPEST / 4).find(|&period| names[DEEPEST / 2..].windows(period + 1).all(|it| it[0] == it[period])) {
            Some(period) => {
                error(format!("the includes form a cycle: {}", names[names.len() - period - 1..].join(" includes ")))
                    .help("give each of these files an `#ifndef` guard")
            }
            None => error(format!("includes nest more than {DEEPEST} deep")),
        },
    )
}
