//! What the texture and image functions ask of their arguments.

use glissa_builtins::{BuiltinFunction, Effects, Form, Lowering, Traits};
use glissa_ir::{BuiltinId, Constness, ExprId, Flags, Type};
use glissa_language::{Dim, Extension, Format, Limit, Sampler, SamplerKind, Scalar};
use glissa_source::Span;

use crate::context::Context;
use crate::expr::{access, memory_rules};
use crate::features;

pub(super) fn check_texturing(cx: &Context, overload: BuiltinId, sampler: Sampler, arguments: &[ExprId], at: Span) {
    let name = BuiltinFunction::of(overload);
    let &Lowering { form, traits, effects, .. } = glissa_builtins::lowering(overload);
    let reads = effects.contains(Effects::READS);
    let writes = effects.contains(Effects::WRITES);
    if sampler.kind == SamplerKind::Texture
        && (form == Form::Query || form == Form::Sample && sampler.dim != Dim::Buffer)
    {
        cx.require_extension(
            &[Extension::EXT_samplerless_texture_functions],
            &format!("`{name}` without a sampler"),
            at,
        );
    }
    if sampler.kind == SamplerKind::Image {
        let qualifiers = access::qualifiers_of(cx, arguments[0]);
        rules!(cx, BadArgument, at;
            reads && qualifiers.has(Flags::WRITEONLY) => "`{name}` reads, and this image is `writeonly`";
            writes && qualifiers.has(Flags::READONLY) => "`{name}` writes, and this image is `readonly`";
        );
        if form == Form::ImageAtomic {
            check_image_atomic(cx, sampler, overload, arguments, at);
        }
    }
    if form == Form::ModalGather {
        // The component follows the sampler, the coordinates and the offset, if there is one.
        check_component(cx, arguments.get(2 + usize::from(traits.contains(Traits::OFFSET))), at);
    }
    if form != Form::Sample {
        return;
    }
    let is_gather = traits.contains(Traits::GATHER);
    if sampler.shadow && !is_gather {
        check_shadow_lod(cx, traits, sampler, arguments.len(), at);
    }
    if is_gather {
        check_gather(cx, traits, sampler, arguments, at);
    }
    if traits.intersects(Traits::OFFSET | Traits::OFFSETS) {
        // The offset is the last integer argument that is not the texel, the component or a fetch's coordinate.
        let is_offset = |&&argument: &&ExprId| {
            let ty = cx.ir.types.innermost(cx.type_of(argument));
            let size = match sampler.dim {
                Dim::D1 => 1,
                Dim::D2 | Dim::Rect => 2,
                Dim::D3 => 3,
                Dim::Cube | Dim::Buffer => 0,
            };
            cx.scalar(ty) == Some(Scalar::I32) && cx.ir.types.components(ty) == size
        };
        if let Some(&offset) = arguments.iter().rfind(is_offset) {
            check_offset(cx, offset, traits, at);
        }
    }
}

pub(super) fn check_footprint(cx: &Context, name: BuiltinFunction, sampler: Sampler, arguments: &[ExprId], at: Span) {
    let wanted = if sampler.dim == Dim::D3 { "gl_TextureFootprint3DNV" } else { "gl_TextureFootprint2DNV" };
    let is_wanted =
        |&it: &ExprId| matches!(cx.shape(cx.type_of(it)), Type::Struct(id) if cx.text(cx.ir.types[id].name) == wanted);
    rules!(cx, BadArgument, at; !arguments.iter().any(is_wanted) => "`{name}` writes its result to a `{wanted}`";);
}

