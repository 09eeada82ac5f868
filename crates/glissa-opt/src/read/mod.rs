//! Reads a module into the optimiser's form.

mod blocks;
mod globals;
mod instructions;
mod structure;

use glissa_spirv::{Id, MAGIC, Misfit, Op, Shape};

use crate::error::{Result, Stop};
use crate::ir::annotations::Annotations;
use crate::ir::{Function, Inst, Marks, Module, Value};

pub const HEADER_WORDS: usize = 5;
pub const MOST_IDS: u32 = 0x3f_ffff;
/// Positions and lists of annotations must fit beside some flags in a word.
const MOST_WORDS: usize = 1 << 27;

/// Checks the header, and that the instructions fill the rest exactly. All else here may then index by their lengths.
pub fn check_framing(words: &[u32]) -> Result<()> {
    let damaged = |offset, problem| Err(Stop::Damaged(offset, problem));
    match *words {
        [MAGIC, _, _, 1..=MOST_IDS, _, ..] if words.len() < MOST_WORDS => {}
        [MAGIC, _, _, 1..=MOST_IDS, _, ..] => return damaged(MOST_WORDS, "the module passes 512 MiB"),
        [MAGIC, _, _, _, _, ..] => return damaged(3, "the bound on ids is not between 1 and 4,194,303"),
        [MAGIC, ..] => return damaged(words.len(), "the file ends inside the header"),
        _ => return damaged(0, "the SPIR-V magic number is missing"),
    }
    let mut offset = HEADER_WORDS;
    while let Some(&first) = words.get(offset) {
        let length = (first >> 16) as usize;
        if length == 0 || offset + length > words.len() {
            return damaged(offset, "an instruction has the wrong length");
        }
        offset += length;
    }
    Ok(())
}

pub fn read(words: &[u32], strips_debug: bool) -> Result<(Module<'_>, Vec<Function>)> {
    let bound = words[3] as usize;
    let mut reader =
        Reader { module: Module::new(words), annotated: vec![[0; 2]; bound], at: HEADER_WORDS, strips_debug };
    reader.module.by_id = vec![0; bound];
    let outlines = reader.globals()?;
    let mut scratch = blocks::Blocks::default();
    let functions = outlines.iter().map(|outline| structure::read_function(&mut reader, &mut scratch, outline));
    let functions = functions.collect::<Result<_>>()?;
    Ok((reader.module, functions))
}

/// A function whose body is still to be read.
struct Outline {
    global: Value,
    offset: usize,
    /// From after its `OpFunction` to its `OpFunctionEnd`.
    words: std::ops::Range<usize>,
    instructions: usize,
}

struct Reader<'a> {
    module: Module<'a>,
    /// The marks and the names of each id.
    annotated: Vec<[u32; 2]>,
    /// Where the instruction starts that is being read.
    at: usize,
    strips_debug: bool,
}

/// An instruction of the input, with its result type known.
struct Parts<'a> {
    inst: Inst,
    result: Option<Id>,
    names: Annotations,
    operands: &'a [u32],
}

/// What `by_id` holds for a label, beside its block's index.
const LABEL: u32 = 0xc000_0000;

impl<'a> Reader<'a> {
    fn damaged(&self, problem: &'static str) -> Stop {
        Stop::Damaged(self.at, problem)
    }

    fn too_short(&self) -> Stop {
        self.damaged("an instruction lacks an operand")
    }

    #[inline]
    fn shape(&self, op: Op) -> Result<Shape> {
        op.shape().ok_or(Stop::Beyond("has an instruction that glissa does not know"))
    }

    #[inline(always)]
    fn parts(&self, op: Op, mut operands: &'a [u32]) -> Result<Parts<'a>> {
        let shape = self.shape(op)?;
        let mut inst = Inst::new(op, Value::NONE);
        if shape.has_type {
            inst.ty = self.ty(*operands.split_off_first().ok_or_else(|| self.too_short())?)?;
        }
        let (mut result, mut names) = (None, Annotations::NONE);
        if shape.has_result {
            let id = *operands.split_off_first().ok_or_else(|| self.too_short())?;
            (result, (inst.marks, names)) = (Some(id), self.annotations_of(id)?);
        }
        inst.literals = shape.literals(op, operands).map_err(|misfit| match misfit {
            Misfit::TooFew => self.too_short(),
            Misfit::Unknown => Stop::Beyond("has an operand that glissa does not know"),
        })?;
        Ok(Parts { inst, result, names, operands })
    }

    #[inline]
    fn annotations_of(&self, id: Id) -> Result<(Marks, Annotations)> {
        match self.annotated.get(id as usize) {
            Some(&[marks, names]) if id != 0 => Ok((Marks(marks), Annotations(names))),
            _ => Err(self.damaged("an id is zero or past the header's bound")),
        }
    }

    #[inline]
    fn ty(&self, id: Id) -> Result<Value> {
        let ty = self.module.named_by(id);
        if ty.is_some() && !self.module.global(ty).0.ty.is_some() {
            return Ok(ty);
        }
        Err(self.damaged("a result's type is not a type"))
    }

    #[inline]
    fn value(&self, id: Id) -> Result<Value> {
        match self.module.by_id.get(id as usize) {
            Some(&bits) if bits != 0 && bits < LABEL => Ok(Value(bits)),
            _ => Err(self.damaged("an id is used where it is not defined")),
        }
    }

    /// The id is one that `annotations_of` has accepted.
    #[inline]
    fn define(&mut self, id: Id, bits: u32) -> Result<()> {
        match std::mem::replace(&mut self.module.by_id[id as usize], bits) {
            0 => Ok(()),
            _ => Err(self.damaged("an id is defined twice")),
        }
    }
}

/// Whether `--strip-debug` removes it, unless it is a string that something else names.
pub fn is_debug(op: Op) -> bool {
    (Op::SourceContinued..=Op::Line).contains(&op) || matches!(op, Op::NoLine | Op::ModuleProcessed)
}

/// The bytes of a string operand.
pub fn text(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

pub fn starts_with(words: &[u32], prefix: &str) -> bool {
    text(words).take(prefix.len()).eq(prefix.bytes())
}

/// Where the interface starts among the words of an `OpEntryPoint`.
pub fn interface_start(words: &[u32]) -> usize {
    words.iter().skip(2).position(|word| word >> 24 == 0).map_or(words.len(), |last| last + 3)
}
