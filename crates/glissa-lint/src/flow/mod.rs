//! The walk that serves every flow analysis. It carries a state through the statements and operators of a function,
//! forks it at branches, and joins it where they meet. An [`Analysis`] says what the state is.

mod slots;

use std::mem::take;

use glissa_ir::{
    BinaryOp, Branch, ExprId, ExprKind, Ir, Jump, Loop, LoopKind, Stmt, StmtKind, Switch, Value, VariableId,
};
use glissa_source::Span;
pub use slots::Slots;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    /// An `if`, `?:`, `&&` or `||`.
    Selection,
    Switch,
    Loop,
    /// The body of a loop, whose end is the target of `continue`.
    Iteration,
}

/// A construct that the walk is in, with the states that have come to its end so far.
pub struct Construct<S> {
    kind: Kind,
    pub arrivals: SmallVec<[S; 2]>,
}

/// The default state is that of a place which nothing reaches.
pub trait State: Clone + Default {
    fn is_reached(&self) -> bool;
}

/// What the state of a fork is split by.
#[derive(Clone, Copy)]
pub enum Test {
    IsTrue,
    /// The label of a `case`.
    Equals(Value),
}

/// The *level* of a construct is its index in [`Analysis::constructs`].
pub trait Analysis<'a>: Sized {
    type State: State;
    type Value: Copy;

    fn ir(&self) -> &'a Ir;

    /// The constructs around the walk, outermost first.
    fn constructs(&mut self) -> &mut Vec<Construct<Self::State>>;

    /// Whether the analysis has steps left. Their limit is what keeps its time linear.
    fn has_time(&self) -> bool;

    fn declare(&mut self, variable: VariableId, state: &mut Self::State);

    /// Evaluates an expression of a kind that [`Analysis::evaluate`] does not handle itself.
    fn operation(&mut self, expr: ExprId, state: &mut Self::State) -> Self::Value;

    /// The result of a binary operator. For `&&` and `||`, the right operand may not have been evaluated.
    fn binary(&mut self, expr: ExprId, op: BinaryOp, operands: [Self::Value; 2], state: &Self::State) -> Self::Value;

    fn convert(&mut self, expr: ExprId, operand: Self::Value) -> Self::Value;

    /// The result of `?:`.
    fn choose(&mut self, expr: ExprId, operands: [Self::Value; 3], state: &Self::State) -> Self::Value;

    /// Evaluates what a branch depends on.
    fn condition(&mut self, expr: ExprId, state: &mut Self::State) -> Self::Value {
        self.evaluate(expr, state)
    }

    /// Gives the state in which `expr` passes the test, and leaves the other in `state`. They meet at the end of the
    /// innermost construct.
    fn fork(&mut self, expr: ExprId, value: Self::Value, test: Test, state: &mut Self::State) -> Self::State;

    /// Joins two states that are both reached, within the innermost construct.
    fn join(&mut self, state: &mut Self::State, other: Self::State);

    /// Walks a loop, through [`Analysis::iterate`]. Its construct is open.
    fn repeat(&mut self, repeated: &'a Loop, span: Span, state: &mut Self::State);

    /// Evaluates the operand of a `return`, and notes the state in which the function ends.
    fn leave(&mut self, result: Option<ExprId>, span: Span, state: &mut Self::State);

    /// Called before a jump to the end of the construct at `level`.
    fn jumping(&mut self, _level: usize, _jump: Span, _state: &Self::State) {}

    /// Called with the state after the construct at `level`.
    fn closed(&mut self, _level: usize, _state: &mut Self::State) {}

    /// Called with the state that passes none of the conditions of an `if` without `else`.
    fn unmatched(&mut self, _conditions: usize, _state: &Self::State) {}

    fn open(&mut self, kind: Kind) {
        self.constructs().push(Construct { kind, arrivals: SmallVec::new() });
    }

    /// Sends a state to the end of the innermost construct.
    fn arrive(&mut self, state: Self::State) {
        if let Some(construct) = self.constructs().last_mut()
            && state.is_reached()
        {
            construct.arrivals.push(state);
        }
    }

    /// Ends the innermost construct, and joins into `state` all that has arrived there.
    fn close(&mut self, state: &mut Self::State) {
        self.arrive(take(state));
        let level = self.constructs().len() - 1;
        let mut arrivals = take(&mut self.constructs()[level].arrivals);
        // Neighbours differ least, so joining them pair by pair keeps a long `switch` from taking quadratic time.
        let mut stride = 1;
        while stride < arrivals.len() {
            for index in (stride..arrivals.len()).step_by(2 * stride) {
                let other = take(&mut arrivals[index]);
                self.join(&mut arrivals[index - stride], other);
            }
            stride *= 2;
        }
        *state = arrivals.first_mut().map(take).unwrap_or_default();
        self.closed(level, state);
        self.constructs().pop();
    }

    fn statements(&mut self, body: &'a [Stmt], state: &mut Self::State) {
        for statement in body {
            if !self.has_time() {
                *state = Self::State::default();
            }
            if !state.is_reached() {
                return;
            }
            match &statement.kind {
                // `x;` is how a shader says that it does not need `x`.
                &StmtKind::Expr(expr) if matches!(self.ir()[expr].kind, ExprKind::Variable(_)) => {}
                &StmtKind::Expr(expr) => _ = self.evaluate(expr, state),
                &StmtKind::Declare(variable, initializer) => {
                    self.declare(variable, state);
                    if let Some(assignment) = initializer {
                        self.evaluate(assignment, state);
                    }
                }
                StmtKind::Block(inner) => self.statements(inner, state),
                StmtKind::If(branches, otherwise) => ladder(self, branches, otherwise.as_deref(), state),
                StmtKind::Switch(switch) => cases(self, switch, state),
                StmtKind::Label(_) => {}
                StmtKind::Loop(repeated) => {
                    self.open(Kind::Loop);
                    self.repeat(repeated, statement.span, state);
                    self.close(state);
                }
                &StmtKind::Return(result) => {
                    self.leave(result, statement.span, state);
                    jump(self, &[Kind::Function], statement.span, state);
                }
                StmtKind::Jump(Jump::Break) => jump(self, &[Kind::Loop, Kind::Switch], statement.span, state),
                StmtKind::Jump(Jump::Continue) => jump(self, &[Kind::Iteration], statement.span, state),
                // Nothing that a demoted invocation does has an effect, so it counts as ended too.
                StmtKind::Jump(_) => *state = Self::State::default(),
            }
        }
    }

    /// Walks one iteration of the innermost loop, and leaves the state for the next.
    fn iterate(&mut self, repeated: &'a Loop, state: &mut Self::State) {
        if repeated.kind != LoopKind::DoWhile {
            self.test_loop(repeated, state);
        }
        self.open(Kind::Iteration);
        self.statements(&repeated.body, state);
        self.close(state);
        if let Some(step) = repeated.step
            && state.is_reached()
        {
            self.evaluate(step, state);
        }
        if repeated.kind == LoopKind::DoWhile {
            self.test_loop(repeated, state);
        }
    }

    /// Evaluates the test of the innermost loop, and leaves the state in which it goes on.
    fn test_loop(&mut self, repeated: &Loop, state: &mut Self::State) {
        if let Some(test) = repeated.test
            && state.is_reached()
        {
            let value = self.condition(test, state);
            let going_on = self.fork(test, value, Test::IsTrue, state);
            self.arrive(std::mem::replace(state, going_on));
        }
    }

    fn evaluate(&mut self, expr: ExprId, state: &mut Self::State) -> Self::Value {
        match self.ir()[expr].kind {
            ExprKind::Binary(..) | ExprKind::Comma(..) | ExprKind::Convert(_) => chain(self, expr, state),
            ExprKind::Select(condition, then, otherwise) => select(self, expr, [condition, then, otherwise], state),
            _ => self.operation(expr, state),
        }
    }
}

