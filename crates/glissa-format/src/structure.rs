//! Follows brackets and statements through the tokens, to tell how far a line is indented.
//!
//! This is no parser. Macros are not expanded and the text may have errors, so every token is taken in every state.

use glissa_preprocess::TokenKind::{self, *};

use crate::pieces::Piece;

/// The types that take parameters in angle brackets.
const TEMPLATES: &str =
    "coopmat fcoopmatNV icoopmatNV ucoopmatNV coopvecNV vector tensorLayoutNV tensorViewNV tensorARM";

#[derive(Clone, Copy, Default)]
pub struct Indent {
    pub levels: usize,
    /// Spaces after those, which align the line with something above it.
    pub columns: usize,
}

impl Indent {
    pub fn deeper(self, levels: usize) -> Indent {
        Indent { levels: self.levels + levels, ..self }
    }
}

/// What a token turned out to be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Usage {
    /// A name, a literal, a closing bracket or a postfix operator.
    OperandEnd,
    Prefix,
    /// A binary operator or a comma.
    Infix,
    /// Such as `if` and `return`, or the `)` after a condition.
    Keyword,
    /// `(`, `[`, `.` or the `<` of a type's parameters.
    Opener,
    #[default]
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Bracket {
    /// Statements or members, or the file itself.
    #[default]
    Block,
    /// The parentheses after `if`, `for`, `while` or `switch`.
    Condition,
    /// Other parentheses, and square brackets.
    Group,
    /// The braces of an initializer.
    List,
    Angle,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Finished,
    /// After `if (…)`, `else` and the like.
    AwaitsBody,
    InLabel,
    Open,
}

#[derive(Clone, Default)]
struct Frame {
    bracket: Bracket,
    /// Of a line that starts with the closing bracket.
    outer: Indent,
    inner: Indent,
    /// How many `?` lack their `:`.
    questions: usize,
    // The rest is for blocks.
    is_on_one_line: bool,
    /// Whether a name may follow the `}`, as after a structure.
    is_type: bool,
    has_labels: bool,
    progress: Progress,
    /// The levels that bodies without braces add to the current statement.
    hanging: usize,
    /// Each `if` and `do` that an `else` or a `while` may yet continue, with its `hanging`.
    heads: Vec<(&'static [u8], usize)>,
    /// The line that the current statement starts on. A block that opens at its end closes at this indentation.
    anchor: Indent,
}

#[derive(Clone, Default)]
pub struct Structure<'a> {
    current: Frame,
    enclosing: Vec<Frame>,
    pub previous: Option<Piece<'a>>,
    pub usage: Usage,
    /// Whether the last token ends a line by its nature.
    ends_line: bool,
}

/// Where a token has been put.
pub struct Placement {
    pub line: Indent,
    pub starts_line: bool,
    /// Where the next token would be, if that follows on the same line.
    pub aligned: Option<Indent>,
    /// For a `{`, whether its `}` is near, and on the same line.
    pub closes_nearby: bool,
}

impl Frame {
    /// The index in `heads` of what an `else` or a `while` continues.
    fn continued_head(&self, token: &Piece) -> Option<usize> {
        let head: &[u8] = match token.text {
            b"else" => b"if",
            b"while" if self.progress == Progress::Finished => b"do",
            _ => return None,
        };
        self.heads.iter().rposition(|it| it.0 == head)
    }

    fn hanging_at(&self, token: &Piece, starts_line: bool) -> usize {
        match (self.continued_head(token), self.progress) {
            (Some(head), _) => self.heads[head].1,
            (None, Progress::Finished) => 0,
            (None, Progress::AwaitsBody) if starts_line && token.kind != LeftBrace => self.hanging + 1,
            (None, _) => self.hanging,
        }
    }
}

fn is_keyword(token: &Piece) -> bool {
    matches!(token.text, b"if" | b"else" | b"for" | b"while" | b"do" | b"switch" | b"case" | b"return")
}

fn is_label(token: &Piece) -> bool {
    matches!(token.text, b"case" | b"default")
}

impl<'a> Structure<'a> {
    pub fn depth(&self) -> usize {
        self.enclosing.len() + self.current.hanging
    }

