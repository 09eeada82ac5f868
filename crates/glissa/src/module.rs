//! A SPIR-V module, and its text forms.

use std::fmt;

use glissa_spirv::ReadError;

use crate::Stage;

const HEADER_WORDS: usize = 5;

/// The words of one SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub(crate) stage: Option<Stage>,
    pub(crate) words: Vec<u32>,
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
    pub(crate) fn of_stage(stage: Stage, words: Vec<u32>) -> Module {
        Module { stage: Some(stage), words }
    }

    /// Reads a `.spv` file of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Module, InvalidModule> {
        Ok(Module { stage: None, words: glissa_spirv::words_from_bytes(bytes).map_err(InvalidModule)? })
    }

    /// The stage that it was compiled for. A module read from bytes or assembled has none.
    pub fn stage(&self) -> Option<Stage> {
        self.stage
    }

    pub fn words(&self) -> &[u32] {
        &self.words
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

    /// Without names and source information. `OpString` stays, as `debugPrintfEXT` needs its formats.
    pub(crate) fn stripped(self) -> Module {
        const SOURCE_AND_NAMES: std::ops::RangeInclusive<u32> = 2..=6;
        let (header, mut rest) = self.words.split_at(HEADER_WORDS.min(self.words.len()));
        let mut words = header.to_vec();
        while let Some(&first) = rest.first() {
            let (instruction, after) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
            if !SOURCE_AND_NAMES.contains(&(first & 0xffff)) {
                words.extend(instruction);
            }
            rest = after;
        }
        Module { words, ..self }
    }
}
