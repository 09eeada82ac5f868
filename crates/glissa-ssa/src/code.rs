//! A list of instructions with their operands: a function's body, or the declarations of a module.

use std::ops::{Index, IndexMut, Range};

use glissa_spirv::Op;

use crate::{Inst, InstId, Opcode, Value};

/// Values and literals lie in two shared lists. So a pass that maps an instruction's values need not tell them apart,
/// and copying a body takes three allocations.
#[derive(Clone, Default)]
pub struct Code {
    rows: Vec<Row>,
    values: Vec<Value>,
    /// Each run of literals follows its length.
    literals: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Row {
    inst: Inst,
    first_value: u32,
    value_count: u32,
    /// Zero if it has no literals.
    first_literal: u32,
}

impl Row {
    #[inline]
    fn values(&self) -> Range<usize> {
        self.first_value as usize..self.first_value as usize + self.value_count as usize
    }
}

impl Code {
    pub fn with_capacity(instructions: usize) -> Code {
        let mut code = Code::default();
        code.clear_for(instructions);
        code
    }

    /// Leaves no instructions, and room for so many.
    pub fn clear_for(&mut self, instructions: usize) {
        self.rows.clear();
        self.values.clear();
        self.literals.clear();
        self.rows.reserve(instructions);
        self.values.reserve(instructions * 2);
        self.literals.reserve(instructions);
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The position that the next instruction gets.
    #[inline]
    pub fn end(&self) -> InstId {
        InstId::new(self.rows.len())
    }

    /// Every position, in order.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = InstId> + Clone + use<> {
        InstId::FIRST.until(self.end())
    }

    /// Every instruction with its position, in order.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self.rows.iter().enumerate().map(|(index, row)| (InstId::new(index), &row.inst))
    }

    /// Past the end it is `Erased`, so that a pass can look ahead without a test of the length.
    #[inline]
    pub fn op(&self, at: InstId) -> Opcode {
        self.rows.get(at.index()).map_or(Opcode::Erased, |row| row.inst.op)
    }

    /// The operands that are not literals, in SPIR-V's order.
    #[inline]
    pub fn operands(&self, at: InstId) -> &[Value] {
        &self.values[self.rows[at.index()].values()]
    }

    #[inline]
    pub(crate) fn operands_mut(&mut self, at: InstId) -> &mut [Value] {
        &mut self.values[self.rows[at.index()].values()]
    }

    /// The literal operands, in SPIR-V's order.
    #[inline]
    pub fn literals(&self, at: InstId) -> &[u32] {
        match self.rows[at.index()].first_literal as usize {
            0 => &[],
            first => &self.literals[first..first + self.literals[first - 1] as usize],
        }
    }

    pub(crate) fn literals_mut(&mut self, at: InstId) -> &mut [u32] {
        let length = self.literals(at).len();
        &mut self.literals[self.rows[at.index()].first_literal as usize..][..length]
    }

    /// The positions of a function's parameters, which come first in its body.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = InstId> + use<> {
        let count = self.rows.iter().take_while(|row| row.inst.op == Op::FunctionParameter).count();
        InstId::FIRST.until(InstId::new(count))
    }

    /// Adds an instruction that has no literals.
    #[inline]
    pub fn push(&mut self, inst: Inst, operands: &[Value]) -> InstId {
        self.push_with(inst, operands.iter().copied(), &[])
    }

    #[inline]
    pub fn push_with(&mut self, inst: Inst, operands: impl IntoIterator<Item = Value>, literals: &[u32]) -> InstId {
        let first_value = self.values.len();
        self.values.extend(operands);
        let value_count = (self.values.len() - first_value) as u32;
        let first_literal = if literals.is_empty() { 0 } else { self.push_literals(literals) };
        let at = self.end();
        self.rows.push(Row { inst, first_value: first_value as u32, value_count, first_literal });
        at
    }

    #[inline]
    fn push_literals(&mut self, literals: &[u32]) -> u32 {
        let first = self.literals.len() + 1;
        // So few words are not worth a call of `memcpy`.
        match *literals {
            [only] => self.literals.extend([1, only]),
            [one, other] => self.literals.extend([2, one, other]),
            _ => self.literals.extend(std::iter::once(literals.len() as u32).chain(literals.iter().copied())),
        }
        first as u32
    }

    /// Adds an instruction of another body, with each of its values replaced.
    #[inline]
    pub fn push_mapped(&mut self, inst: Inst, from: &Code, at: InstId, map: impl FnMut(Value) -> Value) -> InstId {
        self.push_with(inst, from.operands(at).iter().copied().map(map), from.literals(at))
    }

    /// Puts another instruction in a position. What used the old result now uses the new one.
    pub fn replace(&mut self, at: InstId, inst: Inst, operands: &[Value], literals: &[u32]) {
        self.push_with(inst, operands.iter().copied(), literals);
        self.rows.swap_remove(at.index());
    }

    /// Removes an instruction whose result nothing uses.
    pub fn erase(&mut self, at: InstId) {
        let inst = Inst::without_result(Opcode::Erased);
        self.rows[at.index()] = Row { inst, first_value: 0, value_count: 0, first_literal: 0 };
    }

    /// Drops what was erased at the end.
    pub fn trim(&mut self) {
        while self.rows.pop_if(|row| row.inst.op == Opcode::Erased).is_some() {}
    }

    /// Removes the instructions that are not kept, and closes the gaps. `rename` gives the new value for each use of a
    /// result, by its old position.
    #[inline]
    pub fn compact(&mut self, is_kept: impl Fn(InstId) -> bool, mut rename: impl FnMut(InstId) -> Value) {
        let mut kept = 0;
        for at in self.ids().filter(|&at| is_kept(at)) {
            let row = self.rows[at.index()];
            for operand in &mut self.values[row.values()] {
                if let Some(used) = operand.as_inst() {
                    *operand = rename(used);
                }
            }
            self.rows[kept] = row;
            kept += 1;
        }
        self.rows.truncate(kept);
    }
}

impl Index<InstId> for Code {
    type Output = Inst;

    #[inline]
    fn index(&self, at: InstId) -> &Inst {
        &self.rows[at.index()].inst
    }
}

impl IndexMut<InstId> for Code {
    #[inline]
    fn index_mut(&mut self, at: InstId) -> &mut Inst {
        &mut self.rows[at.index()].inst
    }
}
