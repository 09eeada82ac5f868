//! The values that are written again where they are used. Merging and inlining pay no heed to these two limits:
//!
//! - SPIR-V wants an image or a sampler to be loaded, or combined, in the block that uses it (section 2.16.1).
//! - A translator can keep no pointer in a variable. So an access chain must be in scope where it is used, as the
//!   target language sees it: not in a construct that has ended, nor in the body of a loop whose increment uses it.

use glissa_spirv::{Id, Op};

use crate::ir::{Code, Memory, Module, Value, effects};
use crate::rebuild::{memory_behind, root};

/// Such values are made from others, as in `OpImage(OpSampledImage(OpLoad))`. Longer chains are not repeated.
const DEEPEST: u8 = 8;

pub struct Repeats {
    /// For each instruction.
    list: Vec<Written>,
    /// For each region so far, whether it is still open, and the open ones from the outside in.
    is_open: Vec<bool>,
    open: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Written {
    kind: Kind,
    /// The length of the chain that it ends.
    depth: u8,
    /// Where it was last written.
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
        let mut list = vec![Written::default(); code.len()];
        let mut phis = Vec::new();
        for (position, &inst) in code.insts.iter().enumerate() {
            let kind = match inst.op {
                op if effects::is_access_chain(op) => Kind::Pointer,
                Op::Phi => {
                    phis.push(inst);
                    continue;
                }
                _ if !module.features.has_handles || !module.facts(inst.ty).layout.has_handle => continue,
                Op::Load if memory_behind(module, code, root(code, code.operands(&inst)[0])) == Memory::Constant => {
                    Kind::Handle
                }
                Op::SampledImage | Op::Image | Op::CopyObject | Op::CompositeExtract => Kind::Handle,
                _ => continue,
            };
            let depths = code.uses(inst).filter(|it| it.is_local()).map(|it| list[it.index()].depth);
            let depth = depths.max().unwrap_or(0) + 1;
            if depth <= DEEPEST {
                list[position] = Written { kind, depth, ..Written::default() };
            }
        }
        // Only bindless textures and variable pointers let a phi take one. That one is written once, where it is.
        for operand in phis.into_iter().flat_map(|phi| code.uses(phi)).filter(|it| it.is_local()) {
            list[operand.index()].kind = Kind::Once;
        }
        Repeats { list, is_open: vec![true], open: vec![0] }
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
    pub fn is_deferred(&self, position: usize) -> bool {
        self.list[position].kind == Kind::Handle
    }

    /// Whether an operand must be written before it is used in a block.
    #[inline]
    pub fn is_missing(&self, operand: Value, block: Id) -> bool {
        operand.is_local()
            && match self.list[operand.index()].kind {
                Kind::Once => false,
                Kind::Handle => self.list[operand.index()].block != block,
                Kind::Pointer => self.is_out_of_scope(operand),
            }
    }

    pub fn is_out_of_scope(&self, operand: Value) -> bool {
        operand.is_local() && !self.is_open[self.list[operand.index()].region as usize]
    }

    pub fn note_written(&mut self, position: usize, block: Id) {
        self.list[position].block = block;
        self.list[position].region = self.open.last().copied().unwrap_or(0);
    }
}
