//! Turns the standard assembly text into a module, by the grammar. It does not validate.

mod ids;
mod literals;
mod tokens;

use std::fmt;
use std::ops::Range;

use ids::Ids;
pub use literals::NumberType;
use rustc_hash::FxHashMap;
use tokens::{Token, Tokens};

use crate::grammar::{Category, Count, Entry, Kind};
use crate::{Header, Id, Instructions, Op, Version};

/// The first mistake in an assembly text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyError {
    pub bytes: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in bytes.
    pub column: usize,
    pub problem: String,
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.problem)
    }
}

impl std::error::Error for AssemblyError {}

/// The module that `text` spells. Ids are numbered from 1, in the order in which the module first holds them.
///
/// `version` is the header's version word, unless a comment such as `; Version: 1.3` precedes the first instruction.
pub fn assemble(text: impl AsRef<[u8]>, version: u32) -> Result<Vec<u32>, AssemblyError> {
    assemble_numbered(text.as_ref(), version, Ids::default())
}

/// As [`assemble`], but `%7` is the id 7. Names get the ids that are left.
pub fn assemble_keeping_numbers(text: impl AsRef<[u8]>, version: u32) -> Result<Vec<u32>, AssemblyError> {
    assemble_numbered(text.as_ref(), version, Ids::keeping_numbers(text.as_ref()))
}

fn assemble_numbered<'a>(text: &'a [u8], version: u32, ids: Ids<'a>) -> Result<Vec<u32>, AssemblyError> {
    let tokens = Tokens::new(text);
    let version = stated_version(&text[..tokens.peek().range().start]).unwrap_or(version);
    let mut assembler = Assembler {
        tokens,
        words: vec![0; Header::WORDS],
        start: 0,
        expected: Vec::new(),
        ids,
        numbers: FxHashMap::default(),
        sets: FxHashMap::default(),
        entries: FxHashMap::default(),
    };
    while !assembler.tokens.peek().bytes.is_empty() {
        assembler.instruction().map_err(|(token, problem)| {
            let (line, column) = line_and_column(&text[..token.range().start]);
            AssemblyError { bytes: token.range(), line, column, problem }
        })?;
    }
    let header = Header { version: Version(version), generator: 0, bound: assembler.ids.bound(), schema: 0 };
    assembler.words[..Header::WORDS].copy_from_slice(&header.words());
    Ok(assembler.words)
}

/// Of the byte after `before`, from 1. A line ends in LF, CR LF or CR.
fn line_and_column(before: &[u8]) -> (usize, usize) {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let pairs = before.windows(2).filter(|pair| pair == b"\r\n").count();
    let line_ends = before.iter().filter(|byte| is_line_end(byte)).count() - pairs;
    let line_start = before.iter().rposition(is_line_end).map_or(0, |end| end + 1);
    (line_ends + 1, before.len() - line_start + 1)
}

fn stated_version(comments: &[u8]) -> Option<u32> {
    let comments = String::from_utf8_lossy(comments);
    let (_, minor) = comments.split(['\n', '\r']).find_map(|line| line.split_once("; Version: 1."))?;
    Some(Version::new(1, minor.trim_end().parse().ok()?).0)
}

type Outcome<'a, T = ()> = Result<T, (Token<'a>, String)>;

fn unexpected<'a>(token: Token<'a>, wanted: impl fmt::Display) -> (Token<'a>, String) {
    match token.bytes {
        [] => (token, format!("expected {wanted}, found the end of the text")),
        _ => (token, format!("expected {wanted}, found `{:.40}`", token.text().lines().next().unwrap_or_default())),
    }
}

fn description(kind: Kind) -> String {
    match (kind, kind.category()) {
        (Kind::LiteralString, _) => "a string in quotes".into(),
        (Kind::LiteralExtInstInteger, _) => "an extended instruction".into(),
        (Kind::LiteralSpecConstantOpInteger, _) => "an opcode without its `Op`".into(),
        (_, Category::Id | Category::Composite) => "an id, such as `%name`".into(),
        (_, Category::Literal) => "a number".into(),
        (_, Category::ValueEnum | Category::BitEnum) => format!("an enumerant of `{kind:?}`"),
    }
}

