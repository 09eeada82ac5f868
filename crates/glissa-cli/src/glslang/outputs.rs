//! Writes the modules of a program, and the rules of their dependencies.

use std::borrow::Cow;

use glissa::{Module, Output, Source};
use glissa_frontend::glslang::Flags;

use crate::{Failure, depfile, files, hexadecimal, output};

/// `modules` are those of `compiled`, after any optimising.
pub fn write(flags: &Flags, sources: &[Source], compiled: &Output, modules: &[Module]) -> Result<(), Failure> {
    let mut outputs = Vec::new();
    // Each path again, with the words for what it is to hold.
    let mut purposes = Vec::new();
    for module in modules {
        let (suffix, stage) = module.stage().map_or(("", ""), |stage| (stage.suffix(), stage.name()));
        let path = flags.output.clone().unwrap_or_else(|| format!("{suffix}.spv"));
        purposes.push((path.clone(), format!("the {stage} module")));
        outputs.push((path, encode(flags, module)));
    }
    if let Some(path) = &flags.depfile {
        let prerequisites = prerequisites(flags, sources, compiled);
        let mut rules = String::new();
        for (target, _) in &outputs {
            rules += &depfile::rule(&depfile::escape(target)?, prerequisites.iter().copied())?;
        }
        purposes.push((path.clone(), "the dependencies".into()));
        outputs.push((path.clone(), files::with_paths(&rules).into()));
    }

    output::check_distinct(&purposes)?;
    let stdin = flags.stdin.then_some(files::STDIN_PATH);
    let inputs = compiled.files().chain(flags.settings_files.names()).chain(stdin);
    output::check_not_inputs(outputs.iter().map(|(path, _)| path.as_str()), inputs)?;
    output::write_all(&outputs)
}

fn encode<'a>(flags: &Flags, module: &'a Module) -> Cow<'a, [u8]> {
    if flags.hexadecimal {
        Cow::Owned(hexadecimal::for_glslang(module, flags.variable_name.as_deref()).into_bytes())
    } else if cfg!(target_endian = "little") {
        Cow::Borrowed(bytemuck::cast_slice(module.words()))
    } else {
        Cow::Owned(module.to_bytes())
    }
}

/// The sources in order, then the other files that were read, sorted.
fn prerequisites<'a>(flags: &'a Flags, sources: &'a [Source], compiled: &'a Output) -> Vec<&'a str> {
    let mut others: Vec<&str> = compiled.files().chain(flags.settings_files.names()).collect();
    others.sort_unstable();
    sources.iter().map(Source::name).chain(others).collect()
}
