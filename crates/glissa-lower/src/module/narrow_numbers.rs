//! The capabilities for 8-bit and 16-bit numbers, which depend on what the finished code does with them.
//!
//! Merely loading, storing and converting them is covered by the storage capabilities.

use glissa_language::SpirvVersion;
use glissa_spirv::{Capability, Id, Instruction, Op, StorageClass};

use crate::module::Module;
use crate::module::shapes::{BFLOAT16, FLOAT8, FLOAT16, INT8, INT16};
use crate::quirks;

const NARROW: u32 = INT8 | INT16 | FLOAT16 | BFLOAT16 | FLOAT8;

pub fn declare_capabilities(module: &mut Module) {
    if !module.has_any_scalar(NARROW) {
        return;
    }
    // Buffer references have no variable that would declare the storage capabilities for what they point at.
    let referenced =
        module.reference_types().fold(0, |scalars, pointer| scalars | module.scalars_in(module.contained(pointer, 0)));
    if referenced & INT8 != 0 {
        module.require_until(SpirvVersion::V1_5, Capability::StorageBuffer8BitAccess, "SPV_KHR_8bit_storage");
    }
    if referenced & (INT16 | FLOAT16) != 0 {
        module.require_until(SpirvVersion::V1_3, Capability::StorageBuffer16BitAccess, "SPV_KHR_16bit_storage");
    }
    // With a storage capability, a conversion of that width needs no arithmetic capability.
    let has_any = |capabilities: &[u32]| capabilities.iter().any(|&capability| module.has_capability(capability));
    let stores_8 = has_any(&[
        Capability::StorageBuffer8BitAccess,
        Capability::UniformAndStorageBuffer8BitAccess,
        Capability::StoragePushConstant8,
    ]);
    let stores_16 = has_any(&[
        Capability::StorageBuffer16BitAccess,
        Capability::UniformAndStorageBuffer16BitAccess,
        Capability::StoragePushConstant16,
        Capability::StorageInputOutput16,
    ]);
    let convertible = if stores_8 { INT8 } else { 0 } | if stores_16 { INT16 | FLOAT16 } else { 0 } | BFLOAT16;
    // Any other use in the code does.
    let computed =
        module.code().fold(0, |scalars, instruction| scalars | computed_with(module, &instruction, convertible));
    module.declare_arithmetic(quirks::with_bfloat16_as_half(computed));
}

/// The component types that an instruction needs arithmetic for.
fn computed_with(module: &Module, instruction: &Instruction, convertible: u32) -> u32 {
    let types = || {
        [instruction.id]
            .into_iter()
            .chain(instruction.leading_ids().iter().copied())
            .filter_map(|id| module.result_type(id))
    };
    let numbers = |ty: Id| module.scalar_of(ty).map_or(0, |scalar| 1 << scalar as u32);
    let all = || types().fold(0, |scalars, ty| scalars | numbers(ty));
    match instruction.op {
        Op::Load | Op::Store => {
            let pointer = instruction.operands[0];
            // The widths that this storage class can load and store without the arithmetic capability.
            let stored = match module.storage_class_of(pointer) {
                _ if module.op(module.innermost(module.pointee_of(pointer))) == Op::TypeStruct => 0,
                StorageClass::PhysicalStorageBuffer
                | StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant => NARROW,
                StorageClass::Input | StorageClass::Output => INT16 | FLOAT16,
                _ => 0,
            };
            quirks::with_float8_as_int8(module.scalars_in(module.pointee_of(pointer))) & !stored
        }
        Op::CopyObject => 0,
        // The arguments follow the set and the instruction's number.
        Op::ExtInst => instruction.operands[2..]
            .iter()
            .filter_map(|&id| module.result_type(id))
            .fold(all(), |scalars, ty| scalars | numbers(ty)),
        Op::FConvert | Op::SConvert | Op::UConvert => all() & !convertible,
        Op::AccessChain => {
            types().filter(|&ty| module.op(ty) != Op::TypePointer).fold(0, |scalars, ty| scalars | numbers(ty))
        }
        _ => all(),
    }
}
