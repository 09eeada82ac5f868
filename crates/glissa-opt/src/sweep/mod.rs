//! Dead code elimination. It marks what a body's effects need, and removes the rest: instructions, whole constructs,
//! stores to variables that nothing reads, and components of vectors.
//!
//! Nothing is needed until something that is needed uses it, so values that only feed each other around a loop go too.
//! An instruction needs the construct around it, and a construct needs its markers and its exits.

mod operands;
mod remove;
#[cfg(test)]
mod tests;

use glissa_spirv::Op;
use glissa_ssa::{Code, Decorations, Effect, IdMap, Inst, InstId, Module, Opcode, Value, VariableId};

use self::remove::Fate;
use crate::passes::Privates;

/// What is needed of a result: a bit for each component of a short vector.
type Need = u8;
const NOTHING: Need = 0;
/// All of it, whatever its type.
const ALL: Need = Need::MAX;

fn component(index: usize) -> Need {
    if index < Need::BITS as usize { 1 << index } else { NOTHING }
}

#[derive(Default)]
pub struct Sweep {
    nodes: IdMap<InstId, Node>,
    variables: IdMap<VariableId, Variable>,
    /// Counts the sweeps, so that `variables` need not be cleared for each small function of a large module.
    sweep_number: u32,
    /// The heads of the loops.
    loops: Vec<InstId>,
    /// How many instructions marking has not come to yet. It goes backwards, and so meets most uses before their
    /// definitions.
    unvisited: usize,
    /// The instructions whose need grew after marking had passed them, as it may by the back edge of a loop.
    revisits: Vec<InstId>,
    fates: IdMap<InstId, Fate>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The construct that it needs: the one around it, or for a phi the one that it follows.
    parent: Option<InstId>,
    /// Links two kinds of list: the markers and exits of a construct, from its head, and the stores to one variable.
    next: Option<InstId>,
    need: Need,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    sweep_number: u32,
    /// The first of its stores, until they are found to be needed.
    stores: Option<InstId>,
    is_read: bool,
}

impl Sweep {
    /// Tells whether anything inside a construct was removed. The next rebuild may then do without the construct.
    pub fn run(&mut self, module: &mut Module, code: &mut Code, privates: Privates) -> bool {
        let mut has_thinned = false;
        // A loop that was kept for a read which then proved dead goes in a second sweep.
        for _ in 0..2 {
            self.sweep_number += 1;
            self.variables.grow(module.variable_count(), Variable::default());
            self.unvisited = code.len();
            self.find_roots(module, code, privates);
            self.mark(module, code);
            let has_waiting_loop = self.keep_waiting_loops(module, code);
            self.mark(module, code);
            has_thinned |= self.remove_dead(module, code);
            if !has_waiting_loop {
                break;
            }
        }
        has_thinned
    }

    /// Makes the nodes and their lists, and marks what has an effect.
    fn find_roots(&mut self, module: &Module, code: &Code, privates: Privates) {
        self.nodes.clear_for(code.len());
        self.loops.clear();
        let mut parent = None;
        // The construct whose phis may come next.
        let mut just_ended = None;
        // The open loops that nothing has been seen to leave.
        let mut endless_loops: Vec<InstId> = Vec::new();
        for (at, inst) in code.iter() {
            if inst.op == Op::Phi && just_ended.is_some() {
                self.nodes.push(Node { parent: just_ended, next: None, need: NOTHING });
                continue;
            }
            just_ended = None;
            self.nodes.push(Node { parent, next: None, need: NOTHING });
            if !inst.op.is_control() {
                if let Some(variable) = own_variable_stored(module, code, at, privates) {
                    // It is needed only once the variable is found to be read.
                    self.nodes[at].next = self.variable(variable).stores.replace(at);
                } else if has_effect(inst) {
                    self.need(at, ALL);
                }
            } else if inst.op.opens_construct() {
                if inst.op == Opcode::Loop {
                    self.loops.push(at);
                    endless_loops.push(at);
                }
                parent = Some(at);
            } else if inst.op.is_jump() {
                let construct = code.target(at);
                self.link_to(construct, at);
                // A jump may only name the innermost loop.
                if inst.op == Opcode::Break || code.condition(at).is_some() {
                    endless_loops.pop_if(|head| *head == construct);
                }
            } else if let Some(construct) = parent {
                self.link_to(construct, at);
                if inst.op == Opcode::End {
                    just_ended = parent;
                    parent = self.nodes[construct].parent;
                    // Nothing after such a loop is reached, so it cannot be removed.
                    if endless_loops.pop_if(|head| *head == construct).is_some() {
                        self.need(construct, ALL);
                    }
                }
            }
        }
    }

