//! Gives out locations, transform feedback offsets, counter offsets and constant ids, each only once.

use std::ops::Range;

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId, layout};
use glissa_language::{Limit, Opaque, Scalar, Stage};
use glissa_source::Span;

use crate::context::Context;
use crate::decl::arrays;
use crate::interface::Interface;
use crate::interface::stage_layout::set_once;

/// The locations that one declaration takes.
pub(super) struct Claim {
    storage: Storage,
    locations: Range<u32>,
    /// The further locations that a vertex input takes in Vulkan.
    spill: Range<u32>,
    components: Range<u32>,
    index: u32,
    /// Whether the components are floats, and their width. Declarations that share a location must agree in this.
    component_type: Option<(bool, u32)>,
    /// They must agree in this too.
    interpolation: Flags,
    span: Span,
}

impl Claim {
    fn clashes_with(&self, earlier: &Claim) -> bool {
        // A `dvec3` takes half of its second location.
        let is_spill = earlier.components.end > 4
            && earlier.locations.len() == 2
            && self.locations.start == earlier.locations.start + 1;
        let taken = if is_spill { 0..earlier.components.end - 4 } else { earlier.components.clone() };
        let conflicts = match (earlier.storage, self.storage) {
            (Storage::TileImage, Storage::Out) | (Storage::Out, Storage::TileImage) => {
                earlier.component_type != self.component_type
            }
            (first, second) if first != second => false,
            _ => {
                overlap(&taken, &self.components) && earlier.index == self.index
                    || earlier.component_type != self.component_type
                    || earlier.interpolation != self.interpolation
            }
        };
        conflicts && overlap(&earlier.locations, &self.locations)
    }
}

