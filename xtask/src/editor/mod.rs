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

/// The glslc flags of each build of each shader, with the file among them.
type Builds = BTreeMap<PathBuf, Vec<Vec<String>>>;

struct Project {
    root: PathBuf,
    programs: PathBuf,
    builds: Builds,
}

pub fn run(folder: &Path, what: &str, count: usize) -> Result<()> {
    let copy = tempfile::tempdir()?;
    copy_folder(folder, copy.path())?;
    let builds = read_builds(copy.path())?;
    crate::release_programs("glissa-cli")?;
    let project = Project { root: copy.path().into(), programs: crate::release_programs("glissa-lsp")?, builds };
    let mut client = Client::start(&project.programs.join("glissa-lsp"), &project.root)?;
    match what {
        "names" => names::measure(&project, &mut client, count),
        "typing" => typing::members(&project, &mut client, count),
        "latency" => typing::latency(&project, &mut client, count),
        _ => Err(crate::USAGE.into()),
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy)?;
        } else {
            std::fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

fn read_builds(root: &Path) -> Result<Builds> {
    let entries: Vec<Value> = serde_json::from_slice(&std::fs::read(root.join("compile_commands.json"))?)?;
    let mut builds = Builds::new();
    for entry in entries.into_iter().filter(|entry| entry["directory"] == ".") {
        let words: Vec<String> = serde_json::from_value(entry["arguments"].clone())?;
        let flags = words.into_iter().skip(1).filter(|word| word != "-O").collect();
        let file = entry["file"].as_str().ok_or("an entry has no file")?;
        builds.entry(root.join(file)).or_default().push(flags);
    }
    Ok(builds)
}

/// Opens each GLSL file below a folder as it is, and names those that show an error.
pub fn count_errors(folder: &Path) -> Result<()> {
    let root = folder.canonicalize()?;
    let mut client = Client::start(&crate::release_programs("glissa-lsp")?.join("glissa-lsp"), &root)?;
    let is_glsl = |suffix: &str| matches!(suffix, "glsl" | "slang") || glissa_hosts::stage_of_suffix(suffix).is_some();
    let mut files = 0;
    let mut with_errors = 0;
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten() {
        let path = entry.path();
        if !path.is_file() || !path.extension().and_then(|suffix| suffix.to_str()).is_some_and(is_glsl) {
            continue;
        }
        client.open(path, &String::from_utf8_lossy(&std::fs::read(path)?))?;
        files += 1;
        if let Some(error) = client.errors()?.first() {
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
        let all = self.builds.keys().collect::<Vec<_>>();
        let count = count.min(self.builds.len());
        let chosen = (0..count).map(|index| all[index * all.len() / count]);
        chosen.filter_map(|path| Some((&**path, std::fs::read_to_string(path).ok()?))).collect()
    }
}
