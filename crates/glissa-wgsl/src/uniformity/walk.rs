//! Follows values that differ between invocations through one function, and the flow that they make divergent.
//!
//! It errs only towards "varies": a variable that varies anywhere in a function varies everywhere in it, and so does a
//! parameter that varies at any call.

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;
use glissa_ssa::{Code, Control, ExitKind, FunctionId, InstId, Module, Opcode, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::usage::{Usage, callee_of};
use crate::{Result, refuse};

/// Each round makes something more vary. Real shaders need a few.
pub const MOST_ROUNDS: usize = 64;

/// What varies whatever its operands are.
pub trait Sources {
    fn variable_varies(&self, variable: VariableId) -> bool;
    fn result_varies(&self, op: Op) -> bool;
    fn call_varies(&self, callee: FunctionId) -> bool;
}

/// What holds when a function is entered.
#[derive(Clone, Default)]
pub struct Start {
    /// The parameters that vary.
    pub varying: FxHashSet<Value>,
    pub is_divergent: bool,
}

/// A barrier in divergent flow, and the branch that made the flow so.
#[derive(Clone, Copy)]
pub struct Hazard {
    pub barrier: InstId,
    pub branch: InstId,
}

/// What a walk has found.
#[derive(Default)]
pub struct Walk {
    /// The first, if there are several.
    pub hazard: Option<Hazard>,
    /// Each is a callee and its parameter.
    pub varying_arguments: Vec<(FunctionId, InstId)>,
    pub divergent_callees: Vec<FunctionId>,
    /// The private globals that get a varying value.
    pub varying_globals: Vec<Value>,
    pub varying_branches: FxHashSet<InstId>,
    /// The heads of the loops that repeat in divergent flow.
    pub divergent_loops: FxHashSet<InstId>,
}

/// The branch that has parted the invocations, or `None` where the flow is uniform.
type Divergence = Option<InstId>;

struct Construct {
    head: InstId,
    before: Divergence,
    at_start_of_regions: Divergence,
    at_end_of_first_region: Divergence,
    /// The outermost construct that a jump from within it leads to, plus 1. The function counts as the first position.
    outermost_target: InstId,
}

struct Walker<'a> {
    module: &'a Module,
    usage: &'a Usage,
    code: &'a Code,
    sources: &'a dyn Sources,
    broadcasts: &'a [InstId],
    /// The results and the variables that vary.
    varying: FxHashSet<Value>,
    /// The loops that repeat in divergent flow, each with the branch that causes it.
    divergent_loops: FxHashMap<InstId, InstId>,
    open: Vec<Construct>,
    divergence: Divergence,
    found: Walk,
}

pub fn too_intricate<T>() -> Result<T> {
    refuse("the flow around a barrier is too intricate to prove it uniform, as WGSL demands")
}

impl Walk {
    /// Each of `broadcasts` is a branch that counts as uniform, and as a barrier.
    pub fn over(
        module: &Module,
        usage: &Usage,
        code: &Code,
        sources: &dyn Sources,
        start: &Start,
        broadcasts: &[InstId],
    ) -> Result<Walk> {
        let mut walker = Walker {
            module,
            usage,
            code,
            sources,
            broadcasts,
            varying: start.varying.clone(),
            divergent_loops: FxHashMap::default(),
            open: Vec::new(),
            divergence: None,
            found: Walk::default(),
        };
        for _ in 0..MOST_ROUNDS {
            let known = walker.varying.len() + walker.divergent_loops.len();
            walker.divergence = start.is_divergent.then_some(InstId::FIRST);
            for at in code.ids() {
                match code.control(at) {
                    Some(control) => walker.follow(at, control),
                    None => walker.compute(at),
                }
            }
            if walker.varying.len() + walker.divergent_loops.len() == known {
                return Ok(Walk { divergent_loops: walker.divergent_loops.into_keys().collect(), ..walker.found });
            }
            walker.found = Walk { hazard: walker.found.hazard, ..Walk::default() };
        }
        too_intricate()
    }
}

