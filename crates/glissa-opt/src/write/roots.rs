//! The globals that stay even if no code names them, since the pipeline or a tool relies on them.

use glissa_spirv::{BuiltIn, Decoration, Op, StorageClass};

use crate::Options;
use crate::ir::{Inst, Module, Value};
use crate::read::interface_start;

/// Whether a word of an instruction of the preamble is an id that must stay.
pub fn is_id(op: Op, index: usize) -> bool {
    matches!(
        (op, index),
        (Op::EntryPoint, 1) | (Op::ExecutionMode, 0) | (Op::ExecutionModeId, 0 | 2..) | (Op::Source, 2)
    )
}

pub fn roots(module: &Module, options: &Options) -> Vec<Value> {
    let mut roots = Vec::new();
    for &offset in &module.preamble {
        let (op, words) = module.input_at(offset as usize);
        let interface =
            if op == Op::EntryPoint && options.preserve_interface { interface_start(words) } else { words.len() };
        let ids = words.iter().enumerate().filter(|row| is_id(op, row.0) || row.0 >= interface);
        roots.extend(ids.map(|row| module.named_by(*row.1)));
    }
    roots.extend(module.order.iter().filter(|&&global| is_root(module, global, options)));
    roots
}

fn is_root(module: &Module, global: Value, options: &Options) -> bool {
    let (inst, operands) = module.global(global);
    let has = |decoration| module.is_decorated(global, decoration);
    match inst.op {
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => true,
        Op::Variable | Op::UntypedVariableKHR => match operands[0].0 {
            _ if has(Decoration::LinkageAttributes) => true,
            StorageClass::Input => input_has_effect(module, global),
            StorageClass::Private | StorageClass::Workgroup | StorageClass::PushConstant => false,
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer => {
                options.preserve_bindings && (has(Decoration::Binding) || has(Decoration::DescriptorSet))
            }
            // Outputs, and payloads, which some instructions name by their locations.
            _ => true,
        },
        _ if inst.ty.is_some() && inst.marks.has_others() => {
            has(Decoration::BuiltIn) || options.preserve_spec_constants && has(Decoration::SpecId)
        }
        _ => false,
    }
}

/// Some inputs make the shader run for each sample, and some are passed on to the next stage, without being read.
fn input_has_effect(module: &Module, variable: Value) -> bool {
    let mut ty = module.pointee(module.global(variable).0.ty);
    if let (Inst { op: Op::TypeArray, .. }, &[element, _]) = module.global(ty) {
        ty = element;
    }
    module.decorations(variable).chain(module.decorations(ty)).any(|decoration| {
        matches!(
            decoration,
            [Decoration::Sample | Decoration::PassthroughNV]
                | [Decoration::BuiltIn, BuiltIn::SampleId | BuiltIn::SamplePosition]
        )
    })
}
