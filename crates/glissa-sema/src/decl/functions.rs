//! Prototypes and definitions of functions.

use glissa_ir::{Direction, Flags, Function, FunctionId, Qualifiers, Storage, Type, TypeId, VariableId};
use glissa_language::Extension;
use glissa_source::{Name, Span};
use glissa_syntax::tree;
use glissa_syntax::tree::{Ident, Parameter, Prototype};

use super::function_table::ParameterTypes;
use crate::body::{attributes, statements};
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::{arrays, intrinsics, layout_ids, qualifier_rules, qualifiers, types};
use crate::expr::{conversions, narrow_types};
use crate::scopes::Symbol;
use crate::{features, precision, scopes};

pub(super) fn function_prototype(checker: &mut Checker, prototype: &Prototype) {
    if !checker.scopes.is_global() {
        checker.cx.require(&features::LOCAL_PROTOTYPE, prototype.name.span);
    }
    let (id, _) = function_header(checker, prototype);
    if !checker.functions.note_prototype(id) {
        checker.cx.require(&features::REPEATED_PROTOTYPE, prototype.name.span);
    }
}

pub(crate) fn function_definition(checker: &mut Checker, prototype: &Prototype, body: tree::StmtId) {
    let (mut id, header) = function_header(checker, prototype);
    let name = prototype.name;
    if checker.cx.ir[id].body.is_some() {
        let problem = problem!(Redefinition, name.span, "`{}` already has a body", checker.cx.text(name.name));
        checker.cx.report(problem.label(checker.cx.ir[id].span, "first defined here"));
        // The second body is still checked, as a function of its own.
        id = checker.cx.ir.functions.push(header.clone());
    }
    if checker.cx.text(name.name) == checker.cx.options.entry_point {
        rules!(checker.cx, BadFunction, name.span;
            !header.parameters.is_empty() => "the entry point takes no parameters";
            !conversions::same_type(&checker.cx, header.result, TypeId::VOID) => "the entry point returns `void`";
        );
        checker.unit.entry_point = Some(id);
    }
    checker.scopes.open();
    for &parameter in &header.parameters {
        let name = Ident { name: checker.cx.ir[parameter].name, span: checker.cx.ir[parameter].span };
        if name.name != Name::EMPTY {
            scopes::declare(&checker.cx, &mut checker.scopes, name, Symbol::Variable(parameter));
        }
    }
    // The definition's names and positions replace those of a prototype.
    let function = &mut checker.cx.ir[id];
    function.span = name.span;
    function.parameters = header.parameters;
    function.end = checker.tree[body].span.end();
    function.result = header.result;
    function.result_qualifiers = header.result_qualifiers;

    // Only ESSL 1.00 lets the body hide a parameter.
    let is_nested = checker.cx.env.is_es() && checker.cx.env.version == 100;
    if is_nested {
        checker.scopes.open();
    }
    checker.cx.ir[id].body = Some(statements::function_body(checker, id, body));
    if is_nested {
        checker.scopes.close();
    }

    checker.scopes.close();
    checker.unit.functions.push(id);
}

/// The function that the prototype declares or repeats, and the prototype as it is written here.
fn function_header(checker: &mut Checker, prototype: &Prototype) -> (FunctionId, Function) {
    let name = prototype.name;
    let span = prototype.name.span;
    let (result, result_qualifiers) = result_type(checker, prototype);
    let list = prototype.parameters;
    let parameters: Vec<VariableId> =
        list.ids().filter_map(|parameter| declared_parameter(checker, checker.tree[parameter], list.len())).collect();
    rules!(checker.cx, BadFunction, span;

        prototype.variadic.is_some() && prototype.instruction.is_none() => "only a `spirv_instruction` takes `...`";
    );
    let header = Function {
        written_types: None,
        name: name.name,
        span,
        result,
        result_qualifiers,
        parameters,
        variadic: prototype.variadic.is_some() && prototype.instruction.is_some(),
        body: None,
        end: span,
        calls: Vec::new(),
        instruction: prototype.instruction.map(|arguments| intrinsics::spirv_instruction(checker, arguments)),
        inlining: Default::default(),
    };
    let types: ParameterTypes = header.parameters.iter().map(|&parameter| checker.cx.ir[parameter].ty).collect();
    if checker.cx.env.is_es()
        && checker.cx.env.version < 300
        && is_builtin_signature(&mut checker.cx, name.name, &types)
    {
        error!(
            checker.cx,
            Redefinition,
            span,
            "ESSL does not let a shader replace the built-in `{}`",
            checker.cx.text(name.name)
        );
    }
    // Only the first overload in a scope declares the name.
    if checker.scopes.get_here(name.name).is_none_or(|first| first.symbol != Symbol::Function) {
        if header.instruction.is_none() {
            scopes::check_reserved(&checker.cx, name);
        }
        scopes::declare(&checker.cx, &mut checker.scopes, name, Symbol::Function);
    }
    let id = match checker.functions.exact(name.name, &types) {
        Some(first) => {
            check_repetition(&checker.cx, first, &header);
            first
        }
        None => {
            let id = checker.cx.ir.functions.push(header.clone());
            checker.functions.add(&checker.cx, id, types);
            id
        }
    };
    checker.cx.record(|record| record.declarations.push((span, crate::Entity::Function(id))));
    attributes::function_attributes(checker, prototype.attributes, id);
    (id, header)
}

fn is_builtin_signature(cx: &mut Context, name: Name, types: &[TypeId]) -> bool {
    let Some(builtin) = glissa_builtins::find(cx.text(name), &cx.env) else { return false };
    let mut overloads = Vec::new();
    glissa_builtins::overloads(builtin, &cx.env, types, &mut cx.ir.types, &mut overloads);
    overloads.iter().any(|overload| overload.params.iter().map(|parameter| parameter.ty).eq(types.iter().copied()))
}

