//! The `glissa` command, which takes glslang's command line.

use std::borrow::Cow;
use std::fmt::Write;

use glissa::{Error, Limits, Message, Module, Output, Phase, Severity, Source, Switch, ToolError};
use glissa_frontend::arguments::Arguments;
use glissa_frontend::glslang::{Flags, Query, STAGES};
use glissa_frontend::json;

use crate::report::Log;
use crate::{Failure, files};

/// The release of glslang whose behaviour this is, as it numbers itself.
const GLSLANG_VERSION: &str = "11:16.6.0";

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

const COMPILE_ERROR: u8 = 2;
const LINK_ERROR: u8 = 3;

pub fn run(arguments: Arguments) -> Result<u8, Failure> {
    if arguments.is_empty() {
        return files::print(include_str!("help.txt")).map(|()| 1);
    }
    let command_line = arguments.rest().collect::<Vec<_>>().join(" ");
    let mut flags = Flags::parse(arguments)?;
    if let Some(query) = flags.query {
        return files::print(answer(query)).map(|()| 0);
    }
    if flags.disassemble {
        return disassemble(&flags).map(|()| 0);
    }
    let mut log = Log::new(flags.message_format);
    let outcome = compile(&mut flags, command_line, &mut log);
    let (text, outcome) = log.finish(outcome);
    if !text.is_empty() && !flags.silent {
        print_messages(&flags, text)?;
    }
    outcome
}

fn compile(flags: &mut Flags, command_line: String, log: &mut Log) -> Result<u8, Failure> {
    let limits = flags.read_limits()?;
    let sources = as_each_stage(flags, read_sources(flags)?);
    if !flags.silent && !flags.compiler.has(Switch::NoWarnings) {
        flags.idle.iter().for_each(|reason| log.remark(Severity::Warning, "WARNING", reason));
    }
    flags.configure(limits, command_line);
    if flags.link {
        return link(flags, &sources, log);
    }
    let mut status = 0;
    for source in &sources {
        let result = if flags.preprocess { flags.compiler.preprocess(source) } else { flags.compiler.validate(source) };
        let is_named = !flags.preprocess && (sources.len() > 1 || !messages(&result).is_empty());
        report(flags, log, is_named.then_some(source), &result)?;
        match result {
            Ok(output) => files::print(output.text())?,
            Err(_) => status = COMPILE_ERROR,
        }
    }
    Ok(status)
}

fn answer(query: Query) -> String {
    let own = env!("CARGO_PKG_VERSION");
    match query {
        Query::Help => include_str!("help.txt").into(),
        Query::Explanation(check) => check.explanation(),
        Query::Limits => Limits::default().to_string(),
        Query::BareVersion => format!("{GLSLANG_VERSION}\n"),
        // Build systems read these lines to learn which flags they can pass.
        Query::Version => format!(
            "Glslang Version: {GLSLANG_VERSION}\nESSL Version: 3.20\nGLSL Version: 4.60\nSPIR-V Version 0x00010600\n\
             glissa {own}, which stands in for that release of glslang\n"
        ),
    }
}

fn read_sources(flags: &Flags) -> Result<Vec<Source>, Failure> {
    if let (true, Some(stage)) = (flags.stdin, flags.stage) {
        return Ok(vec![Source::new("stdin", stage, files::read_stdin()?)]);
    }
    if flags.files.is_empty() {
        return Err("no shader was given; `--help` shows how".into());
    }
    let mut sources = Vec::new();
    for path in &flags.files {
        if path.ends_with(".hlsl") {
            return Err(format!("`{path}` is HLSL, and glissa compiles only GLSL").into());
        }
        let text = files::read(path)?;
        if text.starts_with(&SPIRV_MAGIC) {
            return Err(format!("`{path}` is SPIR-V, not GLSL; `--disassemble` lists it").into());
        }
        let stages = match (flags.stage, flags.compiler.chosen_host()) {
            (None, Some(host)) => host.stages(path, &text),
            (stage, _) => stage.or_else(|| Source::stage_of(path)).into_iter().collect(),
        };
        if stages.is_empty() {
            return Err(format!("the name `{path}` does not end in a stage, so give one with `-S`; {STAGES}").into());
        }
        let absolute = flags.absolute_paths.then(|| std::path::absolute(Source::path_of(path)).ok()).flatten();
        let name = absolute.map_or_else(|| path.clone(), |path| Source::name_of(&path));
        sources.extend(stages.into_iter().map(|stage| Source::new(&name, stage, &text)));
    }
    Ok(sources)
}

