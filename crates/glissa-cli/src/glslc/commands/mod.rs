//! `--commands`: runs the command lines of a whole build in one process.

mod headers;
mod journal;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glissa::{Cache, Severity, Source};
use glissa_frontend::Notation;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::commands::{Commands, Line};

use self::headers::Headers;
use self::journal::{Journal, Record};
use super::input::compile_and_write;
use super::outcome::{Outcome, Tally};
use super::stamps::{Stamps, stamp};
use super::{batch, plan};
use crate::report::Log;
use crate::{Failure, Status, depfile, files, heap, output};

/// What became of a line.
struct Done<'a> {
    line: &'a Line,
    outcomes: Vec<Outcome>,
    /// The files that it read or looked for, as they were then.
    inputs: Stamps,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let commands = Commands::parse(arguments)?;
    let mut log = Log::new(commands.message_format);
    let status = run_lines(&commands, &mut log);
    let (text, status) = log.finish(status);
    files::eprint(&text);
    status
}

fn run_lines(commands: &Commands, log: &mut Log) -> Result<Status, Failure> {
    let lines = commands.read()?;
    let journal_name = commands.only_stale.then(|| journal::name(&commands.name));
    check_outputs(commands, &lines, journal_name.as_deref())?;
    let old = journal_name.as_deref().map(Journal::read).unwrap_or_default();
    let mut journal = old.still_true_of(&lines);
    let stale: Vec<&Line> = lines.iter().filter(|line| journal.record(line).is_none()).collect();

    heap::expect_optimizer();
    let headers = Arc::new(Headers::default());
    let cache = Cache::default();
    let mut total = Tally::default();
    let is_silent = |done: &Done| done.outcomes.iter().all(Outcome::is_silent);
    batch::run(
        &stale,
        |line| run_line(line, &headers, &cache),
        is_silent,
        |done| {
            let line = done.line;
            if let Some(record) = report(commands, done, &mut total, log) {
                journal.insert(line, record);
            }
        },
    );
    total.print_summary(commands.message_format);

    // The lines that succeeded need not run again, even if others have failed.
    if let Some(name) = journal_name {
        output::write_all(&[(name, journal.to_bytes())])?;
    }
    if total.has_failed {
        return Ok(Status::FAILURE);
    }
    if let Some(name) = &commands.dependency_file {
        output::write_all(&[(name.clone(), dependencies(commands, &lines, &journal)?)])?;
    }
    Ok(Status::SUCCESS)
}

/// Lines run side by side, so none may write what another writes or names as its input.
fn check_outputs(commands: &Commands, lines: &[Line], journal: Option<&str>) -> Result<(), Failure> {
    let mut outputs: Vec<(String, String)> = Vec::new();
    for line in lines {
        let of_line = |(name, contents)| (name, format!("{contents} on line {}", line.number));
        outputs.extend(plan::outputs(&line.flags).into_iter().map(of_line));
    }
    outputs.extend(commands.dependency_file.clone().map(|name| (name, "the dependencies of all lines".into())));
    outputs.extend(journal.map(|name| (name.into(), "the record for `--only-stale`".into())));
    let inputs = lines.iter().flat_map(|line| plan::named_inputs(&line.flags, &line.flags.inputs));
    let mut inputs: Vec<&str> = inputs.chain([commands.name.as_str()]).collect();
    inputs.sort();
    inputs.dedup();
    let in_file = |Failure(problem)| Failure(format!("{}: {problem}", commands.name));
    output::check_not_inputs(outputs.iter().map(|(name, _)| name.as_str()), inputs.iter().copied()).map_err(in_file)?;
    check_missing_inputs(&outputs, &inputs).map_err(in_file)?;
    output::check_distinct(&outputs).map_err(in_file)
}

/// An input that is not there yet may be another line's output. With no file to look at, only the paths can tell.
fn check_missing_inputs(outputs: &[(String, String)], inputs: &[&str]) -> Result<(), Failure> {
    let absolute = |name: &str| std::path::absolute(Source::path_of(name)).ok();
    let missing: HashMap<_, _> =
        inputs.iter().filter(|name| stamp(name).is_none()).map(|name| (absolute(name), name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    for (name, contents) in outputs {
        if let Some(input) = missing.get(&absolute(name)) {
            return Err(format!("`{input}` cannot be an input, as it is to hold {contents}").into());
        }
    }
    Ok(())
}

fn run_line<'a>(line: &'a Line, headers: &Arc<Headers>, cache: &Cache) -> Done<'a> {
    let mut named: Stamps = line.flags.inputs.iter().map(|input| (input.path.clone(), stamp(&input.path))).collect();
    // The settings were read before any line ran, and may have changed since.
    named.extend(line.flags.settings_files.stamps().clone());
    let inputs = Arc::new(Mutex::new(named));
    let mut flags = line.flags.clone();
    flags.compiler = flags.compiler.cache(cache).include_overlay({
        let inputs = inputs.clone();
        let headers = headers.clone();
        move |name| {
            let (stamp, text) = headers.file(name);
            inputs.lock().ok()?.insert(name.into(), stamp);
            text
        }
    });
    let outcomes = flags.inputs.iter().map(|input| compile_and_write(&flags, input)).collect();
    let inputs = inputs.lock().map(|mut inputs| std::mem::take(&mut *inputs)).unwrap_or_default();
    Done { line, outcomes, inputs }
}

/// Prints what a line has to say. Gives its record if it has succeeded.
fn report(
    commands: &Commands,
    Done { line, outcomes, inputs }: Done,
    total: &mut Tally,
    log: &mut Log,
) -> Option<Record> {
    let prints = plan::gathering_file(&line.flags).is_none() && outcomes.iter().any(|it| !it.printed.is_empty());
    let mut tally = Tally::new(&line.flags);
    for outcome in outcomes {
        tally.add(log, outcome);
    }
    total.errors += tally.errors;
    total.warnings += tally.warnings;
    let has_warnings = tally.warnings > 0;
    let place = format!("{}:{}", commands.name, line.number);
    let problem = match tally.finish(&line.flags) {
        Ok(Status::SUCCESS) => None,
        Ok(_) => Some("this command has failed".into()),
        Err(Failure(problem)) => Some(problem),
    };
    if let Some(problem) = problem {
        log.remark(Severity::Error, "glissac: error", &format!("{place}: {problem}"));
        total.has_failed = true;
        return None;
    }
    // Variants share their source, so a message alone does not tell which one it is for.
    if has_warnings && commands.message_format.notation == Notation::Text {
        files::eprint(&format!("glissac: note: {place}: the warnings above are for this command\n"));
    }
    let outputs = plan::outputs(&line.flags).into_iter().map(|(name, _)| (name.clone(), stamp(&name))).collect();
    Some(Record { inputs, outputs, prints })
}

/// A rule for the module or the text of each line.
fn dependencies(commands: &Commands, lines: &[Line], journal: &Journal) -> Result<Vec<u8>, Failure> {
    let mut rules = String::new();
    for (line, record) in lines.iter().filter_map(|line| Some((line, journal.record(line)?))) {
        let read = || record.inputs.iter().filter(|(_, stamp)| stamp.is_some()).map(|(name, _)| name.as_str());
        for target in plan::products(&line.flags) {
            rules += &depfile::rule(&depfile::escape(&target)?, read().chain([commands.name.as_str()]))?;
        }
    }
    Ok(files::with_paths(&rules))
}
