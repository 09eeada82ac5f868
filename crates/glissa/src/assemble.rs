//! SPIR-V assembly as input.

use std::ops::Range;
use std::sync::Arc;

use glissa_source::{Code, Diagnostic, ExpansionId, Names, Segment, Sources, Span};
use glissa_spirv::{AssemblyError, Header, Version};
use glissa_val::Environment;

use crate::message::Context;
use crate::{Compiler, Error, Message, Module, Phase, SpirvVersion};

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
        let mut module = assembled(name, text.as_ref(), |text| glissa_spirv::assemble(text, version.word()))?;
        module.change_header(|header| header.generator = self.generator);
        Ok(module)
    }
}

/// What the flags of `spirv-as` choose.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssemblerOptions {
    /// With none, it is that of a `; Version: 1.3` comment above the first instruction, or else 1.6.
    pub version: Option<SpirvVersion>,
    /// Makes `%7` the id 7. Otherwise all ids are numbered from 1, in the order in which the module first holds them.
    pub preserve_numeric_ids: bool,
}

impl AssemblerOptions {
    /// Chooses the last version of SPIR-V that an environment takes, as `--target-env` does.
    pub fn set_environment(&mut self, environment: Environment) {
        let (_, minor) = environment.last_version();
        self.version = Some(SpirvVersion::ALL[usize::from(minor)]);
    }
}

impl Module {
    /// Does what `spirv-as` does. `name` is for messages.
    ///
    /// ```
    /// let mut options = glissa::AssemblerOptions::default();
    /// options.preserve_numeric_ids = true;
    /// assert_eq!(glissa::Module::assemble("tiny.spvasm", "%7 = OpTypeVoid", &options)?.id_bound(), 8);
    /// # Ok::<(), glissa::Error>(())
    /// ```
    pub fn assemble(name: &str, text: impl AsRef<[u8]>, options: &AssemblerOptions) -> Result<Module, Error> {
        let latest = SpirvVersion::V1_6.word();
        let mut module = assembled(name, text.as_ref(), |text| {
            if options.preserve_numeric_ids {
                glissa_spirv::assemble_keeping_numbers(text, latest)
            } else {
                glissa_spirv::assemble(text, latest)
            }
        })?;
        if let Some(version) = options.version {
            module.change_header(|header| header.version = Version(version.word()));
        }
        Ok(module)
    }

    fn change_header(&mut self, change: impl FnOnce(&mut Header)) {
        if let Ok(mut header) = Header::of(&self.words) {
            change(&mut header);
            self.words[..Header::WORDS].copy_from_slice(&header.words());
        }
    }
}

fn assembled(
    name: &str,
    text: &[u8],
    assemble: impl FnOnce(&[u8]) -> Result<Vec<u32>, AssemblyError>,
) -> Result<Module, Error> {
    if let Some(refusal) = glissa_source::refusal_of_text(text) {
        return Err(located(refusal, name, &[], 0..0));
    }
    match assemble(text) {
        Ok(words) => Ok(Module::from_words(words)),
        Err(error) => Err(located(Diagnostic::new(Code::Assembly, Span::NONE, error.problem), name, text, error.bytes)),
    }
}

/// Puts `problem` at some bytes of a file.
fn located(problem: Diagnostic, name: &str, text: &[u8], bytes: Range<usize>) -> Error {
    let mut sources = Sources::new();
    let mut names = Names::new();
    let file = sources.add_file(name, text.into());
    sources.begin_segment(Segment { file, name: Some(names.intern(name)), ..Segment::default() });
    let span = sources.mark(bytes.start as u32, bytes.end as u32, ExpansionId::NONE);
    let context = Arc::new(Context::new(sources, names));
    Error { phase: Phase::Compile, messages: vec![Message::new(Diagnostic { span, ..problem }, context)] }
}
