//! Inputs and outputs that are accessed a component at a time, as `color.rgb = c; color.a = 1.0;` is.

use glissa_spirv::Op;

use crate::builder::Builder;
use crate::ir::{Inst, Marks, Operands, Value, effects};

/// A pointer to one component of a vector.
#[derive(Clone, Copy)]
pub struct Component {
    /// The pointer to the vector, and the vector's type.
    pub vector: Value,
    pub ty: Value,
    pub index: u32,
}

impl Component {
    pub fn of(b: &mut Builder, pointer: Value) -> Option<Component> {
        let (inst, &[base, ref indices @ .., last]) = b.definition(pointer) else { return None };
        let module = &*b.module;
        let index = module.index(last).filter(|_| effects::is_access_chain(inst.op) && inst.marks.is_plain())?;
        let step = |ty, &index| match module.global(ty) {
            (Inst { op: Op::TypeStruct, .. }, _) => module.member_type(ty, module.index(index)?),
            (_, operands) => operands.first().copied().filter(|element| element.0 < ty.0),
        };
        let ty = indices.iter().try_fold(module.pointee(b.type_of(base)), step)?;
        if module.lanes(ty) <= index.max(1) as usize || !module.facts(ty).layout.is_joinable {
            return None;
        }
        let (class, operands) =
            (module.storage_class(inst.ty)?, [base].iter().chain(indices).copied().collect::<Operands>());
        let inst = Inst { ty: b.module.pointer_type(class, ty), marks: Marks::NONE, ..inst };
        Some(Component { vector: b.make(inst, &operands), ty, index })
    }

    pub fn extract(self, b: &mut Builder, load: Inst, vector: Value) -> Value {
        b.make(load.becomes(Op::CompositeExtract).literals_from(1), &[vector, Value(self.index)])
    }
}

/// The stores to one vector that nothing has seen yet.
#[derive(Clone, Copy, Default)]
pub struct Pending {
    vector: Value,
    stores: [Value; 4],
}

impl Pending {
    /// Notes a store. If every component now has one, they are erased, and this gives the vector to store instead.
    pub fn add(&mut self, b: &mut Builder, component: Component, store: Value) -> Option<Value> {
        if self.vector != component.vector {
            *self = Pending { vector: component.vector, ..Pending::default() };
        }
        self.stores[component.index as usize] = store;
        let stores = &self.stores[..b.module.lanes(component.ty)];
        let values = stores.iter().map(|&store| b.definition(store).1.get(1).copied()).collect::<Option<Operands>>()?;
        let inst = Inst::new(Op::CompositeConstruct, component.ty).with_note(b.definition(store).0.note);
        stores.iter().for_each(|store| b.code.erase(store.index()));
        *self = Pending::default();
        Some(b.make(inst, &values))
    }
}
