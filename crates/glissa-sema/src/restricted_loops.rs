//! The loops and indices that appendix A of ESSL 1.00 lets a device refuse. The resource limits turn these rules on.

use glissa_ir::{
    BinaryOp, Direction, ExprId, ExprKind, Loop, LoopKind, Stmt, StmtKind, Storage, Type, TypeId, VariableId,
};
use glissa_language::{Limit, Stage};
use glissa_source::Span;
use rustc_hash::FxHashSet;

use crate::checker::Checker;

#[derive(Default)]
pub(crate) struct Restrictions {
    counters: FxHashSet<VariableId>,
    /// Indices that may be made of loop counters and constants only.
    indices: Vec<ExprId>,
}

impl Checker<'_> {
    fn forbids(&self, limit: Limit) -> bool {
        self.limit(limit) == 0
    }

    pub(crate) fn restrict_loop(&mut self, prelude: &[Stmt], repeated: &Loop, span: Span) {
        match repeated.kind {
            LoopKind::While if self.forbids(Limit::WhileLoops) => {
                error!(self, RestrictedLoop, span, "the resource limits rule out `while` loops")
            }
            LoopKind::DoWhile if self.forbids(Limit::DoWhileLoops) => {
                error!(self, RestrictedLoop, span, "the resource limits rule out `do` loops")
            }
            LoopKind::For if self.forbids(Limit::NonInductiveForLoops) => {
                if let Err(form) = self.check_counted(prelude, repeated) {
                    error!(self, RestrictedLoop, span, "under the resource limits, a `for` loop must {form}");
                }
            }
            _ => {}
        }
    }

    fn check_counted(&mut self, prelude: &[Stmt], repeated: &Loop) -> Result<(), &'static str> {
        let start = "start by declaring one `int` or `float` with a constant value";
        let &[Stmt { kind: StmtKind::Declare(counter, Some(first)), .. }] = prelude else { return Err(start) };
        let is_constant = |ir: &glissa_ir::Ir, expr| ir.constant(expr).is_some();
        if ![TypeId::INT, TypeId::FLOAT].contains(&self.ir[counter].ty)
            || !self.ir.operands(first).skip(1).all(|value| is_constant(self.ir, value))
        {
            return Err(start);
        }
        self.body.restrictions.counters.insert(counter);
        let is_counter = |expr: ExprId| matches!(self.ir[expr].kind, ExprKind::Variable(id) if id == counter);
        let compares = |op| (BinaryOp::Less as u8..=BinaryOp::NotEqual as u8).contains(&(op as u8));
        match repeated.test.map(|test| self.ir[test].kind) {
            Some(ExprKind::Binary(op, left, right))
                if compares(op) && is_counter(left) && is_constant(self.ir, right) => {}
            _ => return Err("compare its counter with a constant"),
        }
        let step = repeated.step.filter(|&step| match self.ir[step].kind {
            ExprKind::Unary(op, target) => is_counter(target) && op.writes(),
            ExprKind::Assign(Some(BinaryOp::Add | BinaryOp::Subtract), target, by) => {
                is_counter(target) && is_constant(self.ir, by)
            }
            _ => false,
        });
        let body = step.ok_or("step its counter by a constant")?.index() + 1..self.ir.exprs.len();
        let is_output = |&parameter: &VariableId| {
            matches!(self.ir[parameter].qualifiers.storage, Storage::Parameter(Direction::Out | Direction::InOut))
        };
        let writes = |expr: &ExprId| match self.ir[*expr].kind {
            ExprKind::Call(function, arguments) => {
                let mut pairs = self.ir[function].parameters.iter().zip(&self.ir.arguments[arguments]);
                pairs.any(|(parameter, &argument)| is_counter(argument) && is_output(parameter))
            }
            _ => self.ir.assigned(*expr).is_some_and(is_counter),
        };
        if let Some(write) = body.map(ExprId::new).rfind(writes) {
            error!(
                self,
                RestrictedLoop,
                self.span_of(write),
                "under the resource limits, the body of a loop cannot change its counter"
            );
        }
        Ok(())
    }

    pub(crate) fn restrict_index(&mut self, base: ExprId, index: ExprId) {
        let (ty, is_vertex) = (self.type_of(base), self.env.stage == Stage::Vertex);
        let storage = self.ir.base_variable(base).map(|id| self.ir[id].qualifiers.storage).unwrap_or_default();
        let is_constant = self.ir.constant(base).is_some();
        let applies = [
            (Limit::GeneralSamplerIndexing, self.ir.types.sampler_of(ty).is_some()),
            (Limit::GeneralUniformIndexing, storage.is_uniform_or_buffer() && !is_vertex),
            (
                Limit::GeneralAttributeMatrixVectorIndexing,
                storage == Storage::In && is_vertex && !matches!(self.shape(ty), Type::Array(..)),
            ),
            (Limit::GeneralConstantMatrixVectorIndexing, is_constant),
            (
                Limit::GeneralVariableIndexing,
                !storage.is_uniform_or_buffer() && !storage.is_interface() && !is_constant,
            ),
            (Limit::GeneralVaryingIndexing, storage.is_interface()),
        ];
        if applies.into_iter().any(|(limit, applies)| applies && self.forbids(limit)) {
            self.body.restrictions.indices.push(index);
        }
    }

    pub(crate) fn check_restricted_indices(&mut self) {
        for index in std::mem::take(&mut self.body.restrictions.indices) {
            let is_general = self.ir.subexpressions(index).any(|expr| match self.ir[expr].kind {
                ExprKind::Variable(id) => !self.body.restrictions.counters.contains(&id),
                kind => matches!(kind, ExprKind::Call(..)),
            });
            rules!(self, RestrictedLoop, self.span_of(index);
                is_general => "under the resource limits, this index must be made of constants and loop counters";
            );
        }
    }
}
