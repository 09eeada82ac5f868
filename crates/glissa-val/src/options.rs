//! What a module is validated for.

use std::fmt;

use glissa_spirv::{Header, Op, Version};

/// Whose rules apply, and which versions of SPIR-V they take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    client: Client,
    /// The minor number of the last version.
    last: u8,
}

/// A client API, with the minor number of its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Client {
    None,
    Vulkan(u8),
    OpenGl(u8),
}

/// The last version of SPIR-V that each version of Vulkan takes without an extension.
const SPIRV_OF_VULKAN: [u8; 5] = [0, 3, 5, 6, 6];

impl Environment {
    /// The rules of SPIR-V 1.6 alone.
    pub const UNIVERSAL: Environment = Environment { client: Client::None, last: 6 };

    /// Takes the names of `spirv-val --target-env`: `vulkan1.3`, `vulkan1.1spv1.4`, `spv1.5`, `opengl4.5`.
    pub fn named(name: &str) -> Option<Environment> {
        let (family, minor) = name.rsplit_once('.')?;
        let &[digit @ b'0'..=b'9'] = minor.as_bytes() else { return None };
        let (client, last) = match (family, digit - b'0') {
            ("spv1", minor @ ..=6) => (Client::None, minor),
            ("vulkan1", minor) => (Client::Vulkan(minor), *SPIRV_OF_VULKAN.get(usize::from(minor))?),
            ("vulkan1.1spv1", 4) => (Client::Vulkan(1), 4),
            ("opengl4", minor @ (..=3 | 5)) => (Client::OpenGl(minor), 0),
            _ => return None,
        };
        Some(Environment { client, last })
    }

    /// The last version of SPIR-V that it takes, as the major and the minor number.
    pub fn last_version(self) -> (u8, u8) {
        (1, self.last)
    }

    /// The same, if it takes SPIR-V 1.`minor`. Otherwise the rules of that version alone.
    pub fn or_universal_for(self, minor: u8) -> Environment {
        if minor <= self.last {
            self
        } else {
            Environment { client: Client::None, last: minor.min(Self::UNIVERSAL.last) }
        }
    }

    pub(crate) fn takes(self, version: Version) -> bool {
        version <= Version::new(1, self.last)
    }

    /// The minor number of its version of Vulkan.
    pub(crate) fn vulkan(self) -> Option<u8> {
        match self.client {
            Client::Vulkan(minor) => Some(minor),
            _ => None,
        }
    }

    pub(crate) fn is_opengl(self) -> bool {
        matches!(self.client, Client::OpenGl(_))
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.client, self.last) {
            (Client::None, last) => write!(f, "spv1.{last}"),
            (Client::Vulkan(1), 4) => f.write_str("vulkan1.1spv1.4"),
            (Client::Vulkan(minor), _) => write!(f, "vulkan1.{minor}"),
            (Client::OpenGl(minor), _) => write!(f, "opengl4.{minor}"),
        }
    }
}

/// A rule that is lifted, as a feature of the device or a later pass allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relaxation {
    /// Variables may hold logical pointers, and functions may return them.
    LogicalPointer,
    /// `VK_KHR_relaxed_block_layout`, which Vulkan 1.1 includes.
    BlockLayout,
    /// `VK_KHR_uniform_buffer_standard_layout`
    UniformBufferStandardLayout,
    /// `VK_EXT_scalar_block_layout`
    ScalarBlockLayout,
    /// The scalar layout, for blocks in `Workgroup` storage.
    WorkgroupScalarBlockLayout,
    /// Offsets and strides are not checked.
    SkipBlockLayout,
    /// A structure may be stored to another of the same layout.
    StructStore,
    /// `LocalSizeId` before Vulkan 1.3.
    LocalSizeId,
    /// The image operand `Offset` outside gathers.
    OffsetTextureOperand,
    /// Bit fields and counts of other widths than 32.
    BitwiseOfAnyWidth,
    /// What compilers of HLSL write before they legalise it.
    BeforeHlslLegalization,
    /// Lines and columns of debug information may lie outside the text of their source. `spirv-val` has no such flag.
    SourcePositions,
}

