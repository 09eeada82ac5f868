//! Works out a [`Type`] from its declaration, and from the types of its parts.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Decoration, StorageClass};

use super::{Contents, Scalar, ScalarKind, Shape, Type};
use crate::{InstId, Module, Opcode};

impl Contents {
    const LEAF: Contents = Contents {
        allows_phi: false,
        is_storage_only: false,
        is_volatile: false,
        is_coherent: false,
        has_handle: false,
        depth: 0,
        leaves: 1,
    };
    const PLAIN_LEAF: Contents = Contents { allows_phi: true, ..Contents::LEAF };

    /// Those of a leaf that holds these.
    fn as_leaf(self) -> Contents {
        Contents { depth: 0, leaves: 1, ..self }
    }
}

impl Module {
    pub(crate) fn decode_type(&self, declaration: InstId) -> Type {
        let inst = self.declarations[declaration];
        let shape = self.decode_shape(declaration);
        let mut ty = Type { shape, scalar: None, width: 0, components: 0, contents: Contents::LEAF };
        match shape {
            Shape::Bool | Shape::Integer | Shape::Float => {
                return self.decode_scalar(ty, self.declarations.literals(declaration));
            }
            Shape::Vector { component, count: count @ 2..=4 } if self[component].components == 1 => {
                return Type { shape, components: count as u8, ..self[component] };
            }
            Shape::Array { element, length } if let Some(count @ 1..) = self.index(length) => {
                ty.contents = self[element].contents;
                ty.contents.depth = ty.contents.depth.saturating_add(1);
                ty.contents.leaves = ty.contents.leaves.saturating_mul(count.try_into().unwrap_or(u16::MAX));
            }
            Shape::Vector { component: element, .. }
            | Shape::Matrix { column: element, .. }
            | Shape::Array { element, .. } => {
                ty.contents = self[element].contents.as_leaf();
            }
            Shape::RuntimeArray { element } => {
                ty.contents = Contents { allows_phi: false, ..self[element].contents.as_leaf() };
            }
            Shape::Struct => ty.contents = self.structure_contents(declaration),
            Shape::Pointer { class, .. } => {
                ty.contents.allows_phi = class == StorageClass::PhysicalStorageBuffer && inst.op == Op::TypePointer;
            }
            Shape::Other { element } => match (inst.op, element) {
                (
                    Opcode::Core(Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV),
                    Some(element),
                ) => ty.contents = self[element].contents.as_leaf(),
                (Opcode::Core(Op::TypeTensorLayoutNV | Op::TypeTensorViewNV), _) => ty.contents = Contents::PLAIN_LEAF,
                (Opcode::Core(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage), _)
                | (Opcode::Core(Op::TypeAccelerationStructureKHR), _) => ty.contents.has_handle = true,
                _ => {}
            },
        }
        ty
    }

    /// A declaration whose operands are not what its opcode needs is an `Other`.
    fn decode_shape(&self, declaration: InstId) -> Shape {
        let operands = self.declarations.operands(declaration);
        let first = operands.first().and_then(|operand| operand.as_type());
        let Opcode::Core(op) = self.declarations[declaration].op else { return Shape::Other { element: None } };
        match (op, first, self.declarations.literals(declaration)) {
            (Op::TypeBool, ..) => Shape::Bool,
            (Op::TypeInt, ..) => Shape::Integer,
            (Op::TypeFloat, ..) => Shape::Float,
            (Op::TypeVector, Some(component), &[count]) => Shape::Vector { component, count },
            (Op::TypeMatrix, Some(column), &[count]) => Shape::Matrix { column, count },
            (Op::TypeArray, Some(element), _) if let [_, length] = *operands => Shape::Array { element, length },
            (Op::TypeRuntimeArray, Some(element), _) => Shape::RuntimeArray { element },
            (Op::TypeStruct, ..) if operands.iter().all(|member| member.as_type().is_some()) => Shape::Struct,
            (Op::TypePointer | Op::TypeUntypedPointerKHR, pointee, &[class]) => {
                Shape::Pointer { class: StorageClass(class), pointee }
            }
            (_, element, _) => Shape::Other { element },
        }
    }

    fn decode_scalar(&self, ty: Type, literals: &[u32]) -> Type {
        let features = &self.features;
        let (kind, width, has_arithmetic) = match (ty.shape, literals) {
            (Shape::Bool, _) => (Some(ScalarKind::Bool), 1, true),
            (Shape::Integer, &[width, signedness]) => {
                let kind = if signedness != 0 { ScalarKind::Signed } else { ScalarKind::Unsigned };
                (Some(kind), width, (width != 8 || features.has_int8) && (width != 16 || features.has_int16))
            }
            (Shape::Float, &[width @ (16 | 32 | 64)]) => {
                (Some(ScalarKind::Float), width, width != 16 || features.has_float16)
            }
            // A float with an encoding, such as bfloat16, is not of IEEE 754.
            (Shape::Float, &[width, _encoding]) => (None, width, true),
            _ => return ty,
        };
        let scalar = match kind {
            Some(kind) if has_arithmetic && matches!(width, 1 | 8 | 16 | 32 | 64) => {
                Some(Scalar { kind, width: width as u8 })
            }
            _ => None,
        };
        let contents = Contents { allows_phi: has_arithmetic, is_storage_only: !has_arithmetic, ..Contents::LEAF };
        Type { scalar, width: width as u8, components: 1, contents, ..ty }
    }

    fn structure_contents(&self, declaration: InstId) -> Contents {
        let members = self.declarations.operands(declaration);
        if members.is_empty() {
            return Contents::PLAIN_LEAF;
        }
        let mut contents = Contents { allows_phi: true, depth: 1, ..Contents::default() };
        for decorated in self.others(self.declarations[declaration].decorations) {
            contents.is_volatile |= decorated.decoration == Decoration::Volatile;
            contents.is_coherent |= decorated.decoration == Decoration::Coherent;
        }
        for member in members.iter().filter_map(|member| member.as_type()) {
            let member = self[member].contents;
            contents.allows_phi &= member.allows_phi;
            contents.is_storage_only |= member.is_storage_only;
            contents.is_volatile |= member.is_volatile;
            contents.is_coherent |= member.is_coherent;
            contents.has_handle |= member.has_handle;
            contents.depth = contents.depth.max(member.depth.saturating_add(1));
            contents.leaves = contents.leaves.saturating_add(member.leaves);
        }
        contents
    }
}
