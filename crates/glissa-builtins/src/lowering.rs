//! What a built-in function does, and how it becomes SPIR-V.

use glissa_language::Scalar;
use glissa_spirv::{MemorySemantics, Op};

use crate::tables::Run;

/// The procedure that lowers a call.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// SPIR-V has no such operation.
    Unavailable,
    /// One instruction with the arguments as its operands.
    Op,
    /// The same as an operator: a scalar is widened, and matrices are taken column by column.
    Operator,
    /// One instruction of an extended set.
    Glsl,
    AmdTrinary,
    AmdGcn,
    AmdBallot,
    AmdVertexParameter,
    /// An instruction that gives a pair, which is split between the result and the `out` arguments.
    Split,
    Select,
    Dot,
    IntegerDot,
    Saturate,
    Subgroup,
    /// The group operations from before SPIR-V 1.3, which take scalars only.
    Invocations,
    Atomic,
    /// The codes are a scope and the [`Memory`] that is ordered.
    Barrier,
    ScopedBarrier,
    Clock,
    Printf,
    Abort,
    Sample,
    Query,
    Image,
    ImageAtomic,
    Subpass,
    Attachment,
    FragmentMask,
    Footprint,
    ImageProcessing,
    ModalGather,
    Cooperative,
    Tensor,
}

bitflags::bitflags! {
    /// What a call does besides computing a result from the values of its arguments.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Effects: u8 {
        /// It reads memory, or the state of an object or of the invocation.
        const READS = 1;
        /// It changes them.
        const WRITES = 1 << 1;
        /// Other operations must stay on their side of it.
        const ORDERS = 1 << 2;
        /// What it does depends on which other invocations make the call.
        const CONVERGENT = 1 << 3;
        /// It assigns to an argument.
        const OUTPUTS = 1 << 4;
    }
}

bitflags::bitflags! {
    /// How a function differs from the others of its [`Form`].
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u64 {
        const PROJ = 1;
        const LOD = 1 << 1;
        const GRAD = 1 << 2;
        const OFFSET = 1 << 3;
        const OFFSETS = 1 << 4;
        const FETCH = 1 << 5;
        const GATHER = 1 << 6;
        const SPARSE = 1 << 7;
        const CLAMP = 1 << 8;
        /// It takes an image, not a texture.
        const IMAGE = 1 << 9;
        /// A comparison whose result fills a `vec4`.
        const LEGACY_SHADOW = 1 << 10;
        const REDUCE = 1 << 11;
        const INCLUSIVE = 1 << 12;
        const EXCLUSIVE = 1 << 13;
        const CLUSTERED = 1 << 14;
        const PARTITIONED = 1 << 15;
        /// A subgroup instruction without a scope operand.
        const UNSCOPED = 1 << 16;
        /// Scalar arguments are widened to the result's shape.
        const BROADCAST = 1 << 17;
        /// A barrier for execution too.
        const CONTROL = 1 << 18;
        /// The instruction's result goes to the last argument.
        const STORES = 1 << 19;
        /// The constant argument chooses between the candidate and the committed intersection.
        const COMMITTED = 1 << 20;
        /// The constant argument is the location of a ray payload, of callable data or of a hit object's attributes.
        const PAYLOAD = 1 << 21;
        const CALLABLE = 1 << 22;
        const ATTRIBUTE = 1 << 23;
        /// The two reordering hints follow the payload in the instruction, and stand before it in the call.
        const HINTS_LAST = 1 << 24;
        /// How many arguments have a say in the operation's precision, if not all.
        const NO_PRECISION = 1 << 25;
        const FIRST_PRECISION = 1 << 26;
        const FIRST_TWO_PRECISIONS = 1 << 27;
        /// An atomic operation that has semantics for the equal and for the unequal case.
        const COMPARES = 1 << 28;
        const DERIVATIVE = 1 << 29;
        /// Its first argument is an input, which it interpolates anew.
        const INTERPOLATES = 1 << 30;
        /// Older versions of SPIR-V lack it.
        const SPIRV_1_3 = 1 << 31;
    }
}

/// What a barrier orders, as memory semantics.
pub enum Memory {}

impl Memory {
    pub const BUFFER: u32 = MemorySemantics::UniformMemory;
    pub const SHARED: u32 = MemorySemantics::WorkgroupMemory;
    pub const COUNTER: u32 = MemorySemantics::AtomicCounterMemory;
    pub const IMAGE: u32 = MemorySemantics::ImageMemory;
    pub const OUTPUT: u32 = MemorySemantics::OutputMemory;
    pub const ALL: u32 = Self::BUFFER | Self::SHARED | Self::COUNTER | Self::IMAGE;
}

#[derive(Debug)]
pub struct Lowering {
    pub form: Form,
    /// For most forms: the instruction for floats, signed integers, unsigned integers and booleans.
    pub codes: [u32; 4],
    pub effects: Effects,
    pub traits: Traits,
    /// Zero stands for none.
    pub(crate) capabilities: [u32; 2],
    pub(crate) extensions: Run,
}

impl Lowering {
    /// The instruction for operands with these components.
    pub fn code(&self, scalar: Scalar) -> u32 {
        let [float, signed, unsigned, boolean] = self.codes;
        match scalar {
            Scalar::Bool => boolean,
            _ if scalar.is_unsigned() => unsigned,
            _ if scalar.is_signed() => signed,
            _ => float,
        }
    }

    pub fn op(&self, scalar: Scalar) -> Op {
        Op(self.code(scalar) as u16)
    }

    /// Whether it has any of the traits.
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub fn capabilities(&self) -> impl Iterator<Item = u32> {
        self.capabilities.into_iter().filter(|&capability| capability != 0)
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.extensions.text().split_ascii_whitespace()
    }
}
