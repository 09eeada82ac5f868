//! The arguments of a built-in function: as values, as pointers or as literals.

use glissa_builtins::{Form, Passing, Traits};
use glissa_ir::{ExprId, ExprKind, Flags, Precision, Storage, TypeId, VariableId};
use glissa_language::{Sampler, SamplerKind};
use glissa_spirv::{Id, Op, Words};

use crate::calls::{Call, textures};
use crate::code::places::Place;
use crate::code::{Code, places};
use crate::quirks;
use crate::walk::Walk;

/// These are evaluated as assignments are, from their target, which is their last argument.
const ARRAY_CONVERSIONS: [Op; 4] =
    [Op::BitCastArrayQCOM, Op::CompositeConstructCoopMatQCOM, Op::CompositeExtractCoopMatQCOM, Op::ExtractSubArrayQCOM];

/// The operands of a call, and the arguments that were passed through a temporary.
#[derive(Default)]
pub struct Operands {
    pub ids: Words,
    write_backs: Vec<(Place, TypeId, Id)>,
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

/// Adds a pointer to an argument to the operands. A swizzle has no pointer, so it goes through a temporary. So does a
/// result behind a buffer reference, whose store must state an alignment.
fn pointer_operand(walk: &mut Walk, call: Call, argument: ExprId, operands: &mut Operands) {
    let mut place = walk.place(argument);
    let expr = &walk.input.ir[argument];
    let is_result =
        matches!(call.lowering.form, Form::Split | Form::Saturate | Form::Sample | Form::Footprint | Form::Image)
            || call.has(Traits::STORES);
    let pointer = if places::is_scattered(&place) || is_result && place.alignment != 0 {
        let ty = walk.result_type(expr);
        let temporary = walk.code.temporary(ty, Some("swizzleTemp"), Precision::None);
        operands.write_backs.push((place, expr.ty, temporary));
        temporary
    } else {
        let pointer = walk.code.pointer(&mut place);
        walk.code.module.mark_nonuniform(pointer, place.nonuniform)
    };
    operands.ids.push(pointer);
}

/// Copies the temporaries of [`pointer_operand`] to their arguments.
pub(super) fn write_back(code: &mut Code, operands: Operands) {
    for (mut place, ty, temporary) in operands.write_backs {
        let value = code.load_pointer(temporary, Precision::None);
        code.store(&mut place, ty, value);
    }
}

/// The value of an argument. Among several, each is read on the line where the call ends.
pub(super) fn evaluate_argument(walk: &mut Walk, call: Call, argument: ExprId) -> Id {
    let ir = walk.input.ir;
    if !walk.code.module.debug.is_tracking()
        || ir[argument].ty == TypeId::STRING
        || call.arguments.len() == 1
        || matches!(call.lowering.form, Form::Operator | Form::Dot)
        || call.lowering.form == Form::Op && call.op() == Op::OuterProduct
    {
        return walk.value(argument);
    }
    let mut place = walk.place(argument);
    walk.code.module.at(call.expr.span.end());
    walk.load(&mut place, &ir[argument])
}

pub(super) fn evaluate_arguments(walk: &mut Walk, call: Call) -> Operands {
    let ir = walk.input.ir;
    let mut operands = Operands::default();
    if let Some((&target, rest)) = call.arguments.split_last()
        && ARRAY_CONVERSIONS.contains(&call.op())
    {
        let mut place = walk.place(target);
        operands.ids.extend(rest.iter().map(|&argument| walk.value(argument)));
        operands.ids.push(walk.code.pointer(&mut place));
        return operands;
    }
    for (index, &argument) in call.arguments.iter().enumerate() {
        // Ray queries and hit objects cannot be loaded, so they are always passed by pointer.
        let is_object = ir.types[ir[argument].ty].is_ray_object();
        let id = match glissa_builtins::passing(call.builtin, index) {
            passing if is_object || passing == Passing::Pointer => {
                pointer_operand(walk, call, argument, &mut operands);
                continue;
            }
            Passing::Constant if call.has(Traits::COMMITTED) => {
                // GLSL's `committed` is a boolean. SPIR-V takes an integer.
                let is_committed = literal_argument(walk, argument);
                walk.code.module.int(is_committed as i32)
            }
            Passing::Constant if call.has(Traits::PAYLOAD | Traits::CALLABLE | Traits::ATTRIBUTE) => {
                located(walk, call, argument)
            }
            _ => evaluate_argument(walk, call, argument),
        };
        operands.ids.push(id);
    }
    if call.arguments.len() > 1 {
        walk.code.module.at(call.expr.span.end());
    }
    operands
}

/// The variable that a ray tracing function names by its location.
fn located(walk: &mut Walk, call: Call, location: ExprId) -> Id {
    let kind = if call.has(Traits::PAYLOAD) {
        Storage::RayPayload
    } else if call.has(Traits::CALLABLE) {
        Storage::CallableData
    } else {
        Storage::HitObjectAttributeEXT
    };
    let number = literal_argument(walk, location) as u32;
    match walk.variables.located(kind, number) {
        Some(variable) => walk.variable_id(variable),
        None => walk.code.module.unsupported(walk.input.ir[location].span, "a location that no variable has"),
    }
}

/// The value of an argument that must be known at compile time. Its constant is made too, as in glslang.
fn literal_argument(walk: &mut Walk, argument: ExprId) -> i64 {
    let ir = walk.input.ir;
    walk.value(argument);
    ir.constant_integer(argument).unwrap_or_else(|| {
        walk.code.module.unsupported(ir[argument].span, "a specialization constant as this argument");
        0
    })
}

/// The operand that `EmitMeshTasksEXT` has beyond its arguments.
pub(super) fn task_payload(walk: &mut Walk) -> Option<Id> {
    let ir = walk.input.ir;
    let is_payload = |id: &VariableId| ir[*id].qualifiers.storage == Storage::TaskPayloadShared && ir[*id].used;
    let payload = walk.input.unit.globals.iter().copied().find(is_payload)?;
    Some(walk.variable_id(payload))
}

/// Evaluates the arguments of a texture or image function.
pub(super) fn texture_arguments(walk: &mut Walk, call: Call) -> Arguments {
    let ir = walk.input.ir;
    let output = textures::output_index(walk.input, call);
    let first = &ir[call.arguments[0]];
    let sampler = walk.code.module.sure_or(ir.types.sampler_of(first.ty), Sampler::plain(SamplerKind::Combined));
    let mut operands = Operands::default();

    // When textures and samplers are combined by an option, `sampler2DShadow(t, s)` arrives as just `t`.
    if matches!(first.kind, ExprKind::Variable(id) if sampler.shadow && ir[id].ty != first.ty) {
        quirks::declare_depth_texture(walk, call.arguments[0]);
    }
    let mut place = walk.place(call.arguments[0]);
    operands.ids.push(if output == Some(0) {
        let pointer = walk.code.pointer(&mut place);
        walk.code.module.mark_nonuniform(pointer, place.nonuniform)
    } else {
        walk.load(&mut place, first)
    });
    for (index, &argument) in call.arguments.iter().enumerate().skip(1) {
        if output == Some(index) {
            pointer_operand(walk, call, argument, &mut operands);
        } else {
            let value = quirks::next_argument(walk, call.arguments, &operands.ids);
            operands.ids.push(value);
        }
    }

    Arguments { sampler, flags: place.flags, ty: place.ty, operands }
}
