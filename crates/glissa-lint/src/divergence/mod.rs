//! Finds what a group of invocations must do together or alike, where they may not.
//!
//! The walk starts in the entry point and follows calls. A function is walked once for each pattern of uniform and
//! varying arguments that it is called with. The state says which components of each variable vary within the group,
//! and at the ends of which constructs the invocations that have parted will meet again.
//!
//! It assumes more than WGSL's rules do, as drivers do: invocations meet after a branch, a load from a uniform address
//! is uniform, and `discard` leaves a helper invocation behind.

mod calls;
mod exposure;
mod idioms;
mod reports;
mod sources;
mod state;
mod values;

use glissa_ir::{BinaryOp, ExprId, ExprKind, Ir, Loop, VariableId};
use glissa_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::{Frame, Outcome, Signature};
use self::sources::Scope;
use self::state::{Cause, Levels, Slot, Split, State, Value, bit, outside};
use crate::Program;
use crate::findings::Findings;
use crate::flow::{Analysis, Construct, Slots, State as _, Test};

/// The steps that the analysis may take for each expression of the shader, and besides those.
const STEPS_PER_EXPRESSION: usize = 16;
const SPARE_STEPS: usize = 10_000;

struct Walk<'a> {
    program: &'a Program<'a>,
    ir: &'a Ir,
    findings: &'a mut Findings,
    scope: Scope,
    /// The function that the walk is in.
    frame: Frame,
    /// The calls that led there, outermost first.
    calls: Vec<Span>,
    outcomes: FxHashMap<Signature, Outcome>,
    /// By variable: its index in the states of its function, plus 1.
    indices: Vec<u32>,
    /// By function: how many of its variables have an index.
    counts: Vec<u32>,
    /// A global varies from the first time that any write makes it vary.
    globals: FxHashMap<VariableId, Value>,
    /// How often a global has come to vary more. A call is walked again if this has changed.
    global_changes: u32,
    /// The last [`Slot::version`] that was given out.
    versions: u32,
    /// How deep the walk has recursed, in expressions and in the constructs of callers.
    depth: usize,
    /// The steps that are left.
    budget: usize,
    /// The calls, conditions and elements that have their warning.
    reported: FxHashSet<ExprId>,
    /// Whether the walk is in the operand of `nonuniformEXT`.
    is_marked: bool,
}

pub fn run(program: &Program, findings: &mut Findings) {
    let Some(entry_point) = program.shader.unit.entry_point else { return };
    for scope in sources::scopes_in(program) {
        if !findings.wants(scope.code()) {
            continue;
        }
        let mut walk = Walk {
            program,
            ir: program.ir,
            findings,
            scope,
            frame: Frame::new(entry_point),
            calls: Vec::new(),
            outcomes: FxHashMap::default(),
            indices: vec![0; program.ir.variables.len()],
            counts: vec![0; program.ir.functions.len()],
            globals: FxHashMap::default(),
            global_changes: 0,
            versions: 0,
            depth: 0,
            budget: SPARE_STEPS + STEPS_PER_EXPRESSION * program.shader.unit.exprs.len(),
            reported: FxHashSet::default(),
            is_marked: false,
        };
        let mut state = State { is_reached: true, ..State::default() };
        walk.walk_body(&program.shader.unit.initializers, &mut state);
    }
}

impl Walk<'_> {
    fn spend(&mut self, steps: usize) {
        self.budget = self.budget.saturating_sub(steps);
    }

    fn level(&self) -> usize {
        self.frame.constructs.len() - 1
    }

    /// The outermost of the splits in a set.
    fn outermost(&self, levels: Levels) -> Option<Split> {
        self.frame.splits.get(levels.trailing_zeros() as usize)?.split
    }

    /// The splits of a state that end with the innermost construct, or within it.
    fn own_splits(&self, state: &State) -> Levels {
        state.split & !outside(self.level())
    }

    fn next_version(&mut self) -> u32 {
        self.versions += 1;
        self.versions
    }

    /// Joins the variables of two states. If invocations have come by both ways, `split` is where they parted.
    fn join_slots(&mut self, state: &mut State, other: Slots<Slot>, split: Option<Split>) {
        state.slots.merge(other, &mut |_, own, other| {
            self.spend(1);
            // A variable that only one side has declared is out of scope.
            if own.version == 0 || other.version == 0 {
                return Slot::default();
            }
            let mut value = own.value.or(other.value);
            let unsettled = own.unsettled | other.unsettled;
            if let Some(split) = split
                && own.version != other.version
            {
                value = value.or(Value::chosen_at(split, unsettled));
            }
            let version = if own.version == other.version { own.version } else { self.next_version() };
            Slot { value, unsettled, version }
        });
    }

    /// Under `if (index == uniformValue)`, the index is uniform among the invocations that are there.
    fn learn_from(&mut self, condition: ExprId, state: &mut State) {
        let ExprKind::Binary(BinaryOp::Equal, left, right) = self.ir[condition].kind else { return };
        if self.scope != Scope::Draw || self.program.effects.has_any(self.ir, condition) {
            return;
        }
        for (side, other) in [(left, right), (right, left)] {
            if let ExprKind::Variable(variable) = self.ir[side].kind
                && self.evaluate(other, state).varies == 0
                && let Some(index) = self.index(variable)
            {
                state.slots.set(index, Slot { value: Value::default(), ..state.slots.get(index) });
            }
        }
    }
}

