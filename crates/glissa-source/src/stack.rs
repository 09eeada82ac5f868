//! How deep a shader may nest, and the stack that the phases need for that.

use crate::{Code, Diagnostic, Span};

/// WebAssembly has no threads, and its engines allow a call about 1 MiB of stack.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// All but the first take a thread of their own. There are several, since a stack counts in full against a limit on
/// the address space, however little of it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// It fits on any caller's stack.
    #[default]
    Shallow,
    Moderate,
    Deep,
    Deepest,
}

impl Depth {
    /// How far expressions, statements and types may nest.
    pub fn limit(self) -> u32 {
        match self {
            Depth::Shallow => 48,
            Depth::Moderate => 256,
            Depth::Deep => 1024,
            Depth::Deepest => 4000,
        }
    }

    /// Enough for an unoptimised build, whose frames are the largest.
    fn stack_bytes(self) -> usize {
        match self {
            Depth::Shallow | Depth::Moderate => 24 << 20,
            Depth::Deep => 72 << 20,
            Depth::Deepest => 256 << 20,
        }
    }

    /// The next to try, for what nests beyond this one's limit.
    pub fn deeper(self) -> Option<Depth> {
        match self {
            Depth::Shallow => Some(Depth::Moderate),
            Depth::Moderate if HAS_THREADS => Some(Depth::Deep),
            Depth::Deep => Some(Depth::Deepest),
            Depth::Moderate | Depth::Deepest => None,
        }
    }

    /// The least that allows so many levels, or else the greatest.
    pub fn of(levels: u32) -> Depth {
        let mut depth = Depth::Shallow;
        while let Some(deeper) = depth.deeper()
            && levels > depth.limit()
        {
            depth = deeper;
        }
        depth
    }

    /// Runs `work` on a stack that is large enough, and waits for it.
    #[expect(clippy::result_large_err, reason = "it is returned once for each phase")]
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T, Diagnostic> {
        if self == Depth::Shallow || !HAS_THREADS {
            return Ok(work());
        }
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(self.stack_bytes()).spawn_scoped(scope, work) {
                Ok(thread) => Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
                Err(error) => {
                    let message = format!(
                        "this shader nests so deep that it needs a thread of its own, and none started: {error}"
                    );
                    Err(Diagnostic::new(Code::LimitExceeded, Span::NONE, message))
                }
            }
        })
    }
}
