//! Control flow: the instructions that open, divide, leave and end constructs. How they are stored is private to this
//! file; other code reads and makes them as a [`Control`].

use glissa_spirv::Op;
use glissa_spirv::enumerants::{LoopControl, SelectionControl};

use crate::{Code, DebugId, Inst, InstId, Literals, Opcode, Value};

/// A body is a tree of constructs, written flat:
///
/// ```text
/// If    region  Else  region                    End phis
/// Loop  phis  region  Continuing  phis  region  End phis
/// Switch  { Case  phis  region }                End phis
/// Block region                                  End phis
/// ```
///
/// A construct is named by the position of its first instruction, its *head*. A region ends in an exit, which names a
/// construct, or in an instruction that leaves the function. It may also just stop, after an `End` that nothing
/// reaches.
///
/// The edges that lead to one place are numbered in order, and a phi there has an operand for each. The edges to a
/// loop's head are its entry and its `Repeat`. Those to a `Case` are its `Switch` and the fall-through.
///
/// SPIR-V allows few exits, and so does this form:
///
/// - to the end of an `If`, only from the end of its own regions;
/// - to the innermost `Loop`;
/// - to the innermost `Switch` or `Block`, if no loop lies between.
#[derive(Clone, Copy, Debug)]
pub enum Control<'a> {
    If {
        condition: Condition,
        hint: SelectionControl,
    },
    Else,
    Loop {
        hint: LoopControl,
        /// The numbers that some bits of the hint have.
        parameters: &'a [u32],
    },
    /// Starts a loop's continue construct, which ends in a `Repeat`.
    Continuing,
    Switch {
        selector: Value,
        hint: SelectionControl,
    },
    Case {
        is_default: bool,
        /// Each is as many words as the selector.
        literals: &'a [u32],
    },
    /// Runs once. It is there to be left early.
    Block,
    End,
    Exit {
        kind: ExitKind,
        construct: InstId,
        edge: usize,
    },
    /// The back edge of a loop.
    Repeat {
        construct: InstId,
        way_out: Option<WayOut>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// To the construct's `End`.
    Break,
    /// To the loop's `Continuing`.
    Continue,
    /// To the switch's next `Case`.
    FallThrough,
}

/// The edge that a loop is entered by, and that a case is entered by from its `Switch`.
pub const ENTRY_EDGE: usize = 0;
/// The edge that a case is entered by from the one before.
pub const FALL_THROUGH_EDGE: usize = 1;

/// The test at the end of a `do` loop.
#[derive(Clone, Copy, Debug)]
pub struct WayOut {
    /// The loop repeats if this holds.
    pub stay: Condition,
    /// The edge to the loop's `End` that is taken if it does not.
    pub edge: usize,
}

/// A boolean, or its negation.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub value: Value,
    pub is_negated: bool,
}

impl Condition {
    pub fn of(value: Value) -> Condition {
        Condition { value, is_negated: false }
    }

    pub fn negated(self) -> Condition {
        Condition { is_negated: !self.is_negated, ..self }
    }

    /// Turns `[if it holds, if it does not]` into `[if its value is true, if that is false]`.
    pub fn by_value<T>(self, [holds, fails]: [T; 2]) -> [T; 2] {
        if self.is_negated { [fails, holds] } else { [holds, fails] }
    }
}

/// The operands of a phi at the head of a loop.
#[derive(Clone, Copy)]
pub struct LoopPhi {
    pub initial: Value,
    /// What it takes by the back edge. That is defined later in the body.
    pub next: Value,
}

/// The length of a guard that holds nothing but its exit: `If`, the exit, `Else`, `Break`, `End`.
pub const GUARD_LENGTH: usize = 5;

impl Opcode {
    /// Whether it is the head of a construct.
    #[inline]
    pub fn opens_construct(self) -> bool {
        matches!(self, Opcode::If | Opcode::Loop | Opcode::Switch | Opcode::Block)
    }

    /// Whether a region ends before it.
    #[inline]
    pub fn ends_region(self) -> bool {
        matches!(self, Opcode::Else | Opcode::Continuing | Opcode::Case | Opcode::End)
    }

