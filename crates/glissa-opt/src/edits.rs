//! Changes that need only the words: stripping, and setting specialization constants. They work on any module, even on
//! one that cannot be optimised.

use std::borrow::Cow;
use std::cell::LazyCell;

use glissa_spirv::enumerants::Decoration;
use glissa_spirv::{Header, Id, Instruction, Instructions, NumberType, Op, string_starts_with};

use crate::{Error, Options};

/// The edits that come before optimising, as far as the options ask for them.
pub fn apply<'a>(input: &'a [u32], options: &Options) -> Result<Cow<'a, [u32]>, Error> {
    let mut words = Cow::Borrowed(input);
    if options.strip_nonsemantic {
        words = strip_nonsemantic(&words).into();
    }
    if options.freeze_spec_constants || !options.default_values.is_empty() {
        words = specialize(&words, options)?.into();
    }
    Ok(words)
}

/// The instructions before the first function.
fn globals(words: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    Instructions::of_module(words).take_while(|instruction| instruction.op != Op::Function)
}

/// The module without the instructions that are not kept.
fn retain(words: &[u32], mut is_kept: impl FnMut(&Instruction) -> bool) -> Vec<u32> {
    let mut kept = Vec::with_capacity(words.len());
    // Where the run of words starts that is kept, and is not copied yet.
    let mut run_start = 0;
    for instruction in Instructions::of_module(words) {
        if !is_kept(&instruction) {
            kept.extend_from_slice(&words[run_start..instruction.offset]);
            run_start = instruction.end();
        }
    }
    kept.extend_from_slice(&words[run_start..]);
    kept
}

/// Values by id, as a sorted list.
struct ById<T>(Vec<(Id, T)>);

impl<T: Copy> ById<T> {
    fn new(rows: impl Iterator<Item = (Id, T)>) -> ById<T> {
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_cached_key(|&(id, _)| id);
        ById(rows)
    }

    fn get(&self, id: Id) -> Option<T> {
        self.0.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.0[index].1)
    }
}

struct IdSet(ById<()>);

impl IdSet {
    fn new(ids: impl Iterator<Item = Id>) -> IdSet {
        IdSet(ById::new(ids.map(|id| (id, ()))))
    }

    fn contains(&self, id: Id) -> bool {
        self.0.get(id).is_some()
    }
}

/// Removes names, sources and lines. A string stays if anything else may name it, as the format of a print does.
pub fn strip_debug(words: &[u32]) -> Vec<u32> {
    // Most modules have no strings, and so need no search for their users.
    let named = LazyCell::new(|| IdSet::new(Instructions::of_module(words).flat_map(possible_strings).copied()));
    retain(words, |instruction| match instruction.op {
        Op::String => named.contains(instruction.id),
        Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => false,
        Op::Name | Op::MemberName | Op::Line | Op::NoLine => false,
        _ => true,
    })
}

/// The operands that may name a string, if the instruction is not itself stripped.
fn possible_strings(instruction: Instruction<'_>) -> &[Id] {
    match (instruction.op, instruction.operands) {
        (op, [_set, _number, operands @ ..]) if op.is_extended() => operands,
        (op, operands) if op.shape().is_none() => operands,
        _ => &[],
    }
}

/// Removes the `NonSemantic` sets and their instructions, and what is there only for reflection.
fn strip_nonsemantic(words: &[u32]) -> Vec<u32> {
    const EXTENSIONS: [&str; 4] = [
        "SPV_KHR_non_semantic_info",
        "SPV_KHR_relaxed_extended_instruction",
        "SPV_GOOGLE_hlsl_functionality1",
        "SPV_GOOGLE_user_type",
    ];
    const DECORATIONS: [Decoration; 3] =
        [Decoration::CounterBuffer, Decoration::UserSemantic, Decoration::UserTypeGOOGLE];
    let imports =
        globals(words).filter(|it| it.op == Op::ExtInstImport && string_starts_with(it.operands, "NonSemantic."));
    let sets = IdSet::new(imports.map(|import| import.id));
    let is_nonsemantic = |instruction: &Instruction| match (instruction.op, instruction.operands) {
        (Op::ExtInstImport, _) => sets.contains(instruction.id),
        (op, &[set, ..]) if op.is_extended() => sets.contains(set),
        _ => false,
    };
    let removed = IdSet::new(Instructions::of_module(words).filter(is_nonsemantic).map(|instruction| instruction.id));
    retain(words, |instruction| match (instruction.op, instruction.operands) {
        (Op::Extension, name) => !EXTENSIONS.iter().any(|extension| string_starts_with(name, extension)),
        (Op::Name | Op::Decorate, &[target, ..]) => !removed.contains(target),
        (Op::DecorateId | Op::DecorateString, &[_, decoration, ..])
        | (Op::MemberDecorateString, &[_, _, decoration, ..]) => !DECORATIONS.contains(&Decoration(decoration)),
        _ => !is_nonsemantic(instruction),
    })
}

/// The target and the number of a `SpecId` decoration.
fn spec_id(instruction: Instruction) -> Option<(Id, u32)> {
    match (instruction.op, instruction.operands) {
        (Op::Decorate, &[target, decoration, number]) if Decoration(decoration) == Decoration::SpecId => {
            Some((target, number))
        }
        _ => None,
    }
}

/// The ordinary constant for each kind of specialization constant that has a default value.
fn frozen(op: Op) -> Option<Op> {
    match op {
        Op::SpecConstantTrue => Some(Op::ConstantTrue),
        Op::SpecConstantFalse => Some(Op::ConstantFalse),
        Op::SpecConstant => Some(Op::Constant),
        _ => None,
    }
}

/// Sets default values, and then makes ordinary constants of all that have one, as far as the options ask.
fn specialize(words: &[u32], options: &Options) -> Result<Vec<u32>, Error> {
    let spec_ids = ById::new(globals(words).filter_map(spec_id));
    let types = ById::new(globals(words).filter_map(|it| Some((it.id, NumberType::declared_by(it.op, it.operands)?))));
    let mut edited = words[..Header::WORDS].to_vec();
    for instruction in Instructions::of_module(words) {
        if options.freeze_spec_constants && spec_id(instruction).is_some() {
            continue;
        }
        if frozen(instruction.op).is_none() {
            edited.extend_from_slice(&words[instruction.offset..instruction.end()]);
            continue;
        }
        let mut op = instruction.op;
        let mut value = instruction.operands.to_vec();
        // Of two values for one constant, the later counts.
        let own_id = spec_ids.get(instruction.id);
        if let Some((id, text)) = options.default_values.iter().rfind(|(id, _)| Some(*id) == own_id) {
            let parsed = parse_default(op, types.get(instruction.ty), text);
            (op, value) = parsed.ok_or_else(|| Error::DefaultValue { id: *id, text: text.clone() })?;
        }
        if options.freeze_spec_constants {
            op = frozen(op).unwrap_or(op);
        }
        // The first word, the type and the result come before the value.
        let length = 3 + value.len() as u32;
        edited.extend([length << 16 | u32::from(op.0), instruction.ty, instruction.id]);
        edited.extend(value);
    }
    Ok(edited)
}

/// The opcode and the literal words of a specialization constant with a new default. A boolean's is in its opcode.
fn parse_default(op: Op, ty: Option<NumberType>, text: &str) -> Option<(Op, Vec<u32>)> {
    match (op, text) {
        (Op::SpecConstant, _) => Some((op, ty?.words(text)?.collect())),
        (_, "true") => Some((Op::SpecConstantTrue, Vec::new())),
        (_, "false") => Some((Op::SpecConstantFalse, Vec::new())),
        _ => None,
    }
}
