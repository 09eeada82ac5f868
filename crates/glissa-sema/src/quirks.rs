//! What is accepted, built or reported in a certain way only because glslang does so. Each that shows in a module
//! has a shader in `glissa-cli/tests/identical/quirks.txt`, under the name of its function.

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{Constness, ExprId, ExprKind, Length, Storage, Type, TypeId, VariableId};
use glissa_language::{Extension, Scalar};
use glissa_source::{Code, Name, Span};

use crate::context::Context;

/// `float a[ivec2(3)];` has three elements.
pub(crate) fn is_vector_taken_as_size(shape: Type, constness: Constness) -> bool {
    matches!(shape, Type::Vector(Scalar::I32 | Scalar::U32, _)) && constness == Constness::Constant
}

/// `float a[]; … a[4] …; float a[4];` is accepted, though the index is one too large for that size.
pub(crate) fn most_elements_used_within(size: u32) -> u32 {
    size.saturating_add(1)
}

/// `layout(std430) uniform;` needs its extension only above the first block.
pub(crate) fn checks_default_packing(is_below_a_block: bool) -> bool {
    !is_below_a_block
}

/// After `buffer A { … } b;`, the name `b` is still free for a block of another kind: `uniform b { … };`.
pub(crate) fn storage_that_owns_instance_name(cx: &Context, variable: VariableId) -> Option<Storage> {
    let variable = &cx.ir[variable];
    cx.ir.types.is_block(variable.ty).then_some(variable.qualifiers.storage)
}

/// `f16vec4(H)` is built at run time, though `H` is a specialization constant. So is `dvec4(H)`, unless
/// GL_EXT_spec_constant_composites is on. As the value of a global constant, which glslang refuses, both specialize.
pub(crate) fn builds_at_run_time(cx: &Context, ty: TypeId, span: Span) -> bool {
    let (Type::Vector(scalar, _) | Type::Matrix(scalar, ..)) = cx.shape(ty) else { return false };
    let specializes = match scalar {
        Scalar::F32 => true,
        Scalar::F64 => cx.is_on(Extension::EXT_spec_constant_composites, span),
        _ => !scalar.is_float(),
    };
    !specializes && !cx.is_in_global_constant
}

/// In `x = f(d)`, where `d` is converted from an `out` parameter, the result waits in a global variable.
pub(crate) fn storage_of_saved_result(shape: Type) -> Storage {
    if matches!(shape, Type::LongVector(..)) { Storage::Temporary } else { Storage::Global }
}

/// `5 / 0` is undefined, and folds to the largest value of the type.
pub(crate) fn quotient_by_zero(scalar: Scalar) -> i64 {
    (u64::MAX >> (64 - scalar.bits() + u32::from(scalar.is_signed()))) as i64
}

/// `5 % 0` is undefined, and folds to 5.
pub(crate) fn remainder_by_zero(dividend: i64) -> i64 {
    dividend
}

/// `roundEven(0.25)` folds to a negative zero.
pub(crate) fn round_even(x: f64) -> f64 {
    if x.floor() % 2.0 == 0.0 { (x - 0.5).ceil() } else { (x + 0.5).floor() }
}

/// A float without its fraction. `int(1e20)` is undefined, and folds to what glslang gives on x86-64:
/// the least 32-bit or 64-bit integer, which is then cut to the width of `to`.
pub(crate) fn truncate(real: f64, to: Scalar) -> i64 {
    let least = if to.bits() == 64 || to == Scalar::U32 { i64::MIN } else { i32::MIN.into() };
    let limit = -(least as f64);
    match real.trunc() {
        whole if to == Scalar::U64 && whole >= limit => truncate(whole - limit, Scalar::I64) ^ i64::MIN,
        whole if (-limit..limit).contains(&whole) => whole as i64,
        _ => least,
    }
}

/// `mat2 m = {vec2(0), vec3(1)};` takes whatever the constructor would.
pub(crate) fn braces_count_as_constructor(cx: &Context, matrix: TypeId, columns: &[ExprId]) -> bool {
    let size = |ty| cx.ir.types.components(ty);
    columns.iter().any(|&column| Some(size(cx.type_of(column))) != cx.ir.types.element(matrix).map(size))
}

/// `s.length` is never a member, even if the structure has one of this name.
pub(crate) fn is_always_the_method(cx: &Context, member: Name) -> bool {
    cx.names.bytes(member) == b"length"
}

/// `r.x = 1;` is accepted where `r` refers to a `readonly` block, and real shaders do that.
pub(crate) fn ignores_readonly(cx: &Context, base: ExprId) -> bool {
    matches!(cx.shape(cx.type_of(base)), Type::Reference(_))
}

/// `modf(a, b)` on long vectors writes `b` through a temporary, as if that had another type.
pub(crate) fn always_passes_through_temporary(cx: &Context, call: ExprId, parameter: TypeId) -> bool {
    matches!(cx.shape(parameter), Type::LongVector(..) | Type::CoopVector(..))
        && matches!(cx.ir[call].kind, ExprKind::Builtin(id, _) if !matches!(F::of(id), F::Frexp | F::SaturatedConvertEXT))
}

/// In `vec3(unpackHalf2x16(u), x)`, the call is no longer `mediump`: as an argument of a constructor, a built-in
/// function of one operand takes that operand's precision.
pub(crate) fn raise_precision_of_unary_builtin(cx: &mut Context, argument: ExprId) {
    if let ExprKind::Builtin(_, list) = cx.ir[argument].kind
        && let [operand] = cx.ir.arguments[list]
    {
        cx.ir[argument].precision = cx.ir[argument].precision.max(cx.ir[operand].precision);
    }
}

/// A shader that only has `gl_in.length()` declares `gl_in` with one element.
pub(crate) fn shrink_measured_array(cx: &mut Context, id: VariableId) {
    if let Type::Array(_, Length::Implicit(open)) = cx.shape(cx.ir[id].ty) {
        cx.ir.types.implicit[open].given = None;
    }
}

/// What is wrong with `f(a,⏎b)` as a whole is reported on the line of its `)`. `count` reports came before it.
pub(crate) fn report_call_at_its_end(cx: &Context, call: Span, count: usize) {
    cx.report_on_line_of(call.end(), count, |it| it.span.start() == call.start() || it.code == Code::TypeMismatch);
}

/// That a version lacks the dimensions of `uniform B {⏎…⏎} b[2][2];` is reported on the line of `B`.
pub(crate) fn report_gates_at_block_name(cx: &Context, name: Span, count: usize) {
    cx.report_on_line_of(name, count, |it| it.code == Code::Unavailable);
}
