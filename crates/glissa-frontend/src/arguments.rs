//! A cursor over the words of a command line.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use glissa::Source;

use crate::Failure;

#[derive(Clone)]
pub struct Arguments {
    words: VecDeque<String>,
    /// Where the command runs, unless that is this program's working folder.
    folder: Option<PathBuf>,
}

impl Arguments {
    /// Any word may be a path, so each is kept in the form that [`Source::path_of`] turns back into one.
    pub fn new(words: impl Iterator<Item = OsString>) -> Arguments {
        Arguments { words: words.map(|word| Source::name_of(word.as_ref())).collect(), folder: None }
    }

    /// The words of another command, which runs in the same folder.
    pub fn with_words(&self, words: Vec<String>) -> Arguments {
        Arguments { words: words.into(), folder: self.folder.clone() }
    }

    /// For a command that runs in another folder than this program.
    pub fn in_folder(self, folder: &Path) -> Arguments {
        Arguments { folder: Some(folder.into()), ..self }
    }

    /// The name that this program has for a file that the command names.
    pub fn file(&self, name: String) -> String {
        match &self.folder {
            Some(folder) => Source::name_of(&folder.join(Source::path_of(&name))),
            None => name,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The words that are left.
    pub fn rest(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    /// Takes the next word if `parse` accepts it.
    pub fn next_if<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = parse(self.words.front()?)?;
        self.next();
        Some(value)
    }

    /// The word after `flag`.
    pub fn value(&mut self, flag: &str) -> Result<String, Failure> {
        self.next().ok_or_else(|| format!("`{flag}` needs a value after it").into())
    }

    /// What follows `flag` within `word`, as in `-Idir`, or else the next word.
    pub fn joined_value(&mut self, word: &str, flag: &str) -> Result<String, Failure> {
        match &word[flag.len()..] {
            "" => self.value(flag),
            joined => Ok(joined.into()),
        }
    }

    /// What follows `flag=` within `word`, or else the next word.
    pub fn long_value(&mut self, word: &str, flag: &str) -> Result<String, Failure> {
        match word.split_once('=') {
            Some((_, value)) => Ok(value.into()),
            None => self.value(flag),
        }
    }

    pub fn number(&mut self, flag: &str) -> Result<u32, Failure> {
        let word = self.value(flag)?;
        number(&word).ok_or_else(|| format!("`{flag}` needs a number, not `{word}`").into())
    }
}

impl Iterator for Arguments {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.words.pop_front()
    }
}

/// Whether `word` is `flag` or `flag=value`.
pub fn is_long(word: &str, flag: &str) -> bool {
    word.strip_prefix(flag).is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
}

/// Decimal, or hexadecimal after `0x`.
pub fn number(word: &str) -> Option<u32> {
    match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

/// As C reads it: a leading 0 means octal.
pub fn c_number(word: &str) -> Option<u32> {
    match word.strip_prefix('0') {
        Some(digits) if digits.starts_with(|first: char| first.is_ascii_digit()) => u32::from_str_radix(digits, 8).ok(),
        _ => number(&word.to_ascii_lowercase()),
    }
}

/// The entry of `all` that a word such as `vulkan1.2` numbers.
pub fn minor_version<T: Copy>(word: &str, prefix: &str, all: &[T]) -> Option<T> {
    all.get(word.strip_prefix(prefix)?.parse::<usize>().ok()?).copied()
}
