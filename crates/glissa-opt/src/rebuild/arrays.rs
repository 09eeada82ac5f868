//! The function's own variables that are indexed at run time, and so cannot become values. As little of them as can be
//! stays in memory: a structure falls into its members, a constant becomes a table, and a copy is read at its source.

use glissa_spirv::{Op, StorageClass};

use super::survey::Home;
use super::{Prospect, Walk, locals};
use crate::ir::{Inst, Marks, Operands, Value};

/// What the only store of a variable stored.
#[derive(Clone, Copy, Default)]
pub struct Content {
    value: Value,
    /// If that is a part of something loaded: the load, and the moment of its memory.
    load: Value,
    moment: u32,
}

impl Walk<'_, '_> {
    /// A load, a store or a chain, with its operands mapped.
    pub(super) fn access_array(
        &mut self,
        index: usize,
        mut inst: Inst,
        old: &[Value],
        operands: &mut Operands,
    ) -> Value {
        let variable = &self.state.survey.variables[index];
        let (is_chain, is_whole) = (!matches!(inst.op, Op::Load | Op::Store), !old[0].is_local());
        let module = &mut *self.b.module;
        if is_chain && matches!(variable.home, Home::Table(_) | Home::Members) {
            inst.ty = module.pointer_type(StorageClass::Function, module.pointee(inst.ty));
        }
        match (variable.home, inst.op) {
            (Home::Table(_), Op::Store) => return Value::NONE,
            (Home::Table(constant), Op::Load) => {
                let member = |composite, &index| module.member(composite, module.index(index)?);
                if let Some(constant) = locals::indices(&self.b.code, operands[0]).iter().try_fold(constant, member) {
                    return constant;
                }
            }
            (Home::Table(constant), _) if is_whole => operands[0] = module.table(constant),
            (Home::Members, Op::Load | Op::Store) if is_whole => return self.access_members(index, inst, operands),
            (Home::Members, _) if is_whole => {
                let member = module.index(operands.remove(1)).unwrap_or(0);
                operands[0] = self.members(index)[member as usize];
            }
            (Home::Memory, Op::Store) if variable.is_stored_once => {
                self.state.extras[index].content = self.content(operands[1])
            }
            (Home::Memory, Op::Load) if operands.len() == 1 => {
                if let Some(value) = self.load_from_source(self.state.extras[index].content, inst, operands[0]) {
                    return value;
                }
            }
            (Home::Memory, _) if is_chain => {
                let are_constant = |indices: &[Value]| indices.iter().all(|&index| module.index(index).is_some());
                if are_constant(&operands[1..]) && !are_constant(&old[1..]) {
                    self.expect(Prospect::Much);
                }
            }
            _ => {}
        }
        self.build(inst, operands)
    }

    /// The variables that stand for the members of one.
    fn members(&mut self, index: usize) -> &[Value] {
        if self.state.extras[index].members.is_empty() {
            let (variable, module) = (&self.state.survey.variables[index], &mut *self.b.module);
            let (whole, types) = (module.global(variable.global).0, module.global(variable.ty).1.to_vec());
            let member = |ty| module.local_variable(ty, whole.marks.of_copy(), whole.note);
            self.state.extras[index].members = types.into_iter().map(member).collect();
            self.expect(Prospect::Much);
        }
        &self.state.extras[index].members
    }

    fn access_members(&mut self, index: usize, inst: Inst, operands: &[Value]) -> Value {
        let mut members = self.members(index).to_vec();
        for (number, member) in (0..).zip(&mut members) {
            let part = Inst::new(Op::Load, self.b.module.pointee(self.b.type_of(*member))).with_note(inst.note);
            *member = match inst.op {
                Op::Load => self.build(part, &mut [*member]),
                _ => {
                    let value =
                        self.b.make(part.becomes(Op::CompositeExtract).literals_from(1), &[operands[1], Value(number)]);
                    self.build(inst, &mut [*member, value])
                }
            };
        }
        if inst.op == Op::Load { self.b.make(inst.becomes(Op::CompositeConstruct), &members) } else { Value::NONE }
    }

    /// Follows a value back through extractions and copies, and adds their indices to the front of `path`.
    fn origin(&self, mut value: Value, path: &mut Operands) -> Value {
        while let (Op::CompositeExtract | Op::CopyLogical, &[whole, ref indices @ ..]) = self.b.view(value) {
            path.insert_from_slice(0, indices);
            value = whole;
        }
        value
    }

    fn content(&self, value: Value) -> Content {
        let load = self.origin(value, &mut Operands::new());
        match self.state.clocks.moment_if_current(&self.b, &self.state.survey, load) {
            Some(moment) => Content { value, load, moment },
            None => Content { value, ..Content::default() },
        }
    }

    fn load_from_source(&mut self, content: Content, inst: Inst, pointer: Value) -> Option<Value> {
        if !content.value.is_some() {
            return None;
        }
        let (indices, module) = (locals::indices(&self.b.code, pointer), &*self.b.module);
        if let Some(path) = indices.iter().map(|&index| module.index(index).map(Value)).collect::<Option<Operands>>()
            && path.iter().try_fold(self.b.type_of(content.value), |ty, it| module.member_type(ty, it.0)).is_some()
            && module.facts(inst.ty).layout.is_joinable
        {
            let operands: Operands = [content.value].into_iter().chain(path).collect();
            return Some(self.b.make(inst.becomes(Op::CompositeExtract).literals_from(1), &operands));
        }
        // Only these types are sure to be the same in both places.
        if module.lanes(inst.ty) == 0 || inst.marks.has(Marks::NON_UNIFORM) || !content.load.is_some() {
            return None;
        }
        let source = self.b.definition(content.load).1[0];
        // Push constants must be indexed alike by all invocations.
        let class = module.storage_class(self.b.type_of(source)).filter(|&it| it != StorageClass::PushConstant)?;
        if self.state.clocks.moment_of(&self.b, &self.state.survey, source) != content.moment {
            return None;
        }
        let mut chain = Operands::new();
        self.origin(content.value, &mut chain);
        chain.iter_mut().for_each(|index| *index = self.b.module.index_constant(index.0));
        chain.insert(0, source);
        chain.extend(indices);
        let ty = self.b.module.pointer_type(class, inst.ty);
        let pointer = self.b.make(Inst::new(Op::AccessChain, ty).with_note(inst.note), &chain);
        Some(self.build(inst, &mut [pointer]))
    }
}
