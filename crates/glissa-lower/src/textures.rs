//! Sampling, fetching and querying textures.

use glissa_builtins::{Form, Traits};
use glissa_ir::{ExprId, ExprKind, Flags, Modes, Precision, Type};
use glissa_language::{Dim, Extension, Sampler, SamplerKind, Scalar, SpirvVersion, Stage};
use glissa_spirv::{Capability, Decoration, Id, ImageOperands, Op, Words, joined};

use crate::Lowerer;
use crate::builtin_calls::{Call, Operands};
use crate::emit::Marks;

/// The optional operands of an image instruction, which are written in the order of their bits.
#[derive(Default)]
pub struct Optional {
    mask: u32,
    operands: smallvec::SmallVec<[(u32, Id); 6]>,
}

impl Optional {
    pub fn add(&mut self, bit: u32, operand: Option<Id>) {
        if let Some(operand) = operand {
            self.mask |= bit;
            self.operands.push((bit, operand));
        }
    }

    pub fn add_memory(&mut self, (mask, scope): (u32, Option<Id>)) {
        self.mask |= mask;
        self.add(mask & (ImageOperands::MakeTexelAvailable | ImageOperands::MakeTexelVisible), scope);
    }

    pub fn has(&self, bits: u32) -> bool {
        self.mask & bits != 0
    }

    pub fn after(mut self, required: &[Id]) -> Words {
        let mut words = Words::from_slice(required);
        self.operands.sort_by_key(|operand| operand.0);
        words.extend((self.mask != 0).then_some(self.mask));
        words.extend(self.operands.iter().map(|operand| operand.1));
        words
    }
}

/// The evaluated arguments of a texture or image function.
pub struct Arguments {
    pub sampler: Sampler,
    /// The memory qualifiers of the image.
    pub flags: Flags,
    /// The image's type.
    pub ty: Id,
    pub operands: Operands,
}

