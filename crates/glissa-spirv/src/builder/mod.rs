//! Collects instructions in any order, into a few word buffers that sections, functions and blocks share.

mod finish;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::num::NonZero;

use smallvec::SmallVec;

use crate::control_flow::Graph;
use crate::interner::Interner;
use crate::runs::{Runs, Strand};
use crate::{Id, Instructions, Op, Words};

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

/// The buffer that the sections without one of their own share.
const PREFACE: usize = 0;
const NAMES: usize = 1;
const GLOBALS: usize = 2;
/// The buffer of each `OpFunction`, its parameters and its local variables.
const HEADS: usize = 3;
/// The buffer of the instructions of all blocks.
const CODE: usize = 4;

/// The default is a block that belongs to no function, and so is never written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockId(pub(crate) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FunctionId(u32);

/// An instruction needed more than the 65,535 words that SPIR-V allows.
#[derive(Clone, Copy, Debug)]
pub struct TooLong(pub Op);

/// What stands between an instruction's opcode and its operands.
#[derive(Clone, Copy)]
pub enum Gives {
    Nothing,
    /// An id without a type, as a type or a string has.
    Id(Id),
    Value {
        ty: Id,
        id: Id,
    },
}

/// Where an id is defined.
#[derive(Clone, Copy, Default)]
struct Definition {
    op: Op,
    operand_count: u16,
    ty: Option<NonZero<Id>>,
    /// The index of its buffer. In a block, it is `CODE` plus the index of the block.
    owner: u32,
    first_operand: u32,
}

impl Definition {
    fn buffer(self) -> usize {
        CODE.min(self.owner as usize)
    }
}

#[derive(Default)]
struct Block {
    label: Id,
    code: Strand,
    last: Op,
}

#[derive(Default)]
struct Function {
    /// `OpFunction` and the parameters.
    head: Strand,
    locals: Strand,
    entry: Option<BlockId>,
    /// The operands of the `OpLine` that stands before it.
    line: Option<[u32; 3]>,
}

/// A module under construction.
pub struct Builder {
    buffers: [Vec<u32>; CODE + 1],
    sections: [Strand; Section::Globals as usize],
    section_runs: Runs,
    head_runs: Runs,
    code_runs: Runs,
    blocks: Vec<Block>,
    graph: Graph,
    functions: Vec<Function>,
    definitions: Vec<Definition>,
    interned: Interner,
    /// Sorted.
    capabilities: SmallVec<[u32; 8]>,
    extensions: BTreeSet<Cow<'static, str>>,
    /// The target, the opcode, then the other operands: the order by which decorations are sorted.
    decorations: Vec<Words>,
    /// The instructions whose first operand is to be computed again right before them, each with that operand.
    repeats: Vec<(Id, Id)>,
    too_long: Option<TooLong>,
    /// An instruction has more operands than `MOST_PARAMETERS`, and a limit may apply to them.
    has_long_list: bool,
}

/// In the keys of the interner, the type of a type.
const UNTYPED: u32 = 0;

/// The most words that an instruction can have.
const LONGEST: usize = 0xffff;

/// The words before the operands of an instruction that gives a value: the opcode, the type and the result.
const WORDS_BEFORE_OPERANDS: usize = 3;

/// The lowest of the universal limits on a list of operands.
const MOST_PARAMETERS: usize = 255;

/// Appends a string operand.
pub fn string_words(out: &mut impl Extend<u32>, text: impl AsRef<[u8]>) {
    let (words, rest) = text.as_ref().as_chunks();
    out.extend(words.iter().map(|&word| u32::from_le_bytes(word)));
    out.extend([rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))]);
}

fn first_word(op: Op, length: usize) -> u32 {
    (length as u32) << 16 | u32::from(op.0)
}

/// The words of the instruction that starts with `first`.
fn length_of(first: u32) -> usize {
    (first >> 16) as usize
}

impl Default for Builder {
    fn default() -> Self {
        Builder::for_ids(0)
    }
}

