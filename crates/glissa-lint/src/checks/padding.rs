//! `padding`: a block, or a structure in one, that another order of its members would make smaller.

use std::cmp::Reverse;

use glissa_ir::layout::{Extent, Rules, in_sequence, member_extent, round_up};
use glissa_ir::{Member, Packing, Slot, Struct, StructId};
use glissa_source::{Code, Diagnostic};
use rustc_hash::FxHashSet;

use crate::Program;
use crate::findings::Findings;

/// The search for an order takes quadratic time.
const MOST_MEMBERS: usize = 128;
/// In `std140`, a structure is aligned at least as a `vec4` is.
const STD140_ALIGNMENT: u32 = 16;

pub fn check(program: &Program, findings: &mut Findings) {
    if !findings.wants(Code::Padding) {
        return;
    }
    let ir = program.ir;
    let blocks = program.shader.unit.globals.iter().filter_map(|&id| ir.types.struct_id(ir[id].ty));
    let with_rules = |id: StructId| {
        let block = ir.types[id].block.filter(|block| block.storage.is_uniform_or_buffer())?;
        // The driver lays these out as it likes.
        (!matches!(block.packing, Some(Packing::Shared | Packing::Packed))).then(|| (id, Rules::of(&block)))
    };
    let mut pending: Vec<_> = blocks.filter_map(with_rules).collect();
    let mut seen = FxHashSet::default();
    while let Some((id, rules)) = pending.pop() {
        let definition = &ir.types[id];
        if seen.insert(definition.span) {
            let inner = |member: &Member| Some((ir.types.struct_id(member.ty)?, rules.within(member)));
            pending.extend(definition.members.iter().filter_map(inner));
            if let Some(finding) = better_order(program, definition, rules) {
                findings.push(finding);
            }
        }
    }
}

fn better_order(program: &Program, definition: &Struct, rules: Rules) -> Option<Diagnostic> {
    let types = &program.ir.types;
    let is_placed = |it: &Member| it.qualifiers.stated_offset().is_some() || it.qualifiers.layout.has(Slot::Align);
    if definition.members.len() > MOST_MEMBERS || definition.members.iter().any(is_placed) {
        return None;
    }
    // An array without a size must stay last.
    let movable = definition.members.iter().filter(|member| !types.is_unsized(member.ty));
    let mut left: Vec<(&Member, Extent)> =
        movable.map(|member| (member, member_extent(types, member, rules.packing, rules.order))).collect();
    // A structure's size is rounded up to its alignment, and a block's is not.
    let is_padded = definition.block.is_none() && rules.packing != Packing::Scalar;
    let least = if rules.packing == Packing::Std140 { STD140_ALIGNMENT } else { 1 };
    let alignment = if is_padded { left.iter().map(|(_, extent)| extent.alignment).max()?.max(least) } else { 1 };
    let present = round_up(in_sequence(left.iter().map(|&(_, extent)| extent)).last()?.end(), alignment);

    // Take next the member that leaves the least gap, and of those the most aligned.
    let mut names = Vec::new();
    let mut end = 0;
    let rank = |end, extent: Extent| (round_up(end, extent.alignment), Reverse(extent.alignment));
    while let Some(best) = (0..left.len()).min_by_key(|&index| rank(end, left[index].1)) {
        let (member, extent) = left.remove(best);
        end = round_up(end, extent.alignment).saturating_add(extent.size);
        names.push(program.shader.names.text(member.name));
    }
    let smaller = round_up(end, alignment);
    (smaller < present).then(|| {
        let name = program.shader.names.text(definition.name);
        let message = format!("`{name}` takes {present} bytes, and would take {smaller} in another order");
        Diagnostic::new(Code::Padding, definition.span, message)
            .help(format!("order the members as `{}`, here and in the host's code", names.join(", ")))
    })
}
