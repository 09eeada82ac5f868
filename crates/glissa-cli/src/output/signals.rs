//! Has a signal that ends the program wait until no file is half replaced.

#[cfg(not(unix))]
pub use self::elsewhere::{prepare_for_threads, uninterrupted};
#[cfg(unix)]
pub use self::unix::{prepare_for_threads, uninterrupted};

#[cfg(unix)]
mod unix {
    use std::sync::RwLock;

    use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

    /// Each thread that writes files holds it shared, and the thread that lets a signal through holds it alone.
    static WRITERS: RwLock<()> = RwLock::new(());

    /// For the thread that waits for signals.
    const STACK_BYTES: usize = 64 << 10;

    /// What a user, a terminal or a build tool sends.
    fn ending_signals() -> SigSet {
        SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT])
    }

    /// Runs `write`, which must not wait for another program.
    pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
        // While this one is blocked, a limit on the size of files makes a write fail, and does not end the program.
        let too_large = Signal::SIGXFSZ;
        let before = (ending_signals() | too_large).thread_swap_mask(SigmaskHow::SIG_BLOCK);
        let writing = WRITERS.read();
        let result = write();
        drop(writing);
        if let Ok(before) = before {
            let _ = (before | too_large).thread_set_mask();
        }
        result
    }

    /// To be called before other threads start. A signal goes to any thread that does not block it, so all block it
    /// from now on, and one more thread waits for it.
    pub fn prepare_for_threads() {
        let signals = ending_signals();
        let Ok(before) = signals.thread_swap_mask(SigmaskHow::SIG_BLOCK) else { return };
        let wait = move || {
            while let Ok(signal) = signals.wait() {
                let _no_writers = WRITERS.write();
                // The program ends here, unless it was started with that signal ignored or blocked.
                let _ = before.thread_set_mask().and_then(|()| raise(signal)).and_then(|()| signals.thread_block());
                if before.contains(signal) {
                    // It would stay pending, and end each later wait at once.
                    let _ = SigSet::from(signal).wait();
                }
            }
        };
        if std::thread::Builder::new().stack_size(STACK_BYTES).spawn(wait).is_err() {
            let _ = before.thread_set_mask();
        }
    }
}

#[cfg(not(unix))]
mod elsewhere {
    pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
        write()
    }

    pub fn prepare_for_threads() {}
}
