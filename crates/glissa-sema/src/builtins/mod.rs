//! Makes a built-in variable from its table row when a shader first names it.

pub(crate) mod redeclarations;
pub(crate) mod redeclared_blocks;

use glissa_ir::{
    Flags, Length, Member, Precision, Primitive, Qualifiers, Slot, Storage, Struct, Type, TypeId, Unit, Value,
    Variable, VariableId,
};
use glissa_language::{Builtin, BuiltinNumber, BuiltinType, BuiltinVariable, BuiltinWord, Extension, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::PragmaKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::types;
use crate::interface::io_arrays;
use crate::scopes::Symbol;
use crate::{fold, quirks};

/// The built-in variables that the shader has named so far.
#[derive(Default)]
pub(crate) struct Builtins {
    symbols: FxHashMap<Name, Symbol>,
    /// The extensions that a variable, or one of its members, needs.
    needs: FxHashMap<(VariableId, Option<u32>), &'static [Extension]>,
    made: Vec<VariableId>,
    /// Those that are among the unit's globals.
    adopted: FxHashSet<VariableId>,
    /// The blocks that have been redeclared.
    redeclared: FxHashSet<VariableId>,
}

/// As `lookup`, for a name that the shader has at `span`.
#[inline]
pub(crate) fn resolve(checker: &mut Checker, name: Name, span: Span) -> Option<Symbol> {
    let symbol = lookup(checker, name);
    checker.cx.record_lookup(&checker.scopes, name, span, symbol);
    symbol
}

/// What `name` means here, built-in variables included.
pub(crate) fn lookup(checker: &mut Checker, name: Name) -> Option<Symbol> {
    checker.scopes.get(name).or_else(|| builtin_variable(checker, name))
}

fn builtin_variable(checker: &mut Checker, name: Name) -> Option<Symbol> {
    if !checker.cx.is_prefixed(name) {
        return None;
    }
    if let Some(&symbol) = checker.builtins.symbols.get(&name) {
        return Some(symbol);
    }
    let builtin = Builtin::from_name(checker.cx.text(name))?;
    if let Some(other) = relaxed_alias(&checker.cx, builtin) {
        return builtin_symbol(checker, other);
    }
    let symbol = match BuiltinVariable::find(builtin, &checker.cx.env) {
        Some(row) => make_builtin(checker, row)?,
        None => unnamed_block_member(checker, name)?,
    };
    checker.builtins.symbols.insert(name, symbol);
    Some(symbol)
}

/// Relaxed Vulkan rules take OpenGL's vertex and instance numbers for Vulkan's.
fn relaxed_alias(cx: &Context, builtin: Builtin) -> Option<Builtin> {
    match builtin {
        _ if !cx.env.target.relaxed_vulkan => None,
        Builtin::VertexID => Some(Builtin::VertexIndex),
        Builtin::InstanceID if cx.env.stage == Stage::Vertex => Some(Builtin::InstanceIndex),
        _ => None,
    }
}

fn builtin_symbol(checker: &mut Checker, builtin: Builtin) -> Option<Symbol> {
    let name = checker.cx.names.intern(builtin.name());
    builtin_variable(checker, name)
}

pub(crate) fn builtin_named(checker: &mut Checker, builtin: Builtin) -> Option<VariableId> {
    match builtin_symbol(checker, builtin)? {
        Symbol::Variable(id) => Some(id),
        _ => None,
    }
}

fn unnamed_block_member(checker: &mut Checker, name: Name) -> Option<Symbol> {
    let block = block_without_instance_name(checker)?;
    let members = &checker.cx.ir.types.struct_of(checker.cx.ir[block].ty)?.members;
    Some(Symbol::Member(block, members.iter().position(|member| member.name == name)? as u32))
}

fn block_without_instance_name(checker: &mut Checker) -> Option<VariableId> {
    let block = if checker.cx.env.stage == Stage::Fragment { Builtin::PerFragment } else { Builtin::PerVertex };
    BuiltinVariable::find(block, &checker.cx.env).and_then(|_| builtin_named(checker, block))
}

fn make_builtin(checker: &mut Checker, row: &'static BuiltinVariable) -> Option<Symbol> {
    let mut name = checker.cx.names.intern(row.name());
    let mut qualifiers = builtin_qualifiers(&checker.cx, row, Qualifiers::default());
    // This is the id that the variable gets below. A block needs it now, to record what its members require.
    let id = VariableId::new(checker.cx.ir.variables.len());
    let ty = match row.ty() {
        BuiltinType::Definition(members) => return Some(Symbol::Type(builtin_struct(checker, name, members))),
        BuiltinType::Alias(other) => return builtin_symbol(checker, other),
        BuiltinType::Block { name: block, members, has_instance } => {
            name = if has_instance { name } else { Name::EMPTY };
            let ty = builtin_block(checker, id, block, members, qualifiers);
            with_builtin_dimensions(&mut checker.cx, ty, row)
        }
        _ => {
            qualifiers.builtin = row.builtin();
            qualifiers.flags.set(Flags::INVARIANT, invariant_by_pragma(&checker.cx, qualifiers.storage, Span::NONE));
            builtin_type(checker, row)
        }
    };
    let scalar = if row.values().is_empty() { None } else { checker.cx.scalar(ty) };
    let value = scalar.map(|scalar| {
        let numbers = row.values().iter().filter_map(|&number| builtin_number(&checker.cx, number));
        let values: fold::Values = numbers.map(|number| fold::convert(Value::Int(number), scalar)).collect();
        checker.cx.constant(ty, &values, Span::NONE)
    });
    checker.cx.ir.variables.push(Variable { name, span: Span::NONE, ty, qualifiers, value, used: false });
    checker.builtins.needs.insert((id, None), row.extensions());
    checker.builtins.made.push(id);
    if io_arrays::is_resizable_io_array(&checker.cx, ty, &qualifiers) {
        io_arrays::track_io_array(&mut checker.cx, &mut checker.interface, &checker.unit, id, Span::NONE);
        if matches!(row.builtin(), Some(Builtin::In | Builtin::Out)) {
            checker.interface.note_vertex_array(id);
        }
    }
    Some(Symbol::Variable(id))
}

/// Whether `#pragma STDGL invariant(all)` stands before `span`, for an output.
pub(crate) fn invariant_by_pragma(cx: &Context, storage: Storage, span: Span) -> bool {
    let mut pragmas = cx.directives.pragmas.iter();
    storage == Storage::Out && pragmas.any(|p| p.kind == PragmaKind::InvariantAll && (span.is_none() || p.span < span))
}

fn builtin_qualifiers(cx: &Context, row: &BuiltinVariable, mut qualifiers: Qualifiers) -> Qualifiers {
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
            Lowp | Mediump | Highp if !cx.has_precision() => {}
            Lowp => qualifiers.precision = Precision::Low,
            Mediump => qualifiers.precision = Precision::Medium,
            Highp => qualifiers.precision = Precision::High,
        }
    }
    if qualifiers.storage == Storage::Out && cx.env.stage == Stage::Geometry {
        qualifiers.layout.set(Slot::Stream, 0);
    }
    qualifiers
}

