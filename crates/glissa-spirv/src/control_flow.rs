//! Orders a function's blocks so that they read like the source, and finds those that control never reaches.
//!
//! The walk is depth first along branches, but holds a construct's continue target and merge block back until its
//! body is done. Where no branch leads to one of those, it is kept as a stub, because the construct names it.

use smallvec::{SmallVec, smallvec};

use crate::BlockId;

/// Why a block is written.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    Live,
    /// Nothing branches to these two, but a merge instruction names them.
    DeadMerge,
    DeadContinue {
        header: BlockId,
    },
}

#[derive(Clone, Copy, Default)]
struct State {
    visited: bool,
    held_back: bool,
    branched_to: bool,
    live: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Its newest edge, counted from 1.
    last_edge: u32,
    merge: Option<BlockId>,
    continue_target: Option<BlockId>,
    has_predecessor: bool,
    state: State,
}

struct Edge {
    to: BlockId,
    /// The edge from the same block that was added before, counted from 1.
    earlier: u32,
}

/// The blocks of all functions.
pub(crate) struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

enum Step {
    Branch(BlockId),
    /// Releases a block that was held back; the reach is its own if nothing branched to it.
    Release(BlockId, Reach),
}

type Steps = SmallVec<[Step; 16]>;

impl Graph {
    pub fn with_capacity(blocks: usize) -> Graph {
        Graph { nodes: Vec::with_capacity(blocks), edges: Vec::with_capacity(blocks) }
    }

    pub fn add_block(&mut self) -> BlockId {
        self.nodes.push(Node::default());
        BlockId(self.nodes.len() as u32 - 1)
    }

    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        let last_edge = &mut self.nodes[from.0 as usize].last_edge;
        self.edges.push(Edge { to, earlier: *last_edge });
        *last_edge = self.edges.len() as u32;
        self.nodes[to.0 as usize].has_predecessor = true;
    }

    pub fn set_merge(&mut self, header: BlockId, merge: BlockId, continue_target: Option<BlockId>) {
        let header = &mut self.nodes[header.0 as usize];
        header.merge = Some(merge);
        header.continue_target = continue_target;
    }

    pub fn has_predecessor(&self, block: BlockId) -> bool {
        self.nodes[block.0 as usize].has_predecessor
    }

    /// Whether a walk has found that control reaches the block.
    pub fn is_live(&self, block: BlockId) -> bool {
        self.nodes[block.0 as usize].state.live
    }

    /// Appends the blocks of one function to `order`.
    pub fn walk(&mut self, entry: BlockId, order: &mut Vec<(BlockId, Reach)>) {
        let mut steps: Steps = smallvec![Step::Branch(entry)];
        while let Some(step) = steps.pop() {
            let (Step::Branch(id) | Step::Release(id, _)) = step;
            let state = &mut self.nodes[id.0 as usize].state;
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
            if matches!(reach, Reach::Live) {
                state.live = true;
                self.plan_successors(id, &mut steps);
            }
        }
    }

    /// The last step is taken first. So the branches are followed in their order, and then the continue target and the
    /// merge block are released.
    fn plan_successors(&mut self, id: BlockId, steps: &mut Steps) {
        let Node { last_edge, merge, continue_target, .. } = self.nodes[id.0 as usize];
        if let Some(merge) = merge {
            self.nodes[merge.0 as usize].state.held_back = true;
            steps.push(Step::Release(merge, Reach::DeadMerge));
        }
        if let Some(continue_target) = continue_target {
            self.nodes[continue_target.0 as usize].state.held_back = true;
            steps.push(Step::Release(continue_target, Reach::DeadContinue { header: id }));
        }
        let mut number = last_edge;
        while number != 0 {
            let edge = &self.edges[number as usize - 1];
            steps.push(Step::Branch(edge.to));
            number = edge.earlier;
        }
    }
}
