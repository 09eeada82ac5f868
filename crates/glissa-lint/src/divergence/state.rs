//! What the walk knows at one place: which values vary, and where invocations have parted.

use glissa_ir::ExprId;
use glissa_source::Span;

use crate::flow::{self, Slots};
use crate::parts::Mask;

/// Why a value varies.
#[derive(Clone, Copy, PartialEq)]
pub struct Cause {
    /// The input, or the call of a built-in function.
    pub source: ExprId,
    /// The condition, if the value varies because it was assigned in a branch.
    pub branch: Option<ExprId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Value {
    /// The components that differ within the group.
    pub varies: Mask,
    pub cause: Option<Cause>,
    /// The outermost divergent condition under which it was computed.
    pub made_under: Option<ExprId>,
    /// Whether it has passed through `nonuniformEXT`.
    pub is_marked: bool,
    /// Whether more than sums and products lie between it and its source.
    pub is_nonlinear: bool,
}

impl Value {
    /// What is made of both, or may be either.
    pub fn or(self, other: Value) -> Value {
        Value {
            varies: self.varies | other.varies,
            cause: if self.varies != 0 { self.cause } else { other.cause },
            made_under: self.made_under.or(other.made_under),
            is_marked: self.is_marked || other.is_marked,
            is_nonlinear: self.is_nonlinear || other.is_nonlinear,
        }
    }

    /// What is assigned or returned after invocations have parted.
    pub fn chosen_at(split: Split, varies: Mask) -> Value {
        let cause = Some(Cause { branch: Some(split.condition), ..split.cause });
        Value { varies, cause, is_nonlinear: true, ..Value::default() }
    }

    pub fn with_mask(self, varies: Mask) -> Value {
        if varies == 0 { Value::default() } else { Value { varies, ..self } }
    }
}

/// What a variable holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot {
    pub value: Value,
    /// The components that were written in divergent flow. They vary once the invocations have met again.
    pub unsettled: Mask,
    /// Differs after each write. It is 0 until the variable is declared.
    pub version: u32,
}

/// A condition at which invocations part.
#[derive(Clone, Copy)]
pub struct Split {
    pub condition: ExprId,
    pub cause: Cause,
    /// The jump that keeps them apart after the condition's own construct.
    pub jump: Span,
}

/// A bit for each construct, by its level. Deeper ones have none, and count as uniform.
pub type Levels = u64;

pub fn bit(level: usize) -> Levels {
    1u64.checked_shl(level as u32).unwrap_or(0)
}

/// The levels outside this one.
pub fn outside(level: usize) -> Levels {
    bit(level).wrapping_sub(1)
}

#[derive(Clone, Default)]
pub struct State {
    pub is_reached: bool,
    /// The constructs at whose ends invocations that have parted meet again.
    pub split: Levels,
    pub slots: Slots<Slot>,
}

impl flow::State for State {
    fn is_reached(&self) -> bool {
        self.is_reached
    }
}