    /// Whether it jumps, and names a construct.
    #[inline]
    pub fn is_jump(self) -> bool {
        matches!(self, Opcode::Break | Opcode::Continue | Opcode::FallThrough | Opcode::Repeat)
    }

    #[inline]
    pub fn is_control(self) -> bool {
        self.opens_construct() | self.ends_region() | self.is_jump()
    }
}

impl Code {
    /// Adds control flow. A jump's first value is its construct, so that whatever renames positions renames that too.
    #[inline(always)]
    pub fn push_control(&mut self, control: Control, debug: Option<DebugId>) -> InstId {
        let mut push = |op: Opcode, values: &[Value], literals: &[u32]| {
            self.push_with(Inst::without_result(op).with_debug(debug), values.iter().copied(), literals)
        };
        let joined = |first: u32, rest: &[u32]| -> Literals { glissa_spirv::joined(&[first], rest) };
        match control {
            Control::If { condition, hint } => {
                push(Opcode::If, &[condition.value], &[condition.is_negated.into(), hint.0])
            }
            Control::Else => push(Opcode::Else, &[], &[]),
            Control::Loop { hint, parameters } => push(Opcode::Loop, &[], &joined(hint.0, parameters)),
            Control::Continuing => push(Opcode::Continuing, &[], &[]),
            Control::Switch { selector, hint } => push(Opcode::Switch, &[selector], &[hint.0]),
            Control::Case { is_default, literals } => push(Opcode::Case, &[], &joined(is_default.into(), literals)),
            Control::Block => push(Opcode::Block, &[], &[]),
            Control::End => push(Opcode::End, &[], &[]),
            Control::Exit { kind, construct, edge } => {
                let op = match kind {
                    ExitKind::Break => Opcode::Break,
                    ExitKind::Continue => Opcode::Continue,
                    ExitKind::FallThrough => Opcode::FallThrough,
                };
                push(op, &[construct.into()], &[edge as u32])
            }
            Control::Repeat { construct, way_out: None } => push(Opcode::Repeat, &[construct.into()], &[]),
            Control::Repeat { construct, way_out: Some(WayOut { stay, edge }) } => {
                push(Opcode::Repeat, &[construct.into(), stay.value], &[stay.is_negated.into(), edge as u32])
            }
        }
    }

