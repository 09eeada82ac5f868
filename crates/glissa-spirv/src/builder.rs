//! Collects instructions in any order, one word buffer for each section and basic block, and joins them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::control_flow::{Order, Reach};
use crate::interner::Interner;
use crate::{Id, Instructions, MAGIC, Op, Words};

/// The parts of a module that keep the order in which they were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Sources,
    Names,
    Processes,
    /// Types, constants and global variables.
    Globals,
}

const SECTIONS: usize = Section::Globals as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockId(pub(crate) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FunctionId(u32);

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub version: u32,
    pub generator: u32,
}

/// An instruction needed more than the 65,535 words that SPIR-V allows.
#[derive(Clone, Copy, Debug)]
pub struct TooLong(pub Op);

/// Where an id is defined.
#[derive(Clone, Copy, Default)]
struct Definition {
    op: Op,
    operand_count: u16,
    ty: Id,
    buffer: u32,
    first_operand: u32,
}

#[derive(Default)]
pub(crate) struct Block {
    pub label: Id,
    pub successors: SmallVec<[BlockId; 2]>,
    pub merge: Option<BlockId>,
    pub continue_target: Option<BlockId>,
    has_predecessor: bool,
    last: Op,
}

struct Function {
    /// The buffer of `OpFunction` and the parameters. That of the local variables follows it.
    head: u32,
    entry: Option<BlockId>,
    /// The operands of the `OpLine` that stands before it.
    line: Option<[u32; 3]>,
}

/// A module under construction.
pub struct Builder {
    /// The sections first, then the buffers of functions and blocks.
    buffers: Vec<Vec<u32>>,
    /// Parallel to `buffers`.
    pub(crate) blocks: Vec<Block>,
    functions: Vec<Function>,
    definitions: Vec<Definition>,
    interned: Interner,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<Cow<'static, str>>,
    /// The target, the opcode, then the other operands: the order by which decorations are sorted.
    decorations: Vec<Words>,
    /// The instructions whose first operand is to be computed again right before them.
    repeats: Vec<Id>,
    too_long: Option<TooLong>,
}

/// Appends a string operand.
pub fn string_words(out: &mut Words, text: impl AsRef<[u8]>) {
    let (words, rest) = text.as_ref().as_chunks();
    out.extend(words.iter().map(|&word| u32::from_le_bytes(word)));
    out.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}

fn first_word(op: Op, length: usize) -> u32 {
    (length as u32) << 16 | u32::from(op.0)
}

impl Default for Builder {
    fn default() -> Self {
        // There is room from the start for a shader of a hundred lines or so.
        let (mut buffers, mut blocks) = (Vec::with_capacity(48), Vec::with_capacity(48));
        buffers.resize(SECTIONS, Vec::new());
        blocks.resize_with(SECTIONS, Block::default);
        buffers[Section::Names as usize].reserve(256);
        buffers[Section::Globals as usize].reserve(512);
        let mut definitions = Vec::with_capacity(512);
        definitions.push(Definition::default());
        Builder {
            buffers,
            blocks,
            functions: Vec::new(),
            definitions,
            interned: Interner::default(),
            capabilities: BTreeSet::new(),
            extensions: BTreeSet::new(),
            decorations: Vec::with_capacity(32),
            repeats: Vec::new(),
            too_long: None,
        }
    }
}

impl Builder {
    pub fn new_id(&mut self) -> Id {
        self.definitions.push(Definition::default());
        self.definitions.len() as Id - 1
    }

    /// One more than the last id.
    pub fn bound(&self) -> Id {
        self.definitions.len() as Id
    }

    /// The opcode that defines an id; `Nop` if there is none yet.
    pub fn op(&self, id: Id) -> Op {
        self.definitions.get(id as usize).map_or(Op::Nop, |definition| definition.op)
    }

    /// The result type of an id, or zero.
    pub fn type_of(&self, id: Id) -> Id {
        self.definitions.get(id as usize).map_or(0, |definition| definition.ty)
    }

