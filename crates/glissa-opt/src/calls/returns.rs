//! Gives a function one return, at its end, so that it can be inlined.
//!
//! The body goes into a `Block`, and a return becomes a store of the result and a break from that block. From within a
//! loop or a switch, SPIR-V allows no such break. There a return sets a flag and breaks from that construct, and the
//! flag is tested after it:
//!
//! ```text
//! loop { if (c) return x; }    becomes    block { loop { if (c) { result = x; done = true; break; } }
//! return y;                                       if (done) break; result = y; break; }
//!                                         return result;
//! ```

use glissa_spirv::Op;
use glissa_ssa::{
    Code, Condition, Control, DebugId, Decorations, ExitKind, FunctionId, IdMap, Inst, InstId, Module, Opcode, TypeId,
    Value, VariableId,
};

pub fn has_early_return(code: &Code) -> bool {
    // The last instruction does not count.
    code.iter().rev().skip(1).any(|(_, inst)| inst.op.is_return())
}

/// The loops and switches around an instruction, as a body is walked.
#[derive(Default)]
struct Nesting {
    breakables: Vec<Breakable>,
    /// How many constructs of any kind are open.
    depth: usize,
}

struct Breakable {
    head: InstId,
    depth: usize,
    /// A return breaks from it.
    is_left: bool,
}

impl Nesting {
    /// Follows an instruction. If that ends a construct which a return breaks from, gives its head.
    fn follow(&mut self, op: Opcode, at: InstId) -> Option<InstId> {
        if op.opens_construct() {
            self.depth += 1;
            if op != Opcode::If {
                self.breakables.push(Breakable { head: at, depth: self.depth, is_left: false });
            }
        } else if op == Opcode::End {
            self.depth -= 1;
            let ended = self.breakables.pop_if(|breakable| breakable.depth > self.depth)?;
            return ended.is_left.then_some(ended.head);
        }
        None
    }

    /// The construct that a return from here breaks from first, unless that is the block around everything.
    ///
    /// SPIR-V would let it break from a loop across a switch, but naga takes that for a break from the switch.
    fn leave(&mut self) -> Option<InstId> {
        let innermost = self.breakables.last_mut()?;
        innermost.is_left = true;
        Some(innermost.head)
    }
}

/// A new way out of a construct may pass by the definition of a value that is used after the construct. That value no
/// longer dominates its use, so it gets a variable. `None` if one of them could never become a phi again.
fn spill(module: &mut Module, code: &Code) -> Option<IdMap<InstId, Option<VariableId>>> {
    let mut variables = IdMap::filled(None, code.len());
    let mut nesting = Nesting::default();
    // The head and the end of each outermost construct that returns have left so far, in order.
    let mut left: Vec<(InstId, InstId)> = Vec::new();
    for (at, inst) in code.iter() {
        if !left.is_empty() {
            for used in code.operands(at).iter().filter_map(|operand| operand.as_inst()) {
                let around = left.get(left.partition_point(|&(_, end)| end < used));
                if around.is_some_and(|&(head, _)| head < used) && variables[used].is_none() {
                    let Inst { ty, decorations, .. } = code[used];
                    if !module[ty].contents.allows_phi {
                        return None;
                    }
                    variables[used] = Some(module.add_local(ty, decorations.of_copy(), None));
                }
            }
        }
        let ended = nesting.follow(inst.op, at);
        if let Some(head) = ended {
            left.truncate(left.partition_point(|&(other, _)| other < head));
            left.push((head, at));
        }
        // The test of the flag after a construct leaves the next one, as a return does.
        if ended.is_some() || inst.op.is_return() {
            nesting.leave();
        }
    }
    Some(variables)
}

