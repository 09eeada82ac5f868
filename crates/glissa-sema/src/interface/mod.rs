//! The rules between a stage's inputs, outputs and resources, and what those have claimed so far.

pub(crate) mod block_layout;
pub(crate) mod claims;
pub(crate) mod io_arrays;
pub(crate) mod layout_rules;
pub(crate) mod stage_layout;
mod workgroup_reads;

use std::collections::BTreeMap;
use std::ops::Range;

use glissa_ir::{Qualifiers, Storage, VariableId};
use glissa_language::Environment;
use glissa_source::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interface::claims::Claim;
use crate::interface::stage_layout::Defaults;
use crate::interface::workgroup_reads::WorkgroupReads;

/// What the declarations of inputs, outputs and resources so far have taken, and have left open.
pub(crate) struct Interface {
    defaults: Defaults,
    has_block: bool,
    /// The arrays whose size the stage's layout gives.
    io_arrays: Vec<VariableId>,
    /// `gl_in` or `gl_out`, while only its length has been asked for.
    only_measured: Option<VariableId>,
    /// The members of unnamed input and output blocks that have been used.
    used_members: FxHashSet<Name>,
    claims: Vec<Claim>,
    constant_ids: FxHashMap<u32, Span>,
    /// By binding.
    counters: BTreeMap<u32, claims::Counters>,
    /// The bytes that arrays of blocks capture in the transform feedback buffers after their first.
    further_captures: Vec<(u32, Range<u32>)>,
    pub workgroup_reads: WorkgroupReads,
}

impl Interface {
    pub fn new(env: &Environment) -> Interface {
        Interface {
            defaults: Defaults::new(env),
            has_block: false,
            io_arrays: Vec::new(),
            only_measured: None,
            used_members: FxHashSet::default(),
            claims: Vec::new(),
            constant_ids: FxHashMap::default(),
            counters: BTreeMap::new(),
            further_captures: Vec::new(),
            workgroup_reads: WorkgroupReads::default(),
        }
    }

    /// What a declaration with this storage has unless it says otherwise.
    pub fn defaults(&self, storage: Storage) -> Qualifiers {
        self.defaults.of(storage)
    }

    pub fn note_block(&mut self) {
        self.has_block = true;
    }

    pub fn note_member_use(&mut self, member: Name) {
        self.used_members.insert(member);
    }

    pub fn is_member_used(&self, member: Name) -> bool {
        self.used_members.contains(&member)
    }

    /// For a variable that is no array any more.
    pub fn forget_io_array(&mut self, id: VariableId) {
        self.io_arrays.retain(|&array| array != id);
    }

    /// `gl_in` or `gl_out` has been named for the first time.
    pub fn note_vertex_array(&mut self, id: VariableId) {
        self.only_measured = Some(id);
    }

    /// Records that an array is indexed, redeclared or resized, so that more than its length is used.
    pub fn note_elements_matter(&mut self, id: VariableId) {
        self.only_measured.take_if(|array| *array == id);
    }

    /// `gl_in` or `gl_out`, if only its length has been asked for.
    pub fn only_measured(&self) -> Option<VariableId> {
        self.only_measured
    }
}
