//! Types with parameters: long vectors, cooperative matrices and vectors, and tensors.

use glissa_ir::{CoopMatrix, Length, Modes, Type, TypeId, Types};
use glissa_language::{Extension, Generic, Scalar};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::TypeArgument;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::{arrays, types};
use crate::expr;

const MAX_TENSOR_DIMENSIONS: u32 = 5;

const MATRIX_USES: u32 = 3;

pub(super) fn generic_type(
    checker: &mut Checker,
    generic: Generic,
    arguments: List<TypeArgument>,
    span: Span,
) -> TypeId {
    let mut scalar = None;
    let mut numbers = Vec::new();
    let errors = checker.cx.error_count();
    for (index, argument) in arguments.ids().enumerate() {
        match checker.tree[argument] {
            TypeArgument::Type(ty) => {
                let ty = types::type_specifier(checker, ty);
                let given = component(&checker.cx, ty);
                // Only the first parameter can be the component type.
                scalar = if index == 0 { given } else { None };
            }
            TypeArgument::Value(value) => {
                let value = expr::expression(checker, value);
                rules!(checker.cx, BadTypeParameter, checker.cx.span_of(value);
                    checker.cx.type_of(value) == TypeId::BOOL && !matches!(generic, Generic::TensorView | Generic::TensorLayout)
                        => "this type parameter is an integer, not a `bool`";
                );
                numbers.push(arrays::length(&checker.cx, &mut checker.constants, value, "a type parameter", 0));
            }
        }
    }
    if let (Generic::Tensor, Some(scalar)) = (generic, scalar) {
        let needs = [
            (Scalar::BF16, Extension::ARM_tensors_bfloat16),
            (Scalar::E5M2, Extension::ARM_tensors_float_e5m2),
            (Scalar::E4M3, Extension::ARM_tensors_float_e4m3),
        ];
        for (needing, extension) in needs {
            if needing == scalar {
                checker.cx.require_extension(&[extension], "a tensor of this type", span);
            }
        }
    }
    match instantiate(&mut checker.cx, generic, scalar, numbers) {
        _ if checker.cx.error_count() > errors => TypeId::ERROR,
        Ok(ty) => {
            if matches!(generic, Generic::CoopMatrix | Generic::CoopMatrixNV(_) | Generic::CoopVector) {
                checker.unit.layout.modes |= Modes::USE_VULKAN_MEMORY_MODEL | Modes::USE_STORAGE_BUFFER;
            }
            ty
        }
        Err(usage) => {
            error!(checker.cx, BadTypeParameter, span, "the parameters must be {usage}");
            TypeId::ERROR
        }
    }
}

fn instantiate(
    cx: &mut Context,
    generic: Generic,
    scalar: Option<Scalar>,
    numbers: Vec<Length>,
) -> Result<TypeId, &'static str> {
    let types = &mut cx.ir.types;
    let number = scalar.filter(|&scalar| scalar != Scalar::Bool);
    // A specialization constant passes these checks, since its value is not known.
    let below = |length, end| !matches!(length, Length::Fixed(value) if value >= end);
    let has_dimensions = |length| below(length, MAX_TENSOR_DIMENSIONS + 1) && length != Length::Fixed(0);
    let ty = match (generic, scalar, number, &numbers[..]) {
        (Generic::LongVector, Some(scalar), _, &[length]) if length != Length::Fixed(0) => {
            Type::LongVector(scalar, length)
        }
        (Generic::LongVector, ..) => return Err("`<scalar type, components>`"),
        (Generic::CoopVector, _, Some(scalar), &[length]) if length != Length::Fixed(0) => {
            Type::CoopVector(scalar, length)
        }
        (Generic::CoopVector, ..) => return Err("`<numeric type, components>`"),
        (Generic::Tensor, Some(scalar), _, &[Length::Fixed(rank @ 1..)]) => Type::Tensor(scalar, rank),
        (Generic::Tensor, ..) => return Err("`<scalar type, rank>`, with a rank of 1 or more"),
        (Generic::CoopMatrix, _, Some(scalar), &[scope, rows, columns, usage]) if below(usage, MATRIX_USES) => {
            return Ok(types.coop_matrix(CoopMatrix { scalar, scope, rows, columns, usage: Some(usage) }));
        }
        (Generic::CoopMatrix, ..) => return Err("`<numeric type, scope, rows, columns, use>`"),
        (Generic::CoopMatrixNV(family), None, _, &[Length::Fixed(bits), scope, rows, columns]) => {
            let kin =
                |scalar: &Scalar| (scalar.is_float(), scalar.is_signed()) == (family.is_float(), family.is_signed());
            let widths = Scalar::all().filter(|scalar| {
                (Scalar::I8..=Scalar::F64).contains(scalar) && !matches!(scalar, Scalar::I64 | Scalar::U64)
            });
            let scalar = widths
                .filter(kin)
                .find(|scalar| scalar.bits() == bits)
                .ok_or("led by a width that the component type has")?;
            return Ok(types.coop_matrix(CoopMatrix { scalar, scope, rows, columns, usage: None }));
        }
        (Generic::CoopMatrixNV(_), ..) => return Err("`<bits, scope, rows, columns>`"),
        (Generic::TensorLayout, None, _, &[dimensions, ref rest @ ..])
            if rest.len() <= 1 && has_dimensions(dimensions) =>
        {
            return Ok(tensor_layout(types, numbers));
        }
        (Generic::TensorLayout, ..) => return Err("`<dimensions, clamp mode>`, with 1 to 5 dimensions"),
        (Generic::TensorView, None, _, &[dimensions, ref rest @ ..])
            if rest.len() <= 6 && has_dimensions(dimensions) =>
        {
            return Ok(tensor_view(types, numbers));
        }
        (Generic::TensorView, ..) => {
            return Err("`<dimensions, has dimensions, permutation…>`, with 1 to 5 dimensions");
        }
    };
    Ok(types.intern(ty))
}

/// The parameters are the dimensions and a clamp mode, which defaults to 0.
pub(crate) fn tensor_layout(types: &mut Types, mut parameters: Vec<Length>) -> TypeId {
    if parameters.len() < 2 {
        parameters.resize(2, Length::Fixed(0));
    }
    let id = types.intern_parameters(parameters);
    types.intern(Type::TensorLayout(id))
}

/// The parameters are the dimensions, a flag that defaults to false, and a permutation that defaults to 0, 1, 2, 3, 4.
pub(crate) fn tensor_view(types: &mut Types, mut parameters: Vec<Length>) -> TypeId {
    let defaults = [0, 0].into_iter().chain(0..MAX_TENSOR_DIMENSIONS);
    parameters.extend(defaults.skip(parameters.len()).map(Length::Fixed));
    let id = types.intern_parameters(parameters);
    types.intern(Type::TensorView(id))
}

/// A scalar type, or a `spirv_type` that spells one out.
fn component(cx: &Context, ty: TypeId) -> Option<Scalar> {
    const OP_TYPE_FLOAT: u32 = 22;
    match cx.shape(ty) {
        Type::Scalar(scalar) => Some(scalar),
        Type::Spirv(id) => match (cx.ir.types.spirv[id].instruction.id, &cx.ir.types.spirv[id].operands[..]) {
            (OP_TYPE_FLOAT, &[glissa_ir::SpirvTypeOperand::Constant(bits)]) => [Scalar::F16, Scalar::F32, Scalar::F64]
                .into_iter()
                .find(|scalar| cx.ir.constant_integer(bits) == Some(scalar.bits().into())),
            _ => None,
        },
        _ => None,
    }
}
