//! The limit on how much inlining, unrolling and splitting together may add to a module.

/// Any module may grow by this many instructions.
const FREE_GROWTH: usize = 1 << 16;
/// And by this many more for each instruction that it has.
const GROWTH_FACTOR: usize = 8;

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
