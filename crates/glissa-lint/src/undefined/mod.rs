//! Finds reads of what nothing has written, and functions and stages that end before they have given their results.
//!
//! Each function is walked once, after those that it calls. The state has a formula for the paths that lead here, and
//! for each variable its *holes*: the components that are unwritten, each with the paths on which it is.

mod calls;
mod doubts;
mod exits;
mod holes;
mod logic;
mod loops;
mod outputs;
mod reads;
mod relevance;
mod terms;
mod values;
mod writes;

use std::rc::Rc;

use glissa_ir::{BinaryOp, Direction, ExprId, Flags, FunctionId, Ir, Loop, Storage, Type, TypeId, VariableId};
use glissa_language::Scalar;
use glissa_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::Summary;
use self::doubts::Doubts;
use self::exits::Exit;
use self::holes::{Hole, HoleLists, HolesId, Origin};
use self::logic::Formula;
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
    /// What the loop assigns whose first iteration the walk is in.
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

    /// The index of a variable in `locals` and in each state.
    #[inline]
    fn index(&mut self, variable: VariableId) -> usize {
        let known = self.shared.indices[variable.index()] as usize;
        if self.locals.get(known).is_some_and(|local| local.variable == variable) { known } else { self.add(variable) }
    }

    fn add(&mut self, variable: VariableId) -> usize {
        let initial = self.initial_value(variable);
        self.shared.indices[variable.index()] = self.locals.len() as u32;
        self.locals.push(Local { variable, initial, written: 0, indexed: 0 });
        self.locals.len() - 1
    }

    fn initial_value(&mut self, variable: VariableId) -> Value {
        let ty = self.ir[variable].ty;
        let global = if self.is_entry_point() { Origin::Declared(variable) } else { Origin::Caller(variable) };
        let is_parameter = || self.ir[variable].span.start() < self.body_start();
        let origin = match self.ir[variable].qualifiers.storage {
            Storage::Temporary => return Value::default(),
            Storage::ReadOnly if !is_parameter() => return Value::default(),
            Storage::Parameter(Direction::Out) => Some(Origin::Declared(variable)),
            Storage::Parameter(Direction::InOut) => Some(Origin::Caller(variable)),
            Storage::Parameter(_) | Storage::ReadOnly if self.has_parts(ty) => Some(Origin::Caller(variable)),
            // Another shader of the stage may have the initializer.
            Storage::Global if self.program.effects.is_whole_stage => Some(global),
            // Shared blocks are views of the same memory.
            Storage::Shared if !self.ir.types.is_block(ty) => Some(global),
            Storage::Out if outputs::are_private(self.program) => Some(global),
            _ => None,
        };
        match origin {
            Some(origin) => self.unwritten(origin),
            None => self.terms.unknown().into(),
        }
    }

    fn body_start(&self) -> Span {
        let function = &self.ir[self.function];
        function.statements().first().map_or(function.end, |first| first.span.start())
    }

    fn has_parts(&self, ty: TypeId) -> bool {
        self.program.parts.width(ty) > 1
    }

    /// The value of a variable that nothing has written.
    fn unwritten(&mut self, origin: Origin) -> Value {
        let variable = &self.ir[origin.variable()];
        let term = self.terms.unknown();
        // Ray queries and their like get their state from built-in functions that take them by value.
        let is_special = self.ir.types.scalar_of(variable.ty).is_none()
            && self.ir.types.contains(variable.ty, |it| matches!(it, Type::Opaque(_) | Type::Spirv(_)));
        if is_special || variable.qualifiers.has(Flags::NULL_INITIALIZED) {
            return term.into();
        }
        let hole = Hole {
            mask: self.program.parts.all(variable.ty) & !self.padding(variable.ty),
            when: Formula::TRUE,
            origin,
        };
        Value { term, holes: self.holes.add(&[hole]) }
    }

    /// The members of a structure whose names say that they only fill a gap. Nobody writes those.
    fn padding(&self, ty: TypeId) -> Mask {
        let Some(definition) = self.ir.types.struct_of(ty) else { return 0 };
        let is_padding = |name: &str| {
            let stem = name.trim_matches(|it: char| it == '_' || it.is_ascii_digit());
            matches!(stem, "pad" | "padding" | "unused" | "reserved" | "dummy")
        };
        let members = (0..Mask::BITS).zip(&definition.members);
        let padding = members.filter(|(_, member)| is_padding(self.program.shader.names.text(member.name)));
        padding.fold(0, |all, (index, _)| all | self.program.parts.member(ty, index).widen(Mask::MAX))
    }

    fn value_of(&mut self, variable: VariableId, state: &State) -> Value {
        let index = self.index(variable);
        let value = state.values.get(index);
        if value != Value::default() {
            return value;
        }
        // A declaration that a `case` jumps over leaves its variable without a term.
        let initial = self.locals[index].initial;
        if initial == Value::default() { self.terms.unknown().into() } else { initial }
    }

    fn set(&mut self, variable: VariableId, value: Value, state: &mut State) {
        state.values.set(self.index(variable), value);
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
        let paths = [state.path, other.path];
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
                term: self.terms.choice(paths[0], own.term, other.term),
                holes: self.holes.join(&mut self.terms.logic, [(own.holes, paths[0]), (other.holes, paths[1])]),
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
