//! Gives locations to the inputs, outputs and loose uniforms that have none.

use glissa_ir::layout;
use glissa_ir::{Slot, Storage, Type, Unit, VariableId};
use glissa_language::{Client, Opaque, Stage};

use crate::linker::{Linker, is_builtin};

impl Linker<'_> {
    /// Counts up in the order of declaration, used or not, so that two stages with the same list agree.
    pub(crate) fn map_locations(&mut self, unit: &Unit) {
        let mapping = self.options.mapping;
        if !mapping.auto_locations {
            return;
        }
        let stage = unit.env.stage;
        let (mut next_input, mut next_output, mut next_uniform) = (0u32, 0u32, mapping.uniform_base);
        for &id in &unit.globals {
            let (types, variable) = (&self.ir.types, &self.ir[id]);
            let qualifiers = &variable.qualifiers;
            if qualifiers.layout.has(Slot::Location) || qualifiers.decorations.is_some() || is_builtin(self.ir, id) {
                continue;
            }
            let take = |next: &mut u32, count| std::mem::replace(next, next.saturating_add(count));
            let location = match qualifiers.storage {
                Storage::In => take(&mut next_input, self.interface_locations(id, stage)),
                Storage::Out => take(&mut next_output, self.interface_locations(id, stage)),
                Storage::Uniform if self.takes_uniform_location(id) => mapping
                    .uniform_location(self.names.text(variable.name))
                    .unwrap_or_else(|| take(&mut next_uniform, layout::uniform_locations(types, variable.ty))),
                _ => continue,
            };
            self.ir[id].qualifiers.layout.set(Slot::Location, location);
        }
    }

    /// The locations that an input or output takes for one vertex and view.
    pub(crate) fn interface_locations(&self, id: VariableId, stage: Stage) -> u32 {
        layout::interface_locations(&self.ir.types, self.ir[id].ty, &self.ir[id].qualifiers, stage)
    }

    pub(crate) fn takes_uniform_location(&self, id: VariableId) -> bool {
        let (types, ty) = (&self.ir.types, self.ir[id].ty);
        !types.is_block(ty)
            && types[types.innermost(ty)] != Type::Opaque(Opaque::AtomicUint)
            && (self.options.target.client == Some(Client::OpenGl) || !types.contains_opaque(ty))
    }
}
