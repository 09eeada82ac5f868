//! What the functions on cooperative matrices, cooperative vectors and tensors ask of their arguments.

use glissa_builtins::{BuiltinFunction as F, Form};
use glissa_ir::{BuiltinId, Constness, CoopMatrix, ExprId, ExprKind, Flags, Length, Storage, Type, TypeId};
use glissa_language::Scalar;
use glissa_source::{Diagnostic, Span};

use crate::context::Context;
use crate::expr::{access, conversions};

/// `gl_MatrixUseA`, `gl_MatrixUseB` and `gl_MatrixUseAccumulator`
pub(super) const USE_A: u32 = 0;
pub(super) const USE_B: u32 = 1;
const USE_ACCUMULATOR: u32 = 2;

/// `gl_TensorOperandsOutOfBoundsValueARM`
const OUT_OF_BOUNDS_VALUE: i64 = 2;

/// `gl_ComponentTypeSignedInt8PackedNV` and `gl_ComponentTypeUnsignedInt8PackedNV`
const PACKED: [i64; 2] = [1_000_491_000, 1_000_491_001];

pub(super) fn check_cooperative(cx: &mut Context, overload: BuiltinId, arguments: &[ExprId], at: Span) {
    let callee = F::of(overload);
    match (callee, arguments) {
        (F::CoopMatMulAdd | F::CoopMatMulAddNV, &[a, b, c, ..]) => check_product(cx, [a, b, c], at),
        (F::CoopMatReduceNV | F::CoopMatReduceEXT, &[_, source, _, combine]) => {
            let component = component_type(cx, source);
            check_callback(cx, combine, &[Some(component); 2], Some(component), at);
        }
        (F::CoopMatPerElementNV | F::CoopMatPerElementEXT, &[result, source, function, ref extra @ ..]) => {
            let ty = cx.type_of(source);
            let component = component_type(cx, source);
            let is_matrix = |ty| matches!(cx.shape(ty), Type::CoopMatrix(_));
            let extra = extra.iter().map(|&argument| cx.type_of(argument));
            let agrees = cx.type_of(result) == ty && extra.clone().all(|other| !is_matrix(other) || other == ty);
            let mut parameters = vec![Some(TypeId::UINT), Some(TypeId::UINT), Some(component)];
            parameters.extend(extra.map(|other| Some(if is_matrix(other) { component } else { other })));
            rules!(cx, BadArgument, at; !agrees => "all matrices of `{callee}` have one type";);
            check_callback(cx, function, &parameters, Some(component), at);
        }
        (F::CoopVecOuterProductAccumulateNV, &[a, b, ..]) => {
            rules!(cx, BadArgument, at;
                component_type(cx, a) != component_type(cx, b) => "both vectors have one component type";
            );
        }
        (F::CoopVecMatMulNV | F::CoopVecMatMulAddNV, &[result, input, interpretation, .., rows, columns, _, _, _]) => {
            let differs = |vector, size| match (cx.shape(cx.type_of(vector)), cx.ir.constant_integer(size)) {
                (Type::CoopVector(_, Length::Fixed(count)) | Type::LongVector(_, Length::Fixed(count)), Some(size)) => {
                    size != i64::from(count)
                }
                _ => false,
            };
            let is_unpacked = cx.ir.constant_integer(interpretation).is_some_and(|it| !PACKED.contains(&it));
            if cx.env.is_spirv() && (differs(result, rows) || is_unpacked && differs(input, columns)) {
                cx.warn(Diagnostic::invalid_module(at, "the result must have M components, and the input K"));
            }
            rules!(cx, NotConstant, at;
                cx.ir[interpretation].constness == Constness::Runtime => "an interpretation must be a constant";
            );
        }
        (F::TensorReadARM | F::TensorWriteARM | F::TensorSizeARM, _) => check_tensor(cx, callee, arguments, at),
        (F::SaturatedConvertEXT, &[result, source]) => {
            let is_small = |expr| matches!(cx.scalar(cx.type_of(expr)), Some(Scalar::E5M2 | Scalar::E4M3));
            let [to, from] = [result, source].map(|expr| cx.ir.types.components(cx.type_of(expr)));
            rules!(cx, BadArgument, at;
                !is_small(result) || is_small(source) || to != from
                    => "`{callee}` converts a wider value to an 8-bit float of the same shape";
            );
        }
        _ => {}
    }
    if glissa_builtins::lowering(overload).form != Form::Cooperative {
        return;
    }
    for &argument in arguments {
        let is_memory =
            matches!(access::qualifiers_of(cx, argument).storage, Storage::Buffer | Storage::Shared | Storage::Uniform);
        rules!(cx, BadArgument, at;
            cx.is_array(cx.type_of(argument)) && !is_memory
                => "`{callee}` works on an array in a buffer block or in `shared` memory";
        );
    }
    if let (F::CoopMatLoadTensorNV, &[matrix, _, _, layout, ref rest @ ..]) = (callee, arguments) {
        check_decoders(cx, matrix, layout, rest, at);
    }
}

