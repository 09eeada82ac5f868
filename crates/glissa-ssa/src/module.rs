//! A module's globals. Each has a *declaration*, which is its instruction as it will be written, and a row in the table
//! of its kind with what passes ask about it.

use std::ops::Index;

use glissa_spirv::enumerants::FunctionControl;
use glissa_spirv::{Header, Op};
use hashbrown::HashTable;

use crate::debug::DebugTables;
use crate::decorations::DecorationLists;
use crate::ids::KINDS;
use crate::{
    Code, Constant, ConstantId, FunctionId, IdMap, Inst, InstId, MetaId, Opcode, Preamble, Type, TypeId, Value,
    Variable, VariableId, hash_instruction,
};

/// All of a module but the bodies of its functions. Those are apart, so that a pass can change a body and add globals.
pub struct Module {
    pub preamble: Preamble,
    pub features: Features,
    /// The globals that the module declares before its functions, each after its operands. The variables of functions
    /// are not among them, nor are lines and scopes.
    pub(crate) listed: Vec<Value>,
    pub(crate) declarations: Code,
    pub(crate) types: IdMap<TypeId, Type>,
    constants: IdMap<ConstantId, Constant>,
    pub(crate) variables: IdMap<VariableId, Variable>,
    function_count: usize,
    meta_count: usize,
    /// For each kind of global, the position of the declaration of each.
    positions: [Vec<InstId>; KINDS],
    /// The globals that stand for every declaration that is equal to theirs, each with that declaration.
    interned: HashTable<(Value, InstId)>,
    pub(crate) decoration_lists: DecorationLists,
    pub(crate) debug: DebugTables,
    /// The import of `GLSL.std.450`.
    pub(crate) glsl_set: Option<MetaId>,
    /// See [`Module::index_type`].
    pub(crate) index_type: Option<TypeId>,
}

/// What the module has, anywhere. Passes skip work or hold back by these.
#[derive(Default)]
pub struct Features {
    /// Without its capability, a number of such a width may only be loaded, stored and converted.
    pub has_int8: bool,
    pub has_int16: bool,
    pub has_float16: bool,
    /// A mode changes how floats round, or what becomes of subnormal ones.
    pub has_float_modes: bool,
    /// Something is decorated `Volatile`.
    pub has_volatile: bool,
    /// An image variable is decorated `Coherent`.
    pub has_coherent_image: bool,
    /// It has a type of image, sampler or acceleration structure.
    pub has_handles: bool,
    /// It has an `OpLine`, a `DebugLine` or a `DebugScope`.
    pub has_lines: bool,
}

pub struct Function {
    /// That of an imported function has only the parameters.
    pub body: Code,
    pub is_defined: bool,
    /// Where it starts in the input, for messages.
    pub offset: usize,
}

pub type Functions = IdMap<FunctionId, Function>;

impl Module {
    /// `expected` is about how many globals there will be.
    pub(crate) fn new(header: Header, expected: usize) -> Module {
        let mut module = Module {
            preamble: Preamble::new(header),
            features: Features::default(),
            listed: Vec::with_capacity(expected),
            declarations: Code::with_capacity(expected),
            types: IdMap::with_capacity(expected / 2),
            constants: IdMap::with_capacity(expected / 2),
            variables: IdMap::with_capacity(expected / 2),
            function_count: 0,
            meta_count: 0,
            positions: Default::default(),
            interned: HashTable::with_capacity(expected),
            decoration_lists: DecorationLists::default(),
            debug: DebugTables::default(),
            glsl_set: None,
            index_type: None,
        };
        // The first type is `TypeId::UNIT`.
        module.add(Inst::without_result(Opcode::Erased), &[], &[]);
        module
    }

