//! The options that debug information records, worded and ordered as glslang has them.

use crate::compiler::Preamble;
use crate::steps::Provenance;
use crate::{Compiler, SpirvVersion, Stage, Switch, Target};

/// The operands of `OpModuleProcessed`.
pub fn processes(compiler: &Compiler, stage: Stage) -> Vec<String> {
    if !compiler.has_source_info() {
        return Vec::new();
    }
    let switches = |rows: &[(Switch, &str)]| -> Vec<String> {
        rows.iter().filter(|row| compiler.has(row.0)).map(|row| row.1.into()).collect()
    };
    let mut list = Vec::new();
    if compiler.is_shaderc {
        list.push(format!("entry-point {}", compiler.requested_entry_point.as_deref().unwrap_or("main")));
        list.extend(switches(&[
            (Switch::AutoBindings, "auto-map-bindings"),
            (Switch::AutoLocations, "auto-map-locations"),
        ]));
        list.extend(shifts(compiler, stage));
        list.extend(switches(&[(Switch::InvertY, "invert-y")]));
    } else {
        list.extend(compiler.entry_point.iter().map(|name| format!("entry-point {name}")));
        list.extend(compiler.preamble.iter().map(|line| match line {
            Preamble::Define(name, value) if value.is_empty() => format!("define-macro {name}"),
            Preamble::Define(name, value) => format!("define-macro {name}={value}"),
            Preamble::Undefine(name) => format!("undef-macro {name}"),
            Preamble::Text(text) => format!("preamble-text{text}"),
        }));
        list.extend(shifts(compiler, stage));
        list.extend(switches(&[(Switch::NoStorageFormat, "no-storage-format")]));
        list.extend(compiler.mapping.default_set(stage).map(|set| format!("resource-set-binding {set}")));
        list.extend(switches(&[
            (Switch::AutoBindings, "auto-map-bindings"),
            (Switch::AutoLocations, "auto-map-locations"),
            (Switch::InvertY, "invert-y"),
            (Switch::BindingsPerKind, "bindings-per-resource-type"),
        ]));
    }
    let (client, environment) = match compiler.target {
        Target::Vulkan(version) => ("vulkan", format!("vulkan1.{}", version as u8)),
        _ => ("opengl", "opengl".into()),
    };
    list.push(format!("client {client}100"));
    let spirv = compiler.language_target().spirv.filter(|&version| version != SpirvVersion::V1_0);
    list.extend(spirv.map(|version| format!("target-env spirv1.{}", version as u8)));
    list.push(format!("target-env {environment}"));
    if !compiler.is_shaderc {
        list.extend(switches(&[
            (Switch::RelaxedErrors, "relaxed-errors"),
            (Switch::NoWarnings, "suppress-warnings"),
            (Switch::KeepUncalled, "keep-uncalled"),
        ]));
    }
    list.extend(compiler.source_entry_point.iter().map(|name| format!("source-entrypoint {name}")));
    list.extend(switches(&[(Switch::HlslOffsets, "hlsl-offsets")]));
    if compiler.is_shaderc || compiler.entry_point.is_none() {
        list.push("entry-point main".into());
    }
    list
}

fn shifts(compiler: &Compiler, stage: Stage) -> Vec<String> {
    let mapping = &compiler.mapping;
    let mut list = Vec::new();
    for (kind, word) in Provenance::SHIFTS {
        let mut sets: Vec<Option<u32>> = mapping.shifts.iter().map(|shift| shift.set).collect();
        sets.sort_by_cached_key(|set| set.map_or(0, |set| set.saturating_add(1)));
        sets.dedup();
        for set in sets {
            if let Some(base @ 1..) = mapping.base(kind, stage, set) {
                list.push(format!(
                    "shift-{word}-binding {base}{}",
                    set.map(|set| format!(" {set}")).unwrap_or_default()
                ));
            }
        }
    }
    list
}
