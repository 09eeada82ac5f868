//! Where the parts of a block lie in memory.

use glissa_ir::layout::{Extent, extent, member_extent, round_up};
use glissa_ir::{MatrixOrder, Member, Packing, Qualifiers, Slot, TypeId, Types};

/// The layout rules in force at some depth of a block.
#[derive(Clone, Copy)]
pub struct Rules {
    pub packing: Packing,
    pub order: Option<MatrixOrder>,
}

impl Rules {
    pub fn of(qualifiers: &Qualifiers) -> Rules {
        Rules { packing: qualifiers.packing.unwrap_or(Packing::Std430), order: qualifiers.order }
    }

    pub fn within(self, member: &Member) -> Rules {
        Rules { order: member.qualifiers.order.or(self.order), ..self }
    }

    pub fn extent(self, types: &Types, ty: TypeId) -> Extent {
        extent(types, ty, self.packing, self.order)
    }

    /// The offset of each member, and the end of the last.
    pub fn offsets(self, types: &Types, members: &[Member]) -> (Vec<u32>, u32) {
        let mut end = 0;
        let place = |member: &Member| {
            let extent = member_extent(types, member, self.packing, self.order);
            let offset = member.qualifiers.layout.get(Slot::Offset).unwrap_or_else(|| round_up(end, extent.alignment));
            end = offset.saturating_add(extent.size);
            offset
        };
        (members.iter().map(place).collect(), end)
    }
}
