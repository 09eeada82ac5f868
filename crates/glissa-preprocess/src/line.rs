//! `#line`

use glissa_language::Extension;
use glissa_source::Span;

use crate::preprocessor::Preprocessor;
use crate::{Gate, TokenKind};

pub const FILE_NAMES: Gate = Gate::extensions(&[Extension::GOOGLE_cpp_style_line_directive]);

impl Preprocessor<'_> {
    /// The line of an offset in the current file, as changed by `#line`.
    pub(crate) fn line_at(&self, offset: usize) -> i32 {
        let segment = &self.reader.segment;
        (self.sources.file(segment.file).line_of(offset as u32) as i32).wrapping_add(segment.line_shift)
    }

    /// Before GLSL 3.30, `#line n` names its own line, so the next is `n + 1`.
    pub(crate) fn line_directive_bias(&self) -> i32 {
        let names_next_line = self.environment.is_es() || self.environment.desktop_at_least(330);
        if names_next_line { 0 } else { 1 }
    }

    /// `# line number`, then a source string number or a file name
    pub(crate) fn line(&mut self, directive: Span) {
        let first = self.next_raw();
        let (Some(number), mut next) = self.evaluate(first) else { return };
        // glslang has read the line end by now. If that ends a source string, the number is for the next string.
        while next.ends_line() && self.line_end_closes_string() {
            self.enter_next_string();
        }
        let written_at = self.line_at(self.reader.at);
        let next_line = number.wrapping_add(self.line_directive_bias());
        let mut segment = self.reader.segment;
        segment.line_shift = segment.line_shift.wrapping_add(next_line.wrapping_sub(written_at).wrapping_sub(1));
        let names_source = !next.ends_line();
        if next.kind == TokenKind::String {
            self.require(&FILE_NAMES, directive, "a file name in `#line`");
            segment.name = Some(next.name);
            next = self.next_raw();
        } else if names_source {
            let (Some(string), after) = self.evaluate(next) else { return };
            // Likewise, but the lines of the next string still count from 1.
            if after.ends_line() && self.line_end_closes_string() {
                self.enter_next_string();
                segment = self.reader.segment;
            }
            segment.name = None;
            segment.string = string;
            next = after;
        }
        self.reader.segment = segment;
        self.sources.begin_segment(segment);
        self.expect_line_end(next, "#line");
        self.write_line_directive(written_at, next_line, names_source);
    }
}