impl Relaxation {
    /// Takes a flag of `spirv-val` without its dashes, such as `scalar-block-layout`.
    pub fn named(name: &str) -> Option<Relaxation> {
        Some(match name {
            "relax-logical-pointer" => Relaxation::LogicalPointer,
            "relax-block-layout" => Relaxation::BlockLayout,
            "uniform-buffer-standard-layout" => Relaxation::UniformBufferStandardLayout,
            "scalar-block-layout" => Relaxation::ScalarBlockLayout,
            "workgroup-scalar-block-layout" => Relaxation::WorkgroupScalarBlockLayout,
            "skip-block-layout" => Relaxation::SkipBlockLayout,
            "relax-struct-store" => Relaxation::StructStore,
            "allow-localsizeid" => Relaxation::LocalSizeId,
            "allow-offset-texture-operand" => Relaxation::OffsetTextureOperand,
            "allow-vulkan-32-bit-bitwise" => Relaxation::BitwiseOfAnyWidth,
            "before-hlsl-legalization" => Relaxation::BeforeHlslLegalization,
            _ => return None,
        })
    }
}

/// One of SPIR-V's universal limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The members of a structure.
    StructMembers,
    /// The nesting of structures.
    StructDepth,
    /// The variables of a function.
    LocalVariables,
    /// The variables outside functions.
    GlobalVariables,
    /// The cases of a switch.
    SwitchBranches,
    /// The parameters of a function.
    FunctionArguments,
    /// The nesting of constructs.
    ControlFlowNesting,
    /// The indices of an access chain.
    AccessChainIndexes,
    /// The header's bound on ids.
    IdBound,
}

/// A kind of descriptor in a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Descriptor {
    /// A buffer or an acceleration structure.
    Buffer,
    /// An image, with or without a sampler.
    Image,
    Sampler,
    Tensor,
}

/// The bytes that a device gives one descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    pub size: u32,
    /// A power of two.
    pub alignment: u32,
}

/// By [`Limit`].
const UNIVERSAL_LIMITS: [u32; 9] = [16_383, 255, 524_287, 65_535, 16_383, 255, 1023, 255, Header::GREATEST_BOUND];

/// What a module is validated for. The default is SPIR-V 1.6 alone.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whose rules apply.
    pub environment: Environment,
    /// A bit for each [`Relaxation`].
    relaxations: u16,
    limits: [u32; UNIVERSAL_LIMITS.len()],
    /// By [`Descriptor`].
    descriptors: [Option<DescriptorLayout>; 4],
}

impl Default for Options {
    fn default() -> Options {
        Options::new(Environment::UNIVERSAL)
    }
}

impl Options {
    /// With no rule lifted, and the universal limits.
    pub fn new(environment: Environment) -> Options {
        Options { environment, relaxations: 0, limits: UNIVERSAL_LIMITS, descriptors: [None; _] }
    }

    /// Lifts a rule.
    pub fn relax(&mut self, relaxation: Relaxation) {
        self.relaxations |= 1 << relaxation as u16;
    }

    /// Sets the most that a module may have of something.
    pub fn set_limit(&mut self, limit: Limit, most: u32) {
        self.limits[limit as usize] = most;
    }

    /// Without it, the offsets and strides of such descriptors in a heap are not checked.
    pub fn set_descriptor_layout(&mut self, descriptor: Descriptor, layout: DescriptorLayout) {
        self.descriptors[descriptor as usize] = Some(layout);
    }

    pub(crate) fn descriptor_layout(&self, ty: Op) -> Option<DescriptorLayout> {
        let descriptor = match ty {
            Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => Descriptor::Buffer,
            Op::TypeImage | Op::TypeSampledImage => Descriptor::Image,
            Op::TypeSampler => Descriptor::Sampler,
            Op::TypeTensorARM => Descriptor::Tensor,
            _ => return None,
        };
        self.descriptors[descriptor as usize]
    }

    pub(crate) fn relaxes(&self, relaxation: Relaxation) -> bool {
        let is_implied = match relaxation {
            Relaxation::LogicalPointer => self.relaxes(Relaxation::BeforeHlslLegalization),
            Relaxation::BlockLayout => self.environment.vulkan() >= Some(1),
            Relaxation::LocalSizeId => self.environment.vulkan().is_none_or(|minor| minor >= 3),
            _ => false,
        };
        is_implied || self.relaxations & 1 << relaxation as u16 != 0
    }

    pub(crate) fn limit(&self, limit: Limit) -> usize {
        self.limits[limit as usize] as usize
    }
}
