//! The state of one unit's analysis, and the small queries that every rule uses.

use glissa_ir::{ExprId, FunctionId, Ir, Member, Type, TypeId, Unit, VariableId};
use glissa_language::{Environment, Limit, Scalar};
use glissa_source::{Diagnostic, Diagnostics, Name, Names, Severity, Span};
use glissa_syntax::Directives;
use glissa_syntax::tree::{Ident, Tree};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::builtin_variables::Builtins;
use crate::decl::{Defaults, Functions, Interface};
use crate::precision::DefaultPrecisions;
use crate::scopes::{Scopes, Symbol};
use crate::statements::Flow;

pub(crate) struct Checker<'a> {
    /// The part of the shader that is being read. Nothing may keep its ids for a later one.
    pub tree: Tree,
    pub directives: &'a Directives,
    pub options: &'a Options<'a>,
    pub env: Environment,
    pub names: &'a mut Names,
    pub ir: &'a mut Ir,
    pub diagnostics: &'a mut Diagnostics,
    pub unit: Unit,
    pub scopes: Scopes,
    pub builtins: Builtins,
    pub functions: Functions,
    pub precisions: DefaultPrecisions,
    pub defaults: Defaults,
    pub interface: Interface,
    pub flow: Flow,
    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    /// The one expression that stands for each specialization constant in types.
    pub length_exprs: FxHashMap<VariableId, ExprId>,
    /// The place of each member, for structures too long to search.
    pub member_places: FxHashMap<(glissa_ir::StructId, Name), u32>,
    /// How deep each structure nests, and how many parts it has when written out.
    pub struct_weights: FxHashMap<glissa_ir::StructId, (u32, u64)>,
    /// How deep the value of each derived specialization constant nests.
    pub specialization_depths: FxHashMap<VariableId, u32>,
    /// Whether anything is `precise`.
    pub has_precise: bool,
    /// Room for a layout qualifier in lower case.
    pub scratch: String,
}

impl Checker<'_> {
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    #[cold]
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..diagnostic });
    }

    /// An error that relaxed checking turns into a warning.
    pub fn lenient(&mut self, diagnostic: Diagnostic) {
        if self.options.relaxed_errors { self.warn(diagnostic) } else { self.report(diagnostic) }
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
