//! The parts of a value: members and swizzles.

use glissa_ir::{ExprFlags, ExprId, ExprKind, Flags, Qualifiers, Storage, Swizzle, Type, TypeId, Unit, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use crate::builtins::Builtins;
use crate::context::Context;
use crate::decl::structs::Structs;
use crate::expr::{constructors, lvalues, names, narrow_types};
use crate::record::Entity;
use crate::{builtins, features, fold, quirks};

fn parse_swizzle(text: &str, size: u8) -> Result<Swizzle, &'static str> {
    if text.len() > 4 {
        return Err("a swizzle has at most four letters");
    }
    let mut swizzle = Swizzle { len: text.len() as u8, lanes: [0; 4] };
    let mut set = None;
    for (letter, lane) in text.bytes().zip(&mut swizzle.lanes) {
        // The position in this string gives both the set of letters and the component.
        let place =
            b"xyzwrgbastpq".iter().position(|&known| known == letter).ok_or("the letters are xyzw, rgba or stpq")?;
        if *set.get_or_insert(place / 4) != place / 4 {
            return Err("the letters come from different sets");
        }
        *lane = place as u8 % 4;
        if *lane >= size {
            return Err("this selects a component past the end");
        }
    }
    Ok(swizzle)
}

/// A bit for each component that a swizzle selects.
pub(super) fn swizzled_lanes(text: &str) -> Option<u8> {
    Some(parse_swizzle(text, 4).ok()?.lanes().iter().fold(0, |lanes, lane| lanes | 1 << lane))
}

/// The qualifiers of the variable or block member that `expr` is a part of. The storage is the variable's, the flags
/// are those of all members on the way, and the rest is the innermost member's.
pub(super) fn qualifiers_of(cx: &Context, mut expr: ExprId) -> Qualifiers {
    let mut flags = Flags::empty();
    let mut innermost = None::<Qualifiers>;
    let outer = loop {
        expr = match cx.ir[expr].kind {
            ExprKind::Variable(id) => break cx.ir[id].qualifiers,
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            ExprKind::Member(base, index) => {
                let member = cx.member(cx.type_of(base), index).map(|member| member.qualifiers);
                let member = cx.sure_or(member, Qualifiers::default(), cx.span_of(expr));
                flags |= member.flags;
                innermost.get_or_insert(member);
                if matches!(cx.shape(cx.type_of(base)), Type::Reference(_)) {
                    break Qualifiers::of(Storage::Buffer);
                }
                base
            }
            _ => break Qualifiers::default(),
        };
    };
    Qualifiers { storage: outer.storage, flags: flags | outer.flags, ..innermost.unwrap_or(outer) }
}

/// Makes the node for a part of `base`, which inherits its precision and its `nonuniformEXT`.
pub(super) fn selection(cx: &mut Context, kind: ExprKind, base: ExprId, ty: TypeId, span: Span) -> ExprId {
    let node = cx.node(kind, ty, span);
    cx.ir[node].precision = cx.ir[base].precision;
    cx.inherit_nonuniform(node, base);
    node
}

/// The part of `base` that starts at the scalar `offset`, if `base` is a constant.
pub(super) fn constant_selection(
    cx: &mut Context,
    base: ExprId,
    ty: TypeId,
    offset: usize,
    span: Span,
) -> Option<ExprId> {
    let ExprKind::Constant(values) = cx.ir[base].kind else { return None };
    Some(selection(cx, ExprKind::Constant(values.slice(offset, cx.ir.types.components(ty))), base, ty, span))
}

