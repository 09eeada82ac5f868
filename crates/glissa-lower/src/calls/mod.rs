//! Calls of built-in functions: the choice of procedure, and the procedures that need no file of their own.

mod abort;
mod arguments;
mod atomics;
mod cooperative;
mod images;
pub mod subgroups;
mod textures;

use glissa_builtins::{BuiltinFunction, Form, Lowering, Passing, Traits};
use glissa_ir::{BuiltinId, Expr, ExprId, ExprKind, TypeId};
use glissa_language::Scalar;
use glissa_spirv::{
    Capability, DebugPrintf, Decoration, Glsl, Id, Op, PackedVectorFormat, StorageClass, Words, joined,
};

use crate::code::{Code, places};
use crate::module::marks::Marks;
use crate::module::shapes::INT16;
use crate::values::{composites, conversions, operators};
use crate::walk::Walk;

const GLSL: &str = "GLSL.std.450";

/// One call.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub expr: &'c Expr,
    pub builtin: BuiltinId,
    pub lowering: &'static Lowering,
    pub arguments: &'c [ExprId],
    /// The component type of the first argument, which chooses among the instructions.
    pub scalar: Scalar,
}

impl Call<'_> {
    pub fn op(&self) -> Op {
        self.lowering.op(self.scalar)
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.lowering.has(traits)
    }
}

/// Gives the result, if the function has one.
pub fn builtin_call(walk: &mut Walk, expr: &Expr, builtin: BuiltinId, arguments: &[ExprId]) -> Option<Id> {
    let ir = walk.input.ir;
    let lowering = glissa_builtins::lowering(builtin);
    let types = &ir.types;
    let first = arguments.first().map_or(TypeId::VOID, |&first| ir[first].ty);
    let scalar =
        types.scalar_of(first).or(types.sampler_of(first).map(|sampler| sampler.scalar)).unwrap_or(Scalar::U32);
    let call = Call { expr, builtin, lowering, arguments, scalar };
    lowering.capabilities().for_each(|capability| walk.code.module.capability(capability));
    lowering.extensions().for_each(|extension| walk.code.module.extension(extension));
    match lowering.form {
        Form::Unavailable => {
            Some(walk.code.module.unsupported(expr.span, &format!("`{}`", BuiltinFunction::of(builtin))))
        }
        // `interpolateAt…` are the instructions of this set that take a pointer first.
        Form::Glsl if glissa_builtins::passing(builtin, 0) == Passing::Pointer => Some(interpolate(walk, call, GLSL)),
        Form::AmdVertexParameter => Some(interpolate(walk, call, "SPV_AMD_shader_explicit_vertex_parameter")),
        Form::Sample | Form::ModalGather | Form::Footprint => {
            let arguments = arguments::texture_arguments(walk, call);
            Some(textures::sample(&mut walk.code, call, arguments))
        }
        Form::Query => {
            let arguments = arguments::texture_arguments(walk, call);
            Some(textures::query(&mut walk.code, call, arguments))
        }
        Form::Image | Form::Subpass | Form::Attachment | Form::FragmentMask => {
            let arguments = arguments::texture_arguments(walk, call);
            images::image_access(&mut walk.code, call, arguments)
        }
        Form::ImageAtomic => {
            let arguments = arguments::texture_arguments(walk, call);
            images::image_atomic(&mut walk.code, call, arguments)
        }
        Form::ImageProcessing => {
            let operands = arguments::evaluate_arguments(walk, call);
            Some(textures::image_processing(&mut walk.code, call, &operands.ids))
        }
        Form::Atomic => atomics::atomic_call(walk, call),
        Form::Cooperative => cooperative::call(walk, call),
        Form::Tensor => {
            cooperative::tensor_access(walk, call);
            None
        }
        Form::Abort => {
            abort::call(walk, call);
            None
        }
        _ => {
            // The arguments take their ids before the result type does.
            let mut operands = arguments::evaluate_arguments(walk, call);
            let ty = walk.result_type(expr);
            if call.op() == Op::EmitMeshTasksEXT && lowering.form == Form::Op {
                operands.ids.extend(arguments::task_payload(walk));
            }
            let result = on_operands(&mut walk.code, call, ty, std::mem::take(&mut operands.ids));
            arguments::write_back(&mut walk.code, operands);
            result
        }
    }
}

