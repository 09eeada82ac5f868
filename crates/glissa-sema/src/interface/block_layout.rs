//! Gives the members of a block their packing, offsets, locations and transform feedback offsets.

use glissa_ir::layout::{MemberLayout, Offsets, Rules, WideVectors, round_up};
use glissa_ir::{Flags, Member, Packing, Qualifiers, Slot, Storage, Type, TypeId, Types, Unit, layout};
use glissa_source::{Diagnostic, Span};

use crate::context::Context;
use crate::features;
use crate::interface::{Interface, layout_rules};

fn is_explicit(packing: Option<Packing>) -> bool {
    matches!(packing, Some(Packing::Std140 | Packing::Std430 | Packing::Scalar))
}

pub(crate) fn lay_out(
    cx: &Context,
    interface: &mut Interface,
    unit: &mut Unit,
    block: &mut Qualifiers,
    members: &mut [Member],
    span: Span,
) {
    let defaults = interface.defaults(block.storage);
    // Push constants, shader records and task data are `std430`, whatever the default for their storage is.
    let is_tight = block.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::PER_TASK);
    let usual = if block.storage.is_heap() { Some(Packing::Scalar) } else { defaults.packing };
    block.flags.set(Flags::EXPLICIT_PACKING, block.packing.is_some() || is_tight);
    block.packing = block.packing.or(if is_tight { Some(Packing::Std430) } else { usual });
    block.order = block.order.or(defaults.order);
    let is_memory = block.storage.is_uniform_or_buffer() || block.storage == Storage::Shared;
    if cx.options.hlsl_offsets && is_memory {
        block.flags |= Flags::HLSL_OFFSETS;
    }
    let mut layout = defaults.layout;
    layout.overlay(&block.layout);
    block.layout = layout;
    rules!(cx, BadLayout, span;
        layout.has(Slot::Align) && !is_explicit(block.packing) => "`align` needs `std140`, `std430` or `scalar`";
    );
    for member in members.iter_mut() {
        inherit_layout(cx, member, block);
    }
    assign_member_locations(cx, block, members, span);
    assign_xfb_offsets(cx, block, members);
    assign_offsets(cx, block, members);
    for member in members.iter() {
        layout_rules::check_layout_of_type(cx, interface, unit, member.ty, &member.qualifiers, member.span);
    }
}

fn inherit_layout(cx: &Context, member: &mut Member, block: &Qualifiers) {
    let own = &mut member.qualifiers;
    let differs = |slot| own.layout.has(slot) && own.layout.get(slot) != block.layout.get(slot);
    rules!(cx, BadLayout, member.span;
        differs(Slot::Stream) || differs(Slot::XfbBuffer)
            => "a member cannot have another `stream` or `xfb_buffer` than its block";
        own.packing.is_some() => "packing is set for a whole block, not for a member";
        own.layout.has_any(&[Slot::Offset, Slot::Align]) && !is_explicit(block.packing)
            => "`offset` and `align` need `std140`, `std430` or `scalar`";
        own.layout.has(Slot::Location) && !block.storage.is_interface()
            => "only members of input and output blocks have a `location`";
    );
    if own.layout.has(Slot::Location) && block.storage.is_interface() {
        cx.require(&features::MEMBER_LOCATION, member.span);
    }
    own.packing = block.packing;
    own.order = own.order.or(block.order);
    for slot in [Slot::Stream, Slot::XfbBuffer, Slot::Align] {
        if let Some(value) = own.layout.get(slot).or(block.layout.get(slot)) {
            own.layout.set(slot, value);
        }
    }
}

/// Once one member has a location, every member gets its own, and the block has none.
fn assign_member_locations(cx: &Context, block: &mut Qualifiers, members: &mut [Member], span: Span) {
    let located = members.iter().filter(|member| member.qualifiers.layout.has(Slot::Location)).count();
    if located == 0 || !block.storage.is_interface() {
        return;
    }
    if located < members.len() && !block.layout.has(Slot::Location) {
        return error!(cx, BadLayout, span, "give a `location` to the block, to all of its members, or to none");
    }
    let mut next = block.layout.get(Slot::Location).unwrap_or(0);
    block.layout.clear(Slot::Location);
    for member in members {
        let location = member.qualifiers.layout.get(Slot::Location).unwrap_or(next);
        member.qualifiers.layout.set(Slot::Location, location);
        let types = &cx.ir.types;
        // All the views of a per-view member share its locations.
        let is_per_view = member.qualifiers.has(Flags::PER_VIEW) && types.is_array(member.ty);
        let one_view = if is_per_view { types.element(member.ty) } else { None };
        next = location.saturating_add(layout::locations(types, one_view.unwrap_or(member.ty), WideVectors::TakeTwo));
    }
}