fn check_repetition(cx: &Context, first: FunctionId, header: &Function) {
    let first = &cx.ir[first];
    let manner = |id: &VariableId| (cx.ir[*id].qualifiers.storage, cx.ir[*id].qualifiers.precision);
    let what = if !conversions::same_type(cx, first.result, header.result) {
        "result type"
    } else if first.instruction != header.instruction {
        "`spirv_instruction`"
    } else if !first.parameters.iter().map(manner).eq(header.parameters.iter().map(manner)) {
        "parameter qualifiers"
    } else {
        return;
    };
    let problem = problem!(
        BadFunction,
        header.span,
        "`{}` was declared with the same parameter types and other {what}",
        cx.text(header.name)
    );
    cx.report(problem.label(first.span, "first declared here"));
}

fn result_type(checker: &mut Checker, prototype: &Prototype) -> (TypeId, Qualifiers) {
    let span = checker.tree[prototype.result.specifier].span;
    let declared = qualifiers::read(checker, prototype.result.qualifiers);
    layout_ids::forbid_stage_items(&checker.cx, &declared);
    let ty = types::type_specifier(checker, prototype.result.specifier);
    let mut qualifiers = declared.qualifiers;
    precision::apply_default(&checker.cx, &mut checker.precisions, ty, &mut qualifiers, span);
    arrays::require_sized(&checker.cx, ty, span);
    if checker.cx.scalar(ty).is_some() {
        narrow_types::require_arithmetic(&checker.cx, ty, "a result", span);
    }
    if checker.cx.ir.types.contains_array(ty) {
        checker.cx.require(&features::ARRAY_OBJECTS, span);
    }
    if qualifiers.storage != Storage::Temporary {
        error!(checker.cx, BadQualifier, span, "a result cannot be `{}`", qualifiers.storage.keyword());
    } else if !qualifiers.flags.is_empty() {
        qualifiers::check_invariant(&checker.cx, &qualifiers, span);
        qualifier_rules::check_qualified_type(&checker.cx, ty, &qualifiers, span);
    }
    (ty, qualifiers)
}

/// Declares one of `count` parameters. The result is `None` for the `void` of `f(void)`.
fn declared_parameter(checker: &mut Checker, parameter: Parameter, count: usize) -> Option<VariableId> {
    let Ident { name, span } = parameter.name.unwrap_or(Ident { name: Name::EMPTY, span: parameter.span });
    let declared = qualifiers::read(checker, parameter.ty.qualifiers);
    layout_ids::forbid_stage_items(&checker.cx, &declared);
    let element = types::element_type(checker, parameter.ty.specifier);
    let inner = checker.tree[parameter.ty.specifier].dimensions;
    let ty = match parameter.name {
        Some(_) => arrays::declared_type(checker, element, inner, parameter.dimensions),
        None => arrays::with_dimensions(checker, element, inner),
    };
    if element == TypeId::VOID {
        rules!(checker.cx, BadFunction, span;
            count > 1 || parameter.name.is_some() || ty != element => "a parameter cannot be `void`";
        );
        let mut qualifiers = declared.qualifiers;
        precision::apply_default(&checker.cx, &mut checker.precisions, element, &mut qualifiers, span);
        check_parameter_qualifiers(&checker.cx, element, &mut qualifiers, span);
        return None;
    }
    if let Some(name) = parameter.name {
        scopes::check_reserved(&checker.cx, name);
    }
    let mut qualifiers = declared.qualifiers;
    precision::apply_default(&checker.cx, &mut checker.precisions, ty, &mut qualifiers, span);
    arrays::require_sized(&checker.cx, ty, span);
    narrow_types::require_arithmetic(&checker.cx, ty, "a parameter", span);
    check_parameter_qualifiers(&checker.cx, ty, &mut qualifiers, span);
    if let Some(default) = parameter.default {
        let problem = problem!(BadFunction, default.equals, "a parameter cannot have a default value");
        checker.cx.report(problem.help("add an overload without the parameter, which calls this function"));
    }
    Some(checker.cx.new_variable(name, span, ty, qualifiers))
}

fn check_parameter_qualifiers(cx: &Context, ty: TypeId, qualifiers: &mut Qualifiers, span: Span) {
    qualifiers.storage = match qualifiers.storage {
        Storage::Const | Storage::ReadOnly => Storage::ReadOnly,
        Storage::Temporary => Storage::Parameter(Direction::In),
        storage @ (Storage::Parameter(_) | Storage::TileImage) => storage,
        other => {
            error!(cx, BadQualifier, span, "a parameter cannot be `{}`", other.keyword());
            Storage::Parameter(Direction::In)
        }
    };
    let is_written = qualifiers.storage.is_output_parameter();
    let is_bindless = matches!(cx.innermost(ty), Type::Sampler(_)) && cx.is_on(Extension::ARB_bindless_texture, span);
    let is_handle = cx.ir.types.is_opaque(ty) && !is_bindless;

    rules!(cx, BadQualifier, span;
        qualifiers.has_layout() || qualifiers.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
            => "a parameter takes no layout, interpolation or `invariant` qualifier";
        is_written && is_handle => "an opaque parameter cannot be `out` or `inout`";
    );
    if qualifiers.has(Flags::PRECISE) && !is_written {
        warning!(cx, NoEffect, span, "`precise` does nothing on a parameter that is only read");
        qualifiers.flags -= Flags::PRECISE;
    }
}
