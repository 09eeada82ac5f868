//! A name used as a value.

use glissa_ir::{
    Constness, ExprFlags, ExprId, ExprKind, Flags, Qualifiers, Storage, Type, TypeId, Unit, Variable, VariableId,
};
use glissa_language::{Builtin, BuiltinVariable, Extension};
use glissa_source::{Name, Span};

use crate::builtins;
use crate::builtins::Builtins;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::arrays;
use crate::expr::{access, calls};
use crate::interface::io_arrays;
use crate::scopes::{Scopes, Symbol};

pub(super) fn resolve(checker: &mut Checker, name: Name, span: Span) -> ExprId {
    match builtins::resolve(checker, name, span) {
        Some(Symbol::Variable(variable)) => {
            note_use(&mut checker.cx, &mut checker.builtins, &mut checker.unit, variable, span);
            let node = variable_value(&mut checker.cx, variable, span);
            if checker.cx.ir[variable].qualifiers.builtin == Some(Builtin::WorkGroupSize) {
                let layout = &checker.unit.layout;
                let is_declared = layout.local_size.iter().chain(&layout.local_size_ids).any(Option::is_some);
                checker.cx.ir[node].flags.set(ExprFlags::TOO_EARLY, !is_declared);
                checker.interface.workgroup_reads.note(&checker.cx, node);
            }
            return node;
        }
        Some(Symbol::Member(block, index)) => {
            note_use(&mut checker.cx, &mut checker.builtins, &mut checker.unit, block, span);
            if checker.cx.ir[block].qualifiers.storage.is_interface() {
                checker.interface.note_member_use(name);
            }
            // A member of a block without an instance name is an access to that block's hidden variable.
            let base = variable_value(&mut checker.cx, block, span);
            return access::member_access(
                &mut checker.cx,
                &checker.builtins,
                &mut checker.unit,
                base,
                index,
                span,
                span,
            );
        }
        Some(Symbol::Function) if takes_function_arguments(&checker.cx, span) => {
            return calls::function_value(
                &mut checker.cx,
                &checker.functions,
                &mut checker.unit,
                &checker.current,
                name,
                span,
            );
        }
        Some(Symbol::Function) => {
            error!(checker.cx, WrongKindOfName, span, "`{}` is a function, and needs `(…)`", checker.cx.text(name))
        }
        Some(Symbol::Type(_)) => {
            error!(checker.cx, WrongKindOfName, span, "`{}` is a type, not a value", checker.cx.text(name))
        }
        Some(Symbol::Block(_)) => {
            let problem =
                problem!(WrongKindOfName, span, "`{}` is the name of a block, not a value", checker.cx.text(name));
            checker.cx.report(problem.help("use the name after the block's closing brace, or a member's name"));
        }

        None => report_undeclared(&mut checker.cx, &mut checker.scopes, name, span),
    }
    checker.cx.invalid(span)
}

fn takes_function_arguments(cx: &Context, span: Span) -> bool {
    cx.any_on(&[Extension::NV_cooperative_matrix2, Extension::EXT_cooperative_matrix_maintenance1], span)
}

fn note_use(cx: &mut Context, builtins: &mut Builtins, unit: &mut Unit, variable: VariableId, span: Span) {
    cx.ir[variable].used = true;
    let flags = cx.ir[variable].qualifiers.flags;

    // Scoped coherence needs the Vulkan memory model on a reference. Elsewhere lowering can use `Coherent` for it.
    if flags.intersects(Flags::SCOPED | Flags::COHERENT) && matches!(cx.shape(cx.ir[variable].ty), Type::Reference(_)) {
        unit.layout.request(glissa_ir::Modes::USE_VULKAN_MEMORY_MODEL);
    } else if flags.intersects(Flags::SCOPED) {
        unit.layout.modes |= glissa_ir::Modes::SCOPED_COHERENCE;
    }
    if cx.ir[variable].span.is_none() || cx.ir[variable].qualifiers.builtin.is_some() {
        builtins::check_builtin_use(cx, builtins, unit, variable, None, span);
        // Each unit sizes such an array for itself, so the variable becomes the unit's own.
        let Variable { ty, qualifiers, .. } = cx.ir[variable];
        let is_patch_input =
            qualifiers.is_arrayed_io(cx.env.stage) && !io_arrays::is_resizable_io_array(cx, ty, &qualifiers);
        if arrays::contains_unsized(cx, ty) && !is_patch_input {
            builtins::adopt_builtin(builtins, unit, variable);
        }
    }
}

