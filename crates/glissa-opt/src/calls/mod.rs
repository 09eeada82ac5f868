//! Decides which functions are inlined, and optimises each in its turn.
//!
//! 1. Callees are prepared, from the bottom of the call graph up. One with a single call is inlined as it was read.
//!    One with more is optimised first, once, and is inlined if its size allows.
//! 2. The functions that are still called are expanded and optimised, from the entry points down.
//! 3. The entry points are optimised last, since only then is it known which private variables they have to themselves.

mod graph;
mod inline;
mod returns;
#[cfg(test)]
mod tests;

use glissa_spirv::Op;
use glissa_spirv::enumerants::FunctionControl;
use glissa_ssa::{Code, Function, FunctionId, Functions, IdMap, InstId, Module, Opcode};

use self::graph::CallGraph;
use self::inline::{Callee, Callees, Inliner};
use crate::passes::{Passes, Privates};
use crate::{Error, Goal, budget};

/// Gives the functions that stay whether or not anything calls them.
pub fn optimize(module: &mut Module, functions: &mut Functions, passes: &mut Passes) -> Result<Vec<FunctionId>, Error> {
    let graph = CallGraph::of(module, functions)?;
    let mut callees = Callees::with_capacity(functions.len());
    for _ in 0..functions.len() {
        callees.push(None);
    }
    let is_optimized = IdMap::filled(false, functions.len());
    let mut schedule = Schedule { module, passes, graph: &graph, inliner: Inliner::default(), callees, is_optimized };
    for &id in &graph.callees_first {
        schedule.prepare_callee(id, &mut functions[id])?;
    }
    let entry_points = schedule.finish_reachable(functions)?;
    // The bodies for inlining are done with, and the entry points need the memory.
    drop(schedule);
    for id in entry_points {
        let function = &mut functions[id];
        passes.run(module, &mut function.body, Privates::Own, function.offset)?;
    }
    Ok(graph.roots)
}

struct Schedule<'s> {
    module: &'s mut Module,
    passes: &'s mut Passes,
    graph: &'s CallGraph,
    inliner: Inliner,
    /// The body to put in place of a call, for each function that is inlined.
    callees: Callees,
    /// Whether a function's own body has been optimised already.
    is_optimized: IdMap<FunctionId, bool>,
}

impl Schedule<'_> {
    /// Inlines the calls in a function's body.
    fn expand(&mut self, id: FunctionId, body: Code) -> Code {
        if self.graph.has_callees(id) { self.inliner.expand(self.module, &body, &self.callees) } else { body }
    }

    /// Makes the body that takes the place of a function's calls, if it is to be inlined.
    ///
    /// A call may stay all the same, so the function keeps its own body too. Only a function with one call and no early
    /// return gives its body away, and `finish_reachable` takes that back if it must.
    fn prepare_callee(&mut self, id: FunctionId, function: &mut Function) -> Result<(), Error> {
        let calls = self.graph.calls_of(id);
        if calls == 0 || !self.may_inline(id, function) {
            return Ok(());
        }
        let has_early_return = returns::has_early_return(&function.body);
        let has_single_call = calls == 1 && !self.graph.must_stay(id);
        let mut body = if has_early_return {
            let Some(merged) = returns::merge_returns(self.module, id, &function.body) else { return Ok(()) };
            merged
        } else if has_single_call {
            std::mem::take(&mut function.body)
        } else {
            function.body.clone()
        };
        if has_single_call {
            self.callees[id] = Some(Callee::for_one_call(self.module, body));
            return Ok(());
        }
        body = self.expand(id, body);
        self.passes.run(self.module, &mut body, Privates::Shared, function.offset)?;
        if self.is_worth_inlining(id, &body, calls) {
            self.callees[id] = Some(Callee::for_many_calls(self.module, body));
        } else if !has_early_return {
            // With early returns, the body as it was read is the smaller one to keep.
            function.body = body;
            self.is_optimized[id] = true;
        }
        Ok(())
    }

    fn may_inline(&self, id: FunctionId, function: &Function) -> bool {
        let parameters = function.body.parameters().map(|parameter| &function.body[parameter]);
        function.is_defined
            && !self.module.function_control(id).intersects(FunctionControl::DontInline)
            && parameters.chain([self.module.declared(id)]).all(|inst| self.module.are_droppable(inst.decorations))
    }

    /// If it is, the copies are paid for from the budget.
    fn is_worth_inlining(&mut self, id: FunctionId, body: &Code, calls: usize) -> bool {
        /// `OpFunction`, its type, the label and `OpFunctionEnd`.
        const FUNCTION_OVERHEAD: usize = 4;
        let parameters = body.parameters().len();
        let mut instructions: usize = 0;
        let mut cost = 0;
        for at in body.ids() {
            instructions += usize::from(stays_when_inlined(body, at));
            cost += budget::cost_of_copy(body, at);
        }
        // The return goes too.
        let inlined_size = instructions.saturating_sub(1) * calls;
        // Each call has a store and a load for each argument.
        let called_size = body.len() + FUNCTION_OVERHEAD + calls * (1 + 2 * parameters);
        let is_wanted =
            self.passes.goal == Goal::Speed || self.module.function_control(id).intersects(FunctionControl::Inline);
        if inlined_size > called_size && !is_wanted {
            return false;
        }
        // The first copy takes the place of the function.
        self.passes.budget.spend(cost.saturating_mul(calls - 1))
    }

    /// Expands and optimises the functions that the roots still lead to. Gives the entry points, which are only
    /// expanded.
    fn finish_reachable(&mut self, functions: &mut Functions) -> Result<Vec<FunctionId>, Error> {
        let mut entry_points = Vec::new();
        let mut is_seen = IdMap::filled(false, functions.len());
        let mut work = self.graph.roots.clone();
        while let Some(id) = work.pop() {
            let function = &mut functions[id];
            if std::mem::replace(&mut is_seen[id], true) || !function.is_defined {
                continue;
            }
            let is_entry_point = self.graph.is_only_entry_point(id);
            if !self.is_optimized[id] {
                let body = match &self.callees[id] {
                    // It gave its body away, and then its one call could not be inlined.
                    Some(callee) if function.body.is_empty() => callee.body().clone(),
                    _ => std::mem::take(&mut function.body),
                };
                function.body = self.expand(id, body);
                if !is_entry_point {
                    self.passes.run(self.module, &mut function.body, Privates::Shared, function.offset)?;
                }
            }
            let body = &function.body;
            if is_entry_point {
                entry_points.push(id);
            } else {
                // The entry points do not have to themselves what this function names.
                for &operand in body.ids().flat_map(|at| body.operands(at)) {
                    self.module.share_private(operand);
                }
            }
            if self.graph.has_callees(id) {
                work.extend(named_functions(body));
            }
        }
        Ok(entry_points)
    }
}

fn named_functions(body: &Code) -> impl Iterator<Item = FunctionId> {
    let calls = body.iter().filter(|(_, inst)| inst.op.may_call());
    calls.flat_map(|(at, _)| body.operands(at)).filter_map(|operand| operand.as_function())
}

/// An estimate. An access through a parameter mostly goes with the call, since the argument then becomes a value.
fn stays_when_inlined(body: &Code, at: InstId) -> bool {
    match body[at].op {
        Opcode::DebugDeclare | Opcode::DebugValue | Opcode::DebugFunctionDefinition | Opcode::Else => false,
        Opcode::Core(Op::FunctionParameter) => false,
        Opcode::Core(Op::Load | Op::Store | Op::AccessChain) => !body.root(body.operands(at)[0]).is_inst(),
        _ => true,
    }
}
