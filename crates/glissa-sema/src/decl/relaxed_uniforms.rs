//! The uniforms that relaxed Vulkan rules declare differently.

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId};
use glissa_language::Opaque;
use glissa_syntax::tree::Ident;

use crate::checker::Checker;
use crate::scopes::Symbol;

impl Checker<'_> {
    /// Declares `uniform atomic_uint c;` as a `buffer uint`, which linking puts into a block. Gives whether the
    /// declaration is dealt with, as is one that only repeats a uniform.
    pub(super) fn relaxed_uniform(&mut self, name: Ident, ty: TypeId, mut qualifiers: Qualifiers) -> bool {
        if !self.env.target.relaxed_vulkan || qualifiers.storage != Storage::Uniform {
            return false;
        }
        if self.innermost(ty) != Type::Opaque(Opaque::AtomicUint) {
            let Some(Symbol::Variable(first)) = self.scopes.get(name.name) else { return false };
            let first = &self.ir[first];
            return first.ty == ty
                && first.qualifiers.storage == Storage::Uniform
                && !self.ir.types.contains_opaque(ty);
        }
        self.require_sized(ty, name.span);
        let is_unbound = !qualifiers.layout.has(Slot::Binding) && !self.options.auto_bindings;
        rules!(self, MissingLayout, name.span; is_unbound => "this needs a `binding`";);
        let dimensions: Vec<_> = self.ir.types.dimensions(ty).collect();
        let ty = dimensions.into_iter().rfold(TypeId::UINT, |ty, length| self.ir.types.intern(Type::Array(ty, length)));
        qualifiers.storage = Storage::Buffer;
        qualifiers.flags |= Flags::COHERENT | Flags::VOLATILE;
        qualifiers.flags.set(Flags::EXPLICIT_OFFSET, qualifiers.layout.has(Slot::Offset));
        let id = self.new_variable(name.name, name.span, ty, qualifiers);
        if self.declare(name, Symbol::Variable(id)) {
            self.unit.globals.push(id);
        }
        true
    }
}
