//! The messages of one command as a log in SARIF 2.1.0, which services for code scanning read.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Component, Path};

use glissa::{Check, Edit, Label, Message, Severity, Source};
use serde_json::{Value, json};

use super::message::severity_name;

#[derive(Default)]
pub struct Sarif {
    /// The codes so far, each with its bug check if it is one.
    rules: Vec<(&'static str, Option<Check>)>,
    results: Vec<Value>,
    /// The results as text. A fault in a header is found for each shader that includes it, and is listed once.
    seen: HashSet<String>,
    notifications: Vec<Value>,
}

impl Sarif {
    pub fn add(&mut self, message: &Message) {
        let rule = self.rules.iter().position(|&(code, _)| code == message.code()).unwrap_or_else(|| {
            self.rules.push((message.code(), message.check()));
            self.rules.len() - 1
        });
        let mut text = message.text().to_owned();
        text.extend(message.notes().iter().map(|note| format!("\nnote: {note}")));
        text.extend(message.helps().iter().map(|help| format!("\nhelp: {help}")));
        // A result needs a place, so a problem of a whole shader is put at its file.
        let place = match message.location() {
            Some(at) => Some(physical_location(message, &at.file, at.bytes)),
            None => message.shader_name().map(|name| json!({"artifactLocation": {"uri": uri(name)}})),
        };
        let related = |(id, label): (usize, Label)| {
            let place = physical_location(message, &label.location.file, label.location.bytes);
            json!({"id": id, "physicalLocation": place, "message": plain_text(&label.text)})
        };
        let labels = message.labels().into_iter().filter(|label| !label.text.is_empty());
        let result = json!({
            "ruleId": message.code(),
            "ruleIndex": rule,
            "level": severity_name(message.severity()),
            "message": plain_text(&text),
            "locations": place.into_iter().map(|place| json!({"physicalLocation": place})).collect::<Value>(),
            "relatedLocations": labels.enumerate().map(related).collect::<Value>(),
            "fixes": fix(message).into_iter().collect::<Value>(),
        });
        if self.seen.insert(result.to_string()) {
            self.results.push(result);
        }
    }

    /// Adds what concerns the command line or a file, and no place in a shader.
    pub fn remark(&mut self, severity: Severity, text: &str) {
        self.notifications.push(json!({"level": severity_name(severity), "message": plain_text(text)}));
    }

    pub fn finish(self) -> Value {
        let rule = |(code, check): (&str, Option<Check>)| match check {
            Some(check) => json!({
                "id": code,
                "shortDescription": {"text": check.summary()},
                "help": {"text": check.explanation(), "markdown": check.explanation()},
                "properties": {"tags": [check.group().name()]},
            }),
            None => json!({"id": code}),
        };
        let rules: Value = self.rules.into_iter().map(rule).collect();
        let has_worked = self.notifications.iter().all(|notification| notification["level"] != "error");
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "glissa", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{"executionSuccessful": has_worked, "toolExecutionNotifications": self.notifications}],
                "columnKind": "utf16CodeUnits",
                "results": self.results,
            }],
        })
    }
}

/// In a message, braces stand for arguments unless they are doubled.
fn plain_text(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn region(message: &Message, file: &str, bytes: Range<usize>) -> Value {
    let place = |at| message.line_and_column(file, at).unwrap_or((1, 1));
    let (start_line, start_column) = place(bytes.start);
    let (end_line, end_column) = place(bytes.end);
    json!({"startLine": start_line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column})
}

fn physical_location(message: &Message, file: &str, bytes: Range<usize>) -> Value {
    json!({"artifactLocation": {"uri": uri(file)}, "region": region(message, file, bytes)})
}

fn fix(message: &Message) -> Option<Value> {
    let mut edits = message.edits();
    edits.sort_by(|a, b| a.file.cmp(&b.file));
    let replacement = |edit: &Edit| {
        let deleted = region(message, &edit.file, edit.bytes.clone());
        json!({"deletedRegion": deleted, "insertedContent": {"text": edit.replacement}})
    };
    let change = |edits: &[Edit]| {
        let replacements: Value = edits.iter().map(replacement).collect();
        json!({"artifactLocation": {"uri": uri(&edits[0].file)}, "replacements": replacements})
    };
    let changes: Value = edits.chunk_by(|a, b| a.file == b.file).map(change).collect();
    let description = plain_text(message.helps().last().map_or("apply this change", |help| help));
    (!edits.is_empty()).then(|| json!({"description": description, "artifactChanges": changes}))
}

/// A relative path stays relative, since that is how a service finds the file in its own checkout.
fn uri(name: &str) -> String {
    let path = Source::path_of(name);
    let mut segments: Vec<String> = Vec::new();
    for component in Path::new(&*path).components() {
        match component {
            Component::RootDir | Component::CurDir => {}
            Component::ParentDir if segments.last().is_some_and(|last| last != "..") => _ = segments.pop(),
            Component::Prefix(drive) => segments.push(drive.as_os_str().to_string_lossy().into()),
            _ => segments.push(percent_encoded(component.as_os_str().as_encoded_bytes())),
        }
    }
    String::from(if path.has_root() { "file:///" } else { "" }) + &segments.join("/")
}

fn percent_encoded(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}
