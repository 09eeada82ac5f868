//! Statements.

use glissa_ir::{Branch, ExprId, FunctionId, Jump, Loop, LoopKind, Stmt, StmtKind, Switch, TypeId};
use glissa_language::Stage;
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::{self, Attribute, Condition};
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::features;
use crate::restricted_loops::Restrictions;
use crate::scopes::Symbol;

/// The function that is being read, and where in its control flow the walk is.
#[derive(Default)]
pub(crate) struct Body {
    function: Option<FunctionId>,
    loops: u32,
    switches: u32,
    /// The `if`s, `?:`s, loops and switches around this point.
    depth: u32,
    has_returned: bool,
    returns_value: bool,
    /// 1 after the interlock has begun, and 2 after it has ended.
    interlock_calls: u32,
    pub(crate) restrictions: Restrictions,
}

/// A construct that control may pass by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Construct {
    Selection,
    Switch,
    Loop,
}

impl Body {
    /// There is none at file scope.
    pub fn function(&self) -> Option<FunctionId> {
        self.function
    }

    pub fn begin(&mut self, function: FunctionId) {
        (self.function, self.has_returned, self.returns_value) = (Some(function), false, false);
    }

    /// Gives whether some `return` had a value.
    pub fn end(&mut self) -> bool {
        self.function = None;
        self.returns_value
    }

    pub fn enter(&mut self, construct: Construct) {
        self.depth += 1;
        self.loops += u32::from(construct == Construct::Loop);
        self.switches += u32::from(construct == Construct::Switch);
    }

    pub fn leave(&mut self, construct: Construct) {
        self.depth -= 1;
        self.loops -= u32::from(construct == Construct::Loop);
        self.switches -= u32::from(construct == Construct::Switch);
    }

    pub fn can_break(&self) -> bool {
        self.loops + self.switches > 0
    }

    pub fn can_continue(&self) -> bool {
        self.loops > 0
    }

    pub fn note_return(&mut self) {
        self.has_returned = true;
    }

    pub fn note_returned_value(&mut self) {
        self.returns_value = true;
    }

    /// Whether every call of the function gets to this point, and once.
    pub fn is_unconditional(&self) -> bool {
        self.depth == 0 && !self.has_returned
    }

    /// Counts a call that should follow `due` others of the interlock, and tells whether it does.
    pub fn note_interlock_call(&mut self, due: u32) -> bool {
        let calls = self.interlock_calls;
        self.interlock_calls = calls.max(due + 1);
        calls == due
    }
}

