//! Stand-ins for the functions that OpenGL has and the target lacks: those of atomic counters, and `ftransform`.

use glissa_builtins::BuiltinFunction as F;
use glissa_ir::{BinaryOp, ExprId, TypeId, Value};
use glissa_language::Builtin;
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use crate::builtins;
use crate::checker::Checker;
use crate::expr::{Arguments, calls, names, operators};

/// What takes the place of a call of a built-in function, if anything does.
pub(super) fn stand_in(checker: &mut Checker, callee: Ident, arguments: &[ExprId], span: Span) -> Option<ExprId> {
    if !checker.cx.env.target.relaxed_vulkan && !checker.cx.options.legacy {
        return None;
    }
    let is_counter = |counter| checker.cx.env.target.relaxed_vulkan && checker.cx.type_of(counter) == TypeId::UINT;
    match (F::from_name(checker.cx.text(callee.name))?, arguments) {
        (F::AtomicCounter, &[counter]) if is_counter(counter) => Some(counter),
        (F::AtomicCounterIncrement, &[counter]) if is_counter(counter) => {
            Some(add_to(checker, counter, 1, callee, span))
        }
        (F::AtomicCounterDecrement, &[counter]) if is_counter(counter) => {
            // Adding 2³² - 1 subtracts one. `atomicAdd` gives the old value, and this function the new one.
            let before = add_to(checker, counter, u32::MAX, callee, span);
            let one = checker.cx.constant(TypeId::UINT, &[Value::Uint(1)], span);
            operators::binary(&mut checker.cx, BinaryOp::Subtract, before, one, span)
        }
        (F::Ftransform, []) if !checker.cx.env.is_spirv() => {
            let vertex = builtin_value_of(checker, Builtin::Vertex, span)?;
            let matrix = builtin_value_of(checker, Builtin::ModelViewProjectionMatrix, span)?;
            operators::binary(&mut checker.cx, BinaryOp::Multiply, matrix, vertex, span)
        }
        _ => None,
    }
}

fn add_to(checker: &mut Checker, counter: ExprId, step: u32, callee: Ident, span: Span) -> ExprId {
    let step = checker.cx.constant(TypeId::UINT, &[Value::Uint(step.into())], span);
    let callee = Ident { name: checker.cx.names.intern(F::AtomicAdd.name()), ..callee };
    calls::call(checker, callee, Arguments::from_slice(&[counter, step]), span)
}

fn builtin_value_of(checker: &mut Checker, builtin: Builtin, span: Span) -> Option<ExprId> {
    let id = builtins::builtin_named(checker, builtin)?;
    checker.cx.ir[id].used = true;
    Some(names::variable_value(&mut checker.cx, id, span))
}
