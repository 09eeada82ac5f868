//! What a module says about itself before it declares anything: capabilities, entry points, modes and sources.

use std::fmt;

use glissa_spirv::enumerants::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, SourceLanguage,
};
use glissa_spirv::{Header, string_bytes};
use smallvec::SmallVec;

use crate::{FunctionId, MetaId, Value, VariableId};

/// A string, as the words that SPIR-V packs it into. So one that is not UTF-8 is written as it was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(SmallVec<[u32; 4]>);

impl Text {
    pub fn from_words(words: &[u32]) -> Text {
        Text(SmallVec::from_slice(words))
    }

    pub fn words(&self) -> &[u32] {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(&string_bytes(&self.0).collect::<Vec<u8>>()).fmt(f)
    }
}

/// Each list is in the input's order.
pub struct Preamble {
    /// That of the input. The writer gives the output a bound of its own.
    pub header: Header,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<Text>,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    /// The bits of a bindless handle, from `OpSamplerImageAddressingModeNV`.
    pub handle_width: Option<u32>,
    pub entry_points: Vec<EntryPoint>,
    pub modes: Vec<Mode>,
    pub sources: Vec<SourceInfo>,
    /// The texts of `OpModuleProcessed`.
    pub processes: Vec<Text>,
}

pub struct EntryPoint {
    pub model: ExecutionModel,
    pub function: FunctionId,
    pub name: Text,
    /// The writer leaves out those that are no longer in the module.
    pub interface: Vec<VariableId>,
}

/// An execution mode. It holds for every entry point of its function.
pub struct Mode {
    pub function: FunctionId,
    pub mode: ExecutionMode,
    pub operands: ModeOperands,
}

pub enum ModeOperands {
    Literals(SmallVec<[u32; 4]>),
    /// Those of `OpExecutionModeId`.
    Values(Vec<Value>),
}

pub enum SourceInfo {
    Source {
        language: SourceLanguage,
        version: u32,
        /// An `OpString`.
        file: Option<MetaId>,
        /// It has no words if the source is not given.
        text: Text,
    },
    Continued(Text),
    Extension(Text),
}

impl Preamble {
    pub(crate) fn new(header: Header) -> Preamble {
        Preamble {
            header,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::GLSL450,
            handle_width: None,
            entry_points: Vec::new(),
            modes: Vec::new(),
            sources: Vec::new(),
            processes: Vec::new(),
        }
    }
}
