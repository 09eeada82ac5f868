//! Answers questions about SPIR-V types and values by their ids.

use glissa_language::Scalar;
use glissa_spirv::{Id, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Module;

/// What is known of SPIR-V types and sizes beyond their instructions.
#[derive(Default)]
pub struct Shapes {
    pub(super) scalars: [Option<Id>; Scalar::COUNT],
    /// The buffer references, and the structures with one in them.
    pub(super) reference_holders: FxHashSet<Id>,
    /// For each structure, the component types in it.
    struct_scalars: FxHashMap<Id, u32>,
    spacings: FxHashMap<(Id, u32), Spacing>,
    /// The default values of the specialization constants that size a type.
    default_sizes: FxHashMap<Id, u32>,
}

/// Where a member lies, and the stride of a matrix or an array.
#[derive(Clone, Copy, Default)]
pub struct Spacing {
    pub offset: u32,
    pub stride: u32,
}

/// Masks for [`Module::scalars_in`].
pub const BOOL: u32 = 1 << Scalar::Bool as u32;

pub const INT8: u32 = 1 << Scalar::I8 as u32 | 1 << Scalar::U8 as u32;

pub const INT16: u32 = 1 << Scalar::I16 as u32 | 1 << Scalar::U16 as u32;

pub const FLOAT16: u32 = 1 << Scalar::F16 as u32;

pub const BFLOAT16: u32 = 1 << Scalar::BF16 as u32;

pub const FLOAT8: u32 =
    1 << Scalar::E5M2 as u32 | 1 << Scalar::E4M3 as u32 | 1 << Scalar::UE8M0 as u32 | 1 << Scalar::MxInt8 as u32;

impl Module<'_> {
    /// The return type of an `OpTypeFunction`.
    #[track_caller]
    pub fn return_type(&self, function_type: Id) -> Id {
        self.operand(function_type, 0)
    }

    /// The constant that gives the length of an `OpTypeArray` or an `OpTypeVectorIdEXT`.
    #[track_caller]
    pub fn length_id(&self, ty: Id) -> Id {
        self.operand(ty, 1)
    }

    /// The type of a constituent, or what a pointer points at.
    pub fn contained(&self, ty: Id, index: u32) -> Id {
        match self.op(ty) {
            Op::TypeStruct => self.operand(ty, index as usize),
            Op::TypePointer => self.operand(ty, 1),
            // A pointer that is only declared so far has no opcode.
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::Nop => ty,
            _ => self.operand(ty, 0),
        }
    }

    /// The type that one index of an access chain leads to.
    pub fn indexed(&self, ty: Id, index: Id) -> Id {
        self.contained(ty, if self.op(ty) == Op::TypeStruct { self.operand(index, 0) } else { 0 })
    }

    /// What is left of a type without its pointers, arrays, columns and lanes.
    pub fn innermost(&self, mut ty: Id) -> Id {
        while matches!(
            self.op(ty),
            Op::TypeVector
                | Op::TypeVectorIdEXT
                | Op::TypeMatrix
                | Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypePointer
                | Op::TypeCooperativeMatrixKHR
                | Op::TypeCooperativeMatrixNV
        ) {
            ty = self.contained(ty, 0);
        }
        ty
    }

    /// The component type of a numeric type, as GLSL names it.
    pub fn scalar_of(&self, ty: Id) -> Option<Scalar> {
        let component = self.innermost(ty);
        Scalar::all().find(|&scalar| self.shapes.scalars[scalar as usize] == Some(component))
    }

    /// How many constituents a value of the type is constructed from.
    pub fn constituents(&self, ty: Id) -> u32 {
        let count = match self.op(ty) {
            Op::TypeVector | Op::TypeMatrix => self.operand(ty, 1),
            Op::TypeArray | Op::TypeVectorIdEXT => self.known_value(self.length_id(ty)),
            Op::TypeStruct => self.operands(ty).len() as u32,
            _ => return 1,
        };
        // Callers spend an id on each constituent. If too few are left, 0 ends their loops at once.
        let is_small_vector = count <= 4 && matches!(self.op(ty), Op::TypeVector | Op::TypeMatrix);
        if is_small_vector || self.has_ids_for(count) { count } else { 0 }
    }

    /// The value of an integer constant, or the default of a size. GLSL lets scopes and masks be run-time values,
    /// which then count as their first operand, or as 0.
    pub fn known_value(&self, constant: Id) -> u32 {
        self.shapes.default_sizes.get(&constant).copied().or_else(|| self.find_operand(constant, 0)).unwrap_or(0)
    }

    pub fn note_default_size(&mut self, constant: Id, default: u32) {
        self.shapes.default_sizes.insert(constant, default);
    }

    /// Records what a structure holds, for [`Self::scalars_in`] and [`Self::holds_references`].
    pub fn note_members(&mut self, ty: Id, members: &[Id]) {
        let scalars = members.iter().fold(0, |scalars, &member| scalars | self.scalars_in(member));
        self.shapes.struct_scalars.insert(ty, scalars);
        if members.iter().any(|&member| self.holds_references(member)) {
            self.shapes.reference_holders.insert(ty);
        }
    }

    /// The types of the buffer references.
    pub fn reference_types(&self) -> impl Iterator<Item = Id> {
        self.shapes.reference_holders.iter().copied().filter(|&ty| self.op(ty) != Op::TypeStruct)
    }

    /// Whether any of these component types has been made.
    pub(super) fn has_any_scalar(&self, scalars: u32) -> bool {
        Scalar::all().any(|scalar| scalars >> scalar as u32 & 1 != 0 && self.shapes.scalars[scalar as usize].is_some())
    }

    /// The elements of an array count as its member 0. What is not laid out has neither offset nor stride.
    pub fn spacing(&self, ty: Id, member: u32) -> Spacing {
        self.shapes.spacings.get(&(ty, member)).copied().unwrap_or_default()
    }

    pub fn note_spacing(&mut self, ty: Id, member: u32, spacing: Spacing) {
        self.shapes.spacings.insert((ty, member), spacing);
    }

    pub fn is_laid_out(&self, ty: Id) -> bool {
        self.shapes.spacings.contains_key(&(ty, 0))
    }

    /// Whether it is an array whose length is only known when a pipeline is made.
    pub fn has_specialized_length(&self, ty: Id) -> bool {
        self.op(ty) == Op::TypeArray && self.op(self.length_id(ty)) != Op::Constant
    }

    /// Whether two layouts of a type use the same constants as array lengths. A computed length has its own id in each.
    pub fn have_same_lengths(&self, a: Id, b: Id) -> bool {
        match self.op(a) {
            _ if a == b || self.shapes.default_sizes.is_empty() || self.op(a) != self.op(b) => true,
            Op::TypeArray => {
                self.length_id(a) == self.length_id(b) && self.have_same_lengths(self.operand(a, 0), self.operand(b, 0))
            }
            Op::TypeStruct => {
                self.operands(a).iter().zip(self.operands(b)).all(|(&a, &b)| self.have_same_lengths(a, b))
            }
            _ => true,
        }
    }

    /// The opcode of a value's type.
    pub fn class_of(&self, value: Id) -> Op {
        self.op(self.type_of(value))
    }

    pub fn is_scalar(&self, value: Id) -> bool {
        matches!(self.class_of(value), Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    pub fn is_vector(&self, value: Id) -> bool {
        matches!(self.class_of(value), Op::TypeVector | Op::TypeVectorIdEXT)
    }

    pub fn is_cooperative_matrix(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    pub fn width_of(&self, value: Id) -> u32 {
        self.constituents(self.type_of(value))
    }

    pub fn storage_class_of(&self, pointer: Id) -> u32 {
        self.operand(self.type_of(pointer), 0)
    }

    pub fn pointee_of(&self, pointer: Id) -> Id {
        self.contained(self.type_of(pointer), 0)
    }

    /// Whether it is a buffer reference, or has one among its elements and members.
    pub fn holds_references(&self, mut ty: Id) -> bool {
        while self.op(ty) == Op::TypeArray {
            ty = self.contained(ty, 0);
        }
        self.shapes.reference_holders.contains(&ty)
    }

    /// One bit for each `Scalar` that a type holds. Pointers are not followed.
    pub fn scalars_in(&self, mut ty: Id) -> u32 {
        while matches!(self.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.contained(ty, 0);
        }
        match self.op(ty) {
            Op::TypeStruct => self.shapes.struct_scalars.get(&ty).copied().unwrap_or(0),
            Op::TypePointer => 0,
            _ => self.scalar_of(ty).map_or(0, |scalar| 1 << scalar as u32),
        }
    }
}
