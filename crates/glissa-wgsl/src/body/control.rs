//! Control flow. Where the code has the shape of a `for`, a `while`, `&&` or `||`, it is written as one.

use glissa_spirv::Op;
use glissa_ssa::{Condition, Control, ExitKind, InstId, Opcode, Value};

use super::{Body, Item, Operation, Place};
use crate::interface::Stage;
use crate::syntax::{Block, Expr, Stmt, depth};
use crate::usage::has_effect;
use crate::{Result, lacks, refuse, sound};

/// Browsers allow 127 levels, as [`depth`] counts them.
const DEEPEST: usize = 126;

pub struct Construct {
    head: InstId,
    /// Whether the loop has a `break`.
    is_left: bool,
    /// The flag that makes a loop end after a `switch`, in which `break` would end only that.
    leaves_loop: Option<Expr>,
    break_if: Option<Expr>,
    /// Whether the case that was written last runs on into the next.
    falls_through: bool,
}

struct Case {
    /// `None` stands for `default`.
    labels: Vec<Option<Expr>>,
    body: Block,
}

fn too_deep<T>() -> Result<T> {
    refuse("the statements nest too deeply for WGSL, which allows about 60 levels, or a chain of about 120 `else if`s")
}

fn is_conditional_break(statement: &Stmt) -> bool {
    matches!(statement, Stmt::If { then, otherwise, .. } if matches!(then[..], [Stmt::Break]) && otherwise.is_empty())
}

impl Body<'_, '_> {
    /// Writes the instructions up to the end of their region, and stops at that marker.
    pub(super) fn region(&mut self) -> Result<Block> {
        let code = self.code;
        let outer = std::mem::take(&mut self.block);
        while self.at < code.end() && !code[self.at].op.ends_region() {
            let at = self.at;
            let written = match code.control(at) {
                Some(control) => self.control(at, control),
                None => self.instruction(at),
            };
            written.map_err(|refusal| refusal.at(code[at].debug))?;
            self.at = self.at + 1;
        }
        Ok(std::mem::replace(&mut self.block, outer))
    }

    /// The region after the present marker.
    fn next_region(&mut self) -> Result<Block> {
        self.at = self.at + 1;
        self.region()
    }

    fn control(&mut self, at: InstId, control: Control) -> Result<()> {
        match control {
            Control::Exit { kind, construct, .. } => return self.exit(kind, construct),
            Control::Repeat { way_out: None, .. } => return Ok(()),
            Control::Repeat { way_out: Some(way_out), .. } => {
                let condition = self.condition(at, way_out.stay.negated())?;
                sound(self.open.last_mut())?.break_if = Some(condition);
                return Ok(());
            }
            _ if self.open.len() == DEEPEST => return too_deep(),
            _ => {}
        }
        // A loop may take the statement before it into its head, and `&&` the two before it.
        let first = self.block.len().saturating_sub(2);
        self.open.push(Construct { head: at, is_left: false, leaves_loop: None, break_if: None, falls_through: false });
        match control {
            Control::If { condition, .. } => self.selection(at, condition)?,
            Control::Loop { .. } => self.repetition(at)?,
            Control::Switch { selector, .. } => self.switch(at, selector)?,
            _ => return sound(None),
        }
        if let Some(flag) = self.open.pop().and_then(|ended| ended.leaves_loop) {
            let outer = std::mem::take(&mut self.block);
            let head = sound(self.innermost(Opcode::Loop))?.head;
            self.exit(ExitKind::Break, head)?;
            let leaving = std::mem::replace(&mut self.block, outer);
            self.block.push(Stmt::guard(flag, leaving));
        }
        if self.open.is_empty() && depth(&self.block[first..]) > DEEPEST {
            return too_deep();
        }
        Ok(())
    }

    fn innermost(&mut self, op: Opcode) -> Option<&mut Construct> {
        self.open.iter_mut().rfind(|it| self.code[it.head].op == op)
    }

    /// The value that a branch tests.
    fn tested(&mut self, branch: InstId, value: Value) -> Result<Expr> {
        let expr = self.value(value)?;
        if !self.writer.broadcasts[self.function].contains(&branch) {
            return Ok(expr);
        }
        let ty = self.numeric_of(value)?;
        Ok(Expr::call_own(&self.writer.broadcast_helper(ty)?, &[expr]))
    }

    fn condition(&mut self, branch: InstId, Condition { value, is_negated }: Condition) -> Result<Expr> {
        let value = self.tested(branch, value)?;
        Ok(if is_negated { value.unary("!") } else { value })
    }

