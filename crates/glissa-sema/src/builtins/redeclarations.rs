//! Declaring again a variable that exists: a built-in one, or `invariant x;`.

use glissa_ir::{Flags, Ir, Length, Modes, Qualifiers, Slot, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Builtin, BuiltinTraits, Extension, Limit, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::Ident;

use crate::builtins;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::layout_table::StageItem;
use crate::decl::{Declared, arrays, blocks, qualifiers};
use crate::expr::conversions;
use crate::interface::stage_layout::set_once;
use crate::scopes::Symbol;

fn is_redeclarable(cx: &Context, builtin: Builtin, span: Span) -> bool {
    let is_modern = if cx.env.is_es() {
        cx.env.version >= 320 || cx.any_on(&[Extension::EXT_shader_io_blocks, Extension::OES_shader_io_blocks], span)
    } else {
        cx.env.version >= 130
    };
    match builtin {
        Builtin::TexCoord => !cx.env.is_es(),
        Builtin::Position | Builtin::PointSize | Builtin::ClipVertex | Builtin::FogFragCoord => {
            !cx.env.is_es()
                && (130..=140).contains(&cx.env.version)
                && cx.is_on(Extension::ARB_separate_shader_objects, span)
        }
        Builtin::FragDepth if cx.env.is_es() => is_modern || cx.is_on(Extension::EXT_conservative_depth, span),
        Builtin::FragDepth => cx.env.version >= 420 || cx.is_on(Extension::ARB_conservative_depth, span),
        Builtin::FragCoord => {
            is_modern
                && (cx.env.is_es()
                    || cx.env.version >= 140
                    || cx.is_on(Extension::ARB_fragment_coord_conventions, span))
        }
        Builtin::Color => is_modern && cx.env.stage == Stage::Fragment,
        _ => is_modern && builtin.has(BuiltinTraits::REDECLARABLE),
    }
}

/// The type and qualifiers of a variable, or of a member of an unnamed block.
fn type_and_qualifiers(ir: &mut Ir, symbol: Symbol) -> Option<(VariableId, TypeId, &mut Qualifiers)> {
    match symbol {
        Symbol::Variable(id) => Some((id, ir[id].ty, &mut ir[id].qualifiers)),
        Symbol::Member(id, index) => {
            let block = ir.types.struct_id(ir[id].ty)?;
            let member = ir.types[block].members.get_mut(index as usize)?;
            Some((id, member.ty, &mut member.qualifiers))
        }
        _ => None,
    }
}

/// Redeclares a built-in variable. The result is `None` if `name` is not one that can be redeclared here.
pub(crate) fn redeclare_builtin(
    checker: &mut Checker,
    name: Ident,
    ty: TypeId,
    declared: &Declared,
) -> Option<VariableId> {
    let span = name.span;
    let new = &declared.qualifiers;
    let builtin = Builtin::from_name(checker.cx.text(name.name))?;
    if !checker.scopes.is_global() || !is_redeclarable(&checker.cx, builtin, span) {
        return None;
    }
    let symbol = builtins::builtin_variable(checker, name.name)?;
    if let (Builtin::EnableOpacityMicromapEXT, Symbol::Variable(id)) = (builtin, symbol) {
        builtins::check_builtin_use(&checker.cx, &checker.builtins, &checker.unit, id, None, span);
    }
    let (id, old_type, qualifiers) = type_and_qualifiers(checker.cx.ir, symbol)?;
    let old = *qualifiers;
    let is_color = builtin.has(BuiltinTraits::COLOR);
    // A redeclaration can add only these qualifiers. The rules below reject changes to others.
    qualifiers.flags |=
        new.flags & (Flags::VIEWPORT_RELATIVE | if is_color { Flags::INTERPOLATION } else { Flags::empty() });
    if let Some(offset) = new.layout.get(Slot::SecondaryViewOffset) {
        qualifiers.layout.set(Slot::SecondaryViewOffset, offset);
    }
    if symbol == Symbol::Variable(id) {
        checker.cx.ir[id].span = span;
    }
    let is_first = !checker.builtins.adopted.contains(&id);
    builtins::adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
    let changes_interpolation = !is_color
        && builtin != Builtin::Layer
        && (new.flags ^ old.flags).intersects(Flags::FLAT | Flags::NOPERSPECTIVE);

    rules!(checker.cx, BadRedeclaration, span;
        new.storage != old.storage
            || changes_interpolation
            || new.has(Flags::MEMORY | Flags::AUXILIARY) && checker.cx.env.stage != Stage::Mesh
            || new.layout.has_any(&[Slot::Location, Slot::ConstantId])
            => "a redeclaration cannot give `{builtin}` these qualifiers";
        builtin.has(BuiltinTraits::BEFORE_USE)
            && (if builtin == Builtin::FragDepth { !declared.stage.is_empty() } else { is_first })
            && checker.cx.ir[id].used
            && symbol == Symbol::Variable(id)
            => "`{builtin}` is redeclared after it was used";
        builtin == Builtin::Layer && !new.has(Flags::VIEWPORT_RELATIVE) && !new.layout.has(Slot::SecondaryViewOffset)
            => "`gl_Layer` is redeclared only to give it a layout";
        builtin == Builtin::SampleMask && declared.stage.is_empty()
            => "`gl_SampleMask` is redeclared only to give it a layout";
    );
    resize_builtin(&mut checker.cx, builtin, old_type, ty, span);
    builtin_stage_items(&checker.cx, &mut checker.unit, builtin, declared, span);
    Some(id)
}

fn builtin_stage_items(cx: &Context, unit: &mut Unit, builtin: Builtin, declared: &Declared, span: Span) {
    let conventions = Modes::ORIGIN_UPPER_LEFT | Modes::PIXEL_CENTER_INTEGER;
    let layout = &mut unit.layout;
    let before = layout.modes;
    let mut stated = Modes::empty();
    let mut agrees = true;
    let mut fits = true;
    for &(item, _) in &declared.stage {
        match (builtin, item) {
            (Builtin::FragCoord, StageItem::Mode(modes)) if conventions.contains(modes) => stated |= modes,
            (Builtin::SampleMask, StageItem::Mode(Modes::OVERRIDE_COVERAGE)) => stated |= Modes::OVERRIDE_COVERAGE,
            (Builtin::FragDepth, StageItem::Depth(depth)) => agrees &= set_once(&mut layout.depth, depth),
            (Builtin::FragStencilRefARB, StageItem::Stencil(stencil)) => {
                agrees &= set_once(&mut layout.stencil, stencil)
            }
            _ => fits = false,
        }
    }
    layout.modes |= stated;
    if stated.contains(Modes::PIXEL_CENTER_INTEGER) && cx.env.is_vulkan() {
        cx.warn(glissa_source::Diagnostic::invalid_module(span, "Vulkan has no `pixel_center_integer`"));
    }
    if builtin == Builtin::FragCoord {
        layout.modes |= Modes::FRAG_COORD_REDECLARED;
        agrees &=
            !before.contains(Modes::FRAG_COORD_REDECLARED) || before & conventions == stated || cx.env.is_vulkan();
    }
    rules!(cx, BadRedeclaration, span;
        !fits => "this layout qualifier is not for `{builtin}`";
        !agrees => "every redeclaration of `{builtin}` must have the same layout";
    );
}

pub(super) fn resize_builtin(cx: &mut Context, builtin: Builtin, old: TypeId, new: TypeId, span: Span) {
    let (Type::Array(element, Length::Implicit(open)), Type::Array(new_element, length)) =
        (cx.shape(old), cx.shape(new))
    else {
        // Only an array without a size can be resized. Any other type must stay as it is.
        let resized = arrays::sized_like(cx, new, old);
        let resized = arrays::sized_like(cx, old, resized);
        return rules!(cx, BadRedeclaration, span;
            !conversions::same_type(cx, resized, new)
                && !conversions::same_type(cx, cx.ir.types.innermost(old), cx.ir.types.innermost(new))
                || cx.is_array(old) != cx.is_array(new)
                => "`{builtin}` is `{}`, and a redeclaration cannot change that", cx.spell(old);
        );
    };
    let known = cx.ir.types.implicit[open];
    rules!(cx, BadRedeclaration, span;
        !conversions::same_type(cx, element, new_element)
            => "`{builtin}` is `{}`, and a redeclaration cannot change that", cx.spell(old);
    );
    let Some(count) = cx.ir.types.count_of(length) else { return };
    rules!(cx, BadRedeclaration, span;
        count < known.used || known.given.is_some_and(|given| given != length)
            => "this size does not fit how `{builtin}` is already sized or used";
    );
    check_builtin_size(cx, builtin, count, span);
    cx.ir.types.implicit[open].given.get_or_insert(length);
}

pub(crate) fn check_builtin_size(cx: &Context, builtin: Builtin, count: u32, span: Span) {
    let limit = match builtin {
        Builtin::SampleMask | Builtin::SampleMaskIn if cx.env.is_es() => {
            return check_sample_mask_size(cx, count, span);
        }
        Builtin::TexCoord => Limit::MaxTextureCoords,
        Builtin::ClipDistance => Limit::MaxClipDistances,
        Builtin::CullDistance => Limit::MaxCullDistances,
        _ => return,
    };
    rules!(cx, LimitExceeded, span;
        i64::from(count) > cx.limit(limit) => "`{builtin}` has at most gl_{} elements", limit.name();
    );
}

pub(crate) fn check_sample_mask_size(cx: &Context, count: u32, span: Span) {
    let words = cx.sample_mask_words();
    rules!(cx, LimitExceeded, span;
        i64::from(count) > words => "a sample mask has one bit for each of gl_MaxSamples samples";
    );
}

/// `invariant x;`, `precise x;` and `layout(constant_id = 1) gl_MaxDrawBuffers;`
pub(crate) fn requalify(checker: &mut Checker, new: &Qualifiers, name: Ident) {
    let span = name.span;
    let symbol = builtins::resolve(checker, name.name, name.span);
    if symbol.is_none() && new.has(Flags::BUFFER_REFERENCE) {
        return blocks::forward_reference(&mut checker.cx, &mut checker.scopes, &mut checker.unit, new, name);
    }
    let others = Flags::INTERPOLATION | Flags::AUXILIARY | Flags::MEMORY | Flags::LAYOUT;
    let mut layout = new.layout;
    layout.clear(Slot::ConstantId);
    let is_allowed = new.storage == Storage::Temporary
        && !new.has(others)
        && layout.is_empty()
        && new.packing.is_none()
        && new.order.is_none()
        && new.precision == glissa_ir::Precision::None;
    let Some((id, _, qualifiers)) = symbol.and_then(|symbol| type_and_qualifiers(checker.cx.ir, symbol)) else {
        let text = checker.cx.text(name.name);
        let near = checker.cx.nearest(text, checker.scopes.names().map(|name| checker.cx.text(name)));
        let problem = problem!(Undeclared, span, "there is no variable `{text}` to qualify");
        return checker.cx.report(problem.did_you_mean(span, near));
    };
    if !is_allowed {
        return error!(
            checker.cx,
            BadRedeclaration, span, "a variable that exists can only be made `invariant` or `precise`"
        );
    }
    if new.layout.has(Slot::ConstantId) && qualifiers.storage != Storage::Const {
        return;
    }
    qualifiers.flags |= new.flags;
    qualifiers.layout.overlay(&new.layout);
    // A limit such as `gl_MaxImageUnits` is in the module only if the shader reads it.
    if new.layout.has(Slot::ConstantId) && qualifiers.builtin != Some(Builtin::EnableOpacityMicromapEXT) {
        return;
    }
    let qualifiers = *qualifiers;
    if qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
        builtins::check_builtin_use(&checker.cx, &checker.builtins, &checker.unit, id, None, span);
    }
    qualifiers::check_invariant(&checker.cx, &qualifiers, span);
    let is_late = match checker.cx.ir[id].name {
        Name::EMPTY => checker.interface.is_member_used(name.name),
        _ => checker.cx.ir[id].used && qualifiers.storage.is_interface(),
    };
    rules!(checker.cx, BadRedeclaration, span; is_late => "`{}` is qualified after it was used", checker.cx.text(name.name););
    // Qualifying a member, as in `invariant gl_Position;`, does not put its block into the module.
    if builtins::is_builtin(&checker.cx, &checker.builtins, id) && symbol == Some(Symbol::Variable(id)) {
        builtins::adopt_builtin(&mut checker.builtins, &mut checker.unit, id);
    }
}
