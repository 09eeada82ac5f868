//! `glissa --format`: formats files in their places, or checks that they are formatted.

use glissa::Source;
use glissa::format::{Indentation, format};
use glissa_frontend::arguments::Arguments;

use crate::{Failure, files, output};

pub const FLAG: &str = "--format";
/// The status of `--check` for a file that would change.
const NOT_FORMATTED: u8 = 2;

#[derive(Default)]
struct Flags {
    only_checks: bool,
    indentation: Option<Indentation>,
    files: Vec<String>,
}

fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
    let mut flags = Flags::default();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            FLAG => {}
            "--check" => flags.only_checks = true,
            "--indent" => {
                flags.indentation = Some(match arguments.value(&word)?.as_str() {
                    "tab" => Indentation::Tab,
                    count => match count.parse() {
                        Ok(count @ 2..=8) => Indentation::Spaces(count),
                        _ => {
                            return Err(format!("`--indent` takes `tab` or a number from 2 to 8, not `{count}`").into());
                        }
                    },
                });
            }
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
pub fn run(arguments: Arguments) -> Result<u8, Failure> {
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
            let same = text.iter().zip(&formatted).take_while(|(old, new)| old == new);
            let line = 1 + same.filter(|(byte, _)| **byte == b'\n').count();
            files::print(files::with_paths(&format!("{name}:{line}: not formatted\n")))?;
        }
        if name == "-" && !flags.only_checks {
            files::print(formatted)?;
        } else if formatted != text {
            changed.push((name.clone(), formatted));
        }
    }
    if flags.only_checks {
        return Ok(if changed.is_empty() { 0 } else { NOT_FORMATTED });
    }
    // One by one, since a project may have more shaders than a process may have open files.
    changed.chunks(1).try_for_each(output::write_all).map(|()| 0)
}
