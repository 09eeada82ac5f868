//! The function being written: single instructions, appended to its current block.

pub mod elements;
pub mod flow;
pub mod heap_paths;
pub mod memory;
pub mod places;
pub mod stores;

use glissa_ir::{Constness, Expr, Precision};
use glissa_spirv::{BlockId, Decoration, FunctionId, Gives, Id, Op, StorageClass, joined};

use crate::code::flow::Flow;
use crate::code::heap_paths::HeapStarts;
use crate::input::Input;
use crate::module::Module;

/// A module, and the place in it where instructions go.
pub struct Code<'a> {
    pub input: &'a Input<'a>,
    pub module: Module<'a>,
    function: FunctionId,
    block: BlockId,
    evaluation: Evaluation,
    pub flow: Flow,
    heap_starts: HeapStarts,
}

impl<'a> Code<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        Code {
            input,
            module: Module::new(input),
            function: FunctionId::default(),
            block: BlockId::default(),
            evaluation: Evaluation::Instructions,
            flow: Flow::default(),
            heap_starts: HeapStarts::default(),
        }
    }
}

/// What operations are lowered to, from the least strict to the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evaluation {
    Instructions,
    /// Specialization constants, where their operands allow it.
    Specialization,
    /// Only a constant will do, as for the size of a type.
    Constants,
}

impl Evaluation {
    pub fn of(expr: &Expr) -> Evaluation {
        if expr.constness == Constness::Specialization { Evaluation::Specialization } else { Evaluation::Instructions }
    }
}

impl<'a> Code<'a> {
    /// Appends an instruction whose id, if it has one, is already taken.
    pub fn append(&mut self, op: Op, gives: Gives, operands: &[u32]) {
        // Nothing may stand before the phis of a block, not even a line.
        if op != Op::Phi {
            self.state_position();
        }
        self.module.append(self.block, op, gives, operands);
    }

    /// An instruction with a result.
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        if !self.module.debug.is_stale() {
            return self.module.append_value(self.block, op, ty, operands);
        }
        // The result takes its id before the debug instructions in front of it take theirs.
        let id = self.module.new_id();
        self.append(op, Gives::Value { ty, id }, operands);
        id
    }

    /// An instruction without a result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.append(op, Gives::Nothing, operands);
    }

    /// An instruction that becomes an `OpSpecConstantOp` when it is part of a specialization constant.
    pub fn compute(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        // An element that a specialization constant chooses, as in `table[N] + 1`, is read at run time.
        let ids = if matches!(op, Op::CompositeExtract | Op::VectorShuffle) { &operands[..1] } else { operands };
        if !self.is_specializing() || !ids.iter().all(|&id| self.module.is_global(id)) {
            return self.op(op, ty, operands);
        }
        self.module.declare_arithmetic_on(ty);
        self.module.global(Op::SpecConstantOp, ty, &joined(&[op.0.into()], operands))
    }

    /// An instruction of an extended set.
    pub fn extended(&mut self, set: &'a str, number: u32, ty: Id, operands: &[u32]) -> Id {
        let set = self.module.import(set);
        self.op(Op::ExtInst, ty, &joined(&[set, number], operands))
    }

    pub fn extract(&mut self, composite: Id, ty: Id, indices: &[u32]) -> Id {
        self.compute(Op::CompositeExtract, ty, &joined(&[composite], indices))
    }

    /// One constituent of a composite.
    pub fn constituent(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.module.contained(self.module.type_of(composite), index);
        self.extract(composite, ty, &[index])
    }

    /// Switches to `evaluation`, unless the current one is stricter. Gives the old one, for `restore_evaluation`.
    pub fn raise_evaluation(&mut self, evaluation: Evaluation) -> Evaluation {
        let outer = self.evaluation;
        self.evaluation = outer.max(evaluation);
        outer
    }

    pub fn restore_evaluation(&mut self, outer: Evaluation) {
        self.evaluation = outer;
    }

    pub fn is_specializing(&self) -> bool {
        self.evaluation != Evaluation::Instructions
    }

    pub fn needs_constant(&self) -> bool {
        self.evaluation == Evaluation::Constants
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    /// The label of the current block.
    pub fn label(&self) -> Id {
        self.module.label(self.block)
    }

    /// Continues in a block of another function.
    pub fn resume(&mut self, function: FunctionId, block: BlockId) {
        self.function = function;
        self.enter(block);
    }

    /// Puts an `OpLine` before the current function.
    pub fn set_function_line(&mut self, line: [u32; 3]) {
        self.module.set_line(self.function, line);
    }

    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        self.module.debug.forget_position();
    }

    /// A branch that is not in the source, and so gets no line.
    pub fn branch(&mut self, target: BlockId) {
        let label = self.module.label(target);
        self.module.append(self.block, Op::Branch, Gives::Nothing, &[label]);
        self.module.add_edge(self.block, target);
    }

    /// Ends the block. Code after it goes to an unreachable block, which uses up ids as in glslang and is then dropped.
    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.effect(op, operands);
        self.enter_unreachable();
    }

    pub fn enter_unreachable(&mut self) {
        let block = self.module.new_block();
        self.enter(block);
    }

    /// A variable of the current function.
    pub fn local(&mut self, ty: Id, name: Option<&str>, precision: Precision, initializer: Option<Id>) -> Id {
        let pointer = self.module.pointer_type(StorageClass::Function, ty);
        let id = self.module.new_id();
        self.module.local(
            self.function,
            Op::Variable,
            pointer,
            id,
            &joined(&[StorageClass::Function], initializer.as_slice()),
        );
        if let Some(name) = name {
            self.module.name(id, name);
        }
        self.module.relax(id, precision)
    }

    /// A variable that the source does not have.
    pub fn temporary(&mut self, ty: Id, name: Option<&str>, precision: Precision) -> Id {
        let id = self.local(ty, name, precision, None);
        if self.module.holds_references(ty) {
            // SPIR-V demands that a variable that holds a buffer reference says whether it is aliased.
            self.module.decorate(id, &[Decoration::AliasedPointer]);
        }
        id
    }
}
