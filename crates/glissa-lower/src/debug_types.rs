//! NonSemantic.Shader.DebugInfo's descriptions of types. Each is made right after the type that it describes.

use glissa_ir::{Member, Struct, Type, TypeId};
use glissa_language::{Sampler, SamplerKind, Scalar};
use glissa_spirv::{DebugInfo, FPEncoding, Id, Op, Section, StorageClass, Words, joined};
use rustc_hash::FxHashMap;

use crate::Lowerer;
use crate::shapes::BOOL;

/// `FlagIsPublic`
pub const PUBLIC: u32 = 3;
/// The tag of a composite that is a structure.
const STRUCTURE: u32 = 1;

const ENCODINGS: [u32; 7] = [
    FPEncoding::BFloat16KHR,
    FPEncoding::Float8E4M3EXT,
    FPEncoding::Float8E5M2EXT,
    FPEncoding::Float4E2M1EXT,
    FPEncoding::Float6E3M2EXT,
    FPEncoding::Float6E2M3EXT,
    FPEncoding::Float8UnsignedE8M0EXT,
];

#[derive(Default)]
pub struct Described {
    /// The description of each type and function.
    by_id: FxHashMap<Id, Id>,
    /// The shape whose image type is being made.
    pub sampler: Option<Sampler>,
    none: Id,
    pub empty_expression: Id,
}

impl Described {
    pub fn of(&self, id: Id) -> Id {
        self.by_id.get(&id).copied().unwrap_or(0)
    }

    pub fn insert(&mut self, id: Id, description: Id) {
        self.by_id.insert(id, description);
    }
}

impl Lowerer<'_> {
    /// A type's description, or the instruction that says that there is none.
    pub fn description(&mut self, ty: Id) -> Id {
        match self.debug.described.of(ty) {
            0 if self.module.op(ty) == Op::TypeVoid => ty,
            0 => self.debug_none(),
            known => known,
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
        if self.debug.described.none == 0 {
            self.debug.described.none = self.debug_definition(DebugInfo::DebugInfoNone, |_| Words::new());
        }
        self.debug.described.none
    }

    pub fn uints(&mut self, numbers: &[u32]) -> Words {
        numbers.iter().map(|&number| self.uint(number)).collect()
    }

    pub fn debug_type(&mut self, ty: Id) {
        if self.debug.set == 0 {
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
            Op::TypePointer if self.debug.described.of(operands[1]) == 0 => self.debug_none(),
            Op::TypePointer => {
                let class = self.uint(operands[0]);
                self.describe_with(DebugInfo::DebugTypePointer, operands[1], |this| joined(&[class], &this.uints(&[0])))
            }
            Op::TypeFunction => self.debug_definition(DebugInfo::DebugTypeFunction, |this| {
                let mut described = joined(&this.uints(&[PUBLIC]), &[this.description(operands[0])]);
                described.extend(operands[1..].iter().map(|&parameter| this.parameter_description(parameter)));
                described
            }),
            op @ (Op::TypeImage | Op::TypeSampledImage) => {
                let Some(mut sampler) = self.debug.described.sampler else { return };
                if op == Op::TypeImage && sampler.is_combined() {
                    sampler.kind = SamplerKind::Texture;
                }
                self.describe_opaque(&sampler.to_string())
            }
            Op::TypeSampler => self.describe_opaque("sampler"),
            Op::TypeAccelerationStructureKHR => self.describe_opaque("accelerationStructure"),
            Op::TypeRayQueryKHR => self.describe_opaque("rayQuery"),
            Op::TypeHitObjectNV => self.describe_opaque("hitObjectNV"),
            Op::TypeHitObjectEXT => self.describe_opaque("hitObjectEXT"),
            _ => return,
        };
        self.debug.described.insert(ty, description);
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
            // The encodings that glslang tries before it comes to this one are left behind as constants.
            let own = self.module.operand(ty, 1);
            self.uint(own);
            self.uints(ENCODINGS.split(|&tried| tried == own).next().unwrap_or_default());
        }
        let name = self.string(scalar.name());
        self.debug_definition(DebugInfo::DebugTypeBasic, |this| {
            let mut operands = joined(&[name], &this.uints(&[scalar.bits(), encoding, 0]));
            if scalar.is_storage_float() {
                operands.push(this.uint(this.module.operand(ty, 1)));
            }
            operands
        })
    }

    /// The operands of `DebugTypeComposite` up to its parent scope.
    fn composite_head(&mut self, name: &str) -> Words {
        let position = self.debug.position;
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
            _ if self.debug.set == 0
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
        if self.debug.set == 0 {
            return;
        }
        let mut described = Words::new();
        for (member, &member_type) in members.iter().zip(member_types) {
            let member_type = self.description(member_type);
            let span = if member.qualifiers.builtin.is_some() { glissa_source::Span::NONE } else { member.span };
            described.push(self.debug_definition(DebugInfo::DebugTypeMember, |this| {
                let (name, source) =
                    (this.string(this.names.text(member.name)), this.debug_source(this.debug.position.file));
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
        self.debug.described.insert(ty, description);
    }

    /// Describes a reference whose block has no description yet.
    pub fn debug_forward_pointer(&mut self, pointer: Id) {
        if self.debug.set == 0 {
            return;
        }
        self.module.extension("SPV_KHR_relaxed_extended_instruction");
        let class = self.uint(StorageClass::PhysicalStorageBuffer);
        let (id, void, flags) = (self.module.new_id(), self.void_type(), self.uint(0));
        let operands = [self.debug.set, DebugInfo::DebugTypePointer, 0, class, flags];
        self.module.add(Section::Globals, Op::ExtInstWithForwardRefsKHR, void, id, &operands);
        self.debug.described.insert(pointer, id);
    }

    pub fn debug_complete_pointer(&mut self, pointer: Id, block: Id) {
        if self.debug.set != 0 {
            self.module.set_operand(self.debug.described.of(pointer), 2, self.debug.described.of(block));
        }
    }
}
