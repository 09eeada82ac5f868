//! The function's own variables that cannot become values, mostly because they are indexed at run time. As little of
//! them as can be stays in memory:
//!
//! - A structure falls into a variable for each member.
//! - A variable that holds one constant becomes a table, which needs no store.
//! - A variable that is a copy of other memory is read at its source, and may then be dead.

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;
use glissa_ssa::{Decorations, Inst, InstId, Literals, Opcode, Value, Values, VariableId};

use super::usage::Placement;
use super::{Gain, Rebuilder, locals};
use crate::builder::Parts;
use crate::value_table::Version;

/// What the only store of a variable stored.
#[derive(Clone, Copy)]
pub struct Content {
    value: Value,
    /// If that is all or part of something that was loaded: the pointer, and the version of its memory at the store.
    source: Option<(Value, Version)>,
}

impl Rebuilder<'_> {
    /// `at` is the old position of a load, a store or an access chain. `index` is that of its variable among the
    /// locals.
    pub(super) fn access_array(&mut self, index: usize, at: InstId) -> Option<Value> {
        let mut inst = self.old[at];
        let old_operands = self.old.operands(at);
        let literals = self.old.literals(at);
        let mut operands = self.new_values(old_operands);
        let local = &self.state.usage.locals[index];
        let is_chain = inst.op != Op::Load && inst.op != Op::Store;
        let is_whole = !old_operands[0].is_inst();
        let module = &mut *self.b.module;
        // What takes the variable's place is in the `Function` class, even if the variable was private.
        if is_chain && matches!(local.placement, Placement::Table(_) | Placement::Members) {
            inst.ty = module.pointer_type(StorageClass::Function, module.pointee(inst.ty)?);
        }
        match (local.placement, inst.op) {
            // The table has the constant as its initializer.
            (Placement::Table(_), Opcode::Core(Op::Store)) => return None,
            (Placement::Table(constant), Opcode::Core(Op::Load)) => {
                // The indices may have turned out to be constants.
                let member = |composite, &index| module.member(composite, module.index(index)?);
                if let Some(constant) = locals::indices(&self.b.code, operands[0]).iter().try_fold(constant, member) {
                    return Some(constant);
                }
            }
            (Placement::Table(constant), _) if is_whole => operands[0] = module.table(constant),
            (Placement::Members, Opcode::Core(Op::Load)) if is_whole => return self.load_members(index, inst),
            (Placement::Members, Opcode::Core(Op::Store)) if is_whole => {
                self.store_members(index, inst, operands[1]);
                return None;
            }
            // The chain's first index chooses the variable instead.
            (Placement::Members, _) if is_whole => {
                let member = module.index(operands.remove(1))?;
                operands[0] = self.members(index)[member as usize].into();
            }
            (Placement::Memory, Opcode::Core(Op::Store)) if local.is_stored_once => {
                self.state.facts[index].content = Some(self.content(operands[1]));
            }
            (Placement::Memory, Opcode::Core(Op::Load)) if literals.is_empty() => {
                if let Some(content) = self.state.facts[index].content
                    && let Some(value) = self.load_from_content(content, inst, operands[0])
                {
                    return Some(value);
                }
            }
            // Unrolling has made the indices constants, so the next round may split the variable.
            (Placement::Memory, _) if is_chain => {
                let are_constant = |chain: &[Value]| chain[1..].iter().all(|&index| module.index(index).is_some());
                if are_constant(&operands) && !are_constant(old_operands) {
                    self.foresee(Gain::Large);
                }
            }
            _ => {}
        }
        self.build(inst, &operands, literals)
    }

    /// The variables that stand for the members of a local. They are made at its first access.
    fn members(&mut self, index: usize) -> &[VariableId] {
        if self.state.facts[index].members.is_empty() {
            let local = &self.state.usage.locals[index];
            let module = &mut *self.b.module;
            let debug = module.declared(local.variable).debug;
            let types: Vec<_> = module.members(local.ty).collect();
            let members = types.into_iter().map(|ty| module.add_local(ty, local.decorations.of_copy(), debug));
            self.state.facts[index].members = members.collect();
            self.foresee(Gain::Large);
        }
        &self.state.facts[index].members
    }

    fn load_members(&mut self, index: usize, load: Inst) -> Option<Value> {
        let mut values = Values::new();
        for member in self.members(index).to_vec() {
            let own_load = Inst::new(Op::Load, self.b.module[member].content).with_debug(load.debug);
            values.push(self.build(own_load, &[member.into()], &[])?);
        }
        Some(self.b.make(load.becomes(Op::CompositeConstruct), &values))
    }

    fn store_members(&mut self, index: usize, store: Inst, whole: Value) {
        for (number, member) in (0..).zip(self.members(index).to_vec()) {
            let extraction = Inst::new(Op::CompositeExtract, self.b.module[member].content).with_debug(store.debug);
            let value = self.b.extract(extraction, whole, &[number]);
            self.build(store, &[member.into(), value], &[]);
        }
    }

    /// Follows a value back through extractions and copies. Gives what it is a part of, and the path to it there.
    fn origin(&self, mut value: Value) -> (Value, Literals) {
        let mut path = Literals::new();
        while let Some(Parts { op: Op::CompositeExtract | Op::CopyLogical, operands: &[whole], literals }) =
            self.b.parts(value)
        {
            path.insert_from_slice(0, literals);
            value = whole;
        }
        (value, path)
    }

    fn content(&self, value: Value) -> Content {
        let (load, _) = self.origin(value);
        Content { value, source: self.state.memory.source_if_current(&self.b, &self.state.usage, load) }
    }

    /// A load from a variable whose content is known, without the variable. `pointer` is of the new body.
    fn load_from_content(&mut self, content: Content, load: Inst, pointer: Value) -> Option<Value> {
        let indices = locals::indices(&self.b.code, pointer);
        let module = &*self.b.module;
        // With constant indices, the part is taken from the stored value.
        if let Some(path) = indices.iter().map(|&index| module.index(index)).collect::<Option<Literals>>()
            && module.part_type(self.b.type_of(content.value), &path).is_some()
            && module[load.ty].contents.allows_phi
        {
            return Some(self.b.extract(load, content.value, &path));
        }

        // Otherwise it is loaded from the memory that the value came from, if that is unchanged. Only scalars and
        // vectors are sure to have the same type there, since a block's aggregates have offsets.
        let (source, version) = content.source?;
        let class = module.storage_class(self.b.type_of(source))?;
        if module.components(load.ty) == 0
            || load.decorations.has(Decorations::NON_UNIFORM)
            // Push constants must be indexed alike by all invocations.
            || class == StorageClass::PushConstant
            || self.state.memory.version_at(&self.b, &self.state.usage, source) != version
        {
            return None;
        }
        let (_, path) = self.origin(content.value);
        let mut chain = Values::from_slice(&[source]);
        chain.extend(path.iter().map(|&index| self.b.module.index_constant(index)));
        chain.extend(indices);
        let pointer_type = self.b.module.pointer_type(class, load.ty);
        let pointer = self.b.make(Inst::new(Op::AccessChain, pointer_type).with_debug(load.debug), &chain);
        self.build(load, &[pointer], &[])
    }
}
