//! Vectors, matrices and aggregates, put together from values.

use glissa_ir::Precision;
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};

use crate::code::Code;

pub fn composite(code: &mut Code, ty: Id, constituents: &[Id]) -> Id {
    if code.is_specializing() && constituents.iter().all(|&id| code.module.is_constant(id)) {
        code.module.composite_constant(ty, constituents)
    } else if code.module.replicates(ty, constituents) {
        code.op(Op::CompositeConstructReplicateEXT, ty, &constituents[..1])
    } else {
        code.op(Op::CompositeConstruct, ty, constituents)
    }
}

/// A structure or an array, from parts that may have other layouts than its own.
pub fn aggregate(code: &mut Code, ty: Id, mut parts: Words) -> Id {
    for (index, part) in (0..).zip(&mut parts) {
        *part = code.relayout(*part, code.module.contained(ty, index));
    }
    composite(code, ty, &parts)
}

/// A scalar in every lane of the shape of `like`. Anything else stays as it is.
pub fn widen(code: &mut Code, value: Id, like: Id, precision: Precision) -> Id {
    if !matches!(code.module.op(like), Op::TypeVector | Op::TypeVectorIdEXT) || !code.module.is_scalar(value) {
        return value;
    }
    let ty = code.module.reshaped(like, code.module.type_of(value));
    let count = if code.module.op(ty) == Op::TypeVectorIdEXT { 1 } else { code.module.constituents(ty) };
    let id = composite(code, ty, &Words::from_elem(value, count as usize));
    code.module.relax(id, precision)
}

/// The first `count` scalars of the values.
fn leading_scalars(code: &mut Code, values: &[Id], count: usize, precision: Precision) -> Words {
    let mut scalars = Words::new();
    for &value in values {
        if code.module.is_scalar(value) {
            scalars.push(value);
            continue;
        }
        let ty = code.module.type_of(value);
        let component = code.module.innermost(ty);
        let is_matrix = code.module.op(ty) == Op::TypeMatrix;
        let rows = if is_matrix { code.module.constituents(code.module.contained(ty, 0)) } else { 1 };
        for index in (0..code.module.constituents(ty) * rows).take(count.saturating_sub(scalars.len())) {
            let scalar = code.extract(value, component, &[index / rows, index % rows][..1 + usize::from(is_matrix)]);
            // glslang marks the lanes that it takes from a vector, and not the cells of a matrix: `vec3(m)`.
            scalars.push(if is_matrix { scalar } else { code.module.relax(scalar, precision) });
        }
    }
    scalars.truncate(count);
    scalars
}

/// A vector, or a scalar.
pub fn vector(code: &mut Code, ty: Id, values: &[Id], precision: Precision) -> Id {
    match *values {
        [only] if code.module.is_scalar(only) => return widen(code, only, ty, precision),
        [only] if code.module.type_of(only) == ty => return only,
        // Between a cooperative vector and a long one.
        [only]
            if code.module.is_vector(only)
                && [code.module.class_of(only), code.module.op(ty)].contains(&Op::TypeVectorIdEXT)
                && code.module.width_of(only) == code.module.constituents(ty) =>
        {
            return code.op(Op::Bitcast, ty, &[only]);
        }
        _ => {}
    }
    let scalars = leading_scalars(code, values, code.module.constituents(ty) as usize, precision);
    if let (&[only], Op::TypeBool | Op::TypeInt | Op::TypeFloat) = (&scalars[..], code.module.op(ty)) {
        return only;
    }
    let id = composite(code, ty, &scalars);
    code.module.relax(id, precision)
}

pub fn matrix(code: &mut Code, ty: Id, scalar: Scalar, values: &[Id], precision: Precision) -> Id {
    let column_type = code.module.contained(ty, 0);
    let columns = code.module.constituents(ty);
    let rows = code.module.constituents(column_type);
    let first = values[0];
    let source = code.module.type_of(values[0]);
    let from_matrix = code.module.op(source) == Op::TypeMatrix;
    let source_columns = code.module.constituents(source);
    let source_rows = code.module.constituents(code.module.contained(source, 0));
    let mut parts = Words::new();
    if from_matrix && source_columns >= columns && source_rows >= rows {
        // From a matrix that is at least as large: take whole columns, and shorten them if need be.
        for index in 0..columns {
            let column = code.constituent(first, index);
            code.module.relax(column, precision);
            parts.push(if source_rows == rows {
                column
            } else {
                code.swizzle(column, &[0, 1, 2][..rows as usize], precision)
            });
        }
    } else if source == column_type && values.len() == columns as usize && values.iter().all(|&value| value == first) {
        // As in glslang, only `mat2(v, v)` with one and the same value skips taking the columns apart.
        parts.extend_from_slice(values);
    } else {
        // The cells start as the identity, so its two constants are made whether or not any is left.
        let [one, zero] = [1, 0].map(|number| code.module.number(scalar, number));
        let diagonal = if values.len() == 1 && code.module.is_scalar(first) { first } else { one };
        let mut cells: Words =
            (0..columns * rows).map(|cell| if cell / rows == cell % rows { diagonal } else { zero }).collect();
        if from_matrix {
            for cell in (0..columns * rows).filter(|cell| cell / rows < source_columns && cell % rows < source_rows) {
                let id = code.extract(first, code.module.innermost(ty), &[cell / rows, cell % rows]);
                cells[cell as usize] = code.module.relax(id, precision);
            }
        } else if values.len() > 1 || !code.module.is_scalar(first) {
            let given = leading_scalars(code, values, cells.len(), precision);
            cells[..given.len()].copy_from_slice(&given);
        }
        for column in cells.chunks(rows as usize) {
            let column = composite(code, column_type, column);
            parts.push(code.module.relax(column, precision));
        }
    }
    let id = composite(code, ty, &parts);
    code.module.relax(id, precision)
}
