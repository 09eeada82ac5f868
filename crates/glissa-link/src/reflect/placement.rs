//! Where the parts of a block lie in memory.

use glissa_ir::layout::{Extent, Placer, Start, extent, round_up};
use glissa_ir::{Flags, MatrixOrder, Member, Packing, Qualifiers, Slot, Type, TypeId, Types};

use crate::quirks;

/// The layout rules in force at some depth of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub order: Option<MatrixOrder>,
    flags: Flags,
}

impl Rules {
    pub fn of(qualifiers: &Qualifiers) -> Rules {
        Rules {
            packing: qualifiers.packing.unwrap_or(Packing::Std430),
            order: qualifiers.order,
            flags: qualifiers.flags,
        }
    }

    pub fn within(self, member: &Member) -> Rules {
        Rules { order: member.qualifiers.order.or(self.order), flags: self.flags - Flags::EXPLICIT_PACKING, ..self }
    }

    pub fn extent(self, types: &Types, ty: TypeId) -> Extent {
        extent(types, ty, self.packing, self.order)
    }

    /// The offset of each member, and the end of the last.
    pub fn offsets(self, types: &Types, members: &[Member]) -> (Vec<u32>, u32) {
        let mut placer = Placer::new(self.packing, self.order).with_flags(self.flags);
        let place = |member: &Member| {
            placer
                .member(types, member, member.qualifiers.layout.get(Slot::Offset).map_or(Start::Next, Start::At))
                .offset
        };
        (members.iter().map(place).collect(), placer.end())
    }

    /// The size of a block in glslang's listing.
    pub fn listed_size(self, types: &Types, members: &[Member]) -> u32 {
        let (offsets, end) = self.offsets(types, members);
        match members.last().zip(offsets.last()) {
            Some((last, &start)) if quirks::lists_last_member_as_empty(types, self.packing, last) => start,
            _ => end,
        }
    }
}

/// The extent of a uniform outside any block, where an opaque value is the number of a unit.
pub fn loose_extent(types: &Types, ty: TypeId) -> Extent {
    match types[ty] {
        _ if !types.contains_opaque(ty) => extent(types, ty, Packing::Std430, None),
        Type::Array(element, length) => {
            let Extent { size, alignment, .. } = loose_extent(types, element);
            Extent { size: size.saturating_mul(types.count_of(length).unwrap_or(1)), alignment, stride: size }
        }
        Type::Struct(id) => {
            let mut placer = Placer::new(Packing::Std430, None);
            let placed = types[id].members.iter().map(|member| placer.next(loose_extent(types, member.ty)));
            let alignment = placed.fold(1, |widest, member| member.extent.alignment.max(widest));
            Extent { size: round_up(placer.end(), alignment), alignment, stride: 0 }
        }
        _ => extent(types, TypeId::INT, Packing::Std430, None),
    }
}
