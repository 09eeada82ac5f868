//! The memory that others can see or write. It holds only the bytes that were stored; the rest is made up.

use glissa_spirv::Id;
use rustc_hash::FxHashMap;

use crate::inputs::{Inputs, hash};
use crate::scalar::Format;
use crate::trace::Change;

/// Who else has a part in some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// It is written before the shader starts.
    Constant,
    /// An index such as `gl_LocalInvocationID`, which is mostly zero so that it passes tests of bounds.
    Index,
    /// The next stage or a called shader reads it: outputs and payloads.
    Handed,
    /// Other invocations read and write it meanwhile.
    Shared,
}

/// The memory of one or more variables, which no other space overlaps.
pub struct Space {
    /// The same for the same memory in both modules.
    pub key: u64,
    pub sharing: Sharing,
    variable: Id,
    /// Whether the other module is known to have it too.
    is_matched: bool,
    /// Changes whenever someone else has written it.
    pub epoch: u64,
    bytes: FxHashMap<u64, Byte>,
}

struct Byte {
    /// `None` is undefined.
    value: Option<u8>,
    /// What others saw last, if it has been stored to since.
    published: Option<Option<u8>>,
}

pub struct Memory {
    inputs: Inputs,
    pub spaces: Vec<Space>,
}

/// The space that addresses point into. It also holds the buffers when they alias.
pub const PHYSICAL: u32 = 0;
/// The texels of all storage images.
pub const IMAGES: u32 = 1;

impl Memory {
    pub fn new(inputs: Inputs) -> Memory {
        let mut memory = Memory { inputs, spaces: Vec::new() };
        for space in [PHYSICAL, IMAGES] {
            memory.matched(space.into(), Sharing::Shared, 0);
        }
        memory
    }

    /// The space with this key.
    pub fn matched(&mut self, key: u64, sharing: Sharing, variable: Id) -> u32 {
        if let Some(index) = self.spaces.iter().position(|space| space.key == key) {
            return index as u32;
        }
        let index = self.unmatched(key, sharing, variable);
        self.spaces[index as usize].is_matched = true;
        index
    }

    /// A new space, whose stores are compared only by what is loaded from it.
    pub fn unmatched(&mut self, key: u64, sharing: Sharing, variable: Id) -> u32 {
        self.spaces.push(Space { key, sharing, variable, is_matched: false, epoch: 0, bytes: FxHashMap::default() });
        self.spaces.len() as u32 - 1
    }

    pub fn read(&self, space: u32, address: u64, format: Format) -> Option<u64> {
        let space = &self.spaces[space as usize];
        let mut bytes = space.made_up(self.inputs, address, format).to_le_bytes();
        for (index, byte) in (0..format.bytes()).zip(&mut bytes) {
            if let Some(stored) = space.bytes.get(&address.wrapping_add(index)) {
                *byte = stored.value?;
            }
        }
        Some(format.fit(u64::from_le_bytes(bytes)))
    }

    pub fn write(&mut self, space: u32, address: u64, format: Format, bits: Option<u64>) {
        let space = &mut self.spaces[space as usize];
        let first = space.made_up(self.inputs, address, format).to_le_bytes();
        for (index, first) in (0..format.bytes()).zip(first) {
            let byte = space.bytes.entry(address.wrapping_add(index));
            let byte = byte.or_insert(Byte { value: Some(first), published: None });
            byte.published.get_or_insert(byte.value);
            byte.value = bits.map(|bits| (bits >> (8 * index)) as u8);
        }
    }
}

impl Space {
    fn made_up(&self, inputs: Inputs, address: u64, format: Format) -> u64 {
        let key = hash([self.key, self.epoch, address]);
        match (self.sharing, format) {
            (Sharing::Index, Format::Unsigned(_) | Format::Signed(_)) => {
                let random = hash([key, inputs.seed]);
                inputs.invocation + if random.is_multiple_of(4) { random >> 62 } else { 0 }
            }
            _ => inputs.value(key, format),
        }
    }

    /// Lets others see what has been stored.
    pub fn publish(&mut self, changes: &mut Vec<Change>) {
        if !self.is_matched {
            return;
        }
        for (&address, byte) in &mut self.bytes {
            if let Some(old) = byte.published.take() {
                changes.push(Change { place: (self.key, address), variable: self.variable, old, new: byte.value });
            }
        }
    }

    /// Lets others write all of it.
    pub fn overwrite(&mut self, epoch: u64) {
        self.epoch = epoch;
        self.bytes.clear();
    }
}
