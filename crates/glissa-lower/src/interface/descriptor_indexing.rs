//! The capabilities that it takes to choose a descriptor from an array at run time.

use glissa_ir::{Expr, ExprFlags, ExprId, ExprKind, Ir, Storage, Type, TypeId, Types, VariableId};
use glissa_language::{Dim, Extension, SamplerKind, SpirvVersion};
use glissa_spirv::Capability;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Module;

/// What an array of one kind of descriptor needs, for each kind of index.
struct Needs {
    nonuniform: u32,
    /// For an index that is the same in all invocations. The `Shader` capability covers most kinds.
    dynamic: Option<u32>,
}

fn needs_of(types: &Types, array: TypeId) -> Option<Needs> {
    use Capability as C;
    let (nonuniform, dynamic) = match types[types.innermost(array)] {
        Type::Sampler(sampler) => match (sampler.kind, sampler.dim) {
            (SamplerKind::Subpass, _) => {
                (C::InputAttachmentArrayNonUniformIndexing, Some(C::InputAttachmentArrayDynamicIndexing))
            }
            (SamplerKind::Image, Dim::Buffer) => {
                (C::StorageTexelBufferArrayNonUniformIndexing, Some(C::StorageTexelBufferArrayDynamicIndexing))
            }
            (_, Dim::Buffer) => {
                (C::UniformTexelBufferArrayNonUniformIndexing, Some(C::UniformTexelBufferArrayDynamicIndexing))
            }
            (SamplerKind::Image, _) => (C::StorageImageArrayNonUniformIndexing, None),
            (SamplerKind::Attachment, _) => return None,
            _ => (C::SampledImageArrayNonUniformIndexing, None),
        },
        Type::Struct(id) => match types[id].block.map(|block| block.storage) {
            Some(Storage::Buffer) => (C::StorageBufferArrayNonUniformIndexing, None),
            Some(Storage::Uniform) => (C::UniformBufferArrayNonUniformIndexing, None),
            _ => return None,
        },
        _ => return None,
    };
    Some(Needs { nonuniform, dynamic })
}

fn require(module: &mut Module, capability: u32) {
    module.require_until(SpirvVersion::V1_5, capability, "SPV_EXT_descriptor_indexing");
}

/// For an index that is not constant, into an array of any type.
pub fn declare_index(module: &mut Module, array: TypeId, index: &Expr) {
    let Some(needs) = needs_of(&module.input.ir.types, array) else { return };
    if index.flags.contains(ExprFlags::NONUNIFORM) {
        require(module, needs.nonuniform);
    } else if let Some(capability) = needs.dynamic {
        require(module, capability);
    }
}

/// For the handles that are marked after they are chosen, as in `nonuniformEXT(sampler2D(maps[i], s))`.
///
/// The index may stand in a caller, so this looks at the whole stage. glslang declares nothing for them.
pub fn declare_marked_handles(module: &mut Module) {
    let ir = module.input.ir;
    let unit = module.input.unit;
    // With descriptor heaps, every access counts as non-uniform.
    if !unit.extensions.contains(Extension::EXT_nonuniform_qualifier)
        || unit.extensions.contains(Extension::EXT_descriptor_heap)
    {
        return;
    }
    // Find the marked handles, and the handles that are passed for each parameter.

    let mut pending = Vec::new();
    let mut passed: FxHashMap<VariableId, Vec<ExprId>> = FxHashMap::default();
    for expr in ir.expressions_of(unit) {
        if ir[expr].flags.contains(ExprFlags::NONUNIFORM) && is_handle(ir, expr) {
            pending.push(expr);
        }
        if let ExprKind::Call(function, arguments) = ir[expr].kind {
            for (&argument, &parameter) in ir.arguments[arguments].iter().zip(&ir[function].parameters) {
                if is_handle(ir, argument) {
                    passed.entry(parameter).or_default().push(argument);
                }
            }
        }
    }

    // Follow each marked handle back to the arrays that it can come from.
    let mut seen = FxHashSet::default();
    while let Some(handle) = pending.pop() {
        if !seen.insert(handle) {
            continue;
        }
        match ir[handle].kind {
            ExprKind::Variable(parameter) => pending.extend(passed.remove(&parameter).unwrap_or_default()),
            ExprKind::Index(array, index) => {
                if let (Some(needs), None) = (needs_of(&ir.types, ir[array].ty), ir.constant(index)) {
                    require(module, needs.nonuniform);
                }
                pending.push(array);
            }
            _ => pending.extend(ir.operands(handle).filter(|&operand| is_handle(ir, operand))),
        }
    }
}

/// Whether it is a sampler or an image, or an array of them.
fn is_handle(ir: &Ir, expr: ExprId) -> bool {
    matches!(ir.types[ir.types.innermost(ir[expr].ty)], Type::Sampler(_))
}
