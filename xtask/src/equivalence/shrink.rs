//! Makes a program smaller for as long as it still fails. Most attempts do not compile, which costs little.

use std::ops::Range;

const MOST_ATTEMPTS: usize = 20_000;

/// Some bytes of the program, and what to try in their place.
type Edit = (Range<usize>, String);

pub fn shrink(text: &str, mut fails: impl FnMut(&str) -> bool) -> String {
    let mut text = text.to_owned();
    let mut attempts = 0;
    loop {
        let length = text.len();
        for edits_at in [statements, operands] {
            // Backwards, so that uses go before declarations, and an edit leaves the places before it alone.
            for at in (0..text.len()).rev() {
                let edits = if at < text.len() { edits_at(&text, at) } else { Vec::new() };
                let mut candidates =
                    edits.into_iter().map(|(range, new)| [&text[..range.start], &new, &text[range.end..]].concat());
                let smaller = candidates.find(|candidate| {
                    attempts += 1;
                    attempts < MOST_ATTEMPTS && fails(candidate)
                });
                text = smaller.unwrap_or(text);
            }
        }
        if text.len() == length {
            return indented(&text);
        }
    }
}

/// The bracket that closes the one at `open`.
fn closing(text: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    let is_end = |byte: u8| {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        depth == 0
    };
    text[open..].bytes().position(is_end).map(|length| open + length)
}

/// At the start of a line: without the line, or without its block, or with only what is inside that block.
fn statements(text: &str, at: usize) -> Vec<Edit> {
    if at == 0 || text.as_bytes()[at - 1] != b'\n' {
        return Vec::new();
    }
    let after = |from: usize| text[from..].find('\n').map_or(text.len(), |length| from + length + 1);
    let end = after(at);
    let close = if text[at..end].ends_with("{\n") { closing(text, end - "{\n".len()) } else { None };
    let Some(close) = close else {
        return vec![(at..end, String::new())];
    };
    let inside = || text[end..close].to_owned();
    match (text[at..].starts_with('}'), text[close..].starts_with("} else")) {
        (true, _) => vec![(at..close, String::new())],
        (_, true) => vec![(at..close + "} else ".len(), String::new())],
        _ => vec![(at..after(close), String::new()), (at..after(close), inside())],
    }
}

/// At a bracket: the call, group or index as a literal, or as one of the names or groups within it.
fn operands(text: &str, at: usize) -> Vec<Edit> {
    let is_name = |sign: char| sign.is_ascii_alphanumeric() || "_.".contains(sign);
    let start = |open: usize| text[..open].trim_end_matches(is_name).len();
    let close = if b"([".contains(&text.as_bytes()[at]) { closing(text, at) } else { None };
    let Some(close) = close else {
        return Vec::new();
    };
    let groups = text[at + 1..close].match_indices('(').map(|(index, _)| at + 1 + index);
    let groups = groups.filter_map(|open| Some(&text[start(open)..=closing(text, open)?]));
    let names = text[at..close].split(|sign| !is_name(sign)).filter(|name| !name.is_empty());
    let mut parts: Vec<&str> = groups.chain(names).chain(["1", "true", "false", "i.x"]).collect();
    parts.sort_by_key(|part| (part.len(), *part));
    parts.dedup();
    let ranges = [start(at)..close + 1, at + 1..close];
    let edits = ranges.into_iter().flat_map(|range| parts.iter().map(move |part| (range.clone(), part.to_string())));
    edits.filter(|(range, new)| new.len() < range.len()).collect()
}

fn indented(text: &str) -> String {
    let mut depth = 0usize;
    let line = |line: &str| {
        depth = depth.saturating_sub(line.starts_with('}').into());
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    };
    text.lines().map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_does_not_matter_goes() {
        let text = "#version 460\nint a;\nvoid main() {\nif (a) {\nb();\n} else {\nx = (2 + max(bad, 3));\n}\n}\n";
        let is_whole = |text: &str| text.matches('{').count() == text.matches('}').count();
        let fails = |text: &str| is_whole(text) && text.contains("void main() {") && text.contains("bad");
        assert_eq!(super::shrink(text, fails), "#version 460\nvoid main() {\n    x = bad;\n}\n");
    }
}
