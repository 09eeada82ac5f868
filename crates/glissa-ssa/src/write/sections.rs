//! Puts the module together in the order that SPIR-V prescribes, once every global that stays has its id.

use glissa_spirv::{Header, Id, Op};

use super::{Words, Writer};
use crate::{ModeOperands, Opcode, SourceInfo, Value};

impl Writer<'_> {
    pub(super) fn join_sections(&mut self, functions: &[Words]) -> Words {
        let known_length: usize = [&self.names, &self.decorations].into_iter().chain(functions).map(Words::len).sum();
        let mut out = Words::default();
        out.words.reserve(known_length + self.module.listed.len() * 4 + 64);
        out.words.extend(Header { bound: self.bound, schema: 0, ..self.module.preamble.header }.words());

        self.write_requirements(&mut out);
        self.write_globals(&mut out, |op| op == Op::ExtInstImport);
        self.write_entry_points(&mut out);
        self.write_globals(&mut out, |op| op == Op::String);
        self.write_sources(&mut out);
        out.append(&self.names);
        for process in &self.module.preamble.processes {
            out.push(Op::ModuleProcessed, process.words());
        }
        out.append(&self.decorations);
        self.write_globals(&mut out, |op| op != Op::ExtInstImport && op != Op::String);
        for part in functions {
            out.append(part);
        }
        out
    }

    fn write_requirements(&self, out: &mut Words) {
        for capability in &self.module.preamble.capabilities {
            out.push(Op::Capability, &[capability.0]);
        }
        for extension in &self.module.preamble.extensions {
            out.push(Op::Extension, extension.words());
        }
    }

    /// The ids of those globals that are in the module.
    fn ids_of(&self, globals: impl IntoIterator<Item = impl Into<Value>>) -> impl Iterator<Item = Id> {
        globals.into_iter().filter_map(|global| self.known_id(global))
    }

    /// With the memory model before them, and their modes after.
    fn write_entry_points(&self, out: &mut Words) {
        let preamble = &self.module.preamble;
        out.push(Op::MemoryModel, &[preamble.addressing_model.0, preamble.memory_model.0]);
        if let Some(width) = preamble.handle_width {
            out.push(Op::SamplerImageAddressingModeNV, &[width]);
        }
        for entry_point in &preamble.entry_points {
            let start = out.begin(Op::EntryPoint);
            out.words.push(entry_point.model.0);
            out.words.extend(self.known_id(entry_point.function));
            out.words.extend_from_slice(entry_point.name.words());
            out.words.extend(self.ids_of(entry_point.interface.iter().copied()));
            out.end(start);
        }
        for mode in &preamble.modes {
            let has_ids = matches!(mode.operands, ModeOperands::Values(_));
            let start = out.begin(if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode });
            out.words.extend(self.known_id(mode.function));
            out.words.push(mode.mode.0);
            match &mode.operands {
                ModeOperands::Literals(literals) => out.words.extend_from_slice(literals),
                ModeOperands::Values(values) => out.words.extend(self.ids_of(values.iter().copied())),
            }
            out.end(start);
        }
    }

    fn write_sources(&self, out: &mut Words) {
        for source in &self.module.preamble.sources {
            match source {
                SourceInfo::Source { language, version, file, text } => {
                    let start = out.begin(Op::Source);
                    out.words.extend([language.0, *version]);
                    out.words.extend(self.ids_of(*file));
                    out.words.extend_from_slice(text.words());
                    out.end(start);
                }
                SourceInfo::Continued(text) => out.push(Op::SourceContinued, text.words()),
                SourceInfo::Extension(text) => out.push(Op::SourceExtension, text.words()),
            }
        }
    }

    fn write_globals(&mut self, out: &mut Words, is_wanted: impl Fn(Opcode) -> bool) {
        let mut current_line = None;
        for index in 0..self.module.listed.len() {
            let global = self.module.listed[index];
            let inst = self.module.declared(global);
            if !is_wanted(inst.op) {
                continue;
            }
            // A forward declaration has no id, and stays if its pointer type does.
            let is_forward = inst.op == Op::TypeForwardPointer;
            let declared = if is_forward { self.module.operands_of(global)[0] } else { global };
            let Some(id) = self.known_id(declared) else { continue };
            if let Some(line) = self.module.debug_info(inst.debug).line
                && current_line.replace(line) != Some(line)
            {
                self.declare(out, line, None);
            }
            self.declare(out, global, if is_forward { None } else { Some(id) });
        }
    }
}
