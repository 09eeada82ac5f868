//! Messages as text: a first line that tools parse, then the source with its labels.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style as Ink};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use glissa_source::{Region, Sources, Span};

use crate::{Message, Severity};

/// Past this many, messages get their first line only.
const MOST_SNIPPETS: usize = 100;
/// How much of a long line is shown on each side of a mark.
const MARGIN: usize = 200;
/// Marks further apart than this many bytes get a snippet each.
const NEAR: u32 = 2000;
/// A longer token is not quoted in the first line.
const LONGEST_TOKEN: usize = 64;
/// How many of the `#include` directives that lead to a message get a note.
const MOST_INCLUDE_NOTES: usize = 16;

/// The shape of a message's first line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heading {
    /// `ERROR: file:line: 'token' : text`
    #[default]
    Glslang,
    /// `file:line: error: 'token' : text`
    Glslc,
}

/// How messages are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// The form of a message's first line.
    pub heading: Heading,
    /// Put the column after the line.
    pub column: bool,
    /// The first line only.
    pub short: bool,
    /// Use ANSI colours.
    pub color: bool,
}

impl Style {
    /// Each message, followed by a line end.
    pub fn render_all(self, messages: &[Message]) -> String {
        let mut text = String::new();
        for (index, message) in messages.iter().enumerate() {
            let short = self.short || index >= MOST_SNIPPETS;
            text += &message.render(Style { short, ..self });
            text += if short { "\n" } else { "\n\n" };
        }
        text
    }
}

struct Mark {
    region: Region,
    kind: AnnotationKind,
    text: String,
}

/// Some lines of one file, with the marks on them.
struct Excerpt<'a> {
    path: &'a str,
    first_line: usize,
    text: String,
    marks: Vec<(Range<usize>, &'a Mark)>,
}

impl Excerpt<'_> {
    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let annotations = self.marks.iter().map(|(range, mark)| {
            let annotation = mark.kind.span(range.clone());
            if mark.text.is_empty() { annotation } else { annotation.label(mark.text.as_str()) }
        });
        Snippet::source(&self.text).path(self.path).line_start(self.first_line).annotations(annotations)
    }
}

impl Message {
    /// The message, without a last line end.
    pub fn render(&self, style: Style) -> String {
        let heading = self.heading(style);
        if style.short {
            return heading;
        }
        let marks = self.marks();
        let excerpts = excerpts(&self.context.sources, &marks);
        let mut group =
            Group::with_level(if self.severity() == Severity::Error { Level::ERROR } else { Level::WARNING });
        group = group.elements(excerpts.iter().map(Excerpt::snippet));
        let notes = self.include_notes().into_iter().chain(self.notes().iter().cloned());
        group = group.elements(notes.map(|note| Level::NOTE.message(note)));
        group = group.elements(self.helps().iter().map(|help| Level::HELP.message(help)));
        if group.is_empty() {
            return heading;
        }
        let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]).lines().fold(heading, |text, line| text + "\n" + &without_colons(line))
    }

    fn heading(&self, style: Style) -> String {
        let is_error = self.severity() == Severity::Error;
        let color = if is_error { AnsiColor::BrightRed } else { AnsiColor::Yellow };
        let ink = if style.color { color.on_default().bold() } else { Ink::new() };
        let place = self.location().map(|at| {
            let column = if style.column { format!(":{}", at.column) } else { String::new() };
            format!("{}:{}{column}: ", at.source, at.line)
        });
        let token = if place.is_some() { format!("'{}' : ", self.first_token()) } else { String::new() };
        let switch = self.check().map(|check| format!(" [-W{}]", check.name())).unwrap_or_default();
        let text = (token + self.text() + &switch).replace(char::is_control, " ");
        match style.heading {
            Heading::Glslang => {
                let severity = if is_error { "ERROR" } else { "WARNING" };
                format!("{ink}{severity}:{ink:#} {}{text}", place.unwrap_or_default())
            }
            Heading::Glslc => {
                let severity = if is_error { "error" } else { "warning" };
                let place = place.or_else(|| self.shader_name().map(|name| format!("{name}: ")));
                format!("{}{ink}{severity}:{ink:#} {text}", place.unwrap_or_default())
            }
        }
    }

    /// What editors expect in quotes before the text, and look for in the line. It is empty unless it is short and plain.
    fn first_token(&self) -> &str {
        let sources = &self.context.sources;
        let Some(token) = sources.region(self.diagnostic.span.start()) else { return "" };
        let bytes = &sources.file(token.file).text[token.start as usize..token.end as usize];
        let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"'\"".contains(byte);
        if bytes.len() > LONGEST_TOKEN || !bytes.iter().all(is_plain) {
            return "";
        }
        str::from_utf8(bytes).unwrap_or_default()
    }

    /// The primary mark first.
    fn marks(&self) -> Vec<Mark> {
        let sources = &self.context.sources;
        let primary = self.diagnostic.span;
        let mark =
            |span: Span, kind, text: &str| sources.region(span).map(|region| Mark { region, kind, text: text.into() });
        let labels = &self.diagnostic.labels;
        let caption = labels.iter().find(|label| label.span == primary).map_or("", |label| &label.text);
        let mut marks: Vec<Mark> = mark(primary, AnnotationKind::Primary, caption).into_iter().collect();
        for label in labels.iter().filter(|label| label.span != primary) {
            let kind = if marks.is_empty() { AnnotationKind::Primary } else { AnnotationKind::Context };
            marks.extend(mark(label.span, kind, &label.text));
        }
        if let Some(expansion) = sources.expansion(primary) {
            let text = format!("the text comes from the macro `{}`", self.context.names.text(expansion.name));
            marks.extend(mark(expansion.definition, AnnotationKind::Context, &text));
        }
        marks
    }

    fn include_notes(&self) -> Vec<String> {
        let sources = &self.context.sources;
        let note = |region: Region| {
            let file = sources.file(region.file);
            format!("included from {}, line {}", file.name, file.line_of(region.start))
        };
        sources
            .include_chain(self.diagnostic.span)
            .take(MOST_INCLUDE_NOTES)
            .filter_map(|span| sources.region(span))
            .map(note)
            .collect()
    }
}

