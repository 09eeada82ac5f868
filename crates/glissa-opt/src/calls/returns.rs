//! Gives a function one return, at its end, so that it can be inlined.
//!
//! The body goes into a `BLOCK`, and a return becomes an exit from that. From within a loop or a switch it cannot get
//! there at once: it sets a flag and leaves that construct, after which the flag is tested.

use glissa_spirv::Op;

use crate::ir::flow::{self, Condition};
use crate::ir::{Code, Inst, Marks, Module, NoteId, Value};

fn is_return(op: Op) -> bool {
    matches!(op, Op::Return | Op::ReturnValue)
}

pub fn has_early_return(code: &Code) -> bool {
    code.insts.iter().rev().skip(1).any(|inst| is_return(inst.op))
}

/// A construct that a return may leave.
struct Breakable {
    /// In the body that is being read or written.
    head: usize,
    depth: usize,
    is_loop: bool,
    is_left: bool,
}

#[derive(Default)]
struct Nest {
    breakables: Vec<Breakable>,
    depth: usize,
}

impl Nest {
    /// Follows an instruction. If that ends a construct which a return leaves, gives its head.
    fn follow(&mut self, op: Op, position: usize) -> Option<usize> {
        if flow::opens(op) {
            self.depth += 1;
            let breakable = Breakable { head: position, depth: self.depth, is_loop: op == flow::LOOP, is_left: false };
            self.breakables.extend((op != flow::IF).then_some(breakable));
        }
        if op != flow::END {
            return None;
        }
        self.depth -= 1;
        self.breakables.pop_if(|it| it.depth > self.depth).filter(|it| it.is_left).map(|it| it.head)
    }

    /// The construct that a return from here leaves first, unless that is the block around everything.
    fn leave(&mut self) -> Option<usize> {
        let index = self.breakables.iter().rposition(|it| it.is_loop).or(self.breakables.len().checked_sub(1))?;
        self.breakables[index].is_left = true;
        Some(self.breakables[index].head)
    }
}

/// A new way out of a construct may pass by the definition of a value that is used after it. Gives each such value a
/// variable. `None` if one of them cannot go through a phi.
fn spill(module: &mut Module, code: &Code) -> Option<Vec<Value>> {
    let (mut nest, mut variables) = (Nest::default(), vec![Value::NONE; code.len()]);
    // The ranges of the constructs that returns have left so far, in order.
    let mut left: Vec<(usize, usize)> = Vec::new();
    for (position, &inst) in code.insts.iter().enumerate() {
        for value in code.uses(inst).filter(|value| value.is_local() && !left.is_empty()) {
            let (at, ty) = (value.index(), code.insts[value.index()].ty);
            let is_passed = left.get(left.partition_point(|range| range.1 < at)).is_some_and(|range| range.0 < at);
            if is_passed && !variables[at].is_some() {
                module.facts(ty).layout.is_joinable.then_some(())?;
                variables[at] = module.local_variable(ty, code.insts[at].marks.of_copy(), NoteId::NONE);
            }
        }
        let ended = nest.follow(inst.op, position);
        if let Some(head) = ended {
            left.truncate(left.partition_point(|range| range.0 < head));
            left.push((head, position));
        }
        if ended.is_some() || is_return(inst.op) {
            nest.leave();
        }
    }
    Some(variables)
}

/// For a body that has no phis. `result` is the function's result type.
pub fn merge_returns(module: &mut Module, old: &Code, result: Inst) -> Option<Code> {
    let spilled = spill(module, old)?;
    let boolean = module.bool_type();
    let [no, yes] = [false, true].map(|value| module.boolean(value));
    let flag = module.local_variable(boolean, Marks::NONE, NoteId::NONE);
    let value = module.local_variable(result.ty, result.marks.of_copy().with(Marks::PINNED), NoteId::NONE);
    let store = |code: &mut Code, variable, value| code.push(Inst::new(Op::Store, Value::NONE), &[variable, value]);
    let (mut code, mut map, mut nest) =
        (Code::with_capacity(old.len() + 16), Vec::with_capacity(old.len()), Nest::default());
    let (mut block, mut gives_value) = (Value::NONE, false);
    for (position, &inst) in old.insts.iter().enumerate() {
        if !block.is_some() && inst.op != Op::FunctionParameter {
            store(&mut code, flag, no);
            block = code.marker(flow::BLOCK);
        }
        for used in old.uses(inst).filter(|used| used.is_local() && spilled[used.index()].is_some()) {
            map[used.index()] = code.push(Inst::new(Op::Load, old.insts[used.index()].ty), &[spilled[used.index()]]);
        }
        let mapped = |value: Value| if value.is_local() { map[value.index()] } else { value };
        if is_return(inst.op) {
            for &returned in old.operands(&inst) {
                store(&mut code, value, mapped(returned));
                gives_value = true;
            }
            let target = nest.leave().map(Value::local).inspect(|_| _ = store(&mut code, flag, yes));
            map.push(code.exit(flow::BREAK, target.unwrap_or(block), 0, inst.note));
            continue;
        }
        let new = code.push_mapped(inst, old.operands(&inst), mapped);
        map.push(new);
        if spilled[position].is_some() {
            store(&mut code, spilled[position], new);
        }
        if nest.follow(inst.op, new.index()).is_some() {
            let target = nest.leave().map_or(block, Value::local);
            let is_only_way = position + 1 == old.len() || flow::separates(old.op(position + 1));
            let guard = (!is_only_way).then(|| {
                let has_returned = code.push(Inst::new(Op::Load, boolean), &[flag]);
                code.open_if(Condition::of(has_returned), Value(0), NoteId::NONE)
            });
            code.exit(flow::BREAK, target, 0, NoteId::NONE);
            guard.into_iter().for_each(|guard| code.close_guard(guard));
        }
    }
    code.marker(flow::END);
    let returned = gives_value.then(|| code.push(Inst::new(Op::Load, result.ty), &[value]));
    code.push(Inst::new(if gives_value { Op::ReturnValue } else { Op::Return }, Value::NONE), returned.as_slice());
    Some(code)
}
