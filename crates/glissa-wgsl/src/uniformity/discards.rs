//! Finds the loops that a discarded fragment must leave.
//!
//! In WGSL it goes on as a helper, so `if (step <= 0.0) discard; for (t = 0.0; t < 1.0; t += step)` would never end. But
//! its neighbours' derivatives need it, so it leaves only the loops in which the fragments may part anyway.

use glissa_spirv::Op;
use glissa_ssa::{Code, FunctionId, Functions, IdMap, InstId, Module, Opcode};

use super::truth::Truth;
use crate::usage::{Usage, callee_of};

/// Each is a function and the head of a loop in it.
pub type Loops = rustc_hash::FxHashSet<(FunctionId, InstId)>;

fn is_discard(op: Opcode) -> bool {
    op == Op::Kill || op == Op::TerminateInvocation
}

pub fn loops_to_leave(module: &Module, functions: &Functions, usage: &Usage) -> Loops {
    let mut loops = loops_after_discard(functions, usage);
    // If the flow is too intricate to tell, all of them are left.
    if !loops.is_empty()
        && let Ok(truth) = Truth::of(module, functions, usage)
    {
        loops.retain(|&(function, head)| truth.is_divergent_loop(function, head));
    }
    loops
}

fn loops_after_discard(functions: &Functions, usage: &Usage) -> Loops {
    let mut loops = Loops::default();
    if !usage.has_side_effects {
        return loops;
    }
    // By function: the first position at which the fragment may have been discarded.
    let mut starts: IdMap<FunctionId, Option<InstId>> = IdMap::filled(None, functions.len());
    for &function in &usage.callees_first {
        starts[function] = first_after_discard(&functions[function].body, |callee| starts[callee].is_some());
    }
    for &function in usage.callees_first.iter().rev() {
        let code = &functions[function].body;
        let Some(start) = starts[function] else { continue };
        for at in start.until(code.end()) {
            if code[at].op == Opcode::Loop {
                loops.insert((function, at));
            } else if let Some(callee) = callee_of(code, at) {
                starts[callee] = Some(InstId::FIRST);
            }
        }
    }
    loops
}

/// The loops around a `discard` count as after it, since they may go round again.
fn first_after_discard(code: &Code, discards: impl Fn(FunctionId) -> bool) -> Option<InstId> {
    let mut open: Vec<InstId> = Vec::new();
    for at in code.ids() {
        let op = code[at].op;
        if op.opens_construct() {
            open.push(at);
        } else if op == Opcode::End {
            open.pop();
        } else if is_discard(op) || callee_of(code, at).is_some_and(&discards) {
            let outermost_loop = open.iter().find(|&&head| code[head].op == Opcode::Loop);
            return Some(outermost_loop.copied().unwrap_or(at + 1));
        }
    }
    None
}
