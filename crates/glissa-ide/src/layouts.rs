//! Where the members of a shader's blocks lie, for hover and inlay hints.

use glissa_ir::layout::{self, Offsets, Rules};
use glissa_ir::{Packing, StructId};
use glissa_source::Span;

use crate::analysis::Analysis;

/// Where a member lies, in bytes.
pub struct MemberLayout {
    /// The span of the member's name, which the copies of its structure share.
    pub name: Span,
    pub packing: Packing,
    pub offset: u32,
    pub size: u32,
    pub stride: u32,
    /// Up to the next member, or to the end of a structure.
    pub padding: u32,
}

/// A block, or a structure within one, under the rules that hold there.
#[derive(Clone, Copy, PartialEq)]
struct Aggregate {
    id: StructId,
    rules: Rules,
    /// With the padding at its end. A block has none there, and so no size beyond its members.
    size: Option<u32>,
}

/// The members of every block that has a layout, and of each structure within one. A structure that is laid out in two
/// ways comes twice.
pub fn member_layouts(analysis: &Analysis) -> Vec<MemberLayout> {
    let types = &analysis.ir().types;
    let mut aggregates = Vec::new();
    for (id, definition) in analysis.structs() {
        // `shared` and `packed` are the driver's to lay out.
        if let Some(block) = &definition.block
            && block.storage.is_uniform_or_buffer()
            && matches!(block.packing, Some(Packing::Std140 | Packing::Std430 | Packing::Scalar))
        {
            aggregates.push(Aggregate { id, rules: Rules::of(block), size: None });
        }
    }

    // The list grows as structures are met.
    let mut found = Vec::new();
    let mut done = 0;
    while let Some(&Aggregate { id, rules, size }) = aggregates.get(done) {
        done += 1;
        let members = &types[id].members;
        let layouts = layout::lay_out(types, members, rules, Offsets::Final);
        for (index, (member, layout)) in members.iter().zip(&layouts).enumerate() {
            let next = layouts.get(index + 1).map(|next| next.offset).or(size);
            found.push(MemberLayout {
                name: member.span,
                packing: rules.packing,
                offset: layout.offset,
                size: layout.extent.size,
                stride: layout.extent.stride,
                padding: next.map_or(0, |next| next.saturating_sub(layout.end())),
            });
            if let Some(id) = types.struct_id(member.ty) {
                let rules = rules.within(member);
                let size = rules.extent(types, types.innermost(member.ty)).size;
                let inner = Aggregate { id, rules, size: Some(size) };
                if !aggregates.contains(&inner) {
                    aggregates.push(inner);
                }
            }
        }
    }
    found
}
