//! Decides which functions are inlined, and optimises each in its turn.
//!
//! A function with one call is inlined as it was read. One with more is optimised first, once, and is inlined if its
//! size allows. What is left is optimised last, and the entry points after all others, since only then is it known which
//! private variables they have to themselves.

mod graph;
mod inline;
mod returns;

use glissa_spirv::{FunctionControl, Op};

use self::graph::{Graph, function_index};
use self::inline::{Inlinable, Inliner};
use crate::Goal;
use crate::error::Result;
use crate::ir::{Code, Function, Memory, Module, Value, effects, flow};
use crate::passes::Passes;
use crate::rebuild::Privates;

pub fn optimize(module: &mut Module, functions: &mut [Function], passes: &mut Passes) -> Result<Vec<Value>> {
    let graph = Graph::of(module, functions)?;
    let mut plan = Plan {
        module,
        passes,
        inliner: Inliner::default(),
        inlinable: Vec::new(),
        is_final: vec![false; functions.len()],
    };
    plan.inlinable.resize_with(functions.len(), || None);
    for &index in &graph.callees_first {
        plan.prepare(index, &mut functions[index], &graph)?;
    }
    let mut work: Vec<usize> = graph.roots.clone();
    let mut is_seen = vec![false; functions.len()];
    let mut entry_points = Vec::new();
    while let Some(index) = work.pop() {
        let function = &mut functions[index];
        if std::mem::replace(&mut is_seen[index], true) || !function.is_defined {
            continue;
        }
        let is_entry_point = graph.is_only_entry_point(index);
        if !plan.is_final[index] {
            let read = plan.inlinable[index].as_ref().filter(|_| function.body.len() == 0).map(|it| it.body().clone());
            function.body =
                plan.expand(read.unwrap_or_else(|| std::mem::take(&mut function.body)), graph.has_calls(index));
            if !is_entry_point {
                plan.passes.run(plan.module, &mut function.body, Privates::Shared, function.offset)?;
            }
        }
        if is_entry_point {
            entry_points.push(index);
        } else {
            plan.share_privates(&function.body);
        }
        if graph.has_calls(index) {
            let calls = function.body.insts.iter().filter(|inst| effects::may_call(inst.op));
            let globals = calls.flat_map(|&inst| function.body.uses(inst));
            work.extend(globals.filter_map(|global| function_index(plan.module, global)));
        }
    }
    drop((plan.inliner, plan.inlinable));
    for index in entry_points {
        let function = &mut functions[index];
        plan.passes.run(plan.module, &mut function.body, Privates::Own, function.offset)?;
    }
    Ok(graph.roots.iter().map(|&index| functions[index].global).collect())
}

struct Plan<'p, 'a> {
    module: &'p mut Module<'a>,
    passes: &'p mut Passes,
    inliner: Inliner,
    inlinable: Vec<Option<Inlinable>>,
    /// Whether a function's own body is optimised already.
    is_final: Vec<bool>,
}

impl Plan<'_, '_> {
    fn expand(&mut self, body: Code, has_calls: bool) -> Code {
        if has_calls { self.inliner.expand(self.module, &body, &self.inlinable) } else { body }
    }

    /// The function keeps the body that it was read with, in case a call of it stays, unless it is no different from the
    /// one that is inlined.
    fn prepare(&mut self, index: usize, function: &mut Function, graph: &Graph) -> Result<()> {
        let (declaration, operands) = self.module.global(function.global);
        let (control, calls) = (operands[0].0, graph.calls_of(index));
        if calls == 0 || !function.is_defined || control & FunctionControl::DontInline != 0 {
            return Ok(());
        }
        let parameters = function.body.insts.iter().take_while(|inst| inst.op == Op::FunctionParameter);
        if !parameters.chain([&declaration]).all(|inst| self.module.may_vanish(inst.marks)) {
            return Ok(());
        }
        let has_early_return = returns::has_early_return(&function.body);
        let is_single = calls == 1 && !graph.is_named(index);
        let body = match has_early_return {
            true => returns::merge_returns(self.module, &function.body, declaration),
            false if is_single => Some(std::mem::take(&mut function.body)),
            false => Some(function.body.clone()),
        };
        let Some(mut body) = body else { return Ok(()) };
        if !is_single {
            body = self.expand(body, graph.has_calls(index));
            self.passes.run(self.module, &mut body, Privates::Shared, function.offset)?;
            if !self.is_worth_inlining(&body, calls, control) {
                if !has_early_return && !graph.is_only_entry_point(index) {
                    (function.body, self.is_final[index]) = (body, true);
                }
                return Ok(());
            }
        }
        self.inlinable[index] = Some(Inlinable::new(self.module, body, !is_single));
        Ok(())
    }

    fn is_worth_inlining(&mut self, body: &Code, calls: usize, control: u32) -> bool {
        let parameters = body.insts.iter().take_while(|inst| inst.op == Op::FunctionParameter).count();
        // Loads and stores through parameters mostly go with the call, and so do the caller's for each argument.
        let is_access = |position| {
            matches!(body.op(position), Op::Load | Op::Store | Op::AccessChain)
                && crate::rebuild::root(body, body.get(position).1[0]).is_local()
        };
        let weight = |position| match body.op(position) {
            flow::DESCRIBE | flow::DEFINITION | flow::ELSE => 0,
            _ => usize::from(!is_access(position)),
        };
        let size = (parameters..body.len()).map(weight).sum::<usize>().saturating_sub(1);
        let is_smaller = size * calls <= body.len() + 4 + calls * (1 + 2 * parameters);
        let is_wanted = self.passes.goal == Goal::Speed || control & FunctionControl::Inline != 0;
        (is_smaller || is_wanted) && self.passes.spend(body.len() * (calls - 1))
    }

    /// The entry points do not have to themselves what another function names.
    fn share_privates(&mut self, body: &Code) {
        for global in body.insts.iter().flat_map(|&inst| body.uses(inst)) {
            if self.module.facts(global).memory == Memory::Private {
                self.module.facts_mut(global).memory = Memory::Shared;
            }
        }
    }
}
