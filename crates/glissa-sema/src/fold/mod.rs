//! Arithmetic on constants. Floats are computed in double precision whatever their type, as the reference does, so
//! `0.1 + 0.2` rounds once, when it is written out.

mod defaults;
mod functions;
mod operators;

pub(crate) use defaults::default_value;
pub(crate) use functions::call;
pub(crate) use operators::{binary, convert, matrix_product, unary};

pub(crate) type Values = smallvec::SmallVec<[glissa_ir::Value; 4]>;
