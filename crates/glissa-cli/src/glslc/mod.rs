//! The `glissac` command, which takes glslc's command line.

mod batch;
mod commands;
mod input;
mod outcome;
mod plan;
mod stamps;
mod watch;

use glissa::Limits;
use glissa_frontend::Query;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::commands::Commands;
use glissa_frontend::glslc::Flags;

use self::input::compile_and_write;
use self::outcome::{Outcome, Tally};
use self::plan::named_inputs;
use crate::report::Log;
use crate::{Failure, Status, files, heap, output};

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    if Commands::are_asked_for(&arguments) {
        return commands::run(arguments);
    }
    let flags = Flags::parse(arguments.clone())?;
    if let Some(query) = flags.query {
        return files::answer(answer(query));
    }
    if flags.watches {
        check_batch(&flags)?;
        watch::run(flags, &arguments);
    }
    let mut log = Log::new(flags.message_format);
    let outcome = compile_all(flags, &mut log);
    let (text, outcome) = log.finish(outcome);
    files::eprint(&text);
    outcome
}

fn compile_all(flags: Flags, log: &mut Log) -> Result<Status, Failure> {
    check_batch(&flags)?;
    if flags.optimization.is_some() {
        heap::expect_optimizer();
    }
    let mut tally = Tally::new(&flags);
    batch::run(&flags.inputs, |input| compile_and_write(&flags, input), Outcome::is_silent, |it| tally.add(log, it));
    tally.print_summary(flags.message_format);
    tally.finish(&flags)
}

fn answer(query: Query) -> String {
    let own = env!("CARGO_PKG_VERSION");
    match query {
        Query::Help => include_str!("help.txt").into(),
        Query::Version | Query::BareVersion => {
            format!("shaderc v2026.3 (glissa {own}, which stands in for that release)\n\nTarget: SPIR-V 1.0\n")
        }
        Query::Explanation(check) => check.explanation(),
        Query::Limits => {
            let limits = Limits::shaderc();
            // The others are settings of the language, such as `whileLoops`, which glslc does not have.
            let numeric = limits.iter().filter(|(name, _)| name.starts_with(char::is_uppercase));
            numeric.map(|(name, value)| format!("{name} {value}\n")).collect()
        }
    }
}

/// Refuses a batch in which the output of one input would replace another input, or another's output: `a.rgen` and
/// `a.rmiss` both give `a.spv`. The files are written as they are compiled, so this must be known beforehand.
fn check_batch(flags: &Flags) -> Result<(), Failure> {
    if flags.inputs.len() < 2 {
        return Ok(());
    }
    let outputs = plan::outputs(flags);
    output::check_distinct(&outputs)
        .map_err(|Failure(clash)| format!("{clash}; compile each in a command of its own, with `-o`"))?;
    output::check_not_inputs(outputs.iter().map(|(name, _)| name.as_str()), named_inputs(flags, &flags.inputs))
}
