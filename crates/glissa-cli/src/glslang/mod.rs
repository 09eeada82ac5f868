//! The `glissa` command, which takes glslang's command line.

mod messages;
mod outputs;
mod sources;

use std::borrow::Cow;

use glissa::{Limits, Module, Phase, Severity, Source, Switch, ToolError};
use glissa_frontend::arguments::Arguments;
use glissa_frontend::glslang::Flags;
use glissa_frontend::{Query, json};

use crate::report::Log;
use crate::{Failure, Status, files};

/// The release of glslang whose behaviour this is, as it numbers itself.
const GLSLANG_VERSION: &str = "11:16.6.0";

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    if arguments.is_empty() {
        return files::print(include_str!("help.txt")).map(|()| Status::FAILURE);
    }
    let command_line = arguments.rest().collect::<Vec<_>>().join(" ");
    let mut flags = Flags::parse(arguments)?;
    if let Some(query) = flags.query {
        return files::answer(answer(query));
    }
    if flags.disassemble {
        return disassemble(&flags).map(|()| Status::SUCCESS);
    }
    let mut log = Log::new(flags.message_format);
    let outcome = compile(&mut flags, command_line, &mut log);
    let (text, outcome) = log.finish(outcome);
    if !text.is_empty() && !flags.silent {
        messages::print(&flags, &text)?;
    }
    outcome
}

fn compile(flags: &mut Flags, command_line: String, log: &mut Log) -> Result<Status, Failure> {
    let limits = flags.read_limits()?;
    let sources = sources::read(flags)?;
    if !flags.silent && !flags.compiler.has(Switch::NoWarnings) {
        for warning in &flags.warnings {
            log.remark(Severity::Warning, "WARNING", warning);
        }
    }
    flags.configure(limits, command_line);
    if flags.link { link(flags, &sources, log) } else { take_each_alone(flags, &sources, log) }
}

/// Preprocesses or validates each shader.
fn take_each_alone(flags: &Flags, sources: &[Source], log: &mut Log) -> Result<Status, Failure> {
    let mut status = Status::SUCCESS;
    for source in sources {
        let result = if flags.preprocess { flags.compiler.preprocess(source) } else { flags.compiler.validate(source) };
        let messages = messages::of(&result);
        let is_named = !flags.preprocess && (sources.len() > 1 || !messages.is_empty());
        let named = if is_named { std::slice::from_ref(source) } else { &[] };
        messages::report(flags, log, named, messages)?;
        match result {
            Ok(output) => files::print(output.text())?,
            Err(_) => status = Status::COMPILE_ERROR,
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

fn link(flags: &Flags, sources: &[Source], log: &mut Log) -> Result<Status, Failure> {
    let result = flags.compiler.link(sources);
    messages::report(flags, log, sources, messages::of(&result))?;
    let output = match result {
        Ok(output) => output,
        Err(error) if error.phase() == Phase::Link => return Ok(Status::LINK_ERROR),
        Err(_) => return Ok(Status::COMPILE_ERROR),
    };
    if flags.active_resources && !flags.compiler.has(Switch::NoLink) {
        files::print(output.try_active_resources(&flags.listing_options).map_err(|error| error.to_string())?)?;
    }
    if flags.reflect_json {
        files::print(format!("{:#}\n", json::reflection(&output.reflection())?))?;
    }
    let modules = optimize(flags, output.modules())?;
    if flags.validate {
        for module in modules.iter() {
            if let Err(complaint) = flags.compiler.validate_module(module) {
                log.remark(Severity::Error, "ERROR", &complaint.to_string());
                return Ok(Status::COMPILE_ERROR);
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
    outputs::write(flags, sources, &output, &modules)?;
    for text in texts {
        files::print(text)?;
    }
    // The process is about to end, which frees it faster.
    std::mem::forget(output);
    Ok(Status::SUCCESS)
}

fn optimize<'a>(flags: &Flags, modules: &'a [Module]) -> Result<Cow<'a, [Module]>, Failure> {
    let Some(goal) = flags.optimization else { return Ok(modules.into()) };
    let optimized: Result<_, ToolError> = modules.iter().map(|module| flags.compiler.optimize(module, goal)).collect();
    Ok(optimized.map_err(|error| error.to_string())?)
}

fn text_form(flags: &Flags, module: &Module) -> Result<String, glissa::InvalidModule> {
    if flags.assembly { module.assembly() } else { module.listing() }
}

fn disassemble(flags: &Flags) -> Result<(), Failure> {
    if flags.files.is_empty() {
        return Err("`--disassemble` needs a SPIR-V file".into());
    }
    for path in &flags.files {
        let text = Module::from_bytes(&files::read(path)?).and_then(|module| text_form(flags, &module));
        files::print(text.map_err(|error| format!("{path}: {error}"))?)?;
    }
    Ok(())
}
