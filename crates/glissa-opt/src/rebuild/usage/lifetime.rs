//! The stretch of a body in which a variable's content matters. Outside it, the variable needs no phis.
//!
//! It starts at a *scope*: a place where the variable is known to hold nothing of interest, such that every access lies
//! after it and in its region. It ends after the last load, or with the outermost loop within the scope that holds that
//! load, since the next turn may load again.

use std::ops::Range;

use glissa_ssa::{InstId, Opcode};

use super::Loop;

/// The regions and the loops around an instruction, as a body is scanned. A region is named by the position of its
/// first instruction.
#[derive(Default)]
pub struct Nesting {
    /// From the outside in. The first is the whole body.
    regions: Vec<InstId>,
    loops: Vec<OpenLoop>,
    /// For each open region that follows an `Else`: the region before that `Else`, and itself.
    alternatives: Vec<(InstId, InstId)>,
}

struct OpenLoop {
    /// Among the loops of the body.
    index: u32,
    /// How many regions are open outside it.
    depth: usize,
}

impl Nesting {
    pub fn reset(&mut self) {
        self.regions.clear();
        self.regions.push(InstId::FIRST);
    }

    /// Opens the region after a head or a marker.
    pub fn open_region(&mut self, marker: InstId) {
        self.regions.push(marker + 1);
    }

    pub fn close_region(&mut self, marker: Opcode, at: InstId) {
        let Some(ended) = self.regions.pop() else { return };
        self.alternatives.pop_if(|(_, otherwise)| *otherwise == ended);
        if marker == Opcode::Else {
            self.alternatives.push((ended, at + 1));
        }
    }

    /// Comes after its first region has been opened.
    pub fn open_loop(&mut self, index: usize) {
        self.loops.push(OpenLoop { index: index as u32, depth: self.regions.len() - 1 });
    }

    /// After an `End`, gives the index of the loop that it ended, if it ended one.
    pub fn close_loop(&mut self) -> Option<usize> {
        self.loops.pop_if(|open| open.depth == self.regions.len()).map(|open| open.index as usize)
    }

    pub fn is_in_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    fn scope_at(&self, start: InstId) -> Scope {
        let depth = self.regions.len() - 1;
        Scope {
            start,
            region: self.regions[depth],
            depth: depth as u32,
            loop_depth: self.loops.len() as u32,
            has_nested_store: false,
            last_loop: None,
        }
    }

    fn is_inside(&self, scope: &Scope) -> bool {
        self.regions.get(scope.depth as usize) == Some(&scope.region)
    }
}

#[derive(Clone, Copy)]
struct Scope {
    start: InstId,
    /// The region that `start` lies in, and how many regions and loops lie around that.
    region: InstId,
    depth: u32,
    loop_depth: u32,
    /// A store lies in a construct within the scope, so the variable may need a phi.
    has_nested_store: bool,
    /// The index of the outermost loop that is within the scope and holds the last load.
    last_loop: Option<u32>,
}

/// A scope is dropped as soon as an access is found outside it.
pub struct Lifetime {
    /// The whole function, which always holds.
    function: Scope,
    /// From a `Declare`, as the variables of an inlined call have.
    declared: Option<Scope>,
    /// From a whole store that is the first access.
    first_store: Option<Scope>,
    is_accessed: bool,
    last_load: InstId,
}

impl Lifetime {
    pub fn new() -> Lifetime {
        let start = InstId::FIRST;
        let function =
            Scope { start, region: start, depth: 0, loop_depth: 0, has_nested_store: false, last_loop: None };
        Lifetime { function, declared: None, first_store: None, is_accessed: false, last_load: start }
    }

    pub fn declare(&mut self, nesting: &Nesting, at: InstId) {
        if !self.is_accessed {
            self.declared = Some(nesting.scope_at(at));
        }
    }

    /// Comes before [`Lifetime::store`], for a store of all of the variable.
    pub fn before_whole_store(&mut self, nesting: &Nesting, at: InstId) {
        if !self.is_accessed {
            self.first_store = Some(nesting.scope_at(at));
        }
        // Both sides of an `If` start by storing all of it, as they do with the result of `?:`. The scope widens to
        // start at the `If`, which stands just before the first side.
        if let (Some(scope), &[.., outer, inner]) = (&mut self.first_store, &nesting.regions[..])
            && nesting.alternatives.last() == Some(&(scope.region, inner))
        {
            *scope = Scope {
                start: scope.region - 1,
                region: outer,
                depth: scope.depth - 1,
                has_nested_store: true,
                ..*scope
            };
        }
    }

    pub fn store(&mut self, nesting: &Nesting) {
        self.access(nesting, |scope| scope.has_nested_store |= nesting.regions.len() > scope.depth as usize + 1);
    }

    pub fn load(&mut self, nesting: &Nesting, at: InstId) {
        self.last_load = at;
        self.access(nesting, |scope| {
            scope.last_loop = nesting.loops.get(scope.loop_depth as usize).map(|open| open.index)
        });
    }

    #[inline]
    fn access(&mut self, nesting: &Nesting, update: impl Fn(&mut Scope)) {
        self.is_accessed = true;
        update(&mut self.function);
        for candidate in [&mut self.declared, &mut self.first_store] {
            match candidate {
                Some(scope) if nesting.is_inside(scope) => update(scope),
                _ => *candidate = None,
            }
        }
    }

    fn narrowest(&self) -> &Scope {
        self.first_store.as_ref().or(self.declared.as_ref()).unwrap_or(&self.function)
    }

    pub fn range(&self, loops: &[Loop]) -> Range<InstId> {
        let scope = self.narrowest();
        scope.start..scope.last_loop.map_or(self.last_load + 1, |index| loops[index as usize].end)
    }

    pub fn may_need_phi(&self) -> bool {
        self.narrowest().has_nested_store
    }

    /// Whether a whole store comes before every other access, on every path.
    pub fn starts_with_store(&self) -> bool {
        self.first_store.is_some()
    }
}
