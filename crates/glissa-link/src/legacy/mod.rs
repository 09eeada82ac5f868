//! Fits shaders that were analysed as an OpenGL driver reads them to the rules of SPIR-V.
//!
//! Fixed-function variables become ordinary ones, and whatever lacks a location or binding gets one.

mod builtins;
mod slots;

use glissa_ir::{Ir, Modes, Packing, Storage, Type, Unit, VariableId};
use glissa_language::{Dim, Extension, Opaque, SamplerKind, SpirvVersion};
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Span};

pub(crate) use self::builtins::replace_old_builtins;
pub(crate) use self::slots::assign_slots;
use crate::edit::requalify_block;
use crate::linker::Linker;

impl Linker<'_> {
    /// Gives `unit` the target of the compile.
    pub(crate) fn retarget(&mut self, unit: &mut Unit) {
        unit.env.target = self.options.target;
        check_extensions(self.diagnostics, unit);
        let modes = &mut unit.layout.modes;
        modes.set(Modes::USE_STORAGE_BUFFER, unit.env.spirv_at_least(SpirvVersion::V1_3));
        if unit.env.is_vulkan() {
            modes.insert(Modes::ORIGIN_UPPER_LEFT);
            if modes.contains(Modes::PIXEL_CENTER_INTEGER) {
                refuse(self.diagnostics, "Vulkan has no `pixel_center_integer`");
            }
            for &id in &unit.globals {
                check_vulkan_has(self.ir, self.names, self.diagnostics, id);
            }
        }
        for &id in &unit.globals {
            fix_packing(self.ir, id);
        }
    }
}

fn refuse(diagnostics: &mut Diagnostics, message: &str) {
    diagnostics.push(Diagnostic::new(Code::WrongTarget, Span::NONE, message));
}

/// With a target, analysis would have refused these.
fn check_extensions(diagnostics: &mut Diagnostics, unit: &Unit) {
    if unit.extensions.contains(Extension::ARB_bindless_texture) {
        refuse(diagnostics, "SPIR-V has no GL_ARB_bindless_texture");
    }
    if unit.extensions.contains(Extension::KHR_shader_subgroup_basic) && !unit.env.spirv_at_least(SpirvVersion::V1_3) {
        refuse(diagnostics, "subgroup operations need SPIR-V 1.3");
    }
}

fn check_vulkan_has(ir: &Ir, names: &Names, diagnostics: &mut Diagnostics, id: VariableId) {
    let is_foreign = |part| match part {
        Type::Sampler(sampler) => sampler.dim == Dim::Rect || sampler.kind == SamplerKind::Yuv,
        other => other == Type::Opaque(Opaque::AtomicUint),
    };
    let variable = &ir[id];
    if ir.types.contains(variable.ty, is_foreign) {
        let message = format!("Vulkan has no `{}`", ir.types.spell(variable.ty, names));
        diagnostics.push(Diagnostic::new(Code::WrongTarget, variable.span, message));
    }
}

/// `shared` and `packed` leave the offsets to the driver, and SPIR-V needs them stated.
fn fix_packing(ir: &mut Ir, id: VariableId) {
    let variable = &mut ir.variables[id];
    if let Some(block) = ir.types.struct_id(variable.ty)
        && matches!(variable.qualifiers.packing, Some(Packing::Shared | Packing::Packed))
    {
        let is_buffer = variable.qualifiers.storage == Storage::Buffer;
        variable.qualifiers.packing = Some(if is_buffer { Packing::Std430 } else { Packing::Std140 });
        requalify_block(&mut ir.types, block, variable.qualifiers);
    }
}
