//! Calls of built-in functions: the choice of procedure, and the procedures that need no file of their own.

use glissa_builtins::{BuiltinFunction, Form, Lowering, Passing, Traits};
use glissa_ir::{BuiltinId, Expr, ExprId, ExprKind, Precision, Storage, Type, TypeId, VariableId};
use glissa_language::{Opaque, Scalar};
use glissa_spirv::{
    Capability, DebugPrintf, Decoration, Glsl, Id, Op, PackedVectorFormat, StorageClass, Words, joined,
};

use crate::Lowerer;
use crate::access::Place;
use crate::emit::Marks;
use crate::shapes::INT16;

const GLSL: &str = "GLSL.std.450";

/// These are evaluated as assignments are, from their target, which is their last argument.
const ARRAY_CONVERSIONS: [Op; 4] =
    [Op::BitCastArrayQCOM, Op::CompositeConstructCoopMatQCOM, Op::CompositeExtractCoopMatQCOM, Op::ExtractSubArrayQCOM];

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

/// The operands of a call, and the arguments that were passed through a temporary.
#[derive(Default)]
pub struct Operands {
    pub ids: Words,
    write_backs: Vec<(Place, TypeId, Id)>,
}

impl Lowerer<'_> {
    /// Gives the result, if the function has one.
    pub fn builtin_call(&mut self, expr: &Expr, builtin: BuiltinId, arguments: &[ExprId]) -> Option<Id> {
        let (lowering, types) = (glissa_builtins::lowering(builtin), &self.ir.types);
        let first = arguments.first().map_or(TypeId::VOID, |&first| self.ir[first].ty);
        let scalar =
            types.scalar_of(first).or(types.sampler_of(first).map(|sampler| sampler.scalar)).unwrap_or(Scalar::U32);
        let call = Call { expr, builtin, lowering, arguments, scalar };
        lowering.capabilities().for_each(|capability| self.module.capability(capability));
        lowering.extensions().for_each(|extension| self.module.extension(extension));
        match lowering.form {
            Form::Unavailable => Some(self.unsupported(expr.span, &format!("`{}`", BuiltinFunction::of(builtin)))),
            Form::Glsl if glissa_builtins::passing(builtin, 0) == Passing::Pointer => {
                Some(self.interpolate(call, GLSL))
            }
            Form::AmdVertexParameter => Some(self.interpolate(call, "SPV_AMD_shader_explicit_vertex_parameter")),
            Form::Sample | Form::ModalGather | Form::Footprint => Some(self.sample(call)),
            Form::Query => Some(self.query(call)),
            Form::Image | Form::Subpass | Form::Attachment | Form::FragmentMask => self.image_access(call),
            Form::ImageAtomic => self.image_atomic(call),
            Form::ImageProcessing => Some(self.image_processing(call)),
            Form::Atomic => self.atomic_call(call),
            Form::Cooperative => self.cooperative(call),
            Form::Tensor => {
                self.tensor_access(call);
                None
            }
            Form::Abort => {
                self.abort(call);
                None
            }
            _ => {
                let mut operands = self.operands(call);
                let ty = self.result_type(expr);
                if call.op() == Op::EmitMeshTasksEXT && lowering.form == Form::Op {
                    operands.ids.extend(self.task_payload());
                }
                let result = self.on_operands(call, ty, std::mem::take(&mut operands.ids));
                self.write_back(operands);
                result
            }
        }
    }

    /// A pointer for an argument. Lanes that are not next to each other go through a temporary.
    pub fn pointer_operand(&mut self, argument: ExprId, operands: &mut Operands) {
        let (mut place, expr) = (self.place(argument), &self.ir[argument]);
        let pointer = if self.is_scattered(&place) {
            let ty = self.result_type(expr);
            let temporary = self.temporary(ty, Some("swizzleTemp"), Precision::None);
            operands.write_backs.push((place, expr.ty, temporary));
            temporary
        } else {
            let pointer = self.pointer(&mut place);
            self.mark_nonuniform(pointer, place.nonuniform)
        };
        operands.ids.push(pointer);
    }

    /// Copies the temporaries of [`Self::pointer_operand`] to their arguments.
    pub fn write_back(&mut self, operands: Operands) {
        for (mut place, ty, temporary) in operands.write_backs {
            let value = self.load_pointer(temporary, Precision::None);
            self.store(&mut place, ty, value);
        }
    }

    /// The value of an argument. Among several, each is read on the line where the call ends.
    pub fn operand(&mut self, call: Call, argument: ExprId) -> Id {
        if !self.debug.is_tracking()
            || self.ir[argument].ty == TypeId::STRING
            || call.arguments.len() == 1
            || matches!(call.lowering.form, Form::Operator | Form::Dot)
            || call.lowering.form == Form::Op && call.op() == Op::OuterProduct
        {
            return self.value(argument);
        }
        let mut place = self.place(argument);
        self.at(call.expr.span.end());
        self.load(&mut place, &self.ir[argument])
    }

    pub fn operands(&mut self, call: Call) -> Operands {
        let mut operands = Operands::default();
        if let Some((&target, rest)) = call.arguments.split_last()
            && ARRAY_CONVERSIONS.contains(&call.op())
        {
            let mut place = self.place(target);
            operands.ids.extend(rest.iter().map(|&argument| self.value(argument)));
            operands.ids.push(self.pointer(&mut place));
            return operands;
        }
        for (index, &argument) in call.arguments.iter().enumerate() {
            let is_object = matches!(
                self.ir.types[self.ir[argument].ty],
                Type::Opaque(Opaque::RayQuery | Opaque::HitObjectNV | Opaque::HitObjectEXT)
            );
            let id = match glissa_builtins::passing(call.builtin, index) {
                passing if is_object || passing == Passing::Pointer => {
                    self.pointer_operand(argument, &mut operands);
                    continue;
                }
                Passing::Constant if call.has(Traits::COMMITTED) => {
                    let is_committed = self.literal_argument(argument);
                    self.int(is_committed as i32)
                }
                Passing::Constant if call.has(Traits::PAYLOAD | Traits::CALLABLE | Traits::ATTRIBUTE) => {
                    self.located(call, argument)
                }
                _ => self.operand(call, argument),
            };
            operands.ids.push(id);
        }
        if call.arguments.len() > 1 {
            self.at(call.expr.span.end());
        }
        operands
    }

    /// The variable that a ray tracing function names by its location.
    fn located(&mut self, call: Call, location: ExprId) -> Id {
        let kind = match () {
            _ if call.has(Traits::PAYLOAD) => Storage::RayPayload,
            _ if call.has(Traits::CALLABLE) => Storage::CallableData,
            _ => Storage::HitObjectAttributeEXT,
        };
        let number = self.literal_argument(location) as u32;
        match self.variables.located(kind, number) {
            Some(variable) => self.variable_id(variable),
            None => self.unsupported(self.ir[location].span, "a location that no variable has"),
        }
    }

    /// The value of an argument that chooses an operand, and so must be known now. Its constant is made too.
    fn literal_argument(&mut self, argument: ExprId) -> i64 {
        self.value(argument);
        self.ir.constant_integer(argument).unwrap_or_else(|| {
            self.unsupported(self.ir[argument].span, "a specialization constant as this argument");
            0
        })
    }

    /// The operand that `EmitMeshTasksEXT` has beyond its arguments.
    fn task_payload(&mut self) -> Option<Id> {
        let is_payload =
            |id: &VariableId| self.ir[*id].qualifiers.storage == Storage::TaskPayloadShared && self.ir[*id].used;
        let payload = self.unit.globals.iter().copied().find(is_payload)?;
        Some(self.variable_id(payload))
    }

    fn on_operands(&mut self, call: Call, ty: Id, mut ids: Words) -> Option<Id> {
        let code = call.lowering.code(call.scalar);
        // Only operators and the functions of one operand are kept from being contracted.
        let marks = if ids.len() == 1 {
            Marks::of(call.expr)
        } else {
            Marks { precision: call.expr.working_precision(), ..Marks::default() }
        };
        let id = match call.lowering.form {
            Form::Operator => return Some(self.componentwise(call.op(), ty, [ids[0], ids[1]], Marks::of(call.expr))),
            Form::Dot => {
                if call.scalar == Scalar::BF16 {
                    self.module.capability(Capability::BFloat16DotProductKHR);
                }
                let id = self.op(if self.is_scalar(ids[0]) { Op::FMul } else { Op::Dot }, ty, &ids);
                return Some(self.mark(id, Marks::of(call.expr)));
            }
            Form::Glsl => {
                if call.has(Traits::BROADCAST) {
                    ids.iter_mut().for_each(|id| *id = self.widen(*id, ty, marks.precision));
                }
                let code = match code {
                    Glsl::FMin if self.options.nan_clamp => Glsl::NMin,
                    Glsl::FMax if self.options.nan_clamp => Glsl::NMax,
                    Glsl::FClamp if self.options.nan_clamp => Glsl::NClamp,
                    code => code,
                };
                self.extended(GLSL, code, ty, &ids)
            }
            Form::AmdTrinary => self.extended("SPV_AMD_shader_trinary_minmax", code, ty, &ids),
            Form::AmdGcn => self.extended("SPV_AMD_gcn_shader", code, ty, &ids),
            Form::AmdBallot => self.extended("SPV_AMD_shader_ballot", code, ty, &ids),
            Form::Select => self.op(Op::Select, ty, &[ids[2], ids[1], ids[0]]),
            Form::Split => self.split(code, &ids)?,
            Form::IntegerDot => return Some(self.integer_dot(ty, ids)),
            Form::Saturate => {
                self.saturate(ids[0], ids[1]);
                return None;
            }
            Form::Subgroup if call.op() == Op::GroupNonUniformPartitionEXT => self.subgroup(call, ty, ids),
            Form::Subgroup => return Some(self.subgroup(call, ty, ids)),
            Form::Invocations => return Some(self.invocations(call, ty, &ids)),
            Form::Barrier => {
                self.barrier(call);
                return None;
            }
            Form::ScopedBarrier => {
                self.scoped_barrier(call.op(), &ids);
                return None;
            }
            Form::Clock => {
                let scope = self.uint(code);
                self.op(Op::ReadClockKHR, ty, &[scope])
            }
            Form::Printf => {
                self.module.extension("SPV_KHR_non_semantic_info");
                self.extended("NonSemantic.DebugPrintf", DebugPrintf::DebugPrintf, ty, &ids)
            }
            _ => self.plain_instruction(call, ty, ids)?,
        };
        Some(self.mark(id, marks))
    }

    fn plain_instruction(&mut self, call: Call, ty: Id, mut ids: Words) -> Option<Id> {
        let op = call.op();
        if call.scalar == Scalar::F16 && (Op::DPdx..=Op::FwidthCoarse).contains(&op) {
            self.module.extension("SPV_AMD_gpu_shader_half_float");
        }
        if call.has(Traits::HINTS_LAST) && matches!(ids.len(), 4 | 14 | 15) {
            let hints = ids.len() - 3;
            ids[hints..].rotate_right(1);
        }
        if let Some((&target, operands)) = ids.split_last().filter(|_| call.has(Traits::STORES)) {
            let value = self.op(op, self.pointee_of(target), operands);
            self.effect(Op::Store, &[target, value]);
        } else if op == Op::EmitMeshTasksEXT {
            self.terminate(op, &ids);
        } else if call.expr.ty == TypeId::VOID {
            self.effect(op, &ids);
        } else {
            return Some(self.op(op, ty, &ids));
        }
        None
    }

    /// An instruction that gives two results, of which `out` arguments take one or both.
    fn split(&mut self, code: u32, ids: &[Id]) -> Option<Id> {
        let first = self.type_of(ids[0]);
        let target = ids[ids.len() - 1];
        let pair = if ids.len() > 2 {
            let ty = self.pair_type(first, first);
            self.op(Op(code as u16), ty, &ids[..2])
        } else {
            let second = self.pointee_of(target);
            if self.scalars_in(second) & INT16 != 0 {
                self.module.extension("SPV_AMD_gpu_shader_int16");
            }
            let ty = self.pair_type(first, second);
            self.extended(GLSL, code, ty, &ids[..1])
        };
        // The extended products give their low half first, and take its variable last.
        let stores: &[(u32, Id)] = if ids.len() == 4 { &[(0, target), (1, ids[2])] } else { &[(1, target)] };
        for &(index, pointer) in stores {
            let part = self.constituent(pair, index);
            self.effect(Op::Store, &[pointer, part]);
        }
        (ids.len() != 4).then(|| self.constituent(pair, 0))
    }

    fn integer_dot(&mut self, ty: Id, mut ids: Words) -> Id {
        let [left, right] = [0, 1].map(|index| self.sure_or(self.scalar_of(self.type_of(ids[index])), Scalar::U32));
        let ops = match (left.is_signed(), right.is_signed()) {
            (true, true) => [Op::SDot, Op::SDotAccSat],
            (false, false) => [Op::UDot, Op::UDotAccSat],
            _ => [Op::SUDot, Op::SUDotAccSat],
        };
        let op = ops[ids.len() - 2];
        if !left.is_signed() && right.is_signed() {
            ids.swap(0, 1);
        }
        self.module.capability(match (left.bits(), self.width_of(ids[0])) {
            (_, 1) => Capability::DotProductInput4x8BitPacked,
            (8, 4) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        if self.is_scalar(ids[0]) {
            ids.push(PackedVectorFormat::PackedVectorFormat4x8Bit);
        }
        self.op(op, ty, &ids)
    }

    fn saturate(&mut self, target: Id, value: Id) {
        let ty = self.pointee_of(target);
        if let (Some(from), Some(to)) = (self.scalar_of(self.type_of(value)), self.scalar_of(ty)) {
            let converted = match self.is_cooperative_matrix(ty) {
                true => self.convert_cooperative_matrix(value, ty, Marks::default()),
                false => self.convert(value, from, to, ty, Marks::default()),
            };
            self.decorate(converted, &[Decoration::SaturatedToLargestFloat8NormalConversionEXT]);
            self.effect(Op::Store, &[target, converted]);
        }
    }

    /// The instruction takes a pointer, so `interpolateAtCentroid(v.zy)` interpolates all of `v` and swizzles that.
    fn interpolate(&mut self, call: Call, set: &'static str) -> Id {
        let (operand, lanes) = match self.ir[call.arguments[0]].kind {
            ExprKind::Swizzle(vector, swizzle) => (vector, swizzle.lanes().iter().map(|&lane| lane.into()).collect()),
            _ => (call.arguments[0], Words::new()),
        };
        let mut place = self.place(operand);
        let pointer = self.pointer(&mut place);
        if self.storage_class_of(pointer) != StorageClass::Input || self.is_scattered(&place) {
            return self.unsupported(call.expr.span, "the interpolation of what is not an input");
        }
        let rest: Words = call.arguments[1..].iter().map(|&argument| self.value(argument)).collect();
        if call.scalar == Scalar::F16 {
            self.module.extension("SPV_AMD_gpu_shader_half_float");
        }
        if set != GLSL {
            self.module.extension(set);
        }
        let precision = call.expr.working_precision();
        let id = self.extended(set, call.lowering.code(call.scalar), place.ty, &joined(&[pointer], &rest));
        self.relax(id, precision);
        if lanes.is_empty() { id } else { self.swizzle(id, &lanes, precision) }
    }
}
