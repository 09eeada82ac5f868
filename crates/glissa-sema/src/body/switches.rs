//! `switch` statements and their labels.

use glissa_ir::{Jump, Stmt, StmtKind, Switch, TypeId};
use glissa_source::Span;
use glissa_syntax::tree::Attribute;
use glissa_syntax::{List, tree};
use rustc_hash::FxHashMap;

use super::statements::one_statement;
use crate::body::{Construct, attributes};
use crate::checker::Checker;
use crate::context::Context;
use crate::{expr, features};

pub(super) fn switch(
    checker: &mut Checker,
    attributes: List<Attribute>,
    selector: tree::ExprId,
    list: List<tree::StmtId>,
    span: Span,
) -> StmtKind {
    checker.cx.require(&features::SWITCH, span);
    let control = attributes::selection_control(checker, attributes);
    let selector = expr::expression(checker, selector);
    let ty = checker.cx.type_of(selector);
    let is_integer = [TypeId::INT, TypeId::UINT, TypeId::ERROR].contains(&ty);
    rules!(checker.cx, BadSwitch, span;
        !is_integer => "a `switch` selects on an `int` or a `uint`, not `{}`", checker.cx.spell(ty);
    );
    checker.scopes.open();
    checker.current.enter(Construct::Switch);
    let mut body = switch_body(checker, list);
    checker.current.leave(Construct::Switch);
    checker.scopes.close();
    match body.iter().rfind(|last| !last.only_declares()).map(|last| &last.kind) {
        // A `switch` without labels or code leaves only its selector.
        None => return StmtKind::Expr(selector),
        Some(StmtKind::Label(_)) => {
            // `{}`, `;` and a declaration are statements, though they leave no code.
            let last = checker.tree[list].last().map(|&last| checker.tree[last].kind);
            if matches!(last, Some(tree::StmtKind::Case(_) | tree::StmtKind::Default)) {
                report_last_label(&checker.cx, span);
            }
            body.push(Stmt { kind: StmtKind::Jump(Jump::Break), span });
        }
        _ => {}
    }
    StmtKind::Switch(Box::new(Switch { selector, body, control }))
}

fn switch_body(checker: &mut Checker, list: List<tree::StmtId>) -> Vec<Stmt> {
    let mut body = Vec::<Stmt>::new();
    let mut seen = FxHashMap::default();
    let mut has_label = false;
    for id in list.ids() {
        let id = checker.tree[id];
        let tree::Stmt { kind, span } = checker.tree[id];
        let value = match kind {
            tree::StmtKind::Case(value) => Some(expr::expression(checker, value)),
            tree::StmtKind::Default => None,
            _ => {
                one_statement(checker, id, &mut body);
                continue;
            }
        };
        let is_code = |first: &&Stmt| !first.only_declares();
        if !has_label && let Some(early) = body.iter().find(is_code) {
            error!(checker.cx, BadSwitch, early.span, "this stands before the first label, where nothing reaches it");
        }
        has_label = true;

        // The key of `default` is `None`. A label with an error has no key.
        let key = match value {
            None => Some(None),
            // Labels are compared by their bits, as `case -1:` and `case 0xffffffffu:` select the same value.
            Some(value) => expr::constant_integer(&checker.cx, value, "a `case` label").map(|it| Some(it as u32)),
        };
        if let Some(first) = key.and_then(|key| seen.insert(key, span)) {
            checker.cx.report(
                problem!(BadSwitch, span, "this label is already in the `switch`").label(first, "first used here"),
            );
        }
        body.push(Stmt { kind: StmtKind::Label(value), span });
    }
    body
}

fn report_last_label(cx: &Context, switch: Span) {
    let problem = problem!(BadSwitch, switch, "the last label of this `switch` has no statement").help("add `break;`");
    // glslang lets these versions off with a warning.
    let is_allowed = matches!((cx.env.is_es(), cx.env.version), (true, 310) | (false, 440 | 450));
    if is_allowed { cx.warn(problem) } else { cx.lenient(problem) }
}
