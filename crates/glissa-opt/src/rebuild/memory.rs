//! Loads and stores that stay in memory. A load repeats another only if nothing between them may have written there.
//!
//! The walk meets everything that can run between two instructions in between them, unless a loop has begun. So a clock
//! that ticks at each write and at each loop's head tells whether memory is as it was.

use glissa_spirv::{MemoryAccess, Op, StorageClass};

use super::components::{Component, Pending};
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
    pending: Pending,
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

pub fn memory_behind(module: &Module, code: &Code, root: Value) -> Memory {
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

pub fn is_written_by_others(module: &Module, code: &Code, pointer: Value) -> bool {
    let memory = memory_behind(module, code, root(code, pointer));
    matches!(memory, Memory::Buffer | Memory::Workgroup | Memory::Output | Memory::Coherent | Memory::Volatile)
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

    /// The same until something may have written where a pointer points.
    pub fn moment_of(&self, b: &Builder, survey: &Survey, pointer: Value) -> u32 {
        Clocks::locate(b, survey, pointer).1.map_or(0, |region| self.moment(region))
    }

    /// That of a value's pointer, if the value is a plain load that would still give the same.
    pub fn moment_if_current(&self, b: &Builder, survey: &Survey, load: Value) -> Option<u32> {
        let (Op::Load, &[pointer]) = b.view(load) else { return None };
        let moment = self.moment_of(b, survey, pointer);
        let is_plain = b.definition(pointer).0.marks.of_copy().is_plain();
        (is_plain && known_access(b, b.definition(load).0, pointer, moment) == Some(load)).then_some(moment)
    }

    pub fn load(&mut self, b: &mut Builder, survey: &Survey, inst: Inst, operands: &[Value]) -> Value {
        let (pointer, (memory, region)) = (operands[0], Clocks::locate(b, survey, operands[0]));
        if !is_ordinary(&operands[1..]) || matches!(memory, Memory::Coherent | Memory::Volatile) {
            // It may wait for another invocation, after which other memory has changed too.
            self.write_anywhere();
            return b.code.push(inst.with_marks(inst.marks.with(Marks::PINNED)), operands);
        }
        // The writer loads a descriptor again in each block that uses it. It cannot do so from memory that may change.
        if inst.marks.has_others() || memory != Memory::Constant && b.module.facts(inst.ty).layout.has_handle {
            region.into_iter().for_each(|region| self.regions[region].unseen = Value::NONE);
            return b.code.push(inst, operands);
        }
        let moment = region.map_or(0, |region| self.moment(region));
        if let Some(access) = known_access(b, inst, pointer, moment) {
            let value = content(b, access);
            return b.keep_non_uniform(inst, value);
        }
        let is_input =
            memory == Memory::Constant && b.module.storage_class(b.type_of(pointer)) == Some(StorageClass::Input);
        if (memory == Memory::Output || is_input && b.view(pointer).1.len() == 2)
            && operands.len() == 1
            && let Some(component) = Component::of(b, pointer)
        {
            let whole = Inst { ty: component.ty, ..inst };
            let vector = match known_access(b, whole, component.vector, moment) {
                None if is_input => Some(self.load(b, survey, whole, &[component.vector])),
                access => access.map(|access| content(b, access)),
            };
            if let Some(vector) = vector {
                return component.extract(b, inst, vector);
            }
        }
        region.into_iter().for_each(|region| self.regions[region].unseen = Value::NONE);
        let load = b.code.push(inst, operands);
        b.known.insert(access_hash(pointer, moment), moment, load);
        load
    }

    pub fn store(&mut self, b: &mut Builder, survey: &Survey, inst: Inst, operands: &[Value]) {
        let (pointer, (memory, region)) = (operands[0], Clocks::locate(b, survey, operands[0]));
        // A buffer may drop a store that is out of bounds. `FPRoundingMode` allows a value no use but its store.
        let is_transparent = !matches!(memory, Memory::Buffer | Memory::Other)
            && is_ordinary(&operands[2..])
            && !b.definition(operands[1]).0.marks.has_others();
        let Some(index) = region.filter(|_| is_transparent) else {
            b.code.push(inst, operands);
            let written = self.tick();
            return match region {
                Some(index) => self.regions[index] = Region { written, unseen: Value::NONE },
                None => self.anywhere = written,
            };
        };
        let last = self.regions[index];
        let unseen = if last.written > self.block.max(self.anywhere) { last.unseen } else { Value::NONE };
        let component = if memory == Memory::Output && operands.len() == 2 { Component::of(b, pointer) } else { None };
        match (b.definition(unseen).1, component) {
            (&[earlier, ..], _) if earlier == pointer => b.code.erase(unseen.index()),
            (&[earlier, vector], Some(component)) if earlier == component.vector => {
                let insertion = Inst::new(Op::CompositeInsert, component.ty).literals_from(2).with_note(inst.note);
                let vector = b.make(insertion, &[operands[1], vector, Value(component.index)]);
                return self.store(b, survey, inst, &[earlier, vector]);
            }
            _ => {}
        }
        let (store, written) = (b.code.push(inst, operands), self.tick());
        self.regions[index] = Region { written, unseen: if memory == Memory::Workgroup { Value::NONE } else { store } };
        if memory == Memory::Output && (!unseen.is_some() || component.is_none()) {
            self.pending = Pending::default();
        }
        match component.and_then(|component| Some([component.vector, self.pending.add(b, component, store)?])) {
            Some(whole) => self.store(b, survey, inst, &whole),
            None => b.known.insert(access_hash(pointer, written), written, store),
        }
    }
}

fn access_hash(pointer: Value, moment: u32) -> u32 {
    hash(Op::Load, Value::NONE, &[pointer]) as u32 ^ moment
}

/// A load like this one, or a store, that has the pointer and dominates at this moment.
#[inline]
fn known_access(b: &Builder, load: Inst, pointer: Value, moment: u32) -> Option<Value> {
    b.known.find(access_hash(pointer, moment), moment, |at| match b.code.get(at.index()) {
        (Inst { op: Op::Store, .. }, theirs) => theirs[0] == pointer,
        (other, theirs) => (other.op, other.ty, other.marks) == (Op::Load, load.ty, load.marks) && theirs[0] == pointer,
    })
}

/// What a load loaded, or a store stored.
fn content(b: &Builder, access: Value) -> Value {
    match b.definition(access) {
        (Inst { op: Op::Store, .. }, &[_, stored, ..]) => stored,
        _ => access,
    }
}
