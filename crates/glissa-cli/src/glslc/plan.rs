//! The files that a command line names or will write, as far as is known before it runs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use glissa_frontend::glslc::{Flags, Input, Product};

use crate::files;

/// The file that `-o` names for the text of `-E` or `-M`.
pub fn gathering_file(flags: &Flags) -> Option<&str> {
    flags.output.as_deref().filter(|&path| flags.product.only_preprocesses() && path != "-")
}

/// The files that the command line has us read for `inputs`.
pub fn named_inputs<'a>(flags: &'a Flags, inputs: &'a [Input]) -> impl Iterator<Item = &'a str> {
    let path_of = |input: &'a Input| if input.path == "-" { files::STDIN_PATH } else { input.path.as_str() };
    inputs.iter().map(path_of).chain(flags.settings_files.names())
}

/// `dir/a.vert` gives `a.vert.spv`, and `a.glsl` gives `a.spv`, both in the working directory. glslc keeps
/// the suffix only of the six older stages, so `a.rgen` and `a.mesh` give `a.spv` too.
fn own_name(flags: &Flags, input: &Input) -> String {
    let path = Path::new(&input.path);
    let keeps_suffix =
        matches!(path.extension().and_then(OsStr::to_str), Some("vert" | "tesc" | "tese" | "geom" | "frag" | "comp"));
    let base = if keeps_suffix { path.file_name() } else { path.file_stem() };
    [base.and_then(OsStr::to_str).unwrap_or_default(), ".", suffix(flags)].concat()
}

fn suffix(flags: &Flags) -> &'static str {
    match flags.product {
        _ if flags.emits_wgsl => "wgsl",
        Product::Assembly => "spvasm",
        _ => "spv",
    }
}

/// Where the module of an input goes. `-` is standard output.
pub fn module_file(flags: &Flags, input: &Input) -> String {
    match &flags.output {
        Some(path) => path.clone(),
        None if flags.product == Product::Program => format!("a.{}", suffix(flags)),
        None => own_name(flags, input),
    }
}

/// The target of an input's rule, unless `-MT` names another.
pub fn dependency_target(flags: &Flags, input: &Input) -> String {
    match &flags.output {
        Some(path) if !flags.product.only_preprocesses() => path.clone(),
        _ => own_name(flags, input),
    }
}

/// The file for an input's rule, unless that is printed.
pub fn dependency_file(flags: &Flags, input: &Input) -> Option<String> {
    let usual = || flags.writes_dependencies.then(|| format!("{}.d", dependency_target(flags, input)));
    flags.dependency_file.clone().or_else(usual).filter(|file| file != "-")
}

/// The inputs that give something. One that is named twice counts once, since it gives the same bytes both times.
fn productive_inputs(flags: &Flags) -> impl Iterator<Item = &Input> {
    let mut seen = HashSet::new();
    let is_idle = |input: &Input| input.is_assembly() && !flags.product.is_binary();
    flags.inputs.iter().filter(move |&input| !is_idle(input) && seen.insert(input))
}

fn modules(flags: &Flags) -> impl Iterator<Item = (String, &Input)> {
    let inputs = productive_inputs(flags).filter(|_| !flags.product.only_preprocesses());
    inputs.map(|input| (module_file(flags, input), input)).filter(|(name, _)| name != "-")
}

/// The files that the command writes its modules or its text to.
pub fn products(flags: &Flags) -> impl Iterator<Item = String> {
    modules(flags).map(|(name, _)| name).chain(gathering_file(flags).map(String::from))
}

/// Each file that the command writes, with the words for what that is to hold.
pub fn outputs(flags: &Flags) -> Vec<(String, String)> {
    let modules = modules(flags).map(|(name, input)| (name, format!("the module of `{}`", input.path)));
    let rule = |input| Some((dependency_file(flags, input)?, format!("the dependencies of `{}`", input.path)));
    let text = gathering_file(flags).map(|name| (name.into(), "the text".into()));
    modules.chain(productive_inputs(flags).filter_map(rule)).chain(text).collect()
}
