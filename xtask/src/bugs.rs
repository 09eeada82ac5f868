//! Seeds real shaders with one bug each, and counts how many of those the bug checks find.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glissa::{Checks, Compiler, Output, Source, Target, VulkanVersion};
use glissa_interpret::{Effort, Verdict};

use crate::Result;
use crate::text::{line_of, tokens};

const DIVERGENT_CONDITIONS: [&str; 3] =
    ["gl_LocalInvocationIndex == 0u", "gl_GlobalInvocationID.x < 100u", "(gl_LocalInvocationID.x & 1u) != 0u"];

/// In the order in which they take their share. Initializers are plenty, so they fill what the others leave.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Nonuniform,
    Barrier,
    Return,
    Initializer,
}

struct Shader {
    path: PathBuf,
    compiler: Compiler,
    text: String,
    output: Output,
}

/// One change that may put a bug into a shader.
struct Seed<'a> {
    shader: &'a Shader,
    kind: Kind,
    bytes: Range<usize>,
    replacement: String,
}

pub fn run(count: usize, folders: &[&str]) -> Result<()> {
    let mut shaders = Vec::new();
    for folder in folders {
        read_shaders(Path::new(folder), &mut shaders)?;
    }
    let mut seeds: Vec<Seed> = shaders.iter().flat_map(seeds_of).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut seeds);

    let kinds = [Kind::Nonuniform, Kind::Barrier, Kind::Return, Kind::Initializer];
    let mut left = count;
    for (index, kind) in kinds.into_iter().enumerate() {
        let share = left / (kinds.len() - index);
        let trials = seeds.iter().filter(|seed| seed.kind == kind).filter_map(|seed| Some((seed, seed.is_found()?)));
        let trials: Vec<_> = trials.take(share).collect();
        for (seed, _) in trials.iter().filter(|(_, is_found)| !is_found) {
            let line = line_of(&seed.shader.text, seed.bytes.start);
            println!("missed: {kind:?} {}:{line}", seed.shader.path.display());
        }
        println!("{kind:?}: {} of {} found", trials.iter().filter(|(_, is_found)| *is_found).count(), trials.len());
        left -= trials.len();
    }
    Ok(())
}

fn read_shaders(folder: &Path, shaders: &mut Vec<Shader>) -> Result<()> {
    let compiler = Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_3)).include_files([folder]);
    let compiler = compiler.checks(Checks::all().with("no-unused")?);
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Ok(text) = std::fs::read_to_string(&path)
            && !shaders.iter().any(|shader| shader.text == text)
            && let Some(output) = compile(&compiler, &path, &text)
        {
            shaders.push(Shader { path, compiler: compiler.clone(), text, output });
        }
    }
    Ok(())
}

fn compile(compiler: &Compiler, path: &Path, text: &str) -> Option<Output> {
    let name = path.to_string_lossy();
    compiler.compile(&Source::new(name.clone(), Source::stage_of(&name)?, text)).ok()
}

fn seeds_of(shader: &Shader) -> Vec<Seed<'_>> {
    let tokens = tokens(&shader.text);
    let words: Vec<&str> = tokens.iter().map(|token| &shader.text[token.clone()]).collect();
    let is_name = |word: &str| word.starts_with(|first: char| first.is_ascii_alphabetic()) && word != "else";
    let mut seeds = Vec::new();
    let mut depth = 0;
    for index in 0..words.len() {
        let start = tokens[index].start;
        let semicolon = || words[index..].iter().position(|&word| word == ";").map_or(index, |length| index + length);
        let (kind, bytes, replacement) = match words[index..] {
            ["{", ..] | ["}", ..] => {
                depth += if words[index] == "{" { 1 } else { -1 };
                continue;
            }
            ["nonuniformEXT", ..] => (Kind::Nonuniform, tokens[index].clone(), String::new()),
            ["barrier", "(", ")", ";", ..] => {
                let condition = DIVERGENT_CONDITIONS[index % DIVERGENT_CONDITIONS.len()];
                (Kind::Barrier, start..tokens[index + 3].end, format!("{{ if ({condition}) barrier(); }}"))
            }
            // Without an earlier `return`, a function goes on to a later one. That is no bug that a tool can see.
            ["return", value, ..] if value != ";" && depth == 1 && words.get(semicolon() + 1) == Some(&"}") => {
                (Kind::Return, start..tokens[semicolon()].start, String::new())
            }
            [ty, name, "=", ..] if depth > 0 && is_name(ty) && is_name(name) => {
                (Kind::Initializer, tokens[index + 1].end..tokens[semicolon()].start, String::new())
            }
            _ => continue,
        };
        seeds.push(Seed { shader, kind, bytes, replacement });
    }
    seeds
}

impl Seed<'_> {
    /// Gives nothing if the change is no bug: it does not compile, or leaves the module as it was, or drops an
    /// initializer that no run in the interpreter needs.
    fn is_found(&self) -> Option<bool> {
        let Shader { path, compiler, text, output: sound } = self.shader;
        let mut text = text.clone();
        text.replace_range(self.bytes.clone(), &self.replacement);
        let seeded = compile(compiler, path, &text)?;
        let is_bug = match self.kind {
            Kind::Initializer => {
                let comparison = glissa_interpret::compare(sound.words(), seeded.words(), Effort::default());
                matches!(comparison.verdict, Verdict::Different(_))
            }
            _ => sound.words() != seeded.words(),
        };
        let count = |output: &Output| output.warnings().iter().filter(|it| self.kind.is_shown_by(it.code())).count();
        is_bug.then(|| count(&seeded) > count(sound))
    }
}

impl Kind {
    fn is_shown_by(self, check: &str) -> bool {
        match self {
            Kind::Nonuniform => check == "missing-nonuniform",
            Kind::Barrier => check == "divergent-barrier",
            Kind::Return => check == "missing-return",
            Kind::Initializer => check.ends_with("uninitialized"),
        }
    }
}
