//! Each use of an id: it is defined, early enough, and of a kind that the instruction can take.

use glissa_spirv::{Id, Op};

use super::Pass;
use crate::check::{Outcome, Place};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// It has no definition, or the pass has not come to it.
    #[default]
    Undefined,
    Type,
    /// A constant, or any other result that has a type and none of the roles below.
    Value,
    GlobalVariable,
    /// The result of `OpSampledImage`, which may not leave its block.
    SampledImage,
    Function,
    /// The result of a non-semantic instruction.
    NonSemantic,
    Label,
    /// A string, an instruction set or a decoration group.
    Other,
}

#[derive(Clone, Copy, Default)]
pub struct IdFacts {
    pub op: Op,
    pub role: Role,
    /// For a type, its place in the list of types, counted from 1. For a value, that of its type.
    pub type_number: u32,
    /// What [`Pass::blocks`] was at its definition, or zero outside functions. A global variable has the
    /// [`Pass::function_start`] of its latest user instead, so that each function lists it once.
    pub block: u32,
}

/// A use of a value in another block than its definition's. Blocks are counted within their function.
pub struct Crossing {
    pub offset: u32,
    pub id: Id,
    pub defined_in: u32,
    pub used_in: u32,
}

/// What a function refers to.
#[derive(Default)]
pub struct Uses {
    /// Each occurs once.
    pub variables: Vec<Id>,
    /// The functions that it calls, or hands to an instruction.
    pub functions: Vec<Id>,
    /// Without those from the first block, which dominates all.
    pub crossings: Vec<Crossing>,
    /// What [`Pass::blocks`] was at its first block.
    pub first_block: u32,
}

