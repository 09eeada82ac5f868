//! The `glissac` command, which takes glslc's command line.

mod batch;
mod flags;

use std::path::Path;

use glissa::{Error, Message, Module, Output, Severity, Source, Stage};

use crate::arguments::Arguments;
use crate::{Failure, files, tools};
use flags::{Flags, Format, Input, Product};

/// What is left to print once a file is done.
#[derive(Default)]
struct Outcome {
    messages: Vec<Message>,
    printed: Vec<u8>,
    failure: Option<Failure>,
    lacks_optimizer: bool,
}

pub fn run(arguments: Arguments) -> Result<u8, Failure> {
    let flags = Flags::parse(arguments)?;
    if let Some(answer) = &flags.answer {
        return files::print(answer).map(|()| 0);
    }
    let (mut warnings, mut errors, mut failed, mut lacks_optimizer) = (0, 0, false, false);
    let mut gathered = Vec::new();
    let gathers = flags.product >= Product::Text && flags.output.as_ref().is_some_and(|path| path != "-");
    let work = |input: &Input| {
        let mut outcome = Outcome::default();
        outcome.failure = compile(&flags, input, &mut outcome).err();
        outcome
    };
    let is_silent =
        |outcome: &Outcome| outcome.messages.is_empty() && outcome.printed.is_empty() && outcome.failure.is_none();
    batch::run(&flags.inputs, work, is_silent, |mut outcome| {
        files::eprint(&flags.reporter.render(&outcome.messages, std::io::stderr()));
        let own_errors = outcome.messages.iter().filter(|message| message.severity() == Severity::Error).count();
        (warnings, errors) = (warnings + outcome.messages.len() - own_errors, errors + own_errors);
        lacks_optimizer |= outcome.lacks_optimizer;
        if gathers {
            gathered.append(&mut outcome.printed);
        }
        if let Some(Failure(message)) = outcome.failure.or_else(|| files::print(&outcome.printed).err()) {
            files::eprint(&format!("glissac: error: {message}\n"));
            failed = true;
        }
    });
    if lacks_optimizer {
        files::eprint(&format!("glissac: warning: {}\n", tools::missing_optimizer()));
    }
    if flags.reporter.is_for_people() {
        files::eprint(&summary(warnings, errors));
    }
    failed |= errors > 0;
    if let (Some(path), true) = (&flags.output, gathers && !failed) {
        files::write(path, &gathered)?;
    }
    Ok(failed.into())
}

fn summary(warnings: usize, errors: usize) -> String {
    let count = |(number, what)| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
    let parts: Vec<String> =
        [(warnings, "warning"), (errors, "error")].into_iter().filter(|row| row.0 > 0).map(count).collect();
    if parts.is_empty() { String::new() } else { parts.join(" and ") + " generated.\n" }
}

fn compile(flags: &Flags, input: &Input, outcome: &mut Outcome) -> Result<(), Failure> {
    let output = match translate(flags, input)? {
        Ok(output) => output,
        Err(error) => {
            outcome.messages = error.messages().to_vec();
            return Ok(());
        }
    };
    outcome.messages = output.warnings().to_vec();
    let usual = || if flags.product == Product::Program { "a.spv".into() } else { own_name(flags, input) };
    let path = flags.output.clone().unwrap_or_else(usual);
    match (flags.product, output.modules()) {
        (Product::Dependencies, _) => {}
        (Product::Text, _) | (_, []) => outcome.printed = output.text().into(),
        (_, [module, ..]) => {
            let optimized = optimize(flags, module, outcome)?;
            let bytes = encode(flags, optimized.as_ref().unwrap_or(module))?;
            if path == "-" { outcome.printed = bytes } else { files::write(&path, &bytes)? }
        }
    }
    if flags.writes_dependencies || flags.product == Product::Dependencies {
        list_dependencies(flags, input, &output, outcome)?;
    }
    Ok(())
}

