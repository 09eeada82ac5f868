//! The facts of a module whose form is right, for the rules to ask.

mod decorations;
mod entry_points;
mod stages;
mod types;

use std::cell::OnceCell;

use glissa_spirv::enumerants::{AddressingModel, BuiltIn, Capability, Decoration, MemoryModel, StorageClass};
use glissa_spirv::view::View;
use glissa_spirv::{Id, Instruction, Op, Version};
use rustc_hash::FxHashMap;

pub use self::decorations::{Decorated, Decorations};
pub use self::entry_points::{EntryPoint, EntryPoints, INTERLOCK_MODES};
pub use self::stages::Stages;
pub use self::types::{Contents, Scalar, Type};
use crate::finding::Findings;
use crate::form::{Features, Form, IdFacts, Role, Uses};
use crate::options::{Options, Relaxation};

pub struct Module<'a> {
    pub view: &'a View<'a>,
    pub options: &'a Options,
    pub findings: &'a Findings,
    pub features: Features,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    pub decorations: Decorations,
    pub entry_points: EntryPoints<'a>,
    /// By function.
    pub uses: Vec<Uses>,
    /// The constant that has the decoration `BuiltIn WorkgroupSize`.
    pub workgroup_size: Option<Id>,
    /// The narrow types that the module declares without the capability to compute with them.
    pub storage_only: Contents,
    /// In the module's order, after [`Type::NONE`].
    types: Vec<Type>,
    /// For each array and structure, the first type that matches it logically. Few modules ask.
    first_matches: OnceCell<FxHashMap<Id, Id>>,
    ids: Vec<IdFacts>,
}

