//! The standard assembly text, with the readable names for ids that `spirv-dis` chooses.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;

use crate::floats::FloatFormat;
use crate::grammar::Kind;
use crate::reader::{Instruction, Instructions, Operand, ReadError, check_text_length, read, string_bytes};
use crate::{BuiltIn, Decoration, FPEncoding, Header, Id, Op};

/// A module as text that `spirv-as` reads.
pub fn assembly(words: &[u32]) -> Result<String, ReadError> {
    let (header, instructions) = read(words)?;
    let mut writer = Writer::new(&instructions);
    writer.choose_names(&instructions);
    let mut out = header_text(header, format_args!("Unknown({})", header.generator >> 16));
    let mut unfinished = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        let text = source_text(instruction, instructions.get(index + 1), &mut unfinished);
        let _ = write!(out, "{:>RESULT_WIDTH$}Op{}", writer.result(instruction), opcode_name(instruction));
        for operand in writer.operands(instruction, text) {
            out.extend([" ", &operand]);
            check_text_length(&out, instruction)?;
        }
        out.push('\n');
        check_text_length(&out, instruction)?;
    }
    Ok(out)
}

/// Spells single ids and instructions of a module as [`assembly`] does, for messages.
pub struct Speller<'a>(Writer<'a>);

impl<'a> Speller<'a> {
    pub fn new(words: &'a [u32]) -> Speller<'a> {
        let instructions: Vec<Instruction> = Instructions::of_module(words).collect();
        let mut writer = Writer::new(&instructions);
        writer.choose_names(&instructions);
        Speller(writer)
    }

    /// Without its `%`.
    pub fn name(&self, id: Id) -> String {
        self.0.name(id)
    }

    /// It leaves out the operands that would start after the first `longest` bytes.
    pub fn instruction(&self, instruction: &Instruction, longest: usize) -> String {
        let mut text = format!("{}Op{}", self.0.result(instruction), opcode_name(instruction));
        for operand in self.0.operands(instruction, None) {
            if text.len() > longest {
                break;
            }
            text.extend([" ", &operand]);
        }
        text
    }
}

/// The column at which opcodes start.
pub(crate) const RESULT_WIDTH: usize = 15;

pub(crate) fn header_text(header: Header, generator: impl Display) -> String {
    let Header { version, bound, schema, .. } = header;
    let release = header.generator & 0xffff;
    format!(
        "; SPIR-V\n; Version: {version}\n; Generator: {generator}; {release}\n; Bound: {bound}\n; Schema: {schema}\n"
    )
}

/// Without its `Op`.
pub(crate) fn opcode_name(instruction: &Instruction) -> String {
    Kind::Op.spell(instruction.op.0.into())
}

/// The string of an instruction that may hold a piece of a source text.
fn source_bytes(instruction: &Instruction) -> Option<impl Iterator<Item = u8>> {
    match (instruction.op, instruction.operands) {
        (Op::Source, [_language, _version, _file, text @ ..]) => Some(string_bytes(text)),
        (Op::SourceContinued | Op::String, text) => Some(string_bytes(text)),
        _ => None,
    }
}

/// The piece of a source text that an instruction holds.
///
/// A long source is cut into pieces without regard to characters. A character that is cut in two is printed whole in
/// the `next` piece, and its first bytes wait in `unfinished` until then.
pub(crate) fn source_text(
    instruction: &Instruction,
    next: Option<&Instruction>,
    unfinished: &mut Vec<u8>,
) -> Option<String> {
    let own = source_bytes(instruction)?;
    let mut bytes = std::mem::take(unfinished);
    bytes.extend(own);

    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    let first_of_next = next.and_then(source_bytes).and_then(|mut bytes| bytes.next());
    if first_of_next.is_some_and(is_continuation)
        && let Some(start) = bytes.iter().rposition(|&byte| !is_continuation(byte))
        && bytes.len() - start < char::MAX.len_utf8()
    {
        *unfinished = bytes.split_off(start);
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Spells the parts of instructions.
#[derive(Default)]
pub(crate) struct Writer<'a> {
    definitions: FxHashMap<Id, Instruction<'a>>,
    names: FxHashMap<Id, String>,
    /// Each name that is taken, and the next suffix to try after it.
    taken: FxHashMap<String, u32>,
}

/// The longest name that is made from others, so that nested types cannot make names grow without bound.
const LONGEST_NAME: usize = 1024;

impl<'a> Writer<'a> {
    pub fn new(instructions: &[Instruction<'a>]) -> Writer<'a> {
        let mut writer = Writer::default();
        writer.definitions.extend(instructions.iter().map(|instruction| (instruction.id, *instruction)));
        writer
    }

    /// Until then, ids are spelled as numbers.
    pub fn choose_names(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.choose_name(instruction);
        }
    }

    pub fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// A name, as a part of another. Of a very long one, it is only enough to make the other too long.
    fn name_as_part(&self, id: Id) -> String {
        match self.names.get(&id) {
            Some(name) => name.chars().take(LONGEST_NAME).collect(),
            None => id.to_string(),
        }
    }

    /// The first instruction that suggests a name for an id decides it.
    fn choose_name(&mut self, instruction: &Instruction) {
        // An instruction without a result may be a name or a decoration, which starts with its target.
        let id = if instruction.id == 0 { instruction.operands.first().copied().unwrap_or(0) } else { instruction.id };
        if self.names.contains_key(&id) {
            return;
        }
        let Some(mut wanted) = self.suggested_name(instruction) else { return };
        if instruction.op != Op::Name && wanted.len() > LONGEST_NAME {
            wanted = id.to_string();
        }
        let unique = self.unique(&wanted);
        self.names.insert(id, unique);
    }

    fn suggested_name(&self, instruction: &Instruction) -> Option<String> {
        let operand = |index: usize| instruction.operands.get(index).copied().unwrap_or(0);
        let name = |index: usize| self.name_as_part(operand(index));
        Some(match instruction.op {
            Op::Name => instruction.text(1),
            Op::Decorate if operand(1) == Decoration::BuiltIn => builtin_name(operand(2))?,
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeInt => integer_name(operand(0), operand(1) != 0),
            Op::TypeFloat => float_name(operand(0), instruction.operands.get(1).copied()),
            Op::TypeVector => format!("v{}{}", operand(1), name(0)),
            Op::TypeMatrix => format!("mat{}{}", operand(1), name(0)),
            Op::TypeArray => format!("_arr_{}_{}", name(0), name(1)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", name(0)),
            Op::TypePointer => format!("_ptr_{}_{}", Kind::StorageClass.spell(operand(0)), name(1)),
            Op::TypeUntypedPointerKHR => format!("_ptr_{}", Kind::StorageClass.spell(operand(0))),
            Op::TypeStruct => format!("_struct_{}", instruction.id),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let value = self.number(instruction.ty, instruction.operands).replace('-', "n");
                format!("{}_{value}", self.name_as_part(instruction.ty))
            }
            _ if instruction.id != 0 => instruction.id.to_string(),
            _ => return None,
        })
    }

    /// Makes an identifier of a name, and numbers it if it is taken: `x`, `x_0`, `x_1`.
    fn unique(&mut self, wanted: &str) -> String {
        let mut base: String =
            wanted.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }).collect();
        if base.is_empty() {
            base.push('_');
        }
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(base.clone()).or_default();
            name = format!("{base}_{suffix}");
            *suffix += 1;
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    /// A literal of the given type.
    fn number(&self, ty: Id, words: &[u32]) -> String {
        let bits = words.iter().take(2).rev().fold(0u64, |bits, &word| bits << 32 | u64::from(word));
        let single = f32::from_bits(bits as u32);
        let double = f64::from_bits(bits);
        match self.definitions.get(&ty).map(|ty| (ty.op, ty.operands)) {
            Some((Op::TypeInt, [64, 1])) => (bits as i64).to_string(),
            Some((Op::TypeInt, [_, 1])) => (bits as i32).to_string(),
            // These are the digits that it takes to read the same bits back. Any other float is in hexadecimal.
            Some((Op::TypeFloat, [32])) if single.is_normal() || single == 0.0 => decimal(single.into(), 9),
            Some((Op::TypeFloat, [64])) if double.is_normal() || double == 0.0 => decimal(double, 17),
            Some((Op::TypeFloat, format)) => match FloatFormat::of(format) {
                Some(format) => format.hexadecimal(bits),
                None => bits.to_string(),
            },
            _ => bits.to_string(),
        }
    }

    /// What stands before the opcode.
    pub fn result(&self, instruction: &Instruction) -> String {
        if instruction.id == 0 { String::new() } else { format!("%{} = ", self.name(instruction.id)) }
    }

    /// The text of each operand, after that of the result type. `source` replaces the first string.
    ///
    /// Each is spelled only when it is asked for, since thousands of long names would not fit in memory.
    pub fn operands(&self, instruction: &Instruction, mut source: Option<String>) -> impl Iterator<Item = String> {
        // The first operand is the selector of a switch, and the set of an extended instruction.
        let first = instruction.operands.first().and_then(|first| self.definitions.get(first));
        let literal_type =
            if instruction.op == Op::Switch { first.map_or(0, |selector| selector.ty) } else { instruction.ty };
        let is_wide = self.definitions.get(&literal_type).is_some_and(|ty| ty.operands.first() == Some(&64));
        let result_type = if instruction.ty == 0 { None } else { Some(Operand::Id(instruction.ty)) };
        let operands = instruction.decode_with(if is_wide { 2 } else { 1 });
        result_type.into_iter().chain(operands).map(move |operand| match operand {
            Operand::Id(id) => format!("%{}", self.name(id)),
            Operand::Number(number) => number.to_string(),
            Operand::Typed(words) => self.number(literal_type, words),
            Operand::Text(text) => quoted(&source.take().unwrap_or(text)),
            Operand::Enumerant(kind, value) | Operand::Mask(kind, value) => kind.spell(value),
            Operand::Extended(number) => match first.and_then(|import| Kind::of_import(&import.text(0))) {
                Some(set) => set.spell(number),
                None => number.to_string(),
            },
        })
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The name of an unnamed variable that is a built-in of GLSL.
fn builtin_name(builtin: u32) -> Option<String> {
    let is_early = builtin <= BuiltIn::LocalInvocationIndex;
    if !is_early && !matches!(builtin, BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseInstance) {
        return None;
    }
    let name = Kind::BuiltIn.spell(builtin).replace("Workgroup", "WorkGroup");
    Some(match name.strip_suffix("Id") {
        Some(stem) => format!("gl_{stem}ID"),
        None => format!("gl_{name}"),
    })
}

/// As C's `%.*g`.
fn decimal(value: f64, digits: usize) -> String {
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text.to_owned() }
    };
    let scientific = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent if (-4..digits as i32).contains(&exponent) => {
            trimmed(&format!("{value:.*}", (digits as i32 - 1 - exponent) as usize))
        }
        exponent => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

fn integer_name(bits: u32, is_signed: bool) -> String {
    let word = match bits {
        8 => "char",
        16 => "short",
        32 => "int",
        64 => "long",
        _ => return format!("{}{bits}", if is_signed { 'i' } else { 'u' }),
    };
    format!("{}{word}", if is_signed { "" } else { "u" })
}

fn float_name(bits: u32, encoding: Option<u32>) -> String {
    let word = match (bits, encoding) {
        (_, Some(FPEncoding::BFloat16KHR)) => "bfloat16",
        (_, Some(FPEncoding::Float8E4M3EXT)) => "fp8e4m3",
        (_, Some(FPEncoding::Float8E5M2EXT)) => "fp8e5m2",
        (_, Some(FPEncoding::Float4E2M1EXT)) => "fp4e2m1",
        (_, Some(FPEncoding::Float6E2M3EXT)) => "fp6e2m3",
        (_, Some(FPEncoding::Float6E3M2EXT)) => "fp6e3m2",
        (_, Some(FPEncoding::Float8UnsignedE8M0EXT)) => "fp8e8m0",
        (_, Some(FPEncoding::MXInt8EXT)) => "mxint8",
        (16, _) => "half",
        (32, _) => "float",
        (64, _) => "double",
        _ => return format!("fp{bits}"),
    };
    word.into()
}
