//! The typed unit: what analysis makes, linking completes and lowering reads.
//!
//! All units of one compile share one [`Ir`], so ids and types of different units compare directly.

mod expr;
pub mod layout;
mod qualifiers;
mod stage;
mod stmt;
mod type_contents;
mod type_names;
mod type_queries;
mod types;
mod unit;
pub mod walk;

pub use expr::*;
pub use glissa_source::{Arena, Id, List};
pub use qualifiers::*;
pub use stage::*;
pub use stmt::*;
pub use types::*;
pub use unit::*;
