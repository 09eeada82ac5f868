//! Constants that have a name, specialization constants among them.

use glissa_ir::{ExprId, ExprKind, Flags, Type, Value, Variable};
use glissa_language::{Builtin, Scalar};
use glissa_spirv::{Decoration, Id};

use crate::Lowerer;
use crate::emit::Evaluation;

impl Lowerer<'_> {
    pub fn named_constant(&mut self, variable: &Variable) -> Id {
        let qualifiers = &variable.qualifiers;
        if qualifiers.builtin == Some(Builtin::WorkGroupSize) && self.unit.layout.local_size_ids != [None; 3] {
            let sizes = self.local_size_constants();
            let ty = self.vector_of(Scalar::U32, 3);
            let id = self.composite_constant(ty, &sizes);
            self.debug_variable(id, variable);
            return id;
        }
        let Some(value) = variable.value else { return self.unsupported(variable.span, "a constant without a value") };
        if !qualifiers.has(Flags::SPECIALIZATION) {
            let id = self.constant(variable.ty, &mut self.sure(self.ir.constant(value)));
            self.debug_variable(id, variable);
            return id;
        }
        let id = match (self.ir.constant(value), self.ir.types[variable.ty]) {
            (Some(&[default]), Type::Scalar(scalar)) => self.specialization_constant(scalar, default),
            _ => self.evaluated_as(Evaluation::Specialization, |this| this.value(value)),
        };
        self.declare_arithmetic_on(self.type_of(id));
        self.debug_variable(id, variable);
        if variable.used || qualifiers.builtin != Some(Builtin::EnableOpacityMicromapEXT) {
            self.name(id, self.names.text(variable.name));
        }
        id
    }

    pub fn local_size_constants(&mut self) -> [Id; 3] {
        let layout = &self.unit.layout;
        [0, 1, 2].map(|axis| {
            let size = layout.local_size[axis].unwrap_or(1);
            let Some(number) = layout.local_size_ids[axis] else { return self.uint(size) };
            let id = self.specialization_constant(Scalar::U32, Value::Uint(size.into()));
            self.decorate(id, &[Decoration::SpecId, number]);
            id
        })
    }

    /// Whether only instructions in a function can give a constant's value.
    pub fn is_computed(&self, variable: &Variable) -> bool {
        let value = variable.value.filter(|_| variable.qualifiers.has(Flags::SPECIALIZATION));
        let is_lookup =
            |expr: ExprId| matches!(self.ir[expr].kind, ExprKind::Index(_, index) if self.ir.constant(index).is_none());
        value.is_some_and(|value| self.ir.subexpressions(value).any(is_lookup))
    }

    /// Runs `lower` with its operations turned into what `evaluation` says, at least.
    #[inline]
    pub fn evaluated_as<T>(&mut self, evaluation: Evaluation, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.raise_evaluation(evaluation);
        let result = lower(self);
        self.restore_evaluation(outer);
        result
    }

    /// Runs `lower` where no instruction of a function may stand in for a constant.
    pub fn outside_functions<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluated_as(Evaluation::Constants, lower)
    }
}
