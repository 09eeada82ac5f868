//! Ids that are hashes of what they stand for.
//!
//! With ids in sequence, one instruction more changes every id after it, and two variants of a shader share almost no
//! run of bytes. Here an edit changes only the ids of the new instructions and of their direct users. Old ids, names
//! and `OpLine` play no part, so it does not matter whether a module is stripped before or after.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::operand_offsets;
use crate::view::View;
use crate::{Id, Instruction, Op};

/// Globals have a range of their own, as one that a local pushed aside would change all the code that uses it.
const GLOBAL_IDS: Range<Id> = 1..1 << 12;
/// Ids stay below 65,536 while there is room, since their two zero bytes cost almost nothing.
const LOCAL_IDS: Range<Id> = GLOBAL_IDS.end..1 << 16;
/// After so many ids that were taken, the range counts as full.
const MOST_TRIES: u32 = 64;
/// After so many, a local tries another low byte.
const TRIES_PER_LOW_BYTE: u32 = 8;

/// The project's own hash, so that the ids are the same on every system and with every release of a dependency.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Fingerprint(u64);

impl Fingerprint {
    fn with(self, word: impl Into<u64>) -> Fingerprint {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        // Without the 1, a run of zeros would hash to zero whatever its length.
        let product = (self.0 ^ word.into()).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
        Fingerprint(product ^ product >> 29)
    }

    fn id_in(self, range: &Range<Id>) -> Id {
        range.start + (self.0 >> 32) as Id % (range.end - range.start)
    }
}

/// What is known of an id once its definition has been read.
#[derive(Clone, Copy, Default)]
struct Meaning {
    /// Of its decorations, opcode, literals and global operands.
    own: Fingerprint,
    is_local: bool,
}

/// The new id for each old one. `holds_id` tells of each word whether it is an id.
pub(super) fn ids(view: &View, holds_id: &[bool]) -> Vec<Id> {
    let meanings = meanings(view, holds_id);
    let mut pool = Pool { is_taken: vec![false; LOCAL_IDS.end as usize], counts: FxHashMap::default(), spilled: 0 };
    let mut new_ids = vec![0; view.id_count()];
    for instruction in view.instructions().filter(|instruction| instruction.id != 0) {
        let Meaning { own, is_local } = meanings[instruction.id as usize];
        if !is_local {
            new_ids[instruction.id as usize] = pool.take(own, |hash, _| hash.id_in(&GLOBAL_IDS));
            continue;
        }
        // Looking one step back tells most additions of integers apart. Looking further would spread each edit.
        let ids = operand_offsets(&instruction).filter(|&offset| holds_id[offset]);
        let locals = ids.map(|offset| meanings[view.words()[offset] as usize]).filter(|operand| operand.is_local);
        let fingerprint = locals.fold(own, |so_far, operand| so_far.with(operand.own.0));
        // The low byte follows the opcode and the type in the file. If they decide it, it lengthens their match, and
        // only the high byte is news to a compressor.
        let start = Fingerprint::default().with(instruction.op.0).with(meanings[instruction.ty as usize].own.0);
        new_ids[instruction.id as usize] = pool.take(fingerprint, |hash, tries| {
            hash.id_in(&LOCAL_IDS) & !0xff | start.with(tries / TRIES_PER_LOW_BYTE).id_in(&(0..0x100))
        });
    }
    new_ids
}

/// By id.
fn meanings(view: &View, holds_id: &[bool]) -> Vec<Meaning> {
    let first_function = view.functions().first().map_or(usize::MAX, |function| function.words.start);
    let mut meanings = vec![Meaning::default(); view.id_count()];
    for instruction in view.instructions().filter(|instruction| instruction.id != 0) {
        let is_local = instruction.offset >= first_function;
        let mut own =
            decorations(view, &instruction).with(instruction.op.0).with(meanings[instruction.ty as usize].own.0);
        for offset in operand_offsets(&instruction) {
            let word = view.words()[offset];
            if !holds_id[offset] {
                own = own.with(word);
            } else if view.definition(word).is_some_and(|operand| operand.offset < first_function) {
                own = own.with(meanings[word as usize].own.0);
            }
        }
        meanings[instruction.id as usize] = Meaning { own, is_local };
    }
    meanings
}

/// They tell one buffer from the next. Their order does not count.
fn decorations(view: &View, definition: &Instruction) -> Fingerprint {
    let mut sum = 0u64;
    for annotation in view.annotations(definition.id).filter(|it| matches!(it.op, Op::Decorate | Op::MemberDecorate)) {
        let after_target = &view.at(annotation.offset).operands[1..];
        sum = sum.wrapping_add(after_target.iter().fold(Fingerprint::default(), |so_far, &word| so_far.with(word)).0);
    }
    Fingerprint(sum)
}

struct Pool {
    /// By id.
    is_taken: Vec<bool>,
    /// How many ids each fingerprint has been given. Unrolled loops have hundreds of instructions that look alike.
    counts: FxHashMap<Fingerprint, u32>,
    /// How many ids have been given out above both ranges.
    spilled: Id,
}

impl Pool {
    /// `choose` makes an id of a hash, and is told how many of its choices were taken.
    fn take(&mut self, fingerprint: Fingerprint, choose: impl Fn(Fingerprint, u32) -> Id) -> Id {
        let count = self.counts.entry(fingerprint).or_default();
        *count += 1;
        let mut hash = fingerprint;
        for tries in 0..MOST_TRIES {
            hash = hash.with(*count);
            let id = choose(hash, tries);
            if !std::mem::replace(&mut self.is_taken[id as usize], true) {
                return id;
            }
        }
        self.spilled += 1;
        LOCAL_IDS.end - 1 + self.spilled
    }
}
