//! What built-in functions ask of their arguments, beyond their types.

use glissa_builtins::{BuiltinFunction as F, Form, Overload, Traits};
use glissa_ir::{Constness, ExprId, ExprKind, Flags, Interlock, Modes, Slot, Storage, Type};
use glissa_language::{Extension, Scalar, SpirvVersion, Stage};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

/// The functions that name a variable by its location, and the storage that it may have.
const LOCATED: [(Traits, [Storage; 2]); 3] = [
    (Traits::PAYLOAD, [Storage::RayPayload, Storage::RayPayloadIn]),
    (Traits::CALLABLE, [Storage::CallableData, Storage::CallableDataIn]),
    (Traits::ATTRIBUTE, [Storage::HitObjectAttributeNV, Storage::HitObjectAttributeEXT]),
];

impl Checker<'_> {
    pub(super) fn check_builtin_arguments(&mut self, overload: &Overload, arguments: &[ExprId], at: Span) {
        let (lowering, function) = (glissa_builtins::lowering(overload.id), F::of(overload.id));
        let sampler = arguments.first().and_then(|&first| self.ir.types.sampler_of(self.type_of(first)));
        if let Some(sampler) = sampler.filter(|_| glissa_builtins::is_texturing(overload.id)) {
            self.check_texturing(overload.id, sampler, arguments, at);
        }
        if overload.requires.is_empty() && self.scalar(overload.result).is_some() {
            self.require_arithmetic(overload.result, "calling a built-in function", at);
        }
        if lowering.has(Traits::CLUSTERED) {
            let size = arguments.last().and_then(|&size| self.ir.constant_integer(size));
            rules!(self, BadArgument, at;
                size.is_none_or(|size| size.count_ones() != 1) => "a cluster size is a constant power of two";
            );
        }
        if let Some((_, storages)) = LOCATED.into_iter().find(|row| lowering.has(row.0)) {
            let location = overload.params.iter().zip(arguments).rfind(|pair| pair.0.constant);
            location.into_iter().for_each(|(_, &location)| self.check_declared_at(storages, location, at));
        }
        if self.env.is_spirv() && !self.env.spirv_at_least(SpirvVersion::V1_3) && lowering.has(Traits::SPIRV_1_3) {
            let problem = problem!(WrongTarget, at, "`{function}` needs SPIR-V 1.3");
            self.report(problem.help("compile with `--target-env vulkan1.1`"));
        }
        self.check_particular_function(overload, arguments, at);
    }

    fn check_particular_function(&mut self, overload: &Overload, arguments: &[ExprId], at: Span) {
        let (lowering, function) = (glissa_builtins::lowering(overload.id), F::of(overload.id));
        match (lowering.form, function) {
            (Form::Cooperative | Form::Tensor | Form::Saturate, _) | (_, F::TensorSizeARM) => {
                self.check_cooperative(overload.id, arguments, at)
            }
            (Form::Printf, _) => {
                let has_format =
                    arguments.first().is_some_and(|&first| matches!(self.ir[first].kind, ExprKind::String(_)));
                rules!(self, BadArgument, at; !has_format => "`{function}` takes a string first";);
            }
            _ if lowering.has(Traits::STORES) => self.check_array_conversion(function, arguments, at),
            (Form::Atomic, _) => self.check_atomic(overload.id, arguments, at),
            (Form::ScopedBarrier, _) if !arguments.is_empty() => self.check_semantics(overload.id, arguments, at),
            (_, F::Barrier) if self.env.stage == Stage::TessControl => self.check_unconditional(function, at),
            (_, F::BeginInvocationInterlockARB | F::EndInvocationInterlockARB) => self.check_interlock(function, at),
            (_, F::SubgroupBroadcast | F::SubgroupQuadBroadcast) if !self.env.spirv_at_least(SpirvVersion::V1_5) => {
                rules!(self, NotConstant, at;
                    self.ir[arguments[1]].constness == Constness::Runtime
                        => "before SPIR-V 1.5, the invocation must be a constant";
                );
            }
            (_, F::EmitStreamVertex | F::EndStreamPrimitive) => self.unit.layout.modes |= Modes::MULTI_STREAM,
            (_, F::TextureSamples | F::ImageSamples) => self.require(&features::SAMPLE_COUNT, at),
            (_, F::Fma | F::Frexp | F::Ldexp)
                if overload.params.iter().all(|it| self.scalar(it.ty) != Some(Scalar::F64)) =>
            {
                self.require_as(&features::FLOAT_PARTS, || format!("`{function}`"), at)
            }
            _ if lowering.has(Traits::DERIVATIVE) => self.check_derivative(function, at),
            _ if lowering.has(Traits::INTERPOLATES) => self.check_interpolant(function, arguments[0], at),
            _ => {}
        }
    }

    fn check_declared_at(&mut self, storages: [Storage; 2], location: ExprId, at: Span) {
        let Some(location) = self.ir.constant_integer(location) else { return };
        let is_declared = self.unit.globals.iter().map(|&id| &self.ir[id].qualifiers).any(|qualifiers| {
            storages.contains(&qualifiers.storage)
                && qualifiers.layout.get(Slot::Location).map(i64::from) == Some(location)
        });
        rules!(self, BadArgument, at; !is_declared => "no `{}` is declared at this location", storages[0].keyword(););
    }

    fn check_interlock(&mut self, function: F, at: Span) {
        self.check_unconditional(function, at);
        let is_due = self.body.note_interlock_call(u32::from(function == F::EndInvocationInterlockARB));
        rules!(self, MisplacedCall, at; !is_due => "an interlock begins once and then ends once";);
        self.unit.layout.interlock.get_or_insert(Interlock::PixelOrdered);
    }

    fn check_derivative(&mut self, function: F, at: Span) {
        let needs_group = matches!(self.env.stage, Stage::Compute | Stage::Task | Stage::Mesh)
            && self.is_on(Extension::KHR_compute_shader_derivatives, at);
        let has_group = self.unit.layout.modes.intersects(Modes::DERIVATIVE_GROUPS);
        rules!(self, MissingLayout, at; needs_group && !has_group => "`{function}` needs a `derivative_group_…` layout";);
    }

    fn check_unconditional(&mut self, function: F, at: Span) {
        let is_misplaced = !self.body.is_unconditional() || self.body.function() != self.unit.entry_point;
        rules!(self, MisplacedCall, at;
            is_misplaced => "`{function}` belongs in `main`, outside all control flow and before any `return`";
        );
    }

    fn check_interpolant(&mut self, function: F, interpolant: ExprId, at: Span) {
        let qualifiers = self.qualifiers_of(interpolant);
        let is_lane = match self.ir[interpolant].kind {
            ExprKind::Index(base, _) => {
                !self.is_array(self.type_of(base)) && !matches!(self.shape(self.type_of(base)), Type::Matrix(..))
            }
            ExprKind::Member(base, _) => self.env.is_es() && !self.ir.types.is_block(self.type_of(base)),
            kind => matches!(kind, ExprKind::Swizzle(..)),
        };
        rules!(self, BadArgument, at;
            qualifiers.storage != Storage::In || is_lane && !self.env.at_least(440, 0)
                => "`{function}` takes an input, or an element of one";
            function == F::InterpolateAtVertexAMD && !qualifiers.has(Flags::EXPLICIT_INTERPOLATION)
                => "`{function}` takes an `__explicitInterpAMD` input";
        );
    }
}
