//! Looks over a body before it is rebuilt: how it uses each variable of its own, and where its loops lie.

use std::ops::Range;

use glissa_spirv::{MemoryAccess, Op};

use crate::Goal;
use crate::ir::{Code, Marks, Memory, Module, Value, effects, flow};

/// A structure or array with more leaves than this is split only if that takes about one instruction for each access.
const MOST_LEAVES: u16 = 256;
/// The most leaves of a structure that is split although it is only ever stored whole.
const MOST_LEAVES_UNSTORED: u16 = 32;
const DEEPEST_SPLIT: u8 = 8;
/// A split is cheap if it takes this many instructions for each access of the variable.
const CHEAP_SPLIT: usize = 8;

/// Where a variable's content is kept in the new body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// In values: one for each leaf if it is split, and otherwise one for all of it.
    Slots { first: u32, is_split: bool },
    /// It only ever holds one constant, which is indexed at run time.
    Table(Value),
    /// It is a structure, and each member gets a variable of its own.
    Members,
    /// In memory that only its own loads and stores reach.
    Memory,
    /// In memory, and its address goes elsewhere.
    Escaped,
}

pub struct Variable {
    pub global: Value,
    /// That of its content.
    pub ty: Value,
    pub marks: Marks,
    pub home: Home,
    /// Outside these positions, its content does not matter.
    pub life: Range<usize>,
    /// Its only store stores all of it, and comes before every load.
    pub is_stored_once: bool,
    is_indexed: bool,
    /// A pointer is made from it that does not start with a known member.
    is_copied: bool,
    has_parts: bool,
    has_partial_store: bool,
    is_accessed: bool,
    /// How many loads and stores it has, and how many leaves they move in all.
    accesses: u32,
    moved_leaves: u32,
    /// What every store so far has stored, if that is one constant.
    constant: Option<Value>,
    last_load: u32,
    /// The function, its declaration, and the first place that is sure to store all of it, before any load.
    scopes: [Scope; 3],
}

/// A place where a variable may be said to start.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Every access so far lies after it, in its region.
    holds: bool,
    has_nested_store: bool,
    start: u32,
    depth: u32,
    region: u32,
    loop_depth: u32,
    /// One more than the index of the outermost loop that is within the scope and holds the last load.
    last_loop: u32,
}

pub struct Loop {
    pub head: usize,
    pub end: usize,
    pub stores: Range<usize>,
}

#[derive(Default)]
pub struct Survey {
    pub variables: Vec<Variable>,
    pub loops: Vec<Loop>,
    /// The pointers of the stores to variables within loops.
    pub stores: Vec<Value>,
    /// One more than the index of the variable that a global is, and that an instruction points into.
    of_global: Vec<u32>,
    of_local: Vec<u32>,
    /// The positions where the open regions start, and the indices of the open loops.
    regions: Vec<u32>,
    open_loops: Vec<u32>,
    /// For each open region that follows an `ELSE`: where the region before that starts, and where it does itself.
    alternatives: Vec<[u32; 2]>,
}

/// Whether a function has the private variables to itself, apart from those that are `Memory::Shared`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privates {
    Own,
    Shared,
}

impl Privates {
    pub fn owns(self, module: &Module, global: Value) -> bool {
        let memory = module.facts(global).memory;
        memory == Memory::Function || memory == Memory::Private && self == Privates::Own
    }
}

impl Survey {
    /// The index of the variable that a pointer of the old body points into.
    #[inline]
    pub fn root(&self, pointer: Value) -> Option<usize> {
        let table = if pointer.is_local() { &self.of_local } else { &self.of_global };
        (*table.get(pointer.index())? as usize).checked_sub(1)
    }

    pub fn loop_at(&self, head: usize) -> &Loop {
        &self.loops[self.loops.partition_point(|it| it.head < head)]
    }