impl Lowerer<'_> {
    /// Evaluates the arguments; that at `output`, if any, becomes a pointer.
    pub fn texture_arguments(&mut self, call: Call, output: Option<usize>) -> Arguments {
        let first = &self.ir[call.arguments[0]];
        let sampler = self.sure_or(self.ir.types.sampler_of(first.ty), Sampler::plain(SamplerKind::Combined));
        let mut operands = Operands::default();
        // All that is left of `sampler2DShadow(t, s)`, once textures and samplers are combined.
        if matches!(first.kind, ExprKind::Variable(id) if sampler.shadow && self.ir[id].ty != first.ty) {
            self.declare_depth_texture(call.arguments[0]);
        }
        let mut place = self.place(call.arguments[0]);
        operands.ids.push(if output == Some(0) {
            let pointer = self.pointer(&mut place);
            self.mark_nonuniform(pointer, place.nonuniform)
        } else {
            self.load(&mut place, first)
        });
        for (index, &argument) in call.arguments.iter().enumerate().skip(1) {
            if output == Some(index) {
                self.pointer_operand(argument, &mut operands);
            } else {
                let value = self.next_argument(call.arguments, &operands.ids);
                operands.ids.push(value);
            }
        }

        Arguments { sampler, flags: place.flags, ty: place.ty, operands }
    }

    /// Says whether integer texels are signed, where the target can.
    pub fn extend_texels(&self, scalar: Scalar, optional: &mut Optional) {
        if self.version >= SpirvVersion::V1_4 && scalar.is_integer() && scalar.bits() == 32 {
            optional.mask |= if scalar.is_signed() { ImageOperands::SignExtend } else { ImageOperands::ZeroExtend };
        }
    }

    /// The image of a combined sampler.
    pub fn image_of(&mut self, sampler: Id, argument: ExprId) -> Id {
        if self.class_of(sampler) != Op::TypeSampledImage {
            return sampler;
        }
        let image = self.op(Op::Image, self.contained(self.type_of(sampler), 0), &[sampler]);
        self.module.keep_beside_operand(image, Op::SampledImage);
        self.mark_nonuniform(image, Marks::of(&self.ir[argument]).nonuniform)
    }

    pub fn query(&mut self, call: Call) -> Id {
        let mut ids = self.texture_arguments(call, None).operands.ids;
        self.module.capability(Capability::ImageQuery);
        let op = if call.op() == Op::ImageQuerySizeLod && ids.len() == 1 { Op::ImageQuerySize } else { call.op() };
        let ty = if op == Op::ImageQueryLod {
            self.vector_type(self.innermost(self.type_of(ids[1])), 2)
        } else {
            ids[0] = self.image_of(ids[0], call.arguments[0]);
            self.result_type(call.expr)
        };
        self.sampling(op, ty, &ids)
    }

    /// An instruction whose first operand may be an `OpSampledImage`, which must stand in the same block.
    fn sampling(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.op(op, ty, operands);
        self.module.keep_beside_operand(id, Op::SampledImage);
        id
    }

    /// Where the `out` parameter stands: before the component and the bias, if there are any.
    fn output_index(&self, call: Call) -> Option<usize> {
        let is_footprint = call.lowering.form == Form::Footprint;
        if !is_footprint && !call.has(Traits::SPARSE) {
            return None;
        }
        let sampler = self.ir.types.sampler_of(self.ir[call.arguments[0]].ty)?;
        let has_level = call.has(Traits::FETCH) && sampler.dim != Dim::Rect;
        let traits = [Traits::LOD, Traits::GRAD, Traits::GRAD, Traits::OFFSET | Traits::OFFSETS, Traits::CLAMP];
        let between = traits.iter().filter(|&&one| call.has(one)).count();
        Some(
            2 + usize::from(self.has_own_reference(call, sampler))
                + usize::from(has_level)
                + between
                + 2 * usize::from(is_footprint),
        )
    }

    /// Whether the value to compare with is an argument of its own, rather than part of the coordinates.
    fn has_own_reference(&self, call: Call, sampler: Sampler) -> bool {
        let is_half = self.ir.types.scalar_of(self.ir[call.arguments[1]].ty) == Some(Scalar::F16);
        sampler.shadow && (is_half || call.has(Traits::GATHER) || sampler.dim == Dim::Cube && sampler.arrayed)
    }

    fn has_implicit_level(&self) -> bool {
        self.unit.env.stage == Stage::Fragment || self.has_mode(Modes::DERIVATIVE_GROUPS)
    }

    pub fn sample(&mut self, call: Call) -> Id {
        let Arguments { sampler, flags, operands, .. } = self.texture_arguments(call, self.output_index(call));
        let (fetches, gathers, is_footprint) =
            (call.has(Traits::FETCH), call.has(Traits::GATHER), call.lowering.form == Form::Footprint);
        let mut rest = operands.ids[2..].iter().copied();
        let mut take = |present: bool| if present { rest.next() } else { None };
        let image = if fetches { self.image_of(operands.ids[0], call.arguments[0]) } else { operands.ids[0] };
        let own_reference = take(self.has_own_reference(call, sampler));
        let mut required = joined(&[image], &self.coordinates(call, sampler, operands.ids[1], own_reference));

        let mut optional = Optional::default();
        let has_levels = !matches!(sampler.dim, Dim::Rect | Dim::Buffer) && !sampler.multisample;
        optional.add(ImageOperands::Lod, take(call.has(Traits::LOD) || fetches && has_levels));
        optional.add(ImageOperands::Sample, take(sampler.multisample));
        (0..2).for_each(|_| optional.add(ImageOperands::Grad, take(call.has(Traits::GRAD))));
        if let Some(offset) = take(call.has(Traits::OFFSET | Traits::OFFSETS)) {
            optional.add(self.offset_bit(call, offset), Some(offset));
        }
        optional.add(ImageOperands::MinLod, take(call.has(Traits::CLAMP)));
        (0..2).for_each(|_| required.extend(take(is_footprint)));
        let output = take(is_footprint || call.has(Traits::SPARSE));
        if gathers && !sampler.shadow {
            required.push(take(true).unwrap_or_else(|| self.int(0)));
        }
        if call.lowering.form == Form::ModalGather {
            required.push(self.int(call.lowering.codes[0] as i32));
        }
        optional.add(ImageOperands::Bias, take(true).filter(|&bias| !self.is_dropped_bias(sampler, bias)));
        optional.add_memory(self.texel_operands(flags, None));
        self.extend_texels(sampler.scalar, &mut optional);

        let ty = self.result_type(call.expr);
        if !(fetches || gathers || optional.has(ImageOperands::Lod | ImageOperands::Grad) || self.has_implicit_level())
        {
            optional.add(ImageOperands::Lod, Some(self.number(Scalar::F32, 0)));
        }
        self.declare_sampling(call, &optional);
        let op = sampling_op(call, sampler, &optional);
        let words = optional.after(&required);
        let result = match output {
            Some(output) if is_footprint => return self.footprint(&words, output, call.expr.precision),
            Some(output) => self.sparse(op, ty, &words, output),
            None if call.has(Traits::LEGACY_SHADOW) => {
                let scalar = self.op(op, self.innermost(ty), &words);
                self.relax(scalar, call.expr.precision);
                self.widen(scalar, ty, call.expr.precision)
            }
            None => self.sampling(op, ty, &words),
        };
        self.write_back(operands);
        self.relax(result, call.expr.precision)
    }

    fn offset_bit(&self, call: Call, offset: Id) -> u32 {
        match (call.has(Traits::OFFSETS), self.is_constant(offset)) {
            (false, true) => ImageOperands::ConstOffset,
            (false, false) => ImageOperands::Offset,
            (true, true) => ImageOperands::ConstOffsets,
            (true, false) => ImageOperands::Offsets,
        }
    }

    /// The coordinates as SPIR-V wants them, and for a shadow sampler the value to compare with.
    fn coordinates(&mut self, call: Call, sampler: Sampler, mut coordinates: Id, reference: Option<Id>) -> Words {
        let last = self.width_of(coordinates) - 1;
        let projects = call.has(Traits::PROJ);
        let reference = reference
            .or_else(|| sampler.shadow.then(|| self.constituent(coordinates, if projects { 2 } else { last })));
        // The divisor must directly follow the coordinates that are used.
        let divisor = match sampler.dim {
            Dim::D1 => 1,
            Dim::D2 | Dim::Rect => 2,
            _ => last,
        };
        if projects && divisor != last {
            let value = self.constituent(coordinates, last);
            coordinates = self.op(Op::CompositeInsert, self.type_of(coordinates), &[value, coordinates, divisor]);
        }
        [coordinates].into_iter().chain(reference).collect()
    }

    fn declare_sampling(&mut self, call: Call, optional: &Optional) {
        if optional.has(ImageOperands::Offset | ImageOperands::ConstOffsets | ImageOperands::Offsets) {
            self.module.capability(Capability::ImageGatherExtended);
        }
        if optional.has(ImageOperands::MinLod) {
            self.module.capability(Capability::MinLod);
        }
        if call.has(Traits::GATHER) && self.unit.extensions.contains(Extension::AMD_texture_gather_bias_lod) {
            self.require(Capability::ImageGatherBiasLodAMD, "SPV_AMD_texture_gather_bias_lod");
        }
    }

    /// Stores the texel, and gives the residency code.
    pub fn sparse(&mut self, op: Op, code_type: Id, operands: &[Id], output: Id) -> Id {
        self.module.capability(Capability::SparseResidency);
        let ty = self.pair_type(code_type, self.pointee_of(output));
        let pair = self.sampling(op, ty, operands);
        let texel = self.constituent(pair, 1);
        self.effect(Op::Store, &[output, texel]);
        self.constituent(pair, 0)
    }

    /// The instruction's result is the call's, followed by the members of the footprint.
    fn footprint(&mut self, operands: &[Id], output: Id, precision: Precision) -> Id {
        let members = joined(&[self.bool_type()], self.module.operands(self.pointee_of(output)));
        let ty = self.struct_type(&members, "ResType");
        let result = self.op(Op::ImageSampleFootprintNV, ty, operands);
        self.relax(result, precision);
        for index in 1..members.len() as u32 {
            let (mut place, member) = (self.pointer_place(output), self.int(index as i32 - 1));
            self.push_index(&mut place, member);
            let (value, pointer) = (self.constituent(result, index), self.pointer(&mut place));
            self.effect(Op::Store, &[pointer, value]);
        }
        self.constituent(result, 0)
    }

    pub fn image_processing(&mut self, call: Call) -> Id {
        let (ids, ty) = (self.operands(call).ids, self.result_type(call.expr));
        let id = self.op(call.op(), ty, &ids);
        let is_window = matches!(call.op(), Op::ImageBlockMatchWindowSADQCOM | Op::ImageBlockMatchWindowSSDQCOM);
        for (index, &argument) in call.arguments.iter().enumerate() {
            let decoration = match call.op() {
                _ if !matches!(self.ir.types[self.ir[argument].ty], Type::Sampler(_)) => continue,
                Op::ImageBoxFilterQCOM => continue,
                Op::ImageSampleWeightedQCOM if index == 0 => continue,
                Op::ImageSampleWeightedQCOM => Decoration::WeightTextureQCOM,
                _ => Decoration::BlockMatchTextureQCOM,
            };
            let is_joined = self.module.op(ids[index]) == Op::SampledImage;
            let [texture, sampler] =
                [0, 1].map(|part| if is_joined { self.operand_of(ids[index], part) } else { ids[index] });
            self.decorate_loaded(texture, decoration);
            if is_window {
                self.decorate_loaded(sampler, Decoration::BlockMatchSamplerQCOM);
            }
        }
        self.relax(id, call.expr.working_precision())
    }

    /// Decorates what a handle was loaded from.
    fn decorate_loaded(&mut self, handle: Id, decoration: u32) {
        if self.module.op(handle) == Op::Load {
            self.decorate(self.operand_of(handle, 0), &[decoration]);
        }
    }
}

fn sampling_op(call: Call, sampler: Sampler, optional: &Optional) -> Op {
    let [plain, sparse] =
        match (sampler.shadow, call.has(Traits::PROJ), optional.has(ImageOperands::Lod | ImageOperands::Grad)) {
            _ if call.lowering.form == Form::ModalGather => [Op::ImageGatherQCOM; 2],
            _ if call.has(Traits::FETCH) => [Op::ImageFetch, Op::ImageSparseFetch],
            (true, ..) if call.has(Traits::GATHER) => [Op::ImageDrefGather, Op::ImageSparseDrefGather],
            _ if call.has(Traits::GATHER) => [Op::ImageGather, Op::ImageSparseGather],
            (false, false, false) => [Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod],
            (false, false, true) => [Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod],
            (true, false, false) => [Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod],
            (true, false, true) => [Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod],
            (false, true, false) => [Op::ImageSampleProjImplicitLod; 2],
            (false, true, true) => [Op::ImageSampleProjExplicitLod; 2],
            (true, true, false) => [Op::ImageSampleProjDrefImplicitLod; 2],
            (true, true, true) => [Op::ImageSampleProjDrefExplicitLod; 2],
        };
    if call.has(Traits::SPARSE) { sparse } else { plain }
}
