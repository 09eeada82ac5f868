//! Variables, and the kinds of memory that pointers point into.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{BuiltIn, Decoration, StorageClass};

use crate::{Code, DebugId, Decorations, Inst, InstId, Module, TypeId, Value, VariableId};

#[derive(Clone, Copy)]
pub struct Variable {
    pub class: StorageClass,
    /// The type of what it holds, or [`TypeId::UNIT`] if it is untyped.
    pub content: TypeId,
    /// The reader turns the initializer of a function's variable into a store. So a variable of a function that still
    /// has one is a [`Module::table`].
    pub initializer: Option<Value>,
    pub memory: Memory,
    /// It stands for a phi or a function's result. So it may become a phi again, whatever its type.
    pub is_phi: bool,
}

/// Memory, by who can change it. Pointers into one kind may alias each other, but not those into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Storage buffers, by binding or by address, and images. They may all be the same memory.
    Buffer,
    Workgroup,
    Output,
    /// Function and private variables, where more than one function or pointer may reach them.
    Escaped,
    /// Ray payloads, and the built-in inputs that a call changes.
    Payload,
    /// Nothing writes it while the shader runs.
    Constant,
    /// Others may write it at any time: it is volatile or coherent, or we cannot tell.
    Volatile,
    Function,
    /// A private variable, until [`Module::share_private`] says that more than an entry point uses it.
    Private,
}

impl Memory {
    /// Whether other invocations may write it while this one runs.
    pub fn is_written_by_others(self) -> bool {
        // The outputs of a tessellation control or mesh shader are shared.
        matches!(self, Memory::Buffer | Memory::Workgroup | Memory::Output | Memory::Volatile)
    }
}

impl Module {
    pub(crate) fn decode_variable(&self, declaration: InstId) -> Variable {
        let inst = &self.declarations[declaration];
        let class = StorageClass(self.declarations.literals(declaration)[0]);
        // An untyped variable has its data type before its initializer.
        let initializer_place = usize::from(inst.op == Op::UntypedVariableKHR);
        let initializer = self.declarations.operands(declaration).get(initializer_place).copied();
        let (content, memory) = match self.pointee(inst.ty) {
            Some(content) if inst.op == Op::Variable => {
                (content, self.memory_of_variable(class, content, inst.decorations))
            }
            _ => (TypeId::UNIT, self.memory_of_pointer_type(inst.ty)),
        };
        Variable { class, content, initializer, memory, is_phi: false }
    }

    fn memory_of_variable(&self, class: StorageClass, content: TypeId, decorations: Decorations) -> Memory {
        let mut is_volatile = self[content].contents.is_volatile;
        let mut is_coherent = self[content].contents.is_coherent;
        let mut is_changing_input = false;
        let mut is_linked = false;
        for decorated in self.others(decorations) {
            match decorated.decoration {
                Decoration::Volatile => is_volatile = true,
                Decoration::Coherent => is_coherent = true,
                Decoration::BuiltIn => {
                    is_changing_input = decorated.literal().is_some_and(|it| may_change(BuiltIn(it)))
                }
                Decoration::LinkageAttributes => is_linked = true,
                _ => {}
            }
        }
        match class {
            // It is an image that is coherent or volatile, and not its handle.
            StorageClass::UniformConstant => Memory::Constant,
            _ if is_volatile => Memory::Volatile,
            StorageClass::Function => Memory::Function,
            StorageClass::Private if !is_linked => Memory::Private,
            _ if is_coherent => Memory::Volatile,
            StorageClass::Private => Memory::Escaped,
            StorageClass::Input if is_changing_input => Memory::Payload,
            StorageClass::Input | StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR => Memory::Constant,
            // Before SPIR-V 1.3, a storage buffer was a `Uniform` with a `BufferBlock`.
            StorageClass::Uniform if self.is_decorated(self.innermost_element(content), Decoration::Block) => {
                Memory::Constant
            }
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => Memory::Buffer,
            StorageClass::Workgroup => Memory::Workgroup,
            StorageClass::Output => Memory::Output,
            StorageClass::CallableDataKHR
            | StorageClass::IncomingCallableDataKHR
            | StorageClass::RayPayloadKHR
            | StorageClass::HitAttributeKHR
            | StorageClass::IncomingRayPayloadKHR => Memory::Payload,
            _ => Memory::Volatile,
        }
    }

