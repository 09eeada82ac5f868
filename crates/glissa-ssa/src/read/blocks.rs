//! What must be known of a function's blocks before they are read.
//!
//! Each phi of the input gets a variable. A block stores to the variables of its successors' phis before it branches,
//! and the phi becomes a load. So no pass meets a phi that another compiler made.

use std::ops::Range;

use glissa_spirv::enumerants::DebugInfo as DebugOp;
use glissa_spirv::view::{Block, Function};
use glissa_spirv::{Id, Instruction, Op};

use super::Reader;
use super::globals::InstructionSet;
use crate::VariableId;
use crate::error::{Error, Result};

/// It is kept from one function to the next for its memory.
#[derive(Default)]
pub(super) struct Blocks {
    /// By the index that the view gives a block.
    pub states: Vec<BlockState>,
    /// The variable of each phi, block by block.
    phis: Vec<VariableId>,
    /// Sorted by the block that they come from.
    inputs: Vec<PhiInput>,
    /// The ids that the function has defined. They mean nothing outside it.
    pub own_ids: Vec<Id>,
}

#[derive(Clone, Default)]
pub(super) struct BlockState {
    phis: Range<usize>,
    /// A block that can run branches to it, other than with an `OpSwitch` or by the back edge of a loop. This is
    /// worked out only in a function that has a switch, where it tells the cases that are fallen into.
    pub is_branched_to: bool,
    pub is_read: bool,
    pub role: Option<Role>,
}

/// What a branch to a block means, because of a construct that is open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Role {
    pub kind: RoleKind,
    /// Of that construct, among the open ones.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RoleKind {
    Merge,
    ContinueTarget,
    LoopHeader,
    /// With its place among the cases of its switch.
    Case(u32),
}

/// What a phi takes from one block.
#[derive(Clone, Copy)]
pub(super) struct PhiInput {
    from: u32,
    pub variable: VariableId,
    pub value: Id,
}

impl Blocks {
    pub fn prepare(&mut self, reader: &mut Reader, function: &Function) -> Result<()> {
        for id in self.own_ids.drain(..) {
            reader.values[id as usize] = None;
        }
        self.states.clear();
        self.phis.clear();
        self.inputs.clear();
        let view = reader.view;
        let mut has_switch = false;
        let mut previous_end = view.at(function.words.start).end();
        for block in view.blocks(function) {
            check_gap(reader, previous_end..block.label)?;
            let terminator = view.at(block.terminator);
            previous_end = terminator.end();
            has_switch |= terminator.op == Op::Switch;

            let first_phi = self.phis.len();
            if block.phis > 0 {
                self.add_phis(reader, function, block)?;
            }
            self.states.push(BlockState { phis: first_phi..self.phis.len(), ..BlockState::default() });
        }
        self.inputs.sort_by_cached_key(|input| input.from);
        if has_switch { self.find_branches(reader, function) } else { Ok(()) }
    }

    fn add_phis(&mut self, reader: &mut Reader, function: &Function, block: &Block) -> Result<()> {
        for phi in reader.view.contents(block).filter(|it| it.op == Op::Phi).take(block.phis as usize) {
            reader.offset = phi.offset;
            let (own, _) = reader.read_annotations(phi.id);
            let decorations = own.of_copy().with_others_of(own);
            let variable = reader.module.add_phi_variable(reader.ty(phi.ty)?, decorations);
            self.phis.push(variable);
            for &[value, label] in phi.operands.as_chunks().0 {
                self.inputs.push(PhiInput { from: block_index(reader, function, label)? as u32, variable, value });
            }
        }
        Ok(())
    }

    /// Sets `is_branched_to`, by a depth-first search from the entry block. A back edge leads to a block on the path.
    fn find_branches(&mut self, reader: &mut Reader, function: &Function) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            NotYet,
            OnPath,
            Done,
        }
        enum Step {
            Enter(usize),
            Leave(usize),
        }
        let view = reader.view;
        let mut visits = vec![Visit::NotYet; self.states.len()];
        let mut steps = vec![Step::Enter(0)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(block) => visits[block] = Visit::Done,
                Step::Enter(block) if visits[block] == Visit::NotYet => {
                    visits[block] = Visit::OnPath;
                    steps.push(Step::Leave(block));
                    let terminator = view.at(view.blocks(function)[block].terminator);
                    reader.offset = terminator.offset;
                    for label in view.successors(&terminator) {
                        let target = block_index(reader, function, label)?;
                        let is_forward = visits[target] != Visit::OnPath;
                        self.states[target].is_branched_to |= is_forward && terminator.op != Op::Switch;
                        steps.push(Step::Enter(target));
                    }
                }
                Step::Enter(_) => {}
            }
        }
        Ok(())
    }

    /// Whether a block starts a case of the switch at a depth.
    pub fn is_case_of(&self, block: usize, switch_depth: usize) -> bool {
        matches!(self.states[block].role, Some(Role { kind: RoleKind::Case(_), depth }) if depth == switch_depth)
    }

    /// The variables of a block's phis.
    pub fn phis(&self, block: usize) -> &[VariableId] {
        &self.phis[self.states[block].phis.clone()]
    }

    /// What the phis of a block's successors take from it.
    pub fn inputs_from(&self, block: usize) -> &[PhiInput] {
        let from_here = &self.inputs[self.inputs.partition_point(|input| (input.from as usize) < block)..];
        &from_here[..from_here.partition_point(|input| input.from as usize == block)]
    }
}

/// Lines and scopes may stand between blocks. Nothing is lost with them, since a block starts with neither.
fn check_gap(reader: &mut Reader, gap: Range<usize>) -> Result<()> {
    const PLACES: [DebugOp; 4] = [DebugOp::DebugScope, DebugOp::DebugNoScope, DebugOp::DebugLine, DebugOp::DebugNoLine];
    for instruction in reader.view.instructions_in(gap) {
        let Instruction { op: Op::ExtInst, operands, offset, .. } = instruction else { continue };
        reader.offset = offset;
        let &[set, number, ..] = operands else { return Err(reader.too_short()) };
        if reader.instruction_set(set)? != InstructionSet::Debug {
            return Err(reader.damaged("an instruction is outside any block"));
        }
        if !PLACES.contains(&DebugOp(number)) {
            return Err(Error::Unsupported("has debug information between blocks"));
        }
    }
    Ok(())
}

pub(super) fn block_index(reader: &Reader, function: &Function, label: Id) -> Result<usize> {
    reader.view.block_index(function, label).ok_or_else(|| reader.damaged("a label is not one of this function"))
}
