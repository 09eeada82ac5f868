//! The instructions that are ours and not SPIR-V's, chiefly those of control flow.
//!
//! A body is a tree of constructs, written flat:
//!
//! ```text
//! IF    region  ELSE  region                  END phis
//! LOOP  phis  region  CONTINUE  phis  region  END phis
//! SWITCH  { CASE  phis  region }              END phis
//! BLOCK region                                END phis
//! ```
//!
//! A region ends in an exit, which names its construct, or in a return or the like. It may also just stop after an `END`
//! that nothing reaches. The exits to one place are numbered in order, and a phi has an operand for each. Those of a
//! loop's head are the entry and the `REPEAT`; those of a `CASE` are the `SWITCH` and the `FALL`.
//!
//! SPIR-V allows few exits, and so do we: to the end of an `IF` only from the end of its own regions; to the innermost
//! `LOOP`; and to the innermost `SWITCH` or `BLOCK`, if no loop lies between.

use glissa_spirv::Op;

use super::{Code, Inst, NoteId, Value};

/// `condition, 1 if it is negated, selection control`
pub const IF: Op = Op(0xff00);
/// `loop control…`
pub const LOOP: Op = Op(0xff01);
/// `selector, selection control`
pub const SWITCH: Op = Op(0xff02);
/// Runs once. It is there to be left early.
pub const BLOCK: Op = Op(0xff03);
pub const ELSE: Op = Op(0xff04);
pub const CONTINUE: Op = Op(0xff05);
/// `1 if it is the default, words of its literals…`
pub const CASE: Op = Op(0xff06);
pub const END: Op = Op(0xff07);
/// `construct, exit number`: to the construct's `END`.
pub const BREAK: Op = Op(0xff08);
/// `loop, exit number`: to its `CONTINUE`.
pub const NEXT: Op = Op(0xff09);
/// `switch, 1`: into the next `CASE`.
pub const FALL: Op = Op(0xff0a);
/// `loop`: to its head. With `exit number, condition, 1 if it is negated` after that, to its `END` unless the condition
/// holds.
pub const REPEAT: Op = Op(0xff0b);
/// `variable…`: each is undefined here, and is not used outside this region.
pub const DECLARE: Op = Op(0xff0c);
/// `value`: the same value. The sweep removes it.
pub const ALIAS: Op = Op(0xff0d);
/// `DebugDeclare` or `DebugValue`, with the operands of its `OpExtInst`. It keeps nothing alive.
pub const DESCRIBE: Op = Op(0xff0e);
/// `DebugFunctionDefinition`, with the operands of its `OpExtInst`.
pub const DEFINITION: Op = Op(0xff0f);

/// The operand of a `DESCRIBE` that is the variable or the value.
pub const DESCRIBED: usize = 3;

/// An instruction of `GLSL.std.450` is this plus its number, and lacks the first two operands.
const GLSL: u16 = 0xfe00;

pub fn from_glsl(number: u8) -> Op {
    Op(GLSL + u16::from(number))
}

#[inline]
pub fn as_glsl(op: Op) -> Option<u32> {
    (op.0 & 0xff00 == GLSL).then_some(u32::from(op.0 & 0xff))
}

#[inline]
pub fn opens(op: Op) -> bool {
    (IF.0..=BLOCK.0).contains(&op.0)
}

/// Whether a region ends before this instruction.
#[inline]
pub fn separates(op: Op) -> bool {
    (ELSE.0..=END.0).contains(&op.0)
}

#[inline]
pub fn exits(op: Op) -> bool {
    (BREAK.0..=REPEAT.0).contains(&op.0)
}

#[inline]
pub fn is_control(op: Op) -> bool {
    (IF.0..=REPEAT.0).contains(&op.0)
}

/// A boolean, or its negation.
#[derive(Clone, Copy)]
pub struct Condition {
    pub value: Value,
    pub is_negated: bool,
}

impl Condition {
    pub fn of(value: Value) -> Condition {
        Condition { value, is_negated: false }
    }

    pub fn not(self) -> Condition {
        Condition { is_negated: !self.is_negated, ..self }
    }

    /// `[if it holds, if it does not]` as `[if the value is true, if it is false]`.
    pub fn order<T>(self, [holds, fails]: [T; 2]) -> [T; 2] {
        if self.is_negated { [fails, holds] } else { [holds, fails] }
    }
}

impl Code {
    pub fn marker(&mut self, op: Op) -> Value {
        self.push(Inst::new(op, Value::NONE), &[])
    }

    pub fn open_if(&mut self, condition: Condition, control: Value, note: NoteId) -> Value {
        let inst = Inst::new(IF, Value::NONE).literals_from(1).with_note(note);
        self.push(inst, &[condition.value, Value(condition.is_negated.into()), control])
    }

    pub fn exit(&mut self, op: Op, construct: Value, number: usize, note: NoteId) -> Value {
        self.push(Inst::new(op, Value::NONE).literals_from(1).with_note(note), &[construct, Value(number as u32)])
    }

    pub fn repeat(&mut self, head: Value, way_out: Option<(usize, Condition)>, note: NoteId) {
        let inst = Inst::new(REPEAT, Value::NONE).with_literals(0b1010).with_note(note);
        match way_out {
            None => self.push(inst, &[head]),
            Some((number, stay)) => {
                self.push(inst, &[head, Value(number as u32), stay.value, Value(stay.is_negated.into())])
            }
        };
    }

    /// Finishes an `IF` whose first region has left it for good, with an empty second one. That is a guard.
    pub fn close_guard(&mut self, head: Value) {
        self.marker(ELSE);
        self.exit(BREAK, head, 0, NoteId::NONE);
        self.marker(END);
    }

    /// Whether the exit at a position ends the first region of a guard.
    pub fn is_guarded(&self, exit: usize, head: usize) -> bool {
        self.op(head) == IF
            && [1, 2, 3].map(|step| self.op(exit + step)) == [ELSE, BREAK, END]
            && self.target(exit + 2) == head
            && self.target(exit) != head
            && self.op(exit + 4) != Op::Phi
    }

    /// Whether the `IF` at a position is a guard that holds nothing but its exit. That is `GUARD_LENGTH` instructions.
    pub fn is_bare_guard(&self, head: usize) -> bool {
        matches!(self.op(head + 1), BREAK | NEXT) && self.is_guarded(head + 1, head)
    }

    /// The position of the construct that an exit names.
    pub fn target(&self, exit: usize) -> usize {
        self.get(exit).1[0].index()
    }

    /// That of an `IF`, or that on which a `REPEAT` repeats.
    pub fn condition(&self, position: usize) -> Option<Condition> {
        match self.get(position) {
            (Inst { op: IF, .. }, &[value, negated, _]) | (Inst { op: REPEAT, .. }, &[_, _, value, negated]) => {
                Some(Condition { value, is_negated: negated.0 != 0 })
            }
            _ => None,
        }
    }

    /// The position of the marker that ends the region around `position`, or the length of the body.
    pub fn region_end(&self, position: usize) -> usize {
        let mut depth = 0;
        let ends = |inst: &Inst| {
            let is_end = depth == 0 && separates(inst.op);
            depth += i32::from(opens(inst.op)) - i32::from(inst.op == END);
            is_end
        };
        self.insts[position..].iter().position(ends).map_or(self.len(), |distance| position + distance)
    }
}

pub const GUARD_LENGTH: usize = 5;