impl<'a> Module<'a> {
    pub fn new(view: &'a View<'a>, options: &'a Options, form: Form, findings: &'a Findings) -> Module<'a> {
        let (addressing, memory_model) = match view.instructions().find(|inst| inst.op == Op::MemoryModel) {
            Some(Instruction { operands: &[addressing, memory], .. }) => {
                (AddressingModel(addressing), MemoryModel(memory))
            }
            _ => (AddressingModel::Logical, MemoryModel::Simple),
        };
        let decorations = Decorations::of(view);
        let is_size = |it: &&Decorated| it.kind == Decoration::BuiltIn && it.value == BuiltIn::WorkgroupSize.0;
        let workgroup_size = decorations.list().iter().find(is_size).map(|it| it.target);
        let mut module = Module {
            view,
            options,
            findings,
            features: form.features,
            addressing,
            memory_model,
            decorations,
            workgroup_size,
            entry_points: EntryPoints::of(view, &form.uses),
            uses: form.uses,
            storage_only: Contents::NONE,
            types: Vec::with_capacity(form.types.len() + 1),
            first_matches: OnceCell::new(),
            ids: form.ids,
        };
        module.types.push(Type::NONE);
        for id in form.types {
            module.types.push(module.summarize(module.definition(id)));
        }
        let narrow_types = [
            (Contents::INT8, Capability::Int8),
            (Contents::INT16, Capability::Int16),
            (Contents::FLOAT16, Capability::Float16),
        ];
        for (narrow, capability) in narrow_types {
            if !module.has(capability) && module.types.iter().any(|ty| ty.contains(narrow)) {
                module.storage_only = module.storage_only.or(narrow);
            }
        }
        module
    }

    #[inline]
    pub fn is_vulkan(&self) -> bool {
        self.options.environment.vulkan().is_some()
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    #[inline]
    pub fn is_at_least_spirv(&self, major: u8, minor: u8) -> bool {
        self.features.version >= Version::new(major, minor)
    }

    /// The type of a structure's member. If there is no such member, it is a type that does not exist.
    pub fn member_type(&self, structure: Id, index: u32) -> &Type {
        self.ty(self.members(self.ty(structure)).get(index as usize).copied().unwrap_or(0))
    }

    pub fn relaxes(&self, relaxation: Relaxation) -> bool {
        self.options.relaxes(relaxation)
    }

    #[inline]
    pub fn facts(&self, id: Id) -> IdFacts {
        self.ids.get(id as usize).copied().unwrap_or_default()
    }

    /// That of the instruction that defines an id.
    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.facts(id).op
    }

    /// An `OpNop` for what is no id.
    pub fn definition(&self, id: Id) -> Instruction<'a> {
        let nothing = Instruction { op: Op::Nop, ty: 0, id: 0, operands: &[], offset: 0, length: 0 };
        self.view.definition(id).unwrap_or(nothing)
    }

    /// An operand of the instruction that defines an id, or zero.
    pub fn operand_of(&self, id: Id, index: usize) -> u32 {
        self.definition(id).operands.get(index).copied().unwrap_or(0)
    }

    /// The type that an id declares, or [`Type::NONE`].
    #[inline]
    pub fn ty(&self, id: Id) -> &Type {
        let facts = self.facts(id);
        self.numbered_type(if facts.role == Role::Type { facts.type_number } else { 0 })
    }

    /// The type of a value, or [`Type::NONE`].
    #[inline]
    pub fn type_of(&self, id: Id) -> &Type {
        let facts = self.facts(id);
        self.numbered_type(if facts.role == Role::Type { 0 } else { facts.type_number })
    }

    #[inline]
    fn numbered_type(&self, number: u32) -> &Type {
        self.types.get(number as usize).unwrap_or(&Type::NONE)
    }

    /// In the module's order, so each comes after its parts. [`Type::number`] is its index.
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The component, column, element or pointee of a type.
    #[inline]
    pub fn element(&self, ty: &Type) -> &Type {
        self.ty(ty.element)
    }

    /// The scalar type of a scalar, a vector or a matrix.
    pub fn component(&self, ty: &Type) -> &Type {
        match ty.op {
            Op::TypeMatrix => self.element(self.element(ty)),
            _ if ty.scalar == Scalar::None => &Type::NONE,
            _ => self.element(ty),
        }
    }

    /// A type without the arrays around it.
    pub fn innermost(&self, ty: &Type) -> &Type {
        self.ty(ty.innermost)
    }

    /// The member types of a structure. Other types have none.
    #[inline]
    pub fn members(&self, ty: &Type) -> &'a [Id] {
        if ty.op == Op::TypeStruct { self.definition(ty.id).operands } else { &[] }
    }

    /// Whether it is a constant or a specialization constant.
    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.op(id).declares_constant()
    }

    pub fn is_variable(&self, id: Id) -> bool {
        matches!(self.op(id), Op::Variable | Op::UntypedVariableKHR)
    }

    /// The value of an integer constant that cannot be specialized.
    pub fn integer(&self, id: Id) -> Option<i64> {
        let ty = self.type_of(id);
        if ty.op != Op::TypeInt || !matches!(self.op(id), Op::Constant | Op::ConstantNull) {
            return None;
        }
        match *self.definition(id).operands {
            [] => Some(0),
            [word] if ty.scalar == Scalar::Signed => Some((word as i32).into()),
            [word] => Some(word.into()),
            [low, high, ..] => Some(i64::from(high) << 32 | i64::from(low)),
        }
    }

    /// The type of what a variable holds. An untyped one may have none.
    pub fn data_type(&self, variable: Id) -> &Type {
        match self.op(variable) {
            Op::UntypedVariableKHR => self.ty(self.operand_of(variable, 1)),
            _ => self.element(self.type_of(variable)),
        }
    }

    pub fn storage_of(&self, variable: Id) -> StorageClass {
        StorageClass(self.operand_of(variable, 0))
    }

    /// Whether only the pointers into `PhysicalStorageBuffer` storage have addresses, if any do.
    pub fn has_logical_addressing(&self) -> bool {
        matches!(self.addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
    }

    /// Whether a type is a pointer that has no address, and so is under the rules of logical addressing.
    pub fn is_logical_pointer(&self, ty: &Type) -> bool {
        ty.is_pointer() && ty.storage != StorageClass::PhysicalStorageBuffer && self.has_logical_addressing()
    }
}