    /// The types, constants and variables outside functions, each after its operands.
    pub fn globals(&self) -> &[Value] {
        &self.listed
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// The position of a global's declaration. For the result of an instruction, it is that of [`TypeId::UNIT`], which
    /// declares nothing. So an operand of a damaged module needs no test before it is looked up.
    #[inline]
    pub(crate) fn declaration(&self, global: impl Into<Value>) -> InstId {
        let (kind, index) = global.into().kind_and_index();
        self.positions[kind].get(index).copied().unwrap_or(InstId::FIRST)
    }

    /// The instruction that declares a global.
    #[inline]
    pub fn declared(&self, global: impl Into<Value>) -> &Inst {
        &self.declarations[self.declaration(global)]
    }

    #[inline]
    pub fn operands_of(&self, global: impl Into<Value>) -> &[Value] {
        self.declarations.operands(self.declaration(global))
    }

    #[inline]
    pub fn literals_of(&self, global: impl Into<Value>) -> &[u32] {
        self.declarations.literals(self.declaration(global))
    }

    /// The instruction behind an operand in `code`.
    #[inline]
    pub fn definition<'a>(&'a self, code: &'a Code, value: Value) -> &'a Inst {
        match value.as_inst() {
            Some(at) => &code[at],
            None => self.declared(value),
        }
    }

    #[inline]
    pub fn type_of(&self, code: &Code, value: Value) -> TypeId {
        self.definition(code, value).ty
    }

    pub fn function_control(&self, function: FunctionId) -> FunctionControl {
        FunctionControl(self.literals_of(function)[0])
    }

    /// A function's result type, and then the types of its parameters.
    pub fn signature(&self, function: FunctionId) -> &[Value] {
        self.operands_of(self.operands_of(function)[0])
    }

    /// Adds a global that is not listed. Its opcode and its result type tell its kind.
    pub(crate) fn add(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        let at = self.declarations.push_with(inst, operands.iter().copied(), literals);
        let global: Value = match inst.op {
            Opcode::Core(Op::Variable | Op::UntypedVariableKHR) => self.variables.push(self.decode_variable(at)).into(),
            Opcode::Core(Op::Function) => {
                self.function_count += 1;
                FunctionId::new(self.function_count - 1).into()
            }
            Opcode::Core(op) if is_meta(op) => {
                self.meta_count += 1;
                MetaId::new(self.meta_count - 1).into()
            }
            _ if inst.has_result() => self.constants.push(self.decode_constant(at)).into(),
            _ => self.types.push(self.decode_type(at)).into(),
        };
        let (kind, _) = global.kind_and_index();
        self.positions[kind].push(at);
        global
    }

    /// Gives its real declaration to a pointer type or to debug information that was named before it was defined.
    pub(crate) fn complete(&mut self, global: Value, inst: Inst, operands: &[Value], literals: &[u32]) {
        let at = self.declaration(global);
        self.declarations.replace(at, inst, operands, literals);
        if let Some(ty) = global.as_type() {
            self.types[ty] = self.decode_type(at);
        }
    }

    /// The interned global with this declaration, whatever its decorations and names.
    pub(crate) fn find(&self, inst: &Inst, operands: &[Value], literals: &[u32]) -> Option<Value> {
        let code = &self.declarations;
        let is_same = |&(_, at): &(Value, InstId)| {
            code[at].op == inst.op
                && code[at].ty == inst.ty
                && code.operands(at).iter().eq(operands)
                && code.literals(at).iter().eq(literals)
        };
        self.interned.find(hash_instruction(inst, operands, literals), is_same).map(|&(global, _)| global)
    }

    /// Lets `find` find a global.
    pub(crate) fn register(&mut self, global: Value) {
        let entry = (global, self.declaration(global));
        let code = &self.declarations;
        let hash = |&(_, at): &(Value, InstId)| hash_instruction(&code[at], code.operands(at), code.literals(at));
        self.interned.insert_unique(hash(&entry), entry, hash);
    }

    /// The one global with this declaration.
    pub(crate) fn intern(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        let count = self.declarations.len();
        let global = self.intern_unlisted(inst, operands, literals);
        if self.declarations.len() > count {
            self.listed.push(global);
        }
        global
    }

    /// The same, for what is written inside functions.
    pub(crate) fn intern_unlisted(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        if let Some(global) = self.find(&inst, operands, literals) {
            return global;
        }
        let global = self.add(inst, operands, literals);
        self.register(global);
        global
    }
}

fn is_meta(op: Op) -> bool {
    op.is_extended() || matches!(op, Op::String | Op::ExtInstImport | Op::Line | Op::TypeForwardPointer)
}

impl Index<TypeId> for Module {
    type Output = Type;

    #[inline]
    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty]
    }
}

impl Index<ConstantId> for Module {
    type Output = Constant;

    #[inline]
    fn index(&self, constant: ConstantId) -> &Constant {
        &self.constants[constant]
    }
}

impl Index<VariableId> for Module {
    type Output = Variable;

    #[inline]
    fn index(&self, variable: VariableId) -> &Variable {
        &self.variables[variable]
    }
}
