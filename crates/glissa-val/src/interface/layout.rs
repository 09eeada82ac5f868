//! Which types must have an explicit layout, and by which rules.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, Decoration, StorageClass as Storage};

use super::offsets::{self, Rules};
use crate::module::{Module, Type};
use crate::options::Relaxation;

pub fn check(module: &Module) {
    let mut roots: Vec<(Rules, &Type)> = Vec::new();
    let mut add = |storage, data| {
        let data = without_descriptor_array(module, storage, data);
        roots.extend(rules(module, storage, data).map(|rules| (rules, data)));
    };
    for pointer in module.types().iter().filter(|ty| ty.op == Op::TypePointer) {
        let pointee = module.element(pointer);
        // No variable stands for the memory behind an address or a descriptor in a heap.
        let may_be_in_heap = module.has(Capability::DescriptorHeapEXT) && module.decorations.is_block(pointee.id);
        if pointer.storage == Storage::PhysicalStorageBuffer || may_be_in_heap {
            add(pointer.storage, pointee);
        }
    }
    for variable in module.view.declarations().filter(|inst| module.is_variable(inst.id)) {
        add(module.storage_of(variable.id), module.data_type(variable.id));
    }
    if module.has(Capability::UntypedPointersKHR) {
        for chain in module.view.instructions().filter(|inst| has_base_type(inst.op)) {
            let &[base_type, base, ..] = chain.operands else { continue };
            let storage = module.type_of(base).storage;
            // A heap of descriptors is laid out as a storage buffer is.
            let is_heap = storage == Storage::UniformConstant && module.decorations.has(base, Decoration::BuiltIn);
            add(if is_heap { Storage::StorageBuffer } else { storage }, module.ty(base_type));
        }
    }
    for rules in [Rules::Scalar, Rules::Base, Rules::Extended] {
        let mut roots = roots.iter().filter(|&&(own, _)| own == rules).map(|&(_, ty)| ty).peekable();
        if roots.peek().is_some() {
            offsets::check(module, rules, roots);
        }
    }
}

/// Whether an instruction starts with an untyped pointer's type of data, and then that pointer.
fn has_base_type(op: Op) -> bool {
    matches!(
        op,
        Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR
    )
}

fn without_descriptor_array<'a>(module: &'a Module, storage: Storage, data: &'a Type) -> &'a Type {
    let is_block = module.decorations.is_block(data.innermost);
    if is_block && storage != Storage::PhysicalStorageBuffer { module.innermost(data) } else { data }
}

/// `None` if the type needs no layout there.
fn rules(module: &Module, storage: Storage, data: &Type) -> Option<Rules> {
    let is_block = module.decorations.has(data.id, Decoration::Block);
    let is_scalar = module.relaxes(Relaxation::ScalarBlockLayout);
    Some(match storage {
        Storage::Workgroup if !is_block => return None,
        Storage::Workgroup if module.relaxes(Relaxation::WorkgroupScalarBlockLayout) => Rules::Scalar,
        Storage::Workgroup => Rules::Base,
        Storage::Uniform if is_block && !is_scalar && !module.relaxes(Relaxation::UniformBufferStandardLayout) => {
            Rules::Extended
        }
        Storage::Uniform | Storage::StorageBuffer | Storage::PushConstant | Storage::PhysicalStorageBuffer => {
            if is_scalar {
                Rules::Scalar
            } else {
                Rules::Base
            }
        }
        _ => return None,
    })
}
