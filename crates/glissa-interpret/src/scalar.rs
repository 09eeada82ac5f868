//! Values. A composite is the flat list of its scalars.

use smallvec::SmallVec;

use crate::floats;
use crate::pointers::Pointer;

pub type Value = SmallVec<[Scalar; 4]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// The specification leaves it undefined.
    Poison,
    /// Zero above the width of its type. All NaNs of one width have the same bits.
    Bits(u64),
    Pointer(Pointer),
}

impl Scalar {
    /// A pointer gives its address.
    pub fn bits(self) -> Option<u64> {
        match self {
            Scalar::Poison => None,
            Scalar::Bits(bits) => Some(bits),
            Scalar::Pointer(pointer) => Some(pointer.address),
        }
    }
}

impl From<Option<u64>> for Scalar {
    fn from(bits: Option<u64>) -> Scalar {
        bits.map_or(Scalar::Poison, Scalar::Bits)
    }
}

/// What the bits of a scalar mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    Bool,
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    /// A float that is not of IEEE 754. Only its bits are modelled.
    Encoded(u32),
    Address,
    /// An image, a ray query or the like.
    #[default]
    Handle,
}

impl Format {
    pub fn width(self) -> u32 {
        match self {
            Format::Bool => 1,
            Format::Unsigned(width) | Format::Signed(width) | Format::Float(width) | Format::Encoded(width) => width,
            Format::Address | Format::Handle => 64,
        }
    }

    pub fn bytes(self) -> u64 {
        self.width().div_ceil(8).into()
    }

    /// The bits as a [`Scalar`] holds them.
    pub fn fit(self, bits: u64) -> u64 {
        let bits = bits & u64::MAX >> (64 - self.width());
        if self.is_nan(bits) { floats::encode(f64::NAN, self.width()) } else { bits }
    }

    pub fn is_nan(self, bits: u64) -> bool {
        matches!(self, Format::Float(width) if floats::decode(bits, width).is_nan())
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits as i64) << (64 - self.width()) >> (64 - self.width())
    }
}
