//! The findings of the validator.

use glissa::validation::Finding;
use serde_json::{Value, json};

/// What the validator has found.
pub fn finding(finding: &Finding) -> Value {
    let source = finding.source.as_ref().map(|at| json!({"file": at.file, "line": at.line, "text": at.text}));
    json!({
        "severity": if finding.is_fatal() { "error" } else { "warning" },
        "text": finding.message,
        "vuid": finding.vuid,
        "offset": finding.offset,
        "instruction": finding.instruction,
        "source": source,
    })
}
