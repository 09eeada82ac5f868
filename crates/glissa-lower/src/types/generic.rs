//! The types that take parameters: long vectors, cooperative matrices and tensors.

use glissa_ir::{CoopMatrix, Length};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_spirv::{Capability, Id, Op, Words};

use crate::types;
use crate::walk::Walk;

pub(super) fn long_vector_type(walk: &mut Walk, scalar: Scalar, length: Length, written: Option<Span>) -> Id {
    if !matches!(length, Length::Fixed(2..=4)) {
        walk.code.module.require(Capability::LongVectorEXT, "SPV_EXT_long_vector");
    }
    match length {
        Length::Fixed(count) => {
            let component = walk.code.module.scalar_type(scalar);
            walk.code.module.shared_type(Op::TypeVector, &[component, count])
        }
        _ => parameterized(walk, Op::TypeVectorIdEXT, scalar, &[length], written),
    }
}

/// A type whose operands are a component type and constants.
pub(super) fn parameterized(
    walk: &mut Walk,
    op: Op,
    scalar: Scalar,
    parameters: &[Length],
    written: Option<Span>,
) -> Id {
    let mut operands = Words::from_slice(&[walk.code.module.scalar_type(scalar)]);
    if op != Op::TypeTensorARM {
        walk.code.module.declare_arithmetic_on(operands[0]);
    }
    for &parameter in parameters {
        operands.push(types::size_constant(walk, parameter, written));
    }
    walk.code.module.shared_type(op, &operands)
}

pub(super) fn cooperative_matrix_type(walk: &mut Walk, matrix: CoopMatrix, written: Option<Span>) -> Id {
    let CoopMatrix { scalar, scope, rows, columns, usage } = matrix;
    let Some(usage) = usage else {
        walk.code.module.require(Capability::CooperativeMatrixNV, "SPV_NV_cooperative_matrix");
        return parameterized(walk, Op::TypeCooperativeMatrixNV, scalar, &[scope, rows, columns], written);
    };
    walk.code.module.require(Capability::CooperativeMatrixKHR, "SPV_KHR_cooperative_matrix");
    match scalar {
        Scalar::BF16 => walk.code.module.capability(Capability::BFloat16CooperativeMatrixKHR),
        Scalar::E5M2 | Scalar::E4M3 => walk.code.module.capability(Capability::Float8CooperativeMatrixEXT),
        _ => {}
    }
    parameterized(walk, Op::TypeCooperativeMatrixKHR, scalar, &[scope, rows, columns, usage], written)
}

pub(super) fn tensor_addressing_type(walk: &mut Walk, op: Op, parameters: &[Length]) -> Id {
    walk.code.module.require(Capability::TensorAddressingNV, "SPV_NV_tensor_addressing");
    let dimensions = parameters.first().and_then(|&first| walk.input.ir.types.count_of(first)).unwrap_or(0) as usize;
    let mut operands = Words::new();
    // After the number of dimensions, a view has a flag and one entry of its permutation for each dimension.
    for (index, &parameter) in parameters.iter().enumerate().take(dimensions + 2) {
        operands.push(match parameter {
            Length::Fixed(flag) if op == Op::TypeTensorViewNV && index == 1 => walk.code.module.boolean(flag != 0),
            _ => types::size_constant(walk, parameter, None),
        });
    }
    walk.code.module.shared_type(op, &operands)
}
