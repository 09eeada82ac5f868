//! The `[[…]]` attributes of statements and functions. One that does not fit is ignored, with a warning.

use glissa_ir::{Constness, FunctionId, Inlining, LoopControl, Modes, SelectionControl};
use glissa_language::{Extension, SpirvVersion};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::Attribute;

use crate::checker::Checker;
use crate::context::Context;
use crate::expr;

fn ignore_attribute(checker: &mut Checker, attribute: Attribute, place: &str) {
    for index in 0..attribute.arguments.len() {
        let value = expr::expression(checker, checker.tree[attribute.arguments][index]);
        let cx = &checker.cx;
        rules!(cx, NotConstant, cx.span_of(value);
            cx.ir[value].constness == Constness::Runtime && !cx.is_error(value)
                => "the argument of an attribute must be known at compile time";
        );
    }
    let cx = &checker.cx;
    warning!(
        cx,
        BadAttribute,
        attribute.name.span,
        "`{}`, as written, means nothing on {place}, and is ignored",
        cx.text(attribute.name.name)
    );
}

pub(super) fn selection_control(checker: &mut Checker, attributes: List<Attribute>) -> SelectionControl {
    let mut control = SelectionControl::None;
    for attribute in attributes.ids() {
        let attribute = checker.tree[attribute];
        match (checker.cx.text(attribute.name.name), attribute.arguments.len()) {
            ("flatten", 0) => control = SelectionControl::Flatten,
            ("branch" | "dont_flatten", 0) => control = SelectionControl::DontFlatten,
            _ => ignore_attribute(checker, attribute, "a selection"),
        }
    }
    control
}

pub(super) fn loop_control(checker: &mut Checker, attributes: List<Attribute>) -> LoopControl {
    let mut control = LoopControl::default();
    for attribute in attributes.ids() {
        loop_attribute(checker, checker.tree[attribute], &mut control);
    }
    if let Some(first) = checker.tree[attributes].first() {
        drop_impossible_controls(&checker.cx, &mut control, first.name.span);
    }
    control
}

fn loop_attribute(checker: &mut Checker, attribute: Attribute, control: &mut LoopControl) {
    use SpirvVersion::{V1_0, V1_4};
    const ANY: i64 = i64::MIN;
    // For an attribute with a number: where it goes, its least value, and the version that has it.
    let (slot, least, since) = match (checker.cx.text(attribute.name.name), attribute.arguments.len()) {
        ("unroll", 0) => return control.unroll = true,
        // SPIR-V forbids `dont_unroll` beside these two counts. The later attribute wins.
        ("loop" | "dont_unroll", 0) => {
            control.dont_unroll = true;
            control.peel_count = None;
            control.partial_count = None;
            return;
        }
        ("dependency_infinite", 0) => return control.dependency_infinite = true,
        ("multiple_wait_queuesQCOM", 0) => return control.multiple_wait_queues = Some(0),
        ("multiple_wait_queuesQCOM", 1) => (&mut control.multiple_wait_queues, 0, V1_0),
        ("dependency_length", 1) => (&mut control.dependency_length, 1, V1_0),
        ("min_iterations", 1) => (&mut control.min_iterations, ANY, V1_4),
        ("max_iterations", 1) => (&mut control.max_iterations, ANY, V1_4),
        ("iteration_multiple", 1) => (&mut control.iteration_multiple, 1, V1_4),
        ("peel_count", 1) => (&mut control.peel_count, ANY, V1_4),
        ("partial_count", 1) => (&mut control.partial_count, ANY, V1_4),
        _ => return ignore_attribute(checker, attribute, "a loop"),
    };
    let value = expr::expression(checker, checker.tree[attribute.arguments][0]);
    let cx = &checker.cx;
    let span = attribute.name.span;
    if cx.env.is_spirv() && !cx.env.spirv_at_least(since) {
        warning!(cx, BadAttribute, span, "this attribute needs SPIR-V 1.{}, and is ignored", since as u8);
    }
    let value = expr::constant_integer(cx, value, "the argument of an attribute");
    rules!(cx, BadAttribute, span;
        value.is_some_and(|value| value < least) => "the argument must be {least} or more";
    );
    *slot = value.map(|value| value as u32);
    if control.peel_count.is_some() || control.partial_count.is_some() {
        control.dont_unroll = false;
    }
}

/// Leaves out what would make `OpLoopMerge` invalid.
fn drop_impossible_controls(cx: &Context, control: &mut LoopControl, span: Span) {
    if control.unroll && control.dont_unroll {
        control.unroll = false;
        warning!(cx, Ignored, span, "`unroll` is ignored on a loop that has `dont_unroll`");
    }
    let has_dependency = control.dependency_infinite || control.dependency_length.is_some();
    if has_dependency && cx.env.is_spirv() && !cx.env.spirv_at_least(SpirvVersion::V1_1) {
        control.dependency_infinite = false;
        control.dependency_length = None;
        warning!(cx, Ignored, span, "`dependency_…` needs SPIR-V 1.1, and is ignored");
    }
}

pub(crate) fn function_attributes(checker: &mut Checker, attributes: List<Attribute>, function: FunctionId) {
    for attribute in attributes.ids() {
        let attribute = checker.tree[attribute];
        let cx = &mut checker.cx;
        let span = attribute.name.span;
        let before = cx.ir[function].inlining;
        let (extension, modes, inlining) = match (cx.text(attribute.name.name), attribute.arguments.len()) {
            ("subgroup_uniform_control_flow", 0) => {
                (Extension::EXT_subgroup_uniform_control_flow, Modes::SUBGROUP_UNIFORM_CONTROL_FLOW, before)
            }
            ("maximally_reconverges", 0) => {
                (Extension::EXT_maximal_reconvergence, Modes::MAXIMALLY_RECONVERGES, before)
            }
            ("inline", 0) => (Extension::EXT_function_control_attributes, Modes::empty(), Inlining::Inline),
            ("noinline", 0) => (Extension::EXT_function_control_attributes, Modes::empty(), Inlining::DontInline),
            _ => {
                ignore_attribute(checker, attribute, "a function");
                continue;
            }
        };
        cx.require_extension(&[extension], "this attribute", span);
        rules!(cx, BadAttribute, span;
            before != inlining && before != Inlining::Unspecified
                => "a function cannot be both `inline` and `noinline`";
        );
        cx.ir[function].inlining = inlining;
        checker.unit.layout.modes |= modes;
    }
}
