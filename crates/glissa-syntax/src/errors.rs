//! Reports syntax errors, and skips to where parsing can go on.

use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit, Span};

use crate::keywords::Keyword;
use crate::parser::{Fault, Parse, Parser, Reported, Units};

/// More syntax errors than this in one part are not worth mending.
const MOST_FAULTS: usize = 32;

impl Parser<'_> {
    fn describe(&self) -> String {
        match self.kind() {
            TokenKind::End => "the end of the input".into(),
            TokenKind::Literal => "a literal".into(),
            TokenKind::Identifier if self.keyword().is_some() => {
                format!("the keyword `{}`", self.names.text(self.token().name()))
            }
            TokenKind::Identifier => format!("`{}`", self.names.text(self.token().name())),
            kind => format!("`{}`", kind.spelling()),
        }
    }

    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Reported {
        self.syntax_error(Diagnostic::new(
            Code::Syntax,
            self.span(),
            format!("expected {wanted}, found {}", self.describe()),
        ))
    }

    #[cold]
    pub fn missing(&mut self, kind: TokenKind) -> Parse<Span> {
        if self.is_at_open_end() {
            return Ok(self.span());
        }
        let wanted = kind.spelling();
        let previous = self.since(Span::NONE);
        let error =
            Diagnostic::new(Code::Syntax, self.span(), format!("expected `{wanted}`, found {}", self.describe()));
        let error = error.label(previous, format!("`{wanted}` belongs after this"));
        self.syntax_error(error.edit(Edit::InsertAfter(previous, wanted.into())));
        if let Some(fault) = self.faults.last_mut()
            && fault.at == self.at
        {
            fault.wanted.get_or_insert(kind);
        }
        Err(Reported)
    }

    /// Reports an error, unless it only follows from the last one.
    #[cold]
    pub fn syntax_error(&mut self, error: Diagnostic) -> Reported {
        if self.is_trial {
            self.last_error.get_or_insert(self.at);
            self.at = self.tokens.len() - 1;
            return Reported;
        }
        let cut_short = self.kind() == TokenKind::End && (self.input.truncated || self.last_error.is_some());
        if !cut_short && self.last_error.is_none_or(|last| self.at > last + 2) {
            if self.faults.len() < MOST_FAULTS && error.code == Code::Syntax {
                let Units { current: unit, previous } = self.units;
                let item = self.earlier_item;
                self.faults.push(Fault { at: self.at, error: error.clone(), wanted: None, unit, previous, item });
            }
            self.diagnostics.push(error);
        }
        self.last_error = Some(self.at);
        Reported
    }

    /// Skips to the next `;`, or to a `}` that closes something opened before the token at `start`.
    pub fn skip_to_semicolon(&mut self, start: usize) {
        let mut open = self.open_braces(start);
        loop {
            match self.kind() {
                TokenKind::End => return,
                TokenKind::Semicolon | TokenKind::RightBrace if open == 0 => return,
                TokenKind::LeftBrace => open += 1,
                TokenKind::RightBrace => open -= 1,
                _ => {}
            }
            self.bump();
        }
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    pub fn recover(&mut self, start: usize) {
        let mut open = self.open_braces(start);
        let mut in_for = self.keyword_at(start) == Some(Keyword::For);
        loop {
            let kind = self.kind();
            if kind == TokenKind::End || kind == TokenKind::RightBrace && open == 0 && self.at > start {
                break;
            }
            self.bump();
            match kind {
                TokenKind::LeftBrace => open += 1,
                TokenKind::RightBrace => open = open.saturating_sub(1),
                TokenKind::RightParen => in_for = false,
                _ => {}
            }
            let ends = kind == TokenKind::RightBrace || kind == TokenKind::Semicolon && !in_for;
            let names_instance = kind == TokenKind::RightBrace
                && self.is_name_at(self.at)
                && self.kind_at(self.at + 1) == TokenKind::Semicolon;
            if ends
                && open == 0
                && !names_instance
                && self.kind() != TokenKind::Semicolon
                && self.keyword() != Some(Keyword::Else)
            {
                break;
            }
        }
    }

    fn open_braces(&self, start: usize) -> usize {
        self.tokens[start..self.at].iter().fold(0, |open: usize, token| match token.kind {
            TokenKind::LeftBrace => open + 1,
            TokenKind::RightBrace => open.saturating_sub(1),
            _ => open,
        })
    }
}
