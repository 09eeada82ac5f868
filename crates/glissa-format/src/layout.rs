//! Chooses the space before each piece.
//!
//! Lines are never joined. Every choice depends only on what formatting keeps, so a second run changes nothing.

use glissa_preprocess::TokenKind;

use crate::pieces::{self, Piece, is_line_end};
use crate::spacing::has_space;
use crate::structure::{Indent, Placement, Structure};
use crate::{Indentation, Respacing};

/// A block on one line stays so if its tokens have at most this many bytes.
const LONGEST_SHORT_BLOCK: usize = 100;
/// Past this nesting, the rest of the file is left as it is. Its indentation would grow with the square of its size.
const DEEPEST: usize = 64;
/// For the same reason, no line is aligned with a bracket that is further right than this.
const LAST_ALIGNED_COLUMN: usize = 100;

/// An open `#if`. Each of its groups starts in the same structure, as only one of them is compiled.
struct Conditional<'a> {
    at_start: Structure<'a>,
    after_first_group: Option<Structure<'a>>,
}

struct Layout<'a> {
    text: &'a [u8],
    pieces: &'a [Piece<'a>],
    indentation: Indentation,
    line_end: &'static str,
    /// Whether each token must keep its line, for the sake of `__LINE__`.
    keeps_lines: bool,
    /// Whether a comment has turned formatting off.
    is_off: bool,
    structure: Structure<'a>,
    conditionals: Vec<Conditional<'a>>,
    /// The indentation of the current line, and the characters after that so far.
    line: Indent,
    column: usize,
    /// Whether the current line does not start at that indentation, because its space was kept.
    is_line_kept: bool,
    /// Whether the current line has had only comments.
    is_line_empty: bool,
    /// Where the last piece was and now is, if it is a comment after code or goes on with one.
    trailing_comment: Option<(usize, Indent)>,
    /// The index of the next piece that is code, or of the last piece.
    next_code: usize,
}

pub fn respacings(text: &[u8], indentation: Indentation) -> Vec<Respacing> {
    let pieces = pieces::split(text);
    let mut layout = Layout::new(text, &pieces, indentation);
    let mut changes = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        // A continuation with no space around it joins two pieces into a token, which may even open a comment.
        let is_spliced = index > 0 && matches!(piece.gap, b"\\\n" | b"\\\r" | b"\\\r\n");
        if is_spliced || layout.structure.depth() + layout.conditionals.len() > DEEPEST {
            break;
        }
        if let Some(replacement) = layout.place(index)
            && replacement.as_bytes() != piece.gap
        {
            changes.push(Respacing { bytes: piece.start - piece.gap.len()..piece.start, replacement });
        }
    }
    changes
}

/// That of the first line of code within the first block that is not indented itself.
pub fn first_indentation(text: &[u8]) -> Option<Indentation> {
    let pieces = pieces::split(text);
    let mut line_starts = pieces.iter().filter(|piece| piece.is_code());
    let mut is_indented = false;
    line_starts.find(|piece| {
        if piece.follows_line_end() {
            is_indented = !piece.indentation().is_empty();
        }
        piece.kind == TokenKind::LeftBrace && !is_indented && !closes_nearby(&pieces, piece)
    })?;
    match line_starts.next().filter(|piece| piece.follows_line_end())?.indentation() {
        b"\t" => Some(Indentation::Tab),
        spaces if (2..=8).contains(&spaces.len()) && !spaces.contains(&b'\t') => {
            Some(Indentation::Spaces(spaces.len() as u8))
        }
        _ => None,
    }
}

/// Whether the block that a `{` opens is short, and ends on the same line.
fn closes_nearby(pieces: &[Piece], brace: &Piece) -> bool {
    let mut depth = 1;
    let mut length = 0;
    for piece in &pieces[pieces.partition_point(|piece| piece.start <= brace.start)..] {
        length += piece.text.len();
        if piece.follows_line_end() || length > LONGEST_SHORT_BLOCK {
            break;
        }
        match piece.kind {
            TokenKind::LeftBrace => depth += 1,
            TokenKind::RightBrace if depth == 1 => return true,
            TokenKind::RightBrace => depth -= 1,
            _ => {}
        }
    }
    false
}

