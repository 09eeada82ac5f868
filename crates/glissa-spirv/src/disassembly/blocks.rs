//! How deep each block lies, and the order in which blocks read like the source.

use rustc_hash::FxHashMap;

use crate::control_flow::Graph;
use crate::view::{Block, Function, View};
use crate::{BlockId, Id, Instruction, Op};

/// The labels of the merge block and the continue target that a block names.
fn construct(view: &View, block: &Block) -> (Option<Id>, Option<Id>) {
    match block.merge.map(|offset| view.at(offset)) {
        Some(Instruction { op: Op::LoopMerge, operands: &[merge, target, ..], .. }) => (Some(merge), Some(target)),
        Some(selection) => (selection.operands.first().copied(), None),
        None => (None, None),
    }
}

/// A function's blocks, each construct's before its merge block. Those that nothing leads to come last.
fn structured_order<'a>(view: &'a View, function: &Function) -> Vec<&'a Block> {
    let blocks = view.blocks(function);
    let mut graph = Graph::with_capacity(blocks.len());
    let nodes: Vec<BlockId> = blocks.iter().map(|_| graph.add_block()).collect();
    let node_of = |label: Id| view.block_index(function, label).map(|index| nodes[index]);
    for (block, &node) in blocks.iter().zip(&nodes) {
        let (merge, continue_target) = construct(view, block);
        if let Some(merge) = merge.and_then(node_of) {
            graph.set_merge(node, merge, continue_target.and_then(node_of));
        }
        for successor in view.successors(&view.at(block.terminator)).filter_map(node_of) {
            graph.add_edge(node, successor);
        }
    }
    // A walk passes over the blocks that an earlier one has found.
    let mut order = Vec::new();
    for node in nodes {
        graph.walk(node, &mut order);
    }
    order.into_iter().map(|(node, _)| &blocks[node.0 as usize]).collect()
}

/// The steps of indentation, by label. A continue target lies halfway between its loop's header and the body.
pub(super) fn depths(view: &View) -> FxHashMap<Id, usize> {
    let mut depths = FxHashMap::default();
    for block in view.functions().iter().flat_map(|function| structured_order(view, function)) {
        let depth = *depths.entry(view.at(block.label).id).or_insert(0);
        let (merge, continue_target) = construct(view, block);
        let terminator = view.at(block.terminator);
        // A block keeps the first depth that it is given.
        if let Some(merge) = merge {
            depths.entry(merge).or_insert(depth);
        }
        if let Some(continue_target) = continue_target {
            depths.entry(continue_target).or_insert(depth + 1);
        }
        let stays_level = terminator.op == Op::Branch && merge.is_none();
        for successor in view.successors(&terminator) {
            depths.entry(successor).or_insert(if stays_level { depth } else { depth + 2 });
        }
    }
    depths
}

/// Sorts the instructions of a module so that the blocks of each function have their structured order.
pub(super) fn reorder(view: &View, instructions: &mut [Instruction]) {
    // The nth block of that order takes the place of the nth label.
    let mut places = FxHashMap::default();
    for function in view.functions() {
        let order = structured_order(view, function);
        places.extend(order.iter().zip(view.blocks(function)).map(|(block, old)| (block.label, old.label)));
    }
    let mut place = 0;
    let mut placed: Vec<(usize, Instruction)> = Vec::with_capacity(instructions.len());
    for &instruction in &*instructions {
        if matches!(instruction.op, Op::Label | Op::FunctionEnd) {
            place = places.get(&instruction.offset).copied().unwrap_or(instruction.offset);
        }
        placed.push((place, instruction));
    }
    placed.sort_by_cached_key(|&(place, _)| place as u32);
    for (slot, (_, instruction)) in instructions.iter_mut().zip(placed) {
        *slot = instruction;
    }
}
