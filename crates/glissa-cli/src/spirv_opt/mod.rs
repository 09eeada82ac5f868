//! The command line of spirv-opt.

mod flags;

use glissa_frontend::arguments::Arguments;

use self::flags::Flags;
use crate::{Failure, Status, files, heap, tool};

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let flags = Flags::parse(arguments)?;
    if let Some(notice) = flags.notice {
        return files::answer(notice);
    }
    let output = flags.output.ok_or("there is no output; name one with `-o`, or `-o -` for standard output")?;
    heap::expect_optimizer();
    let name = flags.input.name();
    let optimized = flags.recipe.run(&flags.input.module()?).map_err(|error| format!("{name}: {error}"))?;
    let minor = optimized.module.version().map_or(0, |(_, minor)| minor);
    let bound = optimized.module.id_bound();
    let environment = flags.recipe.options.validator.environment;
    let (_, last) = environment.last_version();
    if last < minor {
        return Err(format!("{name} is SPIR-V 1.{minor}, and {environment} takes none after 1.{last}").into());
    }
    if let Some(most) = flags.id_bound.filter(|&most| most < bound) {
        return Err(format!("{name}: the ids need a bound of {bound}, and `--max-id-bound` allows {most}").into());
    }
    if let Some(hindrance) = optimized.hindrance {
        files::eprint(&format!("glissa-opt: warning: {name} is not optimised, as {hindrance}\n"));
    }
    tool::write(output, optimized.module.to_bytes()).map(|()| Status::SUCCESS)
}
