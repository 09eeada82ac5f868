//! Refuses a barrier that WGSL's own analysis of uniformity would refuse. No directive turns that analysis off.
//!
//! This one is coarser, and so errs only towards refusing: a variable that varies anywhere in a function varies
//! everywhere in it, and so does a parameter that varies at any call.

use glissa_spirv::Op;
use glissa_ssa::{Code, Control, ExitKind, FunctionId, Functions, InstId, Module, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::usage::{Usage, is_atomic, is_subgroup};
use crate::{Result, refuse};

/// Each round makes something more vary. Real shaders need a few.
const MOST_ROUNDS: usize = 64;

struct Construct {
    head: InstId,
    was_divergent: bool,
    /// Whether its regions start in divergent flow.
    starts_divergent: bool,
    /// Whether an earlier region has ended in divergent flow.
    has_diverged: bool,
    /// The outermost construct that a jump from within it leads to. The function counts as the first position.
    outermost_target: InstId,
}

struct Walk<'a> {
    module: &'a Module,
    usage: &'a Usage,
    code: &'a Code,
    /// The results, the variables and the heads of the loops that vary, by their keys.
    varying: FxHashSet<u32>,
    open: Vec<Construct>,
    is_divergent: bool,
    /// The parameters of callees that get varying arguments.
    passed: Vec<(FunctionId, usize)>,
}

pub fn check(module: &Module, functions: &Functions, usage: &Usage) -> Result<()> {
    let mut varying_parameters: Vec<Vec<usize>> = vec![Vec::new(); functions.len()];
    for &function in usage.callees_first.iter().rev().filter(|&&it| usage.functions[it].has_barrier) {
        let varying =
            varying_parameters[function.index()].iter().map(|&it| Value::from(InstId::new(it)).key()).collect();
        let code = &functions[function].body;
        let mut walk = Walk { module, usage, code, varying, open: Vec::new(), is_divergent: false, passed: Vec::new() };
        walk.until_settled()?;
        for (callee, index) in walk.passed {
            varying_parameters[callee.index()].push(index);
        }
    }
    Ok(())
}

impl Walk<'_> {
    fn until_settled(&mut self) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let known = self.varying.len();
            self.is_divergent = false;
            self.passed.clear();
            for at in self.code.ids() {
                match self.code.control(at) {
                    Some(control) => self.follow(at, control),
                    None => self.compute(at).map_err(|refusal| refusal.at(self.code[at].debug))?,
                }
            }
            if self.varying.len() == known {
                return Ok(());
            }
        }
        refuse("the flow around a barrier is too intricate to prove it uniform, as WGSL demands")
    }

    fn varies(&self, value: Value) -> bool {
        let own = |value: Value| {
            self.varying.contains(&value.key())
                || value.as_variable().is_some_and(|it| self.usage.varies(self.module, it))
        };
        own(value) || own(self.code.root(value))
    }

    fn compute(&mut self, at: InstId) -> Result<()> {
        let op = self.code[at].op;
        let operands = self.code.operands(at);
        let callee = if op == Op::FunctionCall { operands.first().and_then(|it| it.as_function()) } else { None };
        let called = callee.map(|it| &self.usage.functions[it]);
        if self.is_divergent && (op == Op::ControlBarrier || called.is_some_and(|it| it.has_barrier)) {
            return refuse(
                "WGSL allows a barrier only where it can prove that the whole workgroup gets there; the conditions \
                 before it may depend only on constants, uniforms, `readonly` buffers and the workgroup's id",
            );
        }
        if op.is_return() {
            self.jump_to(InstId::FIRST);
        }
        if let Some(callee) = callee {
            for (index, &argument) in operands[1..].iter().enumerate() {
                if self.varies(argument) {
                    self.passed.push((callee, index));
                }
            }
        }
        let is_source = matches!(op, Opcode::Core(op) if is_atomic(op) || is_subgroup(op) || op == Op::ImageRead)
            || called.is_some_and(|it| it.reads_varying);
        if is_source || self.is_divergent || operands.iter().any(|&operand| self.varies(operand)) {
            self.varying.insert(Value::from(at).key());
            self.varying.extend(self.usage.written_by(self.code, at).map(|pointer| self.code.root(pointer).key()));
        }
        Ok(())
    }

    fn jump_to(&mut self, target: InstId) {
        if let Some(innermost) = self.open.last_mut() {
            innermost.outermost_target = innermost.outermost_target.min(target);
        }
    }

    fn follow(&mut self, at: InstId, control: Control) {
        match control {
            Control::If { condition, .. } => self.open(at, self.varies(condition.value)),
            Control::Switch { selector, .. } => self.open(at, self.varies(selector)),
            Control::Loop { .. } | Control::Block => self.open(at, self.varying.contains(&Value::from(at).key())),
            Control::Else => {
                if let Some(innermost) = self.open.last_mut() {
                    innermost.has_diverged = self.is_divergent;
                    self.is_divergent = innermost.starts_divergent;
                }
            }
            Control::Case { .. } | Control::Continuing | Control::Exit { kind: ExitKind::FallThrough, .. } => {}
            // Positions count from 1 here, so that a construct at the start differs from the function.
            Control::Exit { construct, .. } => self.jump_to(construct + 1),
            Control::Repeat { construct, way_out } => {
                if self.is_divergent || way_out.is_some_and(|it| self.varies(it.stay.value)) {
                    self.varying.insert(Value::from(construct).key());
                }
            }
            Control::End => {
                let Some(ended) = self.open.pop() else { return };
                // Invocations meet again only after a construct that nothing jumps out of.
                let is_left = ended.outermost_target <= ended.head;
                self.is_divergent = if is_left { self.is_divergent || ended.has_diverged } else { ended.was_divergent };
                self.jump_to(ended.outermost_target);
            }
        }
    }

    fn open(&mut self, head: InstId, varies: bool) {
        let was_divergent = self.is_divergent;
        self.is_divergent |= varies;
        self.open.push(Construct {
            head,
            was_divergent,
            starts_divergent: self.is_divergent,
            has_diverged: false,
            outermost_target: head + 1,
        });
    }
}
