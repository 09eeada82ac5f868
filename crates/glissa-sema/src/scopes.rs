//! Nested scopes, and what each name means in them.

use glissa_ir::{StructId, TypeId, VariableId};
use glissa_source::{Name, Span};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Symbol {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(TypeId),
    /// One or more overloads.
    Function,
    /// The name of an interface block, which is taken but cannot be used.
    Block(StructId),
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub name: Name,
    pub symbol: Symbol,
    pub span: Span,
    /// One more than the place of the binding that this one hides, or 0.
    hides: u32,
}

pub(crate) struct Scopes {
    bindings: Vec<Binding>,
    /// For each name, one more than the place of its innermost binding, or 0.
    innermost: Vec<u32>,
    /// Where each open scope but the global one starts in `bindings`.
    starts: Vec<usize>,
}

impl Scopes {
    pub fn for_names(count: usize) -> Scopes {
        Scopes { bindings: Vec::with_capacity(count), innermost: vec![0; count], starts: Vec::with_capacity(16) }
    }

    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn open(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(self.bindings.len());
        for binding in self.bindings.drain(start..).rev() {
            self.innermost[binding.name.index()] = binding.hides;
        }
    }

    fn place(&self, name: Name) -> Option<usize> {
        (*self.innermost.get(name.index())? as usize).checked_sub(1)
    }

    pub fn get(&self, name: Name) -> Option<Symbol> {
        self.place(name).map(|place| self.bindings[place].symbol)
    }

    /// The binding of `name` in the innermost scope itself.
    pub fn get_here(&self, name: Name) -> Option<Binding> {
        let start = self.starts.last().copied().unwrap_or(0);
        self.place(name).filter(|&place| place >= start).map(|place| self.bindings[place])
    }

    pub fn bind(&mut self, name: Name, symbol: Symbol, span: Span) {
        if self.innermost.len() <= name.index() {
            self.innermost.resize(name.index() + 64, 0);
        }
        let hides = std::mem::replace(&mut self.innermost[name.index()], self.bindings.len() as u32 + 1);
        self.bindings.push(Binding { name, symbol, span, hides });
    }

    /// The names bound last come first.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.bindings.iter().rev().map(|binding| binding.name)
    }
}
