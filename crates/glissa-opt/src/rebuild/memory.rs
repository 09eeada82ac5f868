//! Loads and stores that stay in memory. A load repeats another only if nothing between them may have written there.
//!
//! The walk meets everything that can run between two instructions in between them, unless a loop has begun. So a clock
//! that ticks at each write and at each loop's head tells whether memory is as it was.

use glissa_spirv::{MemoryAccess, Op, StorageClass};

use super::survey::{Home, Survey};
use crate::builder::Builder;
use crate::ir::{Code, Inst, Marks, Memory, Module, Value, effects, hash};

/// The kinds of `Memory` that have a clock each. Variables with `Home::Memory` come after them.
const KINDS: usize = Memory::Other as usize + 1;

#[derive(Default)]
pub struct Clocks {
    now: u32,
    /// When the current block began, when the last loop began, and when something last may have written anywhere.
    block: u32,
    last_loop: u32,
    anywhere: u32,
    regions: Vec<Region>,
}

#[derive(Clone, Copy, Default)]
struct Region {
    written: u32,
    /// The last store, while nothing can have seen it.
    unseen: Value,
}

/// The variable, or else the first pointer, that a pointer is derived from.
#[inline]
pub fn root(code: &Code, mut pointer: Value) -> Value {
    while pointer.is_local()
        && let (inst, &[base, ..]) = code.get(pointer.index())
        && (effects::is_access_chain(inst.op) || inst.op == Op::CopyObject)
    {
        pointer = base;
    }
    pointer
}

fn memory_behind(module: &Module, code: &Code, root: Value) -> Memory {
    let inst = module.definition(code, root).0;
    let layout = module.facts(module.pointee(inst.ty)).layout;
    match module.storage_class(inst.ty) {
        _ if inst.op == Op::Variable => module.facts(root).memory,
        Some(StorageClass::UniformConstant) => Memory::Constant,
        _ if module.features.has_volatile => Memory::Volatile,
        Some(StorageClass::Function | StorageClass::Private) => Memory::Shared,
        Some(StorageClass::PhysicalStorageBuffer) if !layout.is_coherent => Memory::Buffer,
        _ => Memory::Coherent,
    }
}

/// Whether these operands of a load or a store say no more than how it is aligned and cached.
fn is_ordinary(memory_operands: &[Value]) -> bool {
    memory_operands.first().is_none_or(|mask| mask.0 & !(MemoryAccess::Aligned | MemoryAccess::Nontemporal) == 0)
}

impl Clocks {
    pub fn reset(&mut self, variables: usize) {
        (self.now, self.block, self.last_loop, self.anywhere) = (1, 1, 1, 1);
        self.regions.clear();
        self.regions.resize(KINDS + variables, Region::default());
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    pub fn begin_block(&mut self) {
        self.block = self.tick();
    }

    pub fn begin_loop(&mut self) {
        self.last_loop = self.tick();
        self.anywhere = self.last_loop;
    }

    pub fn write_anywhere(&mut self) {
        self.anywhere = self.tick();
    }

    /// The same until the block ends.
    pub fn block(&self) -> u32 {
        self.block
    }

    /// The same until an image may have changed.
    pub fn images(&self) -> u32 {
        self.moment(Memory::Buffer as usize)
    }

    fn moment(&self, region: usize) -> u32 {
        self.regions[region].written.max(if region < KINDS { self.anywhere } else { self.last_loop })
    }

    /// The kind of memory that a pointer points into, and the index of its clock if it has one.
    #[inline]
    fn locate(b: &Builder, survey: &Survey, pointer: Value) -> (Memory, Option<usize>) {
        let root = root(&b.code, pointer);
        match memory_behind(b.module, &b.code, root) {
            Memory::Function if b.module.initializer(root).is_some() => (Memory::Constant, None),
            Memory::Function | Memory::Private => match survey.root(root) {
                Some(index) if survey.variables[index].home == Home::Memory => (Memory::Function, Some(KINDS + index)),
                _ => (Memory::Shared, Some(Memory::Shared as usize)),
            },
            memory => (memory, Some(memory as usize).filter(|&index| index < KINDS)),
        }
    }

    pub fn load(&mut self, b: &mut Builder, survey: &Survey, inst: Inst, operands: &[Value]) -> Value {
        let (pointer, (memory, region)) = (operands[0], Clocks::locate(b, survey, operands[0]));
        let is_volatile =
            memory == Memory::Volatile || operands.get(1).is_some_and(|it| it.0 & MemoryAccess::Volatile != 0);
        if !is_ordinary(&operands[1..]) || matches!(memory, Memory::Coherent | Memory::Volatile) {
            // It may wait for another invocation, after which other memory has changed too.
            self.write_anywhere();
            return b
                .code
                .push(if is_volatile { inst.with_marks(inst.marks.with(Marks::PINNED)) } else { inst }, operands);
        }
        let moment = region.map_or(0, |region| self.moment(region));
        let hash = hash(Op::Load, Value::NONE, &[pointer]) as u32 ^ moment;
        let is_same = |at: Value| match b.code.get(at.index()) {
            (Inst { op: Op::Store, .. }, theirs) => theirs[0] == pointer,
            (other, theirs) => {
                (other.op, other.ty, other.marks) == (Op::Load, inst.ty, inst.marks) && theirs[0] == pointer
            }
        };
        match b.known.find(hash, moment, is_same).map(|at| (at, b.code.get(at.index()))) {
            Some((_, (Inst { op: Op::Store, .. }, &[_, stored, ..]))) => b.keep_non_uniform(inst, stored),
            Some((load, _)) => load,
            None => {
                region.into_iter().for_each(|region| self.regions[region].unseen = Value::NONE);
                let load = b.code.push(inst, operands);
                b.known.insert(hash, moment, load);
                load
            }
        }
    }

    pub fn store(&mut self, b: &mut Builder, survey: &Survey, inst: Inst, operands: &[Value]) {
        let (pointer, (memory, region)) = (operands[0], Clocks::locate(b, survey, operands[0]));
        let store = b.code.push(inst, operands);
        let Some(index) = region else { return self.write_anywhere() };
        let (last, now) = (self.regions[index], self.tick());
        self.regions[index] = Region { written: now, unseen: Value::NONE };
        // A buffer may drop a store that is out of bounds. `FPRoundingMode` allows a value no use but its store.
        if matches!(memory, Memory::Buffer | Memory::Other)
            || !is_ordinary(&operands[2..])
            || b.definition(operands[1]).0.marks.has_others()
        {
            return;
        }
        b.known.insert(hash(Op::Load, Value::NONE, &[pointer]) as u32 ^ now, now, store);
        if last.unseen.is_some()
            && last.written > self.block.max(self.anywhere)
            && b.definition(last.unseen).1[0] == pointer
        {
            b.code.erase(last.unseen.index());
        }
        if memory != Memory::Workgroup {
            self.regions[index].unseen = store;
        }
    }
}
