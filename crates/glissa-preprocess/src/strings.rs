//! A shader that was given as several source strings. They are one text, and a token may run from one into the next.

use crate::preprocessor::Preprocessor;

/// A source string other than the first.
#[derive(Clone, Debug)]
pub struct SourceString {
    /// Its offset in the whole text.
    pub start: usize,
    pub name: Option<String>,
}

impl Preprocessor<'_> {
    /// Tells the root's reader where the next string starts.
    pub(crate) fn await_next_string(&mut self) {
        self.reader.next_string = self.later_strings.first().map_or(usize::MAX, |string| string.start);
    }

    /// Whether the line end at which the reader stands is the last thing in its string.
    pub(crate) fn line_end_closes_string(&self) -> bool {
        let length = if self.reader.text[self.reader.at..].starts_with(b"\r\n") { 2 } else { 1 };
        self.reader.at + length >= self.reader.next_string
    }

    /// Lines count from 1 again, and the string number goes up by one, even from a number that `#line` has set.
    #[cold]
    pub(crate) fn enter_next_string(&mut self) {
        if let Some(string) = self.later_strings.split_off_first() {
            let segment = &mut self.reader.segment;
            let start = string.start as u32;
            segment.line_shift = 1 - self.sources.file(segment.file).line_of(start) as i32;
            segment.string = segment.string.wrapping_add(1);
            segment.string_start = start;
            segment.name = string.name.as_deref().map(|name| self.names.intern(name));
            self.sources.begin_segment(*segment);
            if let Some(text) = &mut self.text {
                text.begin_string();
            }
        }
        self.await_next_string();
    }
}
