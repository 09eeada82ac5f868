//! What a pipeline sees of a stage: its variables, their decorations, the entry point and its modes.

pub mod builtin_variables;
pub mod decorations;
pub mod descriptor_indexing;
pub mod entry_point;
pub mod heaps;
pub mod modes;
pub mod named_constants;
pub mod storage;
pub mod variables;
