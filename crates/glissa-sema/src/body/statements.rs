//! Statements.

use glissa_ir::{Branch, ExprId, FunctionId, Jump, Loop, LoopKind, Stmt, StmtKind, Type, TypeId};
use glissa_language::Stage;
use glissa_source::Span;
use glissa_syntax::tree::Condition;
use glissa_syntax::{List, tree};

use super::switches;
use crate::body::{Construct, CurrentFunction, attributes, restricted_loops};
use crate::checker::Checker;
use crate::context::Context;
use crate::expr::{conversions, narrow_types};
use crate::scopes::Symbol;
use crate::{builtins, decl, expr, precision};

/// Checks the body of a function. It shares its scope with the parameters.
pub(crate) fn function_body(checker: &mut Checker, id: FunctionId, body: tree::StmtId) -> Vec<Stmt> {
    checker.current.begin(id);
    let mut out = Vec::new();
    unscoped(checker, body, &mut out);
    let function = &checker.cx.ir[id];
    if !checker.current.end() && !conversions::same_type(&checker.cx, function.result, TypeId::VOID) {
        error!(
            checker.cx,
            BadReturn,
            function.span,
            "`{}` must return a `{}`, and has no `return` with a value",
            checker.cx.text(function.name),
            checker.cx.spell(function.result)
        );
    }
    out
}

/// Checks a statement in the current scope. If it is a block, its braces open no new one.
fn unscoped(checker: &mut Checker, id: tree::StmtId, out: &mut Vec<Stmt>) {
    match checker.tree[id].kind {
        tree::StmtKind::Block(list) => {
            let defaults = checker.precisions.numeric();
            out.reserve(list.len());
            for statement in list.ids() {
                one_statement(checker, checker.tree[statement], out);
            }
            checker.precisions.restore(defaults);
        }
        _ => one_statement(checker, id, out),
    }
}

fn scoped(checker: &mut Checker, id: tree::StmtId) -> Vec<Stmt> {
    // It is one statement, unless it declares several variables.
    let mut out = Vec::with_capacity(1);
    checker.scopes.open();
    one_statement(checker, id, &mut out);
    checker.scopes.close();
    out
}

pub(super) fn one_statement(checker: &mut Checker, id: tree::StmtId, out: &mut Vec<Stmt>) {
    use tree::StmtKind as Syntax;
    let tree::Stmt { kind, span } = checker.tree[id];
    let kind = match kind {
        Syntax::Empty => return,
        // The broken statement may have been a `return`, so do not report a missing one.
        Syntax::Error => return checker.current.note_returned_value(),
        Syntax::Declaration(declaration) => return decl::declaration(checker, declaration, out),
        // `S;` is a declaration of nothing.
        Syntax::Expression(expr) if names_type(checker, expr) => return,
        Syntax::Expression(expr) => StmtKind::Expr(expr::expression(checker, expr)),
        Syntax::Block(_) => {
            let mut inner = Vec::new();
            checker.scopes.open();
            unscoped(checker, id, &mut inner);
            checker.scopes.close();
            if inner.is_empty() {
                return;
            }
            StmtKind::Block(inner)
        }
        Syntax::If { branches, otherwise } => if_ladder(checker, branches, otherwise),
        Syntax::Switch { attributes, selector, body } => switches::switch(checker, attributes, selector, body, span),
        Syntax::Case(_) | Syntax::Default => {
            return error!(checker.cx, BadSwitch, span, "a label stands directly in the body of a `switch`");
        }
        Syntax::While { .. } | Syntax::DoWhile { .. } | Syntax::For { .. } => {
            checker.scopes.open();
            checker.current.enter(Construct::Loop);
            let kind = repetition(checker, kind, span);
            checker.current.leave(Construct::Loop);
            checker.scopes.close();
            kind
        }
        Syntax::Return(value) => return_statement(checker, value, span),
        Syntax::Jump(jump) => StmtKind::Jump(jump_statement(&checker.cx, &checker.current, jump, span)),
    };
    out.push(Stmt { kind, span });
}

fn names_type(checker: &mut Checker, expr: tree::ExprId) -> bool {
    let tree::ExprKind::Name(name) = checker.tree[expr].kind else { return false };
    matches!(builtins::lookup(checker, name), Some(Symbol::Type(_)))
}

fn test(checker: &mut Checker, condition: tree::ExprId) -> ExprId {
    let condition = expr::expression(checker, condition);
    expr::check_condition(&checker.cx, condition);
    condition
}

fn if_ladder(checker: &mut Checker, branches: List<tree::Branch>, otherwise: Option<tree::StmtId>) -> StmtKind {
    let mut typed = Vec::with_capacity(branches.len());
    for branch in branches.ids() {
        let branch = checker.tree[branch];
        let control = attributes::selection_control(checker, branch.attributes);
        let condition = test(checker, branch.condition);
        // Only the first condition is always evaluated.
        if typed.is_empty() {
            checker.current.enter(Construct::Selection);
        }
        typed.push(Branch { span: branch.keyword, condition, body: scoped(checker, branch.body), control });
    }
    let otherwise = otherwise.map(|body| scoped(checker, body)).filter(|body| !body.is_empty());
    checker.current.leave(Construct::Selection);
    StmtKind::If(typed, otherwise)
}