    /// What can be said of a pointer whose variable is not known, such as a parameter or an address.
    fn memory_of_pointer_type(&self, ty: TypeId) -> Memory {
        let is_coherent = self.pointee(ty).is_some_and(|pointee| self[pointee].contents.is_coherent);
        match self.storage_class(ty) {
            Some(StorageClass::UniformConstant) => Memory::Constant,
            _ if self.features.has_volatile => Memory::Volatile,
            Some(StorageClass::Function | StorageClass::Private) => Memory::Escaped,
            Some(StorageClass::PhysicalStorageBuffer) if !is_coherent => Memory::Buffer,
            _ => Memory::Volatile,
        }
    }

    /// The memory that a [`Code::root`] points into.
    #[inline]
    pub fn memory_at(&self, code: &Code, root: Value) -> Memory {
        match root.as_variable() {
            Some(variable) => self[variable].memory,
            None => self.memory_of_pointer_type(self.type_of(code, root)),
        }
    }

    /// Notes that a value may be reached from more than an entry point, if it is a private variable.
    #[inline]
    pub fn share_private(&mut self, value: Value) {
        if let Some(variable) = value.as_variable()
            && self[variable].memory == Memory::Private
        {
            self.variables[variable].memory = Memory::Escaped;
        }
    }

    /// A new variable of a function.
    pub fn add_local(&mut self, content: TypeId, decorations: Decorations, debug: Option<DebugId>) -> VariableId {
        let pointer_type = self.pointer_type(StorageClass::Function, content);
        self.add_local_of(Inst::new(Op::Variable, pointer_type).with_decorations(decorations).with_debug(debug))
    }

    pub(crate) fn add_local_of(&mut self, inst: Inst) -> VariableId {
        let global = self.add(inst.with_literal_at(0), &[], &[StorageClass::Function.0]);
        global.as_variable().expect("an `OpVariable` declares a variable")
    }

    /// A new variable that stands for a phi. See [`Variable::is_phi`].
    pub fn add_phi_variable(&mut self, content: TypeId, decorations: Decorations) -> VariableId {
        let variable = self.add_local(content, decorations, None);
        self.variables[variable].is_phi = true;
        variable
    }

    /// A new variable of a function that is like another.
    pub fn copy_local(&mut self, original: VariableId) -> VariableId {
        let Inst { decorations, debug, .. } = *self.declared(original);
        let copy = self.add_local(self[original].content, decorations, debug);
        self.variables[copy].is_phi = self[original].is_phi;
        copy
    }

    /// The variable that holds a constant and is never written. Each function that names it gets its own.
    pub fn table(&mut self, constant: Value) -> Value {
        let pointer_type = self.pointer_type(StorageClass::Function, self.declared(constant).ty);
        let inst = Inst::new(Op::Variable, pointer_type).with_literal_at(0);
        self.intern_unlisted(inst, &[constant], &[StorageClass::Function.0])
    }
}

impl Code {
    /// How many access chains and copies [`Code::root`] follows. With no bound, a long row of them that are all used
    /// would take quadratic time.
    pub const MOST_POINTER_LINKS: u8 = 128;

    /// The variable, or else the first pointer, that a pointer is derived from by access chains and copies. Past the
    /// bound it is one of those, which then counts as any other pointer whose variable is not known.
    #[inline]
    pub fn root(&self, mut pointer: Value) -> Value {
        for _ in 0..Code::MOST_POINTER_LINKS {
            pointer = match pointer.as_inst() {
                Some(at) if self[at].op.is_access_chain() || self[at].op == Op::CopyObject => self.operands(at)[0],
                _ => break,
            };
        }
        pointer
    }
}

/// Whether a built-in input may change while an invocation runs. A ray may move to another subgroup at a call.
fn may_change(built_in: BuiltIn) -> bool {
    let ranges = [
        BuiltIn::SubgroupSize..=BuiltIn::SubgroupLocalInvocationId,
        BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask,
        BuiltIn::CoreIDARM..=BuiltIn::WarpMaxIDARM,
    ];
    ranges.iter().any(|range| range.contains(&built_in))
        || matches!(
            built_in,
            BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR | BuiltIn::HitTNV | BuiltIn::WarpIDNV | BuiltIn::SMIDNV
        )
}
