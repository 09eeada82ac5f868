//! Explains a call that fits no overload, or more than one.

use std::cmp::Reverse;

use glissa_ir::{ExprId, TypeId};
use glissa_language::Scalar;
use glissa_source::{Diagnostic, Name};
use glissa_syntax::tree::Ident;

use super::calls::builtin_signature;
use super::overloads::Signature;
use crate::checker::Checker;

const CANDIDATES_SHOWN: usize = 6;

impl Checker<'_> {
    fn spell_call(&self, name: Name, types: impl IntoIterator<Item = TypeId>) -> String {
        format!("{}({})", self.text(name), types.into_iter().map(|ty| self.spell(ty)).collect::<Vec<_>>().join(", "))
    }

    fn spell_overload(&self, name: Name, signature: &Signature) -> String {
        self.spell_call(name, signature.iter().map(|parameter| parameter.0))
    }

    pub(super) fn ambiguity(&self, callee: Ident, types: &[TypeId], rivals: [&Signature; 2]) -> Diagnostic {
        let call = self.spell_call(callee.name, types.iter().copied());
        let [first, second] = rivals.map(|signature| self.spell_overload(callee.name, signature));
        problem!(AmbiguousCall, callee.span, "more than one overload fits `{call}`")
            .note(format!("neither `{first}` nor `{second}` fits better"))
            .help("convert the arguments to the exact types of the one you mean")
    }

    pub(super) fn no_overload(&mut self, callee: Ident, arguments: &[ExprId], types: &[TypeId]) -> Diagnostic {
        if !self.has_own_overloads(callee.name) && glissa_builtins::find(self.text(callee.name), &self.env).is_none() {
            return self.no_function(callee);
        }
        let call = self.spell_call(callee.name, types.iter().copied());
        let mut problem = problem!(NoOverload, callee.span, "no overload fits `{call}`");
        if !self.wants_suggestions() {
            return problem;
        }
        // The nearest come first: the right number of parameters, then the most leading arguments that fit.
        let candidates = self.overloads_worth_showing(callee, types);
        let mut ranked: Vec<_> =
            candidates.iter().map(|signature| (self.misfit(signature, types, callee.span), signature)).collect();
        ranked.sort_by_key(|&(misfit, signature)| {
            let exact = signature.iter().zip(types).filter(|(parameter, argument)| parameter.0 == **argument).count();
            (signature.len().abs_diff(types.len()), Reverse((misfit.unwrap_or(usize::MAX), exact)))
        });
        if let Some(&(Some(index), signature)) = ranked.first().filter(|nearest| nearest.1.len() == types.len()) {
            let [given, wanted] = [types[index], signature[index].0].map(|ty| self.spell(ty));
            let label = format!("this is `{given}`; the nearest overload takes `{wanted}`");
            problem = problem.label(self.span_of(arguments[index]), label);
        }
        for (_, signature) in ranked.iter().take(CANDIDATES_SHOWN) {
            problem = problem.note(format!("there is `{}`", self.spell_overload(callee.name, signature)));
        }
        match ranked.len().saturating_sub(CANDIDATES_SHOWN) {
            0 => problem,
            more => problem.note(format!("and {more} more")),
        }
    }

    fn no_function(&self, callee: Ident) -> Diagnostic {
        let name = self.text(callee.name);
        let builtins = glissa_builtins::names(&self.env).map(|name| name as &str);
        let known = self.scopes.names().map(|name| self.text(name)).chain(builtins);
        let near = self.nearest(name, known);
        problem!(Undeclared, callee.span, "there is no function `{name}` here").did_you_mean(callee.span, near)
    }

    /// Leaves out the built-in overloads of extensions that are off, and of rare types that the call does not use.
    fn overloads_worth_showing(&mut self, callee: Ident, types: &[TypeId]) -> Vec<Signature> {
        let builtin = glissa_builtins::find(self.text(callee.name), &self.env);
        let Some(builtin) = builtin.filter(|_| !self.has_own_overloads(callee.name)) else {
            return self.functions.named(callee.name).iter().map(|&function| self.signature(function, types)).collect();
        };
        let mut overloads = Vec::new();
        glissa_builtins::all_overloads(builtin, &self.env, &mut self.ir.types, &mut overloads);
        overloads.retain(|overload| overload.requires.is_empty() || self.any_on(overload.requires, callee.span));
        let is_familiar = |&(ty, _): &(TypeId, _)| {
            matches!(self.scalar(ty), None | Some(Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32))
                || types.iter().any(|&given| self.scalar(given) == self.scalar(ty))
        };
        let (familiar, rare): (Vec<_>, Vec<_>) =
            overloads.iter().map(builtin_signature).partition(|signature| signature.iter().all(is_familiar));
        if familiar.is_empty() { rare } else { familiar }
    }
}
