//! Statements, and the structured control flow that they become.

use glissa_ir::{
    Branch, ExprId, Jump, Loop, LoopControl, LoopKind, Precision, SelectionControl, Stmt, StmtKind, Switch, TypeId,
};
use glissa_language::{Scalar, SpirvVersion};
use glissa_source::Span;
use glissa_spirv::{BlockId, Capability, Gives, Id, Op, Words, joined};

use crate::emit::is_relaxed;
use crate::{Lowerer, constants};

/// SPIR-V's limit on nested constructs.
const DEEPEST: usize = 1023;

/// Where the jumps of the current function lead.
#[derive(Default)]
pub struct Flow {
    /// The open loops and switches.
    targets: Vec<(BlockId, Option<BlockId>)>,
    /// The type and precision of what the function returns.
    result: Option<(Id, Precision)>,
    depth: usize,
    /// The first statement that lies deeper than SPIR-V allows.
    too_deep: Option<Span>,
}

impl Flow {
    pub fn expect_result(&mut self, ty: Id, precision: Precision) {
        self.result = Some((ty, precision));
    }

    pub fn result(&self) -> Option<(Id, Precision)> {
        self.result
    }

    /// Starts a loop or a switch. `next` is where `continue` leads in a loop.
    pub fn open(&mut self, merge: BlockId, next: Option<BlockId>) {
        self.targets.push((merge, next));
    }

    pub fn close(&mut self) {
        self.targets.pop();
    }

    /// Where `break` or `continue` leads.
    pub fn target(&self, jump: Jump) -> Option<BlockId> {
        self.targets.iter().rev().find_map(|&(merge, next)| if jump == Jump::Break { Some(merge) } else { next })
    }

    pub fn note_statement(&mut self, span: Span) {
        if self.depth + self.targets.len() > DEEPEST {
            self.too_deep.get_or_insert(span);
        }
    }

    pub fn too_deep(&self) -> Option<Span> {
        self.too_deep
    }
}

/// An `if` whose header is completed once its sides are known.
pub struct Selection {
    header: BlockId,
    condition: Id,
    control: SelectionControl,
    then: BlockId,
    otherwise: BlockId,
    merge: BlockId,
    /// How many constants had been computed before it.
    computed: usize,
}

fn selection_mask(control: SelectionControl) -> u32 {
    match control {
        SelectionControl::None => 0,
        SelectionControl::Flatten => glissa_spirv::SelectionControl::Flatten,
        SelectionControl::DontFlatten => glissa_spirv::SelectionControl::DontFlatten,
    }
}

