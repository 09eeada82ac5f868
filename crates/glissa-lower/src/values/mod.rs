//! Instructions that compute values from values. Nothing here evaluates an expression of the tree.

pub mod composites;
pub mod conversions;
pub mod operators;
