//! The validator, before and after the passes.

use glissa_val::{Finding, Verdict};

use crate::{Error, Options};

/// The findings of a valid input, or `None` if it is not known to be valid.
pub fn check_input(words: &[u32], options: &Options) -> Result<Option<Vec<Finding>>, Error> {
    // A debug build validates in any case, to catch its own faults.
    if options.skip_validation && !cfg!(debug_assertions) {
        return Ok(None);
    }
    let mut findings = glissa_val::validate(words, &options.validator);
    if !findings.iter().any(Finding::is_fatal) {
        return Ok(Some(findings));
    }
    // If no errors are left, the validator could not judge the module.
    findings.retain(|finding| finding.verdict == Verdict::Error);
    if findings.is_empty() || options.skip_validation { Ok(None) } else { Err(Error::Invalid(findings)) }
}

/// The result of a valid input must be valid too. In a debug build, it may have no warning that the input lacks.
pub fn check_result(words: &[u32], options: &Options, of_input: &[Finding]) -> Result<(), Error> {
    let is_new = |finding: &Finding| of_input.iter().all(|earlier| rule_of(earlier) != rule_of(finding));
    let is_fault = |finding: &Finding| finding.is_fatal() || cfg!(debug_assertions) && is_new(finding);
    match glissa_val::validate(words, &options.validator).into_iter().find(is_fault) {
        Some(finding) => Err(Error::Spoiled(finding.into())),
        None => Ok(()),
    }
}

/// A finding's message without its ids, names and numbers, which differ between the two modules.
fn rule_of(finding: &Finding) -> String {
    let is_plain = |word: &&str| !word.contains(|it: char| it == '%' || it.is_ascii_digit());
    finding.message.split(' ').filter(is_plain).collect()
}
