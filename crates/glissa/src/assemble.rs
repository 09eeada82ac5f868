//! SPIR-V assembly as input.

use std::ops::Range;
use std::sync::Arc;

use glissa_source::{Code, Diagnostic, ExpansionId, Names, Segment, Sources, Span};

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
        let text = text.as_ref();
        let version = self.language_target().spirv.unwrap_or(SpirvVersion::V1_0);
        if let Some(refusal) = glissa_source::refusal_of_text(text) {
            return Err(located(refusal, name, &[], 0..0));
        }
        let mut words = glissa_spirv::assemble(text, version.word()).map_err(|error| {
            located(Diagnostic::new(Code::Assembly, Span::NONE, error.problem), name, text, error.bytes)
        })?;
        words[GENERATOR_WORD] = self.generator;
        Ok(Module { stage: None, words })
    }
}

/// Puts `problem` at some bytes of a file.
fn located(problem: Diagnostic, name: &str, text: &[u8], bytes: Range<usize>) -> Error {
    let mut sources = Sources::new();
    let mut names = Names::new();
    let file = sources.add_file(name, text.into());
    sources.begin_segment(Segment { file, name: Some(names.intern(name)), ..Segment::default() });
    let span = sources.mark(bytes.start as u32, bytes.end as u32, ExpansionId::NONE);
    let context = Arc::new(Context { sources, names, roots: Vec::new(), included: Vec::new() });
    Error { phase: Phase::Compile, messages: vec![Message::new(Diagnostic { span, ..problem }, context)] }
}
