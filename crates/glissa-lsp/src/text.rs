//! Turns byte offsets into the protocol's positions, and back.

use std::path::{Component, Path, PathBuf};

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
    encoding: Encoding,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], encoding: Encoding) -> Lines<'a> {
        // Editors do not show a byte-order mark.
        let first = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        // A line ends in `\n`, `\r` or `\r\n`. The last counts at its `\n`.
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        Lines { text, starts: std::iter::once(first).chain(ends.map(|at| at + 1)).collect(), encoding }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.clamp(self.starts[0], self.text.len());
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        let column = match self.encoding {
            Encoding::Utf8 => before.len(),
            Encoding::Utf16 => String::from_utf8_lossy(before).encode_utf16().count(),
        };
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
        let mut column = 0;
        let past = String::from_utf8_lossy(&self.text[line.clone()]).char_indices().find_map(|(at, character)| {
            column += if self.encoding == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() };
            (column > position.character as usize).then_some(at)
        });
        past.map_or(line.end, |at| (line.start + at).min(line.end))
    }
}

pub fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Splits off the word that a text ends in, which may be empty.
pub fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1))
}

/// The name before the last `(` that is still open, and how many commas have followed.
pub fn open_call(text: &[u8]) -> Option<(&[u8], u32)> {
    let mut depth = 0;
    let mut commas = 0;
    for (at, byte) in text.iter().enumerate().rev() {
        match byte {
            b')' => depth += 1,
            b'(' if depth > 0 => depth -= 1,
            b'(' => match split_last_word(text[..at].trim_ascii_end()).1 {
                // A `(` without a name is only grouping. The commas inside it are not the call's.
                [] => commas = 0,
                name => return Some((name, commas)),
            },
            b',' if depth == 0 => commas += 1,
            b';' | b'{' | b'}' => break,
            _ => {}
        }
    }
    None
}

/// Normalises a path, so that a file has one name however an `#include` or a command line reaches it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::Prefix(drive) => normal.push(drive.as_os_str().to_ascii_lowercase()),
            part => normal.push(part),
        }
    }
    normal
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