/// An `xfb_offset` on the block moves to its members.
pub(crate) fn assign_xfb_offsets(cx: &Context, block: &mut Qualifiers, members: &mut [Member]) {
    if !block.layout.has(Slot::XfbBuffer) {
        return;
    }
    let Some(mut next) = block.layout.get(Slot::XfbOffset) else {
        return;
    };
    block.layout.clear(Slot::XfbOffset);
    for member in members {
        let extent = layout::xfb_extent(&cx.ir.types, member.ty);
        let offset = member.qualifiers.layout.get(Slot::XfbOffset).unwrap_or(round_up(next, extent.alignment));
        member.qualifiers.layout.set(Slot::XfbOffset, offset);
        next = offset.saturating_add(extent.size);
    }
}

fn assign_offsets(cx: &Context, block: &Qualifiers, members: &mut [Member]) {
    let has_offsets =
        matches!(block.storage, Storage::Uniform | Storage::Buffer | Storage::Shared) || block.has(Flags::PER_TASK);
    if !has_offsets || !is_explicit(block.packing) {
        return;
    }
    check_specialized_sizes(cx, members);
    let offsets = if cx.env.is_spirv() { Offsets::Stated } else { Offsets::StatedAscending };
    let layouts = layout::lay_out(&cx.ir.types, &*members, Rules::of(block), offsets);
    if block.has(Flags::HLSL_OFFSETS) && !block.has(Flags::EXPLICIT_PACKING) {
        check_hlsl_padding(cx, Rules::of(block), members, &layouts);
    }
    if members.iter().any(|member| member.qualifiers.stated_offset().is_some()) {
        check_stated_offsets(cx, members, &layouts);
    }
    for (member, layout) in members.iter_mut().zip(&layouts) {
        member.qualifiers.layout.set(Slot::Offset, layout.offset);
    }
}

/// Vulkan keeps the padding of an array or a matrix free, and HLSL does not.
fn check_hlsl_padding(cx: &Context, rules: Rules, members: &[Member], layouts: &[MemberLayout]) {
    let mut padding = 0..0;
    for (member, layout) in members.iter().zip(layouts) {
        if padding.contains(&layout.offset) {
            cx.warn(Diagnostic::invalid_module(member.span, "HLSL puts this member in the padding of the one before"));
        }
        let padded_size = rules.within(member).extent(&cx.ir.types, member.ty).size;
        padding = layout.end()..layout.offset.saturating_add(padded_size);
    }
}

fn check_stated_offsets(cx: &Context, members: &[Member], layouts: &[MemberLayout]) {
    let mut end = 0;
    for (member, layout) in members.iter().zip(layouts) {
        if let Some(offset) = member.qualifiers.stated_offset() {
            let alignment = layout.extent.alignment;
            rules!(cx, BadLayout, member.span;
                offset % alignment.max(1) != 0
                    => "the offset must be a multiple of {alignment}, the alignment of this member";
                offset < end && !cx.env.is_spirv()
                    => "offset {offset} lies within the members before, which end at {end}";
            );
        }
        end = layout.end();
    }
    // SPIR-V lets offsets go back, so any two members may overlap.
    let mut by_offset: Vec<usize> = (0..members.len()).collect();
    by_offset.sort_by_cached_key(|&index| layouts[index].offset);
    let overlaps = |&&[first, second]: &&[usize; 2]| layouts[second].offset < layouts[first].end();
    if let Some(&[first, second]) = by_offset.array_windows().find(overlaps) {
        let problem = Diagnostic::invalid_module(members[second].span, "this member lies within another");
        cx.warn(problem.label(members[first].span, "this one"));
    }
}

/// Whether something within the type follows an array of specialized size.
fn moves_something(types: &Types, mut ty: TypeId) -> bool {
    while let Type::Struct(id) = types[ty]
        && let Some((last, others)) = types[id].members.split_last()
    {
        if others.iter().any(|member| types.contains_specialized_array(member.ty)) {
            return true;
        }
        ty = last.ty;
    }
    matches!(types[ty], Type::Array(element, _) if types.contains_specialized_array(element))
}

/// Offsets and strides are numbers in the module, so they cannot follow a specialization constant.
fn check_specialized_sizes(cx: &Context, members: &[Member]) {
    let types = &cx.ir.types;
    for (index, member) in members.iter().enumerate().filter(|(_, member)| types.contains_specialized_array(member.ty))
    {
        let is_followed = members.get(index + 1).is_some_and(|next| !next.qualifiers.layout.has(Slot::Offset));
        if is_followed || moves_something(types, member.ty) {
            let problem = problem!(SpecializedSize, member.span, "what follows this array does not move with its size");
            let problem =
                problem.note("offsets and strides are those for the defaults of the specialization constants");
            cx.warn(problem.help("put the array last, or give the next member an `offset` that leaves room"));
        }
    }
}
