//! What built-in functions ask of their arguments, beyond their types.

use glissa_builtins::{Form, Overload, Texturing, Traits};
use glissa_ir::{Constness, ExprId, ExprKind, Flags, Storage, Type};
use glissa_language::{Dim, Extension, Limit, Sampler, SamplerKind, Scalar, Stage};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

/// The bits of `gl_Semantics…`.
const ACQUIRE: i64 = 0x2;
const RELEASE: i64 = 0x4;
const ACQUIRE_RELEASE: i64 = 0x8;
const MAKE_AVAILABLE: i64 = 0x2000;
const MAKE_VISIBLE: i64 = 0x4000;
const VOLATILE: i64 = 0x8000;
const ORDERINGS: i64 = ACQUIRE | RELEASE | ACQUIRE_RELEASE;
/// The bits of `gl_StorageSemantics…`.
const STORAGE_CLASSES: i64 = 0x40 | 0x100 | 0x800 | 0x1000;

impl Checker<'_> {
    pub(super) fn check_builtin_arguments(&mut self, overload: &Overload, arguments: &[ExprId], at: Span) {
        let (lowering, name) = (glissa_builtins::lowering(overload.id), glissa_builtins::name(overload.id));
        let sampler = arguments.first().and_then(|&first| self.ir.types.sampler_of(self.type_of(first)));
        if let (Some(texturing), Some(sampler)) = (glissa_builtins::texturing(overload.id), sampler) {
            self.check_texturing(texturing, sampler, name, arguments, at);
        }
        if overload.requires.is_empty() && self.scalar(overload.result).is_some() {
            self.require_arithmetic(overload.result, "calling a built-in function", at);
        }
        if lowering.has(Traits::CLUSTERED) {
            let size = arguments.last().and_then(|&size| self.ir.constant_integer(size));
            rules!(self, BadArgument, at; size.is_none_or(|size| size.count_ones() != 1) => "a cluster size is a constant power of two";);
        }
        let linked = [
            (Traits::PAYLOAD, [Storage::RayPayload, Storage::RayPayloadIn]),
            (Traits::CALLABLE, [Storage::CallableData, Storage::CallableDataIn]),
            (Traits::ATTRIBUTE, [Storage::HitObjectAttributeNV, Storage::HitObjectAttributeEXT]),
        ];
        if let Some((_, storages)) = linked.into_iter().find(|row| lowering.has(row.0)) {
            let location = overload
                .params
                .iter()
                .zip(arguments)
                .rfind(|pair| pair.0.constant)
                .and_then(|pair| self.ir.constant_integer(*pair.1));
            let has = |id: &glissa_ir::VariableId| {
                let qualifiers = &self.ir[*id].qualifiers;
                storages.contains(&qualifiers.storage)
                    && qualifiers.layout.get(glissa_ir::Slot::Location).map(i64::from) == location
            };
            rules!(self, BadArgument, at; location.is_some() && !self.unit.globals.iter().any(has) => "no `{}` is declared at this location", storages[0].keyword(););
        }
        match (lowering.form, name) {
            (Form::Cooperative | Form::Tensor | Form::Saturate, _) | (_, "tensorSizeARM") => {
                self.check_cooperative(name, arguments, at)
            }
            (Form::Printf, _) => {
                let has_format =
                    arguments.first().is_some_and(|&first| matches!(self.ir[first].kind, ExprKind::String(_)));
                rules!(self, BadArgument, at; !has_format => "`{name}` takes a string first";);
            }
            _ if lowering.has(Traits::STORES) => self.check_array_conversion(name, arguments, at),
            (Form::Atomic, _) => self.check_atomic(name, arguments, at),
            (Form::ScopedBarrier, _) if !arguments.is_empty() => self.check_semantics(name, arguments, at),
            (_, "barrier") if self.env.stage == Stage::TessControl => self.check_unconditional(name, at),
            (_, "beginInvocationInterlockARB" | "endInvocationInterlockARB") => {
                self.check_unconditional(name, at);
                let (calls, due) = (self.flow.interlock_calls, u32::from(name.starts_with("end")));
                self.flow.interlock_calls = calls.max(due + 1);
                rules!(self, MisplacedCall, at; calls != due => "an interlock begins once and then ends once";);
                self.unit.layout.interlock.get_or_insert(glissa_ir::Interlock::PixelOrdered);
            }
            (_, "subgroupBroadcast" | "subgroupQuadBroadcast")
                if !self.env.spirv_at_least(glissa_language::SpirvVersion::V1_5) =>
            {
                rules!(self, NotConstant, at; self.ir[arguments[1]].constness == Constness::Runtime => "before SPIR-V 1.5, the invocation must be a constant";);
            }
            (_, "EmitStreamVertex" | "EndStreamPrimitive") => self.unit.layout.modes |= glissa_ir::Modes::MULTI_STREAM,
            (_, "textureSamples" | "imageSamples") => self.require(&features::SAMPLE_COUNT, at),
            (_, "fma" | "frexp" | "ldexp")
                if overload.params.iter().all(|it| self.scalar(it.ty) != Some(Scalar::F64)) =>
            {
                self.require_as(&features::FLOAT_PARTS, || format!("`{name}`"), at)
            }
            _ if matches!(self.env.stage, Stage::Compute | Stage::Task | Stage::Mesh)
                && (name.starts_with("dFd") || name.starts_with("fwidth")) =>
            {
                let is_grouped =
                    self.unit.layout.modes.intersects(
                        glissa_ir::Modes::DERIVATIVE_GROUP_QUADS | glissa_ir::Modes::DERIVATIVE_GROUP_LINEAR,
                    );
                rules!(self, MissingLayout, at; !is_grouped && self.is_on(Extension::KHR_compute_shader_derivatives, at) => "`{name}` needs a `derivative_group_…` layout";);
            }
            _ if name.starts_with("interpolateAt") => self.check_interpolant(name, arguments[0], at),
            _ => {}
        }
        if self.env.is_spirv()
            && !self.env.spirv_at_least(glissa_language::SpirvVersion::V1_3)
            && name.starts_with("subgroup")
        {
            self.report(
                problem!(WrongTarget, at, "`{name}` needs SPIR-V 1.3").help("compile with `--target-env vulkan1.1`"),
            );
        }
    }

    fn check_unconditional(&mut self, name: &str, at: Span) {
        let is_misplaced = self.flow.depth > 0 || self.flow.has_returned || self.function != self.unit.entry_point;
        rules!(self, MisplacedCall, at; is_misplaced => "`{name}` belongs in `main`, outside all control flow and before any `return`";);
    }

    fn check_interpolant(&mut self, name: &str, interpolant: ExprId, at: Span) {
        let qualifiers = self.qualifiers_of(interpolant);
        let is_lane = match self.ir[interpolant].kind {
            ExprKind::Index(base, _) => {
                !self.is_array(self.type_of(base)) && !matches!(self.shape(self.type_of(base)), Type::Matrix(..))
            }
            ExprKind::Member(base, _) => self.env.is_es() && !self.ir.types.is_block(self.type_of(base)),
            kind => matches!(kind, ExprKind::Swizzle(..)),
        };
        rules!(self, BadArgument, at;
            qualifiers.storage != Storage::In || is_lane && !self.env.at_least(440, 0) => "`{name}` takes an input, or an element of one";
            name.ends_with("AMD") && !qualifiers.has(Flags::EXPLICIT_INTERPOLATION) => "`{name}` takes an `__explicitInterpAMD` input";
        );
    }

    fn check_atomic(&mut self, name: &str, arguments: &[ExprId], at: Span) {
        if self.scalar(self.type_of(arguments[0])).is_none() {
            return;
        }
        let storage = self.qualifiers_of(arguments[0]).storage;
        let is_memory = matches!(
            storage,
            Storage::Buffer | Storage::Shared | Storage::TaskPayloadShared | Storage::ResourceHeap | Storage::Spirv(_)
        );
        rules!(self, BadArgument, at; !is_memory => "`{name}` works on a member of a buffer block, or on a `shared` variable";);
        if arguments.len() > 3 {
            self.check_semantics(name, arguments, at);
        }
    }

    /// The last arguments are pairs of storage classes and semantics.
    fn check_semantics(&mut self, name: &str, arguments: &[ExprId], at: Span) {
        self.require_extension(&[Extension::KHR_memory_scope_semantics], "an explicit scope", at);
        let pairs = if name.ends_with("CompSwap") { 2 } else { 1 };
        let numbers: Vec<i64> =
            arguments.iter().map(|&argument| self.ir.constant_integer(argument).unwrap_or(0)).collect();
        let is_barrier = name.contains("Barrier");
        for (place, pair) in numbers.rchunks_exact(2).take(pairs).enumerate() {
            let (storage, semantics, last) = (pair[0], pair[1], &numbers[numbers.len() - 2..]);
            let (ordering, only_reads) = (semantics & ORDERINGS, name.ends_with("Load") || pairs == 2 && place == 0);
            rules!(self, BadArgument, at;
                            semantics & !(ORDERINGS | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE) != 0 || storage & !STORAGE_CLASSES != 0 => "these are not `gl_StorageSemantics…` and `gl_Semantics…` bits";
                            ordering.count_ones() > 1 || ordering == 0 && name == "memoryBarrier" => "the semantics need one of acquire, release and acquire-release";
                            only_reads && ordering & !ACQUIRE != 0 || name.ends_with("Store") && ordering & !RELEASE != 0 => "a load cannot release, and a store cannot acquire";
                            (storage == 0) != (ordering == 0) => "storage classes and an ordering are given together, or not at all";
            name.ends_with("Arrive") && ordering & !RELEASE != 0 || name.ends_with("Wait") && ordering & !ACQUIRE != 0 => "arriving only releases, and waiting only acquires";
            place == 1 && (last[0] & !storage != 0 || last[1] & MAKE_VISIBLE & !semantics != 0 || last[1] & ACQUIRE != 0 && ordering & !RELEASE == 0) => "the unequal case cannot ask for more than the equal one";
                            semantics & MAKE_AVAILABLE != 0 && ordering & !ACQUIRE == 0 || semantics & MAKE_VISIBLE != 0 && ordering & !RELEASE == 0 => "making available needs release, and making visible needs acquire";
                            is_barrier && semantics & VOLATILE != 0 => "a barrier cannot be volatile";
                            place == 1 && (semantics ^ last[1]) & VOLATILE != 0 => "both semantics are volatile, or neither";
                        );
        }
    }

    fn check_texturing(&mut self, texturing: Texturing, sampler: Sampler, name: &str, arguments: &[ExprId], at: Span) {
        let Texturing { form, traits, reads, writes } = texturing;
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
            let format = qualifiers.format.map(|format| format.name());
            let is_word = matches!(format, Some("r32i" | "r32ui" | "r64i" | "r64ui" | "r32f"))
                || sampler.scalar == Scalar::F16
                || matches!(format, Some("rg16f" | "rgba16f"));

            let is_half_vector =
                |&argument: &ExprId| matches!(self.shape(self.type_of(argument)), Type::Vector(Scalar::F16, _));
            let has_half_vector = arguments.iter().any(is_half_vector);
            rules!(self, BadArgument, at;
                reads && qualifiers.has(Flags::WRITEONLY) => "`{name}` reads, and this image is `writeonly`";
                writes && qualifiers.has(Flags::READONLY) => "`{name}` writes, and this image is `readonly`";
                form == Form::ImageAtomic && !is_word &&  (sampler.scalar.is_integer() || self.env.is_es()) => "atomic operations need an image with one 32-bit or 64-bit channel";
                form == Form::ImageAtomic && sampler.scalar == Scalar::F16 && !has_half_vector => "atomic operations on this image take an `f16vec2` or an `f16vec4`";
            );
            if form == Form::ImageAtomic && arguments.len() > 4 + usize::from(sampler.multisample) {
                self.check_semantics(name, arguments, at);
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
            error!(self, MissingFeature, at, "an offset with this sampler needs `#version 430`");
        }
    }
}