impl Checker<'_> {
    /// The body shares its scope with the parameters.
    pub(crate) fn function_body(&mut self, id: FunctionId, body: tree::StmtId) -> Vec<Stmt> {
        self.body.begin(id);
        let mut out = Vec::new();
        self.unscoped(body, &mut out);
        let function = &self.ir[id];
        if !self.body.end() && !self.same_type(function.result, TypeId::VOID) {
            error!(
                self,
                BadReturn,
                function.span,
                "`{}` must return a `{}`, and has no `return` with a value",
                self.text(function.name),
                self.spell(function.result)
            );
        }
        out
    }

    /// Braces here open no scope of their own.
    fn unscoped(&mut self, id: tree::StmtId, out: &mut Vec<Stmt>) {
        match self.tree[id].kind {
            tree::StmtKind::Block(list) => {
                let defaults = self.precisions.numeric();
                out.reserve(list.len());
                list.ids().for_each(|statement| self.statement(self.tree[statement], out));
                self.precisions.restore(defaults);
            }
            _ => self.statement(id, out),
        }
    }

    fn scoped(&mut self, id: tree::StmtId) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.scopes.open();
        self.statement(id, &mut out);
        self.scopes.close();
        out
    }

    fn statement(&mut self, id: tree::StmtId, out: &mut Vec<Stmt>) {
        use tree::StmtKind as Syntax;
        let tree::Stmt { kind, span } = self.tree[id];
        let kind = match kind {
            Syntax::Empty => return,
            Syntax::Error => return self.body.note_returned_value(),
            Syntax::Declaration(declaration) => return self.declaration(declaration, out),
            // `S;` is a declaration of nothing.
            Syntax::Expression(expr) if self.names_type(expr) => return,
            Syntax::Expression(expr) => StmtKind::Expr(self.expression(expr)),
            Syntax::Block(_) => {
                let mut inner = Vec::new();
                self.scopes.open();
                self.unscoped(id, &mut inner);
                self.scopes.close();
                if inner.is_empty() {
                    return;
                }
                StmtKind::Block(inner)
            }
            Syntax::If { branches, otherwise } => self.if_ladder(branches, otherwise),
            Syntax::Switch { attributes, selector, body } => self.switch(attributes, selector, body, span),
            Syntax::Case(_) | Syntax::Default => {
                return error!(self, BadSwitch, span, "a label stands directly in the body of a `switch`");
            }
            Syntax::While { .. } | Syntax::DoWhile { .. } | Syntax::For { .. } => {
                self.scopes.open();
                self.body.enter(Construct::Loop);
                let kind = self.repetition(kind, span);
                self.body.leave(Construct::Loop);
                self.scopes.close();
                kind
            }
            Syntax::Return(value) => self.return_statement(value, span),
            Syntax::Jump(jump) => StmtKind::Jump(self.jump(jump, span)),
        };
        out.push(Stmt { kind, span });
    }

    fn names_type(&mut self, expr: tree::ExprId) -> bool {
        let tree::ExprKind::Name(name) = self.tree[expr].kind else { return false };
        matches!(self.lookup(name), Some(Symbol::Type(_)))
    }

    fn test(&mut self, condition: tree::ExprId) -> ExprId {
        let condition = self.expression(condition);
        self.check_condition(condition);
        condition
    }

    fn if_ladder(&mut self, branches: List<tree::Branch>, otherwise: Option<tree::StmtId>) -> StmtKind {
        let mut typed = Vec::with_capacity(branches.len());
        for branch in branches.ids() {
            let branch = self.tree[branch];
            let (control, condition) = (self.selection_control(branch.attributes), self.test(branch.condition));
            // Only the first condition is always evaluated.
            if typed.is_empty() {
                self.body.enter(Construct::Selection);
            }
            typed.push(Branch { span: branch.keyword, condition, body: self.scoped(branch.body), control });
        }
        let otherwise = otherwise.map(|body| self.scoped(body)).filter(|body| !body.is_empty());
        self.body.leave(Construct::Selection);
        StmtKind::If(typed, otherwise)
    }

    fn switch(
        &mut self,
        attributes: List<Attribute>,
        selector: tree::ExprId,
        list: List<tree::StmtId>,
        span: Span,
    ) -> StmtKind {
        self.require(&features::SWITCH, span);
        let (control, selector) = (self.selection_control(attributes), self.expression(selector));
        let ty = self.type_of(selector);
        let is_integer = [TypeId::INT, TypeId::UINT, TypeId::ERROR].contains(&ty);
        rules!(self, BadSwitch, span;
            !is_integer => "a `switch` selects on an `int` or a `uint`, not `{}`", self.spell(ty);
        );
        let (mut body, mut seen) = (Vec::<Stmt>::new(), FxHashMap::default());
        self.scopes.open();
        self.body.enter(Construct::Switch);
        for id in list.ids() {
            let id = self.tree[id];
            let tree::Stmt { kind, span } = self.tree[id];
            let value = match kind {
                tree::StmtKind::Case(value) => Some(self.expression(value)),
                tree::StmtKind::Default => None,
                _ => {
                    self.statement(id, &mut body);
                    continue;
                }
            };
            let is_code = |first: &&Stmt| !first.only_declares() && !matches!(first.kind, StmtKind::Label(_));
            if let Some(early) = body.iter().take_while(|_| seen.is_empty()).find(is_code) {
                error!(self, BadSwitch, early.span, "this stands before the first label, where nothing reaches it");
            }

            let key = value.map_or(Some(None), |value| self.constant_integer(value, "a `case` label").map(Some));
            if let Some(first) = key.and_then(|key| seen.insert(key, span)) {
                self.report(
                    problem!(BadSwitch, span, "this label is already in the `switch`").label(first, "first used here"),
                );
            }
            body.push(Stmt { kind: StmtKind::Label(value), span });
        }
        self.body.leave(Construct::Switch);
        self.scopes.close();
        match body.iter().rfind(|last| !last.only_declares()).map(|last| &last.kind) {
            None => return StmtKind::Expr(selector),
            Some(StmtKind::Label(_)) => {
                let problem =
                    problem!(BadSwitch, span, "the last label of this `switch` has no statement").help("add `break;`");
                let is_allowed = matches!((self.env.is_es(), self.env.version), (true, 310) | (false, 440 | 450));
                if is_allowed {
                    self.warn(problem)
                } else {
                    self.lenient(problem)
                }
                body.push(Stmt { kind: StmtKind::Jump(Jump::Break), span });
            }
            _ => {}
        }
        StmtKind::Switch(Box::new(Switch { selector, body, control }))
    }

    fn loop_test(&mut self, condition: Condition) -> ExprId {
        let declaration = match condition {
            Condition::Expression(expr) => return self.test(expr),
            Condition::Declaration(declaration) => declaration,
        };
        let mut declared = Vec::new();
        self.declaration(declaration, &mut declared);
        let Some(&Stmt { kind: StmtKind::Declare(_, Some(test)), .. }) = declared.last() else {
            return self.constant(TypeId::BOOL, &[glissa_ir::Value::Bool(true)], self.tree[declaration].span);
        };
        self.check_condition(test);
        test
    }

    fn repetition(&mut self, syntax: tree::StmtKind, span: Span) -> StmtKind {
        let (mut prelude, mut body) = (Vec::new(), Vec::new());
        let (kind, attributes, test, step) = match syntax {
            tree::StmtKind::While { attributes, condition, body: inner } => {
                let test = self.loop_test(condition);
                self.unscoped(inner, &mut body);
                (LoopKind::While, attributes, Some(test), None)
            }
            tree::StmtKind::DoWhile { attributes, body: inner, condition, .. } => {
                body = self.scoped(inner);
                (LoopKind::DoWhile, attributes, Some(self.test(condition)), None)
            }
            tree::StmtKind::For { attributes, init, condition, step, body: inner } => {
                self.statement(init, &mut prelude);
                let (test, step) =
                    (condition.map(|condition| self.loop_test(condition)), step.map(|step| self.expression(step)));
                self.unscoped(inner, &mut body);
                (LoopKind::For, attributes, test, step)
            }
            _ => return StmtKind::Block(body),
        };
        let repeated = Box::new(Loop { kind, test, step, body, control: self.loop_control(attributes) });
        self.restrict_loop(&prelude, &repeated, span);
        if kind != LoopKind::For {
            return StmtKind::Loop(repeated);
        }
        prelude.push(Stmt { kind: StmtKind::Loop(repeated), span });
        StmtKind::Block(prelude)
    }

    fn return_statement(&mut self, value: Option<tree::ExprId>, span: Span) -> StmtKind {
        let Some(function) = self.body.function().map(|id| &self.ir[id]) else { return StmtKind::Return(None) };
        let (result, precision) = (function.result, function.result_qualifiers.precision);
        self.body.note_return();
        let Some(value) = value.map(|value| self.expression(value)) else {
            rules!(self, BadReturn, span;
                !self.same_type(result, TypeId::VOID) => "this `return` needs a `{}`", self.spell(result);
            );
            return StmtKind::Return(None);
        };
        self.body.note_returned_value();
        if result == TypeId::VOID {
            error!(self, BadReturn, span, "a `void` function returns no value");
            return StmtKind::Return(None);
        }
        if self.scalar(result).is_none() {
            let is_handle = self.ir.types.sampler_of(result).is_some()
                && !self.is_on(glissa_language::Extension::ARB_bindless_texture, span);
            rules!(self, BadReturn, span; is_handle => "a function cannot return a sampler or an image";);
            self.require_arithmetic(result, "returning a structure or array", span);
        }
        let converted = self.coerce_or_report(value, result, "as the result", span).unwrap_or(value);
        if converted != value && self.env.version < 420 {
            warning!(self, Unavailable, span, "versions before 420 do not promise to convert a returned value");
        }
        self.push_precision(converted, precision);
        StmtKind::Return(Some(converted))
    }

    fn jump(&mut self, jump: tree::Jump, span: Span) -> Jump {
        let (jump, word, stage) = match jump {
            tree::Jump::Break => {
                rules!(self, MisplacedJump, span;
                    !self.body.can_break() => "`break` needs a loop or a `switch` around it";
                );
                return Jump::Break;
            }
            tree::Jump::Continue => {
                rules!(self, MisplacedJump, span; !self.body.can_continue() => "`continue` needs a loop around it";);
                return Jump::Continue;
            }
            tree::Jump::Discard => (Jump::Discard, "`discard`", Stage::Fragment),
            tree::Jump::Demote => (Jump::Demote, "`demote`", Stage::Fragment),
            tree::Jump::TerminateInvocation => (Jump::TerminateInvocation, "`terminateInvocation`", Stage::Fragment),
            tree::Jump::TerminateRay => (Jump::TerminateRay, "`terminateRayEXT`", Stage::AnyHit),
            tree::Jump::IgnoreIntersection => (Jump::IgnoreIntersection, "`ignoreIntersectionEXT`", Stage::AnyHit),
        };
        self.require_stage(&[stage], word, span);
        jump
    }
}