/// For a body that has no phis, as it was read. `None` if it cannot be done.
pub fn merge_returns(module: &mut Module, function: FunctionId, old: &Code) -> Option<Code> {
    let spilled = spill(module, old)?;
    let boolean = module.bool_type();
    let no = module.boolean(false);
    let yes = module.boolean(true);
    let done = module.add_local(boolean, Decorations::NONE, None);
    let Inst { ty: result_type, decorations, .. } = *module.declared(function);
    let result = module.add_phi_variable(result_type, decorations.of_copy());

    let mut code = Code::with_capacity(old.len() + 16);
    let mut copies: IdMap<InstId, InstId> = IdMap::with_capacity(old.len());
    for parameter in old.parameters() {
        copies.push(code.push(old[parameter], &[]));
    }
    store(&mut code, done, no);
    let block = code.push_marker(Control::Block);
    let mut merger = Merger { old, code, copies, spilled, nesting: Nesting::default(), block, done, boolean };
    let mut returns_value = false;
    for at in merger.copies.next_id().until(old.end()) {
        merger.reload_operands(at);
        if !old[at].op.is_return() {
            merger.copy(at);
            continue;
        }
        if let &[returned] = old.operands(at) {
            store(&mut merger.code, result, copy_of(&merger.copies, returned));
            returns_value = true;
        }
        merger.break_for_return(yes, old[at].debug);
    }

    let mut code = merger.code;
    code.push_marker(Control::End);
    if returns_value {
        let value = code.push(Inst::new(Op::Load, result_type), &[result.into()]);
        code.push(Inst::without_result(Op::ReturnValue), &[value.into()]);
    } else {
        code.push(Inst::without_result(Op::Return), &[]);
    }
    Some(code)
}

/// Copies the old body into the block.
struct Merger<'m> {
    old: &'m Code,
    code: Code,
    /// The new position of each old instruction so far. For one that is spilled, it is that of its latest load.
    copies: IdMap<InstId, InstId>,
    spilled: IdMap<InstId, Option<VariableId>>,
    nesting: Nesting,
    block: InstId,
    /// The flag that a return from within a loop or a switch sets, and its type.
    done: VariableId,
    boolean: TypeId,
}

impl Merger<'_> {
    /// Loads those operands of an old instruction that are spilled.
    fn reload_operands(&mut self, at: InstId) {
        for used in self.old.operands(at).iter().filter_map(|operand| operand.as_inst()) {
            if let Some(variable) = self.spilled[used] {
                self.copies[used] = self.code.push(Inst::new(Op::Load, self.old[used].ty), &[variable.into()]);
            }
        }
    }

    /// `yes` is the constant `true`.
    fn break_for_return(&mut self, yes: Value, debug: Option<DebugId>) {
        let construct = self.nesting.leave();
        if construct.is_some() {
            store(&mut self.code, self.done, yes);
        }
        self.copies.push(push_break(&mut self.code, construct.unwrap_or(self.block), debug));
    }

    /// For any instruction but a return.
    fn copy(&mut self, at: InstId) {
        let old = self.old;
        let copy = self.code.push_mapped(old[at], old, at, |operand| copy_of(&self.copies, operand));
        self.copies.push(copy);
        if let Some(variable) = self.spilled[at] {
            store(&mut self.code, variable, copy.into());
        }
        if self.nesting.follow(old[at].op, copy).is_some() {
            self.break_again_if_done(at);
        }
    }

    /// Follows the `End` of a construct that a return has left. `end` is its old position.
    fn break_again_if_done(&mut self, end: InstId) {
        let code = &mut self.code;
        let outer = self.nesting.leave().unwrap_or(self.block);
        // If the region stops here, nothing but a return left the construct.
        if end + 1 == self.old.end() || self.old.op(end + 1).ends_region() {
            push_break(code, outer, None);
        } else {
            let is_done = code.push(Inst::new(Op::Load, self.boolean), &[self.done.into()]);
            let guard = code.push_if(Condition::of(is_done.into()), None);
            push_break(code, outer, None);
            code.close_guard(guard);
        }
    }
}

fn copy_of(copies: &IdMap<InstId, InstId>, operand: Value) -> Value {
    operand.as_inst().map_or(operand, |used| copies[used].into())
}

fn store(code: &mut Code, variable: VariableId, value: Value) {
    code.push(Inst::without_result(Op::Store), &[variable.into(), value]);
}

/// The body has no phis, so the edge needs no number.
fn push_break(code: &mut Code, construct: InstId, debug: Option<DebugId>) -> InstId {
    code.push_exit(ExitKind::Break, construct, 0, debug)
}