struct Assembler<'a> {
    tokens: Tokens<'a>,
    words: Vec<u32>,
    /// Where the current instruction starts.
    start: usize,
    /// The operands that it may still have, the next one last.
    expected: Vec<(Kind, Count)>,
    ids: Ids<'a>,
    /// Scalar types, and the values of those types.
    numbers: FxHashMap<Id, NumberType>,
    /// The imports that the grammar knows.
    sets: FxHashMap<Id, Kind>,
    /// The names looked up so far, as the grammar is sorted by number.
    entries: FxHashMap<(u8, &'a str), Option<Entry>>,
}

impl<'a> Assembler<'a> {
    /// `("%" name "=")? "Op" name operand*`, or `"!" word raw*`
    fn instruction(&mut self) -> Outcome<'a> {
        if self.tokens.at_raw_word() {
            return self.raw_operands(None);
        }
        let result = self.tokens.take_result();
        let opcode = self.tokens.take();
        let entry = opcode.text().strip_prefix("Op").and_then(|name| self.entry(Kind::Op, name));
        let entry = entry.ok_or_else(|| unexpected(opcode, "an opcode"))?;
        match (result, entry.operands().any(|(kind, _)| kind == Kind::IdResult)) {
            (None, true) => return Err((opcode, format!("`{}` needs `%name =` before it", opcode.text()))),
            (Some(result), false) => return Err((result, format!("`{}` has no result", opcode.text()))),
            _ => {}
        }
        self.start = self.words.len();
        self.words.push(entry.number());
        self.expected.extend(entry.operands().rev());
        self.expected_operands(opcode, result)?;
        if self.tokens.at_operand() && !self.tokens.at_raw_word() {
            return Err(unexpected(self.tokens.peek(), format_args!("the end of `{}`", opcode.text())));
        }
        let length = u16::try_from(self.words.len() - self.start);
        let length = length.map_err(|_| (opcode, "an instruction cannot be longer than 65535 words".into()))?;
        self.words[self.start] |= u32::from(length) << 16;
        self.remember();
        Ok(())
    }

    /// The result stands before the opcode in the text, and among the operands in the words.
    fn expected_operands(&mut self, opcode: Token<'a>, mut result: Option<Token<'a>>) -> Outcome<'a> {
        while let Some((kind, count)) = self.expected.pop() {
            if kind == Kind::IdResult
                && let Some(result) = result.take()
            {
                self.id(result)?;
            } else if !self.tokens.at_operand() {
                if count == Count::One {
                    return Err((opcode, format!("`{}` lacks an operand: {}", opcode.text(), description(kind))));
                }
            } else if self.tokens.at_raw_word() {
                self.expected.clear();
                self.raw_operands(result)?;
            } else {
                if count == Count::Many {
                    self.expected.push((kind, count));
                }
                let token = self.tokens.take();
                self.operand(kind, token)?;
            }
        }
        Ok(())
    }

    /// Notes what later literals depend on.
    fn remember(&mut self) {
        let Some(made) = Instructions::new(&self.words[self.start..]).next() else { return };
        let number = NumberType::declared_by(made.op, made.operands).or_else(|| self.numbers.get(&made.ty).copied());
        if let Some(number) = number {
            self.numbers.insert(made.id, number);
        }
        if made.op == Op::ExtInstImport
            && let Some(set) = Kind::of_import(&made.text(0))
        {
            self.sets.insert(made.id, set);
        }
    }

    /// After `!word` the grammar no longer applies. A result that is still due follows that word.
    fn raw_operands(&mut self, mut result: Option<Token<'a>>) -> Outcome<'a> {
        while self.tokens.at_operand() {
            let token = self.tokens.take();
            match token.bytes {
                [b'%', ..] => self.id(token)?,
                [b'"', ..] => self.string(token)?,
                _ => {
                    let word = match token.text().strip_prefix('!') {
                        Some(digits) => NumberType::WORD.words(digits).and_then(|mut words| words.next()),
                        None => literals::untyped(token.text()),
                    };
                    self.words.push(word.ok_or_else(|| unexpected(token, "a number of 32 bits, a string or an id"))?);
                }
            }
            if let Some(result) = result.take() {
                self.id(result)?;
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: Kind, token: Token<'a>) -> Outcome<'a> {
        let wrong = || unexpected(token, description(kind));
        // The word after the opcode is the type of a constant, and the selector of a switch.
        let first = self.words.get(self.start + 1).and_then(|id| self.numbers.get(id)).copied();
        match (kind, kind.category()) {
            (Kind::LiteralString, _) => self.string(token)?,
            (Kind::LiteralFloat, _) => self.words.push(literals::float(token.text()).ok_or_else(wrong)?),
            (Kind::LiteralContextDependentNumber, _) => {
                let problem = "the type of this constant is not an integer or float type declared above";
                self.number(first.ok_or_else(|| (token, problem.into()))?, token)?;
            }
            (Kind::PairLiteralIntegerIdRef, _) => {
                let selector = first.filter(|ty| !matches!(ty, NumberType::Float(..)));
                let problem = "the selector of this `OpSwitch` is not an integer defined above";
                self.number(selector.ok_or_else(|| (token, problem.into()))?, token)?;
                self.expected.push((Kind::IdRef, Count::One));
            }
            (Kind::PairIdRefIdRef | Kind::PairIdRefLiteralInteger, _) => {
                self.id(token)?;
                let second = if kind == Kind::PairIdRefIdRef { Kind::IdRef } else { Kind::LiteralInteger };
                self.expected.push((second, Count::One));
            }
            (Kind::LiteralExtInstInteger, _) => self.extended_instruction(token)?,
            (Kind::LiteralSpecConstantOpInteger, _) => {
                let entry = self.entry(Kind::Op, token.text()).ok_or_else(wrong)?;
                self.words.push(entry.number());
                self.expected.extend(entry.operands_after_result().rev());
            }
            (_, Category::Id) => self.id(token)?,
            (_, Category::Literal | Category::Composite) => self.number(NumberType::WORD, token)?,
            (_, category @ (Category::ValueEnum | Category::BitEnum)) => {
                let names = token.text().split(|sign| sign == '|' && category == Category::BitEnum);
                let mut entries: Vec<Entry> =
                    names.map(|name| self.entry(kind, name)).collect::<Option<_>>().ok_or_else(wrong)?;
                // The parameters of a mask follow in the order of its bits.
                entries.sort_by_cached_key(|entry| entry.number());
                entries.dedup_by_key(|entry| entry.number());
                self.words.push(entries.iter().fold(0, |mask, entry| mask | entry.number()));
                self.expected.extend(entries.iter().flat_map(|entry| entry.operands()).rev());
            }
        }
        Ok(())
    }

    fn extended_instruction(&mut self, token: Token<'a>) -> Outcome<'a> {
        if token.bytes.first().is_some_and(u8::is_ascii_digit) {
            return self.number(NumberType::WORD, token);
        }
        let set = self.words.last().and_then(|import| self.sets.get(import)).copied();
        let set =
            set.ok_or_else(|| unexpected(token, "a number, as the names of this instruction set are not known"))?;
        let entry = self.entry(set, token.text()).ok_or_else(|| unexpected(token, "an instruction of this set"))?;
        self.words.push(entry.number());
        // `OpExtInst` takes any number of ids. That stays so for debug information, whose later versions add operands.
        if set != Kind::DebugInfo {
            self.expected.clear();
        }
        self.expected.extend(entry.operands().rev());
        Ok(())
    }

    fn entry(&mut self, kind: Kind, name: &'a str) -> Option<Entry> {
        *self.entries.entry((kind as u8, name)).or_insert_with(|| kind.named(name))
    }

    fn id(&mut self, token: Token<'a>) -> Outcome<'a> {
        let is_name = |name: &&[u8]| !name.is_empty() && name.iter().all(|&c| c == b'_' || c.is_ascii_alphanumeric());
        let name = token
            .bytes
            .strip_prefix(b"%")
            .filter(is_name)
            .ok_or_else(|| unexpected(token, description(Kind::IdRef)))?;
        self.words.push(self.ids.of(name).ok_or_else(|| unexpected(token, "an id between 1 and 4,194,302"))?);
        Ok(())
    }

    fn number(&mut self, ty: NumberType, token: Token<'a>) -> Outcome<'a> {
        self.words.extend(ty.words(token.text()).ok_or_else(|| unexpected(token, ty))?);
        Ok(())
    }

    fn string(&mut self, token: Token<'a>) -> Outcome<'a> {
        let mut bytes = token.unquoted().ok_or_else(|| match token.bytes {
            [b'"', ..] => (token, "this string has no closing quote".into()),
            _ => unexpected(token, description(Kind::LiteralString)),
        })?;
        if bytes.contains(&0) {
            return Err((token, "a string cannot hold a zero byte".into()));
        }
        bytes.resize((bytes.len() / 4 + 1) * 4, 0);
        self.words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        Ok(())
    }
}
