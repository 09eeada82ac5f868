//! Enumerants with a type for each kind, for code that reads a module. A storage class cannot be taken for a
//! decoration, and each prints as its name. A value that the grammar lacks is still a value of its kind.
//!
//! The constants of the same names in the crate's root are plain words, for code that writes operands.
#![allow(non_upper_case_globals)]

use std::fmt;

use crate::grammar::Kind;

// `Op` has its type already.
macro_rules! opcodes {
    ($($ignored:tt)*) => {};
}

macro_rules! enumerants {
    ($kind:ident: $($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $kind(pub u32);

        impl $kind { $(pub const $name: $kind = $kind($number);)* }

        impl fmt::Debug for $kind {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&Kind::$kind.spell(self.0))
            }
        }
    };
}

include!("generated/numbers.rs");

/// Gives the kinds that are sets of bits their operations.
macro_rules! masks {
    ($($kind:ident),*) => {$(
        impl $kind {
            /// Whether it has any of the bits of `other`.
            pub fn intersects(self, other: $kind) -> bool {
                self.0 & other.0 != 0
            }

            pub fn without(self, other: $kind) -> $kind {
                $kind(self.0 & !other.0)
            }
        }

        impl std::ops::BitOr for $kind {
            type Output = $kind;

            fn bitor(self, other: $kind) -> $kind {
                $kind(self.0 | other.0)
            }
        }
    )*};
}

masks!(FunctionControl, ImageOperands, LoopControl, MemoryAccess, MemorySemantics, SelectionControl);
