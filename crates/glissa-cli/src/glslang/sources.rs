//! Reads the shaders that the command line names, and finds their stages.

use glissa::Source;
use glissa_frontend::glslang::{Flags, STAGES};

use crate::{Failure, files};

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

pub fn read(flags: &Flags) -> Result<Vec<Source>, Failure> {
    let mut sources = Vec::new();
    if flags.stdin
        && let Some(stage) = flags.stage
    {
        sources.push(Source::new("stdin", stage, files::read_stdin()?));
    }
    for path in &flags.files {
        sources.extend(read_file(flags, path)?);
    }
    if sources.is_empty() {
        return Err("no shader was given; `--help` shows how".into());
    }
    if flags.stage_macros.is_empty() {
        return Ok(sources);
    }
    let mut variants = Vec::new();
    for (stage, name) in &flags.stage_macros {
        variants.extend(sources.iter().map(|source| source.clone().with_stage(*stage).define(name, "")));
    }
    Ok(variants)
}

/// With a host, one file can hold several stages.
fn read_file(flags: &Flags, path: &str) -> Result<Vec<Source>, Failure> {
    if path.ends_with(".hlsl") {
        return Err(format!("`{path}` is HLSL, and glissa compiles only GLSL").into());
    }
    let text = files::read(path)?;
    if text.starts_with(&SPIRV_MAGIC) {
        return Err(format!("`{path}` is SPIR-V, not GLSL; `--disassemble` lists it").into());
    }
    let stages = match (flags.stage, flags.compiler.chosen_host()) {
        (Some(stage), _) => vec![stage],
        (None, Some(host)) => host.stages(path, &text),
        (None, None) => Source::stage_of(path).into_iter().collect(),
    };
    if stages.is_empty() {
        return Err(format!("the name `{path}` does not end in a stage, so give one with `-S`; {STAGES}").into());
    }
    let mut name = path.to_owned();
    if flags.absolute_paths
        && let Ok(absolute) = std::path::absolute(Source::path_of(path))
    {
        name = Source::name_of(&absolute);
    }
    Ok(stages.into_iter().map(|stage| Source::new(&name, stage, &text)).collect())
}
