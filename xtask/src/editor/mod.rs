//! Measures the language server on a copy of a real project that has a `compile_commands.json`.

mod client;
mod names;
mod typing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use self::client::Client;
use crate::Result;

struct Project {
    root: PathBuf,
    programs: PathBuf,
    /// The glslc flags of each build of each shader, with the file among them.
    builds: BTreeMap<PathBuf, Vec<Vec<String>>>,
}

pub fn run(folder: &Path, what: &str, count: &str) -> Result<()> {
    let copy = tempfile::tempdir()?;
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        let to = copy.path().join(entry.path().strip_prefix(folder)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(to)?;
        } else {
            std::fs::copy(entry.path(), to)?;
        }
    }
    let entries: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("compile_commands.json"))?)?;
    crate::release_programs("glissa-cli")?;
    let mut project =
        Project { root: copy.path().into(), programs: crate::release_programs("glissa-lsp")?, builds: BTreeMap::new() };
    for entry in entries.into_iter().filter(|entry| entry["directory"] == ".") {
        let words: Vec<String> = serde_json::from_value(entry["arguments"].clone())?;
        let flags = words.into_iter().skip(1).filter(|word| word != "-O").collect();
        project
            .builds
            .entry(copy.path().join(entry["file"].as_str().ok_or("an entry has no file")?))
            .or_default()
            .push(flags);
    }
    let (mut client, count) = (Client::start(&project.programs.join("glissa-lsp"), &project.root)?, count.parse()?);
    match what {
        "names" => names::measure(&project, &mut client, count),
        "typing" => typing::members(&project, &mut client, count),
        "latency" => typing::latency(&project, &mut client, count),
        _ => Err(crate::USAGE.into()),
    }
}

/// Opens each GLSL file below a folder as it is, and names those that show an error.
pub fn count_errors(folder: &Path) -> Result<()> {
    let root = folder.canonicalize()?;
    let mut client = Client::start(&crate::release_programs("glissa-lsp")?.join("glissa-lsp"), &root)?;
    let is_glsl = |suffix: &str| matches!(suffix, "glsl" | "slang") || glissa_hosts::stage_of_suffix(suffix).is_some();
    let (mut files, mut with_errors) = (0, 0);
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten() {
        let path = entry.path();
        if !path.is_file() || !path.extension().and_then(|suffix| suffix.to_str()).is_some_and(is_glsl) {
            continue;
        }
        client.open(path, &String::from_utf8_lossy(&std::fs::read(path)?))?;
        files += 1;
        if let Some(error) = client.diagnostics()?.iter().find(|it| it["severity"] == 1) {
            with_errors += 1;
            println!(
                "{}: {}",
                path.display(),
                error["message"].as_str().and_then(|it| it.lines().next()).unwrap_or_default()
            );
        }
        client.close(path)?;
    }
    println!("{with_errors} of {files} files show an error");
    Ok(())
}

impl Project {
    fn compile(&self, flags: &[String]) -> Result<std::process::Output> {
        Ok(Command::new(self.programs.join("glissac"))
            .current_dir(&self.root)
            .args(flags)
            .args(["-o", "-"])
            .output()?)
    }

    /// Up to `count` shaders, evenly spaced.
    fn sample(&self, count: usize) -> Vec<(&Path, String)> {
        let (all, count) = (self.builds.keys().collect::<Vec<_>>(), count.min(self.builds.len()));
        let chosen = (0..count).map(|index| all[index * all.len() / count]);
        chosen.filter_map(|path| Some((&**path, std::fs::read_to_string(path).ok()?))).collect()
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The identifiers outside comments, strings and directives, with their offsets.
fn words(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let line_end =
            || rest.match_indices('\n').find(|(end, _)| !rest[..*end].trim_end().ends_with('\\')).map(|it| it.0);
        let length = match first {
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            '/' if rest.starts_with("//") => line_end(),
            '#' => line_end(),
            '"' => rest[1..].find('"').map(|end| end + 2),
            '0'..='9' => rest.find(|it| !is_word(it) && it != '.'),
            _ if is_word(first) => rest.find(|it| !is_word(it)).inspect(|&end| found.push((at, &rest[..end]))),
            _ => Some(first.len_utf8()),
        };
        at += length.unwrap_or(rest.len());
    }
    found
}
