//! Redeclaring `gl_PerVertex` and the other built-in blocks.

use glissa_ir::{Flags, Length, Member, Modes, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Block;

use crate::builtins::redeclarations;
use crate::checker::Checker;
use crate::context::Context;
use crate::interface::{Interface, block_layout, claims, io_arrays, layout_rules};
use crate::scopes::Symbol;
use crate::{builtins, features};

fn builtin_block_named(checker: &mut Checker, block: &Block, storage: Storage) -> Option<VariableId> {
    let is_passed_through = checker.unit.layout.modes.contains(Modes::GEOMETRY_PASSTHROUGH) && storage == Storage::In;
    let name = match block.instance {
        None if is_passed_through => checker.cx.names.intern(Builtin::In.name()),
        instance => instance.unwrap_or(block.name).name,
    };
    let Symbol::Variable(id) = builtins::builtin_variable(checker, name)? else { return None };
    let definition = checker.cx.ir.types.struct_of(checker.cx.ir[id].ty)?;
    (definition.name == block.name.name && checker.cx.ir[id].qualifiers.storage == storage).then_some(id)
}

/// Redeclares a built-in block. `dimensions` carries the instance's array sizes, as arrays of `void`.
pub(crate) fn redeclare_builtin_block(
    checker: &mut Checker,
    block: &Block,
    mut qualifiers: Qualifiers,
    mut members: Vec<Member>,
    dimensions: TypeId,
) {
    let span = block.name.span;
    checker.cx.require(&features::BUILTIN_BLOCK, span);
    let found = builtin_block_named(checker, block, qualifiers.storage);
    let Some((id, definition)) = found.and_then(|id| Some((id, checker.cx.ir.types.struct_id(checker.cx.ir[id].ty)?)))
    else {
        return error!(
            checker.cx,
            BadRedeclaration,
            span,
            "this stage has no built-in `{}` block of these names",
            qualifiers.storage.keyword()
        );
    };
    // The tessellation stages may use `gl_in` before they redeclare it.
    if !checker.builtins.redeclared.insert(id)
        || checker.cx.ir[id].used
            && checker.builtins.adopted.contains(&id)
            && (block.instance.is_none()
                || !matches!(checker.cx.env.stage, Stage::TessControl | Stage::TessEvaluation)
                || qualifiers.storage == Storage::Out)
    {
        return error!(checker.cx, BadRedeclaration, span, "a built-in block is redeclared once, before any use");
    }
    checker.interface.note_elements_matter(id);
    builtins::adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
    let mut layout = checker.interface.defaults(qualifiers.storage).layout;
    layout.overlay(&qualifiers.layout);
    for slot in [Slot::Location, Slot::Component, Slot::Set, Slot::Binding, Slot::InputAttachmentIndex] {
        layout.clear(slot);
    }
    qualifiers.layout = layout;
    block_layout::assign_xfb_offsets(&checker.cx, &mut qualifiers, &mut members);
    for new in &members {
        let known = checker.cx.ir.types[definition].members.iter().any(|old| old.name == new.name);
        rules!(checker.cx, BadRedeclaration, span;
            !known => "the built-in block has no member `{}`", checker.cx.text(new.name);
        );
    }
    // The members keep the built-in block's order. Those that are left out stay in the type, hidden.
    for index in 0..checker.cx.ir.types[definition].members.len() {
        let mut old = checker.cx.ir.types[definition].members[index].clone();
        match members.iter().find(|new| new.name == old.name) {
            Some(new) => redeclare_member(
                &mut checker.cx,
                &mut checker.interface,
                &mut checker.unit,
                &mut old,
                new,
                &qualifiers,
                span,
            ),
            None => old.hidden = true,
        }
        checker.cx.ir.types[definition].members[index] = old;
    }
    let own = &mut checker.cx.ir[id].qualifiers;
    own.layout.overlay(&qualifiers.layout);
    own.flags |= qualifiers.flags & Flags::PASSTHROUGH;
    checker.cx.ir.types[definition].block = Some(*own);
    if let (Some(buffer), Some(stride)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
        claims::set_xfb_stride(&checker.cx, &mut checker.unit, buffer, stride, span);
    }
    if block.instance.is_some() {
        resize_builtin_block(&mut checker.cx, &mut checker.interface, &checker.unit, id, dimensions, span);
    } else if checker.cx.is_array(checker.cx.ir[id].ty) {
        // `layout(passthrough) in gl_PerVertex { … };` is one vertex, without a name.
        checker.interface.forget_io_array(id);
        checker.cx.ir[id].name = Name::EMPTY;
        checker.cx.ir[id].ty = checker.cx.ir.types.innermost(checker.cx.ir[id].ty);
    }
}

fn resize_builtin_block(
    cx: &mut Context,
    interface: &mut Interface,
    unit: &Unit,
    id: VariableId,
    dimensions: TypeId,
    span: Span,
) {
    let [old, new] = [cx.ir[id].ty, dimensions].map(|ty| cx.ir.types.dimensions(ty).next());
    match (old, new) {
        (Some(Length::Implicit(_)), Some(Length::Implicit(_))) | (None, None) => {}
        (Some(Length::Implicit(open)), Some(length)) => {
            cx.ir.types.implicit[open].given = Some(length);
            io_arrays::size_io_array(cx, interface, unit, id, span);
        }
        (Some(_), Some(Length::Implicit(_))) => {}
        _ => {
            rules!(cx, BadRedeclaration, span;
                old != new => "a redeclaration cannot change the dimensions of a built-in block";
            )
        }
    }
}

fn redeclare_member(
    cx: &mut Context,
    interface: &mut Interface,
    unit: &mut Unit,
    old: &mut Member,
    new: &Member,
    block: &Qualifiers,
    block_span: Span,
) {
    let (Some(builtin), own) = (old.qualifiers.builtin, &new.qualifiers) else { return };
    let is_per_view = old.qualifiers.has(Flags::PER_VIEW);
    // A per-view member is compared without the dimension for its views.
    let [old_type, new_type] = [old.ty, new.ty].map(|ty| match cx.shape(ty) {
        Type::Array(element, _) if is_per_view => element,
        _ => ty,
    });
    // An index into a member of `gl_in` does not bind its later size.
    if let Type::Array(_, Length::Implicit(open)) = cx.shape(old_type) {
        cx.ir.types.implicit[open].used = 0;
    }
    redeclarations::resize_builtin(cx, builtin, old_type, new_type, new.span);
    let differs = |slot| own.layout.has(slot) && own.layout.get(slot) != block.layout.get(slot);
    rules!(cx, BadRedeclaration, new.span;
        own.has(Flags::MEMORY | Flags::PATCH)
            || own.packing.is_some()
            || own.order.is_some()
            || own.layout.has_any(&[Slot::Location, Slot::Offset, Slot::Align])
            || differs(Slot::XfbBuffer)
            || differs(Slot::Stream)
            || (own.flags ^ old.qualifiers.flags).intersects(Flags::PER_VIEW)
            => "a redeclaration cannot give `{builtin}` these qualifiers";
    );
    old.qualifiers.flags |=
        own.flags & (Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT | Flags::PRECISE);
    old.qualifiers.layout.overlay(&own.layout);
    old.span = new.span;
    let is_captured = own.layout.has_any(&[Slot::XfbOffset, Slot::XfbStride]);
    if is_captured && let Some(buffer) = block.layout.get(Slot::XfbBuffer) {
        old.qualifiers.layout.set(Slot::XfbBuffer, buffer);
        layout_rules::check_layout_of_type(cx, interface, unit, new.ty, &old.qualifiers, block_span);
    }
}
