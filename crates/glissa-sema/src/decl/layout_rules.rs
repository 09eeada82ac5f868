//! Which declarations each layout qualifier fits, and which may not share a location or an offset.

use std::collections::BTreeMap;
use std::ops::Range;

use glissa_ir::layout::{self, WideVectors};
use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, VariableId};
use glissa_language::{Extension, Limit, Opaque, SamplerKind, Stage};
use glissa_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage_layout::settle;
use crate::checker::Checker;
use crate::features;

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

/// What the declarations so far have taken.
#[derive(Default)]
pub(crate) struct Interface {
    /// The built-in variables that are among the unit's globals.
    pub adopted: FxHashSet<VariableId>,
    pub(super) redeclared: FxHashSet<VariableId>,
    /// The arrays whose size the stage's layout gives.
    pub(super) io_arrays: Vec<VariableId>,
    /// `gl_in` or `gl_out`, while only its length has been asked for. glslang then declares it with one element.
    pub(crate) only_measured: Option<VariableId>,
    pub(super) has_block: bool,
    claims: Vec<Claim>,
    constant_ids: FxHashMap<u32, Span>,
    /// For each binding of atomic counters: the next offset, and the offsets taken.
    counters: BTreeMap<u32, (u32, Vec<Range<u32>>)>,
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

