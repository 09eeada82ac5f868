//! SPIR-V itself: its numbers, a module builder, an indexed view of a module, two text forms and an assembler. It
//! knows nothing of GLSL.

mod assembler;
mod assembly;
mod builder;
mod control_flow;
mod disassembly;
pub mod enumerants;
mod floats;
pub mod grammar;
mod header;
mod interner;
mod listing;
mod numbers;
mod reader;
mod renumber;
pub mod requirements;
mod runs;
mod shape;
mod spellings;
pub mod view;

pub use assembler::{AssemblyError, NumberType, assemble, assemble_keeping_numbers};
pub use assembly::{Speller, assembly};
pub use builder::{BlockId, Builder, FunctionId, Gives, Section, TooLong, string_words};
pub use disassembly::{AssemblyStyle, disassemble};
pub use header::{Header, MAGIC, Version};
pub use listing::listing;
pub use numbers::*;
pub use reader::{
    Instruction, Instructions, ReadError, bits, string_bytes, string_length, string_starts_with, words_from_bytes,
};
pub use renumber::{Numbering, RenumberError, renumber};
pub use shape::{LiteralPlaces, Misfit, Shape};

/// A result id, which is never zero.
pub type Id = u32;

/// The operands of one instruction, on the stack when they are few.
pub type Words = smallvec::SmallVec<[u32; 8]>;

/// Two lists of operands as one.
#[inline(always)]
pub fn joined(first: &[u32], second: &[u32]) -> Words {
    let mut inline = [0; 8];
    let length = first.len() + second.len();
    if length > inline.len() {
        return Words::from_vec([first, second].concat());
    }
    inline[..first.len()].copy_from_slice(first);
    // So few words are not worth a call of `memcpy`.
    let rest = &mut inline[first.len()..length];
    match *second {
        [] => {}
        [a] => rest[0] = a,
        [a, b] => [rest[0], rest[1]] = [a, b],
        [a, b, c] => [rest[0], rest[1], rest[2]] = [a, b, c],
        _ => rest.copy_from_slice(second),
    }
    Words::from_buf_and_len(inline, length)
}
