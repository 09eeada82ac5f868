//! The call graph: which functions call which, from the entry points down.

use glissa_spirv::Op;
use glissa_spirv::enumerants::Decoration;
use glissa_ssa::{FunctionId, Functions, IdMap, Module, Value};

use crate::Error;

pub struct CallGraph {
    /// The entry points, and the functions that are linked. One may be listed more than once.
    pub roots: Vec<FunctionId>,
    /// Every function that they lead to, each after all that it calls.
    pub callees_first: Vec<FunctionId>,
    nodes: IdMap<FunctionId, Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// How many calls of it there are.
    calls: usize,
    is_entry_point: bool,
    /// It is linked, or is an operand of something other than a call.
    is_address_taken: bool,
    /// It names other functions.
    has_callees: bool,
    visit: Visit,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    NotYet,
    /// The search is among its callees.
    OnPath,
    Done,
}

impl CallGraph {
    pub fn of(module: &Module, functions: &Functions) -> Result<CallGraph, Error> {
        let nodes = IdMap::filled(Node::default(), functions.len());
        let mut graph = CallGraph { roots: Vec::new(), callees_first: Vec::new(), nodes };
        // A function that has a mode must stay, even in a module that forgot to make it an entry point.
        let entry_points = module.preamble.entry_points.iter().map(|entry_point| entry_point.function);
        for function in entry_points.chain(module.preamble.modes.iter().map(|mode| mode.function)) {
            graph.nodes[function].is_entry_point = true;
            graph.roots.push(function);
        }
        for (function, _) in functions.iter() {
            if module.is_decorated(function, Decoration::LinkageAttributes) {
                graph.nodes[function].is_address_taken = true;
                graph.roots.push(function);
            }
        }
        for root in graph.roots.clone() {
            graph.search_from(root, functions)?;
        }
        Ok(graph)
    }

    /// A depth-first search, with a stack of its own since calls may nest without limit.
    fn search_from(&mut self, root: FunctionId, functions: &Functions) -> Result<(), Error> {
        enum Step {
            Enter(FunctionId),
            Leave(FunctionId),
        }
        let mut steps = vec![Step::Enter(root)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(function) => {
                    self.nodes[function].visit = Visit::Done;
                    self.callees_first.push(function);
                }
                Step::Enter(function) => match self.nodes[function].visit {
                    Visit::Done => {}
                    Visit::OnPath => {
                        let problem = "a function calls itself, or calls one that does";
                        return Err(Error::Damaged { offset: functions[function].offset, problem });
                    }
                    Visit::NotYet => {
                        self.nodes[function].visit = Visit::OnPath;
                        steps.push(Step::Leave(function));
                        self.count_calls(function, functions, |callee| steps.push(Step::Enter(callee)))?;
                    }
                },
            }
        }
        Ok(())
    }

    /// Notes each function that a function names, and passes it to `found`.
    fn count_calls(
        &mut self,
        caller: FunctionId,
        functions: &Functions,
        mut found: impl FnMut(FunctionId),
    ) -> Result<(), Error> {
        let body = &functions[caller].body;
        for (at, inst) in body.iter().filter(|(_, inst)| inst.op.may_call()) {
            let is_call = inst.op == Op::FunctionCall;
            // The inliner relies on this even when the verifier has not run.
            if is_call && !has_right_arguments(body.operands(at), functions) {
                let problem = "a call does not match the function that it names";
                return Err(Error::Damaged { offset: functions[caller].offset, problem });
            }
            for (place, operand) in body.operands(at).iter().enumerate() {
                let Some(callee) = operand.as_function() else { continue };
                if is_call && place == 0 {
                    self.nodes[callee].calls += 1;
                } else {
                    self.nodes[callee].is_address_taken = true;
                }
                self.nodes[caller].has_callees = true;
                found(callee);
            }
        }
        Ok(())
    }

    /// How many calls of a function there are.
    pub fn calls_of(&self, function: FunctionId) -> usize {
        self.nodes[function].calls
    }

    pub fn has_callees(&self, function: FunctionId) -> bool {
        self.nodes[function].has_callees
    }

    /// Whether it stays, whatever becomes of its calls.
    pub fn must_stay(&self, function: FunctionId) -> bool {
        self.nodes[function].is_address_taken || self.nodes[function].is_entry_point
    }

    /// Whether it runs only as an entry point, and so exactly once in an invocation.
    pub fn is_only_entry_point(&self, function: FunctionId) -> bool {
        let node = self.nodes[function];
        node.is_entry_point && !node.is_address_taken && node.calls == 0
    }
}

fn has_right_arguments(operands: &[Value], functions: &Functions) -> bool {
    let [callee, arguments @ ..] = operands else { return false };
    callee.as_function().is_some_and(|callee| functions[callee].body.parameters().len() == arguments.len())
}
