//! The command line of spirv-as.

use std::io;

use glissa::{AssemblerOptions, Module};
use glissa_frontend::MessageFormat;
use glissa_frontend::arguments::Arguments;

use crate::tool::{self, Input};
use crate::{Failure, Status, files, report};

pub fn run(mut arguments: Arguments) -> Result<Status, Failure> {
    let mut input = Input::default();
    let mut output = "out.spv".to_owned();
    let mut options = AssemblerOptions::default();
    while let Some(word) = arguments.next() {
        let (flag, joined) = tool::split_flag(&word);
        let mut value = || joined.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
        match (flag, joined) {
            _ if tool::is_input(&word) => input.set(&word)?,
            ("-h" | "--help", None) => return files::answer(include_str!("help.txt")),
            ("--version", None) => {
                return files::answer(concat!("glissa-as ", env!("CARGO_PKG_VERSION"), "\n"));
            }
            ("-o", None) => output = value()?,
            ("--preserve-numeric-ids", None) => options.preserve_numeric_ids = true,
            ("--target-env", _) => options.set_environment(tool::environment(&value()?)?),
            _ => return Err(tool::unknown_flag(&word, "glissa-as")),
        }
    }
    input.check_is_not(&output)?;
    match Module::assemble(input.name(), input.bytes()?, &options) {
        Ok(module) => tool::write(output, module.to_bytes()).map(|()| Status::SUCCESS),
        Err(error) => {
            files::eprint(&report::render(MessageFormat::default(), error.messages(), io::stderr()));
            Ok(Status::FAILURE)
        }
    }
}
