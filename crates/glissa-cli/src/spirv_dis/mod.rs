//! The command line of spirv-dis.

use std::io;

use glissa::AssemblyStyle;
use glissa_frontend::arguments::Arguments;

use crate::tool::{self, Input};
use crate::{Failure, Status, files};

pub fn run(mut arguments: Arguments) -> Result<Status, Failure> {
    let mut input = Input::default();
    let mut output = "-".to_owned();
    let mut style = AssemblyStyle::default();
    let mut color = None;
    while let Some(word) = arguments.next() {
        match word.as_str() {
            _ if tool::is_input(&word) => input.set(&word)?,
            "-h" | "--help" => return files::answer(include_str!("help.txt")),
            "--version" => return files::answer(concat!("glissa-dis ", env!("CARGO_PKG_VERSION"), "\n")),
            "-o" => output = arguments.value(&word)?,
            "--color" => color = Some(true),
            "--no-color" => color = Some(false),
            "--no-header" => style.no_header = true,
            "--no-indent" => style.no_indent = true,
            "--raw-id" => style.raw_ids = true,
            "--offsets" => style.offsets = true,
            "--comment" => style.comments = true,
            "--nested-indent" => style.nested = true,
            "--reorder-blocks" => style.reorder_blocks = true,
            "--handle-unknown-opcodes" => style.unknown_opcodes = true,
            _ => return Err(tool::unknown_flag(&word, "glissa-dis")),
        }
    }
    input.check_is_not(&output)?;
    let is_on_screen = output == "-" && files::takes_escapes(io::stdout());
    style.color = color.unwrap_or(is_on_screen && !anstyle_query::no_color());
    let text = input.module()?.disassemble(&style).map_err(|error| format!("{}: {error}", input.name()))?;
    tool::write(output, text).map(|()| Status::SUCCESS)
}
