//! How deep a shader may nest, and the stack that the phases need for that.

use crate::{Diagnostic, Span};

const DEEP_STACK: usize = 256 << 20;

/// WebAssembly has no threads, and its engines allow a call about 1 MiB of stack.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// It fits on any caller's stack.
    #[default]
    Shallow,
    /// It takes a thread of its own.
    Deep,
}

impl Depth {
    /// How far expressions, statements and types may nest.
    pub fn limit(self) -> u32 {
        match self {
            Depth::Shallow => 48,
            Depth::Deep if HAS_THREADS => 4000,
            Depth::Deep => 256,
        }
    }

    /// Runs `work` on a stack that is large enough, and waits for it.
    #[expect(clippy::result_large_err, reason = "it is returned once for each phase")]
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T, Diagnostic> {
        if self == Depth::Shallow || !HAS_THREADS {
            return Ok(work());
        }
        std::thread::scope(|scope| match std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, work) {
            Ok(thread) => Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            Err(error) => {
                let message =
                    format!("this shader nests so deep that it needs a thread of its own, and none started: {error}");
                Err(Diagnostic::error("limit-exceeded", Span::NONE, message))
            }
        })
    }
}
