//! A set of bindings or locations that are in use.

use std::collections::BTreeMap;

/// Ranges from start to end that neither overlap nor touch.
#[derive(Clone, Default)]
pub struct Taken(BTreeMap<u32, u32>);

impl Taken {
    pub fn reserve(&mut self, mut start: u32, count: u32) {
        let mut end = start.saturating_add(count);
        // Absorb each range that overlaps or touches the new one.
        while let Some((&from, &to)) = self.0.range(..=end).next_back()
            && to >= start
        {
            self.0.remove(&from);
            start = start.min(from);
            end = end.max(to);
        }
        self.0.insert(start, end);
    }

    pub fn is_free(&self, start: u32, count: u32) -> bool {
        self.first_gap(start, count) == start
    }

    /// The start of the first `count` free numbers in a row, from `base` on.
    pub fn first_gap(&self, base: u32, count: u32) -> u32 {
        let mut start = self.0.range(..=base).next_back().map_or(base, |(_, &end)| base.max(end));
        for (&from, &to) in self.0.range(start..) {
            if from - start >= count {
                break;
            }
            start = to;
        }
        start
    }
}
