//! Gives a module other ids, and changes nothing else.

mod canonical;

use std::ops::Range;

use crate::grammar::Kind;
use crate::reader::{Operand, bits};
use crate::view::{FlawKind, View};
use crate::{Header, Id, Instruction, Op, ReadError};

/// How the ids of a module are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// From 1 and without gaps, in the order in which the module first holds them.
    Compact,
    /// By what each id stands for, so that similar modules have the same ids and compress well together.
    Canonical,
}

/// Why a module keeps its ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenumberError {
    Damaged(ReadError),
    /// The module may be right, but its ids cannot be told from its other words. The text follows "the module".
    Unsupported(&'static str),
}

impl From<ReadError> for RenumberError {
    fn from(error: ReadError) -> RenumberError {
        RenumberError::Damaged(error)
    }
}

const LATER_GRAMMAR: RenumberError = RenumberError::Unsupported("has an opcode or an operand that is not known");

/// The module with its ids chosen afresh.
pub fn renumber(words: &[u32], numbering: Numbering) -> Result<Vec<u32>, RenumberError> {
    let view = View::new(words)?;
    match view.flaws().first() {
        Some(flaw) if flaw.kind == FlawKind::UnknownOpcode => return Err(LATER_GRAMMAR),
        Some(&flaw) => return Err(ReadError::from(flaw).into()),
        None => {}
    }
    let holds_id = find_ids(&view)?;
    let offsets = || (0..words.len()).filter(|&offset| holds_id[offset]);
    let new_ids = match numbering {
        Numbering::Compact => compact(offsets().map(|offset| words[offset]), view.id_count()),
        Numbering::Canonical => canonical::ids(&view, &holds_id),
    };
    let bound = new_ids.iter().max().map_or(1, |last| last + 1);
    if bound > Header::GREATEST_BOUND {
        return Err(RenumberError::Unsupported("has too many ids to leave gaps between them"));
    }
    let mut renumbered = words.to_vec();
    renumbered[Header::BOUND_OFFSET] = bound;
    for offset in offsets() {
        renumbered[offset] = new_ids[words[offset] as usize];
    }
    Ok(renumbered)
}

/// The new id for each old one.
fn compact(mentions: impl Iterator<Item = Id>, id_count: usize) -> Vec<Id> {
    let mut new_ids = vec![0; id_count];
    let mut last = 0;
    for id in mentions {
        if new_ids[id as usize] == 0 {
            last += 1;
            new_ids[id as usize] = last;
        }
    }
    new_ids
}

/// Tells of each word of the module whether it is an id. Each such id has a definition.
fn find_ids(view: &View) -> Result<Vec<bool>, RenumberError> {
    let mut holds_id = vec![false; view.words().len()];
    for instruction in view.instructions() {
        let operands = operand_offsets(&instruction);
        // The type and the result lie between the opcode and the operands.
        let results = instruction.offset + 1..operands.start;
        for offset in results.chain(id_places(view, &instruction)?.into_iter().map(|place| operands.start + place)) {
            if view.definition(view.words()[offset]).is_none() {
                return Err(ReadError { offset: instruction.offset, problem: "an id has no definition" }.into());
            }
            holds_id[offset] = true;
        }
    }
    Ok(holds_id)
}

fn operand_offsets(instruction: &Instruction) -> Range<usize> {
    instruction.end() - instruction.operands.len()..instruction.end()
}

/// The places of the ids among an instruction's operands.
fn id_places(view: &View, instruction: &Instruction) -> Result<Vec<usize>, RenumberError> {
    match instruction.op {
        Op::Switch => {
            // The selector, the default's label, and then a label after each literal.
            let labels = (1..).step_by(1 + view.case_width(instruction));
            Ok([0].into_iter().chain(labels).take_while(|&place| place < instruction.operands.len()).collect())
        }
        Op::ExtInstImport if !takes_only_ids(&instruction.text(0)) => {
            Err(RenumberError::Unsupported("imports an instruction set that is not known"))
        }
        _ if has_unknown_parameters(instruction) => Err(LATER_GRAMMAR),
        _ => Ok(instruction.id_places()),
    }
}

/// Others, such as `OpenCL.DebugInfo.100`, have literals among their operands.
fn takes_only_ids(set: &str) -> bool {
    set.starts_with("NonSemantic.") || Kind::of_import(set).is_some()
}

/// Whether words follow an enumerant that the grammar lacks. Any of them might be an id.
fn has_unknown_parameters(instruction: &Instruction) -> bool {
    let operands = instruction.decode();
    operands.iter().rev().skip(1).any(|operand| match *operand {
        Operand::Enumerant(kind, value) => kind.entry(value).is_none(),
        Operand::Mask(kind, mask) => bits(mask).any(|bit| kind.entry(bit).is_none()),
        _ => false,
    })
}