    fn exit(&mut self, kind: ExitKind, target: InstId) -> Result<()> {
        match (kind, self.code[target].op) {
            (ExitKind::Continue, _) => self.block.push(Stmt::Continue),
            (ExitKind::FallThrough, _) => sound(self.open.last_mut())?.falls_through = true,
            (ExitKind::Break, Opcode::If) => {}
            (ExitKind::Break, Opcode::Loop) => {
                sound(self.innermost(Opcode::Loop))?.is_left = true;
                if let Some(switch) =
                    self.open.iter().rposition(|it| it.head > target && self.code[it.head].op == Opcode::Switch)
                {
                    let name = || Expr::name(self.writer.names.local("leaves_loop"));
                    let flag = self.open[switch].leaves_loop.get_or_insert_with(name).clone();
                    self.block.push(Stmt::Assign(flag, Expr::constant("true")));
                }
                self.block.push(Stmt::Break);
            }
            (ExitKind::Break, _) => self.block.push(Stmt::Break),
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, op: Op, operation: Operation) -> Result<()> {
        match op {
            Op::Unreachable => {}
            Op::Return => self.block.push(Stmt::Return(None)),
            Op::ReturnValue => {
                let value = self.value(operation.operand(0)?)?;
                self.block.push(Stmt::Return(Some(value)));
            }
            Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation
                if self.writer.stage == Stage::Fragment =>
            {
                if op != Op::DemoteToHelperInvocation && !self.writer.loops_to_leave.is_empty() {
                    self.block.push(Stmt::Assign(self.writer.discarded_flag(), Expr::constant("true")));
                }
                self.block.push(Stmt::Simple(Expr::name("discard")));
                // In WGSL the invocation goes on as a helper. It must not stay in a loop that only `discard` ends.
                if op != Op::DemoteToHelperInvocation && self.innermost(Opcode::Loop).is_some() {
                    let leaving = self.any_return()?;
                    self.block.push(leaving);
                }
            }
            _ => return lacks(format_args!("instruction like `{}`", crate::name_of(op))),
        }
        Ok(())
    }

    fn selection(&mut self, head: InstId, tested: Condition) -> Result<()> {
        let condition = self.tested(head, tested.value)?;
        let mut is_negated = tested.is_negated;
        let mut then = self.next_region()?;
        let mut otherwise = self.next_region()?;
        if otherwise.is_empty() && self.join_logical(head, tested, &then) {
            return Ok(());
        }
        if then.is_empty() {
            std::mem::swap(&mut then, &mut otherwise);
            is_negated = !is_negated;
        }
        if !then.is_empty() {
            self.block.push(Stmt::If { condition, is_negated, then, otherwise });
        }
        Ok(())
    }

    /// Turns `let t = a; var phi = t; if t { phi = b; }` into `a && b`, for the one load of `phi` that comes next. With
    /// `!t` as the condition, it is `a || b`.
    fn join_logical(&mut self, head: InstId, tested: Condition, then: &[Stmt]) -> bool {
        let code = self.code;
        let store = head - head.index().min(1);
        let load = self.at + 1;
        let (Opcode::Core(Op::Store), &[phi, left]) = (code[store].op, code.operands(store)) else { return false };
        let is_only_use = self.plan.local(phi).is_some_and(|local| local.mentions == 3)
            && phi.as_variable().is_some_and(|it| self.module[it].is_phi)
            && code.op(load) == Op::Load
            && code.operands(load) == [phi];
        let negates_left =
            |at: InstId| code[at].op == Op::LogicalNot && code.operands(at) == [left] && self.plan.uses(at) == 1;
        let operator = match tested {
            Condition { is_negated: true, .. } => return false,
            Condition { value, .. } if value == left => "&&",
            Condition { value, .. } if value.as_inst().is_some_and(negates_left) => "||",
            _ => return false,
        };
        let (Some(Stmt::Declare { name, value: first, .. }), [Stmt::Assign(target, right)]) = (self.block.last(), then)
        else {
            return false;
        };
        // The result is folded like any load, so computing it must change nothing.
        let acts = |at: InstId| {
            !code[at].op.is_control() && code[at].op != Op::Store && has_effect(self.writer.usage, code, at)
        };
        if !is_only_use || *name != target.text || head.until(load).any(acts) {
            return false;
        }
        // If nothing else needs the name of the left side, its text takes the place of the name.
        let is_spent = left.as_inst().is_some_and(|at| self.plan.uses(at) == 2 && !acts(at));
        let mut first = first.clone();
        self.block.pop();
        let names_left =
            |it: &mut Stmt| is_spent && matches!(it, Stmt::Declare { keyword: "let", name, .. } if *name == first.text);
        if let Some(Stmt::Declare { value, .. }) = self.block.pop_if(names_left) {
            first = value;
        }
        let joined = Place::plain(first.binary(operator, right), code[load].ty);
        self.locals.insert(phi, Item::Place(joined));
        true
    }

    fn repetition(&mut self, head: InstId) -> Result<()> {
        let mut body = self.next_region()?;
        let mut continuing = self.next_region()?;
        body.pop_if(|last| matches!(last, Stmt::Continue));
        let own = sound(self.open.last_mut())?;
        let break_if = own.break_if.take();
        // WGSL refuses a loop that it sees never to end.
        if !own.is_left && break_if.is_none() {
            body.insert(0, Stmt::guard(Expr::constant("false"), vec![Stmt::Break]));
        }
        if self.writer.loops_to_leave.contains(&(self.function, head)) {
            // The loop's own test stays first, so that it can go into the head.
            let after_test = usize::from(body.first().is_some_and(is_conditional_break));
            body.insert(after_test, Stmt::guard(self.writer.discarded_flag(), vec![Stmt::Break]));
        }
        // A `for` or a `while` starts with `if !test { break; }`, and has at most an assignment as its step.
        let test = match (body.first(), &continuing[..], &break_if) {
            (Some(first @ Stmt::If { condition, is_negated: true, .. }), [] | [Stmt::Assign(..)], None)
                if is_conditional_break(first) =>
            {
                condition.clone()
            }
            _ => {
                self.block.push(Stmt::Loop { body, continuing, break_if });
                return Ok(());
            }
        };
        body.remove(0);
        let step = continuing.pop().map(Box::new);
        // A variable that only the loop uses moves into its head.
        let end = self.at.index();
        let is_counter = |it: &mut Stmt| {
            step.is_some() && matches!(it, Stmt::Declare { keyword: "var", last_use, .. } if *last_use < end)
        };
        let first = self.block.pop_if(is_counter).map(Box::new);
        self.block.push(Stmt::For { first, test, step, body });
        Ok(())
    }

    fn switch(&mut self, head: InstId, value: Value) -> Result<()> {
        const MOST_LABELS: usize = 1023;
        let scalar = self.numeric_of(value)?.scalar;
        let mut selector = self.tested(head, value)?;
        // Each run of cases that fall into each other.
        let mut runs: Vec<Vec<Case>> = Vec::new();
        self.at = self.at + 1;
        while let Some(Control::Case { is_default, literals }) = self.code.control(self.at) {
            let mut labels: Vec<_> = literals.iter().map(|&bits| Some(self.writer.literal(scalar, bits))).collect();
            labels.extend(is_default.then_some(None));
            if !std::mem::take(&mut sound(self.open.last_mut())?.falls_through) {
                runs.push(Vec::new());
            }
            let body = self.next_region()?;
            sound(runs.last_mut())?.push(Case { labels, body });
        }
        let labels = || runs.iter().flatten().flat_map(|case| &case.labels);
        if labels().count() > MOST_LABELS {
            return lacks(format_args!("`switch` with more than {MOST_LABELS} cases"));
        }
        let has_default = labels().any(Option::is_none);
        if runs.iter().any(|run| run.len() > 1) {
            selector = self.bind(selector);
        }
        let mut cases: Vec<(String, Block)> = runs.into_iter().map(|run| merge_run(run, &selector)).collect();
        if !has_default {
            cases.push(("default".into(), Block::new()));
        }
        if let Some(flag) = sound(self.open.last())?.leaves_loop.clone() {
            self.declare("var", flag.text.clone(), Expr::constant("false"));
        }
        self.block.push(Stmt::Switch { selector, cases });
        Ok(())
    }
}

/// WGSL has no fall-through. So a run becomes one case, in which each part but the last is skipped by those that
/// enter after it.
fn merge_run(run: Vec<Case>, selector: &Expr) -> (String, Block) {
    let spell = |label: &Option<Expr>| label.as_ref().map_or("default".into(), |it| it.text.clone());
    let all: Vec<Option<Expr>> = run.iter().flat_map(|case| case.labels.iter().cloned()).collect();
    let mut merged = Block::new();
    let mut entered = 0;
    for Case { labels, mut body } in run {
        entered += labels.len();
        let (earlier, later) = all.split_at(entered);
        if later.is_empty() {
            body.pop_if(|last| matches!(last, Stmt::Break));
            merged.append(&mut body);
            break;
        }
        // `default` has no number, so only the side without it can be tested.
        let is_negated = earlier.iter().any(Option::is_none);
        let tests = if is_negated { later } else { earlier }.iter().flatten();
        let condition = any_of(&tests.map(|label| selector.clone().binary("==", label)).collect::<Vec<_>>());
        merged.push(Stmt::If { condition, is_negated, then: body, otherwise: Block::new() });
    }
    (all.iter().map(spell).collect::<Vec<_>>().join(", "), merged)
}

/// A long list is halved, since browsers limit the depth of an expression.
fn any_of(tests: &[Expr]) -> Expr {
    match tests {
        [] => Expr::constant("false"),
        [only] => only.clone(),
        _ => {
            let (first, rest) = tests.split_at(if tests.len() <= 8 { tests.len() - 1 } else { tests.len() / 2 });
            any_of(first).binary("||", &any_of(rest))
        }
    }
}
