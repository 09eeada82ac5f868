//! Initializers, in braces or not.

use glissa_ir::{Constness, ExprId, Flags, Length, Slot, Storage, Type, TypeId, VariableId};
use glissa_source::Span;
use glissa_syntax::tree;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::specializations::Specializations;
use crate::decl::{arrays, specializations};
use crate::expr::{assignments, constructor_rules, constructors, conversions, lvalues, names};
use crate::scopes::Scopes;
use crate::{expr, features, quirks};

/// An initializer whose expressions are typed, and whose braces wait for the type that they build.
pub(super) enum Initial {
    Value(ExprId),
    List(Vec<Initial>, Span),
}

impl Initial {
    fn value(&self) -> Option<ExprId> {
        if let Initial::Value(value) = *self { Some(value) } else { None }
    }
}

pub(super) fn initial_value(checker: &mut Checker, id: tree::ExprId) -> Initial {
    let tree::Expr { kind: tree::ExprKind::InitializerList(items), span } = checker.tree[id] else {
        let value = expr::expression(checker, id);
        lvalues::check_readable(&checker.cx, value, checker.cx.span_of(value));

        return Initial::Value(value);
    };
    checker.cx.require(if items.is_empty() { &features::NULL_INITIALIZER } else { &features::INITIALIZER_LIST }, span);
    Initial::List(items.ids().map(|item| initial_value(checker, checker.tree[item])).collect(), span)
}

/// Checks the initializer of a variable. Gives the assignment to run, or `None` if the value is known at compile time
/// or has an error.
pub(super) fn initialize(
    cx: &mut Context,
    scopes: &Scopes,
    constants: &mut Specializations,
    id: VariableId,
    initial: Initial,
    at: Span,
) -> Option<ExprId> {
    let declared = names::with_current_size(cx, cx.ir[id].ty);
    let storage = cx.ir[id].qualifiers.storage;
    let is_null = matches!(&initial, Initial::List(items, _) if items.is_empty());
    match storage {
        Storage::Temporary | Storage::Global | Storage::Const => {}
        Storage::Shared if is_null => {}
        Storage::Uniform => cx.require(&features::UNIFORM_INITIALIZER, at),
        _ => {
            error!(cx, BadInitializer, at, "a variable that is `{}` cannot have an initializer", storage.keyword());
            return None;
        }
    }
    if cx.ir.types.contains_array(declared) {
        cx.require(&features::ARRAY_OBJECTS, at);
    }
    if is_null {
        initialize_with_zeros(cx, id, at);
        return None;
    }
    let value = build(cx, declared, initial, cx.ir[id].span, at);
    // An array without a size takes it from the initializer.
    cx.ir[id].ty = arrays::sized_like(cx, declared, cx.type_of(value));
    if let (Type::Array(_, Length::Implicit(open)), Type::Array(_, length @ Length::Fixed(_))) =
        (cx.shape(declared), cx.shape(cx.ir[id].ty))
    {
        cx.ir.types.implicit[open].given = Some(length);
    }
    let value = fit_initializer(cx, cx.ir[id].ty, value, at);
    let value = if declared == TypeId::ERROR { None } else { value };
    let Some(value) = value else {
        // Without a value, its uses would be reported as not constant.
        if storage == Storage::Const {
            cx.ir[id].ty = TypeId::ERROR;
        }
        return None;
    };
    if keep_constant(cx, scopes, constants, id, value, at) {
        return None;
    }
    let target = names::variable_value(cx, id, cx.ir[id].span);
    let assignment = assignments::assign(cx, None, target, value, at)?;
    cx.ir[assignment].at = cx.ir[id].span;
    Some(assignment)
}

/// `= {}`
fn initialize_with_zeros(cx: &mut Context, id: VariableId, at: Span) {
    let ty = names::with_current_size(cx, cx.ir[id].ty);
    if arrays::contains_unsized(cx, ty) || cx.ir.types.contains_opaque(ty) {
        error!(cx, BadInitializer, at, "`{{}}` cannot initialize an opaque type, or an array without a size");
    } else if cx.ir[id].qualifiers.storage == Storage::Const {
        cx.ir[id].value = Some(constructors::zero(cx, ty, at));
    } else {
        cx.ir[id].qualifiers.flags |= Flags::NULL_INITIALIZED;
    }
}

