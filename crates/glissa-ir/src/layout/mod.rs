//! Sizes, alignments, strides and offsets in memory, and the locations that a type takes.

mod block;

use glissa_language::{Scalar, Stage};

pub use self::block::{MemberLayout, Offsets, Rules, in_sequence, lay_out};
use crate::{Flags, MatrixOrder, Member, Packing, Qualifiers, Storage, Type, TypeId, Types};

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Extent {
    pub size: u32,
    pub alignment: u32,
    /// Between the elements of an array, or the vectors of a matrix; otherwise 0.
    pub stride: u32,
}

pub fn round_up(value: u32, alignment: u32) -> u32 {
    value.checked_next_multiple_of(alignment.max(1)).unwrap_or(u32::MAX)
}

fn bytes(scalar: Scalar) -> u32 {
    scalar.bits().div_ceil(8)
}

/// The extent of `ty` in a block. `shared` and `packed` count as std430. An array without a size counts one element.
pub fn extent(types: &Types, ty: TypeId, packing: Packing, order: Option<MatrixOrder>) -> Extent {
    // `std140` rounds the alignment of arrays, matrices and structures up to that of a `vec4`.
    let floor = if packing == Packing::Std140 { 16 } else { 1 };
    let vector = |scalar, count: u32| {
        let unit = bytes(scalar);
        // A vector of three is aligned as one of four.
        let lanes = if packing == Packing::Scalar { 1 } else { count.next_power_of_two().min(4) };
        Extent { size: unit.saturating_mul(count), alignment: unit * lanes, stride: 0 }
    };
    let repeated = |element: Extent, count: u32| {
        let alignment = element.alignment.max(floor);
        let stride = round_up(element.size, alignment);
        // The scalar layout has no padding after the last element.
        let last = if packing == Packing::Scalar { element.size } else { stride };
        Extent { size: stride.saturating_mul(count.saturating_sub(1)).saturating_add(last), alignment, stride }
    };
    match types[ty] {
        Type::Scalar(scalar) => vector(scalar, 1),
        Type::Vector(scalar, size) => vector(scalar, size.into()),
        Type::LongVector(scalar, length) => vector(scalar, types.count_of(length).unwrap_or(1).min(1 << 30)),
        Type::Matrix(scalar, columns, rows) => {
            let (count, size) = if order == Some(MatrixOrder::RowMajor) { (rows, columns) } else { (columns, rows) };
            repeated(vector(scalar, size.into()), count.into())
        }
        Type::Array(element, length) => {
            repeated(extent(types, element, packing, order), types.count_of(length).unwrap_or(1))
        }
        Type::Struct(id) => {
            let mut end = 0;
            let mut alignment = floor;
            for member in &types[id].members {
                let extent = member_extent(types, member, packing, order);
                end = round_up(end, extent.alignment).saturating_add(extent.size);
                alignment = alignment.max(extent.alignment);
            }
            let size = if packing == Packing::Scalar { end } else { round_up(end, alignment) };
            Extent { size, alignment, stride: 0 }
        }
        Type::Reference(_) | Type::Sampler(_) => vector(Scalar::U64, 1),
        _ => vector(types.scalar_of(ty).unwrap_or(Scalar::U32), 1),
    }
}

/// The extent of a member, whose own matrix order overrides the one around it.
pub fn member_extent(types: &Types, member: &Member, packing: Packing, order: Option<MatrixOrder>) -> Extent {
    extent(types, member.ty, packing, member.qualifiers.order.or(order))
}

/// Whether `dvec3` and `dvec4` take two locations. Only OpenGL's vertex inputs fit them in one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WideVectors {
    TakeTwo,
    TakeOne,
}

/// The locations of a stage input or output, for one vertex and one view.
pub fn interface_locations(types: &Types, ty: TypeId, qualifiers: &Qualifiers, stage: Stage) -> u32 {
    let stripped = usize::from(qualifiers.is_arrayed_io(stage)) + usize::from(qualifiers.has(Flags::PER_VIEW));
    let one = (0..stripped).fold(ty, |ty, _| array_element(types, ty));
    let is_attribute = qualifiers.storage == Storage::In && stage == Stage::Vertex;
    locations(types, one, if is_attribute { WideVectors::TakeOne } else { WideVectors::TakeTwo })
}

/// The locations that a whole type takes between stages.
pub fn locations(types: &Types, ty: TypeId, wide: WideVectors) -> u32 {
    let vector =
        |scalar, size: u8| if scalar == Scalar::F64 && size > 2 && wide == WideVectors::TakeTwo { 2 } else { 1 };
    match types[ty] {
        Type::Vector(scalar, size) => vector(scalar, size),
        Type::Matrix(scalar, columns, rows) => u32::from(columns) * vector(scalar, rows),
        Type::Array(element, length) => {
            locations(types, element, wide).saturating_mul(types.count_of(length).unwrap_or(1))
        }
        Type::Struct(id) => types[id].members.iter().fold(0, |sum: u32, member| {
            let per_view = member.qualifiers.flags.contains(Flags::PER_VIEW);
            let ty = if per_view { array_element(types, member.ty) } else { member.ty };
            sum.saturating_add(locations(types, ty, wide))
        }),
        _ => 1,
    }
}

/// The element type of an array. Any other type is given back as it is.
fn array_element(types: &Types, ty: TypeId) -> TypeId {
    if let Type::Array(element, _) = types[ty] { element } else { ty }
}

/// The locations of a uniform outside any block: one for each innermost element.
pub fn uniform_locations(types: &Types, ty: TypeId) -> u32 {
    let each = types.struct_of(ty).map_or(1, |definition| {
        definition.members.iter().fold(0, |sum: u32, member| sum.saturating_add(uniform_locations(types, member.ty)))
    });
    each.saturating_mul(types.total_elements(ty))
}

/// The extent in a transform feedback buffer, where everything aligns to its widest component.
pub fn xfb_extent(types: &Types, ty: TypeId) -> Extent {
    let mut each = Extent { size: 0, alignment: 1, stride: 0 };
    let element = types.innermost(ty);
    match types.struct_of(element) {
        Some(definition) => {
            for part in definition.members.iter().map(|member| xfb_extent(types, member.ty)) {
                each.alignment = each.alignment.max(part.alignment);
                each.size = round_up(each.size, part.alignment).saturating_add(part.size);
            }
            each.size = round_up(each.size, each.alignment);
        }
        None => {
            each.alignment = types.scalar_of(element).map_or(4, bytes);
            each.size = each.alignment.saturating_mul(types.components(element) as u32);
        }
    }
    Extent { size: each.size.saturating_mul(types.total_elements(ty)), ..each }
}
