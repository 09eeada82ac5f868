//! The types of reflected objects, as the flat table of which `Types.h` makes its `TType`s.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_int};

use glissa::steps::Session;
use glissa_ir::{Flags, MatrixOrder, Packing, Qualifiers, Slot, Storage, StructId, Type, Types};
use glissa_language::{Opaque, Sampler, SamplerKind, Scalar};
use glissa_link::reflect::{Declaration, Subject};

use crate::c_text;

/// `TBasicType` starts with these, and goes on with [`Basic`].
const SCALARS: [Scalar; 12] = {
    use Scalar::*;
    [F32, F64, F16, I8, U8, I16, U16, I32, U32, I64, U64, Bool]
};

#[derive(Clone, Copy)]
enum Basic {
    Void = SCALARS.len() as isize,
    AtomicUint,
    Sampler,
    Struct,
    Block,
    AccelerationStructure,
    Reference,
    Other,
}

// Each is in the order of its enumeration in `Types.h`, after the value for none.
const STORAGES: [Storage; 4] = [Storage::In, Storage::Out, Storage::Uniform, Storage::Buffer];
const PACKINGS: [Packing; 5] = [Packing::Shared, Packing::Std140, Packing::Std430, Packing::Packed, Packing::Scalar];
const MATRIX_ORDERS: [MatrixOrder; 2] = [MatrixOrder::RowMajor, MatrixOrder::ColumnMajor];
/// The value in `TSamplerDim` after those for none and for each `Dim`.
const SUBPASS_DIM: c_int = 7;

/// The first bits of `glissa_type_bit_t`. Those of a sampler follow.
const QUALIFIER_BITS: [Flags; 7] = [
    Flags::READONLY,
    Flags::WRITEONLY,
    Flags::COHERENT,
    Flags::VOLATILE,
    Flags::RESTRICT,
    Flags::FLAT,
    Flags::PUSH_CONSTANT,
];

fn type_bits(qualifiers: &Qualifiers, sampler: Option<Sampler>) -> u32 {
    let mut bits = QUALIFIER_BITS.map(|flag| qualifiers.has(flag)).to_vec();
    if let Some(sampler) = sampler {
        let Sampler { kind, arrayed, shadow, multisample, .. } = sampler;
        bits.extend([arrayed, shadow, multisample, sampler.is_combined()]);
        bits.extend([kind == SamplerKind::Image, kind == SamplerKind::Sampler]);
    }
    bits.into_iter().enumerate().map(|(bit, is_set)| u32::from(is_set) << bit).sum()
}

/// `glissa_type_t`
#[repr(C)]
pub struct Row {
    field_name: *const c_char,
    type_name: *const c_char,
    basic_type: c_int,
    vector_size: c_int,
    columns: c_int,
    rows: c_int,
    sampled_type: c_int,
    dim: c_int,
    storage: c_int,
    packing: c_int,
    matrix_order: c_int,
    format: c_int,
    location: c_int,
    set: c_int,
    binding: c_int,
    bits: u32,
    array_sizes: *const u32,
    array_dimensions: usize,
    first_member: usize,
    member_count: usize,
}

#[derive(Default)]
pub struct TypeTable {
    rows: Vec<Row>,
    /// What each row points into.
    storage: Vec<([CString; 2], Vec<u32>)>,
    indices: HashMap<Subject, u32>,
    /// A structure's members have one run of rows, however often it is used.
    first_members: HashMap<StructId, usize>,
}

impl TypeTable {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Adds the subject's row, and those of all members within it, unless they are there.
    pub fn index_of(&mut self, session: &Session, subject: Subject) -> u32 {
        if let Some(&index) = self.indices.get(&subject) {
            return index;
        }
        let types = &session.ir().types;
        let start = self.rows.len();
        // Structures can nest too deep for recursion, so this is a queue. Entry `i` of it becomes row `start + i`.
        let mut queue = vec![subject];
        while let Some(&next) = queue.get(self.rows.len() - start) {
            let mut first_member = 0;
            if let Some(id) = types.struct_id(next.ty) {
                first_member = *self.first_members.entry(id).or_insert_with(|| {
                    let first = start + queue.len();
                    for (index, member) in types[id].members.iter().enumerate() {
                        queue.push(Subject::new(member.ty, Declaration::Member(id, index)));
                    }
                    first
                });
            }
            self.push(session, next, first_member);
        }
        self.indices.insert(subject, start as u32);
        start as u32
    }

