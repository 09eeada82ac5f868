//! The numbers by which OpenGL's introspection names types, such as `GL_FLOAT_VEC3`.

use glissa_ir::{Type, TypeId, Types};
use glissa_language::{Dim, Opaque, Sampler, SamplerKind, Scalar};

const GL_UNSIGNED_INT_ATOMIC_COUNTER: u32 = 0x92db;

/// 0 for a type that OpenGL has no number for. Arrays go by their element.
pub fn gl_type(types: &Types, ty: TypeId) -> u32 {
    let number = match types[types.innermost(ty)] {
        Type::Scalar(scalar) | Type::LongVector(scalar, _) | Type::Tensor(scalar, _) => {
            scalar_and_vec2(scalar).map(|(number, _)| number)
        }
        Type::Vector(scalar, size) => scalar_and_vec2(scalar).map(|(_, vec2)| vec2 + u32::from(size) - 2),
        Type::Matrix(scalar, columns, rows) => matrix(scalar, columns.into(), rows.into()),
        Type::Sampler(sampler) => handle(sampler),
        Type::Opaque(Opaque::AtomicUint) => Some(GL_UNSIGNED_INT_ATOMIC_COUNTER),
        _ => None,
    };
    number.unwrap_or(0)
}

/// The numbers of a scalar and of its vector of two. Those of three and of four follow the latter.
fn scalar_and_vec2(scalar: Scalar) -> Option<(u32, u32)> {
    Some(match scalar {
        Scalar::F32 => (0x1406, 0x8b50),
        Scalar::F64 => (0x140a, 0x8ffc),
        Scalar::F16 => (0x8ff8, 0x8ff9),
        Scalar::I32 => (0x1404, 0x8b53),
        Scalar::U32 => (0x1405, 0x8dc6),
        Scalar::Bool => (0x8b56, 0x8b57),
        Scalar::I64 => (0x140e, 0x8fe9),
        Scalar::U64 => (0x140f, 0x8ff5),
        _ => return None,
    })
}

/// The square matrices are numbered in a row. So are the others: 2x3, 2x4, 3x2, 3x4, 4x2, 4x3.
fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Option<u32> {
    let (square, oblong) = match scalar {
        Scalar::F32 => (0x8b5a, 0x8b65),
        Scalar::F64 => (0x8f46, 0x8f49),
        Scalar::F16 => (0x91c5, 0x91c8),
        _ => return None,
    };
    Some(if columns == rows {
        square + rows - 2
    } else {
        oblong + (columns - 2) * 2 + rows - 2 - u32::from(rows > columns)
    })
}

fn handle(sampler: Sampler) -> Option<u32> {
    // Each row below has the numbers for these shapes:
    // 1D, 2D, 3D, Cube, 2DRect, Buffer, 1DArray, 2DArray, CubeArray, 2DMS, 2DMSArray
    let column = match (sampler.dim, sampler.arrayed) {
        (_, arrayed) if sampler.multisample => 9 + usize::from(arrayed),
        (Dim::D1, true) => 6,
        (Dim::D2, true) => 7,
        (Dim::Cube, true) => 8,
        (dim, _) => dim as usize,
    };
    let images = |first: u32| [0, 1, 2, 4, 3, 5, 6, 7, 8, 9, 10].map(|step| first + step);
    let row = match (sampler.kind, sampler.scalar, sampler.shadow) {
        (SamplerKind::Sampler | SamplerKind::Subpass | SamplerKind::Attachment, ..) => return None,
        (SamplerKind::Image, Scalar::F32, _) => images(0x904c),
        (SamplerKind::Image, Scalar::I32, _) => images(0x9057),
        (SamplerKind::Image, Scalar::U32, _) => images(0x9062),
        (SamplerKind::Image, Scalar::F16, _) => [0, 1, 2, 4, 3, 8, 5, 6, 7, 9, 10].map(|step| 0x91e0 + step),
        (_, Scalar::F32, true) => [0x8b61, 0x8b62, 0, 0x8dc5, 0x8b64, 0, 0x8dc3, 0x8dc4, 0x900d, 0, 0],
        (_, Scalar::F16, true) => [0x91d9, 0x91da, 0, 0x91de, 0x91db, 0, 0x91dc, 0x91dd, 0x91df, 0, 0],
        (_, Scalar::F32, _) => [0x8b5d, 0x8b5e, 0x8b5f, 0x8b60, 0x8b63, 0x8dc2, 0x8dc0, 0x8dc1, 0x900c, 0x9108, 0x910b],
        (_, Scalar::I32, _) => [0x8dc9, 0x8dca, 0x8dcb, 0x8dcc, 0x8dcd, 0x8dd0, 0x8dce, 0x8dcf, 0x900e, 0x9109, 0x910c],
        (_, Scalar::U32, _) => [0x8dd1, 0x8dd2, 0x8dd3, 0x8dd4, 0x8dd5, 0x8dd8, 0x8dd6, 0x8dd7, 0x900f, 0x910a, 0x910d],
        (_, Scalar::F16, _) => [0x91ce, 0x91cf, 0x91d0, 0x91d1, 0x91d2, 0x91d6, 0x91d3, 0x91d4, 0x91d5, 0x91d7, 0x91d8],
        _ => return None,
    };
    Some(row[column])
}