/// The line above a snippet has `file:line:column`, which Vim would take for another error. It becomes `file, line N`.
fn without_colons(line: &str) -> Cow<'_, str> {
    let gutter = line.split(['|', '=']).next().unwrap_or_default();
    match line.rsplitn(3, ':').collect::<Vec<_>>()[..] {
        [_, number, path] if gutter.contains("--> ") || gutter.contains("::: ") => {
            format!("{path}, line {number}").into()
        }
        _ => line.into(),
    }
}

fn excerpts<'a>(sources: &'a Sources, marks: &'a [Mark]) -> Vec<Excerpt<'a>> {
    let mut groups: Vec<Vec<&Mark>> = Vec::new();
    for mark in marks {
        let is_near = |other: &Mark| {
            other.region.file == mark.region.file && other.region.start.abs_diff(mark.region.start) < NEAR
        };
        match groups.iter_mut().find(|group| is_near(group[0])) {
            Some(group) => group.push(mark),
            None => groups.push(vec![mark]),
        }
    }
    groups.into_iter().map(|group| excerpt(sources, group)).collect()
}

fn excerpt<'a>(sources: &'a Sources, marks: Vec<&'a Mark>) -> Excerpt<'a> {
    let file = sources.file(marks[0].region.file);
    let range = |mark: &Mark| mark.region.start as usize..mark.region.end.min(mark.region.start + NEAR) as usize;
    let start = marks.iter().map(|mark| range(mark).start).min().unwrap_or(0);
    let end = marks.iter().map(|mark| range(mark).end).max().unwrap_or(start);
    // The end of the input is shown after the last character rather than on a line of its own.
    let first_line = file.line_of(start.min(file.text.len().saturating_sub(1)) as u32);
    // Whole lines, unless they are long.
    let from = file.line_range(first_line).start.max(start.saturating_sub(MARGIN));
    let to = file.line_range(file.line_of(end as u32)).end.min(end + MARGIN);
    let text = same_length_text(&file.text[from..to]);
    let inside = |at: usize| text.floor_char_boundary((at - from).min(text.trim_end().len()));
    let marks = marks.into_iter().map(|mark| (inside(range(mark).start)..inside(range(mark).end), mark)).collect();
    Excerpt { path: &file.name, first_line: first_line as usize, text, marks }
}

/// Text with the same offsets as `bytes`, and line ends that the renderer knows.
fn same_length_text(bytes: &[u8]) -> String {
    let text: String =
        bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect();
    text.replace("\r\n", " \n").replace('\r', "\n")
}
