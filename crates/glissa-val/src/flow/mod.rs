//! The control flow of a function: its graph, the dominance of each use, phis, and structured constructs.

mod constructs;
mod dominators;
mod edges;

use glissa_spirv::enumerants::Capability;
use glissa_spirv::view::Block;
use glissa_spirv::{Id, Instruction, Op};

use self::constructs::Constructs;
use self::dominators::Dominators;
use self::edges::Edges;
use crate::check::{Check, Outcome, Place};
use crate::form::Role;
use crate::module::{Module, Stages};

/// The index of a block in its function.
type Node = u32;

/// The tables for one function. They are kept from one to the next, for their room.
#[derive(Default)]
pub struct Graph {
    /// The branches.
    successors: Edges,
    predecessors: Edges,
    /// The branches, and the edges from each header to its merge block and continue target.
    structural: Edges,
    structural_predecessors: Edges,
    dominators: Dominators,
    constructs: Constructs,
    /// For each block, the offset of the last phi or branch that has named it.
    marks: Vec<usize>,
}

/// The function that is being checked.
struct Function<'a> {
    module: &'a Module<'a>,
    blocks: &'a [Block],
    first_block: u32,
}

impl<'a> Function<'a> {
    /// The block that a label of this function starts.
    fn node(&self, label: Id) -> Option<Node> {
        let facts = self.module.facts(label);
        let node = facts.block.checked_sub(self.first_block)?;
        (facts.role == Role::Label && (node as usize) < self.blocks.len()).then_some(node)
    }

    fn label(&self, node: Node) -> Id {
        self.at_label(node).inst.id
    }

    fn at_label(&self, node: Node) -> Check<'a> {
        self.module.at_offset(self.blocks[node as usize].label)
    }

    fn at_terminator(&self, node: Node) -> Check<'a> {
        self.module.at_offset(self.blocks[node as usize].terminator)
    }

    fn merge_instruction(&self, node: Node) -> Option<Instruction<'a>> {
        self.blocks[node as usize].merge.map(|offset| self.module.view.at(offset))
    }
}

pub fn check_function(module: &Module, index: usize, graph: &mut Graph) {
    let blocks = module.view.blocks(&module.view.functions()[index]);
    let function = Function { module, blocks, first_block: module.uses[index].first_block };
    if blocks.is_empty() || connect(&function, graph).is_err() {
        return;
    }

    // Dominance by the branches alone: of uses, of the order of blocks, and of the values of phis.
    graph.dominators.find(&graph.successors, &graph.predecessors);
    let dominators = &graph.dominators;
    for crossing in &module.uses[index].crossings {
        if dominators.is_reachable(crossing.used_in) && !dominators.dominates(crossing.defined_in, crossing.used_in) {
            let c = module.at_offset(crossing.offset as usize);
            c.error(format_args!("the definition of %{} does not dominate this use", crossing.id));
        }
    }
    for (node, block) in (0..).zip(blocks) {
        if let Some(dominator) = graph.dominators.parent(node).filter(|&dominator| dominator > node) {
            let label = function.label(dominator);
            function.at_label(node).error(format_args!("a block cannot come before %{label}, which dominates it"));
        }
        let phis = module.view.contents(block).filter(|inst| inst.op == Op::Phi).take(block.phis as usize);
        for phi in phis {
            let _ = check_phi(&module.at(phi), node, &function, graph);
        }
    }

    // Constructs go by structural dominance, which also follows the edges to merge blocks and continue targets.
    if module.has(Capability::Shader) {
        graph.structural.reverse_into(&mut graph.structural_predecessors);
        graph.dominators.find(&graph.structural, &graph.structural_predecessors);
        let is_structured = graph.constructs.check(&function, &graph.successors, &graph.dominators).is_ok();
        if is_structured && module.entry_points.stages[index].intersects(Stages::MAXIMALLY_RECONVERGES) {
            graph.constructs.check_reconvergence(&function, &graph.predecessors);
        }
    }
}

/// Makes the edges. Each occurs once, however often a switch names its target.
fn connect(function: &Function, graph: &mut Graph) -> Outcome {
    graph.successors.clear();
    graph.structural.clear();
    graph.marks.clear();
    graph.marks.resize(function.blocks.len(), 0);
    let mut outcome = Ok(());
    let mut target = |c: &Check, label: Id| match function.node(label) {
        Some(node @ 1..) => Some(node),
        found => {
            let problem =
                if found.is_some() { "is the function's first block" } else { "is no block of this function" };
            outcome = Err(c.error(format_args!("the target %{label} {problem}")));
            None
        }
    };
    for node in 0..function.blocks.len() as Node {
        if let Some(merge) = function.merge_instruction(node) {
            let labels = &merge.operands[..if merge.op == Op::LoopMerge { 2 } else { 1 }];
            for to in labels.iter().filter_map(|&label| target(&function.module.at(merge), label)) {
                graph.structural.add(to);
            }
        }
        let c = function.at_terminator(node);
        for to in function.module.view.successors(&c.inst).filter_map(|label| target(&c, label)) {
            if std::mem::replace(&mut graph.marks[to as usize], c.inst.offset) != c.inst.offset {
                graph.successors.add(to);
                graph.structural.add(to);
            }
        }
        graph.successors.end_node();
        graph.structural.end_node();
    }
    graph.successors.reverse_into(&mut graph.predecessors);
    outcome
}

fn check_phi(c: &Check, node: Node, function: &Function, graph: &mut Graph) -> Outcome {
    let pairs = c.inst.operands.as_chunks().0;
    let predecessors = graph.predecessors.of(node);
    require!(
        c,
        pairs.len() == predecessors.len(),
        "the block has {} predecessors, and a phi needs a value for each",
        predecessors.len()
    );
    for &predecessor in predecessors {
        graph.marks[predecessor as usize] = c.inst.offset;
    }
    for &[value, label] in pairs {
        require!(c, c.type_of(value) == c.result_type(), "%{value} must have the result type");
        let parent = function.node(label).filter(|&parent| graph.marks[parent as usize] == c.inst.offset);
        let Some(parent) = parent else { return c.fail(format_args!("%{label} is no predecessor, or is named twice")) };
        graph.marks[parent as usize] = 0;
        let facts = c.facts(value);
        if facts.role != Role::GlobalVariable
            && graph.dominators.is_reachable(parent)
            && let Some(home) = facts.block.checked_sub(function.first_block)
        {
            require!(
                c,
                graph.dominators.dominates(home, parent),
                "the definition of %{value} does not dominate %{label}"
            );
        }
    }
    Ok(())
}
