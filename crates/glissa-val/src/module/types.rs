//! A summary of each type. It is made from the summaries of its parts, so no question about a type recurses.

use glissa_spirv::enumerants::{Decoration, FPEncoding, StorageClass};
use glissa_spirv::{Id, Instruction, Op};
use rustc_hash::FxHashMap;

use super::Module;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    None,
    Bool,
    Signed,
    Unsigned,
    Float,
}

/// What a type is, or holds at any depth. What its pointers point to does not count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Contents(u32);

impl Contents {
    pub const NONE: Contents = Contents(0);
    pub const BOOL: Contents = Contents(1 << 0);
    pub const INT8: Contents = Contents(1 << 1);
    pub const INT16: Contents = Contents(1 << 2);
    pub const FLOAT16: Contents = Contents(1 << 3);
    /// A float that is not of IEEE 754.
    pub const ENCODED_FLOAT: Contents = Contents(1 << 4);
    /// An integer or a 64-bit float.
    pub const NOT_INTERPOLATED: Contents = Contents(1 << 5);
    pub const RUNTIME_ARRAY: Contents = Contents(1 << 6);
    pub const OPAQUE: Contents = Contents(1 << 7);
    pub const COOPERATIVE_MATRIX: Contents = Contents(1 << 8);
    pub const LONG_VECTOR: Contents = Contents(1 << 9);
    pub const PHYSICAL_POINTER: Contents = Contents(1 << 10);
    pub const LOGICAL_POINTER: Contents = Contents(1 << 11);
    /// A structure with `Block` or `BufferBlock`.
    pub const BLOCK: Contents = Contents(1 << 12);
    /// An `Offset`, `ArrayStride` or `MatrixStride`.
    pub const EXPLICIT_LAYOUT: Contents = Contents(1 << 13);
    /// What `OpConstantNull` has no value for.
    pub const NO_NULL: Contents = Contents(1 << 14);

    pub const fn or(self, other: Contents) -> Contents {
        Contents(self.0 | other.0)
    }

    fn when(self, condition: bool) -> Contents {
        if condition { self } else { Contents::NONE }
    }
}

#[derive(Clone, Copy)]
pub struct Type {
    pub id: Id,
    pub op: Op,
    /// Its index in [`Module::types`].
    pub number: u32,
    /// That of the components of a scalar, a vector or a matrix, cooperative or not. So is `width`.
    pub scalar: Scalar,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
    /// The component, column, element or pointee. A scalar is its own.
    pub element: Id,
    /// The element of nested arrays. Any other type is its own.
    pub innermost: Id,
    /// How many components, columns, elements or members it has. A scalar has one. Zero means that it is not known.
    pub count: u32,
    /// That of a pointer.
    pub storage: StorageClass,
    pub contents: Contents,
    /// The bits of the widest scalar or physical pointer in it.
    pub widest: u32,
    /// How many structures are nested in it, with itself.
    pub depth: u32,
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.id == other.id
    }
}

impl Type {
    /// Stands for the type of what has none. It fails every test.
    pub const NONE: Type = Type {
        id: 0,
        op: Op::Nop,
        number: 0,
        scalar: Scalar::None,
        width: 0,
        encoding: None,
        element: 0,
        innermost: 0,
        count: 0,
        storage: StorageClass(u32::MAX),
        contents: Contents::NONE,
        widest: 0,
        depth: 0,
    };

    pub fn exists(&self) -> bool {
        self.id != 0
    }

    /// Whether a value can have it.
    pub fn is_data(&self) -> bool {
        !matches!(self.op, Op::Nop | Op::TypeVoid | Op::TypeFunction)
    }

