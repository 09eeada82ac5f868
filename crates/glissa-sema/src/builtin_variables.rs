//! Makes a built-in variable from its table row when a shader first names it.

use glissa_ir::{
    Flags, Length, Member, Precision, Primitive, Qualifiers, Slot, Storage, Struct, Type, TypeId, Value, Variable,
    VariableId,
};
use glissa_language::{BasicType, BuiltinVariable, Extension, Limit, Scalar, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::PragmaKind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::scopes::Symbol;

#[derive(Default)]
pub(crate) struct Builtins {
    symbols: FxHashMap<Name, Symbol>,
    /// The extensions that a variable, or one of its members, needs.
    needs: FxHashMap<(VariableId, Option<u32>), SmallVec<[Extension; 2]>>,
    made: Vec<VariableId>,
}

impl Checker<'_> {
    /// What `name` means here, built-in variables included.
    pub(crate) fn lookup(&mut self, name: Name) -> Option<Symbol> {
        self.scopes.get(name).or_else(|| self.builtin(name))
    }

    pub(crate) fn builtin(&mut self, name: Name) -> Option<Symbol> {
        if !self.text(name).starts_with("gl_") {
            return None;
        }
        if let Some(&symbol) = self.builtins.symbols.get(&name) {
            return Some(symbol);
        }
        if let Some(other) = self.alias(name) {
            let other = self.names.intern(other);
            return self.builtin(other);
        }
        let symbol = match BuiltinVariable::find(self.text(name), &self.env) {
            Some(row) => self.make_builtin(row),
            None => self.unnamed_block_member(name)?,
        };
        self.builtins.symbols.insert(name, symbol);
        Some(symbol)
    }

    /// The variable that `name` is a second name of. Relaxed Vulkan rules take OpenGL's vertex and instance numbers.
    fn alias(&self, name: Name) -> Option<&'static str> {
        let (is_relaxed, is_hit) =
            (self.env.target.relaxed_vulkan, matches!(self.env.stage, Stage::AnyHit | Stage::ClosestHit));
        match self.text(name) {
            "gl_VertexID" if is_relaxed => Some("gl_VertexIndex"),
            "gl_InstanceID" if is_relaxed && self.env.stage == Stage::Vertex => Some("gl_InstanceIndex"),
            "gl_HitTEXT" if is_hit => Some("gl_RayTmaxEXT"),
            "gl_HitTNV" if is_hit => Some("gl_RayTmaxNV"),
            _ => None,
        }
    }

    pub(crate) fn builtin_named(&mut self, name: &str) -> Option<VariableId> {
        let name = self.names.intern(name);
        match self.builtin(name)? {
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
        let block = if self.env.stage == Stage::Fragment { "gl_PerFragment" } else { "gl_PerVertex" };
        BuiltinVariable::find(block, &self.env).and_then(|_| self.builtin_named(block))
    }

    fn make_builtin(&mut self, row: BuiltinVariable) -> Symbol {
        let mut name = self.names.intern(row.name);
        if let Some(members) = row.declaration.strip_prefix("struct {") {
            return Symbol::Type(self.builtin_struct(name, members.trim_end_matches('}')));
        }
        let (declaration, values) = row.declaration.split_once('=').unwrap_or((row.declaration, ""));
        let (words, type_text) = declaration.trim_end().rsplit_once(' ').unwrap_or(("", declaration));
        let mut qualifiers = self.builtin_qualifiers(words, Qualifiers::default());
        let id = VariableId::new(self.ir.variables.len());
        let ty = if words.ends_with("block") {
            let block = type_text.split('[').next().unwrap_or(type_text);
            name = if block == row.name { Name::EMPTY } else { name };
            let ty = self.builtin_block(id, block, qualifiers);
            self.with_builtin_dimensions(ty, type_text)
        } else {
            qualifiers.builtin = Some(row.name);
            qualifiers.flags.set(Flags::INVARIANT, self.invariant_by_pragma(qualifiers.storage, Span::NONE));
            self.builtin_type(type_text)
        };
        let value = self.scalar(ty).filter(|_| !values.is_empty()).map(|scalar| {
            let values: SmallVec<[Value; 4]> =
                values.split_whitespace().map(|text| self.builtin_value(text, scalar)).collect();
            self.constant(ty, &values, Span::NONE)
        });
        self.ir.variables.push(Variable { name, span: Span::NONE, ty, qualifiers, value, used: false });
        self.builtins.needs.insert((id, None), row.extensions().collect());
        self.builtins.made.push(id);
        if self.is_resizable_io_array(ty, &qualifiers) {
            self.track_io_array(id, Span::NONE);
            if matches!(row.name, "gl_in" | "gl_out") {
                self.interface.only_measured = Some(id);
            }
        }
        Symbol::Variable(id)
    }

    /// Whether `#pragma STDGL invariant(all)` stands before `span`, for an output.
    pub(crate) fn invariant_by_pragma(&self, storage: Storage, span: Span) -> bool {
        let mut pragmas = self.directives.pragmas.iter();
        storage == Storage::Out
            && pragmas.any(|p| p.kind == PragmaKind::InvariantAll && (span.is_none() || p.span < span))
    }

    fn builtin_qualifiers(&self, words: &str, mut qualifiers: Qualifiers) -> Qualifiers {
        for word in words.split(' ') {
            match word {
                "in" => qualifiers.storage = Storage::In,
                "out" => qualifiers.storage = Storage::Out,
                "const" => qualifiers.storage = Storage::Const,
                "uniform" => qualifiers.storage = Storage::Uniform,
                "flat" => qualifiers.flags |= Flags::FLAT,
                "patch" => qualifiers.flags |= Flags::PATCH,
                "volatile" => qualifiers.flags |= Flags::VOLATILE,
                "perprimitive" => qualifiers.flags |= Flags::PER_PRIMITIVE,
                "perview" => qualifiers.flags |= Flags::PER_VIEW,
                "lowp" if self.precisions.matter => qualifiers.precision = Precision::Low,
                "mediump" if self.precisions.matter => qualifiers.precision = Precision::Medium,
                "highp" if self.precisions.matter => qualifiers.precision = Precision::High,
                _ => {}
            }
        }
        if qualifiers.storage == Storage::Out && self.env.stage == Stage::Geometry {
            qualifiers.layout.set(Slot::Stream, 0);
        }
        qualifiers
    }

    fn builtin_block(&mut self, variable: VariableId, block: &str, qualifiers: Qualifiers) -> TypeId {
        let (env, mut members) = (self.env, Vec::new());
        for row in BuiltinVariable::members(block, &env) {
            let (words, type_text) = row.declaration.rsplit_once(' ').unwrap_or(("", row.declaration));
            let mut own = self.builtin_qualifiers(words, Qualifiers { builtin: Some(row.name), ..qualifiers });
            if own.storage == qualifiers.storage {
                own.flags.set(Flags::INVARIANT, self.invariant_by_pragma(own.storage, Span::NONE));
                self.builtins.needs.insert((variable, Some(members.len() as u32)), row.extensions().collect());
                let (name, ty) = (self.names.intern(row.name), self.builtin_type(type_text));
                members.push(Member { name, span: Span::NONE, ty, qualifiers: own, hidden: false });
            }
        }
        let name = self.names.intern(block);
        self.ir.types.new_struct(Struct { name, span: Span::NONE, members, block: Some(qualifiers) }).1
    }

    fn builtin_struct(&mut self, name: Name, fields: &str) -> TypeId {
        let precision = if self.env.is_es() { Precision::High } else { Precision::None };
        let qualifiers = Qualifiers { precision, ..Qualifiers::default() };
        let fields = fields.split(';').filter_map(|field| field.trim().split_once(' '));
        let member = |(ty, name)| Member {
            ty: self.builtin_type(ty),
            name: self.names.intern(name),
            span: Span::NONE,
            qualifiers,
            hidden: false,
        };
        let members = fields.map(member).collect();
        self.ir.types.new_struct(Struct { name, span: Span::NONE, members, block: None }).1
    }

    fn builtin_type(&mut self, text: &str) -> TypeId {
        let base = text.split('[').next().unwrap_or(text);
        let ty = match BasicType::from_name(base) {
            Some(basic) => self.basic_type(basic),
            None => {
                let name = self.names.intern(base);
                if let Some(Symbol::Type(ty)) = self.builtin(name) { ty } else { TypeId::ERROR }
            }
        };
        self.with_builtin_dimensions(ty, text)
    }

    fn with_builtin_dimensions(&mut self, mut ty: TypeId, text: &str) -> TypeId {
        for size in text.rsplit('[').filter_map(|part| part.strip_suffix(']')) {
            let length = match size {
                "" => self.ir.types.new_implicit_length(),
                _ => Length::Fixed(self.builtin_value(size, Scalar::I32).as_i64().max(1) as u32),
            };
            ty = self.ir.types.intern(Type::Array(ty, length));
        }
        ty
    }

    fn builtin_value(&self, text: &str, scalar: Scalar) -> Value {
        let number = text.parse().ok().or_else(|| Some(self.limit(Limit::from_name(text)?)));
        crate::fold::convert(Value::Int(number.unwrap_or((text == "true").into())), scalar)
    }

    /// Checks the extension of a built-in variable or member that is being used.
    pub(crate) fn check_builtin_use(&mut self, variable: VariableId, member: Option<u32>, span: Span) {
        let indexed = match self.ir[variable].qualifiers.builtin {
            Some("gl_PrimitivePointIndicesEXT") => Some(Primitive::Points),
            Some("gl_PrimitiveLineIndicesEXT") => Some(Primitive::Lines),
            Some("gl_PrimitiveTriangleIndicesEXT") => Some(Primitive::Triangles),
            _ => None,
        };
        let is_foreign = indexed.is_some() && indexed != self.unit.layout.output_primitive;
        rules!(self, LayoutConflict, span;
            is_foreign => "these indices are not those of the primitive that `layout(…) out;` declares";
        );
        if let Some(needs) = self.builtins.needs.get(&(variable, member)).filter(|needs| !needs.is_empty()).cloned() {
            let name = member
                .and_then(|index| self.member(self.ir[variable].ty, index))
                .map_or(self.ir[variable].name, |m| m.name);
            self.require_extension(&needs, &format!("`{}`", self.text(name)), span);
        }
    }

    pub(crate) fn is_builtin(&self, variable: VariableId) -> bool {
        self.ir[variable].qualifiers.builtin.is_some() || self.builtins.needs.contains_key(&(variable, None))
    }

    /// Lists a built-in variable among the unit's own globals, as a redeclaration does.
    pub(crate) fn adopt_builtin(&mut self, variable: VariableId) {
        if self.interface.adopted.insert(variable) {
            self.unit.globals.push(variable);
        }
    }

    pub(crate) fn finish_builtins(&mut self) {
        if let Some(id) = self.interface.only_measured
            && let glissa_ir::Type::Array(_, Length::Implicit(open)) = self.ir.types[self.ir[id].ty]
        {
            self.ir.types.implicit[open].settled = None;
        }
        // OpenGL counts these two as inputs of every vertex shader, used or not.
        if self.env.stage == Stage::Vertex && (!self.env.is_vulkan() || self.env.target.relaxed_vulkan) {
            for (name, since) in [("gl_VertexID", 130), ("gl_InstanceID", 140)] {
                if let Some(id) = self.builtin_named(name).filter(|_| self.env.version >= since) {
                    self.adopt_builtin(id);
                }
            }
        }
        if self.unit.extensions.contains(Extension::EXT_opacity_micromap_ray_query_mode)
            && let Some(id) = self.builtin_named("gl_EnableOpacityMicromapEXT")
        {
            self.adopt_builtin(id);
        }
        // A member whose extension was never asked for is left out of its block. `gl_PointSize` stays.
        for (&(variable, member), needs) in &self.builtins.needs {
            let (Some(index), Some(block)) = (member, self.ir.types.struct_id(self.ir[variable].ty)) else { continue };
            let member = &mut self.ir.types.structs[block].members[index as usize];
            let wanted = needs.is_empty() || needs.iter().any(|&extension| self.unit.extensions.contains(extension));
            member.hidden |= !wanted && member.qualifiers.builtin != Some("gl_PointSize");
        }
        self.unit.builtins = self.builtins.made.iter().copied().filter(|&id| self.ir[id].used).collect();
    }
}
