//! What an application needs to make a pipeline layout and to fill its buffers.

use glissa_ir::layout::Rules;
use glissa_ir::{Flags, Ir, Length, MatrixOrder, Slot, Storage, Type, TypeId, Unit, Value, Variable};
use glissa_language::{Dim, Opaque, SamplerKind, Stage};
use glissa_source::{Name, Names};
use rustc_hash::FxHashMap;

use super::placement;
use crate::linker::is_builtin;
use crate::liveness::live_variables;

/// Structures within structures are spelt out each time, so their size needs a limit of its own. It is counted in
/// bytes, about as JSON takes them.
const MOST_BYTES: usize = 64 << 20;
/// What a member takes beside its name and type, and what each level of nesting adds for indentation.
const BYTES_PER_MEMBER: usize = 256;
const BYTES_PER_LEVEL: usize = 40;

/// The interface of a compiled program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct Reflection {
    /// Descriptors and OpenGL's loose uniforms, sorted by set and binding. One that several stages share comes once.
    pub resources: Vec<Resource>,
    /// The `push_constant` blocks.
    pub push_constants: Vec<Resource>,
    /// Sorted by id.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// The stages, in pipeline order.
    pub stages: Vec<StageInterface>,
    /// Whether members of nested structures are left out, because all would take more than 64 MiB to describe.
    pub is_truncated: bool,
}

/// What a resource is bound as. All but the last three are Vulkan's descriptor types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum DescriptorKind {
    /// `sampler` or `samplerShadow`.
    Sampler,
    /// `sampler2D` and the other combined types.
    CombinedImageSampler,
    /// `texture2D` and the other textures.
    SampledImage,
    /// `image2D` and the other images.
    StorageImage,
    /// `samplerBuffer` or `textureBuffer`.
    UniformTexelBuffer,
    /// `imageBuffer`.
    StorageTexelBuffer,
    /// A `uniform` block.
    UniformBuffer,
    /// A `buffer` block.
    StorageBuffer,
    /// A subpass input, or a tile image's attachment.
    InputAttachment,
    /// `accelerationStructureEXT`.
    AccelerationStructure,
    /// `tensorARM`.
    Tensor,
    /// A `push_constant` block.
    PushConstant,
    /// `atomic_uint`, which only OpenGL has.
    AtomicCounter,
    /// A uniform outside any block, which only OpenGL has.
    Uniform,
}

/// A uniform or buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct Resource {
    /// The variable's name, or the block's if it has no instance name.
    pub name: String,
    /// Its type, as GLSL writes it. A block's type is its name.
    pub type_name: String,
    /// What it is bound as.
    pub kind: DescriptorKind,
    /// The descriptor set, or 0 if it has none.
    pub set: u32,
    /// The binding, or 0 if it has none.
    pub binding: u32,
    /// The location of a uniform outside any block.
    pub location: Option<u32>,
    /// The number of descriptors, or `None` for an array that was declared with `[]`.
    pub count: Option<u32>,
    /// The fewest descriptors that the module needs. For an array with `[]`, that is what its constant indices reach.
    pub min_count: u32,
    /// The stages that declare it.
    pub stages: Vec<Stage>,
    /// Whether an entry point can reach it.
    pub used: bool,
    /// The bytes of a block, up to any run-time array.
    pub size: u32,
    /// The members of a block. Empty for any other resource.
    pub members: Vec<BlockMember>,
}

/// A member of a block, or of a structure within one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct BlockMember {
    /// The name that it is declared with.
    pub name: String,
    /// Its type, as GLSL writes it.
    pub type_name: String,
    /// The offset in bytes, from the start of the block or structure that holds it.
    pub offset: u32,
    /// The size in bytes. It is 0 for a run-time array.
    pub size: u32,
    /// The stride of each array dimension, outermost first.
    pub array_strides: Vec<u32>,
    /// For a matrix, the bytes from one column to the next, or from one row to the next if it is row-major.
    pub matrix_stride: Option<u32>,
    /// Whether its matrices are stored row by row.
    pub row_major: bool,
    /// The members of a structure. Empty for any other type.
    pub members: Vec<BlockMember>,
}

/// A constant that a pipeline can set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct SpecializationConstant {
    /// Its `constant_id`.
    pub id: u32,
    /// The name that it is declared with.
    pub name: String,
    /// Its type, as GLSL writes it.
    pub type_name: String,
    /// The value that it has unless the pipeline sets another.
    pub default: ConstantValue,
}

/// The value of a scalar constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[warn(missing_docs)]
pub enum ConstantValue {
    /// A `bool`.
    Bool(bool),
    /// A signed integer of any width.
    Int(i64),
    /// An unsigned integer of any width.
    Uint(u64),
    /// A float of any width.
    Float(f64),
}

/// What belongs to one stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct StageInterface {
    /// The stage that this describes.
    pub stage: Stage,
    /// The inputs that are not built in.
    pub inputs: Vec<InterfaceVariable>,
    /// The outputs that are not built in.
    pub outputs: Vec<InterfaceVariable>,
    /// The workgroup size of a compute, task or mesh shader.
    pub workgroup_size: Option<[u32; 3]>,
    /// The specialization constants that override `workgroup_size`.
    pub workgroup_size_ids: [Option<u32>; 3],
}

/// An input or output that is not built in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct InterfaceVariable {
    /// The variable's name, or the block's if it has no instance name.
    pub name: String,
    /// Its type, as GLSL writes it.
    pub type_name: String,
    /// Its location. For a block without one, that of its first member.
    pub location: Option<u32>,
    /// Its first component within the location.
    pub component: u32,
}

struct Describer<'a> {
    ir: &'a Ir,
    names: &'a Names,
    bytes: usize,
}

pub fn reflect(ir: &Ir, stages: &[Unit], names: &Names) -> Reflection {
    let mut describer = Describer { ir, names, bytes: 0 };
    let mut reflection = Reflection::default();
    let mut resources: Vec<Resource> = Vec::new();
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
            let describe = |variable: &Variable| {
                let first_member = self.ir.types.struct_of(variable.ty).and_then(|block| block.members.first());
                let layout = &variable.qualifiers.layout;
                InterfaceVariable {
                    name: self.name(variable),
                    type_name: self.spell(variable.ty),
                    location: layout
                        .get(Slot::Location)
                        .or_else(|| first_member?.qualifiers.layout.get(Slot::Location)),
                    component: layout.get(Slot::Component).unwrap_or(0),
                }
            };
            declared.filter(|it| it.qualifiers.storage == storage).map(describe).collect()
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
        // The module gives `maps[]` a size unless a variable indexes it, but the application's array can be any longer.
        let open = match types[variable.ty] {
            Type::Array(element, Length::Implicit(id))
                if !matches!(kind, DescriptorKind::Uniform | DescriptorKind::AtomicCounter) =>
            {
                let length = types.implicit[id];
                (length.is_inferred || length.given.is_none()).then_some((element, length.used.max(1)))
            }
            _ => None,
        };
        let type_name = match open {
            Some((element, _)) => self.spell_open_array(element),
            None => self.spell(variable.ty),
        };
        let min_count = match open {
            Some((element, reached)) => reached.saturating_mul(types.total_elements(element)),
            None => types.total_elements(variable.ty),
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
        let describe = |(member, offset): (&glissa_ir::Member, u32)| {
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
