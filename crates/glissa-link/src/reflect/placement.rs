//! Where the parts of a block lie in memory.

use glissa_ir::layout::{Extent, MemberLayout, Offsets, Rules, extent, in_sequence, lay_out, round_up};
use glissa_ir::{Member, Packing, Type, TypeId, Types};

use crate::quirks;

/// The offset of each member.
pub fn offsets(types: &Types, members: &[Member], rules: Rules) -> Vec<u32> {
    lay_out(types, members, rules, Offsets::Assigned).iter().map(|layout| layout.offset).collect()
}

/// The size of a block in glslang's listing.
pub fn listed_size(types: &Types, members: &[Member], rules: Rules) -> u32 {
    let layouts = lay_out(types, members, rules, Offsets::Assigned);
    match members.last().zip(layouts.last()) {
        Some((last, layout)) if quirks::lists_last_member_as_empty(types, rules.packing, last) => layout.offset,
        Some((_, layout)) => layout.end(),
        None => 0,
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
            let layouts = in_sequence(types[id].members.iter().map(|member| loose_extent(types, member.ty)));
            let alignment = layouts.iter().map(|layout| layout.extent.alignment).fold(1, u32::max);
            let end = layouts.last().map_or(0, MemberLayout::end);
            Extent { size: round_up(end, alignment), alignment, stride: 0 }
        }
        _ => extent(types, TypeId::INT, Packing::Std430, None),
    }
}
