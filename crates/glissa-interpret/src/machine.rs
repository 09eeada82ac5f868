//! Runs one invocation: the values of ids, blocks, branches and calls.

use std::ops::Range;

use glissa_spirv::{Id, Instruction, Op};
use rustc_hash::FxHashSet;

use crate::inputs::{Inputs, hash, mix};
use crate::memory::{Memory, Sharing};
use crate::opaque::Reach;
use crate::program::{EntryPoint, Program};
use crate::scalar::{Format, Scalar, Value};
use crate::trace::{Stop, Trace};
use crate::types::Types;

/// The limits on one value, and on all together.
const MOST_SCALARS: usize = 1 << 20;
const MOST_CELLS: usize = 4 * MOST_SCALARS;
/// Handling a large value counts as several steps.
const SCALARS_PER_STEP: usize = 16;
const DEEPEST_NESTING: usize = 200;

pub type Step<T = ()> = Result<T, Stop>;

pub struct Setting<'a> {
    pub entry: &'a EntryPoint,
    pub inputs: Inputs,
    /// By `SpecId`, the bits that are given and not made up.
    pub specialized: &'a [u64],
    /// The meetings of another invocation of this module.
    pub neighbour: Option<&'a FxHashSet<u64>>,
    /// See [`crate::globals::unmatched`].
    pub unmatched: &'a [u64],
    /// Whether either module has any of the decorations of [`crate::marks`].
    pub has_marks: bool,
    pub steps: usize,
}

/// A call or a loop that is under way.
struct Nest {
    /// The index of its instruction.
    start: usize,
    /// The index of a loop's first label.
    header: usize,
    /// The block after a loop.
    merge: Id,
    round: u64,
    /// As it was when the round began.
    progress: Progress,
}

/// Counts that tell whether a round of a loop did anything but look at what others write.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// Stores and phis that changed a value, and effects.
    pub changes: usize,
    pub shared_reads: usize,
}

pub struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub setting: Setting<'a>,
    pub types: Types,
    pub memory: Memory,
    pub trace: Trace,
    /// The values of ids, and the contents of `Function` and `Private` variables. Nothing recurses, so each has one
    /// place.
    pub cells: Vec<Scalar>,
    /// By id. Its value is at the start; the contents of a variable follow it.
    places: Vec<Option<Range<u32>>>,
    nests: Vec<Nest>,
    pub is_demoted: bool,
    pub progress: Progress,
}

impl<'a> Machine<'a> {
    pub fn run(program: &'a Program<'a>, setting: Setting<'a>) -> Trace {
        let mut machine = Machine {
            program,
            types: Types::new(program.bound()),
            memory: Memory::new(setting.inputs),
            trace: Trace { reached: vec![false; program.instructions.len()], ..Trace::default() },
            cells: Vec::with_capacity(2 * program.bound()),
            places: vec![None; program.bound()],
            nests: Vec::new(),
            is_demoted: false,
            progress: Progress::default(),
            setting,
        };
        match machine.set_up().and_then(|()| machine.call(machine.setting.entry.function, Vec::new(), 0)) {
            Ok(_) => machine.record(Op::Return, Vec::new(), Reach::Shows),
            Err(Stop::Ended) => {}
            Err(stop) => machine.trace.stop = Some(stop),
        }
        machine.trace
    }

    pub fn value(&self, id: Id) -> Step<&[Scalar]> {
        let place = self.places.get(id as usize).and_then(Option::as_ref);
        let place = place.ok_or(Stop::Malformed("an id is used before it has a value", id))?;
        Ok(&self.cells[place.start as usize..place.end as usize])
    }

    pub fn copy(&self, id: Id) -> Step<Value> {
        self.value(id).map(Value::from_slice)
    }

    pub fn scalar(&self, id: Id) -> Step<Scalar> {
        self.value(id)?.first().copied().ok_or(Stop::Malformed("an operand has no value", id))
    }

    pub fn bits(&self, id: Id) -> Step<Option<u64>> {
        self.scalar(id).map(Scalar::bits)
    }

    pub fn format_of(&self, id: Id) -> Format {
        self.types[self.program.type_of(id)].format
    }

