//! Finds a function's blocks, and gives each phi a variable. Whatever comes before a block stores into its variables.

use std::ops::Range;

use glissa_spirv::{DebugInfo, Id, Op};

use super::globals::DEBUG_SET;
use super::{LABEL, Outline, Reader};
use crate::error::{Result, Stop};
use crate::ir::{Marks, NoteId, Value, effects};

#[derive(Default)]
pub struct Blocks {
    pub list: Vec<Block>,
    pub phis: Vec<Value>,
    /// Sorted by block.
    feeds: Vec<Feed>,
    /// The ids that mean nothing outside the function.
    pub defined: Vec<Id>,
}

#[derive(Clone, Default)]
pub struct Block {
    /// From after its label to its terminator.
    pub words: Range<usize>,
    /// The offset of its merge instruction, or zero.
    pub merge: usize,
    pub phis: Range<usize>,
    /// A block that can run branches to it, other than with an `OpSwitch` or by the back edge of a loop.
    pub is_branched_to: bool,
    /// Its place among the cases of its switch.
    pub case: usize,
    pub is_read: bool,
    pub role: Role,
}

/// What a branch to a block means, for the open construct at a depth.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    None,
    Merge(usize),
    Continue(usize),
    Header(usize),
    Case(usize),
}

#[derive(Clone, Copy)]
pub struct Feed {
    from: u32,
    pub variable: Value,
    pub value: Id,
}

impl Blocks {
    /// Gives the offset where the parameters end.
    pub(super) fn find(&mut self, reader: &mut Reader, outline: &Outline) -> Result<usize> {
        self.list.clear();
        self.phis.clear();
        self.feeds.clear();
        self.defined.drain(..).for_each(|id| reader.module.by_id[id as usize] = 0);
        let (mut parameters_end, mut open) = (outline.words.end, None::<Block>);
        let mut next = outline.words.start;
        while next < outline.words.end {
            reader.at = next;
            let (op, words) = reader.module.input_at(next);
            next += 1 + words.len();
            match (op, &mut open) {
                (Op::Label, None) => {
                    let &[id] = words else { return Err(reader.too_short()) };
                    reader.annotations_of(id)?;
                    reader.define(id, LABEL | self.list.len() as u32)?;
                    self.defined.push(id);
                    parameters_end = parameters_end.min(reader.at);
                    let phis = self.phis.len()..self.phis.len();
                    open = Some(Block { words: next..next, phis, ..Block::default() });
                }
                (Op::Label, Some(_)) => return Err(reader.damaged("a block has no terminator")),
                (Op::Line | Op::NoLine, None) => {}
                (Op::ExtInst, None)
                    if let [_, _, set, number, ..] = *words
                        && reader.set(set)? == DEBUG_SET =>
                {
                    let places =
                        [DebugInfo::DebugScope, DebugInfo::DebugNoScope, DebugInfo::DebugLine, DebugInfo::DebugNoLine];
                    places
                        .contains(&number)
                        .then_some(())
                        .ok_or(Stop::Beyond("has debug information between blocks"))?;
                }
                (Op::FunctionParameter, None) if self.list.is_empty() => {}
                (_, None) => {
                    reader.shape(op)?;
                    return Err(reader.damaged("an instruction is outside any block"));
                }
                (Op::Phi, Some(block)) => {
                    self.phi(reader, words)?;
                    block.phis.end += 1;
                }
                (Op::LoopMerge | Op::SelectionMerge, Some(block)) => block.merge = reader.at,
                (_, Some(block)) if (Op::Branch..=Op::Switch).contains(&op) || effects::leaves(op) => {
                    block.words.end = reader.at;
                    self.list.extend(open.take());
                }
                _ => drop(reader.shape(op)?),
            }
        }
        if open.is_some() {
            return Err(reader.damaged("a block has no terminator"));
        }
        self.link(reader, outline)?;
        Ok(parameters_end)
    }

