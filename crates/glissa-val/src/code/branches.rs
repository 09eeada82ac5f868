//! The operands of phis, merge instructions and terminators. Where they lead is for `flow`.

use glissa_spirv::enumerants::{Capability, LoopControl, SelectionControl};
use glissa_spirv::{Instruction, Op};

use super::patterns::{self, BOOL, INT};
use super::{functions, pointers};
use crate::check::{Check, Outcome};
use crate::module::{Stages, Type};
use crate::options::{Limit, Relaxation};

pub fn phi(c: &Check) -> Outcome {
    let ty = c.result_type();
    require!(c, ty.is_data(), "the result must have a type of data");
    require!(c, !super::is_only_for_storage(c, ty), "the type is only for storage");
    if ty.is_image_or_sampler() {
        let is_allowed = c.has(Capability::BindlessTextureNV) || c.relaxes(Relaxation::BeforeHlslLegalization);
        require!(c, is_allowed, "an image or a sampler cannot be chosen at run time");
    }
    if ty.is_pointer() { pointers::result(c) } else { Ok(()) }
}

pub fn merge(c: &Check, terminator: &Instruction) -> Outcome {
    require!(c, c.inst.end() == terminator.offset, "a merge instruction comes just before its block's branch");
    if c.inst.op == Op::SelectionMerge {
        let chooses = matches!(terminator.op, Op::BranchConditional | Op::Switch);
        require!(c, chooses, "a selection's header ends in OpBranchConditional or OpSwitch");
        let both = SelectionControl::Flatten | SelectionControl::DontFlatten;
        advise!(c, c.operand(1) != both.0, "a selection cannot have both Flatten and DontFlatten");
        return Ok(());
    }
    let branches = matches!(terminator.op, Op::Branch | Op::BranchConditional);
    require!(c, branches, "a loop's header ends in OpBranch or OpBranchConditional");
    let control = LoopControl(c.operand(2));
    let unrolls = control.intersects(LoopControl::Unroll | LoopControl::PeelCount | LoopControl::PartialCount);
    require!(
        c,
        !(unrolls && control.intersects(LoopControl::DontUnroll)),
        "DontUnroll excludes the controls that unroll"
    );
    if control.intersects(LoopControl::IterationMultiple) {
        // The parameters follow the two labels and the mask, in the order of their bits.
        let earlier = LoopControl::DependencyLength | LoopControl::MinIterations | LoopControl::MaxIterations;
        let index = 3 + (control.0 & earlier.0).count_ones() as usize;
        require!(c, c.operand(index) != 0, "IterationMultiple cannot be zero");
    }
    Ok(())
}

/// `returned` is the function's result type.
pub fn terminator(c: &Check, returned: &Type) -> Outcome {
    match c.inst.op {
        Op::Branch | Op::Unreachable => {}
        Op::BranchConditional => {
            patterns::operand(c, 0, &BOOL)?;
            require!(c, matches!(c.inst.operands.len(), 3 | 5), "a branch has two weights, or none");
            let must_differ = c.is_at_least_spirv(1, 6) || c.stages.intersects(Stages::MAXIMALLY_RECONVERGES);
            require!(c, !must_differ || c.operand(1) != c.operand(2), "the two targets must differ");
        }
        Op::Switch => {
            patterns::operand(c, 0, &INT)?;
            require!(c, !super::is_only_for_storage(c, c.operand_type(0)), "the selector's type is only for storage");
            let cases = c.operands_from(2).chunks(1 + c.view.case_width(&c.inst));
            let most = c.options.limit(Limit::SwitchBranches);
            require!(c, cases.len() <= most, "a switch has at most {most} cases");
            let mut values: Vec<&[u32]> = cases.map(|case| &case[..case.len() - 1]).collect();
            values.sort();
            advise!(c, values.windows(2).all(|pair| pair[0] != pair[1]), "two cases have the same value");
        }
        Op::Return => {
            require!(c, returned.op == Op::TypeVoid, "the function must return a value");
        }
        Op::ReturnValue => functions::return_value(c, returned)?,
        Op::AbortKHR => {
            let is_match = c.match_logically(c.ty(c.operand(0)), c.operand_type(1));
            require!(c, is_match, "the message must match its type logically");
        }
        _ => super::instruction(c)?,
    }
    Ok(())
}
