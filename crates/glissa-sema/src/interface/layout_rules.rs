//! Which declarations each layout qualifier fits.

use glissa_ir::{Flags, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Dim, Extension, Limit, Opaque, SamplerKind, Scalar, Stage};
use glissa_source::{Diagnostic, Hint, Span};

use crate::context::Context;
use crate::features;
use crate::interface::{Interface, claims};

pub(crate) fn check_layout_of_variable(cx: &mut Context, interface: &mut Interface, unit: &mut Unit, id: VariableId) {
    let glissa_ir::Variable { ty, qualifiers, span, .. } = cx.ir[id];
    if ty == TypeId::ERROR {
        return;
    }
    check_layout_of_type(cx, interface, unit, ty, &qualifiers, span);
    let storage = qualifiers.storage;
    let layout = qualifiers.layout;
    let types = &cx.ir.types;
    let is_block = types.is_block(ty) || qualifiers.has(Flags::BUFFER_REFERENCE);
    let is_counter = cx.innermost(ty) == Type::Opaque(Opaque::AtomicUint);
    if cx.env.is_spirv() && !cx.options.auto_locations {
        require_location(cx, ty, &qualifiers, span);
    }
    let block_only = qualifiers.order.is_some() && !cx.env.target.relaxed_vulkan
        || qualifiers.packing.is_some()
        || layout.has(Slot::Align)
        || qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE);
    rules!(cx, BadLayout, span;
        storage.is_uniform_or_buffer() && !is_block && block_only => "this layout qualifier is only for blocks";
        layout.has(Slot::Offset) && !is_counter
            => "`offset` is for the members of a block, and for atomic counters";
        is_counter && layout.has(Slot::Location) => "an atomic counter has no `location`";
        is_block && storage.is_uniform_or_buffer() && layout.has(Slot::Location)
            => "a uniform or buffer block has no `location`";
        qualifiers.has(Flags::PUSH_CONSTANT) && cx.is_array(ty) => "there are no arrays of push constant blocks";
        storage == Storage::TileImage && !layout.has(Slot::Location) => "a tile image needs a `location`";
    );
    if is_block && storage.is_interface() && layout.has(Slot::Location) {
        cx.require(&features::BLOCK_LOCATION, span);
    }
    let is_combined = cx.ir.types.sampler_of(ty).is_some_and(|sampler| sampler.is_combined());
    rules!(cx, BadLayout, span;
        qualifiers.has(Flags::DESCRIPTOR_HEAP) && (is_combined || !cx.is_array(ty))
            => "`descriptor_heap` is for arrays of blocks, textures, images or samplers";
    );
    check_descriptor(cx, ty, &qualifiers, span);
    let is_bound = storage.is_uniform_or_buffer() && (is_block || cx.ir.types.sampler_of(ty).is_some());
    if is_bound && cx.env.is_vulkan() && cx.ir.types.dimensions(ty).count() > 1 {
        warning!(cx, WrongTarget, span, "Vulkan binds arrays of descriptors with one dimension only");
    }
    if cx.env.is_vulkan() && storage == Storage::Uniform {
        check_vulkan_has(cx, ty, span);
    }
    if is_counter {
        claims::place_counter(cx, interface, id);
    }
}

/// Warns of what Vulkan lacks. It is no error, because glslang compiles these and some drivers run them.
fn check_vulkan_has(cx: &Context, ty: TypeId, span: Span) {
    let types = &cx.ir.types;
    if types.contains(ty, |part| matches!(part, Type::Sampler(sampler) if sampler.dim == Dim::Rect)) {
        cx.warn(Diagnostic::invalid_module(span, "Vulkan has no rectangle textures"));
    } else if types.struct_of(ty).is_some() && types.contains_opaque(ty) && !cx.env.target.relaxed_vulkan {
        cx.warn(Diagnostic::invalid_module(span, "Vulkan has no samplers or images in structures"));
    }
}

