//! Makes typed nodes and variables.

use glissa_ir::{
    Constness, Expr, ExprFlags, ExprId, ExprKind, List, Precision, Qualifiers, TypeId, Value, Variable, VariableId,
};
use glissa_source::{Name, Span};

use crate::context::Context;

impl Context<'_> {
    #[inline]
    pub(crate) fn node(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        let constness = if matches!(kind, ExprKind::Constant(_)) { Constness::Constant } else { Constness::Runtime };
        let precision = Precision::None;
        let flags = ExprFlags::empty();
        self.ir.exprs.push(Expr {
            kind,
            ty,
            span,
            at: span,
            precision,
            operation_precision: precision,
            constness,
            flags,
        })
    }

    /// A node of the error type, for an expression whose problem has been reported.
    pub(crate) fn invalid(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Error, TypeId::ERROR, span)
    }

    pub(crate) fn constant(&mut self, ty: TypeId, values: &[Value], span: Span) -> ExprId {
        let values = self.ir.values.extend(values.iter().copied());
        self.node(ExprKind::Constant(values), ty, span)
    }

    pub(crate) fn argument_list(&mut self, arguments: &[ExprId]) -> List<ExprId> {
        self.ir.arguments.extend(arguments.iter().copied())
    }

    /// The constness of an operation: that of its least constant operand.
    pub(crate) fn constness(&self, operands: &[ExprId]) -> Constness {
        operands.iter().map(|&operand| self.ir[operand].constness).max().unwrap_or(Constness::Constant)
    }

    pub(crate) fn inherit_nonuniform(&mut self, expr: ExprId, operand: ExprId) {
        let flag = self.ir[operand].flags & ExprFlags::NONUNIFORM;
        self.ir[expr].flags |= flag;
    }

    pub(crate) fn new_variable(&mut self, name: Name, span: Span, ty: TypeId, qualifiers: Qualifiers) -> VariableId {
        self.ir.variables.push(Variable { name, span, ty, qualifiers, value: None, used: false })
    }
}
