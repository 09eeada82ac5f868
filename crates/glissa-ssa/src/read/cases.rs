//! The cases of a switch, and the order in which they are read.

use glissa_spirv::{Instruction, view};

use super::Reader;
use super::blocks::{Blocks, block_index};
use super::structure::UNSTRUCTURED;
use crate::Literals;
use crate::error::Result;

pub(super) struct Cases {
    list: Vec<Case>,
    /// The first that has not been looked at.
    next: usize,
    /// The one that the case which was just read falls into.
    pub fallen_into: Option<usize>,
}

pub(super) struct Case {
    /// The index of its first block.
    pub target: usize,
    pub is_default: bool,
    pub literals: Literals,
    is_read: bool,
}

/// One target of an `OpSwitch`.
struct Label<'a> {
    target: usize,
    place: usize,
    /// That of the default has no words.
    literal: &'a [u32],
}

impl Cases {
    /// Literals with one target make one case, in the place of the first. A default of its own comes last.
    pub fn of(reader: &Reader, function: &view::Function, switch: &Instruction) -> Result<Cases> {
        let &[_selector, default, ref pairs @ ..] = switch.operands else { return Err(reader.too_short()) };
        let width = reader.view.case_width(switch);
        if pairs.len() % (width + 1) != 0 {
            return Err(reader.too_short());
        }
        let block_of = |label| block_index(reader, function, label);
        let mut labels = Vec::with_capacity(pairs.len() / 2 + 1);
        for (place, pair) in pairs.chunks(width + 1).enumerate() {
            labels.push(Label { target: block_of(pair[width])?, place, literal: &pair[..width] });
        }
        labels.push(Label { target: block_of(default)?, place: labels.len(), literal: &[] });

        labels.sort_by_cached_key(|label| label.target as u32);
        let mut groups: Vec<&[Label]> = labels.chunk_by(|one, next| one.target == next.target).collect();
        groups.sort_by_cached_key(|group| group[0].place as u32);
        let case = |group: &[Label]| Case {
            target: group[0].target,
            is_default: group.iter().any(|label| label.literal.is_empty()),
            literals: group.iter().flat_map(|label| label.literal).copied().collect(),
            is_read: false,
        };
        Ok(Cases { list: groups.into_iter().map(case).collect(), next: 0, fallen_into: None })
    }

    /// The first block of each case.
    pub fn targets(&self) -> Vec<usize> {
        self.list.iter().map(|case| case.target).collect()
    }

    /// The case to read next, if one is left. `depth` is that of the switch.
    pub fn take_next(&mut self, blocks: &Blocks, depth: usize) -> Result<Option<&Case>> {
        let Some(index) = self.choose_next(blocks, depth)? else { return Ok(None) };
        self.list[index].is_read = true;
        Ok(Some(&self.list[index]))
    }

    /// A case that another falls into is read right after that one. The others are read in their order.
    fn choose_next(&mut self, blocks: &Blocks, depth: usize) -> Result<Option<usize>> {
        if let Some(index) = self.fallen_into.take() {
            return if self.list[index].is_read { Err(UNSTRUCTURED) } else { Ok(Some(index)) };
        }
        while let Some(case) = self.list.get(self.next) {
            self.next += 1;
            let is_fallen_into = blocks.is_case_of(case.target, depth) && blocks.states[case.target].is_branched_to;
            if !is_fallen_into {
                return Ok(Some(self.next - 1));
            }
        }
        // Any that are left fall into each other, in a circle.
        if self.list.iter().all(|case| case.is_read) { Ok(None) } else { Err(UNSTRUCTURED) }
    }
}