    /// The operands that follow the result in an id's definition.
    pub fn operands(&self, id: Id) -> &[u32] {
        let Some(definition) = self.definitions.get(id as usize) else { return &[] };
        &self.buffers[definition.buffer as usize][definition.first_operand as usize..]
            [..definition.operand_count.into()]
    }

    /// One of [`Self::operands`], or zero.
    pub fn operand(&self, id: Id, index: usize) -> u32 {
        self.operands(id).get(index).copied().unwrap_or(0)
    }

    /// Fills in an operand that was not known when its instruction was added.
    pub fn set_operand(&mut self, id: Id, index: usize, value: u32) {
        let definition = self.definitions[id as usize];
        if index < definition.operand_count.into() {
            self.buffers[definition.buffer as usize][definition.first_operand as usize + index] = value;
        }
    }

    /// Whether an id is defined among the types, constants and global variables.
    pub fn is_global(&self, id: Id) -> bool {
        self.definitions.get(id as usize).is_some_and(|definition| definition.buffer == Section::Globals as u32)
    }

    fn write(&mut self, buffer: u32, op: Op, ty: Id, id: Id, operands: &[u32]) {
        let mut length = 1 + usize::from(ty != 0) + usize::from(id != 0) + operands.len();
        let mut operands = operands;
        if length > 0xffff {
            self.too_long.get_or_insert(TooLong(op));
            operands = &operands[..operands.len() - (length - 0xffff)];
            length = 0xffff;
        }
        let words = &mut self.buffers[buffer as usize];
        if words.capacity() - words.len() < length {
            words.reserve(length.max(words.len() * 3).max(48));
        }
        words.push(first_word(op, length));
        if ty != 0 {
            words.push(ty);
        }
        if id != 0 {
            words.push(id);
            let (first_operand, operand_count) = (words.len() as u32, operands.len() as u16);
            self.definitions[id as usize] = Definition { op, operand_count, ty, buffer, first_operand };
        }
        // Most instructions are too short for a call of `memcpy` to pay.
        match *operands {
            [a] => words.push(a),
            [a, b] => words.extend([a, b]),
            _ => words.extend_from_slice(operands),
        }
    }

    /// Appends an instruction to a section. `ty` and `id` are zero where it has none.
    pub fn add(&mut self, section: Section, op: Op, ty: Id, id: Id, operands: &[u32]) {
        self.write(section as u32, op, ty, id, operands);
    }

    /// Appends an instruction whose operands hold one string.
    pub fn add_text(&mut self, section: Section, op: Op, id: Id, before: &[u32], text: impl AsRef<[u8]>) {
        let mut operands = Words::from_slice(before);
        string_words(&mut operands, text);
        self.add(section, op, 0, id, &operands);
    }

