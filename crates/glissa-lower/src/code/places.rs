//! Access chains: a place is gathered index by index, and becomes instructions only when it is read or written.

use glissa_ir::{Expr, ExprFlags, Flags, Precision};
use glissa_language::{Scalar, SpirvVersion};
use glissa_spirv::{Decoration, Gives, Id, Op, Words, joined};
use smallvec::SmallVec;

use crate::code::heap_paths::Path;
use crate::code::memory::Access;
use crate::code::{Code, elements, heap_paths, memory};
use crate::module::Module;
use crate::quirks;

/// A part of a variable, or of a value.
#[derive(Clone)]
pub struct Place {
    pub base: Id,
    is_value: bool,
    indices: SmallVec<[Id; 4]>,
    /// The type that the indices lead to.
    pub ty: Id,
    /// The components that a swizzle chooses. Empty if there is no swizzle.
    pub lanes: SmallVec<[u32; 4]>,
    /// A run-time index into the vector, after the lanes are chosen.
    pub component: Option<Id>,
    /// The `OpAccessChain`, once it is made.
    chain: Option<Id>,
    /// The memory qualifiers met on the way.
    pub flags: Flags,
    pub nonuniform: bool,
    /// The bitwise or of the alignments of the buffer references on the way. 0 outside buffer references.
    pub alignment: u32,
    /// Whether only the last access chain says how it is aligned: in a copy that goes piece by piece, and for `++`.
    pub is_piece: bool,
    pub heap: Option<Box<Path>>,
}

impl Place {
    fn whole(base: Id, ty: Id, is_value: bool) -> Place {
        Place {
            base,
            is_value,
            indices: SmallVec::new(),
            ty,
            lanes: SmallVec::new(),
            component: None,
            chain: None,
            flags: Flags::empty(),
            nonuniform: false,
            alignment: 0,
            is_piece: false,
            heap: None,
        }
    }

    pub fn depth(&self) -> usize {
        self.indices.len()
    }

    /// Whether an access has no memory operands.
    pub fn is_plain(&self) -> bool {
        self.flags.is_empty() && self.alignment == 0
    }

    /// One lane of the vector.
    pub fn lane(&self, lane: u32) -> Place {
        Place { lanes: SmallVec::from_slice(&[lane]), chain: None, ..self.clone() }
    }
}

pub fn value_place(module: &Module, value: Id) -> Place {
    Place::whole(value, module.type_of(value), true)
}

pub fn pointer_place(module: &Module, pointer: Id) -> Place {
    Place::whole(pointer, module.pointee_of(pointer), false)
}

pub fn push_index(module: &Module, place: &mut Place, index: Id) {
    place.ty = module.indexed(place.ty, index);
    place.indices.push(index);
    place.chain = None;
}

/// A swizzle or a component index is only as aligned as one component.
fn align_to_lane(module: &Module, place: &mut Place) {
    if place.alignment != 0 {
        place.alignment |= module.scalar_of(place.ty).map_or(0, |scalar| scalar.bits() / 8);
    }
}

pub fn push_lanes(module: &Module, place: &mut Place, lanes: impl ExactSizeIterator<Item = u32>) {
    align_to_lane(module, place);
    let mut chosen = [0; 4];
    let count = lanes.len();
    // A swizzle of a swizzle becomes one: `v.zyx.xy` is `v.zy`.
    for (slot, lane) in chosen.iter_mut().zip(lanes) {
        *slot = place.lanes.get(lane as usize).copied().unwrap_or(lane);
    }
    place.lanes = SmallVec::from_buf_and_len(chosen, count);
    // `v.xyz` of a `vec3` is no swizzle at all.
    let is_whole =
        module.op(place.ty) == Op::TypeVector && place.lanes.iter().copied().eq(0..module.constituents(place.ty));
    if is_whole {
        place.lanes.clear();
    }
}

pub fn push_component(module: &Module, place: &mut Place, index: Id) {
    align_to_lane(module, place);
    if place.lanes.len() != 1 {
        place.component = Some(index);
    }
}

/// Turns the choice of a single component into one more index. A run-time choice can be an index only in memory.
#[inline(always)]
pub(super) fn fold_lanes(module: &mut Module, place: &mut Place) {
    let index = match (&place.lanes[..], place.component) {
        (&[lane], _) => module.uint(lane),
        ([], Some(component)) if !place.is_value => component,
        _ => return,
    };
    place.lanes = SmallVec::new();
    place.component = None;
    push_index(module, place, index);
}

