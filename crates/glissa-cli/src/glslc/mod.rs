//! The `glissac` command, which takes glslc's command line.

mod batch;
mod commands;
mod plan;
mod stamps;
mod watch;
mod wgsl;

use std::path::Path;

use glissa::{Error, Limits, Message, Module, Output, Severity, Source, Stage};
use glissa_frontend::arguments::Arguments;
use glissa_frontend::commands::Commands;
use glissa_frontend::glslc::{Flags, Format, Input, Product, Query};
use glissa_frontend::{MessageFormat, json};

use self::plan::{gathering_file, named_inputs};
use crate::report::Log;
use crate::{Failure, files, heap, output};

/// What is left to do once a file is compiled.
#[derive(Default)]
struct Outcome {
    messages: Vec<Message>,
    printed: Vec<u8>,
    /// The paths and contents of the files that are not yet written.
    files: Vec<(String, Vec<u8>)>,
    /// The files that `printed` comes from, if that text is gathered into a file.
    read: Vec<String>,
    /// What is written in place of the module.
    wgsl: Option<glissa::wgsl::Wgsl>,
    failure: Option<Failure>,
}

/// The outcomes so far.
#[derive(Default)]
struct Tally {
    warnings: usize,
    errors: usize,
    has_failed: bool,
    /// The file that `-o` names for the text of all inputs, and that text.
    gathered: Option<(String, Vec<u8>)>,
    /// The files that this text comes from.
    read: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<u8, Failure> {
    if Commands::are_asked_for(&arguments) {
        return commands::run(arguments);
    }
    let flags = Flags::parse(arguments)?;
    if let Some(query) = flags.query {
        return files::print(answer(query)).map(|()| 0);
    }
    let mut log = Log::new(flags.message_format);
    let outcome = compile_all(flags, &mut log);
    let (text, outcome) = log.finish(outcome);
    files::eprint(&text);
    outcome
}

fn compile_all(flags: Flags, log: &mut Log) -> Result<u8, Failure> {
    check_batch(&flags)?;
    if flags.watches {
        watch::run(flags, |flags, input| {
            let mut tally = Tally::new(flags);
            tally.add(&mut Log::new(flags.message_format), compile_and_write(flags, input));
            tally.print_summary(flags.message_format);
            matches!(tally.finish(flags), Ok(0))
        });
    }
    if flags.optimization.is_some() {
        heap::expect_optimizer();
    }
    let mut tally = Tally::new(&flags);
    batch::run(&flags.inputs, |input| compile_and_write(&flags, input), Outcome::is_silent, |it| tally.add(log, it));
    tally.print_summary(flags.message_format);
    tally.finish(&flags)
}

fn compile_and_write(flags: &Flags, input: &Input) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.failure = compile(flags, input, &mut outcome).err();
    if outcome.failure.is_none() {
        outcome.failure = output::write_all(&std::mem::take(&mut outcome.files)).err();
    }
    outcome
}

fn answer(query: Query) -> String {
    let own = env!("CARGO_PKG_VERSION");
    match query {
        Query::Help => include_str!("help.txt").into(),
        Query::Version => {
            format!("shaderc v2026.3 (glissa {own}, which stands in for that release)\n\nTarget: SPIR-V 1.0\n")
        }
        Query::Explanation(check) => check.explanation(),
        Query::Limits => {
            let limits = Limits::shaderc();
            let numeric = limits.iter().filter(|(name, _)| name.starts_with(char::is_uppercase));
            numeric.map(|(name, value)| format!("{name} {value}\n")).collect()
        }
    }
}

/// Refuses a batch in which the output of one input would replace another input, or another's output: `a.rgen` and
/// `a.rmiss` both give `a.spv`. The files are written as they are compiled, so this must be known beforehand.
fn check_batch(flags: &Flags) -> Result<(), Failure> {
    if flags.inputs.len() < 2 {
        return Ok(());
    }
    let outputs = plan::outputs(flags);
    output::keep_apart(&outputs)
        .map_err(|Failure(clash)| format!("{clash}; compile each in a command of its own, with `-o`"))?;
    output::spare_inputs(outputs.iter().map(|(name, _)| name.as_str()), named_inputs(flags, &flags.inputs))
}

