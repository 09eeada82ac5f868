//! What an editor needs to know of the analysis. A plain compile keeps none of it.

use glissa_ir::{FunctionId, StructId, Type, TypeId, VariableId};
use glissa_source::{Name, Span};

use crate::context::Context;
use crate::scopes::{Scopes, Symbol};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Variable(VariableId),
    /// A structure or a block.
    Struct(StructId),
    Member(StructId, u32),
    Function(FunctionId),
    /// A function of the shader or of the language, where the call does not show which overload.
    Overloads(Name),
    /// With the type that it gives.
    Swizzle(TypeId),
}

#[derive(Debug, Default)]
pub struct Record {
    /// Each name that declares something, apart from members and the parameters of prototypes, which the `Ir` places.
    pub declarations: Vec<(Span, Entity)>,
    /// The uses of names. If a token has two entries, the later is the more exact.
    pub uses: Vec<(Span, Entity)>,
    /// A name that stands where the user is typing.
    pub probe: Option<Name>,
    /// What is in scope there, innermost first, or the type before its `.`.
    pub in_scope: Option<Vec<(Name, Entity)>>,
    pub selected_from: Option<TypeId>,
}

impl Context<'_> {
    #[inline]
    pub(crate) fn record(&self, note: impl FnOnce(&mut Record)) {
        if let Some(record) = &self.record {
            note(&mut record.borrow_mut());
        }
    }

    #[inline]
    pub(crate) fn record_use(&self, span: Span, entity: Entity) {
        self.record(|record| record.uses.push((span, entity)));
    }

    #[inline]
    pub(crate) fn record_declaration(&self, span: Span, name: Name, symbol: Symbol) {
        self.record(|record| record.declarations.extend(self.entity(name, symbol).map(|entity| (span, entity))));
    }

    #[inline]
    pub(crate) fn record_lookup(&self, scopes: &Scopes, name: Name, span: Span, symbol: Option<Symbol>) {
        self.record(|record| {
            record.uses.extend(symbol.and_then(|symbol| self.entity(name, symbol)).map(|entity| (span, entity)));
            if record.probe == Some(name) && record.in_scope.is_none() {
                let known = |name| Some((name, self.entity(name, scopes.get(name)?)?));
                record.in_scope = Some(scopes.names().filter_map(known).collect());
            }
        });
    }

    /// Nothing for the stand-in of a name that is not declared.
    fn entity(&self, name: Name, symbol: Symbol) -> Option<Entity> {
        let structure = |ty| match self.innermost(ty) {
            Type::Struct(id) | Type::Reference(id) => Some(id),
            _ => None,
        };
        Some(match symbol {
            Symbol::Variable(id) if self.ir[id].span.is_none() && self.ir[id].ty == TypeId::ERROR => return None,
            Symbol::Variable(id) => Entity::Variable(id),
            Symbol::Member(block, index) => Entity::Member(structure(self.ir[block].ty)?, index),
            Symbol::Type(ty) => Entity::Struct(structure(ty)?),
            Symbol::Block(id) => Entity::Struct(id),
            Symbol::Function => Entity::Overloads(name),
        })
    }
}
