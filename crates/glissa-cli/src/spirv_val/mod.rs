//! The command line of spirv-val.

pub mod flags;

use std::path::{Path, PathBuf};
use std::{fs, io};

use glissa::Source;
use glissa::validation::Options;
use glissa_frontend::arguments::Arguments;

use crate::tool::{self, Input};
use crate::{Failure, Status, files};

pub fn run(mut arguments: Arguments) -> Result<Status, Failure> {
    let mut input = Input::default();
    let mut options = Options::default();
    while let Some(word) = arguments.next() {
        let (flag, joined) = tool::split_flag(&word);
        let mut value = || joined.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
        match word.as_str() {
            _ if tool::is_input(&word) => input.set(&word)?,
            "-h" | "--help" => return files::answer(include_str!("help.txt")),
            "--version" => return files::answer(concat!("glissa-val ", env!("CARGO_PKG_VERSION"), "\n")),
            _ if flag == "--target-env" => options.environment = tool::environment(&value()?)?,
            _ if let Some(relaxation) = flags::relaxation(&word) => options.relax(relaxation),
            _ if let Some(limit) = flags::limit(flag) => options.set_limit(limit, flags::count(flag, &value()?)?),
            _ if let Some(descriptor) = flags::descriptor(flag) => {
                options.set_descriptor_layout(descriptor, flags::descriptor_layout(flag, &value()?)?);
            }
            _ => return Err(tool::unknown_flag(&word, "glissa-val")),
        }
    }
    match input.path().map(Source::path_of) {
        Some(path) if path.is_dir() => validate_folder(&path, &options),
        _ => validate(&input, &options),
    }
}

fn validate_folder(folder: &Path, options: &Options) -> Result<Status, Failure> {
    let modules = modules_below(folder).map_err(|error| format!("cannot read {}: {error}", Source::name_of(folder)))?;
    let mut status = Status::SUCCESS;
    for path in modules {
        let mut input = Input::default();
        input.set(&Source::name_of(&path))?;
        match validate(&input, options) {
            Ok(Status::SUCCESS) => continue,
            Ok(_) => {}
            // A file that cannot be read does not keep the others from being checked.
            Err(Failure(message)) => files::eprint(&format!("error: {message}\n")),
        }
        status = Status::FAILURE;
    }
    Ok(status)
}

fn validate(input: &Input, options: &Options) -> Result<Status, Failure> {
    let findings = input.module()?.validate(options);
    for finding in &findings {
        let severity = if finding.is_fatal() { "error" } else { "warning" };
        files::eprint(&format!("{severity}: {}: {finding}\n", input.name()));
    }
    Ok(if findings.iter().any(|finding| finding.is_fatal()) { Status::FAILURE } else { Status::SUCCESS })
}

/// In the order of their paths. Links to folders are not followed.
fn modules_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_module = |path: &Path| path.extension().is_some_and(|suffix| suffix == "spv") && path.is_file();
    let mut modules = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if is_module(&entry.path()) {
                modules.push(entry.path());
            }
        }
    }
    modules.sort();
    Ok(modules)
}
