//! Splits assembly text into words and strings.

use std::ops::Range;

/// A word, or a string with its quotes. It is empty at the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub bytes: &'a [u8],
    start: usize,
}

impl<'a> Token<'a> {
    /// Only strings and comments may hold bytes that are not UTF-8.
    pub fn text(self) -> &'a str {
        str::from_utf8(self.bytes).unwrap_or("\u{fffd}")
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    /// The contents of a string. A backslash stands for the byte after it.
    pub fn unquoted(self) -> Option<Vec<u8>> {
        let mut rest = self.bytes.strip_prefix(b"\"")?.iter();
        let mut contents = Vec::new();
        loop {
            match *rest.next()? {
                b'"' => return Some(contents),
                b'\\' => contents.push(*rest.next()?),
                byte => contents.push(byte),
            }
        }
    }

    fn is_opcode(self) -> bool {
        matches!(self.bytes, [b'O', b'p', b'A'..=b'Z', ..])
    }
}

/// Reads two tokens ahead, since line ends mean nothing and only `=` tells a result from an operand.
pub(super) struct Tokens<'a> {
    text: &'a [u8],
    ahead: [Token<'a>; 2],
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Tokens<'a> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let first = token_from(text, if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
        Tokens { text, ahead: [first, token_from(text, first.range().end)] }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead[0]
    }

    pub fn take(&mut self) -> Token<'a> {
        let [first, second] = self.ahead;
        self.ahead = [second, token_from(self.text, second.range().end)];
        first
    }

    /// Takes `%name =` if that comes next, and gives the name.
    pub fn take_result(&mut self) -> Option<Token<'a>> {
        if !self.at_result() {
            return None;
        }
        let name = self.take();
        self.take();
        Some(name)
    }

    /// Whether a word such as `!0x10000` comes next, which goes into the module as it is.
    pub fn at_raw_word(&self) -> bool {
        self.peek().bytes.starts_with(b"!")
    }

    fn at_result(&self) -> bool {
        self.ahead[0].bytes.starts_with(b"%") && self.ahead[1].bytes == b"="
    }

    pub fn at_operand(&self) -> bool {
        !(self.peek().bytes.is_empty() || self.peek().is_opcode() || self.at_result())
    }
}

/// The next token, after any space and comments.
fn token_from(text: &[u8], mut start: usize) -> Token<'_> {
    let until =
        |from: usize, stops: fn(&u8) -> bool| text[from..].iter().position(stops).map_or(text.len(), |n| from + n);
    start = until(start, |byte| !byte.is_ascii_whitespace());
    while text.get(start) == Some(&b';') {
        let line_end = until(start, |byte| matches!(byte, b'\n' | b'\r'));
        start = until(line_end, |byte| !byte.is_ascii_whitespace());
    }
    let end = match text.get(start) {
        None => start,
        Some(b'=') => start + 1,
        Some(b'"') => {
            let mut at = start + 1;
            while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            text.len().min(at + 1)
        }
        Some(_) => until(start, |byte| byte.is_ascii_whitespace() || b";=".contains(byte)),
    };
    Token { bytes: &text[start..end], start }
}
