//! What the texture and image functions ask of their arguments.

use glissa_builtins::{BuiltinFunction, Effects, Form, Lowering, Traits};
use glissa_ir::{BuiltinId, Constness, ExprId, Flags, Type};
use glissa_language::{Dim, Extension, Format, Limit, Sampler, SamplerKind, Scalar};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

impl Checker<'_> {
    pub(super) fn check_texturing(&mut self, overload: BuiltinId, sampler: Sampler, arguments: &[ExprId], at: Span) {
        let (name, &Lowering { form, traits, effects, .. }) =
            (BuiltinFunction::of(overload), glissa_builtins::lowering(overload));
        let (reads, writes) = (effects.contains(Effects::READS), effects.contains(Effects::WRITES));
        if sampler.kind == SamplerKind::Texture
            && (form == Form::Query || form == Form::Sample && sampler.dim != Dim::Buffer)
        {
            self.require_extension(
                &[Extension::EXT_samplerless_texture_functions],
                &format!("`{name}` without a sampler"),
                at,
            );
        }
        if sampler.kind == SamplerKind::Image {
            let qualifiers = self.qualifiers_of(arguments[0]);
            rules!(self, BadArgument, at;
                reads && qualifiers.has(Flags::WRITEONLY) => "`{name}` reads, and this image is `writeonly`";
                writes && qualifiers.has(Flags::READONLY) => "`{name}` writes, and this image is `readonly`";
            );
            if form == Form::ImageAtomic {
                self.check_image_atomic(sampler, overload, arguments, at);
            }
        }
        if form != Form::Sample {
            return;
        }
        let is_gather = traits.contains(Traits::GATHER);
        if sampler.shadow && !is_gather {
            self.check_shadow_lod(traits, sampler, arguments.len(), at);
        }
        if is_gather {
            self.check_gather(traits, sampler, arguments, at);
        }
        if traits.intersects(Traits::OFFSET | Traits::OFFSETS) {
            // The offset is the last integer argument that is not the texel, the component or a fetch's coordinate.
            let is_offset = |&&argument: &&ExprId| {
                let ty = self.ir.types.innermost(self.type_of(argument));
                let size = [1, 2, 3, 0, 2, 0][sampler.dim as usize];
                self.scalar(ty) == Some(Scalar::I32) && self.ir.types.components(ty) == size
            };
            if let Some(&offset) = arguments.iter().rfind(is_offset) {
                self.check_offset(offset, traits, at);
            }
        }
    }

    fn check_image_atomic(&mut self, image: Sampler, overload: BuiltinId, arguments: &[ExprId], at: Span) {
        let format = self.qualifiers_of(arguments[0]).format;
        let is_word = image.scalar == Scalar::F16
            || format.is_some_and(|format| format.is_one_word() || matches!(format, Format::rg16f | Format::rgba16f));
        let has_half_vector =
            arguments.iter().any(|&it| matches!(self.shape(self.type_of(it)), Type::Vector(Scalar::F16, _)));
        rules!(self, BadArgument, at;
            !is_word && (image.scalar.is_integer() || self.env.is_es())
                => "atomic operations need an image with one 32-bit or 64-bit channel";
            image.scalar == Scalar::F16 && !has_half_vector
                => "atomic operations on this image take an `f16vec2` or an `f16vec4`";
        );
        if arguments.len() > 4 + usize::from(image.multisample) {
            self.check_semantics(overload, arguments, at);
        }
    }

    fn check_gather(&mut self, traits: Traits, sampler: Sampler, arguments: &[ExprId], at: Span) {
        let has_offset = traits.intersects(Traits::OFFSET | Traits::OFFSETS);
        let fixed = 2 + [has_offset, traits.contains(Traits::SPARSE), traits.contains(Traits::LOD)]
            .into_iter()
            .filter(|&has| has)
            .count();
        let is_simple = arguments.len() == fixed
            && sampler.dim != Dim::Rect
            && !sampler.shadow
            && !traits.contains(Traits::OFFSETS);
        self.require(if is_simple { &features::GATHER } else { &features::FULL_GATHER }, at);
        if arguments.len() > fixed + 1 {
            self.require_extension(&[Extension::AMD_texture_gather_bias_lod], "gathering with a bias", at);
        }
        if let Some(&component) = arguments.get(fixed).filter(|_| !sampler.shadow) {
            let is_known = self.ir.constant_integer(component).is_some_and(|component| (0..4).contains(&component));
            rules!(self, BadArgument, at; !is_known => "the component to gather is a constant from 0 to 3";);
        }
    }

    fn check_offset(&mut self, offset: ExprId, traits: Traits, at: Span) {
        let is_gather = traits.contains(Traits::GATHER);
        let range = self.limit(Limit::MinProgramTexelOffset)..=self.limit(Limit::MaxProgramTexelOffset);
        match self.ir.constant(offset) {
            Some(values) if !is_gather && !values.iter().all(|value| range.contains(&value.as_i64())) => {
                error!(self, BadArgument, at, "a texel offset lies between {} and {}", range.start(), range.end());
            }
            Some(_) => {}
            None if is_gather && !traits.contains(Traits::OFFSETS) => {
                self.require(&features::VARIABLE_GATHER_OFFSET, at)
            }
            None if self.ir[offset].constness == Constness::Specialization => {}
            None if is_gather => self.require_extension(&[Extension::NV_gpu_shader5], "run-time gather offsets", at),
            None => self.require_extension(
                &[Extension::EXT_texture_offset_non_const, Extension::NV_gpu_shader5],
                "a run-time texel offset",
                at,
            ),
        }
    }

    /// Cube and 2D array shadow samplers got their forms with a level or a bias from GL_EXT_texture_shadow_lod.
    fn check_shadow_lod(&mut self, traits: Traits, sampler: Sampler, arguments: usize, at: Span) {
        let (is_cube, is_layered) = (sampler.dim == Dim::Cube, sampler.dim == Dim::D2 && sampler.arrayed);
        let plain = 2 + usize::from(is_cube && sampler.arrayed) + usize::from(traits.contains(Traits::OFFSET));
        let has_bias = (traits - Traits::OFFSET).is_empty()
            && arguments > plain
            && sampler.arrayed
            && sampler.scalar == Scalar::F32;
        if (is_cube || is_layered) && (has_bias || traits.contains(Traits::LOD)) {
            self.require_extension(&[Extension::EXT_texture_shadow_lod], "a level or bias with this sampler", at);
        } else if is_layered && traits == Traits::OFFSET && !self.env.at_least(430, 0) {
            error!(self, Unavailable, at, "an offset with this sampler needs `#version 430`");
        }
    }
}
