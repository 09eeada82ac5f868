//! Writes to a place, and the changes of layout that they may need.

use glissa_ir::{Type, TypeId};
use glissa_language::{Extension, Scalar, SpirvVersion, Stage};
use glissa_spirv::{Id, Op, Words, joined};

use crate::Lowerer;
use crate::access::Place;
use crate::memory::Access;
use crate::shapes::BOOL;

impl Lowerer<'_> {
    /// Writes a value of the GLSL type `ty`, which may be laid out differently from the place.
    pub fn store(&mut self, place: &mut Place, ty: TypeId, value: Id) {
        let types = &self.ir.types;
        if !matches!(types[ty], Type::Struct(_) | Type::Array(..)) {
            return self.store_alike(place, ty, value);
        }
        let (pointer, source) = (self.pointer(place), self.type_of(value));
        if place.ty == source {
            return self.store_alike(place, ty, value);
        }
        if self.can_copy_logically(source, place.ty) {
            let copy = self.op(Op::CopyLogical, place.ty, &[value]);
            return self.store_alike(place, ty, copy);
        }
        for index in 0..self.constituents(source) {
            let part_type = match types[ty] {
                Type::Struct(id) => types[id].members[index as usize].ty,
                _ => self.sure_or(types.element(ty), ty),
            };
            let part = self.constituent(value, index);
            let mut target = self.pointer_place(pointer);
            (target.flags, target.alignment, target.is_piece) = (place.flags, place.alignment, true);
            target.nonuniform = place.nonuniform && !self.leaves_piece_unmarked(place, pointer);
            let index = self.int(index as i32);
            self.push_index(&mut target, index);
            self.store(&mut target, part_type, part);
        }
    }

    /// Writes a value whose type has the same layout as the place.
    fn store_alike(&mut self, place: &mut Place, ty: TypeId, mut value: Id) {
        if self.ir.types.scalar_of(ty) == Some(Scalar::Bool) {
            value = self.fit_bool(value, place);
        }
        self.fold_lanes(place);
        let is_partial = !place.lanes.is_empty()
            && place.component.is_none()
            && (place.lanes.len() as u32 != self.constituents(place.ty)
                || self.unit.env.stage == Stage::Mesh && self.unit.extensions.contains(Extension::EXT_mesh_shader));
        if is_partial {
            // Lane by lane, so that the other lanes are not touched, and a mesh shader's outputs are not read.
            for (index, &lane) in (0..).zip(&place.lanes) {
                let mut part = place.lane(lane);
                let pointer = self.pointer(&mut part);
                let source = self.constituent(value, index);
                self.store_through(pointer, &part, ty, source);
            }
            return;
        }
        let pointer = self.collapse(place);
        if !place.lanes.is_empty() {
            let memory = self.memory_operands(pointer, place, Access::Read, ty);
            let old = self.op(Op::Load, place.ty, &joined(&[pointer], &memory));
            let count = place.lanes.len() as u32;
            let mut operands = joined(&[old, value], &place.lanes);
            (0..).zip(&place.lanes).for_each(|(index, &lane)| operands[2 + lane as usize] = count + index);
            value = self.op(Op::VectorShuffle, place.ty, &operands);
        }
        self.store_through(pointer, place, ty, value);
    }

    fn store_through(&mut self, pointer: Id, place: &Place, ty: TypeId, value: Id) {
        self.mark_nonuniform(pointer, place.nonuniform);
        if place.is_plain() {
            return self.effect(Op::Store, &[pointer, value]);
        }
        let operands = self.memory_operands(pointer, place, Access::Write, ty);
        self.effect(Op::Store, &joined(&[pointer, value], &operands));
    }

    /// Turns a boolean into what the place holds, whichever of the two is an unsigned integer.
    fn fit_bool(&mut self, value: Id, place: &Place) -> Id {
        let ty = self.type_of(value);
        let held = self.innermost(place.ty);
        if self.module.op(held) == Op::TypeBool {
            let wanted = self.reshaped(ty, held);
            return self.stored_to_bool(value, wanted);
        }
        if self.innermost(ty) == held {
            return value;
        }
        let wanted = self.reshaped(ty, held);
        let [one, zero] = [1, 0].map(|number| {
            let number = self.uint(number);
            self.splat_constant(number, wanted)
        });
        self.op(Op::Select, wanted, &[value, one, zero])
    }

    /// `OpCopyLogical` changes layouts, but cannot turn integers into booleans.
    pub fn can_copy_logically(&self, from: Id, to: Id) -> bool {
        self.version >= SpirvVersion::V1_4 && self.scalars_in(from) & BOOL == self.scalars_in(to) & BOOL
    }

    /// The same value as another layout of its type.
    pub fn relayout(&mut self, value: Id, ty: Id) -> Id {
        let source = self.type_of(value);
        match self.module.op(ty) {
            _ if source == ty => value,
            Op::TypeStruct | Op::TypeArray if self.can_copy_logically(source, ty) => {
                self.op(Op::CopyLogical, ty, &[value])
            }
            Op::TypeStruct | Op::TypeArray => {
                let parts: Words = (0..self.constituents(source)).map(|index| self.constituent(value, index)).collect();
                self.aggregate(ty, parts)
            }
            _ if self.scalars_in(ty) == BOOL => self.stored_to_bool(value, ty),
            _ => value,
        }
    }
}
