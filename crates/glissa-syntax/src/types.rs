//! Type specifiers, array dimensions, and the members of structures and blocks.

use glissa_language::{BasicType, Extension};
use glissa_preprocess::TokenKind;
use glissa_source::Name;
use smallvec::SmallVec;

use crate::List;
use crate::keywords::Keyword;
use crate::parser::{Parse, Parser, Reported, UnitKind};
use crate::tree::{
    Block, Declarator, Dimension, ExprId, FullType, Ident, Member, Qualifier, TypeArgument, TypeId, TypeKind,
    TypeSpecifier,
};

impl Parser<'_> {
    /// `type < arguments > [ size ] …`
    pub(crate) fn type_specifier(&mut self) -> Parse<TypeId> {
        let start = self.span();
        let mut arguments = List::EMPTY;
        let kind = match self.keyword() {
            Some(Keyword::Type(ty)) => {
                self.bump();
                if matches!(ty, BasicType::Generic(_)) && self.eat(TokenKind::Less).is_some() {
                    arguments = self.nested(|this| this.comma_separated(|this| this.type_argument(Self::unary)))?;
                    self.expect(TokenKind::Greater)?;
                }
                TypeKind::Basic(ty)
            }
            Some(Keyword::Struct) => {
                self.bump();
                TypeKind::Struct { name: self.eat_name(), members: self.members()? }
            }
            Some(Keyword::SpirvType) => TypeKind::Spirv(self.spirv_with_named_id()?),
            _ => TypeKind::Named(self.name("a type")?.name),
        };
        let dimensions = self.dimensions()?;
        Ok(self.add(TypeSpecifier { kind, arguments, dimensions, span: self.since(start) }))
    }

    pub(crate) fn type_argument(&mut self, value: fn(&mut Self) -> Parse<ExprId>) -> Parse<TypeArgument> {
        match self.keyword() {
            Some(Keyword::Type(_)) if self.kind_at(self.at + 1) == TokenKind::LeftParen => {
                value(self).map(TypeArgument::Value)
            }
            Some(Keyword::Type(_) | Keyword::SpirvType | Keyword::Struct) => {
                self.type_specifier().map(TypeArgument::Type)
            }
            _ => value(self).map(TypeArgument::Value),
        }
    }

    /// `[ conditional ] [ ] …`
    #[inline]
    pub(crate) fn dimensions(&mut self) -> Parse<List<Dimension>> {
        if self.kind() == TokenKind::LeftBracket { self.nested(Self::some_dimensions) } else { Ok(List::EMPTY) }
    }

    fn some_dimensions(&mut self) -> Parse<List<Dimension>> {
        let mut dimensions = SmallVec::<[_; 2]>::new();
        while let Some(open) = self.eat(TokenKind::LeftBracket) {
            self.deepen()?;
            let size = if self.kind() == TokenKind::RightBracket { None } else { Some(self.conditional()?) };
            dimensions.push(Dimension { size, span: open.to(self.expect(TokenKind::RightBracket)?) });
        }
        Ok(self.list(&dimensions))
    }

    /// `name { members } instance [ size ]`, after the qualifiers
    pub(crate) fn block(&mut self, qualifiers: List<Qualifier>) -> Parse<Block> {
        let name = self.eat_name().unwrap_or(Ident { name: Name::EMPTY, span: self.span() });
        let members = self.members()?;
        // Without the `;`, the type of the next declaration would pass for an instance name.
        let instance = if self.is_name_at(self.at + 1) { None } else { self.eat_name() };
        let dimensions = if instance.is_some() { self.dimensions()? } else { List::EMPTY };
        Ok(Block { qualifiers, name, members, instance, dimensions })
    }

    /// `{ member … }`
    fn members(&mut self) -> Parse<List<Member>> {
        self.expect(TokenKind::LeftBrace)?;
        let mut members = SmallVec::<[_; 8]>::new();
        let outer = self.units;
        let mut last = self.at;
        loop {
            let start = self.at;
            self.begin_unit(UnitKind::Member, &mut last);
            match self.nested(Self::member) {
                Ok(member) => members.push(member),
                Err(Reported) => {
                    self.skip_to_semicolon(start);
                    self.eat(TokenKind::Semicolon);
                }
            }
            if matches!(self.kind(), TokenKind::RightBrace | TokenKind::End) {
                self.units = outer;
                self.expect(TokenKind::RightBrace)?;
                return if members.is_empty() { Err(Reported) } else { Ok(self.list(&members)) };
            }
        }
    }

    /// `qualifiers type name [ size ] , … ;`
    pub(crate) fn member(&mut self) -> Parse<Member> {
        let qualifiers = self.qualifiers()?;
        let opens_block = !qualifiers.is_empty()
            && self.kind_at(self.at + usize::from(self.is_name_at(self.at))) == TokenKind::LeftBrace
            && self.input.directives.extensions.is_on(Extension::EXT_structured_descriptor_heap, self.span());
        let member = if opens_block {
            Member::Block(self.block(qualifiers)?)
        } else {
            let ty = FullType { qualifiers, specifier: self.type_specifier()? };
            let declarators = self.comma_separated(|this| {
                Ok(Declarator {
                    name: this.name("the name of a member")?,
                    dimensions: this.dimensions()?,
                    initializer: None,
                })
            })?;
            Member::Fields { ty, declarators }
        };
        self.semicolon()?;
        Ok(member)
    }
}
