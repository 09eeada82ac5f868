//! Writes one function. Each instruction becomes an expression at once. The [`Plan`] says whether that waits to be put
//! into its use, or is bound to a name.

mod calls;
mod composites;
mod control;
mod images;
mod math;
mod memory;
mod operators;
mod plan;
mod synchronization;

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;
use glissa_ssa::{Code, FunctionId, IdMap, InstId, Module, Opcode, TypeId, Value, ValueKind, VariableId};
use rustc_hash::FxHashMap;

pub use self::memory::Place;
pub use self::operators::binary_operator;
use self::plan::{Fate, Plan};
use crate::names::string_of;
use crate::syntax::{Block, Expr, Stmt, reaches_end};
use crate::textures::Handle;
use crate::types::{Numeric, Scalar};
use crate::usage::{is_annotation, is_atomic, is_subgroup};
use crate::writer::Writer;
use crate::{Result, lacks, print, refuse, sound};

/// A deeper expression gets a name. People cannot read it, and browsers limit the depth.
const DEEPEST_EXPRESSION: u32 = 16;

/// What an operand stands for.
#[derive(Clone)]
pub enum Item {
    Value(Expr),
    Place(Place),
    Handle(Handle),
    /// `gl_PerVertex`, whose members are separate variables.
    BuiltinBlock(VariableId),
}

/// An instruction of a function, or the operation of a specialization constant.
#[derive(Clone, Copy)]
struct Operation<'a> {
    op: Opcode,
    ty: TypeId,
    operands: &'a [Value],
    literals: &'a [u32],
}

impl Operation<'_> {
    fn operand(&self, index: usize) -> Result<Value> {
        sound(self.operands.get(index).copied())
    }
}

pub struct Body<'w, 'a> {
    writer: &'w mut Writer<'a>,
    module: &'a Module,
    function: FunctionId,
    code: &'w Code,
    plan: Plan,
    results: IdMap<InstId, Option<Item>>,
    /// The function's variables, and the specialization constants that it computes.
    locals: FxHashMap<Value, Item>,
    /// The statements at the top of the function.
    prologue: Block,
    /// Those of the region that is being written.
    block: Block,
    open: Vec<control::Construct>,
    /// The position of the instruction that is being written.
    at: InstId,
}

impl<'w, 'a> Body<'w, 'a> {
    pub fn write(writer: &'w mut Writer<'a>, function: FunctionId, code: &'w Code) -> Result<()> {
        let module = writer.module;
        writer.names.start_function();
        let mut body = Body {
            plan: Plan::of(module, writer.usage, code),
            writer,
            module,
            function,
            code,
            results: IdMap::filled(None, code.len()),
            locals: FxHashMap::default(),
            prologue: Block::new(),
            block: Block::new(),
            open: Vec::new(),
            at: InstId::FIRST,
        };
        let declared = module.declared(function);
        let header = body.header(declared.ty).map_err(|refusal| refusal.at(declared.debug))?;
        body.at = InstId::new(code.parameters().len());
        let mut statements = body.region()?;
        if matches!(statements.last(), Some(Stmt::Return(None))) {
            statements.pop();
        }
        // WGSL wants a `return` even where SPIR-V says that no path leads.
        if !body.is_void(declared.ty) && reaches_end(&statements) {
            statements.push(body.any_return()?);
        }
        body.prologue.append(&mut statements);
        let text = &mut body.writer.text.functions;
        text.push_str(&header);
        print::block(text, &body.prologue, 0);
        text.push_str("\n\n");
        Ok(())
    }

    fn is_void(&self, ty: TypeId) -> bool {
        ty == TypeId::UNIT || self.module.declared(ty).op == Op::TypeVoid
    }

    /// A `return` whose value does not matter.
    fn any_return(&mut self) -> Result<Stmt> {
        let ty = self.module.declared(self.function).ty;
        Ok(Stmt::Return(if self.is_void(ty) { None } else { Some(self.writer.zero(ty)?) }))
    }

    fn new_name(&mut self, value: impl Into<Value>, fallback: &str) -> String {
        let own = self.module.name(self.module.definition(self.code, value.into())).map(string_of);
        self.writer.names.local(own.as_deref().unwrap_or(fallback))
    }

    /// Writes an instruction that is not control flow.
    fn instruction(&mut self, at: InstId) -> Result<()> {
        let code = self.code;
        let operation =
            Operation { op: code[at].op, ty: code[at].ty, operands: code.operands(at), literals: code.literals(at) };
        if is_annotation(operation.op) || self.plan.fate(at) == Fate::Skipped {
            return Ok(());
        }
        let item = match self.translate(operation)? {
            Some(Item::Value(value)) => self.settle(at, value)?.map(Item::Value),
            other => other,
        };
        self.results[at] = item;
        Ok(())
    }