/// Adds to the state at the start of a loop what an iteration has left. Gives whether more varies than before.
fn widen(head: &mut State, end: State) -> bool {
    let mut has_grown = end.split & !head.split != 0;
    head.split |= end.split;
    head.slots.merge(end.slots, &mut |_, old, new| {
        // What the body declares starts anew in each iteration.
        if old.version == 0 {
            return old;
        }
        let joined = Slot { value: old.value.or(new.value), unsettled: old.unsettled | new.unsettled, ..new };
        has_grown |= joined.value.varies != old.value.varies || joined.unsettled != old.unsettled;
        joined
    });
    has_grown
}

impl<'a> Analysis<'a> for Walk<'a> {
    type State = State;
    type Value = Value;

    fn ir(&self) -> &'a Ir {
        self.ir
    }

    fn constructs(&mut self) -> &mut Vec<Construct<State>> {
        &mut self.frame.constructs
    }

    fn has_time(&self) -> bool {
        self.budget > 0
    }

    fn declare(&mut self, variable: VariableId, state: &mut State) {
        if let Some(index) = self.index(variable) {
            state.slots.set(index, Slot { version: self.next_version(), ..Slot::default() });
        }
    }

    fn operation(&mut self, expr: ExprId, state: &mut State) -> Value {
        self.spend(1);
        self.depth += 1;
        let value = self.compute(expr, state);
        self.depth -= 1;
        value
    }

    fn binary(&mut self, expr: ExprId, op: BinaryOp, operands: [Value; 2], state: &State) -> Value {
        self.combine(expr, op, operands, state)
    }

    fn convert(&mut self, _: ExprId, operand: Value) -> Value {
        operand
    }

    fn choose(&mut self, expr: ExprId, [condition, then, otherwise]: [Value; 3], state: &State) -> Value {
        let chosen = then.or(otherwise);
        if condition.varies == 0 { chosen } else { self.computed(expr, condition.or(chosen), state) }
    }

    fn fork(&mut self, expr: ExprId, value: Value, test: Test, state: &mut State) -> State {
        let level = self.level();
        let outcome = if let Test::IsTrue = test { self.outcome_of(expr) } else { None };
        if let Some(cause) = value.cause
            && outcome.is_none()
            && value.varies != 0
            && state.split & bit(level) == 0
        {
            state.split |= bit(level);
            self.frame.at(level).split = Some(Split { condition: expr, cause, jump: Span::NONE });
        }
        let mut taken = state.clone();
        match (test, outcome) {
            (Test::IsTrue, Some(false)) => taken = State::default(),
            (Test::IsTrue, Some(true)) => *state = State::default(),
            (Test::IsTrue, None) if value.varies != 0 => self.learn_from(expr, &mut taken),
            _ => {}
        }
        taken
    }

    fn join(&mut self, state: &mut State, other: State) {
        state.split |= other.split;
        let split = self.outermost(self.own_splits(state));
        self.join_slots(state, other.slots, split);
    }

    fn repeat(&mut self, repeated: &'a Loop, span: Span, state: &mut State) {
        let before = state.slots.clone();
        // Walk the body until the state at its start stops growing.
        let mut head = std::mem::take(state);
        while self.has_time() {
            let global_changes = self.global_changes;
            let mut end = head.clone();
            let outer = std::mem::replace(&mut self.frame.header, repeated.test.zip(repeated.step));
            self.iterate(repeated, &mut end);
            self.frame.header = outer;
            if !end.is_reached() {
                break;
            }
            let has_grown = widen(&mut head, end);
            if !has_grown && self.global_changes == global_changes {
                break;
            }
        }
        // Invocations that leave in different iterations have different values in all that the loop writes.
        if let Some(split) = self.outermost(self.own_splits(&head)) {
            let level = self.level();
            for mut exit in std::mem::take(&mut self.frame.constructs[level].arrivals) {
                let unchanged = before.clone();
                self.join_slots(&mut exit, unchanged, Some(split));
                self.arrive(exit);
            }
        } else if self.counts_subgroups(repeated) {
            self.finish_reduction(span);
        }
    }

    fn leave(&mut self, result: Option<ExprId>, _: Span, state: &mut State) {
        if let Some(expr) = result {
            let mut value = self.evaluate(expr, state);
            // The invocations that return here and those that return elsewhere get different results.
            if let Some(split) = self.outermost(state.split & !Frame::CALLER) {
                value = value.or(Value::chosen_at(split, self.program.parts.all(self.ir[expr].ty)));
            }
            self.frame.result = self.frame.result.or(value);
        }
    }

    fn jumping(&mut self, target: usize, jump: Span, state: &State) {
        // The invocations that stay behind in a divergent construct meet these only where the jump leads.
        let passed = state.split & !outside(target + 1);
        let Some(split) = self.outermost(passed) else { return };
        if state.split & bit(target) == 0 {
            self.frame.at(target).split = Some(Split { jump, ..split });
        }
        for level in (target + 1..=self.level()).filter(|&level| passed & bit(level) != 0) {
            self.frame.at(level).escapes |= bit(target);
        }
    }

    fn closed(&mut self, level: usize, state: &mut State) {
        state.split &= outside(level);
        if level < Levels::BITS as usize {
            state.split |= std::mem::take(&mut self.frame.at(level).escapes);
        }
    }
}