fn builtin_block(
    checker: &mut Checker,
    variable: VariableId,
    block: &str,
    rows: &[BuiltinVariable],
    qualifiers: Qualifiers,
) -> TypeId {
    let env = checker.cx.env;
    let mut members = Vec::with_capacity(12);
    checker.builtins.needs.reserve(12);
    for row in rows.iter().filter(|row| row.is_visible(&env)) {
        let mut own = builtin_qualifiers(&checker.cx, row, Qualifiers { builtin: row.builtin(), ..qualifiers });
        if own.storage == qualifiers.storage {
            own.flags.set(Flags::INVARIANT, invariant_by_pragma(&checker.cx, own.storage, Span::NONE));
            checker.builtins.needs.insert((variable, Some(members.len() as u32)), row.extensions());
            let name = checker.cx.names.intern(row.name());
            let ty = builtin_type(checker, row);
            members.push(Member { name, span: Span::NONE, ty, qualifiers: own, hidden: false });
        }
    }
    let name = checker.cx.names.intern(block);
    let definition = Struct { name, span: Span::NONE, start: Span::NONE, members, block: Some(qualifiers) };
    checker.cx.ir.types.new_struct(definition).1
}

fn builtin_struct(checker: &mut Checker, name: Name, rows: &[BuiltinVariable]) -> TypeId {
    let precision = if checker.cx.env.is_es() { Precision::High } else { Precision::None };
    let qualifiers = Qualifiers { precision, ..Qualifiers::default() };
    let member = |row: &BuiltinVariable| Member {
        ty: builtin_type(checker, row),
        name: checker.cx.names.intern(row.name()),
        span: Span::NONE,
        qualifiers,
        hidden: false,
    };
    let members = rows.iter().map(member).collect();
    checker.cx.ir.types.new_struct(Struct { name, span: Span::NONE, start: Span::NONE, members, block: None }).1
}