    pub fn contains(&self, any: Contents) -> bool {
        self.contents.0 & any.0 != 0
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.op, Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.op, Op::TypeInt | Op::TypeFloat)
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.op, Op::TypeVector | Op::TypeVectorIdEXT)
    }

    pub fn is_scalar_or_vector(&self) -> bool {
        self.is_scalar() || self.is_vector()
    }

    /// Whether it is a scalar or a vector of integers or floats.
    pub fn is_numeric(&self) -> bool {
        self.is_scalar_or_vector() && self.scalar != Scalar::Bool
    }

    pub fn has_integers(&self) -> bool {
        matches!(self.scalar, Scalar::Signed | Scalar::Unsigned)
    }

    pub fn is_int32(&self) -> bool {
        self.op == Op::TypeInt && self.width == 32
    }

    pub fn is_cooperative_matrix(&self) -> bool {
        matches!(self.op, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    pub fn is_array(&self) -> bool {
        matches!(self.op, Op::TypeArray | Op::TypeRuntimeArray)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    pub fn is_image_or_sampler(&self) -> bool {
        matches!(self.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
    }

    /// Whether it is what a descriptor gives a shader.
    pub fn is_handle(&self) -> bool {
        self.is_image_or_sampler() || matches!(self.op, Op::TypeAccelerationStructureKHR | Op::TypeTensorARM)
    }

    /// Whether a composite's number of parts is not known yet. A structure may really have none.
    pub fn has_unknown_count(&self) -> bool {
        self.count == 0 && self.op != Op::TypeStruct
    }

    /// Whether it may have `count` parts. A specialization constant may give it any number.
    pub fn may_have(&self, count: u32) -> bool {
        self.count == count || self.count == 0 || count == 0
    }
}

/// What arrays or structures that match logically have in common. Each part is given by its first match.
#[derive(PartialEq, Eq, Hash)]
enum LogicalShape {
    Array {
        element: Id,
        count: u32,
    },
    /// Its length is a specialization constant.
    OpenArray {
        element: Id,
        length: Id,
    },
    Structure(Vec<Id>),
}

impl Module<'_> {
    /// Whether two types differ only in their ids and decorations.
    pub fn match_logically(&self, one: &Type, other: &Type) -> bool {
        let first_matches = self.first_matches.get_or_init(|| self.find_first_matches());
        let first_match = |ty: &Type| first_matches.get(&ty.id).copied().unwrap_or(ty.id);
        one.exists() && first_match(one) == first_match(other)
    }

    fn find_first_matches(&self) -> FxHashMap<Id, Id> {
        let mut first_matches = FxHashMap::default();
        let mut by_shape = FxHashMap::default();
        for ty in &self.types {
            let first_match = |part: &Id| *first_matches.get(part).unwrap_or(part);
            let shape = match ty.op {
                Op::TypeArray if ty.has_unknown_count() => {
                    LogicalShape::OpenArray { element: first_match(&ty.element), length: self.operand_of(ty.id, 1) }
                }
                Op::TypeArray => LogicalShape::Array { element: first_match(&ty.element), count: ty.count },
                Op::TypeStruct => LogicalShape::Structure(self.members(ty).iter().map(first_match).collect()),
                _ => continue,
            };
            first_matches.insert(ty.id, *by_shape.entry(shape).or_insert(ty.id));
        }
        first_matches
    }

    pub(super) fn summarize(&self, inst: Instruction) -> Type {
        let operand = |index: usize| inst.operands.get(index).copied().unwrap_or(0);
        let known_count = |id| self.integer(id).and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
        let number = self.types.len() as u32;
        let bare = Type { id: inst.id, op: inst.op, number, innermost: inst.id, ..Type::NONE };
        let numbers = |count, more| self.summarize_numbers(operand(0), count, more, bare);
        let vector = |count| numbers(count, Contents::LONG_VECTOR.when(count > 4));
        match inst.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => summarize_scalar(inst, bare),
            Op::TypeVector => vector(operand(1)),
            Op::TypeVectorIdEXT => vector(known_count(operand(1))),
            Op::TypeMatrix => numbers(operand(1), Contents::NONE),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => numbers(0, Contents::COOPERATIVE_MATRIX),
            Op::TypeArray => self.summarize_array(operand(0), known_count(operand(1)), Contents::NONE, bare),
            Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => {
                self.summarize_array(operand(0), 0, Contents::RUNTIME_ARRAY.or(Contents::NO_NULL), bare)
            }
            Op::TypeStruct => self.summarize_structure(inst.operands, bare),
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                let contents = pointer_contents(StorageClass(operand(0)));
                Type { storage: StorageClass(operand(0)), element: operand(1), contents, widest: 64, ..bare }
            }
            Op::TypeVoid | Op::TypeFunction => Type { contents: Contents::NO_NULL, ..bare },
            Op::TypeTensorARM => Type { element: operand(0), contents: Contents::OPAQUE, ..bare },
            Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => Type { contents: Contents::NO_NULL, ..bare },
            _ => Type { element: operand(0), contents: Contents::OPAQUE.or(Contents::NO_NULL), ..bare },
        }
    }

    /// A vector or a matrix. `more` is what it holds beyond what its parts do, and `bare` has what every type has.
    fn summarize_numbers(&self, element: Id, count: u32, more: Contents, bare: Type) -> Type {
        let Type { scalar, width, encoding, contents, .. } = *self.ty(element);
        Type { scalar, width, widest: width, encoding, element, count, contents: contents.or(more), ..bare }
    }

    fn summarize_array(&self, element: Id, count: u32, more: Contents, bare: Type) -> Type {
        let layout = Contents::EXPLICIT_LAYOUT.when(self.decorations.has(bare.id, Decoration::ArrayStride));
        let contents = self.contents_of(element).or(more).or(layout);
        let part = self.ty(element);
        // A pointer that is declared later has no summary yet.
        let innermost = if part.exists() { part.innermost } else { element };
        Type { element, innermost, count, contents, widest: part.widest, depth: part.depth, ..bare }
    }

    fn summarize_structure(&self, members: &[Id], bare: Type) -> Type {
        let own = self.decorations.all(bare.id).iter().map(|it| match it.kind {
            Decoration::Block | Decoration::BufferBlock => Contents::BLOCK,
            Decoration::Offset | Decoration::MatrixStride => Contents::EXPLICIT_LAYOUT,
            _ => Contents::NONE,
        });
        let contents = members.iter().map(|&member| self.contents_of(member)).chain(own);
        let depth = members.iter().map(|&member| self.ty(member).depth).max().unwrap_or(0) + 1;
        let widest = members.iter().map(|&member| self.ty(member).widest).max().unwrap_or(0);
        Type {
            count: members.len() as u32,
            contents: contents.fold(Contents::NONE, Contents::or),
            widest,
            depth,
            ..bare
        }
    }

    /// A part may be a pointer that is declared later.
    fn contents_of(&self, part: Id) -> Contents {
        match self.op(part) {
            Op::TypePointer | Op::TypeUntypedPointerKHR => pointer_contents(StorageClass(self.operand_of(part, 0))),
            _ => self.ty(part).contents,
        }
    }
}

