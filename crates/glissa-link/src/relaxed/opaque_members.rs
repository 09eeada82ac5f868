//! Takes samplers and images out of structures, where Vulkan cannot have them.
//!
//! With `struct S { float f; sampler2D t[2]; }`, a uniform or parameter `S s` gets the companions `s.t[0]` and
//! `s.t[1]`. The member stays in the structure as an `int` of the same dimensions.

use glissa_ir::{
    Direction, ExprId, ExprKind, Ir, Member, Precision, Qualifiers, Storage, Type, TypeId, Types, Unit, Variable,
    VariableId,
};
use glissa_source::{Code, Diagnostic, Diagnostics, Names};
use rustc_hash::FxHashMap;

use crate::edit::{mention, new_variable};
use crate::quirks;

/// Far more than any device binds.
const MOST_COMPANIONS: usize = 1 << 16;

/// One opaque value within a variable.
struct Leaf {
    /// As in `s.t[1]`.
    name: String,
    ty: TypeId,
    precision: Precision,
}

/// The variables that stand for the leaves of each variable, in the order of [`leaves`].
type Companions = FxHashMap<VariableId, Vec<VariableId>>;

fn leaf_count(types: &Types, ty: TypeId) -> usize {
    let each = types.struct_of(ty).map_or(types.is_opaque(ty).into(), |definition| {
        definition.members.iter().map(|member| leaf_count(types, member.ty)).fold(0, usize::saturating_add)
    });
    each.saturating_mul(types.total_elements(ty) as usize)
}

fn leaves(types: &Types, names: &Names, whole: Leaf, out: &mut Vec<Leaf>) {
    match types[whole.ty] {
        _ if !types.contains_opaque(whole.ty) => {}
        Type::Array(ty, length) => {
            for index in 0..types.count_of(length).unwrap_or(1) {
                leaves(types, names, Leaf { name: format!("{}[{index}]", whole.name), ty, ..whole }, out);
            }
        }
        Type::Struct(id) => {
            for member in &types[id].members {
                let name = format!("{}.{}", whole.name, names.text(member.name));
                leaves(types, names, Leaf { name, ty: member.ty, precision: member.qualifiers.precision }, out);
            }
        }
        _ => out.push(whole),
    }
}

/// `int`, with the dimensions of `ty`.
fn placeholder(types: &mut Types, ty: TypeId) -> TypeId {
    let Type::Array(element, length) = types[ty] else { return TypeId::INT };
    let element = placeholder(types, element);
    types.intern(Type::Array(element, length))
}

pub(super) fn split_opaque_members(ir: &mut Ir, names: &mut Names, diagnostics: &mut Diagnostics, stages: &mut [Unit]) {
    let mut companions = Companions::default();
    let mut room = MOST_COMPANIONS;
    for stage in stages {
        for id in std::mem::take(&mut stage.globals) {
            stage.globals.extend(add_companions(ir, names, diagnostics, id, &mut companions, &mut room));
            stage.globals.push(id);
        }
        for &function in &stage.functions {
            for id in std::mem::take(&mut ir[function].parameters) {
                let added = add_companions(ir, names, diagnostics, id, &mut companions, &mut room);
                ir[function].parameters.extend([id].iter().chain(added));
            }
        }
    }
    if !companions.is_empty() && !diagnostics.has_errors() {
        for expr in (0..ir.exprs.len()).map(ExprId::new) {
            pass_companions(ir, diagnostics, expr, &companions);
        }
        for &id in companions.keys() {
            leave_placeholders(ir, names, ir[id].ty);
        }
    }
}

