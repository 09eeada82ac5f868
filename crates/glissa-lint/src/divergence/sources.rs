//! The groups of invocations that must agree, what needs each, and what varies within each.

use std::cell::OnceCell;

use glissa_builtins::{BuiltinFunction, Effects, Form, Traits};
use glissa_ir::{
    BuiltinId, Constness, ExprId, ExprKind, Flags, Ir, Qualifiers, Storage, Type, TypeId, Variable, VariableId,
};
use glissa_language::{Builtin, Dim, Extension, Stage};
use glissa_source::{Code, Span};

use super::exposure::{conditional_code, is_exposed};
use crate::Program;
use crate::parts::Mask;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// All its invocations must reach a barrier.
    Workgroup,
    /// Four neighbouring fragments of one primitive give a derivative.
    Quad,
    /// The invocations of one draw, or one workgroup, may share the load of a descriptor.
    Draw,
}

impl Scope {
    pub fn code(self) -> Code {
        match self {
            Scope::Workgroup => Code::DivergentBarrier,
            Scope::Quad => Code::DivergentDerivative,
            Scope::Draw => Code::MissingNonuniform,
        }
    }
}

/// The scopes in which the shader may have a fault.
pub fn scopes_in(program: &Program) -> Vec<Scope> {
    let ir = program.ir;
    let unit = program.shader.unit;
    let allows_any_index = [Extension::NV_gpu_shader5, Extension::ARB_bindless_texture];
    let has_rule_for_indices = !allows_any_index.iter().any(|&it| unit.extensions.contains(it));
    let mut places: Vec<(Scope, Span)> = Vec::new();
    for expr in program.shader.expressions() {
        let scope = match ir[expr].kind {
            ExprKind::Builtin(id, list) => match unit.env.stage {
                Stage::Compute | Stage::Task | Stage::Mesh if is_barrier(ir, id, &ir.arguments[list]) => {
                    Scope::Workgroup
                }
                Stage::Fragment if derived(ir, id, &ir.arguments[list]).is_some() => Scope::Quad,
                _ => continue,
            },
            ExprKind::Index(base, index) if has_rule_for_indices && chooses_descriptor(ir, base, index) => Scope::Draw,
            _ => continue,
        };
        places.push((scope, ir[expr].span));
    }
    let conditional = OnceCell::new();
    let is_at_risk = |&scope: &Scope| {
        let own: Vec<Span> = places.iter().filter(|&&(of, _)| of == scope).map(|&(_, span)| span).collect();
        // An index can vary without any branch.
        !own.is_empty()
            && (scope == Scope::Draw || is_exposed(program, conditional.get_or_init(|| conditional_code(program)), own))
    };
    [Scope::Workgroup, Scope::Quad, Scope::Draw].into_iter().filter(is_at_risk).collect()
}

/// Whether a call waits for the whole workgroup.
pub fn is_barrier(ir: &Ir, id: BuiltinId, arguments: &[ExprId]) -> bool {
    /// The value of `gl_ScopeWorkgroup`.
    const WORKGROUP: i64 = 2;
    match BuiltinFunction::of(id) {
        BuiltinFunction::Barrier => true,
        BuiltinFunction::ControlBarrier => arguments.first().and_then(|&it| ir.constant_integer(it)) == Some(WORKGROUP),
        _ => false,
    }
}

/// The index of the argument whose derivative a call takes.
pub fn derived(ir: &Ir, id: BuiltinId, arguments: &[ExprId]) -> Option<usize> {
    let lowering = glissa_builtins::lowering(id);
    if lowering.has(Traits::DERIVATIVE) {
        return Some(0);
    }
    if !matches!(lowering.form, Form::Sample | Form::Query) || !lowering.effects.contains(Effects::CONVERGENT) {
        return None;
    }
    // A rectangle texture has one level, and so in practice has a shadow map.
    let sampler = ir.types.sampler_of(ir[*arguments.first()?].ty)?;
    (sampler.dim != Dim::Rect && !sampler.shadow).then_some(1)
}

/// Whether `base[index]` picks a descriptor at run time.
pub fn chooses_descriptor(ir: &Ir, base: ExprId, index: ExprId) -> bool {
    let ty = ir[base].ty;
    if ir[index].constness != Constness::Runtime || !ir.types.is_array(ty) {
        return false;
    }
    match ir.types[ir.types.innermost(ty)] {
        Type::Sampler(_) => true,
        Type::Struct(id) => ir.types[id].block.is_some_and(|block| block.storage.is_uniform_or_buffer()),
        _ => false,
    }
}

