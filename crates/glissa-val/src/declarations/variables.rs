//! The declarations of variables: what each storage class can hold.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, Decoration, Dim, StorageClass as Storage};

use crate::check::{Check, Outcome};
use crate::code::Image;
use crate::form::Role;
use crate::module::{Contents, Type};
use crate::options::Relaxation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Global,
    Function,
}

pub fn variable(c: &Check, scope: Scope) -> Outcome {
    let pointer = c.result_type();
    let storage = Storage(c.operand(0));
    let is_untyped = c.inst.op == Op::UntypedVariableKHR;
    c.result_is(if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer })?;
    require!(c, pointer.storage == storage, "the storage class must be that of the result type");
    require!(
        c,
        (storage == Storage::Function) == (scope == Scope::Function),
        "the variables in a function, and only those, have Function storage"
    );
    require!(
        c,
        !matches!(storage, Storage::Generic | Storage::PhysicalStorageBuffer),
        "no variable has {storage:?} storage"
    );

    let data = c.data_type(c.inst.id);
    if is_untyped && !c.has_operand(1) {
        vulkan!(c, "OpUntypedVariableKHR-11167", storage == Storage::UniformConstant, "the variable needs a data type");
        let is_heap = c.decorations.has(c.inst.id, Decoration::BuiltIn);
        vulkan!(c, "OpUntypedVariableKHR-11347", is_heap, "only a heap has no data type");
        require!(
            c,
            !matches!(storage, Storage::Function | Storage::Private | Storage::Workgroup),
            "the variable needs a data type"
        );
        return Ok(());
    }
    require!(c, data.is_data(), "a variable must hold a type of data");
    let initializer = if is_untyped { 2 } else { 1 };
    if c.has_operand(initializer) {
        check_initializer(c, initializer, storage, data)?;
    }
    // Most variables are local numbers, which no rule below is about.
    if storage == Storage::Function && data.width == 32 {
        return Ok(());
    }
    contents(c, storage, data)?;
    needless_layout(c, storage, data)?;
    narrow_types(c, storage, data)?;
    if scope == Scope::Global {
        resource(c, storage, data)?;
    }
    Ok(())
}

fn check_initializer(c: &Check, index: usize, storage: Storage, data: &Type) -> Outcome {
    let value = c.operand(index);
    let is_static = c.is_constant(value) || c.facts(value).role == Role::GlobalVariable;
    require!(c, is_static, "an initializer is a constant or a global variable");
    require!(c, c.type_of(value) == data, "the initializer must have the type that the variable holds");
    let is_allowed = matches!(storage, Storage::Output | Storage::Private | Storage::Function | Storage::Workgroup);
    vulkan!(c, "OpVariable-04651", is_allowed, "a variable in {storage:?} storage has no initializer");
    let is_never_allowed = matches!(storage, Storage::Input | Storage::PushConstant | Storage::TaskPayloadWorkgroupEXT);
    require!(c, !is_never_allowed, "a variable in {storage:?} storage has no initializer");
    let is_null = c.op(value) == Op::ConstantNull;
    vulkan!(c, "OpVariable-04734", storage != Storage::Workgroup || is_null, "shared memory can only start as null");
    Ok(())
}

