//! Takes one stage out of a file that holds several.
//!
//! Such a host pastes the includes in and cuts the text at its markers, before any compiler sees it. So a marker counts
//! even within an `#if`, and one in an included file holds on after that file. What is not for the stage is overwritten
//! with spaces, so that every position in a message is still that of the file.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glissa_language::Stage;
use glissa_preprocess::{IncludeRequest, Included};

use crate::Host;

const DEEPEST: usize = 64;

/// One file, as it is when it starts in a section that is wanted, or in one that is not.
#[derive(Clone)]
struct Filtered {
    text: Arc<[u8]>,
    has_wanted_part: bool,
    ends_wanted: bool,
}

/// The text that each of a shader's files has for one stage.
#[derive(Default)]
pub struct Selection {
    /// By the file's name, and whether its start is wanted.
    files: HashMap<(String, bool), Filtered>,
}

struct Selector<'a> {
    host: &'a Host,
    stage: Stage,
    find: &'a mut dyn FnMut(IncludeRequest) -> Option<Included>,
    includers: Vec<String>,
    selection: Selection,
}

/// Each line, without its end and without a byte-order mark.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    text[start..].split(|byte| matches!(byte, b'\n' | b'\r')).map(move |line| {
        let range = start..start + line.len();
        start = range.end + 1;
        range
    })
}

/// What follows `words` at the start of a line, with any space before and between them.
fn after<'a>(line: &'a [u8], words: &str) -> Option<&'a [u8]> {
    let rest = words.split(' ').try_fold(line, |rest, word| rest.trim_ascii_start().strip_prefix(word.as_bytes()))?;
    rest.first().is_none_or(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').then_some(rest)
}

fn quoted(text: &[u8]) -> Option<&str> {
    let rest = text.trim_ascii_start().strip_prefix(b"\"")?;
    str::from_utf8(&rest[..rest.iter().position(|&byte| byte == b'"')?]).ok()
}

impl Host {
    /// If the line is a marker: the stage of the section that it starts.
    pub(crate) fn marker(&self, line: &[u8]) -> Option<Option<Stage>> {
        self.markers.iter().find(|marker| after(line, &marker.0).is_some()).map(|marker| marker.1)
    }

    /// Follows the includes of `shader` through `find`. It asks for none if the host has no lines of its own.
    pub fn select(
        &self,
        stage: Stage,
        shader: &Included,
        find: &mut dyn FnMut(IncludeRequest) -> Option<Included>,
    ) -> Selection {
        let mut selector = Selector { host: self, stage, find, includers: Vec::new(), selection: Selection::default() };
        if !self.markers.is_empty() || !self.ignored_lines.is_empty() || self.optional_include.is_some() {
            selector.filter(shader, true);
        }
        selector.selection
    }
}

impl Selection {
    /// The text to compile in place of a file's own.
    pub fn text_of(&self, name: &str) -> Option<Arc<[u8]>> {
        let filtered =
            [true, false].into_iter().find_map(|starts_wanted| self.files.get(&(name.into(), starts_wanted)));
        filtered.map(|filtered| filtered.text.clone())
    }
}

impl Selector<'_> {
    fn filter(&mut self, file: &Included, starts_wanted: bool) -> Filtered {
        let key = (file.name.clone(), starts_wanted);
        if let Some(known) = self.selection.files.get(&key) {
            return known.clone();
        }
        // A file that includes itself finds this, and so does not go round in a circle.
        let unchanged =
            Filtered { text: file.text.clone(), has_wanted_part: starts_wanted, ends_wanted: starts_wanted };
        self.selection.files.insert(key.clone(), unchanged);
        self.includers.push(file.name.clone());
        let mut text = file.text.to_vec();
        let mut is_wanted = starts_wanted;
        let mut has_wanted_part = starts_wanted;
        for line in lines(&file.text) {
            let line = &mut text[line];
            if self.keeps(line, &mut is_wanted) {
                has_wanted_part = true;
            } else {
                line.fill(b' ');
            }
        }
        self.includers.pop();
        let filtered = Filtered { text: text.into(), has_wanted_part, ends_wanted: is_wanted };
        self.selection.files.insert(key, filtered.clone());
        filtered
    }

    /// Whether a line is compiled. `is_wanted` tells of the section, before the line and then after it.
    fn keeps(&mut self, line: &mut [u8], is_wanted: &mut bool) -> bool {
        let host = self.host;
        if let Some(stage) = host.marker(line) {
            *is_wanted = stage == Some(self.stage);
            return false;
        }
        if host.ignored_lines.iter().any(|ignored| after(line, ignored).is_some()) {
            return false;
        }
        // An optional include is overwritten with a plain one.
        let optional = host.optional_include.as_ref().and_then(|words| after(line, words)).map(<[u8]>::len);
        if let Some(rest) = optional {
            let end = line.len() - rest;
            line[..end].fill(b' ');
            for (byte, new) in line.iter_mut().zip(b"#include") {
                *byte = *new;
            }
        }
        match after(line, "# include").and_then(quoted).and_then(|name| self.include(name)) {
            Some(file) => {
                let filtered = self.filter(&file, *is_wanted);
                *is_wanted = filtered.ends_wanted;
                filtered.has_wanted_part
            }
            // The compiler reports a file that is missing.
            None => *is_wanted && optional.is_none(),
        }
    }

    fn include(&mut self, name: &str) -> Option<Included> {
        // A cycle through `../` gives ever new names.
        if self.includers.len() > DEEPEST || self.selection.files.len() > DEEPEST * DEEPEST {
            return None;
        }
        let includers: Vec<&str> = self.includers.iter().map(String::as_str).collect();
        (self.find)(IncludeRequest { name, system: false, includers: &includers })
    }
}
