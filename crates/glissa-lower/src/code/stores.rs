//! Writes to a place, and the changes of layout that they may need.

use glissa_ir::{Type, TypeId};
use glissa_language::{Extension, Scalar, SpirvVersion, Stage};
use glissa_spirv::{Id, Op, Words, joined};

use crate::code::memory::Access;
use crate::code::places::Place;
use crate::code::{Code, elements, memory, places};
use crate::module::Module;
use crate::module::shapes::BOOL;
use crate::quirks;
use crate::values::composites;

impl Code<'_> {
    /// Writes a value of the GLSL type `ty`, which may be laid out differently from the place.
    pub fn store(&mut self, place: &mut Place, ty: TypeId, value: Id) {
        let types = &self.input.ir.types;
        if !matches!(types[ty], Type::Struct(_) | Type::Array(..)) {
            return self.store_alike(place, ty, value);
        }
        // An aggregate is stored whole if the layouts agree or `OpCopyLogical` can convert it.
        let pointer = self.pointer(place);
        let source = self.module.type_of(value);
        if place.ty == source {
            return self.store_alike(place, ty, value);
        }
        if can_copy_logically(&self.module, source, place.ty) {
            let copy = self.op(Op::CopyLogical, place.ty, &[value]);
            return self.store_alike(place, ty, copy);
        }
        // Otherwise it is stored piece by piece.
        let mut piece = places::pointer_place(&self.module, pointer);
        piece.flags = place.flags;
        piece.alignment = place.alignment;
        piece.is_piece = true;
        piece.nonuniform = place.nonuniform && !quirks::leaves_piece_unmarked(&self.module, place, pointer);
        if self.module.has_specialized_length(source)
            && let Some(element) = types.element(ty)
        {
            return elements::for_each(self, value, |code, index, part| {
                places::push_index(&code.module, &mut piece, index);
                code.store(&mut piece, element, part);
            });
        }
        for index in 0..self.module.constituents(source) {
            let part_type = match types[ty] {
                Type::Struct(id) => types[id].members[index as usize].ty,
                _ => self.module.sure_or(types.element(ty), ty),
            };
            // The extraction takes its id before the index constant does.
            let part = self.constituent(value, index);
            let mut target = piece.clone();
            let index = self.module.int(index as i32);
            places::push_index(&self.module, &mut target, index);
            self.store(&mut target, part_type, part);
        }
    }

    /// Writes a value whose type has the same layout as the place.
    fn store_alike(&mut self, place: &mut Place, ty: TypeId, mut value: Id) {
        let unit = self.input.unit;
        if self.input.ir.types.scalar_of(ty) == Some(Scalar::Bool) {
            value = self.fit_bool(value, place);
        }
        places::fold_lanes(&mut self.module, place);
        let is_partial = !place.lanes.is_empty()
            && place.component.is_none()
            && (place.lanes.len() as u32 != self.module.constituents(place.ty)
                || unit.env.stage == Stage::Mesh && unit.extensions.contains(Extension::EXT_mesh_shader));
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
            // A swizzle that names every component, as in `v.zyx = w`, is a load, a shuffle and one store.
            let memory = memory::memory_operands(&mut self.module, pointer, place, Access::Read, ty);
            let old = self.op(Op::Load, place.ty, &joined(&[pointer], &memory));
            let count = place.lanes.len() as u32;
            let mut operands = joined(&[old, value], &place.lanes);
            for (index, &lane) in (0..).zip(&place.lanes) {
                // The selectors follow the two vectors, and number the second one's components after the first one's.
                operands[2 + lane as usize] = count + index;
            }
            value = self.op(Op::VectorShuffle, place.ty, &operands);
        }
        self.store_through(pointer, place, ty, value);
    }

    fn store_through(&mut self, pointer: Id, place: &Place, ty: TypeId, value: Id) {
        self.module.mark_nonuniform(pointer, place.nonuniform);
        if place.is_plain() {
            return self.effect(Op::Store, &[pointer, value]);
        }
        let operands = memory::memory_operands(&mut self.module, pointer, place, Access::Write, ty);
        self.effect(Op::Store, &joined(&[pointer, value], &operands));
    }

    /// Converts a boolean to the form that the place holds. Either side may be the unsigned integer that a block
    /// stores.
    fn fit_bool(&mut self, value: Id, place: &Place) -> Id {
        let ty = self.module.type_of(value);
        let held = self.module.innermost(place.ty);
        if self.module.op(held) == Op::TypeBool {
            let wanted = self.module.reshaped(ty, held);
            return self.stored_to_bool(value, wanted);
        }
        if self.module.innermost(ty) == held {
            return value;
        }
        let wanted = self.module.reshaped(ty, held);
        // Here 1 takes its id before 0. In a conversion such as `uint(b)`, it is the other way round.
        let [one, zero] = [1, 0].map(|number| {
            let number = self.module.uint(number);
            self.module.splat_constant(number, wanted)
        });
        self.op(Op::Select, wanted, &[value, one, zero])
    }

    /// The same value as another layout of its type.
    pub fn relayout(&mut self, value: Id, ty: Id) -> Id {
        let source = self.module.type_of(value);
        match self.module.op(ty) {
            _ if source == ty => value,
            Op::TypeStruct | Op::TypeArray if can_copy_logically(&self.module, source, ty) => {
                self.op(Op::CopyLogical, ty, &[value])
            }
            Op::TypeArray if self.module.has_specialized_length(ty) => {
                let element = self.module.contained(ty, 0);
                elements::map(self, value, ty, &mut |code, part| code.relayout(part, element))
            }
            Op::TypeStruct | Op::TypeArray => {
                let parts: Words =
                    (0..self.module.constituents(source)).map(|index| self.constituent(value, index)).collect();
                composites::aggregate(self, ty, parts)
            }
            _ if self.module.scalars_in(ty) == BOOL => self.stored_to_bool(value, ty),
            _ => value,
        }
    }
}

/// `OpCopyLogical` changes layouts, but cannot turn integers into booleans.
pub fn can_copy_logically(module: &Module, from: Id, to: Id) -> bool {
    module.input.version >= SpirvVersion::V1_4
        && module.scalars_in(from) & BOOL == module.scalars_in(to) & BOOL
        && module.have_same_lengths(from, to)
}
