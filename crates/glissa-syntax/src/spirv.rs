//! The `spirv_…(…)` forms of GL_EXT_spirv_intrinsics.

use glissa_preprocess::{Literal, TokenKind};
use glissa_source::{Code, Diagnostic, Span};

use crate::parser::{Parse, Parser};
use crate::tree::{Ident, Spirv, TypeArgument};
use crate::{Id, List};

impl Parser<'_> {
    /// `keyword ( requirements , set = "…" , id = number , operands )`
    pub(crate) fn spirv_with_named_id(&mut self) -> Parse<Id<Spirv>> {
        let keyword = self.bump();
        self.spirv(keyword, false)
    }

    /// `( requirements , number , operands )`, after the keyword
    pub(crate) fn spirv_with_number(&mut self, keyword: Span) -> Parse<Id<Spirv>> {
        self.spirv(keyword, true)
    }

    fn spirv(&mut self, keyword: Span, leads_with_number: bool) -> Parse<Id<Spirv>> {
        let mut spirv = Spirv {
            extensions: List::EMPTY,
            capabilities: List::EMPTY,
            set: None,
            id: None,
            operands: List::EMPTY,
            span: keyword,
        };
        let mut operands = Vec::new();
        self.expect(TokenKind::LeftParen)?;
        self.nested(|this| {
            loop {
                if operands.is_empty() && this.is_name_at(this.at) && this.kind_at(this.at + 1) == TokenKind::Equal {
                    this.spirv_setting(&mut spirv)?;
                } else if leads_with_number && spirv.id.is_none() {
                    spirv.id = Some(this.conditional()?);
                } else {
                    operands.push(this.type_argument(Self::conditional)?);
                }
                if this.eat(TokenKind::Comma).is_none() {
                    return Ok(());
                }
            }
        })?;
        if leads_with_number && spirv.id.is_none() {
            return Err(self.unexpected("`,` and a number"));
        }
        spirv.span = keyword.to(self.expect(TokenKind::RightParen)?);
        spirv.operands = self.list::<TypeArgument>(&operands);
        Ok(self.add(spirv))
    }

    /// `extensions = [ "…" , … ]`, `capabilities = [ number , … ]`, `set = "…"` and `id = number`
    fn spirv_setting(&mut self, spirv: &mut Spirv) -> Parse<()> {
        let key = self.name("a name")?;
        self.bump();
        match self.names.text(key.name) {
            "extensions" if spirv.extensions.is_empty() => {
                self.expect(TokenKind::LeftBracket)?;
                spirv.extensions = self.comma_separated(Self::string)?;
                self.expect(TokenKind::RightBracket)?;
            }
            "capabilities" if spirv.capabilities.is_empty() => {
                self.expect(TokenKind::LeftBracket)?;
                spirv.capabilities = self.comma_separated(Self::conditional)?;
                self.expect(TokenKind::RightBracket)?;
            }
            "set" if spirv.set.is_none() => spirv.set = Some(self.string()?),
            "id" if spirv.id.is_none() => spirv.id = Some(self.conditional()?),
            _ => {
                let message = "expected `extensions`, `capabilities`, `set` or `id`, each at most once";
                return Err(self.syntax_error(Diagnostic::new(Code::Syntax, key.span, message)));
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Parse<Ident> {
        match (self.kind() == TokenKind::Literal).then(|| self.input.literals[self.token().literal()]) {
            Some(Literal::String(name)) => Ok(Ident { name, span: self.bump() }),
            _ => Err(self.unexpected("a string")),
        }
    }
}
