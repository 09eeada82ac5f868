//! The bodies of functions, and what is known about the one that is being read.

pub(crate) mod attributes;
pub(crate) mod restricted_loops;
pub(crate) mod statements;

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
    /// 1 after the interlock has begun, and 2 after it has ended.
    interlock_calls: u32,
    restrictions: Restrictions,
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

    /// Counts a call that begins or ends the interlock. Gives whether exactly `due` such calls came before it.
    pub fn note_interlock_call(&mut self, due: u32) -> bool {
        let calls = self.interlock_calls;
        self.interlock_calls = calls.max(due + 1);
        calls == due
    }
}
