//! The options that debug information records, worded and ordered as glslang has them.

use crate::compiler::Preamble;
use crate::steps::Provenance;
use crate::{Compiler, SpirvVersion, Stage, Switch, Target};

/// The operands of `OpModuleProcessed`.
pub fn processes(compiler: &Compiler, stage: Stage) -> Vec<String> {
    if !compiler.has_source_info() {
        return Vec::new();
    }
    let mut list = if compiler.is_shaderc { of_shaderc(compiler, stage) } else { of_glslang(compiler, stage) };
    list.extend(target(compiler));
    if !compiler.is_shaderc {
        list.extend(switches(
            compiler,
            &[
                (Switch::RelaxedErrors, "relaxed-errors"),
                (Switch::NoWarnings, "suppress-warnings"),
                (Switch::KeepUncalled, "keep-uncalled"),
            ],
        ));
    }
    if let Some(name) = &compiler.source_entry_point {
        list.push(format!("source-entrypoint {name}"));
    }
    list.extend(switches(compiler, &[(Switch::HlslOffsets, "hlsl-offsets")]));
    if compiler.is_shaderc || compiler.entry_point.is_none() {
        list.push("entry-point main".into());
    }
    list
}

const AUTO_MAPPING: [(Switch, &str); 2] =
    [(Switch::AutoBindings, "auto-map-bindings"), (Switch::AutoLocations, "auto-map-locations")];

/// What glslc records before the target.
fn of_shaderc(compiler: &Compiler, stage: Stage) -> Vec<String> {
    let mut list = vec![format!("entry-point {}", compiler.requested_entry_point.as_deref().unwrap_or("main"))];
    list.extend(switches(compiler, &AUTO_MAPPING));
    list.extend(shifts(compiler, stage));
    list.extend(switches(compiler, &[(Switch::InvertY, "invert-y")]));
    list
}

/// What glslang records before the target.
fn of_glslang(compiler: &Compiler, stage: Stage) -> Vec<String> {
    let mut list = Vec::new();
    if let Some(name) = &compiler.entry_point {
        list.push(format!("entry-point {name}"));
    }
    list.extend(compiler.preamble.iter().map(|line| match line {
        Preamble::Define(name, value) if value.is_empty() => format!("define-macro {name}"),
        Preamble::Define(name, value) => format!("define-macro {name}={value}"),
        Preamble::Undefine(name) => format!("undef-macro {name}"),
        // glslang puts no space here.
        Preamble::Text(text) => format!("preamble-text{text}"),
    }));
    list.extend(shifts(compiler, stage));
    list.extend(switches(compiler, &[(Switch::NoStorageFormat, "no-storage-format")]));
    if let Some(set) = compiler.mapping.default_set(stage) {
        list.push(format!("resource-set-binding {set}"));
    }
    list.extend(switches(compiler, &AUTO_MAPPING));
    list.extend(switches(
        compiler,
        &[(Switch::InvertY, "invert-y"), (Switch::BindingsPerKind, "bindings-per-resource-type")],
    ));
    list
}

fn target(compiler: &Compiler) -> Vec<String> {
    let (client, environment) = match compiler.target {
        Target::Vulkan(version) => ("vulkan", format!("vulkan1.{}", version as u8)),
        _ => ("opengl", "opengl".into()),
    };
    let mut list = vec![format!("client {client}100")];
    if let Some(version) = compiler.language_target().spirv
        && version != SpirvVersion::V1_0
    {
        list.push(format!("target-env spirv1.{}", version as u8));
    }
    list.push(format!("target-env {environment}"));
    list
}

/// The words of those switches that are on.
fn switches(compiler: &Compiler, rows: &[(Switch, &str)]) -> Vec<String> {
    rows.iter().filter(|&&(switch, _)| compiler.has(switch)).map(|&(_, words)| words.into()).collect()
}

fn shifts(compiler: &Compiler, stage: Stage) -> Vec<String> {
    // A shift for all sets comes before those for one.
    let mut sets: Vec<Option<u32>> = compiler.mapping.shifts.iter().map(|shift| shift.set).collect();
    sets.sort_by_cached_key(|set| set.map_or(0, |set| set.saturating_add(1)));
    sets.dedup();
    let mut list = Vec::new();
    for (kind, word) in Provenance::SHIFTS {
        for &set in &sets {
            let Some(base @ 1..) = compiler.mapping.base(kind, stage, set) else { continue };
            list.push(match set {
                Some(set) => format!("shift-{word}-binding {base} {set}"),
                None => format!("shift-{word}-binding {base}"),
            });
        }
    }
    list
}
