//! Calls: finding the function that is meant.

use glissa_builtins::Overload;
use glissa_ir::{Direction, ExprFlags, ExprId, ExprKind, Flags, FunctionId, Qualifiers, Storage, TypeId};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Ident;
use smallvec::SmallVec;

use super::Arguments;
use super::overloads::{Choice, Signature};
use crate::checker::Checker;
use crate::scopes::Symbol;

pub(super) fn direction(storage: Storage) -> Direction {
    if let Storage::Parameter(direction) = storage { direction } else { Direction::In }
}

pub(super) fn builtin_signature(overload: &Overload) -> Signature {
    overload.params.iter().map(|parameter| (parameter.ty, parameter.direction)).collect()
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: Ident, arguments: Arguments, span: Span) -> ExprId {
        if self.is_on(glissa_language::Extension::EXT_nonuniform_qualifier, span)
            && self.text(callee.name) == "nonuniformEXT"
        {
            return self.nonuniform(&arguments, span);
        }
        let symbol = self.lookup(callee.name);
        match symbol {
            Some(Symbol::Type(ty)) => return self.constructor_call(ty, &arguments, span),
            Some(Symbol::Variable(id)) if self.ir[id].ty == TypeId::ERROR => return self.invalid(span),
            Some(Symbol::Variable(_) | Symbol::Member(..) | Symbol::Block(_)) if self.env.version != 110 => {
                error!(self, WrongKindOfName, callee.span, "`{}` is not a function here", self.text(callee.name));
                return self.invalid(span);
            }
            _ if arguments.iter().any(|&argument| self.is_error(argument)) => return self.invalid(span),

            _ => {}
        }
        let types: SmallVec<[TypeId; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        if let Some(function) = symbol.and_then(|_| self.functions.exact(callee.name, &types)) {
            return self.call_function(function, arguments, callee, span);
        }
        if let Some(stand_in) = self.stand_in(callee, &arguments, span) {
            return stand_in;
        }
        let mut builtins = self.functions.lend_overloads();
        if let Some(builtin) = glissa_builtins::find(self.names.text(callee.name), &self.env) {
            glissa_builtins::overloads(builtin, &self.env, &types, &mut self.ir.types, &mut builtins);
        }
        let exact = builtins
            .iter()
            .find(|overload| overload.params.iter().map(|parameter| parameter.ty).eq(types.iter().copied()));
        let result = match exact {
            Some(overload) => self.call_builtin(overload, arguments, callee, span),
            None => self.call_with_conversions(callee, &builtins, arguments, &types, span),
        };
        self.functions.take_back(builtins);
        result
    }

    pub(super) fn has_own_overloads(&self, name: Name) -> bool {
        self.scopes.get(name).is_some() && !self.functions.named(name).is_empty()
    }

    fn call_with_conversions(
        &mut self,
        callee: Ident,
        builtins: &[Overload],
        arguments: Arguments,
        types: &[TypeId],
        span: Span,
    ) -> ExprId {
        // A shader's own overloads hide the built-in ones, exact matches apart.
        let has_own = self.has_own_overloads(callee.name);
        let own = if has_own { self.likely_overloads(callee.name, types) } else { Vec::new() };
        let candidates: Vec<Signature> = if has_own {
            own.iter().map(|&function| self.signature(function, types)).collect()
        } else {
            builtins.iter().map(builtin_signature).collect()
        };
        let chosen = match self.choose(&candidates, types, span) {
            Choice::Found(chosen) => chosen,
            Choice::Ambiguous(chosen, rival) => {
                self.report(self.ambiguity(callee, types, [&candidates[chosen], &candidates[rival]]));
                chosen
            }
            Choice::Nothing => {
                let problem = self.no_overload(callee, &arguments, types);
                self.report(problem);
                return self.invalid(span);
            }
        };
        match own.get(chosen) {
            Some(&function) => self.call_function(function, arguments, callee, span),
            None => self.call_builtin(&builtins[chosen], arguments, callee, span),
        }
    }

    /// The parameters that a call with these arguments uses: without trailing defaults, and with the variadic tail.
    pub(super) fn signature(&self, function: FunctionId, arguments: &[TypeId]) -> Signature {
        let function = &self.ir[function];
        let parameters = function.parameters.iter().map(|&parameter| &self.ir[parameter]).enumerate();
        let used = parameters.filter(|(index, parameter)| *index < arguments.len() || parameter.value.is_none());
        let tail = arguments
            .iter()
            .skip(function.parameters.len())
            .filter(|_| function.variadic)
            .map(|&ty| (ty, Direction::In));
        used.map(|(_, parameter)| (parameter.ty, direction(parameter.qualifiers.storage))).chain(tail).collect()
    }

    fn note_call(&mut self, callee: FunctionId, span: Span) {
        match self.body.function() {
            _ if self.ir[callee].instruction.is_some() => {}
            Some(caller) => self.ir[caller].calls.push((callee, span)),
            None => {
                rules!(self, MisplacedCall, span;
                    self.env.is_es() => "ESSL has no calls of a shader's own functions at file scope";
                );
                self.unit.initializer_calls.push((callee, span));
            }
        }
    }

    /// A function named as an argument.
    pub(super) fn function_value(&mut self, name: Name, span: Span) -> ExprId {
        let &[function] = self.functions.named(name) else {
            error!(
                self,
                AmbiguousCall,
                span,
                "`{}` is overloaded, so its name alone does not say which is meant",
                self.text(name)
            );
            return self.invalid(span);
        };
        self.note_call(function, span);
        self.node(ExprKind::Function(function), TypeId::FUNCTION, span)
    }

    fn call_function(&mut self, function: FunctionId, mut arguments: Arguments, callee: Ident, span: Span) -> ExprId {
        let mut signature = Signature::new();
        for index in 0..self.ir[function].parameters.len() {
            let parameter = &self.ir[self.ir[function].parameters[index]];
            let (ty, qualifiers, default) = (parameter.ty, parameter.qualifiers, parameter.value);
            signature.push((ty, direction(qualifiers.storage)));
            match arguments.get(index) {
                Some(&argument) => self.check_user_argument(argument, &qualifiers),
                None => arguments.extend(default.map(|default| self.ir.exprs.push(self.ir[default]))),
            }
        }
        self.note_call(function, callee.span);
        self.pass(&signature, &mut arguments);
        for (index, &argument) in arguments.iter().enumerate().take(signature.len()) {
            let is_literal = self.ir[self.ir[function].parameters[index]].qualifiers.has(Flags::SPIRV_LITERAL);
            self.ir[argument].flags.set(ExprFlags::LITERAL, is_literal);
            rules!(self, NotConstant, span;
                is_literal && self.ir.constant(argument).is_none() => "a `spirv_literal` argument must be a constant";
            );
        }
        let list = self.argument_list(&arguments);
        let node = self.node(ExprKind::Call(function, list), self.ir[function].result, span);
        let Qualifiers { precision, flags, .. } = self.ir[function].result_qualifiers;
        let expr = &mut self.ir[node];
        (expr.precision, expr.at) = (precision, callee.span);
        expr.flags.set(ExprFlags::NONUNIFORM, flags.contains(Flags::NONUNIFORM));
        self.convert_outputs(node, list, &signature)
    }
}