/// Refuses the files of one input if they would replace each other, or something that was read for them.
fn check_files<'a>(
    flags: &'a Flags,
    input: &'a Input,
    read: impl Iterator<Item = &'a str>,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let names = || outcome.files.iter().map(|(name, _)| name.as_str());
    // The dependencies come last, after the module or the text.
    if let [first, second] = gathering_file(flags).into_iter().chain(names()).collect::<Vec<_>>()[..] {
        output::keep_apart(&[(first, "the output".into()), (second, "the dependencies".into())])?;
    }
    output::spare_inputs(names(), read.chain(named_inputs(flags, std::slice::from_ref(input))))
}

impl Outcome {
    fn is_silent(&self) -> bool {
        self.messages.is_empty() && self.printed.is_empty() && self.failure.is_none()
    }
}

impl Tally {
    fn new(flags: &Flags) -> Tally {
        Tally { gathered: gathering_file(flags).map(|path| (path.into(), Vec::new())), ..Tally::default() }
    }

    fn print_summary(&self, format: MessageFormat) {
        if format.is_for_people() {
            files::eprint(&summary(self.warnings, self.errors));
        }
    }

    fn add(&mut self, log: &mut Log, mut outcome: Outcome) {
        files::eprint(&log.add(&outcome.messages, std::io::stderr()));
        let errors = outcome.messages.iter().filter(|message| message.severity() == Severity::Error).count();
        self.errors += errors;
        self.warnings += outcome.messages.len() - errors;
        if let Some((_, text)) = &mut self.gathered {
            text.append(&mut outcome.printed);
            self.read.append(&mut outcome.read);
        }
        let deliver = || files::print(&outcome.printed).err();
        if let Some(Failure(message)) = outcome.failure.or_else(deliver) {
            log.remark(Severity::Error, "glissac: error", &message);
            self.has_failed = true;
        }
    }

    /// Gives the exit status.
    fn finish(self, flags: &Flags) -> Result<u8, Failure> {
        if self.has_failed || self.errors > 0 {
            return Ok(1);
        }
        let read = self.read.iter().map(String::as_str).chain(named_inputs(flags, &flags.inputs));
        output::spare_inputs(self.gathered.iter().map(|(name, _)| name.as_str()), read)?;
        output::write_all(self.gathered.as_slice()).map(|()| 0)
    }
}

fn summary(warnings: usize, errors: usize) -> String {
    let count = |(number, what)| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
    let parts: Vec<String> =
        [(warnings, "warning"), (errors, "error")].into_iter().filter(|row| row.0 > 0).map(count).collect();
    if parts.is_empty() { String::new() } else { parts.join(" and ") + " generated.\n" }
}

fn compile(flags: &Flags, input: &Input, outcome: &mut Outcome) -> Result<(), Failure> {
    if input.is_assembly() {
        return assemble(flags, input, outcome);
    }
    if flags.emits_wgsl && input.is_module() {
        return wgsl::convert(flags, input, outcome);
    }
    let output = match translate(flags, input)? {
        Ok(output) => output,
        Err(error) => {
            outcome.messages = error.messages().to_vec();
            return Ok(());
        }
    };
    outcome.messages = output.warnings().to_vec();
    match (flags.product, output.modules()) {
        (Product::Dependencies, _) => {}
        (Product::Text, _) | (_, []) => outcome.printed = output.text().into(),
        (_, [module, ..]) => {
            let optimized = optimize(flags, input, module)?;
            let module = optimized.as_ref().unwrap_or(module);
            if flags.emits_wgsl {
                match module.to_wgsl() {
                    Ok(wgsl) => outcome.wgsl = Some(wgsl),
                    Err(error) => {
                        outcome.messages.push(output.refusal(&error));
                        return Ok(());
                    }
                }
            }
            add_module(flags, input, module, outcome)?;
        }
    }
    if flags.reflects {
        let mut reflection = json::reflection(&output.reflection())?;
        if let Some(wgsl) = &outcome.wgsl {
            reflection["webgpu"] = json::webgpu(wgsl);
        }
        outcome.printed.extend(format!("{reflection:#}\n").bytes());
    }
    add_dependencies(flags, input, output.files(), outcome)?;
    if gathering_file(flags).is_some() {
        outcome.read = output.files().map(String::from).collect();
    }
    check_files(flags, input, output.files(), outcome)
}