    pub fn is_in_list(&self) -> bool {
        self.current.bracket == Bracket::List
    }

    pub fn is_angle_bracket(&self, token: &Piece) -> bool {
        match token.kind {
            Less => self.previous.is_some_and(|name| TEMPLATES.split(' ').any(|it| it.as_bytes() == name.text)),
            Greater => self.current.bracket == Bracket::Angle,
            _ => false,
        }
    }

    pub fn awaits_colon(&self) -> bool {
        self.current.questions > 0
    }

    /// How many frames lie within the one that a token closes. A `}` also closes the parentheses that were left open.
    fn closed_by(&self, token: &Piece) -> Option<usize> {
        let mut brackets = self.frames().take(self.enclosing.len()).map(|frame| frame.bracket);
        match token.kind {
            RightBrace => brackets.position(|it| matches!(it, Bracket::Block | Bracket::List)),
            RightParen | RightBracket => matches!(brackets.next()?, Bracket::Condition | Bracket::Group).then_some(0),
            Greater => (brackets.next()? == Bracket::Angle).then_some(0),
            _ => None,
        }
    }

    /// From the innermost.
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::once(&self.current).chain(self.enclosing.iter().rev())
    }

    fn closed_frame(&self, token: &Piece) -> Option<&Frame> {
        self.frames().nth(self.closed_by(token)?)
    }

    /// Whether a token starts a line even if it did not.
    pub fn breaks_before(&self, token: &Piece) -> bool {
        match self.closed_frame(token) {
            Some(frame) => frame.bracket == Bracket::Block && !frame.is_on_one_line && !self.follows(LeftBrace),
            None if self.follows(RightBrace) && self.current.continued_head(token).is_some() => false,
            None => self.ends_line && token.kind != Semicolon,
        }
    }

    pub fn follows(&self, kind: TokenKind) -> bool {
        self.previous.is_some_and(|previous| previous.kind == kind)
    }

    /// Whether a line that starts with this token goes on with the line above. A word after an operand does not: what
    /// came before is a qualifier, a type, or a macro that stands for a statement.
    fn continues(&self, token: &Piece) -> bool {
        let stands_apart = token.kind == LeftBrace || token.is_word() && self.usage == Usage::OperandEnd;
        self.current.progress == Progress::Open && !stands_apart
    }

    /// The indentation of a line that starts with this token.
    pub fn indent_of(&self, token: &Piece) -> Indent {
        self.closed_frame(token).map_or_else(|| self.indent_before(token), |frame| frame.outer)
    }

    /// The same, but a closing bracket counts as what it closes. That is for a comment above the token.
    pub fn indent_before(&self, token: &Piece) -> Indent {
        let frame = &self.current;
        if frame.bracket != Bracket::Block || is_label(token) {
            return frame.inner;
        }
        let levels = usize::from(frame.has_labels) + frame.hanging_at(token, true) + usize::from(self.continues(token));
        frame.inner.deeper(levels)
    }

    pub fn advance(&mut self, token: Piece<'a>, placement: &Placement) {
        self.ends_line = false;
        self.usage = match self.closed_by(&token) {
            Some(within) => self.close(within),
            None => {
                if self.current.bracket == Bracket::Block {
                    self.advance_statement(&token, placement);
                }
                self.take(&token, placement)
            }
        };
        self.previous = Some(token);
    }

    fn advance_statement(&mut self, token: &Piece, placement: &Placement) {
        if placement.starts_line && !self.continues(token) {
            self.current.anchor = placement.line;
        }
        let frame = &mut self.current;
        frame.hanging = frame.hanging_at(token, placement.starts_line);
        match frame.continued_head(token) {
            Some(head) => frame.heads.truncate(head),
            None if frame.progress == Progress::Finished => frame.heads.clear(),
            None => {}
        }
        match token.text {
            b"if" => frame.heads.push((b"if", frame.hanging)),
            b"do" => frame.heads.push((b"do", frame.hanging)),
            _ => {}
        }
        frame.has_labels |= is_label(token);
        frame.progress = match (token.text, frame.progress) {
            _ if is_label(token) => Progress::InLabel,
            (b"else" | b"do", _) => Progress::AwaitsBody,
            (b":", Progress::InLabel) if frame.questions == 0 => Progress::Finished,
            (_, Progress::InLabel) => Progress::InLabel,
            _ => Progress::Open,
        };
    }

    fn take(&mut self, token: &Piece, placement: &Placement) -> Usage {
        let previous = self.previous.map_or(&[][..], |previous| previous.text);
        let follows_operand = self.usage == Usage::OperandEnd;
        match token.kind {
            LeftParen if matches!(previous, b"if" | b"for" | b"while" | b"switch") => {
                self.open(Bracket::Condition, placement)
            }
            LeftParen | LeftBracket => self.open(Bracket::Group, placement),
            Less if self.is_angle_bracket(token) => self.open(Bracket::Angle, placement),
            LeftBrace if matches!(previous, b"=" | b"," | b"(" | b"$") || self.is_in_list() => {
                self.open(Bracket::List, placement);
                Usage::Other
            }
            LeftBrace => self.open_block(placement),
            // A `}` comes here if it closes nothing.
            Semicolon | RightBrace => self.end_statement(placement),
            Question => {
                self.current.questions += 1;
                Usage::Infix
            }
            Colon if self.awaits_colon() => {
                self.current.questions -= 1;
                Usage::Infix
            }
            Colon | Ellipsis => Usage::Other,
            Dot => Usage::Opener,
            Increment | Decrement if follows_operand => Usage::OperandEnd,
            Plus | Minus if follows_operand => Usage::Infix,
            Plus | Minus | Increment | Decrement | Bang | Tilde => Usage::Prefix,
            _ if is_keyword(token) => Usage::Keyword,
            Identifier | Number | String | Stray | RightParen | RightBracket => Usage::OperandEnd,
            _ => Usage::Infix,
        }
    }

    fn push(&mut self, frame: Frame) {
        self.enclosing.push(std::mem::replace(&mut self.current, frame));
    }

    fn pop(&mut self) -> Frame {
        std::mem::replace(&mut self.current, self.enclosing.pop().unwrap_or_default())
    }

    fn open(&mut self, bracket: Bracket, placement: &Placement) -> Usage {
        let inner = placement.aligned.unwrap_or(placement.line.deeper(1));
        self.push(Frame { bracket, outer: placement.line, inner, ..Frame::default() });
        Usage::Opener
    }

    fn open_block(&mut self, placement: &Placement) -> Usage {
        // A bracket that is still open here lacks its end.
        while self.current.bracket != Bracket::Block {
            self.pop();
        }
        let outer = self.current.anchor;
        let inner = outer.deeper(1);
        let is_type = self.follows(Identifier) && self.usage == Usage::OperandEnd;
        let is_on_one_line = placement.closes_nearby;
        self.push(Frame { outer, inner, anchor: inner, is_on_one_line, is_type, ..Frame::default() });
        self.ends_line = !is_on_one_line;
        Usage::Other
    }

    fn end_statement(&mut self, placement: &Placement) -> Usage {
        // Within a line it may be part of a macro's argument. At the end of one, a `)` is missing.
        while placement.aligned.is_none() && matches!(self.current.bracket, Bracket::Group | Bracket::Angle) {
            self.pop();
        }
        if self.current.bracket == Bracket::Block {
            self.finish_statement(placement.line);
        }
        Usage::Other
    }

    fn finish_statement(&mut self, line: Indent) {
        let frame = &mut self.current;
        frame.progress = Progress::Finished;
        frame.questions = 0;
        // `case 0: x = 1; break;` is a row of a table.
        let is_on_label = frame.has_labels && line.levels == frame.inner.levels;
        self.ends_line = !frame.is_on_one_line && !is_on_label;
    }

    fn close(&mut self, within: usize) -> Usage {
        for _ in 0..within {
            self.pop();
        }
        let frame = self.pop();
        match frame.bracket {
            Bracket::Block => {
                self.current.anchor = frame.outer;
                self.finish_statement(frame.outer);
                self.ends_line &= !frame.is_type;
                Usage::Other
            }
            Bracket::Condition => {
                self.current.progress = Progress::AwaitsBody;
                Usage::Keyword
            }
            _ => Usage::OperandEnd,
        }
    }
}
