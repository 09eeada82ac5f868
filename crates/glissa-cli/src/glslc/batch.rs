//! Works through many files on every core, and hands the results on in input order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::files;
use crate::output::signals;

/// Shorter work shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Runs `work` on any thread, and `finish` on this one. The progress line is cleared before `finish` prints, so
/// `is_silent` must say for which results it prints nothing.
pub fn run<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> R + Sync,
    is_silent: impl Fn(&R) -> bool,
    mut finish: impl FnMut(R),
) {
    // Asking for the number of cores reads files, which one input need not wait for.
    let threads = if inputs.len() < 2 {
        1
    } else {
        std::thread::available_parallelism().map_or(1, usize::from).min(inputs.len())
    };
    if threads > 1 {
        signals::prepare_for_threads();
    }
    let next = AtomicUsize::new(0);
    let work_on_next = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        inputs.get(index).map(|input| (index, work(input)))
    };
    let (sender, receiver) = mpsc::channel();
    let mut progress = Progress {
        due: (inputs.len() > 1 && files::takes_escapes(std::io::stderr())).then(|| Instant::now() + PROGRESS_DELAY),
        shown: false,
    };
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads - 1) {
            // If a thread cannot start, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                while let Some(done) = work_on_next()
                    && sender.send(done).is_ok()
                {}
            });
        }
        // This thread hands on what the others have done. It works too while nothing has come, and waits at the end.
        let next_result = || receiver.try_recv().ok().or_else(work_on_next).or_else(|| receiver.recv().ok());
        let mut ready = BTreeMap::new();
        let mut finished = 0;
        while let Some((index, result)) = next_result() {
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
            self.due = Some(Instant::now() + REDRAW_INTERVAL);
            self.shown = true;
        }
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.shown) {
            files::eprint(CLEAR_LINE);
        }
    }
}
