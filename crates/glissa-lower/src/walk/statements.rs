//! The walk over statements.

use glissa_ir::{Branch, ExprId, Loop, LoopKind, Stmt, StmtKind, Switch, TypeId};
use glissa_source::Span;
use glissa_spirv::{Op, joined};

use crate::code::flow::Selection;
use crate::code::{flow, places};
use crate::debug::{positions, scopes};
use crate::input::Input;
use crate::module::marks::is_relaxed;
use crate::walk::{Walk, expressions};

pub(super) fn statement_list(walk: &mut Walk, statements: &[Stmt]) {
    for statement in statements {
        lower_statement(walk, statement);
    }
}

/// Lowers statements that may not run. Constants that are computed in them do not dominate the code after them, and so
/// are forgotten.
fn optional_statements(walk: &mut Walk, statements: &[Stmt]) {
    let kept = walk.variables.computed_count();
    statement_list(walk, statements);
    walk.variables.forget_computed(kept);
}

fn lower_statement(walk: &mut Walk, statement: &Stmt) {
    // Once the ids have run out, no module will be written. Going on could exhaust the memory.
    if !walk.code.module.has_ids_for(0) {
        return;
    }
    flow::begin_statement(&mut walk.code, statement.span);
    match &statement.kind {
        StmtKind::Expr(expr) => expressions::discard(walk, *expr),
        StmtKind::Declare(variable, initializer) => {
            scopes::declare(walk, *variable);
            if let Some(assignment) = *initializer {
                expressions::discard(walk, assignment);
            }
        }
        StmtKind::Block(body) => {
            scopes::enter_scope(&mut walk.code.module, statement);
            statement_list(walk, body);
            scopes::leave_scope(&mut walk.code.module);
        }
        StmtKind::If(branches, otherwise) => {
            let otherwise = otherwise.as_deref().filter(|body| body.iter().any(|inner| is_code(walk.input, inner)));
            ladder(walk, branches, otherwise)
        }
        StmtKind::Switch(switch) => switch_statement(walk, switch),
        StmtKind::Label(_) => {}
        // Sema has put a block around a `for`, which is its scope.
        StmtKind::Loop(repeated) if repeated.kind == LoopKind::For => loop_statement(walk, repeated, statement),
        StmtKind::Loop(repeated) => {
            scopes::enter_scope(&mut walk.code.module, statement);
            loop_statement(walk, repeated, statement);
            scopes::leave_scope(&mut walk.code.module);
        }
        StmtKind::Return(value) => return_statement(walk, *value, statement.span),
        StmtKind::Jump(jump) => flow::jump_statement(&mut walk.code, *jump, statement.span),
    }
}

/// Without debug information, `else { int unused; }` is no `else`, and such a `case` shares the next one's block.
pub(super) fn is_code(input: &Input, statement: &Stmt) -> bool {
    !matches!(statement.kind, StmtKind::Label(_)) && (input.options.debug.non_semantic || !statement.only_declares())
}

/// Lowers an `if` with its `else if` branches. Each nests in the `else` before it, and all are closed at the end.
fn ladder(walk: &mut Walk, branches: &[Branch], otherwise: Option<&[Stmt]>) {
    let mut open = smallvec::SmallVec::<[Selection; 2]>::new();
    for (index, branch) in branches.iter().enumerate() {
        let condition = walk.value(branch.condition);
        let mut selection = flow::begin_if(&mut walk.code, &walk.variables, condition, branch.control);
        statement_list(walk, &branch.body);
        if index + 1 < branches.len() || otherwise.is_some() {
            flow::begin_else(&mut walk.code, &mut walk.variables, &mut selection);
        }
        open.push(selection);
    }
    statement_list(walk, otherwise.unwrap_or_default());
    for selection in open.into_iter().rev() {
        flow::end_if(&mut walk.code, &mut walk.variables, selection);
    }
}

