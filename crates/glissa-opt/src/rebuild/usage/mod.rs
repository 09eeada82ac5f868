//! Looks over a body before it is rebuilt: how it uses each variable of its own, and where its loops lie. From that
//! follows where each variable is kept in the new body.

mod lifetime;
mod placement;

use std::ops::Range;

use glissa_spirv::Op;
use glissa_spirv::enumerants::MemoryAccess;
use glissa_ssa::{Code, Decorations, IdMap, InstId, Module, Opcode, TypeId, Value, VariableId};

use self::lifetime::{Lifetime, Nesting};
pub use self::placement::Placement;
use super::Options;
use crate::passes::Privates;

/// A local escapes if a pointer is more access chains and copies away from it than this. So [`Code::root`] finds every
/// other local, even after the rebuild has added to its chains.
const MOST_LINKS: u8 = Code::MOST_POINTER_LINKS / 2;

/// A variable that the function has to itself. A *whole* access is one that names the variable and no access chain.
pub struct Local {
    pub variable: VariableId,
    /// That of its content.
    pub ty: TypeId,
    pub decorations: Decorations,
    pub placement: Placement,
    /// Outside these positions, its content does not matter.
    pub life: Range<InstId>,
    /// Its only store is whole, and comes before every load on every path.
    pub is_stored_once: bool,
    lifetime: Lifetime,
    /// Its address goes to something other than a plain load, store or access chain.
    escapes: bool,
    /// An index is not known now, other than one that picks a component of a vector.
    is_indexed: bool,
    /// A pointer is made from it that does not start with a known member, so it cannot fall into its members.
    has_alias: bool,
    has_access_chain: bool,
    has_partial_store: bool,
    stored: Stored,
    /// How many loads and stores it has, and how many leaves those move in all.
    accesses: usize,
    moved_leaves: usize,
}

/// What a variable's initializer and stores have put into it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    Nothing,
    /// Always this, and whole.
    Only(Value),
    Various,
}

pub struct Loop {
    pub head: InstId,
    /// The position of its `End`.
    pub end: InstId,
    /// Its part of [`Usage::loop_stores`].
    pub stores: Range<usize>,
}

#[derive(Default)]
pub struct Usage {
    pub locals: Vec<Local>,
    /// In the order of their heads.
    loops: Vec<Loop>,
    /// The pointer of each store to a local that lies in a loop.
    pub loop_stores: Vec<Value>,
    /// The index among `locals` of a variable, and of the one that an instruction's result points into.
    of_variable: IdMap<VariableId, Option<u32>>,
    of_pointer: IdMap<InstId, Option<u32>>,
    /// For each result that is in `of_pointer`, how many access chains and copies lead to it. The others are stale.
    links: IdMap<InstId, u8>,
    nesting: Nesting,
}

impl Usage {
    /// The index of the local that a pointer of the old body points into.
    #[inline]
    pub fn local_of(&self, pointer: Value) -> Option<usize> {
        let index = match pointer.as_inst() {
            Some(at) => self.of_pointer.get(at),
            None => self.of_variable.get(pointer.as_variable()?),
        };
        index.copied().flatten().map(|index| index as usize)
    }

    pub fn loop_at(&self, head: InstId) -> &Loop {
        &self.loops[self.loops.partition_point(|it| it.head < head)]
    }

    pub fn analyse(&mut self, module: &Module, code: &Code, options: &mut Options) {
        for local in self.locals.drain(..) {
            self.of_variable[local.variable] = None;
        }
        self.of_variable.grow(module.variable_count(), None);
        self.of_pointer.reset(code.len(), None);
        self.links.grow(code.len(), 0);
        self.loops.clear();
        self.loop_stores.clear();
        self.nesting.reset();

        let privates = options.privates;
        for (at, inst) in code.iter() {
            match inst.op {
                op if op.is_control() => self.note_control(op, at),
                op if op.is_description() || !op.may_take_pointer() => {}
                Opcode::Declare => {
                    for &variable in code.operands(at) {
                        if let Some(index) = self.find(module, variable, privates) {
                            self.locals[index].lifetime.declare(&self.nesting, at);
                        }
                    }
                }
                Opcode::Core(Op::Load | Op::Store) => {
                    let [pointer, others @ ..] = code.operands(at) else { continue };
                    if let Some(index) = self.find(module, *pointer, privates) {
                        self.note_access(module, code, index, at);
                    }
                    self.note_escapes(module, others, privates);
                }
                Opcode::Core(Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject) => {
                    if let Some(index) = self.find(module, code.operands(at)[0], privates) {
                        self.note_chain(module, code, index, at);
                    }
                }
                _ => self.note_escapes(module, code.operands(at), privates),
            }
        }
        placement::choose(module, &mut self.locals, &self.loops, options);
    }