/// The atomic counters of one binding.
#[derive(Default)]
pub(super) struct Counters {
    /// The offset of the next that states none.
    next: u32,
    taken: Vec<Range<u32>>,
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

pub(crate) fn claim_constant_id(cx: &Context, interface: &mut Interface, id: u32, span: Span) {
    if let Some(first) = interface.constant_ids.insert(id, span) {
        cx.report(problem!(Overlap, span, "`constant_id` {id} is already taken").label(first, "taken here"));
    }
}

fn claim_of(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, location: u32, span: Span) -> Claim {
    let types = &cx.ir.types;
    let stage = cx.env.stage;
    let (storage, count) = match qualifiers.storage {
        Storage::In | Storage::Out => (qualifiers.storage, layout::interface_locations(types, ty, qualifiers, stage)),
        Storage::Uniform | Storage::Buffer | Storage::TileImage => (qualifiers.storage, types.total_elements(ty)),
        // Outgoing and incoming data share one range of locations.
        Storage::RayPayloadIn => (Storage::RayPayload, 1),
        Storage::CallableDataIn => (Storage::CallableData, 1),
        other => (other, 1),
    };
    let scalar = cx.innermost_scalar(ty);
    let first = qualifiers.layout.get(Slot::Component).unwrap_or(0);
    // A 64-bit number takes two components.
    let components_of = |scalar: Scalar| scalar.bits().div_ceil(32);
    let width = match cx.innermost(ty) {
        Type::Scalar(scalar) => components_of(scalar),
        Type::Vector(scalar, size) => u32::from(size) * components_of(scalar),
        _ => 4,
    };
    // Signed and unsigned integers may share a location.
    let scalar = scalar.or(types.sampler_of(ty).map(|sampler| sampler.scalar));
    let component_type = scalar.map(|scalar| (scalar.is_float(), scalar.bits()));
    let interpolation =
        qualifiers.flags & ((Flags::INTERPOLATION - Flags::SMOOTH) | Flags::CENTROID | Flags::SAMPLE | Flags::PATCH);
    let locations = location..location.saturating_add(count);
    let index = qualifiers.layout.get(Slot::Index).unwrap_or(0);
    Claim {
        storage,
        locations,
        spill: 0..0,
        components: first..first + width,
        index,
        component_type,
        interpolation,
        span,
    }
}

pub(super) fn claim_locations(
    cx: &Context,
    interface: &mut Interface,
    ty: TypeId,
    qualifiers: &Qualifiers,
    location: u32,
    span: Span,
) {
    let claim = claim_of(cx, ty, qualifiers, location, span);
    let side = (cx.env.stage, qualifiers.storage);
    rules!(cx, LimitExceeded, span;
        side == (Stage::Fragment, Storage::Out) && i64::from(location) >= cx.limit(Limit::MaxDrawBuffers)
            => "this output lies past gl_MaxDrawBuffers";
    );
    // Desktop OpenGL lets vertex inputs alias.
    if side == (Stage::Vertex, Storage::In) && !cx.env.is_es() && !cx.env.is_vulkan() {
        return;
    }
    match interface.claims.iter().find(|earlier| claim.clashes_with(earlier)) {
        Some(earlier) => {
            let shared = earlier.locations.start.max(location);
            cx.report(problem!(Overlap, span, "location {shared} is already taken").label(earlier.span, "taken here"));
        }
        None if side == (Stage::Vertex, Storage::In) && cx.env.is_vulkan() => {
            // glslang counts as OpenGL does, so this is no error.
            let wide = layout::locations(&cx.ir.types, ty, layout::WideVectors::TakeTwo);
            let claim = Claim { spill: claim.locations.end..location.saturating_add(wide), ..claim };
            let covers = |a: &Claim, b: &Claim| {
                // A `dvec3` leaves the last two components of its second location free.
                let is_spare = a.spill.len() == 1 && b.components.start + 4 >= a.components.end;
                b.storage == a.storage && !a.spill.is_empty() && overlap(&a.spill, &b.locations) && !is_spare
            };
            if interface.claims.iter().any(|earlier| covers(earlier, &claim) || covers(&claim, earlier)) {
                let message = "this input shares a location with another: in Vulkan, `dvec3` and `dvec4` take two";
                cx.warn(glissa_source::Diagnostic::invalid_module(span, message));
            }
            interface.claims.push(claim)
        }
        None => interface.claims.push(claim),
    }
}

/// Claims the bytes that an output takes in a transform feedback buffer.
pub(super) fn capture(
    cx: &Context,
    interface: &Interface,
    unit: &mut Unit,
    ty: TypeId,
    buffer: u32,
    offset: u32,
    span: Span,
) {
    let extent = layout::xfb_extent(&cx.ir.types, ty);
    let range = offset..offset.saturating_add(extent.size);
    let is_taken = is_captured(interface, unit, buffer, &range);
    let buffer = unit.layout.xfb_buffers.entry(buffer).or_default();
    buffer.implicit_stride = buffer.implicit_stride.max(range.end);
    buffer.alignment = buffer.alignment.max(extent.alignment);
    buffer.captured.push(range);
    rules!(cx, Overlap, span; is_taken => "these bytes of the transform feedback buffer are already taken";);
    rules!(cx, BadLayout, span;
        !offset.is_multiple_of(extent.alignment) => "`xfb_offset` must be a multiple of {}", extent.alignment;
        cx.ir.types.is_unsized(ty) => "an array needs a size to be captured";
    );
}

fn is_captured(interface: &Interface, unit: &Unit, buffer: u32, range: &Range<u32>) -> bool {
    let first = unit.layout.xfb_buffers.get(&buffer).into_iter().flat_map(|buffer| &buffer.captured);
    let further = interface.further_captures.iter().filter(|it| it.0 == buffer).map(|it| &it.1);
    first.chain(further).any(|other| overlap(other, range))
}

/// Claims the bytes for the elements of an array of blocks after the first. Each goes to the next buffer.
pub(crate) fn capture_further_blocks(cx: &Context, interface: &mut Interface, unit: &Unit, id: VariableId) {
    const MOST_BUFFERS: u32 = 15;
    let types = &cx.ir.types;
    let variable = &cx.ir[id];
    if !types.is_array(variable.ty) || variable.qualifiers.is_arrayed_io(cx.env.stage) || cx.error_count() > 0 {
        return;
    }
    for member in types.struct_of(types.innermost(variable.ty)).into_iter().flat_map(|block| &block.members) {
        let [Some(first), Some(offset)] = [Slot::XfbBuffer, Slot::XfbOffset].map(|it| member.qualifiers.layout.get(it))
        else {
            continue;
        };
        let range = offset..offset.saturating_add(layout::xfb_extent(types, member.ty).size);
        for buffer in (first..MOST_BUFFERS).take(types.total_elements(variable.ty) as usize).skip(1) {
            rules!(cx, Overlap, member.span;
                is_captured(interface, unit, buffer, &range)
                    => "an element of this array goes to buffer {buffer}, where these bytes are already taken";
            );
            interface.further_captures.push((buffer, range.clone()));
        }
    }
}

pub(crate) fn set_xfb_stride(cx: &Context, unit: &mut Unit, buffer: u32, stride: u32, span: Span) {
    let agrees = set_once(&mut unit.layout.xfb_buffers.entry(buffer).or_default().stride, stride);
    rules!(cx, LayoutConflict, span; !agrees => "buffer {buffer} already has another `xfb_stride`";);
}

/// `layout(binding = 0, offset = 4) uniform atomic_uint;`
pub(crate) fn atomic_counter_default(
    cx: &Context,
    interface: &mut Interface,
    ty: TypeId,
    qualifiers: &Qualifiers,
    span: Span,
) {
    match (cx.shape(ty), qualifiers.layout.get(Slot::Binding), qualifiers.layout.get(Slot::Offset)) {
        (Type::Opaque(Opaque::AtomicUint), Some(binding), _)
            if i64::from(binding) >= cx.limit(Limit::MaxAtomicCounterBindings) =>
        {
            error!(cx, BadLayout, span, "this binding is past gl_MaxAtomicCounterBindings");
        }
        (Type::Opaque(Opaque::AtomicUint), Some(binding), Some(offset)) => {
            interface.counters.entry(binding).or_default().next = offset
        }
        (Type::Opaque(Opaque::AtomicUint), Some(_), None) => {}
        (Type::Array(..), ..) => error!(cx, BadArraySize, span, "an array needs a name"),
        _ if !qualifiers.layout.is_empty() && qualifiers.storage != Storage::Out
            || qualifiers.layout.has_any(&[Slot::Location, Slot::Binding])
            || qualifiers.has_layout_word() =>
        {
            warning!(cx, NoEffect, span, "a layout does nothing where nothing is declared");
        }
        _ => {}
    }
}

/// Gives an atomic counter its offset. Without a stated one, it follows the last counter of its binding.
pub(super) fn place_counter(cx: &mut Context, interface: &mut Interface, id: VariableId) {
    let glissa_ir::Variable { ty, qualifiers, span, .. } = cx.ir[id];
    let Some(binding) = qualifiers.layout.get(Slot::Binding) else { return };
    let Counters { next, taken } = interface.counters.entry(binding).or_default();
    let offset = qualifiers.layout.get(Slot::Offset).unwrap_or(*next);
    let range = offset..offset.saturating_add(cx.ir.types.total_elements(ty).saturating_mul(4));
    let is_taken = taken.iter().any(|other| overlap(other, &range));
    *next = range.end;
    taken.push(range);
    cx.ir[id].qualifiers.layout.set(Slot::Offset, offset);
    arrays::require_sized(cx, ty, span);
    rules!(cx, Overlap, span; is_taken => "another atomic counter is at offset {offset}";);
    rules!(cx, BadLayout, span; offset % 4 != 0 => "the offset of an atomic counter is a multiple of 4";);
}
