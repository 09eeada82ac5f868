//! What a stage must declare, and what it may have only one of.

use glissa_ir::layout::round_up;
use glissa_ir::{Flags, Ir, Modes, Slot, Spacing, Storage, Unit, Variable, VariableId, Winding};
use glissa_language::{Builtin, Limit, Stage};
use glissa_source::{Code, Diagnostics};

use crate::Options;
use crate::linker::error;

pub(crate) fn check_stage(options: &Options, ir: &Ir, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    check_required_layouts(diagnostics, unit);
    check_transform_feedback(options, diagnostics, unit);
    check_rival_outputs(ir, diagnostics, unit);
    check_push_constants(ir, diagnostics, unit);
    at_most_one(ir, diagnostics, unit, "shader record", |it| it.qualifiers.has(Flags::SHADER_RECORD));
    at_most_one(ir, diagnostics, unit, "`taskNV` block", |it| it.qualifiers.has(Flags::PER_TASK));
    at_most_one(ir, diagnostics, unit, "`taskPayloadSharedEXT` variable", |it| {
        it.qualifiers.storage == Storage::TaskPayloadShared
    });
    let shared = |in_block| {
        find(ir, unit, |it| it.qualifiers.storage == Storage::Shared && ir.types.is_block(it.ty) == in_block).next()
    };
    if let (Some(block), Some(loose)) = (shared(true), shared(false)) {
        let mixed = error(Code::SharedBlocks, "`shared` variables must all be in blocks, or none of them");
        diagnostics.push(mixed.label(ir[block].span, "a block").label(ir[loose].span, "not in a block"));
    }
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

fn find(ir: &Ir, unit: &Unit, test: impl Fn(&Variable) -> bool) -> impl Iterator<Item = VariableId> {
    unit.globals.iter().copied().filter(move |&id| test(&ir[id]))
}

fn at_most_one(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit, what: &str, test: impl Fn(&Variable) -> bool) {
    if let [first, second] = find(ir, unit, test).take(2).collect::<Vec<_>>()[..] {
        let problem = error(Code::MoreThanOne, format!("a stage may have only one {what}"));
        diagnostics.push(problem.label(ir[second].span, "the second").label(ir[first].span, "the first"));
    }
}

fn check_required_layouts(diagnostics: &mut Diagnostics, unit: &Unit) {
    let layout = &unit.layout;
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
    for (_, what, example) in required.iter().filter(|row| !row.0) {
        let missing =
            error(Code::MissingLayout, format!("the {} stage does not declare {what}", unit.env.stage.name()));
        diagnostics.push(missing.help(format!("add a line such as `{example}`")));
    }
}

fn check_transform_feedback(options: &Options, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    let most = i64::from(options.limits.get(Limit::MaxTransformFeedbackInterleavedComponents)) * 4;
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

fn check_rival_outputs(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    let used = |builtin: Builtin| {
        let mut candidates = unit.builtins.iter().chain(&unit.globals).map(|&id| &ir[id]);
        candidates
            .find(|it| it.qualifiers.builtin == Some(builtin) && it.used)
            .map(|it| (it.span, format!("`{builtin}`")))
    };
    let outputs = || find(ir, unit, |it| it.qualifiers.storage == Storage::Out && it.qualifiers.builtin.is_none());
    let mut problems = Vec::new();
    if unit.env.stage == Stage::Fragment {
        let own = outputs().map(|id| &ir[id]).find(|it| it.used).map(|it| (it.span, "an `out` variable".to_owned()));
        let color = used(Builtin::FragColor);
        let data = used(Builtin::FragData);
        if let [first, second, ..] = &[color, data, own].into_iter().flatten().collect::<Vec<_>>()[..] {
            let message = format!("a fragment shader cannot use both {} and {}", first.1, second.1);
            problems.push(error(Code::RivalOutputs, message).label(second.0, "declared here"));
        }
        let unplaced = outputs().find(|&id| !ir[id].qualifiers.layout.has(Slot::Location));
        if unit.env.is_es()
            && outputs().count() > 1
            && let Some(unplaced) = unplaced
        {
            let problem = error(Code::MissingLocation, "with several fragment outputs, each needs a location");
            problems.push(problem.label(ir[unplaced].span, "this one has none"));
        }
    } else if !unit.env.is_spirv() && names_builtin(ir, unit, Builtin::ClipVertex) {
        for rival in
            [Builtin::ClipDistance, Builtin::CullDistance].into_iter().filter(|&rival| names_builtin(ir, unit, rival))
        {
            problems.push(error(Code::RivalOutputs, format!("a shader cannot use both `gl_ClipVertex` and `{rival}`")));
        }
    }
    for problem in problems {
        diagnostics.push(problem);
    }
}

/// Whether an expression names a built-in variable, or that member of an unnamed block.
fn names_builtin(ir: &Ir, unit: &Unit, builtin: Builtin) -> bool {
    use glissa_ir::ExprKind;
    ir.exprs.as_slice()[unit.exprs.clone()].iter().any(|expr| match expr.kind {
        ExprKind::Variable(id) => ir[id].qualifiers.builtin == Some(builtin),
        ExprKind::Member(base, index) => {
            let member = ir.types.struct_of(ir[base].ty).and_then(|block| block.members.get(index as usize));
            matches!(ir[base].kind, ExprKind::Variable(_))
                && member.is_some_and(|it| it.qualifiers.builtin == Some(builtin))
        }
        _ => false,
    })
}
