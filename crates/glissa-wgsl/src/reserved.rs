//! The names that a shader's own must avoid: WGSL's keywords and reserved words, and the types and functions that it
//! predeclares, which a name would hide.
//!
//! They are in a hash table that is made at compile time. Making it for each shader took a fifth of the translation.

/// Each is followed by one or more spaces or line ends.
const WORDS: &[u8] = include_bytes!("reserved.txt");

const SLOTS: usize = 2048;
const EMPTY: u16 = u16::MAX;

/// Where each word starts. It is in the first slot from that of its hash that was empty.
static STARTS: [u16; SLOTS] = {
    let mut starts = [EMPTY; SLOTS];
    let mut start = 0;
    while start < WORDS.len() {
        let word = word_at(start);
        if !word.is_empty() {
            let mut slot = first_slot(word);
            while starts[slot] != EMPTY {
                slot = (slot + 1) % SLOTS;
            }
            starts[slot] = start as u16;
        }
        start += word.len() + 1;
    }
    starts
};

const fn word_at(start: usize) -> &'static [u8] {
    let rest = WORDS.split_at(start).1;
    let mut length = 0;
    while !rest[length].is_ascii_whitespace() {
        length += 1;
    }
    rest.split_at(length).0
}

const fn first_slot(mut word: &[u8]) -> usize {
    let mut hash: usize = 0;
    while let [byte, rest @ ..] = word {
        hash = hash.wrapping_mul(31).wrapping_add(*byte as usize);
        word = rest;
    }
    hash % SLOTS
}

pub fn is_reserved(name: &str) -> bool {
    let slots = (first_slot(name.as_bytes())..).map(|slot| STARTS[slot % SLOTS]);
    slots.take_while(|&start| start != EMPTY).any(|start| word_at(start.into()) == name.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_the_words_and_no_others() {
        assert!(include_str!("reserved.txt").split_ascii_whitespace().all(is_reserved));
        assert!(!["", "color", "vec", "vec2x", "alias break"].into_iter().any(is_reserved));
    }
}