fn summarize_scalar(inst: Instruction, bare: Type) -> Type {
    let (scalar, contents, encoding) = match (inst.op, inst.operands) {
        (Op::TypeInt, &[width, signedness]) => {
            let narrow = Contents::INT8.when(width == 8).or(Contents::INT16.when(width == 16));
            let scalar = if signedness == 0 { Scalar::Unsigned } else { Scalar::Signed };
            (scalar, narrow.or(Contents::NOT_INTERPOLATED), None)
        }
        (Op::TypeFloat, &[_, encoding, ..]) => (Scalar::Float, Contents::ENCODED_FLOAT, Some(FPEncoding(encoding))),
        (Op::TypeFloat, [16]) => (Scalar::Float, Contents::FLOAT16, None),
        (Op::TypeFloat, &[width]) => (Scalar::Float, Contents::NOT_INTERPOLATED.when(width == 64), None),
        _ => (Scalar::Bool, Contents::BOOL, None),
    };
    let width = inst.operands.first().copied().unwrap_or(0);
    Type { scalar, width, widest: width, encoding, element: inst.id, count: 1, contents, ..bare }
}

fn pointer_contents(storage: StorageClass) -> Contents {
    match storage {
        StorageClass::PhysicalStorageBuffer => Contents::PHYSICAL_POINTER.or(Contents::NO_NULL),
        _ => Contents::LOGICAL_POINTER,
    }
}