    /// Does with a result what the plan says, and gives what its uses get.
    fn settle(&mut self, at: InstId, value: Expr) -> Result<Option<Expr>> {
        Ok(Some(match self.plan.fate(at) {
            Fate::Skipped => return Ok(None),
            Fate::Unused => {
                // What has an effect is a call, unless its statements are written already.
                let is_call = value.depth > 0 && self.code[at].op == Op::FunctionCall;
                if value.depth > 0 {
                    self.block.push(Stmt::Simple(if is_call { value } else { Expr::name(format!("_ = {value}")) }));
                }
                return Ok(None);
            }
            Fate::Folded if value.depth < DEEPEST_EXPRESSION => value,
            Fate::Repeated if value.depth == 0 => value,
            // Folding may have led beyond the region, as through a pointer that is used after it.
            _ if self.plan.outlives_region(at) => {
                let name = self.new_name(at, "t");
                let type_name = self.writer.type_name(self.code[at].ty)?;
                self.prologue.push(Stmt::variable(&name, &type_name));
                self.block.push(Stmt::Assign(Expr::name(&name), value));
                Expr::name(name)
            }
            _ => {
                let name = self.new_name(at, "t");
                self.declare("let", name, value)
            }
        }))
    }

    fn translate(&mut self, operation: Operation) -> Result<Option<Item>> {
        let op = match operation.op {
            Opcode::Core(op) => op,
            other => return self.math(sound(other.glsl())?, operation).map(|value| Some(Item::Value(value))),
        };
        let value = match op {
            Op::AccessChain | Op::InBoundsAccessChain => return self.access_chain(operation).map(Some),
            Op::Load => return self.load_instruction(operation).map(Some),
            Op::CopyObject => return self.item(operation.operand(0)?).map(Some),
            Op::SampledImage | Op::Image => return self.combine(operation).map(Some),
            Op::FunctionCall => self.call(operation)?,
            Op::Store => return self.store_instruction(operation).map(|()| None),
            Op::CopyMemory => return self.copy_memory(operation).map(|()| None),
            Op::ArrayLength => Some(self.array_length(operation)?),
            Op::ControlBarrier | Op::MemoryBarrier => return self.barrier(op, operation).map(|()| None),
            Op::ImageWrite => return self.write_texel(operation).map(|()| None),
            _ if operation.op.leaves_function() || op == Op::DemoteToHelperInvocation => {
                return self.leave(op, operation).map(|()| None);
            }
            _ if is_atomic(op) => self.atomic(op, operation)?,
            _ if is_subgroup(op) => Some(self.subgroup(op, operation)?),
            _ if (Op::ImageSampleImplicitLod..=Op::ImageQuerySamples).contains(&op) => Some(self.image(op, operation)?),
            _ if (Op::VectorExtractDynamic..=Op::CompositeInsert).contains(&op) || op == Op::CopyLogical => {
                Some(self.composite(op, operation)?)
            }
            // Those without a result are non-semantic, as `debugPrintfEXT` is, and SPIR-V lets any consumer ignore them.
            Op::ExtInst if self.is_void(operation.ty) => None,
            _ => Some(self.operator(op, operation)?),
        };
        Ok(value.map(Item::Value))
    }

    fn item(&mut self, value: Value) -> Result<Item> {
        if let Some(at) = value.as_inst() {
            return sound(self.results.get(at).cloned().flatten());
        }
        if let Some(known) = self.locals.get(&value) {
            return Ok(known.clone());
        }
        let item = match (value.kind(), self.module.declared(value).op) {
            (ValueKind::Variable(variable), _) if self.module[variable].class == StorageClass::Function => {
                let ty = self.module[variable].content;
                let type_name = self.writer.type_name(ty)?;
                let name = self.new_name(variable, "t");
                self.prologue.push(Stmt::variable(&name, &type_name));
                Item::Place(Place::plain(Expr::name(name), ty))
            }
            (ValueKind::Variable(variable), _) => return self.writer.variable(variable),
            (ValueKind::Constant(_), Opcode::Core(Op::SpecConstantOp | Op::SpecConstantComposite)) => {
                Item::Value(self.specialized(value)?)
            }
            (ValueKind::Constant(_), _) => return self.writer.constant(value).map(Item::Value),
            _ => return sound(None),
        };
        self.locals.insert(value, item.clone());
        Ok(item)
    }