    /// The size of a type, if a value of it can be afforded.
    pub fn size(&mut self, ty: Id) -> Step<usize> {
        let size = self.types[ty].size;
        if size > MOST_SCALARS {
            return Err(Stop::Limit("memory"));
        }
        self.spend(size / SCALARS_PER_STEP)?;
        Ok(size)
    }

    pub fn filled(&mut self, ty: Id, scalar: Scalar) -> Step<Value> {
        Ok(Value::from_elem(scalar, self.size(ty)?))
    }

    fn spend(&mut self, steps: usize) -> Step {
        self.trace.steps += steps;
        if self.trace.steps > self.setting.steps { Err(Stop::Limit("steps")) } else { Ok(()) }
    }

    /// Where the value of `instruction` starts, with room for `extra` scalars after it.
    pub fn place(&mut self, instruction: &Instruction, extra: usize) -> Step<usize> {
        let start = self.cells.len();
        let size = self.types[instruction.ty].size;
        match self.places.get_mut(instruction.id as usize) {
            Some(Some(place)) => Ok(place.start as usize),
            Some(_) if start + size + extra > MOST_CELLS => Err(Stop::Limit("memory")),
            Some(place) => {
                *place = Some(start as u32..(start + size) as u32);
                self.cells.resize(start + size + extra, Scalar::Poison);
                Ok(start)
            }
            None => Err(Stop::Malformed("an id is past the bound", instruction.id)),
        }
    }

    pub fn define(&mut self, instruction: &Instruction, value: &[Scalar]) -> Step {
        if value.len() != self.types[instruction.ty].size {
            return Err(Stop::Malformed("a value does not have the size of its type", instruction.id));
        }
        let start = self.place(instruction, 0)?;
        self.cells[start..start + value.len()].copy_from_slice(value);
        Ok(())
    }

    /// Identifies this execution of an instruction among those of other invocations.
    pub fn meeting(&self, instruction: &Instruction) -> u64 {
        mix(hash(self.nests.iter().flat_map(|nest| [nest.start as u64, nest.round])), instruction.offset as u64)
    }

    /// `site` tells the calls of one function apart.
    pub fn call(&mut self, function: Id, arguments: Vec<Value>, site: usize) -> Step<Value> {
        let depth = self.nests.len();
        if depth > DEEPEST_NESTING {
            return Err(Stop::Limit("nesting"));
        }
        let program = self.program;
        let start = program.index_of(function).ok_or(Stop::Malformed("a function is missing", function))? + 1;
        for (parameter, argument) in program.instructions[start..].iter().zip(&arguments) {
            self.define(parameter, argument)?;
        }
        let first = program.instructions.get(start + arguments.len()).filter(|first| first.op == Op::Label);
        let mut label = first.ok_or(Stop::Malformed("a call does not reach a body", function))?.id;
        let mut previous = 0;
        self.nests.push(Nest { start: site, header: 0, merge: 0, round: 0, progress: self.progress });
        loop {
            let start = self.enter(previous, label)?;
            let end = self.block(start)?;
            match self.successor(end)? {
                Some(next) => (previous, label) = (label, next),
                None => {
                    self.nests.truncate(depth);
                    return end.operands.first().map_or(Ok(Value::new()), |&result| self.copy(result));
                }
            }
        }
    }

    /// Gives all the phis of a block their values at once, and then the index of what follows them.
    fn enter(&mut self, previous: Id, label: Id) -> Step<usize> {
        let program = self.program;
        let start = program.index_of(label).ok_or(Stop::Malformed("a block is missing", label))?;
        self.trace.reached[start] = true;
        self.nests.pop_if(|nest| nest.merge == label);
        let phis = program.instructions[start + 1..].iter().take_while(|instruction| instruction.op == Op::Phi);
        let incoming = |phi: &Instruction| {
            let pair = phi.operands.as_chunks().0.iter().find(|[_, from]| *from == previous);
            self.copy(pair.ok_or(Stop::Malformed("a phi lacks a predecessor", phi.id))?[0])
        };
        let values: Vec<Value> = phis.clone().map(incoming).collect::<Step<_>>()?;
        let is_header = self.nests.last().is_some_and(|nest| nest.header == start);
        for (phi, value) in phis.zip(&values) {
            self.progress.changes += usize::from(is_header && self.value(phi.id) != Ok(value));
            self.define(phi, value)?;
        }
        if is_header {
            self.begin_round();
        }
        Ok(start + 1 + values.len())
    }

