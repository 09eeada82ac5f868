//! What a run did that could be seen from outside, and the comparison of two such records.

use std::fmt;

use glissa_spirv::{Id, Op};
use rustc_hash::FxHashSet;

use crate::Verdict;
use crate::marks::Marks;

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub steps: usize,
    /// Why the run did not come to its end.
    pub stop: Option<Stop>,
    /// The first division by zero or load out of bounds, whether its result was used or not.
    pub fault: Option<&'static str>,
    /// Each time that it ran an operation that depends on its neighbours: where, and in which round of each loop.
    pub meetings: FxHashSet<u64>,
    pub marks: Marks,
    /// By instruction, whether it is the label of a block that was entered.
    pub reached: Vec<bool>,
}

/// An instruction with an effect, or the end of the run.
pub struct Event {
    pub op: Op,
    /// `None` is undefined.
    pub operands: Vec<Option<u64>>,
    /// The stores that it makes visible, sorted by place.
    pub changes: Vec<Change>,
}

/// A byte that was stored to.
pub struct Change {
    /// The key of a space, and an address in it.
    pub place: (u64, u64),
    /// A variable of that space, for messages.
    pub variable: Id,
    pub old: Option<u8>,
    pub new: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The invocation ended, inside whatever calls.
    Ended,
    Undefined(&'static str),
    Limit(&'static str),
    Malformed(&'static str, Id),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stop::Ended => f.write_str("ends"),
            Stop::Undefined(what) => f.write_str(what),
            Stop::Limit(what) => write!(f, "passes the limit on {what}"),
            Stop::Malformed(what, id) => write!(f, "is malformed: {what} (%{id})"),
        }
    }
}

impl Trace {
    pub fn judge(&self, after: &Trace) -> Verdict {
        for (index, (ours, theirs)) in self.events.iter().zip(&after.events).enumerate() {
            if let Some(how) = ours.difference(theirs) {
                return Verdict::Different(format!("at effect {index}, {}, {how}", ours.name()));
            }
        }
        match (self.stop, after.stop, self.fault, after.fault) {
            (Some(stop), ..) => Verdict::Inconclusive(format!("it {stop}")),
            (_, Some(stop), ..) => Verdict::Different(format!("only the second module {stop}")),
            (_, _, None, Some(fault)) => Verdict::Different(format!("only the second module {fault}")),
            _ => Verdict::Same,
        }
    }
}

impl Event {
    fn name(&self) -> String {
        self.op.name().map_or_else(|| format!("opcode {}", self.op.0), |name| format!("Op{name}"))
    }

    fn difference(&self, after: &Event) -> Option<String> {
        if self.op != after.op || self.operands.len() != after.operands.len() {
            return Some(format!("the second module has another: {}", after.name()));
        }
        let mut operands = self.operands.iter().zip(&after.operands).enumerate();
        if let Some((index, (ours, theirs))) = operands.find(|(_, (ours, theirs))| ours.is_some() && ours != theirs) {
            return Some(format!("scalar {index} of the operands was {} and is {}", shown(*ours), shown(*theirs)));
        }
        // A store of what was there already may be left out.
        let new = |event: &Event, change: &Change| {
            let found = event.changes.binary_search_by_key(&change.place, |other| other.place);
            found.map_or(change.old, |index| event.changes[index].new)
        };
        for change in self.changes.iter().chain(&after.changes) {
            let [ours, theirs] = [self, after].map(|event| new(event, change).map(u64::from));
            if ours.is_some() && ours != theirs {
                let Change { place: (_, address), variable, .. } = change;
                return Some(format!("byte {address} of %{variable} was {} and is {}", shown(ours), shown(theirs)));
            }
        }
        None
    }
}

fn shown(bits: Option<u64>) -> String {
    bits.map_or("undefined".into(), |bits| format!("{bits:#x}"))
}
