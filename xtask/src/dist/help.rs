//! Reads a program's `--help` text, which is also the source of its manual page and its completions.

/// What stands for a value that is joined to its flag, as in `-IDIR`.
const JOINED_VALUES: [&str; 3] = ["NAME", "TEXT", "DIR"];

pub struct Help<'a> {
    pub program: &'a str,
    pub parts: Vec<Part<'a>>,
}

#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Heading(&'a str),
    Paragraph(Vec<&'a str>),
    /// An indented line: flags or an example, and what that does.
    Entry {
        term: String,
        meaning: String,
    },
}

impl<'a> Help<'a> {
    pub fn parse(program: &'a str, text: &'a str) -> Help<'a> {
        let mut parts = Vec::new();
        for block in text.split("\n\n") {
            let (plain, entries): (Vec<_>, Vec<_>) = block.lines().partition(|line| !line.starts_with(' '));
            match plain[..] {
                [] => {}
                [heading] if !entries.is_empty() => parts.push(Part::Heading(heading)),
                _ => parts.push(Part::Paragraph(plain)),
            }
            for line in entries {
                add_entry(&mut parts, line);
            }
        }
        Help { program, parts }
    }

    /// Each flag with its meaning, also those that a meaning gives in parentheses. One ends in `=` if its value does.
    pub fn flags(&self) -> Vec<(&str, &str)> {
        let mut flags: Vec<(&str, &str)> = Vec::new();
        for part in &self.parts {
            let Part::Entry { term, meaning } = part else { continue };
            let aliases = meaning.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
            for list in aliases.chain([term.as_str()]).filter(|list| list.starts_with('-')) {
                for flag in list.split([' ', ',', ';']).filter_map(flag_of) {
                    if flags.iter().all(|&(known, _)| known != flag) {
                        flags.push((flag, meaning));
                    }
                }
            }
        }
        flags
    }
}

fn add_entry(parts: &mut Vec<Part>, line: &str) {
    let text = line.trim();
    let (term, meaning) = match text.split_once("  ") {
        _ if line.starts_with("   ") => ("", text),
        Some(halves) => halves,
        None => split_at_prose(text),
    };
    match parts.last_mut() {
        Some(Part::Entry { term: begun, meaning: so_far }) if term.is_empty() || begun.ends_with(',') => {
            *begun = format!("{begun} {term}").trim().into();
            *so_far = format!("{so_far} {}", meaning.trim()).trim().into();
        }
        _ => parts.push(Part::Entry { term: term.into(), meaning: meaning.trim().into() }),
    }
}

/// Where a term fills its column, one space parts it from its meaning: that starts with the first plain word.
fn split_at_prose(text: &str) -> (&str, &str) {
    let is_prose =
        |rest: &str| rest.split([' ', ',']).next().is_some_and(|it| it.bytes().all(|c| c.is_ascii_lowercase()));
    let space = text.match_indices(' ').find(|&(at, _)| is_prose(&text[at + 1..]));
    text.split_at(space.map_or(text.len(), |(at, _)| at))
}

fn flag_of(word: &str) -> Option<&str> {
    // `--shift-KIND-binding` is a pattern, and no flag.
    if !word.starts_with('-') || word.contains("KIND") {
        return None;
    }
    let value = JOINED_VALUES.iter().filter_map(|it| word.find(it)).chain(word.find('=').map(|at| at + 1)).min();
    Some(&word[..value.unwrap_or(word.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_lose_their_values_and_keep_their_meanings() {
        let text = "Input\n  -DNAME[=VALUE], -gVS   define (--define)\n  --form=FORMAT, --b N   one\n        two\n  \
                    --long-flag fills it\n  -fKIND-base N  shift\n  --x,\n  --y\n        both\n";
        let help = Help::parse("tool", text);
        let flags: Vec<_> = help.flags().iter().map(|(flag, meaning)| format!("{flag} {meaning}")).collect();
        let expected = "--define define (--define)|-D define (--define)|-gVS define (--define)|--form= one two|\
                        --b one two|--long-flag fills it|--x both|--y both";
        assert_eq!(flags.join("|"), expected);
        assert_eq!(help.parts[0], Part::Heading("Input"));
    }
}