    fn push(&mut self, session: &Session, subject: Subject, first_member: usize) {
        let ir = session.ir();
        let types = &ir.types;
        let (field_name, mut qualifiers) = match subject.declaration {
            Declaration::Variable(id) => ("", ir[id].qualifiers),
            Declaration::Member(id, index) => {
                let member = &types[id].members[index];
                (session.names().text(member.name), member.qualifiers)
            }
            Declaration::Implicit => ("", Qualifiers::of(Storage::In)),
        };
        qualifiers.flags |= subject.inherited;
        let structure = types.struct_of(subject.ty);
        let names = [field_name, structure.map_or("", |it| session.names().text(it.name))].map(c_text);
        let sizes: Vec<u32> = types.dimensions(subject.ty).map(|length| types.count_of(length).unwrap_or(0)).collect();

        let element = types[types.innermost(subject.ty)];
        let (vector_size, columns, rows) = match element {
            Type::Vector(_, size) => (size, 0, 0),
            Type::Matrix(_, columns, rows) => (0, columns, rows),
            _ => (1, 0, 0),
        };
        let sampler = types.sampler_of(subject.ty);
        // A `sampler` alone has no shape, and gives no type of texel.
        let image = sampler.filter(|sampler| sampler.kind != SamplerKind::Sampler);
        let layout = |slot| qualifiers.layout.get(slot).map_or(-1, |number| number as c_int);
        self.rows.push(Row {
            field_name: names[0].as_ptr(),
            type_name: names[1].as_ptr(),
            basic_type: basic_type(types, element),
            vector_size: vector_size.into(),
            columns: columns.into(),
            rows: rows.into(),
            sampled_type: image.map_or(Basic::Void as c_int, |image| scalar_type(image.scalar)),
            dim: image.map_or(0, |it| if it.kind == SamplerKind::Subpass { SUBPASS_DIM } else { it.dim as c_int + 1 }),
            storage: enumerator(&STORAGES, Some(qualifiers.storage)),
            packing: enumerator(&PACKINGS, qualifiers.packing),
            matrix_order: enumerator(&MATRIX_ORDERS, qualifiers.order),
            format: qualifiers.format.map_or(0, |format| format.number() as c_int),
            location: layout(Slot::Location),
            set: layout(Slot::Set),
            binding: layout(Slot::Binding),
            bits: type_bits(&qualifiers, sampler),
            array_sizes: sizes.as_ptr(),
            array_dimensions: sizes.len(),
            first_member,
            member_count: structure.map_or(0, |it| it.members.len()),
        });
        self.storage.push((names, sizes));
    }
}

/// A value's place in a list, from 1. It is 0 for none, and for one that is not listed.
fn enumerator<T: PartialEq>(list: &[T], value: Option<T>) -> c_int {
    list.iter().position(|listed| Some(listed) == value.as_ref()).map_or(0, |place| place as c_int + 1)
}

fn scalar_type(scalar: Scalar) -> c_int {
    SCALARS.iter().position(|&listed| listed == scalar).map_or(Basic::Other as c_int, |place| place as c_int)
}

fn basic_type(types: &Types, element: Type) -> c_int {
    let basic = match element {
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => return scalar_type(scalar),
        Type::Void => Basic::Void,
        Type::Sampler(_) => Basic::Sampler,
        Type::Struct(id) if types[id].block.is_some() => Basic::Block,
        Type::Struct(_) => Basic::Struct,
        Type::Reference(_) => Basic::Reference,
        Type::Opaque(Opaque::AtomicUint) => Basic::AtomicUint,
        Type::Opaque(Opaque::AccelerationStructure) => Basic::AccelerationStructure,
        _ => Basic::Other,
    };
    basic as c_int
}
