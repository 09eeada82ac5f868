//! Decorations of single results and members: precision, `precise` and `nonuniformEXT`.

use glissa_ir::{Expr, ExprFlags, Precision};
use glissa_language::SpirvVersion;
use glissa_spirv::{Capability, Decoration, Id, Op, joined};

use crate::module::Module;

#[derive(Clone, Copy)]
pub enum Target {
    Id(Id),
    Member(Id, u32),
}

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

pub fn is_relaxed(precision: Precision) -> bool {
    matches!(precision, Precision::Low | Precision::Medium)
}

impl Module<'_> {
    pub fn annotate(&mut self, target: Target, operands: &[u32]) {
        match target {
            Target::Id(id) => self.decorate(id, operands),
            Target::Member(ty, index) => self.add_decoration(Op::MemberDecorate, ty, &joined(&[index], operands)),
        }
    }

    pub fn decorate(&mut self, id: Id, operands: &[u32]) {
        self.add_decoration(Op::Decorate, id, operands);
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
            if !self.input.unit.extensions.contains(glissa_language::Extension::EXT_descriptor_heap) {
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
}
