//! Replaces macros by their bodies, and rescans.

use glissa_source::{Code, Diagnostic, ExpansionId, Name};
use smallvec::SmallVec;

use crate::define::Meaning;
use crate::line::FILE_NAMES;
use crate::preprocessor::{MOST_TOKENS, Preprocessor};
use crate::token::Lexeme;
use crate::{TokenKind, scan};

/// How deep macro calls may stand within each other's arguments.
const DEEPEST_ARGUMENT: usize = 256;

/// Tokens that wait to be read before the file's.
struct Frame {
    start: usize,
    next: usize,
    end: usize,
    /// The macro that is busy until the frame is used up. A frame without one is an argument being expanded on its
    /// own, whose end is the end of the input.
    owner: Option<u32>,
}

#[derive(Default)]
pub struct Expander {
    frames: Vec<Frame>,
    /// The tokens of all frames.
    pending: Vec<Lexeme>,
    /// Emptied vectors, kept for their memory.
    spare: Vec<Vec<Lexeme>>,
    /// The same for arguments, which lie on the heap so that nested calls take little stack.
    #[expect(clippy::vec_box, reason = "each is handed out, and must not move to the stack")]
    spare_arguments: Vec<Box<Arguments>>,
    argument_depth: usize,
    produced: usize,
    /// The offset and the macro of the outermost expansion.
    pub site: (u32, ExpansionId),
}

impl Expander {
    /// Whether the next token comes from the file.
    pub fn is_idle(&self) -> bool {
        self.frames.is_empty()
    }

    /// Skips all that waits to be read.
    pub fn abandon(&mut self) {
        for frame in &mut self.frames {
            frame.next = frame.end;
        }
    }

    fn push(&mut self, tokens: &[Lexeme], owner: Option<u32>) {
        let start = self.pending.len();
        self.pending.extend_from_slice(tokens);
        self.produced += tokens.len() + 1;
        self.frames.push(Frame { start, next: start, end: self.pending.len(), owner });
    }

    fn pop(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.pending.truncate(frame.start);
        }
    }

    fn vector(&mut self) -> Vec<Lexeme> {
        self.spare.pop().unwrap_or_default()
    }

    #[inline(never)]
    fn arguments(&mut self) -> Box<Arguments> {
        self.spare_arguments.pop().unwrap_or_default()
    }

    fn recycle_arguments(&mut self, mut arguments: Box<Arguments>) {
        arguments.tokens.clear();
        arguments.written.clear();
        arguments.expanded.clear();
        self.spare_arguments.push(arguments);
    }

    fn recycle(&mut self, mut vector: Vec<Lexeme>) {
        vector.clear();
        self.spare.push(vector);
    }
}

/// The arguments of one call, as written and, where needed, expanded.
#[derive(Default)]
pub struct Arguments {
    pub tokens: Vec<Lexeme>,
    pub written: SmallVec<[(usize, usize); 8]>,
    expanded: SmallVec<[Option<(usize, usize)>; 8]>,
}