fn require_location(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let types = &cx.ir.types;
    let block = if types.is_block(ty) { types.struct_of(ty) } else { None };
    // A `spirv_decorate` may give the location by number.
    let is_located = |it: &Qualifiers| it.layout.has(Slot::Location) || it.decorations.is_some();
    let is_exempt = is_located(qualifiers)
        || qualifiers.has(Flags::PER_TASK)
        || block.and_then(|block| block.members.first()).is_some_and(|first| is_located(&first.qualifiers));
    let what = match qualifiers.storage {
        _ if is_exempt => return,
        Storage::In | Storage::Out => "input or output",
        Storage::Uniform if cx.env.is_opengl() && block.is_none() && !types.is_opaque(ty) => "uniform",
        _ => return,
    };
    let problem = problem!(MissingLayout, span, "SPIR-V needs a `location` for this {what}");
    cx.report(problem.help("add `layout(location = …)`").hint(Hint::AutoLocations));
}

/// For variables and for the members of blocks.
pub(crate) fn check_layout_of_type(
    cx: &Context,
    interface: &mut Interface,
    unit: &mut Unit,
    ty: TypeId,
    qualifiers: &Qualifiers,
    span: Span,
) {
    check_layout_storage(cx, qualifiers, span);
    let layout = qualifiers.layout;
    let shape = cx.innermost(ty);
    if let Some(component) = layout.get(Slot::Component) {
        let is_wide = cx.innermost_scalar(ty).is_some_and(|scalar| scalar.bits() == 64);
        let size = (cx.ir.types.components(cx.ir.types.innermost(ty)) as u32) << u32::from(is_wide);
        rules!(cx, BadLayout, span;
            !matches!(shape, Type::Scalar(_) | Type::Vector(..))
                => "`component` is for scalars, vectors and arrays of them";
            component.saturating_add(size) > 4 || is_wide && component % 2 == 1
                => "`{}` does not fit in a location from component {component}", cx.spell(ty);
        );
    }
    if let Some(location) = layout.get(Slot::Location) {
        claims::claim_locations(cx, interface, ty, qualifiers, location, span);
    }
    if let (Some(buffer), Some(offset)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbOffset)) {
        claims::capture(cx, interface, unit, ty, buffer, offset, span);
    }
    if let (Some(buffer), Some(stride)) = (layout.get(Slot::XfbBuffer), layout.get(Slot::XfbStride)) {
        claims::set_xfb_stride(cx, unit, buffer, stride, span);
    }
    let is_subpass = matches!(shape, Type::Sampler(sampler) if sampler.kind == SamplerKind::Subpass);
    let may_omit = cx.is_on(Extension::EXT_optional_input_attachment_index, span) && !cx.is_array(ty)
        || qualifiers.has(Flags::DESCRIPTOR_HEAP)
        || qualifiers.storage.is_heap();
    rules!(cx, BadLayout, span;
        layout.has(Slot::InputAttachmentIndex) && !is_subpass => "`input_attachment_index` is for subpass inputs";
        is_subpass && !layout.has(Slot::InputAttachmentIndex) && !may_omit
            => "a subpass input needs an `input_attachment_index`";
        is_subpass && cx.is_on(Extension::EXT_shader_tile_image, span)
            => "subpass inputs do not go with GL_EXT_shader_tile_image";
        layout.has(Slot::ConstantId)
            && (qualifiers.storage != Storage::Const || !matches!(cx.shape(ty), Type::Scalar(_)))
            => "`constant_id` is for `const` scalars";
    );
    check_format(cx, ty, qualifiers, span);
}

