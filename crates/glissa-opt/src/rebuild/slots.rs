//! The current value of each variable, or leaf of one, while a body is walked. What a region changes is undone at its
//! end, and what an exit takes along is recorded for the place where exits meet.

use std::ops::Range;

use crate::ir::Value;

#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// `NONE` while it is undefined.
    pub value: Value,
    pub ty: Value,
    pub variable: Value,
    /// From this position of the old body on, its value does not matter.
    pub dies_at: u32,
    /// The region that last recorded a change of it.
    region: u32,
    /// For the use of whoever joins exits.
    pub column: u32,
}

struct Change {
    slot: u32,
    value: Value,
    region: u32,
}

#[derive(Default)]
struct Region {
    number: u32,
    changes: Vec<Change>,
}

#[derive(Default)]
pub struct Slots {
    pub list: Vec<Slot>,
    /// The first `depth` are open. The others are kept for their allocations.
    regions: Vec<Region>,
    depth: usize,
    opened: u32,
    /// What exits took along.
    carried: Vec<(u32, Value)>,
}

impl Slots {
    pub fn add(&mut self, variable: Value, ty: Value, dies_at: usize) {
        self.list.push(Slot { ty, variable, dies_at: dies_at as u32, ..Slot::default() });
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.opened = 0;
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Value) {
        let slot = &mut self.list[index];
        if let Some(region) = self.regions[..self.depth].last_mut().filter(|region| region.number != slot.region) {
            region.changes.push(Change { slot: index as u32, value: slot.value, region: slot.region });
            slot.region = region.number;
        }
        slot.value = value;
    }

    pub fn open_region(&mut self) {
        if self.depth == 0 {
            self.carried.clear();
        }
        if self.depth == self.regions.len() {
            self.regions.push(Region::default());
        }
        self.opened += 1;
        self.regions[self.depth].number = self.opened;
        self.depth += 1;
    }

    /// Undoes the changes of the innermost region, and starts another in its place.
    pub fn next_region(&mut self) {
        self.close_region();
        self.opened += 1;
        self.regions[self.depth].number = self.opened;
        self.depth += 1;
    }

    pub fn close_region(&mut self) {
        self.depth -= 1;
        for change in self.regions[self.depth].changes.drain(..).rev() {
            let slot = &mut self.list[change.slot as usize];
            (slot.value, slot.region) = (change.value, change.region);
        }
    }

    /// Records the slots that the regions from `depth` inwards have changed. Those that are dead at `position` are
    /// forgotten, so that many exits after many short-lived variables do not cost their product. Those that are dead
    /// at `arrival` are left out.
    pub fn carry(&mut self, depth: usize, position: usize, arrival: usize) -> Range<u32> {
        let start = self.carried.len() as u32;
        for region in &mut self.regions[depth..self.depth] {
            region.changes.retain(|change| {
                let slot = &mut self.list[change.slot as usize];
                let is_live = position < slot.dies_at as usize;
                if arrival < slot.dies_at as usize {
                    self.carried.push((change.slot, slot.value))
                } else if !is_live {
                    slot.region = 0
                }
                is_live
            });
        }
        start..self.carried.len() as u32
    }

    pub fn carried(&self, index: u32) -> (usize, Value) {
        let (slot, value) = self.carried[index as usize];
        (slot as usize, value)
    }
}
