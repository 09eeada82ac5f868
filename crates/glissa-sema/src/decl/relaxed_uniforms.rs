//! The uniforms that relaxed Vulkan rules declare differently.

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, Unit};
use glissa_language::Opaque;
use glissa_syntax::tree::Ident;

use crate::context::Context;
use crate::decl::arrays;
use crate::scopes;
use crate::scopes::{Scopes, Symbol};

/// Declares `uniform atomic_uint c;` as a `buffer uint`, which linking puts into a block. Gives `true` if nothing is
/// left to do for the declaration. That is also so if it only repeats an earlier uniform.
pub(super) fn declare(
    cx: &mut Context,
    scopes: &mut Scopes,
    unit: &mut Unit,
    name: Ident,
    ty: TypeId,
    mut qualifiers: Qualifiers,
) -> bool {
    if !cx.env.target.relaxed_vulkan || qualifiers.storage != Storage::Uniform {
        return false;
    }
    if cx.innermost(ty) != Type::Opaque(Opaque::AtomicUint) {
        let Some(Symbol::Variable(first)) = scopes.get(name.name) else { return false };
        let first = &cx.ir[first];
        return first.ty == ty && first.qualifiers.storage == Storage::Uniform && !cx.ir.types.contains_opaque(ty);
    }
    arrays::require_sized(cx, ty, name.span);
    let is_unbound = !qualifiers.layout.has(Slot::Binding) && !cx.options.auto_bindings;
    rules!(cx, MissingLayout, name.span; is_unbound => "this needs a `binding`";);
    let dimensions: Vec<_> = cx.ir.types.dimensions(ty).collect();
    let ty = dimensions.into_iter().rfold(TypeId::UINT, |ty, length| cx.ir.types.intern(Type::Array(ty, length)));
    qualifiers.storage = Storage::Buffer;
    qualifiers.flags |= Flags::COHERENT | Flags::VOLATILE;
    qualifiers.flags.set(Flags::EXPLICIT_OFFSET, qualifiers.layout.has(Slot::Offset));
    let id = cx.new_variable(name.name, name.span, ty, qualifiers);
    if scopes::declare(cx, scopes, name, Symbol::Variable(id)) {
        unit.globals.push(id);
    }
    true
}
