//! Turns the built-in variables that SPIR-V lacks into ordinary inputs, outputs and uniforms of the same names.

use glissa_ir::{Expr, ExprId, ExprKind, Ir, Member, Qualifiers, Slot, Storage, Unit, VariableId};
use glissa_language::{Builtin, BuiltinTraits};
use glissa_source::{Code, Diagnostic, Diagnostics, Name, Names};
use rustc_hash::FxHashMap;

use crate::edit::new_variable;
use crate::linker::is_builtin;

/// The fragment outputs at location 0, each with its index for blending.
const COLORS: [(Builtin, Option<u32>); 4] = [
    (Builtin::FragColor, None),
    (Builtin::FragData, None),
    (Builtin::SecondaryFragColorEXT, Some(1)),
    (Builtin::SecondaryFragDataEXT, Some(1)),
];

/// The colour attachments that nearly every device has.
const USUAL_DRAW_BUFFERS: u32 = 8;

fn is_fixed_function(builtin: Builtin) -> bool {
    builtin.has(BuiltinTraits::FIXED_FUNCTION)
}

pub(crate) fn replace_old_builtins(ir: &mut Ir, names: &Names, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    // A built-in that becomes an ordinary variable must be among the globals.
    let unlisted: Vec<VariableId> = unit.builtins.iter().copied().filter(|id| !unit.globals.contains(id)).collect();
    for id in unit.globals.clone() {
        replace_builtin(ir, names, diagnostics, unit, id);
    }
    for id in unlisted {
        if replace_builtin(ir, names, diagnostics, unit, id) {
            unit.globals.push(id);
        }
    }
    // OpenGL gives each vertex shader `gl_VertexID` and `gl_InstanceID`, used or not. A block may have lost all members.
    let is_needless = |id: VariableId| {
        let variable = &ir[id];
        let block = ir.types.struct_of(ir[id].ty);
        let is_index = matches!(variable.qualifiers.builtin, Some(Builtin::VertexIndex | Builtin::InstanceIndex));
        is_index && !variable.used || block.is_some_and(|it| it.members.iter().all(|member| member.hidden))
    };
    unit.globals.retain(|&id| !is_needless(id));
}

/// Gives whether `id` has become an ordinary variable.
fn replace_builtin(ir: &mut Ir, names: &Names, diagnostics: &mut Diagnostics, unit: &mut Unit, id: VariableId) -> bool {
    let qualifiers = &mut ir[id].qualifiers;
    let Some(builtin) = qualifiers.builtin else {
        take_out_old_members(ir, names, diagnostics, unit, id);
        return false;
    };
    qualifiers.builtin = match builtin {
        Builtin::VertexID if unit.env.is_vulkan() => Some(Builtin::VertexIndex),
        Builtin::InstanceID if unit.env.is_vulkan() => Some(Builtin::InstanceIndex),
        // It is declared as a uniform, but SPIR-V has it.
        Builtin::SubGroupSizeARB => Some(builtin),
        _ if qualifiers.storage == Storage::Uniform || is_fixed_function(builtin) => None,
        _ => {
            let Some(&(_, index)) = COLORS.iter().find(|&&(color, _)| color == builtin) else { return false };
            qualifiers.layout.set(Slot::Location, 0);
            if let Some(index) = index {
                qualifiers.layout.set(Slot::Index, index);
            }
            None
        }
    };
    if builtin == Builtin::FragData {
        trim_frag_data(ir, unit, id);
    }
    ir[id].qualifiers.builtin.is_none()
}

/// Its 32 elements are more outputs than a device has, so it keeps those that the shader can reach.
fn trim_frag_data(ir: &mut Ir, unit: &Unit, id: VariableId) {
    let is_array = |ir: &Ir, expr: ExprId| matches!(ir[expr].kind, ExprKind::Variable(it) if it == id);
    let mentions: Vec<ExprId> = unit.exprs.clone().map(ExprId::new).filter(|&expr| is_array(ir, expr)).collect();
    let reach = |expr: &Expr| match expr.kind {
        ExprKind::Index(base, index) if is_array(ir, base) => {
            Some(ir.constant_integer(index).map_or(USUAL_DRAW_BUFFERS, |index| index as u32 + 1))
        }
        _ => None,
    };
    let reaches: Vec<u32> = ir.exprs.as_slice()[unit.exprs.clone()].iter().filter_map(reach).collect();
    // Any use but an index takes the whole array.
    if reaches.len() == mentions.len()
        && let Some(&count) = reaches.iter().max()
    {
        let element = ir.types.innermost(ir[id].ty);
        let ty = ir.types.array(element, count.min(ir.types.total_elements(ir[id].ty)));
        ir[id].ty = ty;
        for expr in mentions {
            ir[expr].ty = ty;
        }
    }
}

/// The compatibility profile has `gl_FrontColor` and its kin in `gl_PerVertex`, among members that stay built in.
fn take_out_old_members(
    ir: &mut Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    unit: &mut Unit,
    instance: VariableId,
) {
    if !is_builtin(ir, instance) {
        return;
    }
    let Some(block) = ir.types.struct_id(ir[instance].ty) else { return };
    let is_old = |member: &Member| member.qualifiers.builtin.is_some_and(is_fixed_function);
    for member in &mut ir.types[block].members {
        member.hidden |= is_old(member);
    }
    let mut taken_out: FxHashMap<u32, VariableId> = FxHashMap::default();
    for expr in unit.exprs.clone().map(ExprId::new) {
        let ExprKind::Member(base, index) = ir[expr].kind else { continue };
        if ir.types.struct_id(ir[base].ty) != Some(block) {
            continue;
        }
        let member = ir.types[block].members[index as usize].clone();
        if !is_old(&member) {
            continue;
        }
        if ir[instance].name != Name::EMPTY {
            let message = format!("SPIR-V has no `{}` in an array of vertices", names.text(member.name));
            let problem = Diagnostic::new(Code::WrongTarget, ir[expr].span, message);
            diagnostics.push(problem.help("pass the value in a variable of your own"));
        } else {
            let variable = *taken_out.entry(index).or_insert_with(|| {
                let qualifiers = Qualifiers { builtin: None, ..member.qualifiers };
                let variable = new_variable(ir, member.name, member.span, member.ty, qualifiers);
                unit.globals.push(variable);
                variable
            });
            ir[expr].kind = ExprKind::Variable(variable);
        }
    }
}
