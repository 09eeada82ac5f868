//! The globals that stay even if no code names them, since the pipeline or a tool relies on them.

use glissa_spirv::enumerants::{BuiltIn, Decoration, StorageClass};

use crate::{Decorated, ModeOperands, Module, Opcode, Shape, SourceInfo, Value, ValueKind, VariableId};

/// What stays, beyond what must.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    /// The resources that nothing uses.
    pub bindings: bool,
    /// All that an entry point lists.
    pub interface: bool,
    /// The specialization constants that nothing uses.
    pub spec_constants: bool,
}

/// The globals that stay, in the order in which they get their ids.
pub fn roots(module: &Module, keep: Keep) -> Vec<Value> {
    let mut roots = Vec::new();
    for entry_point in &module.preamble.entry_points {
        roots.push(entry_point.function.into());
        if keep.interface {
            roots.extend(entry_point.interface.iter().map(|&variable| Value::from(variable)));
        }
    }
    for mode in &module.preamble.modes {
        roots.push(mode.function.into());
        if let ModeOperands::Values(values) = &mode.operands {
            roots.extend(values);
        }
    }
    for source in &module.preamble.sources {
        if let SourceInfo::Source { file: Some(file), .. } = *source {
            roots.push(file.into());
        }
    }
    roots.extend(module.listed.iter().filter(|&&global| is_root(module, global, keep)));
    roots
}

fn is_root(module: &Module, global: Value, keep: Keep) -> bool {
    let has = |decoration| module.is_decorated(global, decoration);
    match global.kind() {
        // Debug information.
        ValueKind::Meta(_) => matches!(module.declared(global).op, Opcode::Core(op) if op.is_extended()),
        // The built-in one is the size of the workgroup.
        ValueKind::Constant(_) => has(Decoration::BuiltIn) || keep.spec_constants && has(Decoration::SpecId),
        ValueKind::Variable(_) if has(Decoration::LinkageAttributes) => true,
        ValueKind::Variable(variable) => match module[variable].class {
            StorageClass::Input => input_has_effect(module, variable),
            StorageClass::Private | StorageClass::Workgroup | StorageClass::PushConstant => false,
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer => {
                keep.bindings && (has(Decoration::Binding) || has(Decoration::DescriptorSet))
            }
            // Outputs, and payloads, which some instructions name by their locations.
            _ => true,
        },
        _ => false,
    }
}

/// Some inputs make the shader run for each sample, and some are passed on to the next stage, without being read.
fn input_has_effect(module: &Module, variable: VariableId) -> bool {
    let content = module[variable].content;
    // The members of a block have decorations of their own, and some stages have a block for each vertex.
    let block = if let Shape::Array { element, .. } = module[content].shape { element } else { content };
    let has_effect = |decorated: &Decorated| match decorated.decoration {
        Decoration::Sample | Decoration::PassthroughNV => true,
        Decoration::BuiltIn => {
            matches!(decorated.literal().map(BuiltIn), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
        }
        _ => false,
    };
    module.decorations_of(variable).iter().chain(module.decorations_of(block)).any(has_effect)
}
