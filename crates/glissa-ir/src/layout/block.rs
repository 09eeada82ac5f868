//! Where the members of a block, or of a structure within one, lie in memory.

use super::{Extent, extent, member_extent, round_up};
use crate::{Flags, MatrixOrder, Member, Packing, Qualifiers, Slot, Type, TypeId, Types};

/// The bytes of an HLSL register, whose end no vector may cross.
const REGISTER: u32 = 16;

/// The layout rules in force at some depth of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub order: Option<MatrixOrder>,
    /// Those of the block. [`Flags::HLSL_OFFSETS`] and [`Flags::EXPLICIT_PACKING`] bear on the layout.
    pub flags: Flags,
}

impl Rules {
    /// The rules for the members of a block with these qualifiers.
    pub fn of(block: &Qualifiers) -> Rules {
        Rules { packing: block.packing.unwrap_or(Packing::Std430), order: block.order, flags: block.flags }
    }

    /// The rules for what lies within a member. A structure states no packing, so it follows HLSL's offsets even in a
    /// block that does not.
    pub fn within(self, member: &Member) -> Rules {
        Rules { order: member.qualifiers.order.or(self.order), flags: self.flags - Flags::EXPLICIT_PACKING, ..self }
    }

    pub fn extent(self, types: &Types, ty: TypeId) -> Extent {
        extent(types, ty, self.packing, self.order)
    }

    fn follows_hlsl(self) -> bool {
        self.flags.contains(Flags::HLSL_OFFSETS)
            && !self.flags.contains(Flags::EXPLICIT_PACKING)
            && self.packing != Packing::Scalar
    }
}

/// How the offsets that members already have are taken. Analysis gives one to each member of a block.
#[derive(Clone, Copy)]
pub enum Offsets {
    /// The block is laid out afresh. Only the shader's `offset` qualifiers count, and they may go back, as in SPIR-V.
    Stated,
    /// As for `Stated`, but an `offset` that goes back is ignored, as in OpenGL.
    StatedAscending,
    /// Each member stays at the offset that it was given.
    Assigned,
    /// As in the module: a member without an `offset` qualifier moves on if an array before it has grown since it was
    /// given its offset, as in `float a[]; float b;`.
    Final,
}

/// Where a member lies.
#[derive(Clone, Copy, Debug)]
pub struct MemberLayout {
    pub offset: u32,
    pub extent: Extent,
}

impl MemberLayout {
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.extent.size)
    }
}

/// The layout of each member, in order.
pub fn lay_out<'a>(
    types: &Types,
    members: impl IntoIterator<Item = &'a Member>,
    rules: Rules,
    offsets: Offsets,
) -> Vec<MemberLayout> {
    let mut end = 0;
    let place_next = |member| {
        let layout = place(types, member, end, rules, offsets);
        end = layout.end();
        layout
    };
    members.into_iter().map(place_next).collect()
}

/// The layout of values that have no qualifiers, each at the first aligned offset after the one before.
pub fn in_sequence(extents: impl IntoIterator<Item = Extent>) -> Vec<MemberLayout> {
    let mut end = 0;
    let place_next = |extent: Extent| {
        let layout = MemberLayout { offset: round_up(end, extent.alignment), extent };
        end = layout.end();
        layout
    };
    extents.into_iter().map(place_next).collect()
}

/// Places a member after those that end at `end`. It is aligned for its type and for its `align` qualifier.
fn place(types: &Types, member: &Member, end: u32, rules: Rules, offsets: Offsets) -> MemberLayout {
    let mut extent = member_extent(types, member, rules.packing, rules.order);
    if rules.follows_hlsl() {
        extent = hlsl_extent(types, member, extent, rules);
    }
    let alignment = extent.alignment.max(member.qualifiers.layout.get(Slot::Align).unwrap_or(1));
    let stated = member.qualifiers.stated_offset();
    let assigned = member.qualifiers.layout.get(Slot::Offset);
    let mut offset = match (offsets, stated, assigned) {
        (Offsets::Assigned, _, Some(offset)) | (Offsets::Final, Some(offset), _) => {
            return MemberLayout { offset, extent };
        }
        (Offsets::Final, None, Some(assigned)) => round_up(end, alignment).max(assigned),
        (Offsets::Stated, Some(stated), _) => round_up(stated, alignment),
        (Offsets::StatedAscending, Some(stated), _) => round_up(stated.max(end), alignment),
        _ => round_up(end, alignment),
    };
    let is_hlsl_vector = rules.follows_hlsl() && matches!(types[member.ty], Type::Vector(..));
    if is_hlsl_vector && offset % REGISTER + extent.size > REGISTER {
        offset = round_up(offset, REGISTER);
    }
    MemberLayout { offset, extent }
}

/// A vector is aligned only as its components are, and in std140 the last vector of an array or a matrix leaves the
/// rest of its register free. The sizes of structures stay as they are.
fn hlsl_extent(types: &Types, member: &Member, whole: Extent, rules: Rules) -> Extent {
    let is_row_major = member.qualifiers.order.or(rules.order) == Some(MatrixOrder::RowMajor);
    let (scalar, lanes) = match types[types.innermost(member.ty)] {
        Type::Scalar(scalar) => (scalar, 1),
        Type::Vector(scalar, size) => (scalar, size),
        Type::Matrix(scalar, columns, rows) => (scalar, if is_row_major { columns } else { rows }),
        _ => return whole,
    };
    let last = extent(types, TypeId::vector(scalar, lanes), rules.packing, None).size;
    match types[member.ty] {
        Type::Vector(..) if scalar.bits() <= 32 => Extent { alignment: last / u32::from(lanes), ..whole },
        Type::Array(..) | Type::Matrix(..) if rules.packing == Packing::Std140 => {
            Extent { size: whole.size - (round_up(last, REGISTER) - last), ..whole }
        }
        _ => whole,
    }
}
