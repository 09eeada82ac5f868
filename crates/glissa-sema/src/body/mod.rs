//! The bodies of functions, and what is known about the one that is being read.

pub(crate) mod attributes;
pub(crate) mod restricted_loops;
pub(crate) mod statements;
mod switches;

use glissa_ir::FunctionId;

use crate::body::restricted_loops::Restrictions;

/// The function that is being read, and where in its control flow the walk is.
#[derive(Default)]
pub(crate) struct CurrentFunction {
    function: Option<FunctionId>,
    loops: u32,
    switches: u32,
    /// The `if`s, `?:`s, loops and switches around this point.
    depth: u32,
    has_returned: bool,
    returns_value: bool,
    interlock: InterlockState,
    restrictions: Restrictions,
}

/// How far the calls of `beginInvocationInterlockARB` and `endInvocationInterlockARB` have got.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum InterlockState {
    #[default]
    Before,
    Begun,
    Ended,
}

/// A construct that control may pass by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Construct {
    Selection,
    Switch,
    Loop,
}

impl CurrentFunction {
    /// There is none at file scope.
    pub fn function(&self) -> Option<FunctionId> {
        self.function
    }

    pub fn begin(&mut self, function: FunctionId) {
        self.function = Some(function);
        self.has_returned = false;
        self.returns_value = false;
    }

    /// Gives whether some `return` had a value.
    pub fn end(&mut self) -> bool {
        self.function = None;
        self.returns_value
    }

    pub fn enter(&mut self, construct: Construct) {
        self.depth += 1;
        self.loops += u32::from(construct == Construct::Loop);
        self.switches += u32::from(construct == Construct::Switch);
    }

    pub fn leave(&mut self, construct: Construct) {
        self.depth -= 1;
        self.loops -= u32::from(construct == Construct::Loop);
        self.switches -= u32::from(construct == Construct::Switch);
    }

    pub fn can_break(&self) -> bool {
        self.loops + self.switches > 0
    }

    pub fn can_continue(&self) -> bool {
        self.loops > 0
    }

    pub fn note_return(&mut self) {
        self.has_returned = true;
    }

    pub fn note_returned_value(&mut self) {
        self.returns_value = true;
    }

    /// Whether every call of the function gets to this point, and once.
    pub fn is_unconditional(&self) -> bool {
        self.depth == 0 && !self.has_returned
    }

    /// Gives whether this is the first call for the interlock.
    pub fn begin_interlock(&mut self) -> bool {
        let is_first = self.interlock == InterlockState::Before;
        self.interlock = self.interlock.max(InterlockState::Begun);
        is_first
    }

    /// Gives whether the interlock had begun, and not yet ended.
    pub fn end_interlock(&mut self) -> bool {
        std::mem::replace(&mut self.interlock, InterlockState::Ended) == InterlockState::Begun
    }
}
