//! Checks the structure of a finished module: its ids and its blocks. It knows nothing of what types allow.

use crate::grammar::Kind;
use crate::reader::{Operand, read};
use crate::{Id, Instruction, Op, ReadError};

/// Where the walk is in the nesting of functions and blocks.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Module,
    Function,
    Block,
}

/// Finds the first instruction that defines an id twice, names one that nothing defines, has a result type that is
/// no type, or stands on the wrong side of a block's ends.
pub fn check(words: &[u32]) -> Result<(), ReadError> {
    let instructions = read(words)?;
    let mut definitions: Vec<Option<&Instruction>> = vec![None; words[3] as usize];
    for instruction in instructions.iter().filter(|instruction| has(instruction, Kind::IdResult)) {
        if instruction.id == 0 || definitions[instruction.id as usize].replace(instruction).is_some() {
            return Err(ReadError { offset: instruction.offset, problem: "a result id is zero, or defined twice" });
        }
    }
    let definition = |id: Id| definitions.get(id as usize).copied().flatten();
    let mut within = Within::Module;
    for instruction in &instructions {
        let fault = |problem| ReadError { offset: instruction.offset, problem };
        let is_type = |ty: &Instruction| !has(ty, Kind::IdResultType) && ty.op != Op::Label;
        if has(instruction, Kind::IdResultType) && !definition(instruction.ty).is_some_and(is_type) {
            return Err(fault("a result type is no type"));
        }
        let selector = instruction.operands.first().and_then(|&first| definition(definition(first)?.ty));
        let is_wide = instruction.op == Op::Switch && selector.is_some_and(|ty| ty.operands.first() == Some(&64));
        let is_stray = |operand: &Operand| matches!(*operand, Operand::Id(id) if definition(id).is_none());
        if instruction.decode(1 + usize::from(is_wide)).iter().any(is_stray) {
            return Err(fault("an operand is an id that nothing defines"));
        }
        within = step(within, instruction.op).ok_or(fault("an instruction stands outside its block or function"))?;
    }
    match within {
        Within::Module => Ok(()),
        _ => Err(ReadError { offset: words.len(), problem: "a function has no end" }),
    }
}

fn has(instruction: &Instruction, wanted: Kind) -> bool {
    Kind::Op.entry(instruction.op.0.into()).is_some_and(|entry| entry.operands().any(|(kind, _)| kind == wanted))
}

fn step(within: Within, op: Op) -> Option<Within> {
    match (within, op) {
        (Within::Module, Op::Function) | (Within::Function, Op::FunctionParameter) => Some(Within::Function),
        (Within::Function, Op::Label) => Some(Within::Block),
        (Within::Function, Op::FunctionEnd) => Some(Within::Module),
        (Within::Function, _) | (_, Op::Function | Op::FunctionParameter | Op::Label | Op::FunctionEnd) => None,
        (_, op) if super::ends_block(op) => (within == Within::Block).then_some(Within::Function),
        _ => Some(within),
    }
}
