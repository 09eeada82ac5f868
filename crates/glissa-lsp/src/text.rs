//! Turns byte offsets into the protocol's positions, and back.

use lsp_types::{Position, Range};

/// What the editor counts columns in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
    /// The end of each character whose bytes and units differ in number, with the units of the text up to there.
    wide: Vec<(usize, usize)>,
    is_utf8: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], encoding: Encoding) -> Lines<'a> {
        // Editors do not show a byte-order mark.
        let first = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        // A line ends in `\n`, `\r` or `\r\n`. The last counts at its `\n`.
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(first).chain(ends.map(|at| at + 1)).collect();
        let utf8 = str::from_utf8(text).ok();
        // A file that is not UTF-8 is on disk, and an editor will read it with one character for each byte.
        let characters: &mut dyn Iterator<Item = (usize, usize)> = match (utf8, encoding) {
            _ if text.is_ascii() => &mut std::iter::empty(),
            (Some(text), Encoding::Utf16) => &mut text.chars().map(|it| (it.len_utf8(), it.len_utf16())),
            (None, Encoding::Utf8) => &mut text.iter().map(|&byte| (1, char::from(byte).len_utf8())),
            _ => &mut std::iter::empty(),
        };
        let mut wide = Vec::new();
        let mut total = (0, 0);
        for (bytes, units) in characters {
            total = (total.0 + bytes, total.1 + units);
            if bytes != units {
                wide.push(total);
            }
        }
        Lines { text, starts, wide, is_utf8: utf8.is_some() }
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = &self.wide[..self.wide.partition_point(|wide| wide.0 <= offset)];
        passed.last().map_or(offset, |&(end, units)| units + offset - end)
    }

    /// Whether all editors agree on a column. In a file that is not UTF-8, two high bytes may be one character or two.
    pub fn is_column_certain(&self, offset: usize) -> bool {
        self.is_utf8 || {
            let before = &self.text[self.line(self.position(offset).line).start..offset];
            !before.windows(2).any(|pair| pair[0] >= 0x80 && pair[1] >= 0x80)
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.clamp(self.starts[0], self.text.len());
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let column = self.units_before(offset) - self.units_before(self.starts[line]);
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range::new(self.position(start as usize), self.position(end as usize))
    }

    /// The bytes of a line, without its end.
    pub fn line(&self, line: u32) -> std::ops::Range<usize> {
        let start = self.starts.get(line as usize).copied().unwrap_or(self.text.len());
        start..memchr::memchr2(b'\n', b'\r', &self.text[start..]).map_or(self.text.len(), |length| start + length)
    }

    /// A position past the end of its line stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line);
        let units = self.units_before(line.start) + position.character as usize;
        let passed = &self.wide[..self.wide.partition_point(|wide| wide.1 <= units)];
        let mut offset = passed.last().map_or(units, |&(end, before)| end + units - before).min(line.end);
        // A position within a character stands for its start.
        while self.is_utf8 && offset > line.start && self.text.get(offset).is_some_and(|byte| byte & 0xc0 == 0x80) {
            offset -= 1;
        }
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_in_the_editors_units_after_any_line_end() {
        let text = "\u{feff}a\r\nb\rc\n/*é𝄞*/ x\r\n";
        let x = text.find('x').unwrap();
        for (encoding, column) in [(Encoding::Utf16, 8), (Encoding::Utf8, 11)] {
            let lines = Lines::new(text.as_bytes(), encoding);
            assert_eq!(lines.position(x), Position::new(3, column));
            assert_eq!(lines.offset(Position::new(3, column)), x);
            assert_eq!(lines.offset(Position::new(0, 0)), 3);
            assert_eq!(lines.offset(Position::new(3, 99)), x + 1);
            assert_eq!(lines.offset(Position::new(99, 0)), text.len());
        }
    }
}
