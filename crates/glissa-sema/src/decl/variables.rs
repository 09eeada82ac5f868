//! Variable declarations.

use glissa_ir::{Length, Modes, Qualifiers, Stmt, StmtKind, Storage, Type, TypeId, Unit, VariableId};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::{Declarator, FullType, Ident};

use crate::builtins::redeclarations;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::arrays::Place;
use crate::decl::{Declared, arrays, initializers, layout_ids, qualifier_rules, qualifiers, relaxed_uniforms, types};
use crate::expr::conversions;
use crate::interface::{Interface, claims, io_arrays, layout_rules};
use crate::scopes::{Scopes, Symbol};
use crate::{precision, quirks, scopes};

pub(super) fn declare(
    checker: &mut Checker,
    full: FullType,
    declarators: List<Declarator>,
    span: Span,
    out: &mut Vec<Stmt>,
) {
    let mut declared = qualifiers::read(checker, full.qualifiers);
    let specifier = checker.tree[full.specifier];
    let element = types::element_type(checker, full.specifier);
    precision::apply_default(&checker.cx, &mut checker.precisions, element, &mut declared.qualifiers, specifier.span);
    if !full.qualifiers.is_empty() {
        complete_qualifiers(&checker.cx, &checker.scopes, &checker.interface, &mut declared.qualifiers, span);
    }
    if declared.qualifiers.storage == Storage::Temporary && checker.scopes.is_global() {
        declared.qualifiers.storage = Storage::Global;
    }
    if declarators.is_empty() {
        let ty = arrays::with_dimensions(checker, element, specifier.dimensions);
        check_bare_type(checker, &declared, ty, span);
    }
    let first = out.len();
    for declarator in declarators.ids() {
        let declarator = checker.tree[declarator];
        let ty = arrays::declared_type(checker, element, specifier.dimensions, declarator.dimensions);
        variable_declarator(checker, ty, &declared, &declarator, out);
    }
    // Debug information places `float a, b = 1.0;` at the last name, or its `=`.
    if let (Some(statement), [_, .., last]) = (out.get_mut(first), &checker.tree[declarators]) {
        statement.span = statement.span.to(last.initializer.map_or(last.name.span, |it| it.equals));
    }
}

/// `const Light;`
pub(super) fn declare_nothing(checker: &mut Checker, mut declared: Declared, ty: TypeId, span: Span) {
    complete_qualifiers(&checker.cx, &checker.scopes, &checker.interface, &mut declared.qualifiers, span);
    check_bare_type(checker, &declared, ty, span);
}

fn check_bare_type(checker: &mut Checker, declared: &Declared, ty: TypeId, span: Span) {
    layout_ids::forbid_stage_items(&checker.cx, declared);
    claims::atomic_counter_default(&checker.cx, &mut checker.interface, ty, &declared.qualifiers, span);
    if checker.scopes.is_global() {
        qualifier_rules::check_qualified_type(&checker.cx, ty, &declared.qualifiers, span);
    }
}

fn complete_qualifiers(cx: &Context, scopes: &Scopes, interface: &Interface, qualifiers: &mut Qualifiers, span: Span) {
    if !scopes.is_global() && matches!(qualifiers.storage, Storage::Parameter(_)) {
        error!(cx, BadQualifier, span, "a local variable cannot be `{}`", qualifiers.storage.keyword());
        qualifiers.storage = Storage::Temporary;
    }
    qualifiers::read_as_stage_storage(cx, qualifiers, span);
    qualifiers::check_invariant(cx, qualifiers, span);
    if qualifiers.storage == Storage::Out {
        // An output starts from the defaults that `layout(…) out;` has set.
        let mut layout = interface.defaults(Storage::Out).layout;
        layout.overlay(&qualifiers.layout);
        qualifiers.layout = layout;
    }
}

