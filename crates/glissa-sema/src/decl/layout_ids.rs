//! Reads the items of `layout(…)` into qualifiers.

use glissa_ir::{Constness, ExprId, ExprKind, Flags, Modes, Packing, Slot, Type, Unit};
use glissa_language::Extension::*;
use glissa_language::{Format, Limit};
use glissa_source::Span;
use glissa_syntax::tree::LayoutItem;
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::Declared;
use crate::decl::layout_table::Needs::{Any, Feature as Has, Nothing};
use crate::decl::layout_table::{ANY, Count, NAMES, Needs, Sets, StageItem, find};
use crate::interface::claims;
use crate::{expr, features};

pub(super) fn layout_item(checker: &mut Checker, item: LayoutItem, declared: &mut Declared) {
    // As in glslang, the names of layout qualifiers are not case-sensitive.
    let mut name = SmallVec::<[u8; 64]>::from_slice(checker.cx.names.bytes(item.name.name));
    name.make_ascii_lowercase();
    named_layout_item(checker, &String::from_utf8_lossy(&name), item, declared);
}

fn named_layout_item(checker: &mut Checker, name: &str, item: LayoutItem, declared: &mut Declared) {
    let span = item.name.span;
    let Some((sets, stages, needs)) = find(name) else {
        let problem =
            problem!(UnknownLayout, span, "there is no layout qualifier `{}`", checker.cx.text(item.name.name));
        let near = checker.cx.nearest(name, NAMES.split(' ').chain(Format::all().map(|format| format.name())));
        return checker.cx.report(problem.did_you_mean(span, near));
    };
    let what = || format!("`{name}`");
    if !stages.is_empty() && !stages.contains(&checker.cx.env.stage) {
        return checker.cx.require_stage(stages, &what(), span);
    }
    match needs {
        // Every version has `offset` and `align` when it is compiled to SPIR-V.
        Has(_) if checker.cx.env.is_spirv() && matches!(sets, Sets::Slot(Slot::Offset | Slot::Align, _)) => {}

        Has(feature) => checker.cx.require_as(feature, what, span),
        Needs::Vulkan(_) if !checker.cx.env.is_vulkan() => checker.cx.require_vulkan(&what(), span),
        Needs::Vulkan([]) => {}
        Any(extensions) | Needs::Vulkan(extensions) => checker.cx.require_extension(extensions, &what(), span),
        Needs::Spirv => checker.cx.require_spirv(&what(), span),
        Nothing => {}
    }
    if let (Some(value), false, Sets::Slot(..) | Sets::Count(_)) = (item.value, item.is_literal, sets) {
        checker.cx.require(&features::LAYOUT_EXPRESSION, checker.tree[value].span);
    }
    match (sets, item.value) {
        (Sets::HeapOffset, Some(value)) => {
            checker.cx.require_extension(&[EXT_descriptor_heap], &what(), span);
            let offset = expr::expression(checker, value);
            let is_negative = checker.cx.ir.constant_integer(offset).is_some_and(i64::is_negative);
            let is_integer =
                matches!(checker.cx.shape(checker.cx.type_of(offset)), Type::Scalar(it) if it.is_integer());
            rules!(checker.cx, BadLayout, span;
                is_negative => "`{name}` cannot be negative";
                !is_integer && !checker.cx.is_error(offset) => "`{name}` takes an integer";
            );
            declared.qualifiers.heap_offset = Some(offset);
        }
        (Sets::Slot(slot, end), Some(value)) => {
            let value = expr::expression(checker, value);
            if let Some(value) = layout_value(&checker.cx, value, sets) {
                set_slot(checker, slot, value, end, name, span, declared);
            }
        }
        (Sets::Count(count), Some(value)) => {
            let value = expr::expression(checker, value);
            if matches!(count, Count::LocalSize(_)) && checker.cx.ir[value].constness == Constness::Specialization {
                report_specialized_workgroup_size(&checker.cx, name, value);
            } else if let Some(value) = layout_value(&checker.cx, value, sets) {
                declared.stage.push((StageItem::Count(count, value), span));
            }
        }
        (Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset, None) => {
            error!(checker.cx, BadLayout, span, "`{name}` needs a value, as in `{name} = 1`")
        }
        (_, Some(_)) => error!(checker.cx, BadLayout, span, "`{name}` takes no value"),
        (_, None) => set_word(&checker.cx, &mut checker.unit, sets, name, span, declared),
    }
}

