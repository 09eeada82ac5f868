//! Which declarations each layout qualifier fits.

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, VariableId};
use glissa_language::{Extension, Limit, Opaque, SamplerKind, Scalar, Stage};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

impl Checker<'_> {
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
        if self.env.is_spirv() && !self.options.auto_locations {
            self.require_location(ty, &qualifiers, span);
        }
        let block_only = qualifiers.order.is_some() && !self.env.target.relaxed_vulkan
            || qualifiers.packing.is_some()
            || layout.has(Slot::Align)
            || qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE);
        rules!(self, BadLayout, span;
            storage.is_uniform_or_buffer() && !is_block && block_only => "this layout qualifier is only for blocks";
            layout.has(Slot::Offset) && !is_counter
                => "`offset` is for the members of a block, and for atomic counters";
            is_counter && layout.has(Slot::Location) => "an atomic counter has no `location`";
            is_block && storage.is_uniform_or_buffer() && layout.has(Slot::Location)
                => "a uniform or buffer block has no `location`";
            qualifiers.has(Flags::PUSH_CONSTANT) && self.is_array(ty) => "there are no arrays of push constant blocks";
            storage == Storage::TileImage && !layout.has(Slot::Location) => "a tile image needs a `location`";
        );
        if is_block && storage.is_interface() && layout.has(Slot::Location) {
            self.require(&features::BLOCK_LOCATION, span);
        }
        let is_combined = self.ir.types.sampler_of(ty).is_some_and(|sampler| sampler.is_combined());
        rules!(self, BadLayout, span;
            qualifiers.has(Flags::DESCRIPTOR_HEAP) && (is_combined || !self.is_array(ty))
                => "`descriptor_heap` is for arrays of blocks, textures, images or samplers";
        );
        self.check_descriptor(ty, &qualifiers, span);
        let is_bound = storage.is_uniform_or_buffer() && (is_block || self.ir.types.sampler_of(ty).is_some());
        if is_bound && self.env.is_vulkan() && self.ir.types.dimensions(ty).count() > 1 {
            warning!(self, WrongTarget, span, "Vulkan binds arrays of descriptors with one dimension only");
        }
        if is_counter {
            self.place_counter(id);
        }
    }

    fn require_location(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        let types = &self.ir.types;
        let block = types.struct_of(ty).filter(|_| types.is_block(ty));
        let is_located = |it: &Qualifiers| it.layout.has(Slot::Location) || it.decorations.is_some();
        let is_exempt = is_located(qualifiers)
            || qualifiers.has(Flags::PER_TASK)
            || block.and_then(|block| block.members.first()).is_some_and(|first| is_located(&first.qualifiers));
        let what = match qualifiers.storage {
            _ if is_exempt => return,
            Storage::In | Storage::Out => "input or output",
            Storage::Uniform if self.env.is_opengl() && block.is_none() && !types.is_opaque(ty) => "uniform",
            _ => return,
        };
        let problem = problem!(MissingLayout, span, "SPIR-V needs a `location` for this {what}");
        self.report(problem.help("add `layout(location = …)`, or compile with `--auto-map-locations`"));
    }

    /// For variables and for the members of blocks.
    pub(super) fn check_layout_of_type(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        self.check_layout_storage(qualifiers, span);
        let (layout, shape) = (qualifiers.layout, self.innermost(ty));
        if let Some(component) = layout.get(Slot::Component) {
            let is_wide = self.innermost_scalar(ty).is_some_and(|scalar| scalar.bits() == 64);
            let size = (self.ir.types.components(self.ir.types.innermost(ty)) as u32) << u32::from(is_wide);
            rules!(self, BadLayout, span;
                !matches!(shape, Type::Scalar(_) | Type::Vector(..))
                    => "`component` is for scalars, vectors and arrays of them";
                component.saturating_add(size) > 4 || is_wide && component % 2 == 1
                    => "`{}` does not fit in a location from component {component}", self.spell(ty);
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
            is_subpass && !layout.has(Slot::InputAttachmentIndex) && !may_omit
                => "a subpass input needs an `input_attachment_index`";
            is_subpass && self.is_on(Extension::EXT_shader_tile_image, span)
                => "subpass inputs do not go with GL_EXT_shader_tile_image";
            layout.has(Slot::ConstantId)
                && (qualifiers.storage != Storage::Const || !matches!(self.shape(ty), Type::Scalar(_)))
                => "`constant_id` is for `const` scalars";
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
            layout.has_any(&[Slot::Component, Slot::Index]) && !layout.has(Slot::Location)
                => "`component` and `index` need a `location`";
            layout.has_any(&[Slot::Index, Slot::Stream, Slot::XfbBuffer, Slot::XfbOffset, Slot::XfbStride])
                && storage != Out
                => "`index`, `stream` and `xfb_…` are for outputs";
            layout.has(Slot::Binding) && !storage.is_uniform_or_buffer() && !qualifiers.has(Flags::PER_TASK)
                => "`binding` is for uniforms and buffers";
            is_packed && !is_memory && !matches!(storage, Spirv(_))
                => "packing, matrix order, `offset` and `align` are for uniforms and buffers";
            storage == Shared && (is_packed || is_bound) && !self.is_on(Extension::EXT_shared_memory_block, span)
                => "a `shared` variable takes no layout";
            qualifiers.has(Flags::PUSH_CONSTANT) && storage != Uniform => "`push_constant` is for a uniform block";
            qualifiers.has(Flags::BUFFER_REFERENCE | Flags::SHADER_RECORD) && storage != Buffer
                => "this layout qualifier is for a buffer block";
            qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP) && is_bound
                => "this has no descriptor of its own, so it takes no `set` or `binding`";
            layout.has_any(&[Slot::Bank, Slot::MemberOffset]) && !qualifiers.has(Flags::PUSH_CONSTANT)
                => "`bank` and `member_offset` need `push_constant`";
            layout.has(Slot::DescriptorStride) && !qualifiers.has(Flags::DESCRIPTOR_HEAP)
                => "`descriptor_stride` needs `descriptor_heap`";
            qualifiers.heap_offset.is_some() && !storage.is_heap() && !qualifiers.has(Flags::DESCRIPTOR_HEAP)
                => "`heap_offset` is for what lies in a heap";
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
        if types.sampler_of(ty).is_some() && types.is_unsized(ty) && !self.env.is_vulkan() {
            self.warn(problem!(BadLayout, span, "only the first binding of an array without a size can be checked"));
        }
        rules!(self, BadLayout, span;
            !is_descriptor && !matches!(self.innermost(ty), Type::Spirv(_))
                => "`binding` is for blocks and opaque types";
            self.ir.types.sampler_of(ty).is_some()
                && !self.env.is_vulkan()
                && units > self.limit(Limit::MaxCombinedTextureImageUnits)
                => "this binding is past gl_MaxCombinedTextureImageUnits";
            is_counter && binding >= self.limit(Limit::MaxAtomicCounterBindings)
                => "this binding is past gl_MaxAtomicCounterBindings";
        );
    }

    fn check_format(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        let image = self.ir.types.sampler_of(ty).filter(|sampler| sampler.kind == SamplerKind::Image);
        match (qualifiers.format, image) {
            (Some(_), None) => error!(self, BadLayout, span, "a format is only for images"),
            (Some(format), Some(image)) => {
                let kind = |scalar: Scalar| (scalar.is_integer(), scalar.is_unsigned(), scalar.bits() == 64);
                let is_shared =
                    self.env.is_es() && !format.is_one_word() && !qualifiers.has(Flags::READONLY | Flags::WRITEONLY);
                rules!(self, BadLayout, span;
                    kind(format.component()) != kind(image.scalar) => "`{}` is not a format of `{image}`", format.name();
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
}
