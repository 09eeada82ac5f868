//! Prints the names of the shaders and their messages, on the stream that glslang uses.

use glissa::{Error, Message, Output, Severity, Source};
use glissa_frontend::glslang::Flags;

use crate::report::Log;
use crate::{Failure, files};

pub fn of(result: &Result<Output, Error>) -> &[Message] {
    result.as_ref().map_or_else(Error::messages, Output::warnings)
}

/// The names of `named` come first, one on each line.
pub fn report(flags: &Flags, log: &mut Log, named: &[Source], mut messages: &[Message]) -> Result<(), Failure> {
    if flags.silent {
        return Ok(());
    }
    let mut text = String::new();
    if !flags.quiet && flags.message_format.is_for_people() {
        text.extend(named.iter().flat_map(|source| [source.name(), "\n"]));
    }
    // Preprocessing ends at its first error, as the text after a failed directive means little.
    if flags.preprocess
        && !flags.cascade
        && let Some(first) = messages.iter().position(|it| it.severity() == Severity::Error)
    {
        messages = &messages[..=first];
    }
    if go_to_stdout(flags) {
        text += &log.add(messages, std::io::stdout());
    } else {
        text += &log.add(messages, std::io::stderr());
    }
    print(flags, &text)
}

pub fn print(flags: &Flags, text: &str) -> Result<(), Failure> {
    if go_to_stdout(flags) {
        return files::print(text);
    }
    files::eprint(text);
    Ok(())
}

/// Plain validation reports on standard output, and everything else on standard error.
fn go_to_stdout(flags: &Flags) -> bool {
    !flags.link && !flags.preprocess
}
