//! The parts of a value that nothing has written, and on which paths.

use glissa_ir::VariableId;
use glissa_source::Span;
use smallvec::SmallVec;

use super::logic::{Formula, Logic};
use crate::parts::Mask;

/// A value with more holes than this keeps only the first.
const MOST_HOLES: usize = 16;

/// Why something has no value.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The variable starts without one.
    Declared(VariableId),
    /// It is what the caller left in this parameter or global, and only the caller knows whether that is a value.
    Caller(VariableId),
    /// A function ended at `exit`, and had not written this `out` parameter.
    Left { parameter: VariableId, exit: Span },
}

impl Origin {
    pub fn variable(self) -> VariableId {
        match self {
            Origin::Declared(variable) | Origin::Caller(variable) | Origin::Left { parameter: variable, .. } => {
                variable
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Hole {
    pub mask: Mask,
    /// Of the paths that lead here, those on which it is a hole.
    pub when: Formula,
    pub origin: Origin,
}

pub type Holes = SmallVec<[Hole; 2]>;

/// A list in [`HoleLists`]. The default is the empty one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct HolesId {
    start: u32,
    end: u32,
}

impl HolesId {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Default)]
pub struct HoleLists(Vec<Hole>);

impl HoleLists {
    pub fn get(&self, id: HolesId) -> Holes {
        Holes::from_slice(&self.0[id.start as usize..id.end as usize])
    }

    pub fn add(&mut self, holes: &[Hole]) -> HolesId {
        let start = self.0.len() as u32;
        self.0.extend(holes.iter().filter(|hole| hole.mask != 0 && hole.when != Formula::FALSE).take(MOST_HOLES));
        let end = self.0.len() as u32;
        if start == end { HolesId::default() } else { HolesId { start, end } }
    }

    pub fn map_masks(&mut self, id: HolesId, map: impl Fn(Mask) -> Mask) -> HolesId {
        if id.is_empty() {
            return id;
        }
        let mut list = self.get(id);
        for hole in &mut list {
            hole.mask = map(hole.mask);
        }
        self.add(&list)
    }

    /// The holes after two paths meet. Each side is given with the formula of its path.
    pub fn join(&mut self, logic: &mut Logic, sides: [(HolesId, Formula); 2]) -> HolesId {
        let [(own, _), (other, _)] = sides;
        if own == other {
            return own;
        }
        let mut lists = sides.map(|(id, _)| self.get(id));
        let mut joined = Holes::new();
        // What both sides have needs no new condition.
        let [first, second] = &mut lists;
        for a in first {
            for b in second.iter_mut() {
                let common = a.mask & b.mask;
                if common != 0 && a.when == b.when && a.origin == b.origin {
                    joined.push(Hole { mask: common, ..*a });
                    a.mask &= !common;
                    b.mask &= !common;
                }
            }
        }
        for (list, (_, path)) in lists.into_iter().zip(sides) {
            for hole in list.into_iter().filter(|hole| hole.mask != 0) {
                let when = logic.and(hole.when, path);
                match joined.iter_mut().find(|other| other.mask == hole.mask && other.origin == hole.origin) {
                    Some(other) => other.when = logic.or(other.when, when),
                    None => joined.push(Hole { when, ..hole }),
                }
            }
        }
        self.add(&joined)
    }
}
