//! Follows a function's branches, and writes its blocks as a tree of constructs.
//!
//! A merge instruction opens a construct, and gives *roles* to the blocks that it names. A branch to a block with a
//! role is an exit, and ends the region. A branch to any other block just goes on reading there. When a region has
//! ended, the innermost construct starts its next region, or ends, and reading goes on at its merge block. So blocks
//! that nothing reaches are never read, and nothing here recurses.

use glissa_spirv::enumerants::{LoopControl, SelectionControl};
use glissa_spirv::{Id, Instruction, Op, view};
use smallvec::SmallVec;

use super::Reader;
use super::blocks::{Blocks, Role, RoleKind, block_index};
use super::cases::{Case, Cases};
use super::instructions::BodyReader;
use crate::error::{Error, Result};
use crate::{Code, Condition, Control, ExitKind, FALL_THROUGH_EDGE, Function, Inst, InstId, WayOut};

pub(super) const UNSTRUCTURED: Error = Error::Unsupported("has control flow that is not structured");

/// There are no phis yet, so exits need no numbers.
const UNNUMBERED: usize = 0;

pub(super) fn read_function(reader: &mut Reader, blocks: &mut Blocks, function: &view::Function) -> Result<Function> {
    blocks.prepare(reader, function)?;
    let is_defined = !blocks.states.is_empty();
    let parameters = reader.view.instructions_in(function.parameters.clone());
    let mut body = BodyReader::new(reader, blocks, Code::with_capacity(function.instructions + 8));
    body.read_parameters(parameters)?;
    let mut structurer = Structurer { body, function, open: Vec::new() };
    let mut next = is_defined.then_some(0);
    while next.is_some() || !structurer.open.is_empty() {
        next = match next {
            Some(block) => structurer.read_block(block)?,
            None => structurer.next_region()?,
        };
    }
    Ok(Function { body: structurer.body.code, is_defined, offset: function.words.start })
}

/// The block with which the current region goes on, or `None` if the region has ended.
type Next = Result<Option<usize>>;

struct Structurer<'r, 'a> {
    body: BodyReader<'r, 'a>,
    function: &'r view::Function,
    /// The constructs around the current block, from the outside in. An index here is a *depth*.
    open: Vec<Construct>,
}

struct Construct {
    region: Region,
    head: InstId,
    /// Where its end leads. For a branch without a merge instruction, that is known when a region gets there.
    merge: Option<usize>,
    is_merge_reached: bool,
    /// The blocks that it gave a role, with the roles that they had before.
    earlier_roles: SmallVec<[(usize, Option<Role>); 3]>,
    /// The depths of the innermost loop, and of the innermost loop or switch. Either may be this construct.
    innermost_loop: Option<usize>,
    innermost_breakable: Option<usize>,
}

/// The region of a construct that is being read.
enum Region {
    Then {
        /// Where the second region starts. With none, it never runs.
        otherwise: Option<usize>,
        has_merge_instruction: bool,
    },
    Else {
        has_merge_instruction: bool,
    },
    LoopBody {
        header: usize,
        continue_target: usize,
        is_continued: bool,
    },
    Continuing,
    Cases(Cases),
}

/// An `OpSelectionMerge`.
#[derive(Clone, Copy)]
struct Selection {
    merge: usize,
    hint: SelectionControl,
}

impl Structurer<'_, '_> {
    fn read_block(&mut self, index: usize) -> Next {
        // Two ways lead to a block that is no merge block.
        if std::mem::replace(&mut self.body.blocks.states[index].is_read, true) {
            return Err(UNSTRUCTURED);
        }
        let view = self.body.reader.view;
        let block = &view.blocks(self.function)[index];
        // A loop opens before the instructions of its header, as they run in each turn. A selection opens after them.
        let mut selection = None;
        if let Some(offset) = block.merge {
            self.body.reader.offset = offset;
            let instruction = view.at(offset);
            match (instruction.op, instruction.operands) {
                (Op::LoopMerge, &[merge, continue_target, hint, ref parameters @ ..]) => {
                    let control = Control::Loop { hint: LoopControl(hint), parameters };
                    self.open_loop(control, index, self.block_of(merge)?, self.block_of(continue_target)?);
                }
                (Op::SelectionMerge, &[merge, hint]) => {
                    selection = Some(Selection { merge: self.block_of(merge)?, hint: SelectionControl(hint) });
                }
                _ => return Err(self.body.reader.too_short()),
            }
        }
        self.body.read_contents(index, view.contents(block))?;
        if let Some(selection) = selection {
            self.body.declare_phis(selection.merge);
        }
        self.body.reader.offset = block.terminator;
        self.body.store_phi_inputs(index)?;
        self.read_terminator(&view.at(block.terminator), selection)
    }