/// In characters.
fn width(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl<'a> Layout<'a> {
    fn new(text: &'a [u8], pieces: &'a [Piece<'a>], indentation: Indentation) -> Layout<'a> {
        let line_end = match text.iter().position(is_line_end).map(|at| &text[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        Layout {
            text,
            pieces,
            indentation,
            line_end,
            keeps_lines: text.windows(8).any(|word| word == b"__LINE__"),
            is_off: false,
            structure: Structure::default(),
            conditionals: Vec::new(),
            line: Indent::default(),
            column: 0,
            is_line_kept: false,
            is_line_empty: true,
            trailing_comment: None,
            next_code: 0,
        }
    }

    /// Gives the space before a piece, unless that stays as it is.
    fn place(&mut self, index: usize) -> Option<String> {
        let piece = self.pieces[index];
        while self.next_code < index || !self.pieces[self.next_code].is_code() {
            self.next_code += 1;
        }
        let follows_foreign = index > 0 && self.pieces[index - 1].is_foreign();
        let is_kept = self.is_off || follows_foreign || piece.is_foreign() || piece.gap.contains(&b'\\');
        if piece.kind == TokenKind::End {
            return if is_kept { None } else { self.last_space(index) };
        }
        let must_break = piece.is_code() && !self.is_line_empty && self.structure.breaks_before(&piece);
        let starts_line = index == 0 || piece.follows_line_end() || must_break && !is_kept && !self.keeps_lines;
        let space = if starts_line { self.start_line(index) } else { self.space_in_line(index) };
        self.is_line_kept = is_kept || piece.text.iter().any(is_line_end) || self.is_line_kept && !starts_line;
        if !starts_line {
            self.column += if is_kept { piece.gap.len() } else { space.len() };
        }
        self.pass(index, starts_line);
        (!is_kept).then_some(space)
    }

    /// A file ends in one line end, unless it is empty or ends in a comment that is never closed.
    fn last_space(&self, index: usize) -> Option<String> {
        let Some(last) = index.checked_sub(1).map(|last| self.pieces[last].text) else { return Some(String::new()) };
        let is_in_comment = glissa_preprocess::raw::tokens(last)
            .last()
            .is_some_and(|token| token.kind == TokenKind::BlockComment && !token.text[2..].ends_with(b"*/"));
        let takes_line_end = is_in_comment || last.ends_with(b"\\") || last.last().is_some_and(is_line_end);
        (!takes_line_end).then(|| self.line_end.into())
    }

    fn start_line(&mut self, index: usize) -> String {
        let piece = &self.pieces[index];
        let next = &self.pieces[self.next_code];
        self.line = match self.trailing_comment {
            _ if piece.is_code() => self.structure.indent_of(piece),
            Some((column, indent)) if self.goes_on_with_comment(piece, column) => indent,
            _ => self.structure.indent_before(next),
        };
        self.column = 0;
        self.is_line_empty = true;
        let line_ends = match piece.line_ends_before() {
            count if self.keeps_lines => count,
            _ if index == 0 => 0,
            count => count.clamp(1, 2),
        };
        let mut space = self.line_end.repeat(line_ends);
        // Projects indent directives in many ways. A long comment cannot move, as its lines are part of it.
        if piece.directive.is_some() || piece.text.iter().any(is_line_end) {
            return space + &String::from_utf8_lossy(piece.indentation());
        }
        space += &match self.indentation {
            Indentation::Tab => "\t".repeat(self.line.levels),
            Indentation::Spaces(count) => " ".repeat(self.line.levels * usize::from(count)),
        };
        space + &" ".repeat(self.line.columns)
    }

    fn goes_on_with_comment(&self, piece: &Piece, column: usize) -> bool {
        piece.kind == TokenKind::LineComment && piece.line_ends_before() == 1 && piece.indentation().len() == column
    }

    fn space_in_line(&self, index: usize) -> String {
        let [previous, piece, next] = [index - 1, index, index + 1].map(|at| &self.pieces[at]);
        if piece.is_comment() && !piece.gap.is_empty() {
            // The comments after code often form a column.
            return String::from_utf8_lossy(piece.gap).into();
        }
        let has_space = if previous.is_code() && piece.is_code() {
            has_space(&self.structure, piece, next)
        } else {
            piece.kind == TokenKind::LineComment || !piece.gap.is_empty()
        };
        if has_space { " ".into() } else { String::new() }
    }

    /// Moves past a piece whose space has been chosen.
    fn pass(&mut self, index: usize, starts_line: bool) {
        let piece = self.pieces[index];
        let here = Indent { columns: self.line.columns + self.column, ..self.line };
        self.column += width(piece.text);
        self.trailing_comment = match self.trailing_comment {
            _ if self.is_line_kept => None,
            Some((column, _)) if self.goes_on_with_comment(&piece, column) => self.trailing_comment,
            _ if piece.kind == TokenKind::LineComment && !starts_line && here.columns <= LAST_ALIGNED_COLUMN => {
                self.text[..piece.start].rsplit(is_line_end).next().map(|before| (width(before), here))
            }
            _ => None,
        };
        if let Some(name) = piece.directive {
            self.pass_directive(name);
        } else if piece.is_comment() {
            self.pass_comment(piece.text);
        } else {
            let next = &self.pieces[index + 1];
            let is_last = next.follows_line_end() || next.is_comment() && self.pieces[index + 2].follows_line_end();
            // After the `{` of a list, the space is kept.
            let space = usize::from(piece.kind == TokenKind::LeftBrace && !next.gap.is_empty());
            let columns = self.line.columns + self.column + space;
            let aligned =
                if columns <= LAST_ALIGNED_COLUMN { Indent { columns, ..self.line } } else { self.line.deeper(1) };
            let placement = Placement {
                line: self.line,
                starts_line: self.is_line_empty,
                aligned: (!is_last).then_some(aligned),
                closes_nearby: piece.kind == TokenKind::LeftBrace && closes_nearby(self.pieces, &piece),
            };
            self.structure.advance(piece, &placement);
            self.is_line_empty = false;
        }
    }

    fn pass_comment(&mut self, comment: &[u8]) {
        let words = comment[2..].strip_suffix(b"*/").unwrap_or(&comment[2..]);
        match words.trim_ascii() {
            b"glissa-format off" | b"clang-format off" => self.is_off = true,
            b"glissa-format on" | b"clang-format on" => self.is_off = false,
            _ => {}
        }
    }

    /// What follows `#endif` goes on from the first group.
    fn pass_directive(&mut self, name: &[u8]) {
        match (name, self.conditionals.last_mut()) {
            (b"if" | b"ifdef" | b"ifndef", _) => {
                self.conditionals.push(Conditional { at_start: self.structure.clone(), after_first_group: None });
            }
            (b"elif" | b"else", Some(open)) => {
                let after_group = std::mem::replace(&mut self.structure, open.at_start.clone());
                open.after_first_group.get_or_insert(after_group);
            }
            (b"endif", _) => {
                if let Some(structure) = self.conditionals.pop().and_then(|open| open.after_first_group) {
                    self.structure = structure;
                }
            }
            _ => {}
        }
    }
}
