//! What a pipeline needs to know of a shader in WGSL, in the forms that WebGPU's calls take.

use glissa::wgsl::{Binding, BindingKind, Wgsl};
use serde_json::{Value, json};

/// Each of `groups` is an argument for `createBindGroupLayout`, which ignores the keys that it does not know.
pub fn webgpu(wgsl: &Wgsl) -> Value {
    json!({
        "entryPoint": wgsl.entry_point,
        "requiredFeatures": wgsl.features,
        "groups": wgsl.bindings.chunk_by(|a, b| a.group == b.group).map(group).collect::<Value>(),
    })
}

fn group(members: &[Binding]) -> Value {
    json!({"group": members[0].group, "entries": members.iter().map(entry).collect::<Value>()})
}

fn entry(binding: &Binding) -> Value {
    let mut entry = json!({"name": binding.name, "binding": binding.binding, "visibility": binding.visibility});
    match binding.kind {
        BindingKind::Buffer { ty, min_binding_size } => {
            entry["buffer"] = json!({"type": ty, "minBindingSize": min_binding_size});
        }
        BindingKind::Sampler { ty } => entry["sampler"] = json!({"type": ty}),
        BindingKind::Texture { sample_type, view_dimension, multisampled } => {
            entry["texture"] =
                json!({"sampleType": sample_type, "viewDimension": view_dimension, "multisampled": multisampled});
        }
        BindingKind::StorageTexture { access, format, view_dimension } => {
            entry["storageTexture"] = json!({"access": access, "format": format, "viewDimension": view_dimension});
        }
    }
    entry
}