impl Builder {
    /// An empty module, with room for about so many ids and their instructions.
    pub fn for_ids(count: usize) -> Builder {
        let mut expected_words = [0; _];
        expected_words[NAMES] = count;
        expected_words[GLOBALS] = count / 4;
        expected_words[HEADS] = count / 2;
        expected_words[CODE] = 4 * count;
        let buffers = expected_words.map(|words| Vec::with_capacity(200 + words));
        let mut definitions = Vec::with_capacity(128 + count);
        definitions.push(Definition::default());
        let mut builder = Builder {
            buffers,
            sections: Default::default(),
            section_runs: Runs::with_capacity(8),
            head_runs: Runs::with_capacity(16),
            code_runs: Runs::with_capacity(16 + count / 8),
            blocks: Vec::with_capacity(8 + count / 8),
            graph: Graph::with_capacity(8 + count / 8),
            functions: Vec::new(),
            definitions,
            interned: Interner::default(),
            capabilities: SmallVec::new(),
            extensions: BTreeSet::new(),
            decorations: Vec::with_capacity(32),
            repeats: Vec::new(),
            too_long: None,
            has_long_list: false,
        };
        // That of `BlockId::default()`.
        builder.add_block(0);
        builder
    }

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

    /// The result type of an id. Types, labels and strings have none.
    #[inline]
    pub fn result_type(&self, id: Id) -> Option<Id> {
        self.definitions.get(id as usize)?.ty.map(NonZero::get)
    }

    /// The operands that follow the result in an id's definition.
    pub fn operands(&self, id: Id) -> &[u32] {
        let Some(definition) = self.definitions.get(id as usize) else { return &[] };
        &self.buffers[definition.buffer()][definition.first_operand as usize..][..definition.operand_count.into()]
    }

    /// One of [`Self::operands`].
    #[inline]
    pub fn find_operand(&self, id: Id, index: usize) -> Option<u32> {
        let definition = self.definitions.get(id as usize).filter(|it| index < it.operand_count.into())?;
        Some(self.buffers[definition.buffer()][definition.first_operand as usize + index])
    }

    /// Fills in an operand that was not known when its instruction was added.
    pub fn set_operand(&mut self, id: Id, index: usize, value: u32) {
        let definition = self.definitions[id as usize];
        if index < definition.operand_count.into() {
            self.buffers[definition.buffer()][definition.first_operand as usize + index] = value;
        }
    }

    /// Whether an id is defined among the types, constants and global variables.
    pub fn is_global(&self, id: Id) -> bool {
        self.definitions.get(id as usize).is_some_and(|definition| definition.owner == GLOBALS as u32)
    }

    /// `owner` is as in a `Definition`.
    #[inline(always)]
    fn write(&mut self, owner: usize, op: Op, gives: Gives, mut operands: &[u32]) {
        // `lead` is the number of words before the operands.
        let (lead, [second, third], ty, id) = match gives {
            Gives::Nothing => (1, [0; 2], None, None),
            Gives::Id(id) => (2, [id, 0], None, Some(id)),
            Gives::Value { ty, id } => (3, [ty, id], NonZero::new(ty), Some(id)),
        };
        if operands.len() > MOST_PARAMETERS {
            operands = self.note_long(op, lead, operands);
        }
        let words = &mut self.buffers[owner.min(CODE)];
        let first_operand = words.len() + lead;
        // It is quicker to copy a fixed number of words, and drop those that are too many.
        words.extend_from_slice(&[first_word(op, lead + operands.len()), second, third]);
        words.truncate(first_operand);
        // Most instructions are too short for a call of `memcpy` to pay.
        match *operands {
            [] => {}
            [a] => words.push(a),
            [a, b] => words.extend_from_slice(&[a, b]),
            _ => words.extend_from_slice(operands),
        }
        if let Some(id) = id {
            let operand_count = operands.len() as u16;
            let first_operand = first_operand as u32;
            self.definitions[id as usize] = Definition { op, operand_count, ty, owner: owner as u32, first_operand };
        }
    }