/// Lowers a built-in whose arguments have been evaluated to `ids`, and whose result type is `ty`.
fn on_operands(code: &mut Code, call: Call, ty: Id, mut ids: Words) -> Option<Id> {
    let instruction = call.lowering.code(call.scalar);
    // Only operators and the functions of one operand are kept from being contracted.
    let marks = if ids.len() == 1 {
        Marks::of(call.expr)
    } else {
        Marks { precision: call.expr.working_precision(), ..Marks::default() }
    };
    let id = match call.lowering.form {
        Form::Operator => {
            return Some(operators::componentwise(code, call.op(), ty, [ids[0], ids[1]], Marks::of(call.expr)));
        }
        Form::Dot => {
            if call.scalar == Scalar::BF16 {
                code.module.capability(Capability::BFloat16DotProductKHR);
            }
            // `OpDot` takes only vectors.
            let id = code.op(if code.module.is_scalar(ids[0]) { Op::FMul } else { Op::Dot }, ty, &ids);
            return Some(code.module.mark(id, Marks::of(call.expr)));
        }
        Form::Glsl => {
            if call.has(Traits::BROADCAST) {
                ids.iter_mut().for_each(|id| *id = composites::widen(code, *id, ty, marks.precision));
            }
            let instruction = match instruction {
                Glsl::FMin if code.input.options.nan_clamp => Glsl::NMin,
                Glsl::FMax if code.input.options.nan_clamp => Glsl::NMax,
                Glsl::FClamp if code.input.options.nan_clamp => Glsl::NClamp,
                instruction => instruction,
            };
            code.extended(GLSL, instruction, ty, &ids)
        }
        Form::AmdTrinary => code.extended("SPV_AMD_shader_trinary_minmax", instruction, ty, &ids),
        Form::AmdGcn => code.extended("SPV_AMD_gcn_shader", instruction, ty, &ids),
        Form::AmdBallot => code.extended("SPV_AMD_shader_ballot", instruction, ty, &ids),
        Form::Select => {
            // `mix(x, y, a)` gives `y` where `a` is true.
            let [if_false, if_true, condition] = [ids[0], ids[1], ids[2]];
            code.op(Op::Select, ty, &[condition, if_true, if_false])
        }
        Form::Split => split(code, instruction, &ids)?,
        Form::IntegerDot => return Some(integer_dot(code, ty, ids)),
        Form::Saturate => {
            saturate(code, ids[0], ids[1]);
            return None;
        }
        Form::Subgroup if call.op() == Op::GroupNonUniformPartitionEXT => subgroups::operation(code, call, ty, ids),
        Form::Subgroup => return Some(subgroups::operation(code, call, ty, ids)),
        Form::Invocations => return Some(subgroups::invocations(code, call, ty, &ids)),
        Form::Barrier => {
            atomics::barrier(code, call);
            return None;
        }
        Form::ScopedBarrier => {
            atomics::scoped_barrier(code, call.op(), &ids);
            return None;
        }
        Form::Clock => {
            let scope = code.module.uint(instruction);
            code.op(Op::ReadClockKHR, ty, &[scope])
        }
        Form::Printf => {
            code.module.extension("SPV_KHR_non_semantic_info");
            code.extended("NonSemantic.DebugPrintf", DebugPrintf::DebugPrintf, ty, &ids)
        }
        _ => plain_instruction(code, call, ty, ids)?,
    };
    Some(code.module.mark(id, marks))
}

fn plain_instruction(code: &mut Code, call: Call, ty: Id, mut ids: Words) -> Option<Id> {
    let op = call.op();
    if call.scalar == Scalar::F16 && (Op::DPdx..=Op::FwidthCoarse).contains(&op) {
        code.module.extension("SPV_AMD_gpu_shader_half_float");
    }
    if matches!(op, Op::EmitStreamVertex | Op::EndStreamPrimitive) {
        code.module.capability(Capability::GeometryStreams);
    }
    // The overloads of these lengths end in a hint, its number of bits and a payload. SPIR-V takes the payload first.
    if call.has(Traits::HINTS_LAST) && matches!(ids.len(), 4 | 14 | 15) {
        let hints = ids.len() - 3;
        ids[hints..].rotate_right(1);
    }
    if call.has(Traits::STORES)
        && let Some((&target, operands)) = ids.split_last()
    {
        let value = code.op(op, code.module.pointee_of(target), operands);
        code.effect(Op::Store, &[target, value]);
    } else if op == Op::EmitMeshTasksEXT {
        code.terminate(op, &ids);
    } else if call.expr.ty == TypeId::VOID {
        code.effect(op, &ids);
    } else {
        return Some(code.op(op, ty, &ids));
    }
    None
}

