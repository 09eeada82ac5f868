//! Which functions call which, from the entry points down.

use glissa_spirv::{Decoration, Op};

use crate::error::{Result, Stop};
use crate::ir::{Function, Module, Value, effects};

pub struct Graph {
    /// The entry points, and the functions that are linked.
    pub roots: Vec<usize>,
    /// Every function that they lead to.
    pub callees_first: Vec<usize>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    calls: usize,
    is_entry_point: bool,
    /// It is linked, or is an operand of something other than a call.
    is_named: bool,
    has_calls: bool,
    is_entered: bool,
    is_left: bool,
}

#[inline]
pub fn function_index(module: &Module, global: Value) -> Option<usize> {
    (module.global(global).0.op == Op::Function).then(|| module.facts(global).bits as usize)
}

impl Graph {
    pub fn of(module: &Module, functions: &[Function]) -> Result<Graph> {
        let mut graph =
            Graph { roots: Vec::new(), callees_first: Vec::new(), nodes: vec![Node::default(); functions.len()] };
        for (op, words) in module.preamble.iter().map(|&offset| module.input_at(offset as usize)) {
            let function = match op {
                Op::EntryPoint => words[1],
                Op::ExecutionMode | Op::ExecutionModeId => words[0],
                _ => continue,
            };
            if let Some(index) = function_index(module, module.named_by(function)) {
                graph.nodes[index].is_entry_point = true;
                graph.roots.push(index);
            }
        }
        for (index, function) in functions.iter().enumerate() {
            if module.is_decorated(function.global, Decoration::LinkageAttributes) {
                graph.nodes[index].is_named = true;
                graph.roots.push(index);
            }
        }
        for root in graph.roots.clone() {
            graph.visit(module, functions, root)?;
        }
        Ok(graph)
    }

    fn visit(&mut self, module: &Module, functions: &[Function], root: usize) -> Result<()> {
        // Each function, and whether all that it leads to has been visited.
        let mut work = vec![(root, false)];
        while let Some((index, is_done)) = work.pop() {
            let (node, function) = (&mut self.nodes[index], &functions[index]);
            let damaged = |problem| Stop::Damaged(function.offset, problem);
            if is_done {
                node.is_left = true;
                self.callees_first.push(index);
            } else if node.is_entered && !node.is_left {
                return Err(damaged("a function calls itself, or calls one that does"));
            } else if !std::mem::replace(&mut node.is_entered, true) {
                work.push((index, true));
                for &inst in function.body.insts.iter().filter(|inst| effects::may_call(inst.op)) {
                    let operands = function.body.operands(&inst);
                    if inst.op == Op::FunctionCall && !fits(module, functions, operands) {
                        return Err(damaged("a call does not match the function that it names"));
                    }
                    for (place, value) in function.body.uses(inst).enumerate() {
                        let Some(callee) = function_index(module, value) else { continue };
                        let is_call = inst.op == Op::FunctionCall && place == 0;
                        self.nodes[callee].calls += usize::from(is_call);
                        self.nodes[callee].is_named |= !is_call;
                        self.nodes[index].has_calls = true;
                        work.push((callee, false));
                    }
                }
            }
        }
        Ok(())
    }

    pub fn calls_of(&self, function: usize) -> usize {
        self.nodes[function].calls
    }

    pub fn has_calls(&self, function: usize) -> bool {
        self.nodes[function].has_calls
    }

    /// Whether it stays, whatever becomes of its calls.
    pub fn is_named(&self, function: usize) -> bool {
        self.nodes[function].is_named || self.nodes[function].is_entry_point
    }

    pub fn is_only_entry_point(&self, function: usize) -> bool {
        let node = self.nodes[function];
        node.is_entry_point && !node.is_named && node.calls == 0
    }
}

fn fits(module: &Module, functions: &[Function], operands: &[Value]) -> bool {
    function_index(module, operands[0]).is_some_and(|callee| {
        let parameters = functions[callee].body.insts.iter().take_while(|inst| inst.op == Op::FunctionParameter);
        parameters.count() + 1 == operands.len()
    })
}