/// Makes a variable for each opaque value within the structure `id`. `room` is how many more the program may have.
fn add_companions<'c>(
    ir: &mut Ir,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
    id: VariableId,
    companions: &'c mut Companions,
    room: &mut usize,
) -> &'c [VariableId] {
    let Variable { name, span, ty, qualifiers, .. } = ir[id];
    let types = &ir.types;
    if types.struct_of(ty).is_none() || types.is_block(ty) || !types.contains_opaque(ty) {
        return &[];
    }
    let Some(left) = room.checked_sub(leaf_count(types, ty)) else {
        let message = format!("the structures of a program can hold at most {MOST_COMPANIONS} opaque values");
        diagnostics.push(Diagnostic::new(Code::LimitExceeded, span, message));
        return &[];
    };
    *room = left;
    let mut found = Vec::new();
    let whole = Leaf { name: names.text(name).into(), ty, precision: Precision::None };
    leaves(types, names, whole, &mut found);
    let storage = match qualifiers.storage {
        Storage::Uniform => Storage::Uniform,
        _ => Storage::Parameter(Direction::In),
    };
    let declare = |Leaf { name, ty, precision }| {
        new_variable(ir, names.intern(&name), span, ty, Qualifiers { precision, ..Qualifiers::of(storage) })
    };
    companions.entry(id).or_insert(found.into_iter().map(declare).collect())
}

/// The companions for `expr`, which is a variable or a part of one. There are none past a run-time index.
fn companions_of<'c>(ir: &Ir, expr: ExprId, companions: &'c Companions) -> Option<&'c [VariableId]> {
    let types = &ir.types;
    let count = leaf_count(types, ir[expr].ty);
    let (base, skipped) = match ir[expr].kind {
        ExprKind::Variable(id) => return companions.get(&id).map(Vec::as_slice),
        ExprKind::Index(base, index) => (base, count.checked_mul(ir.constant_integer(index)? as usize)?),
        ExprKind::Member(base, index) => {
            let before = &types.struct_of(ir[base].ty)?.members[..index as usize];
            (base, before.iter().map(|member| leaf_count(types, member.ty)).sum())
        }
        _ => return None,
    };
    companions_of(ir, base, companions)?.get(skipped..)?.get(..count)
}

/// An opaque value can only be an argument, so arguments are all that change.
fn pass_companions(ir: &mut Ir, diagnostics: &mut Diagnostics, call: ExprId, companions: &Companions) {
    let (ExprKind::Call(_, list) | ExprKind::Builtin(_, list) | ExprKind::Construct(list)) = ir[call].kind else {
        return;
    };
    let mut arguments = Vec::new();
    for place in 0..list.len() {
        let argument = ir.arguments[list][place];
        let ty = ir[argument].ty;
        let is_split = ir.base_variable(argument).is_some_and(|id| companions.contains_key(&id));
        let is_structure = ir.types.struct_of(ty).is_some();
        // A handle gives way to its companion. A structure stays, and its companions follow it.
        if !is_split || !ir.types.is_opaque(ty) {
            arguments.push(argument);
        }
        if !is_split || !ir.types.contains_opaque(ty) {
            continue;
        }
        // An array of handles has no one variable that could stand for it.
        let is_handle_array = !is_structure && ir.types.is_array(ty);
        let parts = if is_handle_array { None } else { companions_of(ir, argument, companions) };
        match parts {
            Some(parts) => arguments.extend(parts.iter().map(|&part| {
                ir[part].used = true;
                mention(ir, argument, part)
            })),
            None => {
                let message = "under Vulkan, each opaque value in a structure is a variable of its own";
                let problem = Diagnostic::new(Code::WrongTarget, ir[argument].span, message);
                diagnostics.push(problem.help("choose one with constant indices, or move the array out"));
            }
        }
    }
    let changed = ir.arguments.extend(arguments);
    if let ExprKind::Call(_, list) | ExprKind::Builtin(_, list) | ExprKind::Construct(list) = &mut ir[call].kind {
        *list = changed;
    }
}

/// Turns each opaque member of a structure into an `int`, at any depth.
fn leave_placeholders(ir: &mut Ir, names: &mut Names, ty: TypeId) {
    let types = &ir.types;
    if !types.contains_opaque(ty) {
        return;
    }
    let Some(id) = types.struct_id(ty) else { return };
    for index in 0..types[id].members.len() {
        let Member { name, ty, .. } = ir.types[id].members[index];
        if !ir.types.is_opaque(ty) {
            leave_placeholders(ir, names, ty);
            continue;
        }
        let replacement = placeholder(&mut ir.types, ty);
        let name = names.intern(&quirks::name_of_placeholder(names.text(name)));
        let member = &mut ir.types[id].members[index];
        member.name = name;
        member.ty = replacement;
        ir.types.declared_members.insert((id, name), ty);
    }
}
