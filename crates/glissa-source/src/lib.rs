//! Files, spans, interned names and diagnostics as data. Nothing here knows GLSL.

mod diagnostic;
mod names;
mod nearest;
mod sources;
mod span;

pub use diagnostic::{Diagnostic, Diagnostics, Edit, Label, Severity};
pub use names::{Name, Names};
pub use nearest::nearest;
pub use sources::{Expansion, ExpansionId, File, FileId, Location, Region, Segment, Sources};
pub use span::Span;
