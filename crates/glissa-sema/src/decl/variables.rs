//! Variable declarations.

use glissa_ir::{Length, Modes, Qualifiers, Stmt, StmtKind, Storage, Type, TypeId, VariableId};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::{Declarator, FullType, Ident};

use super::Declared;
use super::arrays::Place;
use crate::checker::Checker;
use crate::quirks;
use crate::scopes::Symbol;

impl Checker<'_> {
    pub(super) fn variables(&mut self, full: FullType, declarators: List<Declarator>, span: Span, out: &mut Vec<Stmt>) {
        let mut declared = self.qualifiers(full.qualifiers);
        let specifier = self.tree[full.specifier];
        let element = self.element_type(full.specifier);
        self.apply_default_precision(element, &mut declared.qualifiers, specifier.span);
        if !full.qualifiers.is_empty() {
            self.complete_qualifiers(&mut declared.qualifiers, span);
        }
        if declared.qualifiers.storage == Storage::Temporary && self.scopes.is_global() {
            declared.qualifiers.storage = Storage::Global;
        }
        if declarators.is_empty() {
            self.forbid_stage_items(&declared);
            let ty = self.with_dimensions(element, specifier.dimensions);
            self.atomic_counter_default(ty, &declared.qualifiers, span);
            if self.scopes.is_global() {
                self.check_qualified_type(ty, &declared.qualifiers, span);
            }
        }
        let first = out.len();
        for declarator in declarators.ids() {
            let declarator = self.tree[declarator];
            let ty = self.declared_type(element, specifier.dimensions, declarator.dimensions);
            self.variable_declarator(ty, &declared, &declarator, out);
        }
        // Debug information places `float a, b = 1.0;` at the last name, or its `=`.
        if let (Some(statement), [_, .., last]) = (out.get_mut(first), &self.tree[declarators]) {
            statement.span = statement.span.to(last.initializer.map_or(last.name.span, |it| it.equals));
        }
    }

    fn complete_qualifiers(&mut self, qualifiers: &mut Qualifiers, span: Span) {
        if !self.scopes.is_global() && matches!(qualifiers.storage, Storage::Parameter(_)) {
            error!(self, BadQualifier, span, "a local variable cannot be `{}`", qualifiers.storage.keyword());
            qualifiers.storage = Storage::Temporary;
        }
        self.read_as_stage_storage(qualifiers, span);
        self.check_invariant(qualifiers, span);
        if qualifiers.storage == Storage::Out {
            let mut layout = self.interface.defaults(Storage::Out).layout;
            layout.overlay(&qualifiers.layout);
            qualifiers.layout = layout;
        }
    }

    fn variable_declarator(&mut self, ty: TypeId, declared: &Declared, declarator: &Declarator, out: &mut Vec<Stmt>) {
        let (name, mut qualifiers) = (declarator.name, declared.qualifiers);
        // The initializer still sees what the name meant before.
        let initializer =
            declarator.initializer.map(|initializer| (self.initial_value(initializer.value), initializer.equals));
        let redeclared = self.is_prefixed(name.name).then(|| self.redeclare_builtin(name, ty, declared)).flatten();
        if let Some(id) = redeclared {
            initializer.and_then(|(value, at)| self.initialize(id, value, at));
            return;
        }
        self.forbid_stage_items(declared);
        self.forbid_builtin_items(declared);
        self.check_reserved(name);
        self.check_storage(ty, &qualifiers, name.span);
        match self.innermost(ty) {
            Type::CoopMatrix(_) | Type::CoopVector(..) => self.unit.layout.request(Modes::USE_VULKAN_MEMORY_MODEL),
            Type::LongVector(..) => self.unit.layout.modes |= Modes::USE_STORAGE_BUFFER,
            _ => {}
        }
        if initializer.is_none() {
            self.check_open_dimensions(ty, &qualifiers, Place::Variable, name.span);
            if matches!(qualifiers.storage, Storage::Const | Storage::ReadOnly) {
                error!(self, BadInitializer, name.span, "a constant needs an initializer");
                qualifiers.storage = Storage::Temporary;
            }
        }
        if initializer.is_none() && self.relaxed_uniform(name, ty, qualifiers) {
            return;
        }
        if let Some(id) = self.resize_array(name, ty) {
            let assignment = initializer.and_then(|(value, at)| self.initialize(id, value, at));
            return out.extend(assignment.map(|assignment| Stmt { kind: StmtKind::Expr(assignment), span: name.span }));
        }

        let id = self.new_variable(name.name, name.span, ty, qualifiers);
        if !self.declare(name, Symbol::Variable(id)) {
            return;
        }
        let assignment = initializer.and_then(|(value, at)| self.initialize(id, value, at));
        if self.scopes.is_global() {
            self.unit.globals.push(id);
        }
        self.check_interface(id);
        if assignment.is_some() || !self.scopes.is_global() {
            out.push(Stmt { kind: StmtKind::Declare(id, assignment), span: name.span });
        }
    }

    pub(super) fn check_interface(&mut self, id: VariableId) {
        let qualifiers = &self.ir[id].qualifiers;
        if qualifiers.storage.is_interface() {
            self.check_io_array(id);
        }
        let qualifiers = &self.ir[id].qualifiers;
        if qualifiers.has_layout()
            || !matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::Const)
        {
            self.check_layout_of_variable(id);
        }
    }

    /// `float a[]; float a[4];` declares one array. Gives the array, if `name` was such a one.
    fn resize_array(&mut self, name: Ident, ty: TypeId) -> Option<VariableId> {
        let Type::Array(element, length) = self.shape(ty) else { return None };
        let Some(Symbol::Variable(id)) = self.scopes.get_here(name.name).map(|first| first.symbol) else {
            return None;
        };
        let Type::Array(first_element, Length::Implicit(open)) = self.shape(self.ir[id].ty) else { return None };
        let known = self.ir.types.implicit[open];
        if !self.same_type(element, first_element)
            || known.given.is_some() && !self.is_resizable_io_array(self.ir[id].ty, &self.ir[id].qualifiers.clone())
        {
            return None;
        }
        if let Some(count) = self.ir.types.count_of(length) {
            let is_short = quirks::most_elements_used_within(count) < known.used
                || known.given.is_some_and(|given| given != length);
            rules!(self, BadArraySize, name.span; is_short => "this size does not fit how the array is already used";);
            self.ir.types.implicit[open].given = Some(length);
        }
        Some(id)
    }
}
