//! Explains a call that fits no overload, or more than one.

use std::cmp::Reverse;

use glissa_ir::{ExprId, TypeId};
use glissa_language::Scalar;
use glissa_source::{Diagnostic, Name};
use glissa_syntax::tree::Ident;

use crate::context::Context;
use crate::decl::function_table::Functions;
use crate::expr::calls::builtin_signature;
use crate::expr::overloads::Signature;
use crate::expr::{calls, overloads};
use crate::other_languages;
use crate::scopes::Scopes;

const CANDIDATES_SHOWN: usize = 6;

fn spell_call(cx: &Context, name: Name, types: impl IntoIterator<Item = TypeId>) -> String {
    format!("{}({})", cx.text(name), types.into_iter().map(|ty| cx.spell(ty)).collect::<Vec<_>>().join(", "))
}

fn spell_overload(cx: &Context, name: Name, signature: &Signature) -> String {
    spell_call(cx, name, signature.iter().map(|parameter| parameter.0))
}

pub(super) fn ambiguity(cx: &Context, callee: Ident, types: &[TypeId], rivals: [&Signature; 2]) -> Diagnostic {
    let call = spell_call(cx, callee.name, types.iter().copied());
    let [first, second] = rivals.map(|signature| spell_overload(cx, callee.name, signature));
    problem!(AmbiguousCall, callee.span, "more than one overload fits `{call}`")
        .note(format!("neither `{first}` nor `{second}` fits better"))
        .help("convert the arguments to the exact types of the one you mean")
}

pub(super) fn no_overload(
    cx: &mut Context,
    scopes: &Scopes,
    functions: &Functions,
    callee: Ident,
    arguments: &[ExprId],
    types: &[TypeId],
) -> Diagnostic {
    if !calls::has_own_overloads(scopes, functions, callee.name)
        && glissa_builtins::find(cx.text(callee.name), &cx.env).is_none()
    {
        return no_function(cx, scopes, callee);
    }
    let call = spell_call(cx, callee.name, types.iter().copied());
    let mut problem = problem!(NoOverload, callee.span, "no overload fits `{call}`");
    if !cx.wants_suggestions() {
        return problem;
    }
    // The nearest come first: the right number of parameters, then the most leading arguments that fit.
    let candidates = overloads_worth_showing(cx, scopes, functions, callee, types);
    let mut ranked: Vec<_> =
        candidates.iter().map(|signature| (overloads::misfit(cx, signature, types, callee.span), signature)).collect();
    ranked.sort_by_key(|&(misfit, signature)| {
        let exact = signature.iter().zip(types).filter(|(parameter, argument)| parameter.0 == **argument).count();
        (signature.len().abs_diff(types.len()), Reverse((misfit.unwrap_or(usize::MAX), exact)))
    });
    if let Some(&(Some(index), signature)) = ranked.first().filter(|nearest| nearest.1.len() == types.len()) {
        let [given, wanted] = [types[index], signature[index].0].map(|ty| cx.spell(ty));
        let label = format!("this is `{given}`; the nearest overload takes `{wanted}`");
        problem = problem.label(cx.span_of(arguments[index]), label);
    }
    for (_, signature) in ranked.iter().take(CANDIDATES_SHOWN) {
        problem = problem.note(format!("there is `{}`", spell_overload(cx, callee.name, signature)));
    }
    match ranked.len().saturating_sub(CANDIDATES_SHOWN) {
        0 => problem,
        more => problem.note(format!("and {more} more")),
    }
}

fn no_function(cx: &Context, scopes: &Scopes, callee: Ident) -> Diagnostic {
    let name = cx.text(callee.name);
    if let Some(refusal) = glissa_syntax::unavailable_keyword(name, &cx.env, callee.span) {
        return refusal;
    }
    let problem = problem!(Undeclared, callee.span, "there is no function `{name}` here");
    if let Some(idiom) = other_languages::idiom(name) {
        return problem.help(format!("in GLSL, write `{idiom}`"));
    }
    let builtins = glissa_builtins::names(&cx.env).map(|name| name as &str);
    let known = scopes.names().map(|name| cx.text(name)).chain(builtins);
    let translated = other_languages::translated(name);
    problem.did_you_mean(callee.span, translated.as_deref().or_else(|| cx.nearest(name, known)))
}

/// Leaves out the built-in overloads of extensions that are off, and of rare types that the call does not use.
fn overloads_worth_showing(
    cx: &mut Context,
    scopes: &Scopes,
    functions: &Functions,
    callee: Ident,
    types: &[TypeId],
) -> Vec<Signature> {
    let has_own = calls::has_own_overloads(scopes, functions, callee.name);
    let builtin = if has_own { None } else { glissa_builtins::find(cx.text(callee.name), &cx.env) };
    let Some(builtin) = builtin else {
        return functions.named(callee.name).iter().map(|&function| calls::signature(cx, function, types)).collect();
    };
    let mut overloads = Vec::new();
    glissa_builtins::all_overloads(builtin, &cx.env, &mut cx.ir.types, &mut overloads);
    overloads.retain(|overload| overload.requires.is_empty() || cx.any_on(overload.requires, callee.span));
    let is_familiar = |&(ty, _): &(TypeId, _)| {
        matches!(cx.scalar(ty), None | Some(Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32))
            || types.iter().any(|&given| cx.scalar(given) == cx.scalar(ty))
    };
    let (familiar, rare): (Vec<_>, Vec<_>) =
        overloads.iter().map(builtin_signature).partition(|signature| signature.iter().all(is_familiar));
    if familiar.is_empty() { rare } else { familiar }
}