    pub fn take(&mut self, module: &Module, code: &Code, options: &mut super::Options) {
        let privates = options.privates;
        self.variables.drain(..).for_each(|variable| self.of_global[variable.global.index()] = 0);
        self.of_global.resize(module.global_count(), 0);
        self.of_local.clear();
        self.of_local.resize(code.len(), 0);
        self.loops.clear();
        self.stores.clear();
        self.regions.clear();
        self.regions.push(0);
        for position in 0..code.len() {
            let (inst, operands) = code.get(position);
            let mut others = 0;
            match (inst.op, operands) {
                (op, _) if flow::is_control(op) => {
                    self.control(op, position);
                    continue;
                }
                (flow::DESCRIBE, _) => continue,
                (flow::DECLARE, variables) => {
                    for &global in variables {
                        if let Some(index) =
                            self.find(module, global, privates).filter(|&it| !self.variables[it].is_accessed)
                        {
                            self.variables[index].scopes[1] = self.scope(position);
                        }
                    }
                    continue;
                }
                (Op::Load | Op::Store, &[pointer, ..]) => {
                    others = 1;
                    if let Some(index) = self.find(module, pointer, privates) {
                        self.access(module, index, inst.op, operands, position);
                        let moved = if inst.op == Op::Load { inst.ty } else { module.type_of(code, operands[1]) };
                        let variable = &mut self.variables[index];
                        variable.accesses += 1;
                        variable.moved_leaves =
                            variable.moved_leaves.saturating_add(module.facts(moved).layout.leaves.into());
                        if inst.marks.has_others() {
                            variable.home = Home::Escaped;
                        }
                    }
                }
                (op, &[base, ref indices @ ..]) if effects::is_access_chain(op) || op == Op::CopyObject => {
                    if let Some(index) = self.find(module, base, privates) {
                        self.of_local[position] = index as u32 + 1;
                        let variable = &mut self.variables[index];
                        variable.has_parts = true;
                        if inst.marks.has_others() {
                            variable.home = Home::Escaped;
                        }
                        variable.is_copied |= !base.is_local()
                            && !is_known_part(module, variable.ty, indices.get(..1).unwrap_or(&[Value::NONE]));
                        variable.is_indexed |=
                            !is_known_part(module, module.pointee(module.type_of(code, base)), indices);
                    }
                    continue;
                }
                (op, _) if !effects::may_take_pointer(op) => continue,
                _ => {}
            }
            for operand in code.uses(inst).skip(others) {
                if let Some(index) = self.find(module, operand, privates) {
                    self.variables[index].home = Home::Escaped;
                }
            }
        }
        self.choose_homes(module, options);
    }

    fn control(&mut self, op: Op, position: usize) {
        if flow::separates(op)
            && let Some(ended) = self.regions.pop()
        {
            self.alternatives.pop_if(|&mut [_, start]| start == ended);
            if op == flow::ELSE {
                self.alternatives.push([ended, position as u32 + 1]);
            }
        }
        if flow::opens(op) || flow::separates(op) && op != flow::END {
            self.regions.push(position as u32 + 1);
        }
        if op == flow::LOOP {
            self.open_loops.push(self.loops.len() as u32);
            self.loops.push(Loop { head: position, end: self.regions.len(), stores: self.stores.len()..0 });
        }
        // Until a loop ends, its `end` holds its depth.
        if op == flow::END
            && let Some(index) = self.open_loops.pop_if(|&mut it| self.loops[it as usize].end == self.regions.len() + 1)
        {
            let ended = &mut self.loops[index as usize];
            (ended.end, ended.stores.end) = (position, self.stores.len());
        }
    }

    #[inline(always)]
    fn find(&mut self, module: &Module, pointer: Value, privates: Privates) -> Option<usize> {
        match self.root(pointer) {
            None if privates.owns(module, pointer) => Some(self.add(module, pointer)),
            root => root,
        }
    }

    fn add(&mut self, module: &Module, global: Value) -> usize {
        let function = Scope { holds: true, ..Scope::default() };
        let marks = module.global(global).0.marks;
        self.variables.push(Variable {
            global,
            ty: module.pointee(module.global(global).0.ty),
            marks,
            // The decorations of a phi's variable go back to the phi.
            home: if marks.has(Marks::PINNED) || module.may_vanish(marks) { Home::Memory } else { Home::Escaped },
            life: 0..0,
            is_stored_once: false,
            is_indexed: false,
            is_copied: false,
            has_parts: false,
            has_partial_store: false,
            is_accessed: false,
            accesses: 0,
            moved_leaves: 0,
            constant: module.initializer(global),
            last_load: 0,
            scopes: [function, Scope::default(), Scope::default()],
        });
        self.of_global[global.index()] = self.variables.len() as u32;
        self.variables.len() - 1
    }

    fn scope(&self, start: usize) -> Scope {
        let depth = self.regions.len() - 1;
        let loop_depth = self.open_loops.len() as u32;
        Scope {
            holds: true,
            start: start as u32,
            depth: depth as u32,
            region: self.regions[depth],
            loop_depth,
            ..Scope::default()
        }
    }

    fn access(&mut self, module: &Module, index: usize, op: Op, operands: &[Value], position: usize) {
        let (is_store, is_whole) = (op == Op::Store, !operands[0].is_local());
        if is_store && is_whole && !self.variables[index].is_accessed {
            self.variables[index].scopes[2] = self.scope(position);
        }
        let variable = &mut self.variables[index];
        // Both sides of an `IF` start by storing all of it, as they do with the result of `?:`.
        if let (scope, &[.., outer, inner]) = (&mut variable.scopes[2], &self.regions[..])
            && is_store
            && is_whole
            && scope.holds
            && self.alternatives.last() == Some(&[scope.region, inner])
        {
            *scope = Scope { start: scope.region - 1, depth: scope.depth - 1, region: outer, ..*scope };
            scope.has_nested_store = true;
        }
        if is_store {
            variable.is_stored_once = is_whole && !variable.is_accessed;
        }
        variable.is_accessed = true;
        if operands.get(1 + usize::from(is_store)).is_some_and(|mask| mask.0 & MemoryAccess::Volatile != 0) {
            variable.home = Home::Escaped;
        }
        for scope in variable.scopes.iter_mut().filter(|scope| scope.holds) {
            scope.holds = self.regions.get(scope.depth as usize) == Some(&scope.region);
            if is_store {
                scope.has_nested_store |= self.regions.len() != scope.depth as usize + 1;
            } else {
                scope.last_loop = self.open_loops.get(scope.loop_depth as usize).map_or(0, |index| index + 1);
            }
        }
        if !is_store {
            variable.last_load = position as u32;
            return;
        }
        variable.has_partial_store |= !is_whole;
        let stored = if is_whole && module.is_constant(operands[1]) { operands[1] } else { Value::NONE };
        variable.constant =
            Some(if variable.constant.is_none_or(|earlier| earlier == stored) { stored } else { Value::NONE });
        if !self.open_loops.is_empty() {
            self.stores.push(operands[0]);
        }
    }