/// The rules that need no type.
pub(crate) fn check_layout_storage(cx: &Context, qualifiers: &Qualifiers, span: Span) {
    use Storage::*;
    let storage = qualifiers.storage;
    let layout = qualifiers.layout;
    let stage = cx.env.stage;
    let is_placed = layout.has_any(&[Slot::Location, Slot::Component, Slot::Index]);
    match storage {
        _ if !is_placed => {}
        In if stage == Stage::Vertex => {}
        Out if stage == Stage::Fragment => {}
        In | Out => cx.require(&features::STAGE_LOCATION, span),
        Uniform | Buffer => {
            cx.require(&features::UNIFORM_LOCATION_BASE, span);
            cx.require(&features::UNIFORM_LOCATION, span);
        }
        Temporary | Global | Const | Shared | HitAttribute | TaskPayloadShared => {
            error!(cx, BadLayout, span, "`location` is for inputs, outputs and uniforms")
        }
        _ => {}
    }
    let is_memory =
        storage.is_uniform_or_buffer() || storage.is_heap() || storage == Shared || qualifiers.has(Flags::PER_TASK);
    let is_packed =
        qualifiers.packing.is_some() || qualifiers.order.is_some() || layout.has_any(&[Slot::Offset, Slot::Align]);
    let is_bound = layout.has_any(&[Slot::Binding, Slot::Set]);
    rules!(cx, BadLayout, span;
        layout.has_any(&[Slot::Component, Slot::Index]) && !layout.has(Slot::Location)
            => "`component` and `index` need a `location`";
        layout.has_any(&[Slot::Index, Slot::Stream, Slot::XfbBuffer, Slot::XfbOffset, Slot::XfbStride])
            && storage != Out
            => "`index`, `stream` and `xfb_…` are for outputs";
        layout.has(Slot::Binding) && !storage.is_uniform_or_buffer() && !qualifiers.has(Flags::PER_TASK)
            => "`binding` is for uniforms and buffers";
        is_packed && !is_memory && !matches!(storage, Spirv(_))
            => "packing, matrix order, `offset` and `align` are for uniforms and buffers";
        storage == Shared && (is_packed || is_bound) && !cx.is_on(Extension::EXT_shared_memory_block, span)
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

fn check_descriptor(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let types = &cx.ir.types;
    let is_descriptor = types.is_opaque(ty) || types.is_block(ty) || qualifiers.has(Flags::BUFFER_REFERENCE);
    let is_counter = cx.innermost(ty) == Type::Opaque(Opaque::AtomicUint);
    let Some(binding) = qualifiers.layout.get(Slot::Binding).map(i64::from) else {
        let is_unbound = qualifiers
            .has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP | Flags::BUFFER_REFERENCE)
            || qualifiers.decorations.is_some();
        let is_wanted = cx.env.is_spirv()
            && !is_unbound
            && !cx.is_on(Extension::EXT_descriptor_heap, span)
            && (types.is_block(ty) || cx.env.is_vulkan() && types.sampler_of(ty).is_some());
        if qualifiers.storage.is_uniform_or_buffer() && !cx.options.auto_bindings && (is_wanted || is_counter) {
            cx.report(
                problem!(MissingLayout, span, "this needs a `binding`")
                    .help("add `layout(binding = …)`")
                    .hint(Hint::AutoBindings),
            );
        }
        return;
    };
    // In OpenGL, each element of an array takes a binding of its own.
    let units = binding + i64::from(types.total_elements(ty));
    if types.sampler_of(ty).is_some() && types.is_unsized(ty) && !cx.env.is_vulkan() {
        cx.warn(problem!(BadLayout, span, "only the first binding of an array without a size can be checked"));
    }
    rules!(cx, BadLayout, span;
        !is_descriptor && !matches!(cx.innermost(ty), Type::Spirv(_))
            => "`binding` is for blocks and opaque types";
        cx.ir.types.sampler_of(ty).is_some()
            && !cx.env.is_vulkan()
            && units > cx.limit(Limit::MaxCombinedTextureImageUnits)
            => "this binding is past gl_MaxCombinedTextureImageUnits";
        is_counter && binding >= cx.limit(Limit::MaxAtomicCounterBindings)
            => "this binding is past gl_MaxAtomicCounterBindings";
    );
}

fn check_format(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let image = cx.ir.types.sampler_of(ty).filter(|sampler| sampler.kind == SamplerKind::Image);
    match (qualifiers.format, image) {
        (Some(_), None) => error!(cx, BadLayout, span, "a format is only for images"),
        (Some(format), Some(image)) => {
            let kind = |scalar: Scalar| (scalar.is_integer(), scalar.is_unsigned(), scalar.bits() == 64);
            let is_shared =
                cx.env.is_es() && !format.is_one_word() && !qualifiers.has(Flags::READONLY | Flags::WRITEONLY);
            rules!(cx, BadLayout, span;
                kind(format.component()) != kind(image.scalar) => "`{}` is not a format of `{image}`", format.name();
                is_shared => "in ESSL, an image of this format is `readonly` or `writeonly`";
            );
        }
        (None, Some(_)) if !qualifiers.has(Flags::WRITEONLY) && !cx.is_on(Extension::ARB_bindless_texture, span) => {
            cx.require(&features::UNFORMATTED_IMAGE, span)
        }
        _ => {}
    }
}
