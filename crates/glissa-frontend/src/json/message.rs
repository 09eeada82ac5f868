//! A message as JSON.

use glissa::{Location, Message, Severity};
use serde_json::{Value, json};

pub(super) fn severity_name(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

fn location(at: &Location) -> Value {
    json!({
        "file": at.file,
        "start": at.bytes.start,
        "end": at.bytes.end,
        "source": at.source,
        "line": at.line,
        "column": at.column,
    })
}

/// An error or a warning about a shader.
pub fn message(message: &Message) -> Value {
    let labels =
        message.labels().into_iter().map(|label| json!({"location": location(&label.location), "text": label.text}));
    let edits = message.edits().into_iter().map(|edit| {
        json!({"file": edit.file, "start": edit.bytes.start, "end": edit.bytes.end, "replacement": edit.replacement})
    });
    json!({
        "severity": severity_name(message.severity()),
        "code": message.code(),
        "message": message.text(),
        "location": message.location().as_ref().map(location),
        "labels": labels.collect::<Value>(),
        "notes": message.notes(),
        "helps": message.helps(),
        "edits": edits.collect::<Value>(),
    })
}

/// What concerns the command line or a file, and no place in a shader. It has the keys of a [`message`].
pub fn remark(severity: Severity, text: &str) -> Value {
    json!({
        "severity": severity_name(severity), "code": "command-line", "message": text, "location": null,
        "labels": [], "notes": [], "helps": [], "edits": [],
    })
}
