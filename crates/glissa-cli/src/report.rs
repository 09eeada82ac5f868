//! Prints messages for people or for tools.

use std::io::IsTerminal;

use glissa::{Message, Severity, Style};
use glissa_frontend::{MessageFormat, Notation, json};

use crate::{Failure, Status, files};

/// The text of `messages` as it should appear on `stream`.
pub fn render(format: MessageFormat, messages: &[Message], stream: impl IsTerminal) -> String {
    if messages.is_empty() {
        return String::new();
    }
    if format.notation == Notation::Json {
        return messages.iter().map(|message| format!("{}\n", json::message(message))).collect();
    }
    let color = files::takes_escapes(stream) && !anstyle_query::no_color();
    Style { color, ..format.style }.render_all(messages)
}

/// Prints, on standard error, what concerns the command line or a file and no place in a shader.
pub fn remark(format: MessageFormat, severity: Severity, heading: &str, text: &str) {
    match format.notation {
        Notation::Json => files::eprint(&format!("{}\n", json::remark(severity, text))),
        Notation::Text | Notation::Sarif => files::eprint(&format!("{heading}: {text}\n")),
    }
}

/// The messages of one command. They are printed as they come, but SARIF holds them back for one log at the end.
pub struct Log {
    format: MessageFormat,
    sarif: Option<json::Sarif>,
}

impl Log {
    pub fn new(format: MessageFormat) -> Log {
        Log { format, sarif: (format.notation == Notation::Sarif).then(json::Sarif::default) }
    }

    /// The text to print on `stream` now.
    pub fn add(&mut self, messages: &[Message], stream: impl IsTerminal) -> String {
        let Some(sarif) = &mut self.sarif else { return render(self.format, messages, stream) };
        for message in messages {
            sarif.add(message);
        }
        String::new()
    }

    pub fn remark(&mut self, severity: Severity, heading: &str, text: &str) {
        match &mut self.sarif {
            Some(sarif) => sarif.remark(severity, text),
            None => remark(self.format, severity, heading, text),
        }
    }

    /// The text to print at the end, and the command's outcome. With SARIF, a failure goes into the log.
    pub fn finish(self, outcome: Result<Status, Failure>) -> (String, Result<Status, Failure>) {
        let Some(mut sarif) = self.sarif else { return (String::new(), outcome) };
        let status = outcome.unwrap_or_else(|Failure(message)| {
            sarif.remark(Severity::Error, &message);
            Status::FAILURE
        });
        (format!("{:#}\n", sarif.finish()), Ok(status))
    }
}
