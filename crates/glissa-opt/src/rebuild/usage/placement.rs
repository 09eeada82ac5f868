//! Chooses where each of a function's variables is kept in the new body.
//!
//! A *leaf* is a part of a variable that is no structure and no array. To *split* a variable is to give each leaf an
//! SSA value of its own. That makes a store of one part free, but a copy of all of it then takes an instruction for
//! each leaf.

use glissa_ssa::{Module, Shape, Value};

use super::{Local, Loop, Stored};
use crate::Goal;
use crate::rebuild::Options;

/// A split is cheap if it takes at most this many instructions for each access of the variable.
const CHEAP_SPLIT: usize = 8;
/// A variable with more leaves than this is split only if that is cheap.
const MOST_LEAVES: u16 = 256;
/// A structure is small if it has at most this many leaves. None with more members is taken apart.
const SMALL_STRUCTURE: u16 = 32;
/// The functions that split a value recurse by its type.
const DEEPEST_SPLIT: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In SSA values, each in a slot: one for each leaf if it is split, and otherwise one for all of it.
    Slots { first: u32, is_split: bool },
    /// It only ever holds this constant, which is indexed at run time.
    Table(Value),
    /// It is a structure, and each member gets a variable of its own. The next round places those.
    Members,
    /// In memory that only its own loads and stores reach.
    Memory,
    /// In memory, and its address goes elsewhere.
    Escaped,
}

pub fn choose(module: &Module, locals: &mut [Local], loops: &[Loop], options: &mut Options) {
    let mut next_slot = 0;
    for local in locals {
        local.life = local.lifetime.range(loops);
        local.is_stored_once &= local.lifetime.starts_with_store();
        local.placement = place(module, local, next_slot, options);
        if let Placement::Slots { is_split, .. } = local.placement {
            next_slot += if is_split { module[local.ty].contents.leaves.into() } else { 1 };
        }
    }
}

/// `first` is the slot that it starts at, if it gets slots.
fn place(module: &Module, local: &Local, first: u32, options: &mut Options) -> Placement {
    if local.escapes {
        return Placement::Escaped;
    }
    let contents = module[local.ty].contents;
    if !local.is_indexed {
        // A type that no phi may have can still be in values, if no phi is needed. A storage-only type may not even be
        // taken apart.
        let may_need_phi = local.lifetime.may_need_phi() || contents.is_storage_only && local.has_access_chain;
        let can_be_values = contents.allows_phi || !may_need_phi || module[local.variable].is_phi;
        if !can_be_values {
            return Placement::Memory;
        }
        if pays_to_split(module, local, options) {
            return Placement::Slots { first, is_split: true };
        }
        // In one value, each store of a part would copy all of it.
        if !(local.has_partial_store && contents.is_aggregate()) {
            return Placement::Slots { first, is_split: false };
        }
    } else if let Stored::Only(constant) = local.stored
        && module.is_constant(constant)
    {
        return Placement::Table(constant);
    }
    // With a variable for each member, only those that are indexed need stay in memory.
    let members = module.operands_of(local.ty).len();
    if is_separable(module, local) && options.budget.spend(members * local.accesses) {
        Placement::Members
    } else {
        Placement::Memory
    }
}

/// If it does, the split is paid for from the budget.
fn pays_to_split(module: &Module, local: &Local, options: &mut Options) -> bool {
    let contents = module[local.ty].contents;
    // The count of leaves saturates.
    let are_leaves_counted = contents.leaves != 0 && contents.leaves != u16::MAX;
    if !contents.is_aggregate() || contents.depth > DEEPEST_SPLIT || !are_leaves_counted {
        return false;
    }
    // Without a partial store, a split only spares phis for the members that are not read.
    let is_small_structure = module[local.ty].shape == Shape::Struct && contents.leaves <= SMALL_STRUCTURE;
    let may_spare_phis = is_small_structure && local.has_access_chain && contents.allows_phi;
    if !local.has_partial_store && !may_spare_phis {
        return false;
    }
    let cost = local.moved_leaves.max(contents.leaves.into());
    if cost > CHEAP_SPLIT * local.accesses {
        // A large member may be one that is only ever copied whole.
        if contents.leaves > SMALL_STRUCTURE && is_separable(module, local) {
            return false;
        }
        // A handle is of no use in memory, so that is split even for size.
        if contents.leaves > MOST_LEAVES || options.goal == Goal::Size && !contents.has_handle {
            return false;
        }
    }
    // The accesses themselves go.
    options.budget.spend(cost.saturating_sub(local.accesses))
}

/// Whether each member of a structure can get a variable of its own.
fn is_separable(module: &Module, local: &Local) -> bool {
    module[local.ty].shape == Shape::Struct
        && module[local.ty].contents.allows_phi
        && module.operands_of(local.ty).len() <= SMALL_STRUCTURE.into()
        && !local.has_alias
        && module[local.variable].initializer.is_none()
}
