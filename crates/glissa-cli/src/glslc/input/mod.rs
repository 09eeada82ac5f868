//! Compiles one input, and writes its files.

mod wgsl;

use std::borrow::Cow;
use std::path::Path;

use glissa::{Error, Module, Output, Source, Stage};
use glissa_frontend::glslc::{Flags, Format, Input, Product};
use glissa_frontend::json;

use super::outcome::Outcome;
use super::plan::{self, gathering_file, named_inputs};
use crate::{Failure, depfile, files, hexadecimal, output};

pub fn compile_and_write(flags: &Flags, input: &Input) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.failure = compile(flags, input, &mut outcome).err();
    if outcome.failure.is_none() {
        outcome.failure = output::write_all(&std::mem::take(&mut outcome.files)).err();
    }
    outcome
}

/// Errors in the shader go into `outcome` as messages, and are no `Failure`.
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
    if flags.product == Product::Text {
        outcome.printed = output.text().into();
    } else if let Some(module) = output.modules().first() {
        let module = optimize(flags, input, module)?;
        if flags.emits_wgsl {
            match module.to_wgsl() {
                Ok(wgsl) => outcome.wgsl = Some(wgsl),
                Err(error) => {
                    outcome.messages.push(output.refusal(&error));
                    return Ok(());
                }
            }
        }
        add_module(flags, input, &module, outcome)?;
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
    if !flags.product.is_binary() {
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
    if !flags.writes_dependencies && flags.product != Product::Dependencies {
        return Ok(());
    }
    let mut prerequisites: Vec<&str> = read.chain(flags.settings_files.names()).collect();
    // The input itself comes first. After it, glslc mostly lists the last include first.
    prerequisites[1..].reverse();
    let target = match &flags.dependency_target {
        Some(target) => target.clone(),
        None => depfile::escape(&plan::dependency_target(flags, input))?,
    };
    let rule = files::with_paths(&depfile::rule(&target, prerequisites)?);
    match plan::dependency_file(flags, input) {
        Some(file) => outcome.files.push((file, rule)),
        None => outcome.printed.extend(rule),
    }
    Ok(())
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
    // The search preprocesses the shader, so it is left out if the name gives a stage and the text has no pragma.
    let needs_pragma_search =
        input.stage.is_none() && (named.is_none() || memchr::memmem::find(&text, b"shader_stage").is_some());
    // The source has its own copy.
    drop(text);
    if flags.product.only_preprocesses() {
        return Ok(flags.compiler.preprocess(&source));
    }
    if needs_pragma_search {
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

fn optimize<'a>(flags: &Flags, input: &Input, module: &'a Module) -> Result<Cow<'a, Module>, Failure> {
    let Some(goal) = flags.optimization else { return Ok(Cow::Borrowed(module)) };
    let optimized = flags.compiler.optimize(module, goal).map_err(|error| format!("{}: {error}", input.path))?;
    // As in glslc, the bound only keeps the optimiser from adding ids.
    if let Some(most) = flags.id_bound
        && optimized.id_bound() > most.max(module.id_bound())
    {
        return Err(format!("{}: optimising needs more ids than `-fmax-id-bound={most}` allows", input.path).into());
    }
    Ok(Cow::Owned(optimized))
}

fn encode(flags: &Flags, module: &Module) -> Result<Vec<u8>, Failure> {
    Ok(match flags.format {
        _ if flags.product == Product::Assembly => module.assembly().map_err(|error| error.to_string())?.into(),
        None | Some(Format::Binary) => module.to_bytes(),
        Some(Format::Numbers) => format!("{}\n", hexadecimal::for_glslc(module)).into(),
        Some(Format::C) => format!("{{{}}}\n", hexadecimal::for_glslc(module)).into(),
    })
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
        output::check_distinct(&[(first, "the output".into()), (second, "the dependencies".into())])?;
    }
    output::check_not_inputs(names(), read.chain(named_inputs(flags, std::slice::from_ref(input))))
}