    /// Gives the operands that fit. `lead` is the number of words before them.
    #[cold]
    fn note_long<'a>(&mut self, op: Op, lead: usize, operands: &'a [u32]) -> &'a [u32] {
        self.has_long_list |= !matches!(op, Op::ConstantComposite | Op::CompositeConstruct | Op::EntryPoint);
        if lead + operands.len() <= LONGEST {
            return operands;
        }
        self.too_long.get_or_insert(TooLong(op));
        &operands[..LONGEST - lead]
    }

    /// Whether it has so many parameters, members, cases, indices or variables that it may pass a universal limit.
    pub fn is_near_limits(&self) -> bool {
        const WORDS_OF_VARIABLE: usize = 4;
        const MOST_GLOBAL_VARIABLES: usize = 65_535;
        const MOST_LOCAL_VARIABLES: usize = 524_287;
        self.has_long_list
            || self.buffers[GLOBALS].len() > WORDS_OF_VARIABLE * MOST_GLOBAL_VARIABLES
            || self.buffers[HEADS].len() > WORDS_OF_VARIABLE * MOST_LOCAL_VARIABLES
    }

    /// Appends an instruction to a section.
    pub fn add(&mut self, section: Section, op: Op, gives: Gives, operands: &[u32]) {
        let buffer = self.buffer_for(section);
        self.write(buffer, op, gives, operands);
    }

    /// Where the next instruction of a section goes.
    #[inline]
    fn buffer_for(&mut self, section: Section) -> usize {
        match section {
            Section::Names => NAMES,
            Section::Globals => GLOBALS,
            _ => {
                self.section_runs.resume(&mut self.sections[section as usize], self.buffers[PREFACE].len());
                PREFACE
            }
        }
    }

    /// Appends an instruction whose last operand is a string. [`Self::operands`] leaves the string out.
    pub fn add_text(&mut self, section: Section, op: Op, gives: Gives, before: &[u32], text: impl AsRef<[u8]>) {
        let buffer = self.buffer_for(section);
        let start = self.buffers[buffer].len();
        self.write(buffer, op, gives, before);
        let words = &mut self.buffers[buffer];
        string_words(words, text);
        let length = words.len() - start;
        words[start] = first_word(op, length);
        if length > LONGEST {
            self.too_long.get_or_insert(TooLong(op));
        }
    }

    /// Defines a constant or a variable under a new id.
    pub fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.add(Section::Globals, op, Gives::Value { ty, id }, operands);
        id
    }

    /// Defines a type under a new id.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.add(Section::Globals, op, Gives::Id(id), operands);
        id
    }

    /// The id that was interned or remembered for a type.
    pub fn find_type(&self, op: Op, operands: &[u32]) -> Option<Id> {
        self.interned.find((op, UNTYPED, operands))
    }

    /// Makes `find_type` answer with `id`, unless it has an answer already.
    pub fn remember_type(&mut self, op: Op, operands: &[u32], id: Id) {
        if self.find_type(op, operands).is_none() {
            self.interned.insert((op, UNTYPED, operands), id);
        }
    }

    /// The id of a type, which is defined at its first use.
    #[inline(always)]
    pub fn intern_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.find_type(op, operands).unwrap_or_else(|| self.first_use(op, None, operands))
    }

    /// The id of a constant, which is defined at its first use.
    #[inline(always)]
    pub fn intern(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.interned.find((op, ty, operands)).unwrap_or_else(|| self.first_use(op, Some(ty), operands))
    }

    #[inline(never)]
    fn first_use(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        self.interned.insert((op, ty.unwrap_or(UNTYPED), operands), self.bound());
        match ty {
            Some(ty) => self.global(op, ty, operands),
            None => self.new_type(op, operands),
        }
    }

    pub fn capability(&mut self, capability: u32) {
        if let Err(place) = self.capabilities.binary_search(&capability) {
            self.capabilities.insert(place, capability);
        }
    }

    /// In the order of their numbers.
    pub fn capabilities(&self) -> &[u32] {
        &self.capabilities
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|known| known == name)
    }

    pub fn has_capability(&self, capability: u32) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn extension(&mut self, name: impl Into<Cow<'static, str>>) {
        self.extensions.insert(name.into());
    }

    /// Adds a decoration; a repeated one counts once.
    pub fn add_decoration(&mut self, op: Op, target: Id, operands: &[u32]) {
        self.decorations.push(crate::joined(&[target, op.0.into()], operands));
    }

    /// Each decoration so far, as its opcode, its target and its other operands.
    pub fn decorations(&self) -> impl Iterator<Item = (Op, Id, &[u32])> {
        self.decorations.iter().map(|words| (Op(words[1] as u16), words[0], &words[2..]))
    }

    /// Starts a function, whose `OpFunction` and parameters are then added to its head.
    pub fn function(&mut self) -> FunctionId {
        self.functions.push(Function::default());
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
        self.head_runs.resume(&mut self.functions[function.0 as usize].locals, self.buffers[HEADS].len());
        self.write(HEADS, op, Gives::Value { ty, id }, operands);
    }

    /// Adds an instruction ahead of a function's first block.
    pub fn add_to_head(&mut self, function: FunctionId, op: Op, ty: Id, id: Id, operands: &[u32]) {
        self.head_runs.resume(&mut self.functions[function.0 as usize].head, self.buffers[HEADS].len());
        self.write(HEADS, op, Gives::Value { ty, id }, operands);
    }

    /// A block with a new label. It is written only if control can reach it, or a construct needs it.
    pub fn new_block(&mut self) -> BlockId {
        let label = self.new_id();
        self.add_block(label)
    }

    fn add_block(&mut self, label: Id) -> BlockId {
        self.blocks.push(Block { label, ..Block::default() });
        self.graph.add_block()
    }

    pub fn label(&self, block: BlockId) -> Id {
        self.blocks[block.0 as usize].label
    }

    pub fn append(&mut self, block: BlockId, op: Op, gives: Gives, operands: &[u32]) {
        let Block { code, last, .. } = &mut self.blocks[block.0 as usize];
        *last = op;
        self.code_runs.resume(code, self.buffers[CODE].len());
        self.write(CODE + block.0 as usize, op, gives, operands);
    }

    /// [`Self::append`] under a new id, by a shorter way for the instructions with one or two operands.
    #[inline]
    pub fn append_value(&mut self, block: BlockId, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.bound();
        let (&[first] | &[first, _]) = operands else {
            self.new_id();
            self.append(block, op, Gives::Value { ty, id }, operands);
            return id;
        };
        let words = &mut self.buffers[CODE];
        let Block { code, last, .. } = &mut self.blocks[block.0 as usize];
        let count = operands.len();
        let first_operand = words.len() + WORDS_BEFORE_OPERANDS;
        *last = op;
        self.code_runs.resume(code, words.len());
        // As in `write`, a fixed number of words is copied. A single operand is there twice, until the truncation.
        words.extend_from_slice(&[first_word(op, WORDS_BEFORE_OPERANDS + count), ty, id, first, operands[count - 1]]);
        words.truncate(first_operand + count);
        let operand_count = count as u16;
        let first_operand = first_operand as u32;
        let ty = NonZero::new(ty);
        self.definitions.push(Definition { op, operand_count, ty, owner: CODE as u32 + block.0, first_operand });
        id
    }

    /// If an `op` in another block defines the first operand of `id`, the finished module repeats it before `id`.
    pub fn keep_beside_operand(&mut self, id: Id, op: Op) {
        let Some(operand) = self.find_operand(id, 0) else { return };
        if self.op(operand) == op && self.definitions[operand as usize].owner != self.definitions[id as usize].owner {
            self.repeats.push((id, operand));
        }
    }

    /// Records that `from` branches to `to`. The order of a block's edges decides the order of blocks.
    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self.graph.add_edge(from, to);
    }

    /// Records that a block heads a selection or, with a continue target, a loop.
    pub fn set_merge(&mut self, header: BlockId, merge: BlockId, continue_target: Option<BlockId>) {
        self.graph.set_merge(header, merge, continue_target);
    }

    pub fn has_predecessor(&self, block: BlockId) -> bool {
        self.graph.has_predecessor(block)
    }

    pub fn is_terminated(&self, block: BlockId) -> bool {
        self.blocks[block.0 as usize].last.ends_block()
    }

    /// The instructions of every block, reachable or not, and of the local variables.
    pub fn code(&self) -> impl Iterator<Item = crate::Instruction<'_>> {
        self.buffers[HEADS..].iter().flat_map(|words| Instructions::new(words))
    }
}
