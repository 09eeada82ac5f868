//! A dominator tree that grows as a body is walked.

/// Blocks are numbered in the order in which they are added, so each comes after its dominators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(usize);

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
}

pub struct Dominators {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The immediate dominator.
    parent: BlockId,
    /// A further dominator. These are spaced as the digits of skew binary numbers, so that any dominator is found in
    /// logarithmic time.
    jump: BlockId,
    depth: usize,
}

impl Dominators {
    pub fn new() -> Dominators {
        Dominators { nodes: vec![Node { parent: BlockId::ENTRY, jump: BlockId::ENTRY, depth: 0 }] }
    }

    /// Adds the block that some others lead to. There is none if they are none.
    pub fn add(&mut self, predecessors: &[BlockId]) -> Option<BlockId> {
        let parent = predecessors.iter().copied().reduce(|one, other| self.common(one, other))?;
        let near = self.nodes[parent.0];
        let middle = self.nodes[near.jump.0];
        let far = self.nodes[middle.jump.0];
        let are_even = near.depth - middle.depth == middle.depth - far.depth;
        let jump = if are_even { middle.jump } else { parent };
        self.nodes.push(Node { parent, jump, depth: near.depth + 1 });
        Some(BlockId(self.nodes.len() - 1))
    }

    pub fn parent(&self, block: BlockId) -> BlockId {
        self.nodes[block.0].parent
    }

    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.climb(block, dominator) == dominator
    }

    /// The nearest block that dominates both.
    fn common(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            let earlier = one.min(other);
            one = self.climb(one.max(other), earlier);
            other = earlier;
        }
        one
    }

    /// The nearest dominator of a block, or the block itself, that does not come after `limit`.
    #[inline]
    fn climb(&self, mut block: BlockId, limit: BlockId) -> BlockId {
        while block > limit {
            let Node { parent, jump, .. } = self.nodes[block.0];
            block = if jump > limit { jump } else { parent };
        }
        block
    }
}