    fn read_terminator(&mut self, terminator: &Instruction, selection: Option<Selection>) -> Next {
        match (terminator.op, terminator.operands, selection) {
            (Op::Branch, &[target], None) => self.go_to(self.block_of(target)?),
            (Op::BranchConditional, &[condition, yes, no, ..], _) => {
                let condition = Condition::of(self.body.reader.value(condition)?);
                let targets = [self.block_of(yes)?, self.block_of(no)?];
                match selection {
                    Some(selection) => self.open_selection(condition, targets, selection),
                    None => self.branch_without_merge(condition, targets),
                }
            }
            (Op::Switch, _, Some(selection)) => self.open_switch(terminator, selection),
            (Op::Branch, [], _) | (Op::BranchConditional, ..) => Err(self.body.reader.too_short()),
            (Op::Branch | Op::Switch, ..) | (_, _, Some(_)) => Err(UNSTRUCTURED),
            // It leaves the function, which ends the region.
            _ => self.body.read_instruction(terminator).map(|()| None),
        }
    }

    fn block_of(&self, label: Id) -> Result<usize> {
        block_index(self.body.reader, self.function, label)
    }

    fn role(&self, block: usize) -> Option<Role> {
        self.body.blocks.states[block].role
    }

    fn open(&mut self, region: Region, head: InstId, merge: Option<usize>) {
        let here = Some(self.open.len());
        let outer_loop = self.open.last().and_then(|outer| outer.innermost_loop);
        let outer_breakable = self.open.last().and_then(|outer| outer.innermost_breakable);
        let (innermost_loop, innermost_breakable) = match region {
            Region::LoopBody { .. } => (here, here),
            Region::Cases(_) => (outer_loop, here),
            _ => (outer_loop, outer_breakable),
        };
        self.open.push(Construct {
            region,
            head,
            merge,
            is_merge_reached: false,
            earlier_roles: SmallVec::new(),
            innermost_loop,
            innermost_breakable,
        });
        if let Some(merge) = merge {
            self.assign(merge, RoleKind::Merge);
        }
    }

    /// Gives a block a role for as long as the innermost construct is open.
    fn assign(&mut self, block: usize, kind: RoleKind) {
        let depth = self.open.len() - 1;
        let earlier = self.body.blocks.states[block].role.replace(Role { kind, depth });
        self.open[depth].earlier_roles.push((block, earlier));
    }

    fn open_loop(&mut self, control: Control, header: usize, merge: usize, continue_target: usize) {
        self.body.declare_phis(merge);
        let head = self.body.code.push_control(control, self.body.debug);
        self.open(Region::LoopBody { header, continue_target, is_continued: false }, head, Some(merge));
        self.assign(continue_target, RoleKind::ContinueTarget);
        // This comes last, as a header may be its own continue target.
        self.assign(header, RoleKind::LoopHeader);
    }

