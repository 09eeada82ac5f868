//! Finds reads of what nothing has written, and functions and stages that end before they have given their results.
//!
//! Each function is walked once, after those that it calls. The state has a formula for the paths that lead here, and
//! for each variable its *holes*: the components that are unwritten, each with the paths on which it is.

mod builtins;
mod calls;
mod doubts;
mod exits;
mod holes;
mod logic;
mod loops;
mod outputs;
mod reads;
mod relevance;
mod summary;
mod terms;
mod values;
mod variables;
mod writes;

use std::rc::Rc;

use glissa_ir::{BinaryOp, ExprId, FunctionId, Ir, Loop, VariableId};
use glissa_language::Scalar;
use glissa_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::doubts::Doubts;
use self::exits::Exit;
use self::holes::{HoleLists, HolesId, Origin};
use self::logic::Formula;
use self::summary::Summary;
use self::terms::{Term, Terms};
use crate::Program;
use crate::findings::Findings;
use crate::flow::{self, Analysis, Construct, Kind, Slots, Test};
use crate::parts::Mask;

/// The steps that the analysis of a function may take for each of its tokens, and besides those.
const STEPS_PER_TOKEN: usize = 16;
const SPARE_STEPS: usize = 2000;

#[derive(Clone, Copy, Default, PartialEq)]
struct Value {
    term: Term,
    holes: HolesId,
}

impl From<Term> for Value {
    fn from(term: Term) -> Value {
        Value { term, holes: HolesId::default() }
    }
}

#[derive(Clone, Default)]
struct State {
    path: Formula,
    /// By index in [`Walk::locals`]. A variable that this path has not written has the default.
    values: Slots<Value>,
}

impl flow::State for State {
    fn is_reached(&self) -> bool {
        self.path != Formula::FALSE
    }
}

/// A variable that the function names. It may be a parameter or a global.
struct Local {
    variable: VariableId,
    /// Its value when the function starts. That of a local variable is the default.
    initial: Value,
    /// The components that any path has written so far.
    written: Mask,
    /// The components that were written through an index which is not constant. Which elements that fills depends on
    /// counts that are not followed, so they count as written on every path.
    indexed: Mask,
}

/// What the walks of all functions share.
struct Shared<'a> {
    findings: &'a mut Findings,
    summaries: FxHashMap<FunctionId, Rc<Summary>>,
    /// Each variable gets one warning.
    reported: FxHashSet<VariableId>,
    /// By variable: its index in the `locals` of the last function that named it.
    indices: Vec<u32>,
    /// Those that each invocation must write.
    outputs: Vec<VariableId>,
}

/// The walk over one function.
struct Walk<'a, 'b> {
    program: &'a Program<'a>,
    ir: &'a Ir,
    shared: &'a mut Shared<'b>,
    function: FunctionId,
    constructs: Vec<Construct<State>>,
    terms: Terms,
    holes: HoleLists,
    locals: Vec<Local>,
    summary: Summary,
    exits: Vec<Exit>,
    /// The outermost loop that the walk is in.
    outer_loop: Span,
    /// Whether the walk is in a condition. Elsewhere, arithmetic on floats is not worth a term.
    is_testing: bool,
    /// Whether the walk is in arithmetic on vectors of which only some components are kept, as in `(a * b).xy`.
    is_narrowing: bool,
    doubts: Doubts,
    /// The paths that a warning has blamed. One missing branch gets one warning, however many variables it skips.
    blamed: FxHashSet<Formula>,
    /// While the walk is in the first iteration of a loop, the variables that this loop writes.
    first_iteration_writes: FxHashSet<VariableId>,
}

pub fn run(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    let mut shared = Shared {
        findings,
        summaries: FxHashMap::default(),
        reported: FxHashSet::default(),
        indices: vec![0; ir.variables.len()],
        outputs: outputs::of(program),
    };
    let is_relevant = relevance::of_functions(program);
    let no_effects = Rc::new(Summary::default());
    for &function in &program.effects.callees_first {
        if !is_relevant[function.index()] {
            shared.summaries.insert(function, no_effects.clone());
            continue;
        }
        // The entry point also runs the initializers of globals, and checks the outputs.
        let is_entry_point = program.shader.unit.entry_point == Some(function);
        let own_tokens = ir[function].end.position().saturating_sub(ir[function].span.position()) as usize;
        let tokens = if is_entry_point { program.shader.tokens.len() } else { own_tokens };
        let walk = Walk {
            program,
            ir,
            shared: &mut shared,
            function,
            constructs: Vec::new(),
            terms: Terms::new(SPARE_STEPS + STEPS_PER_TOKEN * tokens),
            holes: HoleLists::default(),
            locals: Vec::with_capacity(16),
            summary: Summary::default(),
            exits: Vec::new(),
            outer_loop: Span::NONE,
            is_testing: false,
            is_narrowing: false,
            doubts: Doubts::default(),
            blamed: FxHashSet::default(),
            first_iteration_writes: FxHashSet::default(),
        };
        if let Some(summary) = walk.summarize() {
            shared.summaries.insert(function, Rc::new(summary));
        }
    }
}