/// A use of a variable. A plain constant gives its value.
pub(crate) fn variable_value(cx: &mut Context, id: VariableId, span: Span) -> ExprId {
    let Variable { ty, value, qualifiers: Qualifiers { storage, flags, precision, .. }, .. } = cx.ir[id];
    let is_specialized = flags.contains(Flags::SPECIALIZATION);
    let kind = match value {
        Some(value) if storage == Storage::Const && !is_specialized => cx.ir[value].kind,
        _ => ExprKind::Variable(id),
    };
    let ty = with_current_size(cx, ty);
    let node = cx.node(kind, ty, span);
    let expr = &mut cx.ir[node];
    expr.precision = precision;
    expr.flags.set(ExprFlags::NONUNIFORM, flags.contains(Flags::NONUNIFORM));
    if is_specialized {
        expr.constness = Constness::Specialization;
    }
    node
}

/// `ty` with the size that its outer dimension has been given since it was declared.
pub(crate) fn with_current_size(cx: &mut Context, ty: TypeId) -> TypeId {
    match cx.shape(ty) {
        Type::Array(element, length) if cx.ir.types.length(length) != length => {
            cx.ir.types.intern(Type::Array(element, cx.ir.types.length(length)))
        }
        _ => ty,
    }
}

/// The only visible variable that has a member of this name, for a suggestion.
fn owner_of_member(cx: &Context, scopes: &Scopes, member: Name) -> Option<Name> {
    let has_member = |&name: &Name| match scopes.get(name) {
        Some(Symbol::Variable(id)) => {
            cx.ir.types.struct_of(cx.ir[id].ty).is_some_and(|it| it.members.iter().any(|it| it.name == member))
        }
        _ => false,
    };
    if !cx.wants_suggestions() {
        return None;
    }
    let mut owners = scopes.names().filter(has_member);
    owners.next().filter(|&first| owners.all(|other| other == first))
}

fn report_undeclared(cx: &mut Context, scopes: &mut Scopes, name: Name, span: Span) {
    let text = cx.text(name);
    let mut problem = problem!(Undeclared, span, "`{text}` is not declared here");
    let builtin = Builtin::from_name(text);
    let renamed = match builtin {
        Some(Builtin::VertexID) => Some(Builtin::VertexIndex.name()),
        Some(Builtin::InstanceID) => Some(Builtin::InstanceIndex.name()),
        _ => None,
    };
    if let Some(refusal) = glissa_syntax::unavailable_keyword(text, &cx.env, span) {
        problem = refusal;
    } else if renamed.is_some() && cx.env.is_vulkan() {
        problem = problem.did_you_mean(span, renamed);
    } else if builtin.is_some_and(BuiltinVariable::exists_anywhere) {
        problem = problem.note("it is built in, but not for this stage, version and target");
    } else if let Some(owner) = owner_of_member(cx, scopes, name) {
        problem = problem.did_you_mean(span, Some(&format!("{}.{text}", cx.text(owner))));
    } else {
        let builtins = BuiltinVariable::all(&cx.env).map(|row| row.name() as &str);
        let known = scopes.names().map(|name| cx.text(name)).chain(builtins);
        problem = problem.did_you_mean(span, cx.nearest(text, known));
    }
    cx.report(problem);
    // Later uses in this scope are the same mistake.
    let stand_in = cx.new_variable(name, Span::NONE, TypeId::ERROR, Qualifiers::default());
    scopes.bind(name, Symbol::Variable(stand_in), span);
}