    /// Follows a branch.
    fn go_to(&mut self, target: usize) -> Next {
        let Some(Role { kind: role, depth }) = self.role(target) else { return Ok(Some(target)) };
        let top = self.open.len() - 1;
        let Construct { innermost_loop, innermost_breakable, .. } = self.open[top];
        let construct = &mut self.open[depth];
        let (kind, edge) = match (role, &mut construct.region) {
            (RoleKind::LoopHeader, _) => return self.repeat(depth, None),
            (RoleKind::Merge, Region::Then { .. } | Region::Else { .. }) if depth == top => {
                (ExitKind::Break, UNNUMBERED)
            }
            (RoleKind::Merge, Region::LoopBody { .. }) if innermost_loop == Some(depth) => {
                (ExitKind::Break, UNNUMBERED)
            }
            (RoleKind::Merge, Region::Cases(_)) if innermost_breakable == Some(depth) => (ExitKind::Break, UNNUMBERED),
            (RoleKind::ContinueTarget, Region::LoopBody { is_continued, .. }) if innermost_loop == Some(depth) => {
                *is_continued = true;
                (ExitKind::Continue, UNNUMBERED)
            }
            (RoleKind::Case(index), Region::Cases(cases)) if depth == top => {
                cases.fallen_into = Some(index as usize);
                (ExitKind::FallThrough, FALL_THROUGH_EDGE)
            }
            _ => return self.go_to_after_branch(target),
        };
        construct.is_merge_reached |= kind == ExitKind::Break;
        self.body.code.push_exit(kind, construct.head, edge, self.body.debug);
        Ok(None)
    }

    /// The target cannot be reached from here. That is no fault if the innermost construct is an `If` that stands for a
    /// branch without a merge instruction: the target becomes its merge block, and is reached from its end.
    fn go_to_after_branch(&mut self, target: usize) -> Next {
        let Some(top) = self.open.last_mut() else { return Err(UNSTRUCTURED) };
        let (Region::Then { has_merge_instruction: false, .. } | Region::Else { has_merge_instruction: false }) =
            top.region
        else {
            return Err(UNSTRUCTURED);
        };
        if *top.merge.get_or_insert(target) != target {
            return Err(UNSTRUCTURED);
        }
        top.is_merge_reached = true;
        self.body.code.push_exit(ExitKind::Break, top.head, UNNUMBERED, self.body.debug);
        Ok(None)
    }

    /// Follows the back edge of the loop at a depth. With a condition, the loop ends unless that holds.
    fn repeat(&mut self, depth: usize, stay: Option<Condition>) -> Next {
        let is_top = depth + 1 == self.open.len();
        let construct = &mut self.open[depth];
        let code = &mut self.body.code;
        match construct.region {
            Region::Continuing if is_top => {}
            // A loop that is its own continue target gets an empty continue construct.
            Region::LoopBody { header, continue_target, .. } if is_top && header == continue_target => {
                code.push_exit(ExitKind::Continue, construct.head, UNNUMBERED, self.body.debug);
                code.push_marker(Control::Continuing);
                construct.region = Region::Continuing;
            }
            _ => return Err(UNSTRUCTURED),
        }
        construct.is_merge_reached |= stay.is_some();
        let way_out = stay.map(|stay| WayOut { stay, edge: UNNUMBERED });
        code.push_control(Control::Repeat { construct: construct.head, way_out }, self.body.debug);
        Ok(None)
    }

    fn open_selection(&mut self, condition: Condition, [yes, no]: [usize; 2], selection: Selection) -> Next {
        // A block can be read only once. So if both ways lead to it, the first is always taken.
        let (condition, otherwise) = if yes == no {
            (Condition::of(self.body.reader.module.boolean(true)), None)
        } else {
            (condition, Some(no))
        };
        let head = self.body.code.push_control(Control::If { condition, hint: selection.hint }, self.body.debug);
        self.open(Region::Then { otherwise, has_merge_instruction: true }, head, Some(selection.merge));
        self.go_to(yes)
    }