/// Gives `None` if the loop needs no test.
fn loop_test(checker: &mut Checker, condition: Condition) -> Option<ExprId> {
    let declaration = match condition {
        Condition::Expression(expr) => return Some(test(checker, expr)),
        Condition::Declaration(declaration) => declaration,
    };
    let mut declared = Vec::new();
    decl::declaration(checker, declaration, &mut declared);
    let &Stmt { kind: StmtKind::Declare(variable, assignment), span } = declared.last()? else { return None };
    // In `while (bool b = f())`, the assignment is the test. A constant has no assignment.
    let test = assignment.unwrap_or_else(|| expr::names::variable_value(&mut checker.cx, variable, span));
    expr::check_condition(&checker.cx, test);
    let is_always_true = checker.cx.ir.constant_integer(test) == Some(1);
    if is_always_true { None } else { Some(test) }
}

fn repetition(checker: &mut Checker, syntax: tree::StmtKind, span: Span) -> StmtKind {
    let mut prelude = Vec::new();
    let mut body = Vec::new();
    let (kind, attributes, test, step) = match syntax {
        tree::StmtKind::While { attributes, condition, body: inner } => {
            let test = loop_test(checker, condition);
            unscoped(checker, inner, &mut body);
            (LoopKind::While, attributes, test, None)
        }
        tree::StmtKind::DoWhile { attributes, body: inner, condition } => {
            body = scoped(checker, inner);
            (LoopKind::DoWhile, attributes, Some(test(checker, condition)), None)
        }
        tree::StmtKind::For { attributes, init, condition, step, body: inner } => {
            one_statement(checker, init, &mut prelude);
            let test = condition.and_then(|condition| loop_test(checker, condition));
            let step = step.map(|step| expr::expression(checker, step));
            unscoped(checker, inner, &mut body);
            (LoopKind::For, attributes, test, step)
        }
        _ => return StmtKind::Block(body),
    };
    let repeated = Box::new(Loop { kind, test, step, body, control: attributes::loop_control(checker, attributes) });
    restricted_loops::restrict_loop(&checker.cx, &mut checker.current, &prelude, &repeated, span);
    if kind != LoopKind::For {
        return StmtKind::Loop(repeated);
    }
    // A `for` becomes a block of its initializer and the loop, which gives the counter its scope.
    prelude.push(Stmt { kind: StmtKind::Loop(repeated), span });
    StmtKind::Block(prelude)
}

fn return_statement(checker: &mut Checker, value: Option<tree::ExprId>, span: Span) -> StmtKind {
    let Some(function) = checker.current.function().map(|id| &checker.cx.ir[id]) else { return StmtKind::Return(None) };
    let result = function.result;
    let precision = function.result_qualifiers.precision;
    checker.current.note_return();
    let Some(value) = value.map(|value| expr::expression(checker, value)) else {
        rules!(checker.cx, BadReturn, span;
            !conversions::same_type(&checker.cx, result, TypeId::VOID) => "this `return` needs a `{}`", checker.cx.spell(result);
        );
        return StmtKind::Return(None);
    };
    checker.current.note_returned_value();
    if result == TypeId::VOID {
        error!(checker.cx, BadReturn, span, "a `void` function returns no value");
        return StmtKind::Return(None);
    }
    if checker.cx.scalar(result).is_none() {
        let is_handle = checker.cx.ir.types.sampler_of(result).is_some()
            && !checker.cx.is_on(glissa_language::Extension::ARB_bindless_texture, span);

        rules!(checker.cx, BadReturn, span;
            is_handle => "a function cannot return a sampler or an image";
            checker.cx.ir.types.contains(result, Type::is_ray_object) => "a function cannot return a ray query or a hit object";
        );
        narrow_types::require_arithmetic(&checker.cx, result, "returning a structure or array", span);
    }
    let converted =
        conversions::coerce_or_report(&mut checker.cx, value, result, "as the result", span).unwrap_or(value);
    if converted != value && checker.cx.env.version < 420 {
        warning!(checker.cx, Unavailable, span, "versions before 420 do not promise to convert a returned value");
    }
    precision::push_precision(&mut checker.cx, converted, precision);
    StmtKind::Return(Some(converted))
}

fn jump_statement(cx: &Context, current: &CurrentFunction, jump: tree::Jump, span: Span) -> Jump {
    let (jump, word, stage) = match jump {
        tree::Jump::Break => {
            rules!(cx, MisplacedJump, span;
                !current.can_break() => "`break` needs a loop or a `switch` around it";
            );
            return Jump::Break;
        }
        tree::Jump::Continue => {
            rules!(cx, MisplacedJump, span; !current.can_continue() => "`continue` needs a loop around it";);
            return Jump::Continue;
        }
        tree::Jump::Discard => (Jump::Discard, "`discard`", Stage::Fragment),
        tree::Jump::Demote => (Jump::Demote, "`demote`", Stage::Fragment),
        tree::Jump::TerminateInvocation => (Jump::TerminateInvocation, "`terminateInvocation`", Stage::Fragment),
        tree::Jump::TerminateRay => (Jump::TerminateRay, "`terminateRayEXT`", Stage::AnyHit),
        tree::Jump::IgnoreIntersection => (Jump::IgnoreIntersection, "`ignoreIntersectionEXT`", Stage::AnyHit),
    };
    cx.require_stage(&[stage], word, span);
    jump
}