/// The functions of GL_QCOM_cooperative_matrix_conversion.
pub(super) fn check_array_conversion(cx: &Context, callee: F, arguments: &[ExprId], at: Span) {
    let &[source, target] = arguments else { return };
    let [from, to] = [source, target].map(|expr| cx.innermost_scalar(cx.type_of(expr)));
    let bits = |expr| match cx.shape(cx.type_of(expr)) {
        Type::Array(element, Length::Fixed(count)) => Some(u64::from(count) * u64::from(cx.scalar(element)?.bits())),
        _ => None,
    };
    let is_resized = callee == F::BitcastQCOM && bits(source).zip(bits(target)).is_some_and(|(from, to)| from != to);
    let array = match callee {
        F::VectorToCoopmatQCOM => from,
        F::CoopmatToVectorQCOM => to,
        _ => None,
    };
    rules!(cx, BadArgument, at;
        is_resized => "both arrays must hold the same number of bits";
        from != to && array.is_some_and(|scalar| scalar != Scalar::U32)
            => "the array holds `uint`, or the matrix's component type";
    );
}

fn component_type(cx: &Context, matrix: ExprId) -> TypeId {
    cx.scalar(cx.type_of(matrix)).map_or(TypeId::ERROR, TypeId::scalar)
}

fn check_product(cx: &Context, operands: [ExprId; 3], at: Span) {
    let matrix = |expr| match cx.shape(cx.type_of(expr)) {
        Type::CoopMatrix(id) => Some(cx.ir.types.coop_matrices[id]),
        _ => None,
    };
    let [Some(a), Some(b), Some(c)] = operands.map(matrix) else { return };
    // Two sizes differ only if that is certain: two different numbers, or two different specialization constants.
    let differ = |m, n| match (m, n) {
        (Length::Fixed(_), Length::Fixed(_)) => m != n,
        (Length::Specialized { expr: a, .. }, Length::Specialized { expr: b, .. }) => {
            a != b && [a, b].iter().all(|&expr| matches!(cx.ir[expr].kind, ExprKind::Variable(_)))
        }
        _ => false,
    };
    let misfits = differ(a.columns, b.rows) || differ(a.rows, c.rows) || differ(b.columns, c.columns);
    let misused =
        |matrix: CoopMatrix, usage| matrix.usage.is_some_and(|own| matches!(own, Length::Fixed(own) if own != usage));
    rules!(cx, BadArgument, at;
        misfits => "the matrices must be M×K, K×N and M×N";
        misused(a, USE_A) || misused(b, USE_B) || misused(c, USE_ACCUMULATOR)
            => "the matrices must have the uses A, B and accumulator, in that order";
    );
}

