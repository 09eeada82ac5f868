//! The limit on how much inlining, unrolling and splitting together may add to a module.

use glissa_ssa::{Code, InstId};

/// Any module may grow by this many instructions.
const FREE_GROWTH: usize = 1 << 16;
/// And by this many more for each instruction that it has.
const GROWTH_FACTOR: usize = 8;

/// A long instruction counts once more for each so many operands. One may have 65,000.
const OPERANDS_PER_INSTRUCTION: usize = 32;

/// How many instructions a copy of the one at a position counts as.
pub fn cost_of_copy(code: &Code, at: InstId) -> usize {
    1 + (code.operands(at).len() + code.literals(at).len()) / OPERANDS_PER_INSTRUCTION
}

pub struct Budget {
    instructions_left: usize,
}

impl Budget {
    pub fn for_module(instructions: usize) -> Budget {
        Budget { instructions_left: FREE_GROWTH + GROWTH_FACTOR * instructions }
    }

    pub fn left(&self) -> usize {
        self.instructions_left
    }

    /// Takes so many instructions if they are left, and tells whether they were.
    pub fn spend(&mut self, instructions: usize) -> bool {
        let is_affordable = instructions <= self.instructions_left;
        if is_affordable {
            self.instructions_left -= instructions;
        }
        is_affordable
    }
}
