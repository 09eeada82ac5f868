//! The capabilities for 8-bit and 16-bit numbers, which depend on what the finished code does with them.
//!
//! Merely loading, storing and converting them is covered by the storage capabilities.

use glissa_language::SpirvVersion;
use glissa_spirv::{Capability, Id, Instruction, Op, StorageClass};

use crate::shapes::{BFLOAT16, FLOAT8, FLOAT16, INT8, INT16};
use crate::{Lowerer, quirks};

const NARROW: u32 = INT8 | INT16 | FLOAT16 | BFLOAT16 | FLOAT8;

impl Lowerer<'_> {
    pub fn declare_arithmetic(&mut self, scalars: u32) {
        for (mask, capability) in [(INT8, Capability::Int8), (INT16, Capability::Int16), (FLOAT16, Capability::Float16)]
        {
            if scalars & mask != 0 {
                self.module.capability(capability);
            }
        }
    }

    pub fn declare_arithmetic_on(&mut self, ty: Id) {
        self.declare_arithmetic(self.scalars_in(ty));
    }

    pub fn declare_features(&mut self) {
        if !self.has_any_scalar(NARROW) {
            return;
        }
        let referenced =
            self.reference_types().fold(0, |scalars, pointer| scalars | self.scalars_in(self.contained(pointer, 0)));
        if referenced & INT8 != 0 {
            self.require_until(SpirvVersion::V1_5, Capability::StorageBuffer8BitAccess, "SPV_KHR_8bit_storage");
        }
        if referenced & (INT16 | FLOAT16) != 0 {
            self.require_until(SpirvVersion::V1_3, Capability::StorageBuffer16BitAccess, "SPV_KHR_16bit_storage");
        }
        let has_any =
            |capabilities: &[u32]| capabilities.iter().any(|&capability| self.module.has_capability(capability));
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
        let computed =
            self.module.code().fold(0, |scalars, instruction| scalars | self.computed_with(&instruction, convertible));
        self.declare_arithmetic(quirks::with_bfloat16_as_half(computed));
    }

    /// The component types that an instruction needs arithmetic for.
    fn computed_with(&self, instruction: &Instruction, convertible: u32) -> u32 {
        let types = || {
            [instruction.id]
                .into_iter()
                .chain(instruction.leading_ids().iter().copied())
                .filter_map(|id| self.module.result_type(id))
        };
        let numbers = |ty: Id| self.scalar_of(ty).map_or(0, |scalar| 1 << scalar as u32);
        let all = || types().fold(0, |scalars, ty| scalars | numbers(ty));
        match instruction.op {
            Op::Load | Op::Store => {
                let pointer = instruction.operands[0];
                let stored = match self.storage_class_of(pointer) {
                    _ if self.module.op(self.innermost(self.pointee_of(pointer))) == Op::TypeStruct => 0,
                    StorageClass::PhysicalStorageBuffer
                    | StorageClass::Uniform
                    | StorageClass::StorageBuffer
                    | StorageClass::PushConstant => NARROW,
                    StorageClass::Input | StorageClass::Output => INT16 | FLOAT16,
                    _ => 0,
                };
                quirks::with_float8_as_int8(self.scalars_in(self.pointee_of(pointer))) & !stored
            }
            Op::CopyObject => 0,
            Op::ExtInst => instruction.operands[2..]
                .iter()
                .filter_map(|&id| self.module.result_type(id))
                .fold(all(), |scalars, ty| scalars | numbers(ty)),
            Op::FConvert | Op::SConvert | Op::UConvert => all() & !convertible,
            Op::AccessChain => {
                types().filter(|&ty| self.module.op(ty) != Op::TypePointer).fold(0, |scalars, ty| scalars | numbers(ty))
            }
            _ => all(),
        }
    }
}