    fn phi(&mut self, reader: &mut Reader, words: &[u32]) -> Result<()> {
        let &[ty, id, ref pairs @ ..] = words else { return Err(reader.too_short()) };
        let marks = reader.annotations_of(id)?.0;
        let marks = marks.of_copy().with(Marks::PINNED).with_others(marks.others());
        let variable = reader.module.local_variable(reader.ty(ty)?, marks, NoteId::NONE);
        self.phis.push(variable);
        self.feeds.extend(pairs.as_chunks().0.iter().map(|&[value, from]| Feed { from, variable, value }));
        Ok(())
    }

    /// What needs every label to be known.
    fn link(&mut self, reader: &mut Reader, outline: &Outline) -> Result<()> {
        for feed in &mut self.feeds {
            feed.from = block(reader, feed.from)? as u32;
        }
        self.feeds.sort_by_cached_key(|feed| feed.from);
        let is_switch = |block: &Block| reader.module.input_at(block.words.end).0 == Op::Switch;
        if self.list.iter().any(is_switch) { self.find_branches(reader, outline) } else { Ok(()) }
    }

    /// Sets `is_branched_to`, by a depth-first search from the entry block.
    fn find_branches(&mut self, reader: &mut Reader, outline: &Outline) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            NotYet,
            OnPath,
            Done,
        }
        let wide = wide_values(reader, outline);
        let mut visits = vec![Visit::NotYet; self.list.len()];
        let mut work = vec![(0, Visit::OnPath)];
        while let Some((index, visit)) = work.pop() {
            if visit == Visit::OnPath && visits[index] != Visit::NotYet {
                continue;
            }
            visits[index] = visit;
            if visit == Visit::Done {
                continue;
            }
            work.push((index, Visit::Done));
            reader.at = self.list[index].words.end;
            let (op, words) = reader.module.input_at(reader.at);
            let (targets, step) = match (op, words) {
                (Op::Branch, [_]) => (words, 1),
                (Op::BranchConditional, [_, _, _, ..]) => (&words[1..3], 1),
                (Op::Switch, &[selector, _, ..]) => {
                    (&words[1..], if wide.binary_search(&selector).is_ok() { 3 } else { 2 })
                }
                (Op::Branch | Op::BranchConditional | Op::Switch, _) => return Err(reader.too_short()),
                _ => continue,
            };
            for &target in targets.iter().step_by(step) {
                let target = block(reader, target)?;
                self.list[target].is_branched_to |= op != Op::Switch && visits[target] != Visit::OnPath;
                work.push((target, Visit::OnPath));
            }
        }
        Ok(())
    }

    /// What the phis of the next blocks take from this one.
    pub fn feeds(&self, block: usize) -> Range<usize> {
        let start = self.feeds.partition_point(|feed| (feed.from as usize) < block);
        start..start + self.feeds[start..].partition_point(|feed| feed.from as usize == block)
    }

    pub fn feed(&self, index: usize) -> Feed {
        self.feeds[index]
    }
}

pub(super) fn block(reader: &Reader, label: Id) -> Result<usize> {
    match reader.module.by_id.get(label as usize) {
        Some(&bits) if bits >= LABEL => Ok((bits - LABEL) as usize),
        _ => Err(reader.damaged("a label is not one of this function")),
    }
}

/// The sorted ids of the 64-bit values that a function can name. A switch on one has literals of two words.
fn wide_values(reader: &Reader, outline: &Outline) -> Vec<Id> {
    let module = &reader.module;
    let is_wide = |ty| module.scalar(ty).width == 64;
    let instructions = glissa_spirv::Instructions::new(&module.input[outline.words.clone()]);
    let mut ids = Vec::new();
    for instruction in instructions {
        if is_wide(module.named_by(instruction.ty)) {
            ids.push(instruction.id);
        } else if let (Op::Switch, &[selector, ..]) = (instruction.op, instruction.operands)
            && is_wide(module.global(module.named_by(selector)).0.ty)
        {
            ids.push(selector);
        }
    }
    ids.sort_by_cached_key(|&id| id);
    ids
}
