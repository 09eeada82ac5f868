//! SPIR-V assembly as input.

use std::sync::Arc;

use glissa_source::{Diagnostic, ExpansionId, Names, Segment, Sources};
use glissa_spirv::AssemblyError;

use crate::message::Context;
use crate::{Compiler, Error, Message, Module, Phase, SpirvVersion};

const GENERATOR_WORD: usize = 2;

impl Compiler {
    /// Makes a module of the text that [`Module::assembly`] and `spirv-dis` print. `name` is for messages.
    ///
    /// Its version is that of a `; Version: 1.3` comment above the first instruction, else that of the target.
    ///
    /// ```
    /// let module = glissa::Compiler::new().assemble("tiny.spvasm", "OpCapability Shader")?;
    /// assert_eq!(module.words()[5..], [0x0002_0011, 1]);
    /// # Ok::<(), glissa::Error>(())
    /// ```
    pub fn assemble(&self, name: &str, text: impl AsRef<[u8]>) -> Result<Module, Error> {
        let version = self.language_target().spirv.unwrap_or(SpirvVersion::V1_0);
        let mut words =
            glissa_spirv::assemble(&text, version.word()).map_err(|error| located(error, name, text.as_ref()))?;
        words[GENERATOR_WORD] = self.generator;
        Ok(Module { stage: None, words })
    }
}

fn located(error: AssemblyError, name: &str, text: &[u8]) -> Error {
    let (mut sources, mut names) = (Sources::new(), Names::new());
    let file = sources.add_file(name, text.into());
    sources.begin_segment(Segment { file, name: Some(names.intern(name)), ..Segment::default() });
    let span = sources.mark(error.bytes.start as u32, error.bytes.end as u32, ExpansionId::NONE);
    let context = Arc::new(Context { sources, names, roots: Vec::new() });
    let message = Message::new(Diagnostic::error("assembly", span, error.problem), context);
    Error { phase: Phase::Compile, messages: vec![message] }
}
