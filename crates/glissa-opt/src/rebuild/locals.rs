//! Loads and stores of the variables that become SSA values. A load gives the value in a slot, and a store sets it.
//! An access to part of a slot becomes an extraction or an insertion. One to several slots builds or takes apart a
//! composite.

use std::ops::Range;

use glissa_spirv::Op;
use glissa_ssa::{Code, Decorations, Inst, Literals, Module, Shape, TypeId, Value, Values};

use super::slots::Slots;
use super::usage::{Local, Placement, Usage};
use crate::builder::Builder;

/// What a pointer into such a variable points to.
pub struct Place {
    /// The slot, or the first of several.
    slot: usize,
    is_several: bool,
    /// The type of the slot, or of the aggregate that the several slots are the leaves of.
    ty: TypeId,
    /// The rest of the way within one slot, and the type that it leads to.
    path: Literals,
    part_type: TypeId,
    /// An index of the old body, not known now, that picks a component after that.
    pub dynamic_index: Option<Value>,
}

/// The indices of all the access chains from a variable to a pointer.
pub fn indices(code: &Code, mut pointer: Value) -> Values {
    let mut indices = Values::new();
    while let Some(chain) = pointer.as_inst()
        && let [base, own @ ..] = code.operands(chain)
    {
        indices.insert_from_slice(0, own);
        pointer = *base;
    }
    indices
}

fn leaves(module: &Module, ty: TypeId) -> usize {
    module[ty].contents.leaves.into()
}

/// Gives every variable that becomes values its slots, in the order that their placements count on.
pub fn create_slots(b: &mut Builder, usage: &Usage, slots: &mut Slots) {
    for local in &usage.locals {
        match local.placement {
            Placement::Slots { is_split: true, .. } => add_leaves(b.module, slots, local, local.ty),
            Placement::Slots { is_split: false, .. } => slots.add(local.variable, local.ty, local.life.end),
            _ => continue,
        }
        if let Some(initializer) = b.module[local.variable].initializer
            && let Some(place) = Place::of(b.module, local, &[])
        {
            place.store(b, slots, &Inst::without_result(Op::Store), initializer, None);
        }
    }
}

fn add_leaves(module: &Module, slots: &mut Slots, local: &Local, ty: TypeId) {
    if !module[ty].contents.is_aggregate() {
        return slots.add(local.variable, ty, local.life.end);
    }
    for member in module.members(ty) {
        add_leaves(module, slots, local, member);
    }
}

impl Place {
    /// Where some indices lead in a variable. `None` unless the variable lives in slots.
    #[inline]
    pub fn of(module: &Module, local: &Local, indices: &[Value]) -> Option<Place> {
        let Placement::Slots { first, is_split } = local.placement else { return None };
        let mut place = Place {
            slot: first as usize,
            is_several: is_split,
            ty: local.ty,
            path: Literals::new(),
            part_type: local.ty,
            dynamic_index: None,
        };
        for &operand in indices {
            let known =
                module.index(operand).and_then(|index| Some((index, module.member_type(place.part_type, index)?)));
            let Some((index, member)) = known else {
                place.dynamic_index = Some(operand);
                break;
            };
            if place.is_several {
                // Skip the leaves of the members before this one.
                place.slot += match module[place.ty].shape {
                    Shape::Struct => module.members(place.ty).take(index as usize).map(|it| leaves(module, it)).sum(),
                    _ => index as usize * leaves(module, member),
                };
                place.ty = member;
                place.is_several = module[member].contents.is_aggregate();
            } else {
                place.path.push(index);
            }
            place.part_type = member;
        }
        Some(place)
    }

    pub fn slots(&self, module: &Module) -> Range<usize> {
        self.slot..self.slot + if self.is_several { leaves(module, self.ty) } else { 1 }
    }

    /// `access` lends its precision and its line to what is made. `dynamic_index` is the place's own, in the new body.
    #[inline]
    pub fn load(&self, b: &mut Builder, slots: &Slots, access: &Inst, dynamic_index: Option<Value>) -> Value {
        let part = self.load_part(b, slots, access);
        match dynamic_index {
            None => part,
            Some(index) => b.make(derived(access, Op::VectorExtractDynamic, access.ty), &[part, index]),
        }
    }

    #[inline]
    fn load_part(&self, b: &mut Builder, slots: &Slots, access: &Inst) -> Value {
        let whole =
            if self.is_several { gather(b, slots, access, self.ty, self.slot) } else { current(b, slots, self.slot) };
        if self.path.is_empty() {
            return whole;
        }
        b.make_with(derived(access, Op::CompositeExtract, self.part_type), &[whole], &self.path)
    }

    /// The parameters are as for `load`. The value is put into what holds it, from the inside out.
    #[inline]
    pub fn store(
        &self,
        b: &mut Builder,
        slots: &mut Slots,
        access: &Inst,
        mut value: Value,
        dynamic_index: Option<Value>,
    ) {
        if let Some(index) = dynamic_index {
            let vector = self.load_part(b, slots, access);
            value = b.make(derived(access, Op::VectorInsertDynamic, self.part_type), &[vector, value, index]);
        }
        if !self.path.is_empty() {
            let whole = current(b, slots, self.slot);
            value = b.make_with(derived(access, Op::CompositeInsert, self.ty), &[value, whole], &self.path);
        }
        if self.is_several {
            scatter(b, slots, access, self.ty, self.slot, value)
        } else {
            slots.set(self.slot, Some(value))
        }
    }
}

/// An instruction that does part of the work of a load or a store.
fn derived(access: &Inst, op: Op, ty: TypeId) -> Inst {
    Inst::new(op, ty).with_debug(access.debug).with_decorations(access.decorations.only(Decorations::RELAXED))
}

/// The value in a slot, which may be an undefined one.
#[inline]
pub fn current(b: &mut Builder, slots: &Slots, slot: usize) -> Value {
    slots[slot].value.unwrap_or_else(|| b.module.undefined(slots[slot].ty))
}

/// Builds a value of a type from the slots of its leaves, which start at `slot`.
fn gather(b: &mut Builder, slots: &Slots, access: &Inst, ty: TypeId, mut slot: usize) -> Value {
    if !b.module[ty].contents.is_aggregate() {
        return current(b, slots, slot);
    }
    let mut members = Values::new();
    while let Some(member_type) = b.module.member_type(ty, members.len() as u32) {
        members.push(gather(b, slots, access, member_type, slot));
        slot += leaves(b.module, member_type);
    }
    b.make(derived(access, Op::CompositeConstruct, ty), &members)
}

/// Takes a value of a type apart into the slots of its leaves, which start at `slot`.
fn scatter(b: &mut Builder, slots: &mut Slots, access: &Inst, ty: TypeId, mut slot: usize, value: Value) {
    if !b.module[ty].contents.is_aggregate() {
        return slots.set(slot, Some(value));
    }
    for index in 0.. {
        let Some(member_type) = b.module.member_type(ty, index) else { break };
        let member = b.make_with(derived(access, Op::CompositeExtract, member_type), &[value], &[index]);
        scatter(b, slots, access, member_type, slot, member);
        slot += leaves(b.module, member_type);
    }
}