    pub(super) fn check_layout_of_variable(&mut self, id: VariableId) {
        let glissa_ir::Variable { ty, qualifiers, span, .. } = self.ir[id];
        if ty == TypeId::ERROR {
            return;
        }
        self.check_layout_of_type(ty, &qualifiers, span);
        let (storage, layout, types) = (qualifiers.storage, qualifiers.layout, &self.ir.types);
        let (is_block, is_counter) = (
            types.is_block(ty) || qualifiers.has(Flags::BUFFER_REFERENCE),
            self.innermost(ty) == Type::Opaque(Opaque::AtomicUint),
        );
        let first = types
            .struct_of(ty)
            .filter(|_| is_block)
            .and_then(|block| block.members.first())
            .map(|member| &member.qualifiers);
        let is_located = layout.has(Slot::Location)
            || first.is_some_and(|first| first.layout.has(Slot::Location) || first.decorations.is_some());
        let is_exempt = self.options.auto_locations
            || qualifiers.has(Flags::PER_TASK)
            || qualifiers.decorations.is_some()
            || !self.env.is_spirv();
        let is_loose = self.env.is_opengl() && storage == Storage::Uniform && !is_block && !types.is_opaque(ty);
        if (storage.is_interface() || is_loose) && !is_located && !is_exempt {
            let problem = problem!(
                MissingLayout,
                span,
                "SPIR-V needs a `location` for this {}",
                if is_loose { "uniform" } else { "input or output" }
            );
            self.report(problem.help("add `layout(location = …)`, or compile with `--auto-map-locations`"));
        }
        let block_only = qualifiers.order.is_some() && !self.env.target.relaxed_vulkan
            || qualifiers.packing.is_some()
            || layout.has(Slot::Align)
            || qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE);
        rules!(self, BadLayout, span;
            storage.is_uniform_or_buffer() && !is_block && block_only => "this layout qualifier is only for blocks";
            layout.has(Slot::Offset) && !is_counter => "`offset` is for the members of a block, and for atomic counters";
            is_counter && layout.has(Slot::Location) => "an atomic counter has no `location`";
            is_block && storage.is_uniform_or_buffer() && layout.has(Slot::Location) => "a uniform or buffer block has no `location`";
            qualifiers.has(Flags::PUSH_CONSTANT) && self.is_array(ty) => "there are no arrays of push constant blocks";
            storage == Storage::TileImage && !layout.has(Slot::Location) => "a tile image needs a `location`";
        );
        if is_block && storage.is_interface() && layout.has(Slot::Location) {
            self.require(&features::BLOCK_LOCATION, span);
        }
        let is_combined = self.ir.types.sampler_of(ty).is_some_and(|sampler| sampler.is_combined());
        rules!(self, BadLayout, span; qualifiers.has(Flags::DESCRIPTOR_HEAP) && (is_combined || !self.is_array(ty)) => "`descriptor_heap` is for arrays of blocks, textures, images or samplers";);
        self.check_descriptor(ty, &qualifiers, span);
        let is_bound = storage.is_uniform_or_buffer() && (is_block || self.ir.types.sampler_of(ty).is_some());
        if is_bound && self.env.is_vulkan() && self.ir.types.dimensions(ty).count() > 1 {
            warning!(self, WrongTarget, span, "Vulkan binds arrays of descriptors with one dimension only");
        }
        if is_counter {
            self.place_counter(id);
        }
    }

    /// For variables and for the members of blocks.
    pub(super) fn check_layout_of_type(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        self.check_layout_storage(qualifiers, span);
        let (layout, shape) = (qualifiers.layout, self.innermost(ty));
        if let Some(component) = layout.get(Slot::Component) {
            let is_wide = self.innermost_scalar(ty).is_some_and(|scalar| scalar.bits() == 64);
            let size = (self.ir.types.components(self.ir.types.innermost(ty)) as u32) << u32::from(is_wide);
            rules!(self, BadLayout, span;
                !matches!(shape, Type::Scalar(_) | Type::Vector(..)) => "`component` is for scalars, vectors and arrays of them";
                component.saturating_add(size) > 4 || is_wide && component % 2 == 1 => "`{}` does not fit in a location from component {component}", self.spell(ty);
            );
        }
        if let Some(location) = layout.get(Slot::Location) {
            self.claim_locations(ty, qualifiers, location, span);
        }
        if let (Some(buffer), Some(offset)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbOffset)) {
            self.capture(ty, buffer, offset, span);
        }
        if let (Some(buffer), Some(stride)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
            self.set_xfb_stride(buffer, stride, span);
        }
        let is_subpass = matches!(shape, Type::Sampler(sampler) if sampler.kind == SamplerKind::Subpass);
        let may_omit = self.is_on(Extension::EXT_optional_input_attachment_index, span) && !self.is_array(ty)
            || qualifiers.has(Flags::DESCRIPTOR_HEAP)
            || qualifiers.storage.is_heap();
        rules!(self, BadLayout, span;
            layout.has(Slot::InputAttachmentIndex) && !is_subpass => "`input_attachment_index` is for subpass inputs";
            is_subpass && !layout.has(Slot::InputAttachmentIndex) && !may_omit => "a subpass input needs an `input_attachment_index`";
            is_subpass && self.is_on(Extension::EXT_shader_tile_image, span) => "subpass inputs do not go with GL_EXT_shader_tile_image";
            layout.has(Slot::ConstantId) && (qualifiers.storage != Storage::Const || !matches!(self.shape(ty), Type::Scalar(_))) => "`constant_id` is for `const` scalars";
        );
        self.check_format(ty, qualifiers, span);
    }

    /// The rules that need no type.
    pub(super) fn check_layout_storage(&mut self, qualifiers: &Qualifiers, span: Span) {
        use Storage::*;
        let (storage, layout, stage) = (qualifiers.storage, qualifiers.layout, self.env.stage);
        let is_placed = layout.has_any(&[Slot::Location, Slot::Component, Slot::Index]);
        match storage {
            _ if !is_placed => {}
            In if stage == Stage::Vertex => {}
            Out if stage == Stage::Fragment => {}
            In | Out => self.require(&features::STAGE_LOCATION, span),
            Uniform | Buffer => [features::UNIFORM_LOCATION_BASE, features::UNIFORM_LOCATION]
                .iter()
                .for_each(|feature| self.require(feature, span)),
            Temporary | Global | Const | Shared | HitAttribute | TaskPayloadShared => {
                error!(self, BadLayout, span, "`location` is for inputs, outputs and uniforms")
            }
            _ => {}
        }
        let is_memory =
            storage.is_uniform_or_buffer() || storage.is_heap() || storage == Shared || qualifiers.has(Flags::PER_TASK);
        let is_packed =
            qualifiers.packing.is_some() || qualifiers.order.is_some() || layout.has_any(&[Slot::Offset, Slot::Align]);
        let is_bound = layout.has_any(&[Slot::Binding, Slot::Set]);
        rules!(self, BadLayout, span;
            layout.has_any(&[Slot::Component, Slot::Index]) && !layout.has(Slot::Location) => "`component` and `index` need a `location`";
            layout.has_any(&[Slot::Index, Slot::Stream, Slot::XfbBuffer, Slot::XfbOffset, Slot::XfbStride]) && storage != Out => "`index`, `stream` and `xfb_…` are for outputs";
            layout.has(Slot::Binding) && !storage.is_uniform_or_buffer() && !qualifiers.has(Flags::PER_TASK) => "`binding` is for uniforms and buffers";
            is_packed && !is_memory && !matches!(storage, Spirv(_)) => "packing, matrix order, `offset` and `align` are for uniforms and buffers";
            storage == Shared && (is_packed || is_bound) && !self.is_on(Extension::EXT_shared_memory_block, span) => "a `shared` variable takes no layout";
            qualifiers.has(Flags::PUSH_CONSTANT) && storage != Uniform => "`push_constant` is for a uniform block";
            qualifiers.has(Flags::BUFFER_REFERENCE | Flags::SHADER_RECORD) && storage != Buffer => "this layout qualifier is for a buffer block";
            qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP) && is_bound => "this has no descriptor of its own, so it takes no `set` or `binding`";
            layout.has_any(&[Slot::Bank, Slot::MemberOffset]) && !qualifiers.has(Flags::PUSH_CONSTANT) => "`bank` and `member_offset` need `push_constant`";
            layout.has(Slot::DescriptorStride) && !qualifiers.has(Flags::DESCRIPTOR_HEAP) => "`descriptor_stride` needs `descriptor_heap`";
            qualifiers.heap_offset.is_some() && !storage.is_heap() && !qualifiers.has(Flags::DESCRIPTOR_HEAP) => "`heap_offset` is for what lies in a heap";
        );
    }

    fn check_descriptor(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        let types = &self.ir.types;
        let (is_descriptor, is_counter) = (
            types.is_opaque(ty) || types.is_block(ty) || qualifiers.has(Flags::BUFFER_REFERENCE),
            self.innermost(ty) == Type::Opaque(Opaque::AtomicUint),
        );
        let Some(binding) = qualifiers.layout.get(Slot::Binding).map(i64::from) else {
            let is_unbound = qualifiers
                .has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP | Flags::BUFFER_REFERENCE)
                || qualifiers.decorations.is_some();
            let is_wanted = self.env.is_spirv()
                && !is_unbound
                && !self.is_on(Extension::EXT_descriptor_heap, span)
                && (types.is_block(ty) || self.env.is_vulkan() && types.sampler_of(ty).is_some());
            if qualifiers.storage.is_uniform_or_buffer() && !self.options.auto_bindings && (is_wanted || is_counter) {
                self.report(
                    problem!(MissingLayout, span, "this needs a `binding`")
                        .help("add `layout(binding = …)`, or compile with `--auto-map-bindings`"),
                );
            }
            return;
        };
        let units = binding + i64::from(types.total_elements(ty));
        rules!(self, BadLayout, span;
            !is_descriptor && !matches!(self.innermost(ty), Type::Spirv(_)) => "`binding` is for blocks and opaque types";
            self.ir.types.sampler_of(ty).is_some() && !self.env.is_vulkan() && units > self.limit(Limit::MaxCombinedTextureImageUnits) => "this binding is past gl_MaxCombinedTextureImageUnits";
            is_counter && binding >= self.limit(Limit::MaxAtomicCounterBindings) => "this binding is past gl_MaxAtomicCounterBindings";
        );
    }

    fn check_format(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        let image = self.ir.types.sampler_of(ty).filter(|sampler| sampler.kind == SamplerKind::Image);
        match (qualifiers.format.map(|format| format.name()), image) {
            (Some(_), None) => error!(self, BadLayout, span, "a format is only for images"),
            (Some(format), Some(image)) => {
                let kind = (format.ends_with('i'), format.ends_with("ui"), format.contains("64"));
                let is_shared = self.env.is_es()
                    && !format.starts_with("r32")
                    && !format.starts_with("r64")
                    && !qualifiers.has(Flags::READONLY | Flags::WRITEONLY);
                rules!(self, BadLayout, span;
                    kind != (image.scalar.is_integer(), image.scalar.is_unsigned(), image.scalar.bits() == 64) => "`{format}` is not a format of `{image}`";
                    is_shared => "in ESSL, an image of this format is `readonly` or `writeonly`";
                );
            }
            (None, Some(_))
                if !qualifiers.has(Flags::WRITEONLY) && !self.is_on(Extension::ARB_bindless_texture, span) =>
            {
                self.require(&features::UNFORMATTED_IMAGE, span)
            }
            _ => {}
        }
    }

    fn claim_locations(&mut self, ty: TypeId, qualifiers: &Qualifiers, location: u32, span: Span) {
        let (types, stage) = (&self.ir.types, self.env.stage);
        let is_vertex_input = stage == Stage::Vertex && qualifiers.storage == Storage::In;
        let stripped = usize::from(qualifiers.is_arrayed_io(stage)) + usize::from(qualifiers.has(Flags::PER_VIEW));
        let one = (0..stripped).fold(ty, |ty, _| types.element(ty).filter(|_| types.is_array(ty)).unwrap_or(ty));
        let (storage, count) = match qualifiers.storage {
            Storage::In | Storage::Out => (
                qualifiers.storage,
                layout::locations(
                    types,
                    one,
                    if is_vertex_input { WideVectors::TakeOne } else { WideVectors::TakeTwo },
                ),
            ),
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
        let claim = Claim { storage, locations, components: first..first + width, index, manner, span };

        if stage == Stage::Fragment
            && storage == Storage::Out
            && i64::from(location) >= self.limit(Limit::MaxDrawBuffers)
        {
            error!(self, LimitExceeded, span, "this output lies past gl_MaxDrawBuffers");
        }
        // Desktop OpenGL lets vertex inputs alias.
        let may_alias = is_vertex_input && !self.env.is_es() && !self.env.is_vulkan();
        let clashes = |other: &&Claim| {
            let is_near = other.storage == storage && overlap(&other.locations, &claim.locations);
            let shares_kind = [other.storage, storage].contains(&Storage::TileImage)
                && [other.storage, storage].contains(&Storage::Out);
            // A `dvec3` takes half of its second location.
            let is_spill =
                other.components.end > 4 && other.locations.len() == 2 && location == other.locations.start + 1;
            let taken = if is_spill { 0..other.components.end - 4 } else { other.components.clone() };
            is_near && (overlap(&taken, &claim.components) && other.index == index || other.manner != manner)
                || shares_kind && overlap(&other.locations, &claim.locations) && other.manner.0 != manner.0
        };
        match self
            .interface
            .claims
            .iter()
            .find(clashes)
            .filter(|_| !may_alias)
            .map(|other| (other.span, other.locations.start))
        {
            Some((other, start)) => self.report(
                problem!(Overlap, span, "location {} is already taken", start.max(location)).label(other, "taken here"),
            ),
            None => self.interface.claims.push(claim),
        }
    }

    fn capture(&mut self, ty: TypeId, buffer: u32, offset: u32, span: Span) {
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
        let agrees = settle(&mut self.unit.layout.xfb_buffers.entry(buffer).or_default().stride, stride);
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

    fn place_counter(&mut self, id: VariableId) {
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
