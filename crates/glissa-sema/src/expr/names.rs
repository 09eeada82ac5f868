//! A name used as a value.

use glissa_ir::{
    Constness, ExprFlags, ExprId, ExprKind, Flags, Qualifiers, Storage, Type, TypeId, Variable, VariableId,
};
use glissa_language::{Builtin, BuiltinVariable, Extension};
use glissa_source::{Name, Span};

use crate::checker::Checker;
use crate::scopes::Symbol;

impl Checker<'_> {
    pub(super) fn name(&mut self, name: Name, span: Span) -> ExprId {
        match self.lookup(name) {
            Some(Symbol::Variable(variable)) => {
                self.note_use(variable, span);
                let node = self.variable(variable, span);
                if self.ir[variable].qualifiers.builtin == Some(Builtin::WorkGroupSize) {
                    let layout = &self.unit.layout;
                    let is_declared = layout.local_size.iter().chain(&layout.local_size_ids).any(Option::is_some);
                    self.ir[node].flags.set(ExprFlags::TOO_EARLY, !is_declared);
                }
                return node;
            }
            Some(Symbol::Member(block, index)) => {
                self.note_use(block, span);
                if self.ir[block].qualifiers.storage.is_interface() {
                    self.interface.note_member_use(name);
                }
                let base = self.variable(block, span);
                return self.member_access(base, index, span, span);
            }
            Some(Symbol::Function) if self.takes_function_arguments(span) => return self.function_value(name, span),
            Some(Symbol::Function) => {
                error!(self, WrongKindOfName, span, "`{}` is a function, and needs `(…)`", self.text(name))
            }
            Some(Symbol::Type(_)) => {
                error!(self, WrongKindOfName, span, "`{}` is a type, not a value", self.text(name))
            }
            Some(Symbol::Block(_)) => {
                let problem =
                    problem!(WrongKindOfName, span, "`{}` is the name of a block, not a value", self.text(name));
                self.report(problem.help("use the name after the block's closing brace, or a member's name"));
            }

            None => self.report_undeclared(name, span),
        }
        self.invalid(span)
    }

    fn takes_function_arguments(&self, span: Span) -> bool {
        self.any_on(&[Extension::NV_cooperative_matrix2, Extension::EXT_cooperative_matrix_maintenance1], span)
    }

    fn note_use(&mut self, variable: VariableId, span: Span) {
        // For SPIR-V, it is declared at its first use, as if by the shader.
        if self.ir[variable].qualifiers.builtin == Some(Builtin::FragColor)
            && !self.ir[variable].used
            && !self.env.is_es()
        {
            let Variable { ty, mut qualifiers, .. } = self.ir[variable];
            qualifiers.precision = glissa_ir::Precision::None;
            self.apply_default_precision(ty, &mut qualifiers, span);
            self.ir[variable].qualifiers = qualifiers;
        }
        self.ir[variable].used = true;
        let (flags, scoped) = (self.ir[variable].qualifiers.flags, Flags::ANY_COHERENT | Flags::NONPRIVATE);
        if flags.intersects(scoped) && matches!(self.shape(self.ir[variable].ty), Type::Reference(_)) {
            self.unit.layout.request(glissa_ir::Modes::USE_VULKAN_MEMORY_MODEL);
        } else if flags.intersects(scoped - Flags::COHERENT) {
            self.unit.layout.modes |= glissa_ir::Modes::SCOPED_COHERENCE;
        }
        if self.ir[variable].span.is_none() || self.ir[variable].qualifiers.builtin.is_some() {
            self.check_builtin_use(variable, None, span);
            // Each unit sizes such an array for itself, so the variable becomes the unit's own.
            let Variable { ty, qualifiers, .. } = self.ir[variable];
            let is_patch_input =
                qualifiers.is_arrayed_io(self.env.stage) && !self.is_resizable_io_array(ty, &qualifiers);
            if self.contains_unsized(ty) && !is_patch_input {
                self.adopt_builtin(variable);
            }
        }
    }

    /// A use of a variable. A plain constant gives its value.
    pub(crate) fn variable(&mut self, id: VariableId, span: Span) -> ExprId {
        let Variable { ty, value, qualifiers: Qualifiers { storage, flags, precision, .. }, .. } = self.ir[id];
        let is_specialized = flags.contains(Flags::SPECIALIZATION);
        let kind = match value {
            Some(value) if storage == Storage::Const && !is_specialized => self.ir[value].kind,
            _ => ExprKind::Variable(id),
        };
        let ty = self.with_current_size(ty);
        let node = self.node(kind, ty, span);
        let expr = &mut self.ir[node];
        expr.precision = precision;
        expr.flags.set(ExprFlags::NONUNIFORM, flags.contains(Flags::NONUNIFORM));
        if is_specialized {
            expr.constness = Constness::Specialization;
        }
        node
    }

    /// `ty` with the size that its outer dimension has been given since it was declared.
    pub(crate) fn with_current_size(&mut self, ty: TypeId) -> TypeId {
        match self.shape(ty) {
            Type::Array(element, length) if self.ir.types.length(length) != length => {
                self.ir.types.intern(Type::Array(element, self.ir.types.length(length)))
            }
            _ => ty,
        }
    }

    pub(crate) fn new_variable(&mut self, name: Name, span: Span, ty: TypeId, qualifiers: Qualifiers) -> VariableId {
        self.ir.variables.push(Variable { name, span, ty, qualifiers, value: None, used: false })
    }

    fn report_undeclared(&mut self, name: Name, span: Span) {
        let text = self.text(name);
        let mut problem = problem!(Undeclared, span, "`{text}` is not declared here");
        let builtin = Builtin::from_name(text);
        let renamed = match builtin {
            Some(Builtin::VertexID) => Some(Builtin::VertexIndex.name()),
            Some(Builtin::InstanceID) => Some(Builtin::InstanceIndex.name()),
            _ => None,
        };
        if let Some(refusal) = glissa_syntax::unavailable_keyword(text, &self.env, span) {
            problem = refusal;
        } else if renamed.is_some() && self.env.is_vulkan() {
            problem = problem.did_you_mean(span, renamed);
        } else if builtin.is_some_and(BuiltinVariable::exists_anywhere) {
            problem = problem.note("it is built in, but not for this stage, version and target");
        } else {
            let builtins = BuiltinVariable::all(&self.env).map(|row| row.name() as &str);
            let known = self.scopes.names().map(|name| self.text(name)).chain(builtins);
            problem = problem.did_you_mean(span, self.nearest(text, known));
        }
        self.report(problem);
        // Later uses in this scope are the same mistake.
        let stand_in = self.new_variable(name, Span::NONE, TypeId::ERROR, Qualifiers::default());
        self.scopes.bind(name, Symbol::Variable(stand_in), span);
    }
}
