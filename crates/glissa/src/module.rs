//! A SPIR-V module, and its text forms.

use std::fmt;

use glissa_spirv::{AssemblyStyle, Header, Instructions, Op, ReadError};

use crate::Stage;

/// The words of one SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub(crate) stage: Option<Stage>,
    pub(crate) words: Vec<u32>,
    /// Whether the compile has found it valid enough to optimise.
    pub(crate) is_vetted: bool,
}

/// Why some bytes are not SPIR-V, and at which word.
#[derive(Debug)]
pub struct InvalidModule(ReadError);

impl fmt::Display for InvalidModule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for InvalidModule {}

impl Module {
    /// Reads a `.spv` file of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Module, InvalidModule> {
        glissa_spirv::words_from_bytes(bytes).map(Module::from_words).map_err(InvalidModule)
    }

    /// Takes the words as they are. Whatever reads them tells if they are not SPIR-V.
    pub fn from_words(words: Vec<u32>) -> Module {
        Module { stage: None, words, is_vetted: false }
    }

    /// The stage that it was compiled for. A module read from bytes or assembled has none.
    pub fn stage(&self) -> Option<Stage> {
        self.stage
    }

    /// The SPIR-V, as Vulkan takes it.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Its version of SPIR-V, as the major and the minor number. It has none if its header is damaged.
    pub fn version(&self) -> Option<(u8, u8)> {
        let version = Header::of(&self.words).ok()?.version;
        Some((version.major(), version.minor()))
    }

    /// A number that is greater than each of its ids, or zero if its header is damaged.
    pub fn id_bound(&self) -> u32 {
        Header::of(&self.words).map_or(0, |header| header.bound)
    }

    /// The contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }

    /// The table that `glslang -H` prints.
    pub fn listing(&self) -> Result<String, InvalidModule> {
        glissa_spirv::listing(&self.words).map_err(InvalidModule)
    }

    /// The standard assembly text, as `spirv-dis` prints it.
    pub fn assembly(&self) -> Result<String, InvalidModule> {
        glissa_spirv::assembly(&self.words).map_err(InvalidModule)
    }

    /// The assembly text in a layout of one's choice, as `spirv-dis` prints it with flags.
    pub fn disassemble(&self, style: &AssemblyStyle) -> Result<String, InvalidModule> {
        glissa_spirv::disassemble(&self.words, style).map_err(InvalidModule)
    }

    /// Without names and source information. `OpString` stays, as `debugPrintfEXT` needs its formats.
    pub(crate) fn stripped(self) -> Module {
        let mut words: Vec<u32> = self.words.iter().copied().take(Header::WORDS).collect();
        for instruction in Instructions::of_module(&self.words) {
            let is_dropped = matches!(
                instruction.op,
                Op::Source | Op::SourceContinued | Op::SourceExtension | Op::Name | Op::MemberName
            );
            if !is_dropped {
                words.extend_from_slice(&self.words[instruction.offset..instruction.end()]);
            }
        }
        Module { words, ..self }
    }
}
