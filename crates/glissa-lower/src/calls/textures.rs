//! Sampling, fetching and querying textures.

use glissa_builtins::{Form, Traits};
use glissa_ir::{ExprId, Modes, Precision, Type};
use glissa_language::{Dim, Extension, Sampler, Scalar, SpirvVersion, Stage};
use glissa_spirv::{Capability, Decoration, Id, ImageOperands, Op, Words, joined};

use crate::calls::arguments::Arguments;
use crate::calls::{Call, arguments};
use crate::code::{Code, memory, places};
use crate::input::Input;
use crate::module::Module;
use crate::module::marks::Marks;
use crate::quirks;
use crate::values::composites;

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

    /// All operands of the instruction: `required`, then the mask if it is not empty, then the optional ones.
    pub fn after(mut self, required: &[Id]) -> Words {
        let mut words = Words::from_slice(required);
        self.operands.sort_by_cached_key(|operand| operand.0);
        words.extend((self.mask != 0).then_some(self.mask));
        words.extend(self.operands.iter().map(|operand| operand.1));
        words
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

/// Says whether integer texels are signed, where the target can.
pub(super) fn extend_texels(input: &Input, scalar: Scalar, optional: &mut Optional) {
    if input.version >= SpirvVersion::V1_4 && scalar.is_integer() && scalar.bits() == 32 {
        optional.mask |= if scalar.is_signed() { ImageOperands::SignExtend } else { ImageOperands::ZeroExtend };
    }
}

/// The image of a combined sampler.
pub(super) fn image_of(code: &mut Code, sampler: Id, argument: ExprId) -> Id {
    if code.module.class_of(sampler) != Op::TypeSampledImage {
        return sampler;
    }
    let image = code.op(Op::Image, code.module.contained(code.module.type_of(sampler), 0), &[sampler]);
    code.module.keep_beside_operand(image, Op::SampledImage);
    code.module.mark_nonuniform(image, Marks::of(&code.input.ir[argument]).nonuniform)
}

pub(super) fn query(code: &mut Code, call: Call, arguments: Arguments) -> Id {
    let mut ids = arguments.operands.ids;
    code.module.capability(Capability::ImageQuery);
    let op = if call.op() == Op::ImageQuerySizeLod && ids.len() == 1 { Op::ImageQuerySize } else { call.op() };
    let ty = if op == Op::ImageQueryLod {
        if !has_implicit_level(code.input) {
            code.module.warn(call.expr.span, "outside a fragment shader, this needs a `derivative_group_…` layout");
        }
        code.module.vector_type(code.module.innermost(code.module.type_of(ids[1])), 2)
    } else {
        ids[0] = image_of(code, ids[0], call.arguments[0]);
        code.module.texel_type(call.expr.ty)
    };
    sampling(code, op, ty, &ids)
}

/// An instruction whose first operand may be an `OpSampledImage`, which must stand in the same block.
fn sampling(code: &mut Code, op: Op, ty: Id, operands: &[Id]) -> Id {
    let id = code.op(op, ty, operands);
    code.module.keep_beside_operand(id, Op::SampledImage);
    id
}

/// The index of the argument that is passed as a pointer, if there is one.
pub(super) fn output_index(input: &Input, call: Call) -> Option<usize> {
    let is_footprint = call.lowering.form == Form::Footprint;
    match call.lowering.form {
        Form::ImageAtomic => return Some(0),
        _ if !is_footprint && !call.has(Traits::SPARSE) => return None,
        Form::Image => return Some(call.arguments.len() - 1),
        _ => {}
    }
    // Count the arguments before the output: the sampler, the coordinates, and those that this function adds. `GRAD` is
    // listed twice for its two derivatives. A footprint adds a granularity and a `coarse` flag.
    let sampler = input.ir.types.sampler_of(input.ir[call.arguments[0]].ty)?;
    let has_level = call.has(Traits::FETCH) && sampler.dim != Dim::Rect;
    let traits = [Traits::LOD, Traits::GRAD, Traits::GRAD, Traits::OFFSET | Traits::OFFSETS, Traits::CLAMP];
    let between = traits.iter().filter(|&&one| call.has(one)).count();
    Some(
        2 + usize::from(has_own_reference(input, call, sampler))
            + usize::from(has_level)
            + between
            + 2 * usize::from(is_footprint),
    )
}

/// Whether the value to compare with is an argument of its own, rather than part of the coordinates.
fn has_own_reference(input: &Input, call: Call, sampler: Sampler) -> bool {
    let is_half = input.ir.types.scalar_of(input.ir[call.arguments[1]].ty) == Some(Scalar::F16);
    sampler.shadow && (is_half || call.has(Traits::GATHER) || sampler.dim == Dim::Cube && sampler.arrayed)
}

fn has_implicit_level(input: &Input) -> bool {
    input.unit.env.stage == Stage::Fragment || input.has_mode(Modes::DERIVATIVE_GROUPS)
}

pub(super) fn sample(code: &mut Code, call: Call, arguments: Arguments) -> Id {
    let Arguments { sampler, flags, operands, .. } = arguments;
    let fetches = call.has(Traits::FETCH);
    let gathers = call.has(Traits::GATHER);
    let is_footprint = call.lowering.form == Form::Footprint;
    // `take` gives the next argument if the function has one of that kind, so the calls follow GLSL's order.
    let mut rest = operands.ids[2..].iter().copied();
    let mut take = |present: bool| if present { rest.next() } else { None };
    let image = if fetches { image_of(code, operands.ids[0], call.arguments[0]) } else { operands.ids[0] };
    let own_reference = take(has_own_reference(code.input, call, sampler));
    let mut required = joined(&[image], &coordinates(code, call, sampler, operands.ids[1], own_reference));

    let mut optional = Optional::default();
    let has_levels = !matches!(sampler.dim, Dim::Rect | Dim::Buffer) && !sampler.multisample;
    optional.add(ImageOperands::Lod, take(call.has(Traits::LOD) || fetches && has_levels));
    optional.add(ImageOperands::Sample, take(sampler.multisample));
    let has_gradients = call.has(Traits::GRAD);
    let x_gradient = take(has_gradients);
    let y_gradient = take(has_gradients);
    optional.add(ImageOperands::Grad, x_gradient);
    optional.add(ImageOperands::Grad, y_gradient);
    if let Some(offset) = take(call.has(Traits::OFFSET | Traits::OFFSETS)) {
        optional.add(offset_bit(&code.module, call, offset), Some(offset));
    }
    optional.add(ImageOperands::MinLod, take(call.has(Traits::CLAMP)));
    let granularity = take(is_footprint);
    let coarse = take(is_footprint);
    required.extend(granularity);
    required.extend(coarse);
    let output = take(is_footprint || call.has(Traits::SPARSE));
    if gathers && !sampler.shadow {
        // The component to gather is optional in GLSL.
        required.push(take(true).unwrap_or_else(|| code.module.int(0)));
    }
    if call.lowering.form == Form::ModalGather {
        required.push(code.module.int(call.lowering.codes[0] as i32));
    }
    // An argument that is still left is the bias.
    optional.add(ImageOperands::Bias, take(true).filter(|&bias| !quirks::is_dropped_bias(&code.module, sampler, bias)));
    optional.add_memory(memory::texel_operands(&mut code.module, flags, None));
    extend_texels(code.input, sampler.scalar, &mut optional);

    let ty = code.module.texel_type(call.expr.ty);
    // A stage without derivatives cannot compute a level of detail, and samples level 0.
    if !(fetches || gathers || optional.has(ImageOperands::Lod | ImageOperands::Grad) || has_implicit_level(code.input))
    {
        optional.add(ImageOperands::Lod, Some(code.module.number(Scalar::F32, 0)));
    }
    declare_sampling(&mut code.module, call, &optional);
    let op = sampling_op(call, sampler, &optional);
    let words = optional.after(&required);
    let result = match output {
        Some(output) if is_footprint => return footprint(code, &words, output, call.expr.precision),
        Some(output) => sparse(code, op, ty, &words, output, call.expr.precision),
        None if call.has(Traits::LEGACY_SHADOW) => {
            // `shadow2D` and its like give a `vec4`, and the instruction gives one number.
            let scalar = code.op(op, code.module.innermost(ty), &words);
            code.module.relax(scalar, call.expr.precision);
            composites::widen(code, scalar, ty, call.expr.precision)
        }
        None => sampling(code, op, ty, &words),
    };
    arguments::write_back(code, operands);
    code.module.relax(result, call.expr.precision)
}

fn offset_bit(module: &Module, call: Call, offset: Id) -> u32 {
    match (call.has(Traits::OFFSETS), module.is_constant(offset)) {
        (false, true) => ImageOperands::ConstOffset,
        (false, false) => ImageOperands::Offset,
        (true, true) => ImageOperands::ConstOffsets,
        (true, false) => ImageOperands::Offsets,
    }
}

/// The coordinates as SPIR-V wants them, and for a shadow sampler the value to compare with.
fn coordinates(code: &mut Code, call: Call, sampler: Sampler, mut coordinates: Id, reference: Option<Id>) -> Words {
    let last = code.module.width_of(coordinates) - 1;
    let projects = call.has(Traits::PROJ);
    let reference =
        reference.or_else(|| sampler.shadow.then(|| code.constituent(coordinates, if projects { 2 } else { last })));
    // The divisor must directly follow the coordinates that are used.
    let divisor = match sampler.dim {
        Dim::D1 => 1,
        Dim::D2 | Dim::Rect => 2,
        _ => last,
    };
    if projects && divisor != last {
        let value = code.constituent(coordinates, last);
        coordinates = code.op(Op::CompositeInsert, code.module.type_of(coordinates), &[value, coordinates, divisor]);
    }
    [coordinates].into_iter().chain(reference).collect()
}

fn declare_sampling(module: &mut Module, call: Call, optional: &Optional) {
    if optional.has(ImageOperands::Offset | ImageOperands::ConstOffsets | ImageOperands::Offsets) {
        module.capability(Capability::ImageGatherExtended);
    }
    if optional.has(ImageOperands::MinLod) {
        module.capability(Capability::MinLod);
    }
    if call.has(Traits::GATHER) && module.input.unit.extensions.contains(Extension::AMD_texture_gather_bias_lod) {
        module.require(Capability::ImageGatherBiasLodAMD, "SPV_AMD_texture_gather_bias_lod");
    }
}

/// Stores the texel, and gives the residency code.
pub(super) fn sparse(code: &mut Code, op: Op, code_type: Id, operands: &[Id], output: Id, precision: Precision) -> Id {
    code.module.capability(Capability::SparseResidency);
    let ty = code.module.pair_type(code_type, code.module.pointee_of(output));
    let pair = sampling(code, op, ty, operands);
    code.module.relax(pair, precision);
    let texel = code.constituent(pair, 1);
    code.effect(Op::Store, &[output, texel]);
    code.constituent(pair, 0)
}

/// The instruction gives one structure: the call's result, then the members of the footprint. Those are copied out.
fn footprint(code: &mut Code, operands: &[Id], output: Id, precision: Precision) -> Id {
    let members = joined(&[code.module.bool_type()], code.module.operands(code.module.pointee_of(output)));
    let ty = code.module.struct_type(&members, "ResType");
    let result = code.op(Op::ImageSampleFootprintNV, ty, operands);
    code.module.relax(result, precision);
    for index in 1..members.len() as u32 {
        let mut place = places::pointer_place(&code.module, output);
        let member = code.module.int(index as i32 - 1);
        places::push_index(&code.module, &mut place, member);
        let value = code.constituent(result, index);
        let pointer = code.pointer(&mut place);
        code.effect(Op::Store, &[pointer, value]);
    }
    code.constituent(result, 0)
}

pub(super) fn image_processing(code: &mut Code, call: Call, ids: &[Id]) -> Id {
    let ir = code.input.ir;
    let ty = code.module.texel_type(call.expr.ty);
    let id = code.op(call.op(), ty, ids);
    let is_window = matches!(call.op(), Op::ImageBlockMatchWindowSADQCOM | Op::ImageBlockMatchWindowSSDQCOM);
    for (index, &argument) in call.arguments.iter().enumerate() {
        let decoration = match call.op() {
            _ if !matches!(ir.types[ir[argument].ty], Type::Sampler(_)) => continue,
            Op::ImageBoxFilterQCOM => continue,
            Op::ImageSampleWeightedQCOM if index == 0 => continue,
            Op::ImageSampleWeightedQCOM => Decoration::WeightTextureQCOM,
            _ => Decoration::BlockMatchTextureQCOM,
        };
        // The decorations go on the variables, which for `sampler2D(t, s)` are two.
        let is_joined = code.module.op(ids[index]) == Op::SampledImage;
        let [texture, sampler] =
            [0, 1].map(|part| if is_joined { code.module.operand(ids[index], part) } else { ids[index] });
        decorate_loaded(&mut code.module, texture, decoration);
        if is_window {
            decorate_loaded(&mut code.module, sampler, Decoration::BlockMatchSamplerQCOM);
        }
    }
    code.module.relax(id, call.expr.working_precision())
}

/// Decorates what a handle was loaded from.
fn decorate_loaded(module: &mut Module, handle: Id, decoration: u32) {
    if module.op(handle) == Op::Load {
        module.decorate(module.operand(handle, 0), &[decoration]);
    }
}
