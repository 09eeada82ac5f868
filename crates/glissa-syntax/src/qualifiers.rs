//! Qualifiers and attributes.

use glissa_language::QualifierWord;
use glissa_preprocess::TokenKind;
use smallvec::SmallVec;

use crate::List;
use crate::keywords::Keyword;
use crate::parser::{Parse, Parser};
use crate::tree::{Attribute, Ident, LayoutItem, Qualifier, QualifierKind};

impl Parser<'_> {
    #[inline]
    pub(crate) fn at_qualifier(&self) -> bool {
        use Keyword::*;
        match self.keyword() {
            Some(Qualifier(QualifierWord::NonUniformEXT)) => self.kind_at(self.at + 1) != TokenKind::LeftParen,
            Some(Qualifier(_) | PrecisionQualifier(_) | Layout | Subroutine) => true,
            Some(SpirvDecorate | SpirvDecorateId | SpirvDecorateString | SpirvStorageClass) => true,
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn qualifiers(&mut self) -> Parse<List<Qualifier>> {
        if self.at_qualifier() { self.some_qualifiers() } else { Ok(List::EMPTY) }
    }

    #[inline(never)]
    fn some_qualifiers(&mut self) -> Parse<List<Qualifier>> {
        let mut qualifiers = SmallVec::<[_; 4]>::new();
        while self.at_qualifier() {
            let keyword = self.keyword();
            let start = self.bump();
            let kind = match keyword {
                Some(Keyword::Qualifier(word)) => QualifierKind::Word(word),
                Some(Keyword::PrecisionQualifier(precision)) => QualifierKind::Precision(precision),
                Some(Keyword::Layout) => QualifierKind::Layout(self.in_parentheses(Self::layout_item)?),
                Some(Keyword::Subroutine) if self.kind() != TokenKind::LeftParen => {
                    QualifierKind::Subroutine(List::EMPTY)
                }
                Some(Keyword::Subroutine) => {
                    QualifierKind::Subroutine(self.in_parentheses(|this| this.name("a subroutine type"))?)
                }
                Some(Keyword::SpirvDecorate) => QualifierKind::SpirvDecorate(self.spirv_with_number(start)?),
                Some(Keyword::SpirvDecorateId) => QualifierKind::SpirvDecorateId(self.spirv_with_number(start)?),
                Some(Keyword::SpirvDecorateString) => {
                    QualifierKind::SpirvDecorateString(self.spirv_with_number(start)?)
                }
                _ => QualifierKind::SpirvStorageClass(self.spirv_with_number(start)?),
            };
            qualifiers.push(Qualifier { kind, span: self.since(start) });
        }
        Ok(self.list(&qualifiers))
    }

    /// `( item , … )`
    fn in_parentheses<T: Copy>(&mut self, item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<List<T>>
    where
        crate::tree::Tree: crate::tree::Store<T>,
    {
        self.expect(TokenKind::LeftParen)?;
        let items = self.comma_separated(item)?;
        self.expect(TokenKind::RightParen)?;
        Ok(items)
    }

    /// `name`, `name = conditional` and `shared`
    fn layout_item(&mut self) -> Parse<LayoutItem> {
        let name = self.token().name();
        if let Some(span) = self.eat_keyword(Keyword::Qualifier(QualifierWord::Shared)) {
            return Ok(LayoutItem { name: Ident { name, span }, value: None, is_literal: false });
        }
        let name = self.name("a layout qualifier")?;
        let start = self.at + 1;
        let value = self.eat(TokenKind::Equal).map(|_| self.conditional()).transpose()?;
        Ok(LayoutItem { name, value, is_literal: self.kind_at(start) == TokenKind::Literal && self.at == start + 1 })
    }

    pub(crate) fn at_attributes(&self) -> bool {
        self.kind() == TokenKind::LeftBracket && self.kind_at(self.at + 1) == TokenKind::LeftBracket
    }

    /// `[[ name ( arguments ) , … ]]`, or nothing
    pub(crate) fn attributes(&mut self) -> Parse<List<Attribute>> {
        if !self.at_attributes() {
            return Ok(List::EMPTY);
        }
        self.at += 2;
        let attributes = self.comma_separated(|this| {
            let name = this.name("an attribute")?;
            if (this.kind(), this.kind_at(this.at + 1)) == (TokenKind::LeftParen, TokenKind::RightParen) {
                this.bump();
                return Err(this.unexpected("the attribute's value"));
            }
            let arguments = if this.kind() == TokenKind::LeftParen { this.arguments()? } else { List::EMPTY };
            Ok(Attribute { name, arguments })
        })?;
        self.expect(TokenKind::RightBracket)?;
        self.expect(TokenKind::RightBracket)?;
        Ok(attributes)
    }
}
