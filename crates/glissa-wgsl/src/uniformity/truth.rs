//! Which branches may really part the invocations of a workgroup.
//!
//! Values differ only if they come from an invocation's id, an atomic operation or a subgroup operation. Invocations that
//! read one address of shared memory or of a buffer get one value, unless they race with a write.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{BuiltIn, StorageClass};
use glissa_ssa::{Code, FunctionId, Functions, IdMap, InstId, Module, Opcode, Value, VariableId};
use rustc_hash::FxHashSet;

use super::walk::{MOST_ROUNDS, Sources, Start, Walk, too_intricate};
use crate::Result;
use crate::usage::{Usage, builtin_of, callee_of, is_atomic, is_subgroup};

pub struct Truth<'a> {
    module: &'a Module,
    /// The private globals that get a varying value anywhere.
    varying_globals: FxHashSet<Value>,
    reads_varying: IdMap<FunctionId, bool>,
    varying_branches: IdMap<FunctionId, FxHashSet<InstId>>,
    divergent_loops: IdMap<FunctionId, FxHashSet<InstId>>,
}

impl Sources for Truth<'_> {
    fn variable_varies(&self, variable: VariableId) -> bool {
        use BuiltIn as B;
        match builtin_of(self.module, variable) {
            Some(B::WorkgroupId | B::NumWorkgroups | B::SubgroupSize | B::NumSubgroups) => false,
            _ if self.module[variable].class == StorageClass::Input => true,
            _ => self.varying_globals.contains(&Value::from(variable)),
        }
    }

    fn result_varies(&self, op: Op) -> bool {
        is_atomic(op) || is_subgroup(op)
    }

    fn call_varies(&self, callee: FunctionId) -> bool {
        self.reads_varying[callee]
    }
}

impl<'a> Truth<'a> {
    pub fn of(module: &'a Module, functions: &Functions, usage: &Usage) -> Result<Truth<'a>> {
        let mut truth = Truth {
            module,
            varying_globals: FxHashSet::default(),
            reads_varying: IdMap::filled(false, functions.len()),
            varying_branches: IdMap::filled(FxHashSet::default(), functions.len()),
            divergent_loops: IdMap::filled(FxHashSet::default(), functions.len()),
        };
        // A global that turns out to vary may have been read already.
        for _ in 0..MOST_ROUNDS {
            let known = truth.varying_globals.len();
            for &function in &usage.callees_first {
                truth.reads_varying[function] = truth.has_source(&functions[function].body);
            }
            truth.walk_all(functions, usage)?;
            if truth.varying_globals.len() == known {
                return Ok(truth);
            }
        }
        too_intricate()
    }

    pub fn parts_invocations(&self, function: FunctionId, branch: InstId) -> bool {
        self.varying_branches[function].contains(&branch)
    }

    pub fn is_divergent_loop(&self, function: FunctionId, head: InstId) -> bool {
        self.divergent_loops[function].contains(&head)
    }

    fn has_source(&self, code: &Code) -> bool {
        code.ids().any(|at| {
            matches!(code[at].op, Opcode::Core(op) if self.result_varies(op))
                || callee_of(code, at).is_some_and(|callee| self.call_varies(callee))
                || code.operands(at).iter().filter_map(|it| it.as_variable()).any(|it| self.variable_varies(it))
        })
    }

    /// Callers come first, since they tell how a function starts.
    fn walk_all(&mut self, functions: &Functions, usage: &Usage) -> Result<()> {
        let mut starts = IdMap::filled(Start::default(), functions.len());
        for &function in usage.callees_first.iter().rev() {
            let Walk {
                varying_arguments, divergent_callees, varying_globals, varying_branches, divergent_loops, ..
            } = Walk::over(self.module, usage, &functions[function].body, self, &starts[function], &[])?;
            for (callee, parameter) in varying_arguments {
                starts[callee].varying.insert(Value::from(parameter));
            }
            for callee in divergent_callees {
                starts[callee].is_divergent = true;
            }
            self.varying_globals.extend(varying_globals);
            self.varying_branches[function] = varying_branches;
            self.divergent_loops[function] = divergent_loops;
        }
        Ok(())
    }
}
