//! A run of instructions, as words.

use glissa_spirv::Op;

#[derive(Default)]
pub struct Words {
    pub words: Vec<u32>,
    /// An instruction has more words than its first can count.
    pub has_overlong: bool,
}

impl Words {
    /// The place that the next word gets.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn push(&mut self, op: Op, operands: &[u32]) {
        let start = self.begin(op);
        self.words.extend_from_slice(operands);
        self.end(start);
    }

    /// Adds an instruction whose operands come in two parts.
    pub fn push_joined(&mut self, op: Op, first: &[u32], rest: &[u32]) {
        let start = self.begin(op);
        self.words.extend_from_slice(first);
        self.words.extend_from_slice(rest);
        self.end(start);
    }

    /// Starts an instruction whose length is not known yet, and gives its place for [`Words::end`].
    #[inline]
    pub fn begin(&mut self, op: Op) -> usize {
        self.words.push(op.0.into());
        self.words.len() - 1
    }

    #[inline]
    pub fn end(&mut self, start: usize) {
        let length = self.words.len() - start;
        self.has_overlong |= length > u16::MAX.into();
        self.words[start] |= (length as u32) << 16;
    }

    pub fn append(&mut self, other: &Words) {
        self.words.extend_from_slice(&other.words);
        self.has_overlong |= other.has_overlong;
    }
}
