//! The locations and components of an entry point's inputs and outputs, under Vulkan.

use glissa_spirv::enumerants::{Decoration, StorageClass};
use glissa_spirv::{Id, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_arrayed;
use crate::check::{Check, Outcome};
use crate::module::{EntryPoint, Module, Stages, Type};

/// No device has this many locations. Those past it are not compared, so that a huge array takes no time.
const MOST_LOCATIONS: u32 = 4096;

/// The variables that compete for the same locations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    storage: StorageClass,
    /// The `Index` of a fragment shader's output.
    index: u32,
    is_patch: bool,
}

/// The components that are taken at each location.
type Taken = FxHashMap<(Space, u32), u8>;

pub fn check(module: &Module, entry: &EntryPoint) {
    let has_locations = Stages::VERTEX.or(Stages::TESSELLATION).or(Stages::GEOMETRY).or(Stages::FRAGMENT);
    if !entry.stage.intersects(has_locations) {
        return;
    }
    let mut taken = Taken::default();
    let mut seen = FxHashSet::default();
    for &id in entry.interface {
        if matches!(module.storage_of(id), StorageClass::Input | StorageClass::Output) && seen.insert(id) {
            let _ = variable(&module.at_definition(id), entry, &mut taken);
        }
    }
}

fn variable(c: &Check, entry: &EntryPoint, taken: &mut Taken) -> Outcome {
    let id = c.inst.id;
    let decorations = &c.decorations;
    let mut ty = c.data_type(id);
    if decorations.has(id, Decoration::BuiltIn) || decorations.has_built_in_members(ty.innermost) {
        return Ok(());
    }
    if ty.is_array() && is_arrayed(c, id, entry.stage) {
        ty = c.element(ty);
    }
    let storage = c.storage_of(id);
    let index = decorations.value(id, Decoration::Index);
    require!(c, index.is_none() || entry.stage == Stages::FRAGMENT, "Index is for the outputs of a fragment shader");
    let is_patch =
        decorations.has(id, Decoration::Patch) || decorations.of_member(ty.innermost, 0, Decoration::Patch).is_some();
    let space = Space { storage, index: index.unwrap_or(0), is_patch };

    if let Some(location) = decorations.value(id, Decoration::Location) {
        let has_both = decorations.has_anywhere(ty.innermost, Decoration::Location);
        vulkan!(c, "Location-04918", !has_both, "either the variable has a Location, or its members");
        let component = decorations.value(id, Decoration::Component).unwrap_or(0);
        return take(c, ty.id, space, location, component, taken);
    }
    vulkan!(c, "Location-04917", decorations.has(ty.id, Decoration::Block), "the variable needs a Location");
    for (index, &member) in c.members(ty).iter().enumerate() {
        let location = decorations.of_member(ty.id, index, Decoration::Location);
        vulkan!(c, "Location-04919", location.is_some(), "the block has no Location, so its member {index} needs one");
        let component = decorations.of_member(ty.id, index, Decoration::Component).unwrap_or(0);
        take(c, member, space, location.unwrap_or(0), component, taken)?;
    }
    Ok(())
}

/// Gives the scalars and vectors of a type their locations, in order.
fn take(c: &Check, ty: Id, space: Space, mut location: u32, component: u32, taken: &mut Taken) -> Outcome {
    // A type, and how often it is still to come.
    let mut work: Vec<(&Type, u32)> = vec![(c.ty(ty), 1)];
    // Empty structures take no location, so the steps have a bound of their own.
    for _ in 0..4 * MOST_LOCATIONS {
        if location >= MOST_LOCATIONS {
            break;
        }
        let Some((ty, times)) = work.pop() else { break };
        if times > 1 {
            work.push((ty, times - 1));
        }
        match ty.op {
            Op::TypeArray | Op::TypeMatrix => work.push((c.element(ty), ty.count)),
            Op::TypeStruct => work.extend(c.members(ty).iter().rev().map(|&member| (c.ty(member), 1))),
            _ => location = take_components(c, ty, space, location, component, taken)?,
        }
    }
    Ok(())
}

/// Gives one scalar, vector or pointer its components, from `first` on. The result is the location after it.
fn take_components(
    c: &Check,
    ty: &Type,
    space: Space,
    mut location: u32,
    first: u32,
    taken: &mut Taken,
) -> Outcome<u32> {
    require!(c, ty.is_numeric() || ty.is_pointer(), "the type %{} can have no location", ty.id);
    let vuid = if space.storage == StorageClass::Input { "OpEntryPoint-08721" } else { "OpEntryPoint-08722" };
    // A bit for each 32-bit component. A location has four, so a 64-bit vector may go on into the next.
    let count = ty.count.clamp(1, 4) * if ty.widest == 64 { 2 } else { 1 };
    let mut components = ((1u32 << count) - 1) << first.min(3);
    while components != 0 {
        let slot = taken.entry((space, location)).or_default();
        let wanted = components as u8 & 0xf;
        vulkan!(c, vuid, *slot & wanted == 0, "another variable has the same components of location {location}");
        *slot |= wanted;
        components >>= 4;
        location += 1;
    }
    Ok(location)
}