fn as_each_stage(flags: &Flags, sources: Vec<Source>) -> Vec<Source> {
    if flags.stage_macros.is_empty() {
        return sources;
    }
    let pairs = flags.stage_macros.iter().flat_map(|row| sources.iter().map(move |source| (source, row)));
    pairs.map(|(source, (stage, name))| source.clone().with_stage(*stage).define(name, "")).collect()
}

fn messages(result: &Result<Output, Error>) -> &[Message] {
    result.as_ref().map_or_else(Error::messages, Output::warnings)
}

fn report<'a>(
    flags: &Flags,
    log: &mut Log,
    named: impl IntoIterator<Item = &'a Source>,
    result: &Result<Output, Error>,
) -> Result<(), Failure> {
    if flags.silent {
        return Ok(());
    }
    let mut names = String::new();
    if !flags.quiet && flags.message_format.is_for_people() {
        names.extend(named.into_iter().flat_map(|source| [source.name(), "\n"]));
    }
    let mut messages = messages(result);
    // Preprocessing ends at its first error, as the text after a failed directive means little.
    if let (true, Some(first)) =
        (flags.preprocess && !flags.cascade, messages.iter().position(|it| it.severity() == Severity::Error))
    {
        messages = &messages[..=first];
    }
    let text = match reports_on_stdout(flags) {
        true => log.add(messages, std::io::stdout()),
        false => log.add(messages, std::io::stderr()),
    };
    print_messages(flags, names + &text)
}

/// Plain validation reports on standard output, and everything else on standard error.
fn reports_on_stdout(flags: &Flags) -> bool {
    !flags.link && !flags.preprocess
}

fn print_messages(flags: &Flags, text: String) -> Result<(), Failure> {
    if reports_on_stdout(flags) {
        return files::print(text);
    }
    files::eprint(&text);
    Ok(())
}

fn link(flags: &Flags, sources: &[Source], log: &mut Log) -> Result<u8, Failure> {
    let result = flags.compiler.link(sources);
    report(flags, log, sources, &result)?;
    let output = match result {
        Ok(output) => output,
        Err(error) => return Ok(if error.phase() == Phase::Link { LINK_ERROR } else { COMPILE_ERROR }),
    };
    if flags.active_resources && !flags.compiler.has(Switch::NoLink) {
        files::print(output.active_resources(&flags.listing_options))?;
    }
    if flags.reflect_json {
        files::print(format!("{:#}\n", json::reflection(&output.reflection())?))?;
    }
    let modules = optimize(flags, output.modules())?;
    if flags.validate {
        for module in modules.iter() {
            if let Err(complaint) = flags.compiler.validate_module(module) {
                log.remark(Severity::Error, "ERROR", &complaint.to_string());
                return Ok(COMPILE_ERROR);
            }
        }
    }
    // A text that cannot be made fails the command, and so must be known before any file is written.
    let mut texts = Vec::new();
    if flags.listing || flags.assembly {
        for module in modules.iter() {
            texts.push(text_form(flags, module).map_err(|error| error.to_string())?);
        }
    }
    write_outputs(flags, sources, &output, &modules)?;
    texts.into_iter().try_for_each(files::print)?;
    // The process is about to end, which frees it faster.
    std::mem::forget(output);
    Ok(0)
}

