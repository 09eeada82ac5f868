//! Prints messages for people or for tools.

use std::io::IsTerminal;

use glissa::{Location, Message, Severity, Style};
use serde_json::{Value, json};

use crate::{Failure, files};

#[derive(Clone, Copy, Default)]
pub struct Reporter {
    pub style: Style,
    /// One JSON object on a line for each message.
    pub json: bool,
}

impl Reporter {
    /// Takes the value of `--diagnostics=`.
    pub fn set_format(&mut self, format: &str) -> Result<(), Failure> {
        (self.style.short, self.json) = match format {
            "full" => (false, false),
            "short" => (true, false),
            "json" => (false, true),
            _ => return Err(format!("`--diagnostics` takes `full`, `short` or `json`, not `{format}`").into()),
        };
        Ok(())
    }

    /// The text of `messages` as it should appear on `stream`.
    pub fn render(&self, messages: &[Message], stream: impl IsTerminal) -> String {
        if messages.is_empty() {
            return String::new();
        }
        if self.json {
            return messages.iter().map(|message| format!("{}\n", to_json(message))).collect();
        }
        let color = files::takes_escapes(stream) && !anstyle_query::no_color();
        Style { color, ..self.style }.render_all(messages)
    }

    /// Prints, on standard error, what concerns the command line or a file and no place in a shader.
    pub fn remark(&self, severity: Severity, heading: &str, text: &str) {
        let object = || {
            json!({
                "severity": severity_name(severity), "code": "command-line", "message": text, "location": null,
                "labels": [], "notes": [], "helps": [], "edits": [],
            })
        };
        files::eprint(&if self.json { format!("{}\n", object()) } else { format!("{heading}: {text}\n") });
    }

    /// Whether anything beside messages may be printed among them.
    pub fn is_for_people(&self) -> bool {
        !self.json && !self.style.short
    }
}

fn severity_name(severity: Severity) -> &'static str {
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

pub fn to_json(message: &Message) -> Value {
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