fn select<'a, A: Analysis<'a>>(
    analysis: &mut A,
    expr: ExprId,
    [condition, then, otherwise]: [ExprId; 3],
    state: &mut A::State,
) -> A::Value {
    let tested = analysis.condition(condition, state);
    analysis.open(Kind::Selection);
    let mut taken = analysis.fork(condition, tested, Test::IsTrue, state);
    let operands = [tested, analysis.evaluate(then, &mut taken), analysis.evaluate(otherwise, state)];
    analysis.arrive(taken);
    analysis.close(state);
    analysis.choose(expr, operands, state)
}

/// Evaluates `a + b + c + …`. Such a chain can be as long as the source, so it is walked without recursion.
fn chain<'a, A: Analysis<'a>>(analysis: &mut A, mut expr: ExprId, state: &mut A::State) -> A::Value {
    let ir = analysis.ir();
    let mut links: SmallVec<[ExprId; 8]> = SmallVec::new();
    while let ExprKind::Binary(_, left, _) | ExprKind::Comma(left, _) | ExprKind::Convert(left) = ir[expr].kind {
        links.push(expr);
        expr = left;
    }
    let mut value = analysis.evaluate(expr, state);
    while let Some(link) = links.pop() {
        value = match ir[link].kind {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                analysis.open(Kind::Selection);
                // The right operand runs where the left is false for `||`, and where it is true for `&&`.
                let mut skipping = analysis.fork(left, value, Test::IsTrue, state);
                if op == BinaryOp::And {
                    std::mem::swap(state, &mut skipping);
                }
                let right = analysis.evaluate(right, state);
                analysis.arrive(skipping);
                analysis.close(state);
                analysis.binary(link, op, [value, right], state)
            }
            ExprKind::Binary(op, _, right) => {
                let right = analysis.evaluate(right, state);
                analysis.binary(link, op, [value, right], state)
            }
            ExprKind::Comma(_, right) => analysis.evaluate(right, state),
            _ => analysis.convert(link, value),
        };
    }
    value
}