fn list_dependencies(flags: &Flags, input: &Input, output: &Output, outcome: &mut Outcome) -> Result<(), Failure> {
    let target = flags.output.clone().filter(|_| flags.writes_dependencies).unwrap_or_else(|| own_name(flags, input));
    let mut prerequisites: Vec<&str> = output.files().collect();
    // glslc has the includes in a hash table, which mostly gives the last one first.
    prerequisites[1..].reverse();
    let escaped = flags.dependency_target.clone().map_or_else(|| files::escape_for_make(&target), Ok)?;
    let rule = files::dependency_rule(&escaped, prerequisites)?;
    let file = flags.dependency_file.clone().or_else(|| flags.writes_dependencies.then(|| format!("{target}.d")));
    file.map(|file| files::write(&file, rule.as_bytes())).transpose()?;
    if !flags.writes_dependencies {
        outcome.printed = rule.into();
    }
    Ok(())
}

/// The stage comes from `-fshader-stage`, else from `#pragma shader_stage`, else from the file's name.
fn translate(flags: &Flags, input: &Input) -> Result<Result<Output, Error>, Failure> {
    let path = input.path.as_str();
    if path.ends_with(".hlsl") || path.ends_with(".spvasm") {
        return Err(format!("`{path}` is not GLSL, which is all that glissa compiles").into());
    }
    let (name, text) = if path == "-" { ("<stdin>", files::read_stdin()?) } else { (path, files::read(path)?) };
    let named = named_stage(Path::new(path));
    let mut stage = input.stage.or(named);
    let mut source = Source::new(name, stage.unwrap_or(Stage::Vertex), &text);
    if flags.product >= Product::Text {
        return Ok(flags.compiler.preprocess(&source));
    }
    if input.stage.is_none() && (named.is_none() || memchr::memmem::find(&text, b"shader_stage").is_some()) {
        match flags.compiler.declared_stage(&source) {
            Ok(declared) => stage = declared.or(stage),
            Err(error) => return Ok(Err(error)),
        }
        let unknown = || {
            format!(
                "the stage of `{name}` is unknown; put `-fshader-stage=` before it, or `#pragma shader_stage(…)` in it"
            )
        };
        source = source.with_stage(stage.ok_or_else(unknown)?);
    }
    Ok(flags.compiler.compile(&source))
}

/// `dir/a.vert` gives `a.vert.spv`, and `a.glsl` gives `a.spv`, both in the working directory.
fn own_name(flags: &Flags, input: &Input) -> String {
    let path = Path::new(&input.path);
    let base = if named_stage(path).is_some() { path.file_name() } else { path.file_stem() };
    let suffix = if flags.product == Product::Assembly { "spvasm" } else { "spv" };
    format!("{}.{suffix}", base.unwrap_or_default().display())
}

fn named_stage(path: &Path) -> Option<Stage> {
    Stage::from_suffix(path.extension()?.to_str()?)
}

fn optimize(flags: &Flags, module: &Module, outcome: &mut Outcome) -> Result<Option<Module>, Failure> {
    let Some(goal) = flags.optimization else { return Ok(None) };
    let passes = [(!flags.debug, "--strip-debug"), (flags.preserve_bindings, "--preserve-bindings")];
    // Like glslc, it refuses a module that is invalid in any way but these.
    let leniency = ["--skip-block-layout", "--relax-logical-pointer", "--before-hlsl-legalization"];
    let passes: Vec<&str> = leniency.into_iter().chain(passes.iter().filter(|row| row.0).map(|row| row.1)).collect();
    let optimized = tools::optimize(module, goal, &flags.tools_environment(), &passes)?;
    outcome.lacks_optimizer = optimized.is_none();
    Ok(optimized)
}

fn encode(flags: &Flags, module: &Module) -> Result<Vec<u8>, Failure> {
    let numbers = || {
        let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
        module.words().chunks(4).map(line).collect::<Vec<_>>().join(",\n")
    };
    Ok(match flags.format {
        _ if flags.product == Product::Assembly => module.assembly().map_err(|error| error.to_string())?.into(),
        None | Some(Format::Binary) => module.to_bytes(),
        Some(Format::Numbers) => format!("{}\n", numbers()).into(),
        Some(Format::C) => format!("{{{}}}\n", numbers()).into(),
    })
}
