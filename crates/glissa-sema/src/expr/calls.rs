//! Calls: finding the function that is meant.

use glissa_builtins::Overload;
use glissa_ir::{Direction, ExprFlags, ExprId, ExprKind, Flags, FunctionId, Qualifiers, Storage, TypeId, Unit};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Ident;
use smallvec::SmallVec;

use crate::body::CurrentFunction;
use crate::builtins;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::function_table::Functions;
use crate::expr::overloads::{Choice, Signature};
use crate::expr::{
    Arguments, arguments, builtin_calls, call_errors, constructor_rules, constructors, overloads, stand_ins,
};
use crate::record::Entity;
use crate::scopes::{Scopes, Symbol};

fn direction(storage: Storage) -> Direction {
    if let Storage::Parameter(direction) = storage { direction } else { Direction::In }
}

pub(super) fn builtin_signature(overload: &Overload) -> Signature {
    overload.params.iter().map(|parameter| (parameter.ty, parameter.direction)).collect()
}

pub(super) fn call(checker: &mut Checker, callee: Ident, arguments: Arguments, span: Span) -> ExprId {
    if checker.cx.is_on(glissa_language::Extension::EXT_nonuniform_qualifier, span)
        && checker.cx.text(callee.name) == "nonuniformEXT"
    {
        return constructors::nonuniform(&mut checker.cx, &arguments, span);
    }
    checker.cx.record_use(callee.span, Entity::Overloads(callee.name));
    let symbol = builtins::resolve(checker, callee.name, callee.span);
    match symbol {
        Some(Symbol::Type(ty)) => return constructor_rules::constructor_call(&mut checker.cx, ty, &arguments, span),
        Some(Symbol::Variable(id)) if checker.cx.ir[id].ty == TypeId::ERROR => return checker.cx.invalid(span),
        // In GLSL 1.10, a variable does not hide a function of its name.
        Some(Symbol::Variable(_) | Symbol::Member(..) | Symbol::Block(_)) if checker.cx.env.version != 110 => {
            error!(
                checker.cx,
                WrongKindOfName,
                callee.span,
                "`{}` is not a function here",
                checker.cx.text(callee.name)
            );
            return checker.cx.invalid(span);
        }
        _ if arguments.iter().any(|&argument| checker.cx.is_error(argument)) => return checker.cx.invalid(span),

        _ => {}
    }
    let types: SmallVec<[TypeId; 4]> = arguments.iter().map(|&argument| checker.cx.type_of(argument)).collect();
    // The order of the search: the shader's own exact match, a built-in exact match, then matches with conversions.
    if let Some(function) = symbol.and_then(|_| checker.functions.exact(callee.name, &types)) {
        return call_function(&mut checker.cx, &mut checker.unit, &checker.current, function, arguments, callee, span);
    }
    if let Some(stand_in) = stand_ins::stand_in(checker, callee, &arguments, span) {
        return stand_in;
    }
    let mut builtins = checker.functions.lend_overloads();
    if let Some(builtin) = glissa_builtins::find(checker.cx.names.text(callee.name), &checker.cx.env) {
        glissa_builtins::overloads(builtin, &checker.cx.env, &types, &mut checker.cx.ir.types, &mut builtins);
    }
    let exact =
        builtins.iter().find(|overload| overload.params.iter().map(|parameter| parameter.ty).eq(types.iter().copied()));
    let result = match exact {
        Some(overload) => builtin_calls::call_builtin(checker, overload, arguments, callee, span),
        None => call_with_conversions(checker, callee, &builtins, arguments, &types, span),
    };
    checker.functions.take_back(builtins);
    result
}

pub(super) fn has_own_overloads(scopes: &Scopes, functions: &Functions, name: Name) -> bool {
    scopes.get(name).is_some() && !functions.named(name).is_empty()
}

