//! Loads and stores of the variables that become values.

use std::ops::Range;

use glissa_spirv::Op;

use super::slots::Slots;
use super::survey::{Home, Survey, Variable};
use crate::builder::Builder;
use crate::ir::{Code, Inst, Marks, Module, Operands, Value};

/// What a pointer into such a variable names.
pub struct Place {
    /// The slot, or the first of several if `is_several`.
    slot: usize,
    ty: Value,
    is_several: bool,
    /// The rest of the way within the slot, as literals, and the type that it leads to.
    path: Operands,
    part: Value,
    /// A value of the old body that picks a component after that.
    pub component: Option<Value>,
}

/// The indices of the chains from a variable to a pointer.
pub fn indices(old: &Code, mut pointer: Value) -> Operands {
    let mut indices = Operands::new();
    while pointer.is_local() {
        let operands = old.get(pointer.index()).1;
        indices.insert_from_slice(0, &operands[1..]);
        pointer = operands[0];
    }
    indices
}

fn is_aggregate(module: &Module, ty: Value) -> bool {
    module.facts(ty).layout.depth > 0
}

fn leaves(module: &Module, ty: Value) -> usize {
    module.facts(ty).layout.leaves.into()
}

/// The types of the members of a structure or an array.
fn members(module: &Module, ty: Value) -> Operands {
    (0..).map_while(|index| module.member_type(ty, index)).collect()
}

/// Gives every variable its slots, with their first values.
pub fn start(b: &mut Builder, survey: &Survey, slots: &mut Slots) {
    fn add_leaves(module: &Module, slots: &mut Slots, variable: &Variable, ty: Value) {
        match is_aggregate(module, ty) {
            true => members(module, ty).into_iter().for_each(|member| add_leaves(module, slots, variable, member)),
            false => slots.add(variable.global, ty, variable.life.end),
        }
    }
    for variable in &survey.variables {
        match variable.home {
            Home::Slots { is_split: true, .. } => add_leaves(b.module, slots, variable, variable.ty),
            Home::Slots { .. } => slots.add(variable.global, variable.ty, variable.life.end),
            _ => continue,
        }
        if let (Some(initializer), Some(place)) =
            (b.module.initializer(variable.global), Place::of(b.module, variable, &[]))
        {
            place.store(b, slots, Inst::default(), initializer, Value::NONE);
        }
    }
}

impl Place {
    /// `None` unless the variable lives in slots.
    #[inline]
    pub fn of(module: &Module, variable: &Variable, indices: &[Value]) -> Option<Place> {
        let Home::Slots { first, is_split } = variable.home else { return None };
        let (slot, ty) = (first as usize, variable.ty);
        let mut place = Place { slot, ty, is_several: is_split, path: Operands::new(), part: ty, component: None };
        for &operand in indices {
            let member = module.index(operand).and_then(|index| Some((index, module.member_type(place.part, index)?)));
            let Some((index, member)) = member else {
                place.component = Some(operand);
                break;
            };
            if place.is_several {
                place.slot += match module.global(place.ty) {
                    (Inst { op: Op::TypeStruct, .. }, all) => {
                        all[..index as usize].iter().map(|&it| leaves(module, it)).sum()
                    }
                    _ => index as usize * leaves(module, member),
                };
                (place.ty, place.is_several) = (member, is_aggregate(module, member));
            } else {
                place.path.push(Value(index));
            }
            place.part = member;
        }
        Some(place)
    }

    pub fn slots(&self, module: &Module) -> Range<usize> {
        self.slot..self.slot + if self.is_several { leaves(module, self.ty) } else { 1 }
    }

    /// `like` lends its marks and its note to what is made. `component` is that of the place, in the new body.
    #[inline]
    pub fn load(&self, b: &mut Builder, slots: &Slots, like: Inst, component: Value) -> Value {
        let vector = self.load_part(b, slots, like);
        match component {
            Value::NONE => vector,
            _ => b.make(derived(like, Op::VectorExtractDynamic, like.ty), &[vector, component]),
        }
    }

    #[inline]
    fn load_part(&self, b: &mut Builder, slots: &Slots, like: Inst) -> Value {
        let whole = if self.is_several {
            gather(b, slots, like, self.ty, &mut { self.slot })
        } else {
            current(b, slots, self.slot)
        };
        if self.path.is_empty() {
            return whole;
        }
        let operands: Operands = [whole].into_iter().chain(self.path.iter().copied()).collect();
        b.make(derived(like, Op::CompositeExtract, self.part).literals_from(1), &operands)
    }

    #[inline]
    pub fn store(&self, b: &mut Builder, slots: &mut Slots, like: Inst, mut value: Value, component: Value) {
        if component.is_some() {
            let vector = self.load_part(b, slots, like);
            value = b.make(derived(like, Op::VectorInsertDynamic, self.part), &[vector, value, component]);
        }
        if !self.path.is_empty() {
            let whole = current(b, slots, self.slot);
            let operands: Operands = [value, whole].into_iter().chain(self.path.iter().copied()).collect();
            value = b.make(derived(like, Op::CompositeInsert, self.ty).literals_from(2), &operands);
        }
        if self.is_several {
            scatter(b, slots, like, self.ty, value, &mut { self.slot })
        } else {
            slots.set(self.slot, value)
        }
    }
}

fn derived(like: Inst, op: Op, ty: Value) -> Inst {
    Inst::new(op, ty).with_note(like.note).with_marks(Marks(like.marks.0 & Marks::RELAXED.0))
}

#[inline]
pub fn current(b: &mut Builder, slots: &Slots, slot: usize) -> Value {
    let slot = slots.list[slot];
    if slot.value.is_some() { slot.value } else { b.module.undefined(slot.ty) }
}

fn gather(b: &mut Builder, slots: &Slots, like: Inst, ty: Value, next: &mut usize) -> Value {
    if !is_aggregate(b.module, ty) {
        *next += 1;
        return current(b, slots, *next - 1);
    }
    let mut members = members(b.module, ty);
    members.iter_mut().for_each(|member| *member = gather(b, slots, like, *member, next));
    b.make(derived(like, Op::CompositeConstruct, ty), &members)
}

fn scatter(b: &mut Builder, slots: &mut Slots, like: Inst, ty: Value, value: Value, next: &mut usize) {
    if !is_aggregate(b.module, ty) {
        *next += 1;
        return slots.set(*next - 1, value);
    }
    for (index, member) in (0..).zip(members(b.module, ty)) {
        let part = b.make(derived(like, Op::CompositeExtract, member).literals_from(1), &[value, Value(index)]);
        scatter(b, slots, like, member, part, next);
    }
}
