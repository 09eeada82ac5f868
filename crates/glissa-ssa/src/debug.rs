//! Debug information: the names of a result, its line and its scope, and the instructions that describe variables.
//!
//! SPIR-V states a line or a scope once, for all that follows. Here each instruction has its own, so it can be moved.

use std::num::NonZero;
use std::ops::Range;

use glissa_spirv::Op;
use glissa_spirv::enumerants::DebugInfo as DebugOp;

use crate::{Code, Inst, InstId, MetaId, Module, Text, TypeId, Value, Values};

/// Names a [`DebugInfo`] of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugId(NonZero<u32>);

/// Names the `OpName` of a result, and the `OpMemberName`s of a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamesId(NonZero<u32>);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct DebugInfo {
    /// The `OpLine` or `DebugLine` to write before the instruction.
    pub line: Option<MetaId>,
    /// The `DebugScope` to write before it.
    pub scope: Option<MetaId>,
    pub names: Option<NamesId>,
}

pub(crate) struct Name {
    pub member: Option<u32>,
    pub text: Text,
}

#[derive(Default)]
pub(crate) struct DebugTables {
    infos: Vec<DebugInfo>,
    pub names: Vec<Name>,
    /// Ranges of `names`.
    name_lists: Vec<Range<u32>>,
}

impl DebugTables {
    /// Makes a list of the names from `first` on.
    pub fn finish_names(&mut self, first: usize) -> Option<NamesId> {
        if first == self.names.len() {
            return None;
        }
        self.name_lists.push(first as u32..self.names.len() as u32);
        NonZero::new(self.name_lists.len() as u32).map(NamesId)
    }
}

/// Where an instruction came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

/// The operands of a `DebugDeclare` or a `DebugValue`.
#[derive(Clone, Copy)]
pub struct Description<'a> {
    /// The imported set of instructions.
    pub set: Value,
    /// The `DebugLocalVariable`.
    pub variable: Value,
    /// The pointer at which the variable lives, or the value that it has.
    pub subject: Value,
    pub expression: Value,
    /// They lead to the part of the variable that is meant.
    pub indices: &'a [Value],
}

impl Description<'_> {
    pub fn operands(&self) -> Values {
        [self.set, self.variable, self.subject, self.expression].iter().chain(self.indices).copied().collect()
    }
}

impl Code {
    pub fn description(&self, at: InstId) -> Option<Description<'_>> {
        match *self.operands(at) {
            [set, variable, subject, expression, ref indices @ ..] if self[at].op.is_description() => {
                Some(Description { set, variable, subject, expression, indices })
            }
            _ => None,
        }
    }
}

/// A chain of `DebugInlinedAt` is followed no further than constructs may nest.
const LONGEST_CHAIN: usize = 1000;

impl Module {
    #[inline]
    pub fn debug_info(&self, id: Option<DebugId>) -> DebugInfo {
        id.map_or_else(DebugInfo::default, |id| self.debug.infos[id.0.get() as usize - 1])
    }

    pub fn add_debug_info(&mut self, info: DebugInfo) -> Option<DebugId> {
        if info == DebugInfo::default() {
            return None;
        }
        self.debug.infos.push(info);
        NonZero::new(self.debug.infos.len() as u32).map(DebugId)
    }

    pub(crate) fn names(&self, id: NamesId) -> &[Name] {
        let range = &self.debug.name_lists[id.0.get() as usize - 1];
        &self.debug.names[range.start as usize..range.end as usize]
    }

    /// The `OpName` of a result.
    pub fn name(&self, inst: &Inst) -> Option<&Text> {
        let names = self.names(self.debug_info(inst.debug).names?);
        names.iter().find(|name| name.member.is_none()).map(|name| &name.text)
    }

    /// The `OpMemberName` of each member of a structure.
    pub fn member_names(&self, structure: TypeId) -> Vec<Option<&Text>> {
        let mut texts = vec![None; self.operands_of(structure).len()];
        for name in self.debug_info(self.declared(structure).debug).names.map_or(&[][..], |id| self.names(id)) {
            if let Some(text) = name.member.and_then(|index| texts.get_mut(index as usize)) {
                *text = Some(&name.text);
            }
        }
        texts
    }

    pub fn source_line(&self, inst: &Inst) -> Option<SourceLine> {
        let line = self.debug_info(inst.debug).line?;
        let (file, number) = match (self.operands_of(line), self.literals_of(line)) {
            (&[file], &[number, _column]) => (file, number),
            // A `DebugLine` names a `DebugSource`, whose operands are its set and the file.
            (&[_set, source, first_line, ..], _) => (*self.operands_of(source).get(1)?, self.index(first_line)?),
            _ => return None,
        };
        Some(SourceLine { file: Text::from_words(self.literals_of(file)).to_string(), line: number })
    }

    /// The `DebugInlinedAt` that stands for a call, if the call has a scope.
    pub fn call_site(&mut self, call: &Inst) -> Option<MetaId> {
        let info = self.debug_info(call.debug);
        let scope = info.scope?;
        let line = match info.line.map(|line| (self.operands_of(line), self.literals_of(line))) {
            Some((&[_set, _source, first_line, _, ..], _)) => first_line,
            // An `OpLine` has its number as a literal.
            other => {
                let number = other.and_then(|(_, literals)| literals.first().copied()).unwrap_or(0);
                let ty = self.unsigned_type();
                self.constant(ty, number.into())
            }
        };
        // It has the operands of the call's `DebugScope`, with the line after the set.
        let mut operands = Values::from_slice(self.operands_of(scope));
        operands.insert(1, line);
        self.intern(*self.declared(scope), &operands, &[DebugOp::DebugInlinedAt.0]).as_meta()
    }

    /// The scope of code that is inlined at `site`. If it was inlined before, `site` goes to the end of its chain.
    pub fn inlined_scope(&mut self, scope: MetaId, site: MetaId) -> Option<MetaId> {
        // Each link, without the last operand that names the next. A scope has its set and a lexical scope before
        // that, and a `DebugInlinedAt` has a line too.
        let mut chain: Vec<(Value, Values)> = Vec::new();
        let mut link = Some(Value::from(scope));
        while let Some(current) = link
            && let own_operands = if chain.is_empty() { 2 } else { 3 }
            && let Some((own, rest)) = self.operands_of(current).split_at_checked(own_operands)
            && chain.len() < LONGEST_CHAIN
        {
            chain.push((current, Values::from_slice(own)));
            link = rest.first().copied();
        }
        let mut inlined = None;
        while let Some((old, mut operands)) = chain.pop() {
            operands.push(inlined.unwrap_or(site.into()));
            let inst = *self.declared(old);
            let literals = glissa_spirv::Words::from_slice(self.literals_of(old));
            // The scope itself is written in functions, and not among the globals.
            inlined = Some(match chain.is_empty() {
                true => self.intern_unlisted(inst, &operands, &literals),
                false => self.intern(inst, &operands, &literals),
            });
        }
        inlined?.as_meta()
    }

    /// The one `OpLine` with these operands.
    pub(crate) fn line(&mut self, file: Value, line: u32, column: u32) -> Option<MetaId> {
        self.features.has_lines = true;
        self.intern_unlisted(Inst::without_result(Op::Line), &[file], &[line, column]).as_meta()
    }
}