    /// Defines a type, constant or variable under a new id.
    pub fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.add(Section::Globals, op, ty, id, operands);
        id
    }

    /// The id remembered for an instruction.
    pub fn find(&self, op: Op, ty: Id, operands: &[u32]) -> Option<Id> {
        self.interned.find((op, ty, operands))
    }

    /// Makes `find` answer with `id`, unless it has an answer already.
    pub fn remember(&mut self, op: Op, ty: Id, operands: &[u32], id: Id) {
        if self.find(op, ty, operands).is_none() {
            self.interned.insert((op, ty, operands), id);
        }
    }

    /// The id of a type or constant, which is defined at its first use.
    pub fn intern(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.find(op, ty, operands).unwrap_or_else(|| {
            self.interned.insert((op, ty, operands), self.bound());
            self.global(op, ty, operands)
        })
    }

    pub fn capability(&mut self, capability: u32) {
        self.capabilities.insert(capability);
    }

    pub fn has_capability(&self, capability: u32) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn extension(&mut self, name: impl Into<Cow<'static, str>>) {
        self.extensions.insert(name.into());
    }

    /// Adds a decoration; a repeated one counts once.
    pub fn decorate(&mut self, op: Op, target: Id, operands: &[u32]) {
        self.decorations.push(crate::joined(&[target, op.0.into()], operands));
    }

    /// Each decoration so far, as its opcode, its target and its other operands.
    pub fn decorations(&self) -> impl Iterator<Item = (Op, Id, &[u32])> {
        self.decorations.iter().map(|words| (Op(words[1] as u16), words[0], &words[2..]))
    }

    fn new_buffer(&mut self, label: Id) -> u32 {
        self.buffers.push(Vec::new());
        self.blocks.push(Block { label, ..Block::default() });
        self.buffers.len() as u32 - 1
    }

    /// Starts a function, whose `OpFunction` and parameters are then added to its head.
    pub fn function(&mut self) -> FunctionId {
        let head = self.new_buffer(0);
        self.new_buffer(0);
        self.functions.push(Function { head, entry: None, line: None });
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn set_entry_block(&mut self, function: FunctionId, block: BlockId) {
        self.functions[function.0 as usize].entry = Some(block);
    }

    /// Puts an `OpLine` with a file, a line and a column before a function.
    pub fn set_line(&mut self, function: FunctionId, line: [u32; 3]) {
        self.functions[function.0 as usize].line = Some(line);
    }

    /// Adds an instruction to those that open a function's first block.
    pub fn local(&mut self, function: FunctionId, op: Op, ty: Id, id: Id, operands: &[u32]) {
        self.write(self.functions[function.0 as usize].head + 1, op, ty, id, operands);
    }

    /// Adds an instruction ahead of a function's first block.
    pub fn add_to_head(&mut self, function: FunctionId, op: Op, ty: Id, id: Id, operands: &[u32]) {
        self.write(self.functions[function.0 as usize].head, op, ty, id, operands);
    }

    /// A block with a new label. It is written only if control can reach it, or a construct needs it.
    pub fn new_block(&mut self) -> BlockId {
        let label = self.new_id();
        BlockId(self.new_buffer(label))
    }

    pub fn label(&self, block: BlockId) -> Id {
        self.blocks[block.0 as usize].label
    }

    pub fn append(&mut self, block: BlockId, op: Op, ty: Id, id: Id, operands: &[u32]) {
        self.blocks[block.0 as usize].last = op;
        self.write(block.0, op, ty, id, operands);
    }

    /// If an `op` in another block defines the first operand of `id`, the finished module repeats it before `id`.
    pub fn keep_beside_operand(&mut self, id: Id, op: Op) {
        let operand = self.operand(id, 0);
        if self.op(operand) == op && self.definitions[operand as usize].buffer != self.definitions[id as usize].buffer {
            self.repeats.push(id);
        }
    }

    /// The repeats take the last ids. No definition within a function can be looked up afterwards.
    fn insert_repeats(&mut self) {
        let mut insertions = Vec::new();
        for user in std::mem::take(&mut self.repeats) {
            let (original, copy) = (self.operand(user, 0), self.new_id());
            let operands = self.operands(original);
            let mut words = vec![first_word(self.op(original), operands.len() + 3), self.type_of(original), copy];
            words.extend_from_slice(operands);
            self.set_operand(user, 0, copy);
            insertions.push((self.definitions[user as usize], words));
        }
        for (user, words) in insertions.into_iter().rev() {
            let start = user.first_operand as usize - 3;
            self.buffers[user.buffer as usize].splice(start..start, words);
        }
    }

    /// Records that `from` branches to `to`. The order of a block's edges decides the order of blocks.
    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self.blocks[from.0 as usize].successors.push(to);
        self.blocks[to.0 as usize].has_predecessor = true;
    }

    /// Records that a block heads a selection or, with a continue target, a loop.
    pub fn set_merge(&mut self, header: BlockId, merge: BlockId, continue_target: Option<BlockId>) {
        let header = &mut self.blocks[header.0 as usize];
        (header.merge, header.continue_target) = (Some(merge), continue_target);
    }

    pub fn has_predecessor(&self, block: BlockId) -> bool {
        self.blocks[block.0 as usize].has_predecessor
    }

    pub fn is_terminated(&self, block: BlockId) -> bool {
        matches!(
            self.blocks[block.0 as usize].last,
            Op::Branch
                | Op::BranchConditional
                | Op::Switch
                | Op::Kill
                | Op::Return
                | Op::ReturnValue
                | Op::Unreachable
                | Op::TerminateInvocation
                | Op::TerminateRayKHR
                | Op::IgnoreIntersectionKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
    }

    /// The instructions of every block, reachable or not, and of the local variables.
    pub fn code(&self) -> impl Iterator<Item = crate::Instruction<'_>> {
        self.buffers[SECTIONS..].iter().flat_map(|words| Instructions::new(words))
    }

    /// The functions' words, and which buffers they were taken from.
    fn function_words(&self) -> (Vec<u32>, Vec<bool>) {
        let mut out = Vec::with_capacity(self.buffers[SECTIONS..].iter().map(|words| words.len() + 2).sum());
        let mut live = vec![false; self.buffers.len()];
        let mut order = Order::new(&self.blocks);
        for function in &self.functions {
            if let Some(line) = function.line {
                out.push(first_word(Op::Line, 4));
                out.extend(line);
            }
            out.extend_from_slice(&self.buffers[function.head as usize]);
            for (block, reach) in function.entry.map(|entry| order.walk(entry)).unwrap_or_default() {
                out.extend([first_word(Op::Label, 2), self.label(block)]);
                if Some(block) == function.entry {
                    out.extend_from_slice(&self.buffers[function.head as usize + 1]);
                }
                match reach {
                    Reach::Live => {
                        live[block.0 as usize] = true;
                        out.extend_from_slice(&self.buffers[block.0 as usize]);
                    }
                    Reach::DeadMerge => out.push(first_word(Op::Unreachable, 1)),
                    Reach::DeadContinue { header } => {
                        out.extend([first_word(Op::Branch, 2), self.label(header)]);
                    }
                }
            }
            out.push(first_word(Op::FunctionEnd, 1));
        }
        (out, live)
    }

    /// The binary module. Capabilities, extensions and decorations come out sorted.
    pub fn finish(mut self, header: Header) -> Result<Vec<u32>, TooLong> {
        if let Some(error) = self.too_long {
            return Err(error);
        }
        self.insert_repeats();
        let (code, live) = self.function_words();
        let sections: usize = self.buffers[..SECTIONS].iter().map(Vec::len).sum();
        let mut out = Vec::with_capacity(64 + sections + 5 * self.decorations.len() + code.len());
        out.extend([MAGIC, header.version, header.generator, self.bound(), 0]);
        out.extend(self.capabilities.iter().flat_map(|&capability| [first_word(Op::Capability, 2), capability]));
        for extension in &self.extensions {
            let mut name = Words::new();
            string_words(&mut name, extension.as_bytes());
            out.push(first_word(Op::Extension, name.len() + 1));
            out.extend(name);
        }
        self.buffers[..Section::Globals as usize].iter().for_each(|words| out.extend_from_slice(words));
        self.decorations.sort_unstable();
        self.decorations.dedup();
        for (op, target, operands) in self.decorations() {
            let buffer = self.definitions[target as usize].buffer as usize;
            if operands.len() + 2 > 0xffff {
                return Err(TooLong(op));
            }
            if live[buffer] || self.blocks[buffer].label == 0 {
                out.extend([first_word(op, operands.len() + 2), target]);
                out.extend_from_slice(operands);
            }
        }
        out.extend_from_slice(&self.buffers[Section::Globals as usize]);
        out.extend_from_slice(&code);
        Ok(out)
    }
}
