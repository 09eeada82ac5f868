//! Reads capabilities, entry points, execution modes and sources.

use glissa_spirv::enumerants::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, SourceLanguage,
};
use glissa_spirv::{Id, Instruction, Op, string_length};

use super::Reader;
use crate::error::{Error, Result};
use crate::{EntryPoint, FunctionId, Mode, ModeOperands, SourceInfo, Text, Value};

impl Reader<'_> {
    /// Types depend on capabilities, so these are read as they come.
    pub(super) fn read_capability(&mut self, operands: &[u32]) -> Result<()> {
        let &[word] = operands else { return Err(self.too_short()) };
        let features = &mut self.module.features;
        match Capability(word) {
            Capability::Kernel => return Err(Error::Unsupported("is an OpenCL kernel")),
            Capability::Int8 => features.has_int8 = true,
            Capability::Int16 => features.has_int16 = true,
            Capability::Float16 => features.has_float16 = true,
            _ => {}
        }
        self.module.preamble.capabilities.push(Capability(word));
        Ok(())
    }

    /// Constants are folded as they are read, so this too is noted at once.
    pub(super) fn note_mode(&mut self, operands: &[u32]) {
        // The vendors' modes start here. Of those, we know only one that has nothing to do with floats.
        const FIRST_UNKNOWN: ExecutionMode = ExecutionMode::SharedLocalMemorySizeINTEL;
        let &[_function, mode, ..] = operands else { return };
        self.module.features.has_float_modes |= match ExecutionMode(mode) {
            ExecutionMode::DenormFlushToZero | ExecutionMode::RoundingModeRTZ => true,
            ExecutionMode::MaximallyReconvergesKHR => false,
            mode => mode >= FIRST_UNKNOWN,
        };
    }

    /// Reads the rest of the preamble, once the globals that it names are known.
    pub(super) fn read_preamble(&mut self, instructions: &[Instruction]) -> Result<()> {
        for instruction in instructions {
            self.offset = instruction.offset;
            self.read_preamble_instruction(instruction)?;
        }
        self.offset = self.view.words().len();
        let preamble = &self.module.preamble;
        let has_memory_model = instructions.iter().any(|instruction| instruction.op == Op::MemoryModel);
        if !has_memory_model || preamble.capabilities.iter().all(|&it| it == Capability::Linkage) {
            return Err(self.damaged("the module ends without a memory model or a capability"));
        }
        if preamble.entry_points.is_empty() && !preamble.capabilities.contains(&Capability::Linkage) {
            return Err(self.damaged("the module has no entry point"));
        }
        Ok(())
    }

    fn read_preamble_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let text = || Text::from_words(instruction.operands);
        match (instruction.op, instruction.operands) {
            (Op::Extension, [_, ..]) => self.module.preamble.extensions.push(text()),
            (Op::MemoryModel, &[addressing, memory]) => {
                self.module.preamble.addressing_model = AddressingModel(addressing);
                self.module.preamble.memory_model = MemoryModel(memory);
            }
            (Op::SamplerImageAddressingModeNV, &[width]) => self.module.preamble.handle_width = Some(width),
            (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                let (name, interface) = rest.split_at(string_length(rest));
                let variable =
                    |&id| self.value(id)?.as_variable().ok_or(self.damaged("an interface lists no variable"));
                let entry_point = EntryPoint {
                    model: ExecutionModel(model),
                    function: self.entry_function(function)?,
                    name: Text::from_words(name),
                    interface: interface.iter().map(variable).collect::<Result<_>>()?,
                };
                self.module.preamble.entry_points.push(entry_point);
            }
            (op @ (Op::ExecutionMode | Op::ExecutionModeId), &[function, mode, ref rest @ ..]) => {
                let operands = match op {
                    Op::ExecutionMode => ModeOperands::Literals(rest.into()),
                    _ => ModeOperands::Values(rest.iter().map(|&id| self.value(id)).collect::<Result<_>>()?),
                };
                let mode = Mode { function: self.entry_function(function)?, mode: ExecutionMode(mode), operands };
                self.module.preamble.modes.push(mode);
            }
            (Op::Source, &[language, version, ref rest @ ..]) => {
                let file = match rest.first() {
                    Some(&id) => Some(self.value(id)?.as_meta().ok_or(self.damaged("a source's file is no string"))?),
                    None => None,
                };
                let text = Text::from_words(rest.get(1..).unwrap_or_default());
                let source = SourceInfo::Source { language: SourceLanguage(language), version, file, text };
                self.module.preamble.sources.push(source);
            }
            (Op::SourceContinued, [_, ..]) => self.module.preamble.sources.push(SourceInfo::Continued(text())),
            (Op::SourceExtension, [_, ..]) => self.module.preamble.sources.push(SourceInfo::Extension(text())),
            (Op::ModuleProcessed, [_, ..]) => self.module.preamble.processes.push(text()),
            _ => return Err(self.too_short()),
        }
        Ok(())
    }

    fn entry_function(&self, id: Id) -> Result<FunctionId> {
        self.lookup(id).and_then(Value::as_function).ok_or(self.damaged("an entry point's function is missing"))
    }
}
