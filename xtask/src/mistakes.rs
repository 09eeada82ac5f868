//! Changes one token in each of many shaders, and counts how often that gives one error, at the change.

use std::path::{Path, PathBuf};

use glissa::{Compiler, Message, Severity, Source, Target, VulkanVersion};

use crate::Result;
use crate::text::{line_of, tokens};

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
pub fn run(folder: &Path, count: usize, keep: Option<&Path>) -> Result<()> {
    let compiler = Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_3)).include_files([folder]);
    let shaders = sound_shaders(&compiler, folder)?;
    if let Some(keep) = keep {
        std::fs::create_dir_all(keep)?;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut failed = 0;
    let mut answered = 0;
    for (number, shader) in shaders.iter().cycle().take(count).enumerate() {
        let mistake = shader.change(&mut random);
        if let Some(keep) = keep {
            let name = format!("{number}-{}", shader.path.file_name().unwrap_or_default().display());
            std::fs::write(keep.join(name), &mistake.text)?;
        }
        let errors = errors(&compiler, &shader.path, &mistake.text).unwrap_or_default();
        let line = |error: &Message| error.location().map_or(0, |at| at.line);
        match &errors[..] {
            [] => continue,
            [error] if line(error).abs_diff(mistake.line) <= 1 => answered += 1,
            _ => {
                println!("{}:{}: {}", shader.path.display(), mistake.line, mistake.summary);
                for error in errors.iter().take(3) {
                    println!("    {}: {}", line(error), error.text());
                }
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

/// The shaders below `folder` that compile.
fn sound_shaders(compiler: &Compiler, folder: &Path) -> Result<Vec<Shader>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Ok(text) = std::fs::read_to_string(&path)
            && errors(compiler, &path, &text).is_some_and(|errors| errors.is_empty())
        {
            shaders.push(Shader { tokens: tokens(&text), path, text });
        }
    }
    Ok(shaders)
}

/// `None` if the name of the file gives no stage.
fn errors(compiler: &Compiler, path: &Path, text: &str) -> Option<Vec<Message>> {
    let name = path.to_string_lossy();
    let source = Source::new(name.clone(), Source::stage_of(&name)?, text);
    let Err(error) = compiler.compile(&source) else { return Some(Vec::new()) };
    Some(error.messages().iter().filter(|it| it.severity() == Severity::Error).cloned().collect())
}

impl Shader {
    fn change(&self, random: &mut fastrand::Rng) -> Mistake {
        let index = random.usize(..self.tokens.len() - 1);
        let own = self.tokens[index].clone();
        let next = self.tokens[index + 1].clone();
        let token = &self.text[own.clone()];
        let other = &self.text[self.tokens[random.usize(..self.tokens.len())].clone()];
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
        let line = line_of(&self.text, own.start);
        let summary = format!("{verb} `{token}`: {}", text.lines().nth(line - 1).unwrap_or_default().trim());
        Mistake { text, line: line as i32, summary }
    }
}
