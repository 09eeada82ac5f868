//! The current SSA value of each variable that becomes values, while a body is walked. A *slot* holds that of one such
//! variable, or of one leaf of a variable that is split.
//!
//! A region's changes do not hold in the next region, so each is logged and undone when the region ends. An exit
//! *carries* the changed values to the place that it leads to, where they become the operands of phis.

use std::ops::{Index, IndexMut};

use glissa_ssa::{InstId, TypeId, Value, VariableId};

#[derive(Clone, Copy)]
pub struct Slot {
    /// `None` while it is undefined.
    pub value: Option<Value>,
    pub ty: TypeId,
    pub variable: VariableId,
    /// From this position of the old body on, its value does not matter.
    pub dies_at: InstId,
    /// The number of the region that last logged a change of it. A region logs only its first.
    logged_by: u32,
    /// Its column in the table of the current join. It is never reset, so it counts only if that column names this
    /// slot.
    pub column: u32,
}

/// What a slot was before a region changed it.
struct Change {
    slot: u32,
    value: Option<Value>,
    logged_by: u32,
}

#[derive(Default)]
struct Region {
    /// No two regions of a body have the same, and none has zero.
    number: u32,
    log: Vec<Change>,
}

/// What one exit carries, as a range of the list that [`Slots`] keeps.
#[derive(Clone, Copy, Default)]
pub struct Carried {
    pub start: u32,
    pub end: u32,
}

#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// The first `depth` are open. The others are kept for their memory.
    regions: Vec<Region>,
    depth: usize,
    regions_opened: u32,
    /// The slots and values that exits carry. Each exit has a range of this list.
    carried: Vec<(u32, Option<Value>)>,
}

impl Slots {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.regions_opened = 0;
    }

    pub fn add(&mut self, variable: VariableId, ty: TypeId, dies_at: InstId) {
        self.slots.push(Slot { value: None, ty, variable, dies_at, logged_by: 0, column: 0 });
    }

    /// How many regions are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Option<Value>) {
        let slot = &mut self.slots[index];
        if let Some(region) = self.regions[..self.depth].last_mut()
            && region.number != slot.logged_by
        {
            region.log.push(Change { slot: index as u32, value: slot.value, logged_by: slot.logged_by });
            slot.logged_by = region.number;
        }
        slot.value = value;
    }

    /// Opens the first region of a construct.
    pub fn open_region(&mut self) {
        // Outside all constructs, no exit is under way.
        if self.depth == 0 {
            self.carried.clear();
        }
        if self.depth == self.regions.len() {
            self.regions.push(Region::default());
        }
        self.begin_region();
    }

    /// Undoes the changes of the innermost region, and starts another in its place.
    pub fn next_region(&mut self) {
        self.close_region();
        self.begin_region();
    }

    fn begin_region(&mut self) {
        self.regions_opened += 1;
        self.regions[self.depth].number = self.regions_opened;
        self.depth += 1;
    }

    /// Undoes the changes of the innermost region.
    pub fn close_region(&mut self) {
        self.depth -= 1;
        for change in self.regions[self.depth].log.drain(..).rev() {
            let slot = &mut self.slots[change.slot as usize];
            slot.value = change.value;
            slot.logged_by = change.logged_by;
        }
    }

    /// Records what an exit carries: the slots that the regions from `depth` inwards have changed, and that still live
    /// where it arrives. `exit` and `arrival` are positions of the old body.
    pub fn carry(&mut self, depth: usize, exit: InstId, arrival: InstId) -> Carried {
        let start = self.carried.len() as u32;
        for region in &mut self.regions[depth..self.depth] {
            // Dead slots leave the log, so that many exits after many short-lived variables do not cost their product.
            region.log.retain(|change| {
                let slot = &mut self.slots[change.slot as usize];
                let is_live = exit < slot.dies_at;
                if arrival < slot.dies_at {
                    self.carried.push((change.slot, slot.value));
                } else if !is_live {
                    slot.logged_by = 0;
                }
                is_live
            });
        }
        Carried { start, end: self.carried.len() as u32 }
    }

    /// One of what an exit carries: the index of a slot, and its value.
    pub fn carried(&self, index: u32) -> (usize, Option<Value>) {
        let (slot, value) = self.carried[index as usize];
        (slot as usize, value)
    }
}

impl Index<usize> for Slots {
    type Output = Slot;

    #[inline]
    fn index(&self, index: usize) -> &Slot {
        &self.slots[index]
    }
}

/// Not for changing a value: [`Slots::set`] must log that.
impl IndexMut<usize> for Slots {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Slot {
        &mut self.slots[index]
    }
}