    fn choose_homes(&mut self, module: &Module, options: &mut super::Options) {
        let mut slots = 0;
        for variable in &mut self.variables {
            let scope = variable.scopes.into_iter().rfind(|scope| scope.holds).unwrap_or_default();
            let last_loop = (scope.last_loop as usize).checked_sub(1).map(|index| self.loops[index].end);
            variable.life = scope.start as usize..last_loop.unwrap_or(variable.last_load as usize + 1);
            variable.is_stored_once &= variable.scopes[2].holds;
            let layout = module.facts(variable.ty).layout;
            let needs_no_phi = !(scope.has_nested_store || layout.is_storage_only && variable.has_parts);
            let is_phi = variable.marks.has(Marks::PINNED);
            let is_memory = variable.is_indexed || !(layout.is_joinable || needs_no_phi || is_phi);
            let is_split = variable.home != Home::Escaped && !is_memory && pays_to_split(module, variable, options);
            // In one piece, each store of a part would copy all of it.
            let is_piecemeal = variable.is_indexed || variable.has_partial_store && layout.depth > 0 && !is_split;
            variable.home = match variable.constant {
                _ if variable.home == Home::Escaped => Home::Escaped,
                Some(constant) if variable.is_indexed && module.is_constant(constant) => Home::Table(constant),
                _ if is_piecemeal && layout.is_joinable && pays_to_separate(module, variable, options) => Home::Members,
                _ if is_piecemeal || is_memory => Home::Memory,
                _ => Home::Slots { first: slots, is_split },
            };
            if let Home::Slots { .. } = variable.home {
                slots += if is_split { layout.leaves.into() } else { 1 };
            }
        }
    }
}

/// Whether each leaf gets a value of its own. A load or a store of a whole aggregate then takes an instruction for each.
fn pays_to_split(module: &Module, variable: &Variable, options: &mut super::Options) -> bool {
    let layout = module.facts(variable.ty).layout;
    if !(1..=DEEPEST_SPLIT).contains(&layout.depth) || !(1..u16::MAX).contains(&layout.leaves) {
        return false;
    }
    let is_small_structure = module.global(variable.ty).0.op == Op::TypeStruct && layout.leaves <= MOST_LEAVES_UNSTORED;
    if !(variable.has_partial_store || is_small_structure && variable.has_parts && layout.is_joinable) {
        return false;
    }
    let cost = usize::from(layout.leaves).max(variable.moved_leaves as usize);
    let is_cheap = cost <= CHEAP_SPLIT * variable.accesses as usize;
    // A handle is of no use in memory.
    let may_grow = layout.leaves <= MOST_LEAVES && (options.goal == Goal::Speed || layout.has_handle);
    // A large member may be one that is only ever copied whole.
    if !is_cheap && layout.leaves > MOST_LEAVES_UNSTORED && layout.is_joinable && is_separable(module, variable) {
        return false;
    }
    (is_cheap || may_grow) && options.spend(cost.saturating_sub(variable.accesses as usize))
}

/// Whether each member of a structure gets a variable of its own.
fn pays_to_separate(module: &Module, variable: &Variable, options: &mut super::Options) -> bool {
    let members = module.global(variable.ty).1.len();
    is_separable(module, variable) && options.spend(members * variable.accesses as usize)
}

fn is_separable(module: &Module, variable: &Variable) -> bool {
    let (ty, members) = module.global(variable.ty);
    ty.op == Op::TypeStruct
        && members.len() <= MOST_LEAVES_UNSTORED.into()
        && !variable.is_copied
        && module.initializer(variable.global).is_none()
}

/// Whether indices lead to a part that a value can stand for: all are constant, but perhaps that of a component.
fn is_known_part(module: &Module, mut ty: Value, indices: &[Value]) -> bool {
    for (count, &index) in (1..).zip(indices) {
        match module.index(index).and_then(|index| module.member_type(ty, index)) {
            Some(member) => ty = member,
            None => return count == indices.len() && module.lanes(ty) > 1,
        }
    }
    true
}
