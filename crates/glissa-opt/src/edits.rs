//! Changes that need only the words: stripping, and setting specialization constants. They work on any module.

use glissa_spirv::{Decoration, Id, NumberType, Op};

use crate::read::{HEADER_WORDS, is_debug, starts_with};
use crate::{Error, Options};

/// Each instruction's opcode and all its words.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op(first as u16), rest.split_off(..(first >> 16) as usize)?))
    })
}

/// Those before the first function.
fn globals(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    instructions(words).take_while(|row| row.0 != Op::Function)
}

fn retain(words: &[u32], mut keep: impl FnMut(Op, &[u32]) -> bool) -> Vec<u32> {
    let mut kept = Vec::with_capacity(words.len());
    let (mut start, mut end) = (0, HEADER_WORDS);
    for (op, instruction) in instructions(words) {
        if !keep(op, &instruction[1..]) {
            kept.extend_from_slice(&words[start..end]);
            start = end + instruction.len();
        }
        end += instruction.len();
    }
    kept.extend_from_slice(&words[start..end]);
    kept
}

fn sorted(ids: impl Iterator<Item = Id>) -> Vec<Id> {
    let mut ids: Vec<Id> = ids.collect();
    ids.sort_by_cached_key(|&id| id);
    ids
}

/// A string stays if anything else may name it, as the format of a `debugPrintfEXT` does.
pub fn strip_debug(words: &[u32]) -> Vec<u32> {
    let is_string_user = |op: Op| op.shape().is_none() || matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
    let before_names = instructions(words).take_while(|row| !matches!(row.0, Op::Name | Op::Decorate | Op::Function));
    let has_strings = { before_names }.any(|row| row.0 == Op::String);
    let users = instructions(words).take_while(|_| has_strings).filter(|row| is_string_user(row.0));
    let named = sorted(users.flat_map(|(op, words)| words.iter().skip(if op == Op::ExtInst { 5 } else { 1 }).copied()));
    retain(words, |op, operands| match (op, operands) {
        (Op::String, [id, ..]) => named.binary_search(id).is_ok(),
        _ => !is_debug(op),
    })
}

pub fn strip_nonsemantic(words: &[u32]) -> Vec<u32> {
    const EXTENSIONS: [&str; 4] = [
        "SPV_KHR_non_semantic_info",
        "SPV_KHR_relaxed_extended_instruction",
        "SPV_GOOGLE_hlsl_functionality1",
        "SPV_GOOGLE_user_type",
    ];
    let is_reflection = |decoration| matches!(decoration, Decoration::CounterBuffer..=Decoration::UserTypeGOOGLE);
    let sets = sorted(globals(words).filter_map(|(op, words)| match words {
        [_, id, name @ ..] if op == Op::ExtInstImport && starts_with(name, "NonSemantic.") => Some(*id),
        _ => None,
    }));
    let result = |op: Op, operands: &[u32]| match (op, operands) {
        (Op::ExtInstImport, &[id @ set, ..]) | (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[_, id, set, ..]) => {
            sets.binary_search(&set).is_ok().then_some(id)
        }
        _ => None,
    };
    let removed = sorted(instructions(words).filter_map(|(op, words)| result(op, &words[1..])));
    retain(words, |op, operands| match (op, operands) {
        (Op::Extension, name) => !EXTENSIONS.iter().any(|extension| starts_with(name, extension)),
        (Op::Name | Op::Decorate, [target, ..]) if removed.binary_search(target).is_ok() => false,
        (Op::DecorateId | Op::DecorateString, &[_, decoration, ..])
        | (Op::MemberDecorateString, &[_, _, decoration, ..]) => !is_reflection(decoration),
        _ => result(op, operands).is_none(),
    })
}

/// Sets default values, and then makes ordinary constants of all that have one, as far as the options ask.
pub fn specialize(words: &[u32], options: &Options) -> Result<Vec<u32>, Error> {
    let mut spec_ids: Vec<(Id, u32)> = Vec::new();
    let mut types: Vec<(Id, NumberType)> = Vec::new();
    for (op, instruction) in globals(words) {
        match (op, &instruction[1..]) {
            (Op::Decorate, &[id, Decoration::SpecId, spec_id]) => spec_ids.push((id, spec_id)),
            (_, &[id, ref operands @ ..]) => types.extend(NumberType::declared_by(op, operands).map(|ty| (id, ty))),
            _ => {}
        }
    }
    spec_ids.sort_by_cached_key(|row| row.0);
    types.sort_by_cached_key(|row| row.0);
    let mut edited = words[..HEADER_WORDS].to_vec();
    for (mut op, instruction) in instructions(words) {
        let mut operands = instruction[1..].to_vec();
        if let (Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant, &[ty, id, ..]) = (op, &operands[..]) {
            let spec_id = spec_ids.binary_search_by_key(&id, |row| row.0).ok().map(|index| spec_ids[index].1);
            if let Some((id, text)) = options.default_values.iter().rfind(|row| Some(row.0) == spec_id) {
                let ty = types.binary_search_by_key(&ty, |row| row.0).ok().map(|index| types[index].1);
                let value = default_value(op, ty, text);
                let (new_op, value) = value.ok_or_else(|| Error::DefaultValue { id: *id, text: text.clone() })?;
                op = new_op;
                operands.splice(2.., value);
            }
            if options.freeze_spec_constants {
                op = Op(op.0 - Op::SpecConstantTrue.0 + Op::ConstantTrue.0);
            }
        }
        if !(options.freeze_spec_constants && matches!((op, &operands[..]), (Op::Decorate, [_, Decoration::SpecId, _])))
        {
            edited.push((operands.len() as u32 + 1) << 16 | u32::from(op.0));
            edited.extend(operands);
        }
    }
    Ok(edited)
}

fn default_value(op: Op, ty: Option<NumberType>, text: &str) -> Option<(Op, Vec<u32>)> {
    match (op, text) {
        (Op::SpecConstant, _) => Some((op, ty?.words(text)?.collect())),
        (_, "true") => Some((Op::SpecConstantTrue, Vec::new())),
        (_, "false") => Some((Op::SpecConstantFalse, Vec::new())),
        _ => None,
    }
}
