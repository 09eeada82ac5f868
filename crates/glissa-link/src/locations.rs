//! Gives locations to the inputs, outputs and loose uniforms that have none.

use glissa_ir::layout::{self, WideVectors};
use glissa_ir::{Flags, Slot, Storage, Type, Unit};
use glissa_language::{Opaque, Stage};

use crate::linker::Linker;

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
            if qualifiers.layout.has(Slot::Location) || qualifiers.decorations.is_some() || self.is_builtin(id) {
                continue;
            }
            let take = |next: &mut u32, count| std::mem::replace(next, next.saturating_add(count));
            let location = match qualifiers.storage {
                Storage::In | Storage::Out => {
                    let stripped =
                        usize::from(qualifiers.is_arrayed_io(stage)) + usize::from(qualifiers.has(Flags::PER_VIEW));
                    let ty = (0..stripped)
                        .fold(variable.ty, |ty, _| types.element(ty).filter(|_| types.is_array(ty)).unwrap_or(ty));
                    let is_input = qualifiers.storage == Storage::In;
                    let wide =
                        if is_input && stage == Stage::Vertex { WideVectors::TakeOne } else { WideVectors::TakeTwo };
                    take(if is_input { &mut next_input } else { &mut next_output }, layout::locations(types, ty, wide))
                }
                Storage::Uniform => {
                    let is_counter = types[types.innermost(variable.ty)] == Type::Opaque(Opaque::AtomicUint);
                    if types.is_block(variable.ty)
                        || is_counter
                        || !unit.env.is_opengl() && types.contains_opaque(variable.ty)
                    {
                        continue;
                    }
                    let chosen =
                        mapping.uniform_locations.iter().find(|(name, _)| name == self.names.text(variable.name));
                    chosen.map_or_else(
                        || take(&mut next_uniform, layout::uniform_locations(types, variable.ty)),
                        |chosen| chosen.1,
                    )
                }
                _ => continue,
            };
            self.ir[id].qualifiers.layout.set(Slot::Location, location);
        }
    }
}
