//! NonSemantic.Shader.DebugInfo's descriptions of types. Each is made right after the type that it describes.

use glissa_ir::{Member, Struct, Type, TypeId};
use glissa_language::{Sampler, Scalar};
use glissa_spirv::{DebugInfo, Gives, Id, Op, Section, StorageClass, Words, joined};

use crate::Lowerer;
use crate::shapes::BOOL;

/// `FlagIsPublic`
pub const PUBLIC: u32 = 3;
/// The tag of a composite that is a structure.
const STRUCTURE: u32 = 1;

impl Lowerer<'_> {
    /// A type's description, or the instruction that says that there is none.
    pub fn description(&mut self, ty: Id) -> Id {
        match self.debug.descriptions.get(&ty) {
            Some(&known) => known,
            None if self.module.op(ty) == Op::TypeVoid => ty,
            None => self.debug_none(),
        }
    }

    /// Whether a parameter is described as what it points at. A `const` buffer reference is too, and even a `const`
    /// array, as its element.
    pub fn is_indirect(&self, parameter_type: Id) -> bool {
        matches!(self.module.op(parameter_type), Op::TypePointer | Op::TypeArray)
    }

    pub fn parameter_description(&mut self, ty: Id) -> Id {
        self.description(if self.is_indirect(ty) { self.contained(ty, 0) } else { ty })
    }

    pub fn debug_none(&mut self) -> Id {
        let none = self.debug.none.unwrap_or_else(|| self.debug_definition(DebugInfo::DebugInfoNone, |_| Words::new()));
        *self.debug.none.insert(none)
    }

    pub fn uints(&mut self, numbers: &[u32]) -> Words {
        numbers.iter().map(|&number| self.uint(number)).collect()
    }

    pub fn debug_type(&mut self, ty: Id) {
        if !self.debug.is_describing() {
            return;
        }
        let operands = Words::from_slice(self.module.operands(ty));
        let description = match self.module.op(ty) {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => self.describe_scalar(ty),
            Op::TypeVector => {
                let count = self.uints(&operands[1..]);
                // glslang's `DebugTypeVector` is invalid for a long vector.
                let instruction =
                    if operands[1] > 4 { DebugInfo::DebugTypeVectorIdEXT } else { DebugInfo::DebugTypeVector };
                self.describe_with(instruction, operands[0], |_| count)
            }
            Op::TypeMatrix => self.describe_with(DebugInfo::DebugTypeMatrix, operands[0], |this| {
                joined(&this.uints(&operands[1..]), &[this.boolean(true)])
            }),
            Op::TypeArray => self.describe_with(DebugInfo::DebugTypeArray, operands[0], |_| operands[1..].into()),
            Op::TypeRuntimeArray => self.describe_with(DebugInfo::DebugTypeArray, operands[0], |this| this.uints(&[0])),
            Op::TypeVectorIdEXT => {
                self.describe_with(DebugInfo::DebugTypeVectorIdEXT, operands[0], |_| operands[1..].into())
            }
            Op::TypeCooperativeMatrixKHR => {
                self.describe_with(DebugInfo::DebugTypeCooperativeMatrixKHR, operands[0], |_| operands[1..].into())
            }
            Op::TypePointer if !self.debug.descriptions.contains_key(&operands[1]) => self.debug_none(),
            Op::TypePointer => {
                let class = self.uint(operands[0]);
                self.describe_with(DebugInfo::DebugTypePointer, operands[1], |this| joined(&[class], &this.uints(&[0])))
            }
            Op::TypeFunction => self.debug_definition(DebugInfo::DebugTypeFunction, |this| {
                let mut described = joined(&this.uints(&[PUBLIC]), &[this.description(operands[0])]);
                described.extend(operands[1..].iter().map(|&parameter| this.parameter_description(parameter)));
                described
            }),

            Op::TypeSampler => self.describe_opaque("sampler"),
            Op::TypeAccelerationStructureKHR => self.describe_opaque("accelerationStructure"),
            Op::TypeRayQueryKHR => self.describe_opaque("rayQuery"),
            Op::TypeHitObjectNV => self.describe_opaque("hitObjectNV"),
            Op::TypeHitObjectEXT => self.describe_opaque("hitObjectEXT"),
            _ => return,
        };
        self.debug.descriptions.insert(ty, description);
    }

    /// Describes an image or sampled image type, whose instruction does not tell its name in GLSL.
    pub fn debug_image_type(&mut self, ty: Id, sampler: Sampler) {
        if self.debug.is_describing() {
            let description = self.describe_opaque(&sampler.to_string());
            self.debug.descriptions.insert(ty, description);
        }
    }

    fn describe_with(&mut self, instruction: u32, base: Id, rest: impl FnOnce(&mut Self) -> Words) -> Id {
        let base = self.description(base);
        self.debug_definition(instruction, |this| joined(&[base], &rest(this)))
    }

    fn describe_scalar(&mut self, ty: Id) -> Id {
        let Some(scalar) = self.scalar_of(ty) else { return self.debug_none() };
        let encoding = match scalar {
            Scalar::Bool => 2,
            _ if scalar.is_float() => 3,
            _ if scalar.is_signed() => 4,
            _ => 6,
        };
        if scalar.is_storage_float() {
            self.make_tried_encodings(self.operand_of(ty, 1));
        }
        let name = self.string(scalar.name());
        self.debug_definition(DebugInfo::DebugTypeBasic, |this| {
            let mut operands = joined(&[name], &this.uints(&[scalar.bits(), encoding, 0]));
            if scalar.is_storage_float() {
                operands.push(this.uint(this.operand_of(ty, 1)));
            }
            operands
        })
    }

    /// The operands of `DebugTypeComposite` up to its parent scope.
    fn composite_head(&mut self, name: &str) -> Words {
        let position = self.position();
        let (name, tag, source) = (self.string(name), self.uint(STRUCTURE), self.debug_source(position.file));
        Words::from_slice(&[name, tag, source, self.uint(position.line), self.uint(0), self.compilation_unit()])
    }

    fn describe_opaque(&mut self, name: &str) -> Id {
        self.debug_definition(DebugInfo::DebugTypeComposite, |this| {
            joined(&this.composite_head(name), &[this.string(format!("@{name}")), this.debug_none(), this.uint(PUBLIC)])
        })
    }

    /// The type that a member is described as. A block holds its booleans as integers, and still calls them booleans.
    pub fn described_member(&mut self, ty: TypeId, held: Id) -> Id {
        let types = &self.ir.types;
        match types[ty] {
            _ if !self.debug.is_describing()
                || types.scalar_of(types.innermost(ty)) != Some(Scalar::Bool)
                || self.scalars_in(held) == BOOL =>
            {
                held
            }
            Type::Array(element, length) => {
                let element = self.described_member(element, self.contained(held, 0));
                let Some(count) = types.count_of(length) else { return held };
                let count = self.int(count as i32);
                self.shared_type(Op::TypeArray, &[element, count])
            }
            _ => self.ty(ty),
        }
    }

    pub fn debug_struct(&mut self, ty: Id, definition: &Struct, members: &[&Member], member_types: &[Id]) {
        if !self.debug.is_describing() {
            return;
        }
        let mut described = Words::new();
        for (member, &member_type) in members.iter().zip(member_types) {
            let member_type = self.description(member_type);
            let span = if member.qualifiers.builtin.is_some() { glissa_source::Span::NONE } else { member.span };
            described.push(self.debug_definition(DebugInfo::DebugTypeMember, |this| {
                let (name, source) =
                    (this.string(this.names.text(member.name)), this.debug_source(this.position().file));
                joined(
                    &[name, member_type, source],
                    &this.uints(&[this.sources.line(span) as u32, this.column(span), 0, 0, PUBLIC]),
                )
            }));
        }
        let description = self.debug_definition(DebugInfo::DebugTypeComposite, |this| {
            let head = this.composite_head(this.names.text(definition.name));
            joined(&joined(&head, &[head[0], this.uint(0), this.uint(PUBLIC)]), &described)
        });
        self.debug.descriptions.insert(ty, description);
    }

    /// Describes a reference whose block has no description yet.
    pub fn debug_forward_pointer(&mut self, pointer: Id) {
        let Some(set) = self.debug.set else { return };
        self.module.extension("SPV_KHR_relaxed_extended_instruction");
        let class = self.uint(StorageClass::PhysicalStorageBuffer);
        let (id, void, flags) = (self.module.new_id(), self.void_type(), self.uint(0));
        // `void` holds the place of the block.
        let operands = [set, DebugInfo::DebugTypePointer, void, class, flags];
        self.module.add(Section::Globals, Op::ExtInstWithForwardRefsKHR, Gives::Value { ty: void, id }, &operands);
        self.debug.descriptions.insert(pointer, id);
    }

    pub fn debug_complete_pointer(&mut self, pointer: Id, block: Id) {
        if let [Some(&pointer), Some(&block)] = [pointer, block].map(|ty| self.debug.descriptions.get(&ty)) {
            self.module.set_operand(pointer, 2, block);
        }
    }
}