impl Walker<'_> {
    fn varies(&self, value: Value) -> bool {
        let own = |value: Value| {
            self.varying.contains(&value) || value.as_variable().is_some_and(|it| self.sources.variable_varies(it))
        };
        own(value) || own(self.code.root(value))
    }

    fn note_barrier(&mut self, barrier: InstId) {
        if let Some(branch) = self.divergence {
            self.found.hazard.get_or_insert(Hazard { barrier, branch });
        }
    }

    fn compute(&mut self, at: InstId) {
        let op = self.code[at].op;
        let callee = callee_of(self.code, at);
        if let Some(callee) = callee {
            self.note_call(at, callee);
        } else if op == Op::ControlBarrier {
            self.note_barrier(at);
        } else if op.is_return() {
            self.jump_to(InstId::FIRST);
        }
        let is_source = matches!(op, Opcode::Core(op) if self.sources.result_varies(op))
            || callee.is_some_and(|it| self.sources.call_varies(it));
        if is_source || self.divergence.is_some() || self.code.operands(at).iter().any(|&operand| self.varies(operand))
        {
            self.varying.insert(Value::from(at));
            for pointer in self.usage.written_by(self.code, at) {
                self.note_varying_write(self.code.root(pointer));
            }
        }
    }

    fn note_call(&mut self, call: InstId, callee: FunctionId) {
        if self.usage.functions[callee].has_barrier {
            self.note_barrier(call);
        }
        if self.divergence.is_some() {
            self.found.divergent_callees.push(callee);
        }
        for (index, &argument) in self.code.operands(call)[1..].iter().enumerate() {
            if self.varies(argument) {
                self.found.varying_arguments.push((callee, InstId::new(index)));
            }
        }
    }

    fn note_varying_write(&mut self, root: Value) {
        match root.as_variable().map(|variable| self.module[variable].class) {
            None | Some(StorageClass::Function) => _ = self.varying.insert(root),
            Some(StorageClass::Private) => self.found.varying_globals.push(root),
            // Memory that invocations share holds one value, whoever wrote it.
            Some(_) => {}
        }
    }

    fn jump_to(&mut self, target: InstId) {
        if let Some(innermost) = self.open.last_mut() {
            innermost.outermost_target = innermost.outermost_target.min(target);
        }
    }

    /// What a branch on a value adds to the divergence.
    fn branch(&mut self, at: InstId, tested: Value) -> Divergence {
        if self.broadcasts.contains(&at) {
            self.note_barrier(at);
            return None;
        }
        if !self.varies(tested) {
            return None;
        }
        self.found.varying_branches.insert(at);
        Some(at)
    }

    fn follow(&mut self, at: InstId, control: Control) {
        match control {
            Control::If { condition: glissa_ssa::Condition { value, .. }, .. }
            | Control::Switch { selector: value, .. } => {
                let own = self.branch(at, value);
                self.open(at, own);
            }
            Control::Loop { .. } | Control::Block => self.open(at, self.divergent_loops.get(&at).copied()),
            Control::Else => {
                if let Some(innermost) = self.open.last_mut() {
                    innermost.at_end_of_first_region = self.divergence;
                    self.divergence = innermost.at_start_of_regions;
                }
            }
            Control::Case { .. } | Control::Continuing | Control::Exit { kind: ExitKind::FallThrough, .. } => {}
            Control::Exit { construct, .. } => self.jump_to(construct + 1),
            Control::Repeat { construct, way_out } => {
                let own = way_out.and_then(|it| self.branch(at, it.stay.value));
                self.divergence = self.divergence.or(own);
                if let Some(branch) = self.divergence {
                    self.divergent_loops.entry(construct).or_insert(branch);
                }
            }
            Control::End => {
                let Some(ended) = self.open.pop() else { return };
                // Invocations meet again only after a construct that nothing jumps out of.
                let is_left = ended.outermost_target <= ended.head;
                self.divergence = if is_left { ended.at_end_of_first_region.or(self.divergence) } else { ended.before };
                self.jump_to(ended.outermost_target);
            }
        }
    }

    fn open(&mut self, head: InstId, own: Divergence) {
        let before = self.divergence;
        self.divergence = before.or(own);
        self.open.push(Construct {
            head,
            before,
            at_start_of_regions: self.divergence,
            at_end_of_first_region: None,
            outermost_target: head + 1,
        });
    }
}