fn set_word(cx: &Context, unit: &mut Unit, sets: Sets, name: &str, span: Span, declared: &mut Declared) {
    let qualifiers = &mut declared.qualifiers;
    match sets {
        Sets::Packing(Packing::Packed | Packing::Shared) if cx.env.is_spirv() => {
            // The relaxed rules ignore these two packings.
            rules!(cx, WrongTarget, span; !cx.env.target.relaxed_vulkan => "SPIR-V has no `{name}` layout";);
        }
        Sets::Packing(packing) => qualifiers.packing = Some(packing),
        Sets::Order(order) => qualifiers.order = Some(order),
        Sets::Format(format) => {
            if !format.is_in_essl() {
                cx.require(&features::DESKTOP_FORMAT, span);
            }
            qualifiers.format = Some(format);
        }
        Sets::Flag(flag) => {
            qualifiers.flags |= flag;
            if flag == Flags::PASSTHROUGH {
                unit.layout.modes |= Modes::GEOMETRY_PASSTHROUGH;
            }
        }
        Sets::Stage(item) => declared.stage.push((item, span)),
        Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset => {}
    }
}

/// For `local_size_x = WIDTH`, where `local_size_x_id` is meant.
fn report_specialized_workgroup_size(cx: &Context, name: &str, value: ExprId) {
    let constant_id = match cx.ir[value].kind {
        ExprKind::Variable(constant) => cx.ir[constant].qualifiers.layout.get(Slot::ConstantId),
        _ => None,
    };
    let help = match constant_id {
        Some(id) => {
            format!("to specialize the size, write `{name}_id = {id}`; a number in `{name}` is then its default")
        }
        None => {
            format!("to specialize the size, give it an id of its own with `{name}_id`, and set that in the pipeline")
        }
    };
    cx.report(expr::not_constant(cx, value, "a layout value").help(help));
}

fn layout_value(cx: &Context, value: ExprId, sets: Sets) -> Option<u32> {
    let span = cx.span_of(value);
    let value = expr::constant_integer(cx, value, "a layout value")?;

    let fits = value as i32 >= 0 || matches!(sets, Sets::Slot(Slot::SecondaryViewOffset, _));
    rules!(cx, BadLayout, span; !fits => "a layout value lies between 0 and {}", i32::MAX;);
    fits.then_some(value as u32)
}

/// Stores a layout value, which must be below `end`. A resource limit can lower that bound.
fn set_slot(checker: &mut Checker, slot: Slot, value: u32, end: u32, name: &str, span: Span, declared: &mut Declared) {
    let is_storable = value < end;
    let end = match slot {
        Slot::XfbBuffer => end.min(checker.cx.limit(Limit::MaxTransformFeedbackBuffers) as u32),
        Slot::XfbStride => {
            let most_bytes = 4 * checker.cx.limit(Limit::MaxTransformFeedbackInterleavedComponents);
            (most_bytes + 1).clamp(0, end.into()) as u32
        }
        Slot::Set | Slot::Binding if checker.cx.options.relaxed_binding_limits => ANY,
        _ => end,
    };
    let is_alignment = matches!(slot, Slot::Align | Slot::BufferReferenceAlign | Slot::DescriptorStride);
    match slot {
        _ if value >= end && end != ANY => {
            error!(checker.cx, BadLayout, span, "`{name}` must be below {end}");
            if !is_storable {
                return;
            }
        }
        _ if is_alignment && !value.is_power_of_two() => {
            return error!(checker.cx, BadLayout, span, "`{name}` must be a power of two");
        }
        Slot::Set if value != 0 => checker.cx.require_vulkan("a descriptor set", span),
        Slot::XfbBuffer | Slot::XfbOffset | Slot::XfbStride => checker.unit.layout.modes |= Modes::XFB,
        Slot::Stream if value > 0 => checker.unit.layout.modes |= Modes::MULTI_STREAM,
        Slot::ConstantId => {
            claims::claim_constant_id(&checker.cx, &mut checker.interface, value, span);
            declared.qualifiers.flags |= Flags::SPECIALIZATION;
        }
        _ => {}
    }
    declared.qualifiers.layout.set(slot, value);
}

/// For a variable that is not built in.
pub(super) fn forbid_builtin_items(cx: &Context, declared: &Declared) {
    for &(_, span) in declared.stage.iter().filter(|item| item.0.is_for_builtin()) {
        error!(cx, BadLayout, span, "this qualifier is for the redeclaration of a built-in variable");
    }
}

pub(super) fn forbid_stage_items(cx: &Context, declared: &Declared) {
    for &(_, span) in declared.stage.iter().filter(|item| !item.0.is_for_builtin()) {
        let problem = problem!(BadLayout, span, "this qualifier speaks of the whole stage, not of a declaration");
        cx.report(problem.help("let it stand alone, as in `layout(…) in;`"));
    }
}
