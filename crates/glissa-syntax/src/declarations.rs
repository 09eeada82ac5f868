//! Declarations and function definitions.

use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit, Span};
use smallvec::SmallVec;

use crate::List;
use crate::keywords::Keyword;
use crate::parser::{Parse, Parser, Reported, UnitKind};
use crate::tree::{
    Declaration, DeclarationId, DeclarationKind, Declarator, ExprKind, FullType, Ident, Initializer, Item, Parameter,
    Prototype,
};

/// How many tokens `earlier_item` may fall behind the parser before it is moved up.
const MOST_TOKENS_BACK: usize = 2000;

impl Parser<'_> {
    /// The declarations at file scope that start before the token at `end`.
    pub(crate) fn items(&mut self, end: usize) {
        let mut last = self.at;
        self.earlier_item = last;
        while self.kind() != TokenKind::End && self.at < end {
            let start = self.at;
            // What follows a function that has closed too early may pass for a few declarations.
            if self.tree.items.last().is_some_and(|item| matches!(item, Item::Function { .. }))
                || self.at - self.earlier_item > MOST_TOKENS_BACK
                || self.last_error.is_some()
            {
                self.earlier_item = last;
            }
            self.begin_unit(UnitKind::Item, &mut last);
            match self.item() {
                Ok(item) => self.tree.items.push(item),
                Err(Reported) => self.recover(start),
            }
        }
    }

    pub(crate) fn item(&mut self) -> Parse<Item> {
        if let Some(span) = self.eat(TokenKind::Semicolon) {
            return Ok(Item::Empty(span));
        }
        if self.kind() != TokenKind::Identifier && !self.at_attributes() {
            return Err(self.unexpected("a declaration"));
        }
        let start = self.span();
        match self.declaration_kind()? {
            DeclarationKind::Prototype(prototype) if self.kind() == TokenKind::LeftBrace => {
                Ok(Item::Function { prototype, body: self.compound_statement()? })
            }
            kind => self.end_declaration(kind, start).map(Item::Declaration),
        }
    }

    pub(crate) fn end_declaration(&mut self, kind: DeclarationKind, start: Span) -> Parse<DeclarationId> {
        self.semicolon()?;
        Ok(self.add(Declaration { kind, span: self.since(start) }))
    }

    /// A declaration without its `;`.
    pub(crate) fn declaration_kind(&mut self) -> Parse<DeclarationKind> {
        match self.keyword() {
            Some(Keyword::Precision) => {
                self.bump();
                let Some(Keyword::PrecisionQualifier(precision)) = self.keyword() else {
                    return Err(self.unexpected("`lowp`, `mediump` or `highp`"));
                };
                self.bump();
                return Ok(DeclarationKind::Precision { precision, ty: self.type_specifier()? });
            }
            Some(Keyword::SpirvExecutionMode { by_id }) => {
                let keyword = self.bump();
                return Ok(DeclarationKind::SpirvExecutionMode { by_id, arguments: self.spirv_with_number(keyword)? });
            }
            Some(Keyword::SpirvInstruction) => return self.decorated_prototype(),
            None if self.at_attributes() => return self.decorated_prototype(),
            _ => {}
        }
        let qualifiers = self.qualifiers()?;
        // Three forms have qualifiers and no type: `uniform Name { … }`, `invariant a, b;` and `layout(…) in;`.
        if !qualifiers.is_empty() {
            match (self.is_name_at(self.at), self.kind_at(self.at + 1)) {
                (true, TokenKind::LeftBrace) => return self.block(qualifiers).map(DeclarationKind::Block),
                (true, TokenKind::Comma | TokenKind::Semicolon) => {
                    let names = self.comma_separated(|this| this.name("a name"))?;
                    return Ok(DeclarationKind::Qualifiers { qualifiers, names });
                }
                _ if self.kind() == TokenKind::Semicolon => {
                    return Ok(DeclarationKind::Qualifiers { qualifiers, names: List::EMPTY });
                }
                _ => {}
            }
        }
        let specifier = self.type_specifier()?;
        self.declaration_from(FullType { qualifiers, specifier })
    }

    /// What follows the type: nothing, variables or a prototype.
    pub(crate) fn declaration_from(&mut self, ty: FullType) -> Parse<DeclarationKind> {
        if self.kind() == TokenKind::Semicolon {
            return Ok(DeclarationKind::Variables { ty, declarators: List::EMPTY });
        }
        if self.kind_at(self.at + 1) == TokenKind::LeftParen && self.is_name_at(self.at) {
            let name = self.name("a name")?;
            return self.prototype(ty, name).map(DeclarationKind::Prototype);
        }
        // The grammar allows `float, x;`.
        self.eat(TokenKind::Comma);
        Ok(DeclarationKind::Variables { ty, declarators: self.comma_separated(Self::declarator)? })
    }

    /// `name [ size ] = initializer`
    pub(crate) fn declarator(&mut self) -> Parse<Declarator> {
        let name = self.name("a name")?;
        let dimensions = self.dimensions()?;
        let start = self.at;
        // The variable is still declared after an error, so that its uses raise no more.
        let initializer = self.initializer().unwrap_or_else(|Reported| {
            let equals = self.tokens[start].span();
            self.skip_to_semicolon(start);
            Some(Initializer { equals, value: self.node(ExprKind::Error, equals) })
        });
        Ok(Declarator { name, dimensions, initializer })
    }

    fn initializer(&mut self) -> Parse<Option<Initializer>> {
        let Some(equals) = self.eat(TokenKind::Equal) else { return Ok(None) };
        Ok(Some(Initializer { equals, value: self.initializer_value()? }))
    }

    /// `spirv_instruction ( … ) [[ attributes ]] prototype`
    fn decorated_prototype(&mut self) -> Parse<DeclarationKind> {
        let is_instruction = self.keyword() == Some(Keyword::SpirvInstruction);
        let instruction = is_instruction.then(|| self.spirv_with_named_id()).transpose()?;
        let before = self.attributes()?;
        let result = FullType { qualifiers: self.qualifiers()?, specifier: self.type_specifier()? };
        let name = self.name("the name of a function")?;
        let prototype = self.prototype(result, name)?;
        // Attributes may stand both before and after a prototype, and the tree has one list for them.
        let attributes = [&self.tree[before], &self.tree[prototype.attributes]].concat();
        Ok(DeclarationKind::Prototype(Prototype { instruction, attributes: self.list(&attributes), ..prototype }))
    }

    /// `( parameter , … ) [[ attributes ]]`
    fn prototype(&mut self, result: FullType, name: Ident) -> Parse<Prototype> {
        self.expect(TokenKind::LeftParen)?;
        let mut parameters = SmallVec::<[_; 4]>::new();
        let mut variadic = None;
        let mut more = self.kind() != TokenKind::RightParen;
        while more && variadic.is_none() {
            parameters.push(self.parameter()?);
            more = self.eat(TokenKind::Comma).is_some();
            variadic = if more { self.eat(TokenKind::Ellipsis) } else { None };
        }
        self.expect(TokenKind::RightParen)?;
        let parameters = self.list(&parameters);
        Ok(Prototype { result, name, parameters, variadic, attributes: self.attributes()?, instruction: None })
    }

    /// Reports the `&` of `vec3& c`, and goes on without it.
    #[cold]
    fn reference_parameter(&mut self, start: Span) {
        let mark = self.bump();
        let error = Diagnostic::new(Code::Syntax, mark, "GLSL has no references or pointers");
        let error = error.help("write `inout` before the type, or `out` if the function only writes it");
        self.diagnostics
            .push(error.edit(Edit::InsertBefore(start, "inout ".into())).edit(Edit::Replace(mark, " ".into())));
    }

    /// `qualifiers type name [ size ] = initializer`
    fn parameter(&mut self) -> Parse<Parameter> {
        let start = self.span();
        let ty = FullType { qualifiers: self.qualifiers()?, specifier: self.type_specifier()? };
        if matches!(self.kind(), TokenKind::Ampersand | TokenKind::Star) && self.is_name_at(self.at + 1) {
            self.reference_parameter(start);
        }
        let name = self.eat_name();
        let (dimensions, default) =
            if name.is_some() { (self.dimensions()?, self.initializer()?) } else { (List::EMPTY, None) };
        Ok(Parameter { ty, name, dimensions, default, span: self.since(start) })
    }
}
