//! Changes one token in each of many shaders, and counts how often that gives one error, at the change.

use std::path::{Path, PathBuf};

use glissa::{Compiler, Message, Severity, Source, Target, VulkanVersion};

use crate::Result;

const OPERATORS: [&str; 21] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

struct Shader {
    path: PathBuf,
    text: String,
    tokens: Vec<std::ops::Range<usize>>,
}

/// A shader with one token deleted, inserted, replaced, or swapped with the next.
struct Mistake {
    text: String,
    line: i32,
    summary: String,
}

/// Writes the changed shaders to `keep`, if there is one, for comparing with another compiler.
pub fn run(folder: &Path, count: &str, keep: Option<&Path>) -> Result<()> {
    let compiler = Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_3)).include_files([folder]);
    let errors = |path: &Path, text: &str| -> Option<Vec<Message>> {
        let name = path.to_string_lossy();
        let messages = compiler.compile(&Source::new(name.clone(), Source::stage_of(&name)?, text)).err();
        Some(
            messages
                .iter()
                .flat_map(|it| it.messages())
                .filter(|it| it.severity() == Severity::Error)
                .cloned()
                .collect(),
        )
    };
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Ok(text) = std::fs::read_to_string(&path)
            && errors(&path, &text).is_some_and(|errors| errors.is_empty())
        {
            shaders.push(Shader { tokens: tokens(&text), path, text });
        }
    }
    let (mut random, mut failed, mut answered) = (fastrand::Rng::with_seed(0), 0, 0);
    for (number, shader) in shaders.iter().cycle().take(count.parse()?).enumerate() {
        let mistake = shader.change(&mut random);
        if let Some(keep) = keep {
            std::fs::write(
                keep.join(format!("{number}-{}", shader.path.file_name().unwrap_or_default().display())),
                &mistake.text,
            )?;
        }
        let errors = errors(&shader.path, &mistake.text).unwrap_or_default();
        let line = |error: &Message| error.location().map_or(0, |at| at.line);
        match &errors[..] {
            [] => continue,
            [error] if line(error).abs_diff(mistake.line) <= 1 => answered += 1,
            _ => {
                println!("{}:{}: {}", shader.path.display(), mistake.line, mistake.summary);
                errors.iter().take(3).for_each(|error| println!("    {}: {}", line(error), error.text()));
            }
        }
        failed += 1;
    }
    let share = 100.0 * f64::from(answered) / f64::from(failed);
    println!(
        "{} shaders; {failed} changes fail; {answered} of them ({share:.1}%) give one error, within a line",
        shaders.len()
    );
    Ok(())
}

pub fn tokens(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_number = first.is_ascii_digit();
        let is_inside = |next: char| next.is_ascii_alphanumeric() || next == '_' || is_number && next == '.';
        let (length, is_token) = match first {
            _ if rest.starts_with("//") => (rest.find('\n'), false),
            _ if rest.starts_with("/*") => (rest.find("*/").map(|end| end + 2), false),
            _ if is_inside(first) => (rest.find(|next| !is_inside(next)), true),
            _ => {
                let operator = OPERATORS.iter().find(|&operator| rest.starts_with(operator));
                (Some(operator.map_or(first.len_utf8(), |operator| operator.len())), first.is_ascii_graphic())
            }
        };
        let end = length.map_or(text.len(), |length| at + length);
        tokens.extend(is_token.then_some(at..end));
        at = end;
    }
    tokens
}

impl Shader {
    fn change(&self, random: &mut fastrand::Rng) -> Mistake {
        let index = random.usize(..self.tokens.len() - 1);
        let (own, next) = (self.tokens[index].clone(), self.tokens[index + 1].clone());
        let (token, other) =
            (&self.text[own.clone()], &self.text[self.tokens[random.usize(..self.tokens.len())].clone()]);
        let (verb, end, new) = match random.u8(..4) {
            0 => ("deleted", own.end, " ".into()),
            1 => ("inserted before", own.end, format!(" {other} {token}")),
            2 => ("replaced", own.end, format!(" {other} ")),
            _ => (
                "swapped",
                next.end,
                format!(" {} {} {token} ", &self.text[next.clone()], &self.text[own.end..next.start]),
            ),
        };
        let text = [&self.text[..own.start], &new, &self.text[end..]].concat();
        let before = self.text[..own.start].matches('\n').count();
        let summary = format!("{verb} `{token}`: {}", text.lines().nth(before).unwrap_or_default().trim());
        Mistake { text, line: before as i32 + 1, summary }
    }
}
