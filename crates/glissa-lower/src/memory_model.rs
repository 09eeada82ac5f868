//! Chooses between GLSL's memory model and Vulkan's.

use glissa_builtins::{Form, Traits};
use glissa_ir::{Expr, ExprId, ExprKind, Flags, Ir, Modes, Type, Unit, VariableId};
use glissa_language::{Builtin, BuiltinTraits, Environment, SpirvVersion, Stage};
use glissa_spirv::{Capability, MemorySemantics, Scope};
use rustc_hash::FxHashSet;

use crate::code::memory::COHERENT;

/// The semantics that only the Vulkan model has.
pub const VULKAN_SEMANTICS: u32 = MemorySemantics::MakeAvailable
    | MemorySemantics::MakeVisible
    | MemorySemantics::OutputMemory
    | MemorySemantics::Volatile;

/// The model that the code is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// If all of the code is valid under the Vulkan model too, the module may still declare that one.
    Glsl,
    Vulkan,
}

/// Chooses the memory model. A stage that does not ask for Vulkan's still gets it if it mixes features of both models,
/// since its `Coherent` decorations and device scopes would otherwise be invalid.
pub fn choose(ir: &Ir, unit: &Unit) -> Model {
    if unit.layout.modes.contains(Modes::USE_VULKAN_MEMORY_MODEL) {
        return Model::Vulkan;
    }
    let is_declared = unit.layout.spirv_capabilities.contains(&Capability::VulkanMemoryModel);
    let asks = |it: Ordering| it.scopes.contains(&Some(Scope::QueueFamily)) || it.semantics & VULKAN_SEMANTICS != 0;
    // A quick test that ends the search for nearly every shader. It may see other stages' expressions too.
    let exprs = if unit.layout.modes.contains(Modes::SYNCHRONIZES) { ir.exprs.as_slice() } else { &[] };
    let calls = exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Builtin(..)));
    if !is_declared && !calls.filter_map(|call| ordering(ir, call)).any(asks) {
        return Model::Glsl;
    }
    // The exact test, on this stage's code alone.

    let code: Vec<&Expr> = ir.expressions_of(unit).map(|expr| &ir[expr]).collect();
    let orderings = || code.iter().filter_map(|expr| ordering(ir, expr));
    let needs_vulkan = is_declared || orderings().any(asks);
    let needs_glsl =
        || orderings().any(|it| it.scopes.contains(&Some(Scope::Device))) || has_coherence(ir, unit, &code);
    if needs_vulkan && needs_glsl() { Model::Vulkan } else { Model::Glsl }
}

/// The qualifiers that become `Coherent` under GLSL's model. That has no scopes, so the decoration stands for
/// `workgroupcoherent` and its like too.
pub fn coherent_flags(unit: &Unit) -> Flags {
    let is_scoped = unit.layout.modes.contains(Modes::SCOPED_COHERENCE);
    if is_scoped { COHERENT | Flags::NONPRIVATE } else { Flags::COHERENT | Flags::VOLATILE }
}

/// Whether the value of a built-in variable can change while an invocation runs.
pub fn is_volatile(builtin: Builtin, env: &Environment) -> bool {
    match builtin {
        Builtin::HelperInvocation => env.spirv_at_least(SpirvVersion::V1_6),
        Builtin::RayTmaxEXT => env.stage == Stage::Intersect,
        _ => builtin.has(BuiltinTraits::REPACKED) && env.stage.is_ray_tracing() && env.stage != Stage::AnyHit,
    }
}

/// The scopes and the semantics of an atomic operation or a barrier, as far as they are constant.
struct Ordering {
    scopes: [Option<u32>; 2],
    semantics: u32,
}

fn ordering(ir: &Ir, expr: &Expr) -> Option<Ordering> {
    let ExprKind::Builtin(builtin, arguments) = expr.kind else { return None };
    let lowering = glissa_builtins::lowering(builtin);
    let arguments = &ir.arguments[arguments];
    let implicit = |scope| Some(Ordering { scopes: [Some(scope), None], semantics: 0 });
    let (scopes, semantics) = match lowering.form {
        Form::Barrier => return implicit(lowering.codes[0]),
        Form::ScopedBarrier => arguments.split_at(arguments.len().checked_sub(2)?),
        Form::Atomic | Form::ImageAtomic => {
            // The memory is named by one argument, or by an image, coordinates and perhaps a sample.
            let image = ir.types.sampler_of(ir[*arguments.first()?].ty);
            let rest = &arguments[image.map_or(1, |image| 2 + usize::from(image.multisample))..];
            // A scope, then storage classes and semantics: one pair, or two for a compare-and-swap.
            let count = if lowering.has(Traits::COMPARES) { 5 } else { 3 };
            let Some(first) = rest.len().checked_sub(count) else { return implicit(Scope::Device) };
            rest[first..].split_at(1)
        }
        _ => return None,
    };
    let value = |&argument: &ExprId| {
        // A specialization constant counts as its default value.
        let default = if let ExprKind::Variable(id) = ir[argument].kind { ir[id].value? } else { argument };
        ir.constant_integer(default).map(|value| value as u32)
    };
    let semantics = semantics.iter().filter_map(value).fold(0, |all, bits| all | bits);
    Some(Ordering { scopes: [0, 1].map(|index| scopes.get(index).and_then(value)), semantics })
}

/// Whether a variable or member would be decorated `Coherent` or `Volatile`.
fn has_coherence(ir: &Ir, unit: &Unit, code: &[&Expr]) -> bool {
    let named = code.iter().filter_map(|expr| if let ExprKind::Variable(id) = expr.kind { Some(id) } else { None });
    let parameters = unit.functions.iter().flat_map(|&function| &ir[function].parameters);
    let variables: Vec<VariableId> = unit.globals.iter().chain(parameters).copied().chain(named).collect();
    let is_coherent = |qualifiers: &glissa_ir::Qualifiers| {
        qualifiers.has(coherent_flags(unit)) || qualifiers.builtin.is_some_and(|it| is_volatile(it, &unit.env))
    };
    // Collect every structure that those variables and expressions can reach, through references too.
    let mut pending: Vec<_> = variables.iter().map(|&id| ir[id].ty).chain(code.iter().map(|expr| expr.ty)).collect();
    let mut structs = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if let Type::Struct(id) | Type::Reference(id) = ir.types[ir.types.innermost(ty)]
            && structs.insert(id)
        {
            pending.extend(ir.types[id].members.iter().map(|member| member.ty));
        }
    }
    let members = structs.into_iter().flat_map(|id| &ir.types[id].members).map(|member| &member.qualifiers);
    variables.iter().map(|&id| &ir[id].qualifiers).chain(members).any(is_coherent)
}
