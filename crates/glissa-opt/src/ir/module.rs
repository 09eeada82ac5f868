//! A module's globals, each with what is known about it, and its functions.

use glissa_spirv::{Op, StorageClass};
use hashbrown::HashTable;

use super::types::{Kind, Layout, Scalar};
use super::{Code, Inst, Marks, NoteId, Value, annotations, hash};

pub struct Module<'a> {
    pub input: &'a [u32],
    /// Where the instructions start that define no id and annotate none: capabilities, entry points, sources and the
    /// like. They are written as they are, with new ids.
    pub preamble: Vec<u32>,
    /// What each id of the input has become, among the globals.
    pub by_id: Vec<u32>,
    pub features: Features,
    /// The globals that have a place in the output, each after its operands.
    pub order: Vec<Value>,
    globals: Code,
    facts: Vec<Facts>,
    interned: HashTable<Value>,
    pub(super) store: annotations::Store,
}

/// What the module's version, capabilities and modes allow.
#[derive(Default)]
pub struct Features {
    pub version: u32,
    pub has_int8: bool,
    pub has_int16: bool,
    pub has_float16: bool,
    /// A mode changes how floats round, or what becomes of subnormal ones.
    pub has_float_modes: bool,
    pub has_volatile: bool,
    pub has_coherent_image: bool,
    /// It has a type of image, sampler or acceleration structure.
    pub has_handles: bool,
    pub has_lines: bool,
    /// The import of `GLSL.std.450`.
    pub glsl: Value,
    pub(super) index_type: Value,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// For a scalar or vector type, that of its components.
    pub scalar: Scalar,
    /// For a type: 1 if it is a scalar, 2 to 4 if it is such a vector, and otherwise 0.
    pub lanes: u8,
    pub layout: Layout,
    /// Where a variable lives.
    pub memory: Memory,
    pub constancy: Constancy,
    /// A constant's value, or a function's index.
    pub bits: u64,
}

impl Facts {
    const NONE: Facts = Facts {
        scalar: Scalar { kind: Kind::Other, width: 0 },
        lanes: 0,
        layout: Layout {
            is_joinable: false,
            is_storage_only: false,
            is_volatile: false,
            is_coherent: false,
            has_handle: false,
            depth: 0,
            leaves: 1,
        },
        memory: Memory::Coherent,
        constancy: Constancy::Unknown,
        bits: 0,
    };
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Constancy {
    /// Also a specialization constant, whose value comes later.
    #[default]
    Unknown,
    Composite,
    /// A scalar, or a vector whose components are all equal: `bits` has the value.
    Splat,
}

/// Memory, by who can change it. Pointers into one kind may alias each other, but not those into another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    Buffer,
    Workgroup,
    Output,
    /// A function's or a private variable, where a pointer from elsewhere may reach it.
    Shared,
    /// Payloads, and built-ins that calls change.
    Other,
    Constant,
    /// Others write it at any time, or we cannot tell.
    #[default]
    Coherent,
    Volatile,
    Function,
    /// Only entry points name it, unless inlining shows otherwise.
    Private,
}

impl Memory {
    pub fn of_class(class: u32) -> Memory {
        match class {
            StorageClass::UniformConstant | StorageClass::PushConstant => Memory::Constant,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => Memory::Buffer,
            StorageClass::Workgroup => Memory::Workgroup,
            StorageClass::Output => Memory::Output,
            StorageClass::Function | StorageClass::Private => Memory::Shared,
            StorageClass::Input | StorageClass::CallableDataKHR..=StorageClass::IncomingRayPayloadKHR => Memory::Other,
            _ => Memory::Coherent,
        }
    }
}

pub struct Function {
    /// Its `OpFunction`.
    pub global: Value,
    /// Empty for a function that is imported, but for its parameters.
    pub body: Code,
    pub is_defined: bool,
    /// Where it starts in the input.
    pub offset: usize,
}

