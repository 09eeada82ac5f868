//! What an editor and the bug checks need to know of the analysis. A plain compile keeps none of it.

use glissa_ir::{ExprId, ExprKind, FunctionId, StructId, Type, TypeId, VariableId};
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
    /// The name in each call of a built-in function, and the overload that it means.
    pub builtin_calls: Vec<(Span, glissa_builtins::Overload)>,
    /// A name that stands where the user is typing.
    pub probe: Option<Name>,
    /// What is in scope there, innermost first, or the type before its `.`.
    pub in_scope: Option<Vec<(Name, Entity)>>,
    pub selected_from: Option<TypeId>,
    /// Each operator, built-in call and `?:` that was folded: the constant that it gave, and what it was.
    pub folded: Vec<(ExprId, ExprKind)>,
    /// Each integer that was converted to a float.
    pub made_floats: Vec<(ExprId, Conversion)>,
    /// Each variable that hides another, with the place of that other's declaration.
    pub hiding: Vec<(VariableId, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Implicit,
    ByConstructor,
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

    /// Call it before the name is bound.
    #[inline]
    pub(crate) fn record_hiding(&self, scopes: &Scopes, name: Name, symbol: Symbol) {
        self.record(|record| {
            if let (Symbol::Variable(id), Some(hidden)) = (symbol, scopes.binding(name))
                && matches!(hidden.symbol, Symbol::Variable(_) | Symbol::Member(..))
            {
                record.hiding.push((id, hidden.span));
            }
        });
    }

    /// Notes that it was a constructor which converted `argument`.
    #[inline]
    pub(crate) fn record_construction(&self, argument: ExprId) {
        self.record(|record| {
            if let Some((operand, conversion)) = record.made_floats.last_mut()
                && *operand == argument
            {
                *conversion = Conversion::ByConstructor;
            }
        });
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
