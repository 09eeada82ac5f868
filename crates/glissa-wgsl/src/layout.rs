//! The type in which a variable stores a value, so that WGSL's own layout puts each byte where the module says.
//!
//! Mostly that is the value's type, with `@size` on some members. Where it cannot be, another type is stored, and each
//! access converts. That also covers what atomic instructions touch, since WGSL wants a type of its own for that.

use std::rc::Rc;

use glissa_spirv::enumerants::Decoration;
use glissa_ssa::{Shape, TypeId};

use crate::names::Scope;
use crate::types::Numeric;
use crate::writer::Writer;
use crate::{Result, lacks, refuse, sound};

/// In a uniform buffer, arrays and structures start at multiples of this, and so do the elements of arrays.
const UNIFORM_ALIGNMENT: u32 = 16;

pub struct Stored {
    pub name: String,
    /// A run-time array counts as one element.
    pub size: u32,
    align: u32,
    /// Whether it keeps the further rules for uniform buffers.
    pub fits_uniform: bool,
    /// Whether it is an array or a structure in WGSL.
    is_aggregate: bool,
    pub form: Form,
}

pub enum Form {
    /// The type of the value itself.
    Plain,
    Atomic,
    /// An array that stands for an array, a vector or the columns of a matrix. A padded element is in a member `value`.
    Elements {
        element: Rc<Stored>,
        is_padded: bool,
    },
    /// An array of the rows of a matrix.
    Rows {
        row: Rc<Stored>,
        is_padded: bool,
    },
    Members(Vec<Rc<Stored>>),
}

