//! A program's interface as JSON.

use glissa::reflect::{
    BlockMember, ConstantValue, InterfaceVariable, Reflection, Resource, SpecializationConstant, StageInterface,
};
use serde_json::{Value, json};

/// Fails if the reflection was cut short.
pub fn reflection(reflection: &Reflection) -> Result<Value, String> {
    if reflection.is_truncated {
        return Err(
            "the reflection would take more than 64 MiB, since each use of a structure lists all its members".into()
        );
    }
    Ok(json!({
        "resources": list(&reflection.resources, resource),
        "push_constants": list(&reflection.push_constants, resource),
        "specialization_constants": list(&reflection.specialization_constants, constant),
        "stages": list(&reflection.stages, stage),
    }))
}

fn list<T>(items: &[T], describe: fn(&T) -> Value) -> Value {
    items.iter().map(describe).collect()
}

fn resource(it: &Resource) -> Value {
    json!({
        "name": it.name, "type": it.type_name, "kind": format!("{:?}", it.kind),
        "set": it.set, "binding": it.binding, "location": it.location, "count": it.count,
        "min_count": it.min_count,
        "stages": list(&it.stages, |stage| stage.suffix().into()), "used": it.used,
        "size": it.size, "members": list(&it.members, member),
    })
}

fn member(it: &BlockMember) -> Value {
    json!({
        "name": it.name, "type": it.type_name, "offset": it.offset, "size": it.size,
        "array_strides": it.array_strides, "matrix_stride": it.matrix_stride, "row_major": it.row_major,
        "members": list(&it.members, member),
    })
}

fn constant(it: &SpecializationConstant) -> Value {
    let default: Value = match it.default {
        ConstantValue::Bool(value) => value.into(),
        ConstantValue::Int(value) => value.into(),
        ConstantValue::Uint(value) => value.into(),
        // JSON has no such numbers. These are the words that JavaScript and Python read as them.
        ConstantValue::Float(value) if !value.is_finite() => value.to_string().replace("inf", "Infinity").into(),
        ConstantValue::Float(value) => value.into(),
    };
    json!({"id": it.id, "name": it.name, "type": it.type_name, "default": default})
}

fn stage(it: &StageInterface) -> Value {
    json!({
        "stage": it.stage.suffix(), "inputs": list(&it.inputs, variable), "outputs": list(&it.outputs, variable),
        "workgroup_size": it.workgroup_size, "workgroup_size_ids": it.workgroup_size_ids,
    })
}

fn variable(it: &InterfaceVariable) -> Value {
    json!({"name": it.name, "type": it.type_name, "location": it.location, "component": it.component})
}