/// The components that vary, for a global that gets its value from outside the shader.
pub fn varying_input(program: &Program, scope: Scope, variable: VariableId) -> Mask {
    let Variable { ty, ref qualifiers, .. } = program.ir[variable];
    let varies = match qualifiers.storage {
        Storage::In => match qualifiers.builtin {
            Some(Builtin::LocalInvocationID | Builtin::GlobalInvocationID) => return wide_dimensions(program),
            Some(Builtin::LocalInvocationIndex) => wide_dimensions(program) != 0,
            Some(builtin) => builtin_varies(scope, builtin),
            None if scope == Scope::Quad => return interpolated(program, ty, qualifiers),
            None => true,
        },
        Storage::RayPayload
        | Storage::RayPayloadIn
        | Storage::HitAttribute
        | Storage::CallableData
        | Storage::CallableDataIn => true,
        _ => false,
    };
    if varies { program.parts.all(ty) } else { 0 }
}

/// The components of a fragment shader's input that can differ within a primitive.
fn interpolated(program: &Program, ty: TypeId, qualifiers: &Qualifiers) -> Mask {
    let is_smooth = |qualifiers: &Qualifiers| !qualifiers.has(Flags::FLAT | Flags::PER_PRIMITIVE);
    if program.ir.types.is_block(ty) && !program.ir.types.is_array(ty) {
        let smooth = program.parts.members(ty).filter(|(member, _)| is_smooth(&member.qualifiers));
        return smooth.fold(0, |all, (_, mask)| all | mask);
    }
    if is_smooth(qualifiers) { program.parts.all(ty) } else { 0 }
}

/// The dimensions in which the workgroup may have more than one invocation.
fn wide_dimensions(program: &Program) -> Mask {
    let layout = &program.shader.unit.layout;
    let is_wide = |&axis: &usize| layout.local_size[axis].unwrap_or(1) > 1 || layout.local_size_ids[axis].is_some();
    (0..3).filter(is_wide).fold(0, |mask, axis| mask | 1 << axis)
}

fn builtin_varies(scope: Scope, builtin: Builtin) -> bool {
    use Builtin::*;
    match builtin {
        WorkGroupID | NumWorkGroups | WorkGroupSize | NumSubgroups | SubgroupSize | SubGroupSizeARB | DrawID
        | DrawIDARB | BaseVertex | BaseVertexARB | BaseInstance | BaseInstanceARB | ViewIndex | ViewID_OVR
        | DeviceIndex | PatchVerticesIn | LaunchSizeEXT | LaunchSizeNV | NumSamples | MeshViewCountNV
        | MeshViewIndicesNV | WarpsPerSMNV | SMCountNV | CoreCountARM | CoreMaxIDARM | WarpMaxIDARM => false,
        // No hardware shares the load of a descriptor beyond a subgroup.
        SubgroupID | WarpIDNV | SMIDNV | WarpIDARM | CoreIDARM => scope == Scope::Workgroup,
        FrontFacing | PrimitiveID | Layer | ViewportIndex | SampleID | SamplePosition | ShadingRateEXT => {
            scope != Scope::Quad
        }
        _ => true,
    }
}

/// How the result of a built-in function varies.
pub enum Spread {
    Never,
    /// Each component varies if that of any argument does.
    ByComponent,
    WithArguments,
    Always,
}

pub fn spread(scope: Scope, id: BuiltinId) -> Spread {
    use BuiltinFunction::*;
    let lowering = glissa_builtins::lowering(id);
    match BuiltinFunction::of(id) {
        Min | Max | Clamp | Abs | Floor | Ceil | Fract | Mod => Spread::ByComponent,
        SubgroupElect | AtomicCounterIncrement | AtomicCounterDecrement => Spread::Always,
        AtomicLoad | AtomicCounter | ImageAtomicLoad => Spread::WithArguments,
        SubgroupBroadcast
        | SubgroupBroadcastFirst
        | SubgroupAny
        | SubgroupAll
        | SubgroupAllEqual
        | SubgroupBallot
        | ReadFirstInvocationARB
        | ReadInvocationARB
        | BallotARB
        | AnyInvocation
        | AllInvocations
        | AnyInvocationARB
        | AllInvocationsARB
        | SubgroupQuadBroadcast
        | SubgroupQuadAny
        | SubgroupQuadAll
            if scope != Scope::Workgroup =>
        {
            Spread::Never
        }
        // This is also the first step of a reduction over the workgroup, whose result is uniform.
        _ if lowering.has(Traits::REDUCE) && !lowering.has(Traits::PARTITIONED) => Spread::Never,
        _ if lowering.has(Traits::INCLUSIVE | Traits::EXCLUSIVE) => Spread::Always,
        _ if matches!(lowering.form, Form::Atomic | Form::ImageAtomic | Form::Subpass | Form::Clock) => Spread::Always,
        // Ray queries, hit objects and the like.
        _ if lowering.form == Form::Op && lowering.effects.contains(Effects::READS) => Spread::Always,
        _ => Spread::WithArguments,
    }
}
