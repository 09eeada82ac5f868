//! `--watch`: compiles each input again when a file that it read, or looked for, has changed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use glissa_frontend::glslc::{Flags, Input};

use super::stamps::{Snapshot, Stamps, stamp};
use crate::files;

const INTERVAL: Duration = Duration::from_millis(100);

/// Runs until the program is stopped. `compile` tells whether it succeeded.
pub fn run(mut flags: Flags, compile: impl Fn(&Flags, &Input) -> bool) -> ! {
    // A file is stamped before it is read, so that no change is missed.
    let read = Arc::new(Mutex::new(Stamps::new()));
    let noted = read.clone();
    flags.compiler = flags.compiler.include_overlay(move |name| {
        noted.lock().ok()?.entry(name.into()).or_insert_with(|| stamp(name));
        None
    });
    let mut watched = vec![Stamps::new(); flags.inputs.len()];
    loop {
        let mut now = Snapshot::default();
        for (input, stamps) in flags.inputs.iter().zip(&mut watched) {
            if !stamps.is_empty() && now.agrees_with(stamps) {
                continue;
            }
            let own = stamp(&input.path);
            if compile(&flags, input) && flags.message_format.is_for_people() {
                files::eprint(&format!("compiled {}\n", input.path));
            }
            *stamps = read.lock().map(|mut read| std::mem::take(&mut *read)).unwrap_or_default();
            stamps.insert(input.path.clone(), own);
            now = Snapshot::default();
        }
        std::thread::sleep(INTERVAL);
    }
}
