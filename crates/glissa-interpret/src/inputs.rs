//! Makes up what a shader cannot know: memory, specialization constants and the results of what is not modelled.
//! Each is a hash of the seed and a key, so the order in which they are asked for does not matter.

use crate::floats;
use crate::scalar::Format;

#[derive(Clone, Copy)]
pub struct Inputs {
    /// It also chooses the kind of run. Zero leaves specialization constants at their defaults.
    pub seed: u64,
    /// Invocations differ in their `Input` variables.
    pub invocation: u64,
}

/// The kinds of run. They take turns, by the seed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Integers are small and positive.
    Tame,
    /// Integers may be zero, and buffers alias.
    Aliasing,
    /// Unsigned integers are powers of two, and signed ones may be negative.
    Sizes,
    /// A quarter of all numbers are extreme.
    Wild,
}

pub fn mix(state: u64, word: u64) -> u64 {
    let mut hash = (state.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 31
}

pub fn hash(words: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    words.into_iter().fold(1, |state, word| mix(state, word.into()))
}

impl Inputs {
    fn kind(self) -> Kind {
        [Kind::Tame, Kind::Aliasing, Kind::Sizes, Kind::Wild][self.seed as usize % 4]
    }

    /// Whether all storage buffers that may be one are one.
    pub fn buffers_alias(self) -> bool {
        self.kind() == Kind::Aliasing
    }

    /// Mostly small, so that loops end, indices are in bounds and comparisons go both ways.
    pub fn value(self, key: u64, format: Format) -> u64 {
        let random = mix(mix(self.seed, 0), key);
        let kind = self.kind();
        // The low bits of `random` choose a way, and these choose the number.
        let rest = random >> 16;
        let is_wild = kind == Kind::Wild && random.is_multiple_of(4);
        let pick = |choices: &[i64]| choices[rest as usize % choices.len()] as u64;
        format.fit(match format {
            Format::Unsigned(width) | Format::Signed(width) if is_wild => {
                pick(&[-1, -7, 1 << (width - 1), !(-1 << (width - 1)), 31, 32, random as i64, random as i64 >> 40])
            }
            // Packed data.
            Format::Unsigned(..=16) | Format::Signed(..=16) if random & 1 == 0 => rest,
            Format::Unsigned(_) | Format::Signed(_) if kind == Kind::Tame => 1 + rest % 8,
            Format::Unsigned(_) if kind == Kind::Sizes => pick(&[1, 1, 2, 4, 8, 16, 32, 64, 256]),
            Format::Signed(_) if kind == Kind::Sizes => (rest % 9).wrapping_sub(3),
            Format::Unsigned(_) | Format::Signed(_) => rest % 5,
            Format::Float(width) if is_wild => {
                let odd = [-0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e30, -3e-5, 1e-40, 16_777_216.0];
                floats::encode(odd[rest as usize % odd.len()], width)
            }
            Format::Float(width) if random & 6 == 0 => {
                floats::encode([-1.0, -0.0, 0.0, 1.0, 2.0][rest as usize % 5], width)
            }
            // Not round, so that a change in the order of operations changes the last bits.
            Format::Float(width) => floats::encode((rest % 4001) as f64 / 1000.0 - 1.5, width),
            Format::Address if self.buffers_alias() => rest % 2 * 16,
            Format::Address => (rest % 1024) << 20,
            Format::Bool | Format::Encoded(_) | Format::Handle => random,
        })
    }

    /// Half keep their default, as sizes often depend on one another.
    pub fn specialized(self, number: u32, default: u64, format: Format) -> u64 {
        let random = hash([self.seed, number.into()]);
        match format {
            _ if self.seed == 0 || random & 1 == 0 => default,
            Format::Bool => default ^ 1,
            Format::Unsigned(_) | Format::Signed(_) => {
                format.fit([1, 2, 3, 4, default << 1, default.div_ceil(2)][(random >> 8) as usize % 6])
            }
            _ => self.value(random, format),
        }
    }
}
