//! Passes arguments: what each direction asks of them, and the temporaries of converted outputs.

use glissa_ir::{Direction, ExprId, ExprKind, Flags, Qualifiers, Type, TypeId};
use glissa_source::Span;

use super::Arguments;
use crate::checker::Checker;
use crate::quirks;

impl Checker<'_> {
    pub(super) fn check_user_argument(&mut self, argument: ExprId, parameter: &Qualifiers) {
        let (ty, span) = (self.type_of(argument), self.span_of(argument));
        self.require_arithmetic(ty, "passing an argument", span);
        if self.scalar(ty).is_some()
            || !self.ir.types.contains_opaque(ty) && !matches!(self.shape(ty), Type::Reference(_))
        {
            return;
        }
        self.check_sampler_constructor_place(argument);
        let own = self.qualifiers_of(argument);
        let is_handle =
            self.ir.types.contains_opaque(ty) && matches!(self.ir[self.ir.base(argument)].kind, ExprKind::Variable(_));
        let dropped = (own.flags - parameter.flags) & (Flags::MEMORY - Flags::RESTRICT);
        let formats_differ = own.format != parameter.format
            && (own.format.and(parameter.format).is_some() || !parameter.has(Flags::WRITEONLY));
        rules!(self, BadArgument, span;
            is_handle && !dropped.is_empty() => "the parameter lacks a memory qualifier that this argument has";
            is_handle && formats_differ => "the image format of this argument is not that of the parameter";
        );
    }

    /// Checks the arguments that are written, and converts those that are read, which glslang lets be `writeonly`.
    pub(super) fn pass(&mut self, signature: &[(TypeId, Direction)], arguments: &mut [ExprId]) {
        for (&(ty, direction), argument) in signature.iter().zip(arguments) {
            let is_handle = self.scalar(ty).is_none() && self.ir.types.is_opaque(ty);
            if direction != Direction::In && !is_handle {
                self.check_writable(*argument, self.span_of(*argument));
            }

            if direction == Direction::In {
                *argument = self.coerce(*argument, ty).unwrap_or(*argument);
            }
        }
    }

    /// Rewrites `f(a)`, where `a` is `out` and of another type, as `(result = f(temporary), a = temporary, result)`.
    pub(super) fn convert_outputs(
        &mut self,
        call: ExprId,
        list: glissa_ir::List<ExprId>,
        signature: &[(TypeId, Direction)],
    ) -> ExprId {
        if signature.iter().all(|parameter| parameter.1 == Direction::In) {
            return call;
        }
        let span = self.span_of(call);
        let mut copies = Arguments::new();
        for (index, &(ty, direction)) in signature.iter().enumerate().take(list.len()) {
            let argument = self.ir.arguments[list][index];
            let is_generic = self.always_passes_through_temporary(call, ty);
            if direction != Direction::In && (is_generic || !self.same_type(self.type_of(argument), ty)) {
                let temporary = self.temporary("tempArg", ty, glissa_ir::Precision::None, span);
                self.ir.arguments[list][index] = self.variable(temporary, span);
                let written = self.variable(temporary, span);
                copies.extend(self.assign(None, argument, written, span));
            }
        }
        if copies.is_empty() {
            return call;
        }
        let mut first = call;
        if self.type_of(call) != TypeId::VOID {
            let result = self.temporary("tempReturn", self.type_of(call), self.ir[call].precision, span);
            self.ir[result].qualifiers.storage = quirks::storage_of_saved_result(self.shape(self.type_of(call)));
            let target = self.variable(result, span);
            let saved = self.assign(None, target, call, span);
            first = self.sure_or(saved, call, span);
            copies.push(self.variable(result, span));
        }
        let whole = copies.into_iter().fold(first, |done, next| self.comma(done, next, span));
        self.ir[whole].ty = self.type_of(call);
        whole
    }

    fn temporary(
        &mut self,
        name: &str,
        ty: TypeId,
        precision: glissa_ir::Precision,
        span: Span,
    ) -> glissa_ir::VariableId {
        let name = self.names.intern(name);
        self.new_variable(name, span, ty, Qualifiers { precision, ..Qualifiers::default() })
    }
}
