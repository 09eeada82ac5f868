//! The headings of sections, and the notes at the ends of lines.

use rustc_hash::FxHashMap;

use crate::assembly::Writer;
use crate::{Id, Instruction, Op};

/// It must be given the instructions in their order, since it remembers the decorations and headings so far.
#[derive(Default)]
pub(super) struct Comments {
    headings_given: Vec<&'static str>,
    /// By their target.
    decorations: FxHashMap<Id, Vec<String>>,
}

impl Comments {
    /// What stands above an instruction that starts a section.
    pub fn heading(&mut self, instruction: &Instruction, writer: &Writer) -> Option<String> {
        let heading = match instruction.op {
            Op::Function => return Some(format!("Function {}", writer.name(instruction.id))),
            Op::String | Op::Source | Op::SourceExtension | Op::Name | Op::MemberName => "Debug Information",
            Op::ModuleProcessed | Op::Line => "Debug Information",
            op if op.is_annotation() => "Annotations",
            op if instruction.id != 0 && op.name()?.starts_with("Type") => "Types, variables and constants",
            _ => return None,
        };
        if self.headings_given.contains(&heading) {
            return None;
        }
        self.headings_given.push(heading);
        Some(heading.into())
    }

    /// The number of an id that is being named, or the decorations of one that is being defined.
    pub fn note(&mut self, instruction: &Instruction, writer: &Writer) -> Option<String> {
        match (instruction.op, instruction.operands) {
            (Op::Name, [target, ..]) => Some(format!("id %{target}")),
            (Op::Decorate, &[target, _, ..]) => {
                let after_target: Vec<String> = writer.operands(instruction, None).skip(1).collect();
                // A string with a line end would carry the rest of the note out of its comment.
                self.decorations.entry(target).or_default().push(after_target.join(" ").replace(['\n', '\r'], " "));
                None
            }
            _ => self.decorations.remove(&instruction.id).map(|decorations| decorations.join(", ")),
        }
    }
}
