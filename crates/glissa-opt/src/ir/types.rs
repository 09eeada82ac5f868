//! Questions about types, and about the memory that variables of them live in.

use glissa_spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::module::Facts;
use super::{Inst, Memory, Module, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Not a scalar, or one that we cannot compute with.
    #[default]
    Other,
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    pub width: u8,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    /// Every bit of a value.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width.clamp(1, 64))
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.width.clamp(1, 64);
        (bits << unused) as i64 >> unused
    }
}

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// A phi may have this type: it holds no image, sampler or logical pointer, and is not `is_storage_only`.
    pub is_joinable: bool,
    /// It holds a small number that the module may load, store and convert, and nothing else.
    pub is_storage_only: bool,
    pub is_volatile: bool,
    pub is_coherent: bool,
    /// It holds an image, a sampler or an acceleration structure.
    pub has_handle: bool,
    /// How deep structures and arrays of known length nest in it. Anything else is a leaf, of depth 0.
    pub depth: u8,
    /// Saturates.
    pub leaves: u16,
}

impl Module<'_> {
    pub(super) fn type_facts(&self, ty: Value) -> Facts {
        let (inst, operands) = self.global(ty);
        let leaf = Layout { leaves: 1, ..Layout::default() };
        let number = |kind, width: u32, is_full: bool| {
            let kind = if matches!(width, 1 | 8 | 16 | 32 | 64) && is_full { kind } else { Kind::Other };
            let layout = Layout { is_joinable: is_full, is_storage_only: !is_full, ..leaf };
            Facts { scalar: Scalar { kind, width: width as u8 }, lanes: 1, layout, ..Facts::default() }
        };
        let of = |layout| Facts { layout, ..Facts::default() };
        let like = |element: Value| Layout { depth: 0, leaves: 1, ..self.facts(element).layout };
        let features = &self.features;
        match (inst.op, operands) {
            (Op::TypeBool, _) => number(Kind::Bool, 1, true),
            (Op::TypeInt, &[Value(width), Value(signed)]) => {
                let is_full = (width != 8 || features.has_int8) && (width != 16 || features.has_int16);
                number(if signed != 0 { Kind::Signed } else { Kind::Unsigned }, width, is_full)
            }
            (Op::TypeFloat, &[Value(width @ (16 | 32 | 64))]) => {
                number(Kind::Float, width, width != 16 || features.has_float16)
            }
            (Op::TypeFloat, &[Value(width), _]) => number(Kind::Other, width, true),
            (Op::TypeVector, &[component, Value(count @ 2..=4)]) if self.lanes(component) == 1 => {
                Facts { lanes: count as u8, ..*self.facts(component) }
            }
            (Op::TypeArray, &[element, _]) if let Some(count @ 1..) = self.member_count(ty) => {
                let element = self.facts(element).layout;
                let leaves = element.leaves.saturating_mul(count.try_into().unwrap_or(u16::MAX));
                of(Layout { depth: element.depth.saturating_add(1), leaves, ..element })
            }
            (Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeMatrix | Op::TypeArray, &[element, ..])
            | (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, &[element, ..]) => of(like(element)),
            (Op::TypeRuntimeArray, &[element]) => of(Layout { is_joinable: false, ..like(element) }),
            (Op::TypeStruct, members @ [_, ..]) => of(self.structure_layout(ty, members)),
            (Op::TypePointer, [Value(StorageClass::PhysicalStorageBuffer), _])
            | (Op::TypeTensorLayoutNV | Op::TypeTensorViewNV | Op::TypeStruct, _) => {
                of(Layout { is_joinable: true, ..leaf })
            }
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR, _) => {
                of(Layout { has_handle: true, ..leaf })
            }
            _ => of(leaf),
        }
    }

    fn structure_layout(&self, ty: Value, members: &[Value]) -> Layout {
        let mut layout = Layout { is_joinable: true, depth: 1, ..Layout::default() };
        for decoration in self.decorations(ty) {
            layout.is_volatile |= decoration[0] == Decoration::Volatile;
            layout.is_coherent |= decoration[0] == Decoration::Coherent;
        }
        for &member in members {
            let member = self.facts(member).layout;
            layout.is_joinable &= member.is_joinable;
            layout.is_storage_only |= member.is_storage_only;
            layout.is_volatile |= member.is_volatile;
            layout.is_coherent |= member.is_coherent;
            layout.has_handle |= member.has_handle;
            layout.depth = layout.depth.max(member.depth.saturating_add(1));
            layout.leaves = layout.leaves.saturating_add(member.leaves);
        }
        layout
    }

    pub(super) fn memory_of(&self, variable: Value) -> Memory {
        let (inst, operands) = self.global(variable);
        let (class, mut ty) = (operands[0].0, self.pointee(inst.ty));
        let Layout { mut is_volatile, mut is_coherent, .. } = self.facts(ty).layout;
        let (mut changes, mut is_linked) = (false, false);
        for decoration in self.decorations(variable) {
            match *decoration {
                [Decoration::Volatile] => is_volatile = true,
                [Decoration::Coherent] => is_coherent = true,
                [Decoration::BuiltIn, built_in] => changes = !is_steady(built_in),
                [Decoration::LinkageAttributes, ..] => is_linked = true,
                _ => {}
            }
        }
        match class {
            // It is the image that is coherent or volatile, and not its handle.
            StorageClass::UniformConstant => Memory::Constant,
            _ if is_volatile => Memory::Volatile,
            StorageClass::Function => Memory::Function,
            StorageClass::Private if !is_linked => Memory::Private,
            _ if is_coherent => Memory::Coherent,
            StorageClass::Input if !changes => Memory::Constant,
            StorageClass::ShaderRecordBufferKHR => Memory::Constant,
            StorageClass::Uniform => {
                while let (Inst { op: Op::TypeArray | Op::TypeRuntimeArray, .. }, &[element, ..]) = self.global(ty)
                    && element.0 < ty.0
                {
                    ty = element;
                }
                if self.is_decorated(ty, Decoration::Block) { Memory::Constant } else { Memory::Buffer }
            }
            _ => Memory::of_class(class),
        }
    }

    #[inline]
    pub fn scalar(&self, ty: Value) -> Scalar {
        self.facts(ty).scalar
    }

    #[inline]
    pub fn lanes(&self, ty: Value) -> usize {
        self.facts(ty).lanes.into()
    }

    #[inline]
    pub fn pointee(&self, pointer_type: Value) -> Value {
        match self.global(pointer_type) {
            (Inst { op: Op::TypePointer, .. }, &[_, pointee]) => pointee,
            _ => Value::NONE,
        }
    }

    pub fn storage_class(&self, pointer_type: Value) -> Option<u32> {
        match self.global(pointer_type) {
            (Inst { op: Op::TypePointer | Op::TypeUntypedPointerKHR, .. }, &[class, ..]) => Some(class.0),
            _ => None,
        }
    }

    /// How many members, elements, columns or components a type has, if that is known now.
    pub fn member_count(&self, ty: Value) -> Option<u32> {
        let (inst, operands) = self.global(ty);
        match (inst.op, operands) {
            (Op::TypeStruct, members) => Some(members.len() as u32),
            (Op::TypeVector | Op::TypeMatrix, &[_, count]) => Some(count.0),
            (Op::TypeArray, &[_, length]) => self.index(length),
            _ => None,
        }
    }

    /// `None` unless the member is known to exist.
    pub fn member_type(&self, ty: Value, index: u32) -> Option<Value> {
        let (inst, operands) = self.global(ty);
        (index < self.member_count(ty)?).then(|| operands[if inst.op == Op::TypeStruct { index as usize } else { 0 }])
    }

    /// The type of a scalar or of a vector's components.
    pub fn component_type(&self, ty: Value) -> Value {
        if self.lanes(ty) > 1 { self.global(ty).1[0] } else { ty }
    }

    pub fn pointer_type(&mut self, class: u32, pointee: Value) -> Value {
        self.intern(Inst::new(Op::TypePointer, Value::NONE).with_literals(1), &[Value(class), pointee])
    }

    pub fn bool_type(&mut self) -> Value {
        self.intern(Inst::new(Op::TypeBool, Value::NONE), &[])
    }

    pub fn vector_type(&mut self, component: Value, lanes: usize) -> Value {
        self.intern(Inst::new(Op::TypeVector, Value::NONE).literals_from(1), &[component, Value(lanes as u32)])
    }

    /// The type of constant indices: a 32-bit integer, with a sign that the module has a type for.
    pub fn index_type(&mut self) -> Value {
        if !self.features.index_type.is_some() {
            let signed = self.find(Inst::new(Op::TypeInt, Value::NONE), &[Value(32), Value(1)]);
            self.features.index_type = signed.unwrap_or_else(|| self.unsigned_type());
        }
        self.features.index_type
    }

    pub fn unsigned_type(&mut self) -> Value {
        self.intern(Inst::new(Op::TypeInt, Value::NONE).literals_from(0), &[Value(32), Value(0)])
    }
}

/// Whether an input keeps its value for the whole invocation. A ray may move to another subgroup at a call.
fn is_steady(built_in: u32) -> bool {
    !matches!(
        built_in,
        BuiltIn::HelperInvocation
            | BuiltIn::SubgroupSize..=BuiltIn::SubgroupLocalInvocationId
            | BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask
            | BuiltIn::RayTmaxKHR
            | BuiltIn::HitTNV
            | BuiltIn::WarpIDNV
            | BuiltIn::SMIDNV
            | BuiltIn::CoreIDARM..=BuiltIn::WarpMaxIDARM
    )
}
