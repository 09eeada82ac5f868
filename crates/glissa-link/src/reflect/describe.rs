//! Makes the [`Reflection`] of a linked program.

use glissa_ir::layout::Rules;
use glissa_ir::{Flags, Ir, Length, MatrixOrder, Member, Slot, Storage, Type, TypeId, Unit, Value, Variable};
use glissa_language::{Dim, Opaque, SamplerKind, Stage};
use glissa_source::{Name, Names};
use rustc_hash::FxHashMap;

use super::description::{
    BlockMember, ConstantValue, DescriptorKind, InterfaceVariable, Reflection, Resource, SpecializationConstant,
    StageInterface,
};
use super::placement;
use crate::linker::is_builtin;
use crate::liveness::live_variables;

/// Structures within structures are spelt out each time, so their size needs a limit of its own. It is counted in
/// bytes, about as JSON takes them.
const MOST_BYTES: usize = 64 << 20;
/// What a member takes beside its name and type, and what each level of nesting adds for indentation.
const BYTES_PER_MEMBER: usize = 256;
const BYTES_PER_LEVEL: usize = 40;

struct Describer<'a> {
    ir: &'a Ir,
    names: &'a Names,
    /// What the members so far take, as [`MOST_BYTES`] counts it.
    bytes: usize,
}

pub fn reflect(ir: &Ir, stages: &[Unit], names: &Names) -> Reflection {
    let mut describer = Describer { ir, names, bytes: 0 };
    let mut reflection = Reflection::default();
    let mut resources: Vec<Resource> = Vec::new();
    // By name, set and binding, since a resource that several stages share comes once.
    let mut places: FxHashMap<(String, u32, u32), usize> = FxHashMap::default();
    for unit in stages {
        let live = live_variables(ir, unit);
        for &id in &unit.globals {
            reflection.specialization_constants.extend(describer.specialization_constant(&ir[id]));
            let Some(resource) = describer.resource(&ir[id]) else { continue };
            let place =
                *places.entry((resource.name.clone(), resource.set, resource.binding)).or_insert(resources.len());
            if place == resources.len() {
                resources.push(resource);
            }
            resources[place].stages.push(unit.env.stage);
            resources[place].used |= live.contains(&id);
        }
        reflection.stages.push(describer.stage(unit));
    }
    resources.sort_by_cached_key(|resource| resource.binding);
    resources.sort_by_cached_key(|resource| resource.set);
    (reflection.push_constants, reflection.resources) =
        resources.into_iter().partition(|it| it.kind == DescriptorKind::PushConstant);
    reflection.specialization_constants.sort_by_cached_key(|constant| constant.id);
    reflection.specialization_constants.dedup();
    reflection.is_truncated = describer.bytes > MOST_BYTES;
    reflection
}