fn contents(c: &Check, storage: Storage, data: &Type) -> Outcome {
    let is_private = matches!(storage, Storage::Function | Storage::Private);
    let is_interface = matches!(storage, Storage::Input | Storage::Output);
    if data.contains(Contents::BOOL) {
        let is_built_in = c.decorations.has(c.inst.id, Decoration::BuiltIn)
            || c.decorations.has_anywhere(c.innermost(data).id, Decoration::BuiltIn);
        vulkan!(c, "Input-07290", !is_interface || is_built_in, "only a built-in input or output can be a Boolean");
        let is_seen_outside = matches!(storage, Storage::Uniform | Storage::StorageBuffer | Storage::PushConstant)
            || matches!(storage, Storage::ShaderRecordBufferKHR | Storage::AtomicCounter | Storage::Image)
            || is_interface && !is_built_in;
        require!(c, !is_seen_outside, "a Boolean has no size, so {storage:?} storage cannot hold one");
    }
    if data.contains(Contents::LOGICAL_POINTER) && !c.relaxes(Relaxation::LogicalPointer) {
        held_pointer(c, storage, c.innermost(data))?;
    }
    if data.contains(Contents::COOPERATIVE_MATRIX) {
        require!(c, is_private, "only Function and Private storage can hold a cooperative matrix");
    }
    if data.contains(Contents::LONG_VECTOR) {
        let is_buffer = matches!(storage, Storage::Uniform | Storage::StorageBuffer | Storage::PushConstant);
        let is_allowed =
            is_private || is_buffer || matches!(storage, Storage::Workgroup | Storage::ShaderRecordBufferKHR);
        vulkan!(c, "Type-12297", is_allowed, "{storage:?} storage cannot hold a vector of more than 4 components");
    }
    let has_invariant_member = c.decorations.has_anywhere(data.innermost, Decoration::Invariant);
    vulkan!(
        c,
        "Invariant-04677",
        is_interface || !has_invariant_member,
        "only the members of inputs and outputs are Invariant"
    );
    if is_interface {
        input_or_output(c, data)?;
    }
    if data.contains(Contents::RUNTIME_ARRAY) {
        runtime_array(c, storage, data)?;
    }
    Ok(())
}

fn held_pointer(c: &Check, storage: Storage, held: &Type) -> Outcome {
    let is_variable_pointer = match held.storage {
        Storage::StorageBuffer => c.has(Capability::VariablePointersStorageBuffer),
        Storage::Workgroup => c.has(Capability::VariablePointers),
        _ => !held.is_pointer() && c.has(Capability::VariablePointersStorageBuffer),
    };
    let is_physical = held.is_pointer() && !c.is_logical_pointer(held);
    require!(c, is_physical || is_variable_pointer, "a variable can hold no logical pointer but a variable pointer");
    let is_private = matches!(storage, Storage::Function | Storage::Private);
    require!(c, is_physical || is_private, "only Function and Private storage can hold a logical pointer");
    Ok(())
}

fn input_or_output(c: &Check, data: &Type) -> Outcome {
    let has_built_ins = c.decorations.has_built_in_members(data.innermost);
    let is_placed = c.decorations.has(c.inst.id, Decoration::Location);
    vulkan!(c, "Location-04915", !(has_built_ins && is_placed), "a block of built-in variables has no Location");
    let is_ieee = !data.contains(Contents::ENCODED_FLOAT);
    vulkan!(c, "OpTypeFloat-10370", is_ieee, "inputs and outputs hold IEEE floats only");
    vulkan!(c, "Input-09557", !data.contains(Contents::PHYSICAL_POINTER), "an input or output cannot hold a pointer");
    Ok(())
}

fn needless_layout(c: &Check, storage: Storage, data: &Type) -> Outcome {
    let may_have_layout = match storage {
        Storage::UniformConstant => c.has(Capability::DescriptorHeapEXT),
        Storage::Workgroup => {
            c.has(Capability::WorkgroupMemoryExplicitLayoutKHR) && c.decorations.has(data.id, Decoration::Block)
        }
        Storage::Function | Storage::Private => !c.is_at_least_spirv(1, 5),
        _ => true,
    };
    let has_layout = data.contains(Contents::EXPLICIT_LAYOUT.or(Contents::BLOCK));
    vulkan!(
        c,
        "None-10684",
        may_have_layout || !has_layout,
        "a type in {storage:?} storage cannot have an explicit layout"
    );
    Ok(())
}

fn runtime_array(c: &Check, storage: Storage, data: &Type) -> Outcome {
    let vuid = "OpTypeRuntimeArray-04680";
    if data.op == Op::TypeRuntimeArray {
        vulkan!(
            c,
            vuid,
            c.has(Capability::RuntimeDescriptorArray),
            "this array needs the capability RuntimeDescriptorArray"
        );
        let is_descriptor = matches!(storage, Storage::StorageBuffer | Storage::Uniform | Storage::UniformConstant);
        vulkan!(c, vuid, is_descriptor, "a variable in {storage:?} storage cannot be a run-time array");
    }
    if c.innermost(data).contains(Contents::RUNTIME_ARRAY) {
        let is_buffer = matches!(storage, Storage::StorageBuffer | Storage::Uniform | Storage::NodePayloadAMDX);
        vulkan!(c, vuid, is_buffer, "{storage:?} storage cannot hold a run-time array");
    }
    Ok(())
}

