//! Files, spans, interned names, arenas, diagnostics as data, and the stack that a phase runs on.  Nothing here
//! knows GLSL.

mod arena;
mod code;
mod diagnostic;
mod encoding;
mod hint;
mod names;
mod nearest;
mod sources;
mod span;
mod stack;

pub use arena::{Arena, Id, List};
pub use code::{Code, WarningPolicy};
pub use diagnostic::{Diagnostic, Diagnostics, Edit, Label, Severity};
pub use encoding::{LARGEST_FILE, refusal_of_text};
pub use hint::Hint;
pub use names::{Name, Names};
pub use nearest::nearest;
pub use sources::{Expansion, ExpansionId, File, FileId, Location, Region, Segment, Sources};
pub use span::Span;
pub use stack::Depth;
