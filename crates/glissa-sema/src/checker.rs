//! The state of one unit's analysis, and the small queries that every rule uses.

use std::cell::RefCell;

use glissa_ir::{ExprId, Ir, Member, Type, TypeId, Unit};
use glissa_language::{Environment, Limit, Scalar};
use glissa_source::{Diagnostic, Diagnostics, Name, Names, Severity, Span};
use glissa_syntax::Directives;
use glissa_syntax::tree::{Ident, Tree};

use crate::Options;
use crate::builtin_variables::Builtins;
use crate::decl::{Functions, Interface, Specializations, Structs};
use crate::precision::DefaultPrecisions;
use crate::scopes::{Scopes, Symbol};
use crate::statements::Body;

pub(crate) struct Checker<'a> {
    /// The part of the shader that is being read. Nothing may keep its ids for a later one.
    pub tree: Tree,
    pub directives: &'a Directives,
    pub options: &'a Options<'a>,
    pub env: Environment,
    pub names: &'a mut Names,
    pub ir: &'a mut Ir,
    pub diagnostics: RefCell<&'a mut Diagnostics>,
    pub unit: Unit,
    pub scopes: Scopes,
    pub builtins: Builtins,
    pub functions: Functions,
    pub precisions: DefaultPrecisions,

    pub interface: Interface,
    pub body: Body,
    pub structs: Structs,
    pub constants: Specializations,
}

impl Checker<'_> {
    #[cold]
    pub fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    #[cold]
    pub fn warn(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(Diagnostic { severity: Severity::Warning, ..diagnostic });
    }

    /// An error that relaxed checking turns into a warning.
    pub fn lenient(&self, diagnostic: Diagnostic) {
        if self.options.relaxed_errors { self.warn(diagnostic) } else { self.report(diagnostic) }
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics.borrow().error_count()
    }

    /// How many errors and warnings there are so far, for [`Self::report_on_line_of`].
    pub fn report_count(&self) -> usize {
        self.diagnostics.borrow().iter().len()
    }

    /// Moves those of the reports after the first `count` that `concerns` to the line of `place`. Their marks stay.
    pub fn report_on_line_of(&self, place: Span, count: usize, concerns: impl Fn(&Diagnostic) -> bool) {
        let mut diagnostics = self.diagnostics.borrow_mut();
        diagnostics.since(count).iter_mut().filter(|it| concerns(it)).for_each(|it| it.reported_at = place);
    }

    pub fn wants_suggestions(&self) -> bool {
        self.diagnostics.borrow().wants_suggestions()
    }

    /// The name that a misspelt one was meant to be.
    pub fn nearest<'n>(&self, wanted: &str, candidates: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
        self.diagnostics.borrow().nearest(wanted, candidates)
    }

    /// What an earlier rule promises of a shader without errors. If it is missing there, that is an internal error.
    #[inline]
    #[track_caller]
    pub fn sure_or<T>(&self, promised: Option<T>, stand_in: T, span: Span) -> T {
        if promised.is_none() && self.error_count() == 0 {
            self.report(Diagnostic::internal(span, "analysis lacks something that it relies on"));
        }
        promised.unwrap_or(stand_in)
    }

    /// Desktop GLSL ignores precision, except for Vulkan.
    #[inline]
    pub fn has_precision(&self) -> bool {
        self.env.is_es() || self.env.is_vulkan()
    }

    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// Whether a name starts as those of built-in variables do.
    #[inline]
    pub fn is_prefixed(&self, name: Name) -> bool {
        self.names.bytes(name).starts_with(b"gl_")
    }

    pub fn spell(&self, ty: TypeId) -> String {
        self.ir.types.spell(ty, self.names)
    }

    pub fn limit(&self, limit: Limit) -> i64 {
        self.options.limits.get(limit).into()
    }

    /// The length of `gl_SampleMask`.
    pub fn sample_mask_words(&self) -> i64 {
        (self.limit(Limit::MaxSamples) + 31) / 32
    }

    pub fn shape(&self, ty: TypeId) -> Type {
        self.ir.types[ty]
    }

    /// The shape without any array dimensions.
    pub fn innermost(&self, ty: TypeId) -> Type {
        self.shape(self.ir.types.innermost(ty))
    }

    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.ir.types.scalar_of(ty)
    }

    /// The component type, through any arrays.
    pub fn innermost_scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.scalar(self.ir.types.innermost(ty))
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        self.ir.types.is_array(ty)
    }

    pub fn type_of(&self, expr: ExprId) -> TypeId {
        self.ir[expr].ty
    }

    pub fn span_of(&self, expr: ExprId) -> Span {
        self.ir[expr].span
    }

    pub fn is_error(&self, expr: ExprId) -> bool {
        self.ir[expr].ty == TypeId::ERROR
    }

    /// A member of the structure, block or reference `ty`.
    pub fn member(&self, ty: TypeId, index: u32) -> Option<&Member> {
        let (Type::Struct(id) | Type::Reference(id)) = self.innermost(ty) else { return None };
        self.ir.types[id].members.get(index as usize)
    }

    /// Binds a name in the innermost scope, unless it is taken there.
    pub fn declare(&mut self, name: Ident, symbol: Symbol) -> bool {
        // GLSL 1.10 keeps functions and variables apart.
        let shares = |taken| self.env.version == 110 && (taken == Symbol::Function) != (symbol == Symbol::Function);
        if let Some(first) = self.scopes.get_here(name.name).filter(|first| !shares(first.symbol))
            && !matches!(first.symbol, Symbol::Variable(id) if self.ir[id].span.is_none())
        {
            self.report_redefinition(name, first.span);
            return false;
        }
        let is_closed = self.env.is_es() && self.env.version >= 300 && self.scopes.is_global();
        if is_closed && glissa_builtins::find(self.text(name.name), &self.env).is_some() {
            error!(
                self,
                Redefinition,
                name.span,
                "`{}` is a built-in function, which ESSL does not let a shader replace",
                self.text(name.name)
            );
            return false;
        }
        self.scopes.bind(name.name, symbol, name.span);
        true
    }

    pub fn report_redefinition(&mut self, name: Ident, first: Span) {
        let problem = problem!(Redefinition, name.span, "`{}` is already declared in this scope", self.text(name.name));
        self.report(problem.label(first, "first declared here"));
    }

    pub fn check_reserved(&mut self, name: Ident) {
        let text = self.names.bytes(name.name);
        let (prefixed, doubled) = (self.is_prefixed(name.name), text.array_windows().any(|pair| pair == b"__"));
        if !(prefixed || doubled) || self.is_on(glissa_language::Extension::EXT_spirv_intrinsics, name.span) {
            return;
        }
        if prefixed {
            error!(self, ReservedName, name.span, "names that start with `gl_` belong to the language");
        }
        if doubled {
            let problem = problem!(ReservedName, name.span, "names with `__` in them are reserved");
            if self.env.is_es() && self.env.version < 300 { self.report(problem) } else { self.warn(problem) }
        }
    }
}