fn check_image_atomic(cx: &Context, image: Sampler, overload: BuiltinId, arguments: &[ExprId], at: Span) {
    let format = access::qualifiers_of(cx, arguments[0]).format;
    let is_word = image.scalar == Scalar::F16
        || format.is_some_and(|format| format.is_one_word() || matches!(format, Format::rg16f | Format::rgba16f));
    let has_half_vector = arguments.iter().any(|&it| matches!(cx.shape(cx.type_of(it)), Type::Vector(Scalar::F16, _)));
    rules!(cx, BadArgument, at;
        !is_word && (image.scalar.is_integer() || cx.env.is_es())
            => "atomic operations need an image with one 32-bit or 64-bit channel";
        image.scalar == Scalar::F16 && !has_half_vector
            => "atomic operations on this image take an `f16vec2` or an `f16vec4`";
    );
    // The plain forms have at most an image, coordinates, a sample and two values.
    if arguments.len() > 4 + usize::from(image.multisample) {
        memory_rules::check_semantics(cx, overload, arguments, at);
    }
}

fn check_gather(cx: &Context, traits: Traits, sampler: Sampler, arguments: &[ExprId], at: Span) {
    let has_offset = traits.intersects(Traits::OFFSET | Traits::OFFSETS);
    // The arguments before the optional component: the sampler, the coordinates, and one for each of these.
    let fixed = 2 + [has_offset, traits.contains(Traits::SPARSE), traits.contains(Traits::LOD)]
        .into_iter()
        .filter(|&has| has)
        .count();
    let is_simple =
        arguments.len() == fixed && sampler.dim != Dim::Rect && !sampler.shadow && !traits.contains(Traits::OFFSETS);
    cx.require(if is_simple { &features::GATHER } else { &features::FULL_GATHER }, at);
    if arguments.len() > fixed + 1 {
        cx.require_extension(&[Extension::AMD_texture_gather_bias_lod], "gathering with a bias", at);
    }
    if !sampler.shadow {
        check_component(cx, arguments.get(fixed), at);
    }
}

fn check_component(cx: &Context, component: Option<&ExprId>, at: Span) {
    if let Some(&component) = component {
        let is_known = cx.ir.constant_integer(component).is_some_and(|component| (0..4).contains(&component));
        rules!(cx, BadArgument, at; !is_known => "the component to gather is a constant from 0 to 3";);
    }
}

fn check_offset(cx: &Context, offset: ExprId, traits: Traits, at: Span) {
    let is_gather = traits.contains(Traits::GATHER);
    let range = cx.limit(Limit::MinProgramTexelOffset)..=cx.limit(Limit::MaxProgramTexelOffset);
    match cx.ir.constant(offset) {
        Some(values) if !is_gather && !values.iter().all(|value| range.contains(&value.as_i64())) => {
            error!(cx, BadArgument, at, "a texel offset lies between {} and {}", range.start(), range.end());
        }
        Some(_) => {}
        None if is_gather && !traits.contains(Traits::OFFSETS) => cx.require(&features::VARIABLE_GATHER_OFFSET, at),
        None if cx.ir[offset].constness == Constness::Specialization => {}
        None if is_gather => cx.require_extension(&[Extension::NV_gpu_shader5], "run-time gather offsets", at),
        None => cx.require_extension(
            &[Extension::EXT_texture_offset_non_const, Extension::NV_gpu_shader5],
            "a run-time texel offset",
            at,
        ),
    }
}

/// Cube and 2D array shadow samplers got their forms with a level or a bias from GL_EXT_texture_shadow_lod.
fn check_shadow_lod(cx: &Context, traits: Traits, sampler: Sampler, arguments: usize, at: Span) {
    let is_cube = sampler.dim == Dim::Cube;
    let is_layered = sampler.dim == Dim::D2 && sampler.arrayed;
    // The number of arguments without a bias. A cube array takes its reference value as an argument of its own.
    let plain = 2 + usize::from(is_cube && sampler.arrayed) + usize::from(traits.contains(Traits::OFFSET));
    let has_bias =
        (traits - Traits::OFFSET).is_empty() && arguments > plain && sampler.arrayed && sampler.scalar == Scalar::F32;
    if (is_cube || is_layered) && (has_bias || traits.contains(Traits::LOD)) {
        cx.require_extension(&[Extension::EXT_texture_shadow_lod], "a level or bias with this sampler", at);
    } else if is_layered && traits == Traits::OFFSET && !cx.env.desktop_at_least(430) {
        error!(cx, Unavailable, at, "an offset with this sampler needs `#version 430`");
    }
}
