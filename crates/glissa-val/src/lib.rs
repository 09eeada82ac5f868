//! A validator for SPIR-V shader modules: words in, findings out. It knows nothing of GLSL.
//!
//! ```text
//! words ─ view ─ form ─ module ─┬─ declarations
//!                               ├─ code, flow
//!                               └─ interface
//! ```
//!
//! The first step checks the module's form: the grammar, the order of the sections, and that each id is defined. If
//! that fails, nothing else runs. So the later steps may rely on every operand that the grammar demands.

#[macro_use]
mod check;

mod code;
mod declarations;
mod describe;
mod finding;
mod flow;
mod form;
mod interface;
mod module;
mod options;

use glissa_spirv::view::View;

use self::finding::Findings;
pub use self::finding::{Finding, SourceLine, Verdict};
use self::module::Module;
pub use self::options::{Descriptor, DescriptorLayout, Environment, Limit, Options, Relaxation};

/// Everything that is wrong with a module, in the module's order. An instruction has at most one error.
pub fn validate(words: &[u32], options: &Options) -> Vec<Finding> {
    let findings = Findings::default();
    let view = match View::new(words) {
        Ok(view) => view,
        Err(damage) => return vec![Finding::new(Verdict::Error, damage.offset, damage.to_string(), None)],
    };
    apply_rules(&view, options, &findings);
    let mut findings = findings.into_sorted();
    if !findings.is_empty() {
        describe::add_details(&view, &mut findings);
    }
    findings
}

fn apply_rules(view: &View, options: &Options, findings: &Findings) {
    let Some(form) = form::check(view, options, findings) else { return };
    let module = Module::new(view, options, form, findings);
    declarations::check(&module);
    let mut graph = flow::Graph::default();
    for index in 0..view.functions().len() {
        code::check_function(&module, index);
        flow::check_function(&module, index, &mut graph);
    }
    code::debug_positions::check(&module);
    interface::check(&module);
}
