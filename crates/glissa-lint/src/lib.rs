//! Finds bugs in shaders that compile. It reads the typed tree of one shader that has no errors, and changes nothing.
//!
//! A warning that is false costs more than one that is missing. So where an analysis cannot tell, it stays silent.

mod arguments;
mod catalog;
mod checks;
mod counters;
mod divergence;
mod effects;
mod findings;
mod flow;
mod mentions;
mod parts;
mod places;
mod shader;
mod spans;
mod steady;
mod undefined;

use std::cell::OnceCell;

pub use catalog::{Check, CheckGroup, Checks, UnknownCheck};
use glissa_ir::{ExprId, ExprKind};
use glissa_source::Diagnostic;
pub use shader::Shader;

use crate::effects::Effects;
use crate::findings::Findings;
use crate::mentions::Mentions;
use crate::parts::Parts;
use crate::places::unconverted;
use crate::steady::Steady;

/// What every check reads.
struct Program<'a> {
    shader: &'a Shader<'a>,
    ir: &'a glissa_ir::Ir,
    effects: Effects,
    parts: Parts<'a>,
    mentions: Mentions<'a>,
    steady: OnceCell<Steady>,
}

impl Program<'_> {
    fn steady(&self) -> &Steady {
        self.steady.get_or_init(|| Steady::of(self.shader))
    }

    /// The initializer of a variable that keeps its value, or else the expression itself.
    fn origin(&self, expr: ExprId) -> ExprId {
        match self.ir[unconverted(self.ir, expr)].kind {
            ExprKind::Variable(variable) => self.steady().initializer(variable).unwrap_or(expr),
            _ => expr,
        }
    }
}

/// The warnings of the checks that are on. It needs the stack that the shader's analysis needed.
pub fn check(shader: &Shader, checks: Checks) -> Vec<Diagnostic> {
    let program = Program {
        shader,
        ir: shader.ir,
        effects: Effects::of(shader),
        parts: Parts::new(shader),
        mentions: Mentions::new(shader),
        steady: OnceCell::new(),
    };
    let mut findings = Findings::new(checks);
    checks::run(&program, &mut findings);
    if checks.has_any_of(CheckGroup::Undefined) {
        undefined::run(&program, &mut findings);
    }
    divergence::run(&program, &mut findings);
    findings.unless_silenced(shader.sources)
}
