//! What the validator reports.

use std::cell::RefCell;
use std::fmt;

/// What a finding means for its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The module is invalid.
    Error,
    /// The module breaks a rule of the specification that `spirv-val` does not enforce.
    Warning,
    /// The module is of a kind that the validator has no rules for, such as an OpenCL kernel or one of a later grammar.
    CannotJudge,
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub verdict: Verdict,
    /// Where the instruction starts, in words from the start of the module. Below 5, it is in the header.
    pub offset: usize,
    /// The rule, in words.
    pub message: String,
    /// Vulkan's name for the rule, such as `VUID-StandaloneSpirv-None-04633`.
    pub vuid: Option<String>,
    /// The instruction, as assembly.
    pub instruction: Option<String>,
    /// Where the instruction comes from, if the module has `OpLine` or `DebugLine`.
    pub source: Option<SourceLine>,
}

/// A place in the source of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The line itself, if the module holds the source.
    pub text: Option<String>,
}

impl Finding {
    pub(crate) fn new(verdict: Verdict, offset: usize, message: String, vuid: Option<String>) -> Finding {
        Finding { verdict, offset, message, vuid, instruction: None, source: None }
    }

    /// Whether it keeps the module from passing.
    pub fn is_fatal(&self) -> bool {
        self.verdict != Verdict::Warning
    }
}

/// The rule, and then on indented lines the instruction and its source.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(vuid) = &self.vuid {
            write!(f, " [{vuid}]")?;
        }
        if let Some(instruction) = &self.instruction {
            write!(f, "\n  word {}: {instruction}", self.offset)?;
        }
        if let Some(SourceLine { file, line, text }) = &self.source {
            write!(f, "\n  {file}:{line}")?;
            if let Some(text) = text {
                write!(f, ": {text}")?;
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Findings(RefCell<Vec<Finding>>);

impl Findings {
    #[cold]
    pub fn add(&self, finding: Finding) {
        self.0.borrow_mut().push(finding);
    }

    #[cold]
    pub fn add_error(&self, offset: usize, message: &str) {
        self.add(Finding::new(Verdict::Error, offset, message.into(), None));
    }

    pub fn has_errors(&self) -> bool {
        self.0.borrow().iter().any(Finding::is_fatal)
    }

    /// Without repeats: several entry points may find the same fault, and several rules the same instruction.
    pub fn into_sorted(self) -> Vec<Finding> {
        let mut findings = self.0.into_inner();
        // By offset, and errors before warnings.
        findings.sort_by_cached_key(|it| (it.offset as u32) << 1 | u32::from(it.verdict == Verdict::Warning));
        findings.dedup_by(|later, earlier| {
            later.offset == earlier.offset && (earlier.verdict == Verdict::Error || later.message == earlier.message)
        });
        findings
    }
}
