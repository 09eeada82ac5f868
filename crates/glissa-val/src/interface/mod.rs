//! What a module shows to the outside: each entry point's variables, and the layouts of memory.

mod built_in_table;
mod built_ins;
mod layout;
mod locations;
mod offsets;

use glissa_spirv::enumerants::{Capability, Decoration, StorageClass as Storage};
use glissa_spirv::{Id, Op};
use rustc_hash::FxHashSet;

use crate::check::{Check, NO_VUID, Outcome, Place};
use crate::finding::Verdict;
use crate::form::Role;
use crate::module::{Contents, EntryPoint, Module, Stages};

/// How many functions, calls and variables the searches from all entry points may meet in any module, and how many more
/// for each of its words. Without a bound, many entry points over one large call graph would take quadratic time.
const FREE_STEPS: usize = 1 << 22;
const STEPS_PER_WORD: usize = 8;

pub fn check(module: &Module) {
    built_ins::check_types(module);
    layout::check(module);
    let most_steps = FREE_STEPS + STEPS_PER_WORD * module.view.words().len();
    let mut steps = 0;
    for entry in &module.entry_points.list {
        let Some(&function) = module.entry_points.functions.get(&entry.function) else { continue };
        let c = module.at(entry.inst);
        if steps > most_steps {
            let message = format_args!("cannot judge a module in which so many entry points share so many functions");
            c.report(Verdict::CannotJudge, NO_VUID, message);
            break;
        }
        let used = used_variables(&c, function, &mut steps);
        if interface(&c, entry, &used).is_err() {
            continue;
        }
        for &variable in &used {
            let _ = used_variable(&module.at_definition(variable).reached_from(entry.stage));
        }
        if module.is_vulkan() {
            locations::check(module, entry);
            built_ins::check_entry_point(module, entry, &used);
        }
    }
    for &function in module.entry_points.callees.iter().flatten() {
        let c = module.at_offset(module.view.functions()[function as usize].words.start);
        if module.entry_points.own_stages(c.inst.id).is_some() {
            c.error(format_args!("an entry point cannot be called"));
        }
    }
}

/// The global variables of the functions that an entry point reaches. The search also finds recursion, and adds its
/// work to `steps`.
fn used_variables(c: &Check, start: u32, steps: &mut usize) -> Vec<Id> {
    let mut variables = Vec::new();
    let mut seen = FxHashSet::from_iter([start]);
    let mut is_open = FxHashSet::from_iter([start]);
    let mut stack = vec![(start, c.entry_points.callees[start as usize].iter())];
    while let Some((function, callees)) = stack.last_mut() {
        *steps += 1;
        match callees.next() {
            Some(&callee) if seen.insert(callee) => {
                is_open.insert(callee);
                stack.push((callee, c.entry_points.callees[callee as usize].iter()));
            }
            Some(callee) if c.is_vulkan() && is_open.contains(callee) => {
                let at = c.at_offset(c.view.functions()[*callee as usize].words.start);
                at.report(Verdict::Error, "None-04634", format_args!("the function is recursive"));
            }
            Some(_) => {}
            None => {
                variables.extend(&c.uses[*function as usize].variables);
                is_open.remove(function);
                stack.pop();
            }
        }
    }
    *steps += variables.len();
    variables.sort_by_cached_key(|&id| id);
    variables.dedup();
    variables
}

