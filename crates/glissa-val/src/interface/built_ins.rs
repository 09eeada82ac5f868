//! Vulkan's rules for built-in variables.

use glissa_spirv::Id;
use glissa_spirv::enumerants::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, StorageClass};
use rustc_hash::FxHashSet;

use super::built_in_table::{Row, is_enforced, row};
use crate::check::{Check, Outcome};
use crate::module::{Decorated, EntryPoint, Module, Stages};

#[cold]
fn vuid(built_in: BuiltIn, number: u16) -> String {
    format!("VUID-{built_in:?}-{built_in:?}-{number:05}")
}

pub fn check_types(module: &Module) {
    if !module.is_vulkan() {
        return;
    }
    for it in module.decorations.list().iter().filter(|it| it.kind == Decoration::BuiltIn) {
        let _ = module.at_offset(it.offset as usize).advise_if(!is_enforced(BuiltIn(it.value)), |c| check_type(c, it));
    }
}

fn check_type(c: &Check, it: &Decorated) -> Outcome {
    let built_in = BuiltIn(it.value);
    vulkan!(c, "BuiltIn-04668", built_in != BuiltIn::VertexId, "Vulkan has VertexIndex, and no VertexId");
    let Some(row) = row(built_in) else { return Ok(()) };
    let ty = match it.member {
        Some(index) => c.member_type(it.target, index),
        None if c.is_variable(it.target) => c.data_type(it.target),
        None => c.type_of(it.target),
    };
    // Outside a block, what a stage has for each vertex or primitive is an array.
    let may_be_arrayed = it.member.is_none() && row.outputs.intersects(Stages::MESH_EXT) && ty.is_array();
    let fits = row.ty.fits(c, ty) || may_be_arrayed && row.ty.fits(c, c.element(ty));
    vulkan!(c, &vuid(built_in, row.wrong_type), fits, "{built_in:?} must be {}", row.ty);
    if c.is_variable(it.target) {
        let storage = c.storage_of(it.target);
        let (stages, number) = stages_in(&row, storage);
        let fits = stages != Stages::NONE;
        vulkan!(c, &vuid(built_in, number), fits, "{built_in:?} cannot be in {storage:?} storage");
    }
    Ok(())
}

/// The stages that may have a built-in in a storage class, and the number of the VUID that says so.
fn stages_in(row: &Row, storage: StorageClass) -> (Stages, u16) {
    match storage {
        StorageClass::Input => (row.inputs, row.wrong_input),
        StorageClass::Output => (row.outputs, row.wrong_output),
        _ => (Stages::NONE, row.wrong_output),
    }
}

/// Those of a variable, or of the members of its block.
fn built_ins<'a>(module: &'a Module, variable: Id) -> impl Iterator<Item = &'a Decorated> {
    let decorations = &module.decorations;
    let all = decorations.own(variable).iter().chain(decorations.all(module.data_type(variable).innermost));
    all.filter(|it| it.kind == Decoration::BuiltIn)
}

pub fn check_entry_point(module: &Module, entry: &EntryPoint, used: &[Id]) {
    for &variable in used {
        let _ = used_variable(&module.at_definition(variable), entry);
    }
    let mut seen_variables = FxHashSet::default();
    let mut seen = FxHashSet::default();
    for &variable in entry.interface.iter().filter(|&&id| seen_variables.insert(id)) {
        let _ = listed_variable(&module.at_definition(variable), entry, &mut seen);
    }
}

fn used_variable(c: &Check, entry: &EntryPoint) -> Outcome {
    for it in built_ins(c, c.inst.id) {
        let built_in = BuiltIn(it.value);
        if let Some(row) = row(built_in) {
            c.advise_if(!is_enforced(built_in), |c| check_stage(c, entry, built_in, &row))?;
        }
    }
    Ok(())
}

/// `seen` has the built-ins of the entry point's earlier variables.
fn listed_variable(c: &Check, entry: &EntryPoint, seen: &mut FxHashSet<(StorageClass, u32)>) -> Outcome {
    let storage = c.storage_of(c.inst.id);
    let vuid = if storage == StorageClass::Input { "OpEntryPoint-09658" } else { "OpEntryPoint-09659" };
    for it in built_ins(c, c.inst.id) {
        let is_new = seen.insert((storage, it.value));
        vulkan!(c, vuid, is_new, "the entry point has {:?} already", BuiltIn(it.value));
        if entry.stage == Stages::MESH_EXT {
            check_primitives(c, entry, it)?;
        }
    }
    Ok(())
}

