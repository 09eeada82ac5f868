//! What the whole shader does with its functions, parameters, buffers and textures. WGSL wants to be told that in their
//! declarations, where SPIR-V tells it only at each use.

mod handles;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{BuiltIn, Decoration, Glsl, StorageClass};
use glissa_ssa::{
    Code, Effect, FunctionId, Functions, IdMap, InstId, Module, Opcode, Shape, Value, Values, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::handles::HandleUsage;
use self::handles::{Access, Handles};
use crate::{Result, lacks, refuse, sound};

#[derive(Default)]
pub struct Usage {
    /// The functions that the entry point reaches, with itself last.
    pub callees_first: Vec<FunctionId>,
    pub functions: IdMap<FunctionId, FunctionUsage>,
    /// The globals that are written.
    written: FxHashSet<Value>,
    /// For each variable, the members that lead to what atomic instructions touch.
    atomics: FxHashMap<Value, Vec<Vec<u32>>>,
    handles: Handles,
    /// Whether a fragment may be discarded, or write to a buffer or an image.
    pub has_side_effects: bool,
}

#[derive(Clone, Default)]
pub struct FunctionUsage {
    /// Whether a call changes anything that its caller can see.
    pub has_effects: bool,
    pub has_barrier: bool,
    /// Whether it reads what WGSL takes to differ between invocations.
    pub reads_varying: bool,
    /// By parameter. A pointer that is only read becomes a value.
    pub writes_parameter: Vec<bool>,
    /// The inputs that are the same in a whole workgroup. They are passed as arguments, since WGSL would not know that
    /// of a global.
    pub group_inputs: Vec<VariableId>,
}

pub fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
}

pub fn is_subgroup(op: Op) -> bool {
    (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op)
}

pub fn compares_depth(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
    )
}

/// The function that an instruction calls, if it is a call.
pub fn callee_of(code: &Code, at: InstId) -> Option<FunctionId> {
    if code[at].op == Op::FunctionCall { code.operands(at).first()?.as_function() } else { None }
}

pub fn builtin_of(module: &Module, global: impl Into<Value>) -> Option<BuiltIn> {
    module.decorations_of(global).iter().find(|it| it.decoration == Decoration::BuiltIn)?.literal().map(BuiltIn)
}

