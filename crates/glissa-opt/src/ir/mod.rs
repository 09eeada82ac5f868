//! The optimiser's own form of a module: values, instructions, and lists of them.

pub mod annotations;
pub mod constants;
pub mod effects;
pub mod flow;
pub mod module;
pub mod types;

use glissa_spirv::{Literals, Op};

pub use annotations::{Marks, Note, NoteId};
pub use effects::Effect;
pub use module::{Function, Memory, Module};
pub use types::{Kind, Scalar};

/// An operand. Unless its instruction says that it is a literal, it is the position of a global or of an instruction in
/// the same function. Types, constants, functions and all variables, even local ones, are globals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value(pub u32);

pub type Operands = smallvec::SmallVec<[Value; 8]>;

impl Value {
    /// The first global, which is an `OpNop`.
    pub const NONE: Value = Value(0);
    const LOCAL: u32 = 1 << 31;

    pub fn local(position: usize) -> Value {
        Value(position as u32 | Value::LOCAL)
    }

    pub fn is_local(self) -> bool {
        self.0 & Value::LOCAL != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !Value::LOCAL) as usize
    }

    pub fn is_some(self) -> bool {
        self != Value::NONE
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Inst {
    pub op: Op,
    pub literals: Literals,
    /// In a function, an instruction has a result if it has a type.
    pub ty: Value,
    pub marks: Marks,
    pub note: NoteId,
    pub(crate) start: u32,
    pub(crate) count: u32,
}

impl Inst {
    pub fn new(op: Op, ty: Value) -> Inst {
        Inst { op, ty, ..Inst::default() }
    }

    /// Its operands from `first` on are literals.
    pub fn literals_from(self, first: u32) -> Inst {
        Inst { literals: !0 << first, ..self }
    }

    pub fn with_literals(self, literals: Literals) -> Inst {
        Inst { literals, ..self }
    }

    pub fn with_marks(self, marks: Marks) -> Inst {
        Inst { marks, ..self }
    }

    pub fn with_note(self, note: NoteId) -> Inst {
        Inst { note, ..self }
    }

    /// Another way to compute the same result, from operands that are all values.
    pub fn becomes(self, op: Op) -> Inst {
        Inst { op, literals: 0, ..self }
    }

    #[inline]
    pub fn is_literal(&self, operand: usize) -> bool {
        self.literals >> operand.min(Literals::BITS as usize - 1) & 1 != 0
    }
}

/// A function's body, or the globals.
#[derive(Clone, Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    operands: Vec<Value>,
}

impl Code {
    pub fn with_capacity(instructions: usize) -> Code {
        Code { insts: Vec::with_capacity(instructions), operands: Vec::with_capacity(instructions * 2) }
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn reserve(&mut self, instructions: usize) {
        self.insts.reserve(instructions);
        self.operands.reserve(instructions * 2);
    }

    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
    }

    /// The opcode at a position, or `OpNop` past the end.
    #[inline]
    pub fn op(&self, position: usize) -> Op {
        self.insts.get(position).map_or(Op::Nop, |inst| inst.op)
    }

    #[inline]
    pub fn operands(&self, inst: &Inst) -> &[Value] {
        &self.operands[inst.start as usize..][..inst.count as usize]
    }

    #[inline]
    pub fn operands_mut(&mut self, position: usize) -> &mut [Value] {
        let inst = &self.insts[position];
        &mut self.operands[inst.start as usize..][..inst.count as usize]
    }

    #[inline]
    pub fn get(&self, position: usize) -> (Inst, &[Value]) {
        let inst = self.insts[position];
        (inst, self.operands(&inst))
    }

    /// The operands that are not literals.
    #[inline]
    pub fn uses(&self, inst: Inst) -> impl Iterator<Item = Value> {
        self.operands(&inst).iter().enumerate().filter(move |(index, _)| !inst.is_literal(*index)).map(|row| *row.1)
    }

    #[inline]
    pub fn push(&mut self, inst: Inst, operands: &[Value]) -> Value {
        self.push_each(inst, operands.iter().copied())
    }

    #[inline]
    pub fn push_each(&mut self, inst: Inst, operands: impl Iterator<Item = Value>) -> Value {
        let start = self.operands.len();
        self.operands.extend(operands);
        self.insts.push(Inst { start: start as u32, count: (self.operands.len() - start) as u32, ..inst });
        Value::local(self.insts.len() - 1)
    }

    /// Adds an instruction whose operands, apart from literals, go through `map`.
    #[inline]
    pub fn push_mapped(&mut self, inst: Inst, operands: &[Value], mut map: impl FnMut(Value) -> Value) -> Value {
        if inst.literals == 0 {
            return self.push_each(inst, operands.iter().map(|&operand| map(operand)));
        }
        let mapped = |(index, &operand)| if inst.is_literal(index) { operand } else { map(operand) };
        self.push_each(inst, operands.iter().enumerate().map(mapped))
    }

    pub fn replace(&mut self, position: usize, inst: Inst, operands: &[Value]) {
        self.push(inst, operands);
        self.insts.swap_remove(position);
    }

    pub fn erase(&mut self, position: usize) {
        self.insts[position] = Inst::default();
    }

    /// Replaces the local values among the operands of some instructions.
    #[inline]
    pub fn rename(&mut self, is_wanted: impl Fn(usize) -> bool, mut rename: impl FnMut(&[Inst], Value) -> Value) {
        for (_, inst) in self.insts.iter().enumerate().filter(|row| is_wanted(row.0)) {
            for (index, operand) in self.operands[inst.start as usize..][..inst.count as usize].iter_mut().enumerate() {
                if operand.is_local() && !inst.is_literal(index) {
                    *operand = rename(&self.insts, *operand);
                }
            }
        }
    }

    /// Drops what was erased at the end.
    pub fn trim(&mut self) {
        while self.insts.pop_if(|inst| inst.op == Op::Nop).is_some() {}
    }

    /// The phis that follow the marker at a position.
    pub fn phis_after(&self, marker: usize) -> std::ops::Range<usize> {
        marker + 1..marker + 1 + self.insts[marker + 1..].iter().take_while(|inst| inst.op == Op::Phi).count()
    }
}

/// A hash of an instruction, for finding its duplicates.
#[inline]
pub fn hash(op: Op, ty: Value, operands: &[Value]) -> u64 {
    let mix = |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = operands.iter().fold(mix(u64::from(op.0) << 9, ty.0), |hash, operand| mix(hash, operand.0));
    hash ^ hash >> 32
}
