//! `--watch`: compiles each input again when a file that it read, or looked for, has changed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use glissa::Severity;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::glslc::{Flags, Input};

use super::input::compile_and_write;
use super::outcome::Tally;
use super::stamps::{Snapshot, Stamps, stamp};
use crate::report::{self, Log};
use crate::{Failure, Status, files};

const INTERVAL: Duration = Duration::from_millis(100);

/// Runs until the program is stopped. `flags` are what `arguments` say.
pub fn run(mut flags: Flags, arguments: &Arguments) -> ! {
    loop {
        compile_until_settings_change(flags.clone());
        flags = read_settings_again(&flags, arguments);
    }
}

fn compile_until_settings_change(mut flags: Flags) {
    // A file is stamped before it is read, so that no change is missed.
    let read = Arc::new(Mutex::new(Stamps::new()));
    let noted = read.clone();
    flags.compiler = flags.compiler.include_overlay(move |name| {
        noted.lock().ok()?.entry(name.into()).or_insert_with(|| stamp(name));
        None
    });
    let mut watched = vec![Stamps::new(); flags.inputs.len()];
    while Snapshot::default().agrees_with(flags.settings_files.stamps()) {
        let mut now = Snapshot::default();
        for (input, stamps) in flags.inputs.iter().zip(&mut watched) {
            if !stamps.is_empty() && now.agrees_with(stamps) {
                continue;
            }
            let own = stamp(&input.path);
            compile(&flags, input);
            *stamps = read.lock().map(|mut read| std::mem::take(&mut *read)).unwrap_or_default();
            stamps.insert(input.path.clone(), own);
            now = Snapshot::default();
        }
        std::thread::sleep(INTERVAL);
    }
}

/// Parsing the arguments reads the files of limits and hosts. If one has a mistake, this waits until it is corrected.
fn read_settings_again(old: &Flags, arguments: &Arguments) -> Flags {
    loop {
        let stamps: Stamps = old.settings_files.names().map(|name| (name.into(), stamp(name))).collect();
        match Flags::parse(arguments.clone()) {
            Ok(flags) => return flags,
            Err(Failure(problem)) => report::remark(old.message_format, Severity::Error, "glissac: error", &problem),
        }
        while Snapshot::default().agrees_with(&stamps) {
            std::thread::sleep(INTERVAL);
        }
    }
}

fn compile(flags: &Flags, input: &Input) {
    let mut tally = Tally::new(flags);
    tally.add(&mut Log::new(flags.message_format), compile_and_write(flags, input));
    tally.print_summary(flags.message_format);
    if matches!(tally.finish(flags), Ok(Status::SUCCESS)) && flags.message_format.is_for_people() {
        files::eprint(&format!("compiled {}\n", input.path));
    }
}
