//! The logical layout of a module: which section an instruction belongs to, and the order of the sections.

use glissa_spirv::grammar::Kind;
use glissa_spirv::{DebugInfo, Op};

use super::{Import, Pass};
use crate::check::Outcome;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
}

impl Section {
    fn name(self) -> &'static str {
        match self {
            Section::Capabilities => "capabilities",
            Section::Extensions => "extensions",
            Section::Imports => "imports",
            Section::MemoryModel => "memory model",
            Section::AddressingMode => "addressing mode",
            Section::EntryPoints => "entry points",
            Section::ExecutionModes => "execution modes",
            Section::Sources => "strings and sources",
            Section::Names => "names",
            Section::Processes => "record of processes",
            Section::Annotations => "decorations",
            Section::Declarations => "types, constants and global variables",
            Section::Functions => "functions",
        }
    }
}

#[derive(Default)]
pub struct Order {
    section: Section,
    pub has_memory_model: bool,
}

/// The section of an instruction that has no place in a function.
#[inline]
fn section_of(op: Op) -> Option<Section> {
    Some(match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::SamplerImageAddressingModeNV => Section::AddressingMode,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::DecorationGroup | Op::GroupDecorate | Op::GroupMemberDecorate => Section::Annotations,
        Op::TypeForwardPointer => Section::Declarations,
        _ if op.is_annotation() => Section::Annotations,
        _ if op.declares_type() || op.declares_constant() => Section::Declarations,
        _ => return None,
    })
}

impl Pass<'_> {
    #[inline]
    pub(super) fn check_order(&mut self) -> Outcome {
        let op = self.inst.op;
        let is_in_function = self.function_start != 0;
        let section = match (op, section_of(op)) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _) => return self.check_extended_place(),
            (Op::Function, _) => Section::Functions,
            (_, None) if is_in_function => return Ok(()),
            (_, Some(section)) => {
                require!(self, !is_in_function, "this belongs with the {}, not in a function", section.name());
                section
            }
            (Op::Line | Op::NoLine, _) => self.order.section.max(Section::Declarations),
            (_, None) => {
                let is_declaration = matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Undef | Op::PoisonKHR);
                require!(self, is_declaration, "this instruction can only stand in a function");
                Section::Declarations
            }
        };
        // Moving on in any case keeps one stray instruction from making all that follow it wrong.
        let current = std::mem::replace(&mut self.order.section, section);
        if op == Op::MemoryModel {
            let is_second = std::mem::replace(&mut self.order.has_memory_model, true);
            require!(self, !is_second, "a module has only one OpMemoryModel");
        }
        require!(self, section >= current, "the {} must come before the {}", section.name(), current.name());
        Ok(())
    }

    fn check_extended_place(&mut self) -> Outcome {
        let &[set, number, ..] = self.inst.operands else { return Ok(()) };
        let Some(import) = self.form.features.import(set) else { return Ok(()) };
        let is_in_function = self.function_start != 0;
        if import == Import::Known(Kind::DebugInfo) {
            let describes_code = matches!(
                number,
                DebugInfo::DebugScope
                    | DebugInfo::DebugNoScope
                    | DebugInfo::DebugDeclare
                    | DebugInfo::DebugValue
                    | DebugInfo::DebugLine
                    | DebugInfo::DebugNoLine
                    | DebugInfo::DebugFunctionDefinition
            );
            if describes_code {
                require!(self, is_in_function, "this debug information can only stand in a function");
            } else {
                let is_placed = self.order.section == Section::Declarations;
                require!(self, is_placed, "this debug information belongs between the types and the functions");
            }
        } else if is_in_function {
            let is_placed = self.is_in_block() || import == Import::OldDebugInfo;
            require!(self, is_placed, "an instruction is outside any block");
        } else {
            require!(self, import.is_non_semantic(), "only a non-semantic extended instruction can stand here");
            require!(self, self.order.section >= Section::Declarations, "this cannot come before the types");
        }
        Ok(())
    }

    fn is_in_block(&self) -> bool {
        let offset = self.inst.offset;
        let blocks = self.view.function_at(offset).map_or(&[][..], |function| self.view.blocks(function));
        let index = (self.blocks - self.function_start) as usize;
        index.checked_sub(1).and_then(|index| blocks.get(index)).is_some_and(|block| offset < block.terminator)
    }
}