fn switch_statement(walk: &mut Walk, switch: &Switch) {
    if switch.body.is_empty() {
        // Only the selector's side effects are left.
        return drop(walk.place(switch.selector));
    }
    let selector = walk.value(switch.selector);
    // A segment is a run of labels and the statements up to the next label.
    let is_label = |statement: &Stmt| matches!(statement.kind, StmtKind::Label(_));
    let mut has_code = false;
    let continues = |before: &Stmt, after: &Stmt| {
        has_code |= is_code(walk.input, before);
        !(is_label(after) && std::mem::take(&mut has_code))
    };
    let segments: Vec<&[Stmt]> = switch.body.chunk_by(continues).collect();
    // All the segments' blocks take their ids first, then the merge block, then the code.
    let segments: Vec<_> = segments.into_iter().map(|segment| (segment, walk.code.module.new_block())).collect();
    let merge = walk.code.module.new_block();
    flow::dispatch(&mut walk.code, switch, selector, &segments, merge);
    walk.code.flow.open(merge, None);
    for (segment, block) in segments {
        // The segment before this one falls through.
        if !walk.code.module.is_terminated(walk.code.block()) {
            walk.code.branch(block);
        }
        walk.code.enter(block);
        optional_statements(walk, segment);
        // Labels at the very end, without code, get a `break`.
        if !segment.iter().any(|statement| is_code(walk.input, statement)) {
            walk.code.branch(merge);
            walk.code.enter_unreachable();
        }
    }
    walk.code.flow.close();
    // As in glslang, the last segment ends as if by `break`. That spends an id on an unreachable block.
    walk.code.branch(merge);
    walk.code.enter_unreachable();
    walk.code.enter(merge);
}

fn loop_statement(walk: &mut Walk, repeated: &Loop, statement: &Stmt) {
    // The four blocks take their ids in this order, before any code in the loop. `next` is the continue target.
    let [head, body, merge, next] = [(); 4].map(|()| walk.code.module.new_block());
    walk.code.branch(head);
    walk.code.enter(head);
    if walk.code.module.debug.is_tracking() {
        walk.code.module.at(positions::statement_place(walk.input, statement));
    }
    let control = flow::loop_control(walk.input, &repeated.control);
    walk.code.effect(Op::LoopMerge, &joined(&[walk.code.module.label(merge), walk.code.module.label(next)], &control));
    walk.code.module.set_merge(head, merge, Some(next));
    let tests_first = repeated.kind != LoopKind::DoWhile;
    if tests_first && let Some(test) = repeated.test {
        // The test gets its own block, because it may branch and `OpLoopMerge` must stay in the header.
        let block = walk.code.module.new_block();
        walk.code.branch(block);
        walk.code.enter(block);
        let condition = walk.value(test);
        flow::branch_on(&mut walk.code, condition, body, merge);
    } else {
        walk.code.branch(body);
    }
    walk.code.enter(body);
    walk.code.flow.open(merge, Some(next));
    optional_statements(walk, &repeated.body);
    let has_break = walk.code.flow.close();
    walk.code.branch(next);

    walk.code.enter(next);
    let computed_before = walk.variables.computed_count();
    if let Some(step) = repeated.step {
        walk.evaluate(step);
    }
    if !tests_first && let Some(test) = repeated.test {
        let condition = walk.value(test);
        flow::branch_on(&mut walk.code, condition, head, merge);
    } else {
        walk.code.branch(head);
    }
    // Only the test of a `do` loop without a `break` is sure to have run after the loop.
    if tests_first || has_break {
        walk.variables.forget_computed(computed_before);
    }
    walk.code.enter(merge);
}

fn return_statement(walk: &mut Walk, value: Option<ExprId>, span: Span) {
    let place = value.and_then(|value| walk.evaluate(value).zip(Some(&walk.input.ir[value])));
    walk.code.module.at(span);
    // `return f();` is allowed for a `void` function `f`.
    let Some((mut place, expr)) = place.filter(|(_, expr)| expr.ty != TypeId::VOID) else {
        return walk.code.terminate(Op::Return, &[]);
    };
    let mut value = walk.load(&mut place, expr);
    let (result_type, result_precision) = walk.code.module.sure(walk.code.flow.result());
    // A value of another layout or precision is converted through a variable of the result type.
    if walk.code.module.type_of(value) != result_type || is_relaxed(expr.precision) != is_relaxed(result_precision) {
        let copy = walk.code.temporary(result_type, None, result_precision);
        walk.code.store(&mut places::pointer_place(&walk.code.module, copy), expr.ty, value);
        value = walk.code.load_pointer(copy, result_precision);
    }
    walk.code.terminate(Op::ReturnValue, &[value]);
}