    /// `None` if the instruction at a position is not control flow.
    #[inline(always)]
    pub fn control(&self, at: InstId) -> Option<Control<'_>> {
        let exit = |kind| Control::Exit { kind, construct: self.target(at), edge: self.literals(at)[0] as usize };
        Some(match self.op(at) {
            Opcode::If => Control::If { condition: self.condition(at)?, hint: SelectionControl(self.literals(at)[1]) },
            Opcode::Else => Control::Else,
            Opcode::Loop => {
                let (&hint, parameters) = self.literals(at).split_first()?;
                Control::Loop { hint: LoopControl(hint), parameters }
            }
            Opcode::Continuing => Control::Continuing,
            Opcode::Switch => {
                Control::Switch { selector: self.operands(at)[0], hint: SelectionControl(self.literals(at)[0]) }
            }
            Opcode::Case => {
                let (&is_default, literals) = self.literals(at).split_first()?;
                Control::Case { is_default: is_default != 0, literals }
            }
            Opcode::Block => Control::Block,
            Opcode::End => Control::End,
            Opcode::Break => exit(ExitKind::Break),
            Opcode::Continue => exit(ExitKind::Continue),
            Opcode::FallThrough => exit(ExitKind::FallThrough),
            Opcode::Repeat => {
                let way_out = self.condition(at).map(|stay| WayOut { stay, edge: self.literals(at)[1] as usize });
                Control::Repeat { construct: self.target(at), way_out }
            }
            _ => return None,
        })
    }

    /// Adds control flow that has no line in the source: an `Else`, a `Continuing`, a `Case`, a `Block` or an `End`.
    #[inline(always)]
    pub fn push_marker(&mut self, marker: Control) -> InstId {
        self.push_control(marker, None)
    }

    pub fn push_exit(&mut self, kind: ExitKind, construct: InstId, edge: usize, debug: Option<DebugId>) -> InstId {
        self.push_control(Control::Exit { kind, construct, edge }, debug)
    }

    /// Adds an `If` with no hint.
    pub fn push_if(&mut self, condition: Condition, debug: Option<DebugId>) -> InstId {
        self.push_control(Control::If { condition, hint: SelectionControl::None }, debug)
    }

    /// The head of the construct that a jump names.
    #[inline]
    pub fn target(&self, jump: InstId) -> InstId {
        self.operands(jump)[0].as_inst().expect("a jump names a construct")
    }

    /// Makes a jump name another construct.
    pub fn retarget(&mut self, jump: InstId, construct: InstId) {
        self.operands_mut(jump)[0] = construct.into();
    }

    /// That of an `If`, or that on which a `Repeat` repeats.
    #[inline]
    pub fn condition(&self, at: InstId) -> Option<Condition> {
        match (self.op(at), self.operands(at)) {
            (Opcode::If, &[value]) | (Opcode::Repeat, &[_, value]) => {
                Some(Condition { value, is_negated: self.literals(at)[0] != 0 })
            }
            _ => None,
        }
    }

    /// Negates the condition of an `If`.
    pub fn negate(&mut self, head: InstId) {
        let is_negated = &mut self.literals_mut(head)[0];
        *is_negated = u32::from(*is_negated == 0);
    }

    /// Makes a `Block` of a `Loop`. The caller has removed what only a loop may have.
    pub fn turn_into_block(&mut self, head: InstId) {
        self.replace(head, Inst::without_result(Opcode::Block), &[], &[]);
    }

    /// The positions of the phis that follow a loop's head, or a marker such as `End`.
    #[inline]
    pub fn phis_after(&self, marker: InstId) -> impl ExactSizeIterator<Item = InstId> + Clone + use<> {
        (marker + 1).until(self.after_phis(marker))
    }

    /// The position after a marker and its phis.
    #[inline]
    pub fn after_phis(&self, marker: InstId) -> InstId {
        let mut at = marker + 1;
        while self.op(at) == Op::Phi {
            at = at + 1;
        }
        at
    }

    #[inline]
    pub fn loop_phi(&self, phi: InstId) -> LoopPhi {
        let operands = self.operands(phi);
        LoopPhi { initial: operands[0], next: operands[1] }
    }

    /// Sets what a phi at the head of a loop takes by the back edge.
    pub fn set_next(&mut self, phi: InstId, next: Value) {
        self.operands_mut(phi)[1] = next;
    }

    /// The position of the marker that ends the region in which `from` lies, or else the end of the body.
    pub fn region_end(&self, from: InstId) -> InstId {
        let mut depth = 0;
        for at in from.until(self.end()) {
            match self[at].op {
                op if depth == 0 && op.ends_region() => return at,
                op if op.opens_construct() => depth += 1,
                Opcode::End => depth -= 1,
                _ => {}
            }
        }
        self.end()
    }

    /// The position of each `Case` of a switch.
    pub fn cases(&self, head: InstId) -> impl Iterator<Item = InstId> {
        let next = |&case: &InstId| Some(self.region_end(case + 1));
        std::iter::successors(Some(head + 1), next).take_while(|&at| self.op(at) == Opcode::Case)
    }

    /// Finishes a *guard*: an `If` whose first region never gets to its end, and whose second is empty. That is the
    /// form of `if (done) { …; break; }`. What follows a guard stays in the region around it.
    pub fn close_guard(&mut self, head: InstId) {
        self.push_marker(Control::Else);
        self.push_exit(ExitKind::Break, head, 0, None);
        self.push_marker(Control::End);
    }

    /// Whether an exit ends the first region of the guard at `head`. What [`Code::close_guard`] adds must follow it.
    pub fn is_guarded(&self, exit: InstId, head: InstId) -> bool {
        self.op(head) == Opcode::If
            && self.op(exit + 1) == Opcode::Else
            && self.op(exit + 2) == Opcode::Break
            && self.op(exit + 3) == Opcode::End
            && self.op(exit + 4) != Op::Phi
            && self.target(exit + 2) == head
            && self.target(exit) != head
    }

    /// Whether the `If` at a position is a guard that holds nothing but a `Break` or a `Continue`.
    pub fn is_bare_guard(&self, head: InstId) -> bool {
        matches!(self.op(head + 1), Opcode::Break | Opcode::Continue) && self.is_guarded(head + 1, head)
    }
}