/// Sends the state to the end of the innermost construct of one of the kinds `targets`.
fn jump<'a, A: Analysis<'a>>(analysis: &mut A, targets: &[Kind], span: Span, state: &mut A::State) {
    let target = analysis.constructs().iter().rposition(|construct| targets.contains(&construct.kind));
    if let Some(level) = target
        && state.is_reached()
    {
        analysis.jumping(level, span, state);
        analysis.constructs()[level].arrivals.push(take(state));
    }
}

/// `if … else if … else …`
fn ladder<'a, A: Analysis<'a>>(
    analysis: &mut A,
    branches: &'a [Branch],
    otherwise: Option<&'a [Stmt]>,
    state: &mut A::State,
) {
    analysis.open(Kind::Selection);
    for branch in branches {
        let value = analysis.condition(branch.condition, state);
        let mut taken = analysis.fork(branch.condition, value, Test::IsTrue, state);
        analysis.statements(&branch.body, &mut taken);
        analysis.arrive(taken);
    }
    match otherwise {
        Some(body) => analysis.statements(body, state),
        None => analysis.unmatched(branches.len(), state),
    }
    analysis.close(state);
}

fn cases<'a, A: Analysis<'a>>(analysis: &mut A, switch: &'a Switch, state: &mut A::State) {
    let ir = analysis.ir();
    let selector = analysis.condition(switch.selector, state);
    analysis.open(Kind::Switch);
    // Each `case` takes its share of the state. What is left goes to `default`, or past the switch.
    let mut entries = Vec::new();
    for statement in &switch.body {
        if let StmtKind::Label(Some(label)) = statement.kind
            && let Some(&[value]) = ir.constant(label)
        {
            entries.push(analysis.fork(switch.selector, selector, Test::Equals(value), state));
        }
    }
    let mut entries = entries.into_iter();
    let mut unmatched = take(state);
    for statement in &switch.body {
        let entry = match statement.kind {
            StmtKind::Label(Some(_)) => entries.next().unwrap_or_default(),
            StmtKind::Label(None) => take(&mut unmatched),
            _ => {
                analysis.statements(std::slice::from_ref(statement), state);
                continue;
            }
        };
        if !state.is_reached() {
            *state = entry;
        } else if entry.is_reached() {
            analysis.join(state, entry);
        }
    }
    analysis.arrive(unmatched);
    analysis.close(state);
}
