//! Lets many owners append to one buffer in any order, and finds the words of each again.

use std::ops::Range;

/// One owner's words: its first and last run, counted from 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strand {
    first: u32,
    last: u32,
}

/// Neighbouring words of one owner. They end where the following run starts.
struct Run {
    start: u32,
    /// The same owner's next run, or zero.
    next: u32,
}

pub(crate) struct Runs(Vec<Run>);

impl Runs {
    pub fn with_capacity(capacity: usize) -> Runs {
        let mut runs = Vec::with_capacity(capacity);
        // It has no owner. Without it, a new strand would seem to own the last run.
        runs.push(Run { start: 0, next: 0 });
        Runs(runs)
    }

    /// Gives `strand` whatever is next appended to the buffer, which now has `length` words.
    #[inline]
    pub fn resume(&mut self, strand: &mut Strand, length: usize) {
        if strand.last as usize != self.0.len() {
            self.begin(strand, length);
        }
    }

    fn begin(&mut self, strand: &mut Strand, length: usize) {
        self.0.push(Run { start: length as u32, next: 0 });
        let run = self.0.len() as u32;
        match std::mem::replace(&mut strand.last, run) {
            0 => strand.first = run,
            last => self.0[last as usize - 1].next = run,
        }
    }

    /// Where the words of `strand` lie in a buffer of `length` words.
    pub fn ranges(&self, strand: Strand, length: usize) -> impl Iterator<Item = Range<usize>> {
        let mut next = strand.first as usize;
        std::iter::from_fn(move || {
            let run = &self.0[next.checked_sub(1)?];
            let end = self.0.get(next).map_or(length, |following| following.start as usize);
            next = run.next as usize;
            Some(run.start as usize..end)
        })
    }

    pub fn copy(&self, strand: Strand, buffer: &[u32], out: &mut Vec<u32>) {
        for range in self.ranges(strand, buffer.len()) {
            out.extend_from_slice(&buffer[range]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_owner_gets_its_words_back_in_order() {
        let mut runs = Runs::with_capacity(0);
        let mut strands = [Strand::default(); 3];
        for (length, owner) in [0, 0, 1, 0, 1, 1].into_iter().enumerate() {
            runs.resume(&mut strands[owner], length);
        }
        let ranges = strands.map(|strand| runs.ranges(strand, 6).collect::<Vec<_>>());
        assert_eq!(ranges, [vec![0..2, 3..4], vec![2..3, 4..6], vec![]]);
    }
}
