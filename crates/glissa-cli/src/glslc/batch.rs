//! Works through many files on every core, and hands the results on in input order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::files;
use crate::output::signals;

/// Shorter work shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const CLEAR_LINE: &str = "\r\x1b[K";

/// `is_silent` tells the results that `finish` prints nothing for, which leave the progress line alone.
pub fn run<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> R + Sync,
    is_silent: impl Fn(&R) -> bool,
    mut finish: impl FnMut(R),
) {
    let threads = if inputs.len() < 2 {
        1
    } else {
        std::thread::available_parallelism().map_or(1, usize::from).min(inputs.len())
    };
    if threads > 1 {
        signals::prepare_for_threads();
    }
    let next = AtomicUsize::new(0);
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        inputs.get(index).map(|input| (index, work(input)))
    };
    let (sender, receiver) = mpsc::channel();
    let mut progress = Progress {
        due: (inputs.len() > 1 && files::takes_escapes(std::io::stderr())).then(|| Instant::now() + PATIENCE),
        shown: false,
    };
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads - 1) {
            // If a thread cannot start, the others do its share.
            let _ = std::thread::Builder::new()
                .spawn_scoped(scope, move || std::iter::from_fn(take).try_for_each(|done| sender.send(done).ok()));
        }
        let mut ready = BTreeMap::new();
        let mut finished = 0;
        while let Some((index, result)) = receiver.try_recv().ok().or_else(take).or_else(|| receiver.recv().ok()) {
            ready.insert(index, result);
            while let Some(result) = ready.remove(&finished) {
                if !is_silent(&result) {
                    progress.clear();
                }
                finish(result);
                finished += 1;
            }
            progress.show(finished, inputs.len());
        }
    });
    progress.clear();
}

struct Progress {
    /// When to draw next. There is none off a terminal.
    due: Option<Instant>,
    shown: bool,
}

impl Progress {
    fn show(&mut self, finished: usize, total: usize) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            files::eprint(&format!("{CLEAR_LINE}compiled {finished} of {total}"));
            self.due = Some(Instant::now() + PATIENCE / 5);
            self.shown = true;
        }
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.shown) {
            files::eprint(CLEAR_LINE);
        }
    }
}
