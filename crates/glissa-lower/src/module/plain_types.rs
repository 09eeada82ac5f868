//! Makes the SPIR-V types that need no GLSL type: scalars, vectors, pointers and bare structures.

use glissa_ir::TypeId;
use glissa_language::Scalar;
use glissa_spirv::{Capability, FPEncoding, Gives, Id, Op, Section, StorageClass, Words, joined};

use crate::debug::descriptions;
use crate::module::Module;

impl Module<'_> {
    /// The id of a type. Types with the same opcode and operands share one.
    #[inline]
    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let next = self.bound();
        let id = self.intern_type(op, operands);
        // The type is new if it took the next free id.
        if id == next {
            descriptions::describe_type(self, id);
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
        self.shapes.scalars[scalar as usize].unwrap_or_else(|| self.first_scalar_type(scalar))
    }

    #[cold]
    fn first_scalar_type(&mut self, scalar: Scalar) -> Id {
        let id = self.new_scalar_type(scalar);
        self.shapes.scalars[scalar as usize] = Some(id);
        descriptions::describe_type(self, id);
        id
    }

    fn new_scalar_type(&mut self, scalar: Scalar) -> Id {
        const MICROSCALING: &str = "SPV_EXT_ocp_microscaling_types";
        let (encoding, capability, extension) = match scalar {
            Scalar::Bool => return self.intern_type(Op::TypeBool, &[]),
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
                    self.capability(if scalar.is_float() { Capability::Float64 } else { Capability::Int64 });
                }
                return match scalar.is_float() {
                    true => self.intern_type(Op::TypeFloat, &[scalar.bits()]),
                    false => self.intern_type(Op::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
                };
            }
        };
        self.require(capability, extension);
        self.intern_type(Op::TypeFloat, &[scalar.bits(), encoding])
    }

    /// A vector type, or the component type itself for a count of 1.
    pub fn vector_type(&mut self, component: Id, count: u32) -> Id {
        if count == 1 { component } else { self.shared_type(Op::TypeVector, &[component, count]) }
    }

    pub fn vector_of(&mut self, scalar: Scalar, count: u32) -> Id {
        let component = self.scalar_type(scalar);
        self.vector_type(component, count)
    }

    /// The type of a scalar or a vector, or `void`: all that a texture or image function can give.
    pub fn texel_type(&mut self, ty: TypeId) -> Id {
        let ir = self.input.ir;
        match ir.types.scalar_of(ty) {
            Some(scalar) => self.vector_of(scalar, ir.types.components(ty) as u32),
            None => self.void_type(),
        }
    }

    /// A scalar, vector or cooperative type of the same shape as `ty`, with other components.
    pub fn reshaped(&mut self, ty: Id, component: Id) -> Id {
        match self.op(ty) {
            op
            @ (Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) => {
                let operands = joined(&[component], &self.operands(ty)[1..]);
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
        self.find_type(Op::TypeStruct, &[first, second])
            .unwrap_or_else(|| self.struct_type(&[first, second], "ResType"))
    }

    pub fn struct_type(&mut self, members: &[Id], name: &str) -> Id {
        let id = self.new_type(Op::TypeStruct, members);
        if members.len() == 2 {
            // `pair_type` reuses a structure of the shader's own, as glslang does.
            self.remember_type(Op::TypeStruct, members, id);
        }
        self.name(id, name);
        id
    }

    /// Declares a buffer reference ahead of its block.
    pub fn forward_pointer(&mut self) -> Id {
        let pointer = self.new_id();
        let operands = [pointer, StorageClass::PhysicalStorageBuffer];
        self.add(Section::Globals, Op::TypeForwardPointer, Gives::Nothing, &operands);
        self.shapes.reference_holders.insert(pointer);
        descriptions::describe_forward_pointer(self, pointer);
        pointer
    }

    /// A type of the same shape, without offsets and strides.
    pub fn without_layout(&mut self, ty: Id) -> Id {
        if !self.is_laid_out(ty) || !self.has_ids_for(1) {
            return ty;
        }
        let mut operands = Words::from_slice(self.operands(ty));
        if self.op(ty) == Op::TypeArray {
            operands[0] = self.without_layout(operands[0]);
            return self.shared_type(Op::TypeArray, &operands);
        }
        for member in &mut operands {
            *member = self.without_layout(*member);
        }
        let bare = self.new_type(Op::TypeStruct, &operands);
        self.note_members(bare, &operands);
        bare
    }
}
