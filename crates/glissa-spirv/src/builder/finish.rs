//! Joins a builder's buffers into the binary module.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{
    BlockId, Builder, CODE, Function, GLOBALS, HEADS, LONGEST, NAMES, PREFACE, Section, TooLong, WORDS_BEFORE_OPERANDS,
    first_word, length_of, string_words,
};
use crate::control_flow::Reach;
use crate::{Decoration, Header, Id, Op, Version};

/// Instructions to put in, by the offset in the code that each goes before.
type Repeats = BTreeMap<usize, Vec<u32>>;

impl Builder {
    /// The binary module. Capabilities, extensions and decorations come out sorted.
    pub fn finish(mut self, version: Version, generator: u32) -> Result<Vec<u32>, TooLong> {
        if let Some(error) = self.too_long {
            return Err(error);
        }
        let repeats = self.make_repeats();
        let mut order = Vec::with_capacity(self.blocks.len());
        for entry in self.functions.iter().filter_map(|function| function.entry) {
            self.graph.walk(entry, &mut order);
        }
        self.decorations.sort_unstable();
        self.decorations.dedup();

        let written: usize = self.buffers.iter().map(Vec::len).sum();
        let mut out = Vec::with_capacity(64 + written + 5 * (self.decorations.len() + order.len()));
        out.extend(Header { version, generator, bound: self.bound(), schema: 0 }.words());
        self.write_requirements(&mut out);
        for (index, &section) in self.sections.iter().enumerate() {
            if index == Section::Names as usize {
                self.write_names(&mut out);
            }
            self.section_runs.copy(section, &self.buffers[PREFACE], &mut out);
        }
        self.write_decorations(&mut out)?;
        // The code is about to exist twice, so this is when memory peaks.
        self.definitions = Vec::new();
        out.extend_from_slice(&self.buffers[GLOBALS]);
        // The blocks of each function reach up to the first block of the next.
        let mut rest = &order[..];
        for (index, function) in self.functions.iter().enumerate() {
            let next_entry = self.functions[index + 1..].iter().find_map(|next| next.entry);
            let count = rest.iter().take_while(|&&(block, _)| Some(block) != next_entry).count();
            self.write_function(function, rest.split_off(..count).unwrap_or_default(), &repeats, &mut out);
        }
        Ok(out)
    }

    /// The repeats take the last ids.
    fn make_repeats(&mut self) -> Repeats {
        let mut repeats = Repeats::new();
        if self.repeats.is_empty() {
            return repeats;
        }
        let mut nonuniform = FxHashSet::<Id>::default();
        for (op, target, operands) in self.decorations() {
            if op == Op::Decorate && operands == [Decoration::NonUniform] {
                nonuniform.insert(target);
            }
        }
        for (user, original) in std::mem::take(&mut self.repeats) {
            let copy = self.new_id();
            if nonuniform.contains(&original) {
                self.add_decoration(Op::Decorate, copy, &[Decoration::NonUniform]);
            }
            let operands = self.operands(original);
            let mut words = vec![first_word(self.op(original), WORDS_BEFORE_OPERANDS + operands.len())];
            words.extend(self.result_type(original));
            words.push(copy);
            words.extend_from_slice(operands);
            self.set_operand(user, 0, copy);
            repeats.insert(self.definitions[user as usize].first_operand as usize - WORDS_BEFORE_OPERANDS, words);
        }
        repeats
    }

    fn write_requirements(&self, out: &mut Vec<u32>) {
        out.extend(self.capabilities.iter().flat_map(|&capability| [first_word(Op::Capability, 2), capability]));
        for extension in &self.extensions {
            out.push(first_word(Op::Extension, extension.len() / 4 + 2));
            string_words(out, extension.as_bytes());
        }
    }

    /// Whether the module will define `id`. What lies in an unreachable block is not written.
    fn is_written(&self, id: Id) -> bool {
        let block = self.definitions[id as usize].owner.checked_sub(CODE as u32);
        block.is_none_or(|block| self.graph.is_live(BlockId(block)))
    }

    fn write_names(&self, out: &mut Vec<u32>) {
        let mut rest = &self.buffers[NAMES][..];
        while let &[first, target, ..] = rest {
            let (name, later) = rest.split_at(length_of(first));
            if self.is_written(target) {
                out.extend_from_slice(name);
            }
            rest = later;
        }
    }

    fn write_decorations(&self, out: &mut Vec<u32>) -> Result<(), TooLong> {
        for (op, target, operands) in self.decorations() {
            if operands.len() + 2 > LONGEST {
                return Err(TooLong(op));
            }
            if self.is_written(target) {
                out.extend([first_word(op, operands.len() + 2), target]);
                // So few words are not worth a call of `memcpy`.
                for &word in operands {
                    out.push(word);
                }
            }
        }
        Ok(())
    }

    fn write_function(&self, function: &Function, blocks: &[(BlockId, Reach)], repeats: &Repeats, out: &mut Vec<u32>) {
        if let Some(line) = function.line {
            out.push(first_word(Op::Line, 4));
            out.extend(line);
        }
        self.head_runs.copy(function.head, &self.buffers[HEADS], out);
        for &(block, reach) in blocks {
            out.extend([first_word(Op::Label, 2), self.label(block)]);
            if Some(block) == function.entry {
                self.head_runs.copy(function.locals, &self.buffers[HEADS], out);
            }
            match reach {
                Reach::Live => self.write_code(block, repeats, out),
                Reach::DeadMerge => out.push(first_word(Op::Unreachable, 1)),
                Reach::DeadContinue { header } => out.extend([first_word(Op::Branch, 2), self.label(header)]),
            }
        }
        out.push(first_word(Op::FunctionEnd, 1));
    }

    fn write_code(&self, block: BlockId, repeats: &Repeats, out: &mut Vec<u32>) {
        let words = &self.buffers[CODE];
        for mut range in self.code_runs.ranges(self.blocks[block.0 as usize].code, words.len()) {
            for (&at, repeat) in repeats.range(range.clone()) {
                out.extend_from_slice(&words[range.start..at]);
                out.extend_from_slice(repeat);
                range.start = at;
            }
            out.extend_from_slice(&words[range]);
        }
    }
}