fn call_with_conversions(
    checker: &mut Checker,
    callee: Ident,
    builtins: &[Overload],
    arguments: Arguments,
    types: &[TypeId],
    span: Span,
) -> ExprId {
    // A shader's own overloads hide the built-in ones, exact matches apart.
    let has_own = has_own_overloads(&checker.scopes, &checker.functions, callee.name);
    let own = if has_own { checker.functions.likely_overloads(&checker.cx, callee.name, types) } else { Vec::new() };
    let candidates: Vec<Signature> = if has_own {
        own.iter().map(|&function| signature(&checker.cx, function, types)).collect()
    } else {
        builtins.iter().map(builtin_signature).collect()
    };
    let chosen = match overloads::choose(&mut checker.cx, &candidates, types, span) {
        Choice::Found(chosen) => chosen,
        Choice::Ambiguous(chosen, rival) => {
            let tied = [&candidates[chosen], &candidates[rival]];
            checker.cx.report(call_errors::ambiguity(&checker.cx, callee, types, tied));
            chosen
        }
        Choice::Nothing => {
            let problem = call_errors::no_overload(
                &mut checker.cx,
                &checker.scopes,
                &checker.functions,
                callee,
                &arguments,
                types,
            );
            checker.cx.report(problem);
            return checker.cx.invalid(span);
        }
    };
    match own.get(chosen) {
        Some(&function) => {
            call_function(&mut checker.cx, &mut checker.unit, &checker.current, function, arguments, callee, span)
        }
        None => builtin_calls::call_builtin(checker, &builtins[chosen], arguments, callee, span),
    }
}

/// The parameters of a function. If it has `...`, one more follows for each further argument.
pub(super) fn signature(cx: &Context, function: FunctionId, arguments: &[TypeId]) -> Signature {
    let function = &cx.ir[function];
    let declared = function.parameters.iter().map(|&id| (cx.ir[id].ty, direction(cx.ir[id].qualifiers.storage)));
    let further = if function.variadic { arguments } else { &[] };
    declared.chain(further.iter().skip(function.parameters.len()).map(|&ty| (ty, Direction::In))).collect()
}

/// Adds a call to the call graph, which linking checks for recursion and for missing bodies.
fn note_call(cx: &mut Context, unit: &mut Unit, current: &CurrentFunction, callee: FunctionId, span: Span) {
    cx.record_use(span, Entity::Function(callee));
    match current.function() {
        _ if cx.ir[callee].instruction.is_some() => {}
        Some(caller) => cx.ir[caller].calls.push((callee, span)),
        None => {
            rules!(cx, MisplacedCall, span;
                cx.env.is_es() => "ESSL has no calls of a shader's own functions at file scope";
            );
            unit.initializer_calls.push((callee, span));
        }
    }
}

/// A function named as an argument.
pub(super) fn function_value(
    cx: &mut Context,
    functions: &Functions,
    unit: &mut Unit,
    current: &CurrentFunction,
    name: Name,
    span: Span,
) -> ExprId {
    let &[function] = functions.named(name) else {
        error!(
            cx,
            AmbiguousCall,
            span,
            "`{}` is overloaded, so its name alone does not say which is meant",
            cx.text(name)
        );
        return cx.invalid(span);
    };
    note_call(cx, unit, current, function, span);
    cx.node(ExprKind::Function(function), TypeId::FUNCTION, span)
}

fn call_function(
    cx: &mut Context,
    unit: &mut Unit,
    current: &CurrentFunction,
    function: FunctionId,
    mut arguments: Arguments,
    callee: Ident,
    span: Span,
) -> ExprId {
    let signature = signature(cx, function, &[]);
    for (&argument, &parameter) in arguments.iter().zip(&cx.ir[function].parameters) {
        arguments::check_user_argument(cx, argument, &cx.ir[parameter].qualifiers);
    }
    note_call(cx, unit, current, function, callee.span);
    arguments::pass(cx, unit, &signature, &mut arguments);
    for (index, &argument) in arguments.iter().enumerate().take(signature.len()) {
        let is_literal = cx.ir[cx.ir[function].parameters[index]].qualifiers.has(Flags::SPIRV_LITERAL);
        cx.ir[argument].flags.set(ExprFlags::LITERAL, is_literal);
        rules!(cx, NotConstant, span;
            is_literal && cx.ir.constant(argument).is_none() => "a `spirv_literal` argument must be a constant";
        );
    }
    let list = cx.argument_list(&arguments);
    let node = cx.node(ExprKind::Call(function, list), cx.ir[function].result, span);
    let Qualifiers { precision, flags, .. } = cx.ir[function].result_qualifiers;
    let expr = &mut cx.ir[node];
    expr.precision = precision;
    expr.at = callee.span;
    expr.flags.set(ExprFlags::NONUNIFORM, flags.contains(Flags::NONUNIFORM));
    arguments::convert_outputs(cx, node, list, &signature)
}
