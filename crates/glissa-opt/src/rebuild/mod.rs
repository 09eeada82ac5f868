//! Walks a body once and builds a better one. Variables become values, instructions go through the builder's rules, a
//! branch on a constant walks one side, and an unrolled loop walks its body again.

mod arrays;
mod components;
mod control;
mod joins;
mod locals;
mod memory;
mod slots;
mod straight;
mod survey;
mod unroll;

pub use self::memory::{is_written_by_others, memory_behind, root};
pub use self::survey::Privates;
use self::{control::Frame, joins::Joins, memory::Clocks, slots::Slots, survey::Survey};
use crate::Goal;
use crate::builder::{Builder, Known};
use crate::ir::{Code, Module, Value, flow};

/// What one walk leaves for the next to reuse.
#[derive(Default)]
pub struct Scratch {
    known: Known,
    state: State,
    spare: Code,
}

#[derive(Default)]
struct State {
    /// What each instruction of the old body has become. For a construct, the index of its frame.
    map: Vec<Value>,
    survey: Survey,
    slots: Slots,
    clocks: Clocks,
    frames: Vec<Frame>,
    joins: Joins,
    /// For each variable of the survey.
    extras: Vec<Extra>,
}

#[derive(Clone, Default)]
struct Extra {
    /// The position of its `DebugDeclare`.
    description: Option<usize>,
    members: Vec<Value>,
    content: arrays::Content,
}

/// What another walk would gain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    Nothing,
    /// Constructs have changed, so more may be merged.
    Little,
    /// A variable may become values, a loop may unroll, or a constant has come to light.
    Much,
}

pub struct Options<'o> {
    pub goal: Goal,
    pub privates: Privates,
    /// How many more instructions unrolling and splitting may add.
    pub budget: &'o mut usize,
}

impl Options<'_> {
    fn spend(&mut self, instructions: usize) -> bool {
        self.budget.checked_sub(instructions).map(|left| *self.budget = left).is_some()
    }
}

struct Walk<'w, 'a> {
    old: &'w Code,
    b: Builder<'w, 'a>,
    state: &'w mut State,
    options: Options<'w>,
    is_reachable: bool,
    prospect: Prospect,
}

pub fn rebuild(module: &mut Module, body: &mut Code, scratch: &mut Scratch, mut options: Options) -> Prospect {
    let Scratch { known, state, spare } = scratch;
    state.survey.take(module, body, &mut options);
    state.map.clear();
    state.map.resize(body.len(), Value::NONE);
    state.slots.clear();
    state.clocks.reset(state.survey.variables.len());
    state.extras.clear();
    state.extras.resize(state.survey.variables.len(), Extra::default());
    known.truncate(0);
    spare.clear();
    spare.reserve(body.len() / 2);
    let mut b = Builder::new(module, std::mem::take(spare), known);
    locals::start(&mut b, &state.survey, &mut state.slots);
    let options = Options { budget: options.budget, ..options };
    let mut walk = Walk { old: body, b, state, options, is_reachable: true, prospect: Prospect::Nothing };
    let mut position = 0;
    while position < walk.old.len() {
        if flow::is_control(walk.old.op(position)) {
            position = walk.control(position);
        } else {
            walk.instruction(position);
            position += 1;
        }
        if !walk.is_reachable {
            position = walk.old.region_end(position);
        }
    }
    let (new, prospect) = (walk.b.code, walk.prospect);
    *spare = std::mem::replace(body, new);
    prospect
}

impl Walk<'_, '_> {
    #[inline]
    fn mapped(&self, old: Value) -> Value {
        if old.is_local() { self.state.map[old.index()] } else { old }
    }

    fn expect(&mut self, prospect: Prospect) {
        self.prospect = self.prospect.max(prospect);
    }
}