impl Describer<'_> {
    fn name(&self, variable: &Variable) -> String {
        let block = if variable.name == Name::EMPTY { self.ir.types.struct_of(variable.ty) } else { None };
        self.names.text(block.map_or(variable.name, |block| block.name)).into()
    }

    fn spell(&self, ty: TypeId) -> String {
        self.ir.types.spell(ty, self.names)
    }

    /// `[]` comes before the element's own dimensions, as in `sampler2D[][2]`.
    fn spell_open_array(&self, element: TypeId) -> String {
        let mut text = self.spell(element);
        text.insert_str(self.spell(self.ir.types.innermost(element)).len(), "[]");
        text
    }

    fn stage(&self, unit: &Unit) -> StageInterface {
        let variables = |storage| {
            let declared = unit.globals.iter().filter(|&&id| !is_builtin(self.ir, id)).map(|&id| &self.ir[id]);
            declared.filter(|it| it.qualifiers.storage == storage).map(|it| self.interface_variable(it)).collect()
        };
        let has_workgroups = matches!(unit.env.stage, Stage::Compute | Stage::Task | Stage::Mesh);
        StageInterface {
            stage: unit.env.stage,
            inputs: variables(Storage::In),
            outputs: variables(Storage::Out),
            workgroup_size: has_workgroups.then(|| unit.layout.local_size.map(|size| size.unwrap_or(1))),
            workgroup_size_ids: unit.layout.local_size_ids,
        }
    }

    fn interface_variable(&self, variable: &Variable) -> InterfaceVariable {
        let first_member = self.ir.types.struct_of(variable.ty).and_then(|block| block.members.first());
        let layout = &variable.qualifiers.layout;
        InterfaceVariable {
            name: self.name(variable),
            type_name: self.spell(variable.ty),
            location: layout.get(Slot::Location).or_else(|| first_member?.qualifiers.layout.get(Slot::Location)),
            component: layout.get(Slot::Component).unwrap_or(0),
        }
    }

    fn specialization_constant(&self, variable: &Variable) -> Option<SpecializationConstant> {
        let id = variable.qualifiers.layout.get(Slot::ConstantId)?;
        let default = match *self.ir.constant(variable.value?)?.first()? {
            Value::Bool(value) => ConstantValue::Bool(value),
            Value::Int(value) => ConstantValue::Int(value),
            Value::Uint(value) => ConstantValue::Uint(value),
            Value::Float(value) => ConstantValue::Float(value),
        };
        Some(SpecializationConstant { id, name: self.name(variable), type_name: self.spell(variable.ty), default })
    }

    fn resource(&mut self, variable: &Variable) -> Option<Resource> {
        let types = &self.ir.types;
        let qualifiers = &variable.qualifiers;
        let is_unbound = qualifiers.has(Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP) || qualifiers.builtin.is_some();
        if !qualifiers.storage.is_uniform_or_buffer() || is_unbound {
            return None;
        }
        let kind = self.kind(variable);
        let members =
            if types.is_block(variable.ty) { self.members(variable.ty, Rules::of(qualifiers), 0) } else { Vec::new() };
        let is_descriptor = !matches!(kind, DescriptorKind::Uniform | DescriptorKind::AtomicCounter);
        let open = if is_descriptor { self.open_array(variable.ty) } else { None };
        let (type_name, min_count) = match open {
            Some((element, reached)) => {
                (self.spell_open_array(element), reached.saturating_mul(types.total_elements(element)))
            }
            None => (self.spell(variable.ty), types.total_elements(variable.ty)),
        };
        Some(Resource {
            name: self.name(variable),
            type_name,
            kind,
            set: qualifiers.layout.get(Slot::Set).unwrap_or(0),
            binding: qualifiers.layout.get(Slot::Binding).unwrap_or(0),
            location: qualifiers.layout.get(Slot::Location),
            count: (open.is_none() && !types.is_unsized(variable.ty)).then_some(min_count),
            min_count,
            stages: Vec::new(),
            used: false,
            size: members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0),
            members,
        })
    }

    /// For an array that was declared with `[]`, its element and how many of those its constant indices reach. The
    /// module gives it that size unless a variable indexes it, but the application's array can be any longer.
    fn open_array(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        let Type::Array(element, Length::Implicit(id)) = self.ir.types[ty] else { return None };
        let length = self.ir.types.implicit[id];
        (length.is_inferred || length.given.is_none()).then_some((element, length.used.max(1)))
    }

    fn kind(&self, variable: &Variable) -> DescriptorKind {
        use DescriptorKind::*;
        let types = &self.ir.types;
        match types[types.innermost(variable.ty)] {
            _ if variable.qualifiers.has(Flags::PUSH_CONSTANT) => PushConstant,
            _ if variable.qualifiers.storage == Storage::Buffer => StorageBuffer,
            _ if types.is_block(variable.ty) => UniformBuffer,
            Type::Sampler(sampler) => match (sampler.kind, sampler.dim) {
                (SamplerKind::Sampler, _) => Sampler,
                (SamplerKind::Subpass | SamplerKind::Attachment, _) => InputAttachment,
                (SamplerKind::Image, Dim::Buffer) => StorageTexelBuffer,
                (SamplerKind::Image, _) => StorageImage,
                (_, Dim::Buffer) => UniformTexelBuffer,
                (SamplerKind::Texture, _) => SampledImage,
                _ => CombinedImageSampler,
            },
            Type::Opaque(Opaque::AccelerationStructure) => AccelerationStructure,
            Type::Opaque(Opaque::AtomicUint) => AtomicCounter,
            Type::Tensor(..) => Tensor,
            _ => Uniform,
        }
    }

    fn members(&mut self, ty: TypeId, rules: Rules, level: usize) -> Vec<BlockMember> {
        let types = &self.ir.types;
        let Some(definition) = types.struct_of(ty) else { return Vec::new() };
        // A block's own members are always listed, since its size is taken from them.
        if level > 0 && self.bytes > MOST_BYTES {
            return Vec::new();
        }
        let offsets = placement::offsets(types, &definition.members, rules);
        let describe = |(member, offset): (&Member, u32)| {
            let rules = rules.within(member);
            let arrays =
                std::iter::successors(Some(member.ty), |&ty| types.element(ty)).take_while(|&ty| types.is_array(ty));
            let element = types.innermost(member.ty);
            let is_matrix = matches!(types[element], Type::Matrix(..));
            let name = self.names.text(member.name);
            let type_name = self.spell(member.ty);
            self.bytes += name.len() + type_name.len() + BYTES_PER_MEMBER + level * BYTES_PER_LEVEL;
            BlockMember {
                name: name.into(),
                type_name,
                offset,
                size: if types.is_unsized(member.ty) { 0 } else { rules.extent(types, member.ty).size },
                array_strides: arrays.map(|array| rules.extent(types, array).stride).collect(),
                matrix_stride: is_matrix.then(|| rules.extent(types, element).stride),
                row_major: is_matrix && rules.order == Some(MatrixOrder::RowMajor),
                members: self.members(member.ty, rules, level + 1),
            }
        };
        definition.members.iter().zip(offsets).map(describe).collect()
    }
}
