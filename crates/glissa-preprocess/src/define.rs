//! `#define`, `#undef` and the table of macros.

use glissa_source::{Code, Diagnostic, Expansion, ExpansionId, Name, Span};
use rustc_hash::FxHashMap;

use crate::preprocessor::Preprocessor;
use crate::token::{Lexeme, Origin};
use crate::{ClientMacros, Gate, TokenKind, predefined};

const HASH_OPERATORS: Gate = Gate::desktop(130, &[]);

pub struct Macro {
    pub name: Name,
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<Name>>,
    pub body: Vec<Lexeme>,
    /// The body holds `##`.
    pub pastes: bool,
    /// Whether its expansion is being read. A macro is not expanded within itself.
    pub busy: bool,
    pub span: Span,
    pub expansion: ExpansionId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Not looked up yet, so it may still be a predefined macro.
    Unknown,
    Plain,
    Macro(u32),
    Line,
    File,
    Version,
}

#[derive(Default)]
pub struct Macros {
    /// Indexed by name.
    meanings: Vec<Meaning>,
    pub all: Vec<Macro>,
}

impl Preprocessor<'_> {
    #[inline]
    pub(crate) fn meaning(&mut self, name: Name) -> Meaning {
        match self.macros.meanings.get(name.index()) {
            None | Some(Meaning::Unknown) => self.first_meaning(name),
            Some(&meaning) => meaning,
        }
    }

    /// Looks a name up for the first time. Predefined macros are defined here, on demand, to keep start-up fast.
    #[inline(never)]
    fn first_meaning(&mut self, name: Name) -> Meaning {
        let meaning = match self.names.bytes(name) {
            // No predefined macro starts with a small letter.
            [b'a'..=b'z', ..] => Meaning::Plain,
            b"__LINE__" => Meaning::Line,
            b"__FILE__" => Meaning::File,
            b"__VERSION__" => Meaning::Version,
            _ => match predefined::value(self.names.text(name), &self.environment, self.client_macros()) {
                Some(value) => {
                    let body = vec![Lexeme::made(TokenKind::Number, self.names.intern(&value.to_string()))];
                    self.add_macro(name, Span::NONE, None, body)
                }
                None => Meaning::Plain,
            },
        };
        if self.macros.meanings.len() <= name.index() {
            self.macros.meanings.resize((name.index() + 1).next_power_of_two().max(128), Meaning::Unknown);
        }
        self.macros.meanings[name.index()] = meaning;
        meaning
    }

    fn client_macros(&self) -> ClientMacros {
        self.options.client_macros.unwrap_or_else(|| ClientMacros::of(&self.environment))
    }

    fn add_macro(&mut self, name: Name, span: Span, parameters: Option<Vec<Name>>, body: Vec<Lexeme>) -> Meaning {
        // A body that ends in `;` is a common mistake, so its place is kept for a later message.
        let semicolon = body.last().filter(|last| last.kind == TokenKind::Semicolon && !span.is_none());
        let semicolon =
            semicolon.map_or(Span::NONE, |last| self.sources.mark(last.start, last.start + 1, ExpansionId::NONE));
        let expansion = self.sources.add_expansion(Expansion { name, definition: span, semicolon });
        let pastes = body.iter().any(|lexeme| lexeme.kind == TokenKind::HashHash);
        self.macros.all.push(Macro { name, parameters, body, pastes, busy: false, span, expansion });
        Meaning::Macro(self.macros.all.len() as u32 - 1)
    }

    pub(crate) fn is_defined(&mut self, name: Name) -> bool {
        matches!(self.meaning(name), Meaning::Macro(_))
    }

    /// `# define name replacement` and `# define name(parameters) replacement`
    pub(crate) fn define(&mut self) {
        let Some((name, span)) = self.macro_name() else { return };
        let mut next = self.lex();
        let mut parameters = None;
        let mut indices = FxHashMap::default();
        if next.kind == TokenKind::LeftParen && !next.after_space {
            let Some(list) = self.parameters(&mut indices) else { return };
            parameters = Some(list);
            next = self.lex();
        } else if !next.after_space && !next.ends_line() {
            self.warn(span, Code::MacroSyntax, "a space is missing after the macro's name");
            // A `#` that touches the name is not the operator.
            if next.kind == TokenKind::Hash {
                next.kind = TokenKind::Stray;
                next.name = self.names.intern("#");
            }
        }
        let Some(body) = self.body(next, &indices) else { return };
        let previous = self.meaning(name);
        // A macro may be defined again with exactly the same parameters and body.
        if let Meaning::Macro(index) = previous {
            let old = &self.macros.all[index as usize];
            let same = |(a, b): (&Lexeme, &Lexeme)| (a.kind, a.name, a.after_space) == (b.kind, b.name, b.after_space);
            if old.parameters == parameters && old.body.len() == body.len() && old.body.iter().zip(&body).all(same) {
                return;
            }
            let text = self.names.text(name);
            let error = Diagnostic::new(Code::MacroRedefined, span, format!("`{text}` is already defined differently"));
            let error = if self.options.allows_redefinition {
                error.with_severity(glissa_source::Severity::Warning)
            } else {
                error
            };
            self.diagnostics
                .push(error.label(old.span, "first defined here").help(format!("put `#undef {text}` before this")));
        }
        // `__LINE__`, `__FILE__` and `__VERSION__` keep their meaning.
        if matches!(previous, Meaning::Plain | Meaning::Macro(_)) {
            self.macros.meanings[name.index()] = self.add_macro(name, span, parameters, body);
            if self.record.is_some() {
                self.record_definition(span, self.macros.all.len() as u32 - 1);
            }
        }
    }

    fn parameters(&mut self, indices: &mut FxHashMap<Name, usize>) -> Option<Vec<Name>> {
        let mut parameters = Vec::new();
        loop {
            let parameter = self.lex();
            match parameter.kind {
                TokenKind::RightParen if parameters.is_empty() => return Some(parameters),
                TokenKind::Identifier if indices.contains_key(&parameter.name) => {
                    let message = format!("this macro already has a parameter `{}`", self.word(parameter));
                    self.error_from(parameter.start as usize, Code::MacroSyntax, message);
                }
                TokenKind::Identifier => {
                    indices.insert(parameter.name, parameters.len());
                    parameters.push(parameter.name);
                }
                TokenKind::Ellipsis => break self.refuse_variadic(parameter),
                _ => break self.expected("a parameter name", parameter),
            }
            match self.lex() {
                Lexeme { kind: TokenKind::Comma, .. } => {}
                Lexeme { kind: TokenKind::RightParen, .. } => return Some(parameters),
                dots @ Lexeme { kind: TokenKind::Ellipsis, .. } => break self.refuse_variadic(dots),
                other => break self.expected("`,` or `)`", other),
            }
        }
        None
    }

    /// Reading stops here, since each use of the macro would be one more error.
    fn refuse_variadic(&mut self, dots: Lexeme) {
        let error = Diagnostic::new(Code::MacroSyntax, self.mark_last(dots), "GLSL has no variadic macros");
        self.abort(error.help("name each parameter, and define one macro for each number of arguments"));
    }

    fn body(&mut self, mut next: Lexeme, parameters: &FxHashMap<Name, usize>) -> Option<Vec<Lexeme>> {
        let mut body: Vec<Lexeme> = Vec::new();
        next.after_space = false;
        while !next.ends_line() {
            let previous = body.last().map(|lexeme| lexeme.kind);
            if let (TokenKind::Identifier, Some(&index)) = (next.kind, parameters.get(&next.name)) {
                next.kind = TokenKind::Parameter;
                next.name = Name::from_index(index);
            }
            let problem = match (previous, next.kind) {
                (Some(TokenKind::HashHash), TokenKind::Hash) => Some("`#` cannot follow `##`"),
                (Some(TokenKind::Hash), kind) if kind != TokenKind::Parameter => {
                    Some("`#` in a macro must be followed by one of its parameters")
                }
                _ => None,
            };
            if let Some(problem) = problem {
                self.error_from(next.start as usize, Code::MacroSyntax, problem);
                return None;
            }
            if matches!(next.kind, TokenKind::Hash | TokenKind::HashHash) && self.text.is_none() {
                let span = self.mark_last(next);
                self.require(&HASH_OPERATORS, span, &format!("`{}` in a macro", next.kind.spelling()));
            }
            if (previous, next.kind) != (Some(TokenKind::HashHash), TokenKind::HashHash) {
                body.push(Lexeme { origin: Origin::Macro, ..next });
            }
            next = self.lex();
        }
        if let Some(last) = body.pop_if(|last| matches!(last.kind, TokenKind::Hash | TokenKind::HashHash)) {
            // glslang names the line that follows.
            let rest = &self.reader.text[self.reader.at..];
            let line_end = if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
            let start = last.start as usize;
            let after = self.reader.at + line_end;
            let operator = self.mark(start, start + last.kind.spelling().len());
            let span = self.mark(after, after);
            let error = Diagnostic::new(Code::MacroSyntax, span, "a macro cannot end with `#` or `##`");
            self.diagnostics.push(error.label(operator, "this lacks an operand"));
        }
        Some(body)
    }

    /// `# undef name`
    pub(crate) fn undefine(&mut self) {
        let Some((name, _)) = self.macro_name() else { return };
        if self.is_defined(name) {
            self.macros.meanings[name.index()] = Meaning::Plain;
        }
        let next = self.lex();
        if !next.ends_line() {
            self.expected("the end of the line", next);
        }
    }

    fn macro_name(&mut self) -> Option<(Name, Span)> {
        let lexeme = self.lex();
        if lexeme.kind != TokenKind::Identifier {
            self.expected("a macro name", lexeme);
            return None;
        }
        let span = self.mark_last(lexeme);
        self.record_macro_use(lexeme);
        // The preamble has the string number -1, and may define reserved names.
        if self.reader.segment.string >= 0 {
            self.check_reserved(lexeme.name, span);
        }
        Some((lexeme.name, span))
    }

    fn check_reserved(&mut self, name: Name, span: Span) {
        let text = self.names.text(name);
        let error = |message: &str| Diagnostic::new(Code::ReservedMacro, span, message);
        let intrinsics = self.extension_state().on.contains(glissa_language::Extension::EXT_spirv_intrinsics);
        if text == "defined" {
            self.push_relaxable(error("`defined` cannot be the name of a macro"));
        } else if intrinsics {
            // That extension exists so that a header can define other extensions.
        } else if text.starts_with("GL_") {
            self.diagnostics.push(error("macro names that begin with `GL_` are reserved"));
        } else if self.environment.es_at_least(300) && matches!(text, "__LINE__" | "__FILE__" | "__VERSION__") {
            self.diagnostics.push(error("a predefined macro cannot be changed"));
        } else if text.contains("__") {
            let message = "macro names with two underscores in a row are reserved";
            if self.environment.is_es() && self.environment.version < 300 {
                self.push_relaxable(error(message));
            } else {
                self.warn(span, Code::ReservedMacro, message);
            }
        }
    }
}
