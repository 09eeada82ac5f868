//! Stand-ins for the functions that OpenGL has and the target lacks: those of atomic counters, and `ftransform`.

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{BinaryOp, ExprId, TypeId, Value};
use glissa_language::Builtin;
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use super::Arguments;
use crate::checker::Checker;

impl Checker<'_> {
    /// What takes the place of a call of a built-in function, if anything does.
    pub(super) fn stand_in(&mut self, callee: Ident, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        if !self.env.target.relaxed_vulkan && !self.options.legacy {
            return None;
        }
        let is_counter = |counter| self.env.target.relaxed_vulkan && self.type_of(counter) == TypeId::UINT;
        match (F::from_name(self.text(callee.name))?, arguments) {
            (F::AtomicCounter, &[counter]) if is_counter(counter) => Some(counter),
            (F::AtomicCounterIncrement, &[counter]) if is_counter(counter) => {
                Some(self.add_to(counter, 1, callee, span))
            }
            (F::AtomicCounterDecrement, &[counter]) if is_counter(counter) => {
                let before = self.add_to(counter, u32::MAX, callee, span);
                let one = self.constant(TypeId::UINT, &[Value::Uint(1)], span);
                self.binary(BinaryOp::Subtract, before, one, span)
            }
            (F::Ftransform, []) if !self.env.is_spirv() => {
                let vertex = self.builtin_value_of(Builtin::Vertex, span)?;
                let matrix = self.builtin_value_of(Builtin::ModelViewProjectionMatrix, span)?;
                self.binary(BinaryOp::Multiply, matrix, vertex, span)
            }
            _ => None,
        }
    }

    fn add_to(&mut self, counter: ExprId, step: u32, callee: Ident, span: Span) -> ExprId {
        let step = self.constant(TypeId::UINT, &[Value::Uint(step.into())], span);
        let callee = Ident { name: self.names.intern(F::AtomicAdd.name()), ..callee };
        self.call(callee, Arguments::from_slice(&[counter, step]), span)
    }

    fn builtin_value_of(&mut self, builtin: Builtin, span: Span) -> Option<ExprId> {
        let id = self.builtin_named(builtin)?;
        self.ir[id].used = true;
        Some(self.variable(id, span))
    }
}
