//! Turns separate textures and samplers into combined samplers.

use glissa_ir::{Expr, ExprId, ExprKind, Ir, Type, TypeId, Types, Unit, VariableId};
use glissa_language::{Sampler, SamplerKind};

/// `ty`, with a combined sampler in place of a texture.
fn combined(types: &mut Types, ty: TypeId) -> TypeId {
    let changed = match types[ty] {
        Type::Array(element, length) => Type::Array(combined(types, element), length),
        Type::Sampler(sampler) if sampler.kind == SamplerKind::Texture => {
            Type::Sampler(Sampler { kind: SamplerKind::Combined, ..sampler })
        }
        _ => return ty,
    };
    types.intern(changed)
}

/// Makes each texture a combined sampler, so that `sampler2D(t, s)` is `t`, and drops the samplers.
pub fn combine_textures(ir: &mut Ir, unit: &mut Unit) {
    let is_sampler = |types: &Types, ty| types.sampler_of(ty).is_some_and(|it| it.kind == SamplerKind::Sampler);
    unit.globals.retain(|&id| !is_sampler(&ir.types, ir[id].ty));
    for &function in &unit.functions {
        // The name of a function in the module spells its parameters as they were written.
        ir[function].written_types = Some(ir[function].parameters.iter().map(|&id| ir[id].ty).collect());
        let parameters: Vec<VariableId> =
            ir[function].parameters.iter().copied().filter(|&id| !is_sampler(&ir.types, ir[id].ty)).collect();
        ir[function].parameters = parameters;
    }
    let parameters = unit.functions.iter().flat_map(|&function| &ir[function].parameters);
    let variables: Vec<VariableId> = unit.globals.iter().chain(parameters).copied().collect();
    for id in variables {
        ir.variables[id].ty = combined(&mut ir.types, ir.variables[id].ty);
    }
    for id in unit.exprs.clone().map(ExprId::new) {
        let is_combining = ir.types.sampler_of(ir[id].ty).is_some_and(Sampler::is_combined);
        ir.exprs[id].ty = combined(&mut ir.types, ir.exprs[id].ty);
        match ir[id].kind {
            // The constructor's type stays, because it alone says whether a lookup compares depths.
            ExprKind::Construct(parts) if is_combining && parts.len() == 2 => {
                ir[id] = Expr { ty: ir[id].ty, ..ir[ir.arguments[parts][0]] }
            }
            ExprKind::Call(function, arguments) => {
                let kept: Vec<ExprId> =
                    ir.arguments[arguments].iter().copied().filter(|&it| !is_sampler(&ir.types, ir[it].ty)).collect();
                ir[id].kind = ExprKind::Call(function, ir.arguments.extend(kept));
            }
            _ => {}
        }
    }
}