fn builtin_type(checker: &mut Checker, row: &BuiltinVariable) -> TypeId {
    let ty = match row.ty() {
        BuiltinType::Basic(basic) => types::basic_type(&mut checker.cx, basic),
        BuiltinType::Named(definition) => {
            if let Some(Symbol::Type(ty)) = builtin_symbol(checker, definition) {
                ty
            } else {
                TypeId::ERROR
            }
        }
        BuiltinType::Alias(_) | BuiltinType::Definition(_) | BuiltinType::Block { .. } => TypeId::ERROR,
    };
    with_builtin_dimensions(&mut checker.cx, ty, row)
}

fn with_builtin_dimensions(cx: &mut Context, element: TypeId, row: &BuiltinVariable) -> TypeId {
    row.dimensions().iter().rfold(element, |ty, &size| {
        let length = match builtin_number(cx, size) {
            Some(count) => Length::Fixed(count.max(1) as u32),
            None => cx.ir.types.new_implicit_length(),
        };
        cx.ir.types.intern(Type::Array(ty, length))
    })
}

fn builtin_number(cx: &Context, number: BuiltinNumber) -> Option<i64> {
    match number {
        BuiltinNumber::Open => None,
        BuiltinNumber::Literal(value) => Some(value),
        BuiltinNumber::Limit(limit) => Some(cx.limit(limit)),
    }
}

/// Checks the extension of a built-in variable or member that is being used.
pub(crate) fn check_builtin_use(
    cx: &Context,
    builtins: &Builtins,
    unit: &Unit,
    variable: VariableId,
    member: Option<u32>,
    span: Span,
) {
    let indexed = match cx.ir[variable].qualifiers.builtin {
        Some(Builtin::PrimitivePointIndicesEXT) => Some(Primitive::Points),
        Some(Builtin::PrimitiveLineIndicesEXT) => Some(Primitive::Lines),
        Some(Builtin::PrimitiveTriangleIndicesEXT) => Some(Primitive::Triangles),
        _ => None,
    };
    let is_foreign = indexed.is_some() && indexed != unit.layout.output_primitive;
    rules!(cx, LayoutConflict, span;
        is_foreign => "these indices are not those of the primitive that `layout(…) out;` declares";
    );
    if let Some(needs) = builtins.needs.get(&(variable, member)).filter(|needs| !needs.is_empty()).copied() {
        let name =
            member.and_then(|index| cx.member(cx.ir[variable].ty, index)).map_or(cx.ir[variable].name, |m| m.name);
        cx.require_extension(needs, &format!("`{}`", cx.text(name)), span);
    }
}

fn is_builtin(cx: &Context, builtins: &Builtins, variable: VariableId) -> bool {
    cx.ir[variable].qualifiers.builtin.is_some() || builtins.needs.contains_key(&(variable, None))
}

/// Lists a built-in variable among the unit's own globals, as a redeclaration does.
pub(crate) fn adopt_builtin(builtins: &mut Builtins, unit: &mut Unit, variable: VariableId) {
    if builtins.adopted.insert(variable) {
        unit.globals.push(variable);
    }
}

pub(crate) fn finish_builtins(checker: &mut Checker) {
    if let Some(id) = checker.interface.only_measured() {
        quirks::shrink_measured_array(&mut checker.cx, id);
    }
    // OpenGL counts these two as inputs of every vertex shader, used or not.
    if checker.cx.env.stage == Stage::Vertex && (!checker.cx.env.is_vulkan() || checker.cx.env.target.relaxed_vulkan) {
        for (builtin, since) in [(Builtin::VertexID, 130), (Builtin::InstanceID, 140)] {
            if let Some(id) = builtin_named(checker, builtin)
                && checker.cx.env.version >= since
            {
                adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
            }
        }
    }
    if checker.unit.extensions.contains(Extension::EXT_opacity_micromap_ray_query_mode)
        && let Some(id) = builtin_named(checker, Builtin::EnableOpacityMicromapEXT)
    {
        adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
    }
    // A member whose extension was never asked for is left out of its block. `gl_PointSize` stays.
    for (&(variable, member), needs) in &checker.builtins.needs {
        let (Some(index), Some(block)) = (member, checker.cx.ir.types.struct_id(checker.cx.ir[variable].ty)) else {
            continue;
        };
        let member = &mut checker.cx.ir.types[block].members[index as usize];
        let wanted = needs.is_empty() || needs.iter().any(|&extension| checker.unit.extensions.contains(extension));
        member.hidden |= !wanted && member.qualifiers.builtin != Some(Builtin::PointSize);
    }
    checker.unit.builtins = checker.builtins.made.iter().copied().filter(|&id| checker.cx.ir[id].used).collect();
}