impl Lowerer<'_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// Statements that control may pass by.
    pub fn body(&mut self, statements: &[Stmt]) {
        let kept = self.variables.computed_count();
        self.statements(statements);
        self.variables.forget_computed(kept);
    }

    fn statement(&mut self, statement: &Stmt) {
        self.flow.note_statement(statement.span);
        self.note_statement(statement.span);
        match &statement.kind {
            StmtKind::Expr(expr) => self.discard(*expr),
            StmtKind::Declare(variable, initializer) => {
                self.debug_declaration(*variable);
                initializer.iter().for_each(|&assignment| self.discard(assignment));
            }
            StmtKind::Block(body) => {
                self.debug_enter_scope(statement);
                self.statements(body);
                self.debug_leave_scope();
            }
            StmtKind::If(branches, otherwise) => {
                let otherwise = otherwise.as_deref().filter(|body| body.iter().any(|inner| self.is_code(inner)));
                self.ladder(branches, otherwise)
            }
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Label(_) => {}
            // The scope of a `for` is a block around it.
            StmtKind::Loop(repeated) if repeated.kind == LoopKind::For => self.repeat(repeated, statement),
            StmtKind::Loop(repeated) => {
                self.debug_enter_scope(statement);
                self.repeat(repeated, statement);
                self.debug_leave_scope();
            }
            StmtKind::Return(value) => self.leave(*value, statement.span),
            StmtKind::Jump(jump) => self.jump(*jump, statement.span),
        }
    }

    pub fn begin_if(&mut self, condition: Id, control: SelectionControl) -> Selection {
        let (header, then, merge) = (self.block, self.module.new_block(), self.module.new_block());
        self.state_position();
        self.enter(then);
        self.flow.depth += 1;
        Selection {
            header,
            condition,
            control,
            then,
            otherwise: merge,
            merge,
            computed: self.variables.computed_count(),
        }
    }

    pub fn begin_else(&mut self, selection: &mut Selection) {
        self.branch(selection.merge);
        self.variables.forget_computed(selection.computed);
        selection.otherwise = self.module.new_block();
        self.enter(selection.otherwise);
    }

    pub fn end_if(&mut self, selection: Selection) {
        let Selection { header, condition, control, then, otherwise, merge, computed } = selection;
        self.variables.forget_computed(computed);
        self.branch(merge);
        self.flow.depth -= 1;
        self.block = header;
        self.selection_merge(merge, control);
        self.branch_on(condition, then, otherwise);
        self.enter(merge);
    }

    fn selection_merge(&mut self, merge: BlockId, control: SelectionControl) {
        self.module.append(
            self.block,
            Op::SelectionMerge,
            Gives::Nothing,
            &[self.module.label(merge), selection_mask(control)],
        );
        self.module.set_merge(self.block, merge, None);
    }

    fn branch_on(&mut self, condition: Id, yes: BlockId, no: BlockId) {
        self.module.append(
            self.block,
            Op::BranchConditional,
            Gives::Nothing,
            &[condition, self.module.label(yes), self.module.label(no)],
        );
        self.module.add_edge(self.block, yes);
        self.module.add_edge(self.block, no);
    }

    /// Without debug information, `else { int unused; }` is no `else`, and such a `case` shares the next one's block.
    pub fn is_code(&self, statement: &Stmt) -> bool {
        !matches!(statement.kind, StmtKind::Label(_)) && (self.options.debug.non_semantic || !statement.only_declares())
    }

    /// Each `else if` nests in the `else` before it.
    fn ladder(&mut self, branches: &[Branch], otherwise: Option<&[Stmt]>) {
        let mut open = smallvec::SmallVec::<[Selection; 2]>::new();
        for (index, branch) in branches.iter().enumerate() {
            let condition = self.value(branch.condition);
            let mut selection = self.begin_if(condition, branch.control);
            self.statements(&branch.body);
            if index + 1 < branches.len() || otherwise.is_some() {
                self.begin_else(&mut selection);
            }
            open.push(selection);
        }
        self.statements(otherwise.unwrap_or_default());
        open.into_iter().rev().for_each(|selection| self.end_if(selection));
    }

    fn switch(&mut self, switch: &Switch) {
        if switch.body.is_empty() {
            return drop(self.place(switch.selector));
        }
        let selector = self.value(switch.selector);
        // A segment is a run of labels and the statements up to the next label.
        let is_label = |statement: &Stmt| matches!(statement.kind, StmtKind::Label(_));
        let mut has_code = false;
        let continues = |before: &Stmt, after: &Stmt| {
            has_code |= self.is_code(before);
            !(is_label(after) && std::mem::take(&mut has_code))
        };
        let segments: Vec<&[Stmt]> = switch.body.chunk_by(continues).collect();
        let segments: Vec<_> = segments.into_iter().map(|segment| (segment, self.module.new_block())).collect();
        let merge = self.module.new_block();
        self.dispatch(switch, selector, &segments, merge);
        self.flow.open(merge, None);
        for (segment, block) in segments {
            if !self.module.is_terminated(self.block()) {
                self.branch(block);
            }
            self.enter(block);
            self.body(segment);
            if !segment.iter().any(|statement| self.is_code(statement)) {
                self.branch(merge);
                self.enter_unreachable();
            }
        }
        self.flow.close();
        self.branch(merge);
        self.enter_unreachable();
        self.enter(merge);
    }

    /// The `OpSwitch` that leads to the segments.
    fn dispatch(&mut self, switch: &Switch, selector: Id, segments: &[(&[Stmt], BlockId)], merge: BlockId) {
        let scalar = self.sure_or(self.ir.types.scalar_of(self.ir[switch.selector].ty), Scalar::I32);
        let (mut default, mut operands, mut targets) = (merge, Words::from_slice(&[selector]), Vec::new());
        for &(segment, block) in segments {
            for statement in segment {
                match statement.kind {
                    StmtKind::Label(None) => default = block,
                    StmtKind::Label(Some(case)) => {
                        let value = self.ir.constant(case).and_then(|values| values.first().copied());
                        operands.extend(constants::literal(scalar, self.sure_or(value, glissa_ir::Value::Int(0))));
                        operands.push(self.module.label(block));
                        targets.push(block);
                    }
                    _ => {}
                }
            }
        }
        operands.insert(1, self.module.label(default));
        self.state_position();
        self.selection_merge(merge, switch.control);
        self.module.append(self.block, Op::Switch, Gives::Nothing, &operands);
        [default].into_iter().chain(targets).for_each(|target| self.module.add_edge(self.block, target));
    }

    fn loop_control(&mut self, control: &LoopControl) -> Words {
        use glissa_spirv::LoopControl as Mask;
        let mut operands = Words::from_slice(&[0]);
        for (present, bit) in [
            (control.unroll, Mask::Unroll),
            (control.dont_unroll, Mask::DontUnroll),
            (control.dependency_infinite, Mask::DependencyInfinite),
        ] {
            operands[0] |= if present { bit } else { 0 };
        }
        let recent = |value: Option<u32>| value.filter(|_| self.version >= SpirvVersion::V1_4);
        for (value, bit) in [
            (control.dependency_length.filter(|_| !control.dependency_infinite), Mask::DependencyLength),
            (recent(control.min_iterations).filter(|&count| count > 0), Mask::MinIterations),
            (recent(control.max_iterations), Mask::MaxIterations),
            (recent(control.iteration_multiple).filter(|&count| count > 1), Mask::IterationMultiple),
            (recent(control.peel_count).filter(|&count| count > 0), Mask::PeelCount),
            (recent(control.partial_count).filter(|&count| count > 0), Mask::PartialCount),
            (control.multiple_wait_queues, Mask::MultipleWaitQueuesQCOM),
        ] {
            if let Some(value) = value {
                operands[0] |= bit;
                operands.push(value);
            }
        }

        operands
    }

    fn repeat(&mut self, repeated: &Loop, statement: &Stmt) {
        let [head, body, merge, next] = [(); 4].map(|()| self.module.new_block());
        self.branch(head);
        self.enter(head);
        if self.debug.is_tracking() {
            self.at(self.statement_place(statement));
        }
        let control = self.loop_control(&repeated.control);
        self.effect(Op::LoopMerge, &joined(&[self.module.label(merge), self.module.label(next)], &control));
        self.module.set_merge(head, merge, Some(next));
        let tests_first = repeated.kind != LoopKind::DoWhile;
        if let Some(test) = repeated.test.filter(|_| tests_first) {
            let block = self.module.new_block();
            self.branch(block);
            self.enter(block);
            let condition = self.value(test);
            self.branch_on(condition, body, merge);
        } else {
            self.branch(body);
        }
        self.enter(body);
        self.flow.open(merge, Some(next));
        self.body(&repeated.body);
        self.flow.close();
        self.branch(next);
        self.enter(next);
        if let Some(step) = repeated.step {
            self.evaluate(step);
        }
        if let Some(test) = repeated.test.filter(|_| !tests_first) {
            let condition = self.value(test);
            self.branch_on(condition, head, merge);
        } else {
            self.branch(head);
        }
        self.enter(merge);
    }

    fn leave(&mut self, value: Option<ExprId>, span: Span) {
        let place = value.and_then(|value| self.evaluate(value).zip(Some(&self.ir[value])));
        self.at(span);
        let Some((mut place, expr)) = place.filter(|(_, expr)| expr.ty != TypeId::VOID) else {
            return self.terminate(Op::Return, &[]);
        };
        let mut value = self.load(&mut place, expr);
        let (result_type, result_precision) = self.sure(self.flow.result());
        // A value of another layout or precision passes through a variable of the result's.
        if self.type_of(value) != result_type || is_relaxed(expr.precision) != is_relaxed(result_precision) {
            let copy = self.temporary(result_type, None, result_precision);
            self.store(&mut self.pointer_place(copy), expr.ty, value);
            value = self.load_pointer(copy, result_precision);
        }
        self.terminate(Op::ReturnValue, &[value]);
    }

    fn jump(&mut self, jump: Jump, span: Span) {
        self.at(span);
        let op = match jump {
            Jump::Break | Jump::Continue => {
                let target = self.sure(self.flow.target(jump));
                self.module.add_edge(self.block, target);
                return self.terminate(Op::Branch, &[self.module.label(target)]);
            }
            Jump::Demote => {
                self.require(Capability::DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation");
                return self.effect(Op::DemoteToHelperInvocation, &[]);
            }
            Jump::Discard if self.version < SpirvVersion::V1_6 => Op::Kill,
            Jump::Discard if self.options.discard_is_terminate => Op::TerminateInvocation,
            Jump::Discard => {
                self.module.capability(Capability::DemoteToHelperInvocation);
                return self.effect(Op::DemoteToHelperInvocation, &[]);
            }
            Jump::TerminateInvocation => {
                self.module.extension("SPV_KHR_terminate_invocation");
                Op::TerminateInvocation
            }
            Jump::TerminateRay => Op::TerminateRayKHR,
            Jump::IgnoreIntersection => Op::IgnoreIntersectionKHR,
        };
        self.terminate(op, &[]);
    }
}
