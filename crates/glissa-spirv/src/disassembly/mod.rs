//! Assembly text in the layouts that the flags of `spirv-dis` choose.
//!
//! It is apart from [`crate::assembly()`], which prints the default layout, so that the WebAssembly module is without
//! it.

mod blocks;
mod comments;
mod generators;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use self::comments::Comments;
use crate::assembly::{RESULT_WIDTH, Writer, header_text, opcode_name, source_text};
use crate::reader::{check_text_length, read};
use crate::view::View;
use crate::{Id, Instruction, Op, ReadError};

/// How assembly text is laid out. The default is that of `spirv-dis`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssemblyStyle {
    /// Leaves out the comments that tell the version, the generator and the bound.
    pub no_header: bool,
    /// Starts each instruction at the margin, where otherwise the opcodes are aligned.
    pub no_indent: bool,
    /// Writes ids as numbers, and not as names.
    pub raw_ids: bool,
    /// Notes after each instruction at which byte it starts.
    pub offsets: bool,
    /// Adds a heading to each section, and notes the decorations of each result.
    pub comments: bool,
    /// Indents blocks by the constructs that they lie in.
    pub nested: bool,
    /// Puts the blocks of each construct together, before its merge block.
    pub reorder_blocks: bool,
    /// Marks ids, strings and numbers with a terminal's colour codes.
    pub color: bool,
    /// Writes an instruction that the grammar lacks as raw words, where otherwise it is an error.
    pub unknown_opcodes: bool,
}

/// A module as text that `spirv-as` reads.
pub fn disassemble(words: &[u32], style: &AssemblyStyle) -> Result<String, ReadError> {
    let (header, mut instructions) = read(words)?;
    if !style.unknown_opcodes
        && let Some(unknown) = instructions.iter().find(|instruction| instruction.op.name().is_none())
    {
        return Err(ReadError { offset: unknown.offset, problem: "an opcode is not in the grammar" });
    }
    let mut writer = Writer::new(&instructions);
    if !style.raw_ids {
        writer.choose_names(&instructions);
    }
    let mut depths = FxHashMap::default();
    if style.nested {
        depths = blocks::depths(&View::new(words)?);
    }
    if style.reorder_blocks {
        blocks::reorder(&View::new(words)?, &mut instructions);
    }

    let out = if style.no_header { String::new() } else { header_text(header, generators::name(header.generator)) };
    let mut page = Page { style, writer, depths, depth: None, comments: Comments::default(), note_column: 0, out };
    let mut unfinished = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        page.add(instruction, source_text(instruction, instructions.get(index + 1), &mut unfinished))?;
    }
    Ok(page.out)
}

/// Notes start here, unless their line is longer.
const NOTE_COLUMN: usize = 50;
/// A line that holds a whole source text pushes the notes after it no further than this.
const LAST_NOTE_COLUMN: usize = 256;

/// The numbers in a terminal's escape codes.
#[derive(Clone, Copy)]
enum Color {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
}

impl Color {
    fn of_operand(text: &str) -> Option<Color> {
        match text.bytes().next()? {
            b'%' => Some(Color::Yellow),
            b'"' => Some(Color::Green),
            b'-' | b'0'..=b'9' => Some(Color::Red),
            _ => None,
        }
    }
}

/// The text of an instruction.
struct Line {
    text: String,
    /// Without the colour codes.
    width: usize,
    has_color: bool,
}

impl Line {
    fn push(&mut self, text: &str, color: Option<Color>) {
        self.width += text.len();
        match color {
            Some(color) if self.has_color => _ = write!(self.text, "\x1b[{}m{text}\x1b[0m", color as u8),
            _ => self.text += text,
        }
    }

    fn push_operand(&mut self, text: &str) {
        self.push(" ", None);
        self.push(text, Color::of_operand(text));
    }
}

struct Page<'a> {
    style: &'a AssemblyStyle,
    writer: Writer<'a>,
    /// By label.
    depths: FxHashMap<Id, usize>,
    /// That of the current block.
    depth: Option<usize>,
    comments: Comments,
    /// Where the line before had its note, or zero. The notes of adjacent lines never step back to the left.
    note_column: usize,
    out: String,
}

impl Page<'_> {
    fn add(&mut self, instruction: &Instruction, source: Option<String>) -> Result<(), ReadError> {
        let mut notes = Vec::new();
        if self.style.offsets {
            notes.push(format!("{:#010x}", instruction.offset * 4));
        }
        if self.style.comments {
            self.add_heading(instruction);
            notes.extend(self.comments.note(instruction, &self.writer));
        }
        let indent = self.block_indent(instruction);
        let line = self.line(instruction, indent, source)?;
        self.out += &line.text;
        if notes.is_empty() {
            self.note_column = 0;
        } else {
            let column = self.note_column.max(NOTE_COLUMN).max(line.width + 2).next_multiple_of(4);
            self.out.extend([&" ".repeat(column - line.width), "; ", &notes.join(", ")]);
            self.note_column = column.min(LAST_NOTE_COLUMN);
        }
        self.out.push('\n');
        check_text_length(&self.out, instruction)
    }

    fn margin(&self) -> usize {
        if self.style.no_indent { 0 } else { RESULT_WIDTH }
    }

    fn add_heading(&mut self, instruction: &Instruction) {
        let Some(heading) = self.comments.heading(instruction, &self.writer) else { return };
        // Blocks have an empty line between them, so functions get two.
        if self.style.nested && instruction.op == Op::Function {
            self.out.push('\n');
        }
        self.out.extend(["\n", &" ".repeat(self.margin()), "; ", &heading, "\n"]);
    }

    /// Follows the blocks, and gives the spaces that an instruction has for lying in one.
    fn block_indent(&mut self, instruction: &Instruction) -> usize {
        if !self.style.nested {
            return 0;
        }
        match instruction.op {
            Op::Label => {
                self.out.push('\n');
                let depth = self.depths.get(&instruction.id).copied().unwrap_or(0);
                self.depth = Some(depth);
                2 * depth
            }
            Op::FunctionEnd => {
                self.depth = None;
                0
            }
            _ => self.depth.map_or(0, |depth| 2 * (depth + 1)),
        }
    }

    fn line(&self, instruction: &Instruction, indent: usize, source: Option<String>) -> Result<Line, ReadError> {
        let mut line = Line { text: String::new(), width: 0, has_color: self.style.color };
        let result = self.writer.result(instruction);
        line.push(&" ".repeat(self.margin().saturating_sub(result.len())), None);
        if let Some(name) = result.strip_suffix(" = ") {
            line.push(name, Some(Color::Blue));
            line.push(" = ", None);
        }
        line.push(&" ".repeat(indent), None);
        if instruction.op.name().is_some() {
            line.push(&format!("Op{}", opcode_name(instruction)), None);
        } else {
            line.push(&format!("!{:#06x}{:04x}", instruction.length, instruction.op.0), None);
        }
        for operand in self.writer.operands(instruction, source) {
            line.push_operand(&operand);
            check_text_length(&line.text, instruction)?;
        }
        Ok(line)
    }
}
