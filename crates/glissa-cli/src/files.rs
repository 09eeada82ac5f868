//! Reading and writing files and the standard streams, and the text forms that both command lines write.

use std::io::{Read, Write};

use crate::Failure;

pub fn read(path: &str) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| format!("cannot read `{path}`: {error}").into())
}

pub fn read_stdin() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| format!("cannot read standard input: {error}"))?;
    Ok(bytes)
}

/// Writes every file or none, so that no build takes a part for the result.
pub fn write_all(files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
    let mut created = Vec::new();
    for (path, bytes) in files {
        let written =
            std::fs::File::create(path).inspect(|_| created.push(path)).and_then(|mut it| it.write_all(bytes));
        if let Err(error) = written {
            // A device or a link that was named as the output stays.
            created.retain(|path| std::fs::symlink_metadata(path).is_ok_and(|it| it.is_file()));
            created.iter().for_each(|path| drop(std::fs::remove_file(path)));
            return Err(format!("cannot write `{path}`: {error}").into());
        }
    }
    Ok(())
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| format!("cannot write to standard output: {error}").into())
}

/// If this fails, there is nowhere left to say so.
pub fn eprint(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Numbers with commas, as C reads them. Each line after the first starts with `indent`.
pub fn hexadecimal(words: &[u32], per_line: usize, indent: &str) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
    words.chunks(per_line).map(line).collect::<Vec<_>>().join(&format!(",\n{indent}"))
}

/// A rule in the syntax that Make and Ninja share.
pub fn dependency_rule<'a>(target: &str, prerequisites: impl IntoIterator<Item = &'a str>) -> Result<String, Failure> {
    let mut rule = format!("{target}:");
    for path in prerequisites {
        rule = rule + " " + &escape_for_make(path)?;
    }
    Ok(rule + "\n")
}

pub fn escape_for_make(path: &str) -> Result<String, Failure> {
    if path.contains(['\n', '\r']) {
        return Err(format!("a dependency file cannot hold the path {path:?}").into());
    }
    let mut escaped = String::new();
    for (at, character) in path.char_indices() {
        match character {
            ':' if at == 1 && cfg!(windows) => {}
            ' ' | '\t' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