fn check_stage(c: &Check, entry: &EntryPoint, built_in: BuiltIn, row: &Row) -> Outcome {
    let stage = entry.stage;
    let is_known = row.inputs.or(row.outputs).intersects(stage);
    vulkan!(c, &vuid(built_in, row.wrong_stage), is_known, "the execution model {stage} has no {built_in:?}");
    let storage = c.storage_of(c.inst.id);
    let (stages, number) = stages_in(row, storage);
    vulkan!(
        c,
        &vuid(built_in, number),
        stages.intersects(stage),
        "under {stage}, {built_in:?} cannot be in {storage:?} storage"
    );
    match built_in {
        BuiltIn::FragDepth => {
            let is_declared = c.entry_points.mode(entry, Mode::DepthReplacing).is_some();
            vulkan!(c, &vuid(built_in, 4216), is_declared, "FragDepth needs the execution mode DepthReplacing");
        }
        BuiltIn::Layer | BuiltIn::ViewportIndex if stage.intersects(Stages::VERTEX.or(Stages::EVALUATION)) => {
            let (capability, number) = match built_in {
                BuiltIn::Layer => (Capability::ShaderLayer, 4273),
                _ => (Capability::ShaderViewportIndex, 4405),
            };
            let is_allowed = c.has(capability) || c.has(Capability::ShaderViewportIndexLayerEXT);
            vulkan!(
                c,
                &vuid(built_in, number),
                is_allowed,
                "under {stage}, {built_in:?} needs the capability {capability:?}"
            );
        }
        BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter => {
            let has_patch = |id| c.decorations.has_anywhere(id, Decoration::Patch);
            let is_patch = has_patch(c.inst.id) || has_patch(c.data_type(c.inst.id).innermost);
            vulkan!(c, "TessLevelInner-10880", is_patch, "{built_in:?} needs the decoration Patch");
        }
        _ => {}
    }
    Ok(())
}

/// What a mesh shader gives for each primitive.
fn check_primitives(c: &Check, entry: &EntryPoint, it: &Decorated) -> Outcome {
    let built_in = BuiltIn(it.value);
    let has_mode = |mode| c.entry_points.mode(entry, mode).is_some();
    let is_per_primitive = c.decorations.value_at(it.target, it.member, Decoration::PerPrimitiveEXT).is_some()
        || c.decorations.has(c.inst.id, Decoration::PerPrimitiveEXT);
    // Each has a VUID for what it needs, and one for the size of its array. The latter is one higher for a member.
    let indices = |mode, first| (has_mode(mode), first, first + 4, "the execution mode of its kind of primitive");
    let attribute =
        |decorated, sized| (is_per_primitive, decorated, sized + u16::from(it.member.is_some()), "PerPrimitiveEXT");
    let (holds, rule, size_rule, needed) = match built_in {
        BuiltIn::PrimitivePointIndicesEXT => indices(Mode::OutputPoints, 7042),
        BuiltIn::PrimitiveLineIndicesEXT => indices(Mode::OutputLinesEXT, 7048),
        BuiltIn::PrimitiveTriangleIndicesEXT => indices(Mode::OutputTrianglesEXT, 7054),
        BuiltIn::CullPrimitiveEXT => attribute(7038, 10589),
        BuiltIn::Layer => attribute(7039, 10593),
        BuiltIn::PrimitiveId => attribute(7040, 10596),
        BuiltIn::PrimitiveShadingRateKHR => attribute(7059, 10599),
        BuiltIn::ViewportIndex => attribute(7060, 10602),
        _ => return Ok(()),
    };
    vulkan!(c, &vuid(built_in, rule), holds, "{built_in:?} needs {needed}");
    let count = c.entry_points.mode(entry, Mode::OutputPrimitivesEXT).map_or(0, |operands| operands[0]);
    let ty = c.data_type(c.inst.id);
    vulkan!(
        c,
        &vuid(built_in, size_rule),
        ty.is_array() && ty.may_have(count),
        "the array must have an element for each of {count} primitives"
    );
    Ok(())
}
