//! The command line of spirv-val.

pub mod flags;

use std::path::{Path, PathBuf};
use std::{fs, io};

use glissa::Source;
use glissa::validation::Options;
use glissa_frontend::arguments::Arguments;

use crate::tool::{self, Input};
use crate::{Failure, files};

pub fn run(mut arguments: Arguments) -> Result<u8, Failure> {
    let mut input = Input::default();
    let mut options = Options::default();
    while let Some(word) = arguments.next() {
        let (flag, joined) = tool::split_flag(&word);
        let mut value = || joined.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
        match word.as_str() {
            _ if tool::is_input(&word) => input.set(&word)?,
            "-h" | "--help" => return files::print(include_str!("help.txt")).map(|()| 0),
            "--version" => return files::print(concat!("glissa-val ", env!("CARGO_PKG_VERSION"), "\n")).map(|()| 0),
            _ if flag == "--target-env" => options.environment = tool::environment(&value()?)?,
            _ if let Some(relaxation) = flags::relaxation(&word) => options.relax(relaxation),
            _ if let Some(limit) = flags::limit(flag) => options.set_limit(limit, flags::count(flag, &value()?)?),
            _ if let Some(descriptor) = flags::descriptor(flag) => {
                options.set_descriptor_layout(descriptor, flags::descriptor_layout(flag, &value()?)?);
            }
            _ => return Err(tool::unknown_flag(&word, "glissa-val")),
        }
    }
    let Some(folder) = input.path().map(Source::path_of).filter(|path| path.is_dir()) else {
        return validate(&input, &options);
    };
    let modules = modules_below(folder.into()).map_err(|error| format!("cannot read {}: {error}", input.name()))?;
    let mut status = 0;
    for path in modules {
        let mut input = Input::default();
        input.set(&Source::name_of(&path))?;
        // A file that cannot be read does not keep the others from being checked.
        status |= validate(&input, &options).unwrap_or_else(|Failure(message)| {
            files::eprint(&format!("error: {message}\n"));
            1
        });
    }
    Ok(status)
}

fn validate(input: &Input, options: &Options) -> Result<u8, Failure> {
    let findings = input.module()?.validate(options);
    for finding in &findings {
        let severity = if finding.is_fatal() { "error" } else { "warning" };
        files::eprint(&format!("{severity}: {}: {finding}\n", input.name()));
    }
    Ok(findings.iter().any(|finding| finding.is_fatal()).into())
}

/// In the order of their paths. Links to folders are not followed.
fn modules_below(folder: PathBuf) -> io::Result<Vec<PathBuf>> {
    let is_module = |path: &Path| path.extension().is_some_and(|suffix| suffix == "spv") && path.is_file();
    let mut modules = Vec::new();
    let mut folders = vec![folder];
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
