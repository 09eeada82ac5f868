//! Gives out locations, transform feedback offsets, counter offsets and constant ids, each only once.

use std::collections::BTreeMap;
use std::ops::Range;

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, VariableId, layout};
use glissa_language::{Environment, Limit, Opaque, Stage};
use glissa_source::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage_layout::{Defaults, set_once};
use crate::checker::Checker;

/// The locations that one declaration takes.
struct Claim {
    storage: Storage,
    locations: Range<u32>,
    components: Range<u32>,
    index: u32,
    /// Declarations that share a location must agree in this.
    manner: (Option<(bool, u32)>, Flags),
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
                earlier.manner.0 != self.manner.0
            }
            (first, second) if first != second => false,
            _ => overlap(&taken, &self.components) && earlier.index == self.index || earlier.manner != self.manner,
        };
        conflicts && overlap(&earlier.locations, &self.locations)
    }
}

/// What the declarations of inputs, outputs and resources so far have taken, and have left open.
pub(crate) struct Interface {
    pub(crate) defaults: Defaults,
    pub(crate) has_block: bool,
    /// The arrays whose size the stage's layout gives.
    pub(crate) io_arrays: Vec<VariableId>,
    /// `gl_in` or `gl_out`, while only its length has been asked for.
    only_measured: Option<VariableId>,
    /// The members of unnamed input and output blocks that have been used.
    used_members: FxHashSet<Name>,
    claims: Vec<Claim>,
    constant_ids: FxHashMap<u32, Span>,
    /// For each binding of atomic counters: the next offset, and the offsets taken.
    counters: BTreeMap<u32, (u32, Vec<Range<u32>>)>,
}

impl Interface {
    pub fn new(env: &Environment) -> Interface {
        Interface {
            defaults: Defaults::new(env),
            has_block: false,
            io_arrays: Vec::new(),
            only_measured: None,
            used_members: FxHashSet::default(),
            claims: Vec::new(),
            constant_ids: FxHashMap::default(),
            counters: BTreeMap::new(),
        }
    }

    /// What a declaration with this storage has unless it says otherwise.
    pub fn defaults(&self, storage: Storage) -> Qualifiers {
        self.defaults.of(storage)
    }

    pub fn note_block(&mut self) {
        self.has_block = true;
    }

    pub fn note_member_use(&mut self, member: Name) {
        self.used_members.insert(member);
    }

    pub fn is_member_used(&self, member: Name) -> bool {
        self.used_members.contains(&member)
    }

    /// For a variable that is no array any more.
    pub fn forget_io_array(&mut self, id: VariableId) {
        self.io_arrays.retain(|&array| array != id);
    }

    /// `gl_in` or `gl_out` has been named for the first time.
    pub fn note_vertex_array(&mut self, id: VariableId) {
        self.only_measured = Some(id);
    }

    /// An array is indexed, redeclared or sized anew.
    pub fn note_elements_matter(&mut self, id: VariableId) {
        self.only_measured.take_if(|array| *array == id);
    }

    /// `gl_in` or `gl_out`, if only its length has been asked for.
    pub fn only_measured(&self) -> Option<VariableId> {
        self.only_measured
    }
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Checker<'_> {
    pub(super) fn claim_constant_id(&mut self, id: u32, span: Span) {
        if let Some(first) = self.interface.constant_ids.insert(id, span) {
            self.report(problem!(Overlap, span, "`constant_id` {id} is already taken").label(first, "taken here"));
        }
    }

    fn claim_of(&self, ty: TypeId, qualifiers: &Qualifiers, location: u32, span: Span) -> Claim {
        let (types, stage) = (&self.ir.types, self.env.stage);
        let (storage, count) = match qualifiers.storage {
            Storage::In | Storage::Out => {
                (qualifiers.storage, layout::interface_locations(types, ty, qualifiers, stage))
            }
            Storage::Uniform | Storage::Buffer | Storage::TileImage => (qualifiers.storage, types.total_elements(ty)),
            Storage::RayPayloadIn => (Storage::RayPayload, 1),
            Storage::CallableDataIn => (Storage::CallableData, 1),
            other => (other, 1),
        };
        let (scalar, first) = (self.innermost_scalar(ty), qualifiers.layout.get(Slot::Component).unwrap_or(0));
        let width = match self.innermost(ty) {
            Type::Scalar(scalar) => 1 << u32::from(scalar.bits() == 64),
            Type::Vector(scalar, size) => u32::from(size) << u32::from(scalar.bits() == 64),
            _ => 4,
        };
        // Signed and unsigned integers may share a location.
        let scalar = scalar.or(types.sampler_of(ty).map(|sampler| sampler.scalar));
        let manner = (
            scalar.map(|scalar| (scalar.is_float(), scalar.bits())),
            qualifiers.flags
                & ((Flags::INTERPOLATION - Flags::SMOOTH) | Flags::CENTROID | Flags::SAMPLE | Flags::PATCH),
        );
        let (locations, index) =
            (location..location.saturating_add(count), qualifiers.layout.get(Slot::Index).unwrap_or(0));
        Claim { storage, locations, components: first..first + width, index, manner, span }
    }