pub(super) fn field(
    cx: &mut Context,
    builtins: &Builtins,
    unit: &mut Unit,
    structs: &mut Structs,
    base: ExprId,
    field: Ident,
    span: Span,
) -> ExprId {
    lvalues::check_workgroup_size_is_known(cx, base);
    let ty = cx.type_of(base);
    // For completion in an editor: note the type in front of the name that is being typed.
    cx.record(|record| {
        record.selected_from = record.selected_from.or((record.probe == Some(field.name)).then_some(ty))
    });
    match cx.shape(ty) {
        Type::Error => {}
        _ if quirks::is_always_the_method(cx, field.name) => {
            let problem = problem!(BadMethod, field.span, "`length` is a method, and needs `()`");
            let is_member = cx.ir.types.struct_of(ty).is_some();
            cx.report(if is_member {
                problem.note("glslang lets no member be selected by this name")
            } else {
                problem
            });
        }
        Type::Struct(id) | Type::Reference(id) => match structs.member_index(&cx.ir.types, id, field.name) {
            Some(index) => {
                cx.record_use(field.span, Entity::Member(id, index));
                return member_access(cx, builtins, unit, base, index, field.span, span);
            }
            None => {
                let members = cx.ir.types[id].members.iter().map(|member| cx.text(member.name));
                let near = cx.nearest(cx.text(field.name), members);
                let problem =
                    problem!(NoSuchMember, field.span, "`{}` has no member `{}`", cx.spell(ty), cx.text(field.name));
                cx.report(problem.did_you_mean(field.span, near));
            }
        },
        shape @ (Type::Scalar(scalar) | Type::Vector(scalar, _)) => {
            let size = if let Type::Vector(_, size) = shape { size } else { 1 };
            let part = swizzle(cx, base, scalar, size, field, span);
            cx.record_use(field.span, Entity::Swizzle(cx.type_of(part)));
            return part;
        }
        _ => error!(cx, NoSuchMember, field.span, "`{}` has no members or swizzles", cx.spell(ty)),
    }
    cx.invalid(span)
}

pub(super) fn member_access(
    cx: &mut Context,
    builtins: &Builtins,
    unit: &mut Unit,
    base: ExprId,
    index: u32,
    at: Span,
    span: Span,
) -> ExprId {
    let whole = cx.type_of(base);
    let Some(member) = cx.member(whole, index) else { return cx.invalid(span) };
    let ty = member.ty;
    let name = member.name;
    let hidden = member.hidden;
    let Qualifiers { precision, flags, builtin, .. } = member.qualifiers;
    if hidden {
        error!(cx, NoSuchMember, at, "`{}` was left out when its block was redeclared", cx.text(name));
    } else if let Some(block) = builtin.and_then(|_| cx.ir.base_variable(base)) {
        builtins::check_builtin_use(cx, builtins, unit, block, Some(index), at);
    }
    if flags.intersects(Flags::SCOPED) {
        unit.layout.modes |= glissa_ir::Modes::SCOPED_COHERENCE;
    }
    let ty = names::with_current_size(cx, ty);
    let mut node = None;
    if cx.ir.constant(base).is_some() {
        // A constant is a flat list of scalars, so the member starts after those of the members before it.
        let before = (0..index).filter_map(|before| cx.member(whole, before));
        let offset = before.map(|member| cx.ir.types.components(member.ty)).sum();
        node = constant_selection(cx, base, ty, offset, span);
    }
    let node = node.unwrap_or_else(|| selection(cx, ExprKind::Member(base, index), base, ty, span));
    let expr = &mut cx.ir[node];
    expr.precision = precision;
    expr.at = at;
    if flags.contains(Flags::NONUNIFORM) {
        expr.flags |= ExprFlags::NONUNIFORM;
    }
    node
}

fn swizzle(cx: &mut Context, base: ExprId, scalar: Scalar, size: u8, field: Ident, span: Span) -> ExprId {
    if size == 1 {
        cx.require(&features::SCALAR_SWIZZLE, field.span);
    }
    let swizzle = match parse_swizzle(cx.text(field.name), size) {
        Ok(swizzle) => swizzle,
        Err(reason) => {
            let problem = problem!(
                BadSwizzle,
                field.span,
                "`.{}` does not fit `{}`",
                cx.text(field.name),
                cx.spell(cx.type_of(base))
            );
            cx.report(problem.label(field.span, reason));
            return cx.invalid(span);
        }
    };
    let ty = TypeId::vector(scalar, swizzle.len);
    if size > 1 && swizzle.len > 1 {
        narrow_types::require_arithmetic(cx, ty, "a swizzle", field.span);
    }
    // A swizzle of a scalar is a constructor, one of a constant is folded, and one of a single letter is an index.
    let node = match (size, swizzle.lanes(), cx.ir.constant(base)) {
        (1, [_], _) => return base,
        (1, ..) => constructors::construct(cx, ty, &[base], span),
        (_, lanes, Some(values)) => {
            let values: fold::Values =
                lanes.iter().filter_map(|&lane| values.get(usize::from(lane)).copied()).collect();
            return cx.constant(ty, &values, span);
        }
        (_, &[lane], None) => {
            let index = cx.constant(TypeId::INT, &[Value::Int(lane.into())], field.span);
            selection(cx, ExprKind::Index(base, index), base, ty, span)
        }
        _ => selection(cx, ExprKind::Swizzle(base, swizzle), base, ty, span),
    };
    cx.ir[node].constness = cx.ir[base].constness;
    cx.ir[node].at = field.span;
    node
}
