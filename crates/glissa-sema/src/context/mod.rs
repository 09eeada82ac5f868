//! What every rule has at hand: the target, the names, the typed nodes, and the small queries about them.

mod gates;
mod nodes;
mod reports;

use std::cell::RefCell;

use glissa_ir::{ExprId, Ir, Member, Type, TypeId};
use glissa_language::{Environment, Limit, Scalar};
use glissa_source::{Diagnostics, Name, Names, Span};
use glissa_syntax::Directives;

/// Reporting takes no `&mut`, so a rule that takes `&Context` can only accept or complain.
pub(crate) struct Context<'a> {
    pub directives: &'a Directives,
    pub options: &'a crate::Options<'a>,
    pub env: Environment,
    pub names: &'a mut Names,
    pub ir: &'a mut Ir,
    pub diagnostics: RefCell<&'a mut Diagnostics>,
    pub record: Option<RefCell<&'a mut crate::Record>>,
    /// Whether the initializer of a `const` at file scope is being read.
    pub is_in_global_constant: bool,
}

impl Context<'_> {
    /// Desktop GLSL ignores precision, except for Vulkan.
    #[inline]
    pub(crate) fn has_precision(&self) -> bool {
        self.env.is_es() || self.env.is_vulkan()
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// Whether a name starts as those of built-in variables do.
    #[inline]
    pub(crate) fn is_prefixed(&self, name: Name) -> bool {
        self.names.bytes(name).starts_with(b"gl_")
    }

    pub(crate) fn spell(&self, ty: TypeId) -> String {
        self.ir.types.spell(ty, self.names)
    }

    pub(crate) fn limit(&self, limit: Limit) -> i64 {
        self.options.limits.get(limit).into()
    }

    /// The length of `gl_SampleMask`.
    pub(crate) fn sample_mask_words(&self) -> i64 {
        (self.limit(Limit::MaxSamples) + 31) / 32
    }

    pub(crate) fn shape(&self, ty: TypeId) -> Type {
        self.ir.types[ty]
    }

    /// The shape without any array dimensions.
    pub(crate) fn innermost(&self, ty: TypeId) -> Type {
        self.shape(self.ir.types.innermost(ty))
    }

    pub(crate) fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.ir.types.scalar_of(ty)
    }

    /// The component type, through any arrays.
    pub(crate) fn innermost_scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.scalar(self.ir.types.innermost(ty))
    }

    pub(crate) fn is_array(&self, ty: TypeId) -> bool {
        self.ir.types.is_array(ty)
    }

    pub(crate) fn type_of(&self, expr: ExprId) -> TypeId {
        self.ir[expr].ty
    }

    pub(crate) fn span_of(&self, expr: ExprId) -> Span {
        self.ir[expr].span
    }

    pub(crate) fn is_error(&self, expr: ExprId) -> bool {
        self.ir[expr].ty == TypeId::ERROR
    }

    /// A member of the structure, block or reference `ty`.
    pub(crate) fn member(&self, ty: TypeId, index: u32) -> Option<&Member> {
        let (Type::Struct(id) | Type::Reference(id)) = self.innermost(ty) else { return None };
        self.ir.types[id].members.get(index as usize)
    }
}