    pub(super) fn claim_locations(&mut self, ty: TypeId, qualifiers: &Qualifiers, location: u32, span: Span) {
        let (claim, side) = (self.claim_of(ty, qualifiers, location, span), (self.env.stage, qualifiers.storage));
        rules!(self, LimitExceeded, span;
            side == (Stage::Fragment, Storage::Out) && i64::from(location) >= self.limit(Limit::MaxDrawBuffers)
                => "this output lies past gl_MaxDrawBuffers";
        );
        // Desktop OpenGL lets vertex inputs alias.
        if side == (Stage::Vertex, Storage::In) && !self.env.is_es() && !self.env.is_vulkan() {
            return;
        }
        match self.interface.claims.iter().find(|earlier| claim.clashes_with(earlier)) {
            Some(earlier) => {
                let shared = earlier.locations.start.max(location);
                self.report(
                    problem!(Overlap, span, "location {shared} is already taken").label(earlier.span, "taken here"),
                );
            }
            None => self.interface.claims.push(claim),
        }
    }

    pub(super) fn capture(&mut self, ty: TypeId, buffer: u32, offset: u32, span: Span) {
        let extent = layout::xfb_extent(&self.ir.types, ty);
        let (buffer, range) =
            (self.unit.layout.xfb_buffers.entry(buffer).or_default(), offset..offset.saturating_add(extent.size));
        let is_taken = buffer.captured.iter().any(|other| overlap(other, &range));
        (buffer.implicit_stride, buffer.alignment) =
            (buffer.implicit_stride.max(range.end), buffer.alignment.max(extent.alignment));
        buffer.captured.push(range);
        rules!(self, Overlap, span; is_taken => "these bytes of the transform feedback buffer are already taken";);
        rules!(self, BadLayout, span;
            !offset.is_multiple_of(extent.alignment) => "`xfb_offset` must be a multiple of {}", extent.alignment;
            self.ir.types.is_unsized(ty) => "an array needs a size to be captured";
        );
    }

    pub(super) fn set_xfb_stride(&mut self, buffer: u32, stride: u32, span: Span) {
        let agrees = set_once(&mut self.unit.layout.xfb_buffers.entry(buffer).or_default().stride, stride);
        rules!(self, LayoutConflict, span; !agrees => "buffer {buffer} already has another `xfb_stride`";);
    }

    /// `layout(binding = 0, offset = 4) uniform atomic_uint;`
    pub(super) fn atomic_counter_default(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        match (self.shape(ty), qualifiers.layout.get(Slot::Binding), qualifiers.layout.get(Slot::Offset)) {
            (Type::Opaque(Opaque::AtomicUint), Some(binding), _)
                if i64::from(binding) >= self.limit(Limit::MaxAtomicCounterBindings) =>
            {
                error!(self, BadLayout, span, "this binding is past gl_MaxAtomicCounterBindings");
            }
            (Type::Opaque(Opaque::AtomicUint), Some(binding), Some(offset)) => {
                self.interface.counters.entry(binding).or_default().0 = offset
            }
            (Type::Opaque(Opaque::AtomicUint), Some(_), None) => {}
            (Type::Array(..), ..) => error!(self, BadArraySize, span, "an array needs a name"),
            _ if !qualifiers.layout.is_empty() && qualifiers.storage != Storage::Out
                || qualifiers.layout.has_any(&[Slot::Location, Slot::Binding])
                || qualifiers.has_layout_word() =>
            {
                warning!(self, NoEffect, span, "a layout does nothing where nothing is declared");
            }
            _ => {}
        }
    }

    pub(super) fn place_counter(&mut self, id: VariableId) {
        let glissa_ir::Variable { ty, qualifiers, span, .. } = self.ir[id];
        let Some(binding) = qualifiers.layout.get(Slot::Binding) else { return };
        let (next, taken) = self.interface.counters.entry(binding).or_default();
        let offset = qualifiers.layout.get(Slot::Offset).unwrap_or(*next);
        let range = offset..offset.saturating_add(self.ir.types.total_elements(ty).saturating_mul(4));
        let is_taken = taken.iter().any(|other| overlap(other, &range));
        *next = range.end;
        taken.push(range);
        self.ir[id].qualifiers.layout.set(Slot::Offset, offset);
        self.require_sized(ty, span);
        rules!(self, Overlap, span; is_taken => "another atomic counter is at offset {offset}";);
        rules!(self, BadLayout, span; offset % 4 != 0 => "the offset of an atomic counter is a multiple of 4";);
    }
}
