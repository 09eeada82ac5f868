//! Orders a function's blocks so that they read like the source, and finds those that control never reaches.
//!
//! The walk is depth first along branches, but holds a construct's continue target and merge block back until its
//! body is done. Where no branch leads to one of those, it is kept as a stub, because the construct names it.

use crate::builder::{Block, BlockId};

#[derive(Clone, Copy)]
pub(crate) enum Reach {
    Live,
    DeadMerge,
    DeadContinue { header: BlockId },
}

#[derive(Clone, Copy, Default)]
struct State {
    visited: bool,
    held_back: bool,
    branched_to: bool,
}

pub(crate) struct Order<'a> {
    blocks: &'a [Block],
    states: Vec<State>,
}

enum Step {
    Branch(BlockId),
    /// Releases a block that was held back; the reach is its own if nothing branched to it.
    Release(BlockId, Reach),
}

impl<'a> Order<'a> {
    pub fn new(blocks: &'a [Block]) -> Self {
        Order { blocks, states: vec![State::default(); blocks.len()] }
    }

    pub fn walk(&mut self, entry: BlockId) -> Vec<(BlockId, Reach)> {
        let mut order = Vec::new();
        let mut steps = vec![Step::Branch(entry)];
        while let Some(step) = steps.pop() {
            let (Step::Branch(id) | Step::Release(id, _)) = step;
            let state = &mut self.states[id.0 as usize];
            match step {
                Step::Branch(..) => state.branched_to = true,
                Step::Release(..) => state.held_back = false,
            }
            if state.visited || state.held_back {
                continue;
            }
            state.visited = true;
            let reach = match step {
                Step::Release(_, dead) if !state.branched_to => dead,
                _ => Reach::Live,
            };
            order.push((id, reach));
            if !matches!(reach, Reach::Live) {
                continue;
            }
            let block = &self.blocks[id.0 as usize];
            for (held, dead) in
                [(block.merge, Reach::DeadMerge), (block.continue_target, Reach::DeadContinue { header: id })]
            {
                if let Some(held) = held {
                    self.states[held.0 as usize].held_back = true;
                    steps.push(Step::Release(held, dead));
                }
            }
            steps.extend(block.successors.iter().rev().map(|&successor| Step::Branch(successor)));
        }
        order
    }
}
