//! The call of a built-in function whose overload has been chosen: its value, type and precision.

use glissa_builtins::{BuiltinFunction as F, Overload};
use glissa_ir::{Constness, ExprId, ExprKind, Length, Precision, Type, TypeId, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::Ident;
use smallvec::SmallVec;

use super::Arguments;
use super::calls::builtin_signature;
use crate::checker::Checker;
use crate::fold;

impl Checker<'_> {
    pub(super) fn call_builtin(
        &mut self,
        overload: &Overload,
        mut arguments: Arguments,
        callee: Ident,
        span: Span,
    ) -> ExprId {
        let function = F::of(overload.id);
        let further = glissa_builtins::further_requirements(overload, &self.ir.types);
        for needs in further.into_iter().chain([overload.requires]).filter(|needs| !needs.is_empty()) {
            self.require_extension(needs, &format!("this form of `{function}`"), callee.span);
        }
        let signature = builtin_signature(overload);
        // Arguments that become a type's parameters keep their own types.
        if !matches!(function, F::CreateTensorLayoutNV | F::CreateTensorViewNV) {
            self.pass(&signature, &mut arguments);
        }
        for (parameter, &argument) in overload.params.iter().zip(&arguments) {
            let is_late = parameter.constant && self.ir[argument].constness == Constness::Runtime;
            rules!(self, NotConstant, self.span_of(argument);
                is_late => "this argument of `{function}` must be a constant";
            );
            if self.scalar(parameter.ty).is_some() && overload.requires.is_empty() {
                self.require_arithmetic(parameter.ty, "calling a built-in function", callee.span);
            }
        }
        self.check_builtin_arguments(overload, &arguments, callee.span);
        let ty = self.builtin_result(overload, &arguments);
        if let Some(values) = self.fold_builtin(function, &arguments, ty) {
            let node = self.constant(ty, &values, span);
            self.ir[node].precision = overload.result_precision;
            return node;
        }
        let list = self.argument_list(&arguments);
        let node = self.node(ExprKind::Builtin(overload.id, list), ty, span);
        self.ir[node].at = callee.span;
        if self.has_precision() {
            self.builtin_precision(node, overload, &arguments);
        }
        self.convert_outputs(node, list, &signature)
    }

    fn fold_builtin(&self, function: F, arguments: &[ExprId], ty: TypeId) -> Option<fold::Values> {
        let values: SmallVec<[&[Value]; 4]> =
            arguments.iter().map(|&argument| self.ir.constant(argument)).collect::<Option<_>>()?;
        fold::call(function, &values, self.scalar(ty).filter(|_| !values.is_empty())?, self.ir.types.components(ty))
    }

    /// The functions that create a tensor layout or view take its type's parameters as arguments.
    fn builtin_result(&mut self, overload: &Overload, arguments: &[ExprId]) -> TypeId {
        let (Type::TensorLayout(id) | Type::TensorView(id)) = self.shape(overload.result) else {
            return overload.result;
        };
        if !self.ir.types.parameters[id].is_empty() {
            return overload.result;
        }
        let mut numbers: Vec<Length> =
            arguments.iter().map(|&argument| self.length(argument, "a type parameter", 0)).collect();
        let is_view = matches!(self.shape(overload.result), Type::TensorView(_));
        numbers.extend(
            (numbers.len() as u32..if is_view { 7 } else { 2 }).map(|place| Length::Fixed(place.saturating_sub(2))),
        );
        let id = self.ir.types.intern_parameters(numbers);
        self.ir.types.intern(if is_view { Type::TensorView(id) } else { Type::TensorLayout(id) })
    }

    fn builtin_precision(&mut self, node: ExprId, overload: &Overload, arguments: &[ExprId]) {
        let rule = glissa_builtins::precision_rule(overload.id);
        let operands = arguments.iter().zip(&overload.params).take(rule.operands);
        let operation = operands
            .map(|(&argument, parameter)| self.ir[argument].precision.max(parameter.precision))
            .max()
            .unwrap_or_default();
        let result = match arguments.first() {
            Some(&sampler) if rule.from_sampler => self.ir[sampler].precision,
            _ if self.scalar(overload.result) == Some(Scalar::Bool) => Precision::None,
            _ if overload.result_precision == Precision::None => operation,
            _ => overload.result_precision,
        };
        if !matches!(self.shape(overload.result), Type::LongVector(..)) {
            self.push_precision(node, operation);
        }
        let expr = &mut self.ir[node];
        (expr.operation_precision, expr.precision) = (operation, result);
    }
}
