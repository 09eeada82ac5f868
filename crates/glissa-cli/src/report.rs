//! Prints messages for people or for tools.

use std::io::IsTerminal;

use glissa::{Message, Severity, Style};
use glissa_frontend::{MessageFormat, json};

use crate::files;

/// The text of `messages` as it should appear on `stream`.
pub fn render(format: MessageFormat, messages: &[Message], stream: impl IsTerminal) -> String {
    if messages.is_empty() {
        return String::new();
    }
    if format.json {
        return messages.iter().map(|message| format!("{}\n", json::message(message))).collect();
    }
    let color = files::takes_escapes(stream) && !anstyle_query::no_color();
    Style { color, ..format.style }.render_all(messages)
}

/// Prints, on standard error, what concerns the command line or a file and no place in a shader.
pub fn remark(format: MessageFormat, severity: Severity, heading: &str, text: &str) {
    let line = if format.json { format!("{}\n", json::remark(severity, text)) } else { format!("{heading}: {text}\n") };
    files::eprint(&line);
}
