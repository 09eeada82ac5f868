//! The values that are written again where they are used. Merging and inlining pay no heed to these two limits:
//!
//! - SPIR-V wants an image or a sampler to be loaded, or combined, in the block that uses it (section 2.16.1).
//! - A translator can keep no pointer in a variable. So an access chain must be in scope where it is used, as the
//!   target language sees it: not in a construct that has ended, nor in the body of a loop whose increment uses it.

use glissa_spirv::{Id, Op};

use crate::{Code, IdMap, InstId, Memory, Module, Opcode, Value};

/// Such values are made from others, as in `OpImage(OpSampledImage(OpLoad))`. Longer chains are not repeated.
const LONGEST_CHAIN: u8 = 8;

pub struct Repeats {
    results: IdMap<InstId, Written>,
    /// For each region so far, whether it is still open.
    is_open: Vec<bool>,
    /// The open regions, from the outside in.
    open: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Written {
    kind: Kind,
    /// The length of the chain of repeated values that it ends.
    chain: u8,
    /// Where it was last written. No block has the label zero.
    block: Id,
    region: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Once,
    Handle,
    Pointer,
}

impl Repeats {
    pub fn of(module: &Module, code: &Code) -> Repeats {
        let mut results = IdMap::filled(Written::default(), code.len());
        let mut phis = Vec::new();
        for (at, inst) in code.iter() {
            let kind = match inst.op {
                Opcode::Core(Op::AccessChain | Op::InBoundsAccessChain) => Kind::Pointer,
                Opcode::Core(Op::Phi) => {
                    phis.push(at);
                    continue;
                }
                _ if !module.features.has_handles || !module[inst.ty].contents.has_handle => continue,
                Opcode::Core(Op::SampledImage | Op::Image | Op::CopyObject | Op::CompositeExtract) => Kind::Handle,
                // From any other memory, a later load might give another handle.
                Opcode::Core(Op::Load)
                    if module.memory_at(code, code.root(code.operands(at)[0])) == Memory::Constant =>
                {
                    Kind::Handle
                }
                _ => continue,
            };
            let sources = code.operands(at).iter().filter_map(|operand| operand.as_inst());
            let chain = sources.map(|source| results[source].chain).max().unwrap_or(0) + 1;
            if chain <= LONGEST_CHAIN {
                results[at] = Written { kind, chain, ..Written::default() };
            }
        }
        // Only bindless textures and variable pointers let a phi take one. That one is written once, where it is.
        for operand in phis.into_iter().flat_map(|phi| code.operands(phi)).filter_map(|operand| operand.as_inst()) {
            results[operand].kind = Kind::Once;
        }
        Repeats { results, is_open: vec![true], open: vec![0] }
    }

    pub fn open_region(&mut self) {
        self.open.push(self.is_open.len() as u32);
        self.is_open.push(true);
    }

    pub fn close_region(&mut self) {
        if let Some(region) = self.open.pop() {
            self.is_open[region as usize] = false;
        }
    }

    /// Whether an instruction is written only where its result is used.
    #[inline]
    pub fn is_deferred(&self, at: InstId) -> bool {
        self.results[at].kind == Kind::Handle
    }

    /// The instruction to write before an operand can be used in a block, if there is one.
    #[inline]
    pub fn missing(&self, operand: Value, block: Id) -> Option<InstId> {
        let at = operand.as_inst()?;
        let is_missing = match self.results[at].kind {
            Kind::Once => false,
            Kind::Handle => self.results[at].block != block,
            Kind::Pointer => self.is_out_of_scope(operand),
        };
        is_missing.then_some(at)
    }

    pub fn is_out_of_scope(&self, operand: Value) -> bool {
        operand.as_inst().is_some_and(|at| !self.is_open[self.results[at].region as usize])
    }

    #[inline]
    pub fn note_written(&mut self, at: InstId, block: Id) {
        let written = &mut self.results[at];
        written.block = block;
        written.region = self.open.last().copied().unwrap_or(0);
    }
}