    fn note_control(&mut self, op: Opcode, at: InstId) {
        if op.ends_region() {
            self.nesting.close_region(op, at);
        }
        if op.opens_construct() || op.ends_region() && op != Opcode::End {
            self.nesting.open_region(at);
        }
        if op == Opcode::Loop {
            self.nesting.open_loop(self.loops.len());
            let first_store = self.loop_stores.len();
            self.loops.push(Loop { head: at, end: at, stores: first_store..first_store });
        } else if op == Opcode::End
            && let Some(index) = self.nesting.close_loop()
        {
            self.loops[index].end = at;
            self.loops[index].stores.end = self.loop_stores.len();
        }
    }

    /// As `local_of`, but a variable that is met for the first time is added.
    #[inline(always)]
    fn find(&mut self, module: &Module, pointer: Value, privates: Privates) -> Option<usize> {
        match (self.local_of(pointer), pointer.as_variable()) {
            (None, Some(variable)) if privates.owns(module, variable) => Some(self.add(module, variable)),
            (index, _) => index,
        }
    }

    fn add(&mut self, module: &Module, variable: VariableId) -> usize {
        let decorations = module.declared(variable).decorations;
        // The decorations of a phi's variable go back to the phi.
        let may_vanish = module[variable].is_phi || module.are_droppable(decorations);
        self.of_variable[variable] = Some(self.locals.len() as u32);
        self.locals.push(Local {
            variable,
            ty: module[variable].content,
            decorations,
            placement: Placement::Memory,
            life: InstId::FIRST..InstId::FIRST,
            is_stored_once: false,
            lifetime: Lifetime::new(),
            escapes: !may_vanish,
            is_indexed: false,
            has_alias: false,
            has_access_chain: false,
            has_partial_store: false,
            stored: module[variable].initializer.map_or(Stored::Nothing, Stored::Only),
            accesses: 0,
            moved_leaves: 0,
        });
        self.locals.len() - 1
    }

    #[inline]
    fn note_escapes(&mut self, module: &Module, operands: &[Value], privates: Privates) {
        for &operand in operands {
            if let Some(index) = self.find(module, operand, privates) {
                self.locals[index].escapes = true;
            }
        }
    }

    /// An access chain or a copy of a pointer, within the local at an index.
    fn note_chain(&mut self, module: &Module, code: &Code, index: usize, at: InstId) {
        let [base, indices @ ..] = code.operands(at) else { return };
        self.of_pointer[at] = Some(index as u32);
        self.links[at] = base.as_inst().map_or(0, |base| self.links[base]).saturating_add(1);
        let local = &mut self.locals[index];
        local.has_access_chain = true;
        local.escapes |= self.links[at] > MOST_LINKS;
        // The chain would go with the variable, and its decorations too.
        local.escapes |= code[at].decorations.has_others();
        if !base.is_inst() {
            local.has_alias |= indices.first().is_none_or(|&first| known_member(module, local.ty, first).is_none());
        }
        let base_type = module.pointee(module.type_of(code, *base));
        local.is_indexed |= !base_type.is_some_and(|ty| lead_to_value(module, ty, indices));
    }

    /// A load or a store, within the local at an index.
    fn note_access(&mut self, module: &Module, code: &Code, index: usize, at: InstId) {
        let inst = &code[at];
        let operands = code.operands(at);
        let pointer = operands[0];
        let is_whole = !pointer.is_inst();
        let local = &mut self.locals[index];
        let is_volatile =
            code.literals(at).first().is_some_and(|&mask| MemoryAccess(mask).intersects(MemoryAccess::Volatile));
        local.escapes |= is_volatile || inst.decorations.has_others();
        let is_first = local.accesses == 0;
        local.accesses += 1;
        if inst.op == Op::Load {
            local.moved_leaves += usize::from(module[inst.ty].contents.leaves);
            local.lifetime.load(&self.nesting, at);
            return;
        }
        let value = operands[1];
        local.moved_leaves += usize::from(module[module.type_of(code, value)].contents.leaves);
        if is_whole {
            local.lifetime.before_whole_store(&self.nesting, at);
        }
        local.lifetime.store(&self.nesting);
        local.is_stored_once = is_whole && is_first;
        local.has_partial_store |= !is_whole;
        local.stored = match local.stored {
            _ if !is_whole || !module.is_constant(value) => Stored::Various,
            Stored::Nothing => Stored::Only(value),
            Stored::Only(earlier) if earlier == value => Stored::Only(value),
            _ => Stored::Various,
        };
        if self.nesting.is_in_loop() {
            self.loop_stores.push(pointer);
        }
    }
}

/// The type of the member that an index names, if that is a constant and is in bounds.
fn known_member(module: &Module, ty: TypeId, index: Value) -> Option<TypeId> {
    module.member_type(ty, module.index(index)?)
}

/// Whether indices lead to a part that a value can stand for. All must be known, but a last one into a short vector.
fn lead_to_value(module: &Module, mut ty: TypeId, indices: &[Value]) -> bool {
    for (count, &index) in (1..).zip(indices) {
        match known_member(module, ty, index) {
            Some(member) => ty = member,
            None => return count == indices.len() && module.components(ty) > 1,
        }
    }
    true
}
