//! Nested scopes, and what each name means in them.

use glissa_ir::{StructId, TypeId, VariableId};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Ident;

use crate::context::Context;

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

    pub fn binding(&self, name: Name) -> Option<Binding> {
        self.place(name).map(|place| self.bindings[place])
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

/// Binds a name in the innermost scope, unless it is taken there.
pub(crate) fn declare(cx: &Context, scopes: &mut Scopes, name: Ident, symbol: Symbol) -> bool {
    // GLSL 1.10 keeps functions and variables apart.
    let shares = |taken| cx.env.version == 110 && (taken == Symbol::Function) != (symbol == Symbol::Function);
    if let Some(first) = scopes.get_here(name.name).filter(|first| !shares(first.symbol))
        // The stand-in for an undeclared name has no span, and a real declaration may replace it.
        && !matches!(first.symbol, Symbol::Variable(id) if cx.ir[id].span.is_none())
    {
        report_redefinition(cx, name, first.span);
        return false;
    }
    let is_closed = cx.env.es_at_least(300) && scopes.is_global();
    if is_closed && glissa_builtins::find(cx.text(name.name), &cx.env).is_some() {
        error!(
            cx,
            Redefinition,
            name.span,
            "`{}` is a built-in function, which ESSL does not let a shader replace",
            cx.text(name.name)
        );
        return false;
    }
    cx.record_declaration(name.span, name.name, symbol);
    cx.record_hiding(scopes, name.name, symbol);
    scopes.bind(name.name, symbol, name.span);
    true
}

pub(crate) fn report_redefinition(cx: &Context, name: Ident, first: Span) {
    let problem = problem!(Redefinition, name.span, "`{}` is already declared in this scope", cx.text(name.name));
    cx.report(problem.label(first, "first declared here"));
}

pub(crate) fn check_reserved(cx: &Context, name: Ident) {
    let text = cx.names.bytes(name.name);
    let prefixed = cx.is_prefixed(name.name);
    let doubled = text.array_windows().any(|pair| pair == b"__");
    if !(prefixed || doubled) || cx.is_on(glissa_language::Extension::EXT_spirv_intrinsics, name.span) {
        return;
    }
    if prefixed {
        error!(cx, ReservedName, name.span, "names that start with `gl_` belong to the language");
    }
    if doubled {
        let problem = problem!(ReservedName, name.span, "names with `__` in them are reserved");
        // ESSL 1.00 forbids them, but its drivers do not.
        let is_error = cx.env.is_es() && cx.env.version < 300 && !cx.options.legacy;
        if is_error { cx.report(problem) } else { cx.warn(problem) }
    }
}
