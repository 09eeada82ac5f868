//! A module, indexed for running: definitions, decorations and entry points.

use glissa_spirv::{Decoration, ExecutionMode, Header, Id, Instruction, Instructions, Op};
use rustc_hash::FxHashMap;

use crate::globals::{self, Nameless};

pub struct EntryPoint {
    pub model: u32,
    pub name: String,
    pub function: Id,
    /// The widths of the floats whose subnormal values become zero.
    pub flushed_widths: Vec<u32>,
}

/// The extended instruction sets that need telling apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Glsl,
    /// Printing and breaking, which are seen although they are called non-semantic.
    Debugging,
    Other,
}

pub struct Program<'a> {
    /// Without annotations and debug information.
    pub instructions: Vec<Instruction<'a>>,
    /// How many of them precede the first function.
    pub globals: usize,
    pub entry_points: Vec<EntryPoint>,
    pub nameless: Vec<Nameless>,
    /// By id, an index of `instructions`.
    definitions: Vec<usize>,
    /// By target and member: each decoration with its operands.
    decorations: FxHashMap<(Id, Option<u32>), Vec<&'a [u32]>>,
    /// An import that is not here is of debug information.
    sets: FxHashMap<Id, Set>,
}

impl<'a> Program<'a> {
    pub fn new(words: &'a [u32]) -> Program<'a> {
        let mut program = Program {
            instructions: Vec::with_capacity(words.len() / 4),
            globals: 0,
            entry_points: Vec::new(),
            nameless: Vec::new(),
            definitions: vec![usize::MAX; Header::of(words).map_or(0, |header| header.bound as usize)],
            decorations: FxHashMap::default(),
            sets: FxHashMap::default(),
        };
        for instruction in Instructions::of_module(words) {
            program.add(instruction);
        }
        let first_function = program.instructions.iter().position(|instruction| instruction.op == Op::Function);
        program.globals = first_function.unwrap_or(program.instructions.len());
        program.nameless = globals::nameless(&program);
        program
    }

    fn add(&mut self, instruction: Instruction<'a>) {
        match (instruction.op, instruction.operands) {
            (Op::EntryPoint, &[model, function, ..]) => {
                self.entry_points.push(EntryPoint {
                    model,
                    function,
                    name: instruction.text(2),
                    flushed_widths: Vec::new(),
                });
            }
            (Op::ExecutionMode, &[function, ExecutionMode::DenormFlushToZero, width]) => {
                for entry in self.entry_points.iter_mut().filter(|entry| entry.function == function) {
                    entry.flushed_widths.push(width);
                }
            }
            (Op::Decorate, [target, rest @ ..]) => self.decorations.entry((*target, None)).or_default().push(rest),
            (Op::MemberDecorate, [target, member, rest @ ..]) => {
                self.decorations.entry((*target, Some(*member))).or_default().push(rest);
            }
            (Op::GroupDecorate, [group, targets @ ..]) => {
                for &id in targets {
                    self.apply_group(*group, id, None);
                }
            }
            (Op::GroupMemberDecorate, [group, targets @ ..]) => {
                for &[id, member] in targets.as_chunks().0 {
                    self.apply_group(*group, id, Some(member));
                }
            }
            (Op::ExtInstImport, _) => {
                let set = match instruction.text(0).as_str() {
                    "GLSL.std.450" => Set::Glsl,
                    "NonSemantic.DebugPrintf" | "NonSemantic.DebugBreak" => Set::Debugging,
                    name if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => return,
                    _ => Set::Other,
                };
                self.sets.insert(instruction.id, set);
            }
            (op, [set, ..]) if op.is_extended() && !self.sets.contains_key(set) => {}
            (Op::Line | Op::NoLine | Op::Nop | Op::Name | Op::MemberName, _) => {}
            _ => self.keep(instruction),
        }
    }

    /// Adds an instruction that may be run.
    fn keep(&mut self, mut instruction: Instruction<'a>) {
        // An opcode that the grammar lacks has a result if it starts with a type.
        if let [ty, id, rest @ ..] = instruction.operands
            && instruction.id == 0
            && instruction.op.name().is_none()
            && self.definition(*ty).is_some_and(|ty| ty.op.name().is_some_and(|name| name.starts_with("Type")))
        {
            instruction = Instruction { ty: *ty, id: *id, operands: rest, ..instruction };
        }
        if instruction.id != 0
            && let Some(index) = self.definitions.get_mut(instruction.id as usize)
        {
            *index = self.instructions.len();
        }
        self.instructions.push(instruction);
    }

    fn apply_group(&mut self, group: Id, target: Id, member: Option<u32>) {
        let shared = self.decorations.get(&(group, None)).cloned().unwrap_or_default();
        self.decorations.entry((target, member)).or_default().extend(shared);
    }

    pub fn bound(&self) -> usize {
        self.definitions.len()
    }

    pub fn blocks(&self) -> usize {
        self.instructions.iter().filter(|instruction| instruction.op == Op::Label).count()
    }

    /// The index of the label of the block that holds an instruction.
    pub fn block_of(&self, index: usize) -> usize {
        self.instructions[..index].iter().rposition(|instruction| instruction.op == Op::Label).unwrap_or(0)
    }

    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.definitions.get(id as usize).copied().filter(|&index| index != usize::MAX)
    }

    pub fn definition(&self, id: Id) -> Option<&Instruction<'a>> {
        self.index_of(id).map(|index| &self.instructions[index])
    }

    pub fn type_of(&self, id: Id) -> Id {
        self.definition(id).map_or(0, |instruction| instruction.ty)
    }

    pub fn set(&self, import: Id) -> Set {
        self.sets.get(&import).copied().unwrap_or(Set::Other)
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub fn decoration(&self, id: Id, member: Option<u32>, decoration: u32) -> Option<u32> {
        let found = self.decorations.get(&(id, member))?.iter().find(|words| words.first() == Some(&decoration))?;
        Some(found.get(1).copied().unwrap_or(0))
    }

    pub fn has(&self, id: Id, decoration: u32) -> bool {
        self.decoration(id, None, decoration).is_some()
    }

    pub fn uses(&self, decoration: u32) -> bool {
        self.decorations.values().flatten().any(|words| words.first() == Some(&decoration))
    }

    /// Whether a conversion is told how to round.
    pub fn rounds_specially(&self, id: Id) -> bool {
        self.has(id, Decoration::FPRoundingMode) || self.has(id, Decoration::SaturatedConversion)
    }
}