    /// A round that read shared memory and changed nothing would repeat for ever. So the loop waits for another
    /// invocation, and that now writes.
    fn begin_round(&mut self) {
        let Some(nest) = self.nests.last_mut() else { return };
        let before = std::mem::replace(&mut nest.progress, self.progress);
        if before.changes == self.progress.changes && before.shared_reads < self.progress.shared_reads {
            self.record(Op::LoopMerge, Vec::new(), Reach::Class(Sharing::Shared));
        }
    }

    /// Runs up to the branch or return, and gives that.
    fn block(&mut self, start: usize) -> Step<&'a Instruction<'a>> {
        let program = self.program;
        for (index, instruction) in program.instructions.iter().enumerate().skip(start) {
            self.spend(1)?;
            match (instruction.op, instruction.operands) {
                (Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue, _) => {
                    return Ok(instruction);
                }
                (Op::Unreachable, _) => return Err(Stop::Undefined("reaches OpUnreachable")),
                (Op::Label | Op::Phi | Op::FunctionEnd, _) => break,
                (Op::SelectionMerge, _) => {}
                (Op::LoopMerge, &[merge, ..]) => self.count_round(index, merge),
                (Op::FunctionCall, [function, arguments @ ..]) => {
                    let arguments = arguments.iter().map(|&argument| self.copy(argument)).collect::<Step<_>>()?;
                    let result = self.call(*function, arguments, index)?;
                    self.define(instruction, &result)?;
                }
                _ => {
                    if self.setting.has_marks {
                        self.note_marks(instruction);
                    }
                    let result = self.evaluate(instruction)?;
                    if instruction.id != 0 {
                        self.define(instruction, &result)?;
                    }
                }
            }
        }
        Err(Stop::Malformed("a block has no proper end", program.instructions[start - 1].id))
    }

    /// `index` is that of an `OpLoopMerge`, which begins a loop or its next round.
    fn count_round(&mut self, index: usize, merge: Id) {
        match self.nests.last_mut() {
            Some(nest) if nest.merge == merge => nest.round += 1,
            _ => {
                let header = self.program.block_of(index);
                self.nests.push(Nest { start: index, header, merge, round: 0, progress: self.progress });
                // The first round began before this instruction, so it does not count as a wait.
                self.progress.changes += 1;
            }
        }
    }

    /// The label that a terminator leads to. A return has none.
    fn successor(&self, end: &Instruction) -> Step<Option<Id>> {
        let decided = |id| self.bits(id)?.ok_or(Stop::Undefined("branches on an undefined value"));
        Ok(match (end.op, end.operands) {
            (Op::Branch, &[target]) | (Op::Switch, &[_, target]) => Some(target),
            (Op::BranchConditional, &[condition, yes, no, ..]) => Some(if decided(condition)? != 0 { yes } else { no }),
            (Op::Switch, [selector, default, cases @ ..]) => {
                let value = decided(*selector)?;
                let format = self.format_of(*selector);
                let mut cases = cases.chunks_exact(1 + format.width().div_ceil(32) as usize);
                let target = cases.find_map(|case| match *case {
                    [low, high, target] => (u64::from(high) << 32 | u64::from(low) == value).then_some(target),
                    _ => (format.fit(case[0].into()) == value).then_some(case[1]),
                });
                Some(target.unwrap_or(*default))
            }
            _ => None,
        })
    }

    /// Runs an instruction that is not control flow.
    pub fn evaluate(&mut self, instruction: &Instruction) -> Step<Value> {
        if let Some(result) = self.access(instruction)? {
            return Ok(result);
        }
        if let Some(result) = self.arithmetic(instruction)? {
            return Ok(result);
        }
        match self.composite(instruction)? {
            Some(result) => Ok(result),
            None => self.opaque(instruction),
        }
    }
}
