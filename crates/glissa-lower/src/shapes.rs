//! Makes the plain SPIR-V types, and answers questions about types by their ids.

use glissa_language::Scalar;
use glissa_spirv::{Capability, FPEncoding, Id, Op, joined};

use crate::Lowerer;

impl Lowerer<'_> {
    /// The id of a type that is the same wherever its operands are.
    #[inline]
    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let next = self.module.bound();
        let id = self.module.intern(op, 0, operands);
        if id == next {
            self.debug_type(id);
        }
        id
    }

    pub fn void_type(&mut self) -> Id {
        self.shared_type(Op::TypeVoid, &[])
    }

    pub fn bool_type(&mut self) -> Id {
        self.scalar_type(Scalar::Bool)
    }

    #[inline]
    pub fn scalar_type(&mut self, scalar: Scalar) -> Id {
        match self.types.scalars[scalar as usize] {
            0 => self.first_scalar_type(scalar),
            known => known,
        }
    }

    #[cold]
    fn first_scalar_type(&mut self, scalar: Scalar) -> Id {
        let id = self.new_scalar_type(scalar);
        self.types.scalars[scalar as usize] = id;
        self.debug_type(id);
        id
    }

    fn new_scalar_type(&mut self, scalar: Scalar) -> Id {
        const MICROSCALING: &str = "SPV_EXT_ocp_microscaling_types";
        let (encoding, capability, extension) = match scalar {
            Scalar::Bool => return self.module.intern(Op::TypeBool, 0, &[]),
            Scalar::BF16 => (FPEncoding::BFloat16KHR, Capability::BFloat16TypeKHR, "SPV_KHR_bfloat16"),
            Scalar::E5M2 => (FPEncoding::Float8E5M2EXT, Capability::Float8EXT, "SPV_EXT_float8"),
            Scalar::E4M3 => (FPEncoding::Float8E4M3EXT, Capability::Float8EXT, "SPV_EXT_float8"),
            Scalar::E2M1 => (FPEncoding::Float4E2M1EXT, Capability::Float4EXT, MICROSCALING),
            Scalar::E2M3 => (FPEncoding::Float6E2M3EXT, Capability::Float6EXT, MICROSCALING),
            Scalar::E3M2 => (FPEncoding::Float6E3M2EXT, Capability::Float6EXT, MICROSCALING),
            Scalar::UE8M0 => (FPEncoding::Float8UnsignedE8M0EXT, Capability::Float8UnsignedE8M0EXT, MICROSCALING),
            Scalar::MxInt8 => (FPEncoding::MXInt8EXT, Capability::MXInt8EXT, MICROSCALING),
            _ => {
                if scalar.bits() == 64 {
                    self.module.capability(if scalar.is_float() { Capability::Float64 } else { Capability::Int64 });
                }
                return match scalar.is_float() {
                    true => self.module.intern(Op::TypeFloat, 0, &[scalar.bits()]),
                    false => self.module.intern(Op::TypeInt, 0, &[scalar.bits(), scalar.is_signed().into()]),
                };
            }
        };
        self.require(capability, extension);
        self.module.intern(Op::TypeFloat, 0, &[scalar.bits(), encoding])
    }

    /// A vector type, or the component type itself for a count of 1.
    pub fn vector_type(&mut self, component: Id, count: u32) -> Id {
        if count == 1 { component } else { self.shared_type(Op::TypeVector, &[component, count]) }
    }

    pub fn vector_of(&mut self, scalar: Scalar, count: u32) -> Id {
        let component = self.scalar_type(scalar);
        self.vector_type(component, count)
    }

    /// A scalar, vector or cooperative type of the same shape as `ty`, with other components.
    pub fn reshaped(&mut self, ty: Id, component: Id) -> Id {
        match self.module.op(ty) {
            op
            @ (Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) => {
                let operands = joined(&[component], &self.module.operands(ty)[1..]);
                self.shared_type(op, &operands)
            }
            _ => component,
        }
    }

    pub fn pointer_type(&mut self, class: u32, pointee: Id) -> Id {
        self.shared_type(Op::TypePointer, &[class, pointee])
    }

    /// The structure in which an instruction gives two results. Any structure of these two members will do.
    pub fn pair_type(&mut self, first: Id, second: Id) -> Id {
        self.module
            .find(Op::TypeStruct, 0, &[first, second])
            .unwrap_or_else(|| self.struct_type(&[first, second], "ResType"))
    }

    pub fn struct_type(&mut self, members: &[Id], name: &str) -> Id {
        let id = self.module.global(Op::TypeStruct, 0, members);
        if members.len() == 2 {
            self.module.remember(Op::TypeStruct, 0, members, id);
        }
        self.name(id, name);
        id
    }

    /// The type of a constituent, or what a pointer points at.
    pub fn contained(&self, ty: Id, index: u32) -> Id {
        match self.module.op(ty) {
            Op::TypeStruct => self.module.operand(ty, index as usize),
            Op::TypePointer => self.module.operand(ty, 1),
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => ty,
            _ => self.module.operand(ty, 0),
        }
    }

    /// What is left of a type without its pointers, arrays, columns and lanes.
    pub fn innermost(&self, mut ty: Id) -> Id {
        while matches!(
            self.module.op(ty),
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
        Scalar::all().find(|&scalar| self.types.scalars[scalar as usize] == component && component != 0)
    }

    /// How many constituents a value of the type is constructed from.
    pub fn constituents(&self, ty: Id) -> u32 {
        let count = match self.module.op(ty) {
            Op::TypeVector | Op::TypeMatrix => self.module.operand(ty, 1),
            Op::TypeArray | Op::TypeVectorIdEXT => self.known_value(self.module.operand(ty, 1)),
            Op::TypeStruct => self.module.operands(ty).len() as u32,
            _ => return 1,
        };
        let is_small_vector = count <= 4 && matches!(self.module.op(ty), Op::TypeVector | Op::TypeMatrix);
        if is_small_vector || self.has_ids_for(count) { count } else { 0 }
    }

    /// The value of an integer constant, or the default of a size.
    pub fn known_value(&self, constant: Id) -> u32 {
        self.types.default_sizes.get(&constant).copied().unwrap_or_else(|| self.module.operand(constant, 0))
    }

    /// The opcode of a value's type.
    pub fn class_of(&self, value: Id) -> Op {
        self.module.op(self.module.type_of(value))
    }

    pub fn is_scalar(&self, value: Id) -> bool {
        matches!(self.class_of(value), Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    pub fn is_vector(&self, value: Id) -> bool {
        matches!(self.class_of(value), Op::TypeVector | Op::TypeVectorIdEXT)
    }

    pub fn is_cooperative_matrix(&self, ty: Id) -> bool {
        matches!(self.module.op(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    pub fn width_of(&self, value: Id) -> u32 {
        self.constituents(self.module.type_of(value))
    }

    pub fn storage_class_of(&self, pointer: Id) -> u32 {
        self.module.operand(self.module.type_of(pointer), 0)
    }

    pub fn pointee_of(&self, pointer: Id) -> Id {
        self.contained(self.module.type_of(pointer), 0)
    }

    /// Whether it is a buffer reference, or has one among its elements and members.
    pub fn holds_references(&self, mut ty: Id) -> bool {
        while self.module.op(ty) == Op::TypeArray {
            ty = self.contained(ty, 0);
        }
        self.types.reference_holders.contains(&ty)
    }

    /// One bit for each `Scalar` that a type holds. Pointers are not followed.
    pub fn scalars_in(&self, mut ty: Id) -> u32 {
        while matches!(self.module.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.contained(ty, 0);
        }
        match self.module.op(ty) {
            Op::TypeStruct => self.types.struct_scalars.get(&ty).copied().unwrap_or(0),
            Op::TypePointer => 0,
            _ => self.scalar_of(ty).map_or(0, |scalar| 1 << scalar as u32),
        }
    }
}

/// Masks for [`Lowerer::scalars_in`].
pub const BOOL: u32 = 1 << Scalar::Bool as u32;
pub const INT8: u32 = 1 << Scalar::I8 as u32 | 1 << Scalar::U8 as u32;
pub const INT16: u32 = 1 << Scalar::I16 as u32 | 1 << Scalar::U16 as u32;
pub const FLOAT16: u32 = 1 << Scalar::F16 as u32;
