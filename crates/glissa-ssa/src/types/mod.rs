//! Types: what each is made of, and what it holds at any depth.

mod decode;

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;

use crate::{Inst, Module, TypeId, Value};

// The signedness of an `OpTypeInt`.
const UNSIGNED: u32 = 0;
const SIGNED: u32 = 1;

impl TypeId {
    /// The type of an instruction that has no result type, such as a store. It is never written.
    pub const UNIT: TypeId = TypeId::new(0);
}

#[derive(Clone, Copy)]
pub struct Type {
    pub shape: Shape,
    /// That of a scalar, or of the components of a short vector. A type that is only for storage has none, nor has a
    /// float that is not of IEEE 754.
    pub scalar: Option<Scalar>,
    /// The bits of a scalar or of each component of a short vector, of whatever kind. Otherwise zero.
    pub width: u8,
    /// 1 for a scalar, and 2 to 4 for a *short* vector, which is one of that length. Otherwise zero.
    pub components: u8,
    pub contents: Contents,
}

impl Type {
    /// How many words a literal of it has, as in a case of a switch.
    pub fn literal_words(&self) -> usize {
        if self.width == 64 { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bool,
    Integer,
    Float,
    Vector {
        component: TypeId,
        count: u32,
    },
    Matrix {
        column: TypeId,
        count: u32,
    },
    /// The length is a constant, or a specialization constant.
    Array {
        element: TypeId,
        length: Value,
    },
    RuntimeArray {
        element: TypeId,
    },
    /// [`Module::members`] gives its members.
    Struct,
    /// An untyped pointer has no pointee.
    Pointer {
        class: StorageClass,
        pointee: Option<TypeId>,
    },
    /// The element is its first operand, if that is a type, such as the component of a cooperative matrix.
    Other {
        element: Option<TypeId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: ScalarKind,
    /// 1 for a boolean, or else 8, 16, 32 or 64.
    pub width: u8,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        matches!(self.kind, ScalarKind::Signed | ScalarKind::Unsigned)
    }

    pub fn is_float(self) -> bool {
        self.kind == ScalarKind::Float
    }

    /// Every bit of a value.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The bits of a value, read as a signed number.
    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.width;
        (bits << unused) as i64 >> unused
    }
}

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    /// A phi may have this type: it holds no handle and no logical pointer, and is not `is_storage_only`.
    pub allows_phi: bool,
    /// It holds a small number that the module may load, store and convert, and nothing else.
    pub is_storage_only: bool,
    pub is_volatile: bool,
    pub is_coherent: bool,
    /// It holds an image, a sampler or an acceleration structure.
    pub has_handle: bool,
    /// How deep structures and arrays of known length nest in it. Anything else is a *leaf*, of depth 0.
    pub depth: u8,
    /// How many leaves it has. The count saturates.
    pub leaves: u16,
}

impl Contents {
    /// Whether it is a structure or an array that can be taken apart.
    pub fn is_aggregate(self) -> bool {
        self.depth > 0
    }
}

impl Module {
    /// See [`Type::components`].
    #[inline]
    pub fn components(&self, ty: TypeId) -> usize {
        self[ty].components.into()
    }

    #[inline]
    pub fn pointee(&self, pointer_type: TypeId) -> Option<TypeId> {
        if let Shape::Pointer { pointee, .. } = self[pointer_type].shape { pointee } else { None }
    }

    #[inline]
    pub fn storage_class(&self, pointer_type: TypeId) -> Option<StorageClass> {
        if let Shape::Pointer { class, .. } = self[pointer_type].shape { Some(class) } else { None }
    }

    /// The type of every part of a composite that is not a structure.
    #[inline]
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        match self[ty].shape {
            Shape::Vector { component: element, .. } | Shape::Matrix { column: element, .. } => Some(element),
            Shape::Array { element, .. } | Shape::RuntimeArray { element } => Some(element),
            Shape::Other { element } => element,
            _ => None,
        }
    }

    /// The type that is left of an array, or of an array of arrays, without its dimensions.
    pub fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let Shape::Array { element, .. } | Shape::RuntimeArray { element } = self[ty].shape {
            ty = element;
        }
        ty
    }

    /// How many members, elements, columns or components a type has, if that is known now.
    #[inline]
    pub fn member_count(&self, ty: TypeId) -> Option<u32> {
        match self[ty].shape {
            Shape::Struct => Some(self.operands_of(ty).len() as u32),
            Shape::Vector { count, .. } | Shape::Matrix { count, .. } => Some(count),
            Shape::Array { length, .. } => self.index(length),
            _ => None,
        }
    }

    /// `None` unless the member is known to exist.
    pub fn member_type(&self, ty: TypeId, index: u32) -> Option<TypeId> {
        match self[ty].shape {
            Shape::Struct => self.operands_of(ty).get(index as usize)?.as_type(),
            _ if index < self.member_count(ty)? => self.element(ty),
            _ => None,
        }
    }

    /// The type of each member, element, column or component.
    pub fn members(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        (0..).map_while(move |index| self.member_type(ty, index))
    }

    /// The type that a path of literal indices leads to, if each is known to be in bounds.
    pub fn part_type(&self, ty: TypeId, path: &[u32]) -> Option<TypeId> {
        path.iter().try_fold(ty, |ty, &index| self.member_type(ty, index))
    }

    /// The type that one index of an access chain leads to. Only that of a structure must be constant and in bounds.
    #[inline]
    pub fn indexed_type(&self, ty: TypeId, index: Value) -> Option<TypeId> {
        match self[ty].shape {
            Shape::Struct => self.member_type(ty, self.index(index)?),
            _ => self.element(ty),
        }
    }

    /// The type of a scalar, or of the components of a short vector.
    pub fn component_type(&self, ty: TypeId) -> TypeId {
        if let Shape::Vector { component, .. } = self[ty].shape { component } else { ty }
    }

    fn intern_type(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> TypeId {
        self.intern(inst, operands, literals).as_type().expect("a declaration with no result type declares a type")
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: TypeId) -> TypeId {
        self.intern_type(Inst::without_result(Op::TypePointer).with_literal_at(0), &[pointee.into()], &[class.0])
    }

    pub fn bool_type(&mut self) -> TypeId {
        self.intern_type(Inst::without_result(Op::TypeBool), &[], &[])
    }

    pub fn vector_type(&mut self, component: TypeId, count: usize) -> TypeId {
        self.intern_type(Inst::without_result(Op::TypeVector), &[component.into()], &[count as u32])
    }

    /// The unsigned integer of 32 bits.
    pub fn unsigned_type(&mut self) -> TypeId {
        self.intern_type(Inst::without_result(Op::TypeInt), &[], &[32, UNSIGNED])
    }

    /// The type of the constant indices that passes make: `int` if the module has it, and else `uint`.
    #[inline]
    pub fn index_type(&mut self) -> TypeId {
        if let Some(ty) = self.index_type {
            return ty;
        }
        let signed = self.find(&Inst::without_result(Op::TypeInt), &[], &[32, SIGNED]).and_then(Value::as_type);
        let ty = signed.unwrap_or_else(|| self.unsigned_type());
        *self.index_type.insert(ty)
    }
}
