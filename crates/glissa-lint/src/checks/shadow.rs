//! `shadow`: a variable that hides another of its name.

use glissa_source::{Code, Diagnostic};

use crate::Program;
use crate::findings::Findings;

pub fn check(program: &Program, findings: &mut Findings) {
    let shader = program.shader;
    if !findings.wants(Code::Shadow) {
        return;
    }
    for &(variable, hidden) in &shader.record.hiding {
        let span = program.ir[variable].span;
        // A header cannot know the names of the shaders that include it.
        let is_in_header = shader.sources.include_chain(span).next().is_some();
        if !hidden.is_none() && shader.is_written(span) && !(is_in_header && shader.is_own(hidden)) {
            let message = format!("`{}` hides an earlier variable of that name", shader.name_of(variable));
            findings
                .push(Diagnostic::new(Code::Shadow, span, message).label(hidden, "the hidden one is declared here"));
        }
    }
}