pub fn is_group_input(module: &Module, variable: VariableId) -> bool {
    matches!(builtin_of(module, variable), Some(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BufferKind {
    Uniform,
    /// A storage buffer of which all is `readonly`.
    ReadOnly,
    Writable,
}

pub fn buffer_kind(module: &Module, variable: VariableId) -> BufferKind {
    let block = module.innermost_element(module[variable].content);
    if module[variable].class != StorageClass::StorageBuffer && !module.is_decorated(block, Decoration::BufferBlock) {
        return BufferKind::Uniform;
    }
    let members = module.decorations_of(block).iter().filter(|it| it.decoration == Decoration::NonWritable);
    if module.is_decorated(variable, Decoration::NonWritable) || members.count() >= module.operands_of(block).len() {
        BufferKind::ReadOnly
    } else {
        BufferKind::Writable
    }
}

impl Usage {
    pub fn of(module: &Module, functions: &Functions, entry: FunctionId) -> Result<Usage> {
        let callees_first = callees_first(functions, entry)?;
        let unused = IdMap::filled(FunctionUsage::default(), functions.len());
        let mut usage = Usage { functions: unused, ..Usage::default() };
        for &function in &callees_first {
            let code = &functions[function].body;
            usage.functions[function].writes_parameter = vec![false; code.parameters().len()];
            for at in code.ids() {
                usage.note(module, function, code, at).map_err(|refusal| refusal.at(code[at].debug))?;
            }
        }
        usage.handles.mark_samplers_of_depths();
        Ok(Usage { callees_first, ..usage })
    }

    pub fn is_written(&self, variable: VariableId) -> bool {
        self.written.contains(&Value::from(variable))
    }

    pub fn atomics_in(&self, variable: VariableId) -> Vec<&[u32]> {
        self.atomics.get(&Value::from(variable)).into_iter().flatten().map(Vec::as_slice).collect()
    }

    /// `root` is a variable, or a parameter of the function.
    pub fn of_handle(&self, function: FunctionId, root: Value) -> HandleUsage {
        self.handles.usage_of(function, root)
    }

    /// Whether WGSL takes what a global holds to differ between invocations.
    pub fn varies(&self, module: &Module, variable: VariableId) -> bool {
        match module[variable].class {
            StorageClass::Function | StorageClass::PushConstant | StorageClass::UniformConstant => false,
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                buffer_kind(module, variable) == BufferKind::Writable || !self.atomics_in(variable).is_empty()
            }
            _ => !is_group_input(module, variable),
        }
    }

    /// The pointers that an instruction writes through.
    pub fn written_by<'a>(&'a self, code: &'a Code, at: InstId) -> impl Iterator<Item = Value> {
        let operands = code.operands(at);
        let op = code[at].op;
        let writes =
            callee_of(code, at).and_then(|it| self.functions.get(it)).map_or(&[][..], |it| &it.writes_parameter);
        let own = match op {
            Opcode::Core(op) if matches!(op, Op::Store | Op::CopyMemory) || is_atomic(op) => operands.first(),
            _ if matches!(op.glsl(), Some(Glsl::Modf | Glsl::Frexp)) => operands.get(1),
            _ => None,
        };
        let passed = operands.iter().skip(1).zip(writes).filter(|(_, is_written)| **is_written).map(|it| it.0);
        own.into_iter().chain(passed).copied()
    }

    fn note(&mut self, module: &Module, function: FunctionId, code: &Code, at: InstId) -> Result<()> {
        let operands = code.operands(at);
        let written: Values = self.written_by(code, at).collect();
        for pointer in written {
            self.note_write(module, function, code.root(pointer));
        }
        let Opcode::Core(op) = code[at].op else { return Ok(()) };
        let mut varies = is_atomic(op) || is_subgroup(op) || op == Op::ImageRead;
        for variable in operands.iter().filter_map(|operand| operand.as_variable()) {
            if module[variable].class != StorageClass::Function {
                varies |= self.varies(module, variable);
                if is_group_input(module, variable) {
                    self.need_group_input(function, variable);
                }
            }
        }
        let own = &mut self.functions[function];
        own.reads_varying |= varies;
        own.has_barrier |= op == Op::ControlBarrier;
        let is_visible =
            matches!(op, Op::ImageWrite | Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation);
        own.has_effects |= is_visible || op == Op::ControlBarrier;
        self.has_side_effects |= is_visible;
        match op {
            Op::FunctionCall => self.note_call(module, function, code, operands)?,
            _ if is_atomic(op) => self.note_atomic(module, code, *sound(operands.first())?)?,
            _ if (Op::ImageSampleImplicitLod..=Op::ImageWrite).contains(&op) => {
                let access = Access::of(op, module[module.component_type(code[at].ty)].shape);
                self.handles.note_access(function, code, *sound(operands.first())?, access);
            }
            _ => {}
        }
        Ok(())
    }

    fn note_write(&mut self, module: &Module, function: FunctionId, root: Value) {
        let own = &mut self.functions[function];
        match root.as_variable().map(|variable| module[variable].class) {
            Some(StorageClass::Function) => return,
            Some(class) => {
                self.has_side_effects |= matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
            }
            None => {}
        }
        own.has_effects = true;
        match root.as_inst().and_then(|at| own.writes_parameter.get_mut(at.index())) {
            Some(is_written) => *is_written = true,
            None => _ = self.written.insert(root),
        }
    }

    fn need_group_input(&mut self, function: FunctionId, input: VariableId) {
        let inputs = &mut self.functions[function].group_inputs;
        if !inputs.contains(&input) {
            inputs.push(input);
        }
    }

    fn note_call(&mut self, module: &Module, function: FunctionId, code: &Code, operands: &[Value]) -> Result<()> {
        let callee = sound(operands.first().and_then(|it| it.as_function()))?;
        let called = self.functions[callee].clone();
        let own = &mut self.functions[function];
        own.has_effects |= called.has_effects;
        own.has_barrier |= called.has_barrier;
        own.reads_varying |= called.reads_varying;
        for input in called.group_inputs {
            self.need_group_input(function, input);
        }
        for (index, &argument) in operands[1..].iter().enumerate() {
            let ty = module.type_of(code, argument);
            if module[module.pointee(ty).unwrap_or(ty)].contents.has_handle {
                self.handles.note_argument(function, code, argument, callee, InstId::new(index));
            }
        }
        Ok(())
    }

    /// Follows the pointer of an atomic instruction back to its variable, and notes the members on the way.
    fn note_atomic(&mut self, module: &Module, code: &Code, mut pointer: Value) -> Result<()> {
        let mut path = Vec::new();
        while let Some(at) = pointer.as_inst() {
            if code[at].op == Op::ImageTexelPointer {
                return lacks("atomic operations on images");
            }
            let is_derived = code[at].op.is_access_chain() || code[at].op == Op::CopyObject;
            let Some((&base, indices)) = code.operands(at).split_first().filter(|_| is_derived) else {
                return lacks("atomic operations through references");
            };
            let mut ty = sound(module.pointee(module.type_of(code, base)))?;
            let mut members = Vec::new();
            for &index in indices {
                if module[ty].shape == Shape::Struct {
                    members.push(sound(module.index(index))?);
                }
                ty = sound(module.indexed_type(ty, index))?;
            }
            path.splice(..0, members);
            pointer = base;
        }
        let paths = self.atomics.entry(pointer).or_default();
        if !paths.contains(&path) {
            paths.push(path);
        }
        Ok(())
    }
}

fn callees_first(functions: &Functions, entry: FunctionId) -> Result<Vec<FunctionId>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Unseen,
        Open,
        Done,
    }
    let mut visits = IdMap::filled(Visit::Unseen, functions.len());
    let mut order = Vec::new();
    let mut open = vec![(entry, functions[entry].body.ids())];
    visits[entry] = Visit::Open;
    while let Some((function, rest)) = open.last_mut() {
        let code = &functions[*function].body;
        let Some(call) = rest.find(|&at| code[at].op == Op::FunctionCall) else {
            visits[*function] = Visit::Done;
            order.push(*function);
            open.pop();
            continue;
        };
        let callee = sound(callee_of(code, call))?;
        match *sound(visits.get(callee))? {
            Visit::Open => return lacks("recursion"),
            Visit::Done => {}
            Visit::Unseen if !functions[callee].is_defined => return refuse("a function that is called has no body"),
            Visit::Unseen => {
                visits[callee] = Visit::Open;
                open.push((callee, functions[callee].body.ids()));
            }
        }
    }
    Ok(order)
}

/// Whether an instruction may change memory, or must keep its place among those that do.
pub fn has_effect(usage: &Usage, code: &Code, at: InstId) -> bool {
    match code[at].op {
        Opcode::Core(Op::FunctionCall) => callee_of(code, at).is_none_or(|it| usage.functions[it].has_effects),
        Opcode::Core(Op::FunctionParameter) | Opcode::Declare => false,
        op => matches!(op.effect(), Effect::Anything | Effect::Ends) && !is_annotation(op),
    }
}

/// Whether an instruction is only there for other tools.
pub fn is_annotation(op: Opcode) -> bool {
    op.is_description() || matches!(op, Opcode::Declare | Opcode::DebugFunctionDefinition | Opcode::Erased)
}