impl Code<'_> {
    /// The pointer that the indices lead to.
    #[inline]
    pub(super) fn collapse(&mut self, place: &mut Place) -> Id {
        match place.chain {
            Some(chain) => chain,
            None if place.indices.is_empty() && place.component.is_none() && place.heap.is_none() => place.base,
            None => self.make_chain(place),
        }
    }

    #[inline(never)]
    fn make_chain(&mut self, place: &mut Place) -> Id {
        if let Some(component) = place.component.take_if(|_| place.lanes.is_empty()) {
            push_index(&self.module, place, component);
        } else if let Some(component) = place.component.take() {
            // `v.zyx[i]` looks the lane up in a constant vector.
            let lanes: Words =
                std::mem::take(&mut place.lanes).into_iter().map(|lane| self.module.uint(lane)).collect();
            let uint = self.module.scalar_type(Scalar::U32);
            let map_type = self.module.vector_of(Scalar::U32, lanes.len() as u32);
            let map = self.module.composite_constant(map_type, &lanes);
            let index = self.op(Op::VectorExtractDynamic, uint, &[map, component]);
            push_index(&self.module, place, index);
        }
        let (base, taken) = match &place.heap {
            Some(path) => heap_paths::follow_heap(self, path, place.base, &place.indices, place.flags),
            None => (place.base, 0),
        };
        if place.indices.len() == taken {
            return base;
        }
        let ty = self.module.pointer_type(self.module.storage_class_of(base), place.ty);
        let chain = self.op(Op::AccessChain, ty, &joined(&[base], &place.indices[taken..]));
        *place.chain.insert(chain)
    }

    /// A pointer to the place, which must not be several lanes of a vector.
    pub fn pointer(&mut self, place: &mut Place) -> Id {
        fold_lanes(&mut self.module, place);
        self.collapse(place)
    }

    pub fn load_pointer(&mut self, pointer: Id, precision: Precision) -> Id {
        let id = self.op(Op::Load, self.module.pointee_of(pointer), &[pointer]);
        self.module.relax(id, precision)
    }

    /// Reads the place that `expr` stands for, as it lies in memory.
    pub fn read(&mut self, place: &mut Place, expr: &Expr) -> Id {
        if place.lanes.len() > 1 && place.component.is_none() && place.heap.is_none() {
            quirks::make_swizzle_type_early(&mut self.module, place);
        }
        let precision = expr.precision;
        let nonuniform = expr.flags.contains(ExprFlags::NONUNIFORM);
        fold_lanes(&mut self.module, place);
        let mut id = if place.is_value {
            self.load_from_value(place, precision)
        } else {
            let pointer = self.collapse(place);
            self.module.mark_nonuniform(pointer, place.nonuniform);
            memory::check_readable(&mut self.module, pointer);
            let id = if place.is_plain() {
                self.op(Op::Load, place.ty, &[pointer])
            } else {
                // The load takes its id before the scope constant among its operands does.
                let id = self.module.new_id();
                let operands = memory::memory_operands(&mut self.module, pointer, place, Access::Read, expr.ty);
                self.append(Op::Load, Gives::Value { ty: place.ty, id }, &joined(&[pointer], &operands));
                id
            };
            self.module.mark_nonuniform(id, nonuniform);
            self.module.relax(id, precision)
        };
        // A swizzle or a run-time component that could not become an index is applied to the loaded vector.
        if !place.lanes.is_empty() {
            id = self.swizzle(id, &place.lanes, precision);
        }
        if let Some(component) = place.component {
            id = self.op(Op::VectorExtractDynamic, self.module.contained(place.ty, 0), &[id, component]);
            self.module.relax(id, precision);
        }
        if !place.lanes.is_empty() || place.component.is_some() {
            self.module.mark_nonuniform(id, nonuniform);
        }
        id
    }

    fn load_from_value(&mut self, place: &mut Place, precision: Precision) -> Id {
        if place.indices.is_empty() {
            return place.base;
        }
        if place.indices.iter().all(|&index| self.module.op(index) == Op::Constant) {
            let indices: Words = place.indices.iter().map(|&index| self.module.operand(index, 0)).collect();
            let id = self.extract(place.base, place.ty, &indices);
            return self.module.relax(id, precision);
        }
        if let (Op::TypeVector | Op::TypeVectorIdEXT, &[index]) = (self.module.class_of(place.base), &place.indices[..])
        {
            return self.op(Op::VectorExtractDynamic, place.ty, &[place.base, index]);
        }
        // Only memory can be indexed at run time.
        let value = place.base;
        let ty = self.module.type_of(place.base);
        if self.input.version >= SpirvVersion::V1_4 && self.module.is_constant(value) {
            // From SPIR-V 1.4 on, glslang gives the constant as the variable's initializer.
            place.base = self.local(ty, Some("indexable"), Precision::None, Some(value));
            self.module.decorate(place.base, &[Decoration::NonWritable]);
        } else {
            place.base = self.temporary(ty, Some("indexable"), Precision::None);
            self.effect(Op::Store, &[place.base, value]);
        }
        place.is_value = false;
        let pointer = self.collapse(place);
        self.load_pointer(pointer, precision)
    }

    pub fn swizzle(&mut self, vector: Id, lanes: &[u32], precision: Precision) -> Id {
        let ty = self.module.vector_type(self.module.innermost(self.module.type_of(vector)), lanes.len() as u32);
        let id = match lanes {
            [_] => self.extract(vector, ty, lanes),
            _ => self.compute(Op::VectorShuffle, ty, &joined(&[vector, vector], lanes)),
        };
        self.module.relax(id, precision)
    }

    /// The booleans that a block holds as unsigned integers.
    pub fn stored_to_bool(&mut self, stored: Id, ty: Id) -> Id {
        if self.module.op(ty) == Op::TypeArray {
            let element = self.module.contained(ty, 0);
            return elements::map(self, stored, ty, &mut |code, part| code.stored_to_bool(part, element));
        }
        if self.module.type_of(stored) == ty {
            return stored;
        }
        let zero = self.module.uint(0);
        let zero = self.module.splat_constant(zero, ty);
        self.op(Op::INotEqual, ty, &[stored, zero])
    }
}

/// Whether no pointer can stand for the place.
pub fn is_scattered(place: &Place) -> bool {
    place.is_value || place.lanes.len() > 1 && place.component.is_none()
}
