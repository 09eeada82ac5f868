//! Calls of built-in functions.

use glissa_builtins::{BuiltinFunction, Effects, Form};
use glissa_ir::{BuiltinId, Direction, ExprId, TypeId};

use super::terms::{Operator, Term};
use super::{State, Walk};
use crate::arguments::{builtin_direction, changes_something};
use crate::flow::{Analysis, State as _};

impl Walk<'_, '_> {
    pub(super) fn call_builtin(
        &mut self,
        expr: ExprId,
        id: BuiltinId,
        arguments: &[ExprId],
        state: &mut State,
    ) -> Term {
        if !changes_something(id) {
            return self.call_pure_builtin(expr, id, arguments, state);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let direction = builtin_direction(self.ir, id, arguments, index);
            if direction != Direction::Out {
                self.evaluate(argument, state);
            }
            if direction != Direction::In {
                let value = self.terms.unknown().into();
                self.store(argument, value, state);
            }
        }
        match BuiltinFunction::of(id) {
            BuiltinFunction::EmitVertex if state.is_reached() => self.emit_vertex(self.ir[expr].span, state),
            BuiltinFunction::EmitMeshTasksEXT | BuiltinFunction::AbortEXT => *state = State::default(),
            _ => {}
        }
        self.terms.unknown()
    }

    fn call_pure_builtin(&mut self, expr: ExprId, id: BuiltinId, arguments: &[ExprId], state: &mut State) -> Term {
        use BuiltinFunction::*;
        let ir = self.ir;
        let function = BuiltinFunction::of(id);
        let lowering = glissa_builtins::lowering(id);
        // What is not selected is not needed, and a value may be wanted only from the invocation that has written it.
        let is_selection = lowering.form == Form::Select;
        let is_exchange =
            matches!(function, SubgroupBroadcast | SubgroupBroadcastFirst | SubgroupQuadBroadcast | SubgroupShuffle);
        if is_selection || is_exchange {
            for &argument in arguments {
                self.load(argument, state);
            }
            return self.terms.unknown();
        }
        let term = self.function_of(expr, Operator::Builtin(id.0), arguments, state);
        // Some results are known to lie in a range, so that a few cases can cover them.
        let constant = |index: usize| i32::try_from(ir.constant_integer(*arguments.get(index)?)?).ok();
        match (function, ir[expr].ty, constant(1), constant(2)) {
            (Clamp, TypeId::INT | TypeId::UINT, Some(least), Some(most)) => {
                return self.terms.bounded(term, least, most);
            }
            (Min, TypeId::UINT, Some(most), _) => return self.terms.bounded(term, 0, most),
            (BitfieldExtract, TypeId::UINT, _, Some(bits @ 0..31)) => {
                return self.terms.bounded(term, 0, (1 << bits) - 1);
            }
            _ => {}
        }
        let reads_state = lowering.effects.contains(Effects::READS) && !glissa_builtins::is_texturing(id);
        if reads_state { self.terms.unknown() } else { term }
    }
}
