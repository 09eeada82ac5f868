//! `glissac --commands FILE`: the flags of the whole run, and the command line on each line of the file.

use std::path::Path;

use crate::arguments::{Arguments, is_long};
use crate::glslc::Flags;
use crate::{Failure, MessageFormat, input};

const FLAG: &str = "--commands";
const ONLY_STALE: &str = "--only-stale";

pub struct Commands {
    /// The name of the file.
    pub name: String,
    pub only_stale: bool,
    /// One file for the dependencies of all outputs.
    pub dependency_file: Option<String>,
    pub message_format: MessageFormat,
    /// The other flags, which stand before those of each line.
    common: Arguments,
}

pub struct Line {
    /// From 1.
    pub number: usize,
    /// With the common flags.
    pub words: Vec<String>,
    pub flags: Flags,
}

impl Commands {
    pub fn are_asked_for(arguments: &Arguments) -> bool {
        arguments.rest().any(|word| word == ONLY_STALE || is_long(word, FLAG))
    }

    pub fn parse(mut arguments: Arguments) -> Result<Commands, Failure> {
        let mut name = None;
        let mut only_stale = false;
        let mut dependency_file = None;
        let mut common = Vec::new();
        while let Some(word) = arguments.next() {
            match word.split_once('=').unwrap_or((&word, "")) {
                (FLAG, _) if name.is_some() => return Err(format!("`{FLAG}` can be given only once").into()),
                (FLAG, "") => name = Some(arguments.value(FLAG)?),
                (FLAG, joined) => name = Some(joined.into()),
                _ if word == ONLY_STALE => only_stale = true,
                _ if word == "-MF" => dependency_file = Some(arguments.value(&word)?),
                _ => common.push(word),
            }
        }
        let name = arguments.file(name.ok_or_else(|| format!("`{ONLY_STALE}` needs `{FLAG}`"))?);
        if dependency_file.is_some() {
            common.retain(|word| word != "-MD");
        }
        // The common flags are checked as a line by themselves, with a made-up input.
        let flags = parse_line(arguments.with_words([&common[..], &["-c".into(), "commands".into()]].concat()))?;
        if flags.inputs.len() > 1 || flags.output.is_some() || flags.dependency_target.is_some() {
            return Err(format!("with `{FLAG}`, inputs, `-o` and `-MT` belong on the lines of the file").into());
        }
        let common = arguments.with_words(common);
        Ok(Commands { name, only_stale, dependency_file, message_format: flags.message_format, common })
    }

    /// Parses every line, so that a mistake in any is found before the first runs.
    pub fn read(&self) -> Result<Vec<Line>, Failure> {
        let text = input::read_text(&self.name)?.replace("\r\n", "\n");
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r'])) {
            let at_line = |Failure(problem)| Failure(format!("{}:{number}: {problem}", self.name));
            let mut words = split(line).map_err(at_line)?;
            if words.is_empty() {
                continue;
            }
            if is_program(&words[0]) {
                words.remove(0);
            }
            let words: Vec<String> = self.common.clone().chain(words).collect();
            let flags = parse_line(self.common.with_words(words.clone())).map_err(at_line)?;
            lines.push(Line { number, words, flags });
        }
        Ok(lines)
    }
}

/// A line may start with the compiler's name. `glslc.vert` is a shader all the same.
fn is_program(word: &str) -> bool {
    let path = Path::new(word);
    path.file_stem().is_some_and(|stem| stem == "glslc" || stem == "glissac")
        && path.extension().is_none_or(|suffix| suffix == "exe")
}

/// As a POSIX shell splits words, but nothing is expanded.
fn split(line: &str) -> Result<Vec<String>, Failure> {
    shlex::split(line).ok_or_else(|| "a quotation has no end, or the line ends in a backslash".into())
}

fn parse_line(arguments: Arguments) -> Result<Flags, Failure> {
    if Commands::are_asked_for(&arguments) {
        return Err(format!("a line cannot have `{FLAG}` or `{ONLY_STALE}`").into());
    }
    let flags = Flags::parse(arguments)?;
    if flags.query.is_some() || flags.watches || flags.inputs.iter().any(|input| input.path == "-") {
        return Err(
            format!("`{FLAG}` compiles files, so it cannot go with `-`, `--watch` or a flag that only prints").into()
        );
    }
    Ok(flags)
}