impl<'a> Module<'a> {
    pub fn new(input: &'a [u32]) -> Module<'a> {
        let expected = (input.len() / 16).clamp(32, 4096);
        let mut module = Module {
            input,
            preamble: Vec::with_capacity(16),
            by_id: Vec::new(),
            features: Features { version: input[1], ..Features::default() },
            order: Vec::with_capacity(expected),
            globals: Code::with_capacity(expected),
            facts: Vec::with_capacity(expected),
            interned: HashTable::with_capacity(expected),
            store: annotations::Store::default(),
        };
        module.add(Inst::default(), &[]);
        module
    }

    /// The opcode and the other words of the input's instruction at an offset.
    #[inline]
    pub fn input_at(&self, offset: usize) -> (Op, &'a [u32]) {
        let first = self.input[offset];
        (Op(first as u16), &self.input[offset + 1..offset + (first >> 16) as usize])
    }

    /// The global that an id of the input names, if any.
    pub fn named_by(&self, id: u32) -> Value {
        self.by_id.get(id as usize).map(|&bits| Value(bits)).filter(|value| !value.is_local()).unwrap_or_default()
    }

    pub fn global_count(&self) -> usize {
        self.facts.len()
    }

    /// For a value that is not a global, an `OpNop`.
    #[inline]
    pub fn global(&self, value: Value) -> (Inst, &[Value]) {
        self.globals.get(if (value.0 as usize) < self.globals.len() { value.0 as usize } else { 0 })
    }

    #[inline]
    pub fn facts(&self, value: Value) -> &Facts {
        self.facts.get(value.0 as usize).unwrap_or(&Facts::NONE)
    }

    pub fn facts_mut(&mut self, global: Value) -> &mut Facts {
        &mut self.facts[global.index()]
    }

    /// The instruction behind a value of `code`.
    #[inline]
    pub fn definition<'c>(&'c self, code: &'c Code, value: Value) -> (Inst, &'c [Value]) {
        if value.is_local() { code } else { &self.globals }.get(value.index())
    }

    #[inline]
    pub fn type_of(&self, code: &Code, value: Value) -> Value {
        if value.is_local() { code } else { &self.globals }.insts[value.index()].ty
    }

    /// Adds a global that has no place in `order`.
    pub fn add(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let global = Value(self.globals.push(inst, operands).index() as u32);
        self.facts.push(Facts::default());
        self.learn(global);
        global
    }

    /// Defines a global that was added as an `OpNop`, since it was named before its definition.
    pub fn fill(&mut self, global: Value, inst: Inst, operands: &[Value]) {
        self.globals.replace(global.index(), inst, operands);
        self.learn(global);
    }

    fn learn(&mut self, global: Value) {
        let facts = match self.global(global).0 {
            Inst { ty: Value::NONE, .. } => self.type_facts(global),
            Inst { op: Op::Variable, .. } => Facts { memory: self.memory_of(global), ..Facts::default() },
            _ => self.constant_facts(global),
        };
        self.facts[global.index()] = facts;
    }

    pub fn find(&self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let is_same = |&global: &Value| {
            let (other, other_operands) = self.globals.get(global.index());
            other.op == inst.op && other.ty == inst.ty && other_operands == operands
        };
        self.interned.find(hash(inst.op, inst.ty, operands), is_same).copied()
    }

    /// Lets `find` find a global.
    pub fn register(&mut self, global: Value) {
        let hash_of = |global: &Value| {
            let (inst, operands) = self.globals.get(global.index());
            hash(inst.op, inst.ty, operands)
        };
        self.interned.insert_unique(hash_of(&global), global, hash_of);
    }

    /// The one global that is this instruction, without a place in `order`.
    pub fn template(&mut self, inst: Inst, operands: &[Value]) -> Value {
        self.find(inst, operands).unwrap_or_else(|| {
            let global = self.add(inst, operands);
            self.register(global);
            global
        })
    }

    /// The one global that is this instruction.
    pub fn intern(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let count = self.global_count();
        let global = self.template(inst, operands);
        if global.index() == count {
            self.order.push(global);
        }
        global
    }

    /// A new variable of a function.
    pub fn local_variable(&mut self, ty: Value, marks: Marks, note: NoteId) -> Value {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let inst = Inst::new(Op::Variable, pointer).with_literals(1).with_marks(marks).with_note(note);
        self.add(inst, &[Value(StorageClass::Function)])
    }

    /// The variable that holds a constant in any function, and is never written.
    pub fn table(&mut self, constant: Value) -> Value {
        let pointer = self.pointer_type(StorageClass::Function, self.global(constant).0.ty);
        self.template(Inst::new(Op::Variable, pointer).with_literals(1), &[Value(StorageClass::Function), constant])
    }

    pub fn initializer(&self, variable: Value) -> Option<Value> {
        self.global(variable).1.get(1).copied()
    }
}