impl Preprocessor<'_> {
    /// The next token, not expanded.
    #[inline(never)]
    pub(crate) fn next_raw(&mut self) -> Lexeme {
        self.next_pending().unwrap_or_else(|| self.lex())
    }

    #[inline(always)]
    fn next_pending(&mut self) -> Option<Lexeme> {
        let lexeme = self.peek_pending()?;
        if lexeme.kind != TokenKind::End {
            self.expander.frames.last_mut()?.next += 1;
        }
        Some(lexeme)
    }

    #[inline(always)]
    fn peek_pending(&mut self) -> Option<Lexeme> {
        loop {
            let frame = self.expander.frames.last()?;
            if frame.next < frame.end {
                return Some(self.expander.pending[frame.next]);
            }
            let Some(owner) = frame.owner else { return Some(Lexeme::END) };
            self.macros.all[owner as usize].busy = false;
            self.expander.pop();
        }
    }

    /// The next token, after expanding any macros.
    #[inline(always)]
    pub(crate) fn next_expanded(&mut self) -> Lexeme {
        loop {
            let lexeme = match self.next_pending() {
                Some(lexeme) => lexeme,
                None => self.lex(),
            };
            if lexeme.kind != TokenKind::Identifier || self.meaning(lexeme.name) == Meaning::Plain {
                return lexeme;
            }
            if let Some(lexeme) = self.expand(lexeme) {
                return lexeme;
            }
        }
    }

    /// Expands the identifier that was just read. The result is `None` if a macro's body is now pending. Otherwise it
    /// is the token to use: the identifier itself, or the value of `__LINE__` and the like.
    #[inline(never)]
    pub(crate) fn expand(&mut self, lexeme: Lexeme) -> Option<Lexeme> {
        let index = match self.meaning(lexeme.name) {
            Meaning::Macro(index) if !lexeme.frozen && !self.truncated => index,
            meaning @ (Meaning::Line | Meaning::File | Meaning::Version) => return Some(self.dynamic(meaning, lexeme)),
            _ => return Some(lexeme),
        };
        let definition = &self.macros.all[index as usize];
        if definition.busy {
            // A macro's name within its own expansion stays as it is for good, even if it is read again later.
            return Some(Lexeme { frozen: true, ..lexeme });
        }
        let is_function = definition.parameters.is_some();
        let expansion = definition.expansion;
        // The name of a macro with parameters is an ordinary identifier unless `(` follows.
        if is_function && (!self.call_follows() || self.is_call_being_typed()) {
            return Some(lexeme);
        }
        self.record_macro_use(lexeme);
        // All tokens of an expansion are placed at the outermost use, the one that is written in the file.
        if lexeme.origin.is_written() && self.expander.argument_depth == 0 {
            self.expander.site = (lexeme.start, expansion);
        }
        let definition = &self.macros.all[index as usize];
        if is_function || definition.pastes {
            let mut arguments = self.expander.arguments();
            if is_function && !self.read_arguments(index, &mut arguments) {
                return None;
            }
            let mut output = self.expander.vector();
            self.substitute(index, &mut arguments, &mut output);
            // An argument that the body does not use must still expand without error.
            for parameter in 0..arguments.expanded.len() {
                self.expanded_argument(&mut arguments, Name::from_index(parameter));
            }
            self.expander.push(&output, Some(index));
            self.expander.recycle(output);
            self.expander.recycle_arguments(arguments);
        } else {
            self.expander.push(&definition.body, Some(index));
        }
        // The macro becomes busy only now, because its arguments may use it too.
        self.macros.all[index as usize].busy = true;
        if let Some(first) = self.expander.frames.last().and_then(|frame| self.expander.pending.get_mut(frame.start)) {
            first.after_space = lexeme.after_space;
        }
        self.check_size(0);
        None
    }

    /// Stops the shader if expansion, with `more` tokens on the way, has produced too much.
    pub(crate) fn check_size(&mut self, more: usize) {
        if self.expander.produced + more > MOST_TOKENS {
            self.stop_expanding(format_args!("macros expand to more than {MOST_TOKENS} tokens"));
        }
    }

    /// This is not inlined, to keep the stack frames of nested macro calls small.
    #[cold]
    #[inline(never)]
    fn stop_expanding(&mut self, message: std::fmt::Arguments) {
        let span = self.mark_last(Lexeme::END);
        self.exceed_limit(Diagnostic::new(Code::LimitExceeded, span, message.to_string()));
    }

    /// `__LINE__`, `__FILE__` and `__VERSION__`
    #[inline(never)]
    fn dynamic(&mut self, meaning: Meaning, lexeme: Lexeme) -> Lexeme {
        let segment = self.reader.segment;
        let number = match (meaning, segment.name) {
            (Meaning::Line, _) if !lexeme.origin.is_written() => self.line_at(self.reader.at.saturating_sub(1)),
            (Meaning::Line, _) => self.line_at(lexeme.start as usize),
            // As in glslang, only preprocessed text has the name. A shader that is compiled gets the number.
            (Meaning::File, Some(name)) if self.text.is_some() && self.allows(&FILE_NAMES) => {
                let span = self.mark_last(lexeme);
                self.require(&FILE_NAMES, span, "`__FILE__` as a file name");
                return Lexeme { kind: TokenKind::FileName, name, ..lexeme };
            }
            (Meaning::File, _) => segment.string,
            _ => self.environment.version.into(),
        };
        Lexeme { kind: TokenKind::Number, name: self.names.intern(&(number as u32).to_string()), ..lexeme }
    }

    fn call_follows(&mut self) -> bool {
        match self.peek_pending() {
            Some(next) => next.kind == TokenKind::LeftParen,
            None => {
                let text = &self.reader.text;
                text.get(scan::next_token(text, self.reader.at, !self.in_directive)) == Some(&b'(')
            }
        }
    }

    /// Whether the cursor is inside this macro call, which is not closed yet. It is then left unexpanded and parsed as
    /// a function call, so that completion knows the types in its arguments.
    #[inline]
    fn is_call_being_typed(&self) -> bool {
        let mut depth = 0;
        let mut closes = |byte: &u8| {
            depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
            *byte == b')' && depth == 0
        };
        self.record.is_some()
            && self.expander.is_idle()
            && self.is_being_typed()
            && !self.reader.text[self.reader.at..].iter().any(&mut closes)
    }

    /// Reads from `(` to `)`. Gives whether the macro can be expanded.
    #[inline(never)]
    fn read_arguments(&mut self, index: u32, arguments: &mut Arguments) -> bool {
        self.next_raw();
        let mut depth = 0usize;
        let mut start = 0;
        loop {
            let mut lexeme = self.next_raw();
            match lexeme.kind {
                TokenKind::End | TokenKind::Newline => {
                    let error = self.call_error(index, "has no closing `)`".into());
                    if self.in_directive {
                        self.diagnostics.push(error)
                    } else {
                        self.abort(error)
                    }
                    return false;
                }
                TokenKind::Hash if lexeme.origin.is_written() => {
                    let error = self.call_error(index, "has a directive among its arguments".into());
                    let hash = self.mark_last(lexeme);
                    self.abort(error.reported_at(hash));
                    return false;
                }
                TokenKind::Comma | TokenKind::RightParen if depth == 0 => {
                    arguments.written.push((start, arguments.tokens.len()));
                    start = arguments.tokens.len();
                    if lexeme.kind == TokenKind::RightParen {
                        break;
                    }
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Identifier => {
                    if let Meaning::Macro(inner) = self.meaning(lexeme.name) {
                        lexeme.frozen |= self.macros.all[inner as usize].busy;
                    }
                }
                _ => {}
            }
            arguments.tokens.push(lexeme);
        }
        let wanted = self.macros.all[index as usize].parameters.as_ref().map_or(0, Vec::len);
        // Unlike in C, `F()` passes no argument, even to a macro with one parameter.
        let given = if arguments.written[..] == [(0, 0)] { 0 } else { arguments.written.len() };
        if given != wanted {
            let plural = if given == 1 { "" } else { "s" };
            let error = self.call_error(index, format!("has {given} argument{plural}, but the macro takes {wanted}"));
            self.diagnostics.push(error);
        }
        arguments.written.resize(wanted, (0, 0));
        arguments.expanded.resize(wanted, None);
        true
    }

    fn call_error(&mut self, index: u32, problem: String) -> Diagnostic {
        let span = self.mark(self.expander.site.0 as usize, self.reader.at);
        let definition = &self.macros.all[index as usize];
        let message = format!("this use of `{}` {problem}", self.names.text(definition.name));
        Diagnostic::new(Code::MacroArguments, span, message).label(definition.span, "the macro is defined here")
    }

    /// The range in `arguments.tokens` of an argument with its macros expanded.
    pub(crate) fn expanded_argument(&mut self, arguments: &mut Arguments, parameter: Name) -> (usize, usize) {
        if let Some(range) = arguments.expanded[parameter.index()] {
            return range;
        }
        let (start, end) = arguments.written[parameter.index()];
        let mut range = (start, end);
        let names_macro =
            |lexeme: &Lexeme| lexeme.kind == TokenKind::Identifier && self.meaning(lexeme.name) != Meaning::Plain;
        if arguments.tokens[start..end].iter().any(names_macro) {
            if self.expander.argument_depth == DEEPEST_ARGUMENT {
                self.stop_expanding(format_args!("macro arguments nest more than {DEEPEST_ARGUMENT} deep"));
                return range;
            }
            self.expander.push(&arguments.tokens[start..end], None);
            self.check_size(0);
            self.expander.argument_depth += 1;
            range.0 = arguments.tokens.len();
            loop {
                match self.next_expanded() {
                    Lexeme { kind: TokenKind::End, .. } => break,
                    lexeme => arguments.tokens.push(lexeme),
                }
            }
            range.1 = arguments.tokens.len();
            self.expander.argument_depth -= 1;
            self.expander.pop();
        }
        arguments.expanded[parameter.index()] = Some(range);
        range
    }
}