/// As in glslc, a module that is assembled is not optimised, and `-S`, `-E` and `-M` have nothing to do.
fn assemble(flags: &Flags, input: &Input, outcome: &mut Outcome) -> Result<(), Failure> {
    let text = files::read(&input.path)?;
    if flags.product >= Product::Assembly {
        return Ok(());
    }
    match flags.compiler.assemble(&input.path, text) {
        Ok(module) if flags.emits_wgsl => wgsl::add_foreign(flags, input, &module, outcome)?,
        Ok(module) => add_module(flags, input, &module, outcome)?,
        Err(error) => {
            outcome.messages = error.messages().to_vec();
            return Ok(());
        }
    }
    add_dependencies(flags, input, std::iter::once(input.path.as_str()), outcome)?;
    check_files(flags, input, std::iter::empty(), outcome)
}

fn add_module(flags: &Flags, input: &Input, module: &Module, outcome: &mut Outcome) -> Result<(), Failure> {
    let path = plan::module_file(flags, input);
    let bytes = match &outcome.wgsl {
        Some(wgsl) => wgsl.text.clone().into_bytes(),
        None => encode(flags, module)?,
    };
    if path == "-" {
        outcome.printed = bytes;
    } else {
        outcome.files.push((path, bytes));
    }
    Ok(())
}

fn add_dependencies<'a>(
    flags: &'a Flags,
    input: &Input,
    read: impl Iterator<Item = &'a str>,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    if flags.writes_dependencies || flags.product == Product::Dependencies {
        let read = read.chain(flags.host_files.iter().map(String::as_str));
        let rule = files::with_paths(&dependencies(flags, &plan::dependency_target(flags, input), read.collect())?);
        match plan::dependency_file(flags, input) {
            Some(file) => outcome.files.push((file, rule)),
            None => outcome.printed.extend(rule),
        }
    }
    Ok(())
}

fn dependencies(flags: &Flags, target: &str, mut prerequisites: Vec<&str>) -> Result<String, Failure> {
    // glslc mostly lists the last include first.
    prerequisites[1..].reverse();
    let escaped = flags.dependency_target.clone().map_or_else(|| files::escape_for_make(target), Ok)?;
    files::dependency_rule(&escaped, prerequisites)
}

/// The stage comes from `-fshader-stage`, else from `#pragma shader_stage`, else from the file's name.
fn translate(flags: &Flags, input: &Input) -> Result<Result<Output, Error>, Failure> {
    let path = input.path.as_str();
    if path.ends_with(".hlsl") {
        return Err(format!("`{path}` is not GLSL, which is all that glissa compiles").into());
    }
    let (name, text) = if path == "-" { ("<stdin>", files::read_stdin()?) } else { (path, files::read(path)?) };
    let named = match flags.compiler.chosen_host().map(|host| host.stages(path, &text)).as_deref() {
        Some(&[stage]) => Some(stage),
        Some([_, _, ..]) if input.stage.is_none() => {
            return Err(format!("`{name}` holds several stages; choose one with `-fshader-stage=`").into());
        }
        _ => named_stage(Path::new(path)),
    };
    let mut stage = input.stage.or(named);
    let mut source = Source::new(name, stage.unwrap_or(Stage::Vertex), &text);
    let may_declare_stage = named.is_none() || memchr::memmem::find(&text, b"shader_stage").is_some();
    // The source has its own copy.
    drop(text);
    if flags.product >= Product::Text {
        return Ok(flags.compiler.preprocess(&source));
    }
    if input.stage.is_none() && may_declare_stage {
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

fn named_stage(path: &Path) -> Option<Stage> {
    Stage::from_suffix(path.extension()?.to_str()?)
}

fn optimize(flags: &Flags, input: &Input, module: &Module) -> Result<Option<Module>, Failure> {
    let Some(goal) = flags.optimization else { return Ok(None) };
    match flags.compiler.optimize(module, goal) {
        Err(error) => Err(format!("{}: {error}", input.path).into()),
        // As in glslc, the bound only keeps the optimiser from adding ids.
        Ok(optimized) => match flags.id_bound.filter(|&most| optimized.id_bound() > most.max(module.id_bound())) {
            Some(most) => {
                Err(format!("{}: optimising needs more ids than `-fmax-id-bound={most}` allows", input.path).into())
            }
            None => Ok(Some(optimized)),
        },
    }
}

fn encode(flags: &Flags, module: &Module) -> Result<Vec<u8>, Failure> {
    let numbers = || files::hexadecimal(module.words(), 4, "");
    Ok(match flags.format {
        _ if flags.product == Product::Assembly => module.assembly().map_err(|error| error.to_string())?.into(),
        None | Some(Format::Binary) => module.to_bytes(),
        Some(Format::Numbers) => format!("{}\n", numbers()).into(),
        Some(Format::C) => format!("{{{}}}\n", numbers()).into(),
    })
}
