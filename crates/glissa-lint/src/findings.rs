//! Collects warnings, and drops those that a comment or a pragma silences.

use glissa_source::{Code, Diagnostic, File, FileId, Sources, Span};
use rustc_hash::FxHashMap;

use crate::spans::Spans;
use crate::{Check, Checks};

/// Nobody reads more. The limit also keeps warnings from filling the compile's list of messages, which is an error.
const MOST_PER_CHECK: usize = 200;

pub struct Findings {
    checks: Checks,
    list: Vec<Diagnostic>,
}

impl Findings {
    pub fn new(checks: Checks) -> Findings {
        Findings { checks, list: Vec::new() }
    }

    pub fn wants(&self, code: Code) -> bool {
        self.checks.has_code(code)
    }

    #[cold]
    pub fn push(&mut self, finding: Diagnostic) {
        if self.wants(finding.code) {
            self.list.push(finding);
        }
    }

    /// Takes back the findings so far that start within any of the spans.
    pub fn drop_within(&mut self, spans: Vec<Span>) {
        let spans = Spans::new(spans);
        self.list.retain(|finding| !spans.contain(finding.span));
    }

    /// The findings that no `allow` silences, up to the limit for each check.
    pub fn unless_silenced(mut self, sources: &Sources) -> Vec<Diagnostic> {
        let mut allowed: FxHashMap<FileId, Allowed> = FxHashMap::default();
        let mut counts = [0; Code::ALL.len()];
        self.list.retain(|finding| {
            let (Some(region), Some(check)) = (sources.region(finding.span), Check::of(finding.code)) else {
                return true;
            };
            let file = sources.file(region.file);
            let lines = allowed.entry(region.file).or_insert_with(|| allowed_in(file));
            let names = if lines.is_empty() { None } else { lines.get(&file.line_of(region.start)) };
            if names.is_some_and(|names| names.iter().any(|name| check.answers_to(name))) {
                return false;
            }
            counts[finding.code as usize] += 1;
            counts[finding.code as usize] <= MOST_PER_CHECK
        });
        self.list
    }
}

/// The names of the checks that are silenced, by line.
type Allowed<'a> = FxHashMap<u32, Vec<&'a str>>;

/// Finds each `glissa: allow(NAME, …)`. After code it is for its own line. Alone in a comment or a pragma, it is for the
/// next line too.
fn allowed_in(file: &File) -> Allowed<'_> {
    const MARK: &str = "glissa";
    let mut allowed = Allowed::default();
    for start in memchr::memmem::find_iter(&file.text, MARK) {
        let line = file.line_of(start as u32);
        let range = file.line_range(line);
        let Some(names) = names_in(&file.text[start + MARK.len()..range.end]) else { continue };
        let before = file.text[range.start..start].trim_ascii_start();
        let stands_alone = [&b"//"[..], b"/*", b"#"].iter().any(|opening| before.starts_with(opening));
        for line in line..=line + u32::from(stands_alone) {
            allowed.entry(line).or_default().extend(names.split(',').map(str::trim));
        }
    }
    allowed
}

/// What is in the parentheses of `: allow(…)`. The colon is optional.
fn names_in(text: &[u8]) -> Option<&str> {
    const LONGEST_LIST: usize = 1000;
    let text = text.strip_prefix(b":").unwrap_or(text);
    let list = text.trim_ascii_start().strip_prefix(b"allow")?.trim_ascii_start().strip_prefix(b"(")?;
    let end = list.iter().take(LONGEST_LIST).position(|&byte| byte == b')')?;
    str::from_utf8(&list[..end]).ok()
}
