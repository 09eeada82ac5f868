//! The qualifiers of a variable, parameter or member.

use glissa_language::{Builtin, Format};
use glissa_source::Name;

use crate::{ExprId, Id};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub enum Precision {
    #[default]
    None,
    Low,
    Medium,
    High,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub enum Storage {
    /// A local variable, or a member of a plain structure.
    #[default]
    Temporary,
    Global,
    /// Known at compile time, or a specialization constant if it has `Flags::SPECIALIZATION`.
    Const,
    /// A `const` parameter, or a `const` local with a run-time value.
    ReadOnly,
    Parameter(Direction),
    In,
    Out,
    Uniform,
    Buffer,
    Shared,
    RayPayload,
    RayPayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
    HitObjectAttributeNV,
    HitObjectAttributeEXT,
    TaskPayloadShared,
    TileImage,
    ResourceHeap,
    SamplerHeap,
    /// `spirv_storage_class(n)`
    Spirv(u32),
}

impl Storage {
    pub fn is_uniform_or_buffer(self) -> bool {
        matches!(self, Storage::Uniform | Storage::Buffer)
    }

    pub fn is_heap(self) -> bool {
        matches!(self, Storage::ResourceHeap | Storage::SamplerHeap)
    }

    /// Whether it is an `out` or `inout` parameter.
    pub fn is_output_parameter(self) -> bool {
        matches!(self, Storage::Parameter(Direction::Out | Direction::InOut))
    }

    /// Whether it is a stage input or output.
    pub fn is_interface(self) -> bool {
        matches!(self, Storage::In | Storage::Out)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Storage::Temporary => "local",
            Storage::Global => "global",
            Storage::Const | Storage::ReadOnly => "const",
            Storage::In | Storage::Parameter(Direction::In) => "in",
            Storage::Out | Storage::Parameter(Direction::Out) => "out",
            Storage::Parameter(Direction::InOut) => "inout",
            Storage::Uniform => "uniform",
            Storage::Buffer => "buffer",
            Storage::Shared => "shared",
            Storage::RayPayload => "rayPayloadEXT",
            Storage::RayPayloadIn => "rayPayloadInEXT",
            Storage::HitAttribute => "hitAttributeEXT",
            Storage::CallableData => "callableDataEXT",
            Storage::CallableDataIn => "callableDataInEXT",
            Storage::HitObjectAttributeNV => "hitObjectAttributeNV",
            Storage::HitObjectAttributeEXT => "hitObjectAttributeEXT",
            Storage::TaskPayloadShared => "taskPayloadSharedEXT",
            Storage::TileImage => "tileImageEXT",
            Storage::ResourceHeap => "resourceheap",
            Storage::SamplerHeap => "samplerheap",
            Storage::Spirv(_) => "spirv_storage_class",
        }
    }
}

