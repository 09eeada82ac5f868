//! Debug information: the names of a result, its line and its scope, and the instructions that describe variables.
//!
//! SPIR-V states a line or a scope once, for all that follows. Here each instruction has its own, so it can be moved.

use std::num::NonZero;
use std::ops::Range;

use glissa_spirv::Op;
use glissa_spirv::enumerants::DebugInfo as DebugOp;

use crate::{Code, Inst, InstId, Literals, MetaId, Module, Text, TypeId, Value, Values};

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
        let Some(names) = self.debug_info(self.declared(structure).debug).names else { return texts };
        for name in self.names(names) {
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
        let line = self.line_number(info.line);
        // It has the operands of the call's `DebugScope`, with the line after the set.
        let mut operands = Values::from_slice(self.operands_of(scope));
        operands.insert(1, line);
        self.intern(*self.declared(scope), &operands, &[DebugOp::DebugInlinedAt.0]).as_meta()
    }

    /// The number of a line, as a constant. It is zero if there is no line.
    fn line_number(&mut self, line: Option<MetaId>) -> Value {
        let number = match line.map(|line| (self.operands_of(line), self.literals_of(line))) {
            // A `DebugLine` has such a constant, and an `OpLine` has a literal.
            Some((&[_set, _source, first_line, _, ..], _)) => return first_line,
            Some((_, &[number, ..])) => number,
            _ => 0,
        };
        let ty = self.unsigned_type();
        self.constant(ty, number.into())
    }

    /// The scope of code that is inlined at `site`.
    ///
    /// A `DebugScope` may name a `DebugInlinedAt`, which may name another, and so on outwards. `site` goes to the end
    /// of that chain, so each link must be made anew.
    pub fn inlined_scope(&mut self, scope: MetaId, site: MetaId) -> Option<MetaId> {
        let mut chain = self.inlining_chain(scope);
        let mut inlined = None;
        while let Some((old, mut operands)) = chain.pop() {
            operands.push(inlined.unwrap_or(site.into()));
            let inst = *self.declared(old);
            let literals = Literals::from_slice(self.literals_of(old));
            // The scope itself is written in functions, and not among the globals.
            let is_scope = chain.is_empty();
            inlined = Some(if is_scope {
                self.intern_unlisted(inst, &operands, &literals)
            } else {
                self.intern(inst, &operands, &literals)
            });
        }
        inlined?.as_meta()
    }

    /// A scope and the `DebugInlinedAt`s behind it. Each comes with its operands, but for the one that names the next.
    fn inlining_chain(&self, scope: MetaId) -> Vec<(Value, Values)> {
        /// The set and a lexical scope.
        const OPERANDS_OF_SCOPE: usize = 2;
        /// The set, a line and a lexical scope.
        const OPERANDS_OF_SITE: usize = 3;
        let mut chain = Vec::new();
        let mut link = Value::from(scope);
        while chain.len() < LONGEST_CHAIN {
            let count = if chain.is_empty() { OPERANDS_OF_SCOPE } else { OPERANDS_OF_SITE };
            let Some((own, rest)) = self.operands_of(link).split_at_checked(count) else { break };
            chain.push((link, Values::from_slice(own)));
            let Some(&next) = rest.first() else { break };
            link = next;
        }
        chain
    }

    /// The one `OpLine` with these operands.
    pub(crate) fn line(&mut self, file: Value, line: u32, column: u32) -> Option<MetaId> {
        self.features.has_lines = true;
        self.intern_unlisted(Inst::without_result(Op::Line), &[file], &[line, column]).as_meta()
    }
}
