//! How a rule is written: a condition and its words, at an instruction.

use std::fmt;
use std::ops::Deref;

use glissa_spirv::enumerants::Capability;
use glissa_spirv::{Id, Instruction, Op};

use crate::finding::{Finding, Findings, Verdict};
use crate::module::{Module, Stages, Type};

/// An error is among the findings, and the rest of the instruction's rules are skipped.
pub struct Reported;

pub type Outcome<T = ()> = Result<T, Reported>;

/// In the place of a VUID, for a rule that Vulkan has no name for.
pub const NO_VUID: &str = "";

/// Reports an error and returns, unless the condition holds. A `vuid` is the name that Vulkan has for the same rule.
macro_rules! require {
    ($at:expr, vuid $vuid:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        vulkan!($at, $vuid, holds, $($message)+);
        require!($at, holds, $($message)+);
    };
    ($at:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            #[allow(unused_imports)]
            use $crate::check::Place as _;
            return Err($at.error(format_args!($($message)+)));
        }
    };
}

/// As `require!`, for a rule that only Vulkan has. Its VUID comes without the `VUID-StandaloneSpirv-`.
macro_rules! vulkan {
    ($at:expr, $vuid:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = !$at.is_vulkan() || $condition;
        if !holds {
            let verdict = $crate::Verdict::Error;
            #[allow(unused_imports)]
            use $crate::check::Place as _;
            return Err($at.report(verdict, $vuid, format_args!($($message)+)));
        }
    };
}

/// Warns and goes on, unless the condition holds. It is for a rule that `spirv-val` does not enforce.
macro_rules! advise {
    ($at:expr, vuid $vuid:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = !$at.is_vulkan() || $condition;
        if !holds {
            #[allow(unused_imports)]
            use $crate::check::Place as _;
            $at.report($crate::Verdict::Warning, $vuid, format_args!($($message)+));
        }
    };
    ($at:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            #[allow(unused_imports)]
            use $crate::check::Place as _;
            $at.report($crate::Verdict::Warning, $crate::check::NO_VUID, format_args!($($message)+));
        }
    };
}

/// Somewhere in a module, to report at.
pub trait Place {
    fn findings_and_offset(&self) -> (&Findings, usize);

    /// Whether errors here are only warnings.
    fn only_advises(&self) -> bool {
        false
    }

    #[cold]
    #[inline(never)]
    fn error(&self, message: fmt::Arguments) -> Reported {
        self.report(Verdict::Error, NO_VUID, message)
    }

    #[cold]
    #[inline(never)]
    fn report(&self, verdict: Verdict, vuid: &str, message: fmt::Arguments) -> Reported {
        let (findings, offset) = self.findings_and_offset();
        let verdict = if self.only_advises() { Verdict::Warning } else { verdict };
        let vuid = match vuid {
            NO_VUID => None,
            _ if vuid.starts_with("VUID-") => Some(vuid.into()),
            _ => Some(format!("VUID-StandaloneSpirv-{vuid}")),
        };
        findings.add(Finding::new(verdict, offset, message.to_string(), vuid));
        Reported
    }
}

/// An instruction that is being checked, with the facts of its module.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub module: &'a Module<'a>,
    pub inst: Instruction<'a>,
    /// Those of the entry points that reach the instruction's function.
    pub stages: Stages,
    only_advises: bool,
}

impl Place for Check<'_> {
    fn findings_and_offset(&self) -> (&Findings, usize) {
        (self.module.findings, self.inst.offset)
    }

    fn only_advises(&self) -> bool {
        self.only_advises
    }
}

impl<'a> Deref for Check<'a> {
    type Target = Module<'a>;

    fn deref(&self) -> &Module<'a> {
        self.module
    }
}

impl<'a> Module<'a> {
    pub fn at(&'a self, inst: Instruction<'a>) -> Check<'a> {
        Check { module: self, inst, stages: Stages::NONE, only_advises: false }
    }

    pub fn at_offset(&'a self, offset: usize) -> Check<'a> {
        self.at(self.view.at(offset))
    }

    pub fn at_definition(&'a self, id: Id) -> Check<'a> {
        self.at(self.definition(id))
    }
}

impl<'a> Check<'a> {
    pub fn reached_from(self, stages: Stages) -> Check<'a> {
        Check { stages, ..self }
    }

    /// With its operands from `index` on.
    pub fn skipping(self, index: usize) -> Check<'a> {
        Check { inst: Instruction { operands: self.operands_from(index), ..self.inst }, ..self }
    }

    /// Applies some rules. If the condition holds, `spirv-val` does not enforce them, and they give only warnings.
    #[inline]
    pub fn advise_if(&self, condition: bool, rules: impl FnOnce(&Check<'a>) -> Outcome) -> Outcome {
        let outcome = rules(&Check { only_advises: self.only_advises || condition, ..*self });
        if condition { Ok(()) } else { outcome }
    }

    /// An operand, counted from after the result. One that is left out is zero, which is no id.
    #[inline]
    pub fn operand(&self, index: usize) -> u32 {
        self.inst.operands.get(index).copied().unwrap_or(0)
    }

    #[inline]
    pub fn operands_from(&self, index: usize) -> &'a [u32] {
        self.inst.operands.get(index..).unwrap_or_default()
    }

    #[inline]
    pub fn has_operand(&self, index: usize) -> bool {
        index < self.inst.operands.len()
    }

    #[inline]
    pub fn result_type(&self) -> &'a Type {
        self.module.ty(self.inst.ty)
    }

    /// The type of the value that an operand names.
    #[inline]
    pub fn operand_type(&self, index: usize) -> &'a Type {
        self.module.type_of(self.operand(index))
    }

    pub fn fail<T>(&self, message: fmt::Arguments) -> Outcome<T> {
        Err(self.error(message))
    }

    /// `what` is the subject of the message.
    pub fn needs(&self, capability: Capability, what: &str) -> Outcome {
        require!(self, self.has(capability), "{what} needs the capability {capability:?}");
        Ok(())
    }

    /// The result type must be declared with this opcode.
    #[inline]
    pub fn result_is(&self, declared: Op) -> Outcome {
        let name = || declared.name().unwrap_or_default();
        require!(self, self.result_type().op == declared, "the result type must be an Op{}", name());
        Ok(())
    }

    /// The instruction's function may be reached from these stages only.
    #[inline]
    pub fn only_in(&self, allowed: Stages, vuid: &str, what: &str) -> Outcome {
        let stray = self.stages.without(allowed).models();
        if stray == Stages::NONE {
            return Ok(());
        }
        let vuid = if self.is_vulkan() { vuid } else { NO_VUID };
        Err(self.report(Verdict::Error, vuid, format_args!("{what} is not allowed in the execution model {stray}")))
    }
}