impl Pass<'_> {
    #[inline]
    pub(super) fn enter(&mut self) {
        match self.inst.op {
            Op::Label => self.blocks += 1,
            Op::Function => {
                self.blocks += 1;
                self.function_start = self.blocks;
                self.form.uses.push(Uses { first_block: self.blocks + 1, ..Uses::default() });
            }
            Op::TypeForwardPointer => self.forward_pointers.extend(self.inst.operands.first()),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn define(&mut self) {
        let inst = self.inst;
        if inst.id == 0 {
            if inst.op == Op::FunctionEnd {
                self.function_start = 0;
            }
            return;
        }
        let is_in_function = self.function_start != 0;
        let mut type_number = self.form.ids.get(inst.ty as usize).map_or(0, |ty| ty.type_number);
        let role = match inst.op {
            Op::Label => Role::Label,
            Op::Function => Role::Function,
            Op::SampledImage => Role::SampledImage,
            Op::Variable | Op::UntypedVariableKHR if !is_in_function => Role::GlobalVariable,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if self.is_non_semantic => Role::NonSemantic,
            _ if inst.ty != 0 => Role::Value,
            op if op.declares_type() => {
                self.form.types.push(inst.id);
                type_number = self.form.types.len() as u32;
                Role::Type
            }
            _ => Role::Other,
        };
        let block = if is_in_function && role != Role::Function { self.blocks } else { 0 };
        self.form.ids[inst.id as usize] = IdFacts { op: inst.op, role, type_number, block };
    }

    #[inline]
    fn facts(&self, id: Id) -> IdFacts {
        self.form.ids.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn use_result_type(&self) -> Outcome {
        let id = self.inst.ty;
        require!(self, self.facts(id).role == Role::Type, "the result type %{id} is no type that is declared earlier");
        Ok(())
    }

    /// `index` is that of the operand.
    #[inline]
    pub(super) fn use_id(&mut self, id: Id, index: usize) -> Outcome {
        let facts = self.facts(id);
        // Nearly every use is of a constant, or of a value of the same block.
        if facts.role == Role::Value && (facts.block == 0 || facts.block == self.blocks && self.function_start != 0) {
            return Ok(());
        }
        self.use_other_id(id, facts, index)
    }

    fn use_other_id(&mut self, id: Id, facts: IdFacts, index: usize) -> Outcome {
        let op = self.inst.op;
        let takes_anything = self.is_non_semantic || op.is_annotation();
        match facts.role {
            Role::Undefined => return self.use_later_id(id, index),
            Role::Type => {
                require!(self, takes_anything || takes_type(op), "%{id} is a type, and cannot be an operand here");
            }
            Role::Label | Role::Other => {
                let is_taken = takes_anything || takes_id_without_type(op);
                require!(self, is_taken, "%{id} is no value, and cannot be an operand here");
            }
            Role::NonSemantic => {
                require!(self, takes_anything, "only a non-semantic instruction can use the non-semantic result %{id}");
            }
            Role::Function => {
                require!(self, takes_anything || takes_function(op), "the function %{id} cannot be an operand here");
                self.note_function(id);
            }
            Role::GlobalVariable => {
                if facts.block != self.function_start && self.function_start != 0 && !self.is_non_semantic {
                    self.form.ids[id as usize].block = self.function_start;
                    self.uses().variables.push(id);
                }
                return Ok(());
            }
            Role::SampledImage => {
                let is_local = takes_anything || facts.block == self.blocks;
                require!(self, is_local, "the sampled image %{id} can only be used in the block that makes it");
                require!(self, !matches!(op, Op::Phi | Op::Select), "a sampled image cannot be chosen at run time");
            }
            Role::Value => {}
        }
        if facts.block == 0 { Ok(()) } else { self.use_local_id(id, facts) }
    }

    /// The id is defined in a function. If that is in another block, the use is noted for the check of dominance.
    fn use_local_id(&mut self, id: Id, facts: IdFacts) -> Outcome {
        let op = self.inst.op;
        let is_own = self.function_start != 0 && facts.block >= self.function_start;
        require!(self, is_own, "%{id} belongs to another function");
        let first_block = self.function_start + 1;
        // A phi's operands need only dominate the blocks that they come from.
        if facts.block > first_block && facts.block != self.blocks && facts.role != Role::Label && op != Op::Phi {
            let offset = self.inst.offset as u32;
            let used_in = self.blocks - first_block;
            self.uses().crossings.push(Crossing { offset, id, defined_in: facts.block - first_block, used_in });
        }
        Ok(())
    }

    /// The id has no definition so far.
    fn use_later_id(&mut self, id: Id, index: usize) -> Outcome {
        let Some(definition) = self.view.definition(id) else {
            return Err(self.error(format_args!("%{id} is not defined")));
        };
        let op = self.inst.op;
        let is_announced = op.declares_type() && self.forward_pointers.contains(&id);
        require!(self, is_announced || may_refer_ahead(op, index), "%{id} is used before its definition");
        if is_announced {
            let is_pointer = matches!(definition.op, Op::TypePointer | Op::TypeUntypedPointerKHR);
            require!(self, is_pointer, "%{id} is announced as a pointer, and is none");
        } else if definition.op == Op::Function {
            let is_taken = self.is_non_semantic || op.is_annotation() || takes_function(op);
            require!(self, is_taken, "the function %{id} cannot be an operand here");
            self.note_function(id);
        } else if self.function_start != 0 && !self.is_non_semantic {
            let end = self.view.functions()[self.form.uses.len() - 1].words.end;
            require!(self, definition.offset < end, "%{id} belongs to another function");
        }
        Ok(())
    }

    fn note_function(&mut self, id: Id) {
        if self.function_start != 0 && !self.is_non_semantic {
            self.uses().functions.push(id);
        }
    }

    /// Those of the current function.
    fn uses(&mut self) -> &mut Uses {
        let last = self.form.uses.len() - 1;
        &mut self.form.uses[last]
    }
}

/// Whether the operand at an index may be defined later.
fn may_refer_ahead(op: Op, index: usize) -> bool {
    match op {
        Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId | Op::TypeForwardPointer => true,
        Op::Branch | Op::SelectionMerge | Op::LoopMerge | Op::Phi | Op::ExtInstWithForwardRefsKHR => true,
        Op::BranchConditional | Op::Switch | Op::GroupDecorate | Op::GroupMemberDecorate => index > 0,
        Op::FunctionCall => index == 0,
        // These name a function to call back.
        Op::CooperativeMatrixPerElementOpEXT => index == 1,
        Op::CooperativeMatrixReduceEXT => index == 2,
        Op::CooperativeMatrixLoadTensorNV => index > 4,
        _ => op.is_annotation(),
    }
}

fn takes_type(op: Op) -> bool {
    op.declares_type()
        || matches!(op, Op::Function | Op::TypeForwardPointer | Op::GroupDecorate | Op::GroupMemberDecorate)
        || matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV | Op::SpecConstantOp)
        || matches!(op, Op::UntypedVariableKHR | Op::UntypedArrayLengthKHR | Op::UntypedImageTexelPointerEXT)
        || matches!(op, Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR)
        || matches!(op, Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR)
        || matches!(op, Op::ExecutionModeId | Op::ConstantSizeOfEXT | Op::AbortKHR | Op::IsNodePayloadValidAMDX)
}

fn takes_id_without_type(op: Op) -> bool {
    matches!(op, Op::Branch | Op::BranchConditional | Op::Switch | Op::SelectionMerge | Op::LoopMerge | Op::Phi)
        || matches!(op, Op::Line | Op::Source | Op::GroupDecorate | Op::GroupMemberDecorate)
}

fn takes_function(op: Op) -> bool {
    matches!(op, Op::FunctionCall | Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId | Op::GroupDecorate)
        || matches!(op, Op::CooperativeMatrixPerElementOpEXT | Op::CooperativeMatrixReduceEXT)
        || op == Op::CooperativeMatrixLoadTensorNV
}