/// What a member's decorations say of the matrices in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Matrices {
    stride: Option<u32>,
    is_row_major: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Manner {
    matrices: Matrices,
    /// Vectors are stored as arrays of scalars, which need less alignment.
    is_packed: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct LayoutKey(TypeId, Manner);

/// The members that lead to each atomic value within a type. Indices of arrays and vectors are left out.
type Atomics<'a> = &'a [&'a [u32]];

struct Member {
    index: usize,
    offset: Option<u32>,
    /// The distance to the next member.
    room: Option<u32>,
    matrices: Matrices,
}

fn too_large<T>() -> Result<T> {
    refuse("a type is too large for WGSL")
}

fn round_up(size: u32, align: u32) -> Result<u32> {
    size.checked_next_multiple_of(align).map_or_else(too_large, Ok)
}

impl Stored {
    pub fn is_plain(&self) -> bool {
        matches!(self.form, Form::Plain)
    }

    /// Whether it may stand at an offset, or be repeated with a stride, and stay within the room that it has.
    fn fits(&self, step: u32, room: u32) -> bool {
        step.is_multiple_of(self.align) && self.size <= room
    }

    fn leaf(name: String, size: u32, align: u32, form: Form) -> Rc<Stored> {
        Rc::new(Stored { name, size, align, fits_uniform: true, is_aggregate: false, form })
    }
}

impl Writer<'_> {
    pub fn stored(&mut self, ty: TypeId, atomics: Atomics) -> Result<Rc<Stored>> {
        self.store_as(ty, Manner::default(), atomics)
    }

    /// The name of a structure with offsets, if its stored type is also that of its values.
    pub fn plain_structure(&mut self, ty: TypeId) -> Result<Option<String>> {
        let stored = self.stored(ty, &[])?;
        Ok(stored.is_plain().then(|| stored.name.clone()))
    }

    fn store_as(&mut self, ty: TypeId, mut manner: Manner, atomics: Atomics) -> Result<Rc<Stored>> {
        if self.module[ty].shape == Shape::Struct {
            manner.matrices = Matrices::default();
        }
        let key = LayoutKey(ty, manner);
        if let Some(known) = self.layouts.get(&key).filter(|_| atomics.is_empty()) {
            return Ok(known.clone());
        }
        let stored = self.nested(|this| match this.module[ty].shape {
            Shape::Struct => this.store_structure(ty, manner, atomics),
            Shape::Array { element, .. } | Shape::RuntimeArray { element } => {
                this.store_array(ty, element, manner, atomics)
            }
            Shape::Matrix { column, count } => this.store_matrix(ty, column, count, manner),
            _ => {
                let numeric = this.numeric(ty)?;
                this.store_numeric(numeric, manner.is_packed, !atomics.is_empty())
            }
        })?;
        if atomics.is_empty() {
            self.layouts.insert(key, stored.clone());
        }
        Ok(stored)
    }

    fn store_numeric(&mut self, numeric: Numeric, is_packed: bool, is_atomic: bool) -> Result<Rc<Stored>> {
        let Numeric { scalar, count } = numeric;
        let bytes = scalar.bytes();
        if count > 1 && (is_packed || is_atomic) {
            let element = self.store_numeric(scalar.times(1), is_packed, is_atomic)?;
            return self.repeat(element, Some(count), None, |element, is_padded| Form::Elements { element, is_padded });
        }
        if !is_atomic {
            return Ok(Stored::leaf(
                numeric.name().into(),
                bytes * count,
                bytes * count.next_power_of_two(),
                Form::Plain,
            ));
        }
        if !scalar.is_integer() {
            return lacks("atomic operations on floats");
        }
        Ok(Stored::leaf(format!("atomic<{numeric}>"), bytes, bytes, Form::Atomic))
    }

    fn store_matrix(&mut self, ty: TypeId, column: TypeId, columns: u32, manner: Manner) -> Result<Rc<Stored>> {
        let column = self.numeric(column)?;
        let Matrices { stride, is_row_major } = manner.matrices;
        let (vector, count) =
            if is_row_major { (column.scalar.times(columns), column.count) } else { (column, columns) };
        let mut stored = self.store_numeric(vector, manner.is_packed, false)?;
        let stride = stride.unwrap_or(round_up(stored.size, stored.align)?);
        if !stored.fits(stride, stride) {
            stored = self.store_numeric(vector, true, false)?;
        }
        if is_row_major {
            return self.repeat(stored, Some(count), Some(stride), |row, is_padded| Form::Rows { row, is_padded });
        }
        if stored.is_plain() && stride == stored.align {
            return Ok(Stored::leaf(self.type_name(ty)?, stride.saturating_mul(count), stride, Form::Plain));
        }
        self.repeat(stored, Some(count), Some(stride), |element, is_padded| Form::Elements { element, is_padded })
    }

    fn store_array(&mut self, ty: TypeId, element: TypeId, manner: Manner, atomics: Atomics) -> Result<Rc<Stored>> {
        let length = if let Shape::Array { .. } = self.module[ty].shape { Some(self.part_count(ty)?) } else { None };
        let stride = self.decoration(ty, None, Decoration::ArrayStride);
        let mut stored = self.store_as(element, manner, atomics)?;
        if stride.is_some_and(|stride| !stored.fits(stride, stride)) {
            stored = self.store_as(element, Manner { is_packed: true, ..manner }, atomics)?;
        }
        self.repeat(stored, length, stride, |element, is_padded| {
            if element.is_plain() && !is_padded { Form::Plain } else { Form::Elements { element, is_padded } }
        })
    }

    /// An array. `form` gets the element, and whether that is padded to the stride.
    fn repeat(
        &mut self,
        element: Rc<Stored>,
        length: Option<u32>,
        stride: Option<u32>,
        form: fn(Rc<Stored>, bool) -> Form,
    ) -> Result<Rc<Stored>> {
        let natural = round_up(element.size, element.align)?;
        let stride = stride.unwrap_or(natural);
        if !element.fits(stride, stride) {
            return refuse(format_args!("WGSL cannot give an array of `{}` a stride of {stride}", element.name));
        }
        let is_padded = stride != natural;
        let name = if is_padded { self.padded(&element.name, stride)? } else { element.name.clone() };
        Ok(Rc::new(Stored {
            name: length.map_or_else(|| format!("array<{name}>"), |length| format!("array<{name}, {length}>")),
            size: stride.checked_mul(length.unwrap_or(1)).map_or_else(too_large, Ok)?,
            align: element.align,
            fits_uniform: element.fits_uniform && length.is_some() && stride.is_multiple_of(UNIFORM_ALIGNMENT),
            is_aggregate: true,
            form: form(element, is_padded),
        }))
    }

    fn padded(&mut self, element: &str, size: u32) -> Result<String> {
        let member = format!("@size({size}) value: {element}");
        if let Some(name) = self.helpers.get(&member) {
            return Ok(name.clone());
        }
        let stem = element.split('<').next().unwrap_or_default();
        let name = self.declare_structure(&format!("Padded_{stem}"), std::slice::from_ref(&member))?;
        self.helpers.insert(member, name.clone());
        Ok(name)
    }

    /// In the order of their offsets.
    fn members_of(&self, ty: TypeId) -> Vec<Member> {
        let count = self.module.operands_of(ty).len();
        let mut members: Vec<Member> =
            (0..count).map(|index| Member { index, offset: None, room: None, matrices: Matrices::default() }).collect();
        for decorated in self.module.decorations_of(ty) {
            let Some(member) = decorated.member.and_then(|index| members.get_mut(index as usize)) else { continue };
            match decorated.decoration {
                Decoration::Offset => member.offset = decorated.literal(),
                Decoration::MatrixStride => member.matrices.stride = decorated.literal(),
                Decoration::RowMajor => member.matrices.is_row_major = true,
                _ => {}
            }
        }
        members.sort_by_cached_key(|member| member.offset.unwrap_or(0));
        for next in 1..members.len() {
            let offsets = members[next].offset.zip(members[next - 1].offset);
            members[next - 1].room = offsets.map(|(next, own)| next - own);
        }
        members
    }

    /// Stores a member so that it fits its place, packed if it must be. Gives its offset too.
    /// `end` is where the member before it ends.
    fn store_member(
        &mut self,
        ty: TypeId,
        member: &Member,
        end: u32,
        manner: Manner,
        atomics: Atomics,
    ) -> Result<(Rc<Stored>, u32)> {
        let index = member.index as u32;
        let atomics: Vec<&[u32]> = atomics.iter().filter_map(|path| path.strip_prefix(&[index])).collect();
        let member_type = self.part_type(ty, index)?;
        let manner = Manner { matrices: member.matrices, ..manner };
        let room = member.room.unwrap_or(u32::MAX);
        let mut stored = self.store_as(member_type, manner, &atomics)?;
        let offset = member.offset.unwrap_or(round_up(end, stored.align)?);
        if !stored.fits(offset, room) {
            stored = self.store_as(member_type, Manner { is_packed: true, ..manner }, &atomics)?;
        }
        if !stored.fits(offset, room) {
            let name = &self.member_names(ty)[member.index];
            return refuse(format_args!("WGSL cannot put the member `{name}` at the offset {offset}"));
        }
        Ok((stored, offset))
    }

    fn store_structure(&mut self, ty: TypeId, manner: Manner, atomics: Atomics) -> Result<Rc<Stored>> {
        let members = self.members_of(ty);
        let names = self.member_names(ty);
        let mut lines = Vec::new();
        let mut parts = vec![None; members.len()];
        let mut whole = Stored {
            name: String::new(),
            size: 0,
            align: 1,
            fits_uniform: true,
            is_aggregate: true,
            form: Form::Plain,
        };
        let mut is_plain = true;
        // WGSL puts the first member at 0, so a gap before it needs a member of its own.
        if let Some(gap @ 1..) = members.first().and_then(|first| first.offset) {
            let mut scope = Scope::default();
            for name in names.iter() {
                scope.member(name);
            }
            let (filler, align) = if gap.is_multiple_of(4) { ("u32", 4) } else { ("f16", 2) };
            lines.push(format!("@size({gap}) {}: {filler}", scope.member("padding")));
            whole.align = align;
            is_plain = false;
        }
        for (place, member) in members.iter().enumerate() {
            let (stored, offset) = self.store_member(ty, member, whole.size, manner, atomics)?;
            let name = &names[member.index];
            let room = member.room;
            // Each member's size leads exactly to the next, so no offset rests on WGSL's rounding.
            let size = room.filter(|&room| room != stored.size).map(|room| format!("@size({room}) "));
            lines.push(format!("{}{name}: {}", size.unwrap_or_default(), stored.name));
            let keeps_distance = offset.is_multiple_of(UNIFORM_ALIGNMENT)
                && room.is_none_or(|room| room / UNIFORM_ALIGNMENT >= stored.size.div_ceil(UNIFORM_ALIGNMENT));
            whole.fits_uniform &= stored.fits_uniform && (keeps_distance || !stored.is_aggregate);
            whole.size = offset.checked_add(stored.size).map_or_else(too_large, Ok)?;
            whole.align = whole.align.max(stored.align);
            is_plain &= stored.is_plain() && member.index == place;
            parts[member.index] = Some(stored);
        }
        whole.size = round_up(whole.size, whole.align)?;
        // A structure has one type for its values. A second one that is packed is not that, even if it looks the same.
        let has_offsets = members.iter().any(|member| member.offset.is_some());
        if !is_plain || manner.is_packed {
            whole.form = Form::Members(sound(parts.into_iter().collect())?);
        } else if !has_offsets {
            return Ok(Rc::new(Stored { name: self.type_name(ty)?, ..whole }));
        }
        let wanted = self.own_name(ty).unwrap_or("Block".into());
        Ok(Rc::new(Stored { name: self.declare_structure(&wanted, &lines)?, ..whole }))
    }
}
