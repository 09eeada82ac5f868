//! A pattern in words, as they follow "must be" in a message.

use std::fmt;

use glissa_spirv::Op;

use super::{ANY_LENGTH, Numbers, Pattern, Peer, kind, shape};

const SHAPE_NAMES: [(u8, &str); 4] = [
    (shape::SCALAR, "scalar"),
    (shape::VECTOR, "vector"),
    (shape::MATRIX, "matrix"),
    (shape::COOPERATIVE, "cooperative matrix"),
];

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Peer::Result => f.write_str("the result"),
            Peer::Operand(0) => f.write_str("the first operand"),
            Peer::Operand(index) => write!(f, "operand {}", index + 1),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |op: &Op| op.name().unwrap_or_default();
        match self {
            Pattern::Unchecked => f.write_str("anything"),
            Pattern::Numbers(numbers) => numbers.fmt(f),
            Pattern::TypeOf(peer) => write!(f, "of the same type as {peer}"),
            Pattern::ComponentOf(peer) => write!(f, "of the type of the components of {peer}"),
            Pattern::Array(ANY_LENGTH, element) => write!(f, "an array whose elements are each {element}"),
            Pattern::Array(count, element) => write!(f, "an array of {count} elements, each {element}"),
            Pattern::Matrix(count, column) => write!(f, "a matrix of {count} columns, each {column}"),
            Pattern::Either(one, other) => write!(f, "{one}, or {other}"),
            Pattern::Constant(pattern) => write!(f, "a constant, and {pattern}"),
            Pattern::Declared(op) => write!(f, "of an Op{}", name(op)),
            Pattern::PointerTo(op) => write!(f, "a pointer to an Op{}", name(op)),
            Pattern::VariableIn(storages) => {
                let names: Vec<String> = storages.iter().map(|storage| format!("{storage:?}")).collect();
                write!(f, "a variable in {} storage", names.join(" or "))
            }
        }
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let noun = match self.kinds {
            kind::BOOL => "Boolean",
            kind::UNSIGNED => "unsigned integer",
            kind::IEEE => "IEEE float",
            kinds if kinds & kind::BOOL != 0 => "value",
            kinds if kinds & kind::SIGNED == 0 => "float",
            kinds if kinds & kind::IEEE == 0 => "integer",
            _ => "number",
        };
        let allowed = SHAPE_NAMES.into_iter().filter(|&(shape, _)| self.shapes & shape != 0);
        let shapes: Vec<&str> = allowed.map(|(_, name)| name).collect();
        match (self.shapes, self.count) {
            (shape::SCALAR, _) => write!(f, "a scalar {noun}")?,
            (_, 0) => write!(f, "a {} of {noun}s", shapes.join(" or "))?,
            (_, count) => write!(f, "a vector of {count} {noun}s")?,
        }
        if self.widths != 0 {
            let widths: Vec<String> = glissa_spirv::bits(self.widths.into()).map(|width| width.to_string()).collect();
            write!(f, " with {} bits", widths.join(" or "))?;
        }
        match (self.size_of, self.width_of) {
            (Some(peer), Some(_)) => write!(f, ", with the size and the width of {peer}"),
            (Some(peer), None) => write!(f, ", with the size of {peer}"),
            _ => Ok(()),
        }
    }
}