/// Without `Int8`, `Int16` or `Float16`, each storage class has its own capability for that type.
fn narrow_types(c: &Check, storage: Storage, data: &Type) -> Outcome {
    let lacks = |contents, capability| data.contains(contents) && !c.has(capability);
    let is_storage_block = c.decorations.has(c.innermost(data).id, Decoration::BufferBlock);
    if lacks(Contents::INT16, Capability::Int16) || lacks(Contents::FLOAT16, Capability::Float16) {
        let capability = match storage {
            Storage::StorageBuffer => Capability::StorageBuffer16BitAccess,
            Storage::Uniform if is_storage_block => Capability::StorageBuffer16BitAccess,
            Storage::Uniform => Capability::UniformAndStorageBuffer16BitAccess,
            Storage::PushConstant => Capability::StoragePushConstant16,
            Storage::Input | Storage::Output => Capability::StorageInputOutput16,
            Storage::Workgroup => Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            _ if lacks(Contents::INT16, Capability::Int16) => Capability::Int16,
            _ => Capability::Float16,
        };
        c.needs(capability, "a 16-bit type in this storage")?;
    }
    if lacks(Contents::INT8, Capability::Int8) {
        let capability = match storage {
            Storage::StorageBuffer => Capability::StorageBuffer8BitAccess,
            Storage::Uniform if is_storage_block => Capability::StorageBuffer8BitAccess,
            Storage::Uniform => Capability::UniformAndStorageBuffer8BitAccess,
            Storage::PushConstant => Capability::StoragePushConstant8,
            Storage::Workgroup => Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            _ => Capability::Int8,
        };
        c.needs(capability, "an 8-bit type in this storage")?;
    }
    Ok(())
}

/// The types of the variables that descriptors and push constants back.
fn resource(c: &Check, storage: Storage, data: &Type) -> Outcome {
    let one = if data.is_array() { c.element(data) } else { data };
    let has = |decoration| c.decorations.has(one.id, decoration);
    match storage {
        Storage::UniformConstant => {
            let is_heap = c.inst.op == Op::UntypedVariableKHR;
            vulkan!(
                c,
                "UniformConstant-04655",
                one.is_handle() || is_heap,
                "the variable must be a handle, or an array of them"
            );
        }
        Storage::Uniform | Storage::StorageBuffer => {
            vulkan!(c, "Uniform-06807", one.op == Op::TypeStruct, "a buffer is a structure, or an array of them");
            if storage == Storage::Uniform {
                let is_block = has(Decoration::Block) || has(Decoration::BufferBlock);
                vulkan!(c, "Uniform-06676", is_block, "the structure needs Block or BufferBlock");
            } else {
                vulkan!(c, "PushConstant-06675", has(Decoration::Block), "the structure needs Block");
            }
        }
        Storage::PushConstant => {
            vulkan!(c, "PushConstant-06808", data.op == Op::TypeStruct, "push constants are a structure");
            vulkan!(c, "PushConstant-06675", has(Decoration::Block), "the structure needs Block");
        }
        Storage::TileAttachmentQCOM => {
            let has = |decoration| c.decorations.has(c.inst.id, decoration);
            let is_bound = has(Decoration::DescriptorSet) && has(Decoration::Binding);
            vulkan!(c, "TileAttachmentQCOM-10695", is_bound, "a tile attachment needs DescriptorSet and Binding");
            if let Some(image) = Image::of(c, one) {
                let is_flat = image.dim == Dim::Dim2D;
                vulkan!(c, "OpTypeImage-10693", is_flat, "a tile attachment has two dimensions");
            }
        }
        _ => {}
    }
    if matches!(storage, Storage::UniformConstant | Storage::Uniform | Storage::StorageBuffer) {
        let has = |decoration| c.decorations.has(c.inst.id, decoration);
        let is_bound = has(Decoration::DescriptorSet) && has(Decoration::Binding) || has(Decoration::BuiltIn);
        vulkan!(c, "UniformConstant-06677", is_bound, "a resource needs DescriptorSet and Binding");
    }
    Ok(())
}