    /// SPIR-V allows this where one way leaves a construct: it is the test of a loop, or a conditional exit.
    fn branch_without_merge(&mut self, condition: Condition, [yes, no]: [usize; 2]) -> Next {
        if yes == no {
            return self.go_to(yes);
        }
        // The test at the end of a `do` loop, either way round.
        for (stay, taken, other) in [(condition, yes, no), (condition.negated(), no, yes)] {
            if let Some(Role { kind: RoleKind::LoopHeader, depth }) = self.role(taken) {
                let leaves_loop = self.role(other) == Some(Role { kind: RoleKind::Merge, depth });
                return if leaves_loop { self.repeat(depth, Some(stay)) } else { Err(UNSTRUCTURED) };
            }
        }
        // An exit comes first, and a break before a continue, so that a loop's test becomes `if (!c) break;`.
        let is_no_first = match self.exit_to(no) {
            Some(ExitKind::Break) => true,
            Some(_) => self.exit_to(yes).is_none(),
            None => false,
        };
        let (condition, first, second) =
            if is_no_first { (condition.negated(), no, yes) } else { (condition, yes, no) };
        let head = self.body.code.push_if(condition, self.body.debug);
        if self.exit_to(first).is_some() {
            self.go_to(first)?;
            self.body.code.close_guard(head);
            return self.go_to(second);
        }
        self.open(Region::Then { otherwise: Some(second), has_merge_instruction: false }, head, None);
        self.go_to(first)
    }

    /// The kind of a branch to a block, if it is a break or a continue that is allowed here.
    fn exit_to(&self, block: usize) -> Option<ExitKind> {
        let Role { kind, depth } = self.role(block)?;
        let top = self.open.last()?;
        let is_allowed = match self.open[depth].region {
            Region::LoopBody { .. } => top.innermost_loop == Some(depth),
            Region::Cases(_) => top.innermost_breakable == Some(depth),
            _ => false,
        };
        match kind {
            RoleKind::Merge if is_allowed => Some(ExitKind::Break),
            RoleKind::ContinueTarget if is_allowed => Some(ExitKind::Continue),
            _ => None,
        }
    }

    fn open_switch(&mut self, switch: &Instruction, selection: Selection) -> Next {
        let &[selector, _default, ..] = switch.operands else { return Err(self.body.reader.too_short()) };
        let selector = self.body.reader.value(selector)?;
        let cases = Cases::of(self.body.reader, self.function, switch)?;
        let targets = cases.targets();
        let head = self.body.code.push_control(Control::Switch { selector, hint: selection.hint }, self.body.debug);
        self.open(Region::Cases(cases), head, Some(selection.merge));
        // A case that only breaks or continues has a target that has its role already.
        for (index, target) in (0..).zip(targets) {
            if self.role(target).is_none() {
                self.assign(target, RoleKind::Case(index));
            }
        }
        Ok(None)
    }

    /// Starts the next region of the innermost construct, or ends the construct.
    fn next_region(&mut self) -> Next {
        let depth = self.open.len() - 1;
        let construct = &mut self.open[depth];
        let code = &mut self.body.code;
        match construct.region {
            Region::Then { otherwise, has_merge_instruction } => {
                code.push_marker(Control::Else);
                construct.region = Region::Else { has_merge_instruction };
                let Some(block) = otherwise else {
                    code.push(Inst::without_result(Op::Unreachable), &[]);
                    return Ok(None);
                };
                return self.go_to(block);
            }
            Region::LoopBody { continue_target, is_continued, .. } => {
                code.push_marker(Control::Continuing);
                construct.region = Region::Continuing;
                return Ok(is_continued.then_some(continue_target));
            }
            Region::Cases(ref mut cases) => {
                if let Some(&Case { target, is_default, ref literals, .. }) =
                    cases.take_next(self.body.blocks, depth)?
                {
                    code.push_marker(Control::Case { is_default, literals });
                    // A target with another role is that of a case which only breaks or continues.
                    let has_own_block = self.body.blocks.is_case_of(target, depth);
                    return if has_own_block { Ok(Some(target)) } else { self.go_to(target) };
                }
            }
            Region::Else { .. } | Region::Continuing => {}
        }
        self.close()
    }

    /// Ends the innermost construct. Reading goes on at its merge block, if anything leads there.
    fn close(&mut self) -> Next {
        let Some(construct) = self.open.pop() else { return Ok(None) };
        self.body.code.push_marker(Control::End);
        for &(block, role) in construct.earlier_roles.iter().rev() {
            self.body.blocks.states[block].role = role;
        }
        match construct.merge {
            Some(merge) if construct.is_merge_reached => self.go_to(merge),
            _ => Ok(None),
        }
    }
}
