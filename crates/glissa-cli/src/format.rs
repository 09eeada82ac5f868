//! `glissa --format`: formats files in their places, or checks that they are formatted.

use glissa::Source;
use glissa::format::{Indentation, format};
use glissa_frontend::arguments::Arguments;

use crate::{Failure, Status, files, output};

pub const FLAG: &str = "--format";

#[derive(Default)]
struct Flags {
    only_checks: bool,
    indentation: Option<Indentation>,
    files: Vec<String>,
}

fn indentation(word: &str) -> Result<Indentation, Failure> {
    match word.parse() {
        Ok(count @ 2..=8) => Ok(Indentation::Spaces(count)),
        _ if word == "tab" => Ok(Indentation::Tab),
        _ => Err(format!("`--indent` takes `tab` or a number from 2 to 8, not `{word}`").into()),
    }
}

fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
    let mut flags = Flags::default();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            FLAG => {}
            "--check" => flags.only_checks = true,
            "--indent" => flags.indentation = Some(indentation(&arguments.value(&word)?)?),
            flag if flag.starts_with('-') && flag != "-" => {
                return Err(format!("`{FLAG}` takes `--check` and `--indent`, and not `{flag}`").into());
            }
            _ => flags.files.push(word),
        }
    }
    if flags.files.is_empty() {
        return Err(format!("`{FLAG}` needs files, or `-` for standard input").into());
    }
    Ok(flags)
}

/// The arguments start with the flag. No file is changed unless all can be read.
pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let flags = parse(arguments)?;
    let mut changed = Vec::new();
    for name in &flags.files {
        let text = if name == "-" { files::read_stdin()? } else { files::read(name)? };
        Source::text_of(&text).map_err(|problem| format!("{name}: {problem}"))?;
        if text.contains(&0) {
            return Err(format!("`{name}` is not a text").into());
        }
        let formatted = format(&text, flags.indentation.unwrap_or_else(|| Indentation::of(&text)));
        if flags.only_checks && formatted != text {
            let line = first_changed_line(&text, &formatted);
            files::print(files::with_paths(&format!("{name}:{line}: not formatted\n")))?;
        }
        if name == "-" && !flags.only_checks {
            files::print(formatted)?;
        } else if formatted != text {
            changed.push((name.clone(), formatted));
        }
    }
    if flags.only_checks {
        return Ok(if changed.is_empty() { Status::SUCCESS } else { Status::NOT_FORMATTED });
    }
    // One by one, since a project may have more shaders than a process may have open files.
    for file in changed {
        output::write_all(&[file])?;
    }
    Ok(Status::SUCCESS)
}

fn first_changed_line(old: &[u8], new: &[u8]) -> usize {
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    1 + old[..same].iter().filter(|&&byte| byte == b'\n').count()
}
