//! Loads and stores that stay in memory. A load reuses an earlier load or store of its pointer if nothing between them
//! may have written there. A store erases the one before it if nothing can have seen that.
//!
//! Memory is divided into *alias classes*, and each has a version that changes with every write to it. The walk meets
//! everything that can run between two instructions in between them, unless a loop has begun. So the head of a loop
//! counts as a write to all classes, and an equal version then means that the memory is as it was.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{MemoryAccess, StorageClass};
use glissa_ssa::{Decorations, Inst, InstId, Memory, Value, hash_instruction};

use super::components::{Component, PendingStores};
use super::usage::{Placement, Usage};
use crate::builder::Builder;
use crate::value_table::Version;

/// Each of these is an alias class. After them, each local that does not escape is one of its own.
const SHARED_CLASSES: [Memory; 5] =
    [Memory::Buffer, Memory::Workgroup, Memory::Output, Memory::Escaped, Memory::Payload];
/// The class of `Memory::Buffer`. Images may be the same memory as buffers.
const IMAGES: usize = 0;

#[derive(Default)]
pub struct MemoryVersions {
    /// The latest version. Each event takes the next.
    latest: Version,
    /// When the current block began, and when the last loop did.
    block_start: Version,
    loop_start: Version,
    /// When something last may have written to all of the shared classes, as a call or a barrier may.
    written_anywhere: Version,
    classes: Vec<AliasClass>,
    pending: PendingStores,
}

#[derive(Clone, Copy, Default)]
struct AliasClass {
    written: Version,
    /// The last store, while no load can have seen it.
    unseen_store: Option<InstId>,
}

/// Where a pointer points.
#[derive(Clone, Copy)]
struct Location {
    memory: Memory,
    /// Constant memory needs none, and volatile memory has none.
    class: Option<usize>,
}

impl Location {
    #[inline]
    fn of(b: &Builder, usage: &Usage, pointer: Value) -> Location {
        let root = b.code.root(pointer);
        let mut memory = b.module.memory_at(&b.code, root);
        if let (Memory::Function | Memory::Private, Some(variable)) = (memory, root.as_variable()) {
            let is_table = memory == Memory::Function && b.module[variable].initializer.is_some();
            memory = match usage.local_of(root) {
                _ if is_table => Memory::Constant,
                Some(index) if usage.locals[index].placement == Placement::Memory => {
                    return Location { memory, class: Some(SHARED_CLASSES.len() + index) };
                }
                _ => Memory::Escaped,
            };
        }
        Location { memory, class: SHARED_CLASSES.iter().position(|&class| class == memory) }
    }
}

/// Whether the memory operands of a load or a store say no more than how it is aligned and cached.
fn is_ordinary(literals: &[u32]) -> bool {
    let harmless = MemoryAccess::Aligned | MemoryAccess::Nontemporal;
    literals.first().is_none_or(|&mask| MemoryAccess(mask).without(harmless) == MemoryAccess::None)
}

impl MemoryVersions {
    pub fn reset(&mut self, locals: usize) {
        self.latest = Version::ALWAYS;
        self.begin_loop();
        self.block_start = self.latest;
        self.classes.clear();
        self.classes.resize(SHARED_CLASSES.len() + locals, AliasClass::default());
    }

    fn next_version(&mut self) -> Version {
        self.latest = self.latest.next();
        self.latest
    }

    pub fn begin_block(&mut self) {
        self.block_start = self.next_version();
    }

    pub fn begin_loop(&mut self) {
        self.loop_start = self.next_version();
        self.written_anywhere = self.loop_start;
    }

    pub fn write_anywhere(&mut self) {
        self.written_anywhere = self.next_version();
    }

    /// A version that holds until the block ends.
    pub fn of_block(&self) -> Version {
        self.block_start
    }

    /// A version that holds until an image may have changed.
    pub fn of_images(&self) -> Version {
        self.of_class(Some(IMAGES))
    }

    fn of_class(&self, class: Option<usize>) -> Version {
        let Some(class) = class else { return Version::ALWAYS };
        // No call or barrier reaches a local that does not escape.
        let is_shared = class < SHARED_CLASSES.len();
        self.classes[class].written.max(if is_shared { self.written_anywhere } else { self.loop_start })
    }

    /// A version that holds until something may have written where a pointer points.
    pub fn version_at(&self, b: &Builder, usage: &Usage, pointer: Value) -> Version {
        self.of_class(Location::of(b, usage, pointer).class)
    }

    /// The pointer of a value and the version of its memory, if the value is a plain load that would still give the
    /// same.
    pub fn source_if_current(&self, b: &Builder, usage: &Usage, value: Value) -> Option<(Value, Version)> {
        let load = value.as_inst()?;
        let &[pointer] = b.made_by(value, Op::Load)? else { return None };
        let version = self.version_at(b, usage, pointer);
        let is_plain =
            b.code.literals(load).is_empty() && !b.definition(pointer).decorations.has(Decorations::NON_UNIFORM);
        let is_current = is_plain && earlier_access(b, &b.code[load], pointer, version) == Some(load);
        is_current.then_some((pointer, version))
    }

