//! Makes a built-in variable from its table row when a shader first names it.

use glissa_ir::{
    Flags, Length, Member, Precision, Primitive, Qualifiers, Slot, Storage, Struct, Type, TypeId, Value, Variable,
    VariableId,
};
use glissa_language::{Builtin, BuiltinNumber, BuiltinType, BuiltinVariable, BuiltinWord, Extension, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::PragmaKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::Checker;
use crate::fold;
use crate::scopes::Symbol;

/// The built-in variables that the shader has named so far.
#[derive(Default)]
pub(crate) struct Builtins {
    symbols: FxHashMap<Name, Symbol>,
    /// The extensions that a variable, or one of its members, needs.
    needs: FxHashMap<(VariableId, Option<u32>), &'static [Extension]>,
    made: Vec<VariableId>,
    /// Those that are among the unit's globals.
    pub(crate) adopted: FxHashSet<VariableId>,
    /// The blocks that have been redeclared.
    pub(crate) redeclared: FxHashSet<VariableId>,
}

impl Checker<'_> {
    /// What `name` means here, built-in variables included.
    pub(crate) fn lookup(&mut self, name: Name) -> Option<Symbol> {
        self.scopes.get(name).or_else(|| self.builtin(name))
    }

    pub(crate) fn builtin(&mut self, name: Name) -> Option<Symbol> {
        if !self.is_prefixed(name) {
            return None;
        }
        if let Some(&symbol) = self.builtins.symbols.get(&name) {
            return Some(symbol);
        }
        let builtin = Builtin::from_name(self.text(name))?;
        if let Some(other) = self.relaxed_alias(builtin) {
            return self.builtin_symbol(other);
        }
        let symbol = match BuiltinVariable::find(builtin, &self.env) {
            Some(row) => self.make_builtin(row)?,
            None => self.unnamed_block_member(name)?,
        };
        self.builtins.symbols.insert(name, symbol);
        Some(symbol)
    }

    /// Relaxed Vulkan rules take OpenGL's vertex and instance numbers for Vulkan's.
    fn relaxed_alias(&self, builtin: Builtin) -> Option<Builtin> {
        match builtin {
            _ if !self.env.target.relaxed_vulkan => None,
            Builtin::VertexID => Some(Builtin::VertexIndex),
            Builtin::InstanceID if self.env.stage == Stage::Vertex => Some(Builtin::InstanceIndex),
            _ => None,
        }
    }

    fn builtin_symbol(&mut self, builtin: Builtin) -> Option<Symbol> {
        let name = self.names.intern(builtin.name());
        self.builtin(name)
    }

    pub(crate) fn builtin_named(&mut self, builtin: Builtin) -> Option<VariableId> {
        match self.builtin_symbol(builtin)? {
            Symbol::Variable(id) => Some(id),
            _ => None,
        }
    }

    fn unnamed_block_member(&mut self, name: Name) -> Option<Symbol> {
        let block = self.builtin_named_block()?;
        let members = &self.ir.types.struct_of(self.ir[block].ty)?.members;
        Some(Symbol::Member(block, members.iter().position(|member| member.name == name)? as u32))
    }

    fn builtin_named_block(&mut self) -> Option<VariableId> {
        let block = if self.env.stage == Stage::Fragment { Builtin::PerFragment } else { Builtin::PerVertex };
        BuiltinVariable::find(block, &self.env).and_then(|_| self.builtin_named(block))
    }

    fn make_builtin(&mut self, row: &'static BuiltinVariable) -> Option<Symbol> {
        let mut name = self.names.intern(row.name());
        let mut qualifiers = self.builtin_qualifiers(row, Qualifiers::default());
        let id = VariableId::new(self.ir.variables.len());
        let ty = match row.ty() {
            BuiltinType::Definition(members) => return Some(Symbol::Type(self.builtin_struct(name, members))),
            BuiltinType::Alias(other) => return self.builtin_symbol(other),
            BuiltinType::Block { name: block, members, has_instance } => {
                name = if has_instance { name } else { Name::EMPTY };
                let ty = self.builtin_block(id, block, members, qualifiers);
                self.with_builtin_dimensions(ty, row)
            }
            _ => {
                qualifiers.builtin = row.builtin();
                qualifiers.flags.set(Flags::INVARIANT, self.invariant_by_pragma(qualifiers.storage, Span::NONE));
                self.builtin_type(row)
            }
        };
        let value = self.scalar(ty).filter(|_| !row.values().is_empty()).map(|scalar| {
            let numbers = row.values().iter().filter_map(|&number| self.builtin_number(number));
            let values: fold::Values = numbers.map(|number| fold::convert(Value::Int(number), scalar)).collect();
            self.constant(ty, &values, Span::NONE)
        });
        self.ir.variables.push(Variable { name, span: Span::NONE, ty, qualifiers, value, used: false });
        self.builtins.needs.insert((id, None), row.extensions());
        self.builtins.made.push(id);
        if self.is_resizable_io_array(ty, &qualifiers) {
            self.track_io_array(id, Span::NONE);
            if matches!(row.builtin(), Some(Builtin::In | Builtin::Out)) {
                self.interface.note_vertex_array(id);
            }
        }
        Some(Symbol::Variable(id))
    }

    /// Whether `#pragma STDGL invariant(all)` stands before `span`, for an output.
    pub(crate) fn invariant_by_pragma(&self, storage: Storage, span: Span) -> bool {
        let mut pragmas = self.directives.pragmas.iter();
        storage == Storage::Out
            && pragmas.any(|p| p.kind == PragmaKind::InvariantAll && (span.is_none() || p.span < span))
    }

    fn builtin_qualifiers(&self, row: &BuiltinVariable, mut qualifiers: Qualifiers) -> Qualifiers {
        use BuiltinWord::*;
        for word in row.words() {
            match word {
                In => qualifiers.storage = Storage::In,
                Out => qualifiers.storage = Storage::Out,
                Const => qualifiers.storage = Storage::Const,
                Uniform => qualifiers.storage = Storage::Uniform,
                Flat => qualifiers.flags |= Flags::FLAT,
                Patch => qualifiers.flags |= Flags::PATCH,
                Volatile => qualifiers.flags |= Flags::VOLATILE,
                Perprimitive => qualifiers.flags |= Flags::PER_PRIMITIVE,
                Perview => qualifiers.flags |= Flags::PER_VIEW,
                Lowp | Mediump | Highp if !self.has_precision() => {}
                Lowp => qualifiers.precision = Precision::Low,
                Mediump => qualifiers.precision = Precision::Medium,
                Highp => qualifiers.precision = Precision::High,
            }
        }
        if qualifiers.storage == Storage::Out && self.env.stage == Stage::Geometry {
            qualifiers.layout.set(Slot::Stream, 0);
        }
        qualifiers
    }

    fn builtin_block(
        &mut self,
        variable: VariableId,
        block: &str,
        rows: &[BuiltinVariable],
        qualifiers: Qualifiers,
    ) -> TypeId {
        let (env, mut members) = (self.env, Vec::with_capacity(12));
        self.builtins.needs.reserve(12);
        for row in rows.iter().filter(|row| row.is_visible(&env)) {
            let mut own = self.builtin_qualifiers(row, Qualifiers { builtin: row.builtin(), ..qualifiers });
            if own.storage == qualifiers.storage {
                own.flags.set(Flags::INVARIANT, self.invariant_by_pragma(own.storage, Span::NONE));
                self.builtins.needs.insert((variable, Some(members.len() as u32)), row.extensions());
                let (name, ty) = (self.names.intern(row.name()), self.builtin_type(row));
                members.push(Member { name, span: Span::NONE, ty, qualifiers: own, hidden: false });
            }
        }
        let name = self.names.intern(block);
        self.ir
            .types
            .new_struct(Struct { name, span: Span::NONE, start: Span::NONE, members, block: Some(qualifiers) })
            .1
    }

    fn builtin_struct(&mut self, name: Name, rows: &[BuiltinVariable]) -> TypeId {
        let precision = if self.env.is_es() { Precision::High } else { Precision::None };
        let qualifiers = Qualifiers { precision, ..Qualifiers::default() };
        let member = |row: &BuiltinVariable| Member {
            ty: self.builtin_type(row),
            name: self.names.intern(row.name()),
            span: Span::NONE,
            qualifiers,
            hidden: false,
        };
        let members = rows.iter().map(member).collect();
        self.ir.types.new_struct(Struct { name, span: Span::NONE, start: Span::NONE, members, block: None }).1
    }

    fn builtin_type(&mut self, row: &BuiltinVariable) -> TypeId {
        let ty = match row.ty() {
            BuiltinType::Basic(basic) => self.basic_type(basic),
            BuiltinType::Named(definition) => {
                if let Some(Symbol::Type(ty)) = self.builtin_symbol(definition) {
                    ty
                } else {
                    TypeId::ERROR
                }
            }
            BuiltinType::Alias(_) | BuiltinType::Definition(_) | BuiltinType::Block { .. } => TypeId::ERROR,
        };
        self.with_builtin_dimensions(ty, row)
    }

    fn with_builtin_dimensions(&mut self, element: TypeId, row: &BuiltinVariable) -> TypeId {
        row.dimensions().iter().rfold(element, |ty, &size| {
            let length = match self.builtin_number(size) {
                Some(count) => Length::Fixed(count.max(1) as u32),
                None => self.ir.types.new_implicit_length(),
            };
            self.ir.types.intern(Type::Array(ty, length))
        })
    }

    fn builtin_number(&self, number: BuiltinNumber) -> Option<i64> {
        match number {
            BuiltinNumber::Open => None,
            BuiltinNumber::Literal(value) => Some(value),
            BuiltinNumber::Limit(limit) => Some(self.limit(limit)),
        }
    }

    /// Checks the extension of a built-in variable or member that is being used.
    pub(crate) fn check_builtin_use(&mut self, variable: VariableId, member: Option<u32>, span: Span) {
        let indexed = match self.ir[variable].qualifiers.builtin {
            Some(Builtin::PrimitivePointIndicesEXT) => Some(Primitive::Points),
            Some(Builtin::PrimitiveLineIndicesEXT) => Some(Primitive::Lines),
            Some(Builtin::PrimitiveTriangleIndicesEXT) => Some(Primitive::Triangles),
            _ => None,
        };
        let is_foreign = indexed.is_some() && indexed != self.unit.layout.output_primitive;
        rules!(self, LayoutConflict, span;
            is_foreign => "these indices are not those of the primitive that `layout(…) out;` declares";
        );
        if let Some(needs) = self.builtins.needs.get(&(variable, member)).filter(|needs| !needs.is_empty()).copied() {
            let name = member
                .and_then(|index| self.member(self.ir[variable].ty, index))
                .map_or(self.ir[variable].name, |m| m.name);
            self.require_extension(needs, &format!("`{}`", self.text(name)), span);
        }
    }

    pub(crate) fn is_builtin(&self, variable: VariableId) -> bool {
        self.ir[variable].qualifiers.builtin.is_some() || self.builtins.needs.contains_key(&(variable, None))
    }

    /// Lists a built-in variable among the unit's own globals, as a redeclaration does.
    pub(crate) fn adopt_builtin(&mut self, variable: VariableId) {
        if self.builtins.adopted.insert(variable) {
            self.unit.globals.push(variable);
        }
    }

    pub(crate) fn finish_builtins(&mut self) {
        if let Some(id) = self.interface.only_measured() {
            self.shrink_measured_array(id);
        }
        // OpenGL counts these two as inputs of every vertex shader, used or not.
        if self.env.stage == Stage::Vertex && (!self.env.is_vulkan() || self.env.target.relaxed_vulkan) {
            for (builtin, since) in [(Builtin::VertexID, 130), (Builtin::InstanceID, 140)] {
                if let Some(id) = self.builtin_named(builtin).filter(|_| self.env.version >= since) {
                    self.adopt_builtin(id);
                }
            }
        }
        if self.unit.extensions.contains(Extension::EXT_opacity_micromap_ray_query_mode)
            && let Some(id) = self.builtin_named(Builtin::EnableOpacityMicromapEXT)
        {
            self.adopt_builtin(id);
        }
        // A member whose extension was never asked for is left out of its block. `gl_PointSize` stays.
        for (&(variable, member), needs) in &self.builtins.needs {
            let (Some(index), Some(block)) = (member, self.ir.types.struct_id(self.ir[variable].ty)) else { continue };
            let member = &mut self.ir.types.structs[block].members[index as usize];
            let wanted = needs.is_empty() || needs.iter().any(|&extension| self.unit.extensions.contains(extension));
            member.hidden |= !wanted && member.qualifiers.builtin != Some(Builtin::PointSize);
        }
        self.unit.builtins = self.builtins.made.iter().copied().filter(|&id| self.ir[id].used).collect();
    }
}
