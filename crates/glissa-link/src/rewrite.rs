//! Options that change declarations after analysis: the blocks of relaxed Vulkan rules, and combined samplers.

use glissa_ir::layout::{member_extent, round_up};
use glissa_ir::{
    ExprId, ExprKind, Flags, Packing, Qualifiers, Slot, Storage, StructId, Type, TypeId, Types, Unit, VariableId,
};
use glissa_language::{Sampler, SamplerKind};
use glissa_source::Names;

use crate::linker::Linker;

/// What a block is made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backing {
    Uniform,
    Buffer,
    PushConstant,
}

/// Changes to the blocks of a shader under relaxed Vulkan rules.
#[derive(Clone, Debug, Default)]
pub struct RelaxedBlocks {
    /// The name, set and binding of the block of loose uniforms.
    pub uniforms: Option<(String, u32, u32)>,
    /// The start of the names, and the set, of the blocks of atomic counters.
    pub counters: Option<(String, u32)>,
    pub backings: Vec<(String, Backing)>,
}

impl RelaxedBlocks {
    pub fn apply(&self, unit: &Unit, ir: &mut glissa_ir::Ir, names: &mut Names) {
        for &id in &unit.globals {
            let mut qualifiers = ir[id].qualifiers;
            let Some(block) = ir.types.struct_id(ir[id].ty).filter(|&block| ir.types[block].block.is_some()) else {
                continue;
            };
            let mut name = names.text(ir.types[block].name).to_owned();
            match (qualifiers.has(Flags::DEFAULT_BLOCK).then_some(qualifiers.storage), &self.uniforms, &self.counters) {
                (Some(Storage::Uniform), Some((new_name, set, binding)), _) => {
                    name.clone_from(new_name);
                    qualifiers.layout.set(Slot::Set, *set);
                    qualifiers.layout.set(Slot::Binding, *binding);
                }
                (Some(Storage::Buffer), _, Some((stem, set))) => {
                    name = name.replace("gl_AtomicCounterBlock", stem);
                    qualifiers.layout.set(Slot::Set, *set);
                }
                _ => {}
            }
            if let (Some(row), true) =
                (self.backings.iter().rfind(|row| row.0 == name), qualifiers.storage.is_uniform_or_buffer())
            {
                back(&mut qualifiers, row.1);
            }
            let is_repacked = qualifiers.packing != ir[id].qualifiers.packing;
            let definition = &mut ir.types.structs[block];
            (definition.name, definition.block) = (names.intern(&name), Some(qualifiers));
            for member in &mut definition.members {
                (member.qualifiers.storage, member.qualifiers.packing) = (qualifiers.storage, qualifiers.packing);
            }
            if is_repacked {
                lay_out(&mut ir.types, block);
            }
            ir[id].qualifiers = qualifiers;
        }
    }
}

fn back(qualifiers: &mut Qualifiers, backing: Backing) {
    qualifiers.storage = if backing == Backing::Buffer { Storage::Buffer } else { Storage::Uniform };
    qualifiers.flags.set(Flags::PUSH_CONSTANT, backing == Backing::PushConstant);
    if backing == Backing::Uniform && qualifiers.packing == Some(Packing::Std430) {
        qualifiers.packing = Some(Packing::Std140);
    }
    if backing == Backing::PushConstant {
        [Slot::Set, Slot::Binding].into_iter().for_each(|slot| qualifiers.layout.clear(slot));
    }
}

/// Gives the members of a block their offsets anew.
pub fn lay_out(types: &mut Types, block: StructId) {
    let packing = types[block].block.and_then(|block| block.packing).unwrap_or(Packing::Std140);
    let mut end = 0;
    for index in 0..types[block].members.len() {
        let member = &types[block].members[index];
        let extent = member_extent(types, member, packing, None);
        let written =
            member.qualifiers.layout.get(Slot::Offset).filter(|_| member.qualifiers.has(Flags::EXPLICIT_OFFSET));
        let offset = written.unwrap_or_else(|| round_up(end, extent.alignment));
        types.structs[block].members[index].qualifiers.layout.set(Slot::Offset, offset);
        end = offset.saturating_add(extent.size);
    }
}

fn combined(types: &mut Types, ty: TypeId) -> TypeId {
    let changed = match types[ty] {
        Type::Array(element, length) => Type::Array(combined(types, element), length),
        Type::Sampler(sampler) if sampler.kind == SamplerKind::Texture => {
            Type::Sampler(Sampler { kind: SamplerKind::Combined, ..sampler })
        }
        _ => return ty,
    };
    types.intern(changed)
}

impl Linker<'_> {
    /// Makes each texture a combined sampler, so that `sampler2D(t, s)` is `t`, and drops the samplers.
    pub(crate) fn combine_textures(&mut self, unit: &mut Unit) {
        let ir = &mut *self.ir;
        let is_sampler = |types: &Types, ty| types.sampler_of(ty).is_some_and(|it| it.kind == SamplerKind::Sampler);
        unit.globals.retain(|&id| !is_sampler(&ir.types, ir[id].ty));
        for &function in &unit.functions {
            let parameters: Vec<VariableId> =
                ir[function].parameters.iter().copied().filter(|&id| !is_sampler(&ir.types, ir[id].ty)).collect();
            ir[function].parameters = parameters;
        }
        ir.variables.as_mut_slice().iter_mut().for_each(|variable| variable.ty = combined(&mut ir.types, variable.ty));
        for id in unit.exprs.clone().map(ExprId::new) {
            let is_combining = ir.types.sampler_of(ir[id].ty).is_some_and(Sampler::is_combined);
            ir.exprs[id].ty = combined(&mut ir.types, ir.exprs[id].ty);
            match ir[id].kind {
                ExprKind::Construct(parts) if is_combining && parts.len() == 2 => ir[id] = ir[ir.arguments[parts][0]],
                ExprKind::Call(function, arguments) => {
                    let kept: Vec<ExprId> = ir.arguments[arguments]
                        .iter()
                        .copied()
                        .filter(|&it| !is_sampler(&ir.types, ir[it].ty))
                        .collect();
                    ir[id].kind = ExprKind::Call(function, ir.arguments.extend(kept));
                }
                _ => {}
            }
        }
    }
}