    pub fn load(&mut self, b: &mut Builder, usage: &Usage, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        let pointer = operands[0];
        let location = Location::of(b, usage, pointer);
        if location.memory == Memory::Volatile || !is_ordinary(literals) {
            // It may wait for another invocation, after which other memory has changed too.
            self.write_anywhere();
            let inst = inst.with_decorations(inst.decorations.with(Decorations::VOLATILE));
            return b.code.push_with(inst, operands.iter().copied(), literals).into();
        }
        // The writer loads a handle again in each block that uses it, but only from memory that cannot change.
        let is_fixed_in_block = location.memory != Memory::Constant && b.module[inst.ty].contents.has_handle;
        let may_merge = !inst.decorations.has_others() && !is_fixed_in_block;
        let version = self.of_class(location.class);
        if may_merge {
            if let Some(access) = earlier_access(b, &inst, pointer, version) {
                let value = accessed_value(b, access);
                return b.keep_non_uniform(&inst, value);
            }
            if literals.is_empty()
                && let Some(value) = self.load_component(b, usage, inst, pointer, location)
            {
                return value;
            }
        }
        if let Some(class) = location.class {
            self.classes[class].unseen_store = None;
        }
        let load = b.code.push_with(inst, operands.iter().copied(), literals);
        if may_merge {
            b.table.insert(access_hash(pointer), version, load);
        }
        load.into()
    }

    /// Loads a component by way of its vector. That of an output must be known already. That of an input is loaded, so
    /// that one load serves all its components.
    fn load_component(
        &mut self,
        b: &mut Builder,
        usage: &Usage,
        inst: Inst,
        pointer: Value,
        location: Location,
    ) -> Option<Value> {
        let is_input = location.memory == Memory::Constant
            && b.module.storage_class(b.type_of(pointer)) == Some(StorageClass::Input);
        // An input counts only if the variable itself is the vector.
        let is_of_input = is_input && matches!(b.parts(pointer)?.operands, [_variable, _component]);
        if !is_of_input && location.memory != Memory::Output {
            return None;
        }
        let component = Component::of(b, pointer)?;
        let whole = inst.with_type(component.vector_type);
        let vector = match earlier_access(b, &whole, component.vector, self.of_class(location.class)) {
            Some(access) => accessed_value(b, access),
            None if is_of_input => self.load(b, usage, whole, &[component.vector], &[]),
            None => return None,
        };
        Some(b.extract(inst, vector, &[component.index]))
    }

    pub fn store(&mut self, b: &mut Builder, usage: &Usage, inst: Inst, operands: &[Value], literals: &[u32]) {
        let pointer = operands[0];
        let value = operands[1];
        let Location { memory, class } = Location::of(b, usage, pointer);
        // A volatile store may let another invocation go on, which then writes.
        let Some(class) = class else {
            b.code.push_with(inst, operands.iter().copied(), literals);
            return self.write_anywhere();
        };
        // Whether a load gets back what was stored. A buffer may drop a store that is out of bounds. `FPRoundingMode`
        // allows a value no use but its store.
        let is_readable = !matches!(memory, Memory::Buffer | Memory::Payload)
            && is_ordinary(literals)
            && !b.definition(value).decorations.has_others();
        if !is_readable {
            b.code.push_with(inst, operands.iter().copied(), literals);
            self.classes[class] = AliasClass { written: self.next_version(), unseen_store: None };
            return;
        }

        let unseen_store = self.erasable_store(class);
        let component = if memory == Memory::Output && literals.is_empty() { Component::of(b, pointer) } else { None };
        if let Some(earlier) = unseen_store
            && let &[earlier_pointer, earlier_value] = b.code.operands(earlier)
        {
            if earlier_pointer == pointer {
                b.code.erase(earlier);
            } else if let Some(component) = component
                && component.vector == earlier_pointer
                && b.code.literals(earlier).is_empty()
            {
                // The vector has just been stored. Store it again with the new component, which erases that.
                let insertion = Inst::new(Op::CompositeInsert, component.vector_type).with_debug(inst.debug);
                let vector = b.insert(insertion, value, earlier_value, &[component.index]);
                return self.store(b, usage, inst, &[earlier_pointer, vector], &[]);
            }
        }

        let store = b.code.push_with(inst, operands.iter().copied(), literals);
        let written = self.next_version();
        // Other invocations may see workgroup memory at any time.
        let unseen = if memory == Memory::Workgroup { None } else { Some(store) };
        self.classes[class] = AliasClass { written, unseen_store: unseen };

        // Only an unbroken run of stores to components is gathered.
        if memory == Memory::Output && (unseen_store.is_none() || component.is_none()) {
            self.pending = PendingStores::default();
        }
        if let Some(component) = component
            && let Some(vector) = self.pending.add(b, component, store)
        {
            return self.store(b, usage, inst, &[component.vector, vector], &[]);
        }
        b.table.insert(access_hash(pointer), written, store);
    }

    /// The last store to a class, if nothing can have seen it. One in an earlier block may be the last on another path,
    /// and one before a call may have been seen by the callee.
    #[inline]
    fn erasable_store(&self, class: usize) -> Option<InstId> {
        let AliasClass { written, unseen_store } = self.classes[class];
        if written > self.block_start.max(self.written_anywhere) { unseen_store } else { None }
    }
}

/// Loads and stores of one pointer have one hash, so that a load finds either.
fn access_hash(pointer: Value) -> u64 {
    hash_instruction(&Inst::without_result(Op::Load), &[pointer], &[])
}

/// A load like this one, or a store, that has the pointer, dominates, and is of this version.
#[inline]
fn earlier_access(b: &Builder, load: &Inst, pointer: Value, version: Version) -> Option<InstId> {
    b.table.find(access_hash(pointer), version, |at| {
        let other = &b.code[at];
        let is_like = other.op == Op::Store
            || other.op == Op::Load && other.ty == load.ty && other.decorations == load.decorations;
        is_like && b.code.operands(at)[0] == pointer
    })
}

/// What a load loaded, or a store stored.
fn accessed_value(b: &Builder, access: InstId) -> Value {
    if b.code[access].op == Op::Store { b.code.operands(access)[1] } else { access.into() }
}
