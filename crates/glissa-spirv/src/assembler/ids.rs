//! The id that each `%name` stands for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::literals::integer;
use super::tokens::Tokens;
use crate::{Header, Id};

#[derive(Default)]
pub(super) struct Ids<'a> {
    named: FxHashMap<&'a [u8], Id>,
    /// The id that the newest name got.
    last: Id,
    /// The ids that the text gives as numbers, if those are to be kept.
    numbers: Option<FxHashSet<Id>>,
}

fn number(name: &[u8]) -> Option<i128> {
    integer(str::from_utf8(name).ok()?)
}

fn as_id(number: i128) -> Option<Id> {
    Id::try_from(number).ok().filter(|id| (1..Header::GREATEST_BOUND).contains(id))
}

impl<'a> Ids<'a> {
    /// A number may first occur after a name that would have taken it, so the whole text is searched.
    pub fn keeping_numbers(text: &[u8]) -> Ids<'a> {
        let mut tokens = Tokens::new(text);
        let words = std::iter::repeat_with(|| tokens.take().bytes).take_while(|word| !word.is_empty());
        let numbers = words.filter_map(|word| as_id(number(word.strip_prefix(b"%")?)?)).collect();
        Ids { numbers: Some(numbers), ..Ids::default() }
    }

    /// There is none for a number that is to be kept and cannot be an id.
    pub fn of(&mut self, name: &'a [u8]) -> Option<Id> {
        if self.numbers.is_some()
            && let Some(number) = number(name)
        {
            return as_id(number);
        }
        Some(*self.named.entry(name).or_insert_with(|| {
            self.last += 1;
            while self.numbers.as_ref().is_some_and(|numbers| numbers.contains(&self.last)) {
                self.last += 1;
            }
            self.last
        }))
    }

    pub fn bound(&self) -> Id {
        self.numbers.iter().flatten().fold(self.last, |greatest, &id| greatest.max(id)) + 1
    }
}