fn variable_declarator(
    checker: &mut Checker,
    ty: TypeId,
    declared: &Declared,
    declarator: &Declarator,
    out: &mut Vec<Stmt>,
) {
    let name = declarator.name;
    let mut qualifiers = declared.qualifiers;
    checker.cx.is_in_global_constant = qualifiers.storage == Storage::Const && checker.scopes.is_global();
    // The initializer still sees what the name meant before.
    let initializer = declarator
        .initializer
        .map(|initializer| (initializers::initial_value(checker, initializer.value), initializer.equals));
    if checker.cx.is_prefixed(name.name)
        && let Some(id) = redeclarations::redeclare_builtin(checker, name, ty, declared)
    {
        if let Some((value, at)) = initializer {
            initializers::initialize(&mut checker.cx, &checker.scopes, &mut checker.constants, id, value, at);
        }
        return;
    }
    layout_ids::forbid_stage_items(&checker.cx, declared);
    layout_ids::forbid_builtin_items(&checker.cx, declared);
    scopes::check_reserved(&checker.cx, name);
    qualifier_rules::check_storage(&checker.cx, &checker.scopes, ty, &qualifiers, name.span);
    // As in glslang, declaring a variable of these types changes how the whole module is written.
    match checker.cx.innermost(ty) {
        Type::CoopMatrix(_) | Type::CoopVector(..) => checker.unit.layout.request(Modes::USE_VULKAN_MEMORY_MODEL),
        Type::LongVector(..) => checker.unit.layout.modes |= Modes::USE_STORAGE_BUFFER,
        _ => {}
    }
    if initializer.is_none() {
        arrays::check_open_dimensions(&checker.cx, ty, &qualifiers, Place::Variable, name.span);
        if matches!(qualifiers.storage, Storage::Const | Storage::ReadOnly) {
            error!(checker.cx, BadInitializer, name.span, "a constant needs an initializer");
            qualifiers.storage = Storage::Temporary;
        }
    }
    // Under the relaxed Vulkan rules, a uniform outside a block is declared in its own way.
    if initializer.is_none()
        && relaxed_uniforms::declare(&mut checker.cx, &mut checker.scopes, &mut checker.unit, name, ty, qualifiers)
    {
        return;
    }
    if let Some(id) = resize_array(&mut checker.cx, &checker.scopes, name, ty) {
        let assignment = initializer.and_then(|(value, at)| {
            initializers::initialize(&mut checker.cx, &checker.scopes, &mut checker.constants, id, value, at)
        });
        return out.extend(assignment.map(|assignment| Stmt { kind: StmtKind::Expr(assignment), span: name.span }));
    }

    let id = checker.cx.new_variable(name.name, name.span, ty, qualifiers);
    if !scopes::declare(&checker.cx, &mut checker.scopes, name, Symbol::Variable(id)) {
        return;
    }
    let assignment = initializer.and_then(|(value, at)| {
        initializers::initialize(&mut checker.cx, &checker.scopes, &mut checker.constants, id, value, at)
    });
    if checker.scopes.is_global() {
        checker.unit.globals.push(id);
    }
    check_interface(&mut checker.cx, &mut checker.interface, &mut checker.unit, id);
    // A local always gets a statement, because debug information describes it at that point.
    if assignment.is_some() || !checker.scopes.is_global() {
        out.push(Stmt { kind: StmtKind::Declare(id, assignment), span: name.span });
    }
}

pub(super) fn check_interface(cx: &mut Context, interface: &mut Interface, unit: &mut Unit, id: VariableId) {
    let qualifiers = &cx.ir[id].qualifiers;
    if qualifiers.storage.is_interface() {
        io_arrays::check_io_array(cx, interface, unit, id);
    }
    let qualifiers = &cx.ir[id].qualifiers;
    if qualifiers.has_layout() || !matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::Const) {
        layout_rules::check_layout_of_variable(cx, interface, unit, id);
    }
}

/// `float a[]; float a[4];` declares one array. Gives the array, if `name` was such a one.
fn resize_array(cx: &mut Context, scopes: &Scopes, name: Ident, ty: TypeId) -> Option<VariableId> {
    let Type::Array(element, length) = cx.shape(ty) else { return None };
    let Some(Symbol::Variable(id)) = scopes.get_here(name.name).map(|first| first.symbol) else {
        return None;
    };
    let Type::Array(first_element, Length::Implicit(open)) = cx.shape(cx.ir[id].ty) else { return None };
    let known = cx.ir.types.implicit[open];
    if !conversions::same_type(cx, element, first_element)
        || known.given.is_some() && !io_arrays::is_resizable_io_array(cx, cx.ir[id].ty, &cx.ir[id].qualifiers)
    {
        return None;
    }
    if let Some(count) = cx.ir.types.count_of(length) {
        let is_short =
            quirks::most_elements_used_within(count) < known.used || known.given.is_some_and(|given| given != length);
        rules!(cx, BadArraySize, name.span; is_short => "this size does not fit how the array is already used";);
        cx.ir.types.implicit[open].given = Some(length);
    }
    cx.record_declaration(name.span, name.name, Symbol::Variable(id));
    Some(id)
}