fn check_decoders(cx: &mut Context, matrix: ExprId, layout: ExprId, rest: &[ExprId], at: Span) {
    let Type::TensorLayout(id) = cx.shape(cx.type_of(layout)) else { return };
    let dimensions = cx.ir.types.parameters[id].first().and_then(|&length| cx.ir.types.count_of(length));
    let coordinates = dimensions.map(|count| cx.ir.types.array(TypeId::UINT, count));
    // The first decoder returns one component. It takes `result`, which leaves `None` for the second.
    let mut result = Some(component_type(cx, matrix));
    for &function in rest {
        if cx.type_of(function) == TypeId::FUNCTION {
            if let (None, ExprKind::Function(id)) = (result, cx.ir[function].kind) {
                let returned = cx.ir[id].result;
                let fits = cx.scalar(returned) == cx.scalar(cx.type_of(matrix))
                    && [2, 4, 8].contains(&cx.ir.types.components(returned));
                rules!(cx, BadArgument, at;
                    !fits => "the second decoder gives a vector of 2, 4 or 8 components of the matrix";
                );
            }
            check_callback(cx, function, &[None, coordinates, coordinates], result.take(), at);
        }
    }
}

/// Checks the signature of a function that is passed as an argument. A wanted type of `None` accepts any.
fn check_callback(cx: &Context, function: ExprId, wanted: &[Option<TypeId>], result: Option<TypeId>, at: Span) {
    let ExprKind::Function(id) = cx.ir[function].kind else { return };
    let function = &cx.ir[id];
    let fits = |wanted: Option<TypeId>, ty| wanted.is_none_or(|wanted| conversions::same_type(cx, wanted, ty));
    let is_typed = function.parameters.len() == wanted.len()
        && fits(result, function.result)
        && function.parameters.iter().zip(wanted).all(|(&parameter, &wanted)| fits(wanted, cx.ir[parameter].ty));
    let is_constant =
        function.parameters.iter().all(|&parameter| cx.ir[parameter].qualifiers.storage == Storage::ReadOnly);
    rules!(cx, BadArgument, at;
        !is_typed
            => "`{}` does not have the parameters and result that this call needs", cx.text(cx.ir[id].name);
        !is_constant => "the parameters of `{}` must all be `const in`", cx.text(cx.ir[id].name);
    );
}

fn check_tensor(cx: &Context, callee: F, arguments: &[ExprId], at: Span) {
    let Type::Tensor(scalar, rank) = cx.shape(cx.type_of(arguments[0])) else { return };
    let &[tensor, coordinates, data, ref operands @ ..] = arguments else {
        // With two arguments, this is `tensorSizeARM`.
        let dimension = cx.ir.constant_integer(arguments[1]);
        return rules!(cx, BadArgument, at;
            dimension.is_none_or(|dimension| dimension >= rank.into())
                => "the dimension is a constant below {rank}, the tensor's rank";
        );
    };
    let is_read = callee == F::TensorReadARM;
    let has_fallback = operands
        .first()
        .and_then(|&mask| cx.ir.constant_integer(mask))
        .is_some_and(|mask| mask & OUT_OF_BOUNDS_VALUE != 0);
    let is_fallback =
        |&value: &ExprId| cx.ir[value].constness != Constness::Runtime && cx.type_of(value) == TypeId::scalar(scalar);
    let has_bad_fallback = has_fallback && !(is_read && operands.get(1).is_some_and(is_fallback));
    rules!(cx, BadArgument, at;
        access::qualifiers_of(cx, tensor).has(if is_read { Flags::WRITEONLY } else { Flags::READONLY })
            => "the tensor's memory qualifier rules out `{callee}`";
        cx.ir.types.total_elements(cx.type_of(coordinates)) != rank => "this tensor takes {rank} coordinates";
        cx.innermost_scalar(cx.type_of(data)) != Some(scalar)
            => "the data must be `{}`, like the tensor's elements", scalar.name();
        has_bad_fallback => "only a read takes an out-of-bounds value, and it is a constant `{}`", scalar.name();
    );
}