/// An instruction that gives two results, of which `out` arguments take one or both.
fn split(code: &mut Code, instruction: u32, ids: &[Id]) -> Option<Id> {
    let first = code.module.type_of(ids[0]);
    let target = ids[ids.len() - 1];
    // `uaddCarry` and its like have two inputs and are core instructions. `modf` and `frexp` have one.
    let pair = if ids.len() > 2 {
        let ty = code.module.pair_type(first, first);
        code.op(Op(instruction as u16), ty, &ids[..2])
    } else {
        let second = code.module.pointee_of(target);
        if code.module.scalars_in(second) & INT16 != 0 {
            code.module.extension("SPV_AMD_gpu_shader_int16");
        }
        let ty = code.module.pair_type(first, second);
        code.extended(GLSL, instruction, ty, &ids[..1])
    };
    // `umulExtended(x, y, msb, lsb)` has no result of its own, and its instruction gives the low half first.
    let is_extended_product = ids.len() == 4;
    let stores: &[(u32, Id)] = if is_extended_product { &[(0, target), (1, ids[2])] } else { &[(1, target)] };
    for &(index, pointer) in stores {
        let part = code.constituent(pair, index);
        code.effect(Op::Store, &[pointer, part]);
    }
    if is_extended_product { None } else { Some(code.constituent(pair, 0)) }
}

fn integer_dot(code: &mut Code, ty: Id, mut ids: Words) -> Id {
    let [left, right] =
        [0, 1].map(|index| code.module.sure_or(code.module.scalar_of(code.module.type_of(ids[index])), Scalar::U32));
    let [plain, accumulating] = match (left.is_signed(), right.is_signed()) {
        (true, true) => [Op::SDot, Op::SDotAccSat],
        (false, false) => [Op::UDot, Op::UDotAccSat],
        _ => [Op::SUDot, Op::SUDotAccSat],
    };
    let op = if ids.len() == 2 { plain } else { accumulating };
    // `OpSUDot` takes the signed operand first.
    if !left.is_signed() && right.is_signed() {
        ids.swap(0, 1);
    }
    let width = code.module.width_of(ids[0]);
    code.module.capability(match (left.bits(), width) {
        (_, 1) => Capability::DotProductInput4x8BitPacked,
        (8, 4) => Capability::DotProductInput4x8Bit,
        _ => Capability::DotProductInputAll,
    });
    if code.module.is_scalar(ids[0]) {
        ids.push(PackedVectorFormat::PackedVectorFormat4x8Bit);
    }
    code.op(op, ty, &ids)
}

fn saturate(code: &mut Code, target: Id, value: Id) {
    let ty = code.module.pointee_of(target);
    if let (Some(from), Some(to)) = (code.module.scalar_of(code.module.type_of(value)), code.module.scalar_of(ty)) {
        let converted = match code.module.is_cooperative_matrix(ty) {
            true => conversions::convert_cooperative_matrix(code, value, ty, Marks::default()),
            false => conversions::convert(code, value, from, to, ty, Marks::default()),
        };
        code.module.decorate(converted, &[Decoration::SaturatedToLargestFloat8NormalConversionEXT]);
        code.effect(Op::Store, &[target, converted]);
    }
}

/// The instruction takes a pointer, so `interpolateAtCentroid(v.zy)` interpolates all of `v` and swizzles that.
fn interpolate(walk: &mut Walk, call: Call, set: &'static str) -> Id {
    let mut operand = call.arguments[0];
    let mut lanes = Words::new();
    // Merge any swizzles into one, down to the vector that they apply to.
    while let ExprKind::Swizzle(vector, swizzle) = walk.input.ir[operand].kind {
        if lanes.is_empty() {
            lanes.extend(0..swizzle.len.into());
        }
        for lane in &mut lanes {
            *lane = swizzle.lanes[*lane as usize].into();
        }
        operand = vector;
    }
    let mut place = walk.place(operand);
    let pointer = walk.code.pointer(&mut place);
    if walk.code.module.storage_class_of(pointer) != StorageClass::Input || places::is_scattered(&place) {
        return walk.code.module.unsupported(call.expr.span, "the interpolation of what is not an input");
    }
    let rest: Words = call.arguments[1..].iter().map(|&argument| walk.value(argument)).collect();
    if call.scalar == Scalar::F16 {
        walk.code.module.extension("SPV_AMD_gpu_shader_half_float");
    }
    if set != GLSL {
        walk.code.module.extension(set);
    }
    let precision = call.expr.working_precision();
    let id = walk.code.extended(set, call.lowering.code(call.scalar), place.ty, &joined(&[pointer], &rest));
    walk.code.module.relax(id, precision);
    if lanes.is_empty() { id } else { walk.code.swizzle(id, &lanes, precision) }
}