    /// Adds a marker or an exit to the list of what its construct needs.
    #[inline]
    fn link_to(&mut self, construct: InstId, at: InstId) {
        self.nodes[at].next = self.nodes[construct].next.replace(at);
    }

    /// A loop that reads what other invocations write may be there to wait for them. Tells whether there was one that
    /// nothing else needed.
    fn keep_waiting_loops(&mut self, module: &Module, code: &Code) -> bool {
        if self.loops.iter().all(|&head| self.nodes[head].need != NOTHING) {
            return false;
        }
        let mut has_kept = false;
        let mut open_loops = Vec::new();
        for (at, inst) in code.iter() {
            match inst.op {
                Opcode::Loop => open_loops.push(at),
                Opcode::End => _ = open_loops.pop_if(|head| Some(*head) == self.nodes[at].parent),
                _ => {}
            }
            if let Some(&head) = open_loops.last()
                && self.nodes[head].need == NOTHING
                && reads_shared_memory(module, code, at)
            {
                self.need(head, ALL);
                has_kept = true;
            }
        }
        has_kept
    }

    fn variable(&mut self, id: VariableId) -> &mut Variable {
        let variable = &mut self.variables[id];
        if variable.sweep_number != self.sweep_number {
            *variable = Variable { sweep_number: self.sweep_number, ..Variable::default() };
        }
        variable
    }

    #[inline(always)]
    fn need(&mut self, at: InstId, need: Need) {
        let node = &mut self.nodes[at];
        if need & !node.need != NOTHING {
            node.need |= need;
            if at.index() >= self.unvisited {
                self.revisits.push(at);
            }
        }
    }

    /// Any needed use of a variable but a store to it counts as a read, and needs all its stores.
    #[inline(always)]
    fn need_value(&mut self, value: Value, need: Need) {
        if let Some(at) = value.as_inst() {
            self.need(at, need);
        } else if let Some(variable) = value.as_variable() {
            let variable = self.variable(variable);
            variable.is_read = true;
            let stores = variable.stores.take();
            self.need_list(stores);
        }
    }

    #[inline]
    fn need_list(&mut self, mut next: Option<InstId>) {
        while let Some(at) = next {
            self.need(at, ALL);
            next = self.nodes[at].next;
        }
    }

    /// Passes needs on from each instruction to its operands, until nothing changes.
    fn mark(&mut self, module: &Module, code: &Code) {
        loop {
            let at = match self.revisits.pop() {
                Some(at) => at,
                None if self.unvisited == 0 => return,
                None => {
                    self.unvisited -= 1;
                    InstId::new(self.unvisited)
                }
            };
            let Node { parent, next, need } = self.nodes[at];
            if need == NOTHING {
                continue;
            }
            if let Some(parent) = parent {
                self.need(parent, ALL);
            }
            if code[at].op.opens_construct() {
                self.need_list(next);
            }
            self.mark_operands(module, code, at, need);
        }
    }
}

/// The variable that an instruction stores to, if the store matters only to this function's own reads.
#[inline]
fn own_variable_stored(module: &Module, code: &Code, at: InstId, privates: Privates) -> Option<VariableId> {
    // Memory operands may make it volatile.
    if code[at].op != Op::Store || !code.literals(at).is_empty() {
        return None;
    }
    let variable = code.root(code.operands(at)[0]).as_variable()?;
    privates.owns(module, variable).then_some(variable)
}

#[inline]
fn has_effect(inst: &Inst) -> bool {
    match inst.op {
        Opcode::Erased | Opcode::Alias | Opcode::DebugDeclare | Opcode::DebugValue => false,
        op => matches!(op.effect(), Effect::Anything | Effect::Ends) || inst.decorations.has(Decorations::VOLATILE),
    }
}

fn reads_shared_memory(module: &Module, code: &Code, at: InstId) -> bool {
    match code[at].op {
        Opcode::Core(Op::Load) => module.memory_at(code, code.root(code.operands(at)[0])).is_written_by_others(),
        op => op == Op::ImageRead || op == Op::ImageSparseRead,
    }
}