    /// Computes a value from specialization constants, at the top of the function. As an `override`, it would fail the
    /// pipeline if it overflowed or divided by zero, even where it is never used.
    fn specialized(&mut self, constant: Value) -> Result<Expr> {
        const DEEPEST: usize = 40;
        let module = self.module;
        let (op, literals) = match module.literals_of(constant) {
            [op, rest @ ..] => (Op(*op as u16), rest),
            [] => (Op::CompositeConstruct, &[][..]),
        };
        let operation = Operation {
            op: op.into(),
            ty: module.declared(constant).ty,
            operands: module.operands_of(constant),
            literals,
        };
        if self.writer.depth >= DEEPEST
            || !matches!(operation.op.effect(), glissa_ssa::Effect::Cheap | glissa_ssa::Effect::Pure)
        {
            return refuse("a specialization constant is too intricate for WGSL");
        }
        self.writer.depth += 1;
        let outer = std::mem::take(&mut self.block);
        let Some(Item::Value(value)) = self.translate(operation)? else { return sound(None) };
        let name = self.new_name(constant, "specialized");
        let name = self.declare("let", name, value);
        self.prologue.append(&mut std::mem::replace(&mut self.block, outer));
        self.writer.depth -= 1;
        Ok(name)
    }

    fn value(&mut self, value: Value) -> Result<Expr> {
        match self.item(value)? {
            Item::Value(expr) => Ok(expr),
            _ => lacks("pointers or textures as values"),
        }
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.code, value)
    }

    fn numeric_of(&mut self, value: Value) -> Result<Numeric> {
        self.writer.numeric(self.type_of(value))
    }

    /// An operand with the components that an operation needs. SPIR-V's integers may have either sign, and WGSL's not.
    fn value_as(&mut self, value: Value, scalar: Scalar) -> Result<Expr> {
        let own = self.numeric_of(value)?;
        match self.module.splat(value) {
            Some(bits) if own.scalar != scalar => Ok(self.writer.splat(own.of(scalar), bits as u32)),
            _ => Ok(resigned(self.value(value)?, own, scalar)),
        }
    }

    fn declare(&mut self, keyword: &'static str, name: String, value: Expr) -> Expr {
        let expr = Expr::name(&name);
        self.block.push(Stmt::Declare { keyword, name, value, last_use: usize::MAX });
        expr
    }

    /// Gives a value a name here. The instruction that is being written must not be folded beyond its region.
    fn bind(&mut self, value: Expr) -> Expr {
        let name = self.writer.names.local("t");
        self.declare("let", name, value)
    }

    /// A value that may be spelt several times.
    fn atom(&mut self, value: Expr) -> Expr {
        if value.depth == 0 { value } else { self.bind(value) }
    }

    /// Hides a constant from WGSL, which refuses the whole shader where it sees a constant overflow, divide by zero or
    /// be out of range. In SPIR-V, that only makes one result undefined, and the code may never run.
    fn at_run_time(&mut self, value: Expr) -> Expr {
        if !value.is_constant {
            return value;
        }
        let name = self.writer.names.local("c");
        // A constant may be computed anywhere, and at the top it is in scope everywhere. naga sees through a `let`.
        self.prologue.push(Stmt::Declare { keyword: "var", name: name.clone(), value, last_use: usize::MAX });
        Expr::name(name)
    }

    /// Calls a built-in function, and sees to it that WGSL does not evaluate the call.
    fn builtin(&mut self, name: &str, mut arguments: Vec<Expr>) -> Expr {
        if let Some(first) = arguments.first().filter(|_| arguments.iter().all(|it| it.is_constant)) {
            arguments[0] = self.at_run_time(first.clone());
        }
        Expr::call(name, &arguments)
    }

    /// Whether each component of an operand is known, and passes a test of its bits.
    fn is_known(&self, value: Value, test: impl Fn(u32) -> bool) -> bool {
        let count = self.module.components(self.type_of(value));
        (0..count).all(|index| self.module.component_bits(value, index).is_some_and(|bits| test(bits as u32)))
    }
}

/// The same bits, with the other signedness if that is wanted.
fn resigned(value: Expr, from: Numeric, to: Scalar) -> Expr {
    if from.scalar == to {
        return value;
    }
    // A constant without a suffix has no width yet, so it would be converted by its value.
    let value = if value.is_constant { Expr::call(from.name(), &[value]) } else { value };
    Expr::call(from.of(to).name(), &[value])
}
