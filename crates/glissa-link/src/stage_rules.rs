//! What a stage must declare, and what it may have only one of.

use glissa_ir::layout::round_up;
use glissa_ir::{Flags, Ir, Modes, Slot, Spacing, Storage, Unit, Variable, VariableId, Winding};
use glissa_language::{Builtin, Limit, Stage};
use glissa_source::{Code, Diagnostics};

use crate::Options;
use crate::linker::error;
use crate::mentions::names_builtin;

/// Also fills in the defaults that only a whole stage can take: strides, spacing and winding.
pub(crate) fn check_stage(options: &Options, ir: &Ir, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    check_required_layouts(diagnostics, unit);
    check_transform_feedback(options, diagnostics, unit);
    if unit.env.stage == Stage::Fragment {
        check_color_outputs(ir, diagnostics, unit);
    } else if !unit.env.is_spirv() {
        check_clip_vertex(ir, diagnostics, unit);
    }
    check_push_constants(ir, diagnostics, unit);
    at_most_one(ir, diagnostics, unit, "shader record", |it| it.qualifiers.has(Flags::SHADER_RECORD));
    at_most_one(ir, diagnostics, unit, "`taskNV` block", |it| it.qualifiers.has(Flags::PER_TASK));
    at_most_one(ir, diagnostics, unit, "`taskPayloadSharedEXT` variable", |it| {
        it.qualifiers.storage == Storage::TaskPayloadShared
    });
    check_shared_blocks(ir, diagnostics, unit);
    if unit.env.stage == Stage::TessEvaluation {
        unit.layout.spacing.get_or_insert(Spacing::Equal);
        unit.layout.winding.get_or_insert(Winding::CounterClockwise);
    }
}

pub(crate) fn check_push_constants(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    at_most_one(ir, diagnostics, unit, "`push_constant` block", |it| {
        it.qualifiers.has(Flags::PUSH_CONSTANT) && !it.qualifiers.layout.has(Slot::Bank)
    });
}

fn check_shared_blocks(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    let shared = || find(ir, unit, |it| it.qualifiers.storage == Storage::Shared);
    let is_block = |id: VariableId| ir.types.is_block(ir[id].ty);
    if let Some(block) = shared().find(|&id| is_block(id))
        && let Some(loose) = shared().find(|&id| !is_block(id))
    {
        let mixed = error(Code::SharedBlocks, "`shared` variables must all be in blocks, or none of them");
        diagnostics.push(mixed.label(ir[block].span, "a block").label(ir[loose].span, "not in a block"));
    }
}

fn find(ir: &Ir, unit: &Unit, test: impl Fn(&Variable) -> bool) -> impl Iterator<Item = VariableId> {
    unit.globals.iter().copied().filter(move |&id| test(&ir[id]))
}

fn at_most_one(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit, what: &str, test: impl Fn(&Variable) -> bool) {
    let mut found = find(ir, unit, test);
    if let (Some(first), Some(second)) = (found.next(), found.next()) {
        let problem = error(Code::MoreThanOne, format!("a stage may have only one {what}"));
        diagnostics.push(problem.label(ir[second].span, "the second").label(ir[first].span, "the first"));
    }
}

fn check_required_layouts(diagnostics: &mut Diagnostics, unit: &Unit) {
    let layout = &unit.layout;
    // Each row has whether the stage declares something, the words for it, and an example.
    let input = (layout.input_primitive.is_some(), "an input primitive", "layout(triangles) in;");
    let output = |example| (layout.output_primitive.is_some(), "an output primitive", example);
    let max_vertices = (layout.vertices.is_some(), "`max_vertices`", "layout(max_vertices = 3) out;");
    let required: &[(bool, &str, &str)] = match unit.env.stage {
        Stage::TessControl => &[(layout.vertices.is_some(), "the size of its patch", "layout(vertices = 3) out;")],
        Stage::TessEvaluation => &[input],
        Stage::Geometry => &[input, output("layout(triangle_strip) out;"), max_vertices],
        Stage::Mesh => &[
            output("layout(triangles) out;"),
            max_vertices,
            (layout.primitives.is_some(), "`max_primitives`", "layout(max_primitives = 1) out;"),
        ],
        Stage::Fragment if layout.modes.contains(Modes::POST_DEPTH_COVERAGE) => &[(
            layout.modes.contains(Modes::EARLY_FRAGMENT_TESTS),
            "early tests, which `post_depth_coverage` needs",
            "layout(early_fragment_tests) in;",
        )],
        _ => &[],
    };
    for (_, what, example) in required.iter().filter(|&&(is_declared, ..)| !is_declared) {
        let missing =
            error(Code::MissingLayout, format!("the {} stage does not declare {what}", unit.env.stage.name()));
        diagnostics.push(missing.help(format!("add a line such as `{example}`")));
    }
}

fn check_transform_feedback(options: &Options, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    const BYTES_PER_COMPONENT: i64 = 4;
    let most = i64::from(options.limits.get(Limit::MaxTransformFeedbackInterleavedComponents)) * BYTES_PER_COMPONENT;
    for (index, buffer) in &mut unit.layout.xfb_buffers {
        let alignment = buffer.alignment.max(1);
        buffer.implicit_stride = round_up(buffer.implicit_stride, alignment);
        let stride = *buffer.stride.get_or_insert(buffer.implicit_stride);
        let problem = if stride < buffer.implicit_stride {
            format!("too small for the {} bytes that it captures", buffer.implicit_stride)
        } else if stride % alignment != 0 {
            format!("not a multiple of {alignment}, the size of its widest component")
        } else if i64::from(stride) > most {
            format!("more than the limit of {most}")
        } else {
            continue;
        };
        diagnostics
            .push(error(Code::XfbStride, format!("`xfb_buffer` {index} has a stride of {stride}, which is {problem}")));
    }
}

/// A fragment shader writes its colours in one of three ways.
fn check_color_outputs(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    let mut ways = Vec::new();
    for builtin in [Builtin::FragColor, Builtin::FragData] {
        let mut variables = unit.builtins.iter().chain(&unit.globals).map(|&id| &ir[id]);
        if let Some(variable) = variables.find(|it| it.qualifiers.builtin == Some(builtin) && it.used) {
            ways.push((format!("`{builtin}`"), variable.span));
        }
    }
    let outputs = || find(ir, unit, |it| it.qualifiers.storage == Storage::Out && it.qualifiers.builtin.is_none());
    if let Some(output) = outputs().find(|&id| ir[id].used) {
        ways.push(("an `out` variable".to_owned(), ir[output].span));
    }
    if let [(first, _), (second, place), ..] = &ways[..] {
        let message = format!("a fragment shader cannot use both {first} and {second}");
        diagnostics.push(error(Code::RivalOutputs, message).label(*place, "declared here"));
    }

    if unit.env.is_es()
        && outputs().count() > 1
        && let Some(unplaced) = outputs().find(|&id| !ir[id].qualifiers.layout.has(Slot::Location))
    {
        let problem = error(Code::MissingLocation, "with several fragment outputs, each needs a location");
        diagnostics.push(problem.label(ir[unplaced].span, "this one has none"));
    }
}

fn check_clip_vertex(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    if !names_builtin(ir, unit, Builtin::ClipVertex) {
        return;
    }
    for rival in [Builtin::ClipDistance, Builtin::CullDistance] {
        if names_builtin(ir, unit, rival) {
            let message = format!("a shader cannot use both `gl_ClipVertex` and `{rival}`");
            diagnostics.push(error(Code::RivalOutputs, message));
        }
    }
}
