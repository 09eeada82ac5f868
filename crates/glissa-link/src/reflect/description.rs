//! What an application needs to make a pipeline layout and to fill its buffers.
#![warn(missing_docs)]

use glissa_language::Stage;

/// The interface of a compiled program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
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
