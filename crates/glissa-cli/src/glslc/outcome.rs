//! What compiling an input gives, and the tally of that over a command.

use glissa::{Message, Severity};
use glissa_frontend::MessageFormat;
use glissa_frontend::glslc::Flags;

use super::plan::{gathering_file, named_inputs};
use crate::report::Log;
use crate::{Failure, Status, files, output};

/// What is left to do once a file is compiled.
#[derive(Default)]
pub struct Outcome {
    pub messages: Vec<Message>,
    pub printed: Vec<u8>,
    /// The paths and contents of the files that are not yet written.
    pub files: Vec<(String, Vec<u8>)>,
    /// The files that `printed` comes from, if that text is gathered into a file.
    pub read: Vec<String>,
    /// What is written in place of the module.
    pub wgsl: Option<glissa::wgsl::Wgsl>,
    pub failure: Option<Failure>,
}

/// The outcomes so far.
#[derive(Default)]
pub struct Tally {
    pub warnings: usize,
    pub errors: usize,
    pub has_failed: bool,
    /// The file that `-o` names for the text of all inputs, and that text.
    gathered: Option<(String, Vec<u8>)>,
    /// The files that this text comes from.
    read: Vec<String>,
}

impl Outcome {
    pub fn is_silent(&self) -> bool {
        self.messages.is_empty() && self.printed.is_empty() && self.failure.is_none()
    }
}

impl Tally {
    pub fn new(flags: &Flags) -> Tally {
        Tally { gathered: gathering_file(flags).map(|path| (path.into(), Vec::new())), ..Tally::default() }
    }

    pub fn print_summary(&self, format: MessageFormat) {
        if format.is_for_people() {
            files::eprint(&summary(self.warnings, self.errors));
        }
    }

    pub fn add(&mut self, log: &mut Log, mut outcome: Outcome) {
        files::eprint(&log.add(&outcome.messages, std::io::stderr()));
        let errors = outcome.messages.iter().filter(|message| message.severity() == Severity::Error).count();
        self.errors += errors;
        self.warnings += outcome.messages.len() - errors;
        if let Some((_, text)) = &mut self.gathered {
            text.append(&mut outcome.printed);
            self.read.append(&mut outcome.read);
        }
        let delivery = match outcome.failure {
            Some(failure) => Err(failure),
            None => files::print(&outcome.printed),
        };
        if let Err(Failure(message)) = delivery {
            log.remark(Severity::Error, "glissac: error", &message);
            self.has_failed = true;
        }
    }

    /// Writes the gathered text, if all inputs have succeeded.
    pub fn finish(self, flags: &Flags) -> Result<Status, Failure> {
        if self.has_failed || self.errors > 0 {
            return Ok(Status::FAILURE);
        }
        let read = self.read.iter().map(String::as_str).chain(named_inputs(flags, &flags.inputs));
        output::check_not_inputs(self.gathered.iter().map(|(name, _)| name.as_str()), read)?;
        output::write_all(self.gathered.as_slice()).map(|()| Status::SUCCESS)
    }
}

fn summary(warnings: usize, errors: usize) -> String {
    let count = |(number, what)| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
    let parts: Vec<String> =
        [(warnings, "warning"), (errors, "error")].into_iter().filter(|&(number, _)| number > 0).map(count).collect();
    if parts.is_empty() { String::new() } else { parts.join(" and ") + " generated.\n" }
}