/// `value` as one of type `ty`, unless something about it is reported.
fn fit_initializer(cx: &mut Context, ty: TypeId, value: ExprId, at: Span) -> Option<ExprId> {
    let refusal = if cx.ir.types.is_unsized(cx.type_of(value)) {
        "an array without a size cannot be an initializer"
    } else if cx.ir.types.contains_specialized_array(ty) {
        "an array whose size is a specialization constant cannot have an initializer"
    } else if cx.innermost(ty) == Type::Opaque(glissa_language::Opaque::RayQuery) {
        "a ray query is initialized by `rayQueryInitializeEXT`"
    } else {
        return conversions::coerce_or_report(cx, value, ty, "in this initializer", at)
            .filter(|&value| !cx.is_error(value));
    };
    error!(cx, BadInitializer, at, "{refusal}");
    None
}

/// Stores the value of a constant or a uniform, and tells whether nothing is left to do at run time.
fn keep_constant(
    cx: &mut Context,
    scopes: &Scopes,
    constants: &mut Specializations,
    id: VariableId,
    value: ExprId,
    at: Span,
) -> bool {
    let constness = cx.ir[value].constness;
    let is_global = scopes.is_global();
    let qualifiers = &mut cx.ir[id].qualifiers;

    match (qualifiers.storage, constness) {
        (Storage::Const | Storage::Uniform, Constness::Constant) => {}
        (Storage::Const, Constness::Specialization) => {
            qualifiers.flags |= Flags::SPECIALIZATION;
            if qualifiers.layout.has(Slot::ConstantId) {
                qualifiers.layout.clear(Slot::ConstantId);
                let problem = problem!(Ignored, at, "`constant_id` is ignored on a constant that is computed");
                cx.warn(problem.note("its value follows from the other specialization constants, and cannot be set"));
            }
        }
        (Storage::Const, Constness::Runtime) if !is_global => {
            // A local `const` with a run-time value is an ordinary variable that cannot be written.
            qualifiers.storage = Storage::ReadOnly;
            cx.require(&features::RUNTIME_CONST, at);
            return false;
        }
        (Storage::Const | Storage::Uniform, _) => {
            error!(cx, NotConstant, at, "this initializer must be known at compile time");
            cx.ir[id].qualifiers.storage = Storage::Global;
            return true;
        }
        _ => {
            if is_global && constness == Constness::Runtime {
                cx.require_unless_legacy(&features::RUNTIME_GLOBAL, at);
            }
            return false;
        }
    }
    cx.ir[id].value = Some(value);
    if constness == Constness::Specialization {
        specializations::note_derived(cx, constants, id, value);
    }
    true
}

/// Turns braces into the constructor of `ty`.
fn build(cx: &mut Context, ty: TypeId, initial: Initial, name: Span, equals: Span) -> ExprId {
    let (items, span) = match initial {
        Initial::Value(value) => return value,
        Initial::List(items, span) => (items, span),
    };
    let count = match cx.shape(ty) {
        Type::Array(..) if !items.is_empty() => Some(items.len()),
        Type::Struct(id) => Some(cx.ir.types[id].members.len()),
        Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(count.into()),
        Type::LongVector(..) | Type::CoopVector(..) => Some(cx.ir.types.components(ty)),
        _ => None,
    };
    if count != Some(items.len()) {
        if ty != TypeId::ERROR {
            let ty = cx.spell(ty);
            let given = items.len();
            let problem = match count {
                Some(count) => {
                    problem!(BadInitializer, span, "`{ty}` has {count} parts, and these braces hold {given}")
                }
                None => problem!(BadInitializer, span, "`{ty}` has no parts to put in braces"),
            };
            cx.report(problem.reported_at(equals));
        }
        return cx.invalid(span);
    }
    if matches!(cx.shape(ty), Type::Matrix(..))
        && let Some(columns) = items.iter().map(Initial::value).collect::<Option<Vec<_>>>()
        && quirks::braces_count_as_constructor(cx, ty, &columns)
    {
        return constructor_rules::constructor_call(cx, ty, &columns, span);
    }
    let mut parts = Vec::with_capacity(items.len());
    let mut element = cx.ir.types.element(ty);
    for (item, index) in items.into_iter().zip(0..) {
        let wanted = element.or_else(|| Some(cx.member(ty, index)?.ty));
        let wanted = cx.sure_or(wanted, TypeId::ERROR, span);
        let part = build(cx, wanted, item, name, equals);
        // The first element fixes any open inner sizes for the elements after it.
        let wanted = arrays::sized_like(cx, wanted, cx.type_of(part));
        element = element.map(|_| wanted);
        if cx.is_error(part) || conversions::coerce_or_report(cx, part, wanted, "in these braces", equals).is_none() {
            return cx.invalid(span);
        }
        parts.push(part);
    }
    let ty = match element {
        Some(element) if cx.is_array(ty) => cx.ir.types.intern(Type::Array(element, Length::Fixed(parts.len() as u32))),
        _ => ty,
    };
    let whole = constructors::construct(cx, ty, &parts, span);
    cx.ir[whole].at = name;
    whole
}
