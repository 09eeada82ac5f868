//! Inputs and outputs that are accessed a component at a time. `color.rgb = c; color.a = 1.0;` is four stores as it is
//! compiled, and becomes one.

use glissa_spirv::Op;
use glissa_ssa::{Decorations, Inst, InstId, TypeId, Value, Values};

use crate::builder::Builder;

/// A pointer to one component of a short vector.
#[derive(Clone, Copy)]
pub struct Component {
    /// The pointer to the vector.
    pub vector: Value,
    pub vector_type: TypeId,
    pub index: u32,
}

impl Component {
    /// Makes the pointer to the vector, if `pointer` is an access chain that ends in a constant component.
    pub fn of(b: &mut Builder, pointer: Value) -> Option<Component> {
        let at = pointer.as_inst()?;
        let chain = b.code[at];
        if !chain.op.is_access_chain() || !chain.decorations.are_plain() {
            return None;
        }
        let &[base, ref indices @ .., last] = b.code.operands(at) else { return None };
        let module = &*b.module;
        let index = module.index(last)?;
        let base_type = module.pointee(b.type_of(base))?;
        let vector_type = indices.iter().try_fold(base_type, |ty, &index| module.indexed_type(ty, index))?;
        let components = module.components(vector_type);
        if components < 2 || index as usize >= components || !module[vector_type].contents.allows_phi {
            return None;
        }
        let class = module.storage_class(chain.ty)?;
        let shorter: Values = std::iter::once(base).chain(indices.iter().copied()).collect();
        let inst = chain.with_type(b.module.pointer_type(class, vector_type)).with_decorations(Decorations::NONE);
        Some(Component { vector: b.make(inst, &shorter), vector_type, index })
    }
}

/// The stores to the components of one vector that nothing has seen yet.
#[derive(Clone, Copy, Default)]
pub struct PendingStores {
    /// The pointer to that vector.
    vector: Option<Value>,
    /// By component.
    stores: [Option<InstId>; 4],
}

impl PendingStores {
    /// Notes a store. If every component now has one, they are erased, and this gives the vector to store instead.
    pub fn add(&mut self, b: &mut Builder, component: Component, store: InstId) -> Option<Value> {
        if self.vector != Some(component.vector) {
            *self = PendingStores { vector: Some(component.vector), ..PendingStores::default() };
        }
        self.stores[component.index as usize] = Some(store);
        let stores = &self.stores[..b.module.components(component.vector_type)];
        // A store that has been erased has no value.
        let stored_value = |store: &Option<InstId>| b.code.operands((*store)?).get(1).copied();
        let values: Values = stores.iter().map(stored_value).collect::<Option<_>>()?;
        let inst = Inst::new(Op::CompositeConstruct, component.vector_type).with_debug(b.code[store].debug);
        for &store in stores.iter().flatten() {
            b.code.erase(store);
        }
        *self = PendingStores::default();
        Some(b.make(inst, &values))
    }
}
