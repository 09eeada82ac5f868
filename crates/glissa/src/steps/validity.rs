//! Tells of an invalid module, at the line of GLSL that makes it so.
//!
//! The rules of sema and lowering cover ordinary shaders, so their modules skip the validator, but in debug builds. If
//! the validator finds fault, the stage is lowered once more, with spans in the place of line numbers.

use glissa_ir::Unit;
use glissa_lower::Lowered;
use glissa_source::{Code, Depth, Diagnostic, Severity, Span};
use glissa_spirv::{Header, Version};
use glissa_val::{Finding, Options, Relaxation, Verdict};

use super::{Program, Session};
use crate::{Compiler, Switch};

/// One wrong type can break a rule at each of its uses.
const MOST_MESSAGES: usize = 20;

/// Where the source text in a module's debug information is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EmbeddedText {
    Compiled,
    /// An engine has handed it over, and it may be any text.
    Given,
}

/// Lifts the rules that only the caller of the glslang library can break, and no shader.
fn fitted(mut rules: Options, lowered: &Lowered, text: EmbeddedText) -> Options {
    if text == EmbeddedText::Given {
        rules.relax(Relaxation::SourcePositions);
    }
    // The target may have been changed since the shader was parsed.
    let version = Version(lowered.words[Header::VERSION_OFFSET]);
    rules.environment = rules.environment.or_universal_for(version.minor());
    rules
}

fn errors(words: &[u32], options: &Options) -> Vec<Finding> {
    let mut findings = glissa_val::validate(words, options);
    findings.retain(|finding| finding.verdict == Verdict::Error);
    findings
}

/// Whether a message says that the module is or may be invalid.
fn is_about_validity(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code, Code::InvalidModule | Code::SpecializedSize | Code::DeepControlFlow | Code::WrongTarget)
}

impl Session {
    /// Reports what is wrong with a stage's module, and tells whether it can be optimised.
    #[inline]
    pub(super) fn vet(
        &mut self,
        compiler: &Compiler,
        program: &Program,
        stage: &Unit,
        options: &glissa_lower::Options,
        lowered: &Lowered,
        text: EmbeddedText,
    ) -> bool {
        // Structures may nest deeper than SPIR-V allows.
        let is_deep = program.depth != Depth::Shallow;
        let is_suspect = !lowered.is_ordinary || is_deep || self.diagnostics.iter().any(is_about_validity);
        if !is_suspect && !cfg!(debug_assertions) {
            return true;
        }
        let mut rules = fitted(compiler.validator_options(), lowered, text);
        let mut findings = errors(&lowered.words, &rules);
        if findings.is_empty() {
            return true;
        }
        if !is_suspect {
            self.diagnostics.push(Diagnostic::internal(Span::NONE, &format!("the module is invalid: {}", findings[0])));
            return false;
        }

        let lenient_rules = fitted(compiler.options_before_optimizing(), lowered, text);
        let obstacles = errors(&lowered.words, &lenient_rules);
        let can_be_optimized = obstacles.is_empty();
        let mut severity = Severity::Warning;
        if !can_be_optimized && compiler.has(Switch::RequireValidModules) {
            severity = Severity::Error;
            rules = lenient_rules;
            findings = obstacles;
        }
        let findings = match self.trace(program, stage, options).map(|words| errors(&words, &rules)) {
            Some(traced) if !traced.is_empty() => traced,
            // The lines of these are no spans.
            _ => findings.into_iter().map(without_source).collect(),
        };
        self.report(stage, findings, severity);
        can_be_optimized
    }

    /// The module once more, with the position of a span as each line number.
    fn trace(&self, program: &Program, stage: &Unit, options: &glissa_lower::Options) -> Option<Vec<u32>> {
        let super::Context { names, sources, .. } = &*self.context;
        let ir = &self.ir;
        program.depth.run(|| glissa_lower::trace(ir, stage, names, sources, options)).ok()?
    }

    /// Where an earlier phase has warned, its words are better than the validator's, and stand for them.
    fn report(&mut self, stage: &Unit, findings: Vec<Finding>, severity: Severity) {
        let entry_point = stage.entry_point.map_or(Span::NONE, |function| self.ir[function].span);
        let mut earlier = self.diagnostics.take_where(is_about_validity);
        let has_warned = !earlier.is_empty();
        let sources = &self.context.sources;
        let line = |span: Span| sources.locate(span).map(|at| (at.file, at.line));
        for finding in findings.into_iter().take(MOST_MESSAGES) {
            let span = finding.source.as_ref().map(|source| Span::at(source.line));
            let on_same_line = earlier.iter().position(|it| span.is_some_and(|span| line(it.span) == line(span)));
            // Any warning stands for a finding, unless that is an error with a line of its own to show.
            let any_will_do = has_warned && (severity == Severity::Warning || span.is_none());
            match on_same_line.or(any_will_do.then_some(0)) {
                Some(index) => {
                    let known = &mut earlier[index];
                    known.severity = severity;
                    if known.span.is_none() {
                        known.span = span.unwrap_or(entry_point);
                    }
                }
                None => earlier.push(message(finding, span.unwrap_or(entry_point)).with_severity(severity)),
            }
        }
        for mut diagnostic in earlier {
            if diagnostic.severity == Severity::Error {
                diagnostic = diagnostic.note("an invalid module cannot be optimised");
            }
            self.diagnostics.push(diagnostic);
        }
    }
}

fn without_source(mut finding: Finding) -> Finding {
    finding.source = None;
    finding
}

fn message(finding: Finding, span: Span) -> Diagnostic {
    let mut diagnostic = Diagnostic::invalid_module(span, format!("this gives invalid SPIR-V: {}", finding.message));
    diagnostic.notes.splice(0..0, finding.instruction.map(|text| format!("the instruction is `{text}`")));
    diagnostic.notes.extend(finding.vuid.map(|vuid| format!("Vulkan's name for the rule is {vuid}")));
    diagnostic
}