/// The storage classes of which an entry point has at most one variable.
const SINGLE: [(Storage, &str); 5] = [
    (Storage::PushConstant, "OpEntryPoint-06674"),
    (Storage::IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"),
    (Storage::HitAttributeKHR, "HitAttributeKHR-04702"),
    (Storage::IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"),
    (Storage::TaskPayloadWorkgroupEXT, NO_VUID),
];

fn interface(c: &Check, entry: &EntryPoint, used: &[Id]) -> Outcome {
    // Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
    let belongs = |id| c.is_at_least_spirv(1, 4) || matches!(c.storage_of(id), Storage::Input | Storage::Output);
    let mut listed = FxHashSet::default();
    for &id in entry.interface {
        require!(c, c.facts(id).role == Role::GlobalVariable, "%{id} is no global variable");
        require!(c, belongs(id), "before SPIR-V 1.4, the interface has only inputs and outputs, and %{id} is neither");
        let is_new = listed.insert(id);
        require!(c, is_new || !c.is_at_least_spirv(1, 4), "the interface lists %{id} twice");
    }
    for &id in used {
        require!(
            c,
            listed.contains(&id) || !belongs(id),
            "the entry point uses %{id}, and its interface does not list it"
        );
    }
    storage_classes(c, [entry.interface, used].concat())?;
    entry.interface.iter().try_for_each(|&id| listed_variable(&c.at_definition(id), entry))
}

/// The rules for all of an entry point's variables in one storage class together.
fn storage_classes(c: &Check, mut variables: Vec<Id>) -> Outcome {
    variables.sort_by_cached_key(|&id| id);
    variables.dedup();
    let in_storage = |storage| variables.iter().filter(move |&&id| c.storage_of(id) == storage);
    for (storage, vuid) in SINGLE {
        if let Some(&second) = in_storage(storage).nth(1) {
            let may_be_many = storage == Storage::PushConstant && c.has(Capability::PushConstantBanksNV);
            vulkan!(
                c.at_definition(second),
                vuid,
                may_be_many,
                "an entry point has at most one variable in {storage:?} storage"
            );
        }
    }
    if c.has(Capability::WorkgroupMemoryExplicitLayoutKHR) {
        let shared = || in_storage(Storage::Workgroup);
        let blocks = shared().filter(|&&id| c.decorations.has(c.data_type(id).id, Decoration::Block)).count();
        require!(
            c,
            blocks == 0 || blocks == shared().count(),
            "either all variables in Workgroup storage are blocks, or none"
        );
        let is_aliased = |&id: &Id| c.decorations.has(id, Decoration::Aliased) || c.op(id) == Op::UntypedVariableKHR;
        require!(c, blocks <= 1 || shared().all(is_aliased), "several blocks in Workgroup storage must all be Aliased");
    }
    Ok(())
}

/// The stages that can use a storage class, and the VUID that says so.
fn stages_of(storage: Storage) -> (Stages, &'static str) {
    match storage {
        Storage::Output => (Stages::ALL.without(Stages::COMPUTE.or(Stages::RAY)), "None-04644"),
        Storage::Workgroup => (Stages::WITH_WORKGROUPS, "None-04645"),
        Storage::TileImageEXT => (Stages::FRAGMENT, "None-08720"),
        Storage::RayPayloadKHR => (Stages::TRACING, "RayPayloadKHR-04698"),
        Storage::IncomingRayPayloadKHR => (Stages::HIT.or(Stages::MISS), "IncomingRayPayloadKHR-04699"),
        Storage::HitAttributeKHR => (Stages::HIT.or(Stages::INTERSECTION), "HitAttributeKHR-04701"),
        Storage::CallableDataKHR => (Stages::TRACING.or(Stages::CALLABLE), "CallableDataKHR-04704"),
        Storage::IncomingCallableDataKHR => (Stages::CALLABLE, "IncomingCallableDataKHR-04705"),
        Storage::ShaderRecordBufferKHR => (Stages::RAY, "ShaderRecordBufferKHR-07119"),
        Storage::TaskPayloadWorkgroupEXT => (Stages::TASK_EXT.or(Stages::MESH_EXT), NO_VUID),
        Storage::HitObjectAttributeNV | Storage::HitObjectAttributeEXT => (Stages::TRACING, NO_VUID),
        _ => (Stages::ALL, NO_VUID),
    }
}

fn used_variable(c: &Check) -> Outcome {
    let id = c.inst.id;
    let storage = c.storage_of(id);
    let (stages, vuid) = stages_of(storage);
    if c.is_vulkan() || !matches!(storage, Storage::Output | Storage::Workgroup) {
        c.only_in(stages, vuid, "a variable in this storage")?;
    }
    if c.options.environment.is_opengl() && matches!(storage, Storage::Uniform | Storage::StorageBuffer) {
        let is_block = c.decorations.is_block(c.data_type(id).innermost);
        require!(c, !is_block || c.decorations.has(id, Decoration::Binding), "a block needs Binding");
    }
    Ok(())
}

/// The rules for inputs and outputs, but for their locations.
fn listed_variable(c: &Check, entry: &EntryPoint) -> Outcome {
    let id = c.inst.id;
    let storage = c.storage_of(id);
    let has = |decoration| c.decorations.has(id, decoration);
    let interpolates =
        [Decoration::Flat, Decoration::NoPerspective, Decoration::Sample, Decoration::Centroid].into_iter().any(has);
    let is_fragment = entry.stage == Stages::FRAGMENT;
    let data = c.data_type(id);
    match storage {
        Storage::Output if is_fragment => {
            vulkan!(c, "Flat-06201", !interpolates, "the output of a fragment shader is not interpolated");
        }
        Storage::Input if entry.stage == Stages::VERTEX => {
            vulkan!(c, "Flat-06202", !interpolates, "the input of a vertex shader is not interpolated");
        }
        Storage::Input if is_fragment => {
            let is_flat = has(Decoration::Flat) || has(Decoration::PerVertexKHR);
            let needs_flat = data.contains(Contents::NOT_INTERPOLATED);
            let is_allowed = is_flat || !needs_flat || !data.is_numeric();
            vulkan!(c, "Flat-04744", is_allowed, "an integer or a double that a fragment shader takes must be Flat");
        }
        _ => {}
    }
    if matches!(storage, Storage::Input | Storage::Output) {
        let has_offsets = c.decorations.has_anywhere(data.innermost, Decoration::Offset);
        let is_captured = storage == Storage::Output && c.has(Capability::TransformFeedback);
        let vuid = if storage == Storage::Input { "Offset-12509" } else { "Offset-04716" };
        let is_payload = c.decorations.has(id, Decoration::PerTaskNV)
            || c.decorations.has_anywhere(data.innermost, Decoration::PerTaskNV);
        vulkan!(
            c,
            vuid,
            is_captured || is_payload || !has_offsets,
            "only the members of an output for transform feedback have Offset"
        );
        let has_built_ins = c.decorations.has_built_in_members(data.innermost);
        let is_block = c.decorations.has(data.innermost, Decoration::Block);
        require!(c, is_block || !has_built_ins, "a structure of built-in variables needs Block");
    }
    if has(Decoration::PerVertexKHR) {
        vulkan!(c, "PerVertexKHR-06777", is_fragment, "PerVertexKHR is for the inputs of a fragment shader");
        advise!(c, vuid "Input-06778", data.is_array(), "a variable with PerVertexKHR is an array");
    }
    Ok(())
}

/// Whether an input or an output has an outer array, with an element for each vertex or primitive.
fn is_arrayed(module: &Module, variable: Id, stage: Stages) -> bool {
    let has = |decoration| {
        module.decorations.has(variable, decoration)
            || module.decorations.of_member(module.data_type(variable).innermost, 0, decoration).is_some()
    };
    let is_input = module.storage_of(variable) == Storage::Input;
    match stage {
        Stages::CONTROL => !has(Decoration::Patch),
        Stages::EVALUATION => is_input && !has(Decoration::Patch),
        Stages::GEOMETRY => is_input,
        Stages::FRAGMENT => is_input && has(Decoration::PerVertexKHR),
        Stages::MESH_NV | Stages::MESH_EXT => !is_input && !has(Decoration::PerTaskNV),
        _ => false,
    }
}
