//! The shader that is checked, and questions about how it is written.

use glissa_ir::{ExprId, Ir, Unit, VariableId};
use glissa_preprocess::{Token, TokenKind};
use glissa_sema::Record;
use glissa_source::{FileId, Names, Sources, Span};

/// One analysed shader.
pub struct Shader<'a> {
    pub ir: &'a Ir,
    pub unit: &'a Unit,
    pub record: &'a Record,
    pub tokens: &'a [Token],
    pub names: &'a Names,
    pub sources: &'a Sources,
    /// The file that was compiled. The later ones are what it includes.
    pub root: FileId,
    /// Whether options move bindings, so that the stated ones are not final.
    pub shifts_bindings: bool,
    /// Whether its functions are exported.
    pub is_library: bool,
}

impl<'a> Shader<'a> {
    pub(crate) fn name_of(&self, variable: VariableId) -> &'a str {
        self.names.text(self.ir[variable].name)
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = ExprId> + use<> {
        self.unit.exprs.clone().map(ExprId::new)
    }

    /// The source of a span. For a token from a macro, that is the macro's use.
    pub(crate) fn bytes(&self, span: Span) -> &'a [u8] {
        let Some(region) = self.sources.region(span) else { return &[] };
        &self.sources.file(region.file).text[region.start as usize..region.end as usize]
    }

    /// The source of a span, if it is short enough for a message.
    pub(crate) fn quote(&self, span: Span) -> Option<&'a str> {
        const LONGEST: usize = 60;
        let bytes = self.bytes(span);
        let is_plain = bytes.len() <= LONGEST && bytes.iter().all(|byte| (b' '..=b'~').contains(byte));
        if is_plain && self.is_written(span) { str::from_utf8(bytes).ok() } else { None }
    }

    /// Whether both ends of a span are written out, and come from no macro.
    pub(crate) fn is_written(&self, span: Span) -> bool {
        self.sources.expansion(span).is_none() && self.sources.expansion(span.end()).is_none()
    }

    /// Whether a span is written out in the shader's own file. What is in a header or a macro may serve other shaders.
    pub(crate) fn is_own(&self, span: Span) -> bool {
        self.is_written(span) && self.sources.region(span).is_some_and(|region| region.file == self.root)
    }

    /// Whether a constant is given as a number, with or without a sign, and not by the name of a constant.
    pub(crate) fn is_literal(&self, expr: ExprId) -> bool {
        let span = self.ir[expr].span;
        let tokens = self.tokens_from(span).iter().take_while(|token| token.span() <= span.end());
        let mut rest = tokens.skip_while(|token| token.kind == TokenKind::Minus);
        rest.next().is_some_and(|token| token.kind == TokenKind::Literal) && rest.next().is_none()
    }

    fn index_of(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.span() < span.start())
    }

    /// The first token of a span, and all after it.
    pub(crate) fn tokens_from(&self, span: Span) -> &'a [Token] {
        &self.tokens[self.index_of(span)..]
    }

    pub(crate) fn tokens_before(&self, span: Span) -> &'a [Token] {
        &self.tokens[..self.index_of(span)]
    }

    /// Reads the parentheses after a call's name or a keyword. Gives what the commas in them separate, and the tokens
    /// from the `)` on.
    pub(crate) fn parenthesized(&self, name: Span) -> Option<(Vec<Span>, &'a [Token])> {
        let [_, opening, inside @ ..] = self.tokens_from(name) else { return None };
        if opening.kind != TokenKind::LeftParen {
            return None;
        }
        let mut items = vec![Span::NONE];
        let mut depth = 0;
        for (index, token) in inside.iter().enumerate() {
            match token.kind {
                TokenKind::RightParen if depth == 0 => return Some((items, &inside[index..])),
                TokenKind::Comma if depth == 0 => {
                    items.push(Span::NONE);
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                _ => {}
            }
            let item = items.last_mut()?;
            *item = item.to(token.span());
        }
        None
    }
}