bitflags::bitflags! {
    /// Qualifiers that are either there or not.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
    pub struct Flags: u64 {
        const SMOOTH = 1;
        const FLAT = 1 << 1;
        const NOPERSPECTIVE = 1 << 2;
        const EXPLICIT_INTERPOLATION = 1 << 3;
        const PER_VERTEX_NV = 1 << 4;
        const PER_VERTEX = 1 << 5;
        const CENTROID = 1 << 6;
        const SAMPLE = 1 << 7;
        const PATCH = 1 << 8;
        const PER_PRIMITIVE = 1 << 9;
        const PER_VIEW = 1 << 10;
        const PER_TASK = 1 << 11;
        const INVARIANT = 1 << 12;
        const PRECISE = 1 << 13;
        const COHERENT = 1 << 14;
        const DEVICE_COHERENT = 1 << 15;
        const QUEUE_FAMILY_COHERENT = 1 << 16;
        const WORKGROUP_COHERENT = 1 << 17;
        const SUBGROUP_COHERENT = 1 << 18;
        const SHADER_CALL_COHERENT = 1 << 19;
        const NONPRIVATE = 1 << 20;
        const VOLATILE = 1 << 21;
        const RESTRICT = 1 << 22;
        const READONLY = 1 << 23;
        const WRITEONLY = 1 << 24;
        const NONTEMPORAL = 1 << 25;
        const NONUNIFORM = 1 << 26;
        /// A constant whose value is `Variable::value`, computed from specialization constants.
        const SPECIALIZATION = 1 << 27;
        /// Initialized with `{}`.
        const NULL_INITIALIZED = 1 << 28;
        const SPIRV_BY_REFERENCE = 1 << 29;
        const SPIRV_LITERAL = 1 << 30;
        const PUSH_CONSTANT = 1 << 31;
        const BUFFER_REFERENCE = 1 << 32;
        const SHADER_RECORD = 1 << 33;
        const PASSTHROUGH = 1 << 34;
        const VIEWPORT_RELATIVE = 1 << 35;
        const BINDLESS_SAMPLER = 1 << 36;
        const BINDLESS_IMAGE = 1 << 37;
        const TILE_ATTACHMENT = 1 << 38;
        const DESCRIPTOR_HEAP = 1 << 39;
        const BUFFER_TYPE = 1 << 40;
        /// The source, not the packing rules, gave the `Offset`.
        const EXPLICIT_OFFSET = 1 << 41;
        /// The block that relaxed Vulkan rules gather loose uniforms in.
        const DEFAULT_BLOCK = 1 << 42;
        /// The block's own qualifiers, not the defaults, gave its packing.
        const EXPLICIT_PACKING = 1 << 43;
        /// The block places the members of its structures as HLSL does, and its own unless it states its packing.
        const HLSL_OFFSETS = 1 << 44;
        /// A parameter that is a handle, and yet is passed as a value.
        const BY_VALUE = 1 << 45;

        const INTERPOLATION = Self::SMOOTH.bits()
            | Self::FLAT.bits()
            | Self::NOPERSPECTIVE.bits()
            | Self::EXPLICIT_INTERPOLATION.bits();
        const AUXILIARY = Self::PER_VERTEX_NV.bits()
            | Self::PER_VERTEX.bits()
            | Self::CENTROID.bits()
            | Self::SAMPLE.bits()
            | Self::PATCH.bits();
        const ANY_COHERENT = Self::COHERENT.bits()
            | Self::DEVICE_COHERENT.bits()
            | Self::QUEUE_FAMILY_COHERENT.bits()
            | Self::WORKGROUP_COHERENT.bits()
            | Self::SUBGROUP_COHERENT.bits()
            | Self::SHADER_CALL_COHERENT.bits();
        /// The memory qualifiers that only the Vulkan memory model can express.
        const SCOPED = Self::ANY_COHERENT.bits() & !Self::COHERENT.bits() | Self::NONPRIVATE.bits();
        const MEMORY = Self::ANY_COHERENT.bits()
            | Self::NONPRIVATE.bits()
            | Self::VOLATILE.bits()
            | Self::RESTRICT.bits()
            | Self::READONLY.bits()
            | Self::WRITEONLY.bits()
            | Self::NONTEMPORAL.bits();
        /// Those that stand in `layout(…)`.
        const LAYOUT = Self::PUSH_CONSTANT.bits()
            | Self::BUFFER_REFERENCE.bits()
            | Self::SHADER_RECORD.bits()
            | Self::PASSTHROUGH.bits()
            | Self::VIEWPORT_RELATIVE.bits()
            | Self::BINDLESS_SAMPLER.bits()
            | Self::BINDLESS_IMAGE.bits()
            | Self::TILE_ATTACHMENT.bits()
            | Self::DESCRIPTOR_HEAP.bits()
            | Self::BUFFER_TYPE.bits();

    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Packing {
    Shared,
    Packed,
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MatrixOrder {
    ColumnMajor,
    RowMajor,
}

/// The layout qualifiers that take a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Slot {
    Location,
    Component,
    Index,
    Set,
    Binding,
    Offset,
    Align,
    Stream,
    XfbBuffer,
    XfbStride,
    XfbOffset,
    InputAttachmentIndex,
    ConstantId,
    /// In bytes.
    BufferReferenceAlign,
    SecondaryViewOffset,
    Bank,
    MemberOffset,
    DescriptorStride,
    DescriptorSize,
}

/// GL_EXT_buffer_reference gives this for a block without `buffer_reference_align`.
const DEFAULT_REFERENCE_ALIGNMENT: u32 = 16;

const SLOTS: usize = Slot::DescriptorSize as usize + 1;

/// The numbers given to layout qualifiers.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Layout {
    present: u32,
    values: [u32; SLOTS],
}

impl Layout {
    pub fn get(&self, slot: Slot) -> Option<u32> {
        self.has(slot).then(|| self.values[slot as usize])
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.present & 1 << slot as u32 != 0
    }

    pub fn has_any(&self, slots: &[Slot]) -> bool {
        slots.iter().any(|&slot| self.has(slot))
    }

    pub fn is_empty(&self) -> bool {
        self.present == 0
    }

    pub fn set(&mut self, slot: Slot, value: u32) {
        self.present |= 1 << slot as u32;
        self.values[slot as usize] = value;
    }

    pub fn clear(&mut self, slot: Slot) {
        self.present &= !(1 << slot as u32);
        self.values[slot as usize] = 0;
    }

    /// Takes every number that `other` has.
    pub fn overlay(&mut self, other: &Layout) {
        let mut rest = other.present;
        while rest != 0 {
            let index = rest.trailing_zeros() as usize;
            self.values[index] = other.values[index];
            rest &= rest - 1;
        }
        self.present |= other.present;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SpirvOperands {
    /// `spirv_decorate`, `spirv_execution_mode`
    Literals,
    /// `spirv_decorate_id`, `spirv_execution_mode_id`
    Ids,
    /// `spirv_decorate_string`
    Strings,
}

/// A decoration or execution mode given by number.
#[derive(Clone, Debug)]
pub struct SpirvAnnotation {
    pub number: u32,
    pub kind: SpirvOperands,
    /// Constants, specialization constants or strings.
    pub operands: Vec<ExprId>,
}

/// `spirv_instruction(set = "…", id = …)`
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SpirvInstruction {
    pub set: Option<Name>,
    pub id: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Qualifiers {
    pub storage: Storage,
    pub precision: Precision,
    pub flags: Flags,
    pub packing: Option<Packing>,
    pub order: Option<MatrixOrder>,
    pub format: Option<Format>,
    pub layout: Layout,
    /// The built-in variable or member that this is.
    pub builtin: Option<Builtin>,
    /// Its `spirv_decorate` qualifiers, in [`crate::Ir::decorations`], in source order.
    pub decorations: Option<Id<Vec<SpirvAnnotation>>>,
    pub heap_offset: Option<ExprId>,
}

impl Qualifiers {
    pub fn of(storage: Storage) -> Qualifiers {
        Qualifiers { storage, ..Qualifiers::default() }
    }

    /// Whether any of `flags` is set.
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// The `offset` that the source gave a member of a block.
    pub fn stated_offset(&self) -> Option<u32> {
        if self.has(Flags::EXPLICIT_OFFSET) { self.layout.get(Slot::Offset) } else { None }
    }

    /// The alignment that a reference to a block with these qualifiers promises.
    pub fn reference_alignment(&self) -> u32 {
        self.layout.get(Slot::BufferReferenceAlign).unwrap_or(DEFAULT_REFERENCE_ALIGNMENT)
    }

    /// Whether `layout(…)` holds anything that concerns this declaration.
    pub fn has_layout(&self) -> bool {
        !self.layout.is_empty() || self.has_layout_word()
    }

    /// Like [`Self::has_layout`], for the qualifiers that take no value.
    pub fn has_layout_word(&self) -> bool {
        self.packing.is_some() || self.order.is_some() || self.format.is_some() || self.has(Flags::LAYOUT)
    }

    /// Whether an input or output has an outer dimension with one element for each vertex or primitive.
    pub fn is_arrayed_io(&self, stage: glissa_language::Stage) -> bool {
        use glissa_language::Stage;
        match (stage, self.storage) {
            (Stage::Geometry, Storage::In) => true,
            (Stage::TessControl, Storage::In | Storage::Out) | (Stage::TessEvaluation, Storage::In) => {
                !self.has(Flags::PATCH)
            }
            (Stage::Fragment, Storage::In) => self.has(Flags::PER_VERTEX | Flags::PER_VERTEX_NV),
            (Stage::Mesh, Storage::Out) => !self.has(Flags::PER_TASK),
            _ => false,
        }
    }
}
