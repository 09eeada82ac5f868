//! What a caller needs to know of a function.

use glissa_ir::VariableId;
use glissa_source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::holes::Holes;
use crate::parts::Mask;

#[derive(Default)]
pub struct Summary {
    /// What it reads of the values that the caller left in its parameters and in globals.
    pub reads: FxHashMap<VariableId, SmallVec<[Read; 1]>>,
    /// The globals among those, in the order of their first read.
    pub read_globals: Vec<VariableId>,
    pub global_writes: Vec<GlobalWrite>,
    /// The components of each `inout` parameter that it may write.
    pub parameter_writes: FxHashMap<VariableId, Mask>,
    pub leftovers: Vec<Leftover>,
    /// The holes that its result has on every path.
    pub result_holes: Holes,
    pub never_returns: bool,
    /// Whether it calls a function that has no summary, and so may write any global.
    pub has_unknown_effects: bool,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub mask: Mask,
    pub span: Span,
    /// Whether every call makes this read.
    pub is_unconditional: bool,
}

pub struct GlobalWrite {
    pub variable: VariableId,
    /// The components that some path writes.
    pub may: Mask,
    /// Those that count as written after every call.
    pub must: Mask,
}

/// Components of an `out` parameter that a function leaves unwritten, and that a careful caller does not read.
pub struct Leftover {
    pub parameter: VariableId,
    pub mask: Mask,
    pub exit: Span,
    /// How the caller can tell. If it cannot, the components are never written.
    pub signal: Option<Signal>,
}

/// A value that a function gives whenever it has failed.
#[derive(Clone, Copy)]
pub struct Signal {
    /// The `out` parameter that has it, or else the result does.
    pub parameter: Option<VariableId>,
    pub value: f64,
}
