//! The blocks and branches of structured control flow.

use glissa_ir::{Jump, LoopControl, Precision, SelectionControl, Stmt, StmtKind, Switch};
use glissa_language::{Scalar, SpirvVersion};
use glissa_source::Span;
use glissa_spirv::{BlockId, Capability, Gives, Id, Op, Words};

use crate::code::Code;
use crate::input::Input;
use crate::interface::variables::Variables;
use crate::module::constants;

/// SPIR-V's limit on nested constructs.
const MAX_NESTING: usize = 1023;

/// Where the jumps of the current function lead.
#[derive(Default)]
pub struct Flow {
    /// The open loops and switches, the innermost last.
    breakables: Vec<Breakable>,
    /// The type and precision of what the function returns.
    result: Option<(Id, Precision)>,
    /// The number of open `if` constructs.
    depth: usize,
    /// The first statement that lies deeper than SPIR-V allows.
    too_deep: Option<Span>,
}

/// A loop or a switch.
struct Breakable {
    merge: BlockId,
    /// Where `continue` leads. A switch has none.
    next: Option<BlockId>,
    has_break: bool,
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
        self.breakables.push(Breakable { merge, next, has_break: false });
    }

    /// Ends the loop or switch. Gives whether a `break` leaves it.
    pub fn close(&mut self) -> bool {
        self.breakables.pop().is_some_and(|closed| closed.has_break)
    }

    /// Notes a `break` or a `continue`, and gives the block that it leads to.
    fn jump(&mut self, jump: Jump) -> Option<BlockId> {
        if jump == Jump::Continue {
            return self.breakables.iter().rev().find_map(|open| open.next);
        }
        let innermost = self.breakables.last_mut()?;
        innermost.has_break = true;
        Some(innermost.merge)
    }

    pub fn note_depth(&mut self, span: Span) {
        if self.depth + self.breakables.len() > MAX_NESTING {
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

/// Keeps what messages about the statement at `span` need.
pub fn begin_statement(code: &mut Code, span: Span) {
    code.flow.note_depth(span);
    code.module.note_statement(span);
}

pub fn begin_if(code: &mut Code, variables: &Variables, condition: Id, control: SelectionControl) -> Selection {
    let header = code.block;
    // The merge block takes its id right after the `then` block. An `else` block comes only after the `then` code.
    let then = code.module.new_block();
    let merge = code.module.new_block();
    code.state_position();
    code.enter(then);
    code.flow.depth += 1;
    Selection { header, condition, control, then, otherwise: merge, merge, computed: variables.computed_count() }
}

pub fn begin_else(code: &mut Code, variables: &mut Variables, selection: &mut Selection) {
    code.branch(selection.merge);
    variables.forget_computed(selection.computed);
    selection.otherwise = code.module.new_block();
    code.enter(selection.otherwise);
}

pub fn end_if(code: &mut Code, variables: &mut Variables, selection: Selection) {
    let Selection { header, condition, control, then, otherwise, merge, computed } = selection;
    variables.forget_computed(computed);
    code.branch(merge);
    code.flow.depth -= 1;
    // Only now is it known whether there is an `else`, so go back and finish the header.
    code.block = header;
    selection_merge(code, merge, control);
    branch_on(code, condition, then, otherwise);
    code.enter(merge);
}

fn selection_merge(code: &mut Code, merge: BlockId, control: SelectionControl) {
    let operands = [code.module.label(merge), selection_mask(control)];
    code.module.append(code.block, Op::SelectionMerge, Gives::Nothing, &operands);
    code.module.set_merge(code.block, merge, None);
}

pub fn branch_on(code: &mut Code, condition: Id, yes: BlockId, no: BlockId) {
    let operands = [condition, code.module.label(yes), code.module.label(no)];
    code.module.append(code.block, Op::BranchConditional, Gives::Nothing, &operands);
    code.module.add_edge(code.block, yes);
    code.module.add_edge(code.block, no);
}

/// The `OpSwitch` that leads to the segments.
pub fn dispatch(code: &mut Code, switch: &Switch, selector: Id, segments: &[(&[Stmt], BlockId)], merge: BlockId) {
    let ir = code.input.ir;
    let scalar = code.module.sure_or(ir.types.scalar_of(ir[switch.selector].ty), Scalar::I32);
    let mut default = merge;
    let mut operands = Words::from_slice(&[selector]);
    let mut targets = Vec::new();
    for &(segment, block) in segments {
        for statement in segment {
            match statement.kind {
                StmtKind::Label(None) => default = block,
                StmtKind::Label(Some(case)) => {
                    let value = ir.constant(case).and_then(|values| values.first().copied());
                    operands.extend(constants::literal(scalar, code.module.sure_or(value, glissa_ir::Value::Int(0))));
                    operands.push(code.module.label(block));
                    targets.push(block);
                }
                _ => {}
            }
        }
    }
    // The default stands right after the selector, wherever its label was in the source.
    operands.insert(1, code.module.label(default));
    code.state_position();
    selection_merge(code, merge, switch.control);
    code.module.append(code.block, Op::Switch, Gives::Nothing, &operands);
    code.module.add_edge(code.block, default);
    for target in targets {
        code.module.add_edge(code.block, target);
    }
}

/// The loop control mask of `OpLoopMerge`, followed by its parameters in the order of their bits.
pub fn loop_control(input: &Input, control: &LoopControl) -> Words {
    use glissa_spirv::LoopControl as Mask;
    let mut operands = Words::from_slice(&[0]);
    for (present, bit) in [
        (control.unroll, Mask::Unroll),
        (control.dont_unroll, Mask::DontUnroll),
        (control.dependency_infinite, Mask::DependencyInfinite),
    ] {
        if present {
            operands[0] |= bit;
        }
    }
    // The hints about iteration counts came with SPIR-V 1.4. Values that say nothing are left out.
    let recent = |value: Option<u32>| if input.version >= SpirvVersion::V1_4 { value } else { None };
    let dependency_length = if control.dependency_infinite { None } else { control.dependency_length };
    for (value, bit) in [
        (dependency_length, Mask::DependencyLength),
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

pub fn jump_statement(code: &mut Code, jump: Jump, span: Span) {
    code.module.at(span);
    let op = match jump {
        Jump::Break | Jump::Continue => {
            let target = code.flow.jump(jump);
            let target = code.module.sure(target);
            code.module.add_edge(code.block, target);
            return code.terminate(Op::Branch, &[code.module.label(target)]);
        }
        Jump::Demote => {
            code.module.require(Capability::DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation");
            return code.effect(Op::DemoteToHelperInvocation, &[]);
        }
        // SPIR-V 1.6 deprecates `OpKill`.
        Jump::Discard if code.input.version < SpirvVersion::V1_6 => Op::Kill,
        Jump::Discard if code.input.options.discard_is_terminate => Op::TerminateInvocation,
        Jump::Discard => {
            code.module.capability(Capability::DemoteToHelperInvocation);
            return code.effect(Op::DemoteToHelperInvocation, &[]);
        }
        Jump::TerminateInvocation => {
            code.module.extension("SPV_KHR_terminate_invocation");
            Op::TerminateInvocation
        }
        Jump::TerminateRay => Op::TerminateRayKHR,
        Jump::IgnoreIntersection => Op::IgnoreIntersectionKHR,
    };
    code.terminate(op, &[]);
}
