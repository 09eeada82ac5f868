//! Statements.

use glissa_language::Extension;
use glissa_preprocess::{Gate, TokenKind};
use glissa_source::Span;
use smallvec::SmallVec;

use crate::List;
use crate::keywords::Keyword;
use crate::parser::{Parse, Parser, Reported, UnitKind};
use crate::tree::{
    Attribute, Branch, Condition, Declaration, DeclarationKind, ExprId, FullType, Stmt, StmtId, StmtKind,
};

const SELECTION_ATTRIBUTES: Gate = Gate::extensions(&[Extension::EXT_control_flow_attributes]);
const LOOP_ATTRIBUTES: Gate = Gate::extensions(&[
    Extension::EXT_control_flow_attributes,
    Extension::EXT_control_flow_attributes2,
    Extension::QCOM_multiple_wait_queues,
]);

/// The start of something that is a declaration or an expression.
enum Opening {
    Type(FullType),
    Expression(ExprId),
}

impl Parser<'_> {
    fn statement_node(&mut self, kind: StmtKind, start: Span) -> StmtId {
        self.add(Stmt { kind, span: self.since(start) })
    }

    /// `{ statement … }`
    pub(crate) fn compound_statement(&mut self) -> Parse<StmtId> {
        let open = self.span();
        let statements = self.statement_list()?;
        Ok(self.statement_node(StmtKind::Block(statements), open))
    }

    fn statement_list(&mut self) -> Parse<List<StmtId>> {
        self.expect(TokenKind::LeftBrace)?;
        let mut statements = SmallVec::<[_; 8]>::new();
        let outer = self.units;
        let mut last = self.at;
        while !matches!(self.kind(), TokenKind::RightBrace | TokenKind::End) {
            // A run of empty statements needs only its last.
            while self.kind() == TokenKind::Semicolon && self.kind_at(self.at + 1) == TokenKind::Semicolon {
                self.bump();
            }
            self.begin_unit(UnitKind::Statement, &mut last);
            let start = self.at;
            let span = self.span();
            statements.push(self.statement().unwrap_or_else(|Reported| {
                self.recover(start);
                self.statement_node(StmtKind::Error, span)
            }));
        }
        self.units = outer;
        // What was read is still worth checking if the `}` is missing.
        let _ = self.expect(TokenKind::RightBrace);
        Ok(self.list(&statements))
    }

    pub(crate) fn statement(&mut self) -> Parse<StmtId> {
        self.nested(|this| {
            let attributes = this.statement_attributes()?;
            let start = this.span();
            let kind = match this.keyword() {
                Some(Keyword::If) => this.if_statement(attributes)?,
                Some(Keyword::Switch) => {
                    this.bump();
                    StmtKind::Switch {
                        attributes,
                        selector: this.parenthesised_expression()?,
                        body: this.statement_list()?,
                    }
                }
                Some(Keyword::While) => this.while_statement(attributes)?,
                Some(Keyword::Do) => this.do_statement(attributes)?,
                Some(Keyword::For) => this.for_statement(attributes)?,
                _ if !attributes.is_empty() => return Err(this.unexpected("`if`, `switch` or a loop after attributes")),
                None if this.kind() == TokenKind::LeftBrace => StmtKind::Block(this.statement_list()?),
                Some(keyword @ (Keyword::Case | Keyword::Default | Keyword::Return | Keyword::Jump(_))) => {
                    this.label_or_jump(keyword)?
                }
                _ => this.simple_statement()?,
            };
            Ok(this.statement_node(kind, start))
        })
    }

    fn statement_attributes(&mut self) -> Parse<List<Attribute>> {
        let start = self.span();
        let attributes = self.attributes()?;
        if !attributes.is_empty() {
            let selects = matches!(self.keyword(), Some(Keyword::If | Keyword::Switch));
            self.require(
                if selects { SELECTION_ATTRIBUTES } else { LOOP_ATTRIBUTES },
                self.since(start),
                "an attribute on a statement",
            );
        }
        Ok(attributes)
    }

    fn label_or_jump(&mut self, keyword: Keyword) -> Parse<StmtKind> {
        self.bump();
        let kind = match keyword {
            Keyword::Case => StmtKind::Case(self.expression()?),
            Keyword::Default => StmtKind::Default,
            Keyword::Jump(jump) => StmtKind::Jump(jump),
            _ if self.kind() == TokenKind::Semicolon => StmtKind::Return(None),
            _ => StmtKind::Return(Some(self.expression()?)),
        };
        match kind {
            StmtKind::Case(_) | StmtKind::Default => self.expect(TokenKind::Colon).map(|_| kind),
            _ => self.semicolon().map(|()| kind),
        }
    }

    /// `;`, `expression ;` or a declaration
    #[inline(never)]
    fn simple_statement(&mut self) -> Parse<StmtKind> {
        let start = self.span();
        if self.eat(TokenKind::Semicolon).is_some() {
            return Ok(StmtKind::Empty);
        }
        let is_declaration = self.at_qualifier()
            || matches!(
                self.keyword(),
                Some(Keyword::Precision | Keyword::SpirvInstruction | Keyword::SpirvExecutionMode { .. })
            );
        let kind = match is_declaration {
            true => self.declaration_kind()?,
            false => match self.opening()? {
                Opening::Type(ty) => self.declaration_from(ty)?,
                Opening::Expression(expression) => return self.semicolon().map(|()| StmtKind::Expression(expression)),
            },
        };
        self.end_declaration(kind, start).map(StmtKind::Declaration)
    }

    /// Parses a whole expression, or the type with which a declaration begins.
    fn opening(&mut self) -> Parse<Opening> {
        let qualifiers = self.qualifiers()?;
        let is_type = match self.keyword() {
            _ if !qualifiers.is_empty() => true,
            Some(keyword) => matches!(keyword, Keyword::Type(_) | Keyword::Struct | Keyword::SpirvType),
            // A name is a type only if another name follows it, past any brackets: `Light[2] a`, but not `a[2] = x`.
            None => self.is_name_at(self.at) && self.is_name_at(self.skip_brackets(self.at + 1)),
        };
        if !is_type {
            return self.expression().map(Opening::Expression);
        }
        let specifier = self.type_specifier()?;
        // A type with `(` after it is a constructor, so this is an expression after all.
        if qualifiers.is_empty() && self.kind() == TokenKind::LeftParen {
            return self.expression_from_type(specifier).map(Opening::Expression);
        }
        Ok(Opening::Type(FullType { qualifiers, specifier }))
    }

    /// `expression`, or `type name = initializer`
    fn condition(&mut self) -> Parse<Condition> {
        let start = self.span();
        let ty = match self.opening()? {
            Opening::Expression(expression) => return Ok(Condition::Expression(expression)),
            Opening::Type(ty) => ty,
        };
        // A variable declared in a condition must have an initialiser, and no size after its name.
        if self.is_name_at(self.at) && self.kind_at(self.at + 1) != TokenKind::Equal {
            self.bump();
            return Err(self.unexpected("`=`"));
        }
        let declarator = self.declarator()?;
        let kind = DeclarationKind::Variables { ty, declarators: self.list(&[declarator]) };
        Ok(Condition::Declaration(self.add(Declaration { kind, span: self.since(start) })))
    }

    fn parenthesised_expression(&mut self) -> Parse<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let expression = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        Ok(expression)
    }

    /// `if ( expression ) statement else if … else statement`
    fn if_statement(&mut self, mut attributes: List<Attribute>) -> Parse<StmtKind> {
        // A chain of `else if` becomes a list, so that a long chain does not count as deep nesting.
        let mut branches = SmallVec::<[_; 1]>::new();
        let otherwise = loop {
            let keyword = self.bump();
            branches.push(Branch {
                attributes,
                keyword,
                condition: self.parenthesised_expression()?,
                body: self.statement()?,
            });
            if self.eat_keyword(Keyword::Else).is_none() {
                break None;
            }
            // Attributes may stand between the two words: `else [[flatten]] if`.
            if self.keyword_at(self.skip_brackets(self.at)) != Some(Keyword::If) {
                break Some(self.statement()?);
            }
            attributes = self.statement_attributes()?;
            if self.keyword() != Some(Keyword::If) {
                return Err(self.unexpected("a statement"));
            }
        };
        Ok(StmtKind::If { branches: self.list(&branches), otherwise })
    }

    /// `while ( condition ) statement`
    fn while_statement(&mut self, attributes: List<Attribute>) -> Parse<StmtKind> {
        self.bump();
        self.expect(TokenKind::LeftParen)?;
        let condition = self.condition()?;
        self.expect(TokenKind::RightParen)?;
        Ok(StmtKind::While { attributes, condition, body: self.statement()? })
    }

    /// `do statement while ( expression ) ;`
    fn do_statement(&mut self, attributes: List<Attribute>) -> Parse<StmtKind> {
        self.bump();
        let body = self.statement()?;
        if self.eat_keyword(Keyword::While).is_none() && !self.is_at_open_end() {
            return Err(self.unexpected("`while`"));
        }
        let condition = self.parenthesised_expression()?;
        self.semicolon()?;
        Ok(StmtKind::DoWhile { attributes, body, condition })
    }

    /// `for ( simple_statement condition ; expression ) statement`
    fn for_statement(&mut self, attributes: List<Attribute>) -> Parse<StmtKind> {
        self.bump();
        self.expect(TokenKind::LeftParen)?;
        let start = self.span();
        let init = self.simple_statement()?;
        let init = self.statement_node(init, start);
        let condition = (self.kind() != TokenKind::Semicolon).then(|| self.condition()).transpose()?;
        self.expect(TokenKind::Semicolon)?;
        let step = (self.kind() != TokenKind::RightParen).then(|| self.expression()).transpose()?;
        self.expect(TokenKind::RightParen)?;
        Ok(StmtKind::For { attributes, init, condition, step, body: self.statement()? })
    }
}
