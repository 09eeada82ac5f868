//! Appends single instructions to the current block.

use glissa_ir::{Constness, Expr, ExprFlags, Precision};
use glissa_language::SpirvVersion;
use glissa_spirv::{BlockId, Capability, Decoration, FunctionId, Gives, Id, Op, Section, joined};

use crate::Lowerer;

/// The decorations that an operation's result takes from its expression.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub precision: Precision,
    pub no_contraction: bool,
    pub nonuniform: bool,
}

impl Marks {
    pub fn of(expr: &Expr) -> Marks {
        Marks {
            precision: expr.working_precision(),
            no_contraction: expr.flags.contains(ExprFlags::NO_CONTRACTION),
            nonuniform: expr.flags.contains(ExprFlags::NONUNIFORM),
        }
    }

    /// For operations that cannot be contracted anyway.
    pub fn without_contraction(self) -> Marks {
        Marks { no_contraction: false, ..self }
    }
}

/// What operations become.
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

pub fn is_relaxed(precision: Precision) -> bool {
    matches!(precision, Precision::Low | Precision::Medium)
}

impl<'a> Lowerer<'a> {
    /// Appends an instruction whose id, if it has one, is already taken.
    pub fn append(&mut self, op: Op, gives: Gives, operands: &[u32]) {
        if op != Op::Phi {
            self.state_position();
        }
        self.module.append(self.block, op, gives, operands);
    }

    /// An instruction with a result.
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        if !self.debug.is_stale() {
            return self.module.append_value(self.block, op, ty, operands);
        }
        let id = self.module.new_id();
        self.append(op, Gives::Value { ty, id }, operands);
        id
    }

    /// An instruction without a result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.append(op, Gives::Nothing, operands);
    }

    /// An instruction that is also an operation on specialization constants.
    pub fn compute(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        // An element that a specialization constant chooses, as in `table[N] + 1`, is read at run time.
        let ids = if matches!(op, Op::CompositeExtract | Op::VectorShuffle) { &operands[..1] } else { operands };
        if !self.is_specializing() || !ids.iter().all(|&id| self.module.is_global(id)) {
            return self.op(op, ty, operands);
        }
        self.declare_arithmetic_on(ty);
        self.module.global(Op::SpecConstantOp, ty, &joined(&[op.0.into()], operands))
    }

    pub fn import(&mut self, name: &'a str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|import| import.0 == name) {
            return id;
        }
        let id = self.module.new_id();
        self.module.add_text(Section::Imports, Op::ExtInstImport, Gives::Id(id), &[], name);
        self.imports.push((name, id));
        id
    }

    /// An instruction of an extended set.
    pub fn extended(&mut self, set: &'a str, number: u32, ty: Id, operands: &[u32]) -> Id {
        let set = self.import(set);
        self.op(Op::ExtInst, ty, &joined(&[set, number], operands))
    }

    pub fn extract(&mut self, composite: Id, ty: Id, indices: &[u32]) -> Id {
        self.compute(Op::CompositeExtract, ty, &joined(&[composite], indices))
    }

    /// One constituent of a composite.
    pub fn constituent(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.contained(self.type_of(composite), index);
        self.extract(composite, ty, &[index])
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.module.add_text(Section::Names, Op::Name, Gives::Nothing, &[id], name);
    }

    pub fn decorate(&mut self, id: Id, operands: &[u32]) {
        self.module.add_decoration(Op::Decorate, id, operands);
    }

    pub fn relax(&mut self, id: Id, precision: Precision) -> Id {
        if is_relaxed(precision) {
            self.decorate(id, &[Decoration::RelaxedPrecision]);
        }
        id
    }

    pub fn mark_nonuniform(&mut self, id: Id, nonuniform: bool) -> Id {
        if nonuniform {
            self.require_until(SpirvVersion::V1_5, Capability::ShaderNonUniform, "SPV_EXT_descriptor_indexing");
            // With descriptor heaps, every access counts as non-uniform.
            if !self.unit.extensions.contains(glissa_language::Extension::EXT_descriptor_heap) {
                self.decorate(id, &[Decoration::NonUniform]);
            }
        }
        id
    }

    pub fn mark(&mut self, id: Id, marks: Marks) -> Id {
        if marks.no_contraction {
            self.decorate(id, &[Decoration::NoContraction]);
        }
        self.mark_nonuniform(id, marks.nonuniform);
        self.relax(id, marks.precision)
    }

    pub fn require(&mut self, capability: u32, extension: &'static str) {
        self.module.capability(capability);
        self.module.extension(extension);
    }

    /// Declares an extension, unless the target is the version that took it in, or a later one.
    pub fn extension_until(&mut self, version: SpirvVersion, extension: &'static str) {
        if self.version < version {
            self.module.extension(extension);
        }
    }

    pub fn require_until(&mut self, version: SpirvVersion, capability: u32, extension: &'static str) {
        self.module.capability(capability);
        self.extension_until(version, extension);
    }

    /// Goes on with `evaluation`, unless a stricter one holds. Gives what is to be restored afterwards.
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

    /// Goes on in a block of a function.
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
        self.debug.forget_position();
    }

    /// A branch that no statement of the source stands for.
    pub fn branch(&mut self, target: BlockId) {
        self.module.append(self.block, Op::Branch, Gives::Nothing, &[self.module.label(target)]);
        self.module.add_edge(self.block, target);
    }

    /// Ends the block. What follows goes to a block that nothing reaches: it takes its ids, and is dropped.
    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.effect(op, operands);
        self.enter_unreachable();
    }

    pub fn enter_unreachable(&mut self) {
        let block = self.module.new_block();
        self.enter(block);
    }
}
