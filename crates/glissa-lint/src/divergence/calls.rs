//! Follows a call into its function, unless an earlier call was of the same pattern.

use glissa_ir::{Direction, ExprId, FunctionId, Stmt, TypeId, VariableId};
use smallvec::SmallVec;

use super::{Levels, Slot, Split, State, Value, Walk};
use crate::arguments::direction;
use crate::flow::{Analysis, Construct, Kind};
use crate::parts::Mask;

/// No call is followed from deeper than this, so that the walk's stack stays near that of one function.
const DEEPEST: usize = 64;

/// What the walk knows of one open construct.
#[derive(Clone, Default)]
pub struct Divergence {
    /// Why invocations have parted, for a state that has this level's bit.
    pub split: Option<Split>,
    /// The outer constructs that some of them have jumped to.
    pub escapes: Levels,
}

/// The `bool` parameters that a call gives constants.
type Flags = Vec<(VariableId, bool)>;

/// The walk's place within one function.
pub struct Frame {
    pub function: FunctionId,
    pub constructs: Vec<Construct<State>>,
    /// By level.
    pub splits: Vec<Divergence>,
    pub result: Value,
    /// The test and the step of the innermost loop.
    pub header: Option<(ExprId, ExprId)>,
    pub flags: Flags,
}

impl Frame {
    /// The outermost construct stands for the caller, and has its bit if the call is in divergent flow.
    pub const CALLER: Levels = 1;

    pub fn new(function: FunctionId) -> Frame {
        Frame {
            function,
            constructs: Vec::new(),
            splits: Vec::new(),
            result: Value::default(),
            header: None,
            flags: Flags::new(),
        }
    }

    pub fn at(&mut self, level: usize) -> &mut Divergence {
        if self.splits.len() <= level {
            self.splits.resize(level + 1, Divergence::default());
        }
        &mut self.splits[level]
    }
}

/// All that the walk over a function depends on.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    function: FunctionId,
    is_divergent: bool,
    global_changes: u32,
    arguments: Vec<Pattern>,
    flags: Flags,
}

/// What matters of an argument.
#[derive(PartialEq, Eq, Hash)]
struct Pattern {
    varies: Mask,
    /// Whether it was computed in the caller's divergent flow.
    is_made_apart: bool,
    is_marked: bool,
}

impl Pattern {
    fn of(value: &Value) -> Pattern {
        Pattern { varies: value.varies, is_made_apart: value.made_under.is_some(), is_marked: value.is_marked }
    }
}

type Values = SmallVec<[Value; 4]>;

/// What a call gave.
#[derive(Clone)]
pub struct Outcome {
    arguments: Values,
    /// The final values of the parameters, and then the result.
    results: Values,
}

impl<'a> Walk<'a> {
    /// Walks the function of the present frame, after the statements `first`.
    pub(super) fn walk_body(&mut self, first: &'a [Stmt], state: &mut State) {
        self.open(Kind::Selection);
        self.open(Kind::Function);
        self.statements(first, state);
        self.statements(self.ir[self.frame.function].statements(), state);
        self.close(state);
    }

    pub(super) fn call(&mut self, expr: ExprId, callee: FunctionId, arguments: &[ExprId], state: &mut State) -> Value {
        let ir = self.ir;
        let parameters = &ir[callee].parameters;
        let flow = self.outermost(state.split);
        let condition = flow.map(|split| split.condition);

        let mut values = Values::new();
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            let value = if direction(ir, parameter) == Direction::Out {
                Value::default()
            } else {
                self.evaluate(argument, state)
            };
            values.push(Value { made_under: value.made_under.filter(|&it| Some(it) == condition), ..value });
        }

        // The callee is walked only for the first call of each pattern.
        let signature = Signature {
            flags: self.constant_flags(parameters, arguments),
            function: callee,
            is_divergent: flow.is_some(),
            global_changes: self.global_changes,
            arguments: values.iter().map(Pattern::of).collect(),
        };
        let outcome = match self.outcomes.get(&signature) {
            Some(known) => known.clone(),
            None if ir[callee].body.is_none() || self.depth + self.level() > DEEPEST || !state.is_reached => {
                Outcome { arguments: Values::new(), results: Values::new() }
            }
            None => {
                let outcome = self.enter(expr, &signature, &values, flow);
                self.outcomes.insert(signature, outcome.clone());
                outcome
            }
        };

        // The outcome may be that of another call. Its causes are then that call's arguments.
        let result = |index: usize| {
            let value = outcome.results.get(index).copied().unwrap_or_default();
            let source = |value: &Value| value.cause.map(|cause| cause.source);
            let argument = outcome.arguments.iter().position(|it| it.varies != 0 && source(it) == source(&value));
            let cause = argument.map_or(value.cause, |index| values[index].cause);
            Value { cause, made_under: condition, ..value }.with_mask(value.varies)
        };
        for (index, (&parameter, &argument)) in parameters.iter().zip(arguments).enumerate() {
            if direction(ir, parameter) != Direction::In {
                self.store(argument, result(index), state);
            }
        }
        result(parameters.len())
    }

    fn constant_flags(&self, parameters: &[VariableId], arguments: &[ExprId]) -> Flags {
        let mut flags = Flags::new();
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            if self.ir[parameter].ty == TypeId::BOOL
                && let Some(value) = self.outcome_of(argument)
                && self.program.steady().is_never_written(parameter)
            {
                flags.push((parameter, value));
            }
        }
        flags
    }

    /// Walks the callee. `flow` is where invocations have parted before the call, if they have.
    fn enter(&mut self, call: ExprId, signature: &Signature, arguments: &Values, flow: Option<Split>) -> Outcome {
        let ir = self.ir;
        // `walk_body` opens two constructs.
        let levels = self.level() + 2;
        let callee = signature.function;
        let caller = std::mem::replace(&mut self.frame, Frame { flags: signature.flags.clone(), ..Frame::new(callee) });
        let was_marked = std::mem::take(&mut self.is_marked);
        self.depth += levels;
        self.calls.push(ir[call].at);

        let split = if flow.is_some() { Frame::CALLER } else { 0 };
        let mut state = State { is_reached: true, split, ..State::default() };
        self.frame.at(0).split = flow;
        for (&parameter, &value) in ir[callee].parameters.iter().zip(arguments) {
            if let Some(index) = self.index(parameter) {
                state.slots.set(index, Slot { value, unsettled: 0, version: self.next_version() });
            }
        }
        self.walk_body(&[], &mut state);
        let last = |&parameter| self.index(parameter).map(|index| state.slots.get(index).value).unwrap_or_default();
        let mut results: Values = ir[callee].parameters.iter().map(last).collect();
        results.push(self.frame.result);

        self.calls.pop();
        self.depth -= levels;
        self.is_marked = was_marked;
        self.frame = caller;
        Outcome { arguments: arguments.clone(), results }
    }
}