fn optimize<'a>(flags: &Flags, modules: &'a [Module]) -> Result<Cow<'a, [Module]>, Failure> {
    let Some(goal) = flags.optimization else { return Ok(modules.into()) };
    let optimized: Result<_, ToolError> = modules.iter().map(|module| flags.compiler.optimize(module, goal)).collect();
    Ok(optimized.map_err(|error| error.to_string())?)
}

fn write_outputs<'a>(flags: &Flags, sources: &[Source], output: &Output, modules: &'a [Module]) -> Result<(), Failure> {
    let usual = |module: &Module| format!("{}.spv", module.stage().map_or("", |stage| stage.suffix()));
    let paths: Vec<String> = modules.iter().map(|it| flags.output.clone().unwrap_or_else(|| usual(it))).collect();
    let rules = flags.depfile.as_ref().map(|_| dependencies(flags, &paths, sources, output)).transpose()?;
    let encode = |module: &'a Module| match flags.hexadecimal {
        true => Cow::Owned(hexadecimal(module, flags.variable_name.as_deref()).into_bytes()),
        false if cfg!(target_endian = "little") => Cow::Borrowed(bytemuck::cast_slice(module.words())),
        false => Cow::Owned(module.to_bytes()),
    };
    let depfile = flags.depfile.clone().zip(rules.map(|rules| files::with_paths(&rules).into()));
    let files: Vec<_> = paths.into_iter().zip(modules.iter().map(encode)).chain(depfile).collect();
    let names = || files.iter().map(|(name, _)| name.as_str());
    if files.len() > 1 {
        let describe = |module: &Module| format!("the {} module", module.stage().map_or("", |stage| stage.name()));
        let contents = modules.iter().map(describe).chain(["the dependencies".into()]);
        crate::output::keep_apart(&names().zip(contents).collect::<Vec<_>>())?;
    }
    let settings = flags.limit_files.iter().chain(&flags.host_files).map(String::as_str);
    let stdin = flags.stdin.then_some(files::STDIN_PATH);
    crate::output::spare_inputs(names(), output.files().chain(settings).chain(stdin))?;
    crate::output::write_all(&files)
}

fn text_form(flags: &Flags, module: &Module) -> Result<String, glissa::InvalidModule> {
    if flags.assembly { module.assembly() } else { module.listing() }
}

fn disassemble(flags: &Flags) -> Result<(), Failure> {
    if flags.files.is_empty() {
        return Err("`--disassemble` needs a SPIR-V file".into());
    }
    flags.files.iter().try_for_each(|path| {
        let text = Module::from_bytes(&files::read(path)?).and_then(|module| text_form(flags, &module));
        files::print(text.map_err(|error| format!("{path}: {error}"))?)
    })
}

/// The words as a C initializer, and with a name as a whole C header.
fn hexadecimal(module: &Module, name: Option<&str>) -> String {
    let mut text = format!("\t// glissa {}\n", env!("CARGO_PKG_VERSION"));
    if let Some(name) = name {
        let _ = write!(text, "\t #pragma once\nconst uint32_t {name}[] = {{\n");
    }
    let _ = writeln!(text, "\t{}", files::hexadecimal(module.words(), 8, "\t"));
    text + if name.is_some() { "};\n" } else { "" }
}

/// The sources in order, then what they include, sorted.
fn dependencies(flags: &Flags, targets: &[String], sources: &[Source], output: &Output) -> Result<String, Failure> {
    let mut included: Vec<&str> =
        output.files().filter(|&file| sources.iter().all(|source| source.name() != file)).collect();
    included.extend(flags.host_files.iter().map(String::as_str));
    included.sort_unstable();
    let mut names: Vec<&str> = sources.iter().map(Source::name).collect();
    // A host makes several sources of one file.
    if flags.compiler.chosen_host().is_some() {
        names.dedup();
    }
    let prerequisites = || names.iter().chain(&included).copied();
    targets.iter().map(|target| files::dependency_rule(&files::escape_for_make(target)?, prerequisites())).collect()
}
