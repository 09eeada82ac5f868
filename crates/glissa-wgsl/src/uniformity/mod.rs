//! Gets barriers past WGSL's analysis of uniformity, which no directive turns off.
//!
//! WGSL takes whatever is read from a global, from shared memory or from a writable buffer to differ between
//! invocations. So it refuses a barrier after `if (sharedCount == 0) return;`, although all invocations read one value.
//! Such a branch gets its condition through `workgroupUniformLoad`, which WGSL trusts. A barrier after a branch that may
//! really part the invocations is refused.

pub mod discards;
mod truth;
mod walk;

use glissa_spirv::Op;
use glissa_ssa::{Code, FunctionId, Functions, IdMap, InstId, Module, Value, VariableId};

use self::truth::Truth;
use self::walk::{Hazard, Sources, Start, Walk};
use crate::usage::{Usage, is_atomic, is_subgroup};
use crate::{Result, refuse};

/// Each costs another walk over its function.
const MOST_BROADCASTS: usize = 64;

/// For each function, the branches whose condition one invocation must broadcast to the workgroup.
pub type Broadcasts = IdMap<FunctionId, Vec<InstId>>;

/// What varies by WGSL's rules.
struct Rules<'a> {
    module: &'a Module,
    usage: &'a Usage,
}

impl Sources for Rules<'_> {
    fn variable_varies(&self, variable: VariableId) -> bool {
        self.usage.varies(self.module, variable)
    }

    fn result_varies(&self, op: Op) -> bool {
        is_atomic(op) || is_subgroup(op) || op == Op::ImageRead
    }

    fn call_varies(&self, callee: FunctionId) -> bool {
        self.usage.functions[callee].reads_varying
    }
}

pub fn choose_broadcasts(module: &Module, functions: &Functions, usage: &Usage) -> Result<Broadcasts> {
    let rules = Rules { module, usage };
    let mut broadcasts = Broadcasts::filled(Vec::new(), functions.len());
    let mut starts = IdMap::filled(Start::default(), functions.len());
    // Most shaders never need it.
    let mut truth = None;
    for &function in usage.callees_first.iter().rev().filter(|&&it| usage.functions[it].has_barrier) {
        let code = &functions[function].body;
        let chosen = &mut broadcasts[function];
        let walk = loop {
            let walk = Walk::over(module, usage, code, &rules, &starts[function], chosen)?;
            let Some(hazard) = walk.hazard else { break walk };
            let truth = match &truth {
                Some(known) => known,
                None => truth.insert(Truth::of(module, functions, usage)?),
            };
            if truth.parts_invocations(function, hazard.branch) || chosen.len() == MOST_BROADCASTS {
                return refuse_barrier(module, code, hazard);
            }
            chosen.push(hazard.branch);
        };
        for &(callee, parameter) in &walk.varying_arguments {
            starts[callee].varying.insert(Value::from(parameter));
        }
    }
    Ok(broadcasts)
}

fn refuse_barrier<T>(module: &Module, code: &Code, Hazard { barrier, branch }: Hazard) -> Result<T> {
    let place = module.source_line(&code[branch]).map(|it| format!(" at {}:{}", it.file, it.line)).unwrap_or_default();
    refuse(format_args!(
        "WGSL allows a barrier only where the whole workgroup is sure to get there, and the condition{place} may differ \
         between invocations"
    ))
    .map_err(|refusal| refusal.at(code[barrier].debug))
}