impl Walk<'_, '_> {
    /// Gives nothing if the function is too intricate.
    fn summarize(mut self) -> Option<Summary> {
        let function = &self.ir[self.function];
        let mut state = State { path: Formula::TRUE, values: Slots::default() };
        self.open(Kind::Function);
        if self.is_entry_point() {
            self.statements(&self.program.shader.unit.initializers, &mut state);
        }
        self.statements(function.statements(), &mut state);
        self.fall_off_the_end(state);
        self.check_exits();
        self.has_time().then_some(self.summary)
    }

    fn is_entry_point(&self) -> bool {
        self.program.shader.unit.entry_point == Some(self.function)
    }
}

impl<'a> Analysis<'a> for Walk<'a, '_> {
    type State = State;
    type Value = Value;

    fn ir(&self) -> &'a Ir {
        self.ir
    }

    fn constructs(&mut self) -> &mut Vec<Construct<State>> {
        &mut self.constructs
    }

    fn has_time(&self) -> bool {
        !self.terms.logic.is_exhausted()
    }

    fn declare(&mut self, variable: VariableId, state: &mut State) {
        if self.ir[variable].value.is_none() {
            let value = self.unwritten(Origin::Declared(variable));
            self.set(variable, value, state);
        }
    }

    fn operation(&mut self, expr: ExprId, state: &mut State) -> Value {
        self.terms.logic.spend(1);
        self.compute(expr, state).into()
    }

    fn binary(&mut self, expr: ExprId, op: BinaryOp, [left, right]: [Value; 2], _: &State) -> Value {
        self.binary_term(expr, op, left.term, right.term).into()
    }

    fn convert(&mut self, expr: ExprId, operand: Value) -> Value {
        self.converted(expr, operand.term).into()
    }

    fn choose(&mut self, _: ExprId, [condition, then, otherwise]: [Value; 3], _: &State) -> Value {
        let condition = self.terms.truth(condition.term);
        self.terms.choice(condition, then.term, otherwise.term).into()
    }

    fn condition(&mut self, expr: ExprId, state: &mut State) -> Value {
        let was_testing = std::mem::replace(&mut self.is_testing, true);
        let value = self.evaluate(expr, state);
        self.is_testing = was_testing;
        value
    }

    fn fork(&mut self, expr: ExprId, value: Value, test: Test, state: &mut State) -> State {
        let passes = match test {
            Test::IsTrue => self.terms.truth(value.term),
            Test::Equals(label) => {
                let scalar = self.ir.types.scalar_of(self.ir[expr].ty).unwrap_or(Scalar::I32);
                let label = self.terms.number(label.as_f64());
                let holds = self.terms.compare(BinaryOp::Equal, value.term, label, scalar);
                self.note_case(expr, value.term, holds);
                holds
            }
        };
        let taken = State { path: self.terms.logic.and(passes, state.path), values: state.values.clone() };
        state.path = self.terms.logic.without(state.path, passes);
        taken
    }

    fn join(&mut self, state: &mut State, other: State) {
        let own_path = state.path;
        let other_path = other.path;
        state.path = self.terms.logic.or(state.path, other.path);
        state.values.merge(other.values, &mut |index, own, other| {
            self.terms.logic.spend(1);
            let initial = self.locals[index].initial;
            let [own, other] = [own, other].map(|value| if value == Value::default() { initial } else { value });
            // A local variable that only one side has declared is out of scope.
            if own == Value::default() || other == Value::default() {
                return Value::default();
            }
            Value {
                term: self.terms.choice(own_path, own.term, other.term),
                holes: self.holes.join(&mut self.terms.logic, [(own.holes, own_path), (other.holes, other_path)]),
            }
        });
    }

    fn unmatched(&mut self, conditions: usize, state: &State) {
        self.note_ladder(conditions, state.path);
    }

    fn repeat(&mut self, repeated: &'a Loop, span: Span, state: &mut State) {
        let outer = self.outer_loop;
        self.outer_loop = outer.to(span);
        self.walk_loop(repeated, span, state);
        self.outer_loop = outer;
    }

    fn leave(&mut self, result: Option<ExprId>, span: Span, state: &mut State) {
        let result = result.map(|expr| self.copy(expr, state)).unwrap_or_default();
        self.exits.push(Exit { span, result, state: std::mem::take(state) });
    }
}
